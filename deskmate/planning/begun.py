"""The record of the blocks that have begun. A plan has only the time that is to come, and forgets them.

Each plan leaves its blocks here, and the next notes those whose time has come meanwhile. Whether one is still open is
worked out from the hours that are logged, so undoing a log brings its block back.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from deskmate.desk import Desk
from deskmate.errors import DeskmateError
from deskmate.planning.availability import DAY, Span, to_minute
from deskmate.planning.capacity import free_between
from deskmate.planning.kept import KeptBlock
from deskmate.planning.not_again import Unworked
from deskmate.planning.pinned import Pin
from deskmate.planning.plan import Block, Plan, State
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task

DAYS_ASKED = 7
MOST_NOTED = 300
"""Old blocks go by their number, and not by their age, since the clock may be wrong."""
ANSWERS = "block_answer"
"""The kind of row that closes a block with so many minutes of work. With 0 it was skipped."""

Logged = tuple[int, int, int]
"""An entry of a log: the task's id, the entry's place, and its minutes."""


class Noted(NamedTuple):
    """A block of some plan, in minutes since 1970."""

    task: int
    start: int
    end: int
    pin: int = 0
    is_asked: bool = True
    """Whether to ask about it on a later day. Not if nobody saw it, and it only made up for an open block."""
    planned_at: int = 0
    before: Sequence[Logged] = ()
    """What had been logged on its day by then. That was other work, so it cannot close the block."""

    @property
    def minutes(self) -> int:
        """Its length."""
        return self.end - self.start


@dataclass(frozen=True)
class Record:
    """What is stored for one list of tasks."""

    begun: Sequence[Noted] = ()
    planned: Sequence[Noted] = ()
    """The coming blocks of the last plan."""
    at: int = 0
    """The minute of that plan. What began before then has been noted."""
    logged: Sequence[Logged] = ()
    """What had been logged on its day."""
    day: str = ""
    was_shown: bool = False
    """Whether the student has ever seen a plan. Until then there is none to follow."""

    @classmethod
    def from_json(cls, data: Any) -> "Record":
        """Read a stored record. What cannot be read counts as empty."""

        def entries(rows: Any) -> list[Logged]:
            return [(int(task), int(place), int(minutes)) for task, place, minutes in rows]

        def blocks(rows: Any) -> list[Noted]:
            return [Noted._make([*map(int, numbers), entries(before)]) for *numbers, before in rows]

        try:
            begun, planned, logged = blocks(data["begun"]), blocks(data["planned"]), entries(data["logged"])
            return cls(begun, planned, int(data["at"]), logged, str(data["day"]), bool(data["was_shown"]))
        except (KeyError, TypeError, ValueError, OverflowError):
            return cls()


@dataclass(frozen=True)
class Begun:
    """The record, together with the tasks, the answers and the time that say which of its blocks are open."""

    record: Record
    tasks: Sequence[Task]
    now: datetime
    place: str
    answers: dict[str, int] = field(default_factory=dict)

    @cached_property
    def minute(self) -> int:
        """Now. A block has begun once some of it has gone by."""
        return math.ceil(self.now.timestamp() / 60)

    @cached_property
    def by_id(self) -> dict[int, Task]:
        """The tasks."""
        return {task.id: task for task in self.tasks}

    def moment(self, minute: int) -> datetime:
        """Return a minute on the student's clock."""
        return datetime.fromtimestamp(minute * 60, self.now.tzinfo)

    def day_of(self, block: Noted) -> date:
        """Return the day on which its hours are logged."""
        return self.moment(block.start).date()

    def is_todays(self, block: Noted) -> bool:
        """One that runs past midnight is today's until it ends."""
        return self.day_of(block) == self.now.date() or block.start < self.minute < block.end

    def key(self, block: Noted) -> str:
        """Return the key of its answer."""
        return _key(self.place, block.task, block.start, block.end)

    @cached_property
    def worked(self) -> list[tuple[Noted, int | None]]:
        """The recent blocks of open tasks in order, each with the minutes that closed it, or None if it is open.

        An entry of a log closes the first open block of its task and day. What it leaves over closes the next, if it
        is at least half of that.
        """
        first_day = self.now.date() - timedelta(DAYS_ASKED)
        recent = [
            block
            for block in sorted(self.record.begun, key=lambda block: block.start)
            if self.minute - (DAYS_ASKED + 2) * DAY < block.start < self.minute and self.day_of(block) >= first_day
            if (block.is_asked or self.is_todays(block)) and block.task in self.by_id and self.by_id[block.task].is_open
        ]
        steps, used, found = Steps(self.tasks if recent else ()), Counter[Logged](), []
        for block in sorted(recent, key=lambda block: self.key(block) not in self.answers):
            task, answer = self.by_id[block.task], self.answers.get(self.key(block))
            served = steps.below(task) if block.pin else []  # A pin counts toward its task's steps.
            entries = _entries([task, *steps.parents(task), *served], self.day_of(block))
            entries = [entry for entry in entries if entry not in block.before]
            if answer is not None:
                used.update({entry: answer for entry in [e for e in entries if e[2] == answer and not used[e]][:1]})
            elif fit := [each for each in entries if not used[each] or 2 * (each[2] - used[each]) >= block.minutes]:
                answer = max(1, min(block.minutes, fit[0][2] - used[fit[0]]))
                used[fit[0]] += answer
            found.append((block, answer))
        return sorted(found, key=lambda pair: pair[0].start)

    @cached_property
    def open(self) -> list[Noted]:
        """The blocks that are neither logged nor skipped."""
        return [block for block, minutes in self.worked if minutes is None]

    @cached_property
    def closed_pins(self) -> set[int]:
        """The ids of the pins that are logged or skipped."""
        return {block.pin for block, minutes in self.worked if block.pin and minutes is not None}

    def unworked(self) -> list[Unworked]:
        """Return what is not logged of today's blocks."""
        return [
            Unworked(block.task, block.start + (minutes or 0), block.end, minutes is None)
            for block, minutes in self.worked
            if self.is_todays(block) and (minutes or 0) < block.minutes
        ]

    def less_the_closed(self, pins: Sequence[Pin]) -> list[Pin]:
        """End a running pin that was skipped or logged, so that its rest no longer counts toward its task."""
        return [pin._replace(end=min(pin.end, self.minute)) if pin.id in self.closed_pins else pin for pin in pins]

    def shown_in(self, plan: Plan) -> Plan:
        """Give a plan the open blocks. One that is running is shown in place of all that stands in for it."""
        tasks = {**self.by_id, **{task.id: task for task in plan.unestimated}}  # Those have their assumed hours.

        def whole(block: Noted) -> Block:
            state: State = "now" if block.end > self.minute else "not logged"
            start, end = self.moment(block.start), self.moment(block.end)
            return Block(start, end, tasks[block.task], block.pin, state=state)

        running = [block for block in self.open if block.end > self.minute]
        stand_ins = [each for each in plan.stand_ins if any(each.task.id == block.task for block in running)]
        stand_ins += [each for each in plan.blocks if each.pin and any(each.pin == block.pin for block in running)]
        return replace(plan, unlogged=list(map(whole, self.open)), stand_ins=stand_ins)

    def caught_up(
        self, kept: Sequence[KeptBlock], pins: Sequence[Pin], busy_between: Callable[[int, int], list[Span]]
    ) -> "Begun":
        """Note the blocks that have begun since the last plan. An undo or a pin may have changed its blocks since."""
        record, now = self.record, self.minute
        pinned = {(pin.id, pin.start, pin.end) for pin in pins}
        begun = [
            block
            for block in record.begun
            if not block.planned_at <= now <= block.start  # That was noted by a clock that ran ahead.
            if not block.pin or (block.pin, block.start, block.end) in pinned
        ]
        pinned -= {(block.pin, block.start, block.end) for block in begun}
        lately = now - (DAYS_ASKED + 1) * DAY
        new = [Noted(*pin[:4]) for pin in pins if (pin.id, pin.start, pin.end) in pinned and lately < pin.start < now]

        due = [each for each in kept if record.at <= each.start < now and record.was_shown]
        taken = [(pin.start, pin.end) for pin in pins if pin.end > record.at]
        taken += [(old.start, old.end) for old in begun if old.start >= record.at]  # The clock has been here before.
        taken += busy_between(record.at, max(each.end for each in due)) if due else []
        last_plan = {(block.task, block.start, block.end): block for block in record.planned}
        new += [last_plan.get(each, Noted(*each)) for each in due if not free_between(taken, each.start, each.end)]
        for block in new:
            before = record.logged if str(self.day_of(block)) == record.day else ()
            begun.append(block._replace(planned_at=record.at, before=before))
        return replace(self, record=replace(record, begun=begun[-MOST_NOTED:]))

    def followed_by(self, kept: Sequence[KeptBlock], *, is_shown: bool) -> "Begun":
        """Take in the blocks of a new plan."""
        record = self.record
        was_asked = {(block.task, block.end): block.is_asked for block in record.planned}
        waiting = {block.task for block in self.open}
        planned = [
            Noted(*each, is_asked=is_shown or was_asked.get((each.task, each.end), each.task not in waiting))
            for each in kept
            if self.minute <= each.start < self.minute + (DAYS_ASKED + 1) * DAY
        ]
        begun = [each._replace(is_asked=True) if is_shown and each in self.open else each for each in record.begun]
        was_shown, today = record.was_shown or (is_shown and bool(planned)), self.now.date()
        logged = _entries(self.tasks, today)
        return replace(self, record=Record(begun, planned, self.minute, logged, str(today), was_shown))


def load(desk: Desk, tasks: Sequence[Task]) -> Begun:
    """Return the record as the last plan left it."""
    place = desk.client.connection.place
    return Begun(
        Record.from_json(desk.database.get("begun", place)), tasks, desk.now, place, desk.database.rows(ANSWERS)
    )


def store(desk: Desk, begun: Begun) -> None:
    """Store the record, and forget the answers of blocks that it no longer has. Undo knows nothing of this."""
    if desk.policy.dry_run or not begun.tasks:
        return
    known = set(map(begun.key, begun.record.begun))
    with suppress(DeskmateError), desk.database.transaction():  # A full disk must not hide the plan.
        desk.database.put("begun", begun.place, vars(begun.record))
        for key in [key for key in begun.answers if key not in known][:-MOST_NOTED]:
            desk.database.put(ANSWERS, key, None)


def moved_away(desk: Desk, plan: Plan, block: Block) -> dict[str, Any]:
    """Return the rows that close a block which has begun, if that is the one that the student moves."""
    keys = [
        _key(desk.client.connection.place, each.task.id, to_minute(each.start), to_minute(each.end))
        for each in plan.unlogged
        if (each.task.id, each.end, each.pin) == (block.task.id, block.end, 0)
    ]
    return {ANSWERS: desk.database.rows(ANSWERS) | dict.fromkeys(keys, 0)}


def _key(place: str, task: int, start: int, end: int) -> str:
    return f"{place} {task} {start} {end}"


def _entries(tasks: Iterable[Task], day: date) -> list[Logged]:
    return [
        (task.id, place, round(entry["hours"] * 60))
        for task in tasks
        for place, entry in enumerate(task.log)
        if entry["day"] == str(day)
    ]
