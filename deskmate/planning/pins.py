"""Pins a block where the student wants it, moves it, and lets it go again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.rows import LAST_ID, save_rows
from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.busy_time import BusyTime
from deskmate.language.study_times import Stretch, parse_stretches
from deskmate.planning import begun, saved_week, schedule
from deskmate.planning.availability import Span, to_minute
from deskmate.planning.capacity import free_between
from deskmate.planning.habits import BREAK, rounded_up
from deskmate.planning.pinned import Pin
from deskmate.planning.plan import Block, Plan, show_times
from deskmate.planning.planner import MAX_DAYS, time_taken
from deskmate.tasks.lookup import find_tasks
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, show_due, show_hours, start_instant
from deskmate.text import first, fold, shorten

SHORTEST_PIN = 5
LONGEST_PIN = 12 * 60
USUAL_PIN = 60
"""For a task that has no block whose length could be taken."""
_DAYS_SEARCHED = 28
"""For the block that is to move."""


def list_pins(desk: Desk) -> list[dict[str, Any]]:
    """Return the pins that are not over, logged or skipped, as `pin --json` prints them."""
    return [
        {"id": pin.id, "task_id": task.id, "title": task.title}
        | {"start": _moment(desk, pin.start).isoformat(), "end": _moment(desk, pin.end).isoformat()}
        for pin, task in _coming(desk)
    ]


def show_pins(desk: Desk) -> str:
    """Return the same as lines of text."""
    return "\n".join(_line(desk, pin, task) for pin, task in _coming(desk)) or "No block is pinned."


def pin_in_words(desk: Desk, name: str, when: str, instead_of: str = "") -> str:
    """Pin a block of the named task. With `instead_of`, the block at that time moves, and needs no name."""
    task = _one_task(desk, name) if name else None
    stretch = _one_stretch(desk, when)
    plan = _plan_up_to(desk, stretch.entry.on(stretch.entry.first, desk.now.tzinfo)[1])
    blocks = [*plan.todays, *(block for block in plan.blocks if block.start.date() > plan.days[0])]
    if task:
        family = {task.id, *(step.id for step in Steps(desk.client.all()).below(task))}
        blocks = [block for block in blocks if block.task.id in family]
    moved = _block_at(desk, task.label if task else "The plan", blocks, instead_of) if instead_of else None
    if not (task := moved.task if moved else task):
        raise BadArgument("Name the task, or say when the block is that should move.")
    like = moved or next(iter(blocks), None)
    minutes = round(like.hours * 60) if like else USUAL_PIN
    start, end = _span(desk, stretch.entry)
    if stretch.given == "start":
        end = start + minutes
    elif stretch.given == "window":
        start = _best_start(desk, plan, stretch, minutes, moved)
        end = start + minutes
    told = _save(desk, plan, task, (start, end), moved)
    return told + desk.remark([stretch.remark] if stretch.remark else [])


def pin_at(desk: Desk, number: int, start: datetime, end: datetime, instead_of: datetime | None = None) -> str:
    """Pin exactly that time for a task, in place of its block that begins at `instead_of`."""
    task = _one_task(desk, str(number))
    plan = _plan_up_to(desk, max(end, instead_of or end))
    moved = None
    if instead_of:
        as_shown = [block for block in plan.todays if block.start == instead_of]  # It may have begun, or passed.
        own = (block for block in (*as_shown, *plan.blocks) if block.task.id == number)
        moved = next((block for block in own if to_minute(block.end) > to_minute(instead_of)), None)
        if not moved or to_minute(moved.start) > max(to_minute(instead_of), to_minute(desk.now) + BREAK):
            raise InvalidInput("That block has moved meanwhile, so nothing was done. Look at the plan again.")
    return _save(desk, plan, task, (to_minute(start), to_minute(end)), moved)


def unpin(desk: Desk, numbers: Sequence[str]) -> str:
    """Remove pins by their ids. Their work is planned like any other again."""
    desk.record_target("pins")
    with desk.lock():
        known = {str(pin.id): _line(desk, pin, task) for pin, task in _coming(desk)}
        wanted = [fold(number).removeprefix("pin").strip(" #") for number in numbers]
        if unknown := [number for number in wanted if number not in known]:
            choices = "; ".join(first(list(known.values()), 20)) or "no block is pinned"
            raise InvalidInput(f'There is no pin "{shorten(unknown[0], 40)}". Give its id: {choices}.')
        rows = {key: row for key, row in desk.database.rows("pin").items() if key not in wanted}
        gone = "; ".join(known[number] for number in dict.fromkeys(wanted))
        told = save_rows(desk, {"pin": rows}, gone[0].lower() + gone[1:], "", "remove")
    return told + _how_it_stands(desk)


def hand_over(desk: Desk, numbers: Sequence[int], task: Task) -> str:
    """Have these pins count toward another task."""
    with desk.lock():
        rows = desk.database.rows("pin")
        rows |= {key: row | {"task": task.id} for key, row in rows.items() if int(key) in numbers}
        return save_rows(desk, {"pin": rows}, ", ".join(f"pin {number}" for number in numbers), f" for {task.label}")


def _save(desk: Desk, plan: Plan, task: Task, span: Span, moved: Block | None) -> str:
    desk.record_target(task.title, [f"#{task.id}"])
    start, end = span
    if end <= to_minute(desk.now):
        raise InvalidInput("That time has passed. Choose one that is still to come.", Advice("log time", task.id))
    if not SHORTEST_PIN <= end - start <= LONGEST_PIN:
        raise InvalidInput(f"A block takes {SHORTEST_PIN} minutes to {LONGEST_PIN // 60} hours. Choose another end.")
    times = show_times(_moment(desk, start), _moment(desk, end))
    doubts = _doubts(desk, plan, task, span)
    if doubts and desk.policy.allows_changes:
        desk.require_approval(f"Pin {task.label} to {times} all the same?", "\n".join(doubts))
    busy_minutes = free_between(time_taken(plan.classes), start, end)
    with desk.lock():
        last_id = desk.database.get(LAST_ID, "pin") or 0
        number = moved.pin if moved and moved.pin else last_id + 1
        for other, its_task in _coming(desk):
            if (other.task, other.start, other.end) == (task.id, start, end) and (not moved or other.id == number):
                if other.id not in plan.clashing_pins:
                    return desk.remark([f"Already there: {_line(desk, other, its_task)}"]).strip()
                number = other.id  # The student has now agreed to the busy time under it.
            if other.id != number and other.start < end and start < other.end:
                raise InvalidInput(
                    f"That time is taken by another pin. {_line(desk, other, its_task)}. Choose another time.",
                    Advice("unpin", other.id),
                )
        place = desk.client.connection.place
        row = {"task": task.id, "start": start, "end": end, "busy_minutes": busy_minutes, "server": place}
        rows = {"pin": desk.database.rows("pin") | {str(number): row}, LAST_ID: {"pin": max(number, last_id)}}
        rows |= begun.moved_away(desk, plan, moved) if moved else {}
        was = f" (was {show_times(moved.start, moved.end)})" if moved else ""
        told = save_rows(desk, rows, f"pin {number}", f": {task.label} · {times}{was}")
        if moved and not moved.pin:  # Or the task's last block would give way to the pin, and not this one.
            others = [each for each in plan.kept.blocks if (each.task, each.end) != (task.id, to_minute(moved.end))]
            is_other_day = moved.start.date() != datetime.fromtimestamp(start * 60, desk.now.tzinfo).date()
            emptied = [*plan.kept.emptied, *[to_minute(moved.start)] * is_other_day]
            schedule.keep(desk, replace(plan.kept, blocks=others, emptied=emptied))
    unseen = doubts if desk.policy.yes or desk.policy.dry_run else []
    return told + desk.remark([*unseen, *_oddities(desk, plan, task, span, moved)]) + _how_it_stands(desk)


def _how_it_stands(desk: Desk) -> str:
    return schedule.whether_it_fits(desk, saved_week.load(desk)) if desk.policy.allows_changes else ""


def _doubts(desk: Desk, plan: Plan, task: Task, span: Span) -> list[str]:
    """Return what speaks against a pin at that time."""
    zone, (start, end) = desk.now.tzinfo, span
    doubts = [
        f"You are busy then: {shorten(busy.title, 60)}, {show_times(busy.start, busy.end)}."
        for busy in plan.classes
        if to_minute(busy.start) < end and start < to_minute(busy.end)
    ]
    task = Steps(desk.client.all()).within_parents(task, zone)
    last = task.last_moment(zone)
    if last and not task.repeat and not task.is_overdue(desk.now) and end > to_minute(last):
        doubts.append(f"That is too late for {task.label}, {task.when}. Its work will still be planned before then.")
    return first(doubts, 5)


def _oddities(desk: Desk, plan: Plan, task: Task, span: Span, moved: Block | None) -> list[str]:
    """Return which of the student's own rules the pin overrules."""
    (start, end), notes = span, []
    if task.start and start < to_minute(start_instant(task.start, desk.now.tzinfo)):
        notes.append(f"That is before the task's start, {show_due(task.start)}. It counts all the same.")
    others = sum(block.hours for block in plan.on(_moment(desk, start).date()) if block.pin and block is not moved)
    limit = schedule.current_availability(desk).max_hours
    if limit and others + (end - start) / 60 > limit:
        notes.append(f"That day's pins are over your limit of {show_hours(limit)}. They count all the same.")
    return notes


def _best_start(desk: Desk, plan: Plan, stretch: Stretch, minutes: int, moved: Block | None) -> int:
    """Choose a time in a window: in study times or waking hours if it can be, and on no other block if it can be."""
    opens, closes = _span(desk, stretch.entry)
    opens = max(opens, math.ceil(desk.now.timestamp() / 60))
    others = [block for block in plan.blocks if block is not moved]
    taken = [(to_minute(each.start), to_minute(each.end)) for each in plan.classes]
    taken += [(to_minute(each.start), to_minute(each.end)) for each in others if each.pin]
    planned = [(to_minute(each.start), to_minute(each.end)) for each in others]
    days = _moment(desk, opens).date() - timedelta(1), _moment(desk, closes).date()
    usual = schedule.current_availability(desk).spans(*days, desk.now.tzinfo)
    waking = [_span(desk, stretch.in_waking_hours)]

    def drawbacks(start: int) -> tuple[int, ...]:
        in_usual, in_waking = (free_between(spans, start, start + minutes) for spans in (usual, waking))
        return -max(in_usual, in_waking), free_between(planned, start, start + minutes), -in_usual, start

    starts = range(rounded_up(opens), closes - minutes + 1, BREAK)
    free = [start for start in starts if not free_between(taken, start, start + minutes)]
    if not free:
        raise InvalidInput(
            f"There is no free stretch of {show_hours(minutes / 60)} then. Give the exact times, or choose another day."
        )
    return min(free, key=drawbacks)


def _block_at(desk: Desk, whose: str, blocks: Sequence[Block], when: str) -> Block:
    """Return the block that the words name. "Tonight" also names one in the late afternoon, if it is the day's only."""
    stretch = _one_stretch(desk, when, min([desk.now, *(block.start for block in blocks[:1])]))  # It may have begun.
    start, end = _span(desk, stretch.entry)
    end = start + 1 if stretch.given == "start" else end
    found = [block for block in blocks if to_minute(block.start) < end and start < to_minute(block.end)]
    if not found and stretch.given == "window":
        found = [block for block in blocks if block.start.date() == stretch.entry.first]
    if len(found) != 1:
        choices = "; ".join(first([show_times(block.start, block.end) for block in found or blocks], 6))
        problem = f"{whose} has {'more than one' if found else 'no'} block then."
        raise InvalidInput(f"{problem} Give the start of one: {choices}." if choices else f"{problem} None is planned.")
    return found[0]


def _plan_up_to(desk: Desk, end: datetime) -> Plan:
    days = (end.date() - desk.now.date()).days + 1
    if days > MAX_DAYS:
        raise InvalidInput(f"A block can be pinned up to {MAX_DAYS} days ahead. Choose an earlier day.")
    return schedule.current_plan(desk, max(days, _DAYS_SEARCHED))


def _one_task(desk: Desk, name: str) -> Task:
    task, *others = find_tasks(desk, [name])
    if others:
        raise InvalidInput(f'"{shorten(name, 40)}" names several tasks, and a block has one. Give its id.')
    if not task.is_open or task.is_over(desk.now):
        raise InvalidInput(f"{task.label} is finished, so it needs no block. Reopen it first.")
    return task


def _one_stretch(desk: Desk, when: str, now: datetime | None = None) -> Stretch:
    stretch, *others = parse_stretches(when, now or desk.now)
    if others or stretch.entry.first != stretch.entry.last:
        raise InvalidInput(f'"{shorten(when, 80)}" is more than one time, and a pin is one block. Pin each by itself.')
    return stretch


def _coming(desk: Desk) -> list[tuple[Pin, Task]]:
    tasks = {task.id: task for task in desk.client.all()}
    pins = sorted(schedule.open_pins(desk, list(tasks.values())), key=lambda pin: pin.start)
    return [(pin, tasks[pin.task]) for pin in pins if tasks[pin.task].is_open and pin.end > to_minute(desk.now)]


def _line(desk: Desk, pin: Pin, task: Task) -> str:
    return f"Pin {pin.id}: {task.label} · {show_times(_moment(desk, pin.start), _moment(desk, pin.end))}"


def _span(desk: Desk, entry: BusyTime) -> Span:
    start, end = entry.on(entry.first, desk.now.tzinfo)
    return to_minute(start), to_minute(end)


def _moment(desk: Desk, minute: int) -> datetime:
    return datetime.fromtimestamp(minute * 60, desk.now.tzinfo)
