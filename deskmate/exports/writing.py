"""Exports the tasks to a file, and keeps one calendar file current."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.rows import save_rows
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.exports.formats import Ledger, deadline_events, is_own_calendar, write_calendar, write_csv
from deskmate.files import disk
from deskmate.files.documents import MAX_TEXT_BYTES
from deskmate.files.drives import absent, drive_identity
from deskmate.files.names import check_new_name
from deskmate.files.writing import FileWrite, sha256
from deskmate.grades import letters
from deskmate.imports.task_json import write_backup
from deskmate.planning.planner import TERM_DAYS
from deskmate.planning.schedule import current_plan
from deskmate.tasks.task import MAX_BATCH, Task
from deskmate.text import count

SUFFIXES = (".json", ".csv", ".ics")


def calendar_contents(desk: Desk, tasks: Sequence[Task], deadlines_only: bool) -> tuple[bytes, str]:
    """Return the calendar, and a few words on what it holds."""
    events = deadline_events(tasks, desk.now)
    what = count(len(events), "deadline")
    blocks = [] if deadlines_only else current_plan(desk, TERM_DAYS).blocks
    with desk.lock():  # The ledger is apart from the user's choice of file, because undo must not take a SEQUENCE back.
        ledger = Ledger.from_json(desk.database.get("calendar_events") or {})
        if not deadlines_only:
            events += ledger.block_events(blocks, desk.now)
            what += f", {count(len(blocks), 'study block')}"
        ledger.revise(events, desk.now)
        if not desk.policy.dry_run:
            desk.database.put("calendar_events", "", vars(ledger))
    return write_calendar(events, ledger.revisions, _account(desk)), what


def start_keeping_current(desk: Desk, path: Path, deadlines_only: bool) -> None:
    """Have `refresh` rewrite this file from now on, in place of any other."""
    choice = {"path": str(path), "deadlines_only": deadlines_only, **drive_identity([str(path)], ())}
    if choice != _choice(desk):
        save_rows(desk, {"calendar_file": {"": choice}}, "your calendar file", f": each sync keeps {path} current")


def stop_keeping_current(desk: Desk) -> None:
    """Leave the calendar file as it is from now on."""
    if path := _choice(desk).get("path"):
        save_rows(desk, {"calendar_file": {}}, "your calendar file", f": {path} is no longer kept current")
    else:
        desk.output.note("No calendar file is being kept current.")


def refresh_calendar_file(desk: Desk) -> None:
    """Rewrite the named file, if there is one and it is out of date. That is no turn, and leaves no history."""
    choice = _choice(desk)
    if not choice or desk.policy.read_only:
        return
    path = Path(choice["path"])
    with desk.lock():
        try:
            old = _own_content(desk, path, choice)
            tasks = sorted(desk.client.all(), key=lambda task: task.id)
            new, what = calendar_contents(desk, tasks, choice["deadlines_only"])
            if new == old:
                return
            if not desk.policy.dry_run:
                disk.write(path, new, uuid.uuid4().hex, private=False, replacing=None if old is None else sha256(old))
        except OSError as error:
            raise _not_updated(path, disk.explain(error).rstrip(".")) from None
    desk.output.note(f"{'Would update' if desk.policy.dry_run else 'Updated'} {path} ({what}).")


def _choice(desk: Desk) -> dict[str, Any]:
    return desk.database.get("calendar_file") or {}


def _own_content(desk: Desk, path: Path, choice: dict[str, Any]) -> bytes | None:
    """Return what the file holds, or None if it is gone. Raise DeskmateError if it must not be written."""
    if folder := absent(choice) or (not path.parent.is_dir() and path.parent):
        raise _not_updated(path, f"{folder} is not there. Plug in its drive, or put it back")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise _not_updated(path, "something else has taken its place. Move that away")
    if not path.exists():
        return None
    if not is_own_calendar(old := path.read_bytes(), _account(desk)):
        raise _not_updated(path, "it is no longer Deskmate's calendar of these tasks. Move it away")
    if not path.stat().st_mode & 0o200:
        raise _not_updated(path, "it is read-only. Unlock it")
    return old


def _not_updated(path: Path, reason: str) -> DeskmateError:
    return DeskmateError(f"{path} was not updated: {reason}.", Advice("stop calendar file"))


def export_in_workspace(desk: Desk, text: str, deadlines_only: bool = False) -> str:
    """Export to a path that a model gave, making its folders as needed."""
    workspace = desk.workspace()
    path = workspace.locate(text).resolve()
    desk.record_target(text, [str(path)])
    name = workspace.show(path)
    if path.suffix.lower() not in SUFFIXES or (path.exists() and not path.is_file()):
        raise InvalidInput("Name a file that ends in .json, .csv or .ics.")
    if not path.exists():
        check_new_name(path.name)
    elif not path.stat().st_mode & 0o200:
        raise InvalidInput(f"{name} is read-only. Write to another file, or have it unlocked by hand.")
    return export_to(desk, path, name, workspace.missing_folders(path.parent), deadlines_only)


def export_to(desk: Desk, path: Path, name: str, new_folders: Sequence[Path] = (), deadlines_only: bool = False) -> str:
    """Write a backup, a table or a calendar, as the file's ending says."""
    suffix = path.suffix.lower()
    if deadlines_only and suffix != ".ics":
        raise InvalidInput("Only a calendar can hold deadlines only. Name a file that ends in .ics.")
    tasks = sorted(desk.client.all(), key=lambda task: task.id)
    what = count(len(tasks), "task")
    if suffix == ".ics":
        data, what = calendar_contents(desk, tasks, deadlines_only)
    else:
        data = write_backup(tasks, letters.for_export(desk)) if suffix == ".json" else write_csv(tasks)
    if suffix != ".json" and (len(data) > MAX_TEXT_BYTES or len(tasks) > MAX_BATCH):
        what += "; too large to import again, so export a .json file for a backup"
    old = path.read_bytes() if path.is_file() else None
    question = "" if old is None else f"Replace {name}?"
    change = FileWrite(path, name, old, data, ("write", "Wrote"), remark=f" ({what})", question=question)
    change.new_folders, change.roots = list(map(str, new_folders)), desk.folders
    return desk.apply(change)


def _account(desk: Desk) -> str:
    """Return a name for the list of tasks within which a task's id means something."""
    return f"{desk.client.connection.place} {desk.settings.home}"
