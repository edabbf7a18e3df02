"""The Assistant, a turn, and what surrounds one: conversations, personas, workflows, checkpoints."""
