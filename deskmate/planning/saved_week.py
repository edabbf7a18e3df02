"""The user's week as it is stored: study times, limits, busy and extra time, and copies of calendars."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from deskmate.desk import Desk
from deskmate.desk.rows import LAST_ID, save_rows

Saved = dict[str, Any]

_STUDY_TIMES = ("week", "max_hours", "days_early")


def load(desk: Desk) -> Saved:
    """Return the study times that are set, and `busy`, `extra`, `left_out`, `calendars` and `last_id`."""
    database = desk.database
    copies = database.rows("calendar_copy")
    calendars = [each | {"calendar": copies[key]} for key, each in database.rows("calendar").items() if key in copies]
    desk.exposure.has_read_outside_text |= bool(calendars)
    return database.rows("study_times") | {
        "busy": list(database.rows("busy").values()),
        "extra": list(database.rows("extra_time").values()),
        "left_out": list(database.rows("left_out").values()),
        "calendars": calendars,
        "last_id": database.get(LAST_ID, "busy") or 0,
    }


@contextmanager
def changing(desk: Desk) -> Iterator[Saved]:
    """Load the week to `save` it again. Other commands wait meanwhile, so that none loses another's entry."""
    with desk.lock():
        yield load(desk)


def save(desk: Desk, saved: Saved, name: str, remark: str, verb: str = "save") -> str:
    """Store what has changed, as part of the turn. A calendar's text has a row of its own, which a sync renews."""
    calendars = {str(each["id"]): each for each in saved["calendars"]}
    rows = {
        "study_times": {part: saved[part] for part in _STUDY_TIMES if saved.get(part)},
        "busy": {str(entry["id"]): entry for entry in saved["busy"]},
        "extra_time": {str(entry["id"]): entry for entry in saved["extra"]},
        "left_out": {str(row["id"]): row for row in saved["left_out"]},
        "calendar": {
            key: {part: each[part] for part in ("id", "name", "path", "address")} for key, each in calendars.items()
        },
        "calendar_copy": {key: each["calendar"] for key, each in calendars.items()},
        LAST_ID: {"busy": saved["last_id"]},
    }
    return save_rows(desk, rows, name, remark, verb)


def new_id(saved: Saved) -> int:
    """Return the id for a new entry or calendar. That of a removed one is not used again."""
    saved["last_id"] += 1
    return int(saved["last_id"])
