"""Runs one of the system's own programs, such as its notifier or its scheduler."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from deskmate.errors import DeskmateError
from deskmate.settings import environment_without_secrets
from deskmate.text import one_line, shorten

SECONDS = 30


class ProgramFailed(DeskmateError):
    """A program is missing, hung, or ended with an error."""


def run(command: Sequence[str], *, given: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
    """Run a program with no shell, no window and no secrets, and return what it printed."""
    name = Path(command[0]).name
    no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    environment = {**environment_without_secrets(), **(variables or {})}
    try:
        ended = subprocess.run(
            command, input=given, capture_output=True, env=environment, timeout=SECONDS, creationflags=no_window
        )
    except OSError as error:
        raise ProgramFailed(f"{name} cannot be started: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise ProgramFailed(f"{name} did not answer within {SECONDS} seconds.") from None
    if ended.returncode:
        said = (ended.stderr or ended.stdout).decode("oem" if os.name == "nt" else "utf-8", errors="replace")
        reason = shorten(one_line(said), 300).rstrip(". ") or f"exit status {ended.returncode}"
        raise ProgramFailed(f"{name} failed: {reason}.")
    return ended.stdout


def system() -> str:
    """Return "win32", "darwin", "linux" or the like."""
    return sys.platform
