"""Closes blocks as the student says they went: done as planned, skipped, or with another amount."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.rows import save_rows
from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.lengths import parse_hours
from deskmate.planning import schedule
from deskmate.planning.availability import to_minute
from deskmate.planning.begun import ANSWERS, DAYS_ASKED, Begun, Noted
from deskmate.planning.plan import Block, show_times
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.hours_left import log_and_ask
from deskmate.tasks.lookup import find_tasks, steps_for_rows
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import show_hours
from deskmate.tasks.time_worked import hours_worked, past_day
from deskmate.text import count, first, fold

_AS_PLANNED = ("done", "as planned", "all")
_NOTHING = ("skipped", "none", "")


def answer_in_words(desk: Desk, words: str, day: str = "", name: str = "") -> str:
    """Close the open blocks of a day, or else of the earlier days, or else of today. `name` picks one task's.

    The words are "done", "skipped", or one of those or an amount for each block, with commas between.
    """
    desk.record_target("blocks")
    with desk.lock():
        _, begun = schedule.plan_and_record(desk, 1)
        blocks = begun.open
        if name:
            named = find_tasks(desk, [name])
            steps = Steps(begun.tasks)
            ids = {each.id for task in named for each in (task, *steps.below(task))}
            blocks = [block for block in blocks if block.task in ids]
        if day:
            wanted = past_day(day, desk.now)
            blocks = [block for block in blocks if begun.day_of(block) == wanted]
        else:
            blocks = [block for block in blocks if not begun.is_todays(block)] or blocks
        if not blocks:
            raise InvalidInput(
                "No such block is waiting. One waits from its start until it is logged or skipped, for at most "
                f"{DAYS_ASKED} days.",
                Advice("log other time"),
            )
        amounts = [fold(part) for part in words.split(",")]
        if len(amounts) == 1 and amounts[0] in (*_AS_PLANNED, *_NOTHING):
            amounts *= len(blocks)
        if len(amounts) != len(blocks) or not all(amounts):
            listed = "; ".join(_line(begun, block) for block in blocks)
            raise BadArgument(
                f'Say "done" or "skipped", or give {count(len(blocks), "amount")}, with commas between, for: {listed}.'
            )
        return _close(desk, begun, list(zip(blocks, amounts, strict=True)))


def skip_what_waits(desk: Desk, ids: Collection[int]) -> str:
    """Close these tasks' open blocks as skipped, if there are any."""
    with desk.lock():
        _, begun = schedule.plan_and_record(desk, 1)
        skipped = [(block, "skipped") for block in begun.open if block.task in ids]
        return _close(desk, begun, skipped) if skipped else ""


def name_of(block: Block) -> str:
    """Return what a form calls a block. One that is still to come is no longer the same once time has been logged."""
    logs = "" if block.state else f"-{len(block.task.log)}"
    return f"{block.task.id}-{to_minute(block.start)}-{to_minute(block.end)}{logs}"


def last_blocks(desk: Desk, blocks: Sequence[Block]) -> list[Block]:
    """Return those of today's blocks by whose end a task's hours have run out. Revision finishes no exam."""
    steps, hours = steps_for_rows(desk, [block.task for block in blocks]), defaultdict[int, float](float)
    last = []
    for block in (block for block in blocks if block.task.kind != "exam"):
        hours[block.task.id] += block.hours
        if round(60 * hours[block.task.id]) >= round(60 * steps.all_hours_left(block.task)):
            last.append(block)
    return last


def answer_by_name(desk: Desk, amounts: Mapping[str, str], *, asks: bool = True) -> str:
    """Close just the blocks that a form has shown. Today's may be logged before they begin.

    `asks` is whether to ask if a task whose hours this uses up is finished.
    """
    with desk.lock():
        plan, begun = schedule.plan_and_record(desk, 1)
        known = {
            name: Noted(block.task.id, to_minute(block.start), to_minute(block.end))
            for block in (*plan.unlogged, *plan.blocks)
            for name in (name_of(block), name_of(block._replace(state="")))  # It may have begun since it was drawn.
        }
        if not amounts or amounts.keys() - known.keys():
            raise InvalidInput("That was logged, skipped or moved meanwhile, so nothing was done. Look at it again.")
        told = _close(
            desk, begun, [(known[name], _with_a_unit(fold(amount))) for name, amount in amounts.items()], asks=asks
        )
        early = [block.pin for block in plan.todays if block.pin and not block.state and name_of(block) in amounts]
        return "\n".join([told, *(_remove_pin(desk, number) for number in early)])


def _remove_pin(desk: Desk, number: int) -> str:
    """A log closes only a block that has begun. So a pin that was worked before its time has to go."""
    rows = {key: row for key, row in desk.database.rows("pin").items() if key != str(number)}
    return save_rows(desk, {"pin": rows}, f"pin {number}", ", since its work is logged", "remove")


def _close(desk: Desk, begun: Begun, amounts: Sequence[tuple[Noted, str]], *, asks: bool = True) -> str:
    hours = [(block, _hours(begun, block, words)) for block, words in amounts]
    entries: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for block, worked in hours:
        if worked:
            entries[block.task].append({"day": str(begun.day_of(block)), "hours": worked})
    tasks = [begun.by_id[number] for number in entries]
    edits = [TaskEdit("log time on", task, {"log": [*task.log, *entries[task.id]]}) for task in tasks]

    waiting = set(map(begun.key, begun.open))
    closing = [(block, worked) for block, worked in hours if begun.key(block) in waiting]
    skipped = [block for block, worked in closing if not worked]
    answers = {begun.key(block): 0 for block in skipped}
    # Time that is logged closes a block by itself. Where that would be another one, the answer is saved too.
    logged = {task.id: replace(task, log=[*task.log, *entries[task.id]]) for task in tasks}
    after = replace(begun, tasks=list((begun.by_id | logged).values()), answers=begun.answers | answers)
    in_full = {begun.key(block): round(worked * 60) for block, worked in closing}
    if set(map(begun.key, after.open)) != waiting - in_full.keys():
        answers = in_full
    if not (edits or answers):
        raise InvalidInput("That block has not begun, so it cannot be skipped yet. Move it, or mark its time as busy.")

    told = [(log_and_ask if asks else change_tasks)(desk, edits)] if edits else []
    if answers:
        name = count(len(skipped), "block") + " as skipped" if skipped else "which block that was"
        lines = "; ".join(first([_line(begun, block) for block in skipped or [each for each, _ in closing]], 6))
        told += [save_rows(desk, {ANSWERS: desk.database.rows(ANSWERS) | answers}, name, f": {lines}")]
    return "\n".join(told)


def _with_a_unit(amount: str) -> str:
    """Nobody works ten hours in one block, so a bare number from ten up is minutes."""
    return f"{amount} min" if re.fullmatch(r"[1-9]\d{1,2}", amount) else amount


def _hours(begun: Begun, block: Noted, words: str) -> float:
    if words in (*_AS_PLANNED, show_hours(block.minutes / 60)):  # What a form shows is rounded.
        return round(block.minutes / 60, 4)
    try:
        return 0 if words in _NOTHING or not parse_hours(words) else hours_worked(words)
    except InvalidInput as error:
        raise InvalidInput(f"{_line(begun, block)}: {error.problem}") from None


def _line(begun: Begun, block: Noted) -> str:
    return f"{begun.by_id[block.task].label} · {show_times(begun.moment(block.start), begun.moment(block.end))}"
