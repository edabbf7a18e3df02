"""Keeps the failed calls of a turn until later ones make up for them. Any that are left mean exit status 1."""

import re
from dataclasses import dataclass

from deskmate.text import fold
from deskmate.toolkit import ToolCall, ToolCallResult

Subjects = dict[tuple[str, str], set[str]]
"""What a call is about: for each name, and the course that it is in, the tasks or files that it may stand for."""


@dataclass
class _Failure:
    call: ToolCall
    result: ToolCallResult
    subjects: Subjects
    only_reads: bool


class Score:
    """The failures that still stand."""

    def __init__(self) -> None:
        self.failures: list[_Failure] = []
        self.subjects: Subjects = {}
        """What the running call is about."""

    def record(self, call: ToolCall, result: ToolCallResult, *, only_reads: bool = False) -> None:
        """Count the call that has just run."""
        subjects, self.subjects = self.subjects, {}
        if result.error:
            self.failures.append(_Failure(call, result, subjects, only_reads))
        else:
            self.failures = [each for each in self.failures if not _makes_up_for(each, call, result, subjects)]

    def recall(self, call: ToolCall, result: ToolCallResult) -> None:
        """Count a call from before the turn was broken off. What it was about is not saved, so go by its tool."""
        if not result.error:
            self.failures = [each for each in self.failures if each.call.tool_name != call.tool_name]
        self.record(call, result)


def _makes_up_for(failure: _Failure, call: ToolCall, result: ToolCallResult, subjects: Subjects) -> bool:
    """Whether a success settles a failure. A batch that failed may be settled item by item."""
    same_tool = call.tool_name == failure.call.tool_name
    if failure.result.rejected:  # It never ran, so the model may have found another way.
        return same_tool or result.changed
    if not same_tool:
        return False
    if not failure.subjects:
        return _corrects(failure, call)
    names = {*subjects, *((name, "") for name, _ in subjects)}
    things = set().union(*subjects.values())
    failure.subjects = {
        name: candidates
        for name, candidates in failure.subjects.items()
        if name not in names and not candidates & things
    }
    return not failure.subjects


def _corrects(failure: _Failure, call: ToolCall) -> bool:
    """Where a tool does not say what it is about, a call must differ only in arguments that the error named."""
    before, after = failure.call.arguments, call.arguments
    changed = [name for name in {*before, *after} if before.get(name) != after.get(name)]
    if failure.only_reads and set(before) - set(changed):  # Much the same question, asked better.
        return True
    blamed = set(re.findall(r"\w+", fold(failure.result.content)))
    return all(fold(name) in blamed for name in changed)
