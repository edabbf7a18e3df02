"""Turns a deadline in English into a date or a time.

The whole phrase has to fit one of the forms below. A word that is left over is an error, so that no
part of what the user said is silently ignored.
"""

import calendar
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from deskmate.errors import InvalidInput
from deskmate.study.language.clock import split_time
from deskmate.study.language.durations import DURATION, parse_hours
from deskmate.study.language.words import MONTH, WEEKDAY, month_number, weekday_number, with_digits
from deskmate.study.task import YEARS, Due
from deskmate.text import fold, shorten

DateOrder = Literal["dmy", "mdy"]

_FILLER = re.compile(r"^(?:(?:due|on|by|before|until|till|for|at|around|about|no later than|the|end of) )+")
_NAMED_DAYS = {"today": 0, "tomorrow": 1, "tmrw": 1, "tmr": 1, "yesterday": -1, "day after tomorrow": 2}
_HOLIDAYS = {"christmas eve": "dec 24", "christmas": "dec 25", "xmas": "dec 25", "halloween": "oct 31"}
_HOLIDAYS |= {"new year's eve": "dec 31", "new year's": "jan 1", "new year": "jan 1"}
_SHIFTS = {"this": 0, "next": 1, "following": 1, "last": -1, "previous": -1, "past": -1}

_SHIFT = rf"(?P<shift>{'|'.join(_SHIFTS)})"
_WEEKDAY = rf"(?P<weekday>{WEEKDAY})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{MONTH})"
_YEAR = r"(?:(?:[ /.-]| of )(?P<year>\d{4})|(?:[/-]| ')(?P<short_year>\d\d)| (?:of )?(?P<shift>this|next) year)?"
_SPAN = r"(?:(?P<number>\d{1,4})|an?) (?P<unit>day|week|fortnight|month|year)s?"


@dataclass(frozen=True)
class _Reference:
    today: date
    earliest: date
    order: DateOrder | None


def parse_deadline(text: str, now: datetime, *, order: DateOrder | None = None, look_back: int = 0) -> Due:
    """Return a date, or a datetime in `now`'s zone. Raise ValueError if the text is unclear.

    `order` settles dates such as 3/4/2027. A date with no year is the next one, counted from
    `look_back` days ago.
    """
    try:
        if len(text) > 200:
            raise InvalidInput("it is too long")
        due = _read(fold(text), now, _Reference(now.date(), now.date() - timedelta(look_back), order))
        if due.year not in YEARS:
            raise InvalidInput(f"the year {due.year} is out of range")
    except (ValueError, OverflowError) as error:
        reason = error if isinstance(error, InvalidInput) else "there is no such date"
        raise InvalidInput(
            f'The deadline "{shorten(text, 60)}" is unclear: {reason}. '
            'Say which day is meant, as in "friday 5pm", "in 2 weeks" or "15 March".'
        ) from None
    return due


def add_months(day: date, months: int, day_of_month: int | None = None) -> date:
    """Move by whole months. A day that the month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day_of_month or day.day, calendar.monthrange(year, month + 1)[1]))


def _read(text: str, now: datetime, reference: _Reference) -> Due:
    if re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(:\d\d(\.\d+)?)?(z|[+-]\d\d(:?\d\d)?)?", text):
        moment = datetime.fromisoformat(text.upper()).replace(microsecond=0)
        return _in_zone(moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo), now)
    text = re.sub(r"(?<![a-z])([ap])\.m\b\.?", r"\1m", text.replace("’", "'"))
    text = with_digits(" ".join(re.sub(r"[,()!?]|(?<=[a-z])\.|\.$", " ", text).split()))
    if soon := re.fullmatch(rf"(?:due )?(?:in|within) ({DURATION})", text):
        minutes = round(parse_hours(soon[1]) * 60)
        return _in_zone(now.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(minutes=minutes), now)
    zone = now.tzinfo
    if named_zone := re.search(r" (?:utc|gmt)([+-]\d\d?(?::\d\d)?)?$", text):
        hours, _, offset_minutes = (named_zone[1] or "+0").partition(":")
        zone = datetime.strptime(f"{hours[0]}{hours[1:]:0>2}{offset_minutes or '00'}", "%z").tzinfo
        text = text[: named_zone.start()]
    rest, clock = split_time(text)
    if text and not rest.strip():
        day = now.date() + timedelta(days=clock is not None and clock <= now.astimezone(zone).time())
    else:
        day = _day(" ".join(rest.split()), reference)
    return _in_zone(datetime.combine(day, clock, zone), now) if clock is not None else day


def _in_zone(moment: datetime, now: datetime) -> datetime:
    # Going through UTC moves a time that the clocks skip to one that exists.
    return moment.astimezone(UTC).astimezone(now.tzinfo)


def _day(text: str, reference: _Reference) -> date:
    bare = _FILLER.sub("", text)
    bare = _HOLIDAYS.get(bare.removesuffix(" day"), bare)
    if bare in _NAMED_DAYS:
        return reference.today + timedelta(_NAMED_DAYS[bare])
    for pattern, resolve in _FORMS:
        if match := re.fullmatch(pattern, bare) or re.fullmatch(pattern, text):
            return resolve({name: value for name, value in match.groupdict().items() if value}, reference)
    raise InvalidInput("it does not name one day")


def _counted(parts: dict[str, str], reference: _Reference) -> date:
    """Read "in 3 days", "2 weeks from friday", "the day before christmas"."""
    start = reference.today if parts.get("start", "now") == "now" else _day(parts["start"], reference)
    number = int(parts.get("number", 1)) * (-1 if parts.get("way") in ("before", "ago") else 1)
    if parts["unit"] in ("month", "year"):
        return add_months(start, number * (12 if parts["unit"] == "year" else 1))
    return start + timedelta(number * {"day": 1, "week": 7, "fortnight": 14}[parts["unit"]])


def _coming_weekday(parts: dict[str, str], reference: _Reference) -> date:
    """A bare weekday is the first one after today. With "this" it may be today."""
    ahead = (weekday_number(parts.get("weekday", "sun")) - reference.today.weekday()) % 7
    return reference.today + timedelta(ahead or (0 if "this" in parts or "weekday" not in parts else 7))


def _weekday_of_week(parts: dict[str, str], reference: _Reference) -> date:
    """Read "next friday" as the Friday of next week. Weeks start on Monday."""
    monday = reference.today - timedelta(reference.today.weekday())
    return monday + timedelta(7 * _SHIFTS[parts["shift"]] + weekday_number(parts["weekday"]))


def _past_weekday(parts: dict[str, str], reference: _Reference) -> date:
    return reference.today - timedelta((reference.today.weekday() - weekday_number(parts["weekday"])) % 7 or 7)


def _calendar_date(parts: dict[str, str], reference: _Reference) -> date:
    """Read "15 March", with or without a year and a weekday."""
    month = int(parts["month"]) if parts["month"].isdigit() else month_number(parts["month"])
    years: Iterable[int] = range(reference.earliest.year, reference.earliest.year + 9)
    earliest = date.min
    if "year" in parts or "short_year" in parts:
        years = [int(parts.get("year") or "20" + parts["short_year"])]
    elif "shift" in parts:
        years = [reference.today.year + _SHIFTS[parts["shift"]]]
    else:
        earliest = reference.earliest
    for year in years:
        with suppress(ValueError):
            day = date(year, month, int(parts["day"]))
            if day >= earliest:
                break
    else:
        raise InvalidInput("there is no such date")
    return _on_weekday(day, parts)


def _on_weekday(day: date, parts: dict[str, str]) -> date:
    if "weekday" in parts and day.weekday() != weekday_number(parts["weekday"]):
        raise InvalidInput(f"{day.day} {day:%B %Y} is a {day:%A}")
    return day


def _numeric_date(parts: dict[str, str], reference: _Reference) -> date:
    """Read "25/12/2026". Dots put the day first; otherwise a number above 12 has to settle the order."""
    one, two = int(parts["one"]), int(parts["two"])
    if reference.order:
        day_first = reference.order == "dmy"
    elif one > 12 or parts["mark"] == ".":
        day_first = True
    elif two > 12 or one == two:
        day_first = False
    else:
        raise InvalidInput("either number could be the month")
    day, month = (one, two) if day_first else (two, one)
    return _calendar_date(parts | {"day": str(day), "month": str(month)}, reference)


def _day_of_month(parts: dict[str, str], reference: _Reference) -> date:
    """Read "the 4th", "friday the 13th", "the 21st of next month"."""
    wanted = int(parts["day"])
    for months in [_SHIFTS[parts["shift"]]] if "shift" in parts else range(15):
        day = add_months(reference.today, months, wanted)
        fits = "weekday" not in parts or day.weekday() == weekday_number(parts["weekday"])
        if day.day == wanted and ("shift" in parts or (day >= reference.today and fits)):
            return _on_weekday(day, parts)
    raise InvalidInput("there is no such date")


def _month_start(parts: dict[str, str], reference: _Reference) -> date:
    if "month" not in parts:
        return add_months(reference.today, _SHIFTS[parts.get("shift", "this")], 1)
    month = month_number(parts["month"])
    return date(int(parts.get("year", reference.today.year + (month < reference.today.month))), month, 1)


def _month_end(parts: dict[str, str], reference: _Reference) -> date:
    return add_months(_month_start(parts, reference), 0, 31)


def _nth_weekday(parts: dict[str, str], reference: _Reference) -> date:
    """Read "the first monday of march", "the last friday of next month"."""
    start = _month_start(parts, reference)
    days = (start.replace(day=number) for number in range(1, _month_end(parts, reference).day + 1))
    matches = [day for day in days if day.weekday() == weekday_number(parts["weekday"])]
    return matches[int(parts.get("nth", 0)) - 1]


_WHICH_MONTH = rf"(?:(?:the )?(?:{_SHIFT} )?month|{_MONTH}(?: (?P<year>\d{{4}}))?)"
_ON_WEEKDAY = rf"(?:(?:this )?{_WEEKDAY} (?:the )?)?"
_FORMS: tuple[tuple[str, Callable[[dict[str, str], _Reference], date]], ...] = (
    (rf"(?:(?P<this>this )|(?:this )?(?:up)?coming )?{_WEEKDAY}", _coming_weekday),
    (r"(?:this )?weekend", _coming_weekday),
    (rf"(?:last|previous|(?:this )?past) {_WEEKDAY}", _past_weekday),
    (rf"{_SHIFT} (?:week(?:'s| on)? )?{_WEEKDAY}", _weekday_of_week),
    (rf"{_WEEKDAY} (?:of |in )?(?:the )?{_SHIFT} week", _weekday_of_week),
    (rf"(?:in|within|after) {_SPAN}(?:'? time| from (?P<start>.+))?", _counted),
    (rf"{_SPAN} (?P<way>later|ago)", _counted),
    (rf"{_SPAN} (?P<way>from|after|before) (?P<start>.+)", _counted),
    (r"(?P<unit>day|week) (?P<way>after|before) (?P<start>.+)", _counted),
    (rf"{_ON_WEEKDAY}{_MONTH}(?: the |[ /-])?{_DAY}{_YEAR}", _calendar_date),
    (rf"{_ON_WEEKDAY}{_DAY}(?: day)?(?: of |\. |[ /.-])?{_MONTH}{_YEAR}", _calendar_date),
    (rf"{_DAY} (?:of )?{_MONTH}{_YEAR} {_WEEKDAY}", _calendar_date),
    (rf"{_MONTH} {_DAY}{_YEAR} {_WEEKDAY}", _calendar_date),
    (rf"{_ON_WEEKDAY}(?P<year>\d{{4}})[ /.-](?P<month>\d\d?|{MONTH})[ /.-]{_DAY}", _calendar_date),
    (r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)", _calendar_date),
    (
        rf"{_ON_WEEKDAY}(?P<one>\d\d?)(?P<mark>[/.-]) ?(?P<two>\d\d?)"
        r"(?:(?P=mark) ?(?:(?P<year>\d{4})|(?P<short_year>\d\d)))?",
        _numeric_date,
    ),
    (rf"{_WEEKDAY} (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)", _day_of_month),
    (rf"{_WEEKDAY} (?:the )?(?P<day>2[4-9]|3[01])", _day_of_month),  # A lower number might be an hour.
    (r"(?P<day>\d\d?)(?:st|nd|rd|th)", _day_of_month),
    (rf"{_ON_WEEKDAY}{_DAY}(?: day)?(?: of)? (?:the )?(?:{_SHIFT} )?month", _day_of_month),
    (rf"{_SHIFT} month (?:on )?(?:the )?{_DAY}", _day_of_month),
    (rf"(?:(?:due|by|at|before|until) )*(?:the )?(?:end|last day) of {_WHICH_MONTH}", _month_end),
    (rf"(?:(?P<nth>[1-4])(?:st|nd|rd|th)|last) {_WEEKDAY} (?:of|in) {_WHICH_MONTH}", _nth_weekday),
)
