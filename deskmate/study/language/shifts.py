"""Reads a move that counts from a task's own date: "a week later", "2 days earlier", "by 3 days", "+2d"."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from deskmate.errors import InvalidInput
from deskmate.study.language.deadlines import add_months
from deskmate.study.language.words import with_digits
from deskmate.study.task import YEARS, Due, due_day
from deskmate.text import fold

_LATER = r"later|back|postponed?|delay(?:ed)?|extend(?:ed)?|extension|defer(?:red)?|push(?:ed)?|plus|another|more|extra"
_EARLIER = r"earlier|sooner|early|minus|(?:bring|brought)(?: it)? forward"
_WAY = re.compile(
    rf"\b(?:(?P<earlier>{_EARLIER})|(?P<unclear>forwards?|ahead)|{_LATER}|by)\b|^\+|^(?P<minus>[-−])(?= ?\d)"
)
_FILLER = re.compile(r"\b(?:moved?|shift(?:ed)?|it|of|for|and)\b|,")
_STEP = re.compile(
    r"(?:(?P<number>\d{1,4}(?:\.\d\d?)?)[ -]?|(?P<couple>(?:a )?couple )|an? |the |\b)"
    r"(?P<unit>months?|mo|fortnights?|weeks?|wks?|w|days?|d|hours?|hrs?|h|minutes?|mins?)(?![a-z])"
)
_MINUTES = {"f": 14 * 24 * 60, "w": 7 * 24 * 60, "d": 24 * 60, "h": 60, "m": 1}


@dataclass(frozen=True)
class Shift:
    """How far a date moves. Both parts are negative for an earlier one."""

    months: int
    span: timedelta

    def applied_to(self, due: Due) -> Due:
        """Return the date moved. Whole days keep the wall-clock time."""
        if self.span % timedelta(1) and not isinstance(due, datetime):
            raise InvalidInput('That date is a whole day, so it moves by days. Give a time, as in "friday 5pm".')
        day = due_day(due)
        if day.year + self.months // 12 + self.span.days // 365 not in range(YEARS.start + 1, YEARS.stop - 2):
            raise InvalidInput("That moves it too far. Give the new date.")
        moved = due + (add_months(day, self.months) - day) + self.span
        return moved.astimezone(UTC).astimezone(moved.tzinfo) if isinstance(moved, datetime) else moved


def parse_shift(text: str) -> Shift | None:
    """Return the shift that a whole phrase names, or None if it is some other phrase."""
    phrase = with_digits(fold(text[:200])).rstrip(".")
    ways = list(_WAY.finditer(phrase))
    amount = _FILLER.sub(" ", _WAY.sub(" ", phrase))
    amount = " ".join(amount.split())
    steps = list(_STEP.finditer(amount))
    if not ways or not steps or _STEP.sub("", amount).strip():
        return None
    sign = -1 if any(way["earlier"] or way["minus"] for way in ways) else 1
    if any(way["unclear"] for way in ways):
        raise InvalidInput(f'"{phrase}" is unclear: it could go either way. Say "later" or "earlier".')
    months, minutes = 0, 0.0
    for step in steps:
        number = 2 if step["couple"] else float(step["number"] or 1)
        if not step["unit"].startswith("mo"):
            minutes += number * _MINUTES[step["unit"][0]]
        elif number == int(number):
            months += int(number)
        else:
            return None
    return Shift(sign * months, sign * timedelta(minutes=round(minutes)))
