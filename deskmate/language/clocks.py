"""Times of day: "5pm", "half past three", "at 1730", and hours such as "9 to 3"."""

import re
from datetime import time, timedelta, timezone
from typing import NamedTuple

from deskmate.language.lengths import Length
from deskmate.language.rules import TO, Context, Rules, Unclear
from deskmate.language.words import LIKELY, WEAK

DAY = 24 * 60
NOON = 12 * 60
_A_CLOCK = re.compile(r"([01]?\d|2[0-4])([:.h][0-5]\d|h)?|([01]\d|2[0-4])[0-5][05]|[1-9](00|15|30|45)")

Span = tuple[int, int]
"""A start and an end, in minutes."""


class AmOrPm(Unclear):
    """A time could be in either half of the day."""


class Clock(NamedTuple):
    """A time of day, as it was said."""

    hour: int
    minute: int | None = None
    half: str = ""
    """It is "am", "pm", "24" for a time on the 24-hour clock, or "" if the words leave it open."""
    zone: timezone | None = None
    is_rough: bool = False
    """As "at lunchtime" is."""

    @property
    def readings(self) -> list[int]:
        """The minutes after midnight that it may mean, the earlier first."""
        if self.half == "24":
            return [self.hour * 60 + (self.minute or 0)]
        early = self.hour % 12 * 60 + (self.minute or 0)
        return {"am": [early], "pm": [early + NOON], "": [early, early + NOON]}[self.half]

    def in_the(self, part: str) -> "Clock":
        """Return it with am or pm, if a part of the day such as "evening" settles that."""
        if part in ("", "all-day", "eod"):
            return self
        clock = self.unpadded
        if "night" in part and (clock.half == "am" or clock.readings[0] < 5 * 60):
            raise Unclear("a time after midnight falls on the next day, so name that day")
        return clock._replace(half=clock.half or ("am" if part == "morning" else "pm"))

    @property
    def unpadded(self) -> "Clock":
        """Beside "pm" or "evening", the zero of "05:30" does not mean the 24-hour clock."""
        return self._replace(half="") if self.half == "24" and 0 < self.hour <= 12 else self

    def likeliest(self) -> int:
        """Return its usual reading. Nothing is handed in at 5 in the morning, or a minute before noon."""
        is_late = self.hour <= 6 or self.hour == 12 or (self.hour, self.minute) == (11, 59)
        return self.readings[-1 if is_late else 0]

    def minutes(self, part: str = "") -> int:
        """Return the minutes after midnight. A bare 7 to 11 is asked about."""
        clock = self.in_the(part)
        if not clock.half and 7 <= clock.hour <= 11 and clock.minute is None:
            raise AmOrPm(f"it could be {clock.hour} am or {clock.hour} pm")
        return clock.likeliest()


class Hours(NamedTuple):
    """From one time of day to another."""

    first: Clock
    last: Clock

    def readings(self, part: str = "") -> list[Span]:
        """Return the shortest span that it can mean. If the same hours after noon are as likely, they follow."""
        first, last = self
        if first.zone or last.zone:
            raise Unclear("give the hours in your own time zone")
        first = first.unpadded if last.half == "pm" else first
        if "24" in (first.half, last.half):  # Then so is the other, except in "2-16:00" and "09:00-5:00".
            first = first._replace(half=first.half or ("24" if first.hour >= 5 else ""))
            last = last._replace(half=last.half or ("24" if last.hour >= 7 else ""))
        lengths = [((end - start) % DAY or DAY, start % DAY) for start in first.readings for end in last.readings]
        spans = [(start, start + length) for length, start in sorted(lengths) if length == min(lengths)[0]]
        if part in ("morning", "afternoon", "evening", "night", "overnight"):
            return spans[:1] if part == "morning" else spans[-1:]
        if spans[0][0] < 7 * 60:
            return spans[-1:]
        is_a_timetable = first.minute is not None and last.minute is not None and first.hour >= 8
        return spans[:1] if spans[0][1] >= NOON or is_a_timetable else spans

    def span(self, part: str = "") -> Span:
        """Return the span, which may run past midnight. Hours such as "7 to 9" are asked about."""
        span, *others = self.readings(part)
        if others:
            raise AmOrPm(f"{self.first.hour} to {self.last.hour} could be am or pm")
        return span


def time_of(minutes: int) -> time:
    """Return the time of day. "Friday at midnight" is the end of Friday to everyone who sets a deadline."""
    return time(*divmod(min(minutes, DAY - 1), 60))


def show_span(start: int, end: int) -> str:
    """Write "09:00-15:00". An end after midnight is the time on the next day."""
    return "-".join(f"{each // 60 if each <= DAY else each // 60 - 24:02}:{each % 60:02}" for each in (start, end))


def _clock(said: Clock | str, half: str = "") -> Clock:
    """Read "9", "9:30", "9.30", "9h30" or "0930"."""
    if isinstance(said, Clock):
        return _clock(f"{said.hour}:{said.minute or 0:02}", half) if half else said  # "01:10 pm" is not 01:10.
    parts = re.fullmatch(r"(\d\d?)[:.h]?([0-5]\d)?(?::\d\d[.\d]*)?", said)
    hour, minute = (int(parts[1]), int(parts[2]) if parts[2] else None) if parts else (99, None)
    if hour * 60 + (minute or 0) > DAY or (hour > 12 and half == "am"):
        raise Unclear("that time does not exist")
    is_24_hour = hour > 12 or (
        not half and (said.startswith("0") or "h" in said or (len(said) == 4 and said.isdigit()))
    )
    return Clock(hour, minute, "24" if is_24_hour else half)


def _is_a_clock(said: Clock | str) -> bool:
    """Whether it could be a time of day, as "9", "9.30", "14h" and "930" could."""
    return isinstance(said, Clock) or bool(_A_CLOCK.fullmatch(said))


RULES = Rules()
"""For what is a time wherever it stands."""

RULES.fixed("CLOCK", Clock(12, 0, "pm"), "noon")
RULES.fixed("CLOCK", Clock(24, 0, "24"), "midnight")
RULES.fixed("CLOCK", Clock(8, 0, "am", is_rough=True), "!the first|1st thing")
RULES.fixed("CLOCK", Clock(12, 0, "pm", is_rough=True), "lunchtime", "(at) lunch", sure=LIKELY)


@RULES.add("CLOCK", "!MONTH hour=NUMBER oh|o? minute=NUMBER (HALF)")
@RULES.add("CLOCK", "!MONTH|LABEL hour=NUMBER minute=fifteen|twenty|thirty|forty|forty-five|fifty", sure=LIKELY)
def _hour_and_minute(_: Context, hour: str, minute: str) -> Clock | None:
    is_a_time = int(hour) <= 12 and len(minute) == 2 and (int(minute) > 12 or minute[0] == "0") and int(minute) < 60
    return _clock(f"{hour}:{minute}") if is_a_time else None


@RULES.add("CLOCK", "(day=NUMERIC) said=DIGITS h? !HALF")
def _after_an_iso_date(_: Context, day: str, said: str) -> Clock | None:
    return _clock(said)._replace(half="24") if re.match(r"\d{4}-", day) and said[2] == ":" else None


@RULES.add("CLOCK", "said=NUMBER|CLOCK|DIGITS o'clock", "said=NUMBER|DECIMAL|CLOCK|DIGITS -? ish")
@RULES.add("CLOCK", "said=DIGITS h|hrs?", "said=NUMBER|DECIMAL|BIG|CLOCK HALF", sure=None)
def _plain_clock(_: Context, said: Clock | str, half: str = "") -> Clock:
    return _clock(said, half)


@RULES.add("CLOCK", "a? minutes=half|quarter|NUMBER|LENGTH way=past said=NUMBER|CLOCK")
@RULES.add("CLOCK", "a? minutes=quarter way=to|after|until said=NUMBER|CLOCK")
@RULES.add("CLOCK", "(at) minutes=five|ten|twenty|twenty-five|20|25 way=to said=NUMBER|CLOCK")
def _spoken_clock(_: Context, minutes: str | Length, way: str, said: Clock | str) -> Clock:
    """Read "quarter to four" and "ten minutes past nine"."""
    size = int(minutes.minutes if isinstance(minutes, Length) else {"half": 30, "quarter": 15}.get(minutes, minutes))
    clock = _clock(said)
    total = (clock.readings[0] + (size if way in ("past", "after") else -size)) % (DAY if clock.half else NOON)
    return Clock(total // 60, total % 60, "24") if clock.half else Clock(total // 60 or 12, total % 60)


@RULES.add("CLOCK", "CLOCK (? utc sign=+|- offset=NUMBER|CLOCK|BIG )?", "CLOCK (? utc )?")
def _with_offset(_: Context, clock: Clock, sign: str = "+", offset: Clock | str = "0") -> Clock:
    hour, minute, *_rest = _clock(offset)
    return clock._replace(zone=timezone(timedelta(hours=hour, minutes=minute or 0) * (1 if sign == "+" else -1)))


RULES.unclear("CLOCK", "give the time in your own time zone", "CLOCK (? ZONE time? )?")
RULES.unclear("CLOCK", "in some countries that is half past, and in others half to", "(at|NEAR|WEEKDAY) half NUMBER")
RULES.fixed("PART", "morning", "(NEAR|WEEKDAY) am (EDGE|MARK|and|to|about|for)")  # Not in "tomorrow am away".
RULES.fixed("PART", "afternoon", "(NEAR|WEEKDAY) pm")

LATE_RULES = Rules()
"""For bare numbers, which are times only if the rules for dates have left them."""

_ANY = "CLOCK|NUMBER|DECIMAL|HM"
_LEADS = "at|about|by|before|after|until|from|starting"


@LATE_RULES.add("CLOCK", "said=CLOCK in|at the? PART", f"({_LEADS}|{TO}|and) said=NUMBER|DECIMAL in|at the? PART")
@LATE_RULES.add("CLOCK", "(DAY|NEAR|WEEKDAY) said=NUMBER|DECIMAL in|at the? PART")
def _in_a_part_of_the_day(_: Context, said: Clock | str, part: str) -> Clock | None:
    return _clock(said).in_the(part) if _is_a_clock(said) and part not in ("all-day", "eod") else None


@LATE_RULES.add("HOURS", f"between first={_ANY} and last={_ANY}", sure=None)
@LATE_RULES.add("HOURS", f"first={_ANY} --|to|until last={_ANY}", sure=None)
@LATE_RULES.add("HOURS", f"first={_ANY} - last={_ANY}", "!LABEL first=BIG|YEAR -|to last=BIG|YEAR", sure=None)
def _hours(_: Context, first: Clock | str, last: Clock | str) -> Hours | None:
    are_pages = re.fullmatch(r"\d{3}-\d{3}", f"{first}-{last}")  # "100-130", but not "930-1130".
    return Hours(_clock(first), _clock(last)) if _is_a_clock(first) and _is_a_clock(last) and not are_pages else None


@LATE_RULES.add("CLOCK", f"({_LEADS}) said=NUMBER|DECIMAL", "(EDGE) said=NUMBER|DECIMAL (NEAR|this)", sure=WEAK)
@LATE_RULES.add("CLOCK", "(NEAR|WEEKDAY) said=NUMBER|BIG (to|about|that)", sure=WEAK)
@LATE_RULES.add("CLOCK", "(at) (about)? said=NUMBER|DECIMAL|HM|BIG|YEAR", sure=LIKELY)
def _bare_hour(_: Context, said: str) -> Clock | None:
    return _clock(said) if _is_a_clock(said) else None


@LATE_RULES.add("CLOCK", "(DAY|NEAR|WEEKDAY) said=HM", "said=HM (on)? (DAY|NEAR|WEEKDAY)", "(EDGE) said=HM (EDGE)")
def _clock_beside_a_day(_: Context, said: str) -> Clock | None:
    """Beside a day "14h30" is a time, but "1h30" is how long the work takes."""
    return _clock(said) if _is_a_clock(said) and len(said) == 5 else None


@LATE_RULES.add("VAGUE", "(DAY|NEAR|WEEKDAY) by? said=BIG (EDGE|MARK)", sure=LIKELY)
def _number_beside_a_day(_: Context, said: str) -> None:
    """The 930 of "tomorrow 930" may be a time, or a room."""
    if _is_a_clock(said):
        raise Unclear("that number may or may not be a time of day")


LATE_RULES.unclear("CLOCK", "that time does not exist", "(at) NUMBER (EDGE)", sure=WEAK)
LATE_RULES.add("PART", "in|during the PART", "at part=night", sure=LIKELY)(lambda _, part: part)
LATE_RULES.unclear(
    "VAGUE",
    "it gives no time of day",
    "after|before breakfast|lunch|dinner|supper|class|classes|school|work|bed",
    "at breakfast|dinner|dinnertime|bedtime|dawn|dusk|sunrise|sunset",
    sure=LIKELY,
)
