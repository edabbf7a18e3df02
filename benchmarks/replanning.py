"""How many coming blocks move when a term is planned again: python -m benchmarks.replanning"""

import random
from dataclasses import replace
from datetime import date, datetime, timedelta
from time import perf_counter
from zoneinfo import ZoneInfo

from deskmate.language.busy_time import Busy
from deskmate.planning.availability import DEFAULT, parse_availability
from deskmate.planning.planner import TERM_DAYS, make_plan
from deskmate.tasks.task import Task

NOW = datetime(2027, 1, 11, 16, tzinfo=ZoneInfo("Europe/Berlin"))
TERMS = 10


def term(seed):
    """Return 60 made-up tasks: homework, exams, papers with steps, and repeats."""
    dice, tasks = random.Random(seed), []

    def add(title, hours, due, **more):
        tasks.append(Task(len(tasks) + 1, title, hours, due, **more))
        return len(tasks)

    def day(first, last):
        return NOW.date() + timedelta(dice.randint(first, last))

    for _ in range(39):
        due = day(3, 100)
        add("Homework", dice.choice([1, 2, 3, 4, 6]), due, start=dice.choice([None, due - timedelta(14)]))
    for _ in range(6):
        begins = NOW.replace(hour=10) + timedelta(dice.randint(14, 105))
        add("Exam", dice.choice([8, 12, 15]), begins, kind="exam", ends=begins + timedelta(hours=2))
    for _ in range(3):
        paper = add("Paper", 15, day(30, 100), priority="high")
        for step in ("Outline", "Draft", "Edit"):
            add(step, 4, None, parent=paper)
    for hours in (0.5, 1, 2):
        add("Reading", hours, day(3, 9), repeat="every week")
    return tasks


def classes(start, end):
    days = (NOW + timedelta(n) for n in range(150) if n % 7 in (1, 3))
    return [Busy(day + timedelta(hours=1), day + timedelta(hours=2.5), "Lab") for day in days]


def plan(times, tasks, now, kept=None, days=TERM_DAYS):
    return make_plan(tasks, parse_availability(times), classes, now, days, kept)


def changes(tasks, first):
    """Return the tasks and the time after each thing that may happen."""

    def logged(task):
        blocks = [block for block in first.on(NOW.date()) if block.task.id == task.id]
        return replace(task, log=[{"day": str(NOW.date()), "hours": block.hours} for block in blocks])

    moved = next(task for task in tasks if isinstance(task.due, date) and (task.due - NOW.date()).days > 10)
    others = [task for task in tasks if task is not moved]
    return {
        "a day later, all logged": (list(map(logged, tasks)), NOW + timedelta(1)),
        "a day later, nothing logged": (tasks, NOW + timedelta(1)),
        "one task added": ([*tasks, Task(99, "New", 5, NOW.date() + timedelta(6))], NOW),
        "one deadline 4 days earlier": ([*others, replace(moved, due=moved.due - timedelta(4))], NOW),
        "an hour later": (tasks, NOW + timedelta(hours=1)),
    }


def coming(planned, now):
    return {(block.task.id, block.start, block.end) for block in planned.blocks if block.start >= now}


def measure(times):
    totals, seconds = {}, {}
    for seed in range(TERMS):
        tasks = term(seed)
        first = plan(times, tasks, NOW)
        for name, (changed, now) in changes(tasks, first).items():
            before = coming(first, now)
            moved = [len(before - coming(plan(times, changed, now, kept), now)) for kept in (None, first.kept)]
            totals.setdefault(name, []).append((len(before), *moved))
        for days in (1, TERM_DAYS):
            for way, kept in (("afresh", None), ("kept", first.kept)):
                began = perf_counter()
                plan(times, tasks, NOW, kept, days)
                seconds.setdefault(f"{days} days, {way}", []).append(perf_counter() - began)
    print(f"\nStudy times: {times}")
    print(f"{f'Mean of {TERMS} terms':30}{'blocks':>8}{'afresh':>8}{'kept':>8}")
    for name, rows in totals.items():
        print(f"{name:30}" + "".join(f"{sum(column) / TERMS:8.1f}" for column in zip(*rows, strict=True)))
    for name, each in seconds.items():
        print(f"Planning {name}: {1000 * sum(each) / TERMS:.0f} ms")


if __name__ == "__main__":
    measure("daily 9 am to 9 pm")
    measure(DEFAULT)  # With meals and rests, these terms fill about nine tenths of it.
