"""Changes to files, and their inverses."""

import difflib
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.context import Context
from deskmate.desk.desk import Desk
from deskmate.errors import DeskmateError
from deskmate.journal import Step
from deskmate.settings import bundled
from deskmate.storage import private_folder, to_json
from deskmate.text import count
from deskmate.workspace import disk
from deskmate.workspace.editing import TextFile
from deskmate.workspace.move_plan import MovePlan
from deskmate.workspace.moves import Move, carry_out, take_back
from deskmate.workspace.names import check_new_name


@dataclass
class FileWrite(Change):
    """New content for one file. The old content goes to the trash first."""

    kind = "write"
    path: Path
    name: str
    old: bytes | None
    new: bytes
    verbs: tuple[str, str]
    """What is done to it, before and after: ("edit", "Edited")."""
    diff: str = ""
    remark: str = ""
    new_folders: list[str] = field(default_factory=list)
    private: bool = False
    edit: tuple[str, ...] = ()
    """The text that is appended, or the old and the new text. Made twice, such an edit would show twice."""

    def identity(self) -> str:
        return repr((self.path, self.edit)) if self.edit else self.key

    def overwrites(self) -> set[str]:
        only_appends = len(self.edit) == 1 and self.old is not None
        return set() if only_appends else self.items()

    def plan(self) -> list[str]:
        return [f"{self.verbs[0]} {self.name}{self.remark}"]

    def detail(self) -> str:
        return self.diff

    def items(self) -> set[str]:
        return {str(self.path)}

    def place(self, context: Context) -> str:
        return str(self.path.parent)

    def intent(self) -> dict[str, Any]:
        versions = {"old": None if self.old is None else sha256(self.old), "new": sha256(self.new)}
        return {"path": str(self.path), "name": self.name, "folders": self.new_folders, **versions}

    def perform(self, context: Context) -> tuple[list[str], None]:
        try:
            if not _holds(self.path, self.intent()["old"]):
                raise DeskmateError(f"{self.name} was changed just now by something else. Read it again.")
            if self.old is not None:
                disk.copy(self.path, private_folder(context.journal.trash(self.key)) / self.path.name, self.key)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            disk.write(self.path, self.new, self.key, private=self.private)
        except OSError as error:
            disk.remove(str(context.journal.trash(self.key)))
            disk.remove_empty(self.new_folders)
            raise DeskmateError(f"{self.name} was not written: {disk.explain(error)}") from None
        return [f"{self.verbs[1]} {self.name}{self.remark}"], None

    @staticmethod
    def undo(context: Context, step: Step) -> Undone:
        path, name, old = Path(step.intent["path"]), step.intent["name"], step.intent["old"]
        backup = context.journal.trash(step.key) / path.name
        undone = Undone()
        disk.remove(disk.scratch(path, step.key))
        if _holds(path, old):
            if step.state == "done":
                context.output.note(f"{name} is {'no longer there' if old is None else 'as it was already'}.")
        elif not _holds(path, step.intent["new"]):
            kept = f". Its earlier content is in {backup}" if backup.exists() else ""
            undone.left.append(f"Left {name}: it was changed since{kept}")
        elif old is not None and disk.digest(backup) != old:
            undone.left.append(f"Left {name}: its earlier content is no longer in the trash")
        else:
            with suppress(OSError):  # A courtesy, which a full disk must not let stand in the way.
                disk.copy(path, private_folder(backup.parent / f"undone-{step.key}") / path.name, step.key)
            if old is None:
                path.unlink()
            else:
                disk.copy(backup, path, step.key)
            undone.restored.append(f"{'Removed' if old is None else 'Restored'} {name}")
        disk.remove_empty(step.intent["folders"])
        return undone


@dataclass
class FileMoves(Change):
    """A batch of moves, made whole or rolled back. Deleting is moving to the trash."""

    kind = "moves"
    batch: MovePlan
    show: Callable[[str], str]
    deleting: bool = False

    def plan(self) -> list[str]:
        return self._lines("delete" if self.deleting else "move")

    def detail(self) -> str:
        if self.deleting:
            return ""
        rows = [(self.show(move.source), self.show(move.destination)) for move in self.batch.moves]
        width = min(50, max(len(source) for source, _ in rows))
        return "\n".join(f"{source:<{width}}  →  {destination}" for source, destination in rows)

    def items(self) -> set[str]:
        return {path for move in self.batch.moves for path in (move.source, move.destination)}

    def place(self, context: Context) -> str:
        return str(context.folders[0])

    def intent(self) -> dict[str, Any]:
        return {"moves": self.batch.moves, "folders": self.batch.new_folders, "deleting": self.deleting}

    def perform(self, context: Context) -> tuple[list[str], None]:
        moves = self.batch.moves
        folders = {os.path.dirname(path) for path in self.items()}
        stale = [move.source for move in moves if not move.is_at(move.source)]
        if stale := stale or [folder for folder in folders if os.path.realpath(folder) != folder]:
            raise DeskmateError(f"{self.show(stale[0])} changed just now, so nothing was moved. Try again.")
        try:
            for folder in self.batch.new_folders:
                os.makedirs(folder, 0o700 if self.deleting else 0o777, exist_ok=True)
            carry_out(moves, self.key, context.output.progress)
        except OSError as error:
            culprit = error.filename if error.filename in self.items() else None
            problem = f"{self.show(culprit) if culprit else 'A file'} could not be moved: {disk.explain(error)}"
            raise self._roll_back(context, problem) from None
        return self._lines("Deleted" if self.deleting else "Moved"), None

    @staticmethod
    def undo(context: Context, step: Step) -> Undone:
        moves = [Move(*move) for move in step.intent["moves"]]
        back, left = take_back(moves, step.key, context.output.progress, interrupted=step.state == "started")
        disk.remove_empty(step.intent["folders"])

        def show(path: str) -> str:
            return path.removeprefix(step.place + os.sep)

        return Undone(
            [f"{'Restored' if step.intent['deleting'] else 'Moved back'} {show(move.source)}" for move in back],
            [f"Left {show(move.destination)}, once {show(move.source)}: {reason}" for move, reason in left],
        )

    def _roll_back(self, context: Context, problem: str) -> DeskmateError:
        try:
            if not take_back(self.batch.moves, self.key, context.output.progress, interrupted=True)[1]:
                disk.remove_empty(self.batch.new_folders)
                return DeskmateError(f"{problem} Everything is where it was.")
        except OSError:
            pass
        undo = f"{context.settings.program} undo"
        return PartlyDone(f"{problem} Nothing is lost, but some files have moved. `{undo}` puts them back.")

    def _lines(self, verb: str) -> list[str]:
        return [
            f"{verb} {self.show(move.source)}{'/ and all in it' if move.size < 0 else ''}"
            if self.deleting
            else f"{verb} {self.show(move.source)} → {self.show(move.destination)}"
            for move in self.batch.moves
        ]


def write_text(desk: Desk, file: TextFile, text: str, verbs: tuple[str, str], edit: tuple[str, ...] = ()) -> str:
    """Hand a text file's new content to the desk, and return what the model is told."""
    data = file.encode(text)
    if data == file.data:
        return f"{file.name} already has that content."
    old_lines, new_lines = file.decoded.text.splitlines(), text.splitlines()
    diff = list(difflib.unified_diff(old_lines, new_lines, file.name, file.name, lineterm=""))
    added, removed = (sum(line[0] == sign for line in diff[2:]) for sign in "+-")
    change = FileWrite(file.path, file.name, file.data, data, verbs, "\n".join(diff), edit=edit)
    if file.data is None:
        check_new_name(file.path.name)
        change.new_folders = list(map(str, desk.workspace().missing_folders(file.path.parent)))
        change.verbs, change.remark = ("create", "Created"), f" ({count(added, 'line')})"
        # Python would import a new module beside Deskmate's own code, and so run it, on the next start.
        if file.path.suffix.lower() in (".py", ".pth") and file.path.is_relative_to(bundled("")):
            change.question = f"Create {file.name} among Deskmate's own code?"
    else:
        change.question, change.remark = f"Change {file.name}?", f" (+{added} −{removed} lines)"
    told = desk.apply(change)
    versions = desk.reading.versions
    if not desk.policy.dry_run and (file.data is None or versions.get(str(file.path)) == sha256(file.data)):
        versions[str(file.path)] = sha256(data)
    return told


def remember(desk: Desk, file_name: str, content: dict[str, Any], name: str, remark: str) -> str:
    """Save one of Deskmate's own state files as part of the turn, so that undo takes it back too."""
    path = private_folder(desk.settings.home) / file_name
    old = path.read_bytes() if path.exists() else None
    return desk.apply(FileWrite(path, name, old, to_json(content), ("save", "Saved"), remark=remark, private=True))


def sha256(data: bytes) -> str:
    """Return the name of one version of a file."""
    return hashlib.sha256(data).hexdigest()


def _holds(path: Path, version: str | None) -> bool:
    """Whether the file is at that version, None meaning absent, and no link has taken its place."""
    return path.resolve() == path and (disk.digest(path) == version if version else not os.path.lexists(path))
