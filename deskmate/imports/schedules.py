"""Finds the work in a course's schedule, where a row is a day of class and its cells say what is due on it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskmate.imports import titles
from deskmate.imports.cell_dates import DATE
from deskmate.imports.cells import Column, Kind, kind_of, says_nothing
from deskmate.imports.headings import SURE, fields_of, names_a_topic, plain
from deskmate.imports.markup import without_links
from deskmate.text import fold

_DUE = re.compile(r"\b(?:due|deadline)\b(?! (?:to|process|diligence))", re.I)
_OWN_DAY = re.compile(r"(?P<title>.+?)[ ,:(–—-]+(?:is )?due:? \(?(?:on |by )?(?P<day>[^()]+)\)?\.?", re.I)
_HANDED_OUT = re.compile(r"^(?:out|released|assigned)\b|\b(?:out|released?|assigned|posted|available|opens)\W*$", re.I)
_PARTS = re.compile(r"\n|; |(?<=\bdue)[,/] |(?<=\bout)[,/] |(?<=\breleased)[,/] ", re.I)


class Work(NamedTuple):
    """One thing that a row names."""

    title: str
    due: str = ""
    """Its own date, if it gives one."""
    is_exam: bool = False


def says_due(cell: str) -> bool:
    """Whether a cell says that something is due, as "Essay due" does."""
    return any(len(part) <= 120 and _DUE.search(part) for part in _PARTS.split(cell))


def is_plain_about_its_day(cell: str) -> bool:
    """Whether all that a cell names is due on its day, handed out on it, or an exam."""
    return all(says_due(part) or _HANDED_OUT.search(part) or is_an_exam(part) for part in _parts(cell))


def heads_what_is_due(column: Column) -> bool:
    """Whether a column such as "Homework due" has work in it, and not dates."""
    return fields_of(column.heading).get("due", 0) >= SURE and column.has_words


def is_a_schedule(title: Column, due: Column | None, columns: Sequence[Column]) -> bool:
    """Whether the dates are those of classes, with the work beside them."""
    if not due or fields_of(due.heading).get("due", 0) >= SURE or names_a_topic(title.heading):
        return False
    topics = [column for column in columns if names_a_topic(column.heading) and column.filled]
    return heads_what_is_due(title) or any(topic.index < title.index or title.fullness < 0.8 for topic in topics)


def work_in(place: int, title: Column, others: Sequence[Column]) -> list[Work]:
    """Return what one row has under `title`, and what its other cells say is due or is an exam."""
    found: dict[str, Work] = {}
    for column in (title, *others):
        is_all_work = column is title or (heads_what_is_due(column) and "read" not in plain(column.heading))
        for part in _parts(column.cells[place]):
            is_exam = is_an_exam(part)
            is_new_exam = is_exam and not any(work.is_exam for work in found.values())
            if says_due(part) or is_new_exam or (is_all_work and not is_exam and not _HANDED_OUT.search(part)):
                own = _OWN_DAY.fullmatch(part)
                if own and DATE.search(own["day"]) and kind_of(own["day"], title.now) is not Kind.WORDS:
                    found.setdefault(fold(own["title"]), Work(own["title"], own["day"]))
                else:
                    found.setdefault(fold(part), Work(part, is_exam=is_exam))
    return list(found.values())


def _parts(cell: str) -> Iterator[str]:
    parts = (part.strip(" -•") for part in _PARTS.split(without_links(cell[:2_000]), 20))
    return (part for part in parts if not says_nothing(part))


def is_an_exam(part: str) -> bool:
    """Whether a topic is an exam. "The Turing test" is none."""
    is_a_subject = re.search(r"(?<!unit)(?<!class)(?<!term)(?<!final) test\b(?! #?\d)", fold(part))
    return len(part) <= 80 and titles.is_exam(part) and not is_a_subject
