"""Logging in to the task server, for your own tools. Run `python auth.py` to check the login."""

import sys
from pathlib import Path

from deskmate.client.connection import Connection
from deskmate.errors import DeskmateError
from deskmate.settings import load_settings, use_env_file

use_env_file(Path(__file__).with_name(".env"))


def get_jwt_token() -> str:
    """Return a token for the task server: the cached one, or a new one from POST /login.

    Raises:
        DeskmateError: The login failed. The message says why, and never holds the password.
    """
    return Connection(load_settings()).login().token


def get_auth_header() -> dict[str, str]:
    """Return the header that every request to /tasks needs."""
    return {"Authorization": f"Bearer {get_jwt_token()}"}


def get_base_url() -> str:
    """Return API_BASE_URL, or else the address of the built-in server."""
    return Connection(load_settings()).url


if __name__ == "__main__":
    try:
        connection = Connection(load_settings())
        connection.login(fresh=True)
    except DeskmateError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    print(f"Logged in to {connection.name}.")
