"""Turns tasks into amounts of work, each with the time in which it can be done."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from deskmate.language.deadlines import parse_repeat
from deskmate.planning.availability import DAY, to_minute
from deskmate.planning.capacity import NEVER, Job
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, due_instant, start_instant

_RANK = {"high": 0, "normal": 1, "low": 2}
_HABIT = 60
"""A repeat of up to so many minutes belongs on its own day."""


@dataclass(frozen=True)
class Work:
    """What is left of a task, or of one time that it repeats."""

    task: Task
    minutes: int
    start: int
    end: int
    """NEVER for work that is overdue, or that has no deadline."""
    importance: tuple[int, float]
    """The lowest is the most important: first by priority, then by weight for each hour."""
    family: Task
    """The task at the top of its parents, or else itself."""
    best_after: int = 0
    """Only a wish: tomorrow's flashcards are best done tomorrow."""
    revision: tuple[int, float] | None = None
    """For an exam and its steps: the exam's id, and all the hours that are to be spaced out."""

    def job(self) -> Job:
        """Return a job for it, with nothing placed yet."""
        return Job(self.task, self.start, self.end)


def occurrences(task: Task, now: datetime, end: datetime) -> Iterator[Task]:
    """Yield the task and, if it repeats, each later one that is due by `end`."""
    yield task
    rule = parse_repeat(task.repeat, now) if task.repeat and task.is_open else None
    due = task.due_in_its_zone
    if rule and due and task.is_overdue(now):  # Those that were missed are passed over.
        due, rule = rule.last_before(due, now)
    while rule and due and (following := rule.after(due)) and due_instant(following[0], now.tzinfo) <= end:
        due, rule = following
        yield task.moved_to(due, now.tzinfo)


def work_of(task: Task, steps: Steps, now: datetime, end: datetime, series: Task | None) -> Iterator[Work]:
    """Yield the work that a task still asks for. Of its repeats, those that were missed are not counted.

    `series` is the repeat with its name, if there is one. A later time that has left it still waits for its turn.
    """
    zone, family = now.tzinfo, [task, *steps.parents(task)]
    # A step is as important as the whole that it serves, unless it has a priority or a weight of its own.
    priority = next((each.priority for each in family if each.priority != "normal"), "normal")
    weighted = next((each for each in family if each.weight), task)
    hours = sum(map(steps.hours_left, [weighted, *steps.below(weighted)])) or weighted.hours or 1
    importance = _RANK[priority], -(weighted.weight or 0) / hours
    exam = next((each for each in family if each.kind == "exam"), None)
    revision = None
    if exam and (exam is task or not (task.due or task.repeat)):  # A step with a date of its own keeps to that.
        revision = exam.id, steps.size(exam) or (exam.assumed.whole if exam.assumed else 0)
    repeats_until = min([end, *filter(None, (parent.last_moment(zone) for parent in family[1:]))])
    is_a_later_time = series and (series.last_moment(zone) or end) < (task.last_moment(zone) or now)
    repeat = task.repeat or (series.repeat if series and is_a_later_time else None)
    previous, times = 0, occurrences(steps.within_parents(task, zone), now, repeats_until)
    for each in times if task.hours or task.assumed else ():
        if previous and each.assumed:  # That this time has overrun says nothing of the next.
            each = replace(each, assumed=None if each.hours else each.assumed._replace(is_extra=False))
        whole = each.hours or (each.assumed.whole if each.assumed else 0)
        minutes = round(60 * (whole if previous else steps.hours_left(task)))
        start = math.ceil(start_instant(each.start, zone).timestamp() / 60) if each.start else 0
        last = each.last_moment(zone)
        if last is None or (each.is_overdue(now) and not previous):
            if minutes:
                yield Work(each, minutes, start, NEVER, importance, family[-1])
        elif last > now and minutes:
            deadline = to_minute(min(last, end))
            is_habit = repeat and minutes <= _HABIT
            best_after = max(previous or _one_repeat_before(each, repeat, now), deadline - DAY if is_habit else 0)
            yield Work(each, minutes, start, deadline, importance, family[-1], best_after, revision)
        previous = to_minute(last or now)


def _one_repeat_before(task: Task, repeat: str | None, now: datetime) -> int:
    """Return about when the task before this one was due, so that finishing that early does not pull this forward."""
    due = task.due_in_its_zone
    following = replace(parse_repeat(repeat, now), until=None, left_out=()).after(due) if repeat and due else None
    if not (due and following):
        return 0
    this, after = (to_minute(due_instant(each, now.tzinfo)) for each in (due, following[0]))
    return this - (after - this)
