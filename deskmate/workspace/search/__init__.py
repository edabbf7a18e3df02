"""Answers a question from the user's files with ranked passages."""

from deskmate.workspace.search.finder import Findings, search

__all__ = ["Findings", "search"]
