"""Paths as they are typed. PowerShell and cmd leave `~` alone, and so does any shell inside quotes."""

import os
from pathlib import Path
from typing import Any

import click


def typed_path(text: str) -> Path:
    """Return the path, with a leading `~` as the home folder. A name such as `~draft.csv` stays a name."""
    path = Path(text)
    return path.expanduser() if path.parts[:1] == ("~",) and text.startswith("~") else path


class TypedPath(click.Path):
    """The type of every argument and option that is a path."""

    def convert(self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = typed_path(os.fspath(value))
        super().convert(path if value else value, param, ctx)  # Checked as typed, "" is not the current folder.
        return path
