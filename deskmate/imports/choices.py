"""What the user has chosen about a list: its columns, the rows to leave out, or a model's reading of it.

A file's choices go by its name, since the page never learns its folder. Two lists may share a name, so each row also
keeps its own list's path, if that is known, and some signs of its content.
"""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from deskmate.desk import Desk
from deskmate.desk.rows import save_rows
from deskmate.imports.found import Found, origin_of
from deskmate.imports.table import TableOptions
from deskmate.language.deadlines import DateOrder
from deskmate.text import count, fold, shorten

KIND = "list_choices"

_SIGNS_KEPT = 20
_LASTING = "~"
_ORDERS = {"dmy": "the day before the month", "mdy": "the month before the day"}


@dataclass(frozen=True)
class Choices:
    """One list's row. With nothing set, the list is taken as its reader takes it."""

    columns: dict[str, str] = field(default_factory=dict)
    order: DateOrder | None = None
    is_checked: bool = False
    """Whether the user has seen the reader's doubts, and gone on."""
    left_out: list[str] = field(default_factory=list)
    """The signs of the entries that were unticked."""
    takes_offered: bool = True
    """Whether an offered event that is new to a feed becomes a task."""

    rows: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    not_placed: list[str] = field(default_factory=list)
    """These three are what a model made of the file."""
    content: str = ""
    origin: str = ""
    """A digest of the file that the model read, and the list that its tasks follow."""

    path: str = field(default="", compare=False)
    headings: list[str] = field(default_factory=list, compare=False)
    some_rows: list[str] = field(default_factory=list, compare=False)
    some_titles: list[str] = field(default_factory=list, compare=False)

    @property
    def options(self) -> TableOptions:
        """How to read its tables."""
        return TableOptions(self.columns, self.order)

    def are_for(self, found: Found, path: str) -> bool:
        """Whether they were made for this list. At another path, half of its rows must be there."""
        if not (path and path == self.path):
            return 2 * len(_rows(found).intersection(self.some_rows)) >= len(self.some_rows) > 0
        # Columns that are only numbered tell no list from another.
        has_its_headings = self.headings == headings_of(found) and self.headings[:1] not in ([], ["column 1"])
        return has_its_headings or not _titles(found).isdisjoint(self.some_titles)

    def made_for(self, found: Found, path: str) -> "Choices":
        """Return them with the signs of that list."""
        rows, titles = (sorted(signs)[:_SIGNS_KEPT] for signs in (_rows(found), _titles(found)))
        return replace(self, path=path or self.path, headings=headings_of(found), some_rows=rows, some_titles=titles)

    def __str__(self) -> str:
        parts = [f'{name} = "{shorten(text, 30)}"' if text else f"no {name}" for name, text in self.columns.items()]
        parts += [_ORDERS[self.order]] if self.order else []
        parts += ["the model's reading"] if self.content else []
        parts += ["take it as it was shown"] if self.is_checked and not parts else []
        rows = sum(not sign.startswith(_LASTING) for sign in self.left_out)
        parts += [f"{count(rows, 'row')} left out"] if rows else []
        return ", ".join(parts) or "none, so it is read as any other list is"


def recall(desk: Desk, known_as: str) -> dict[str, Choices]:
    """Return the choices for each list of that name by their keys, the newest first."""
    rows = reversed(desk.database.rows(KIND).items())
    return {key: Choices(**row) for key, row in rows if key.partition(" ")[0] == known_as}


def remember(desk: Desk, key: str, choices: Choices, name: str) -> str:
    """Save them as part of the turn, if they or the signs of their list are new."""
    with desk.lock():
        rows = desk.database.rows(KIND)
        row = None if choices == Choices() else asdict(choices)
        if row == rows.get(key):
            return ""
        rows.pop(key, None)
        rows |= {key: row} if row else {}
        return save_rows(desk, {KIND: rows}, f"your choices for {name}", f": {choices}")


class Signs(NamedTuple):
    """Two digests by which an entry is known again."""

    exact: str
    lasting: str
    """It outlasts a new deadline, if the entry has an id or is the only one of its title."""


def signs_of(found: Found) -> list[Signs]:
    """Return those of each entry."""
    names = [fold(f"{entry.fields['title']} / {entry.fields.get('course') or ''}") for entry in found.entries]
    namesakes, seen, signs = Counter(names), Counter[str](), []
    for name, entry in zip(names, found.entries, strict=True):
        dated = f"{name} {entry.fields.get('due')}"
        seen[dated] += 1
        exact = f"{dated} {seen[dated]}"
        lasting = f"{name} {entry.key}" if entry.key or namesakes[name] == 1 else exact
        signs.append(Signs(origin_of(exact), _LASTING + origin_of(lasting)))
    return signs


def places_left_out(found: Found, choices: Choices) -> set[int]:
    """Return the places of the entries that the user does not want."""
    unwanted = set(choices.left_out)
    return {index for index, signs in enumerate(signs_of(found) if unwanted else ()) if unwanted.intersection(signs)}


def headings_of(found: Found) -> list[str]:
    """Return those of all its tables."""
    return [shorten(heading, 100) for sheet in found.sheets for heading in sheet.headings]


def _rows(found: Found) -> set[str]:
    return {signs.exact for signs in signs_of(found)}


def _titles(found: Found) -> set[str]:
    return {origin_of(fold(entry.fields["title"])) for entry in found.entries}
