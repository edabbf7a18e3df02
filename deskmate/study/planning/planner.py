"""Answers "what do I do today, and will I make it?" for a list of tasks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from deskmate.errors import BadArgument, InvalidInput
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.planning.availability import DAY, Availability, to_minute, without
from deskmate.study.planning.layout import FreeTime, Job, Layout, allot
from deskmate.study.task import Task, due_day, due_instant, show_due, show_hours
from deskmate.text import count, first

MAX_DAYS = 366
MAX_REPEATS = 100_000
TERM_DAYS = 112
"""A repeat with no end is counted at least this far ahead."""
HORIZON_DAYS = 4 * 366
"""A deadline further off than this counts as falling then."""


class Busy(NamedTuple):
    """A class, or another fixed appointment."""

    start: datetime
    end: datetime
    title: str


class Block(NamedTuple):
    """A stretch of study."""

    start: datetime
    end: datetime
    task: Task

    @property
    def hours(self) -> float:
        """Its real length, also across a clock change."""
        return (self.end.timestamp() - self.start.timestamp()) / 3600


@dataclass(frozen=True)
class Plan:
    """The blocks for the days shown, and a verdict on every deadline."""

    days: list[date]
    blocks: list[Block]
    classes: list[Busy]
    shortfalls: list[tuple[Task, float]]
    overdue: list[Task]
    unestimated: list[Task]
    """Tasks with no hours, or with all their hours spent and still open."""
    study_times: str

    def verdict(self) -> str:
        """Say whether it fits, beside the number of tasks that could not be counted."""
        short = sum(hours for _, hours in self.shortfalls)
        answer = f"It does not fit: {show_hours(short)} short" if self.shortfalls else "It fits"
        gaps = f" ({len(self.unestimated)} with no estimate, {len(self.overdue)} overdue)"
        uncounted = len(self.unestimated) + len(self.overdue)
        return f"{answer}. Not counted: {count(uncounted, 'task')}{gaps if uncounted else ''}."

    def remarks(self, limit: int) -> list[str]:
        """List the deadlines that are short and the tasks that were not counted."""
        short = [
            f"Short by {show_hours(hours)}: {task.label}" + (f", due {show_due(task.due)}" if task.due else "")
            for task, hours in self.shortfalls
        ]
        overdue = [f"Overdue: {task}" for task in self.overdue]
        unestimated = [f"{'Estimate used up' if task.hours else 'No estimate'}: {task}" for task in self.unestimated]
        return [
            *first(short, limit),
            *first(overdue, limit),
            *first(unestimated, limit),
            f"Study times: {self.study_times}",
        ]

    def on(self, day: date) -> list[Block]:
        """Return one day's blocks."""
        return [block for block in self.blocks if block.start.date() == day]

    def public(self) -> dict[str, Any]:
        """Return the plan as `plan --json` prints it."""

        def times(item: Block | Busy) -> dict[str, str]:
            return {"start": item.start.isoformat(), "end": item.end.isoformat()}

        def about(task: Task) -> dict[str, Any]:
            return {"task_id": task.id, "title": task.title, "course": task.course, "due": task.public()["due"]}

        return {
            "fits": not self.shortfalls,
            "verdict": self.verdict(),
            "study_times": self.study_times,
            "blocks": [about(block.task) | times(block) | {"hours": round(block.hours, 4)} for block in self.blocks],
            "classes": [times(busy) | {"title": busy.title} for busy in self.classes],
            "shortfalls": [about(task) | {"short_hours": round(hours, 4)} for task, hours in self.shortfalls],
            "overdue": [task.public() for task in self.overdue],
            "unestimated": [task.public() for task in self.unestimated],
        }


def make_plan(
    tasks: Sequence[Task],
    availability: Availability,
    classes_between: Callable[[datetime, datetime], list[Busy]],
    now: datetime,
    days: int = 7,
) -> Plan:
    """Plan the open tasks. The verdict counts every deadline, and the blocks cover `days` days."""
    if not 1 <= days <= MAX_DAYS:
        raise BadArgument(f"A plan shows 1 to {MAX_DAYS} days. Choose a number in that range.")
    zone, today = now.tzinfo, now.date()
    tasks = [task for task in tasks if not task.done]
    last = max([today + timedelta(days - 1), *(due_day(task.due) for task in tasks if task.due)])
    rules = [parse_repeat(task.repeat, now) for task in tasks if task.repeat and task.hours]
    last = max([last, *(rule.until or today + timedelta(TERM_DAYS) for rule in rules)])
    last = min(last, today + timedelta(HORIZON_DAYS))
    midnights = [datetime.combine(today + timedelta(n), time(), zone) for n in range(days + 1)]
    end = due_instant(last, zone)

    classes = classes_between(midnights[0], end)
    taken = [(to_minute(busy.start), math.ceil(busy.end.timestamp() / 60)) for busy in classes]
    spans = without(
        availability.spans(today - timedelta(1), last, zone), [(0, math.ceil(now.timestamp() / 60)), *taken]
    )
    spans.append((to_minute(end) + 2_880, 10**10))  # Endless time, after all deadlines, for tasks with none.
    free = FreeTime(spans)

    work = sorted(_work(tasks, now, end), key=lambda pair: (pair[1].deadline, _RANK[pair[0].priority], pair[0].id))
    jobs = [job for _, job in work]
    layout = Layout(jobs, free)
    blocks = [
        Block(datetime.fromtimestamp(start * 60, zone), datetime.fromtimestamp(stop * 60, zone), work[index][0])
        for dawn, dusk in pairwise(map(to_minute, midnights))
        for index, (start, stop) in layout.day(
            [(max(a, dawn), min(b, dusk)) for a, b in spans if a < dusk and b > dawn]
        )
    ]
    shares = zip(work, allot(jobs, free), strict=True)
    return Plan(
        days=[midnight.date() for midnight in midnights[:-1]],
        blocks=blocks,
        classes=[busy for busy in classes if busy.start < midnights[-1]],
        shortfalls=[(task, (job.minutes - share) / 60) for (task, job), share in shares if share < job.minutes],
        overdue=[task for task in tasks if task.is_overdue(now)],
        unestimated=[task for task in tasks if not task.is_overdue(now) and _minutes_left(task) <= 0],
        study_times=str(availability),
    )


_RANK = {"high": 0, "normal": 1, "low": 2}


def _minutes_left(task: Task) -> int:
    return round(((task.hours or 0) - task.spent_hours) * 60)


def _work(tasks: Sequence[Task], now: datetime, end: datetime) -> Iterator[tuple[Task, Job]]:
    """Yield a job for each task that can be counted, and for each of its repeats until `end`."""
    repeats = 0
    for task in tasks:
        if task.due is None and _minutes_left(task) > 0:
            yield task, Job(_minutes_left(task), 10**10)
        rule = parse_repeat(task.repeat, now) if task.repeat and task.hours else None
        not_before = 0
        while task.due is not None:
            deadline = due_instant(task.due, now.tzinfo)
            if deadline > now and _minutes_left(task) > 0:
                yield task, Job(_minutes_left(task), to_minute(min(deadline, end)), not_before)
            following = rule and rule.after(task.due)
            if not following or due_instant(following[0], now.tzinfo) > end:
                break
            repeats += 1
            if repeats > MAX_REPEATS:
                raise InvalidInput(
                    f"The tasks repeat over {MAX_REPEATS:,} times, which is too many to plan. "
                    f"End some repeats, or move on those long overdue, such as {task.label}."
                )
            task, rule, not_before = (replace(task, due=following[0], log=[]), following[1], to_minute(deadline))
            if _minutes_left(task) <= 60:  # A short habit belongs on its own day.
                not_before = max(not_before, to_minute(due_instant(following[0], now.tzinfo)) - DAY)
