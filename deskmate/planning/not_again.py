"""Keeps the work of a block that is not logged from being planned a second time on the same day.

It is owed until the student logs it, so the verdict counts it. But the rest of today is planned as if it were done, and
it is made up from tomorrow on, unless that would cost a deadline. The plan that is kept is the one that is shown.
The blocks that make up for it are its task's newest, so logging it takes just those away.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import NamedTuple

from deskmate.language.busy_time import Busy
from deskmate.planning.availability import Span, to_minute
from deskmate.planning.capacity import free_between
from deskmate.planning.habits import rounded_up
from deskmate.planning.kept import Kept, KeptBlock
from deskmate.planning.pinned import Pin
from deskmate.planning.plan import Block, Plan
from deskmate.planning.planner import Planning, Workload
from deskmate.tasks.assumed import SKIPPED
from deskmate.tasks.task import Task, due_instant


class Unworked(NamedTuple):
    """What is not logged of one of today's blocks, in minutes since 1970."""

    task: int
    start: int
    end: int
    is_open: bool
    """Otherwise the student has said that it was not done."""


def plan_around(
    exact: Planning, unworked: Sequence[Unworked], tasks: Sequence[Task], *, is_unchanged: bool = False
) -> Plan:
    """Return a plan with the verdict of the `exact` one, in which today goes on as it would have.

    If all but the time of day `is_unchanged` since the kept plan, the rest of today is taken from that as it stands.
    """
    if not unworked:
        return exact.plan()
    load, now, kept = exact.load, exact.load.now, exact.kept
    midnight = due_instant(now.date(), now.tzinfo)
    dawn, dusk = to_minute(datetime.combine(now.date(), time(), now.tzinfo)), to_minute(midnight)
    afterwards = max(to_minute(now), *(each.end for each in unworked))
    places = {(each.task, each.end) for each in kept.blocks}
    gone_by = kept.passed(dawn, math.ceil(now.timestamp() / 60))
    from_tomorrow = replace(kept, blocks=[*gone_by, *(each for each in kept.blocks if each.start >= dusk)])

    def once_done(done: Sequence[Unworked]) -> Kept:
        """Return a plan for today in which that work is done."""
        then = _moment(min(afterwards, dusk - 1), now) if afterwards > to_minute(now) else now
        lighter = Workload(_as_if_logged(tasks, done, load), load.availability, then, load.days, kept.until)
        hoped, ids = replace(exact, load=lighter).to_keep(days=1), {each.task for each in done}
        new = {each for each in hoped.blocks if each.start < dusk and (each.task, each.end) not in places}
        unwanted = {each for each in new if each.task in ids or each.start < afterwards}
        return replace(hoped, blocks=[each for each in hoped.blocks if each not in unwanted])

    def busy_for_today(start: datetime, end: datetime) -> list[Busy]:
        return [*exact.busy_between(start, end), Busy(now, midnight, "")]

    def with_today_from(hoped: Kept, done: Sequence[Unworked]) -> Planning:
        """Take today's blocks from that plan, and plan all the rest from tomorrow on."""
        tonight = [Pin(*each, 0) for each in hoped.blocks if afterwards <= each.start < dusk]
        tonight += _rests(done, exact.taken, now)
        return replace(exact, busy_between=busy_for_today, kept=from_tomorrow, pins=[*exact.pins, *tonight])

    hoped = kept if is_unchanged else once_done(unworked)
    spared = with_today_from(hoped, unworked)
    if _short(spared) != _short(exact):
        pressing = {work.task.id for work, _ in spared.short}
        others = [each for each in unworked if each.task not in pressing]
        spared = with_today_from(once_done(others), others)
    plan = exact.plan(blocks_of=spared if _short(spared) == _short(exact) else exact)
    waiting = {each.task for each in unworked if each.is_open}
    stand_ins = [each for each in plan.on(now.date()) if _stands_in(each, waiting, hoped, afterwards)]
    shown = [
        KeptBlock(each.task.id, to_minute(each.start), to_minute(each.end))
        for each in plan.on(now.date())
        if not each.pin and each not in stand_ins
    ]
    begun = [each for each in hoped.blocks if each.start < now.timestamp() / 60]
    blocks = [*begun, *shown, *(each for each in plan.kept.blocks if each.start >= dusk)]
    return replace(plan, kept=replace(plan.kept, blocks=blocks), stand_ins=stand_ins)


def _as_if_logged(tasks: Sequence[Task], done: Sequence[Unworked], load: Workload) -> list[Task]:
    """A task whose hours that uses up, be they assumed, is taken as finished, and not as one that has overrun."""
    by_id, parents = {task.id: task for task in tasks}, {task.parent for task in tasks}
    left = {task.id: task.hours - task.spent_hours for task in tasks if task.hours}
    left |= {task.id: task.assumed.left for task in load.open_tasks if task.assumed and task.assumed.left}
    for each in done:
        hours = (each.end - each.start) / 60
        task = by_id[each.task]
        task = replace(task, log=[*task.log, {"day": str(_moment(each.start, load.now).date()), "hours": hours}])
        left[task.id] = left.get(task.id, math.inf) - hours
        if left[task.id] < 1 / 120 and not task.repeat and task.kind != "exam" and task.id not in parents:
            task = replace(task, done=True, title=task.title + SKIPPED)  # So no hours are learned from it.
        by_id[task.id] = task
    return list(by_id.values())


def _rests(blocks: Sequence[Unworked], taken: Sequence[Span], now: datetime) -> list[Pin]:
    """Return what is left of a running block from the next quarter hour on, unless something else has that time."""
    start = rounded_up(math.ceil(now.timestamp() / 60))
    running = [each for each in blocks if each.is_open and each.end > start]
    return [Pin(each.task, start, each.end, 0) for each in running if not free_between(taken, start, each.end)][:1]


def _stands_in(block: Block, waiting: Collection[int], hoped: Kept, afterwards: int) -> bool:
    """Whether it would not be there if the open blocks were logged."""
    if block.pin or block.task.id not in waiting:
        return False
    start, end = to_minute(block.start), to_minute(block.end)
    own = [(each.start, each.end) for each in hoped.blocks if each.task == block.task.id]
    return start < afterwards or not free_between(own, start, end)


def _short(planning: Planning) -> list[tuple[int, str, int]]:
    return sorted((work.task.id, str(work.task.due), minutes) for work, minutes in planning.short)


def _moment(minute: int, now: datetime) -> datetime:
    return datetime.fromtimestamp(minute * 60, now.tzinfo)
