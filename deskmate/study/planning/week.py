"""The last seven days of a plan, arranged as a calendar."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby

from deskmate.study.planning.plan import Busy, Plan
from deskmate.study.planning.today import agenda
from deskmate.study.planning.work import occurrences
from deskmate.study.task import Task, due_day, due_instant

DAY = 24 * 60
QUARTER = 15
USUAL_HOURS = (8, 22)


@dataclass(frozen=True)
class Entry:
    """A block, a class, busy time or an exam, from one minute of the day's clock to another."""

    start: int
    end: int
    kind: str
    title: str
    task: Task | None = None


@dataclass(frozen=True)
class Stack:
    """Entries that begin together, and the quarter hours in which they are drawn. Mostly there is one entry."""

    start: int
    end: int
    entries: list[Entry]
    goes_on: bool
    """Whether they began earlier, and something else came between."""


@dataclass(frozen=True)
class Column:
    """One day of the calendar."""

    day: date
    load: float
    due: list[Task]
    """Deadlines, and exams that have no slot."""
    all_day: list[Entry]
    stacks: list[Stack]


def columns(plan: Plan, now: datetime) -> list[Column]:
    """Return a column for each of the plan's last seven days."""
    days = plan.days[-7:]
    dated = _dated(plan, now)
    sittings = [(task, task.slot) for task in dated if task.slot]
    found = []
    for day in days:
        entries = [
            _entry(day, *slot, "exam", task.title, task)
            for task, slot in sittings
            if slot[0].date() <= day <= (slot[1] - timedelta(seconds=1)).date()
        ]
        for item in agenda(plan, day):
            if not isinstance(item, Busy):
                entries.append(_entry(day, item.start, item.end, "block", item.task.title, item.task))
            elif item.kind != "exam":
                entries.append(_entry(day, item.start, item.end, item.kind, item.title))
        due = [task for task in dated if task.due and not task.slot and due_day(task.due) == day]
        due.sort(key=lambda task: task.last_moment(now.tzinfo) or now)
        all_day = [entry for entry in entries if entry.end - entry.start == DAY]
        timed = [entry for entry in entries if entry.end - entry.start < DAY]
        found.append(Column(day, plan.load(day), due, all_day, _stacks(timed)))
    return found


def hours_shown(week: list[Column]) -> range:
    """Return the usual hours of a day, and any others in which something is on."""
    stacks = [stack for column in week for stack in column.stacks]
    first = min([USUAL_HOURS[0], *(stack.start // 4 for stack in stacks)])
    last = max([USUAL_HOURS[1], *((stack.end + 3) // 4 for stack in stacks)])
    return range(first, last)


def _dated(plan: Plan, now: datetime) -> list[Task]:
    """Return the exams and deadlines with their repeats. A step that is due with its parent is left out."""
    end = due_instant(plan.days[-1], now.tzinfo)
    dues = {task.id: task.due for task in plan.deadlines}
    deadlines = [task for task in plan.deadlines if dues.get(task.parent or 0) != task.due]
    return [each for task in (*plan.exams, *deadlines) for each in occurrences(task, now, end)]


def _entry(day: date, start: datetime, end: datetime, kind: str, title: str, task: Task | None = None) -> Entry:
    first = start.hour * 60 + start.minute if start.date() == day else 0
    last = end.hour * 60 + end.minute if end.date() == day else DAY
    return Entry(first, last, kind, title, task)


def _stacks(entries: list[Entry]) -> list[Stack]:
    """Give each quarter hour to what began last. So every entry shows where it begins, and none is covered."""
    beginning: dict[int, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (entry.start, entry.end)):
        beginning[min(round(entry.start / QUARTER), DAY // QUARTER - 1)].append(entry)
    began: dict[int, int] = {}
    for start, together in beginning.items():
        end = max(start + 1, *(round(entry.end / QUARTER) for entry in together))
        began |= dict.fromkeys(range(start, end), start)
    stacks = []
    for start, run in groupby(sorted(began), key=began.__getitem__):
        quarters = list(run)
        stacks.append(Stack(quarters[0], quarters[-1] + 1, beginning[start], goes_on=quarters[0] != start))
    return stacks
