"""Makes new files (copies, the content of an archive, Word documents), and takes them back."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from deskmate.desk import Desk
from deskmate.desk.change import Change, PartlyDone, Undone
from deskmate.desk.journal import Step
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.files import disk, reading
from deskmate.files.archives import UnpackPlan
from deskmate.files.contents import Writers, digest
from deskmate.files.drives import absent, drive_identity, require_present
from deskmate.files.moves import make_room, moved_later, unplugged_midway
from deskmate.files.names import check_new_name
from deskmate.files.new_files import CopyPlan, NewFile, NewFiles
from deskmate.files.writing import FileWrite, holds, python_would_run, written_later
from deskmate.storage import private_folder
from deskmate.text import count, first, one_line


@dataclass
class FileCreations(Change):
    """New files and folders, made whole or rolled back. Nothing that exists is touched."""

    kind = "creations"
    new: NewFiles
    contents: Callable[[], Iterator[Iterator[bytes]]]
    """Yields the content of each file, in order."""
    verbs: tuple[str, str]
    """What is done, before and after: ("copy", "Copied")."""
    lines: Sequence[str]
    """What it is done to."""

    def plan(self) -> list[str]:
        return [f"{self.verbs[0]} {line}" for line in self.lines]

    def items(self) -> set[str]:
        return {*self.new.folders, *(str(file.path) for file in self.new.files)}

    def place(self, desk: Desk) -> str:
        return str(next(iter(desk.folders), ""))

    def intent(self) -> dict[str, Any]:
        files = {str(file.path): file.digest for file in self.new.files}
        return {"files": files, "folders": self.new.folders, **self._drive_identity}

    @cached_property
    def _drive_identity(self) -> dict[str, Any]:
        return drive_identity(self.items(), self.new.workspace.roots)

    def perform(self, desk: Desk) -> tuple[list[str], None]:
        show = self.new.workspace.show
        folders = {os.path.dirname(path) for path in self.items()}
        if relinked := [folder for folder in folders if os.path.realpath(folder) != folder]:
            raise DeskmateError(f"{show(relinked[0])} changed just now, so nothing was made. Try again.")
        made: list[NewFile] = []
        culprit = "A folder"
        try:
            for folder in self.new.folders:
                os.makedirs(folder, exist_ok=True)
            contents = self.contents()
            for file in self.new.files:
                culprit = show(file.path)
                disk.create(file.path, next(contents, ()), self.key, file.digest, file.modified, file.mode)
                made.append(file)
                desk.output.progress(len(made), len(self.new.files))
        except (OSError, DeskmateError) as error:
            if missing := absent(self._drive_identity):
                raise unplugged_midway(f"{culprit} could not be made", missing) from None
            reason = disk.explain(error) if isinstance(error, OSError) else error
            raise self._roll_back(made, f"{culprit} could not be made: {reason}") from None
        return [f"{self.verbs[1]} {line}" for line in self.lines], None

    @staticmethod
    def undo(desk: Desk, step: Step) -> Undone:
        require_present(step.intent, step.place)
        files: dict[str, str] = step.intent["files"]
        moved, written = moved_later(desk, step), written_later(desk, step)
        # The files go to the trash, since what they were made from may be gone. Each attempt has a folder there.
        trash = desk.journal.trash(step.key) / f"undone-{desk.journal.new_key()}"

        def show(path: str) -> str:
            return path.removeprefix(step.place + os.sep)

        undone, writers = Undone(), Writers()
        for folder in sorted({os.path.dirname(path) for path in files}):
            if disk.remove_scratch(folder, step.key):
                undone.restored.append(f"Removed an unfinished copy in {show(folder)}")
        for number, (path, version) in enumerate(files.items(), 1):
            name = show(path)
            if aside := disk.recover(path, step.key):
                undone.leave(f"Left {aside}, once {name}: {make_room(name)}", desk.journal.turn_of(step.key))
            elif turn := written(Path(path)):
                undone.leave(f"Left {name}: it was changed since, in turn {turn}. Undo turn {turn} first", turn)
            elif holds(Path(path), version):
                try:
                    kept = private_folder(trash) / f"{number}-{os.path.basename(path)[-60:]}"
                    disk.move(path, str(kept), step.key, writers)
                except OSError as error:
                    if undone.restored:
                        raise PartlyDone(disk.describe(error)) from None
                    raise
                undone.restored.append(f"Removed {name}")
            elif os.path.lexists(path):
                undone.left.append(f"Left {name}: it was changed since")
            elif turn := moved(path):
                undone.leave(f"Left {name}: turn {turn} moved or deleted it. Undo that turn first", turn)
            desk.output.progress(number, len(files))
        emptied = disk.remove_empty(step.intent["folders"])
        if not undone.restored:
            undone.restored += [f"Removed the empty folder {show(folder)}" for folder in emptied]
        return undone

    def _roll_back(self, made: list[NewFile], problem: str) -> DeskmateError:
        writers = Writers()
        try:
            for file in made:
                self._remove(file, writers)
        except OSError:
            return PartlyDone(f"{problem} Nothing is lost, but some files were made.")
        disk.remove_empty(self.new.folders)
        return DeskmateError(f"{problem} Nothing was changed.")

    def _remove(self, file: NewFile, writers: Writers) -> None:
        disk.remove_original(str(file.path), self.key, writers, lambda path: digest(path) == file.digest)


def copy(desk: Desk, pairs: Sequence[tuple[str, str]]) -> str:
    """Copy each source to its destination, as one change."""
    workspace = desk.workspace()
    with reading.noting_meanings(desk, workspace, [source for source, _ in pairs]):
        plan = CopyPlan(workspace, pairs)
    if not plan.new.files and not plan.new.folders:
        return "There is nothing to copy." + desk.remark(plan.new.remarks)
    return _apply(desk, FileCreations(plan.new, plan.contents, ("copy", "Copied"), plan.lines))


def unpack(desk: Desk, path: str, destination: str) -> str:
    """Unpack an archive into a folder, as one change."""
    workspace = desk.workspace()
    archive, folder = reading.existing(desk, workspace, path), workspace.locate(destination).resolve()
    name = workspace.show(archive)
    with desk.output.waiting(f"Checking {name}"):
        plan = UnpackPlan(workspace, archive, folder)
    if not plan.new.files:
        return f"{name} holds no file to unpack." + desk.remark(plan.new.remarks)
    line = f"{name} → {workspace.show(folder)}/ ({count(len(plan.new.files), 'file')})"
    told = _apply(desk, FileCreations(plan.new, plan.contents, ("unpack", "Unpacked"), [line]))
    names = first([one_line(workspace.show(file.path)) for file in plan.new.files], 40)
    return "\n".join([told, "Its files:", *names])


def write_word(desk: Desk, path: Path, markdown: str) -> str:
    """Make a new Word document. One that exists is never replaced, since Markdown cannot hold all that is in it."""
    from deskmate.files.word import word_document

    workspace = desk.workspace()
    name = workspace.show(path)
    if path.exists():
        raise InvalidInput(
            f"{name} exists, and a Word file cannot be changed as a whole, only passage by passage.",
            for_model="Use edit_file on it.",
        )
    check_new_name(path.name)
    data, remarks = word_document(markdown)
    change = FileWrite(path, name, None, data, ("create", "Created"), remark=" (Word document)", roots=desk.folders)
    change.new_folders = list(map(str, workspace.missing_folders(path.parent)))
    return desk.apply(change) + desk.remark(remarks)


def _apply(desk: Desk, change: FileCreations) -> str:
    if any(python_would_run(file.path) for file in change.new.files):
        change.question = "Put Python files among Deskmate's own code?"
    return desk.apply(change) + desk.remark(change.new.remarks)
