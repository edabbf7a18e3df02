"""Finds a table's header row, and which column holds what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from deskmate.errors import InvalidInput
from deskmate.text import fold, shorten

HEADER_ROWS = 30

# For each field, the headings that name it, best first.
_HEADINGS = {
    "title": (
        r"((task|assignment|assessment) )?title|(task|assignment|assessment|homework|item) name",
        r"tasks?|assignments?|assessments?|homework|to ?do|content|titel|aufgabe|tarea|t[ií]tulo|titre|tâche",
        r"name|item|what|activity|deliverable|summary|work",
        r"(task |assignment )?description|subject|topic",
    ),
    "due": (
        r"deadline( date)?|due( date| on| by| at| day)?( and time| time)?(?<!due time)|date due|fällig( am)?|frist",
        r"(submission|hand in|end) date|abgabe|fecha (límite|de entrega)|échéance",
        r"date|when|datum|fecha",
    ),
    "time": (r"due time|time due",),
    "hours": (
        r"(est |estimated )?(hours|hrs|minutes|mins?|time)(?<!^time)( needed| required)?|time estimate",
        r"estimate|duration|effort|workload|stunden|horas|heures",
    ),
    "course": (r"(course|class|module)( code| name| title)?|kurs|fach|curso|cours", r"subject|unit|project"),
    "priority": (r"priority|importance",),
    "done": (r"done|completed?|finished|submitted|(turned|handed) in|erledigt", r"status|state|progress"),
    "notes": (r"notes?|comments?|details|description",),
    "repeat": (r"repeats?|recurrence",),
    "spent": (r"spent hours|hours spent",),
    "start": (r"starts?( date| on)?|opens?( date| on)?|available( from)?|released?( date)?|beginn", r"start time"),
    "ends": (r"ends?|end time",),
    "kind": (r"kind|((task|assignment|assessment) )?type", r"category"),
    "place": (r"place|location|room|venue|where|ort|raum",),
    "link": (r"links?|url",),
    "weight": (r"(grade )?(weight|weighting|weightage)( percent)?|worth|(percent )?of (final |course )?grade|gewicht",),
    "mark": (
        r"(my )?score|(points|marks) (earned|received|obtained)|earned",
        r"(my )?(mark|grade|result)( received| earned| percent| (out of )?\d{1,4})?|score (out of )?\d{1,4}",
        r"points|marks",
    ),
    "out_of": (
        r"out of|(max|maximum|total|possible)( points| marks?| score)|points possible|max|possible",
        r"points|marks",
    ),
    "parent": (r"parent( task| item| id)?|step of",),
    "id": (r"(task )?id",),
}
FIELDS = tuple(_HEADINGS)
_DATA = re.compile(r"\d|\w{3,9}\.? \d\d?, \d{4}")


@dataclass(frozen=True)
class Header:
    """A table's header row, with the column of each field."""

    row: int
    names: list[str]
    columns: dict[str, int]

    @cached_property
    def plain_names(self) -> list[str]:
        """The headings as `_plain` spells them."""
        return [_plain(name) for name in self.names]

    @property
    def is_deskmates(self) -> bool:
        """Whether Deskmate exported the table, so that its numbers mean just what they say."""
        return {"id", "spent_hours", "kind"} <= set(self.names)

    def __str__(self) -> str:
        return ", ".join(f'{field} = "{shorten(self.names[index], 30)}"' for field, index in self.columns.items())


def find_header(rows: Sequence[Sequence[str]], chosen: Mapping[str, str]) -> Header | None:
    """Return the early row that names the most fields, a title among them. `chosen` overrides the guesses."""
    if unknown := set(chosen) - set(FIELDS):
        raise InvalidInput(f"There is no field {', '.join(sorted(unknown))}. Choose from: {', '.join(FIELDS)}.")
    wanted = {"title", *(field for field, name in chosen.items() if name)}
    best = None
    for number, row in enumerate(rows[:HEADER_ROWS]):
        columns, known = _columns(row, chosen), len(best.columns) if best else 0
        if any(map(_DATA.match, row)):  # A task may well be called "Homework".
            if known > 1:
                break
            if best or len(columns) < 2:
                continue
        if wanted <= columns.keys() and len(columns) > known:
            best = Header(number, list(row), columns)
    return best


def _plain(heading: str) -> str:
    """Return a heading's words, without case, punctuation or a remark in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200])
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].{0,200}?[)\]]", "", fold(spaced))))


def _columns(row: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    exact, names = [fold(cell) for cell in row], [_plain(cell) for cell in row]
    columns = {field: exact.index(fold(name)) for field, name in chosen.items() if name and fold(name) in exact}
    for field, patterns in _HEADINGS.items():
        free = [index for index in range(len(names)) if index not in columns.values()]
        matches = (index for pattern in patterns for index in free if re.fullmatch(pattern, names[index]))
        if field not in chosen and (index := next(matches, None)) is not None:
            columns[field] = index
    # With nothing that they are out of, "Points" are what a task is worth.
    if "mark" in columns.keys() - chosen and "out_of" not in columns and names[columns["mark"]] in ("points", "marks"):
        del columns["mark"]
    for field, needed in (("out_of", "mark"), ("id", "parent")):
        if needed not in columns and field not in chosen:
            columns.pop(field, None)
    return columns
