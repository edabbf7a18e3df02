"""The one rule for repeats: what was done in this turn is not done again, unless it was overwritten since.

A repeat is recognised by its call, and by the change that it comes to, however the call was spelt.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from deskmate.desk.change import Change
from deskmate.toolkit import BaseTool, ToolCall, ToolCallResult
from deskmate.toolkit.functions import FOR_MODEL
from deskmate.toolkit.schemas import MAX_DEPTH


@dataclass(frozen=True)
class _Answer:
    value: Any
    start: int
    end: int
    """It came from the changes from `start` up to `end`."""


class RepeatGuard:
    """The changes of one turn, and the answers that they gave."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.titles: dict[str, int] = {}
        """The task that each title has stood for. Completing "Gym" again must not find next week's."""
        self._call_start = 0
        """The number of changes before the call that is running."""
        self.call_took_back = False
        """Whether the running call has undone a turn. That is no `Change`, but must not be done twice either."""
        self._answers: dict[str, _Answer] = {}
        self._from_a_broken_turn: dict[str, str] = {}
        self._step: list[str] = []
        self._finished_steps: list[tuple[list[str], int]] = []
        self._repeated_until: dict[str, int] = {}

    def begin_call(self, identity: str, call: ToolCall) -> ToolCallResult | None:
        """Return the result to give again if this call is a repeat."""
        self._call_start, self.call_took_back = len(self.changes), False
        # A new request may mean "go on" or "do it again". Only the model can tell, so it is asked once.
        if before := self._from_a_broken_turn.pop(identity, None):
            told = f"Not run: the turn that was broken off made this call, and got: {before}"
            return ToolCallResult(
                call.id_, f"{told}{FOR_MODEL}If it is now wanted a second time, make this call again."
            )
        earlier: ToolCallResult | None = self.earlier(identity)
        return earlier and replace(earlier, tool_call_id=call.id_)

    def end_call(self, identity: str, result: ToolCallResult) -> None:
        """Keep the result of a call that has changed something. One that only read may run again."""
        result.changed = len(self.changes) > self._call_start or self.call_took_back
        if result.changed:
            self._answers[identity] = _Answer(result, self._call_start, len(self.changes))

    def recall(self, identity: str, result: ToolCallResult, *, same_turn: bool) -> None:
        """Take in a call from before a turn was broken off, so that the model does not repeat it."""
        if same_turn:
            self._answers[identity] = _Answer(result, len(self.changes), len(self.changes))
        else:
            self._from_a_broken_turn[identity] = result.content

    def add_change(self, change: Change, answer: object) -> None:
        """Count a change that was made, or may have been. With no `answer`, it may be tried again."""
        self.changes.append(change)
        if answer is not None:
            self._answers[change.identity()] = _Answer(answer, len(self.changes) - 1, len(self.changes))

    def earlier(self, identity: str) -> Any:
        """Return the first answer if this is a repeat, or else None."""
        answer = self._answers.get(identity)
        if answer is None:
            return None
        own = self.changes[answer.start : answer.end]
        effect = {name for change in own for name in change.items() | change.overwrites()}
        # A tool that itself writes A, B and A again to one file means it. There, any later change to it counts.
        by_code = answer.start >= self._call_start
        for later in self.changes[max(answer.end, self._repeated_until.get(identity, 0)) :]:
            if effect & (later.items() if by_code else later.overwrites()):
                return None
        return answer.value

    def begin_step(self, identities: Sequence[str]) -> None:
        """Note the calls of one reply. If it sends an earlier step again, that step cannot have overwritten itself."""
        self._finished_steps.append(([each for each in self._step if each in self._answers], len(self.changes)))
        self._step, self._repeated_until = list(identities), {}
        for step, end in self._finished_steps:
            if [each for each in identities if each in step] == step:
                self._repeated_until |= dict.fromkeys(step, end)


def identity_of(call: ToolCall, tool: BaseTool | None) -> str:
    """Return what is the same for the same call, whatever the order of its arguments and the defaults spelt out."""
    arguments = call.arguments
    if tool and isinstance(arguments, dict):
        known = tool.parameters_json_schema.get("properties", {})
        arguments = {name: value for name, value in arguments.items() if value != known.get(name, {}).get("default")}
    return json.dumps([call.tool_name, _plain(arguments)], default=str)


def _plain(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:  # Such a call is refused anyway.
        return None
    if isinstance(value, dict):
        return {str(name): _plain(value[name], depth + 1) for name in sorted(value, key=str) if value[name] is not None}
    if isinstance(value, list):
        return _plain(value[0], depth + 1) if len(value) == 1 else [_plain(child, depth + 1) for child in value]
    return str(value).removesuffix(".0") if isinstance(value, int | float) else value  # 3, 3.0 and "3"
