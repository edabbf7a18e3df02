"""Repeating tasks. A rule is stored as the English that `str(rule)` writes and `parse_repeat` reads."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from deskmate.errors import InvalidInput
from deskmate.language.deadlines import add_months, parse_deadline
from deskmate.language.words import MONTH, MONTHS, WEEKDAY, WEEKDAYS, Days, weekdays_in, with_digits
from deskmate.tasks.task import MAX_REPEAT, YEARS, Due, due_day, due_instant
from deskmate.text import fold, shorten

_ADVERBS = {"daily": "day", "nightly": "day", "weekly": "week", "fortnightly": "2 weeks", "monthly": "month"}
_ADVERBS |= {"biweekly": "2 weeks", "bi-weekly": "2 weeks", "everyday": "day"}
# Other ways to say a rule, each with the way in which `_RULE` reads it.
_REWORDINGS = (
    (r"^(?:every|each|on|once a) ", ""),
    (r"^(?:the )?(\d\d?(?:st|nd|rd|th))(?: day)?(?: of (?:every|each|the) month)?$", r"month on the \1"),
    (r"^(?:the )?last day of (?:every|each|the) month$", "month on day 31"),
    (r"^(?:morning|afternoon|evening|night)$", "day"),
    (r" (?:morning|afternoon|evening|night)s?$", ""),
    (r"^fortnight$", "2 weeks"),
)
# "Tues" is also "tue" and a plural s. The atomic group (?>...) keeps a failing match from trying both for each day.
_DAYS = rf"(?:(?>(?:{WEEKDAY}|weekday|workday|weekend)s?\b)(?:[ ,/&-]|and|to|through)*)+"
_RULE = re.compile(
    rf"(?!1(?:st|th) )(?:(?P<interval>[1-9]\d?|other)(?:nd|rd|th)? )?(?:(?P<unit>day|week|month)s?\b ?)?"
    rf"(?:on )?(?:(?P<days>{_DAYS})|(?:the |day )(?P<day>[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?)?"
)
_RUN = r"(\d{4}-\d\d-\d\d)(?: to (\d{4}-\d\d-\d\d))?"
_SHOWN_DAY = re.compile(rf"\b{WEEKDAY} (\d\d?) ({'|'.join(MONTHS)}) (\d{{4}})\b", re.IGNORECASE | re.ASCII)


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


def parse_repeat(text: str, now: datetime) -> Repeat:
    """Read "daily", "every weekday", "every other week" or "every Tuesday until May"."""
    words, _, exceptions = fold(_SHOWN_DAY.sub(_as_stored, text)[:MAX_REPEAT]).partition(" except ")
    rule, *ending = re.split(r" (?:until|till|ending) ", words[:200], maxsplit=1)
    rule = re.sub(r"^[\w-]+", lambda word: _ADVERBS.get(word[0], word[0]), with_digits(rule))
    for wording, plain in _REWORDINGS:
        rule = re.sub(wording, plain, rule)
    clock = None
    if at := re.search(r" at ([01]\d|2[0-3]):([0-5]\d)$", rule):
        rule, clock = rule[: at.start()], time(int(at[1]), int(at[2]))
    match = _RULE.fullmatch(rule)
    unit = match and (match["unit"] or (match["days"] and "week"))
    if not match or not unit or (match["days"] and unit != "week") or (match["day"] and unit != "month"):
        raise InvalidInput(
            f'The repeat "{shorten(text, 60)}" is unclear. Write it like "every day", "every weekday", '
            '"every 2 weeks", "every month" or "every Tuesday until May". A time of day goes in the deadline.'
        )
    return Repeat(
        unit,
        interval=2 if match["interval"] == "other" else int(match["interval"] or 1),
        weekdays=tuple(sorted(weekdays_in(match["days"] or ""))),
        day_of_month=int(match["day"]) if match["day"] else None,
        until=_last_day(ending[0], now) if ending else None,
        clock=clock,
    ).without(map(_run_of_days, exceptions.split(",") if exceptions else ()))


def _as_stored(shown: re.Match[str]) -> str:
    """Turn "Tue 16 Feb 2027" back into "2027-02-16", so that a rule can be given again as it was shown."""
    with suppress(ValueError):
        day = date(int(shown[3]), MONTHS.index(shown[2].lower()) + 1, int(shown[1]))
        if WEEKDAYS[day.weekday()].startswith(shown[0][:3].lower()):
            return str(day)
    return shown[0]


def _run_of_days(text: str) -> Days:
    with suppress(ValueError):
        if match := re.fullmatch(_RUN, text.strip()):
            first, last = date.fromisoformat(match[1]), date.fromisoformat(match[2] or match[1])
            if first <= last and first.year in YEARS and last.year in YEARS:
                return first, last
    raise InvalidInput(
        f'The repeat is unclear at "except {shorten(text, 60)}". Name the weekdays on which it does come, '
        'or the dates on which it does not, as in "except Mon 15 Feb 2027 to Fri 19 Feb 2027, Tue 2 Mar 2027".'
    )


def _last_day(text: str, now: datetime) -> date:
    # "Until May" takes May in: one task too many is easier to notice than one too few.
    return due_day(parse_deadline(f"end of {text}" if re.fullmatch(rf"{MONTH}( \d{{4}})?", text) else text, now))
