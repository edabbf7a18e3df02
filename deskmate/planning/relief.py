"""Lets kept blocks go when work leaves the plan or gets more room, so that no crumbs of a squeeze stay."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import pairwise

from deskmate.planning.availability import DAY, Span, to_minute, without
from deskmate.planning.capacity import NEVER, free_between
from deskmate.planning.habits import BREAK, LONG_DAY, SHORTEST_BLOCK, USUAL_BLOCK
from deskmate.planning.kept import Kept, KeptBlock
from deskmate.planning.pinned import Pin
from deskmate.planning.plan import Plan
from deskmate.planning.planner import TERM_DAYS
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, start_instant

PUSHED_DAYS = 7
"""Work that was pushed aside is looked for so many days from the time that has come free."""


def with_its_limits(plan: Plan, tasks: Sequence[Task], now: datetime) -> Kept:
    """Return what to keep of a plan, with the closed time and the deadlines, so that the next sees what has eased."""
    kept, steps = plan.kept, Steps(tasks)
    planned = {block.task for block in kept.blocks}
    ends = [to_minute(task.last_moment(now.tzinfo) or now) for task in (*plan.deadlines[-1:], *plan.exams[-1:])]
    horizon = min(max([kept.until, *ends]), kept.until + TERM_DAYS * DAY)
    deadlines = {task.id: _deadline(task, steps, now) for task in tasks if task.id in planned}
    return replace(kept, closed=without([(0, horizon)], plan.room), deadlines=deadlines)


def relieved(kept: Kept, plan: Plan, tasks: Sequence[Task], pins: Sequence[Pin], now: datetime) -> Kept:
    """Return the `kept` plan less the blocks that are better planned again. `plan` was made with all of them.

    They are near the blocks of work that has left, or that has more room. For a little free time, they are those of
    cramped tasks. For a day's work, they are all those near it.
    """
    minute = to_minute(now)
    minutes, freed = _come_free(kept, plan, tasks, pins, now)
    room = without(plan.room, [(0, minute)])
    opened = without(room, without(room, kept.closed))
    eased = _with_more_room(kept, room, opened, tasks, now)
    freed += [each for each in plan.kept.blocks if each.task in eased and each.start >= minute]
    if not (freed or eased):
        return kept

    def day_of(moment: int) -> date:
        return datetime.fromtimestamp(moment * 60, now.tzinfo).date()

    shrunk = {each.task for each in freed}
    first = day_of(min((each.start for each in (*kept.blocks, *freed) if each.task in shrunk), default=minute))
    last = max((each.end for each in freed), default=minute) + PUSHED_DAYS * DAY
    emptied = set(map(day_of, kept.emptied))
    near: dict[int, list[KeptBlock]] = defaultdict(list)
    for block in sorted(plan.kept.blocks):
        if minute + BREAK < block.start < last and day_of(block.start) >= first and day_of(block.start) not in emptied:
            near[block.task].append(block)
    deadlines = {task.id: to_minute(end) for task in plan.deadlines if (end := task.last_moment(now.tzinfo))}

    def is_cramped(blocks: list[KeptBlock], deadline: int | None) -> bool:
        """Whether a task has a short piece, two on one day, or one in its last 24 hours."""
        return (
            (len(blocks) > 1 and min(each.minutes for each in blocks) < USUAL_BLOCK)
            or any(day_of(one.start) == day_of(two.start) for one, two in pairwise(blocks))
            or any(deadline and deadline - DAY < each.end <= deadline for each in blocks)
        )

    def is_by_a_free_day(block: KeptBlock) -> bool:
        reach = PUSHED_DAYS * DAY
        return minutes + free_between(opened, block.start - reach, block.end + reach) >= LONG_DAY

    going = {block for task, own in near.items() if is_cramped(own, deadlines.get(task)) for block in own}
    going |= {block for own in near.values() for block in own if is_by_a_free_day(block)}
    later = {task: left for task, left in plan.kept.later.items() if task not in eased}
    if not going and later == plan.kept.later:
        return kept
    begun = [each for each in kept.blocks if each.start < minute]
    staying = [each for each in plan.kept.blocks if each.start >= minute and each not in going]
    return replace(plan.kept, blocks=[*begun, *staying], later=later)


def _with_more_room(
    kept: Kept, room: Sequence[Span], opened: Sequence[Span], tasks: Sequence[Task], now: datetime
) -> set[int]:
    """Return the ids of the tasks with room for a block more: in time that has `opened`, or by a later deadline."""
    steps, eased = Steps(tasks), set()
    for task in tasks:
        if task.is_open and (task.id in kept.deadlines or (opened and task.id in kept.later)):
            start = steps.within_parents(task, now.tzinfo).start
            opens, end = to_minute(start_instant(start, now.tzinfo)) if start else 0, _deadline(task, steps, now)
            earlier_end = kept.deadlines.get(task.id, end)
            gained = free_between(opened, opens, min(end, earlier_end) if to_minute(now) < end < NEVER else kept.until)
            if end > earlier_end:
                gained += free_between(room, max(opens, earlier_end), end)
            if gained >= SHORTEST_BLOCK:
                eased.add(task.id)
    return eased


def _deadline(task: Task, steps: Steps, now: datetime) -> int:
    """A repeat counts as having none, since its deadline moves on with each time that is skipped."""
    end = steps.within_parents(task, now.tzinfo).last_moment(now.tzinfo)
    return to_minute(end) if end and not task.repeat else NEVER


def _come_free(
    kept: Kept, plan: Plan, tasks: Sequence[Task], pins: Sequence[Pin], now: datetime
) -> tuple[int, list[KeptBlock]]:
    """Return how many minutes have left the plan, and the blocks that had them.

    Work that was pinned or logged today has not left: it has only changed its place.
    """
    minute, steps = to_minute(now), Steps(tasks)
    less = Counter(kept.later)
    less.subtract(plan.kept.later)
    for blocks, sign in (kept.blocks, 1), (plan.kept.blocks, -1):
        for block in blocks:
            less[block.task] += sign * block.minutes * (block.start >= minute)
    for task in (task for task in tasks if less[task.id] > 0):
        family = [task, *steps.parents(task)]
        ids = {each.id for each in family}
        hours = sum(entry["hours"] for each in family for entry in each.log if entry["day"] == str(now.date()))
        pinned = sum(pin.end - pin.start for pin in pins if pin.task in ids and pin.end > minute)
        less[task.id] = max(0, less[task.id] - round(60 * hours) - pinned)
    standing = set(plan.kept.blocks)
    freed = [each for each in kept.blocks if each.start >= minute and less[each.task] > 0 and each not in standing]
    minutes = min(less.total(), sum(each.minutes for each in freed))
    return (minutes, freed) if minutes >= SHORTEST_BLOCK else (0, [])
