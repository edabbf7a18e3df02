"""What a scheduled run needs in order to see the same settings as the command that installed it.

A scheduler starts its job with next to no environment. So what came from the shell is kept in a private file in
Deskmate's home, and the scheduler is told only where that home is.
"""

import os
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from deskmate.settings import Settings, read_env_file, use_env_file
from deskmate.storage import read_json, remove_private, windowless_python, write_json

_USED_BY_SYNC = re.compile(
    r"API_(BASE_URL|USERNAME|PASSWORD|TIMEOUT)|NTFY_\w+|DESKMATE_(?!HOME|PROVIDER|MODEL)\w+|TZ"
    r"|(?i:(HTTPS?|ALL|NO)_PROXY)|(REQUESTS|CURL)_CA_BUNDLE"
)
_OF_THE_SESSION = ("PATH", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS")


@dataclass(frozen=True)
class ScheduledJob:
    """The record of an installed job."""

    home: Path
    scheduler: str
    python: str
    code: str
    """The folder of Deskmate's package."""
    since: str
    """When it was installed, in ISO form."""
    env_files: list[str]
    from_the_shell: dict[str, str] = field(repr=False)
    session: dict[str, str]
    """The way to the desktop, for a scheduler that gives its jobs none."""

    @classmethod
    def like(cls, settings: Settings, scheduler: str, now: datetime) -> Self:
        """Return a job that sees what this process sees."""
        shell = {
            name: value
            for name, value in settings.values.items()
            if _USED_BY_SYNC.fullmatch(name) and source(settings, name) is None
        }
        session = {name: os.environ[name] for name in _OF_THE_SESSION if name in os.environ}
        files = [str(path) for path in settings.env_files if path != settings.home / ".env"]
        code = str(Path(__file__).resolve().parents[2])
        return cls(settings.home, scheduler, windowless_python(), code, now.isoformat(), files, shell, session)

    @classmethod
    def load(cls, home: Path) -> Self | None:
        """Return the job of a home, if it has one."""
        try:
            return cls(home, **read_json(_file(home), since=str, env_files=list, from_the_shell=dict, session=dict))
        except TypeError:
            return None

    @staticmethod
    def forget(home: Path) -> None:
        """Remove the record and the log."""
        remove_private(_file(home))
        remove_private(log_file(home))

    def save(self) -> None:
        """Write the record."""
        write_json(_file(self.home), {name: value for name, value in asdict(self).items() if name != "home"})

    def enter(self) -> None:
        """Give this process the job's settings, and none that the scheduler happened to have."""
        for name in list(filter(_USED_BY_SYNC.fullmatch, os.environ)):
            del os.environ[name]
        path = os.pathsep.join(filter(None, (os.environ.get("PATH"), self.session.get("PATH"))))
        os.environ.update(self.session | dict(os.environ) | self.from_the_shell)
        os.environ.update(PATH=path, DESKMATE_HOME=str(self.home))
        for file in reversed(self.env_files):
            use_env_file(Path(file))

    def settings(self) -> Settings:
        """Return the settings that a run would have now."""
        files = (*map(Path, self.env_files), self.home / ".env")
        values = dict(self.from_the_shell)
        for file in files:
            values = read_env_file(file) | values
        return Settings(self.home, files, values)


def source(settings: Settings, name: str) -> Path | None:
    """Return the file that gives a setting its value, or None if only the shell does."""
    for file in settings.env_files:
        if value := read_env_file(file).get(name):
            return file if value == settings.get(name) else None
    return None


def log_file(home: Path) -> Path:
    """Return the file that holds what the last scheduled run printed."""
    return home / "sync" / "last_run.log"


def _file(home: Path) -> Path:
    return home / "sync" / "job.json"
