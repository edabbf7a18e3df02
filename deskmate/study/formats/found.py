"""What a reader found in a list."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.study.language.drafts import new_task
from deskmate.study.task import MAX_BATCH, MAX_COURSE, MAX_NOTES, MAX_TITLE, Fields
from deskmate.text import clip, shorten

LOOK_BACK_DAYS = 183
"""In a list, a date with no year is the nearest one, be it past or coming."""


@dataclass(frozen=True)
class Entry:
    """One task in a list."""

    where: str
    fields: Fields
    key: str = ""
    """The list's own id for it, if it has one."""
    said: str = ""
    """The words that gave its deadline. "Monday" has not moved just because a week has passed."""


@dataclass
class Found:
    """A list's tasks, the rows that were passed over, and how it was read."""

    origin: str
    """A name that a later copy of the same list will have too."""
    entries: list[Entry] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def add(self, where: str, words: dict[str, Any], now: datetime, key: str = "", said: str = "") -> None:
        """Take in a row as a task, or note why it cannot be one."""
        check_size(len(self.entries) + len(self.skipped) + 1)
        words = words | {
            "title": clip(words.get("title") or "", MAX_TITLE),
            "course": clip(words.get("course") or "", MAX_COURSE),
            "notes": (words.get("notes") or "")[:MAX_NOTES],
            "repeat": None if words.get("done") else words.get("repeat"),
        }
        if not words["title"]:
            return self.skip(where, "it has no title")
        try:
            return self.entries.append(Entry(where, new_task(words, now), key[:200], said[-200:]))
        except InvalidInput as error:
            return self.skip(where, f"{shorten(words['title'], 40)}: {str(error).partition('. ')[0]}")

    def skip(self, where: str, reason: str) -> None:
        """Note a row that is not a task."""
        self.skipped.append(shorten(f"Skipped {where}: {reason}", 250))


def check_size(rows: int) -> None:
    """Refuse a list with more rows than one import takes. A reader counts before it does any slow work."""
    if rows > MAX_BATCH:
        raise InvalidInput(f"The list has over {MAX_BATCH:,} rows. Split it up.")


def origin_of(place: str) -> str:
    """Return a name for the list at a path or address that gives neither away."""
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]
