"""A call of a user's own tool. The desk cannot see what it changes, only decide whether it runs."""

import json
from dataclasses import dataclass

from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.context import Context
from deskmate.desk.once import identity_of
from deskmate.errors import BadArgument
from deskmate.journal import Step
from deskmate.text import shorten
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult


@dataclass
class OwnToolCall(Change):
    """One run of a tool that does not hand its changes to the desk."""

    kind = "foreign"  # Its name in journals that are stored already.
    exclusive = False  # It may call Deskmate's own tools, which take the lock themselves.
    tool: BaseTool
    call: ToolCall
    result: ToolCallResult | None = None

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

    def place(self, context: Context) -> str:
        return ""

    def intent(self) -> str:
        return self.tool.name

    def perform(self, context: Context) -> tuple[list[str], None]:
        self.result = self.tool(self.call)
        text = str(self.result.content).removeprefix("Error: ")
        if self.result.rejected:
            raise BadArgument(text)
        if self.result.error:
            raise PartlyDone(text)
        return [f"Ran {self.tool.name}: {shorten(text, 200)}"], None

    @staticmethod
    def undo(context: Context, step: Step) -> Undone:
        return Undone(left=[f"Cannot take back what your own tool {step.intent} did by itself"])
