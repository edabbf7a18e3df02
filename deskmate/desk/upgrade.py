"""Takes the JSON files and the journal of releases up to 0.2 into the home's database."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import date, datetime, time
from functools import cache
from pathlib import Path
from typing import Any, NotRequired

from typing_extensions import TypedDict

from deskmate import copies
from deskmate.errors import DeskmateError

Json = dict[str, Any]
Rows = dict[tuple[str, str], Any]

_NEWEST_JOURNAL = 4
_RECORDS = {
    "plan.json": ("plan", ""),
    "sent.json": ("sent", ""),
    "last_turn.json": ("last_turn", ""),
    "sync/calendar_events.json": ("calendar_events", ""),
    "sync/last.json": ("sync", "last"),
    "sync/scheduled.json": ("sync", "scheduled"),
    "sync/delivery.json": ("sync", "delivery"),
}
"""Deskmate's own records, each with its row. One that is damaged is made anew, as it always was."""
_LOCKS = ("journal", "availability", "courses", "wishes", "plan", "calendar", "import", "sent")


class _Busy(TypedDict):
    id: int
    title: str
    first: date
    last: date | None
    start: int
    end: int
    weekdays: list[int]
    weeks: int


class _Calendar(TypedDict):
    name: str
    calendar: str
    id: NotRequired[int]
    path: NotRequired[str | None]
    address: NotRequired[str | None]


class _Availability(TypedDict, total=False):
    week: list[list[tuple[int, int]]]
    max_hours: float | None
    days_early: int
    busy: list[_Busy]
    calendars: list[_Calendar]
    timetable: _Calendar | None
    last_id: int


class _Reminder(TypedDict):
    id: int
    at: datetime | None
    lead: dict[str, int | str] | None


class _Reminders(TypedDict, total=False):
    asked: list[_Reminder]
    chosen: dict[str, time | None]
    quiet: tuple[time, time] | None
    last_id: int


class _CalendarFile(TypedDict, total=False):
    path: str
    deadlines_only: bool


_SHAPES: dict[str, tuple[int, Any]] = {
    "availability.json": (2, _Availability),
    "reminders.json": (1, _Reminders),
    "feeds.json": (1, dict[str, list[str]]),
    "courses.json": (1, dict[str, dict[str, str]]),
    "calendar.json": (1, _CalendarFile),
}
"""The files that hold what the user has said, each with its last version."""


def old_files(home: Path) -> list[Path]:
    """Return those that are there."""
    named = (home / name for name in ("journal.db", *_SHAPES, *_RECORDS, "sync/health.json"))
    return [*(path for path in named if path.exists()), *home.glob("conversations/*.json")]


def remove_old_files(home: Path) -> None:
    """Tidy up, once the database and a copy of them are in place."""
    for path in (*old_files(home), *(home / f"{name}.lock" for name in _LOCKS), *home.glob("sync/*lock")):
        with suppress(OSError):  # On Windows, an older Deskmate may still have it open.
            path.unlink()
    with suppress(OSError):
        (home / "conversations").rmdir()


def take_in(home: Path, db: sqlite3.Connection) -> None:
    """Fill a new database. The old files are only read."""
    rows: Rows = {}
    for name in _SHAPES:
        if (home / name).exists():
            rows |= _rows(name, _checked(home / name))
    rows |= dict(_records(home))
    if plan := rows.get(("plan", "")):  # It named its home, and would not count in another after a restore.
        plan["basis"] = str(plan.get("basis")).replace(f" {home} ", " ")
    db.execute("BEGIN")
    db.executemany("INSERT INTO rows VALUES (?, ?, ?)", [(*row, json.dumps(value)) for row, value in rows.items()])
    if (home / "journal.db").exists():
        try:
            _take_in_the_journal(home, db)
        except (sqlite3.DatabaseError, ValueError, LookupError, TypeError) as error:
            if isinstance(error, sqlite3.OperationalError):  # The disk is full, or the file is busy.
                raise
            raise _damaged(home / "journal.db", "it cannot be read") from None
    db.execute("COMMIT")


def _checked(path: Path) -> Json:
    from pydantic import TypeAdapter, ValidationError

    newest, shape = _SHAPES[path.name]
    try:
        content: Json = json.loads(path.read_bytes())
        if content.pop("format") > newest:
            raise DeskmateError(f"{path} was written by a newer Deskmate. Upgrade Deskmate to open it.")
        TypeAdapter(shape).validate_json(json.dumps(content), strict=True)
        _rows(path.name, content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise _damaged(path, f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].lower()}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _damaged(path, "it is cut off, or is not Deskmate's") from None
    return content


def _damaged(path: Path, reason: str) -> DeskmateError:
    return DeskmateError(f"{path} is damaged ({reason}). Mend it, or move it away to go on without what it holds.")


def _rows(name: str, saved: Json) -> Rows:
    """Return the rows that stand for one of the files in `_SHAPES`."""
    rows: Rows = {}
    if name == "availability.json":
        last_id, calendars = saved.get("last_id", 0), saved.get("calendars", [])
        if saved.get("timetable"):  # Version 1 kept one calendar, and not where it came from.
            last_id += 1
            calendars = [*calendars, {"id": last_id, **saved["timetable"]}]
        rows |= {("study_times", part): saved.get(part) or None for part in ("week", "max_hours", "days_early")}
        rows |= {("busy", str(entry["id"])): entry for entry in saved.get("busy", [])}
        for each in calendars:
            rows["calendar", str(each["id"])] = {part: each.get(part) for part in ("id", "name", "path", "address")}
            rows["calendar_copy", str(each["id"])] = each["calendar"]
        rows["last_id", "busy"] = last_id
    elif name == "reminders.json":
        rows |= {("reminder", str(each["id"])): each for each in saved.get("asked", [])}
        rows |= {("reminder_time", part): clock or "off" for part, clock in saved.get("chosen", {}).items()}
        rows |= {("reminder_time", "quiet"): saved.get("quiet"), ("last_id", "reminder"): saved.get("last_id")}
    elif name == "feeds.json":
        rows |= {("feed", hashlib.sha256(url.encode()).hexdigest()[:16]): url for url in saved.get("feeds", [])}
    elif name == "courses.json":
        rows |= {("course_name", old): new for old, new in saved.get("names", {}).items()}
    elif saved.get("path"):
        rows["calendar_file", ""] = {part: value for part, value in saved.items() if part != "format"}
    return {row: value for row, value in rows.items() if value is not None}


def _records(home: Path) -> Iterator[tuple[tuple[str, str], Any]]:
    def read(path: Path) -> Json:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            content: Json = json.loads(path.read_bytes())
            del content["format"]
            return content
        return {}

    def has_good_times(record: Any) -> bool:
        with suppress(ValueError, TypeError, AttributeError):
            times = [datetime.fromisoformat(record[part]) for part in ("at", "succeeded") if part in record]
            return all(each.tzinfo for each in times) and isinstance(record.get("failed_tries", 0), int)
        return False

    yield from (
        (row, saved) for name, row in _RECORDS.items() if (saved := read(home / name)) and has_good_times(saved)
    )
    sources = read(home / "sync/health.json").get("sources")
    for origin, record in sources.items() if isinstance(sources, dict) else ():
        if has_good_times(record):
            yield ("feed_health", origin), record
    for path in sorted(home.glob("conversations/*.json"), key=lambda path: path.stat().st_mtime_ns):
        yield ("conversation", path.stem), read(path)


def _take_in_the_journal(home: Path, db: sqlite3.Connection) -> None:
    with closing(copies.connect(home / "journal.db")) as old:
        if old.execute("PRAGMA user_version").fetchone()[0] > _NEWEST_JOURNAL:
            raise DeskmateError(f"{home / 'journal.db'} was written by a newer Deskmate. Upgrade Deskmate to open it.")
        tables = {name for (name,) in old.execute("SELECT name FROM sqlite_master")}

        def table(name: str) -> list[Any]:
            return old.execute(f"SELECT * FROM {name}").fetchall() if name in tables else []

        automatic, undos = {turn for (turn,) in table("automatic")}, {key: rest for key, *rest in table("undos")}
        db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", [(*row, row[0] in automatic) for row in table("turns")])
        for number, turn, key, kind, place, state, summary, intent, outcome in table("steps"):
            if kind == "write" and (edits := _as_edits_of_rows(home, json.loads(intent), state)):
                kind, intent = "rows", json.dumps(edits)
            took_back, reasons = undos.get(key, (state in ("undone", "left"), "[]"))
            row = (number, turn, key, kind, place, state, took_back, reasons, summary, intent, outcome)
            db.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            if (kind, place, state) == ("tasks", "the built-in server", "done"):
                copies.note_present(home / copies.TASKS)
    _versions.cache_clear()


def _as_edits_of_rows(home: Path, write: Json, state: str) -> Json | None:
    """Return the intent for a step that wrote one of the files in `_SHAPES`. Undo kept each version in the trash."""
    name = write["path"].replace("\\", "/").rpartition("/")[2]
    if name not in _SHAPES or write["name"].endswith(name):  # A file of the user's own goes by its name.
        return None
    versions = _versions(home, name)
    if write["old"] not in versions or write["new"] not in versions:
        return {"name": write["name"], "edits": [] if state == "started" else None}
    old, new = versions[write["old"]], versions[write["new"]]
    edits = [[*row, old.get(row), new.get(row)] for row in old | new if old.get(row) != new.get(row)]
    return {"name": write["name"], "edits": edits}


@cache
def _versions(home: Path, name: str) -> dict[str | None, Rows]:
    found: dict[str | None, Rows] = {None: {}}
    for path in (home / name, *home.glob(f"trash/*/{name}"), *home.glob(f"trash/*/undone-*/{name}")):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            data = path.read_bytes()
            found[hashlib.sha256(data).hexdigest()] = _rows(name, json.loads(data))
    return found
