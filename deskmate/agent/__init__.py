"""One turn from request to outcome, and what surrounds it: conversations, personas, workflows, checkpoints."""
