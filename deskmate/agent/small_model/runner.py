"""Runs a small model's calls, and shows the user what each looked up, as receipts show what was changed."""

import re
from collections.abc import Sequence

from deskmate.agent.small_model.grounding import Grounding
from deskmate.agent.small_model.said import Said
from deskmate.desk import Desk
from deskmate.desk.events import Note, Receipts
from deskmate.desk.runner import Runner
from deskmate.text import shorten
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult

LINES_SHOWN = 60
LONGEST_LINE = 2_000

_SAFE_IN_QUOTES = re.compile(r"[\w ./:,+*#()'&-]*")
"""Every shell leaves these signs alone between double quotes. No one way of escaping the others suits them all."""


class ShowingRunner(Runner):
    """Checks each call against what was said, and shows its result."""

    def __init__(self, desk: Desk, tools: Sequence[BaseTool], said: Said) -> None:
        self.grounding = Grounding(desk, tools, said)
        super().__init__(desk, tools, self.grounding)

    def run(self, call: ToolCall) -> ToolCallResult:
        events_before = len(self.desk.output.events)
        result = super().run(call)
        events = self.desk.output.events[events_before:]
        if not any(isinstance(event, Receipts) for event in events):  # Else they have told of it, or of its failure.
            self._show(call, result, [event for event in events if isinstance(event, Note)])
        return result

    def _show(self, call: ToolCall, result: ToolCallResult, notes: list[Note]) -> None:
        told = {note.text for note in notes}
        lines = [line for line in result.content.splitlines() if line not in told]
        lines = [line if len(line) <= LONGEST_LINE else shorten(line, LONGEST_LINE) for line in lines]
        if lines and call.tool_name == "calculate" and "expression" in call.arguments:  # The model wrote the sum.
            lines[0] = f"{shorten(str(call.arguments['expression']), LONGEST_LINE)} = {lines[0]}"
        if len(lines) > LINES_SHOWN:
            lines[LINES_SHOWN:] = [f"… and {len(lines) - LINES_SHOWN:,} more lines. To see them: {self._command(call)}"]
        if lines:
            subject = next((note.subject for note in notes if note.subject), None)
            self.desk.output.tell(Note("\n".join(lines), subject, is_a_result=True))

    def _command(self, call: ToolCall) -> str:
        values = (f"{name}={_quoted(str(value))}" for name, value in call.arguments.items())
        return " ".join([self.desk.settings.program, "call", call.tool_name, *values])


def _quoted(text: str) -> str:
    return f'"{text}"' if _SAFE_IN_QUOTES.fullmatch(text) else "..."
