"""A released name for `deskmate.actions.lookup`."""

from deskmate.actions.lookup import find_tasks

__all__ = ["find_tasks"]
