"""Decides when an entry of a list is the same as a stored task. No other code decides that.

An entry belongs to its list. A task that came from a list keeps in `source` the list's `origin`, the entry's `key`
and what the entry last said. Where the signs leave a doubt, the entry is new: a task too many can be seen and
deleted, and a task too few cannot.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import islice
from typing import Any

from deskmate.imports.found import MAX_WORDS, Found, origin_of
from deskmate.imports.markup import plain, without_links
from deskmate.language.similar import alike
from deskmate.tasks.task import MAX_TITLE, Fields, Task, due_from_json, due_instant
from deskmate.text import clip, fold

NEXT_WEEK = timedelta(days=6)
"""A deadline that is this much later may be next week's, and not this week's moved."""

_IN_A_BACKUP = ("title", "course", "due", "hours", "priority", "done", "notes", "repeat")
_MAX_NAMESAKES = 100


@dataclass
class Matches:
    """The stored task of each entry that has one, by the entry's place in the list."""

    tasks: dict[int, Task] = field(default_factory=dict)
    copies: set[int] = field(default_factory=set)
    """The entries whose task goes on following another list."""


def match(found: Found, stored: Sequence[Task], now: datetime, other_feeds: Collection[str] = ()) -> Matches:
    """Pair entries with tasks, from the surest sign to the weakest. `other_feeds` are origins that keep their tasks."""
    pairing = _Pairing(found, stored)
    _pair_backup(pairing, found)
    _pair_within(pairing, {found.origin})
    _pair_by_row(pairing, found)

    same_lists = _same_list_by_other_names(pairing)
    pairing.by("trace", lambda task: {"trace": _source(task).get("earlier")})
    handed_over = {index for index, task in pairing.tasks.items() if _had_it_earlier(pairing.entries[index], task)}
    # Two feeds that both work may share some entries, but they are two lists.
    two_feeds = same_lists & set(other_feeds if found.is_feed else ())
    same_lists -= two_feeds
    pairing.by("key title course", lambda task: task.source if origin(task) in two_feeds else None)
    _pair_within(pairing, same_lists)
    _pair_across_lists(pairing, found, other_feeds)
    _pair_moved(pairing, {found.origin, *same_lists}, found.is_feed, now)
    # A new title and a new date under an old id. Ids are sometimes given out again, so finished work is left alone.
    pairing.by("key", lambda task: task.source if origin(task) == found.origin and _is_open(task) else None)

    of_others = {index: task for index, task in pairing.tasks.items() if origin(task) not in (None, found.origin)}
    copies = {index for index, task in of_others.items() if found.is_export or origin(task) in other_feeds}
    return Matches(pairing.tasks, copies | (handed_over & of_others.keys()))


def origin(task: Task) -> str | None:
    """Return the list that a task follows."""
    return _source(task).get("origin")


def trace(source: Fields) -> str:
    """Return what a task keeps of its entry in one list when it goes on to follow another."""
    return origin_of(repr(_sign(source, "origin title course due")))


def looks_like(found: Found, tasks: Sequence[Task]) -> bool:
    """Whether a list is plainly another version of the one from which these tasks came."""
    known = {_sign(task.source, names) for task in tasks for names in ("title course due", "key title course")} - {None}
    shared = sum(
        _sign(entry.fields, "title course due") in known
        or _sign(entry.fields | {"key": entry.key}, "key title course") in known
        for entry in found.entries
    )
    return 2 * shared >= max(len(tasks), len(found.entries))


def may_be_the_next(new: str | None, old: str | None, now: datetime) -> bool:
    """Whether a later deadline may be that of the next in a series, and not a correction of the old one."""
    return _is_later_by_a_week(new, old) or (_has_passed(old, now) and (new or "")[:10] > (old or "")[:10])


def _is_later_by_a_week(new: str | None, old: str | None) -> bool:
    return bool(new and old and date.fromisoformat(new[:10]) - date.fromisoformat(old[:10]) >= NEXT_WEEK)


def _has_passed(due: str | None, now: datetime) -> bool:
    deadline = due_from_json(due, now.tzinfo)
    return deadline is not None and due_instant(deadline, now.tzinfo) <= now


class _Pairing:
    """The pairs so far. No entry and no task is in two."""

    def __init__(self, found: Found, stored: Sequence[Task]) -> None:
        self.entries = [
            entry.fields | {"origin": found.origin, "key": entry.key, "said": entry.said, "line": entry.line}
            for entry in found.entries
        ]
        for entry in self.entries:
            entry["trace"] = trace(entry)
        self.tasks: dict[int, Task] = {}
        in_order = sorted(stored, key=lambda task: (task.deleted, task.id))
        # A deleted task from a list takes part, so that it stays deleted.
        self.free = {task.id: task for task in in_order if task.source or not task.deleted}

    @property
    def unpaired(self) -> list[int]:
        """The places of the entries that have no task yet."""
        return [index for index in range(len(self.entries)) if index not in self.tasks]

    def pair(self, index: int, task: Task) -> None:
        """Make one pair."""
        self.tasks[index] = self.free.pop(task.id)

    def by(
        self,
        names: str,
        describe: Callable[[Task], Fields | None],
        fits: Callable[[Fields, Task], bool] = lambda entry, task: True,
    ) -> None:
        """Pair each entry with the first task whose description has the same values for `names`, and that `fits`."""
        if len(self.tasks) == len(self.entries):
            return
        candidates = defaultdict(list)
        for task in reversed(self.free.values()):
            candidates[_sign(describe(task), names)].append(task)
        candidates.pop(None, None)
        for index in self.unpaired if candidates else ():
            entry = self.entries[index]
            namesakes = candidates.get(_sign(entry, names), [])
            for place, task in enumerate(islice(reversed(namesakes), _MAX_NAMESAKES), 1):
                if fits(entry, task):
                    self.pair(index, namesakes.pop(-place))
                    break


def _pair_backup(pairing: _Pairing, found: Found) -> None:
    """A backup's tasks get new ids when they are imported, so its ids count only after its exact copies."""
    if not any(entry.key.startswith("#") for entry in found.entries):
        return
    pairing.by(" ".join(_IN_A_BACKUP), lambda task: task.fields())
    by_source = {_sign(task.source, "key origin"): task for task in pairing.free.values()}
    for index in pairing.unpaired:
        source: Any = pairing.entries[index].get("source")
        sign = _sign(source, "key origin")
        if sign and sign in by_source:
            pairing.pair(index, by_source.pop(sign))


def _pair_within(pairing: _Pairing, origins: Collection[str]) -> None:
    """Pair entries with the tasks that came from these lists, where only one thing about them has changed."""

    def source(task: Task) -> Fields | None:
        return task.source if origin(task) in origins else None

    def with_line(task: Task, name: str) -> Fields | None:
        return source(task) and {"line": str(_source(task).get(name) or "")[-MAX_WORDS:]}

    if not origins:
        return
    for names in ("key title course due", "key title course", "said title course", "title course due"):
        pairing.by(names, source)
    pairing.by(
        "key due", source, lambda entry, task: _is_open(task) or alike(entry["title"], str(_source(task).get("title")))
    )
    # A checklist's line that is as it was, but from which an earlier release took another title.
    pairing.by("line", lambda task: with_line(task, "said"))
    pairing.by(
        "line",
        lambda task: with_line(task, "title"),
        lambda entry, task: _source(task).get("due") in (None, entry.get("due")),
    )


def _pair_by_row(pairing: _Pairing, found: Found) -> None:
    """Pair rows with the tasks that were read from the same cells, when other columns were taken for their fields."""
    by_title = defaultdict(list)
    for task in pairing.free.values():
        if origin(task) == found.origin:
            by_title[_comparable(str(_source(task).get("title")))].append(task)
    listed = {_comparable(entry.fields["title"]) for entry in found.entries if by_title}
    for index in pairing.unpaired if by_title else ():
        entry = found.entries[index]
        cells = [_comparable(clip(cell, MAX_TITLE)) for cell in entry.row if cell]
        titles = [cell for cell in cells if cell not in listed or cell == _comparable(entry.fields["title"])]
        for task in (task for title in titles for task in by_title.get(title, [])[:_MAX_NAMESAKES]):
            if task.id in pairing.free and _is_from(_source(task), cells, entry.fields):
                pairing.pair(index, task)
                break


def _is_from(source: Fields, cells: list[str], fields: Fields) -> bool:
    """Whether a task's course and the words of its deadline are among the cells of the row that now gives `fields`."""
    said = _comparable(str(source.get("said") or "")).rpartition(" ")[0]  # The last word is the order of its date.
    if _comparable(source.get("course") or "") not in ("", *cells):
        return False
    if _sign(source, "title course") == _sign(fields, "title course") and any(map(str.isdigit, said)):
        return False  # Only the date differs, so it may be the next of a series.
    return not said or any(said.startswith(cell) and said.removeprefix(cell).strip() in ("", *cells) for cell in cells)


def _same_list_by_other_names(pairing: _Pairing) -> set[str]:
    """Return the lists that agree with this one on most entries: a file that was moved, a feed's earlier address."""

    def sign(fields: Fields) -> tuple[str, ...] | None:
        # With no course to go by, two ids mean two pieces of work.
        return _sign(fields, "title course due" if fields.get("course") else "title due key")

    lists: dict[str, Counter[tuple[str, ...] | None]] = defaultdict(Counter)
    for task in pairing.free.values():
        if (name := origin(task)) is not None:
            lists[name][sign(_source(task))] += 1
    entries = Counter(sign(pairing.entries[index]) for index in pairing.unpaired)
    return {
        name
        for name, tasks in lists.items()
        if 2 * (tasks & entries).total() > min(tasks.total(), len(pairing.entries))
    }


def _had_it_earlier(entry: Fields, task: Task) -> bool:
    return bool(_source(task).get("earlier") == entry["trace"])


def _pair_across_lists(pairing: _Pairing, found: Found, other_feeds: Collection[str]) -> None:
    """Pair entries with tasks that were typed in and, if they name their course, with those of other lists."""

    def as_it_is(task: Task) -> Fields | None:
        return None if task.deleted else task.fields() | {"key": f"#{task.id}"}

    def can_tell(entry: Fields, task: Task) -> bool:
        return bool(entry.get("course") or found.is_export or not task.source)

    pairing.by("key title course due", lambda task: task.source)
    pairing.by("title course due", lambda task: task.source, can_tell)
    pairing.by(
        "key title course",
        lambda task: None if found.is_feed and origin(task) in other_feeds else task.source,
        lambda entry, task: bool(entry.get("course")),
    )
    for names in ("key title", "key course due", "title course due"):
        pairing.by(names, as_it_is, can_tell)


def _pair_moved(pairing: _Pairing, origins: Collection[str], is_feed: bool, now: datetime) -> None:
    """Pair entries that have a new date, and no id that is known, with tasks of their title that have lost theirs."""
    namesakes = defaultdict(list)
    for index in pairing.tasks:
        namesakes[_sign(pairing.entries[index], "title course")].append(pairing.entries[index].get("due") or "")
    for deadlines in namesakes.values():
        deadlines.sort()

    def with_turn(fields: Fields) -> Fields:
        """Add how many entries of its title come before it. One quiz of a series does not move past the next."""
        return fields | {"turn": bisect(namesakes[_sign(fields, "title course")], fields.get("due") or "")}

    def is_the_same_work(entry: Fields, task: Task) -> bool:
        old, new = _source(task).get("due"), entry.get("due")
        if is_feed or entry["key"]:  # A course site drops what is over, and lists next week's.
            return _is_open(task) and not _has_passed(old, now)
        return _is_open(task) or bool(entry.get("done")) or not may_be_the_next(new, old, now)

    for index in pairing.unpaired:
        pairing.entries[index] = with_turn(pairing.entries[index])
    for names in ("title course turn", *(() if is_feed else ("title course",))):
        pairing.by(names, lambda task: with_turn(_source(task)) if origin(task) in origins else None, is_the_same_work)


def _is_open(task: Task) -> bool:
    return task.is_open and not task.deleted


def _source(task: Task) -> Fields:
    return task.source or {}


def _sign(fields: Fields | None, names: str) -> tuple[str, ...] | None:
    """Return the values to match on, or None if the first is missing."""
    if not fields or not fields.get(names.partition(" ")[0]):
        return None
    return tuple(_comparable(str(fields.get(name) or "")) for name in names.split())


@lru_cache(maxsize=4_096)
def _comparable(text: str) -> str:
    return fold(plain(without_links(text)))
