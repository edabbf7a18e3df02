"""What a reader found in a list: its entries, which of them are steps of others, and what it had to pass over."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from deskmate.advice import Advice, with_commands
from deskmate.errors import InvalidInput
from deskmate.language.deadlines import parse_deadline, parse_repeat
from deskmate.tasks.drafts import edits, new_task
from deskmate.tasks.steps import MAX_DEPTH
from deskmate.tasks.task import (
    MAX_BATCH,
    MAX_COURSE,
    MAX_NOTES,
    MAX_PLACE,
    MAX_TITLE,
    Fields,
    due_from_json,
    due_instant,
    due_to_json,
    show_due,
    start_instant,
)
from deskmate.text import clip, fold, shorten

LOOK_BACK_DAYS = 183
"""In a list, a date with no year is the nearest one, be it past or coming."""
FIELD_PROPERTIES = {name: f"X-DESKMATE-{name.upper()}" for name in ("hours", "priority", "start", "weight", "repeat")}
"""The fields that only Deskmate reads back."""
KIND_PROPERTY = "X-DESKMATE-KIND"
"""Says whether an event is a task, an exam, a repeat or study time, so that an import need not judge by its title."""

MAX_WORDS = 200
"""How many of their last characters an entry keeps of the list's own words."""
_DETAILS = {"start": "start", "ends": "end", "link": "link", "weight": "weight", "mark": "mark"}
_DETAILS |= {"points": "points", "bonus": "extra credit", "item_count": "number of items", "drop_lowest": "drop"}
"""The fields that cost a remark, and not the task, if they cannot be read. Each has its name in the remark."""


@dataclass(frozen=True)
class Entry:
    """One task in a list."""

    where: str
    fields: Fields
    key: str = ""
    """The list's own id for it, if it has one."""
    said: str = ""
    """The words that gave its deadline. "Monday" has not moved just because a week has passed."""
    start_said: str = ""
    """The words that gave its start."""
    line: str = ""
    """In a checklist, its words as they were typed, with their Markdown."""
    id: str = ""
    """What the list's other entries call it."""
    parent: str = ""
    """The id or title of the entry of which it is a step."""
    category: str = ""
    """The name of its category as a row gives it. Once the scheme is read, the key of that category's entry."""
    row: tuple[str, ...] = ()
    """In a table, all the cells of its row."""
    is_offered: bool = False
    """Whether it may as well be no task, as a meeting or a birthday in a calendar may."""


class Sheet(NamedTuple):
    """How one table was read."""

    label: str
    headings: list[str]
    """A name for each column, by which the user can choose it."""
    examples: list[str]
    """A cell of each column."""
    columns: dict[str, int]
    """The column of each field."""


class NotAList(InvalidInput):
    """The file may hold deadlines, but not one to a row. A model can read it."""

    sheets: Sequence[Sheet] = ()
    """The tables in which the user could still choose the columns."""


class Missed(NamedTuple):
    """An entry that may be work to do, and could not be taken, or not in full."""

    title: str
    reason: str
    key: str = ""


@dataclass
class Found:
    """A list's tasks, the rows that were passed over, and how it was read."""

    origin: str
    """A name that a later copy of the same list will have too."""
    entries: list[Entry] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    advice: dict[str, tuple[Advice, ...]] = field(default_factory=dict)
    """The next steps after some of the lines in `skipped` and `remarks`."""
    missed: list[Missed] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why another reading is likely too. With any, the user sees the tasks before they are stored."""
    is_feed: bool = False
    spares: list[tuple[str, Entry]] = field(default_factory=list)
    """Entries that make no task, but keep one that they have. The key is that of the work they tell of."""
    reopened: set[str] = field(default_factory=set)
    """The keys of entries that are open, and still bear a sign of having been finished."""
    keys_last: bool = False
    """Whether an earlier copy is known to have had these ids too."""
    courses: dict[str, dict[str, str]] = field(default_factory=dict)
    """In an export, each course's letter "scale" and "target", as a student would type them."""
    is_export: bool = False
    """Whether Deskmate wrote it, from tasks that may be here still."""

    def add(self, where: str, words: dict[str, Any], now: datetime, key: str = "", **more: Any) -> None:
        """Take in a row as a task, or note why it cannot be one. `more` has the rest of its `Entry`."""
        check_size(len(self.entries) + len(self.skipped) + 1)
        words = words | {
            "title": clip(words.get("title") or "", MAX_TITLE),
            "course": clip(words.get("course") or "", MAX_COURSE),
            "place": clip(words.get("place") or "", MAX_PLACE),
            "notes": (words.get("notes") or "")[:MAX_NOTES],
            "repeat": None if words.get("done") else words.get("repeat"),
        }
        if not words["title"]:
            return self.miss(where, Missed(f"due {words.get('due') or 'on no day'}", "it has no title", key))
        details = {name: words.pop(name, None) for name in _DETAILS}
        if words["repeat"] and (problem := _problem_with_repeat(words, now)):
            self.remark(where, f'no repeat, and is taken once: "{shorten(words.pop("repeat"), 60)}" {problem}')
        try:
            fields = new_task(words, now)
        except InvalidInput as error:
            missed = Missed(words["title"], str(error).partition(". ")[0], key)
            self.missed.append(missed)
            return self.skip(where, f"{shorten(missed.title, 40)}: {missed.reason}")
        for name, value in details.items():
            try:
                fields |= _detail(name, value, fields, now) if value not in (None, "") else {}
            except InvalidInput as error:
                self.remark(where, f"no {_DETAILS[name]}: {str(error).partition('. ')[0]}")
        more = {name: text[-MAX_WORDS:] for name, text in more.items()}
        return self.entries.append(Entry(where, fields, key[:200], **more))

    def remark(self, where: str, gap: str, *advice: Advice) -> None:
        """Note what a task will lack."""
        self.remarks.append(shorten(f"{where[:1].upper()}{where[1:]} has {gap}", 250))
        self.advice[self.remarks[-1]] = advice

    def skip(self, where: str, reason: str, *advice: Advice) -> None:
        """Note a row that is not a task."""
        self.skipped.append(shorten(f"Skipped {where}: {reason}", 250))
        self.advice[self.skipped[-1]] = advice

    def miss(self, where: str, missed: Missed) -> None:
        """Note a row that may be a task, and cannot be taken as one."""
        self.missed.append(missed)
        self.skip(where, missed.reason)


def _problem_with_repeat(words: dict[str, Any], now: datetime) -> str:
    try:
        rule = parse_repeat(words["repeat"], now)
    except InvalidInput:
        return "is not one that Deskmate knows"
    has_ended = rule.until and not words.get("due") and rule.first(now.date()) > rule.until
    return "has ended" if has_ended else ""


def _detail(name: str, value: Any, fields: Fields, now: datetime) -> Fields:
    """Return one more field of a task, or raise InvalidInput if it is unclear or does not go with the deadline."""
    due = due_from_json(fields.get("due"), now.tzinfo)
    if name == "ends":
        ends = parse_deadline(value, now)
        if not (isinstance(due, datetime) and isinstance(ends, datetime) and due < ends <= due + timedelta(1)):
            raise InvalidInput("an exam needs a time, and ends within a day of it")
        return {"ends": due_to_json(ends)}
    if name == "start":
        start = parse_deadline(value, now, look_back=LOOK_BACK_DAYS)
        if due and start_instant(start, now.tzinfo) >= due_instant(due, now.tzinfo):
            raise InvalidInput(f"{show_due(start)} is not before its deadline")
        return {"start": due_to_json(start)}
    return {name: read for name, read in edits({name: value}, now).items() if read is not None}


def check_size(rows: int) -> None:
    """Refuse a list with more rows than one import takes. A reader counts before it does any slow work."""
    if rows > MAX_BATCH:
        raise InvalidInput(f"The list has over {MAX_BATCH:,} rows. Split it up.")


def origin_of(place: str) -> str:
    """Return a name for the list at a path or address that gives neither away."""
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]


class FeedWarning(NamedTuple):
    """A reason to think that the tasks or the classes are not all there."""

    text: str
    id: str = ""
    """With one, the user can dismiss it. With none, a sync that works ends it."""
    can_accept: bool = False
    """Whether a calendar's new copy waits for the user's word."""
    remedies: tuple[Advice, ...] = ()
    """The advice that came with the failure."""

    @property
    def advice(self) -> tuple[Advice, ...]:
        """What ends it."""
        if self.can_accept:
            return Advice("use new copy", self.id), Advice("keep old copy", self.id)
        return (*self.remedies, Advice("dismiss", self.id) if self.id else Advice("sync"))

    def __str__(self) -> str:
        return with_commands(self.text, self.advice)


def find_parents(found: Found) -> dict[int, int]:
    """Return, for the place of each step in the list, that of its parent. One that has none gets a remark."""
    steps = {index: entry for index, entry in enumerate(found.entries) if entry.parent}
    if not steps:
        return {}
    by_id = _places([entry.id for entry in found.entries])
    by_title = _places([entry.fields["title"] for entry in found.entries])
    named = {}
    for index, entry in steps.items():
        name = fold(entry.parent)
        if (parent := by_id.get(name.removeprefix("#"), by_title.get(name))) is not None:
            named[index] = parent
        else:
            found.remark(entry.where, f'no parent: "{shorten(entry.parent, 40)}" does not name one task of the list')
    parents = {}
    for index, parent in named.items():
        if _reaches_the_top(index, named):
            parents[index] = parent
        else:
            found.remark(steps[index].where, f"no parent: its parents go in a circle, or over {MAX_DEPTH} levels up")
    return parents


def _places(names: list[str]) -> dict[str, int]:
    """Return the place of each name that only one entry has."""
    counts = Counter(map(fold, names))
    return {name: index for index, name in enumerate(map(fold, names)) if counts[name] == 1}


def _reaches_the_top(index: int, parents: dict[int, int]) -> bool:
    for _ in range(MAX_DEPTH):
        index = parents[index]
        if index not in parents:
            return True
    return False
