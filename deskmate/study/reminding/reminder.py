"""One message, and when it should arrive."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Reminder:
    """A message for the phone or the desktop."""

    key: str
    """The same for the same reminder, also after its task has moved or been renamed."""
    kind: Literal["deadline", "morning", "asked", "news"]
    at: datetime
    title: str
    message: str
    useful_until: datetime
    """If it has not arrived by then, it is not worth sending."""
    about: str = ""
    """The deadline that it warns of. One that has arrived is sent again only if this has changed."""
    link: str | None = None
    task: int | None = None
    """The id of the task that it is about."""
    own_words: str = ""
    """What the user asked it to say."""
