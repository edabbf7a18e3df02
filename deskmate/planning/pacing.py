"""Fills one day after another.

A day is drafted as a person would want it: the blocks of the last plan, and new ones up to an even pace. The draft
stands if the rest of the work still fits into the days after it. If not, the habits are bent, one at a time, until it
does. With all of them bent, the earliest deadline gets the earliest minute, which always fits.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, product

from deskmate.planning.capacity import NEVER, Capacity, Job, free_between
from deskmate.planning.habits import (
    LIGHT_DAY,
    LONG_DAY,
    LONGEST_BLOCK,
    ONE_SITTING,
    SHORTEST_BLOCK,
    USUAL_BLOCK,
    Bend,
    StudyDay,
    rounded_up,
)
from deskmate.planning.layout import Draft, Manner, Sitting
from deskmate.planning.todo import SMALL, Todo

FEWEST_DAYS = 8
"""It needs to know so many days, whatever the deadlines."""
NEAR_DAYS = 2
"""So many days before its last one, work may push kept blocks aside."""
AT_EASE = Manner()
MANNERS = [Manner(*each) for each in product(Bend, (True, False), (True, False))]
"""The gentlest comes first."""


class Pacing:
    """The days, the work that has no block yet, and the blocks of the last plan, which ended at `kept_until`."""

    def __init__(
        self,
        capacity: Capacity,
        days: Sequence[StudyDay],
        todos: Sequence[Todo],
        kept: Sequence[Sitting],
        kept_until: int,
        emptied: Sequence[int],
    ) -> None:
        self._capacity, self._days, self._kept_until = capacity, days, kept_until
        self._midnights = [each.day.start for each in days]
        self._emptied = set(map(self._number, emptied))
        self._longest = [each.longest for each in days]
        self._ease = [each.ease for each in days]
        self._ease_before = list(accumulate(self._ease, initial=0))
        self._ease_until = {aim: self._ease_by(aim) for aim in {todo.aim for todo in todos}}
        self._by_deadline = list(todos)
        self._by_aim = sorted(todos, key=lambda todo: (todo.aim, todo.work.end == NEVER and todo.left > SMALL))
        self._todo_of = {todo.job: todo for todo in todos}
        self._kept: dict[int, list[Sitting]] = defaultdict(list)
        self._spare = list(self._ease)
        """What each day could take at ease, beside its kept blocks."""
        for sitting in kept:
            self._kept[self._number(sitting.start)].append(sitting)
            self._spare[self._number(sitting.start)] -= sitting.end - sitting.start
        self.owed: Counter[int] = Counter()
        """For each task's id, the minutes that are to get blocks."""
        for todo in todos:
            self.owed[todo.work.task.id] += todo.left
        self._filled: list[list[Sitting]] = []
        self._today = 0
        """The number of the day that is being filled."""
        self._must = 0
        """How many minutes it needs at the least, for the rest to fit."""
        self._asked: dict[Job, Todo] = {}
        """The work of which the capacity holds less than is left."""

    def blocks(self, days: int) -> list[Sitting]:
        """Return the blocks of the first days. Each day is filled only once."""
        while len(self._filled) < days:
            self._filled.append(self._fill(len(self._filled)))
        return [sitting for day in self._filled[:days] for sitting in day]

    def _fill(self, number: int) -> list[Sitting]:
        staying = self._capacity.close_day(number)
        self._today, self._must = number, sum(staying.values())
        self._asked = {job: self._todo_of[job] for job in staying}
        for start, end, todo in self._kept[number]:
            todo.kept -= end - start
        draft = self._best_draft()
        for todo, minutes in draft.done.items():
            todo.left -= minutes
        self._by_deadline = [todo for todo in self._by_deadline if todo.left]
        self._by_aim = [todo for todo in self._by_aim if todo.left]
        return draft.joined()

    def _best_draft(self) -> Draft:
        day, kept = self._days[self._today].day, self._kept[self._today]
        most = min(day.limit, max(LONG_DAY - day.load, self._must))
        usual = self._draft(most)
        usual.keep(kept, AT_EASE)
        if len(usual.sittings) == len(kept) and self._rest_fits(self._topped_up(usual)):
            return usual
        # How far to bend is decided on an empty day. So it is the same next time, and the blocks can stay.
        sizes = sorted({most, day.limit})
        queues = {has_wishes: self._most_pressing(has_wishes) for has_wishes in (True, False)}

        def forced(draft: Draft, manner: Manner) -> Draft:
            return self._forced(draft, queues[manner.has_wishes], manner)

        drafts = ((manner, forced(self._draft(size), manner)) for manner in MANNERS for size in sizes)
        manner, bare = next(pair for pair in drafts if self._rest_fits(pair[1]))
        for sittings in kept, bare.sittings:
            draft = self._draft(max(most, bare.minutes))
            draft.keep(sittings, manner)
            if self._rest_fits(self._topped_up(forced(draft, manner))):
                return draft
        self._rest_fits(bare)
        return bare

    def _draft(self, most: int) -> Draft:
        return Draft(self._days[self._today], most, self._stays_whole)

    def _rest_fits(self, draft: Draft) -> bool:
        if draft.minutes < self._must:
            return False
        self._asked |= {todo.job: todo for todo in draft.done if todo.job.end != NEVER}
        return self._capacity.hold({job: draft.left(todo) for job, todo in self._asked.items()})

    def _most_pressing(self, has_wishes: bool) -> list[Todo]:
        """Return the work with a deadline that may begin today, the most pressing first."""
        tonight = self._days[self._today].day.end
        queue = self._by_aim if has_wishes else self._by_deadline
        queue = [todo for todo in queue if todo.job.start < tonight and todo.job.end != NEVER]
        if has_wishes:
            queue.sort(key=lambda todo: min(todo.aim, tonight + 1) if todo.revision else todo.aim)
        return queue

    def _forced(self, draft: Draft, queue: Sequence[Todo], manner: Manner) -> Draft:
        """Add work from the queue, until the day has as much as it must."""
        day = self._days[self._today]
        if free_between(day.spans(manner.bend), 0, NEVER) < self._must:
            return draft
        widest = LONGEST_BLOCK
        for todo in queue:
            if draft.minutes >= self._must or not widest:
                break
            most = draft.left(todo)
            if manner.has_wishes and todo.revision:
                most = min(most, todo.revision.due_on(self._today, draft.done))
            could_fit = not manner.is_whole or widest >= min(most, SHORTEST_BLOCK)
            if could_fit and most > 0 and not _add(draft, todo, self._must - draft.minutes, most, manner):
                widest = draft.widest(manner.bend)
        return draft

    def _topped_up(self, draft: Draft) -> Draft:
        """Add loose work: what is due today, then the sessions of revision, and then the rest up to the day's share."""
        day = self._days[self._today]
        loose = [todo for todo in self._by_aim if todo.left > todo.kept and self._loose(todo, draft) > 0]
        loose = [todo for todo in loose if todo.opens < day.day.end]
        if not (loose and day.good):
            return draft
        for todo in loose:
            if todo.aim <= day.day.end:
                self._add_loose(draft, todo, todo.left)
        if self._today in self._emptied:
            return draft
        for todo in loose:
            # What is too little for a session waits for the rest of its work.
            if todo.revision and (self._loose(todo, draft) >= min(USUAL_BLOCK, todo.left) or draft.done[todo]):
                self._add_loose(draft, todo, todo.revision.due_on(self._today, draft.done), USUAL_BLOCK)
        needs, added, widest = self._needs(draft), 0, LONGEST_BLOCK
        for todo in loose:
            if needs[todo] <= added:
                break
            could_fit = widest >= min(todo.left, SHORTEST_BLOCK) or self._kept[self._today]
            if could_fit and not todo.revision:
                is_full_day = 4 * (draft.minutes + needs[todo] - added) >= 3 * day.ease
                least = SHORTEST_BLOCK if is_full_day else USUAL_BLOCK
                if minutes := self._add_loose(draft, todo, needs[todo] - added, least):
                    added += rounded_up(minutes)
                else:
                    widest = draft.widest(Bend.NOTHING)
        return draft

    def _loose(self, todo: Todo, draft: Draft) -> int:
        """Return the minutes of some work that the last plan has neither in a later block, nor left for later."""
        return draft.left(todo) - todo.kept - (todo.later if self._midnights[self._today] < self._kept_until else 0)

    def _add_loose(self, draft: Draft, todo: Todo, need: int, least: int = SHORTEST_BLOCK) -> int:
        """Return the minutes added. Less urgent blocks make way, if the work would else be left for its last days."""
        added = _add(draft, todo, need, self._loose(todo, draft), AT_EASE, least)
        loose = self._loose(todo, draft)
        if added < need and self._runs_out_of_days(todo, loose):
            others = [each for each in draft.sittings if each.todo.aim > todo.aim]
            if others := [each for each in others if not (each.todo.revision or each.todo.is_running)]:
                draft.remove(others)
                added += _add(draft, todo, need - added, loose, AT_EASE, least)
                draft.keep(others, AT_EASE)
        return added

    def _runs_out_of_days(self, todo: Todo, loose: int) -> bool:
        """Whether its last day is near, and the kept blocks leave too little room before that."""
        between = slice(self._today + 1, self._number(todo.aim - 1))
        if between.stop - self._today > NEAR_DAYS and 2 * loose <= sum(self._ease[between]):
            return False
        return loose > sum(each for each in self._spare[between] if each >= SHORTEST_BLOCK)

    def _needs(self, draft: Draft) -> dict[Todo, int]:
        """Return, for each piece of work, what the day lacks of an even pace toward its aim or any later one."""
        day, before = self._days[self._today], self._ease_before[self._today]
        ease, load = day.ease, day.day.load
        lacking, demand, done = [], 0, 0
        for todo in self._by_aim:
            demand += rounded_up(todo.left) if todo.aim != NEVER else 0
            done += rounded_up(draft.done.get(todo, 0))
            room = self._ease_until[todo.aim] - before
            lacking.append((demand if room <= ease else demand * ease // room - load) - done)
        at_least = max(LIGHT_DAY - load, self._must) - draft.minutes
        _, *needs = accumulate(reversed(lacking), max, initial=at_least)
        return dict(zip(reversed(self._by_aim), needs, strict=True))

    def _stays_whole(self, todo: Todo) -> bool:
        """Whether it is short, and some day before its deadline has a place for all of it."""
        days = slice(FEWEST_DAYS) if todo.job.end == NEVER else slice(self._today, self._number(todo.job.end - 1) + 1)
        return todo.left <= ONE_SITTING and todo.left <= max(self._longest[days], default=0)

    def _number(self, minute: int) -> int:
        return max(0, bisect_right(self._midnights, minute) - 1)

    def _ease_by(self, minute: int) -> int:
        """Return how much work could be done at ease from now until then."""
        last = self._number(minute - 1)
        return self._ease_before[last] + min(self._days[last].ease, free_between(self._days[last].good, 0, minute))


def _add(draft: Draft, todo: Todo, need: int, most: int, manner: Manner, least: int = 1) -> int:
    """Add blocks of up to `most` minutes in all, until they meet a need. Return their minutes."""
    added = 0
    while added < min(need, most) and (length := draft.add(todo, _length(need - added, most - added), manner, least)):
        added += length
    return added


def _length(need: int, left: int) -> int:
    """Return the length of the next block: what is needed, in a way that leaves no short piece over."""
    length = rounded_up(need // 2 if LONGEST_BLOCK < need < LONGEST_BLOCK + USUAL_BLOCK else need)
    length = max(USUAL_BLOCK, min(length, LONGEST_BLOCK))
    if left - length >= USUAL_BLOCK:
        return length
    return left if left <= LONGEST_BLOCK else rounded_up(left // 2)
