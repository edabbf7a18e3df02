"""`backup` and `restore`. A backup is like an automatic copy (copies.py), with the user's settings and own files."""

import json
import os
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from deskmate import copies
from deskmate.advice import Advice
from deskmate.copies import HOME, TASKS
from deskmate.desk import Desk, database
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.redaction import secrets_in
from deskmate.settings import BUILT_IN_USER
from deskmate.storage import private_folder, retry_if_locked, write_private
from deskmate.tasks import builtin
from deskmate.tasks.task import show_due
from deskmate.text import count, first

MAX_BYTES = 4 * 1024**3
REPLACED_KEPT = 10

_SETTINGS = "settings.json"
_PORTABLE_SETTING = re.compile(
    r"API_(BASE_URL|USERNAME|TIMEOUT)|DESKMATE_(PROVIDER|MODEL_SIZE)|(GEMINI|OLLAMA|OPENAI)_MODEL|OLLAMA_CONTEXT_LENGTH"
)
_MEMBER = re.compile(rf"{HOME}|{TASKS}|{_SETTINGS}|personas\.md|tools/\w[\w -]*\.py")
_OF_THIS_COMPUTER = ("sent", "sync", "calendar_file", "last_turn", "allowed")
_COUNTED = {
    "busy": "busy time",
    "calendar": "timetable",
    "pin": "pin",
    "feed": "feed",
    "reminder": "reminder",
    "memory": "fact",
}


def back_up(desk: Desk, path: Path) -> None:
    """Write all that is needed on another computer to a private file. No key or password goes in it."""
    home = desk.settings.home
    desk.database.keys("feed")  # An earlier release's files are taken in first.
    if path.is_dir() or not path.parent.is_dir():
        raise InvalidInput("Name a file, such as deskmate.zip, in a folder that exists.")
    with copies.snapshots(home) as files, TemporaryDirectory(dir=home, prefix=".backup") as scratch:
        for name in copies.WHAT:
            if name not in files and (copies.was_ever_present(home / name) or (home / name).exists()):
                raise copies.lost(home / name)
        _leave_out_what_must_stay(files)
        remarks = _add_own_files(desk, files, Path(scratch))
        contents = ", ".join(_contents(files)) or "nothing yet"
        if desk.policy.dry_run:
            desk.report("planned", [f"Would write {path.name}: {contents}"])
            return
        if path.exists():
            desk.require_approval(f"Replace {path.name}?", f"The new backup holds {contents}.")
        copies.write_zip(path, files, desk.now)
    desk.output.note(f"Wrote {path.name}: {contents}.")
    if address := desk.settings.get("API_BASE_URL"):
        remarks.append(f"The tasks at {address} stay on that server.")
    desk.remark(
        [*remarks, "Your saved keys and passwords are left out. Keep it private: it has your feeds' addresses."]
    )


def restore(desk: Desk, path: Path | None = None) -> None:
    """Bring back a backup or, with none, the newest automatic copy. What that replaces is kept."""
    home, broken = desk.settings.home, _broken(desk.settings.home)
    wanted = broken if path is None and broken else None  # A database that is sound is newer than any copy of it.
    path = path or _newest_copy(home, broken)
    with _unpacked(path, home) as (made, files):
        files = {name: file for name, file in files.items() if wanted is None or name in wanted}
        contents, day = _contents(files), show_due(made.astimezone(desk.now.tzinfo))
        lines = [f"It holds {', '.join(contents) or 'nothing'}.", *_changes_since(desk, made, files, broken)]
        if desk.policy.dry_run:
            desk.report("planned", [f"Would restore the copy of {day}"], "\n".join(lines))
            return
        desk.require_approval(f"Restore the copy of {day}?", "\n".join([*lines, "What it replaces is kept."]))
        with _replacing(desk, [name for name in files if name != _SETTINGS], broken):
            for name, file in files.items():
                if name in copies.WHAT and name not in broken and (home / name).exists():
                    _carry_over_what_must_stay(name, home / name, file)
                _put_in_place(desk, name, file, is_sound=name not in broken)
    desk.report("done", [f"Restored the copy of {day}: {', '.join(contents) or 'nothing'}"])
    if TASKS in files and HOME not in files and HOME not in broken:
        _forget_reminders_of_lost_tasks(desk)
    if _SETTINGS in files:
        desk.output.note("A backup has no key, password or phone. A new computer needs those, and your folder.")
    if TASKS in files and (names := _accounts_without_a_password(home / TASKS)):
        advice = Advice("command", "To give each one", "users passwd NAME")
        desk.output.note(f"These accounts have no password now: {', '.join(first(names, 20))}.", advice)


def kept_copies(desk: Desk) -> dict[Path, str]:
    """Return the automatic copies and what restores have replaced, newest first, each with its time in words."""
    home = desk.settings.home
    paths = [*copies.all_copies(home), *filter(copies.holds_a_database, home.glob("backups/replaced-*.zip"))]
    times = {path: at.astimezone(desk.now.tzinfo) for path in paths if (at := made_at(path))}
    return {
        path: show_due(times[path]) + (", before a restore" if path.name.startswith("replaced") else "")
        for path in sorted(times, key=times.__getitem__, reverse=True)
    }


def made_at(file: Path | BinaryIO) -> datetime | None:
    """Return when a backup or a copy was made, or None if the file is neither."""
    faults = OSError, zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError
    with suppress(*faults), zipfile.ZipFile(file) as archive, archive.open("about.json") as about:
        return datetime.fromisoformat(json.loads(about.read(1_000))["at"])
    return None


def start_afresh(desk: Desk) -> None:
    """Go on with an empty database in place of one that is missing or damaged."""
    home = desk.settings.home
    broken = _broken(home)
    if not broken:
        raise InvalidInput("No database is missing or damaged, so nothing was changed.")
    what = " and ".join(copies.WHAT[name] for name in broken)
    if desk.policy.dry_run:
        desk.report("planned", [f"Would start without {what}"])
        return
    desk.require_approval("Start afresh?", f"Deskmate then has none of {what}. The copies stay.")
    with _replacing(desk, broken, broken):
        for name in broken:
            _remove(home / name)
            copies.note_present(home / name, present=False)
    desk.report("done", [f"Started afresh, without {what}"])
    if HOME not in broken:
        _forget_reminders_of_lost_tasks(desk)


def _leave_out_what_must_stay(files: dict[str, Path]) -> None:
    statements = {
        TASKS: "UPDATE users SET password_hash = ''",
        HOME: f"DELETE FROM rows WHERE kind IN {_OF_THIS_COMPUTER}",
    }
    for name, file in files.items():
        with closing(copies.connect(file)) as db:
            db.executescript(f"{statements[name]}; VACUUM")  # Or the old bytes would still be in the file.


def _carry_over_what_must_stay(name: str, present: Path, restored: Path) -> None:
    """What a backup leaves out stays as it is on this computer."""
    statements = {
        TASKS: "UPDATE users SET password_hash = coalesce("
        "(SELECT password_hash FROM present.users AS now WHERE now.name = users.name), password_hash)",
        HOME: f"DELETE FROM rows WHERE kind IN {_OF_THIS_COMPUTER};"
        f"INSERT INTO rows SELECT * FROM present.rows WHERE kind IN {_OF_THIS_COMPUTER}",
    }
    with closing(copies.connect(restored)) as db:
        db.execute("ATTACH ? AS present", (str(present),))
        db.executescript(statements[name])


def _accounts_without_a_password(path: Path) -> list[str]:
    with closing(copies.connect(path)) as db:
        found = db.execute("SELECT name FROM users WHERE password_hash = '' AND name != ?", (BUILT_IN_USER,))
        return [name for (name,) in found]


def _add_own_files(desk: Desk, files: dict[str, Path], scratch: Path) -> list[str]:
    """Add the settings, personas and tools, and return a remark on each that is left out."""
    home, remarks = desk.settings.home, []
    settings = {name: value for name, value in desk.settings.values.items() if _PORTABLE_SETTING.fullmatch(name)}
    files[_SETTINGS] = scratch / _SETTINGS
    files[_SETTINGS].write_text(
        json.dumps({name: value for name, value in settings.items() if value and not secrets_in(value)})
    )
    for path in (*home.glob("personas.md"), *sorted(home.glob("tools/*.py"))):
        name = path.relative_to(home).as_posix()
        if not _MEMBER.fullmatch(name) or secrets_in(path.read_text("utf-8", errors="replace")):
            remarks.append(f"Left out {name}, which holds a secret or has an unusual name. Copy it yourself.")
        else:
            files[name] = path
    if (home / "mcp.json").exists():
        remarks.append("Left out mcp.json, which may hold keys. Copy it yourself.")
    if any(name.startswith("tools/") for name in files):
        remarks.append("Your own tools are copied as they are written. Check that you put no password in them.")
    return remarks


def _contents(files: dict[str, Path]) -> list[str]:
    found = []
    if TASKS in files:
        found.append(count(_number(files[TASKS], "SELECT count(*) FROM tasks WHERE NOT deleted"), "task"))
    if HOME in files:
        query = "SELECT count(*) FROM rows WHERE kind = ?"
        found += ["your study times"] if _number(files[HOME], query, "study_times") else []
        found += [
            count(number, noun) for kind, noun in _COUNTED.items() if (number := _number(files[HOME], query, kind))
        ]
        found.append(f"{count(_number(files[HOME], 'SELECT count(*) FROM turns'), 'turn')} of history")
    settings = json.loads(files[_SETTINGS].read_bytes()) if _SETTINGS in files else {}
    own = [name for name in files if name not in (TASKS, HOME, _SETTINGS)]
    return [*found, *(f"{name}={value}" for name, value in settings.items()), *own]


def _number(path: Path, query: str, *values: str) -> int:
    with closing(copies.connect(path)) as db:
        return int(db.execute(query, values).fetchone()[0])


def _broken(home: Path) -> list[str]:
    known = [name for name in copies.WHAT if copies.was_ever_present(home / name) or (home / name).exists()]
    return [name for name in known if not copies.is_sound(home / name)]


def _newest_copy(home: Path, broken: list[str]) -> Path:
    if broken:  # The server makes a copy as it ends. That may save lost tasks, but would otherwise be the present.
        builtin.stop(home)
    for path in copies.all_copies(home):
        try:
            with _unpacked(path, home) as (_, files):
                if not broken or files.keys() & set(broken):
                    return path
        except InvalidInput:  # That copy is damaged too.
            continue
    advice = [Advice("start afresh")] if broken else []
    raise DeskmateError("There is no automatic copy to bring back. Restore a backup's file, if you have one.", *advice)


@contextmanager
def _unpacked(path: Path, home: Path) -> Iterator[tuple[datetime, dict[str, Path]]]:
    """Give a block a copy's time and its files, which have been checked."""
    with TemporaryDirectory(dir=private_folder(home), prefix=".restore") as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise InvalidInput(f"{path.name} holds over {MAX_BYTES // 1024**3} GB. Choose a backup.")
                about = json.loads(archive.read("about.json"))
                made, is_newer = datetime.fromisoformat(about["at"]), about["format"] > copies.FORMAT
                names = filter(_MEMBER.fullmatch, archive.namelist())
                files = {name: Path(archive.extract(name, scratch)) for name in names}
            is_newer = is_newer or (HOME in files and _number(files[HOME], "PRAGMA user_version") > database.FORMAT)
            if is_newer:
                raise InvalidInput(f"{path.name} was written by a newer Deskmate. Upgrade Deskmate to open it.")
            if not all(copies.is_sound(files[name]) for name in files.keys() & copies.WHAT.keys()):
                raise zipfile.BadZipFile
            if not _contents(files):
                raise InvalidInput(f"{path.name} holds nothing that is sound enough to restore. Choose another.")
        except (
            zipfile.BadZipFile,
            zlib.error,
            sqlite3.DatabaseError,
            LookupError,
            TypeError,
            AttributeError,
            EOFError,
        ):
            raise _no_backup(path) from None
        except (ValueError, RuntimeError) as error:
            raise (error if isinstance(error, InvalidInput) else _no_backup(path)) from None
        yield made, files


def _no_backup(path: Path) -> InvalidInput:
    return InvalidInput(
        f"{path.name} is not a backup of Deskmate's, or is damaged. If it is a list of tasks, import it."
    )


def _changes_since(desk: Desk, made: datetime, files: dict[str, Path], broken: list[str]) -> list[str]:
    if HOME in broken:
        return []
    later = [turn for turn in desk.journal.turns() if turn.at > made.timestamp() and turn.can_be_undone]
    if HOME not in files:
        later = [turn for turn in later if any(step.kind == "tasks" for step in desk.journal.steps(turn.id))]
    lines = [f"  {line}" for turn in reversed(later) for line in turn.summary]
    return ["These changes came later, and are not in it:", *first(lines, 20)] if lines else []


@contextmanager
def _replacing(desk: Desk, names: list[str], broken: list[str]) -> Iterator[None]:
    """Keep what a block is about to replace, and keep other processes and the built-in server away meanwhile."""
    home = desk.settings.home
    with desk.lock(), builtin.stopped(home), copies.snapshots(home) as sound:
        kept = {name: sound.get(name, home / name) for name in names if (home / name).exists() and name not in broken}
        kept |= {
            f"damaged/{path.name}": path
            for name in names
            if name in broken
            for path in home.glob(f"{name}*")
            if path.suffix != ".lock"
        }
        earlier = sorted((home / "backups").glob("replaced-*.zip"))
        number = int(earlier[-1].stem.split("-")[1]) + 1 if earlier else 1
        place = private_folder(home / "backups") / f"replaced-{number:06}-{desk.now.date()}.zip"
        if kept:
            copies.write_zip(place, kept, desk.now)
            if copies.holds_a_database(place):
                desk.output.note("What is replaced is kept.", Advice("restore file", place))
            else:
                desk.output.note(f"What is replaced is kept in {place}")
            for old in earlier[: 1 - REPLACED_KEPT]:
                old.unlink()
        yield


def _put_in_place(desk: Desk, name: str, file: Path, *, is_sound: bool) -> None:
    target = desk.settings.home / name
    if name == _SETTINGS:
        for setting, value in json.loads(file.read_bytes()).items():
            if (
                _PORTABLE_SETTING.fullmatch(setting)
                and re.fullmatch(r"[\w.:/@+-]+", str(value))
                and not desk.settings.get(setting)
            ):
                desk.settings.save(setting, value)
    elif name not in copies.WHAT:
        write_private(target, file.read_bytes())
    else:
        if is_sound and target.exists():  # A server that was started by hand may have it open.
            with closing(copies.connect(file)) as source, closing(copies.connect(target)) as db:
                source.backup(db)
        else:
            _remove(target)
            file.chmod(0o600)
            retry_if_locked(lambda: os.replace(file, target))
        copies.note_present(target)


def _remove(path: Path) -> None:
    """SQLite would apply a log that was left behind to the next database of that name."""
    for ending in ("-wal", "-shm", "-journal", ""):
        retry_if_locked(partial(Path(f"{path}{ending}").unlink, missing_ok=True))


def _forget_reminders_of_lost_tasks(desk: Desk) -> None:
    """A new task may get the id of one that was lost, and must not get its reminders too."""
    if desk.settings.get("API_BASE_URL"):
        return
    on_tasks = {key: each["task"] for key, each in desk.database.rows("reminder").items() if each.get("task")}
    present = desk.client.by_id(on_tasks.values(), include_deleted=True)
    for key in (key for key, task in on_tasks.items() if task not in present):
        desk.database.put("reminder", key, None)
        desk.output.note(f"Reminder #{key} is gone with its task.")
