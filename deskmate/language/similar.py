"""Tells when two titles probably name the same piece of work."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from deskmate.language.course_codes import course_code, course_key, without_sections
from deskmate.tasks.task import Task, due_day
from deskmate.text import fold

_FILLERS = frozenset(("a", "an", "and", "the", "my", "of", "for", "on", "to", "task", "due"))
_PLURALS = ("", "s", "es", "zes")
_MAX_COMPARED = 50
_MAX_EFFORT = 5_000_000
"""Comparing two titles takes about the product of their lengths. A huge import is checked only this far."""


def words(text: str) -> list[str]:
    """Return the words and numbers that carry a title's meaning. The A of "Worksheet A" does."""
    found = re.findall(r"\d+(?:\.\d+)*|[^\W\d_]+", fold(text))
    return [word for place, word in enumerate(found, 1) if word not in _FILLERS or (word, place) == ("a", len(found))]


def stem(word: str) -> str:
    """Return what the singular and the plural of a word both begin with."""
    return re.sub(r"(?<=\w\w)(z?es|s)$", "", word)


def covers(whole: str, part: str) -> bool:
    """Whether each word of `part` is in `whole`, or starts one there. "Quiz 1" is not in "Quiz 2, part 1"."""
    have, wanted = words(whole), words(part)
    numbered = {pair for pair in pairwise(have) if pair[1][0].isdigit()}
    labels = {label for label, _ in numbered}
    for pair in pairwise(wanted):
        if pair[1][0].isdigit() and pair not in numbered and pair[0] in labels:
            return False
    known = set(have)
    return bool(wanted) and all(
        word in known or (word.isalpha() and len(word) > 2 and any(each.startswith(word) for each in known))
        for word in set(wanted)
    )


def has_words(whole: str, part: str) -> bool:
    """Whether each word of `part` is a whole word of `whole`, in the singular or the plural."""
    have = {word + ending for word in words(whole) for ending in _PLURALS}
    return all(any(word + ending in have for ending in _PLURALS) for word in words(part))


def course_words(course: str, asked: str) -> str:
    """Return the words by which `asked` can name a course. Of a code's numbers only its own counts, and only whole."""
    code = course_code(course)
    if not code:
        return course
    is_asked = re.search(rf"(?<!\d){re.escape(fold(code.number))}(?![^\W_])", fold(asked))
    number = code.number if is_asked else ""
    return " ".join(
        [*(word for word in words(course) if not word[0].isdigit() and len(word) > 1), code.subject, number]
    )


def search_terms(search: str) -> list[str]:
    """Return the words and numbers of a search."""
    terms = re.findall(r"\d+(?:\.\d+)*|[^\s\d]+", without_sections(search))
    plain = [_plain(term.strip("-_.,:()")) for term in terms if term != "#"]
    return [term for term in plain if term] or fold(search).split()


def is_found(title: str, course: str, terms: Sequence[str]) -> bool:
    """Whether a search finds a task. A word may be part of the title's, or start the course's. A number is whole."""
    text, in_title = fold(title), [_plain(word) for word in words(title)]
    in_course = [_plain(word) for word in words(course)]
    labels = {label for label, number in pairwise(in_title) if number[0].isdigit()}
    for before, term in pairwise(["", *terms]):
        if not term[0].isdigit():
            found = term in text or any(word.startswith(term) for word in (*in_course, *fold(course).split()))
            found = found or any(term == word + ending for word in in_title if len(word) > 2 for ending in _PLURALS)
        elif before in labels:  # "Set 3" is not "Set 2, part 3", nor set 2 of "Calculus 3".
            found = any(label == before and _is_number(word, term) for label, word in pairwise(in_title))
        else:
            found = any(_is_number(word, term) for word in (*in_title, *in_course))
        if not found:
            return False
    return True


def _plain(word: str) -> str:
    """Write 03 as 3."""
    return word.lstrip("0") or "0" if word.isdecimal() else word


def _is_number(word: str, number: str) -> bool:
    return word == number or word.startswith(f"{number}.")


def alike(one: str, other: str) -> bool:
    """Whether two titles are close, and do not carry different numbers."""
    numbers = [{int(number) for number in re.findall(r"\d{1,9}", title)} for title in (one, other)]
    if not (numbers[0] <= numbers[1] or numbers[1] <= numbers[0]):
        return False
    return covers(one, other) or covers(other, one) or SequenceMatcher(None, fold(one), fold(other)).ratio() >= 0.6


def likely_duplicates(new: Iterable[Task], existing: Iterable[Task]) -> list[str]:
    """Return a warning for each new task whose course, day and title are like those of an existing one."""
    by_day = defaultdict(list)
    for task in existing:
        by_day[task.due and due_day(task.due)].append(task)
    warnings, effort = [], 0
    for task in new:
        if not task.due or effort > _MAX_EFFORT:
            continue
        same_day = by_day[due_day(task.due)]
        rivals = [old for old in same_day if _same_course(task, old)][:_MAX_COMPARED]
        effort += 100 * len(same_day) + sum(len(task.title) * len(old.title) for old in rivals)
        if twin := next((old for old in rivals if alike(task.title, old.title)), None):
            warnings.append(f'"{task.title}" may duplicate {twin}.')
    return warnings


def _same_course(one: Task, other: Task) -> bool:
    if one.course == other.course or not one.course or not other.course:
        return True
    if course_key(one.course) == course_key(other.course):
        return True
    if course_code(one.course) and course_code(other.course):
        return False
    return covers(one.course, other.course) or covers(other.course, one.course)
