"""The commands for whoever runs a task server: `serve` and `users`."""

import socket
import sys
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from deskmate.cli.app import App, pass_app
from deskmate.client import builtin
from deskmate.client.network import LOOPBACK
from deskmate.errors import DeskmateError, InvalidInput
from deskmate.settings import Settings, program

if TYPE_CHECKING:
    from deskmate.server.database import Database


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65_535), help="By default the port of a local API_BASE_URL, or 8000.")
@click.option("--workers", type=click.IntRange(1, 64), default=1, show_default=True)
@click.option("--stop", is_flag=True, help="Stop the built-in background server instead.")
@pass_app
def serve(app: App, host: str, port: int | None, workers: int, stop: bool) -> None:
    """Run the task server in the foreground."""
    if stop:
        stopped = builtin.stop(app.settings.home)
        return app.output.answer("Stopped the built-in server." if stopped else "The built-in server is not running.")
    import uvicorn

    from deskmate.server.accounts import user_names
    from deskmate.server.application import hosted_app

    port = port or _expected_port(app.settings)
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise DeskmateError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None
    server = hosted_app(app.settings)  # Wrong settings show here, once, and not in every worker.
    if not user_names(server.state.database):
        app.output.note(
            f"There is no account yet. Set API_USERNAME and API_PASSWORD, or run `{program()} users add NAME`."
        )
    return uvicorn.run(
        "deskmate.server:app" if workers > 1 else server, host=host, port=port, workers=workers, ws="none"
    )


@click.command()
@click.argument("action", type=click.Choice(["list", "add", "passwd"]), default="list")
@click.argument("name", required=False)
@pass_app
def users(app: App, action: str, name: str | None) -> None:
    """List the server's accounts, add one, or change a password.

    The password is asked for, or read from standard input.
    """
    from deskmate.server import accounts

    if action == "list":
        return app.output.answer("\n".join(accounts.user_names(_database(app))) or "There are no accounts.")
    if not name:
        raise click.UsageError(f"Name the user, as in `users {action} NAME`.")
    if app.dry_run:
        return app.output.note(f"Would set the password of {name}.")
    if sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    if action == "passwd":
        accounts.set_password(_database(app), name, password)
    elif not accounts.add_user(_database(app), name, password):
        raise InvalidInput(f"{name} exists already. `users passwd {name}` changes the password.")
    return app.output.answer(f"Added {name}." if action == "add" else f"Changed the password of {name}.")


def _expected_port(settings: Settings) -> int:
    """Return the port on which this machine's own commands will look for the server."""
    address = urlsplit(settings.address("API_BASE_URL"))
    return address.port if address.port and address.scheme == "http" and address.hostname in LOOPBACK else 8000


def _database(app: App) -> "Database":
    from deskmate.server.application import hosted_database

    return hosted_database(app.settings)


COMMANDS = [serve, users]
