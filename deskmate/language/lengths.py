"""Lengths of time: "90 minutes", "1h30", "an hour and a half", and moves such as "a week later"."""

import calendar
import re
import sys
import unicodedata
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from deskmate.errors import InvalidInput
from deskmate.language.rules import TO, Context, Rules, Unclear, apply
from deskmate.language.tokens import Token, tokenize
from deskmate.language.words import LIKELY, WEAK
from deskmate.tasks.task import MAX_HOURS, YEARS, Due, due_day
from deskmate.text import fold, shorten


class Length(NamedTuple):
    """Months and days keep the time on the clock. Minutes really pass."""

    months: float = 0
    days: float = 0
    minutes: float = 0

    @property
    def is_short(self) -> bool:
        """Whether it is given in hours or minutes."""
        return not (self.months or self.days)

    def times(self, factor: float) -> "Length":
        """Return a multiple of it."""
        return Length(*(part * factor for part in self))

    def after(self, day: date) -> date:
        """Return the day that is so many months and days later."""
        if abs(self.months / 12 + self.days / 365) > len(YEARS):
            raise Unclear("that is too far away")
        return add_months(day, int(self.months)) + timedelta(round(self.days + self.months % 1 * 30))

    def applied_to(self, due: Due) -> Due:
        """Return a deadline moved by it."""
        rest = timedelta(minutes=round(self.minutes + self.days % 1 * 24 * 60))
        if rest % timedelta(1) and not isinstance(due, datetime):
            raise InvalidInput('That date is a whole day, so it moves by days. Give a time, as in "friday 5pm".')
        day = due_day(due)
        if not YEARS.start < day.year + self.months / 12 + (self.days + rest.days) / 365 < YEARS.stop - 3:
            raise InvalidInput("That moves it too far. Give the new date.")
        moved = due + (self._replace(days=self.days // 1).after(day) - day) + rest
        return moved.astimezone(UTC).astimezone(moved.tzinfo) if isinstance(moved, datetime) else moved


UNITS = {
    "minute": Length(minutes=1),
    "hour": Length(minutes=60),
    "day": Length(days=1),
    "week": Length(days=7),
    "fortnight": Length(days=14),
    "month": Length(months=1),
    "year": Length(months=12),
}


def add_months(day: date, months: int, day_of_month: int | None = None) -> date:
    """Move by whole months. A day that the month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day_of_month or day.day, calendar.monthrange(year, month + 1)[1]))


RULES = Rules()
_COUNT = "count=NUMBER|BIG|YEAR|DECIMAL|COUNT|a"

RULES.fixed("NAME", "", "(MONTH) (NUMBER) day|week|month|year", sure=WEAK)  # "Jan 5 day out" is not five days.
RULES.add("ORDINAL", "(every) NUMBER (UNIT)")(lambda _, number: number)  # Every 3 days is every third day.
RULES.fixed("COUNT", "0.5", "a? half of? a? -? (UNIT)")
RULES.fixed("COUNT", "0.75", "three quarters of? a? (UNIT)")
RULES.fixed("COUNT", "0.25", "a? quarter of? a? (UNIT)")
RULES.fixed("COUNT", "2", "a? couple of? (UNIT)")
RULES.unclear("COUNT", "it does not say how many", "a? few|several (UNIT)")
RULES.unclear("LENGTH", "it does not say how many days", "(in|within|due) NUMBER weekdays", f"!{TO} NUMBER nights")


@RULES.add("COUNT", "NUMBER and COUNT (UNIT)", "NUMBER? count=1/2|1/4|3/4 (UNIT)")
def _mixed_number(_: Context, count: str, number: str = "0") -> str:
    return str(int(number) + float(Fraction(count)))


@RULES.add("LENGTH", f"{_COUNT} UNIT and a half", sure=LIKELY)
def _and_a_half(_: Context, count: str, unit: str) -> Length:
    return UNITS[unit].times(_amount(count) + 0.5)


@RULES.add("LENGTH", f"{_COUNT} -? UNIT", sure=LIKELY)
@RULES.add("LENGTH", "count=1|2|3|4|BIG|YEAR unit=m", f"{_COUNT} unit=d|w", sure=WEAK)  # "400m" and "3D"
def _length(_: Context, count: str, unit: str) -> Length | None:
    return UNITS[unit].times(_amount(count)) if unit in UNITS else None


@RULES.add("LENGTH", "hours=LENGTH and? rest=LENGTH", sure=LIKELY)
def _hours_and_minutes(_: Context, hours: Length, rest: Length) -> Length | None:
    fits = hours.minutes and not hours.minutes % 60 and 0 < rest.minutes < 60
    return Length(minutes=hours.minutes + rest.minutes) if fits else None


RULES.unclear("LENGTH", "it gives more than one amount", "!MONTH|LABEL NUMBER|DECIMAL -|to|or LENGTH", sure=LIKELY)


LATE_RULES = Rules()
"""The rules for clocks have the first claim on "14h30"."""


@LATE_RULES.add("LENGTH", "HM", sure=LIKELY)
def _joined(_: Context, hm: str) -> Length:
    hours, _h, minutes = hm.partition("h")
    return Length(minutes=int(hours) * 60 + int(minutes[:2] or 0))


def _amount(text: str) -> float:
    if text[-1] in "½¼¾":
        return float(text[:-1] or 0) + unicodedata.numeric(text[-1])
    return 1 if text == "a" else float(text.replace(",", "."))


def _tokens(text: str) -> list[Token]:
    tokens = apply([*RULES, *LATE_RULES], tokenize(text[:200]), Context())
    return [token for token in tokens if not token.is_a("EDGE|about|.|,")]


def parse_hours(value: float | str, any_size: bool = False) -> float:
    """Return a duration in hours. A bare number is hours already. With `any_size`, there is no upper limit."""
    hours = _hours(value) if isinstance(value, str) else value
    if not 0 <= hours <= (sys.float_info.max if any_size else MAX_HOURS):
        raise InvalidInput(
            f"Hours must be a number from 0 to {MAX_HOURS}, not {shorten(str(value), 30)}. "
            "How long does it really take?"
        )
    return round(float(hours), 4)


def _hours(text: str) -> float:
    plain = fold(text).rstrip(".")
    if re.match(r"-\d", plain):
        return -1
    if re.fullmatch(r"\d+(\.\d+)?(e[+-]?\d\d?)?", plain):  # A spreadsheet may write 1.5e+00.
        return float(plain)
    if clock := re.fullmatch(r"(\d{1,3}):([0-5]\d)(?::00)?(?: ?h)?", plain):
        return int(clock[1]) + int(clock[2]) / 60
    for tokens in (_tokens(text), _tokens(f"{text} hours")):
        if len(tokens) == 1 and tokens[0].kind == "LENGTH" and tokens[0].value and tokens[0].value.is_short:
            return float(tokens[0].value.minutes / 60)
    raise InvalidInput(
        f'"{shorten(text, 40)}" is not a length of time. Give one amount, such as 2, "90 minutes" or "1h30".'
    )


_LATER = "later|back|postpone|postponed|delay|delayed|extend|extended|extension|defer|deferred|push|pushed|plus|+|by"
_EARLIER = "earlier|sooner|early|minus|bring|brought|-"
_UNCLEAR = "forward|forwards|ahead"


def parse_shift(text: str) -> Length | None:
    """Return how far a whole phrase moves a date, which is negative for earlier. Any other phrase gives None."""
    tokens = [token for token in _tokens(text) if not token.is_a("move|moved|shift|shifted|it|of|for|and|the")]
    ways = [token for token in tokens if token.is_a(f"{_LATER}|another|more|extra|{_EARLIER}|{_UNCLEAR}")]
    others = _tokens(" ".join(text[token.start : token.end] for token in tokens if token not in ways))  # "2 more days"
    lengths = [UNITS[each.value] if each.kind == "UNIT" else each.value for each in others if not each.is_a("--|-")]
    if not (ways and lengths and all(isinstance(length, Length) and not length.months % 1 for length in lengths)):
        return None
    if any(way.is_a(_UNCLEAR) for way in ways) and not any(way.is_a("bring|brought") for way in ways):
        raise InvalidInput(f'"{fold(text)}" is unclear: it could go either way. Say "later" or "earlier".')
    return Length(*map(sum, zip(*lengths, strict=True))).times(-1 if any(way.is_a(_EARLIER) for way in ways) else 1)
