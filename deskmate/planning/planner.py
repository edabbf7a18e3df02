"""Answers "what do I do today, and will I make it?" for a list of tasks.

First, `pinned` takes out what the student has placed. `capacity` decides what fits, and `todo` gives that work its
order. Then `pacing` fills one day after another with the blocks of the `kept` plan and with new ones, by the `habits`.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise

from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.busy import Busy
from deskmate.language.repeats import parse_repeat
from deskmate.planning.assumptions import assumptions
from deskmate.planning.availability import Availability, Span, merged, to_minute, without
from deskmate.planning.capacity import NEVER, Capacity, Day, free_between
from deskmate.planning.crunch import crunch
from deskmate.planning.habits import LONG_DAY, ROUND, rounded_up, study_days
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
    with_ways_out: bool = True,
) -> Plan:
    """Plan the work. The verdict counts every deadline, and the blocks cover `days` days.

    Give it finished tasks too: they may be steps, or have hours that were worked today. `kept` is from the last plan.
    `extra` is time to study on top of the study times.
    """
    check_days(days)
    tasks = with_assumed_hours(tasks, now)
    zone, today, steps = now.tzinfo, now.date(), Steps(tasks)
    kept, minute = kept or Kept(), math.ceil(now.timestamp() / 60)
    logged = {task.id: sum(entry["hours"] for entry in task.log if entry["day"] == str(today)) for task in tasks}
    worked = sum(logged.values())
    # The days of the last plan are all planned again, shown or not, so that none of them is forgotten.
    reach = max(days, _days_until(kept.until, now))
    exams = [task for task in tasks if task.kind == "exam"]
    tasks = [task for task in tasks if task.is_open and not any(parent.is_over(now) for parent in steps.parents(task))]
    overdue = [each for task in tasks if (each := steps.within_parents(task, zone)).is_overdue(now)]
    last = _last_day(tasks, availability, now, max(reach, FEWEST_DAYS), sum(map(steps.hours_left, overdue)))
    end = due_instant(last, zone)
    midnights = [datetime.combine(today + timedelta(n), time(), zone) for n in range((last - today).days + 2)]

    sittings = [
        each for task in tasks if task.kind == "exam" for each in occurrences(task, now, end) if not each.is_over(now)
    ]
    events = busy_between(midnights[0], end)
    busy = [each for each in events if each.kind != "free"]
    busy += [Busy(*each.slot, each.title, "exam") for each in sittings if each.slot]
    taken = time_taken(busy)
    # One that is over, or ticked off, is still followed by its rest.
    over = [exam for exam in exams if exam.slot and exam.slot[1] <= now]
    exam_times = time_taken([Busy(*exam.slot, "") for exam in (*over, *sittings) if exam.slot])
    pinned = still_to_come(pins, tasks, minute)
    pinned_time = [(pin.start, pin.end) for pin in pinned]
    open_time = merged([*availability.spans(today - timedelta(1), last, zone), *extra])
    free = without(open_time, [(0, minute), *taken, *pinned_time])
    unlimited = _days(free, pinned_time, [to_minute(midnight) for midnight in midnights], round(worked * 60))
    calendar = _within_the_limit(unlimited, availability.max_hours)

    repeats = {task.series: task for task in tasks if task.repeat}
    all_work = (each for task in tasks for each in work_of(task, steps, now, end, repeats.get(task.series)))
    work = list(islice(all_work, MAX_WORK + 1))
    if len(work) > MAX_WORK:
        raise InvalidInput(f"With their repeats there are over {MAX_WORK:,} tasks to plan. End some of the repeats.")
    late = [each for each in work if each.end == NEVER and each.task.due]
    with_pinned = work
    clashing = [pin for pin in pinned if pin.clashes_with(taken)]
    work = less_the_pins(work, [pin for pin in pinned if pin not in clashing], steps)
    work.sort(key=lambda each: (each.importance, each.end, str(each.task.due), each.task.id))
    coming = [each for each in work if each.end != NEVER]
    behind = [each for each in work if each.end == NEVER and each.task.due]
    undated = [each for each in work if not each.task.due]
    cuts = [moment for each in work for moment in (each.start, each.end)]
    capacity = Capacity(calendar, cuts)
    placed = [(each, each.job()) for each in coming]
    short = [(each, each.minutes - capacity.place(job, each.minutes)) for each, job in placed]
    short = sorted((pair for pair in short if pair[1]), key=lambda pair: pair[0].end)

    from_today = [pin[1:3] for pin in still_to_come(pins, tasks, calendar[0].start)]
    study = study_days(calendar, open_time, taken, from_today, exam_times)
    backlog = Backlog(study, [*cuts, *(edge for span in pinned_time for edge in span)])
    backlog.add_dated(placed, behind, capacity)
    backlog.add_undated(undated)
    todos = backlog.in_order(steps, pinned, today, availability.days_early)
    owed: Counter[int] = Counter()
    for todo in todos:
        owed[todo.work.task.id] += todo.left
    passed = Kept([*kept.blocks, *(KeptBlock(*pin[:3]) for pin in pins)]).passed(calendar[0].start, minute)
    standing = claim(todos, kept, (minute, calendar[0].end), _worked_ahead(logged, passed))
    pacing = Pacing(backlog.capacity, study, todos, standing, kept.until, kept.emptied)
    laid_out = [(todo.work.task, (start, stop)) for day in range(reach) for start, stop, todo in pacing.fill(day)]
    by_id = {task.id: task for task in tasks}
    blocks = [
        Block(datetime.fromtimestamp(start * 60, zone), datetime.fromtimestamp(stop * 60, zone), task, pin)
        for task, (start, stop), pin in sorted(
            [*((*each, 0) for each in laid_out), *((by_id[pin.task], (pin.start, pin.end), pin.id) for pin in pinned)],
            key=lambda each: each[1],
        )
        if start < calendar[days - 1].end
    ]
    period = calendar[0].start, calendar[min(reach, TERM_DAYS) - 1].end
    dated = [steps.within_parents(task, zone) for task in tasks if task.due and task.kind != "exam"]
    dated += [exam for exam in sittings if exam.due]
    dated.sort(key=lambda task: task.last_moment(zone) or now)
    term_ends = to_minute(due_instant(today + timedelta(TERM_DAYS), zone))
    next_exams: dict[int, Task] = {}
    for exam in (task for task in dated if task.kind == "exam"):
        next_exams.setdefault(exam.id, exam)
    return Plan(
        days=[midnight.date() for midnight in midnights[:days]],
        blocks=blocks,
        classes=sorted(each for each in busy if each.start < midnights[days] and each.end > midnights[0]),
        shortfalls=[(each.task, minutes / 60) for each, minutes in short],
        ways_out=ways_out(coming, calendar, unlimited, now, steps, taken + pinned_time, availability.max_hours)
        if short and with_ways_out
        else None,
        overdue=overdue,
        overdue_hours=sum(each.minutes for each in late) / 60,
        cleared=None if backlog.cleared is None else _cleared(late, pinned, now + timedelta(backlog.cleared)),
        small_and_waiting=backlog.small_and_waiting,
        has_time_today=bool(calendar[0].limit),
        unestimated=sorted((task for task in tasks if _lacks_an_estimate(task, steps)), key=lambda t: not t.assumed),
        assumed=assumptions(with_pinned, coming, calendar, sum(minutes for _, minutes in short), term_ends),
        deadlines=[task for task in dated if task.kind != "exam" and not task.is_overdue(now)],
        exams=list(next_exams.values()),
        worked_today=round(worked, 4),
        study_times=str(availability),
        marked_free=[each for each in events if each.kind == "free" and _overlaps(each, free)],
        crunch="" if short else crunch(coming, study),
        clashing_pins=[pin.id for pin in clashing],
        room=without(open_time, taken),
        kept=kept.followed_by([KeptBlock(task.id, *span) for task, span in laid_out], owed, period, minute),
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
