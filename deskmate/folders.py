"""Tells folders from links, and removes Deskmate's own: its unfinished copies and its old trash."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_WINDOWS_JUNCTION = 0xA0000003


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
