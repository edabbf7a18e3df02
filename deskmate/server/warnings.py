"""What whoever starts a server should know about its settings. None of it stops the server."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

from deskmate.errors import InvalidInput
from deskmate.server import accounts
from deskmate.server.database import Database
from deskmate.settings import Settings
from deskmate.text import decode

_SERVER_SETTINGS = ("API_USERNAME", "API_PASSWORD", "DATABASE_URL", "JWT_SECRET", "DESKMATE_HOME")


def about_accounts(settings: Settings, database: Database) -> Iterator[str]:
    """Yield why the account in the settings cannot log in, or is unsafe."""
    name, password = settings.get("API_USERNAME"), settings.get("API_PASSWORD")
    users = f"{settings.program} users"
    if not accounts.user_names(database):
        yield f"There is no account yet. Set API_USERNAME and API_PASSWORD, or run `{users} add NAME`."
    if not name or not password:
        return
    stored_name = accounts.namesake(database, name)
    if stored_name != name:
        yield f"API_USERNAME is {name}, but the account is {stored_name}, so logins get a 401. Spell it that way."
    elif not accounts.has_password(database, name, password):
        yield (
            f"API_PASSWORD is not the password that is stored for {name}, so logins with it get a 401. "
            f"Put the old one back, or store the new one with `{users} passwd {name}`."
        )
    elif len(password) < accounts.MIN_PASSWORD:
        yield (
            f"API_PASSWORD has under {accounts.MIN_PASSWORD} characters, so it is easy to guess. "
            f"Choose a longer one with `{users} passwd {name}`."
        )


def about_unused_file(settings: Settings, env_file: Path) -> Iterator[str]:
    """Yield a warning if the file has settings for the server that are not in force."""
    with suppress(OSError, InvalidInput):
        text = decode(env_file.read_bytes(), env_file.name).text
        values = dotenv_values(stream=io.StringIO(text, newline=None), interpolate=False)
        if unused := [name for name in _SERVER_SETTINGS if values.get(name) and values[name] != settings.get(name)]:
            yield (
                f"The .env in this folder is not used for {', '.join(unused)}. "
                "To load it, add --env-file .env, and unset any of these in your shell."
            )
