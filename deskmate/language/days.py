"""Days and runs of days: "15 March", "next Friday", "in two weeks", "22 to 24 Jan", "the week of 15 Feb"."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from deskmate.language.lengths import UNITS, Length, add_months
from deskmate.language.rules import TO, Context, Rules, Unclear
from deskmate.language.words import LIKELY, WEAK
from deskmate.tasks.task import show_due

LOOK_BACK = 120
"""So many days ago, a trip or a repeat with no year may have begun."""

Days = tuple[date, date]
"""A first and a last day."""
Weekdays = tuple[int, ...]
"""Monday is 0."""


class Period(NamedTuple):
    """Several days in a row."""

    first: date
    last: date
    name: str = "dates"
    """Or "week", "weekend" or "month"."""


class Written(NamedTuple):
    """A date with the parts that were given. It becomes a day once the words round it have been seen."""

    day: int
    month: int | None = None
    year: int | None = None
    weekday: Weekdays = ()
    is_month_first: bool = False

    def since(self, earliest: date) -> date:
        """Return the first such day from `earliest` on. With a year there is only one."""
        for day in self._days(earliest):
            if self.weekday and day.weekday() not in self.weekday and self.month:
                raise Unclear(f"{day.day} {day:%B %Y} is a {day:%A}")
            if day.weekday() in (self.weekday or range(7)):
                return day
        raise Unclear("there is no such date")

    def _days(self, earliest: date) -> Iterator[date]:
        if self.month is not None:
            years = [self.year] if self.year else range(earliest.year, earliest.year + 9)
            months = [(year, self.month) for year in years]
        else:
            months = [(each.year, each.month) for ahead in range(15) for each in [add_months(earliest, ahead)]]
        for year, month in months:
            with suppress(ValueError):
                if (day := date(year, month, self.day)) >= earliest or self.year:
                    yield day


def show_days(runs: Iterable[Days]) -> str:
    """Write "Mon 15 Feb 2027 to Fri 19 Feb 2027 and Tue 2 Mar 2027"."""
    return " and ".join(" to ".join(map(show_due, dict.fromkeys(run))) for run in runs)


def coming(weekday: int, today: date) -> date:
    """A bare weekday is the first one after today."""
    return today + timedelta((weekday - today.weekday()) % 7 or 7)


def one_day(day: date | Weekdays, today: date) -> date:
    """Return the day that a DAY or a WEEKDAY stands for."""
    if isinstance(day, tuple) and len(day) > 1:
        raise Unclear("it names more than one day")
    return coming(day[0], today) if isinstance(day, tuple) else day


def is_a_run(weekdays: Weekdays) -> bool:
    """Whether each follows the one before, as in "Friday to Monday"."""
    return all(day == (weekdays[0] + place) % 7 for place, day in enumerate(weekdays))


DATES = Rules()
"""For dates of the calendar."""

_DAY = "day=NUMBER|ORDINAL"


@DATES.add("DATE", "NUMERIC", sure=None)
def _numeric(context: Context, numeric: str) -> Written | None:
    """Read "25/12/2026". Dots put the day first. Otherwise a number above 12 has to settle the order."""
    parts = re.findall(r"\d+", numeric)
    if len(parts[0]) >= 4:
        year, month, day = parts if len(parts) == 3 else (numeric[:4], numeric[4:6], numeric[6:8])
        return Written(int(day), int(month), int(year))
    one, two = int(parts[0]), int(parts[1])
    if len(parts) == 2 and not (1 <= min(one, two) <= 12 and max(one, two) <= 31):
        return None
    if not (context.order or "." in numeric or max(one, two) > 12 or one == two):
        raise Unclear("either number could be the month")
    is_day_first = context.order == "dmy" if context.order else one > 12 or "." in numeric
    return Written(*((one, two) if is_day_first else (two, one)), _year(parts[2]) if parts[2:] else None)


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) <= 2 else 0)


# In "Homework 3 Jan 15" the month goes with the later number, but in "22 Jan 9 to 3" with the earlier.
@DATES.add(
    "DATE",
    f"{_DAY} -|/ MONTH -|/ year=NUMBER|YEAR",
    f"MONTH -|/ {_DAY} -|/ year=NUMBER|YEAR",
    f"YEAR -|/|. MONTH -|/|. {_DAY}",
    f"(EDGE) YEAR MONTH {_DAY}",
    f"the? {_DAY} day? of MONTH",
    "the? day=ORDINAL -|/? MONTH",
    f"!LABEL {_DAY} MONTH (NUMBER) ({TO}) !MONTH",
)
def _with_its_month(_: Context, day: str, month: int, year: str = "") -> Written:
    return Written(int(day), month, _year(year) if year else None)


DATES.add("DATE", f"MONTH the|-|/? {_DAY}")(lambda _, day, month: Written(int(day), month, is_month_first=True))
DATES.add("DATE", f"the? {_DAY} .|-|/? MONTH")(_with_its_month)


@DATES.add("DATE", f"the? {_DAY} day? of? the? SHIFT month", f"SHIFT month ,? on? the? {_DAY}")
def _of_a_near_month(context: Context, day: str, shift: int) -> Written:
    month = add_months(context.today, shift)
    return Written(int(day), month.month, month.year)


@DATES.add("DATE", "HOLIDAY 's? eve=eve", "HOLIDAY 's? day")
def _holiday(_: Context, holiday: tuple[int, int], eve: str = "") -> Written:
    day = date(2001, holiday[1], holiday[0]) - timedelta(bool(eve))
    return Written(day.day, day.month)


DATES.add("DATE", "HOLIDAY 's?", sure=WEAK)(_holiday)


@DATES.add("DATE", "DATE ,|of|-|/|.? YEAR !words|word|pages", "DATE ' year=NUMBER", "DATE of? SHIFT year")
def _with_its_year(context: Context, date: Written, year: str = "", shift: int = 0) -> Written | None:
    return None if date.year else date._replace(year=_year(year) if year else context.today.year + shift)


@DATES.add("DATE", "WEEKDAY ,? the? day=ORDINAL !of|WEEKDAY", "WEEKDAY the? day=25|26|27|28|29|30|31")
def _weekday_and_number(_: Context, weekday: Weekdays, day: str) -> Written:
    return Written(int(day), weekday=weekday)  # A lower bare number might be an hour.


@DATES.add(
    "DATE", "this|next|coming? WEEKDAY ,|on? the? DATE", "DATE ( WEEKDAY )", "DATE ,? WEEKDAY !,|and|/|-|WEEKDAY"
)
def _with_its_weekday(_: Context, date: Written, weekday: Weekdays) -> Written | None:
    return None if date.weekday else date._replace(weekday=weekday)


DATES.add("DATE", "this|next|coming DATE", sure=None)(lambda _, date: date)


@DATES.add("DATE", f"(other=DATE) (,|and) the? {_DAY} (EDGE|,|and|NUMBER|CLOCK|at|from)")
def _later_in_a_list(_: Context, day: str, other: Written) -> Written | None:
    """Read the 11 and the 18 of "Jan 4, 11, 18"."""
    return other._replace(day=int(day), weekday=()) if other.month and int(day) <= 31 else None


@DATES.add(
    "DATE",
    f"!{TO}|LABEL the? {_DAY} (and) (other=DATE)",
    f"(NUMBER|ORDINAL) (,) {_DAY} (,) (other=DATE)",
    f"!{TO}|LABEL the? {_DAY} (,) (other=DATE) (,|and) (DATE)",
)
def _earlier_in_a_list(context: Context, day: str, other: Written) -> Written | None:
    """Read the 4 and the 11 of "4, 11 and 18 Jan"."""
    return None if other.is_month_first else _later_in_a_list(context, day, other)


@DATES.add("DATE", f"!{TO}|LABEL the? {_DAY} (,) (other=DATE)")
def _just_before(context: Context, day: str, other: Written) -> Written | None:
    """Read the 22 of "22, 23 Jan", but not the 3 of "Homework 3, 15 Jan"."""
    return _earlier_in_a_list(context, day, other) if 0 < other.day - int(day) <= 3 else None


@DATES.add(
    "PERIOD",
    f"first=DATE {TO} last=DATE",
    "between first=DATE|NUMBER|ORDINAL and last=DATE",
    "!-|to|LABEL WEEKDAY? the? first=NUMBER|ORDINAL -|--|to last=DATE",
    # Not in "Mondays 9-5 until 6 Feb", or in "monthly on the 3rd until 6 May".
    "!-|to|LABEL|at|on|the|day|every WEEKDAY? the? first=NUMBER|ORDINAL until last=DATE",
    f"first=DATE {TO} the? last=NUMBER|ORDINAL ,? YEAR",
    f"first=DATE {TO} the? last=NUMBER|ORDINAL !{TO}",
    f"the? first=ORDINAL {TO} the? last=ORDINAL",
)
def _dates(
    context: Context, first: Written | str, last: Written | str, weekday: Weekdays = (), year: str = ""
) -> Period | None:
    """The last day is found first, since a run may have begun already."""
    opening = first if isinstance(first, Written) else Written(int(first), weekday=weekday)
    closing = last if isinstance(last, Written) else Written(int(last), year=int(year) if year else None)
    if isinstance(first, str) and closing.is_month_first:  # "Homework 3 - Jan 15"
        return None
    if isinstance(last, str) and opening.month and closing.day <= opening.day:
        return None
    if not closing.month and closing.day > opening.day:
        closing = closing._replace(month=opening.month, year=closing.year or opening.year)
    end = closing.since(opening.since(context.today) if opening.year else _earliest(context))
    start = opening._replace(weekday=()).since(add_months(end, -12 if opening.month else -1) + timedelta(1))
    if start > end or (not opening.year and start < min(context.today, end) - timedelta(LOOK_BACK)):
        raise Unclear(f"it ends on {show_due(end)}, before it starts")
    if start.day > end.day and not opening.month and (end - start).days > 14:
        raise Unclear("it ends before it starts")
    if opening.weekday and start.weekday() not in opening.weekday:
        raise Unclear(f"its first day would be {show_due(start)}")
    return Period(start, end)


def _earliest(context: Context) -> date:
    return context.today - timedelta(context.look_back)


@DATES.add("DATE", f"(due) (:|on)? one=NUMBER - two=NUMBER !{TO}")
def _due_with_a_dash(context: Context, one: str, two: str) -> Written | None:
    """ "Due 1-15" is a date. Anywhere else those might be hours, or pages."""
    return _numeric(context, f"{one}/{two}")


DATES.add("DAY", "(since) DATE")(lambda context, date: date.since(context.today - timedelta(LOOK_BACK)))
DATES.add("DAY", "(week|weekend) (of) DATE")(lambda context, date: date.since(context.today - timedelta(6)))


@DATES.add("DAY", "DATE", sure=None)
def _day(context: Context, date: Written) -> date:
    return date.since(_earliest(context) if date.month else context.today)


RELATIVE = Rules()
"""For days that are counted from today."""

RELATIVE.fixed("WORD", "", "!on|the ORDINAL night", sure=WEAK)  # "Twelfth Night" and "first night"
RELATIVE.add("DAY", "NEAR")(lambda context, near: context.today + timedelta(near))
RELATIVE.add("DAY", "this (PART)")(lambda context: context.today)


@RELATIVE.add("DAY", "the? day=ORDINAL day? of the month")
def _day_of_a_month(context: Context, day: str) -> date:
    return Written(int(day)).since(context.today)


@RELATIVE.add("PERIOD", "MONTH ,? YEAR", sure=LIKELY)
def _month(context: Context, month: int, year: str = "") -> Period:
    first = date(int(year) if year else context.today.year + (month < context.today.month), month, 1)
    return Period(first, add_months(first, 0, 31), "month")


RELATIVE.add("PERIOD", "this|next|coming MONTH", sure=LIKELY)(_month)
RELATIVE.add("PERIOD", "MONTH", sure=WEAK)(_month)


@RELATIVE.add("PERIOD", "the? name=week|weekend|month after SHIFT")
def _after_next(context: Context, name: str, shift: int) -> Period:
    return _near_period(context, name, shift + 1)


@RELATIVE.add("PERIOD", "the? SHIFT name=week|weekend|month !of")
def _near_period(context: Context, name: str, shift: int = 0) -> Period:
    if name == "month":
        return Period(add_months(context.today, shift, 1), add_months(context.today, shift, 31), name)
    last = context.today + timedelta(6 - context.today.weekday() + 7 * shift)
    return Period(last - timedelta(1 if name == "weekend" else 6), last, name)


RELATIVE.add(
    "PERIOD", "(end|day|rest|starting|WEEKDAY) (of) the? name=week|month", "all|coming name=week|weekend|month"
)(_near_period)


@RELATIVE.add("DAY", "the? nth=ORDINAL|last WEEKDAY of|in PERIOD", "the? nth=ORDINAL|last day of PERIOD")
def _nth_day(_: Context, nth: str | int, period: Period, weekday: Weekdays = ()) -> date:
    days = (period.first + timedelta(number) for number in range((period.last - period.first).days + 1))
    fitting = [day for day in days if day.weekday() in (weekday or range(7))]
    if not (nth == -1 or 0 < int(nth) <= len(fitting)):
        raise Unclear("there is no such date")
    return fitting[-1 if nth == -1 else int(nth) - 1]


@RELATIVE.add("DAY", "the? end of PERIOD")
def _end_of(context: Context, period: Period) -> date:
    """A week's work ends on Friday, unless that has passed."""
    friday = period.last - timedelta(2)
    return friday if period.name == "week" and friday >= context.today else period.last


RELATIVE.add("DAY", "the? starting of PERIOD")(lambda _, period: period.first)


@RELATIVE.add("DAY", "WEEKDAY ,|of|in? PERIOD", "PERIOD 's|on|,? WEEKDAY")
def _weekday_in(_: Context, weekday: Weekdays, period: Period) -> date | None:
    day = coming(weekday[0], period.first - timedelta(1))
    return day if len(weekday) == 1 and period.name in ("week", "weekend") and day <= period.last else None


@RELATIVE.add("DAY", "the? WEEKDAY after next")
def _weekday_after_next(context: Context, weekday: Weekdays) -> date | None:
    return _weekday_in(context, weekday, _near_period(context, "week", 2))


@RELATIVE.add("DAY", "the? SHIFT WEEKDAY", "the? coming WEEKDAY")
def _shifted_weekday(context: Context, weekday: Weekdays, shift: int | None = None) -> date | None:
    """ "This Friday" may be today. "Next Friday" is the one in next week, which starts on Monday."""
    if len(weekday) > 1:
        return None
    if shift == 1:
        return _weekday_in(context, weekday, _near_period(context, "week", 1))
    days_back = {None: 0, 0: 1, -1: 8}[shift]  # For "coming", "this" and "last".
    return coming(weekday[0], context.today - timedelta(days_back))


@RELATIVE.add("PERIOD", "the? SHIFT WEEKDAY")
def _shifted_run(context: Context, weekday: Weekdays, shift: int) -> Period | None:
    """Read "next Saturday and Sunday"."""
    first = _shifted_weekday(context, weekday[:1], shift)
    return Period(first, first + timedelta(len(weekday) - 1)) if first and is_a_run(weekday) else None


# In "next Monday and Thursday" the first word stands for next week.
RELATIVE.add("PERIOD", "SHIFT (WEEKDAY)")(lambda context, shift: _near_period(context, "week", shift))
RELATIVE.add("DAY", "(since) WEEKDAY")(lambda context, weekday: coming(weekday[0], context.today - timedelta(7)))
RELATIVE.add("DAY", "the day=ORDINAL !UNIT|WEEKDAY", sure=LIKELY)(_day_of_a_month)
RELATIVE.add("DAY", "day=ORDINAL !UNIT|WEEKDAY", sure=WEAK)(_day_of_a_month)


@RELATIVE.add("DAY", "DECIMAL .?", sure=WEAK)
def _dotted(context: Context, decimal: str) -> date | None:
    """Read "15.1.", which might also be a section."""
    written = _numeric(context, decimal) if re.fullmatch(r"\d\d?\.\d\d?", decimal) else None
    return written and _day(context, written)


@RELATIVE.add(
    "PERIOD", "the? name=week|weekend of DAY", "the name=week way=starting on? day=DAY|WEEKDAY", "DAY name=weekend"
)
def _week_of(context: Context, name: str, day: date, way: str = "") -> Period:
    """The date itself is always part of it. Where weeks begin on Sunday, people name them by it."""
    day = one_day(day, context.today)
    monday = day - timedelta(day.weekday())
    if name == "week":
        first = day if way or day.weekday() == 6 else monday
        return Period(first, first + timedelta(6), name)
    if day == monday:
        return Period(day - timedelta(2), day, name)
    if day.weekday() < 4:
        raise Unclear(f"{show_due(day)} is not at a weekend")
    return Period(min(day, monday + timedelta(5)), monday + timedelta(6), name)


RELATIVE.add("PERIOD", "the name=weekend")(_near_period)
RELATIVE.add("PERIOD", "name=weekend", sure=WEAK)(_near_period)
RELATIVE.add("PERIOD", "the? rest|all|whole of PERIOD", "all PERIOD")(lambda _, period: period)


@RELATIVE.add(
    "DAY",
    "!for in? LENGTH way=from|after|before DAY|WEEKDAY !'s",
    "the? unit=day|week way=after|before DAY|WEEKDAY !'s",
    "!put in|within|after the? next? LENGTH from? now?",
    "LENGTH way=later|ago",
    "LENGTH from now",
)
def _counted(
    context: Context, length: Length | None = None, unit: str = "", way: str = "", day: date | None = None
) -> date | None:
    """Read "in 3 days", "a week from Friday" and "the day after tomorrow"."""
    length = (length or UNITS[unit]).times(-1 if way in ("before", "ago") else 1)
    return None if length.is_short else length.after(one_day(day or context.today, context.today))


# What `_counted` has left is in hours or minutes. "Put in 2 hours" is work, and no moment.
RELATIVE.add("SOON", "!put in|within|after about? LENGTH", "LENGTH from now")(lambda _, length: length)
RELATIVE.add("SOON", "SOON from now", "SOON 's|'? time")(lambda _, soon: soon)
RELATIVE.add("DAY", "DAY 's|'? time (EDGE|MARK|at|to)")(lambda _, day: day)
RELATIVE.unclear(
    "PERIOD",
    "it does not name one day",
    "early|late|mid|middle -|in|of? PERIOD",
    "the? ORDINAL|SHIFT week|weekend of|in PERIOD",
    "SHIFT term|semester|year|spring|summer|autumn|fall|winter",
    "the? end|starting of the? term|semester|year",
    "(in|by|before|until|due|during) week NUMBER",
    "(on|at|by|before|until|after|due|over) easter|thanksgiving",
    "tba|tbc|tbd",
    "next DAY",
)
