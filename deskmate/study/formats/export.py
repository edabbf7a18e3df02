"""Writes tasks for spreadsheets and calendars."""

import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from deskmate.study.planning.planner import Block
from deskmate.study.task import PUBLIC, Task
from deskmate.text import printable

KIND_PROPERTY = "X-DESKMATE-KIND"
"""Says whether an event is a task, an exam or study time, so that an import need not judge by its title."""


def write_csv(tasks: Sequence[Task]) -> bytes:
    """Return a table, behind the byte order mark that Excel needs to read UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, PUBLIC, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows({name: _guarded(value) for name, value in task.public().items()} for task in tasks)
    return text.getvalue().encode("utf-8-sig")


def write_calendar(tasks: Sequence[Task], blocks: Sequence[Block], account: str, now: datetime) -> bytes:
    """Return the open deadlines, the exams and the study blocks. A later export updates the same events."""
    from icalendar import Calendar, Event

    calendar = Calendar({"PRODID": "-//Deskmate//EN", "VERSION": "2.0"})
    owner = hashlib.sha256(account.encode()).hexdigest()[:12]

    def add(uid: str, kind: str, summary: str, task: Task, start: date, end: date) -> None:
        event = Event()
        event.add("UID", f"{uid}@{owner}.deskmate")
        event.add("SEQUENCE", task.version)
        event.add("SUMMARY", printable(summary))
        for name, moment in (("DTSTAMP", now), ("DTSTART", start), ("DTEND", end)):
            event.add(name, moment.astimezone(UTC) if isinstance(moment, datetime) else moment)
        event.add(KIND_PROPERTY, kind)
        if task.place and kind != "study":
            event.add("LOCATION", printable(task.place))
        if task.link:
            event.add("URL", printable(task.link))
        if task.course:
            event.add("CATEGORIES", [printable(task.course)])
        if task.notes:
            event.add("DESCRIPTION", printable(task.notes))
        calendar.add_component(event)

    for task in tasks:
        if task.due and task.is_open:
            span = task.slot or (task.due, task.due + timedelta(not isinstance(task.due, datetime)))
            add(f"task-{task.id}", task.kind, task.title, task, *span)
    numbers: Counter[int] = Counter()
    for block in blocks:
        numbers[block.task.id] += 1
        uid = f"task-{block.task.id}-block-{numbers[block.task.id]}"
        add(uid, "study", f"Study: {block.task.title}", block.task, *block[:2])
    return bytes(calendar.to_ical())


def _guarded(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*'*[=+@-]", value) else value
