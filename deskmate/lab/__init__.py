"""The lab: the practice folder, a scripted Gemini, and running and checking a learner's own agent."""
