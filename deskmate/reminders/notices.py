"""Shows on the desktop the messages whose time has come."""

from pathlib import Path

from deskmate.errors import DeskmateError
from deskmate.reminders import desktop
from deskmate.reminders.agenda import Agenda, begin
from deskmate.reminders.ledger import Entry, Ledger

RETRY_SECONDS = 900


def look_ahead(agenda: Agenda, ledger: Ledger) -> None:
    """Note when the next notice is due, so that asking for that needs no plan."""
    now = agenda.now.timestamp()
    begin(ledger.desktop, now)
    ledger.desktop.checked = now
    ledger.next_notice = min((message.at for message in agenda.messages(ledger.desktop)), default=None)


def show_due(agenda: Agenda, ledger: Ledger, home: Path) -> int:
    """Show what is due, and return how many notices that took."""
    now = agenda.now.timestamp()
    due = [message for message in agenda.messages(ledger.desktop) if message.at <= now]
    for message in due:
        ledger.desktop.entries[message.id] = Entry("arrived", now, list(message.covers))
        ledger.save(home)  # First, since nobody can be asked after a crash whether it was shown.
        try:
            desktop.show(message.title, message.body)
        except DeskmateError:
            del ledger.desktop.entries[message.id]
            ledger.next_notice = now + RETRY_SECONDS
            raise
    look_ahead(agenda, ledger)
    return len(due)
