"""Repeats: "every other Tuesday", "MWF", "1st of every month".

A task's rule is stored as the English that `str(rule)` writes, and that `parse_repeat` reads.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from deskmate.language.days import Days, Weekdays
from deskmate.language.lengths import add_months
from deskmate.language.rules import Context, Rules, Unclear
from deskmate.language.tokens import day_code
from deskmate.language.words import WEEKDAYS
from deskmate.tasks.task import YEARS, Due, due_day, due_instant


@dataclass(frozen=True)
class Repeat:
    """When a task comes back."""

    unit: str
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    day_of_month: int | None = None
    until: date | None = None
    clock: time | None = None
    """The usual time of day, kept only while a clock change has displaced the current deadline."""
    left_out: tuple[Days, ...] = ()
    """The runs of days in which it does not come, in order."""

    def __str__(self) -> str:
        days = ", ".join(WEEKDAYS[day].title() for day in self.weekdays)
        days = "weekday" if self.weekdays == (0, 1, 2, 3, 4) else days
        if self.interval == 1:
            text = f"every {days or self.unit}"
        else:
            text = f"every {self.interval} {self.unit}s" + (f" on {days}" if days else "")
        text += f" on day {self.day_of_month}" if self.day_of_month else ""
        text += f" at {self.clock:%H:%M}" if self.clock else ""
        text += f" until {self.until}" if self.until else ""
        runs = ", ".join(f"{first} to {last}" if first < last else str(first) for first, last in self.left_out)
        return f"{text} except {runs}" if runs else text

    def without(self, runs: Iterable[Days]) -> "Repeat":
        """Return the rule with these days left out too. Runs that touch become one."""
        joined: list[Days] = []
        for first, last in sorted([*self.left_out, *runs]):
            if joined and (first - joined[-1][1]).days <= 1:
                joined[-1] = joined[-1][0], max(last, joined[-1][1])
            else:
                joined.append((first, last))
        return replace(self, left_out=tuple(joined))

    def leaves_out(self, day: date) -> bool:
        """Whether that day is in one of the runs that are left out."""
        return any(first <= day <= last for first, last in self.left_out)

    def first(self, today: date) -> date:
        """Return the first day, from today on, that fits the rule."""
        if self.day_of_month:
            day = add_months(today, 0, self.day_of_month)
            return day if day >= today else add_months(today, 1, self.day_of_month)
        return today + timedelta(min(((day - today.weekday()) % 7 for day in self.weekdays), default=0))

    def anchored(self, due: Due) -> "Repeat":
        """Remember a monthly rule's day, so that the 30th is the 30th again after February."""
        return replace(self, day_of_month=self.day_of_month or due.day) if self.unit == "month" else self

    def after(self, due: Due) -> tuple[Due, "Repeat"] | None:
        """Return the next deadline, at the same wall-clock time, and its rule. None ends the series."""
        rule = replace(self.anchored(due), clock=None)
        day = rule._next_day(due_day(due))
        while self.leaves_out(day):
            day = rule._next_day(day)
        if (self.until and day > self.until) or day.year not in YEARS:
            return None
        if self.left_out:
            rule = replace(rule, left_out=tuple(run for run in self.left_out if run[0] > day))
        if not isinstance(due, datetime):
            return day, rule
        usual = self.clock or due.time()
        moment = datetime.combine(day, usual, due.tzinfo).astimezone(UTC).astimezone(due.tzinfo)
        return moment, rule if moment.time() == usual else replace(rule, clock=usual)

    def days_from(self, day: date) -> Iterator[date]:
        """Yield a first day and those that follow it, as if none were left out and there were no end."""
        rule = self.anchored(day)
        while day.year in YEARS:
            yield day
            day = rule._next_day(day)

    def last_before(self, due: Due, now: datetime) -> tuple[Due, "Repeat"]:
        """Return the latest deadline of the series that has passed, and its rule. That may be `due` itself."""
        rule = self
        if not self.weekdays and self.unit != "month":  # Leap over whole rounds, in case there are years of them.
            days = self.interval * (7 if self.unit == "week" else 1)
            until = min(now.date(), self.until or date.max, *(first for first, _ in self.left_out))
            due += timedelta(max(0, (until - due_day(due)).days // days - 1) * days)
        while (following := rule.after(due)) and due_instant(following[0], now.tzinfo) <= now:
            due, rule = following
        return due, rule

    def last_of(self, times: int, day: date) -> date:
        """Return the last day of a series that starts on `day` and falls due so many times."""
        rounds, rest = divmod(max(times - 2, 0), len(self.weekdays) or 1)
        for _ in range(rest + (times > 1)):  # The first day need not fit the rule, so that step is taken singly.
            day = self._next_day(day)
        if self.unit == "month":
            day = add_months(day, min(rounds * self.interval, 12 * len(YEARS)), self.day_of_month) if rounds else day
        else:
            day += timedelta(rounds * self.interval * (7 if self.unit == "week" else 1))
        return min(day, date(YEARS[-1], 12, 31))

    def _next_day(self, day: date) -> date:
        if self.unit == "day":
            return day + timedelta(self.interval)
        if self.unit == "month":
            return add_months(day, self.interval, self.day_of_month)
        later = [weekday for weekday in self.weekdays if weekday > day.weekday()]
        if later:
            return day + timedelta(later[0] - day.weekday())
        return day + timedelta(7 * self.interval + min(self.weekdays, default=day.weekday()) - day.weekday())


RULES = Rules()

_LETTER = "CODE|m|t|w|r|f|th|tu"
_DAYS = "WEEKDAY|PLURAL"


def _weekdays(said: Weekdays | str) -> Weekdays:
    return said if isinstance(said, tuple) else day_code("m" if said == "minute" else said)


def _listed(_: Context, first: Weekdays | str, last: Weekdays | str, middle: Weekdays | str = ()) -> Weekdays:
    return tuple(dict.fromkeys(_weekdays(first) + _weekdays(middle) + _weekdays(last)))


def _through(_: Context, first: Weekdays, last: Weekdays) -> Weekdays | None:
    if len(first) > 1 or len(last) > 1:
        return None
    return tuple((first[0] + step) % 7 for step in range((last[0] - first[0]) % 7 + 1))


# A timetable's codes. One letter is a day only beside others, or beside some hours.
RULES.add("PLURAL", f"first={_LETTER} - middle={_LETTER} - last={_LETTER}")(_listed)


@RULES.add("PLURAL", f"first={_LETTER} -|--|to last={_LETTER}")
def _codes_with_a_dash(context: Context, first: Weekdays | str, last: Weekdays | str) -> Weekdays | None:
    days = _through(context, _weekdays(first), _weekdays(last))
    if days and len(days) == 3:
        raise Unclear("with a dash it could be two days or three, so name each")
    return days if days and days[0] < days[-1] else None


RULES.add("PLURAL", f"first={_LETTER} / last={_LETTER}|WEEKDAY", f"first={_DAYS} / last={_LETTER}")(_listed)
RULES.add("CODE", "first=CODE ,? and? last=CODE", sure=None)(_listed)


@RULES.add("PLURAL", f"!LABEL code={_LETTER} (:|,|from|at)? (HOURS)", "(HOURS) (,|on)? CODE", "(every) CODE")
def _code_with_hours(_: Context, code: Weekdays | str) -> Weekdays:
    return _weekdays(code)


@RULES.add("PLURAL", "CODE (:|,|from|at|after|before)? (CLOCK|PART)")
def _code_with_a_time(_: Context, code: Weekdays) -> Weekdays | None:
    """Read "TR 7am", but not "plan F at 7am"."""
    return code if len(code) > 1 else None


RULES.add("WEEKDAY", "first=WEEKDAY - middle=WEEKDAY - last=WEEKDAY")(_listed)
RULES.add("WEEKDAY", "!since first=WEEKDAY -|--|to|until last=WEEKDAY")(_through)
RULES.add("PLURAL", f"first={_DAYS} -|--|to last={_DAYS}")(_through)
RULES.add(
    "WEEKDAY",
    "first=WEEKDAY and|/? last=WEEKDAY",
    "!except|not|no first=WEEKDAY , and? last=WEEKDAY",
    "first=WEEKDAY , and? last=WEEKDAY !HOURS|PART|from|:",  # Not in "except Thursday, Saturday 10 to 6".
)(_listed)
RULES.add("PLURAL", "(every) (other)? weekend")(lambda _: (5, 6))
RULES.add("PLURAL", f"first={_DAYS} and|/ last={_DAYS}", "!except|not|no first=PLURAL ,? and? last=PLURAL")(_listed)

RULES.unclear(
    "EVERY",
    "Deskmate has no such repeat, so name its weekdays or give each date",
    "every? the? ORDINAL|last and? ORDINAL? WEEKDAY of every month",
    "every ORDINAL|last and? ORDINAL? WEEKDAY of the|a month",
    "every first|1st|last and? ORDINAL? WEEKDAY",
    "every ORDINAL and ORDINAL WEEKDAY",
    "every month on? the? ORDINAL|last WEEKDAY",
    "odd|even weeks",
    "week a|b (WEEKDAY|PLURAL)",
    "repeating|recurring !every|WORD|PLURAL",
    "twice|thrice a_day|a_week|a_month|a_year",
    "twice every UNIT",
    "NUMBER times|x a_day|a_week|a_month|a_year",
    "NUMBER times every UNIT",
    "2x|3x|4x|5x|2_days|3_days|4_days|5_days|two_days|three_days|four_days|five_days a_day|a_week|a_month",
    "every term|semester|LENGTH",
    "hourly|quarterly|bimonthly",
)


@RULES.add(
    "EVERY",
    "on? the? day=ORDINAL|last day? of every month",
    "the? day=end of every month",
    "every month on? the? day=ORDINAL|last day? !WEEKDAY",
    "every day=ORDINAL day? of the month",
    "every day=ORDINAL !UNIT|WEEKDAY|PLURAL",
)
def _monthly(_: Context, day: str | int) -> Repeat | None:
    number = 31 if day in (-1, "end") else int(day)
    return Repeat("month", day_of_month=number) if 1 <= number <= 31 else None


@RULES.add("EVERY", "every nth=other|ORDINAL? UNIT")
def _every_so_long(_: Context, unit: str, nth: str = "1") -> Repeat:
    unit, size = {"fortnight": ("week", 2), "year": ("month", 12)}.get(unit, (unit, 1))
    interval = size * (2 if nth == "other" else int(nth))
    if unit not in ("day", "week", "month") or not 0 < interval < 100:
        raise Unclear("a repeat goes by days, weeks or months")
    return Repeat(unit, interval)


for _unit in ("day", "week", "fortnight", "month", "year"):  # "Once a week", and the end of "20 minutes a day".
    RULES.fixed("EVERY", _every_so_long(Context(), _unit), f"once a_{_unit}", f"(LENGTH) a_{_unit}")


@RULES.add("EVERY", f"every nth=other|ORDINAL? days={_DAYS}", "days=PLURAL")
def _on_weekdays(_: Context, days: Weekdays, nth: str = "1") -> Repeat:
    return Repeat("week", 2 if nth == "other" else max(1, int(nth)), tuple(sorted(days)))


RULES.fixed("EVERY", Repeat("day"), "7_days|seven_days EVERY")
RULES.fixed("EVERY", Repeat("day"), "every (PART)")
RULES.fixed("EVERY", Repeat("day", 2), "every other (PART)")
RULES.fixed("EVERY", Repeat("month", 12), "every (DAY)")


@RULES.add("EVERY", "EVERY on? days=WEEKDAY|EVERY", "days=WEEKDAY|EVERY ,|of? EVERY")
def _weeks_with_days(_: Context, every: Repeat, days: Repeat | Weekdays) -> Repeat | None:
    """Read "every 2 weeks on Monday" and "Mondays, weekly"."""
    weekdays = days.weekdays if isinstance(days, Repeat) else tuple(sorted(days))
    return replace(every, weekdays=weekdays) if weekdays and every == Repeat("week", every.interval) else None


@RULES.add("EVERY", "EVERY ,? and other=EVERY")
def _both(_: Context, every: Repeat, other: Repeat) -> Repeat | None:
    are_alike = every.weekdays and other.weekdays and every.interval == other.interval
    return replace(every, weekdays=tuple(sorted({*every.weekdays, *other.weekdays}))) if are_alike else None


@RULES.add("EVERY", "EVERY on? day day=NUMBER", "EVERY on the? day=ORDINAL")
def _months_with_a_day(_: Context, every: Repeat, day: str) -> Repeat | None:
    return replace(every, day_of_month=int(day)) if every.unit == "month" and 1 <= int(day) <= 31 else None
