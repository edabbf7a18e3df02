"""Answers "what do I do today, and will I make it?" for a list of tasks.

First, `pinned` takes out what the student has placed. `capacity` decides what fits, and `todo` gives that work its
order. Then `pacing` fills one day after another with the blocks of the `kept` plan and with new ones, by the `habits`.
A `Planning` takes these steps one by one, so that `not_again` can try a plan without paying for all of it.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import islice, pairwise

from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.busy_time import Busy
from deskmate.language.deadlines import parse_repeat
from deskmate.planning.assumptions import assumptions
from deskmate.planning.availability import Availability, Span, merged, to_minute, without
from deskmate.planning.capacity import NEVER, Capacity, Day, free_between
from deskmate.planning.crunch import crunch
from deskmate.planning.habits import LONG_DAY, ROUND, StudyDay, rounded_up, study_days
from deskmate.planning.kept import Kept, KeptBlock, claim
from deskmate.planning.pacing import FEWEST_DAYS, Pacing
from deskmate.planning.pinned import Pin, less_the_pins, still_to_come
from deskmate.planning.plan import Block, Plan
from deskmate.planning.todo import Backlog
from deskmate.planning.ways_out import ways_out
from deskmate.planning.work import Work, occurrences, work_of
from deskmate.tasks.assumed import with_assumed_hours
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, due_day, due_instant

MAX_DAYS = 366
MAX_WORK = 100_000
TERM_DAYS = 112
"""A repeat with no end is counted at least this far ahead."""
HORIZON_DAYS = 4 * 366
"""A deadline further off than this counts as falling then."""


def make_plan(
    tasks: Sequence[Task],
    availability: Availability,
    busy_between: Callable[[datetime, datetime], list[Busy]],
    now: datetime,
    days: int = 7,
    kept: Kept | None = None,
    pins: Sequence[Pin] = (),
    extra: Sequence[Span] = (),
) -> Plan:
    """Plan the work. The verdict counts every deadline, and the blocks cover `days` days.

    Give it finished tasks too: they may be steps, or have hours that were worked today. `kept` is from the last plan.
    `extra` is time to study on top of the study times.
    """
    workload = Workload(tasks, availability, now, days, kept.until if kept else 0)
    return Planning(workload, busy_between, kept or Kept(), pins, extra).plan()


class Workload:
    """What the tasks ask for, and how far to look. Plans that differ only in their free time or blocks share one."""

    def __init__(
        self, tasks: Sequence[Task], availability: Availability, now: datetime, days: int, kept_until: int
    ) -> None:
        check_days(days)
        self.availability, self.now, self.days = availability, now, days
        self.reach = max(days, _days_until(kept_until, now))
        """The days of the last plan are all planned again, shown or not, so that none of them is forgotten."""
        tasks = with_assumed_hours(tasks, now)
        zone, today, steps = now.tzinfo, now.date(), Steps(tasks)
        self.steps = steps
        self.logged = {
            task.id: sum(entry["hours"] for entry in task.log if entry["day"] == str(today)) for task in tasks
        }
        exams = [task for task in tasks if task.kind == "exam"]
        tasks = [task for task in tasks if task.is_open and not any(each.is_over(now) for each in steps.parents(task))]
        self.open_tasks = tasks
        self.overdue = [each for task in tasks if (each := steps.within_parents(task, zone)).is_overdue(now)]
        overdue_hours = sum(map(steps.hours_left, self.overdue))
        self.last_day = _last_day(tasks, availability, now, max(self.reach, FEWEST_DAYS), overdue_hours)
        self.midnights = [
            datetime.combine(today + timedelta(n), time(), zone) for n in range((self.last_day - today).days + 2)
        ]
        self.end = end = due_instant(self.last_day, zone)

        sittings = (each for task in tasks if task.kind == "exam" for each in occurrences(task, now, end))
        self.sittings = [each for each in sittings if not each.is_over(now)]
        # One that is over, or ticked off, is still followed by its rest.
        over = [exam for exam in exams if exam.slot and exam.slot[1] <= now]
        self.exam_times = time_taken([Busy(*exam.slot, "") for exam in (*over, *self.sittings) if exam.slot])

        repeats = {task.series: task for task in tasks if task.repeat}
        work = (each for task in tasks for each in work_of(task, steps, now, end, repeats.get(task.series)))
        self.work = list(islice(work, MAX_WORK + 1))
        if len(self.work) > MAX_WORK:
            raise InvalidInput(
                f"With their repeats there are over {MAX_WORK:,} tasks to plan. End some of the repeats."
            )
        self.late = [each for each in self.work if each.end == NEVER and each.task.due]

    def soonest_first(self) -> tuple[list[Task], list[Task]]:
        """Return the deadlines that are to come, and the next time of each exam."""
        now, zone = self.now, self.now.tzinfo
        dated = [self.steps.within_parents(task, zone) for task in self.open_tasks if task.due and task.kind != "exam"]
        dated += [exam for exam in self.sittings if exam.due]
        dated.sort(key=lambda task: task.last_moment(zone) or now)
        next_exams: dict[int, Task] = {}
        for exam in (task for task in dated if task.kind == "exam"):
            next_exams.setdefault(exam.id, exam)
        return [task for task in dated if task.kind != "exam" and not task.is_overdue(now)], list(next_exams.values())


@dataclass
class Planning:
    """A plan in the making. What is short is found at once. Blocks cost more, so they wait until they are asked for."""

    load: Workload
    busy_between: Callable[[datetime, datetime], list[Busy]]
    kept: Kept
    pins: Sequence[Pin]
    extra: Sequence[Span]

    def __post_init__(self) -> None:
        self._find_the_free_time()
        self._place_the_work()

    def _find_the_free_time(self) -> None:
        load, now = self.load, self.load.now
        self._minute = math.ceil(now.timestamp() / 60)
        events = self.busy_between(load.midnights[0], load.end)
        self._busy = [each for each in events if each.kind != "free"]
        self._busy += [Busy(*each.slot, each.title, "exam") for each in load.sittings if each.slot]
        self._busy_time = time_taken(self._busy)
        self._pinned = still_to_come(self.pins, load.open_tasks, self._minute)
        self._pinned_time = [(pin.start, pin.end) for pin in self._pinned]
        self.taken = self._busy_time + self._pinned_time
        study_times = load.availability.spans(now.date() - timedelta(1), load.last_day, now.tzinfo)
        self._open_time = merged([*study_times, *self.extra])
        free = without(self._open_time, [(0, self._minute), *self.taken])
        self._marked_free = [each for each in events if each.kind == "free" and _overlaps(each, free)]
        midnights, worked = [to_minute(each) for each in load.midnights], round(sum(load.logged.values()) * 60)
        self._unlimited = _days(free, self._pinned_time, midnights, worked)
        self._calendar = _within_the_limit(self._unlimited, load.availability.max_hours)

    def _place_the_work(self) -> None:
        self._clashing = [pin for pin in self._pinned if pin.clashes_with(self._busy_time)]
        counted = [pin for pin in self._pinned if pin not in self._clashing]
        self._work = less_the_pins(self.load.work, counted, self.load.steps)
        self._work.sort(key=lambda each: (each.importance, each.end, str(each.task.due), each.task.id))
        self._cuts = [moment for each in self._work for moment in (each.start, each.end)]
        self._verdict = Capacity(self._calendar, self._cuts)
        self._placed = [(each, each.job()) for each in self._work if each.end != NEVER]
        short = [(each, each.minutes - self._verdict.place(job, each.minutes)) for each, job in self._placed]
        self.short = sorted((pair for pair in short if pair[1]), key=lambda pair: pair[0].end)
        """The work that does not fit, each with the minutes that it lacks."""

    @cached_property
    def _study(self) -> list[StudyDay]:
        from_today = [pin[1:3] for pin in still_to_come(self.pins, self.load.open_tasks, self._calendar[0].start)]
        return study_days(self._calendar, self._open_time, self._busy_time, from_today, self.load.exam_times)

    @cached_property
    def _backlog(self) -> Backlog:
        behind = [each for each in self._work if each.end == NEVER and each.task.due]
        backlog = Backlog(self._study, [*self._cuts, *(edge for span in self._pinned_time for edge in span)])
        backlog.add_dated(self._placed, behind, self._verdict)
        backlog.add_undated([each for each in self._work if not each.task.due])
        return backlog

    @cached_property
    def _pacing(self) -> Pacing:
        load, kept, today = self.load, self.kept, self._calendar[0]
        todos = self._backlog.in_order(load.steps, self._pinned, load.now.date(), load.availability.days_early)
        passed = Kept([*kept.blocks, *(KeptBlock(*pin[:3]) for pin in self.pins)]).passed(today.start, self._minute)
        standing = claim(todos, kept, (self._minute, today.end), _worked_ahead(load.logged, passed))
        return Pacing(self._backlog.capacity, self._study, todos, standing, kept.until, kept.emptied)

    def to_keep(self, days: int) -> Kept:
        """Return what the next plan is to start from, with blocks for so many days."""
        blocks = [KeptBlock(todo.work.task.id, start, end) for start, end, todo in self._pacing.blocks(days)]
        period = self._calendar[0].start, self._calendar[min(days, TERM_DAYS) - 1].end
        return self.kept.followed_by(blocks, self._pacing.owed, period, self._minute)

    def _blocks(self) -> list[Block]:
        """Return those of the days that are shown, with the pins."""
        zone, by_id = self.load.now.tzinfo, {task.id: task for task in self.load.open_tasks}
        blocks = [(start, end, todo.work.task, 0) for start, end, todo in self._pacing.blocks(self.load.days)]
        blocks += [(pin.start, pin.end, by_id[pin.task], pin.id) for pin in self._pinned]
        return [
            Block(datetime.fromtimestamp(start * 60, zone), datetime.fromtimestamp(end * 60, zone), task, pin)
            for start, end, task, pin in sorted(blocks, key=lambda each: each[:2])
            if start < self._calendar[self.load.days - 1].end
        ]

    def plan(self, blocks_of: "Planning | None" = None) -> Plan:
        """Return the whole plan. It has this verdict, even if it is to have the blocks of another planning."""
        load, now, max_hours = self.load, self.load.now, self.load.availability.max_hours
        chosen, coming = blocks_of or self, [each for each, _ in self._placed]
        midnights, cleared = load.midnights[: load.days + 1], chosen._backlog.cleared
        term_ends = to_minute(due_instant(now.date() + timedelta(TERM_DAYS), now.tzinfo))
        unestimated = [task for task in load.open_tasks if _lacks_an_estimate(task, load.steps)]
        deadlines, exams = load.soonest_first()
        return Plan(
            days=[midnight.date() for midnight in midnights[:-1]],
            blocks=chosen._blocks(),
            classes=sorted(each for each in self._busy if each.start < midnights[-1] and each.end > midnights[0]),
            shortfalls=[(each.task, minutes / 60) for each, minutes in self.short],
            ways_out=ways_out(coming, self._calendar, self._unlimited, now, load.steps, self.taken, max_hours)
            if self.short
            else None,
            overdue=load.overdue,
            overdue_hours=sum(each.minutes for each in load.late) / 60,
            cleared=None if cleared is None else _cleared(load.late, chosen._pinned, now + timedelta(cleared)),
            small_and_waiting=self._backlog.small_and_waiting,
            has_time_today=bool(self._calendar[0].limit),
            unestimated=sorted(unestimated, key=lambda task: not task.assumed),
            assumed=assumptions(load.work, coming, self._calendar, sum(each for _, each in self.short), term_ends),
            deadlines=deadlines,
            exams=exams,
            worked_today=round(sum(load.logged.values()), 4),
            study_times=str(load.availability),
            marked_free=self._marked_free,
            crunch="" if self.short else crunch(coming, self._study),
            clashing_pins=[pin.id for pin in self._clashing],
            room=without(self._open_time, self._busy_time),
            kept=chosen.to_keep(load.reach),
        )


def check_days(days: int) -> None:
    """Refuse a number of days that no plan can show."""
    if not 1 <= days <= MAX_DAYS:
        raise BadArgument(f"A plan shows 1 to {MAX_DAYS} days. Choose a number in that range.")


def time_taken(busy: Sequence[Busy]) -> list[Span]:
    """Return the minutes in which the student is busy, as spans that do not overlap."""
    return merged((to_minute(each.start), math.ceil(each.end.timestamp() / 60)) for each in busy)


def _cleared(overdue: Sequence[Work], pins: Sequence[Pin], planned: datetime) -> date | None:
    """Return the day of the last block of overdue work, be it planned or pinned."""
    ids = {each.task.id for each in overdue}
    pinned = [datetime.fromtimestamp(pin.start * 60, planned.tzinfo) for pin in pins if pin.task in ids]
    return max([planned, *pinned]).date() if ids else None


def _days_until(minute: int, now: datetime) -> int:
    """Return how many days, from today, begin before that minute. It is at most a term."""
    midnights = (datetime.combine(now.date() + timedelta(n), time(), now.tzinfo) for n in range(TERM_DAYS))
    return sum(to_minute(midnight) < minute for midnight in midnights)


def _worked_ahead(logged: dict[int, float], passed: Sequence[KeptBlock]) -> Counter[int]:
    """Return the minutes that were logged today on each task, beyond those of its blocks that have passed."""
    ahead = Counter({task: round(hours * 60) for task, hours in logged.items()})
    for block in passed:
        ahead[block.task] -= block.minutes
    return Counter({task: rounded_up(minutes, ROUND) for task, minutes in ahead.items() if minutes > 0})


def _overlaps(event: Busy, spans: Sequence[Span]) -> bool:
    following = bisect_right(spans, to_minute(event.start), key=lambda span: span[1])
    return following < len(spans) and spans[following][0] < to_minute(event.end)


def _last_day(tasks: Sequence[Task], availability: Availability, now: datetime, days: int, overdue: float) -> date:
    """Return how far to look: past every deadline and repeat, and then far enough to clear what is overdue."""
    today = now.date()
    rules = [parse_repeat(task.repeat, now) for task in tasks if task.repeat and (task.hours or task.assumed)]
    ends = [rule.until or today + timedelta(TERM_DAYS) for rule in rules]
    last = max([today, *ends, *(due_day(task.due) for task in tasks if task.due)])
    if overdue:
        most = min(LONG_DAY, (availability.max_hours or 24) * 60)
        weekly = sum(min(most, sum(end - start for start, end in spans)) for spans in availability.week)
        last = min(last, today + timedelta(HORIZON_DAYS))
        last += timedelta(min(HORIZON_DAYS, TERM_DAYS + 14 * math.ceil(overdue * 60 / weekly)))
    return min(max(last, today + timedelta(days - 1)), today + timedelta(HORIZON_DAYS))


def _days(free: Sequence[Span], pinned: Sequence[Span], midnights: Sequence[int], worked_today: int) -> list[Day]:
    days: list[Day] = []
    first = 0
    for dawn, dusk in pairwise(midnights):
        spans = []
        while first < len(free) and free[first][0] < dusk:
            start, end = free[first]
            spans += [(max(start, dawn), min(end, dusk))] if end > dawn else []
            if end > dusk:  # It runs on past midnight.
                break
            first += 1
        load = free_between(pinned, dawn, dusk) + (0 if days else worked_today)
        days.append(Day(dawn, dusk, spans, sum(end - start for start, end in spans), load))
    return days


def _within_the_limit(days: list[Day], max_hours: float | None) -> list[Day]:
    if not max_hours:
        return days
    return [day._replace(limit=min(day.limit, max(0, round(max_hours * 60) - day.load))) for day in days]


def _lacks_an_estimate(task: Task, steps: Steps) -> bool:
    """A task needs none if its hours are with its steps, or with its parent. Nor does an exam that is revised for."""
    if task.assumed:
        return bool(task.assumed.left)
    if task.kind == "exam" or any(step.is_open for step in steps.of(task)):
        return False
    return not any(round(60 * steps.hours_left(each)) for each in (task, *steps.parents(task)))
