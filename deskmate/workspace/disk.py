"""The few operations that change the disk. Killed at any point, each leaves all content whole somewhere."""

import errno
import filecmp
import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path


def digest(path: str | Path) -> str | None:
    """Return a regular file's SHA-256, or None if there is no such file."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def scratch(path: str | Path, key: str) -> str:
    """Return the hidden name beside `path` for a copy in progress. What has this name is never the only copy."""
    return os.path.join(os.path.dirname(path), f".deskmate-{key}.part")


def write(path: Path, data: bytes, key: str, *, private: bool) -> None:
    """Give a file new content in one step, keeping its permissions."""
    temporary = scratch(path, key)
    mode = 0o600 if private or path.exists() else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary)
        os.replace(temporary, path)
    finally:
        remove(temporary)


def copy(source: str | Path, destination: str | Path, key: str) -> None:
    """Copy a file or folder with its times and permissions. The destination appears whole or not at all."""
    temporary = scratch(destination, key)
    try:
        if os.path.isdir(source) and not os.path.islink(source):
            shutil.copytree(source, temporary, symlinks=True, copy_function=_durable_copy)
        else:
            _durable_copy(str(source), temporary)
        os.replace(temporary, destination)
    finally:
        remove(temporary)


def move(source: str, destination: str, key: str) -> None:
    """Move a file or folder, across drives if need be, and never onto something that exists."""
    if os.path.lexists(destination):
        raise FileExistsError(errno.EEXIST, "Something else is there now", destination)
    try:
        os.rename(source, destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy(source, destination, key)
        discard_copy(source, key)


def discard_copy(path: str, key: str) -> None:
    """Remove something that has a whole copy elsewhere, so that no half of it stays under its name."""
    os.rename(path, scratch(path, key))
    remove(scratch(path, key))


def remove(path: str) -> None:
    """Remove a scratch file or folder, if it is there."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        os.unlink(path)


def remove_empty(folders: Sequence[str]) -> None:
    """Remove those of the folders that are empty, innermost first."""
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)


def identical(one: str, other: str) -> bool:
    """Whether two files, links or folders have the same content."""
    if os.path.islink(one) or os.path.islink(other):
        return os.path.islink(one) and os.path.islink(other) and os.readlink(one) == os.readlink(other)
    if os.path.isdir(one) and os.path.isdir(other):
        names = sorted(os.listdir(one))
        return names == sorted(os.listdir(other)) and all(
            identical(os.path.join(one, name), os.path.join(other, name)) for name in names
        )
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)


def explain(error: OSError) -> str:
    """Return the cause of a failure and the next step."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return "the disk is full. Free some space and try again."
    if isinstance(error, PermissionError):
        return "it is open in another program, or protected. Close it and try again."
    return f"{(error.strerror or str(error)[:200]).lower()}. Look at the folder and try again."


def _durable_copy(source: str, destination: str) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), destination)
        return
    shutil.copyfile(source, destination)
    with open(destination, "ab") as file:
        os.fsync(file.fileno())
    shutil.copystat(source, destination)
