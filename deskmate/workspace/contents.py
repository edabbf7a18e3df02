"""Looks at what a file or folder holds, to tell whether it has changed or is the same as another."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deskmate.folders import is_folder

Snapshot = dict[str, tuple[int, int]]
"""The size and time of each entry, by its path inside a folder. A folder's size is -1."""

_MACOS_DATALESS = 0x40000000
_WINDOWS_OFFLINE_OR_RECALLED = 0x1000 | 0x40000 | 0x400000


def is_online_only(path: str | Path) -> bool:
    """Whether this is a placeholder of iCloud or OneDrive, which would be downloaded if it were opened."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    return bool(
        getattr(status, "st_flags", 0) & _MACOS_DATALESS
        or getattr(status, "st_file_attributes", 0) & _WINDOWS_OFFLINE_OR_RECALLED
    )


def entries(path: str, inner: str = "") -> Iterator[tuple[str, int, int]]:
    """Yield the inner path, size and time of `path` itself, as "", and of all that can be seen below it."""
    with suppress(OSError):
        if is_folder(path):
            yield inner, -1, 0
            for name in sorted(os.listdir(path)):
                yield from entries(os.path.join(path, name), os.path.join(inner, name))
        else:
            status = os.lstat(path)
            yield inner, status.st_size, 0 if stat.S_ISLNK(status.st_mode) else status.st_mtime_ns


def snapshot(path: str) -> Snapshot:
    """Return what changes when anything in a file or folder is added, removed or saved. It opens no file."""
    return {inner: (size, modified) for inner, size, modified in entries(path)}


def digest(path: str | Path) -> str | None:
    """Return a regular file's SHA-256, or None if there is no such file."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(path: str) -> str:
    """Return a digest of all the bytes, names and link targets in a file or folder."""
    if is_folder(path):
        content = repr([(name, fingerprint(os.path.join(path, name))) for name in sorted(os.listdir(path))])
        return f"folder {hashlib.sha256(content.encode()).hexdigest()}"
    if os.path.islink(path) or os.path.isdir(path):
        return f"link {os.readlink(path)}"
    return f"file {digest(path)}"


def identical(one: str, other: str) -> bool:
    """Whether two files, links or folders have the same content."""
    return fingerprint(one) == fingerprint(other)
