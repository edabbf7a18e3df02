"""What the four schedulers have in common."""

import hashlib
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from deskmate.desk.events import Note
from deskmate.reminders import programs

MINUTES = 5
TIME_LIMIT_MINUTES = 15
"""A run that hangs is ended, or no later one could start."""


class Scheduler(ABC):
    """One system's scheduler, as seen by one of Deskmate's homes."""

    name: ClassVar[str]
    needs: ClassVar[str]
    """What must be there for it to work, in words."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.job_name = f"deskmate-{hashlib.sha256(os.fsencode(home)).hexdigest()[:10]}"

    @abstractmethod
    def describe(self) -> str:
        """Say what is installed, and where."""

    @abstractmethod
    def is_available(self) -> bool:
        """Say whether this user can register a job now."""

    @abstractmethod
    def install(self, command: list[str]) -> None:
        """Register a command, in place of this home's earlier one."""

    @abstractmethod
    def is_registered(self) -> bool:
        """Ask the scheduler itself whether it has the job."""

    @abstractmethod
    def remove(self) -> None:
        """Remove whatever is there of the job."""

    def holds_anything(self) -> bool:
        """Say whether there is anything to remove."""
        return self.is_registered()

    def warnings(self) -> list[Note]:
        """Say what stands in the way of a job that is registered, if anything is known to."""
        return []


def succeeds(*command: str) -> bool:
    """Run a program, and say whether it ended well."""
    try:
        programs.run(command)
    except programs.ProgramFailed:
        return False
    return True
