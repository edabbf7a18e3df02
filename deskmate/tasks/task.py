"""A study task: its fields and their limits, and how it is written for people and for the server.

To add a field, follow `place` through these. Undo, `list --json`, the JSON export and backups then have it too.

1. Here: `Task`, its line in `__str__`, and `_FIELDS` for its receipt.
2. The server: server/tables.py, a migration in server/migrations/versions, and its rule in server/schemas.py.
3. From words to a value: tasks/drafts.py. For `info`: `describe` in tasks/lookup.py.
4. The model's door, tools/tasks.py: `NewTask`, and the arguments, docstring and dictionary of both adding and updating.
5. The options in cli/tasks.py. The page: web/screens/tasks.py and task_editor.html.
6. If a list can bring it: imports/columns.py, table.py, found.py, and `_DETAILS` in merge.py. To write it to a
   spreadsheet or a calendar: exports/formats.py.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from deskmate.text import count, fold, one_line, shorten

MAX_TITLE = 300
MAX_COURSE = 120
MAX_NOTES = 10_000
MAX_PLACE = 200
MAX_LINK = 2_000
MAX_REPEAT = 1_000
MAX_HOURS = 500
MAX_MARK = 200
MAX_POINTS = 100_000
MAX_ITEMS = 500
MAX_LOG_ENTRIES = 2_000
MAX_BATCH = 20_000
YEARS = range(1971, 2200)

Priority = Literal["low", "normal", "high"]
Kind = Literal["task", "exam"]
Due = date | datetime
"""A whole day, which no time zone shifts, or an instant."""
Fields = dict[str, Any]
"""Some of a task's editable fields, as JSON carries them."""

OF_THE_GRADE = ("weight", "points", "bonus", "drop_lowest", "item_count")
"""The fields that say what a task counts for."""

_TIMES = ("due", "start", "ends")

_SHOWN_OF_NOTES = 300


class Assumed(NamedTuple):
    """Hours that stand in for an estimate which is missing or used up."""

    left: float
    whole: float
    """With the time that is spent. Each later time of a repeat takes this."""
    basis: str
    """Where they come from, such as "usual for a quiz"."""
    is_extra: bool = False
    """Whether all the task's hours are spent, so that these are needed only if it is not finished."""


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
    start: Due | None = None
    """No work is planned before this."""
    parent: int | None = None
    """The task of which this is a step."""
    kind: Kind = "task"
    ends: datetime | None = None
    """An exam is sat from `due` until then. Its `hours` are the revision."""
    place: str | None = None
    link: str | None = None
    weight: float | None = None
    """Its share of the course's grade, in percent."""
    mark: float | None = None
    """What it got, in percent."""
    points: float | None = None
    """What it is out of."""
    bonus: bool = False
    """Extra credit, which only adds to the grade."""
    drop_lowest: int | None = None
    """If it is set, even to 0, its weight is shared among its items, or among its times. So many do not count."""
    item_count: int | None = None
    """How many share its weight in all, if they may not all be listed yet."""
    done_at: datetime | None = None
    """When it was done. The server notes that, so it is not known of what was done before it came there."""
    assumed: Assumed | None = field(default=None, compare=False)
    """Set by `with_assumed_hours`, for the plan and for rows. It is never stored."""

    @classmethod
    def from_json(cls, data: Fields, zone: tzinfo | None) -> Self:
        """Build a task from the server's JSON. One that is not stored yet gets the id 0."""
        values = {name: data[name] for name in (*_EDITABLE, "version", "deleted") if name in data}
        values |= {name: due_from_json(data.get(name), zone) for name in (*_TIMES, "done_at")}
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
        return {name: getattr(self, name) for name in _EDITABLE} | {
            name: due_to_json(getattr(self, name)) for name in _TIMES
        }

    def public(self) -> Fields:
        """Return the task as `list --json` prints it."""
        values = {name: getattr(self, name) for name in PUBLIC}
        return values | {name: values[name].isoformat() for name in (*_TIMES, "done_at") if values[name]}

    def is_overdue(self, now: datetime) -> bool:
        """Whether work on it is still owed after its deadline. An exam is never overdue, only over."""
        return (
            self.is_open and self.kind != "exam" and self.due is not None and due_instant(self.due, now.tzinfo) <= now
        )

    def is_over(self, now: datetime) -> bool:
        """Whether it is an exam that has passed."""
        end = self.slot[1] if self.slot else self.due
        return self.kind == "exam" and end is not None and due_instant(end, now.tzinfo) <= now

    def moved_to(self, due: Due, zone: tzinfo | None) -> Self:
        """Return the task as it repeats on a later day: its start and its slot move along, and nothing is done yet."""
        local = due.astimezone(zone) if isinstance(due, datetime) else due
        days = due_day(due) - due_day(self.due_in_its_zone or due)
        ends = local + (self.slot[1] - self.slot[0]) if self.slot and isinstance(local, datetime) else None
        return replace(self, due=local, start=self.start and self.start + days, ends=ends, log=[], mark=None)

    def last_moment(self, zone: tzinfo | None) -> datetime | None:
        """Return when the work must be finished. An exam with no time may be first thing that morning."""
        if self.due is None:
            return None
        return (start_instant if self.kind == "exam" else due_instant)(self.due, zone).astimezone(zone)

    @property
    def is_open(self) -> bool:
        """Whether it still asks for work. One with a mark has been handed in, even if nobody ticked it off."""
        return not self.done and self.mark is None and not self.is_category

    @property
    def is_category(self) -> bool:
        """Whether it only groups tasks for the grade. It is no work itself, and they are not its steps."""
        return self.drop_lowest is not None and not (self.due or self.hours)

    @property
    def out_of(self) -> float | None:
        """The points that its mark is out of. Those that the times of a repeat share are no one time's."""
        return None if self.due and self.drop_lowest is not None else self.points

    @property
    def worth(self) -> str:
        """What it counts for, in words that a weight may be given in: "20% together, best 9 of 11"."""
        return self._worth(" together" if self.drop_lowest is not None else "")

    @property
    def short_worth(self) -> str:
        """What it counts for, where it goes without saying that a category's items share that."""
        return self._worth("")

    def _worth(self, after_amount: str) -> str:
        amounts = [self.weight is not None and show_percent(self.weight), self.points and show_points(self.points)]
        amount = ", ".join(str(each) for each in amounts if each) + after_amount
        drop, items = self.drop_lowest, self.item_count
        parts = (
            amount.strip(),
            drop and (f"best {items - drop} of {items}" if items and items > drop else f"drop lowest {drop}"),
            items and not (drop and items > drop) and count(items, "item"),
            self.bonus and "extra credit",
        )
        return ", ".join(str(part) for part in parts if part)

    @property
    def series(self) -> str:
        """What the times of one repeat share. An id will not do: one that is finished or moved is a task apart."""
        return fold(f"{self.course or ''}/{self.title}")

    @property
    def slot(self) -> tuple[datetime, datetime] | None:
        """When an exam is sat. An older client can move `due` and leave `ends` behind, which is then no slot."""
        if self.kind == "exam" and isinstance(self.due, datetime) and self.ends:
            return (self.due, self.ends) if timedelta(0) < self.ends - self.due <= timedelta(1) else None
        return None

    @property
    def when(self) -> str:
        """The deadline or the slot, as in "due Fri 1 Jan 2027" or "exam Wed 10 Feb 2027 14:00-16:00"."""
        day = f" {show_due(self.due)}" if self.due else ""
        if self.kind == "exam":
            return f"exam{day}" + (f"-{self.slot[1]:%H:%M}" if self.slot else "")
        return day and f"due{day}"

    @property
    def repeat_in_words(self) -> str:
        """Its repeat as a student reads it, or "" if it has none."""
        return show_repeat(self.repeat or "")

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
            self.start and f"from {show_due(self.start)}",
            self.when,
            self.place,
            self.priority != "normal" and f"{self.priority} priority",
            self.repeat_in_words,
            self.parent and f"part of #{self.parent}",
            self.is_category and "category",
            (self.weight is not None or self.points) and f"worth {self.worth}",
            self.weight is None and not self.points and self.short_worth,
            self.mark is not None and f"mark {show_percent(self.mark)}",
        )
        return one_line(" · ".join(str(detail) for detail in details if detail))


_EDITABLE = [name for name in Task.__annotations__ if name not in ("id", "version", "deleted", "done_at", "assumed")]
PUBLIC = ["id", *(name for name in _EDITABLE if name not in ("log", "source", "zone")), "done_at"]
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


def start_instant(start: Due, zone: tzinfo | None) -> datetime:
    """Return, in UTC, the moment when something begins. A whole day begins at midnight."""
    return (start if isinstance(start, datetime) else datetime.combine(start, time(), zone)).astimezone(UTC)


def show_due(due: Due) -> str:
    """Write "Fri 1 Jan 2027", with the time if there is one."""
    day = f"{due:%a} {due.day} {due:%b %Y}"
    return f"{day} {due:%H:%M}" if isinstance(due, datetime) else day


def show_repeat(rule: str) -> str:
    """Write a stored rule with its days like any others: "every Tuesday except Tue 16 Feb 2027"."""
    with suppress(ValueError):
        return re.sub(r"\d{4}-\d\d-\d\d", lambda day: show_due(date.fromisoformat(day[0])), rule)
    return rule


def show_hours(hours: float) -> str:
    """Write "1.5 h" or "1.33 h", and "20 min" for less than an hour. Two decimals still give the exact minute."""
    return f"{round(hours * 60)} min" if 0 < hours * 60 < 59.5 else f"{round(hours, 2):g} h"


def show_percent(percent: float) -> str:
    """Write "85%" or "3.75%"."""
    return f"{round(percent, 2):g}%"


def show_points(points: float) -> str:
    """Write "50 points"."""
    return f"{round(points, 2):g} point{'s' * (points != 1)}"


_FIELDS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "title": ("title", lambda title: f'"{title}"'),
    "course": ("course", str),
    "hours": ("estimate", show_hours),
    "start": ("start", show_due),
    "due": ("deadline", show_due),
    "ends": ("end", show_due),
    "kind": ("kind", str),
    "place": ("place", str),
    "priority": ("priority", str),
    "repeat": ("repeat", show_repeat),
    "parent": ("parent", lambda number: f"#{number}"),
    "weight": ("weight", show_percent),
    "mark": ("mark", show_percent),
    "points": ("points", "{:g}".format),
    "bonus": ("extra credit", lambda bonus: "on" if bonus else "off"),
    "drop_lowest": ("number to drop", str),
    "item_count": ("number of items", str),
    "done": ("state", lambda done: "done" if done else "open"),
}
"""The fields whose new value stands in a task's line, each with its name and its spelling."""


def differences(before: Task | None, after: Task, unsaid: Collection[str] = ()) -> str:
    """Return the end of a receipt: each field that changed, and what it was. Of a new task, what its line lacks."""
    parts = ["already done"] if after.done and not before else []
    for key, (name, show) in _FIELDS.items():
        if before and key not in unsaid and (old := getattr(before, key)) != getattr(after, key):
            parts.append(f"had no {name}" if old is None else f"{name} was {show(old)}")
    old_link, old_notes = (before.link, before.notes or "") if before else (None, "")
    if after.link != old_link:
        new = f"link {shorten(after.link, MAX_LINK)}" if after.link else "no link"
        parts.append(f"{new}, was {shorten(old_link, MAX_LINK)}" if old_link else new)
    if (notes := after.notes or "") != old_notes:
        parts.append(_notes(old_notes, notes))
    return f" ({'; '.join(parts)})" if parts else ""


def _notes(old: str, new: str) -> str:
    if not old:
        return f"notes {_quoted(new)}"
    if new.startswith(old):
        return f"added to the notes {_quoted(new.removeprefix(old))}"
    return f"{f'notes {_quoted(new)}' if new else 'no notes'}, were {_quoted(old)}"


def _quoted(text: str) -> str:
    length = f" of {len(text):,} characters" if len(text) > _SHOWN_OF_NOTES else ""
    return f'"{shorten(text, _SHOWN_OF_NOTES)}"{length}'
