"""Drops some times of a repeat, or the whole series. A series that skips its next time keeps its id."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import InvalidInput
from deskmate.language.days import Days
from deskmate.language.words import with_digits
from deskmate.tasks import editing, lookup, series
from deskmate.tasks.assumed import SKIPPED
from deskmate.tasks.changes import TaskChanges, TaskEdit, change_tasks
from deskmate.tasks.task import MAX_TITLE, Task, show_due
from deskmate.text import clip, count, fold

_NEXT = re.compile(r"(?:the )?(?:next|this)(?: ([1-9]\d?))?(?: ones?| times?)?")


def delete(desk: Desk, names: Sequence[str], *, every: bool) -> tuple[list[TaskEdit], str]:
    """Delete tasks. Of a repeat only the next time goes, unless the user has said "every"."""
    named = lookup.find_tasks(desk, names)
    if every:
        named = list({each.id: each for task in named for each in series.family(desk, task)}.values())
    in_bulk = lookup.named_with_every(desk, names, named)
    once = [task for task in named if task.repeat and task.is_open and not every and task.id not in in_bulk]
    whole = [str(task.id) for task in named if task not in once]
    edits = editing.deletions(desk, whole) if whole else []
    going = {edit.task.id for edit in edits if edit.task}
    edits += [edit for task in once if task.id not in going for edit in _skip_the_next(desk, task, 1)]
    skipped = [edit for edit in edits if edit.verb == "skip" and edit.task]
    notes = [Note("The series goes on.", advice=(Advice("every"),))] if skipped else []
    told = change_tasks(desk, edits, asks=True)
    if any(edit.ends_a_series for edit in edits):
        notes.append(Note("All its later times have gone too. To drop only one time, undo this and skip that time."))
    return edits, told + desk.remark(notes)


def skip(
    desk: Desk, names: Sequence[str], which: str, read_days: Callable[[str], list[Days]]
) -> tuple[list[TaskEdit], str]:
    """Skip the "next" time of each repeat, the "next 3", or its times on some days."""
    edits, seen = [], set[int]()
    for task in lookup.find_tasks(desk, names):
        tasks = series.family(desk, task)
        if not (tasks[0].repeat and tasks[0].is_open):
            raise InvalidInput(f"{task.label} does not repeat, so it has no time to skip. Delete it, or move it.")
        if tasks[0].id in seen:
            continue
        seen.add(tasks[0].id)
        if number := how_many_next(which):
            edits += _skip_the_next(desk, task, number)
        else:
            edits += _skip_days(desk, tasks, read_days(which))
    return edits, change_tasks(desk, edits)


def how_many_next(which: str) -> int:
    """Return 1 for "next", 3 for "the next three", and 0 for other words."""
    match = _NEXT.fullmatch(with_digits(fold(which)))
    return int(match[1] or 1) if match else 0


def _skip_the_next(desk: Desk, task: Task, number: int) -> list[TaskEdit]:
    if _has_moved_on_in_this_turn(desk, task):
        desk.output.note(f"The next time of {task.label} was skipped already, so the one after it stays.")
        return []
    now, tasks = desk.now, series.family(desk, task) if number > 1 else [task]
    coming = [time for each in tasks for time in islice(series.times_of(each, now), number)]
    times = sorted(coming, key=lambda time: time.last_moment(now.tzinfo) or now)[:number]
    if not times:
        return [replace(edit, times="its last time") for edit in editing.deletions(desk, [str(task.id)])]
    edits = []
    for each in tasks:
        own = [time for time in times if time.id == each.id]
        days = [(series.day_of(time, now),) * 2 for time in own]
        edits += _without(desk, each, own, days) if own else []
    return edits


def _has_moved_on_in_this_turn(desk: Desk, task: Task) -> bool:
    """A call that comes again in other words must not skip one time more."""
    edits = [edit for change in desk.repeats.changes if isinstance(change, TaskChanges) for edit in change.edits]
    due = task.fields()["due"]
    return any(
        edit.verb == "skip" and edit.task and edit.task.id == task.id and edit.fields.get("due") == due
        for edit in edits
    )


def _skip_days(desk: Desk, tasks: list[Task], days: list[Days]) -> list[TaskEdit]:
    edits = []
    for task in tasks:
        times = list(series.times_in(task, days, desk.now))
        edits += _without(desk, task, times, days) if times else []
    if edits:
        return edits
    rule = series.rule_without(tasks[0], [], desk.now)
    if rule.without(days) != rule:
        raise series.not_due(tasks[0], days)
    desk.output.note(f"{tasks[0].label} leaves those days out already.")
    return []


def _without(desk: Desk, task: Task, times: list[Task], days: list[Days]) -> list[TaskEdit]:
    """Return the edits that drop these times of one stored task, and leave these days out of its rule."""
    if not task.repeat:
        return editing.deletions(desk, [str(task.id)])
    first, last = (show_due(series.day_of(time, desk.now)) for time in (times[0], times[-1]))
    shown = first if len(times) == 1 else f"{count(len(times), 'time')}, {first} to {last}"
    rule = str(series.rule_without(task, days, desk.now))
    if times[0] is not task:
        return [TaskEdit("skip", task, {"repeat": rule}, shown)]
    itself, *steps = editing.deletions(desk, [str(task.id)])
    rest = series.following(desk, replace(task, repeat=rule))
    if rest:
        moved_on = {name: rest[name] for name in ("due", "start", "ends", "repeat", "log")}
        edit = TaskEdit("skip", task, moved_on, shown)
    else:
        edit = replace(itself, times="what was left of the series")
    return [edit, *_time_worked(task), *steps]


def _time_worked(task: Task) -> list[TaskEdit]:
    """Hours that went into a skipped time were still worked, and are no part of the next time."""
    title = clip(task.title, MAX_TITLE - len(SKIPPED)) + SKIPPED
    fields = {"title": title, "course": task.course, "log": task.log, "done": True}
    return [TaskEdit("add", None, fields, "a finished task for the time worked")] if task.log else []
