"""The lists that wait for the user's word. They are only in memory, and all tabs share them."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from deskmate.errors import InvalidInput
from deskmate.imports.preview import Preview

MOST_WAITING = 50


@dataclass
class Waiting:
    """One list."""

    preview: Preview
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    pulse: str = ""
    """The site's, when the list was last compared with the tasks."""
    lock: threading.Lock = field(default_factory=threading.Lock)


class WaitingLists:
    """The first is the one that is shown."""

    def __init__(self) -> None:
        self.waiting: list[Waiting] = []
        self.problems: list[InvalidInput] = []
        """Why other files of the last upload cannot be read. They are shown with its first list."""

    def previews(self) -> list[Preview]:
        """Return them in their order."""
        return [each.preview for each in self.waiting]

    def add(self, previews: list[Preview], problems: list[InvalidInput]) -> None:
        """Put these first. Each takes the place of an earlier try at its list."""
        names = {(preview.name, preview.source.origin) for preview in previews}
        others = [each for each in self.waiting if (each.preview.name, each.preview.source.origin) not in names]
        if len(previews) + len(others) > MOST_WAITING:
            raise InvalidInput(f"Up to {MOST_WAITING} lists can wait at once. Choose fewer, or see to those that wait.")
        self.waiting = [*map(Waiting, previews), *others]
        self.problems = problems

    @contextmanager
    def using(self, list_id: str) -> Iterator[Preview]:
        """Give a block one list to itself."""
        for each in self.waiting:
            if each.id == list_id:
                with each.lock:
                    if each in self.waiting:
                        yield each.preview
                        return
        raise InvalidInput("That preview is no longer open. History shows what was imported.")

    def finish(self, preview: Preview) -> None:
        """Give the next list its turn."""
        self.waiting = [each for each in self.waiting if each.preview is not preview]
        self.problems = []
