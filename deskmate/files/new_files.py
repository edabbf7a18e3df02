"""Works out and checks a whole batch of new files or copies, before the first one is made."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from deskmate.errors import InvalidInput
from deskmate.files.disk import explain
from deskmate.files.endings import check_new_ending
from deskmate.files.move_plan import expand, means_folder
from deskmate.files.names import check_new_name, is_litter, is_unfinished
from deskmate.files.workspace import Workspace
from deskmate.storage import is_folder
from deskmate.text import count, fold

MAX_FILES = 10_000
MAX_BYTES = 4 * 1024**3


class NewFile(NamedTuple):
    """A file to make. Undo knows it by its digest."""

    path: Path
    digest: str
    modified: float | None
    mode: int


class NewFiles:
    """Files that are known to clash with nothing, and the folders that they need, outermost first."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.files: list[NewFile] = []
        self.folders: list[str] = []
        self.remarks: list[str] = []
        self._bytes = 0
        self._file_keys: set[str] = set()
        self._folder_spellings: dict[str, Path] = {}

    def add_folder(self, path: Path, *, copied: bool = True) -> None:
        """Plan a folder, and those above it, unless they exist. It is not `copied` if the caller chose its name."""
        for folder in self.workspace.missing_folders(path, copied=copied):
            key = fold(str(folder))
            if key in self._file_keys:
                raise self._twice(folder)
            if key not in self._folder_spellings:
                self._folder_spellings[key] = folder
                self.folders.append(str(folder))
            elif self._folder_spellings[key] != folder:
                raise InvalidInput(f"The new folder {self.workspace.show(folder)} is spelt in two ways. Use one.")

    def add_file(self, path: Path, content: Iterable[bytes], modified: float | None, mode: int) -> None:
        """Plan a file. Its content is read to the end, so the limit holds for the real bytes."""
        self.add_folder(path.parent)
        key = fold(str(path))
        if key in self._file_keys or key in self._folder_spellings:
            raise self._twice(path)
        self.require_free(path)
        digest = hashlib.sha256()
        for chunk in content:
            self._bytes += len(chunk)
            check_limits(len(self.files), self._bytes)
            digest.update(chunk)
        self._file_keys.add(key)
        self.files.append(NewFile(path, digest.hexdigest(), modified, mode))

    def require_free(self, path: Path) -> None:
        """Refuse a path that some file system would take for one that exists."""
        if namesakes := self.workspace.namesakes(path.parent, path.name):
            raise InvalidInput(
                f"{self.workspace.show(path.parent / namesakes[0])} already exists, and nothing is ever overwritten. "
                "Nothing was changed. Choose another destination."
            )

    def _twice(self, path: Path) -> InvalidInput:
        return InvalidInput(
            f"Two things would both become {self.workspace.show(path)}. Nothing was changed. Give them different names."
        )


def check_limits(files: int, size: int) -> None:
    """Refuse a batch of too many files and folders, or too many bytes."""
    if files > MAX_FILES or size > MAX_BYTES:
        limit = f"{MAX_FILES:,} files and folders" if files > MAX_FILES else f"{MAX_BYTES // 1024**3} GB"
        raise InvalidInput(
            f"That is over the limit of {limit} at a time. Nothing was changed. "
            "Take a smaller part, or have it done by hand."
        )


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield an open file's content, a megabyte at a time."""
    while chunk := file.read(1024**2):
        yield chunk


class CopyPlan:
    """Checked copies. A problem with any of them raises InvalidInput."""

    def __init__(self, workspace: Workspace, requests: Sequence[tuple[str, str]]) -> None:
        self.new = NewFiles(workspace)
        self.lines: list[str] = []
        """A line for each file or folder that was named or matched."""
        self._workspace = workspace
        self._files: list[tuple[Path, Path]] = []
        self._hidden = 0
        try:
            for source, destination in dict.fromkeys(self._pairs(requests)):
                check_new_ending(source, destination, workspace.show)
                self.new.add_folder(destination.parent, copied=False)
                self._add(source.resolve(), destination)
                whole = "/ and all in it" if source.is_dir() else ""
                self.lines.append(f"{workspace.show(source)}{whole} → {workspace.show(destination)}")
            check_limits(len(self._files), sum(source.stat().st_size for source, _ in self._files))
            for source, destination in self._files:
                status = source.stat()
                self.new.add_file(destination, content_of(source), status.st_mtime, status.st_mode & 0o777)
        except OSError as error:
            name = workspace.show(error.filename) if error.filename else "A file"
            raise InvalidInput(f"{name} cannot be read: {explain(error)}") from None
        if self._hidden:
            self.new.remarks.append(f"Not copied, as out of reach (hidden, or a key): {count(self._hidden, 'item')}")
        self.new.remarks += [remark for remark in workspace.passed_over() if remark not in self.new.remarks]

    def contents(self) -> Iterator[Iterator[bytes]]:
        """Yield the content of each new file, in order."""
        return (content_of(source) for source, _ in self._files)

    def _pairs(self, requests: Sequence[tuple[str, str]]) -> Iterator[tuple[Path, Path]]:
        for source, text in requests:
            attached = self._workspace.attachment(source)
            paths, is_pattern = ([attached], False) if attached else expand(self._workspace, source, self.new.remarks)
            target = self._workspace.locate(text)
            into = is_pattern or text.endswith(("/", os.sep)) or means_folder(paths[0], target, set())
            for path in paths:
                if not path.exists():
                    raise InvalidInput(f"{self._workspace.show(path)} is a link that leads nowhere. Name a file.")
                if not (path.is_file() or path.is_dir()):
                    self._pass_over_device(path)
                    continue
                if is_pattern and target.is_relative_to(path):
                    continue
                wanted = str(target.resolve() / path.name) if into else text
                destination = self._workspace.locate(wanted, exact_name=True)
                if destination.name != path.name:
                    check_new_name(destination.name)
                yield path, destination

    def _add(self, source: Path, destination: Path) -> None:
        check_limits(len(self._files) + len(self.new.folders), 0)
        if source.is_file():
            self._files.append((source, destination))
        elif not source.is_dir():
            self._pass_over_device(source)
        else:
            self._add_folder(source, self._workspace.locate(str(destination)).resolve())

    def _pass_over_device(self, path: Path) -> None:
        self.new.remarks.append(f"Not copied, as it is a pipe or a device: {self._workspace.show(path)}")

    def _add_folder(self, source: Path, destination: Path) -> None:
        self.new.add_folder(destination)
        children = self._workspace.children(source)
        unseen = set(os.listdir(source)) - {child.name for child in children}
        self._hidden += sum(not is_litter(name) for name in unseen)
        for child in children:
            if child.is_symlink() or (child.is_dir() and not is_folder(child)):
                self.new.remarks.append(f"Not copied, as it is a link: {self._workspace.show(child)}")
            elif is_unfinished(child.name):
                self.new.remarks.append(f"Not copied, as it is still downloading: {self._workspace.show(child)}")
            elif self._workspace.is_on_disk(child):
                self._add(child, self._workspace.locate(str(destination / child.name), exact_name=True))


def content_of(path: Path) -> Iterator[bytes]:
    """Yield a file's content. It is opened when the first piece is wanted."""
    with path.open("rb") as file:
        yield from chunks(file)
