"""Reads when an exam is sat: "10 Feb 14:00-16:00", "tomorrow 2-3pm", "friday 9am for 2 hours"."""

import re
from datetime import UTC, datetime, time, timedelta

from deskmate.errors import InvalidInput
from deskmate.study.language.deadlines import parse_deadline
from deskmate.study.language.durations import DURATION, parse_hours
from deskmate.study.task import Due, due_day
from deskmate.text import fold, shorten

LONGEST_HOURS = 12

_TIME = r"(?:\d\d?(?:[:.h]\d\d)?(?: ?[ap]\.?m\b\.?|h)?|noon|midday|midnight)"
# All of it is a look-ahead, so that "Feb 10 - 2-4pm" offers both "10 - 2" and "2-4pm".
_RANGE = re.compile(
    rf"(?<![^ ,(@])(?=(?P<all>(?:(?:from|at|between) |@ ?)?(?P<first>{_TIME})"
    rf"(?: ?[-–—] ?| (?:to|until|till|and) )(?P<last>{_TIME}))(?![^ ,).]|\.\d))"
)
_LENGTH = re.compile(rf" for (?P<length>{DURATION})$")
_ISO_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d(t\d\d:\d\d-(0\d|1[0-2])| (1\d|2\d):\d\d-0\d):\d\d")


def parse_when(text: str, now: datetime, *, look_back: int = 0, day: Due | None = None) -> tuple[Due, datetime | None]:
    """Return a deadline and None, or the two ends of a slot. A slot that names no day falls on `day`, if given."""
    phrase = fold(text)
    if len(phrase) > 200 or _ISO_WITH_OFFSET.fullmatch(phrase):
        return parse_deadline(text, now, look_back=look_back), None
    phrase = re.sub(r"^(\d{4}-\d\d-\d\d)t(?=\d\d:\d\d-)", r"\1 ", phrase)
    if length := _LENGTH.search(phrase):
        begins = parse_deadline(phrase[: length.start()], now, look_back=look_back)
        if isinstance(begins, datetime):
            return _checked(text, begins, end_after(begins, timedelta(hours=parse_hours(length["length"]))))
    for times in _RANGE.finditer(phrase):
        rest = f"{phrase[: times.start()].rstrip(' ,-–—')} {phrase[times.end('all') :]}".strip(" ,.()")
        if not rest and re.fullmatch(r"\d+ ?- ?\d+", times["all"]):
            continue  # "2-4" alone might be a date.
        try:
            first, last = _clocks(times["first"], times["last"])
            on = rest or (due_day(day).isoformat() if day else "")
            begins = parse_deadline(f"{on} {first:%I:%M}{'am' if first.hour < 12 else 'pm'}", now, look_back=look_back)
        except ValueError:
            continue
        if isinstance(begins, datetime):
            minutes = ((last.hour - first.hour) * 60 + last.minute - first.minute) % (24 * 60)
            return _checked(text, begins, begins + timedelta(minutes=minutes))
    return parse_deadline(text, now, look_back=look_back), None


def show_when(due: Due, ends: datetime | None) -> str:
    """Write a deadline or a slot so that `parse_when` reads it back."""
    return f"{due:%Y-%m-%d %H:%M} to {ends:%H:%M}" if ends else due.isoformat()


def end_after(begins: datetime, length: timedelta) -> datetime:
    """Return the end of a slot of that length, even if the clocks change during it."""
    return (begins.astimezone(UTC) + length).astimezone(begins.tzinfo)


def _checked(text: str, begins: datetime, ends: datetime) -> tuple[datetime, datetime]:
    if not timedelta(0) < ends - begins <= timedelta(hours=LONGEST_HOURS):
        raise InvalidInput(
            f'The slot "{shorten(text, 60)}" is unclear: it must end after it begins, within {LONGEST_HOURS} hours. '
            'Write it like "10 Feb 14:00-16:00". For a longer window, give a start and a deadline.'
        )
    return begins, ends


def _clocks(first: str, last: str) -> tuple[time, time]:
    """Settle morning or afternoon: the shortest slot wins, and then the one that begins from 7:00 to 18:59."""
    beginnings = _readings(first)
    if re.fullmatch(r"(1[3-9]|2\d)[:.h]\d\d", last) and re.fullmatch(r"1[01][:.h]\d\d", first):
        beginnings = beginnings[:1]  # Both are on the 24-hour clock.
    pairs = [(begins, ends) for begins in beginnings for ends in _readings(last)]
    begins, ends = min(pairs, key=lambda pair: ((pair[1] - pair[0]) % (24 * 60), not 7 * 60 <= pair[0] < 19 * 60))
    return time(*divmod(begins, 60)), time(*divmod(ends, 60))


def _readings(text: str) -> list[int]:
    """Return the minutes after midnight that a time may mean."""
    if text in ("noon", "midday", "midnight"):
        return [0 if text == "midnight" else 12 * 60]
    digits = re.findall(r"\d+", text)
    hour, minute = int(digits[0]), int(digits[1]) if digits[1:] else 0
    if hour > 24 or minute > 59 or (hour > 12 and "a" in text):
        raise InvalidInput("that time does not exist")
    if "m" in text:
        hours = [hour % 12 + (12 if "p" in text else 0)]
    elif hour > 12 or text.startswith("0"):
        hours = [hour % 24]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return [each * 60 + minute for each in hours]
