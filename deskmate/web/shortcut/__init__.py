"""Puts Deskmate's icon among the user's own applications, which needs no admin rights, and takes it away."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_applications_path

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.errors import DeskmateError
from deskmate.files.workspace import current_folder
from deskmate.reminders import programs
from deskmate.reminders.scheduler.job import source
from deskmate.settings import Settings
from deskmate.storage import python_module, windowless_python
from deskmate.storage import remove as remove_path
from deskmate.web.shortcut.kinds import AppBundle, DesktopEntry, Shortcut, StartMenuLink

_STARTS = "deskmate.from_icon"
_OUR_SETTING = re.compile(r"(API|GEMINI|OLLAMA|OPENAI|NTFY)_\w+|GOOGLE_API_KEY|DESKMATE_(?!HOME)\w+")


def add(desk: Desk, options: Sequence[str]) -> None:
    """Make the icon, in place of an earlier one. It runs `web` with these options, this home and this folder."""
    shortcut, settings, again = _of_this_system(), desk.settings, is_there()
    if os.path.lexists(shortcut.path) and not again:
        raise DeskmateError(f"{shortcut.path} is another program's, so it was left alone. Rename it, and try again.")
    folder = [] if settings.get("DESKMATE_FOLDERS") or "--workspace" in options else current_folder()
    start = {
        "home": str(settings.home),
        "folder": str(folder[0] if folder else Path.home()),
        "env_files": [str(file) for file in settings.env_files if file != settings.home / ".env"],
        "options": list(options),
    }
    _, *arguments = python_module(_STARTS)
    as_one_word = json.dumps(start).replace("%", r"\u0025")  # Windows would take %NAME% for a variable.
    try:
        shortcut.write([windowless_python(), *arguments, as_one_word], settings.home)
    except OSError as error:
        if not again:
            remove_path(str(shortcut.path))
        raise DeskmateError(f"The icon cannot be saved in {shortcut.path.parent}: {error.strerror}.") from None
    desk.report("done", [f"{'Renewed' if again else 'Added'} Deskmate's icon among your applications: {shortcut.path}"])
    if folder:
        desk.output.note(f"Until you name a course folder in Set-up, it opens in {folder[0]}")
    if unseen := ", ".join(_only_in_the_shell(settings)):
        advice = Advice("change setting", f"{unseen} in {settings.file}", "the same")
        desk.output.note("Some settings are in no file, so the icon may not see them.", advice)


def remove(desk: Desk) -> None:
    """Take the icon away, if there is one."""
    path = _of_this_system().path
    if not is_there():
        desk.output.note("Deskmate has no icon among your applications.")
        return
    remove_path(str(path))
    if path.exists():
        raise DeskmateError(f"{path} cannot be removed. Delete it in your file manager.")
    desk.report("done", ["Removed Deskmate's icon from your applications"])


def is_there() -> bool:
    """Whether there is an icon, and not only something else of that name."""
    try:
        content = _of_this_system().command_file.read_bytes()
    except OSError:
        return False
    return _STARTS.encode() in content or _STARTS.encode("utf-16-le") in content


def _of_this_system() -> Shortcut:
    kinds: dict[str, type[Shortcut]] = {"win32": StartMenuLink, "darwin": AppBundle}
    return kinds.get(programs.system(), DesktopEntry)(user_applications_path())


def _only_in_the_shell(settings: Settings) -> list[str]:
    return sorted(name for name in settings.values if _OUR_SETTING.fullmatch(name) and not source(settings, name))
