"""Looks after the two databases in the home: notices when one is lost or damaged, and keeps dated copies of both.

A copy is a zip file in `backups/`. Copies are numbered, and go by their numbers, since a clock can be wrong.
"""

import json
import os
import re
import sqlite3
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from deskmate.errors import DataLost, DeskmateError
from deskmate.storage import locked, private_folder, retry_if_locked

HOME, TASKS = "deskmate.db", "tasks.db"
WHAT = {TASKS: "your tasks", HOME: "your study times, feeds, reminders and history"}
FORMAT = 1

NEWEST_KEPT = 5
DAYS_KEPT = 14
MAX_BYTES = 200 * 1024**2
"""Past this, the oldest copies go, but never the newest two."""

_NAME = re.compile(r"\d{6}-\d{4}-\d\d-\d\d")


def require_present(path: Path) -> None:
    """Raise DataLost if a database was there and is now gone or empty. SQLite would start a new one, unasked."""
    if _marker(path).exists() and not (path.exists() and path.stat().st_size):
        raise lost(path)


def was_ever_present(path: Path) -> bool:
    """Whether `note_present` has been called for a database."""
    return _marker(path).exists()


def note_present(path: Path, *, present: bool = True) -> None:
    """From now on, miss this database if it goes. Or stop missing it."""
    if present:
        (private_folder(_marker(path).parent) / _marker(path).name).touch(mode=0o600)
    else:
        _marker(path).unlink(missing_ok=True)


def lost(path: Path) -> DataLost:
    """Return the error for a database that is missing or damaged."""
    state = "damaged" if path.exists() else "missing"
    return DataLost(f"{path}, which holds {WHAT.get(path.name, 'the tasks')}, is {state}.")


def is_sound(path: Path, *, may_be_empty: bool = False) -> bool:
    """Whether a database is there, and every page of it is in order."""
    try:
        with closing(connect(path)) as database:
            has_tables = database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            return (bool(has_tables) or may_be_empty) and database.execute("PRAGMA integrity_check(1)").fetchone() == (
                "ok",
            )
    except sqlite3.Error as error:
        if path.exists() and not is_damage(error):
            raise DeskmateError(
                f"{path} cannot be read: {error}. Check its permissions and the disk's space."
            ) from None
        return False


def is_damage(error: BaseException | None) -> bool:
    """Whether SQLite's error means that the file is damaged, and not that it is busy or the disk is full."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def connect(path: Path) -> sqlite3.Connection:
    """Open a database that exists. Nothing is committed unless a transaction says so."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", timeout=30, isolation_level=None, uri=True)


def all_copies(home: Path) -> list[Path]:
    """Return the automatic copies, newest first. The user may keep other files in their folder."""
    return sorted((path for path in home.glob("backups/*.zip") if _NAME.fullmatch(path.stem)), reverse=True)


def holds_a_database(path: Path) -> bool:
    """Whether a zip has one that was sound when it was made."""
    return not _top_level(path).isdisjoint(WHAT)


def keep_daily(home: Path, now: datetime) -> None:
    """Make a copy if none has been made today. A failure waits for the next try."""
    if not any(path.stem.endswith(str(now.date())) for path in all_copies(home)[:1]):
        with suppress(OSError, sqlite3.Error, DeskmateError):
            keep(home, now)


def keep(
    home: Path, now: datetime, opened: Mapping[str, sqlite3.Connection] = {}, more: Mapping[str, Path] = {}
) -> None:
    """Make a copy of each database that is sound, from a connection if it is `opened`, and of `more` files."""
    with locked(home / "locks" / "backups"), snapshots(home, opened) as files:
        if files:
            number = max((int(path.stem.partition("-")[0]) for path in all_copies(home)), default=0) + 1
            write_zip(private_folder(home / "backups") / f"{number:06}-{now.date()}.zip", {**files, **more}, now)
            _make_room(home)


@contextmanager
def snapshots(home: Path, opened: Mapping[str, sqlite3.Connection] = {}) -> Iterator[dict[str, Path]]:
    """Give a block each sound database as it is now, in a scratch folder. Others may go on writing meanwhile."""
    with TemporaryDirectory(dir=private_folder(home), prefix=".copy") as scratch:
        files = {}
        for name in WHAT:
            if name in opened or (home / name).exists():
                try:
                    with closing(connect(home / name)) if name not in opened else nullcontext(opened[name]) as source:
                        _copy(source, Path(scratch, name))
                except sqlite3.Error as error:
                    if not is_damage(error):
                        raise
                if is_sound(Path(scratch, name)):
                    files[name] = Path(scratch, name)
        yield files


def write_zip(path: Path, files: Mapping[str, Path], now: datetime) -> None:
    """Write a copy in one step, for its owner's eyes alone."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.touch(mode=0o600)
        with zipfile.ZipFile(
            unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.writestr("about.json", json.dumps({"format": FORMAT, "at": now.isoformat()}))
            for name, file in files.items():
                archive.write(file, name)
        retry_if_locked(lambda: os.replace(unfinished, path))
    finally:
        unfinished.unlink(missing_ok=True)


def _copy(source: sqlite3.Connection, target: Path) -> None:
    with closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # So that it is one file.


def _make_room(home: Path) -> None:
    """Keep the newest few, the last of each of the last days of use, and any that holds what no newer one does."""
    days: set[str] = set()
    held: set[str] = set()
    total = 0
    for place, path in enumerate(all_copies(home)):
        day, contents = path.stem.partition("-")[2], _top_level(path)
        is_wanted = place < NEWEST_KEPT or (day not in days and len(days) < DAYS_KEPT)
        total += path.stat().st_size if is_wanted else 0
        if contents <= held and (not is_wanted or (place >= 2 and total > MAX_BYTES)):
            path.unlink()
        days.add(day)
        held |= contents


def _top_level(path: Path) -> set[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name.partition("/")[0] for name in archive.namelist()}
    except zipfile.BadZipFile:
        return set()


def _marker(path: Path) -> Path:
    return path.parent / "backups" / f".had-{path.name}"
