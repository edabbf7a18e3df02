"""Settings, from the environment and from `.env` files that the user chose."""

import io
import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_data_path

from deskmate.errors import DeskmateError, SettingsError
from deskmate.storage import write_private
from deskmate.text import decode

_OURS = re.compile(rb"^\W*(API_BASE_URL|API_USERNAME|GOOGLE_API_KEY|(GEMINI|OLLAMA|DESKMATE)_\w+)\s*=", re.M)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_SECRET_SHAPE = re.compile(
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"  # A JWT.
    r"|\bAIza[\w-]{30,}"  # A Google key.
    r"|(?<=://)[^/\s:@]+:[^/\s@]+(?=@)"  # A password in an address.
    r"|\b(?:webcals?://|https?://[^\s\"]{0,500}?(?:\.ics\b|authtoken=))[^\s\"')]*"  # A calendar feed.
)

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

    def get(self, name: str, default: str = "") -> str:
        """Return a setting. An empty one counts as unset."""
        return self.values.get(name) or default

    def number(self, name: str, default: int) -> int:
        """Return a setting that is a whole number above zero."""
        text = self.get(name, str(default)).strip()
        if not text.isdecimal() or int(text) == 0:
            raise SettingsError(f"{name} must be a whole number above 0, such as {default}.")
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
            raise SettingsError(f"{name} must be an address such as http://127.0.0.1:8000, with no password in it.")
        return ""

    def api_key(self, name: str) -> str:
        """Return a setting that has to fit in a header."""
        key = self.get(name).strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise SettingsError(f"{name} has a space or an unusual character in it. Copy the key again.")
        return key

    def redact(self, text: str) -> str:
        """Return the text without keys, passwords and tokens."""
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return _SECRET_SHAPE.sub("[secret]", text)

    @cached_property
    def _secrets(self) -> list[str]:
        # Hiding a password such as "biology" everywhere would garble the user's own tasks and files.
        values = (value for name, value in self.values.items() if _SECRET_NAME.search(name))
        return [value for value in values if len(value) >= (12 if value.isalpha() else 7)]

    def ignored_env_file(self) -> Path | None:
        """Return the current folder's `.env` if it holds Deskmate's settings and was not loaded."""
        path = Path(".env").absolute()
        try:
            if not path.is_file() or any(file.exists() and path.samefile(file) for file in self.env_files):
                return None
            with path.open("rb") as file:
                return path if _OURS.search(file.read(65_536)) else None
        except OSError:
            return None

    def save(self, name: str, value: str) -> Path:
        """Add a setting to the `.env` in Deskmate's home, and return that file."""
        path = self.home / ".env"
        old = decode(path.read_bytes(), str(path)).text.rstrip() + "\n" if path.exists() else ""
        write_private(path, f"{old}{name}={value}\n".encode())
        return path


def load_settings() -> Settings:
    """Read the settings. They also go into `os.environ`, where a user's own tools look for theirs."""
    for path in _env_files:
        _export(path)
    home = Path(os.environ.get("DESKMATE_HOME") or user_data_path("deskmate", appauthor=False))
    home = home.expanduser().resolve()
    if home.exists() and not home.is_dir():
        raise SettingsError(f"DESKMATE_HOME is {home}, which is not a folder. Name a folder.")
    _export(home / ".env")
    return Settings(home, (*_env_files, home / ".env"), dict(os.environ))


def _export(path: Path) -> None:
    if not path.is_file():
        return
    try:
        text = decode(path.read_bytes(), str(path)).text
    except (OSError, DeskmateError) as error:
        raise SettingsError(f"The settings cannot be read: {error}") from None
    for name, value in dotenv_values(stream=io.StringIO(text, newline=None), interpolate=False).items():
        if value and not os.environ.get(name):
            os.environ[name] = value


def local_now() -> datetime:
    """Return the time in the user's zone."""
    from tzlocal import get_localzone

    try:
        return datetime.now(get_localzone())
    except (LookupError, ValueError):
        raise SettingsError("Your time zone is not known. Set TZ to a name such as Europe/Berlin.") from None


def program() -> str:
    """Return what the user types to start Deskmate, for messages that name a command."""
    return "python agent_tools.py" if Path(sys.argv[0]).name == "agent_tools.py" else "deskmate"


def bundled(name: str) -> Path:
    """Return a file that ships with Deskmate: inside the wheel, or at the root of a checkout."""
    package = Path(__file__).resolve().parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name
