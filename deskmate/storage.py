"""Deskmate's own files: readable by their owner alone, and never half written."""

import json
import os
import shutil
import stat
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from deskmate.errors import DeskmateError

_WINDOWS_JUNCTION = 0xA0000003

T = TypeVar("T")

BUSY_SECONDS = 3
_held = threading.local()
FORMATS = {"cache": 6, "running.json": 1, "secret.json": 1, "sync": 1, "tokens": 2}
"""The version of each JSON file in Deskmate's home, by its name or its folder's. See docs/storage.md."""


def is_folder(path: str | Path) -> bool:
    """Whether this is a real folder, and not a link or a junction that leads to one."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _WINDOWS_JUNCTION


def remove(path: str) -> None:
    """Remove a file or folder of Deskmate's own, if it is there, even if it is read-only."""
    with suppress(OSError):
        if is_folder(path):
            with suppress(OSError):
                os.chmod(path, stat.S_IRWXU)
            for name in os.listdir(path):
                remove(os.path.join(path, name))
            os.rmdir(path)
            return
        try:
            os.unlink(path)
        except PermissionError:  # Windows does not remove a read-only file.
            if not os.path.islink(path):
                os.chmod(path, os.stat(path).st_mode | stat.S_IWUSR)
                os.unlink(path)


def retry_if_locked(action: Callable[[], T]) -> T:
    """Read, replace or remove a file. Windows refuses while another process is at it, so there, try for a while."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def remove_private(path: Path) -> None:
    """Remove one of Deskmate's files, if it is there."""
    retry_if_locked(lambda: path.unlink(missing_ok=True))


def folder_for_a_browser(usual: Path) -> Path:
    """Return where to put a file that a browser must open. Ubuntu's is a Snap, which sees no hidden folder or /tmp."""
    return Path.home() if (Path.home() / "snap").is_dir() else usual


def private_folder(path: Path) -> Path:
    """Create a folder that only its owner can enter, and return it."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a reader sees the old content or the new."""
    handle, temporary = tempfile.mkstemp(dir=private_folder(path.parent), prefix=".")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
        retry_if_locked(lambda: os.replace(temporary, path))
    finally:
        Path(temporary).unlink(missing_ok=True)


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Save a state file."""
    write_private(path, json.dumps({"format": FORMATS[_kind(path)], **content}).encode())


def read_json(path: Path, **shape: type) -> dict[str, Any]:
    """Load a state file that can be made anew. One that is damaged, newer, or lacks the `shape` counts as none."""
    try:
        content: dict[str, Any] = json.loads(retry_if_locked(path.read_bytes))
        is_newer = content.pop("format") > FORMATS[_kind(path)]
        return {} if is_newer or not all(isinstance(content[name], kind) for name, kind in shape.items()) else content
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def _kind(path: Path) -> str:
    return path.name if path.name in FORMATS else path.parent.name


@contextmanager
def locked(path: Path, seconds: float = 120) -> Iterator[None]:
    """Keep other processes and threads out until the block ends, or this process dies. Blocks may be nested."""
    from filelock import FileLock, Timeout

    held = vars(_held).setdefault("paths", set())
    if path in held:
        yield
        return
    try:
        with FileLock(private_folder(path.parent) / path.name, timeout=seconds, mode=0o600):
            held.add(path)
            yield
    except Timeout:
        raise DeskmateError("Another Deskmate is still busy. Let it finish, then try again.") from None
    finally:
        held.discard(path)


def python_module(module: str) -> list[str]:
    """Return the command that runs one of Deskmate's modules, importing nothing from the current folder."""
    root = str(Path(__file__).resolve().parent.parent)
    start = f"import runpy, sys; sys.path.insert(0, {root!r}); runpy.run_module({module!r}, None, '__main__')"
    return [sys.executable, "-P", "-c", start]


def windowless_python() -> str:
    """Return this Python or, on Windows, its twin that opens no console."""
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return str(windowless) if windowless.exists() else sys.executable


def find_program(name: str, folders: Iterable[str | Path]) -> str | None:
    """Return a program in one of these folders. By itself, `which` on Windows would try the current folder first."""
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if sys.platform == "win32" else []
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in (*endings, ""))
    return next((path for path in paths if os.path.isabs(path) and shutil.which(path)), None)
