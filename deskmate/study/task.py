"""A study task, its limits, and how it is written for people and for the wire."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from deskmate.text import one_line

MAX_TITLE = 300
MAX_COURSE = 120
MAX_NOTES = 10_000
MAX_HOURS = 500
MAX_LOG_ENTRIES = 2_000
MAX_BATCH = 20_000
YEARS = range(1971, 2200)

Priority = Literal["low", "normal", "high"]
Due = date | datetime
"""A whole day, which no time zone shifts, or an instant."""
Fields = dict[str, Any]
"""Some of a task's editable fields, as JSON carries them."""


@dataclass(frozen=True)
class Task:
    """One task as the server holds it, with its deadline in the user's zone."""

    id: int
    title: str
    hours: float | None = None
    due: Due | None = None
    course: str | None = None
    priority: Priority = "normal"
    notes: str | None = None
    repeat: str | None = None
    done: bool = False
    log: list[dict[str, Any]] = field(default_factory=list)
    source: dict[str, Any] | None = None
    version: int = 0
    deleted: bool = False
    zone: str | None = None
    """For a repeat at a time of day, the zone whose clocks it follows."""

    @classmethod
    def from_json(cls, data: Fields, zone: tzinfo | None) -> Self:
        """Build a task from the server's JSON. One that is not stored yet gets the id 0."""
        values = {name: data[name] for name in (*_EDITABLE, "version", "deleted") if name in data}
        values["due"] = due_from_json(data.get("due"), zone)
        return cls(data.get("id", 0), **values)

    @property
    def spent_hours(self) -> float:
        """The hours worked so far."""
        return round(float(sum(entry["hours"] for entry in self.log)), 4)

    @property
    def due_in_its_zone(self) -> Due | None:
        """The deadline as the clocks showed it where the task was set, wherever the user is now."""
        if self.zone and isinstance(self.due, datetime):
            with suppress(LookupError, ValueError, OSError):
                return self.due.astimezone(ZoneInfo(self.zone))
        return self.due

    def fields(self) -> Fields:
        """Return everything about the task that can be edited."""
        return {name: getattr(self, name) for name in _EDITABLE} | {"due": due_to_json(self.due)}

    def public(self) -> Fields:
        """Return the task as `list --json` prints it."""
        return {name: getattr(self, name) for name in PUBLIC} | {"due": self.due and self.due.isoformat()}

    def is_overdue(self, now: datetime) -> bool:
        """Whether the task is open and its deadline has passed."""
        return not self.done and self.due is not None and due_instant(self.due, now.tzinfo) <= now

    @property
    def label(self) -> str:
        """The id and title, as in "#12 Biology homework"."""
        return one_line(f"#{self.id} {self.title}" if self.id else self.title)

    def __str__(self) -> str:
        details = (
            self.label,
            self.course,
            self.hours is not None and show_hours(self.hours),
            self.log and f"{show_hours(self.spent_hours)} spent",
            self.due and f"due {show_due(self.due)}",
            self.priority != "normal" and f"{self.priority} priority",
            self.repeat,
        )
        return one_line(" · ".join(str(detail) for detail in details if detail))


_EDITABLE = [name for name in Task.__annotations__ if name not in ("id", "version", "deleted")]
PUBLIC = ["id", *(name for name in _EDITABLE if name not in ("log", "source", "zone"))]
"""What `list --json` and a CSV export show."""
PUBLIC.insert(PUBLIC.index("hours") + 1, "spent_hours")


def due_to_json(due: Due | None) -> str | None:
    """Write a day as it is, and an instant in UTC."""
    if isinstance(due, datetime):
        return due.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return due.isoformat() if due else None


def due_from_json(text: str | None, zone: tzinfo | None) -> Due | None:
    """Read what `due_to_json` wrote."""
    if not text:
        return None
    return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text).astimezone(zone)


def due_day(due: Due) -> date:
    """Return the day on which a deadline falls."""
    return due.date() if isinstance(due, datetime) else due


def due_instant(due: Due, zone: tzinfo | None) -> datetime:
    """Return, in UTC, the moment when a deadline passes. A whole day lasts until its midnight."""
    if not isinstance(due, datetime):
        due = datetime.combine(due + timedelta(days=1), time(), zone)
    return due.astimezone(UTC)


def show_due(due: Due) -> str:
    """Write "Fri 1 Jan 2027", with the time if there is one."""
    day = f"{due:%a} {due.day} {due:%b %Y}"
    return f"{day} {due:%H:%M}" if isinstance(due, datetime) else day


def show_hours(hours: float) -> str:
    """Write "1.5 h", or "20 min" for less than an hour."""
    return f"{round(hours * 60)} min" if 0 < hours < 1 else f"{round(hours, 2):g} h"
