"""Writes tasks for spreadsheets and calendars, such that a calendar app knows each event again in the next file."""

import csv
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, NamedTuple

from deskmate.imports.found import FIELD_PROPERTIES, KIND_PROPERTY
from deskmate.planning.availability import to_minute
from deskmate.planning.plan import Block
from deskmate.planning.planner import TERM_DAYS
from deskmate.planning.work import occurrences
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import PUBLIC, Due, Task, due_day, due_to_json, show_percent
from deskmate.text import printable

_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
_OWNER_PROPERTY = "X-DESKMATE-OWNER"


class Event(NamedTuple):
    """A deadline, an exam, a later time of a repeat, or a study block."""

    name: str
    """Its UID, up to the @."""
    kind: Literal["task", "exam", "repeat", "study"]
    task: Task
    start: date
    end: date | None
    """None for a deadline at a moment. A calendar's event must end after it starts, or else have no end."""

    def fingerprint(self) -> str:
        """Return a digest of all that the file says about it."""
        task = self.task
        shown: list[object] = [self.kind, due_to_json(self.start), due_to_json(self.end)]
        shown += [task.title, task.course, task.notes, task.link]
        if self.kind == "study":
            shown += [task.assumed is not None]
        else:
            shown += [task.kind, task.place, task.hours, task.priority]
            shown += [_worth(task), task.repeat, due_to_json(task.start)]
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


class Revision(NamedTuple):
    """An event as it was last written, its SEQUENCE, and the second at which it became so."""

    fingerprint: str
    sequence: int
    changed: int


def deadline_events(tasks: Sequence[Task], now: datetime) -> list[Event]:
    """Return the open deadlines and exams, with their repeats in the coming term."""
    events, steps = [], Steps(tasks)
    categories = {task.id for task in tasks if task.drop_lowest is not None}
    for listed in tasks:
        if not (listed.due and listed.is_open):
            continue
        # A calendar has no categories, and without its own an item would count for something else.
        is_an_item = listed.parent in categories or (listed.parent and listed.weight is None)
        task = replace(listed, weight=None, points=None) if is_an_item else listed
        events.append(Event(f"task-{task.id}", task.kind, task, *_span(task, listed.due)))
        parents_end = filter(None, (parent.last_moment(now.tzinfo) for parent in steps.parents(task)))
        _, *repeats = occurrences(task, now, min([now + timedelta(TERM_DAYS), *parents_end]))
        for each in repeats:
            if each.due:
                name = f"task-{task.id}-on-{due_day(each.due_in_its_zone or each.due):%Y%m%d}"
                events.append(Event(name, "repeat", each, *_span(each, each.due)))
    return events


def _span(task: Task, due: Due) -> tuple[date, date | None]:
    return task.slot or (due, None if isinstance(due, datetime) else due + timedelta(1))


@dataclass
class Ledger:
    """What earlier calendar files said. A calendar app takes an event only if its SEQUENCE has not fallen."""

    revisions: dict[str, Revision] = field(default_factory=dict)
    highest: int = 0
    blocks: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each task's id, the names of its blocks and the minutes at which they end."""
    numbers: dict[str, int] = field(default_factory=dict)
    """For each task's id, how many names its blocks have used."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Ledger":
        """Read what `vars` gave. What cannot be read counts as empty."""
        try:
            revisions = {name: Revision(*values) for name, values in data["revisions"].items()}
            return cls(revisions, int(data["highest"]), dict(data["blocks"]), dict(data["numbers"]))
        except (KeyError, TypeError, ValueError, AttributeError):
            return cls()

    def block_events(self, blocks: Sequence[Block], now: datetime) -> list[Event]:
        """Name the blocks. One that stayed keeps its name, and a new one takes that of one which has moved away."""
        by_task: dict[str, list[Block]] = defaultdict(list)
        for block in blocks:
            by_task[str(block.task.id)].append(block)
        events: list[Event] = []
        earlier, self.blocks = self.blocks, {}
        for task, own in by_task.items():
            names = {end: name for name, end in earlier.get(task, {}).items() if end > to_minute(now)}
            stayed = [names.pop(to_minute(block.end), None) for block in own]
            spare = list(names.values())
            self.blocks[task] = {}
            for block, old_name in zip(own, stayed, strict=True):
                name = old_name or (spare.pop(0) if spare else self._new_name(task))
                self.blocks[task][name] = to_minute(block.end)
                events.append(Event(name, "study", block.task, block.start, block.end))
        return sorted(events, key=lambda event: due_to_json(event.start) or "")

    def revise(self, events: Sequence[Event], now: datetime) -> None:
        """Give each event that is new or has changed a SEQUENCE above all that were ever given."""
        # Counting at least the minutes keeps it rising even if the ledger is lost.
        sequence = max(self.highest + 1, to_minute(now) - to_minute(_EPOCH))
        blocks = {name for own in self.blocks.values() for name in own}  # They outlast a file of deadlines only.
        earlier = self.revisions
        self.revisions = {name: revision for name, revision in earlier.items() if name in blocks}
        for event in events:
            revision, fingerprint = earlier.get(event.name), event.fingerprint()
            if not revision or revision.fingerprint != fingerprint:
                revision = Revision(fingerprint, sequence, int(now.timestamp()))
                self.highest = sequence
            self.revisions[event.name] = revision

    def _new_name(self, task: str) -> str:
        self.numbers[task] = self.numbers.get(task, 0) + 1
        return f"task-{task}-block-{self.numbers[task]}"


def write_csv(tasks: Sequence[Task]) -> bytes:
    """Return a table, behind the byte order mark that Excel needs to read UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, PUBLIC, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows({name: _guarded(value) for name, value in task.public().items()} for task in tasks)
    return text.getvalue().encode("utf-8-sig")


def write_calendar(events: Sequence[Event], revisions: Mapping[str, Revision], account: str) -> bytes:
    """Return a calendar of these events. The same events and revisions give the same bytes."""
    import icalendar

    owner = _owner(account)
    calendar = icalendar.Calendar({"PRODID": "-//Deskmate//EN", "VERSION": "2.0", _OWNER_PROPERTY: owner})
    for event in events:
        revision = revisions[event.name]
        item = icalendar.Event()
        item.add("UID", f"{event.name}@{owner}.deskmate")
        item.add("SEQUENCE", revision.sequence)
        item.add("DTSTAMP", datetime.fromtimestamp(revision.changed, UTC))
        for name, moment in (("DTSTART", event.start), ("DTEND", event.end)):
            if moment:
                item.add(name, moment.astimezone(UTC) if isinstance(moment, datetime) else moment)
        if event.task.course:
            item.add("CATEGORIES", [printable(event.task.course)])
        for name, text in _texts(event).items():
            if text:
                item.add(name, printable(text))
        for notice in _notices(event):
            alarm = icalendar.Alarm()
            alarm.add("ACTION", "DISPLAY")
            alarm.add("DESCRIPTION", item.get("SUMMARY", "Deskmate"))
            alarm.add("TRIGGER", -notice)
            item.add_component(alarm)
        calendar.add_component(item)
    return bytes(calendar.to_ical())


def is_own_calendar(data: bytes, account: str) -> bool:
    """Whether `write_calendar` wrote this for that account, and no event from elsewhere has been put into it."""
    owner = _owner(account)
    is_marked = f"\n{_OWNER_PROPERTY}:{owner}".encode() in data
    return is_marked and data.count(b"\nBEGIN:VEVENT") <= data.count(f"@{owner}.deskmate".encode())


def _owner(account: str) -> str:
    return hashlib.sha256(account.encode()).hexdigest()[:12]


def _texts(event: Event) -> dict[str, str | None]:
    task = event.task
    texts = {KIND_PROPERTY: event.kind, "URL": task.link, "DESCRIPTION": task.notes}
    if event.kind == "study":
        parts = f"Study: {task.title}", task.course, "hours assumed" if task.assumed else ""
        return texts | {"SUMMARY": " · ".join(filter(None, parts))}
    return texts | {
        "SUMMARY": task.title,
        "LOCATION": task.place,
        FIELD_PROPERTIES["hours"]: None if task.hours is None else f"{round(task.hours, 4)} h",
        FIELD_PROPERTIES["priority"]: task.priority,
        FIELD_PROPERTIES["start"]: due_to_json(task.start),
        FIELD_PROPERTIES["weight"]: _worth(task),
        FIELD_PROPERTIES["repeat"]: task.repeat,
    }


def _worth(task: Task) -> str | None:
    if task.weight is None:
        return task.worth if task.points else None
    return task.worth.replace(show_percent(task.weight), f"{task.weight:g}%", 1)


def _notices(event: Event) -> list[timedelta]:
    """Return how long before an event its alarms go off."""
    if event.kind == "study":
        return [timedelta(minutes=10)]
    if not isinstance(event.start, datetime):
        return [timedelta(hours=6)]  # A whole day begins at midnight, so this is the evening before.
    return [timedelta(days=1), timedelta(hours=1)]


def _guarded(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*'*[=+@-]", value) else value
