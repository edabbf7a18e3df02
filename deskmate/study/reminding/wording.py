"""What reminders say.

One may wait for three days on a server, and each change of its text costs a message. So the text names dates
and never "tomorrow", and leaves out what drifts by the hour, such as the hours that are left or short.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from deskmate.study.planning.plan import Block, Busy, Plan
from deskmate.study.planning.today import agenda
from deskmate.study.task import Task, due_day, show_due
from deskmate.text import first, one_line, shorten

MAX_LINES = 7
MAX_NAMES = 3
NAME_LENGTH = 40


def about_task(task: Task) -> str:
    """Write "Due Fri 1 Jan 2027 17:00 · HIST 200"."""
    when = task.when[:1].upper() + task.when[1:]
    return one_line(" · ".join(filter(None, (when, task.course, task.place))))


def the_day(plan: Plan, day: date, deadlines: Sequence[Task], morning: datetime) -> str:
    """Write a day's plan for a phone. `deadlines` are those still to come that morning, soonest first."""
    zone = morning.tzinfo
    today = [task for task in deadlines if task.due and due_day(task.due) == day]
    items = [item for item in agenda(plan, day) if isinstance(item, Block) or item.kind != "exam"]
    # Work that is missed before that day moves its blocks, so until then their times cannot be promised.
    is_settled = not any(block.start.date() < day for block in plan.blocks)
    timed = [_line(item) for item in items if is_settled or isinstance(item, Busy)]
    study = [] if is_settled else sorted((block.task for block in plan.on(day)), key=lambda task: task.id)
    lines = [
        _listed("Exam", (_with_time(task) for task in today if task.kind == "exam")),
        _listed("Due", (_with_time(task) for task in today if task.kind != "exam")),
        *first(timed, MAX_LINES),
        _listed("Study", map(_name, study)),
    ]
    if not any(lines):
        lines.append("Nothing is planned or due.")
    if deadlines and not today:
        lines.append(f"Next: {_name(deadlines[0])}, {deadlines[0].when}")
    lines.append(_listed("Overdue", map(_name, plan.overdue)))
    if any((task.last_moment(zone) or morning) > morning for task, _ in plan.shortfalls):
        lines.append("The coming deadlines do not fit. The plan has ways out.")
    return "\n".join(filter(None, lines))


def heading(day: date) -> str:
    """Write the title of a day's plan."""
    return f"Your plan for {show_due(day)}"


def _name(task: Task) -> str:
    return shorten(task.title, NAME_LENGTH)


def _with_time(task: Task) -> str:
    return f"{_name(task)} at {task.due:%H:%M}" if isinstance(task.due, datetime) else _name(task)


def _listed(label: str, names: Iterable[str]) -> str:
    shown = first(list(dict.fromkeys(names)), MAX_NAMES)
    return f"{label}: {', '.join(shown)}" if shown else ""


def _line(item: Block | Busy) -> str:
    times = f"{item.start:%H:%M}-{item.end:%H:%M}".replace("00:00-00:00", "All day:")
    if isinstance(item, Busy):
        return f"{times} {shorten(item.title, NAME_LENGTH)}"
    return f"{times} {'Revise for ' if item.task.kind == 'exam' else ''}{_name(item.task)}"
