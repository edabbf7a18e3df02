"""How the term's work falls into weeks: each task's estimate counts in the week in which it is due."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from deskmate.study.planning.steps import Steps
from deskmate.study.planning.work import occurrences
from deskmate.study.task import Task, due_day, due_instant

WEEKS_BACK = 16
WEEKS_AHEAD = 26
_FEWEST_AHEAD = 4


@dataclass
class TermLoad:
    """The hours of each week, and what they leave out."""

    this_week: date
    weeks: dict[date, dict[str, float]] = field(default_factory=dict)
    """From each Monday, in order and without a gap, to the hours of each course."""
    undated_hours: float = 0
    later_hours: float = 0
    unestimated: int = 0


def term_load(courses: Mapping[str, Sequence[Task]], now: datetime) -> TermLoad:
    """Add up the tasks of each named course, finished ones too. The weeks reach from the first deadline to the last."""
    steps, load = Steps(task for tasks in courses.values() for task in tasks), TermLoad(_monday(now.date()))
    earliest, latest = load.this_week - timedelta(weeks=WEEKS_BACK), load.this_week + timedelta(weeks=WEEKS_AHEAD)
    mondays, dated = {load.this_week, load.this_week + timedelta(weeks=_FEWEST_AHEAD)}, []
    for name, tasks in courses.items():
        for task in tasks:
            hours, due = steps.own_hours(task), steps.within_parents(task, now.tzinfo).due
            load.unestimated += task.is_open and not task.is_over(now) and task.hours is None and not steps.of(task)
            if due is None:
                load.undated_hours += steps.hours_left(task)
            elif (monday := _monday(due_day(due))) > latest:
                load.later_hours += hours
            elif hours and (monday >= earliest or (task.repeat and task.is_open)):
                mondays.add(max(monday, earliest))
                dated.append((name, task, hours))

    first, last = min(mondays), max(mondays)
    load.weeks = {first + timedelta(days): defaultdict(float) for days in range(0, (last - first).days + 1, 7)}
    end = due_instant(last + timedelta(6), now.tzinfo)
    for name, task, hours in dated:
        until = min([end, *filter(None, (parent.last_moment(now.tzinfo) for parent in steps.parents(task)))])
        for each in occurrences(steps.within_parents(task, now.tzinfo), now, until):
            if each.due and (monday := _monday(due_day(each.due))) in load.weeks:
                load.weeks[monday][name] += hours
    return load


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())
