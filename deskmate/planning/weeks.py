"""A plan by weeks, for the page: seven days as a calendar, and the load of each week of the term."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from itertools import count

from deskmate.language.busy_time import Busy, BusyTime
from deskmate.planning.plan import Block, Plan, agenda
from deskmate.planning.work import occurrences
from deskmate.tasks.assumed import with_assumed_hours
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, due_day, due_instant

DAY = 24 * 60
QUARTER = 15
USUAL_HOURS = (8, 22)

WEEKS_BACK = 16
WEEKS_AHEAD = 26
_FEWEST_AHEAD = 4


@dataclass(frozen=True)
class CalendarItem:
    """A block, a class, busy or extra time, or an exam, from one minute of the day's clock to another."""

    start: int
    end: int
    kind: str
    title: str
    task: Task | None = None
    block: Block | None = None
    clash: str = ""
    """For a block, the title of the class, exam or busy time that it lies on."""


@dataclass(frozen=True)
class Box:
    """An entry, and the quarter hours in which it is drawn. Entries that overlap lie side by side, in lanes."""

    start: int
    end: int
    entry: CalendarItem
    lane: int
    lanes: int = 1


@dataclass(frozen=True)
class Column:
    """One day of the calendar."""

    day: date
    load: float
    due: list[Task]
    """Deadlines, and exams that have no slot."""
    all_day: list[CalendarItem]
    boxes: list[Box]
    extra: list[CalendarItem]
    """Extra time to study. It is drawn behind the boxes."""


def day_columns(plan: Plan, now: datetime, extra_time: Sequence[BusyTime]) -> list[Column]:
    """Return a column for each of the plan's last seven days."""
    days = plan.days[-7:]
    dated = _dated(plan, now)
    sittings = [(task, task.slot) for task in dated if task.slot]
    blocks = [*plan.todays, *(block for block in plan.blocks if block.start.date() > plan.days[0])]
    found = []
    for day in days:
        entries = [
            _entry(day, *slot, "exam", task.title, task)
            for task, slot in sittings
            if slot[0].date() <= day <= (slot[1] - timedelta(seconds=1)).date()
        ]
        dawn, dusk = (datetime.combine(day + timedelta(n), time(), now.tzinfo) for n in (0, 1))
        entries += [
            _block_entry(day, block, plan.classes) for block in blocks if block.start < dusk and block.end > dawn
        ]
        entries += [
            _entry(day, item.start, item.end, item.kind, item.title)
            for item in agenda(plan, day)
            if isinstance(item, Busy) and item.kind != "exam"
        ]
        extra = [_entry(day, *times, "extra", each.title) for each in extra_time for times in each.between(dawn, dusk)]
        due = [task for task in dated if task.due and not task.slot and due_day(task.due) == day]
        due.sort(key=lambda task: task.last_moment(now.tzinfo) or now)
        all_day = [entry for entry in entries if entry.end - entry.start == DAY]
        timed = [entry for entry in entries if entry.end - entry.start < DAY]
        found.append(Column(day, plan.load(day), due, all_day, _boxes(timed), extra))
    return found


def hours_shown(week: list[Column]) -> range:
    """Return the usual hours of a day, and any others in which something is on."""
    spans = [(box.start * QUARTER, box.end * QUARTER) for column in week for box in column.boxes]
    spans += [(each.start, each.end) for column in week for each in column.extra]
    first = min([USUAL_HOURS[0], *(start // 60 for start, _ in spans)])
    last = max([USUAL_HOURS[1], *((end + 59) // 60 for _, end in spans)])
    return range(first, last)


def _dated(plan: Plan, now: datetime) -> list[Task]:
    """Return the exams and deadlines with their repeats. A step that is due with its parent is left out."""
    end = due_instant(plan.days[-1], now.tzinfo)
    dues = {task.id: task.due for task in plan.deadlines}
    deadlines = [task for task in plan.deadlines if dues.get(task.parent or 0) != task.due]
    return [each for task in (*plan.exams, *deadlines) for each in occurrences(task, now, end)]


def _entry(day: date, start: datetime, end: datetime, kind: str, title: str, task: Task | None = None) -> CalendarItem:
    first = start.hour * 60 + start.minute if start.date() == day else 0
    last = end.hour * 60 + end.minute if end.date() == day else DAY
    return CalendarItem(first, last, kind, title, task)


def _block_entry(day: date, block: Block, busy: Sequence[Busy]) -> CalendarItem:
    clash = next((each.title for each in busy if each.start < block.end and block.start < each.end), "")
    return replace(_entry(day, block.start, block.end, "block", block.task.title, block.task), block=block, clash=clash)


def _boxes(entries: list[CalendarItem]) -> list[Box]:
    """Give each entry the first lane that is free. A run of overlapping entries shares the day's width equally."""
    runs: list[list[Box]] = []
    for entry in sorted(entries, key=lambda entry: (entry.start, entry.kind == "block", entry.end)):
        start = min(round(entry.start / QUARTER), DAY // QUARTER - 1)
        taken = {box.lane for run in runs[-1:] for box in run if box.end > start}
        if not taken:
            runs.append([])
        lane = next(lane for lane in count() if lane not in taken)
        runs[-1].append(Box(start, max(start + 1, round(entry.end / QUARTER)), entry, lane))
    return [replace(box, lanes=1 + max(each.lane for each in run)) for run in runs for box in run]


@dataclass
class TermLoad:
    """The hours of each week, and what they leave out."""

    this_week: date
    weeks: dict[date, dict[str, float]] = field(default_factory=dict)
    """From each Monday, in order and without a gap, to the hours of each course."""
    undated_hours: float = 0
    later_hours: float = 0
    assumed_hours: float = 0
    """The part of the weeks' hours that is assumed."""
    unestimated: int = 0


def term_load(courses: Mapping[str, Sequence[Task]], now: datetime) -> TermLoad:
    """Add up the tasks of each named course, finished ones too. The weeks reach from the first deadline to the last."""
    every = {task.id: task for task in with_assumed_hours([task for own in courses.values() for task in own], now)}
    steps, load = Steps(every.values()), TermLoad(_monday(now.date()))
    earliest, latest = load.this_week - timedelta(weeks=WEEKS_BACK), load.this_week + timedelta(weeks=WEEKS_AHEAD)
    mondays, dated = {load.this_week, load.this_week + timedelta(weeks=_FEWEST_AHEAD)}, []
    for name, tasks in courses.items():
        for task in (every[task.id] for task in tasks):
            hours, due = _hours_of(task, steps), steps.within_parents(task, now.tzinfo).due
            load.unestimated += task.is_open and not task.is_over(now) and task.hours is None and not steps.of(task)
            if due is None:
                load.undated_hours += steps.hours_left(task)
            elif (monday := _monday(due_day(due))) > latest:
                load.later_hours += hours
            elif (hours or task.assumed) and (monday >= earliest or (task.repeat and task.is_open)):
                mondays.add(max(monday, earliest))
                dated.append((name, task, hours))

    first, last = min(mondays), max(mondays)
    load.weeks = {first + timedelta(days): defaultdict(float) for days in range(0, (last - first).days + 1, 7)}
    end = due_instant(last + timedelta(6), now.tzinfo)
    for name, task, hours in dated:
        until = min([end, *filter(None, (parent.last_moment(now.tzinfo) for parent in steps.parents(task)))])
        assumed = steps.hours_left(task) if task.assumed else 0
        for each in occurrences(steps.within_parents(task, now.tzinfo), now, until):
            if each.due and (monday := _monday(due_day(each.due))) in load.weeks:
                load.weeks[monday][name] += hours
                load.assumed_hours += assumed
            if task.assumed:  # How this time of a repeat has gone says nothing of the next.
                hours, assumed = (steps.own_hours(task), 0) if task.hours else (task.assumed.whole,) * 2
    return load


def _hours_of(task: Task, steps: Steps) -> float:
    """Return its own hours: its estimate, or else the time that was logged, and what is assumed on top of that."""
    known = steps.own_hours(task) if steps.size(task) else task.spent_hours
    return known + steps.hours_left(task) if task.assumed else max(0, known - steps.assumed_shares(task))


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())
