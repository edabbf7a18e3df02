"""The file that holds the user's wishes for reminders."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from deskmate.desk import Desk
from deskmate.desk.file_changes import remember
from deskmate.errors import DeskmateError
from deskmate.storage import locked, read_json
from deskmate.study.reminding.wish import Wishes

_FILE = "reminders.json"
_KEPT = timedelta(days=30)
"""A reminder whose time has passed may still be waiting for a computer that is off."""


def load(desk: Desk) -> Wishes:
    """Return what is saved, or the defaults."""
    path = desk.settings.home / _FILE
    try:
        return Wishes.from_stored(read_json(path))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DeskmateError(f"{path} is damaged. Move it away, and Deskmate starts a new one.") from None


@contextmanager
def changing(desk: Desk) -> Iterator[Wishes]:
    """Load the file to `save` it again. Other commands wait meanwhile, so that none loses another's wish."""
    with locked(desk.settings.home / "wishes.lock"):
        yield load(desk)


def save(desk: Desk, wishes: Wishes, remark: str) -> str:
    """Write the file as part of the turn, without what is long past. The receipt ends in the remark."""
    zone = desk.now.tzinfo
    wishes.asked = [wish for wish in wishes.asked if (wish.instant(zone) or desk.now) > desk.now - _KEPT]
    return remember(desk, _FILE, wishes.stored(), "your reminders", remark)
