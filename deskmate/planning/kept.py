"""The last plan, and which work its blocks stand for in the next."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deskmate.planning.availability import Span
from deskmate.planning.habits import BREAK, SHORTEST_BLOCK, USUAL_BLOCK
from deskmate.planning.layout import Sitting
from deskmate.planning.todo import Todo


class KeptBlock(NamedTuple):
    """A task's id, and a stretch of study in minutes since 1970."""

    task: int
    start: int
    end: int

    @property
    def minutes(self) -> int:
        """Its length."""
        return self.end - self.start


@dataclass(frozen=True)
class Kept:
    """What was planned. An empty one makes a fresh plan."""

    blocks: Sequence[KeptBlock] = ()
    """Those that were planned first come first. Today's are there even when they have passed."""
    until: int = 0
    """The midnight at which the plan ended."""
    later: dict[int, int] = field(default_factory=dict)
    """For each task's id, the minutes that were left for after that."""
    emptied: Sequence[int] = ()
    """The starts of blocks that the student moved to another day. Their days get only work that cannot wait."""
    made_from: int = 0
    """A checksum of the day, the tasks and the week. While that stays the same, only the clock has moved."""
    closed: Sequence[Span] = ()
    """The time in which no study was possible."""
    deadlines: dict[int, int] = field(default_factory=dict)
    """Those of the tasks that have blocks, by id."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Kept":
        """Read what `to_json` wrote. What cannot be read counts as empty."""
        try:
            blocks = [KeptBlock(*map(int, block)) for block in data["blocks"]]
            later = {int(task): int(minutes) for task, minutes in data["later"]}
            return cls(
                blocks,
                int(data["until"]),
                later,
                list(map(int, data.get("emptied", ()))),
                int(data.get("made_from", 0)),
                [(int(start), int(end)) for start, end in data.get("closed", ())],
                {int(task): int(minute) for task, minute in data.get("deadlines", ())},
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            return cls()

    def to_json(self) -> dict[str, Any]:
        """Return it as JSON carries it."""
        return vars(self) | {"later": list(self.later.items()), "deadlines": list(self.deadlines.items())}

    def coming(self, now: int) -> list[KeptBlock]:
        """Return the blocks that are to come. One that is running goes on from the next quarter hour."""
        rests = [block._replace(start=now + -now % BREAK) for block in self.blocks if block.start < now]
        coming = [block for block in self.blocks if now <= block.start < block.end]
        return self._oldest_first([*(rest for rest in rests if rest.minutes >= SHORTEST_BLOCK), *coming])

    def passed(self, midnight: int, now: int) -> list[KeptBlock]:
        """Return the stretches of today's blocks that have gone by."""
        return [block._replace(end=min(block.end, now)) for block in self.blocks if midnight <= block.start < now]

    def followed_by(self, blocks: Sequence[KeptBlock], owed: Counter[int], period: Span, now: int) -> "Kept":
        """Return what to keep of the next plan, which has these blocks for the minutes that each task is `owed`."""
        midnight, until = period
        blocks = [block for block in blocks if block.end <= until]
        later = owed.copy()
        for block in blocks:
            later[block.task] -= block.minutes
        blocks = [*self.passed(midnight, now), *self._oldest_first(blocks)]
        return Kept(blocks, until, dict(sorted((+later).items())), [each for each in self.emptied if each >= midnight])

    def _oldest_first(self, blocks: Sequence[KeptBlock]) -> list[KeptBlock]:
        places = {(block.task, block.end): place for place, block in enumerate(self.blocks)}
        return sorted(blocks, key=lambda block: (places.get((block.task, block.end), len(places)), block.start))


def claim(todos: Sequence[Todo], kept: Kept, today: Span, worked_ahead: Counter[int]) -> list[Sitting]:
    """Share the kept blocks out among the work, and note on each `Todo` what they cover and what was left for later.

    `today` runs from now to midnight. `worked_ahead` is what has been done already of today's coming blocks.
    """
    now, midnight = today
    todos_of: dict[int, list[Todo]] = defaultdict(list)
    blocks_of: dict[int, list[KeptBlock]] = defaultdict(list)
    for todo in sorted(todos, key=lambda todo: todo.job.end):
        todos_of[todo.work.task.id].append(todo)
    for block in kept.coming(now):
        blocks_of[block.task].append(block)
    running = {block.task for block in kept.blocks if block.start < now <= block.end}
    sittings = []
    for task, own in todos_of.items():
        blocks, later = blocks_of[task], kept.later.get(task, 0)
        too_much = sum(block.minutes for block in blocks) + later - sum(todo.left for todo in own)
        blocks = _less_what_is_done(blocks, min(worked_ahead[task], too_much), midnight)
        if too_much < 0:  # New work is planned together with the short blocks, so that small pieces do not pile up.
            blocks = [block for block in blocks if block.minutes >= USUAL_BLOCK or block.start < now + BREAK]
        sittings += _match(blocks, own)
        for todo in reversed(own):
            todo.is_running = task in running
            todo.later = min(later, todo.left - todo.kept) if todo.job.end > kept.until else 0
            later -= todo.later
    return sorted(sittings, key=lambda sitting: sitting.start)


def _less_what_is_done(blocks: Sequence[KeptBlock], minutes: int, midnight: int) -> list[KeptBlock]:
    """Take so many minutes off today's blocks, the earliest first."""
    shorter = {}
    for block in sorted(block for block in blocks if block.start < midnight):
        cut = max(0, min(minutes, block.minutes))
        shorter[block], minutes = block._replace(end=block.end - cut), minutes - cut
    return [shorter.get(block, block) for block in blocks]


def _match(blocks: Sequence[KeptBlock], todos: Sequence[Todo]) -> list[Sitting]:
    """Give each block of a task the first work that can use it. Where work has shrunk, the newest blocks go empty."""
    sittings = []
    waiting = sorted(blocks) if len(todos) > 1 else list(blocks)
    for may_be_early in False, True:  # Each time of a repeat first takes the blocks in its own days.
        for todo in todos:
            opens = todo.job.start if may_be_early else todo.opens
            for block in [block for block in waiting if opens <= block.start and block.end <= todo.job.end]:
                if minutes := min(block.minutes, todo.left - todo.kept):
                    sittings.append(Sitting(block.start, block.start + minutes, todo))
                    todo.kept += minutes
                    waiting.remove(block)
    return sittings
