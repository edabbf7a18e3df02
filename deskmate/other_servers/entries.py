"""Reads `mcp.json` in Deskmate's home. It names programs to run, so one in any other folder is never looked at."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskmate.errors import SettingsError
from deskmate.redaction import MARK, hide, redact
from deskmate.redaction.shapes import looks_generated
from deskmate.settings import Settings
from deskmate.text import shorten

MAX_SERVERS = 10
START_SECONDS = 30
CALL_SECONDS = 60
SHORTEST_HIDDEN = 6
"""A shorter value, such as "true" or "8080", is a switch. Taking it out would garble every result."""

_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}")
_SECRET_NAME = re.compile(r"(?i)(?:key|token|secret|pass(?:word|wd)?|pwd|pin|auth)$")
_EXAMPLE = '{"mcpServers": {"notes": {"command": "npx", "args": ["-y", "PACKAGE"]}}}'


@dataclass(frozen=True)
class Entry:
    """One server: how to start it, and what the user allows it."""

    name: str
    command: str
    args: list[str] = field(repr=False)
    env: dict[str, str] = field(repr=False)
    cwd: Path
    allowed: list[str]
    """The tools that run without a question."""
    disabled_tools: list[str]
    start_seconds: float
    call_seconds: float

    @property
    def key(self) -> str:
        """What changes whenever the entry might start something else. It gives no secret away."""
        start = [self.command, self.args, self.env, str(self.cwd), self.start_seconds]
        return hashlib.sha256(json.dumps(start, sort_keys=True).encode()).hexdigest()[:32]

    def without_secrets(self, text: str) -> str:
        """Return what the server wrote, less the values of its `env` and every other secret."""
        for name, value in sorted(self.env.items(), key=lambda pair: -len(pair[1])):
            if len(value) >= (4 if _SECRET_NAME.search(name) else SHORTEST_HIDDEN):
                for spelling in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]):
                    text = text.replace(spelling, MARK)
        return redact(text)


def read_entries(path: Path, settings: Settings) -> tuple[list[Entry], list[str]]:
    """Return the servers that are turned on, and a sentence for each fault. A bad entry spoils no other."""
    try:
        listed = _servers_in(path)
    except SettingsError as error:
        return [], [f"{path} {error}"]
    entries, problems = list[Entry](), []
    for name, fields in listed.items():
        if isinstance(fields, dict) and (fields.get("disabled") or fields.get("enabled") is False):
            continue
        try:
            if len(entries) == MAX_SERVERS:
                raise SettingsError(f'is one too many. Deskmate takes {MAX_SERVERS}, so give some "disabled": true.')
            entries.append(_entry(shorten(name, 64), fields, settings))
        except SettingsError as error:
            problems.append(f"The server {shorten(name, 64)} in {path} {error}")
    return entries, problems


def _servers_in(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())  # Given bytes, it sees to a BOM and to PowerShell's UTF-16.
    except OSError as error:
        raise SettingsError(f"cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise SettingsError(
            f"is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "JSON has no comments and no comma after a last item, and a \\ is written \\\\."
        ) from None
    except (ValueError, RecursionError):
        raise SettingsError("is not JSON text. Save it as UTF-8.") from None
    # "servers" is VS Code's name for it.
    groups = [content[key] for key in ("servers", "mcpServers") if isinstance(content, dict) and key in content]
    if content != {} and not (groups and all(isinstance(group, dict) for group in groups)):
        raise SettingsError(f'has no "mcpServers" object. Write it as in {_EXAMPLE}')
    return {name: fields for group in groups for name, fields in group.items()}


def _entry(name: str, fields: Any, settings: Settings) -> Entry:
    if isinstance(fields, dict) and "command" not in fields and fields.keys() & {"url", "serverUrl", "httpUrl"}:
        raise SettingsError(
            'is at an address, and Deskmate only starts programs. Give it a "command", such as that of a bridge.'
        )
    if not isinstance(fields, dict) or not isinstance(fields.get("command"), str) or not fields["command"].strip():
        raise SettingsError(f'has no "command". Write it as in {_EXAMPLE}')
    if "envFile" in fields:
        raise SettingsError('has an "envFile", which Deskmate does not read. Name each of its variables in "env".')
    env = fields.get("env") or {}
    if not isinstance(env, dict) or not all(isinstance(value, str | int | float) for value in env.values()):
        raise SettingsError('needs "env" to be names with their values, as in {"TOKEN": "${TOKEN}"}.')
    if not isinstance(fields.get("cwd") or "", str):
        raise SettingsError('needs "cwd" to be the path of a folder.')
    seconds = _seconds(fields.get("timeout"))
    entry = Entry(
        name,
        command=os.path.expanduser(_filled_in(fields["command"], settings)),
        args=[_filled_in(word, settings) for word in _texts(fields, "args")],
        env={key: _filled_in(value, settings) for key, value in env.items()},
        # Never the current folder: `npx` and `python -m` would run code that they found there.
        cwd=Path.home() / os.path.expanduser(_filled_in(fields.get("cwd") or "", settings)),
        allowed=[*_texts(fields, "autoApprove"), *_texts(fields, "alwaysAllow")],
        disabled_tools=_texts(fields, "disabledTools"),
        start_seconds=seconds or START_SECONDS,
        call_seconds=seconds or CALL_SECONDS,
    )
    _hide_its_keys(entry)
    return entry


def _texts(fields: dict[str, Any], key: str) -> list[str]:
    values = fields.get(key) or []
    if not isinstance(values, list) or not all(isinstance(value, str | int | float) for value in values):
        raise SettingsError(f'needs "{key}" to be a list, as in ["one", "two"].')
    return [str(value) for value in values]


def _seconds(timeout: Any) -> float | None:
    if timeout is None:
        return None
    if type(timeout) not in (int, float) or not 0 < timeout <= 3_600_000:
        raise SettingsError('needs "timeout" to be a number of seconds, such as 120.')
    return float(timeout / 1_000 if timeout >= 1_000 else timeout)  # Some clients count in milliseconds.


def _filled_in(value: str | float, settings: Settings) -> str:
    """Replace each ${NAME} by that setting, from the environment or a .env file."""

    def look_up(variable: re.Match[str]) -> str:
        name = variable["name"]
        found = settings.get(name.upper() if os.name == "nt" else name) or variable["default"]
        if found is None and name != "userHome":
            raise SettingsError(
                f"uses {shorten(variable[0], 60)}, which is not set. "
                f"Write the value there, or a ${{NAME}} that you set in {settings.file}."
            )
        return str(Path.home()) if found is None else found

    return _VARIABLE.sub(look_up, value if isinstance(value, str) else json.dumps(value))


def _hide_its_keys(entry: Entry) -> None:
    """Have these taken out of all text. Other values, such as a folder, only go from what this server writes."""
    after_a_flag = [pair for pair in zip(entry.args, entry.args[1:], strict=False) if pair[0].startswith("-")]
    within_a_word = [word.partition("=")[::2] for word in entry.args]
    hide(value for name, value in (*entry.env.items(), *after_a_flag, *within_a_word) if _SECRET_NAME.search(name))
    hide(value for value in entry.env.values() if looks_generated(value) and not os.path.isabs(value))
