"""The last plan, as the next one needs it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deskmate.study.planning.availability import Span
from deskmate.study.planning.capacity import Day, free_between
from deskmate.study.planning.layout import BREAK, SHORTEST_BLOCK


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

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Kept":
        """Read what `to_json` wrote. What cannot be read counts as empty."""
        try:
            blocks = [KeptBlock(*map(int, block)) for block in data["blocks"]]
            return cls(blocks, int(data["until"]), {int(task): int(minutes) for task, minutes in data["later"]})
        except (KeyError, TypeError, ValueError, OverflowError):
            return cls()

    def to_json(self) -> dict[str, Any]:
        """Return it as JSON carries it."""
        return {"blocks": list(self.blocks), "until": self.until, "later": list(self.later.items())}

    def still_free(self, days: Sequence[Day], now: int) -> list[KeptBlock]:
        """Return the coming blocks whose time is still free. One that is running goes on from the next quarter hour."""
        midnights = [day.start for day in days]
        coming, taken = [], 0
        for block in sorted(self.blocks, key=lambda block: block.start):
            rest = block if block.start >= now else block._replace(start=now + -now % BREAK)
            spans = days[bisect_right(midnights, rest.start) - 1].spans
            is_worth_it = rest.minutes >= (1 if rest == block else SHORTEST_BLOCK)
            if is_worth_it and taken <= rest.start and free_between(spans, rest.start, rest.end) == rest.minutes:
                coming.append(rest)
                taken = rest.end
        return self._oldest_first(coming)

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
        return Kept([*self.passed(midnight, now), *self._oldest_first(blocks)], until, dict(sorted((+later).items())))

    def _oldest_first(self, blocks: Sequence[KeptBlock]) -> list[KeptBlock]:
        places = {(block.task, block.end): place for place, block in enumerate(self.blocks)}
        return sorted(blocks, key=lambda block: (places.get((block.task, block.end), len(places)), block.start))
