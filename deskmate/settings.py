"""Settings, from the environment and from `.env` files that the user chose."""

import io
import os
import re
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from platformdirs import user_data_path

from deskmate.advice import Advice
from deskmate.errors import DeskmateError, SettingsError
from deskmate.redaction import hide
from deskmate.storage import write_private
from deskmate.text import decode

BUILT_IN_USER = "deskmate-built-in"
"""The account on the built-in server. It gets a new password at each start."""

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
# Explorer copies a path in double quotes, between which a .env file would take "\\n" for a line break.
_QUOTED = re.compile(r'^[ \t]*+(?:export )?(?P<name>\w++)[ \t]*+=[ \t]*+"(?P<value>.*)"', re.M)
_PATH_SETTINGS = ("DESKMATE_FOLDERS", "DESKMATE_HOME")

_exported: dict[str, str] = {}
"""What was copied from files into `os.environ`. Such a copy must never hide a file that has changed."""
_exporting = threading.Lock()
_env_files: list[Path] = []


def use_env_file(path: Path) -> None:
    """Read settings from this file too. It wins over files named before it, never over the environment."""
    if path.absolute() not in _env_files:
        _env_files.insert(0, path.absolute())


@dataclass(frozen=True)
class Settings:
    """A snapshot of the settings. docs/settings.md lists them."""

    home: Path
    env_files: tuple[Path, ...] = ()
    values: dict[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        hide(value for name, value in self.values.items() if _SECRET_NAME.search(name))
        if topic := self.get("NTFY_URL").strip().rstrip("/"):  # Its last part is the topic's only password.
            hide([topic, *re.findall(r"/([\w-]+)(?:[?#]|$)", topic)])

    @property
    def file(self) -> str:
        """Where the user keeps settings, for messages that ask for one."""
        if self.env_files and self.env_files[0].parent != self.home:
            return self.env_files[0].name
        return str(self.home / ".env").replace(f"{Path.home()}{os.sep}", f"~{os.sep}")

    def read_again(self) -> "Settings":
        """Return the settings as they are by now."""
        return load_settings(self.env_files[0] if self.env_files else None)

    def now(self) -> datetime:
        """Return the time in the user's zone."""
        with suppress(LookupError, ValueError, OSError):
            return datetime.now(ZoneInfo(self.get("TZ")))
        from tzlocal import get_localzone

        try:
            return datetime.now(get_localzone())
        except (LookupError, ValueError):
            raise SettingsError(
                "Your time zone is not known.", Advice("change setting", "TZ", "a name such as Europe/Berlin")
            ) from None

    def get(self, name: str, default: str = "") -> str:
        """Return a setting. An empty one counts as unset."""
        return self.values.get(name) or default

    def number(self, name: str, default: int) -> int:
        """Return a setting that is a whole number above zero."""
        text = self.get(name, str(default)).strip()
        if not text.isdecimal() or int(text) == 0:
            raise SettingsError(
                "A setting is not a whole number above 0.", Advice("change setting", name, f"one such as {default}")
            )
        return int(text)

    def address(self, name: str) -> str:
        """Return a setting that is a web address, with its scheme and no slash at the end, or ""."""
        text = self.get(name).strip()
        url = (text if "://" in text else f"http://{text}").rstrip("/")
        with suppress(ValueError):
            parts = urlsplit(url)
            if (
                parts.scheme in ("http", "https")
                and parts.hostname
                and parts.port != 0
                and not re.search(r"[@\s]", url)
            ):
                return url
        if text:
            raise SettingsError(
                "A server's address cannot be used.",
                Advice("change setting", name, "an address such as http://127.0.0.1:8000, with no password in it"),
            )
        return ""

    def api_key(self, name: str) -> str:
        """Return a setting that has to fit in a header."""
        key = self.get(name).strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise SettingsError(
                "The key has a space or an unusual character in it. Copy the key again.", Advice("check setting", name)
            )
        return key

    def save(self, name: str, value: str) -> Path:
        """Put a setting in the `.env` in Deskmate's home, in place of an earlier one, and return that file."""
        return self._replace(name, f"{name}={value}\n")

    def forget(self, name: str) -> None:
        """Take a setting out of the `.env` in Deskmate's home. The environment or another file may still have it."""
        if (self.home / ".env").exists():
            self._replace(name, "")

    def _replace(self, name: str, line: str) -> Path:
        path = self.home / ".env"
        old = decode(path.read_bytes(), str(path)).text if path.exists() else ""
        entries = parse_stream(io.StringIO(old, newline=None))
        kept = "".join(entry.original.string for entry in entries if (entry.key or "").upper() != name.upper())
        write_private(path, f"{kept.rstrip()}\n{line}".lstrip().encode())
        return path


def load_settings(env_file: Path | None = None) -> Settings:
    """Read the settings as they are now. The environment wins over `env_file`, and that over the other files."""
    files = [env_file.absolute(), *_env_files] if env_file else list(_env_files)
    values = {name: value for name, value in os.environ.items() if value and _exported.get(name) != value}
    for path in files:
        values = read_env_file(path) | values
    home = Path(values.get("DESKMATE_HOME") or _default_home()).expanduser().resolve()
    if home.exists() and not home.is_dir():
        raise SettingsError(
            f"Deskmate's home, {home}, is not a folder.", Advice("change setting", "DESKMATE_HOME", "a folder")
        )
    return Settings(home, (*files, home / ".env"), read_env_file(home / ".env") | values)


def is_store_python() -> bool:
    """Whether this Python is from the Microsoft Store. Windows deletes its AppData when it is removed."""
    return r"\windowsapps\pythonsoftwarefoundation" in sys.base_prefix.lower()


def _default_home() -> Path:
    usual, outside_appdata = user_data_path("deskmate", appauthor=False), Path(os.path.expanduser("~/.deskmate"))
    if not os.path.isdir(usual) and (is_store_python() or os.path.isdir(outside_appdata)):
        return outside_appdata
    return usual


def export_settings(settings: Settings) -> Settings:
    """Copy settings from files into `os.environ`, where a user's own tools look for theirs, and return them.

    Only a program that owns its process does this.
    """
    with _exporting:  # Tools in other threads may be reading, so what has not changed is not touched.
        ours = {name for name, value in _exported.items() if os.environ.get(name) == value}
        copies = {name: value for name, value in settings.values.items() if name in ours or not os.environ.get(name)}
        _exported.update(copies)
        os.environ.update(copies)
        for name in ours - copies.keys():
            del os.environ[name], _exported[name]
    return settings


def environment_without_secrets() -> dict[str, str]:
    """Return the environment for a program that needs no key, password, token or topic."""
    return {name: value for name, value in os.environ.items() if not _SECRET_NAME.search(name) and name != "NTFY_URL"}


def read_env_file(path: Path) -> dict[str, str]:
    """Return the settings in one file, without the empty ones. A file that is not there has none."""
    if not path.is_file():
        return {}
    try:
        text = decode(path.read_bytes(), str(path)).text
    except (OSError, DeskmateError) as error:
        advice = Advice("check setting", f"that {path} is plain text that you may read, with one NAME=value to a line")
        raise SettingsError(f"The settings cannot be read: {error}", advice) from None
    values = dotenv_values(stream=io.StringIO(_QUOTED.sub(_keep_backslashes, text), newline=None), interpolate=False)
    # Windows spells the names in its environment in capitals.
    return {name.upper() if os.name == "nt" else name: value for name, value in values.items() if value}


def _keep_backslashes(line: re.Match[str]) -> str:
    """Explorer copies a path in double quotes, where a .env file would take the \\n of C:\\notes for a line break."""
    value = line["value"]
    is_a_path = line["name"] in _PATH_SETTINGS or re.match(r"([A-Za-z]:|~|\\)\\", value)
    is_escaped_already = "\\" not in value.replace("\\\\", "") and '";"' not in value
    if not is_a_path or is_escaped_already:
        return line[0]
    escaped = value.replace('"', "").replace("\\", "\\\\")
    return f'{line["name"]}="{escaped}"'


def bundled(name: str) -> Path:
    """Return a file that ships with Deskmate: inside the wheel, or at the root of a checkout."""
    package = Path(__file__).resolve().parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name
