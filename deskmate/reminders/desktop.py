"""Notices on the desktop, as the system's own. Their text travels as an argument or a variable, never as code."""

import html
import os
import re
from pathlib import Path

from deskmate.advice import Advice
from deskmate.desk.database import Database
from deskmate.errors import DeskmateError
from deskmate.reminders import programs
from deskmate.reminders.ledger import Ledger, SentMessage
from deskmate.reminders.messages import Agenda, begin, id_of
from deskmate.storage import find_program
from deskmate.text import one_line

MAX_TITLE = 200
MAX_MESSAGE = 1000

_NOT_TEXT = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

APPLESCRIPT = """on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run"""

# Windows shows toasts only from a program that it knows, so they come in PowerShell's name.
TOAST = r"""$ErrorActionPreference = 'Stop'
$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$xml = $toasts::GetTemplateContent('ToastText02')
$lines = $xml.GetElementsByTagName('text')
$null = $lines.Item(0).AppendChild($xml.CreateTextNode($env:NOTICE_TITLE))
$null = $lines.Item(1).AppendChild($xml.CreateTextNode([string]$env:NOTICE_MESSAGE))
$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$toasts::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))"""

_NOTIFIERS = {"win32": "powershell", "darwin": "osascript"}
_WHERE_TO_ALLOW = {
    "win32": "allow Windows PowerShell under Settings > System > Notifications.",
    "darwin": (
        "allow Script Editor under System Settings > Notifications. If it is not listed there, open Script Editor "
        'and run this line in it once: display notification "Hello"'
    ),
}

RETRY_SECONDS = 900
FAR_AHEAD = 2 * 3600
"""A notice that was shown this long after now was shown by a clock that has since been put right."""


def show(title: str, message: str) -> None:
    """Show a notice. Raise DeskmateError if the system does not take it."""
    title = one_line(_NOT_TEXT.sub(" ", title))[:MAX_TITLE].strip() or "Deskmate"
    message = _NOT_TEXT.sub(" ", message)[:MAX_MESSAGE]
    program = notifier()
    try:
        if programs.system() == "win32":
            command = [program, "-NoProfile", "-NonInteractive", "-Command", "; ".join(TOAST.splitlines())]
            programs.run(command, variables={"NOTICE_TITLE": title, "NOTICE_MESSAGE": message})
        elif programs.system() == "darwin":
            programs.run([program, "-e", APPLESCRIPT, "--", title, message])
        else:
            # In the body, notify-send reads backslashes as C does, and then the desktop reads markup.
            body = html.escape(message, quote=False).replace("\\", "\\\\")
            programs.run([program, "--app-name=Deskmate", "--", title, body], variables=_session())
    except programs.ProgramFailed as error:
        raise DeskmateError(f"The desktop did not take the notice. {error} Are you logged in to a desktop?") from None


def if_nothing_shows() -> str:
    """Say what to do about a notice that was not seen. No system tells a program that it hid one."""
    return (
        f"If you saw nothing, turn Do Not Disturb off, and {_WHERE_TO_ALLOW.get(programs.system(), 'allow notices.')}"
    )


def notifier() -> str:
    """Return the program that shows notices. Raise DeskmateError if there is none."""
    name = _NOTIFIERS.get(programs.system(), "notify-send")
    if found := find_program(name, os.get_exec_path()):
        return found
    problem = f"Notices on the desktop need {name}, which was not found."
    if name == "notify-send":
        raise DeskmateError(f"{problem} Install the package libnotify-bin or libnotify.")
    raise DeskmateError(problem, Advice("check setting", f"that the folder of {name} is on your PATH"))


def _session() -> dict[str, str]:
    """Return what cron leaves out: the way to the desktop, and a locale in which notify-send takes any letter."""
    variables = {"LC_ALL": "C.UTF-8"}
    folder = os.environ.get("XDG_RUNTIME_DIR")
    if folder and not os.environ.get("DBUS_SESSION_BUS_ADDRESS") and Path(folder, "bus").exists():
        variables["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={folder}/bus"
    return variables


def look_ahead(agenda: Agenda, ledger: Ledger) -> None:
    """Note when the next notice is due, so that asking for that needs no plan."""
    now = agenda.now.timestamp()
    begin(ledger.desktop, now)
    ledger.desktop.checked = now
    coming = {id_of(each) for each in agenda.reminders if each.at.timestamp() > now}
    for entry in ledger.desktop.entries.values():
        if entry.at > now + FAR_AHEAD:  # What came too early is still owed at its time.
            entry.covers = [name for name in entry.covers if name not in coming]
    ledger.next_notice = min((message.at for message in agenda.messages(ledger.desktop)), default=None)


def show_due(agenda: Agenda, ledger: Ledger, database: Database) -> int:
    """Show what is due, and return how many notices that took."""
    now = agenda.now.timestamp()
    due = [message for message in agenda.messages(ledger.desktop) if message.at <= now]
    for message in due:
        try:
            show(message.title, message.body)
        except DeskmateError:
            ledger.next_notice = now + RETRY_SECONDS
            raise
        # Only now, so that a crash can repeat a notice but never lose one.
        ledger.desktop.entries[message.id] = SentMessage("arrived", now, list(message.covers))
        ledger.save(database)
    look_ahead(agenda, ledger)
    return len(due)
