"""A draft of one day. It takes only blocks that keep to the habits, so whatever is built with it does too."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from deskmate.planning.availability import Span, merged, without
from deskmate.planning.capacity import NEVER
from deskmate.planning.habits import BREAK, LONGEST_BLOCK, ROUND, SHORTEST_BLOCK, Bend, StudyDay, rounded_up
from deskmate.planning.todo import Todo


class Sitting(NamedTuple):
    """A block, in minutes since 1970."""

    start: int
    end: int
    todo: Todo


class Manner(NamedTuple):
    """How far the habits are bent."""

    bend: Bend = Bend.NOTHING
    is_whole: bool = True
    """Whether short work stays in one sitting, and no piece is a crumb."""
    has_wishes: bool = True
    """Whether revision is spaced, a repeat waits for its own days, and work is finished early."""


class Draft:
    """The blocks of a day so far."""

    def __init__(self, day: StudyDay, most: int, stays_whole: Callable[[Todo], bool]) -> None:
        self.sittings: list[Sitting] = []
        self.done: Counter[Todo] = Counter()
        self.minutes = 0
        self._day, self._most, self._stays_whole = day, most, stays_whole

    def left(self, todo: Todo) -> int:
        """Return the minutes of some work that would still have no block."""
        return todo.left - self.done.get(todo, 0)

    def keep(self, sittings: Iterable[Sitting], manner: Manner) -> None:
        """Take those of these blocks, which are in order, that can stay where they are."""
        for start, end, todo in sittings:
            length = min(end - start, self.left(todo))
            place = next(self._places(start, end, manner.bend), (0, 0))
            is_free = place[0] == start >= self._opens(todo, manner) and 0 < length <= place[1]
            if is_free and self._is_a_sitting(todo, length, manner):
                self._add(Sitting(start, start + length, todo))

    def add(self, todo: Todo, minutes: int, manner: Manner, least: int = 1) -> int:
        """Add a block of so many minutes or, if no place holds them, of at least `least`. Return its length."""
        best, step = (0, 0), BREAK if manner.bend < Bend.QUARTER_HOURS else ROUND
        for start, room in self._places(self._opens(todo, manner), todo.job.end, manner.bend):
            length = min(minutes, room)
            if not manner.is_whole:  # Time is short, so the first place is used, whatever it holds.
                best = start, length
                break
            if length < minutes:
                length = min(length, self.left(todo) - SHORTEST_BLOCK) // step * step
            if length > best[1] and length >= min(minutes, least) and self._is_a_sitting(todo, length, manner):
                best = start, length
        start, length = best
        if length:
            end = start + length
            previous = next((each for each in self.sittings if each.end == start and each.todo is todo), None)
            if previous and end - previous.start <= LONGEST_BLOCK and not todo.is_running:  # The two become one.
                self.remove([previous])
                start = previous.start
            self._add(Sitting(start, end, todo))
        return length

    def joined(self) -> list[Sitting]:
        """Return the blocks, with those of the same work that touch as one, if that is not too long."""
        found: list[Sitting] = []
        for start, end, todo in self.sittings:
            touches = found and (found[-1].end, found[-1].todo) == (start, todo) and not todo.is_running
            is_one = touches and end - found[-1].start <= LONGEST_BLOCK
            found.append(Sitting(found.pop().start if is_one else start, end, todo))
        return found

    def remove(self, sittings: Iterable[Sitting]) -> None:
        """Take blocks out again."""
        for sitting in sittings:
            self.sittings.remove(sitting)
            self.done[sitting.todo] -= sitting.end - sitting.start
            self.minutes -= sitting.end - sitting.start

    def widest(self, bend: Bend) -> int:
        """Return the length of the longest block that could be added."""
        return max((room for _, room in self._places(0, NEVER, bend)), default=0)

    def _add(self, sitting: Sitting) -> None:
        insort(self.sittings, sitting, key=lambda each: each.start)
        self.done[sitting.todo] += sitting.end - sitting.start
        self.minutes += sitting.end - sitting.start

    def _opens(self, todo: Todo, manner: Manner) -> int:
        """Return when some work may begin today. A step waits until the one before it has ended."""
        opens = todo.opens if manner.has_wishes else todo.job.start
        if manner.has_wishes and todo.revision:
            opens = max(opens, self._day.revision_opens(todo.job.end))
        if not todo.before:
            return opens
        ends = [sitting.end for sitting in self.sittings if sitting.todo is todo.before]
        return NEVER if self.left(todo.before) else max([opens, *ends])

    def _is_a_sitting(self, todo: Todo, length: int, manner: Manner) -> bool:
        """Whether a block is all of its work, or else a fair piece that leaves no crumb."""
        if not manner.is_whole or length == todo.left or todo.is_running:
            return True
        rest = self.left(todo) - length
        is_round = not (length % ROUND and rest % ROUND)
        return length >= SHORTEST_BLOCK and not 0 < rest < SHORTEST_BLOCK and is_round and not self._stays_whole(todo)

    def _places(self, opens: int, closes: int, bend: Bend) -> Iterator[tuple[int, int]]:
        """Yield each time at which a block may start, the earliest first, and how long it may be."""
        most = min(LONGEST_BLOCK, self._most - self.minutes)
        if most <= 0 or opens >= min(closes, self._day.day.end):
            return
        taken = [(start, end) for start, end, _ in self.sittings]
        runs = merged((start, end + BREAK - 1) for start, end in taken) if bend < Bend.RESTS else []
        for first, end in without(self._day.spans(bend), [(0, opens), *taken, (closes, NEVER + 1)]):
            start = rounded_up(first) if bend < Bend.QUARTER_HOURS else first
            if bend >= Bend.RESTS or start >= end:
                places = [(start, end)]
            else:
                places = [(each, min(end, _next_rest(each, runs))) for each in (start, start + BREAK)]
            yield from ((each, room) for each, stop in places if (room := min(most, stop - each)) > 0)


def _next_rest(start: int, runs: list[Span]) -> int:
    """Return when a block from `start` must end, so that it makes no run too long. A run lasts until a rest is over."""
    began = start
    for first, after in runs:
        if first <= start <= after:
            began = first
        elif first > start and after - BREAK + 1 - began > LONGEST_BLOCK:
            return min(began + LONGEST_BLOCK, first - BREAK)
    return began + LONGEST_BLOCK
