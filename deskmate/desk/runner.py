"""Runs a turn's tool calls: never the same change twice, and no failure forgotten."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from deskmate.desk.desk import Desk
from deskmate.desk.once import Once
from deskmate.desk.own_tools import OwnToolCall
from deskmate.errors import BadArgument
from deskmate.text import fold, printable, shorten
from deskmate.toolkit import BaseTool, Effect, ToolCall, ToolCallResult
from deskmate.toolkit.functions import failure

MAX_RESULT = 100_000

Check = Callable[[ToolCall], ToolCall]
"""Looks at a call before it runs. It returns the call to make, or raises BadArgument."""


@dataclass
class _Failure:
    tool: str
    rejected: bool
    items: list[str]


class Runner:
    """Runs calls at one desk."""

    def __init__(self, desk: Desk, tools: Sequence[BaseTool], check: Check = lambda call: call) -> None:
        self._desk = desk
        self._tools = {tool.name: tool for tool in tools}
        self._check = check
        self._answers = Once[ToolCallResult](desk.touched)
        self._from_broken_turn: dict[str, str] = {}
        self._failures: list[_Failure] = []

    @property
    def all_went_well(self) -> bool:
        """Whether every failed call has been made good."""
        return not self._failures

    def run(self, call: ToolCall) -> ToolCallResult:
        """Run one call. Whatever goes wrong is in the result."""
        desk = self._desk
        desk.output.call(call)
        changes, receipts = len(desk.touched), len(desk.receipts)
        identity, arguments = "", {}
        try:
            tool = self._find(call)
            checked = self._check(call)
            arguments = tool.checked_arguments(checked)
            identity = _identity(tool, arguments)
            if earlier := self._earlier_answer(identity):
                desk.output.note(f"The model repeated its call of {tool.name}. It was not run again.")
                self._keep_score(tool.name, _subjects(arguments), earlier, changed=False)
                return replace(earlier, tool_call_id=call.id_)
            result = self._invoke(tool, checked)
        except Exception as error:
            result = failure(call, error)
        result.content = _for_model(desk.settings.redact(str(result.content)))
        result.changed = len(desk.touched) > changes
        if result.changed:
            self._answers.remember(identity, result, changes)
        if result.error and not any(receipt.status == "unknown" for receipt in desk.receipts[receipts:]):
            desk.report("failed", [shorten(f"{call.tool_name}: {result.content.removeprefix('Error: ')}", 700)])
        self._keep_score(call.tool_name, _subjects(arguments), result, result.changed)
        desk.output.result(call, result)
        return result

    def recall(self, call: ToolCall, result: ToolCallResult, *, same_turn: bool) -> None:
        """Take in a call from before a turn was broken off, so that the model does not repeat it."""
        try:
            tool = self._find(call)
            arguments = tool.checked_arguments(call)
        except BadArgument:
            return
        identity = _identity(tool, arguments) if result.changed and tool.effect is not Effect.READS else None
        if identity and same_turn:
            self._answers.remember(identity, result, len(self._desk.touched))
        elif identity:
            self._from_broken_turn[identity] = result.content
        if same_turn:
            self._keep_score(tool.name, _subjects(arguments), result, result.changed)

    def _find(self, call: ToolCall) -> BaseTool:
        if call.tool_name not in self._tools:
            raise BadArgument(
                f'There is no tool "{shorten(call.tool_name, 64)}". Use one of: {", ".join(self._tools)}.'
            )
        return self._tools[call.tool_name]

    def _invoke(self, tool: BaseTool, call: ToolCall) -> ToolCallResult:
        with self._desk as desk:
            if tool.through_desk or tool.effect is Effect.READS:
                return tool(call)
            change = OwnToolCall(tool, call, question=f"Run {tool.name}?" if tool.effect is Effect.ASKS else "")
            told = desk.apply(change)
            return change.result or ToolCallResult(call.id_, told)

    def _earlier_answer(self, identity: str) -> ToolCallResult | None:
        # A new request may mean "go on" or "do it again". Only the model can tell, so it is asked once.
        if before := self._from_broken_turn.pop(identity, None):
            again = "If the user now wants it done a second time, make this call again."
            return ToolCallResult(
                "", f"Not run: the turn that was broken off made this call, and got: {before}\n{again}"
            )
        return self._answers.earlier(identity)

    def _keep_score(self, tool: str, items: list[str], result: ToolCallResult, changed: bool) -> None:
        if result.error:
            self._failures.append(_Failure(tool, result.rejected, items))
            return
        succeeded = {item.partition("\n")[0] for item in items}.union(*map(self._meanings, items))
        for earlier in self._failures:
            if earlier.tool == tool:
                earlier.items = [item for item in earlier.items if not self._meanings(item) & succeeded]
        self._failures = [
            earlier
            for earlier in self._failures
            if not (earlier.rejected and changed)
            and not (earlier.tool == tool and (earlier.rejected or not earlier.items))
        ]

    def _meanings(self, item: str) -> set[str]:
        return {item} | self._desk.meanings.get(item, set())


def _identity(tool: BaseTool, arguments: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return sorted((str(name), plain(child)) for name, child in value.items())
        if isinstance(value, list):
            return [plain(child) for child in value]
        return str(value).removesuffix(".0") if isinstance(value, int | float) else value  # 3, 3.0 and "3"

    return json.dumps([tool.name, plain(arguments)], default=str)


def _subjects(arguments: dict[str, Any]) -> list[str]:
    """Return what a call is about: its first argument, or each item of that."""
    subject = next(iter(arguments.values()), "")
    return list(filter(None, map(_name, subject if isinstance(subject, list) else [arguments])))


def _name(item: Any) -> str:
    if not isinstance(item, dict):
        return fold(str(item))
    name = fold(str(next(iter(item.values()), "")))
    # Two courses may each have a new task called "Reading".
    return f"{name}\n{fold(str(item['course']))}" if name and "title" in item and item.get("course") else name


def _for_model(text: str) -> str:
    cut = f"\n[Cut short at {MAX_RESULT:,} characters.]" if len(text) > MAX_RESULT else ""
    return printable(text[:MAX_RESULT]) + cut
