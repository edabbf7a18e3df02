"""Deskmate: a desk agent for students. docs/architecture.md maps the package."""

__version__ = "0.1.0"
