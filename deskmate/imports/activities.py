"""Joins the events that a course site writes for one piece of work: it opens, is due, should be completed, locks.

Moodle words them in the site's language, so its words are learnt from the calendar. It saves the two events of an
activity together, with one description, and their titles differ only at one end.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from deskmate.imports import titles
from deskmate.imports.found import Found
from deskmate.imports.ical import local
from deskmate.tasks.task import MAX_TITLE, Due, due_instant, start_instant
from deskmate.text import count, fold

_MOODLE_ID = re.compile(r"(\d{1,18})@\S+")
_WORD = re.compile(r"[\u0e00-\u0e7f\u3000-\u9fff]|[^\s\u0e00-\u0e7f\u3000-\u9fff]+")
"""Where a script has no spaces, each letter is a word."""
_NUMBERING = re.compile(r"\d|^\W*(?:[a-z]|[ivx]+|[一二三四五六七八九十上中下])?\W*$")
_LONGEST_WORDING = 8
_MOST_WORDINGS = 20

Words = tuple[str, ...]


@dataclass(eq=False)
class Item:
    """An entry that is a task, or says when one opens or locks."""

    where: str
    key: str
    title: str
    """As the calendar has it, with any "opens" or "closes". A to-do's is left empty, as it is always a task."""
    words: dict[str, Any]
    saved: datetime | None = None
    is_offered: bool = False
    is_vague: bool = False
    """Whether nothing shows that it is work."""
    family: dict[str, str] = field(default_factory=dict)
    """A to-do's `id`, and that of its `parent`."""
    absorbed: list["Item"] = field(default_factory=list)
    """The other entries about this work, of which someone may have a task already."""

    def __post_init__(self) -> None:
        self.name = titles.subject(self.title or self.words["title"])
        self.opens = titles.is_opening(self.title)

    @property
    def subject(self) -> tuple[str, str]:
        """What the entries about one piece of work have in common."""
        return self.name, fold(self.words["course"])

    def due(self, zone: tzinfo | None) -> Due:
        """Return its day or its time."""
        text = self.words["due"]
        return date.fromisoformat(text) if len(text) == 10 else local(datetime.fromisoformat(text), zone)


class _Wording(NamedTuple):
    """The words that a site puts before or after an activity's name."""

    opens: Words
    closes: Words
    stands_first: bool

    def name_in(self, title: Words, words: Words) -> Words:
        """Return the rest of a title that has these words, or nothing."""
        if self.stands_first:
            return title[len(words) :] if title[: len(words)] == words else ()
        return title[: -len(words)] if title[-len(words) :] == words else ()


def as_tasks(items: list[Item], found: Found, zone: tzinfo | None) -> list[Item]:
    """Return one item for each piece of work."""
    from_moodle = [item for item in items if _may_be_moodles(item)]
    _apply(_wordings(from_moodle, zone), from_moodle, found)
    return _with_starts(_without_twins(items, found), found, zone)


def _with_starts(items: list[Item], found: Found, zone: tzinfo | None) -> list[Item]:
    """Return the items that are tasks. An opening becomes the start of the next deadline of its name."""

    def moment(item: Item, instant: Callable[[Due, tzinfo | None], datetime] = due_instant) -> datetime:
        return instant(item.due(zone), zone)

    openings, others = [item for item in items if item.opens], [item for item in items if not item.opens]
    with_deadline = {item.subject for item in others if not titles.is_lock(item.title)}
    opened = {item.subject for item in openings}
    tasks, namesakes = [], defaultdict(list)
    for item in others:
        if titles.is_lock(item.title) and item.subject in with_deadline:
            found.skip(item.where, "it ends the time for late work, and its task has a deadline")
            continue
        tasks.append(item)
        if item.subject in opened and "due" in item.words:
            namesakes[item.subject].append(item)
    for group in namesakes.values():
        group.sort(key=moment)
    starts = 0
    for opening in openings:
        group = namesakes[opening.subject]
        index = bisect_right(group, moment(opening, start_instant), key=moment)
        if index < len(group) and "start" not in group[index].words:
            group[index].words["start"] = opening.words.get("start") or opening.words["due"]
            group[index].absorbed.append(opening)
            starts += 1
        elif titles.is_opening(opening.title):
            found.skip(opening.where, "it is an opening, with no deadline of its own")
        else:  # A word that was only learnt may have another sense here.
            opening.is_offered = True
            tasks.append(opening)
    if starts:
        found.remarks.append(f"Taken as the start of a task: {count(starts, 'opening')}")
    return tasks


def _without_twins(items: list[Item], found: Found) -> list[Item]:
    """Make one of "Essay is due" and "Essay should be completed", if they are at one time."""
    at_one_time = defaultdict(list)
    for item in items:
        if item.title and not item.opens and not titles.is_lock(item.title):
            at_one_time[item.subject[1], item.words["due"]].append(item)
    twins = set()
    for group in (group for group in at_one_time.values() if len(group) > 1):
        deadlines = {item.name: item for item in group if _has_wording(item) and not titles.is_a_target(item.title)}
        for item in group:
            if deadline := next(_deadlines_meant(item, deadlines), None):
                found.skip(item.where, "another entry has the same work at the same time")
                deadline.absorbed.append(item)
                twins.add(item)
    return [item for item in items if item not in twins]


def _has_wording(item: Item) -> bool:
    return _words(item.name) != _words(item.title)


def _deadlines_meant(item: Item, deadlines: dict[str, Item]) -> Iterator[Item]:
    """Yield the deadline of which an item only says, in whatever words, that it should be completed."""
    if titles.is_a_target(item.title) and item.name in deadlines:
        yield deadlines[item.name]
    elif item.saved and _may_be_moodles(item) and not _has_wording(item):
        words = _words(item.title)
        for cut in range(max(1, len(words) - _LONGEST_WORDING), len(words) - 1):
            deadline = deadlines.get(" ".join(words[:cut]))
            if deadline and _are_saved_together(item, deadline) and not _NUMBERING.search(" ".join(words[cut:])):
                yield deadline


# Learning a site's words.


def _may_be_moodles(item: Item) -> bool:
    is_a_moment = item.title and len(item.words["due"]) > 10 and not item.is_offered and "ends" not in item.words
    return bool(is_a_moment and item.words["course"] and _MOODLE_ID.fullmatch(item.key))


def _number(item: Item) -> int:
    return int(item.key.partition("@")[0])


def _words(title: str) -> Words:
    return tuple(_WORD.findall(fold(title[:MAX_TITLE])))


def _are_saved_together(one: Item, other: Item) -> bool:
    if one.saved and other.saved:
        return abs(one.saved - other.saved) <= timedelta(seconds=2)
    return abs(_number(one) - _number(other)) == 1


def _wordings(items: list[Item], zone: tzinfo | None) -> list[_Wording]:
    """Return the words that mean "opens" and "closes". A wrong guess would cost a deadline, so doubt rules one out."""
    activities = defaultdict(list)
    for item in sorted(items, key=_number):
        activities[item.words["course"], item.words["notes"]].append(item)
    pairs = defaultdict(list)
    for first, second in (pair for group in activities.values() for pair in pairwise(group)):
        opening, closing = sorted((first, second), key=lambda item: item.due(zone))
        if _are_saved_together(first, second) and _may_open(opening, closing, zone):
            for wording in _differences(_words(opening.title), _words(closing.title)):
                pairs[wording].append((opening, closing))
    if not pairs:
        return []
    times = defaultdict(set)
    for item in items:
        words = _words(item.title)
        for length in range(1, len(words)):
            times[False, words[:length]].add(item.words["due"])
            times[True, words[length:]].add(item.words["due"])
    wordings = []
    for wording, examples in pairs.items():
        names = {wording.name_in(_words(opening.title), wording.opens) for opening, _ in examples}
        # In "Essay is due" and "Poster is due", it is the wording that agrees, and the name that differs.
        is_a_name = len(names) > 1 or len(times[wording.stands_first, min(names)]) <= 2 * len(examples)
        end_alike = wording.stands_first and len(names) > 1 and len({name[-1] for name in names}) == 1
        clocks_differ = any(opening.words["due"][10:] != closing.words["due"][10:] for opening, closing in examples)
        goes_both_ways = _Wording(wording.closes, wording.opens, wording.stands_first) in pairs
        if is_a_name and not end_alike and not goes_both_ways and (clocks_differ or len(names) > 1):
            wordings.append(wording)
    return sorted(wordings, key=lambda wording: -len(pairs[wording]))[:_MOST_WORDINGS]


def _may_open(opening: Item, closing: Item, zone: tzinfo | None) -> bool:
    start = start_instant(opening.due(zone), zone)
    looks_due = start.minute == 59 or (start.hour, start.minute) == (23, 55) or titles.ends_as_due(opening.title)
    return not looks_due and not opening.opens and not closing.opens and opening.due(zone) != closing.due(zone)


def _differences(opening: Words, closing: Words) -> Iterator[_Wording]:
    """Yield the wording, if two titles differ at one end only, and not by a number."""
    head = _shared(opening, closing)
    tail = _shared(opening[head:][::-1], closing[head:][::-1])
    own = [title[head : len(title) - tail] for title in (opening, closing)]
    if any(len(words) > _LONGEST_WORDING or _NUMBERING.search("".join(words)) for words in own):
        return
    if head and len("".join(opening[len(opening) - tail :])) <= 2:  # A small word may follow, as in "s'obre el".
        yield _Wording(opening[head:], closing[head:], stands_first=False)
    elif tail and len("".join(opening[:head])) <= 2:
        yield _Wording(opening[:-tail], closing[:-tail], stands_first=True)


def _shared(one: Words, other: Words) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _apply(wordings: list[_Wording], items: list[Item], found: Found) -> None:
    for item in items if wordings else ():
        title = _words(item.title)
        for wording, words in ((each, words) for each in wordings for words in (each.opens, each.closes)):
            if name := wording.name_in(title, words):
                item.name, item.opens = " ".join(name), words == wording.opens
                break
    for wording in wordings:
        opens, closes = (re.sub(r"(?<=\b\w) (?=\w\b)", "", " ".join(words)).strip("():") for words in wording[:2])
        found.remarks.append(f'In titles, "{opens}" is read as "opens", and "{closes}" as "closes"')
