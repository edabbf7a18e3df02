"""`password`: a student changes their own password on the class's server."""

import sys
from contextlib import suppress

import click

from deskmate.cli.app import App, pass_app
from deskmate.client.password import change_password
from deskmate.errors import InvalidInput, SettingsError


@click.command()
@pass_app
def password(app: App) -> None:
    """Change your own password on your class's server.

    The old one is API_PASSWORD. The new one is asked for, or read from standard input.
    """
    settings = app.settings
    if not all(map(settings.get, ("API_BASE_URL", "API_USERNAME", "API_PASSWORD"))):
        raise SettingsError(
            f"Put API_BASE_URL, API_USERNAME and your present API_PASSWORD in {settings.file} first. "
            "The built-in server has no password to change."
        )
    account = f"{settings.get('API_USERNAME')} at {settings.address('API_BASE_URL')}"
    if app.dry_run:
        return app.output.note(f"Would change the password of {account}.")
    new = read_password("New password")
    if any(sign in new for sign in ("'", "\\", "${")) or not new.isprintable():
        raise InvalidInput("A .env file would misread ' or \\ or ${ or a control key. Choose a password without them.")
    change_password(settings, new)
    return app.output.answer(
        f"Changed the password of {account}. The old one no longer works.\n"
        f"Now change this line in {settings.file}, or wherever you set it, and keep the quotes:\n"
        "API_PASSWORD='your new password'"
    )


def read_password(prompt: str) -> str:
    """Ask for a password twice without showing it, or read it from a pipe."""
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=True))
    # PowerShell can start what it pipes with a byte order mark, which nobody could type at a login.
    with suppress(UnicodeError):
        line = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
        return line.encode().decode()  # Bytes that were no text fail here.
    raise InvalidInput("The password that was piped in is not UTF-8 text. Run the command in a terminal, and type it.")
