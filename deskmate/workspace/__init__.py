"""The user's files: which may be touched, how they are read, and how they are changed safely."""

from deskmate.workspace.paths import Workspace

__all__ = ["Workspace"]
