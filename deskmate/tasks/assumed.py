"""Assumes hours for open work that has a deadline and no estimate left. docs/plan.md has the rules as tables.

They are worked out afresh each time, from what like tasks took or else from the kind of task, and are never stored.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, cached_property, lru_cache, partial
from statistics import median
from typing import NamedTuple

from deskmate.language.course_codes import course_key
from deskmate.language.deadlines import parse_repeat
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Assumed, Task, due_day
from deskmate.text import count

LEAST = 0.25
"""No less is assumed, and all comes in multiples of this."""
MOST_OVERRUN = 4
LONG_PAST = timedelta(7)
"""Work that nobody estimated or touched was most likely handed in, once it is overdue for longer than this."""
LONG_PAST_IF_IMPORTED = timedelta(3)
"""A feed goes on listing what was handed in."""
LAST_REVISION = timedelta(3)
"""Revision that is used up this close to its exam is finished. Unlike a task, an exam cannot be ticked off before."""
LARGE_WEIGHT = 10
FEWEST_ACROSS_COURSES = 3
"""One long problem set says little about another course's labs."""
SKIPPED = " (skipped)"
"""Ends the title of a task that only holds the time worked on a skipped one. That is not how long such work takes."""

_WORD = re.compile(r"[^\W\d_]+")


class Sort(NamedTuple):
    """A kind of work, and the hours that it usually takes."""

    name: str
    hours: float
    words: frozenset[str] = frozenset()


ERRAND = Sort("an errand", 0.5, frozenset({"pay", "buy", "email", "call", "renew", "register"}))
HABIT = Sort("a habit", 0.5)
QUIZ = Sort("a quiz", 1, frozenset({"quiz"}))
READING = Sort("a reading", 1, frozenset({"read", "reading"}))
OTHER = Sort("other course work", 1)
ASSIGNMENT = Sort("an assignment", 2, frozenset({"assignment", "homework", "lab", "problem", "report"}))
LARGE = Sort("a large piece of work", 6, frozenset({"essay", "paper", "project", "exam", "midterm"}))
EXAM = Sort("an exam", 8)


def with_assumed_hours(tasks: Sequence[Task], now: datetime) -> list[Task]:
    """Return the tasks, with `assumed` set on those that need it. Give it finished tasks too: it learns from them."""
    assumed = _Assuming(tasks, now).found
    return [replace(task, assumed=assumed[task.id]) if task.id in assumed else task for task in tasks]


def is_used_up(task: Task) -> bool:
    """Whether to ask if a task is finished, since only extra hours are planned for it. An exam cannot be ticked off."""
    return bool(task.assumed and task.assumed.is_extra and task.kind != "exam")


class _Assuming:
    """One walk down each family of tasks."""

    def __init__(self, tasks: Sequence[Task], now: datetime) -> None:
        self._tasks, self._now, self._steps = tasks, now, Steps(tasks)
        self._rule = cache(partial(parse_repeat, now=now))
        self.found: dict[int, Assumed] = {}
        for task in tasks:
            if not self._steps.parents(task):
                self._walk(task, parents_have_hours=False, share=None)

    def _walk(self, task: Task, parents_have_hours: bool, share: Assumed | None) -> None:
        """`share` is what the task may take of its parent's hours, if it has no estimate."""
        steps, own_steps = self._steps, self._steps.of(task)
        if task.is_over(self._now) and not task.repeat:
            return
        left = steps.hours_left(task)
        is_covered = parents_have_hours and not (task.due or task.repeat or (task.hours and task.log))
        if task.is_open and not round(60 * left) and not is_covered and (assumed := self._assume(task, share)):
            self.found[task.id], left = assumed, assumed.left
        if not own_steps:
            return
        share = self._share(task, left) if round(60 * left) else None
        # Time that was logged on this task may have filled one of its steps, while the next still has hours.
        has_hours = bool(share) or (bool(task.log) and any(map(steps.hours_left, steps.below(task))))
        for step in own_steps:
            self._walk(step, parents_have_hours or has_hours, share)

    def _share(self, parent: Task, left: float) -> Assumed:
        """The parent counts as one more step, since its steps may not be all that there is to do."""
        sizes = [self._steps.size(step) for step in self._steps.of(parent)]
        whole = self.found[parent.id].whole if parent.id in self.found else (parent.hours or 0) - sum(sizes)
        parts = 1 + sizes.count(0)
        return Assumed(_rounded(left / parts), _rounded(whole / parts), f"its share of #{parent.id}")

    def _assume(self, task: Task, share: Assumed | None) -> Assumed | None:
        steps = self._steps
        due = min((due_day(each.due) for each in (task, *steps.parents(task)) if each.due), default=None)
        if due is None:
            return None
        family = steps.family(task)
        log = [entry for each in family for entry in each.log]
        spent, last_worked = sum(entry["hours"] for entry in log), max((entry["day"] for entry in log), default="")
        is_revised = task.kind == "exam" and last_worked >= str(due - LAST_REVISION)
        if steps.size(task):
            if is_revised or any(step.is_open for step in family[1:]):
                return None
            return self._overrun(task, spent)
        long_ago = self._now.date() - (LONG_PAST_IF_IMPORTED if task.source else LONG_PAST)
        if due < long_ago and last_worked < str(long_ago) and not task.repeat:
            return None
        if share and not task.repeat:
            return share._replace(
                left=min(share.left, _what_remains(share.whole, spent)), is_extra=share.whole - spent < LEAST
            )
        sort = self._sort(task)
        whole, basis = self._learned(task, sort) or (sort.hours, f"usual for {sort.name}")
        if is_revised and whole - spent < LEAST:
            return Assumed(0, whole, basis) if task.repeat else None
        return Assumed(_what_remains(whole, spent), whole, basis, is_extra=whole - spent < LEAST)

    def _overrun(self, task: Task, spent: float) -> Assumed:
        learned = None if self._steps.of(task) else self._learned(task, self._sort(task))
        if learned and learned[0] >= max(spent, task.hours or 0) + LEAST:
            return Assumed(learned[0] - max(spent, task.hours or 0), *learned, is_extra=True)
        own = self._steps.own_hours(task)
        return Assumed(_what_remains(own, max(own, task.spent_hours)), own, "its estimate is used up", is_extra=True)

    def _learned(self, task: Task, sort: Sort) -> tuple[float, str] | None:
        return next(filter(None, map(self._lessons.get, _likenesses(task, sort))), None) if self._lessons else None

    @cached_property
    def _lessons(self) -> dict[tuple[str, ...], tuple[float, str]]:
        """For each likeness, the median of the hours that such tasks took, and that in words."""
        took = defaultdict(list)
        finished = (task for task in self._tasks if not task.is_open or task.is_over(self._now))
        for task in (task for task in finished if not task.title.endswith(SKIPPED)):
            if hours := sum(each.spent_hours for each in self._steps.family(task)):
                for likeness in _likenesses(task, self._sort(task)):
                    took[likeness].append(hours)
        return {
            likeness: (_rounded(median(hours)), f"as {count(len(hours), 'like task')} took")
            for likeness, hours in took.items()
            if len(likeness) > 1 or len(hours) >= FEWEST_ACROSS_COURSES  # The shortest likeness names no course.
        }

    def _sort(self, task: Task) -> Sort:
        """The first that fits counts, so "Pay lab fee" is an errand."""
        words = _name(task.title).split() or [""]
        rule = self._rule(task.repeat) if task.repeat else None
        if rule and (len(rule.weekdays) > 2 or (rule.unit == "day" and rule.interval < 3)):
            return HABIT
        if (task.weight or 0) >= LARGE_WEIGHT and task.drop_lowest is None:
            return EXAM if task.kind == "exam" else LARGE
        if QUIZ.words.intersection(words):
            return QUIZ
        if task.kind == "exam":
            return EXAM
        if words[0] in ERRAND.words:
            return ERRAND
        for sort in (READING, ASSIGNMENT) if task.parent else (READING, ASSIGNMENT, LARGE):
            if sort.words.intersection(words):
                return sort
        if task.weight or (task.title[-1:].isdigit() and (task.course or task.source)):
            return ASSIGNMENT
        return OTHER if task.course or task.parent else ERRAND


def _likenesses(task: Task, sort: Sort) -> list[tuple[str, ...]]:
    """Return what a task shares with like ones, the closest first. "Quiz 3" is like "Quiz 4"."""
    course, name = course_key(task.course), _name(task.title)
    likenesses: list[tuple[str, ...]] = [(sort.name, course, name)]
    if sort in (ERRAND, HABIT, OTHER) or task.parent:  # These have too little in common but their names.
        return likenesses
    return [*likenesses, (sort.name, course), (sort.name,)]


@lru_cache(maxsize=4_096)
def _name(title: str) -> str:
    """Return a title's words without its numbers."""
    return " ".join(_WORD.findall(title.casefold()))


def _what_remains(whole: float, spent: float) -> float:
    """Once the whole is spent, a quarter of it is added, and then another. So time that is logged always counts."""
    if whole - spent >= LEAST:
        return whole - spent
    more = min(MOST_OVERRUN, max(_rounded(whole / 4), LEAST if 0 < whole <= LEAST else 2 * LEAST))
    return LEAST + round(whole - spent - LEAST, 3) % more


def _rounded(hours: float) -> float:
    return max(1, round(hours / LEAST)) * LEAST
