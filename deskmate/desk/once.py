"""Remembers the answers of a turn, so that what was done is not done again."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """An answer stands until a later change touches one of the same tasks or files."""

    def __init__(self, touched: list[set[str]]) -> None:
        self._touched = touched
        self._answers: dict[str, tuple[T, set[str], int]] = {}

    def remember(self, identity: str, answer: T, first_change: int) -> None:
        """Keep the answer to something that made the changes from `first_change` on."""
        self._answers[identity] = answer, set().union(*self._touched[first_change:]), len(self._touched)

    def earlier(self, identity: str) -> T | None:
        """Return the answer, if this is a repeat."""
        if identity not in self._answers:
            return None
        answer, items, changes_then = self._answers[identity]
        return None if any(items & later for later in self._touched[changes_then:]) else answer
