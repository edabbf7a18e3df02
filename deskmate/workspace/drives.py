"""Tells a drive that is unplugged from files that are gone."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from deskmate.errors import DeskmateError


class Unplugged(DeskmateError):
    """A drive or a workspace folder is not there. Nothing was done, and it may work later."""


def landmarks(paths: Iterable[str], roots: Sequence[Path]) -> dict[str, bool]:
    """Return the workspace folders and drives that hold these paths, each with whether it is a drive."""
    folders = {Path(folder) for folder in set(map(os.path.dirname, paths))}
    above = {outer for folder in folders for outer in (folder, *folder.parents)}
    drives = {folder for folder in above if os.path.ismount(folder)}
    return {str(folder): folder in drives for folder in sorted(above) if folder in drives or folder in roots}


def require_present(known: dict[str, bool]) -> None:
    """Raise Unplugged if a landmark is missing. A drive may leave an empty folder behind, which does not count."""
    for folder, is_drive in known.items():
        if not os.path.isdir(folder) or (is_drive and not os.path.ismount(folder)):
            raise Unplugged(f"{folder} is not there, so its files were left alone. Plug in its drive, or put it back.")
