"""Runs a turn that dies, or finds the disk full, at its nth operation on the disk. test_undo.py drives it.

It forks for each n, so that Python and Deskmate are loaded only once.
"""

import errno
import itertools
import os
import shutil
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

from deskmate.desk import Desk, Policy
from deskmate.desk.undo import undo
from deskmate.errors import DeskmateError
from deskmate.tools import delete_files, edit_file, move_files, write_file
from tests.support import plant, tree

START = {"a.txt": "A", "b.txt": "B", "c.txt": "C", "dir/d.txt": "D", "dir/e.txt": "E", "old.txt": "O"}


def turn(desk):
    pairs = [("a.txt", "b.txt"), ("b.txt", "a.txt"), ("dir", "far/dir")]
    with desk:
        move_files([{"source": source, "destination": destination} for source, destination in pairs])
        edit_file("c.txt", "C", "changed")
        write_file("new/n.txt", "N")
        delete_files(["old.txt"])


def break_at(number, fault):
    """From the nth operation on, die or fail. The folder "far" and the trash are on another drive."""
    operations = itertools.count(1)

    def guard(owner, name, error):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            if name == "rename" and len({"/far/" in path or "/trash/" in path for path in arguments}) == 2:
                raise OSError(errno.EXDEV, "Invalid cross-device link")
            if next(operations) >= number:
                if fault == "kill":
                    os._exit(9)
                if error:
                    raise error
            return real(*arguments, **options)

        setattr(owner, name, guarded)

    full = OSError(errno.ENOSPC, "No space left on device")
    for name in ("rename", "replace", "fsync", "mkdir"):
        guard(os, name, full)
    for name in ("unlink", "rmdir"):
        guard(os, name, None)
    guard(shutil, "copyfile", full)
    guard(sqlite3, "connect", sqlite3.OperationalError("database or disk is full"))
    return operations


def main(fault, victim):
    base = Path.cwd()
    for number in itertools.count(1):
        folder, home = base / f"folder{number}", base / f"home{number}"
        plant(folder, START)
        os.environ["DESKMATE_HOME"] = str(home)
        desk = Desk("tidy", policy=Policy(yes=True, folders=[folder]))
        if victim == "undo":
            turn(desk)
        if not (child := os.fork()):
            operations = break_at(number, fault)
            with suppress(DeskmateError, OSError):
                undo(desk) if victim == "undo" else turn(desk)
            os._exit(0 if next(operations) <= number else 9)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9)
        kept = [*tree(folder).values(), *tree(home / "trash").values()]
        assert set(START.values()) <= set(kept), f"content was lost at operation {number}"
        assert undo(desk) and tree(folder) == START, f"operation {number} left {tree(folder)}: {desk.receipts}"
        if status == 0:
            break
    print(number)


if __name__ == "__main__":
    main(*sys.argv[1:])
