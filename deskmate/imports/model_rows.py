"""Reads the rows that a model has made of a file that is no list. The model finds them, and code reads their values."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.imports.found import Found
from deskmate.imports.table import TableOptions, read_tables
from deskmate.language.busy import parse_busy
from deskmate.language.busy_time import BusyTime
from deskmate.text import clip, shorten

_FIELDS = ("title", "due", "course", "kind", "weight", "hours", "place")
"""None holds a link or free text, so the user sees all that a misled model could write."""

FORM = (
    f'rows has a line for each deadline or exam: "{" | ".join(_FIELDS)}", as in '
    '"Essay | 9 Feb 2027 17:00 | HIST 210 | | 30%" or "Midterm | 1 Mar 2027 14:00-16:00 | HIST 210 | exam". '
    "Leave empty what the file does not say. "
    'classes has a line for each weekly class, which is no task: "title | when", as in '
    '"HIST 210 lecture | every Monday and Wednesday 4pm to 5:30pm from 1 Feb 2027 until 9 Apr 2027". '
    "Keep the file's own titles, write days and times in English, and never invent a date."
)


def read_rows(rows: Sequence[str], origin: str, known_as: str, now: datetime) -> Found:
    """Return the tasks. Each is keyed by its deadline, since a second reading may word its title differently."""
    found = Found(origin)
    table = []
    for row in rows:
        cells = [cell.strip() for cell in row.strip().strip("|").split("|")]
        if any(cells[len(_FIELDS) :]):
            found.skip(f'"{shorten(row, 60)}"', "the model gave it too many parts")
        elif any(cells) and tuple(cells[:2]) != _FIELDS[:2]:
            table.append(cells)
    if not table:
        return found
    text = io.StringIO()
    csv.writer(text).writerows([_FIELDS, *table])
    try:
        read = read_tables([("", text.getvalue())], origin, TableOptions({name: name for name in _FIELDS}), now)
    except InvalidInput as error:
        raise InvalidInput(f"The model's rows cannot be used. {error.problem}", for_model=FORM) from None
    seen = Counter[str]()
    for entry in read.entries:
        due = entry.fields.get("due") or ""
        seen[due] += 1
        found.entries.append(replace(entry, key=due and f"{known_as} {due} {seen[due]}"))
    found.skipped += read.skipped
    found.remarks += [line for line in read.remarks if not line.startswith("Columns used")]
    return found


def read_class(line: str, now: datetime) -> list[BusyTime]:
    """Return the busy time of one line. Its title is kept apart, as a room's number could pass for a time."""
    title, _, when = line.rpartition("|")
    return [replace(entry, title=clip(title, 200) or entry.title) for entry in parse_busy(when.strip(), now)]
