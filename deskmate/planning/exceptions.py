"""What the plan adds when a time of a repeat is skipped or moved: its days, pins and blocks, and the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.planning import left_out, saved_week
from deskmate.planning.answers import skip_what_waits
from deskmate.planning.availability import to_minute
from deskmate.planning.pinned import Pin
from deskmate.planning.pins import hand_over
from deskmate.planning.schedule import saved_pins, whether_it_fits
from deskmate.tasks import editing, series, skipping
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.hours_left import what_is_left
from deskmate.tasks.task import Due, Task


def update(desk: Desk, names: Sequence[str], words: Mapping[str, Any], *, reopen: bool, which: str) -> str:
    """Change tasks as some words say. Of a repeat, `which` names the times."""
    edits = editing.updates(desk, names, words, reopen=reopen, which=which)
    warnings: list[str | Note] = [*editing.beyond_their_parents(desk, edits), *what_is_left(desk, edits)]
    warnings += [] if words.get("left") else series.how_to_reach_every_time(edits)
    return change_tasks(desk, edits) + desk.remark(warnings) + how_it_stands(desk, edits)


def drop(desk: Desk, names: Sequence[str], which: str) -> str:
    """Delete tasks or, if `which` names some times, skip those."""
    if not which.strip() or series.is_every(which):
        edits, told = skipping.delete(desk, names, every=series.is_every(which))
    else:
        edits, told = skipping.skip(
            desk, names, which, lambda text: left_out.read_days(saved_week.load(desk), text, desk.now)[1]
        )
    # The series keeps its id, so a block of the skipped time would be logged on the next.
    moved_on = {edit.task.id for edit in edits if edit.task and edit.verb == "skip" and "due" in edit.fields}
    closed = skip_what_waits(desk, moved_on) if moved_on else ""
    return "\n".join(filter(None, [told, closed])) + how_it_stands(desk, edits)


def how_it_stands(desk: Desk, edits: Sequence[TaskEdit]) -> str:
    """After a change to the times or the hours of a repeat, show the verdict. Return it to add to a result."""
    of_repeats = [edit for edit in edits if edit.times or edit.ends_a_series]
    counts = any(
        edit.verb == "delete" or edit.fields.keys() & {"due", "start", "hours", "repeat"} for edit in of_repeats
    )
    if not (counts and desk.policy.allows_changes):
        return ""
    return _pins_of_times_gone(desk, edits) + whether_it_fits(desk, saved_week.load(desk))


def _pins_of_times_gone(desk: Desk, edits: Sequence[TaskEdit]) -> str:
    """When a series is split, each pin goes with its time. Those of a skipped time stay, and serve the next."""
    told, notes, zone = "", [], desk.now.tzinfo
    for edit, following in zip_longest(edits, edits[1:]):
        if not (edit.task and edit.task.repeat):
            continue
        if edit.verb == "skip":
            text = f"of {edit.task.label} stays, and now counts toward its next time."
            notes += [Note(f"Pin {pin} {text}", advice=(Advice("unpin", pin),)) for pin in _pins_left(desk, edit)]
        elif following and following.verb == "add" and following.times and (pins := _pins_left(desk, edit)):
            namesakes = (task for task in desk.client.all() if task.series == following.expected(zone).series)
            told += "\n" + hand_over(desk, pins, max(namesakes, key=lambda task: task.id))
    return told + desk.remark(notes)


def _pins_left(desk: Desk, edit: TaskEdit) -> list[int]:
    """Return the ids of the coming pins that served a time which the edited series no longer has."""

    def time_served(task: Task, pin: Pin) -> Due | None:
        if task.is_overdue(now):
            return task.due
        times = series.times_of(task, now)
        return next((each.due for each in times if to_minute(each.last_moment(now.tzinfo) or now) > pin.start), None)

    now, after = desk.now, edit.expected(desk.now.tzinfo)
    before = edit.task or after
    if not after.repeat:  # It is still the same time, wherever it has moved.
        after = replace(before, repeat=None)
    pins = [pin for pin in saved_pins(desk, desk.client.all()) if pin.task == before.id and pin.end > to_minute(now)]
    return sorted(pin.id for pin in pins if time_served(before, pin) != time_served(after, pin))
