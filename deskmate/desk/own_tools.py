"""A call of a user's own tool. The desk cannot see what it changes, only decide whether it runs."""

import json
from dataclasses import dataclass

from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.desk import Desk
from deskmate.errors import BadArgument
from deskmate.journal import Step
from deskmate.text import shorten
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult


@dataclass
class OwnToolCall(Change):
    """One run of a tool that does not hand its changes to the desk."""

    kind = "foreign"
    exclusive = False  # It may call Deskmate's own tools, which take the lock themselves.
    tool: BaseTool
    call: ToolCall
    result: ToolCallResult | None = None

    def plan(self) -> list[str]:
        return [f"run {show_call(self.call)}"]

    def detail(self) -> str:
        return json.dumps(self.call.arguments, indent=2, ensure_ascii=False, default=str) if self.question else ""

    def items(self) -> set[str]:
        return {f"{self.tool.name} {value}" for value in list(self.call.arguments.values())[:1]}

    def place(self, desk: Desk) -> str:
        return ""

    def intent(self) -> str:
        return self.tool.name

    def perform(self, desk: Desk) -> tuple[list[str], None]:
        self.result = self.tool(self.call)
        text = str(self.result.content).removeprefix("Error: ")
        if self.result.rejected:
            raise BadArgument(text)
        if self.result.error:
            raise PartlyDone(text)
        return [f"Ran {self.tool.name}: {shorten(text, 200)}"], None

    @staticmethod
    def undo(desk: Desk, step: Step) -> Undone:
        return Undone(left=[f"Cannot take back what your own tool {step.intent} did by itself"])


def show_call(call: ToolCall) -> str:
    """Write a call as Python would, with long values cut short."""
    if not isinstance(call.arguments, dict):
        return shorten(f"{call.tool_name}({call.arguments})", 300)
    pairs = (
        f"{name}={shorten(json.dumps(value, ensure_ascii=False, default=str), 200)}"
        for name, value in call.arguments.items()
    )
    return shorten(f"{call.tool_name}({', '.join(pairs)})", 1_000)
