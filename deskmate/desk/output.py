"""How the desk talks to the user. This base class prints nothing; the command line has fuller ones."""

import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Literal

from deskmate.text import printable
from deskmate.toolkit import ToolCall, ToolCallResult

Status = Literal["done", "failed", "unknown", "planned"]

MARKS: dict[Status, str] = {"done": "✓", "failed": "✗", "unknown": "?", "planned": "○"}


@dataclass(frozen=True)
class Receipt:
    """One thing that happened, or did not. It comes from the code that did it, never from a model."""

    status: Status
    text: str

    def __str__(self) -> str:
        return f"  {MARKS[self.status]} {self.text}"


class Output:
    """The events of a turn."""

    def receipts(self, receipts: list[Receipt]) -> None:
        """Something was changed, or was not."""

    def call(self, call: ToolCall) -> None:
        """A tool is about to run."""

    def result(self, call: ToolCall, result: ToolCallResult) -> None:
        """A tool has run."""

    def note(self, text: str) -> None:
        """There is something that the user should know."""

    def preview(self, text: str) -> None:
        """A dry run shows the detail of a change."""

    def progress(self, done: int, total: int) -> None:
        """A long job has moved on."""

    def waiting(self, label: str) -> AbstractContextManager[object]:
        """Return a block during which the user waits."""
        return nullcontext()

    def approve(self, question: str, preview: str) -> bool | None:
        """Ask the user. Return None if nobody is there to ask."""
        if not (sys.stdin and sys.stdin.isatty()):
            return None
        try:
            return input(printable(f"{preview}\n{question} [y/N] ")).strip().lower() in ("y", "yes")
        except EOFError:
            return False
