"""Tells when two titles probably name the same piece of work."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

from deskmate.study.task import Task, due_day
from deskmate.text import fold

_FILLERS = frozenset(("a", "an", "and", "the", "my", "of", "for", "on", "to", "task", "due"))
_MAX_COMPARED = 50


def words(text: str) -> list[str]:
    """Return the words and numbers that carry a title's meaning."""
    return [word for word in re.findall(r"\d+|[^\W\d_]+", fold(text)) if word not in _FILLERS]


def covers(whole: str, part: str) -> bool:
    """Whether every word of `part` is a word of `whole`, or the start of one. "Quiz 1" is not "Quiz 12"."""
    have, wanted = words(whole), words(part)
    return bool(wanted) and all(
        word in have or (not word.isdigit() and len(word) > 2 and any(each.startswith(word) for each in have))
        for word in wanted
    )


def alike(one: str, other: str) -> bool:
    """Whether two titles are close, and do not carry different numbers."""
    numbers = [{int(number) for number in re.findall(r"\d{1,9}", title)} for title in (one, other)]
    if not (numbers[0] <= numbers[1] or numbers[1] <= numbers[0]):
        return False
    return (
        covers(one, other)
        or covers(other, one)
        or SequenceMatcher(None, fold(one), fold(other)).ratio() >= 0.6
    )


def likely_duplicates(new: Iterable[Task], existing: Iterable[Task]) -> list[str]:
    """Return a warning for each new task whose course, day and title are like those of an existing one."""
    by_day = defaultdict(list)
    for task in existing:
        by_day[task.due and due_day(task.due)].append(task)
    warnings = []
    for task in new:
        rivals = [
            old for old in by_day[task.due and due_day(task.due)] if task.due and _same_course(task, old)
        ]
        if twin := next((old for old in rivals[:_MAX_COMPARED] if alike(task.title, old.title)), None):
            warnings.append(f'"{task.title}" may duplicate {twin}.')
    return warnings


def _same_course(one: Task, other: Task) -> bool:
    if one.course == other.course or not one.course or not other.course:
        return True
    return covers(one.course, other.course) or covers(other.course, one.course)
