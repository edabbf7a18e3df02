"""Draws a plan as a timetable that fits 80 columns and reads the same without colour."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import cycle
from typing import NamedTuple

from rich.cells import set_cell_size
from rich.console import Console
from rich.text import Text

from deskmate.advice import with_commands
from deskmate.cli.outputs import verdict_style
from deskmate.planning.plan import Plan, show_item
from deskmate.tasks.task import Task, due_day, show_hours
from deskmate.text import one_line

ROW_MINUTES = 30
REMARKS_SHOWN = 15

_MARGIN = 6
_MOST_OF_A_DAY = 10 * 60
"""A day away fills its column, but does not add rows for the night."""
_COLOURS = ("cyan", "yellow", "green", "magenta", "bright_blue", "bright_red", "bright_cyan", "bright_green")


class _Item(NamedTuple):
    start: int
    """In minutes after midnight, by the wall clock."""
    end: int
    label: str
    fill: str
    style: str


def print_plan(plan: Plan, *, everything: bool = False, console: Console | None = None) -> None:
    """Print each week, today's blocks, the verdict, and any warnings about feeds."""
    console = console or Console(markup=False, emoji=False, highlight=False)
    courses = sorted({block.task.course or "" for block in plan.blocks})
    colours = dict(zip(courses, cycle(_COLOURS), strict=False))
    items = _items(plan, colours)
    width = max(7, min(18, (console.width - _MARGIN) // 7 - 1))
    lines: list[Text] = []
    for first in range(0, len(plan.days), 7):
        days = plan.days[first : first + 7]
        if any(items[day] for day in days):
            lines += [*_week(plan, days, items, width), Text(), *_key(plan, days, colours), Text()]
    if today := plan.todays:
        lines.append(Text("Today", "bold"))
        lines += [Text(f"  {show_item(block)}") for block in today] + [Text()]
    for line in lines:
        line.rstrip()
    if lines:
        console.print(Text("\n").join(lines), no_wrap=True, overflow="ellipsis")
    console.print(with_commands(plan.verdict(), plan.advice), style=verdict_style(plan))
    console.print("\n".join(plan.remarks(10**6 if everything else REMARKS_SHOWN)))
    for warning in plan.warning_lines(None if everything else 5):
        console.print(one_line(warning), style="yellow", soft_wrap=True)


def _items(plan: Plan, colours: dict[str, str]) -> dict[date, list[_Item]]:
    items: dict[date, list[_Item]] = defaultdict(list)
    entries = [
        (busy.start, busy.end, one_line(busy.title), "░", "bold red" if busy.kind == "exam" else "dim")
        for busy in plan.classes
    ]
    entries += [(start, end, task.label, "█", colours[task.course or ""]) for start, end, task, *_ in plan.blocks]
    for start, end, label, fill, style in entries:
        day = max(start.date(), plan.days[0])
        while day <= min(end.date(), plan.days[-1]):
            begins, ends = (_minutes(moment, day) for moment in (start, end))
            items[day] += [_Item(begins, ends, label, fill, style)] if begins < ends else []
            day += timedelta(1)
    return items


def _minutes(moment: datetime, day: date) -> int:
    return max(0, min(24 * 60, (moment.replace(tzinfo=None) - datetime.combine(day, time())) // timedelta(minutes=1)))


def _week(plan: Plan, days: Sequence[date], items: dict[date, list[_Item]], width: int) -> Iterator[Text]:
    def row(margin: str, cells: Sequence[tuple[str, str]]) -> Text:
        line = Text.assemble((margin.ljust(_MARGIN), "dim"))
        for text, style in cells:
            line.append(set_cell_size(text, width), style).append(" ")
        return line

    rule = row("", [("─" * width, "dim")] * len(days))
    yield row(f"{days[0]:%b}", [(f"{day:%a} {day.day}", "bold") for day in days])
    yield rule
    named: set[tuple[date, _Item]] = set()
    previous = None
    for start in range(0, 24 * 60, ROW_MINUTES):
        shown = [_fullest(items[day], start) for day in days]
        if not any(item and item.end - item.start < _MOST_OF_A_DAY for item in shown):
            continue
        if previous is not None and start - previous > ROW_MINUTES:
            yield Text("  ⋮", "dim")
        cells = [
            (item.fill * width if (day, item) in named else item.label, item.style) if item else ("", "")
            for day, item in zip(days, shown, strict=True)
        ]
        named |= {(day, item) for day, item in zip(days, shown, strict=True) if item}
        yield row(f"{start // 60:02}:{start % 60:02}", cells)
        previous = start
    yield rule
    loads = [plan.load(day) for day in days]
    yield row("Load", [(show_hours(load) if load else "-", "bold") for load in loads])
    due = [[f"#{task.id}" for task in plan.deadlines if task.due and due_day(task.due) == day] for day in days]
    if any(due):
        yield row("Due", [(ids if len(ids := " ".join(each)) <= width else f"{len(each)} tasks", "") for each in due])


def _fullest(items: Sequence[_Item], start: int) -> _Item | None:
    """Return the item that fills most of a row."""

    def overlap(item: _Item) -> int:
        return min(item.end, start + ROW_MINUTES) - max(item.start, start)

    return max((item for item in items[::-1] if overlap(item) > 0), key=overlap, default=None)


def _key(plan: Plan, days: Sequence[date], colours: dict[str, str]) -> Iterator[Text]:
    tasks: dict[int, Task] = {}
    hours: dict[int, float] = defaultdict(float)
    for block in (block for day in days for block in plan.on(day)):
        tasks.setdefault(block.task.id, block.task)
        hours[block.task.id] += block.hours
    overdue = {task.id for task in plan.overdue}
    for task in tasks.values():
        word = "exam" if task.kind == "exam" else "was due" if task.id in overdue else "due"
        due = task.repeat_in_words or (f"{word} {task.due:%a} {task.due.day} {task.due:%b}" if task.due else "")
        details = " · ".join(filter(None, (task.label, task.course, due, "hours assumed" if task.assumed else "")))
        yield Text.assemble(("█ ", colours[task.course or ""]), f"{show_hours(hours[task.id]):>7}  {one_line(details)}")
    if any(busy.start.date() <= days[-1] and busy.end.date() >= days[0] for busy in plan.classes):
        yield Text(f"░ {'':>7}  Classes, exams and other busy time", "dim")
