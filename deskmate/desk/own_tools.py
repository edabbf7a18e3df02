"""A call of a user's own tool. The desk cannot see what it changes, only decide whether it runs."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from deskmate.advice import with_tools
from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.journal import Step
from deskmate.desk.repeats import identity_of
from deskmate.errors import BadArgument
from deskmate.text import shorten
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult
from deskmate.toolkit.functions import FOR_MODEL, failure, result_of

if TYPE_CHECKING:
    from deskmate.desk.desk import Desk


@dataclass
class OwnToolCall(Change):
    """One run of a tool that does not hand its changes to the desk."""

    kind = "foreign"  # Its name in journals that are stored already.
    tool: BaseTool
    call: ToolCall
    run: Callable[[], object]
    result: ToolCallResult | None = None

    def answer(self, told: str) -> ToolCallResult:
        """Return the tool's own result or, if it has not run, what the desk said."""
        return self.result or ToolCallResult(self.call.id_, told)

    def plan(self) -> list[str]:
        return [f"run {self.call}"]

    def detail(self) -> str:
        return json.dumps(self.call.arguments, indent=2, ensure_ascii=False, default=str) if self.question else ""

    def identity(self) -> str:
        return "checked " + identity_of(ToolCall(self.tool.name, self.tool.checked_arguments(self.call)), None)

    def items(self) -> set[str]:
        """What it touches is unknown. Calls that open alike may undo each other, as set(lamp, on), set(lamp, off)."""
        names = list(self.tool.parameters_json_schema.get("properties", ()))
        return {f"{self.tool.name} {self.call.arguments.get(name)}" for name in names[:1]}

    def place(self, desk: "Desk") -> str:
        return ""

    def intent(self) -> str:
        return self.tool.name

    def alone(self, desk: "Desk") -> AbstractContextManager[object]:
        return nullcontext()  # It may take long, and Deskmate's own tools take the lock when it calls them.

    def perform(self, desk: "Desk") -> tuple[list[str], None]:
        try:
            self.result = result_of(self.call, self.run())
        except (Exception, SystemExit) as error:
            self.result = failure(self.call, error)
        text = str(self.result.content).removeprefix("Error: ")
        problem, _, hints = text.partition(FOR_MODEL)
        if self.result.error or self.result.rejected:
            kind = BadArgument if self.result.rejected else PartlyDone
            advice = self.result.advice
            raise kind(problem, *advice, for_model=hints.removesuffix(with_tools("", advice)).strip())
        return [f"Ran {self.tool.name}: {shorten(text, 200)}"], None

    @staticmethod
    def undo(desk: "Desk", step: Step) -> Undone:
        if isinstance(step.intent, dict):  # It was a tool of another server.
            return Undone(left=["Cannot take back what was sent to the server {server} ({tool})".format(**step.intent)])
        return Undone(left=[f"Cannot take back what your own tool {step.intent} did by itself"])
