"""Measures how well a model does with Deskmate. docs/evals.md explains the cases and the figures."""
