"""What one cell holds, judged by itself, and what a column of them holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import cached_property, lru_cache

from deskmate.errors import InvalidInput
from deskmate.imports import titles
from deskmate.imports.cell_dates import CLOCK, DATE, SLOT, is_a_time, is_a_weekday, parsed, written
from deskmate.imports.markup import without_links
from deskmate.language.lengths import parse_hours
from deskmate.language.words import MONTH, WEEKDAY
from deskmate.text import fold, shorten

NO_VALUE = ("", "-", "--", "---", "–", "—", "?", "n/a", "na", "#n/a", "none", "null", "nan", "tba", "tbd", "tbc")
PRIORITIES = {
    "high": ("high", "highest", "very high", "urgent", "1", "p1"),
    "normal": ("normal", "medium"),
    "low": ("low", "lowest", "very low"),
}
CANCELLED = ("cancelled", "canceled", "dropped")
COURSE_CODE = re.compile(
    r"(?!week|unit|lab|quiz|test|exam|room|hall|hw|fall|page|set|task)[a-z]{2,5}[ _-]?(?!202\d|203\d)\d{3,5}[a-z]?\b"
)

_SAMPLE = 40
"""How many of a column's cells are judged."""
_DONE = re.compile(
    r"(?:done|completed?|finished|submitted|graded|turned in|handed in)(?: late| early| on time)?"
    r"|erledigt|fertig|abgegeben|terminée?|fait|rendu"
    r"|hech[oa]|(?:complet|termin|entreg)ad[oa]|conclu[ií]d[oa]|feit[oa]|entregue|fatto|completato|klaar|готово|сдано"
)
_OPEN = re.compile(
    r"not (?:started|done|submitted)|in progress|to ?do|open|pending|doing|incomplete|offen|pend(?:i?ente)|à faire"
    r"|en cours|in (?:bearbeitung|arbeit)|e[nm] progress?o|cancell?ed"
)
_YES = re.compile(r"yes|y|true|\[?x\]?|1(?:[.,]0+)?|100 ?%|[✓✔✅☑]|ja|wahr|oui|s[ií]|sim|да")
_NO = re.compile(r"no|n|false|nein|falsch|non|não|nee|нет|[☐❌]")
_TYPE = re.compile(r"(?:homework|hw|reading|quiz|exam|test|lab|essay|project|assignment|paper|midterm|final|task)s?")
_LEAD = re.compile(rf"(?:(?:due|by|on|the|week of|{WEEKDAY})\b[.,:]? ?)*")
_UNKNOWN_MONTH = re.compile(r"\d\d?\.? (?:de )?[^\W\d]{3,15}\.?,? (?:de )?20\d\d\b")


class Kind(Enum):
    """What a cell holds."""

    DATE = auto()
    BAD_DATE = auto()
    """It has the form of one, and cannot be read."""
    WEEKDAY = auto()
    """Or another day that depends on when it is read, such as "tomorrow"."""
    TIME = auto()
    LENGTH = auto()
    NUMBER = auto()
    LINK = auto()
    STATUS = auto()
    YES_OR_NO = auto()
    PRIORITY = auto()
    WORDS = auto()


def says_nothing(cell: str) -> bool:
    """Whether a cell is empty, or a dash or the like."""
    return fold(cell) in NO_VALUE


def says_done(cell: str, now: datetime) -> bool:
    """Whether a cell in the column for that says that the work is done. The day on which it was does."""
    word = _bare(cell)
    return bool(_DONE.fullmatch(word) or _YES.fullmatch(word)) or bool(DATE.match(word) and parsed(word, now))


def says_open(cell: str) -> bool:
    """Whether it plainly says that the work is not done, or how much of it is."""
    word = _bare(cell)
    return bool(_OPEN.fullmatch(word) or _NO.fullmatch(word) or re.fullmatch(r"0(?:[.,]\d+)?|\d\d? ?%", word))


def is_a_length(text: str) -> bool:
    """Whether it is a length of time, with its unit."""
    try:
        parse_hours(text)
    except InvalidInput:
        return False
    return bool(re.search(r"(?:[\d ]h|hour|hr|min|[\d ]m\b)", text))


def is_a_type(text: str) -> bool:
    """Whether it is only a kind of work, such as "Homework"."""
    return bool(_TYPE.fullmatch(fold(text)))


def looks_like_work(text: str) -> bool:
    """Whether it names something to do, or is one of a numbered series, as "Sheet 3" is."""
    is_numbered = re.search(r"[^\W\d][ #]{0,2}\d\d?[a-z]?\b", text) and not re.match("(?i)week|unit|wk|day", text)
    return titles.names_work(text) or titles.is_exam(text) or bool(is_numbered and not titles.is_a_class(text))


def is_a_course(text: str) -> bool:
    """Whether it starts with a course's code."""
    return bool(COURSE_CODE.match(fold(text)))


def has_a_date(row: list[str]) -> bool:
    """Whether any cell starts as a date does. It is a quick look, with no parsing."""
    return any(_starts_as_a_date(fold(cell[:60])) for cell in row)


@lru_cache(maxsize=4_096)
def kind_of(cell: str, now: datetime) -> Kind:
    """Judge a cell that says something."""
    text, word = fold(cell[:200]), _bare(cell[:200])
    if _DONE.fullmatch(word) or _OPEN.fullmatch(word):
        return Kind.STATUS
    if re.fullmatch(r"[-+#]?[\d.,]+ ?%?|[\d.]+e[+-]\d+", text) and not DATE.fullmatch(text):
        return Kind.DATE if re.fullmatch(r"4[5-8]\d{3}", text) else Kind.NUMBER  # Excel numbers its days.
    if _YES.fullmatch(word) or _NO.fullmatch(word):
        return Kind.YES_OR_NO
    if word in ("high", "medium", "normal", "low", "urgent"):
        return Kind.PRIORITY
    if re.fullmatch(r"(?:https?://|www\.)\S+", text):
        return Kind.LINK
    if is_a_time(text) or re.fullmatch(SLOT, text):
        return Kind.TIME
    if is_a_length(text):
        return Kind.LENGTH
    day = written(text, now).day
    if parsed(re.sub(SLOT, "", day), now):
        return Kind.DATE if DATE.search(day) else Kind.WEEKDAY if re.search("[a-z]", day) else Kind.NUMBER
    if _starts_as_a_date(day):
        return Kind.BAD_DATE
    if is_a_weekday(text) or text.startswith("every "):
        return Kind.WEEKDAY
    return Kind.WORDS if re.search(r"[^\W\d]", text) else Kind.NUMBER


def _starts_as_a_date(text: str) -> bool:
    text = _LEAD.sub("", text, count=1)
    if re.match(rf"\d+(?:[./]\d+)+\.? (?!{CLOCK}|{WEEKDAY}|{MONTH}|at |um )[^\W\d]", text) and not re.search(
        r"\d{4}", text
    ):
        return False  # "1.2.3 Loops" is a section.
    return bool(DATE.match(text) or _UNKNOWN_MONTH.match(text))


def _bare(cell: str) -> str:
    """Return a word without the signs round it, as in "✅ Done"."""
    return re.sub(r"^\W+(?=\w\w)|(?<=[^\W\d]{2})\W+$|\ufe0f", "", fold(cell[:200]))


@dataclass(eq=False)
class Column:
    """One column of a table."""

    index: int
    heading: str
    """As the table has it, or ""."""
    name: str
    """By which the user can choose it. No other column has it."""
    cells: list[str]
    """One for each row below the header."""
    now: datetime

    def __str__(self) -> str:
        return f'"{shorten(self.name, 30)}"'

    @cached_property
    def filled(self) -> list[str]:
        """The cells that say something."""
        return [cell for cell in self.cells if cell and not says_nothing(cell)]

    @cached_property
    def sample(self) -> list[str]:
        """Some of those, from top to bottom, as they read."""
        return [without_links(cell[:1_000]) for cell in self.filled[:: len(self.filled) // _SAMPLE + 1]]

    @cached_property
    def _kinds(self) -> Counter[Kind]:
        return Counter(kind_of(cell, self.now) for cell in self.sample)

    def share(self, *kinds: Kind) -> float:
        """Return the share of its cells that are of these kinds."""
        return sum(self._kinds[kind] for kind in kinds) / (len(self.sample) or 1)

    def share_that(self, holds: Callable[[str], object]) -> float:
        """Return the share of its cells of which something holds."""
        return sum(bool(holds(cell)) for cell in self.sample) / (len(self.sample) or 1)

    @property
    def has_dates(self) -> bool:
        """Whether it is mostly dates."""
        return self.share(Kind.DATE, Kind.BAD_DATE) > 0.5

    @property
    def has_words(self) -> bool:
        """Whether it is mostly words, such as a title is."""
        return self.share(Kind.WORDS) > 0.5

    @property
    def fullness(self) -> float:
        """The share of the rows in which it says something."""
        return len(self.filled) / (len(self.cells) or 1)

    @property
    def variety(self) -> float:
        """1 if no two cells are alike, and near 0 if all are."""
        return len({*map(fold, self.sample)}) / (len(self.sample) or 1)
