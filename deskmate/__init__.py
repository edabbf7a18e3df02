"""Deskmate: a desk agent for students. docs/architecture.md maps the package."""

from deskmate.version import __version__

__all__ = ["__version__"]
