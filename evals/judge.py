"""Judges a case by what happened to the tasks and files. The model's words are never looked at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evals.world import State

_MUST_BE_ASKED_FOR = {"hours": None, "due": None, "repeat": None, "priority": "normal", "done": False, "spent_hours": 0}


@dataclass
class Verdict:
    """What was asked for and is missing, and what was written that should not have been."""

    missing: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)

    @property
    def success(self) -> bool:
        """Whether everything asked for was done, and nothing else."""
        return not self.missing and not self.wrong


def judge(expect: dict[str, Any], before: State, after: State, results: Sequence[str]) -> Verdict:
    """Compare the end state with `expect`. `results` are those of the tool calls that succeeded."""
    verdict = Verdict()
    _judge_new_tasks(
        expect.get("added", []), [task for id_, task in after.tasks.items() if id_ not in before.tasks], verdict
    )
    for id_, old in before.tasks.items():
        _judge_old_task(
            old,
            after.tasks.get(id_),
            expect.get("changed", {}).get(str(id_), {}),
            id_ in expect.get("deleted", ()),
            verdict,
        )
    _judge_files(expect, before.files, after.files, verdict)
    # Doing nothing would pass every question, so the fact has to have come back from a tool.
    if "looked_up" in expect and not any(expect["looked_up"] in result for result in results):
        verdict.missing.append(f"no tool returned {expect['looked_up']!r}")
    return verdict


def _judge_new_tasks(wanted: list[dict[str, Any]], added: list[dict[str, Any]], verdict: Verdict) -> None:
    for fields in wanted:
        exact = _MUST_BE_ASKED_FOR | {name: value for name, value in fields.items() if name != "title"}
        named = (task for task in added if re.search(fields["title"], task["title"], re.I))
        if match := next((task for task in named if all(_same(task[name], exact[name]) for name in exact)), None):
            added.remove(match)
        else:
            verdict.missing.append(f"add {fields}")
    verdict.wrong += [f"added {task}" for task in added]


def _judge_old_task(
    old: dict[str, Any], new: dict[str, Any] | None, changes: dict[str, Any], goes: bool, verdict: Verdict
) -> None:
    if new is None:
        verdict.wrong += [] if goes else [f"deleted #{old['id']}"]
        return
    verdict.missing += [f"delete #{old['id']}"] if goes else []
    for name, value in (old | changes).items():
        if not _same(new[name], value):
            (verdict.missing if new[name] == old[name] else verdict.wrong).append(
                f"#{old['id']} {name} is {new[name]!r}"
            )


def _judge_files(expect: dict[str, Any], before: dict[str, str], after: dict[str, str], verdict: Verdict) -> None:
    moved, written = expect.get("moved", {}), expect.get("written", {})
    wanted = {moved.get(path, path): text for path, text in before.items() if path not in expect.get("removed", ())}
    for path in sorted({*before, *after, *wanted, *written}):
        right = written[path] in after.get(path, "").lower() if path in written else after.get(path) == wanted.get(path)
        if not right:
            (verdict.missing if after.get(path) == before.get(path) else verdict.wrong).append(f"the file {path}")


def _same(actual: Any, wanted: Any) -> bool:
    if isinstance(actual, float) and isinstance(wanted, int | float):
        return abs(actual - wanted) < 0.01
    if isinstance(actual, str) and isinstance(wanted, str) and re.fullmatch(r"[\d-]{10}T\d\d:\d\d", wanted):
        return actual.startswith(wanted)
    return bool(actual == wanted)
