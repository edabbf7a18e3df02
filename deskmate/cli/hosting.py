"""The commands that serve something, `serve` and `web`, and those for a server's accounts: `users` and `password`."""

import socket
import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from deskmate.cli.app import App, TypedPath, pass_app, typed_path
from deskmate.desk.events import Question
from deskmate.errors import Declined, DeskmateError, InvalidInput, SettingsError
from deskmate.files.documents import Reader
from deskmate.imports.roster import read_roster
from deskmate.network import LOOPBACK
from deskmate.settings import BUILT_IN_USER, Settings, load_settings
from deskmate.storage import locked
from deskmate.tasks import builtin
from deskmate.tasks.connection import change_password
from deskmate.text import count, first, shorten
from deskmate.web.site import Site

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

    from deskmate.server.application import about_accounts, hosted_app

    expected = _expected_port(app.settings)
    port = port or expected or 8000
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        advice = "Choose another --port."
        if port == expected:  # With only another --port, the password would go to whatever holds this one.
            advice = "Is your server running already in another terminal? If not, change the port in API_BASE_URL."
        raise DeskmateError(f"Cannot listen on {host}:{port}: {error.strerror}. {advice}") from None
    server = hosted_app(app.settings)  # Wrong settings show here, once, and not in every worker.
    for warning in about_accounts(app.settings, server.state.database):
        app.output.note(warning)
    if workers > 1:
        return uvicorn.run("deskmate.server:worker_app", factory=True, host=host, port=port, workers=workers, ws="none")
    return uvicorn.run(server, host=host, port=port, workers=1, ws="none")


def _expected_port(settings: Settings) -> int | None:
    """Return the port on which this machine's own commands will look for the server, if the settings name one."""
    address = urlsplit(settings.address("API_BASE_URL"))
    return address.port if address.port and address.scheme == "http" and address.hostname in LOOPBACK else None


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), help="By default any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--shortcut", "add_icon", is_flag=True, help="Put an icon for the page among your applications instead.")
@click.option("--remove-shortcut", "remove_icon", is_flag=True, help="Take that icon away.")
@click.option("--from-icon", is_flag=True, hidden=True)
@pass_app
def web(app: App, port: int | None, no_browser: bool, add_icon: bool, remove_icon: bool, from_icon: bool) -> None:
    """Open Deskmate as a page in your browser. Quit on the page ends it, and so does Ctrl-C."""
    from deskmate.web import shortcut

    if app.dry_run or app.yes:
        raise click.UsageError("The page asks for each approval itself. Leave out --dry-run and --yes.")
    if add_icon + remove_icon + no_browser > 1:
        raise click.UsageError("Give only one of --shortcut, --remove-shortcut and --no-browser.")
    options = _options_for_an_icon(app, port)
    if add_icon:
        return shortcut.add(app.desk("web --shortcut"), options)
    if remove_icon:
        return shortcut.remove(app.desk("web --remove-shortcut"))
    from deskmate.web.launch import serve

    tools = list(app.assistant().tools)
    site = Site(lambda: load_settings(app.env_file), app.workspace, tools, app.provider, app.model, options)
    with suppress(KeyboardInterrupt):
        if not serve(site, port or 0, None if from_icon else click.echo, browser=not no_browser) and options:
            click.echo(
                "The page was running already, and keeps its own options. To use these, quit it first.", err=True
            )
    return None


def _options_for_an_icon(app: App, port: int | None) -> list[str]:
    given = [("--port", port), ("--provider", app.provider), ("--model", app.model)]
    given += [("--workspace", str(folder.resolve())) for folder in app.workspace]
    given += [("--tools", str(file.resolve())) for file in app.tool_files]
    return [word for name, value in given if value for word in (name, str(value))]


@click.command()
@click.argument("action", type=click.Choice(["list", "add", "passwd", "remove", "import"]), default="list")
@click.argument("name", metavar="[NAME | ROSTER]", required=False)
@click.option("--server", metavar="ADDRESS", help="For import: where students reach it. Default: API_BASE_URL.")
@click.option("--out", type=TypedPath(file_okay=False), help="For import: the folder of settings. Default: students.")
@click.option("--column", metavar="HEADING", help="For import: the column of user names, by heading or number.")
@pass_app
def users(app: App, action: str, name: str | None, server: str | None, out: Path | None, column: str | None) -> None:
    """List the server's accounts, add or remove one, set a password, or import a class.

    A password is asked for, or read from standard input. `users import ROSTER` makes an account and a file of
    settings for each student in a spreadsheet.
    """
    from sqlalchemy.exc import DBAPIError

    if action != "import" and (server or out or column):
        raise click.UsageError("--server, --out and --column go with `users import`.")
    if action == "list" and name:
        raise click.UsageError("`users list` shows every account, and takes no name.")
    try:
        if action == "list":
            _list(app)
        elif not name:
            what, example = ("file", "roster.csv") if action == "import" else ("user", "NAME")
            raise click.UsageError(f"Name the {what}, as in `users {action} {example}`.")
        elif action == "import":
            _import(app, typed_path(name), _class_address(app, server), out or Path("students"), column or "")
        elif action == "remove":
            _remove(app, name)
        else:
            _set_password(app, name, is_new=action == "add")
    except DBAPIError as error:
        raise DeskmateError(f"The database failed: {shorten(str(error.orig), 200)}. Run the command again.") from None


def _list(app: App) -> None:
    from deskmate.server.enrolment import activity

    accounts, zone = activity(_database(app)), app.settings.now().tzinfo
    width = max((len(account.name) for account in accounts), default=0)
    app.details["users"], table = [], []
    for account in accounts:
        when = datetime.fromtimestamp(int(account.last_stored), zone) if account.last_stored else None
        app.details["users"].append(asdict(account) | {"last_stored": when and when.isoformat()})
        stored = count(account.tasks, "task") if account.tasks or account.deleted_tasks else "nothing stored yet"
        table.append(f"{account.name:{width}}  {stored}" + (f", last stored {when:%a %d %b %Y %H:%M}" if when else ""))
    is_for_a_person = app.verbose or (not app.json and sys.stdout.isatty())
    lines = table if is_for_a_person else [account.name for account in accounts]
    app.output.answer("\n".join(lines) or "There are no accounts.")


def _set_password(app: App, name: str, *, is_new: bool) -> None:
    from deskmate.server import accounts

    if app.dry_run:
        return app.output.note(f"Would set the password of {name}.")
    database = _database(app)
    taken = accounts.namesake(database, name)  # Nobody should type a password twice in vain.
    if is_new and taken:
        raise _exists_already(name, taken)
    if not is_new and taken != name:
        raise accounts.no_such_user(database, name)
    password = read_password("Password")
    accounts.check_new_password(password)
    if not is_new:
        accounts.set_password(database, name, password)
    elif not accounts.add_user(database, name, password):
        raise _exists_already(name, accounts.namesake(database, name) or name)
    return app.output.answer(f"Added {name}." if is_new else f"Changed the password of {name}.")


def _exists_already(name: str, taken: str) -> InvalidInput:
    why = "" if taken == name else ", and names must differ in more than case"
    return InvalidInput(f"{taken} exists already{why}. `users passwd {taken}` changes the password.")


def _remove(app: App, name: str) -> None:
    from deskmate.server import accounts
    from deskmate.server.enrolment import activity

    database = _database(app)
    account = next((account for account in activity(database) if account.name == name), None)
    if account is None:
        raise accounts.no_such_user(database, name)
    if name == BUILT_IN_USER:
        raise InvalidInput(f"{name} holds your own tasks, so it stays. `delete` removes tasks.")
    what = f"{name} and their {count(account.tasks, 'task')}"
    if app.dry_run:
        return app.output.note(f"Would remove {what}.")
    if not app.yes:
        question = Question(f"Remove {what}?", "This cannot be undone.")
        app.output(question)
        if not question.approved:
            raise Declined(f"Nothing was removed. To remove {what}, answer yes in a terminal, or add --yes.")
    accounts.remove_user(database, name)
    app.details |= {"removed": name, "tasks": account.tasks}
    return app.output.answer(f"Removed {what}.")


def _import(app: App, path: Path, address: str, folder: Path, column: str) -> None:
    from deskmate.server import enrolment

    names, database, folder = _read_names(app, path, column), _database(app), folder.resolve()
    with nullcontext() if app.dry_run else locked(app.settings.home / "server" / "enrolment.lock"):
        if not app.dry_run and (recovered := enrolment.finish(database, folder)):
            app.output.note(f"Finished an interrupted import: {count(recovered, 'file')} moved into {folder}.")
        files = enrolment.plan(database, names, folder)
        if files and not app.dry_run:
            enrolment.enrol(database, files, folder, address)
    existing = [name for name in names if name not in files]
    added = [{"name": name, "file": str(file)} for name, file in files.items()]
    app.details |= {"added": added, "existing": existing, "server": address, "dry_run": app.dry_run}
    if existing:
        app.output.note(f"These have an account already, which stays as it is: {', '.join(first(existing, 10))}.")
    if not files:
        return app.output.answer("There is nobody to add.")
    verb = "Would add" if app.dry_run else "Added"
    lines = [f"{verb} {count(len(files), 'account')} for {address}, with their settings in {folder}:"]
    lines += [f"  {name}: {file.name}" for name, file in files.items()]
    if not app.dry_run:
        lines.append("Each file holds a password. Give it to its student alone, to add to their .env.")
    return app.output.answer("\n".join(lines))


def _read_names(app: App, path: Path, column: str) -> list[str]:

    with Reader(app.settings.home) as reader:
        sheets = reader.read(path.absolute(), path.name or str(path))
    roster = read_roster(sheets, column)
    for remark in first(roster.remarks, 20):
        app.output.note(remark)
    return roster.names


def _class_address(app: App, given: str | None) -> str:
    """Return the address for the students' files."""
    settings = replace(app.settings, values={"--server": given}) if given else app.settings
    address = settings.address("--server" if given else "API_BASE_URL")
    if not address:
        raise SettingsError("Say where students reach the server, as in --server https://tasks.example.edu.")
    if urlsplit(address).hostname in LOOPBACK:
        app.output.note(f"{address} works on this computer only. For students on others, use --server ADDRESS.")
    return address


def _database(app: App) -> "Database":
    from deskmate.server.application import hosted_database

    return hosted_database(app.settings)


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
