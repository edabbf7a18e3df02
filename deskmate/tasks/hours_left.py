"""Turns "two more hours" into the estimate that leaves so much, with the time that is spent and with any steps."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.lengths import parse_hours
from deskmate.tasks.assumed import is_used_up, with_assumed_hours
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.lookup import steps_around
from deskmate.tasks.series import is_every
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import MAX_HOURS, Task, show_hours
from deskmate.text import fold


def as_estimates(desk: Desk, tasks: Sequence[Task], words: Mapping[str, Any], which: str) -> dict[int, dict[str, Any]]:
    """Return the words for each task's id, with the `hours` that their `left` comes to."""
    if "left" not in words:
        return {task.id: dict(words) for task in tasks}
    if "hours" in words:
        raise BadArgument("Give either the whole estimate or the hours that are left.")
    if is_every(which):
        raise BadArgument("The hours left are those of one time. For every time, give the estimate.")
    steps, others = steps_around(desk, tasks), {name: value for name, value in words.items() if name != "left"}
    return {task.id: others | {"hours": estimate_for(task, steps, words["left"])} for task in tasks}


def estimate_for(task: Task, steps: Steps, left: float | str) -> float:
    """Return the estimate with which a task and its steps have that much left. "+2" adds to what is left now."""
    text = re.sub(r"^another | more\b| left$", "", fold(str(left)))
    wanted = round(60 * parse_hours(text.removeprefix("+").strip()))
    if not wanted:
        raise InvalidInput(f"With nothing left to do, {task.label} is finished. Mark it as done.")
    top = [task, *steps.parents(task)][-1]
    relatives = [each for each in (top, *steps.below(top)) if each.id != task.id]

    def minutes_left(estimate: int) -> int:
        tried = replace(task, hours=estimate / 60, done=False, mark=None)
        return round(60 * Steps([*relatives, tried]).all_hours_left(tried))

    wanted += round(60 * steps.all_hours_left(task)) if text.startswith("+") else 0
    # Time that was logged on a parent moves between it and its steps as the estimate grows. So it is searched for.
    estimates = range(round(60 * sum(map(steps.size, steps.of(task)))), 60 * MAX_HOURS + 1)
    if estimates and (least := minutes_left(estimates[0])) > wanted:
        raise InvalidInput(
            f"The steps of {task.label} still take {show_hours(least / 60)}. Say what is left of those, or finish some."
        )
    place = bisect_left(estimates, wanted, key=minutes_left)
    if place == len(estimates):
        raise InvalidInput(f"{task.label} would take over {MAX_HOURS} hours in all. Split it into several tasks.")
    return round(estimates[place] / 60, 4)


def what_is_left(desk: Desk, edits: Sequence[TaskEdit]) -> list[Note]:
    """Say what each new estimate leaves, where time was spent already."""
    changed = [edit.expected(desk.now.tzinfo) for edit in edits if edit.task and edit.fields.get("hours")]
    steps, notes = steps_around(desk, changed), []
    for task in (task for task in changed if task.is_open):
        left = steps.all_hours_left(task)
        if not round(60 * left):
            notes.append(Note(f"All of that is spent on {task.label}.", advice=(Advice("hours left", task.id),)))
        elif round(60 * left) != round(60 * (task.hours or 0)):
            notes.append(Note(f"{task.label} has {show_hours(left)} left."))
    return notes


def log_and_ask(desk: Desk, edits: list[TaskEdit]) -> str:
    """Log time on tasks. Of each whose hours that uses up, ask whether it is finished."""
    logged = {task.id: task for task in (edit.expected(desk.now.tzinfo) for edit in edits)}
    tasks = with_assumed_hours([logged.get(task.id, task) for task in desk.client.all()], desk.now)
    steps = Steps(tasks)

    def has_nothing_left(task: Task) -> bool:
        if task.assumed or task.kind == "exam":
            return is_used_up(task)
        return bool(task.is_open and steps.size(task)) and not round(60 * steps.all_hours_left(task))

    used_up = [task for task in tasks if task.id in logged and has_nothing_left(task)]
    notes = [
        Note(
            f"The hours of {task.label} are used up. Is it finished?",
            advice=(Advice("finished", task.id), Advice("hours left", task.id)),
        )
        for task in used_up
    ]
    return change_tasks(desk, edits) + desk.remark(notes if desk.policy.allows_changes else [])
