"""Three ways to show a turn: plain lines for a pipe, colour and spinners for a terminal, and JSON."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from deskmate.desk import Output, Receipt
from deskmate.desk.own_tools import show_call
from deskmate.text import printable, shorten
from deskmate.toolkit import ToolCall, ToolCallResult

if TYPE_CHECKING:
    from rich.progress import Progress

RECEIPTS_SHOWN = 40

_COLOURS = {"done": "green", "failed": "red", "unknown": "yellow", "planned": "cyan"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class PlainOutput(Output):
    """Lines of text. It keeps them, and the calls, for a checkpoint."""

    def __init__(self, *, verbose: bool = False) -> None:
        self.verbose = verbose
        self.transcript: list[str] = []
        self.calls: list[tuple[ToolCall, ToolCallResult]] = []

    def say(self, text: str, style: str = "") -> None:
        """Show text. Whatever is in it, it stays text."""
        self.transcript.append(printable(text))
        self._write(printable(text), style)

    def answer(self, text: str, *, markdown: bool = False) -> None:
        """Show what was asked for: the model's words, or a tool's."""
        self.say(text)

    def error(self, text: str) -> None:
        """Show why the turn or command failed."""
        self.transcript.append(printable(text))
        print(printable(text), file=sys.stderr)

    def data(self, value: Any) -> None:
        """Print a command's result as JSON."""
        print(json.dumps(value, indent=None if isinstance(value, list) and len(value) > 200 else 2))

    def close(self, status: int, **details: Any) -> None:
        """End a turn or a command."""

    def receipts(self, receipts: list[Receipt]) -> None:
        # A failure is never cut, nor is a dry run's plan.
        cut = len(receipts) > RECEIPTS_SHOWN and receipts[0].status == "done" and not self.verbose
        for receipt in receipts[: RECEIPTS_SHOWN // 2] if cut else receipts:
            self.say(str(receipt), _COLOURS[receipt.status])
        if cut:
            self.say(str(Receipt("done", f"… and {len(receipts) - RECEIPTS_SHOWN // 2:,} more")), "green")

    def call(self, call: ToolCall) -> None:
        if self.verbose:
            self.say(f"  → {show_call(call)}", "dim")

    def result(self, call: ToolCall, result: ToolCallResult) -> None:
        self.calls.append((call, result))
        if self.verbose:
            self.say(f"  ← {shorten(result.content, 200)}", "dim")

    def note(self, text: str) -> None:
        self.say(text, "dim")

    def preview(self, text: str) -> None:
        for line in text.splitlines():
            self.say(f"    {line}", _DIFF_COLOURS.get(line[:1], ""))

    def approve(self, question: str, preview: str) -> bool | None:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            return None
        print(printable(f"{preview}\n{question} [y/N] "), end="", file=sys.stderr, flush=True)
        return _said_yes()

    def _write(self, text: str, style: str) -> None:
        print(text, flush=True)


class TerminalOutput(PlainOutput):
    """Colour, Markdown, a spinner and a progress bar."""

    def __init__(self, *, verbose: bool = False) -> None:
        from rich.console import Console

        super().__init__(verbose=verbose)
        self.console = Console(markup=False, emoji=False, highlight=False)
        self._bar: Progress | None = None
        self._busy_since = 0.0

    def answer(self, text: str, *, markdown: bool = False) -> None:
        if not markdown:
            return self.say(text)
        from rich.markdown import Markdown

        self.transcript.append(printable(text))
        return self.console.print(Markdown(printable(text), hyperlinks=False))

    def approve(self, question: str, preview: str) -> bool | None:
        if not sys.stdin.isatty():
            return None
        self.preview(preview)
        print(printable(f"{question} [y/N] "), end="", flush=True)
        return _said_yes()

    @contextmanager
    def waiting(self, label: str) -> Iterator[None]:
        from rich.text import Text

        with self.console.status(Text(printable(label))):
            yield

    def progress(self, done: int, total: int) -> None:
        if done == 1:
            self._busy_since = time.monotonic()
        if self._bar is None and (total >= 500 or time.monotonic() - self._busy_since > 0.3):
            from rich.progress import Progress

            self._bar = Progress(console=self.console, transient=True)
            self._bar.add_task("Working", total=total)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        if done == total:
            self._end_bar()

    def close(self, status: int, **details: Any) -> None:
        self._end_bar()

    def _end_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _write(self, text: str, style: str) -> None:
        self._end_bar()
        self.console.print(text, style=style or None, soft_wrap=True)


class JsonOutput(PlainOutput):
    """One JSON value on standard output. The lines for people go to standard error."""

    def __init__(self, *, verbose: bool = False) -> None:
        super().__init__(verbose=verbose)
        self._report: dict[str, Any] = {"answer": "", "error": "", "receipts": [], "notes": []}
        self._printed = False
        self._stdout, sys.stdout = sys.stdout, sys.stderr  # A user's tool may print.

    def answer(self, text: str, *, markdown: bool = False) -> None:
        self.transcript.append(text)
        self._report["answer"] = text

    def error(self, text: str) -> None:
        super().error(text)
        self._report["error"] = text

    def receipts(self, receipts: list[Receipt]) -> None:
        super().receipts(receipts)
        self._report["receipts"] += map(asdict, receipts)

    def note(self, text: str) -> None:
        super().note(text)
        self._report["notes"].append(text)

    def data(self, value: Any) -> None:
        with redirect_stdout(self._stdout):
            super().data(value)
        self._printed = True

    def close(self, status: int, **details: Any) -> None:
        calls = [
            {"tool": call.tool_name, "arguments": call.arguments, "result": result.content, "error": result.error}
            for call, result in self.calls
        ]
        sys.stdout = self._stdout
        if not self._printed:
            self.data({"ok": status == 0, "exit_status": status, **self._report, "calls": calls, **details})

    def _write(self, text: str, style: str) -> None:
        print(text, file=sys.stderr, flush=True)


def _said_yes() -> bool:
    return sys.stdin.readline().strip().lower() in ("y", "yes")
