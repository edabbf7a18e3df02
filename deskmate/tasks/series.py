"""Decides whether an edit is for one time of a repeat or for all of them.

A series is one stored task, which stands for its next time. A time that is changed leaves the series as a task of its
own, with the id, the log and the steps, and the series goes on as a new task. So it does when a time is completed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import takewhile
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import InvalidInput
from deskmate.language.busy import parse_days
from deskmate.language.days import Days, show_days
from deskmate.language.deadlines import in_the_week_of, parse_repeat
from deskmate.language.repeats import Repeat
from deskmate.tasks import drafts, lookup
from deskmate.tasks.changes import THIS_TIME, TaskEdit
from deskmate.tasks.task import MAX_REPEAT, OF_THE_GRADE, Fields, Task, due_day, due_instant, show_due
from deskmate.text import fold

EVERY = "every"
_OF_THE_SERIES = ("title", "course", "repeat", "link", "parent", "exam", *OF_THE_GRADE)
"""The fields that say what the series is. The others can differ from one time to the next."""


class Scope:
    """The times that an edit is for. `which` is "every", a later day, or else empty for the next time."""

    def __init__(self, desk: Desk, names: Sequence[str], words: Mapping[str, Any], which: str) -> None:
        self._desk, self._names, self._words = desk, names, words
        self._every = is_every(which)
        self._day = "" if self._every or fold(which) == "next" else which.strip()
        self._whole: set[int] = set()
        """The tasks of which every time is meant."""
        self._later: dict[int, Task] = {}
        """The stored series, of each later time that is meant."""

    def tasks(self, named: list[Task]) -> list[Task]:
        """Return what to edit. A later time is its series as it will be on that day."""
        if self._day:
            return list({each.id: each for each in map(self._on_the_day, named)}.values())
        is_of_the_series = "repeat" in self._words or self._words.keys() <= set(_OF_THE_SERIES)
        by_title = set(self._desk.repeats.titles.values()) - {lookup.id_in(name) for name in self._names}
        in_bulk, tasks = lookup.named_with_every(self._desk, self._names, named), dict[int, Task]()
        for task in named:
            meant = [task]
            if self._every or (is_of_the_series and task.id in by_title):
                series, *moved = family(self._desk, task)
                meant = [series] if self._words.keys() & {"due", "start", "repeat"} else [series, *moved]
            if self._every or "repeat" in self._words or task.id in in_bulk:
                self._whole |= {each.id for each in meant}
            tasks |= {each.id: each for each in meant}
        return list(tasks.values())

    def words_for(self, task: Task, words: Mapping[str, Any]) -> Mapping[str, Any]:
        """When a weekly series moves to "Wednesday", each time stays in its week. So none that was skipped is back."""
        now = self._desk.now
        if task.id in self._whole and task.repeat and "due" in words and _is_weekly(parse_repeat(task.repeat, now)):
            return {**words, "due": in_the_week_of(day_of(task, now), words["due"], now)}
        return words

    def edits(self, task: Task, fields: Fields) -> list[TaskEdit]:
        """Return the edits that give these fields to one of `tasks`."""
        if not (task.repeat and task.is_open):
            return [TaskEdit("update", task, fields)]
        before = task.fields()
        changed = {name: value for name, value in fields.items() if value != before[name]}
        shared = {name: value for name, value in changed.items() if name in _OF_THE_SERIES}
        if "exam" in self._words and "kind" in changed:  # A slot alone makes an exam of only that time.
            shared["kind"] = changed["kind"]
        if task.hours is None and "hours" in self._words and "hours" in changed and task.id not in self._later:
            shared["hours"] = changed["hours"]  # A first estimate is no exception to anything.
        if task.id in self._later:
            return self._taking_out(task, fields, shared)
        if task.id in self._whole or changed == shared:
            fields = _with_the_rule_moved(self._desk.now, task, fields)
            return [TaskEdit("update", task, fields, "" if "mark" in changed else "every time")]
        names = " and ".join({"hours": "estimate"}.get(name, name) for name in shared)
        times = f"{THIS_TIME}, and the {names} of every time" if shared else THIS_TIME
        edit = TaskEdit("update", task, fields | {"repeat": None}, times)
        rest = following(self._desk, task)
        return [edit, TaskEdit("add", None, rest | shared, "the rest of the series")] if rest else [edit]

    def _on_the_day(self, named: Task) -> Task:
        now, tasks = self._desk.now, family(self._desk, named)
        if not tasks[0].repeat:
            raise InvalidInput(f"{named.label} does not repeat, so it has no other times. Leave out the day.")
        days = parse_days(self._day, now)
        found = [(task, time) for task in tasks for time in times_in(task, days, now)]
        if not found:
            raise not_due(tasks[0], days)
        if len(found) > 1:
            raise InvalidInput(f"{named.label} is due {len(found)} times in {show_days(days)}. Name one day.")
        ((task, time),) = found
        if time is not task:
            self._later[task.id] = task
        return time

    def _taking_out(self, time: Task, fields: Fields, shared: Fields) -> list[TaskEdit]:
        """Leave a later time's day out of its series, and add that time as a task."""
        if "repeat" in fields:
            raise InvalidInput("A repeat belongs to the whole series. Leave out the day to change it.")
        series, day = self._later[time.id], day_of(time, self._desk.now)
        rule = rule_without(series, [(day, day)], self._desk.now)
        return [
            TaskEdit("update", series, shared | {"repeat": str(rule)}, "the series"),
            TaskEdit("add", None, time.fields() | fields | {"repeat": None, "source": None}, THIS_TIME),
        ]


def is_every(which: str) -> bool:
    """Whether the words mean all the times of a repeat."""
    return fold(which).removesuffix("s").removesuffix(" time") in (EVERY, "each", "all")


def family(desk: Desk, task: Task) -> list[Task]:
    """Return a task's series, and then the open times that have left it. A task of no series is alone."""
    if not task.is_open:
        return [task]
    namesakes = [each for each in desk.client.all(status="open", q=task.title) if each.series == task.series]
    tasks = sorted((each for each in namesakes if each.is_open), key=lambda each: not each.repeat)
    return tasks if lookup.is_one_series(tasks) else [task]


def following(desk: Desk, task: Task) -> Fields | None:
    """Return the series from its next time on, if there is one. A step's repeats end with its parent."""
    fields, _ = drafts.successor(task, desk.now, keeps_passed=lookup.every_time_counts(desk, task))
    zone = desk.now.tzinfo
    if fields and task.parent and (due := Task.from_json(fields, zone).due):
        ends = (parent.last_moment(zone) for parent in lookup.steps_around(desk, [task]).parents(task))
        if any(end and end < due_instant(due, zone) for end in ends):
            return None
    return fields


def times_of(task: Task, now: datetime) -> Iterator[Task]:
    """Yield the task and each later time that is still to come. There may be no end to them."""
    if not task.is_over(now):
        yield task
    step = parse_repeat(task.repeat, now).after(task.due_in_its_zone or now.date()) if task.repeat else None
    while step:
        due, rule = step
        if due_instant(due, now.tzinfo) > now:
            yield task.moved_to(due, now.tzinfo)
        step = rule.after(due)


def times_in(task: Task, days: Sequence[Days], now: datetime) -> Iterator[Task]:
    """Yield those of its times that are due on these days."""
    for time in times_of(task, now) if task.due or task.repeat else ():
        day = day_of(time, now)
        if all(last < day for _, last in days):
            return
        if any(first <= day <= last for first, last in days):
            yield time


def day_of(time: Task, now: datetime) -> date:
    """Return the day of one time, by the clocks that its rule follows."""
    return due_day(time.due_in_its_zone or now)


def not_due(series: Task, days: Sequence[Days]) -> InvalidInput:
    """Return the error for days on which a series has no time."""
    return InvalidInput(f"{series.label} has no time on {show_days(days)}. Name another day for {series}")


def rule_without(series: Task, days: Sequence[Days], now: datetime) -> Repeat:
    """Return its rule with these days left out."""
    rule = parse_repeat(series.repeat or "", now).without(days)
    if len(str(rule)) > MAX_REPEAT:
        raise InvalidInput(f"{series.label} has no room for more days left out. Give it a repeat that fits better.")
    return rule


def how_to_reach_every_time(edits: Sequence[TaskEdit]) -> list[Note]:
    """Return a note if the edits leave the later times of a series as they were."""
    is_one_time = any(edit.times.startswith(THIS_TIME) and edit.fields.get("mark") is None for edit in edits)
    goes_on = any(edit.fields.get("repeat") for edit in edits)
    return [Note("The other times stay as they were.", advice=(Advice("every"),))] if is_one_time and goes_on else []


def _with_the_rule_moved(now: datetime, task: Task, fields: Fields) -> Fields:
    """When every time moves from Tuesday to Wednesday, or from the 1st to the 3rd, so does the rule."""
    after = Task.from_json(task.fields() | fields, now.tzinfo)
    if not (after.repeat and after.due and fields.keys() & {"due", "repeat"}):
        return fields
    rule, old, day = parse_repeat(after.repeat, now), day_of(task, now), day_of(after, now)
    if "repeat" not in fields and day != old:
        rule = _moved(task, rule, old, day)
        fields = fields | {"repeat": str(rule)}
    if rule.leaves_out(day):
        raise InvalidInput(
            f"{show_due(day)} would be both the deadline of {task.label} and left out. "
            "Give another deadline, or skip that time."
        )
    return fields


def _moved(task: Task, rule: Repeat, old: date, new: date) -> Repeat:
    """A single day that is left out stands for one time, and so may the last day. They move with the other times."""
    if len(rule.weekdays) > 1 and new.weekday() not in rule.weekdays:
        raise InvalidInput(
            f"{task.label} repeats {rule}, so not every time can move to a {new:%A}. Give the new repeat too."
        )
    weekdays = (new.weekday(),) if len(rule.weekdays) == 1 else rule.weekdays
    moved = replace(rule, weekdays=weekdays, day_of_month=None, clock=None).anchored(new)
    period = {"week": 7, "month": 28}.get(rule.unit, 1) * rule.interval
    if len(weekdays) > 1 or abs((new - old).days) >= period:  # Then it only begins at another of its times.
        return moved
    last = max(old, rule.until or old, *(day for _, day in rule.left_out))
    becomes = dict(zip(takewhile(lambda day: day <= last, rule.days_from(old)), moved.days_from(new), strict=False))
    gaps = [(becomes[day],) * 2 if day == end and day in becomes else (day, end) for day, end in rule.left_out]
    return replace(moved, left_out=(), until=rule.until and becomes.get(rule.until, rule.until)).without(gaps)


def _is_weekly(rule: Repeat) -> bool:
    return rule.unit == "week" and len(rule.weekdays) <= 1
