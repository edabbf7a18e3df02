"""The one rule for repeats: what was done in this turn is not done again, unless it was overwritten since.

A repeat is recognised by its call, and by the change that it comes to, however the call was spelt.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deskmate.desk.change import Change
from deskmate.toolkit import BaseTool, ToolCall
from deskmate.toolkit.arguments import MAX_DEPTH


@dataclass(frozen=True)
class _Answer:
    value: Any
    start: int
    end: int
    """It came from the changes from `start` up to `end`."""


class Once:
    """The changes of one turn, and the answers that they gave."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.titles: dict[str, int] = {}
        """The task that each title has stood for. Completing "Gym" again must not find next week's."""
        self.call_start = 0
        """The number of changes before the call that is running."""
        self._answers: dict[str, _Answer] = {}
        self._step: list[str] = []
        self._finished_steps: list[tuple[list[str], int]] = []
        self._repeated_until: dict[str, int] = {}

    def remember(self, identity: str, value: Any, start: int) -> None:
        """Keep the answer to a call or a change that made the changes from `start` on."""
        self._answers[identity] = _Answer(value, start, len(self.changes))

    def earlier(self, identity: str) -> Any:
        """Return the first answer if this is a repeat, or else None."""
        answer = self._answers.get(identity)
        if answer is None:
            return None
        own = self.changes[answer.start : answer.end]
        effect = {name for change in own for name in change.items() | change.overwrites()}
        # Within one call it is code that speaks, and code that writes A, B, A to one file means it.
        by_code = answer.start >= self.call_start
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
