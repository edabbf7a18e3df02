"""Linux with no systemd user session, as in WSL or a container: one line in the user's crontab."""

import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from deskmate.advice import Advice
from deskmate.desk.events import Note
from deskmate.errors import DeskmateError
from deskmate.reminders import programs
from deskmate.reminders.scheduler.base import MINUTES, Scheduler

MAX_LINE = 990
"""Some crons cut a command off at 1,000 bytes."""


class Cron(Scheduler):
    """The user's other lines are kept byte for byte."""

    name = "cron"
    needs = "cron"

    def describe(self) -> str:
        return f"the line marked {self.job_name} in your crontab"

    def is_available(self) -> bool:
        return shutil.which("crontab") is not None

    def install(self, command: list[str]) -> None:
        # To cron a bare % ends the command. Outside the quotes, both cron and the shell take \% for it.
        words = ["\\%".join(map(shlex.quote, word.split("%"))) for word in command]
        line = os.fsencode(f"*/{MINUTES} * * * * {' '.join(words)} >/dev/null 2>&1") + self._mark
        if len(line) > MAX_LINE:
            raise DeskmateError("The paths of Python, Deskmate and its home are too long for cron. Use shorter ones.")
        self._write([*self._others(), line])

    def is_registered(self) -> bool:
        return any(not line.lstrip().startswith(b"#") for line in self._ours())

    def holds_anything(self) -> bool:
        return bool(self._ours())

    def remove(self) -> None:
        if self._ours():
            self._write(self._others())

    def warnings(self) -> list[Note]:
        names = set()
        for path in Path("/proc").glob("[0-9]*/comm"):
            with suppress(OSError):  # That process has just ended.
                names.add(path.read_bytes())
        if names and not any(b"cron" in name for name in names):
            start = Advice("run", "To start it", "sudo service cron start")
            return [
                Note("cron does not seem to be running, so no reminder comes until it is started.", advice=(start,))
            ]
        return []

    @property
    def _mark(self) -> bytes:
        return f" # {self.job_name}".encode()

    def _ours(self) -> list[bytes]:
        with suppress(programs.ProgramFailed):
            return [line for line in self._read() if line.rstrip().endswith(self._mark)]
        return []

    def _others(self) -> list[bytes]:
        return [line for line in self._read() if not line.rstrip().endswith(self._mark)]

    def _read(self) -> list[bytes]:
        try:
            table = programs.run(["crontab", "-l"], variables={"LC_ALL": "C"})
        except programs.ProgramFailed as error:
            if re.search("no crontab|crontab failed:.{0,300}No such file", str(error)):
                return []
            raise  # Writing now would lose the lines that could not be read.
        return table.removesuffix(b"\n").split(b"\n") if table else []

    def _write(self, lines: list[bytes]) -> None:
        programs.run(["crontab", "-"], given=b"".join(line + b"\n" for line in lines))
