"""Free time, the plan that fills it, and the hours that were worked."""
