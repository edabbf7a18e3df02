"""A second drive, and a user who is not root."""

import errno
import os
import sys
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

NOBODY = 65534


@contextmanager
def second_drive():
    """Yield a folder on another file system. Where there is none, renaming in or out of it fails as if it were."""
    has_shm = sys.platform == "linux" and os.access("/dev/shm", os.W_OK)  # Wine sees it too, but renames across it.
    is_real = has_shm and os.stat("/dev/shm").st_dev != os.stat(tempfile.gettempdir()).st_dev
    with tempfile.TemporaryDirectory(dir="/dev/shm" if is_real else None) as name:
        drive, rename = Path(name).resolve(), os.rename

        def within_one_drive(source, destination):
            if Path(source).is_relative_to(drive) != Path(destination).is_relative_to(drive):
                raise OSError(errno.EXDEV, "Invalid cross-device link")
            rename(source, destination)

        with patch("os.rename", rename if is_real else within_one_drive):
            yield drive


def become_ordinary_user(*folders):
    """If this process is root, give up that power for good, and keep these folders. Call it in a child."""
    if os.getuid() == 0:
        for folder in folders:
            os.chown(folder, NOBODY, NOBODY)
        os.chdir(folders[0])
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def as_ordinary_user(check):
    """Run `check(near, far)`, with a folder on each drive, in a child that is not root. Fail if it fails."""
    with tempfile.TemporaryDirectory() as near, second_drive() as far:
        if not (child := os.fork()):
            status = 1
            try:
                become_ordinary_user(near, far)
                os.environ["DESKMATE_HOME"] = str(Path(near, "home").resolve())
                check(Path(near).resolve(), far)
                status = 0
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
