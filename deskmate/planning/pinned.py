"""Takes the blocks that the student has placed out of the problem: their time is not free, and their work is not owed.

The rest is then planned as ever, so the verdict stays exact.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from deskmate.planning.availability import Span
from deskmate.planning.capacity import NEVER, free_between
from deskmate.planning.work import Work
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task


class Pin(NamedTuple):
    """A task's id, and a stretch of study in minutes since 1970. No two pins overlap."""

    task: int
    start: int
    end: int
    id: int
    busy_minutes: int = NEVER
    """How much busy time the student has agreed to put it on."""

    def clashes_with(self, busy: Sequence[Span]) -> bool:
        """Whether more busy time lies under it than was agreed. The spans must not overlap."""
        return free_between(busy, self.start, self.end) > self.busy_minutes


def without_overlaps(pins: Iterable[Pin], tasks: Mapping[int, Task]) -> list[Pin]:
    """A task that is open again gets its pins back, unless a newer pin has taken their time."""
    standing: list[Pin] = []
    for pin in sorted(pins, key=lambda pin: -pin.id):
        if not any(newer.start < pin.end and pin.start < newer.end and tasks[newer.task].is_open for newer in standing):
            standing.append(pin)
    return standing


def still_to_come(pins: Iterable[Pin], open_tasks: Iterable[Task], now: int) -> list[Pin]:
    """Return what is left of the pins of those tasks, in order."""
    ids = {task.id for task in open_tasks}
    coming = [pin._replace(start=max(pin.start, now)) for pin in pins if pin.task in ids and pin.end > now]
    return sorted(coming, key=lambda pin: pin.start)


def less_the_pins(work: Sequence[Work], pins: Sequence[Pin], steps: Steps) -> list[Work]:
    """Return the work that no pin covers. What is pinned after a deadline does not help to meet it."""
    left = [each.minutes for each in work]
    places: dict[int, list[int]] = defaultdict(list)
    for place, each in enumerate(work):
        places[each.task.id].append(place)
    for pin in pins:
        start = pin.start
        for task in _served_by(pin, steps):
            # Of a repeat, it serves the first time that is still open. Work is listed in that order.
            for place in [place for place in places[task] if work[place].end > start][:1]:
                minutes = min(left[place], min(pin.end, work[place].end) - start)
                left[place], start = left[place] - minutes, start + minutes
    rests = zip(work, left, strict=True)
    return [each if rest == each.minutes else replace(each, minutes=rest) for each, rest in rests if rest]


def _served_by(pin: Pin, steps: Steps) -> list[int]:
    """A pin serves a task's steps in their order, and then the task. A step with no estimate is part of its parent."""
    task, *below = steps.family(Task(pin.task, ""))
    served = [*sorted(step.id for step in below), task.id]
    for step, parent in pairwise([task, *steps.parents(task)]):
        if steps.size(step):
            break
        served.append(parent.id)
    return served
