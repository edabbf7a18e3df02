"""Writes tasks for spreadsheets and calendars."""

import csv
import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from deskmate.study.formats.calendar_events import Event, Revision
from deskmate.study.task import PUBLIC, Task, due_to_json
from deskmate.text import printable

KIND_PROPERTY = "X-DESKMATE-KIND"
"""Says whether an event is a task, an exam, a repeat or study time, so that an import need not judge by its title."""
FIELD_PROPERTIES = {name: f"X-DESKMATE-{name.upper()}" for name in ("hours", "priority", "start", "weight", "repeat")}
"""The fields that only Deskmate reads back."""
_OWNER_PROPERTY = "X-DESKMATE-OWNER"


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
        return texts | {"SUMMARY": f"Study: {task.title}"}
    return texts | {
        "SUMMARY": task.title,
        "LOCATION": task.place,
        FIELD_PROPERTIES["hours"]: None if task.hours is None else f"{round(task.hours, 4)} h",
        FIELD_PROPERTIES["priority"]: task.priority,
        FIELD_PROPERTIES["start"]: due_to_json(task.start),
        FIELD_PROPERTIES["weight"]: None if task.weight is None else f"{task.weight:g}%",
        FIELD_PROPERTIES["repeat"]: task.repeat,
    }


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
