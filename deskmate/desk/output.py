"""The listener of a desk that a script opens. It prints nothing, and asks for approval in the terminal."""

import sys
from contextlib import AbstractContextManager, nullcontext

from deskmate.desk.events import Call, Event, Note, Progress, Question, Receipt, Receipts
from deskmate.text import printable
from deskmate.toolkit import ToolCall, ToolCallResult


class Output:
    """A listener with a method for each event, for those who would rather subclass than write a function."""

    _wait: AbstractContextManager[object] = nullcontext()

    def __call__(self, event: Event) -> None:
        """Hand an event to its method."""
        match event:
            case Call(call, None):
                self.call(call)
            case Call(call, ToolCallResult() as result):
                self.result(call, result)
            case Receipts(receipts, detail):
                self.receipts(receipts)
                if detail:
                    self.preview(detail)
            case Note(text):
                self.note(text)
            case Progress(done, total, ""):
                self.progress(done, total)
            case Progress(0, _, label):
                self._wait = self.waiting(label)
                self._wait.__enter__()
            case Progress():
                self._wait.__exit__(None, None, None)
            case Question(text, preview):
                event.answer(self.approve(text, preview))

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
