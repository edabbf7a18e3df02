"""Fits amounts of work into free time before their deadlines. Everything here is in whole minutes.

Work can be split freely and may start at once, so it all fits exactly when, for each deadline, the work
due by then is no more than the free time before it. `allot` applies that rule. `Layout` then shapes the
work into blocks, and rests or reorders only by minutes that no deadline needs, so it loses nothing.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from deskmate.study.planning.availability import Span

SHORTEST_BLOCK = 30
LONGEST_BLOCK = 120
BREAK = 15
LIGHT_DAY = 90
"""Where there is work to do, a day gets this much even if no deadline asks for it."""


@dataclass(frozen=True)
class Job:
    """Work to place. `not_before` is only a wish: tomorrow's flashcards are best done tomorrow."""

    minutes: int
    deadline: int
    not_before: int = 0


class FreeTime:
    """Sorted spans of free time."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = spans
        self._starts = [start for start, _ in spans]
        self._totals = list(accumulate((end - start for start, end in spans), initial=0))

    def before(self, moment: int) -> int:
        """Return the free minutes before a moment."""
        started = bisect_right(self._starts, moment)
        return started and self._totals[started] - max(0, self._spans[started - 1][1] - moment)


def allot(jobs: Sequence[Job], free: FreeTime) -> list[int]:
    """Return the minutes that each job can have. `jobs` are in order of deadline. No choice places more."""
    shares, taken = [], 0
    for job in jobs:
        shares.append(min(job.minutes, free.before(job.deadline) - taken))
        taken += shares[-1]
    return shares


class Layout:
    """Places the allotted minutes, one day after another."""

    def __init__(self, jobs: Sequence[Job], free: FreeTime) -> None:
        self._jobs = jobs
        self._free = free
        self._ends = [free.before(job.deadline) for job in jobs]
        self._left = {index: share for index, share in enumerate(allot(jobs, free)) if share}

    def day(self, spans: Sequence[Span]) -> Iterator[tuple[int, Span]]:
        """Yield a job's index and its block, for the next day's free spans."""
        quota = self._quota(spans)
        for now, end in spans:
            streak = 0  # Minutes worked since the last rest.
            while now < end and self._left:
                index = self._choose(now, end)
                wanted = 0 if index is None else self._length(index, quota, end - now, streak)
                rest = -now % BREAK if wanted else BREAK if streak and quota > 0 else end - now
                if rest and (not streak or not wanted) and (rest := self._rest(now, min(rest, end - now))):
                    now, streak = now + rest, 0
                    continue
                if index is None or not wanted:  # A deadline allows no rest.
                    index = next(iter(self._left))
                    wanted = min(self._left[index], end - now, LONGEST_BLOCK)
                yield index, (now, now + wanted)
                now, quota, streak = now + wanted, quota - wanted, streak + wanted
                self._left[index] -= wanted
                if not self._left[index]:
                    del self._left[index]

    def _quota(self, spans: Sequence[Span]) -> int:
        """Return the day's share: the even pace that meets the most pressing deadline."""
        if not spans:
            return 0
        used, demand, pace = self._free.before(spans[0][0]), 0, 0.0
        for index, minutes in self._left.items():
            demand += minutes
            pace = max(pace, demand / (self._ends[index] - used))
        share = round(pace * sum(end - start for start, end in spans))
        return max(LIGHT_DAY, share + -share % BREAK)

    def _choose(self, now: int, end: int) -> int | None:
        """Return the most urgent job that is ready, if a block of it would harm no earlier deadline."""
        index = next((index for index in self._left if self._jobs[index].not_before <= now), None)
        if index is None or self._spare(now, index) < min(self._left[index], end - now, LONGEST_BLOCK):
            return None
        return index

    def _length(self, index: int, quota: int, room: int, streak: int) -> int:
        """Return a humane length for the next block, or 0 if a rest would be better."""
        left, room = self._left[index], min(room, LONGEST_BLOCK - streak)
        length = min(left, room, max(quota, SHORTEST_BLOCK))
        if 0 < left - length < SHORTEST_BLOCK:  # Leave no crumb for another day.
            length = left if left <= room else left - SHORTEST_BLOCK
        return length if quota > 0 and length >= min(left, SHORTEST_BLOCK) else 0

    def _rest(self, now: int, wanted: int) -> int:
        """Return how long to rest. Work that must be done today starts now, not at the last minute."""
        return wanted if self._spare(now, len(self._jobs)) >= wanted else 0

    def _spare(self, now: int, limit: int) -> int:
        """Return the minutes from `now` that none of the jobs before index `limit` needs."""
        used, demand, spare = self._free.before(now), 0, 10**9
        for index, minutes in self._left.items():
            if index >= limit:
                break
            demand += minutes
            spare = min(spare, self._ends[index] - used - demand)
        return spare
