"""Makes new files in the workspace: copies, the content of an archive, and Word documents."""

from collections.abc import Sequence
from pathlib import Path

from deskmate.actions import reading
from deskmate.desk import Desk
from deskmate.desk.file_changes import FileWrite, python_would_run
from deskmate.desk.file_creations import FileCreations
from deskmate.errors import InvalidInput
from deskmate.text import count, first, one_line
from deskmate.workspace.copy_plan import CopyPlan
from deskmate.workspace.names import check_new_name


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
    from deskmate.workspace.unpack_plan import UnpackPlan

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
    from deskmate.workspace.word import word_document

    workspace = desk.workspace()
    name = workspace.show(path)
    if path.exists():
        raise InvalidInput(f"{name} exists, and a Word file cannot be changed. Write a new one, under another name.")
    check_new_name(path.name)
    data, remarks = word_document(markdown)
    change = FileWrite(path, name, None, data, ("create", "Created"), remark=" (Word document)", roots=desk.folders)
    change.new_folders = list(map(str, workspace.missing_folders(path.parent)))
    return desk.apply(change) + desk.remark(remarks)


def _apply(desk: Desk, change: FileCreations) -> str:
    if any(python_would_run(file.path) for file in change.new.files):
        change.question = "Put Python files among Deskmate's own code?"
    return desk.apply(change) + desk.remark(change.new.remarks)
