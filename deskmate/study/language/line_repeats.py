"""Finds the repeat in a typed line: "every thursday", "1st of every month", "on tuesdays", "daily until May"."""

import re
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.study.language.line import Line
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.language.words import WEEKDAY, WEEKDAYS, weekdays_in

LONGEST_REPEAT = 14  # words

_PLURAL = rf"(?:{'|'.join(WEEKDAYS)}|weekday|weekend)s"
_EVERY = re.compile(r"(?<!\S)(?:(?:on )?(?:the )?(?:\d\d?(?:st|nd|rd|th)|first|last)(?: day)? of )?(?:every|each)\b")
_ADVERB = re.compile(
    rf"(?<!\S)(?:daily|nightly|(?:bi-?)?weekly|fortnightly|monthly|everyday"
    rf"|once a (?:day|week|month)|(?:on )?{_PLURAL})(?!\S)"
)
_LISTED_DAYS = re.compile(rf"(?<!\S)(?:on )?(?P<days>{WEEKDAY}(?:/{WEEKDAY}){{1,6}})(?!\S)")
_BOUNDS_A_SERIES = re.compile(r"(?<!\S)(?:starting|beginning|until)(?!\S)")
_UNTIL = re.compile(r"(?<!\S)(?:until|till|ending)(?!\S)")
_UNREAD_ENDING = re.compile(
    r"(?<!\S)(?:(?:until|till|except)(?: [^ \0]+){1,3}|for (?:the next )?\w+ (?:day|week|month)s?\b|\d+ times\b)"
)
_LOOKS_LIKE_ONE = re.compile(
    rf"(?<!\S)(?:(?:every|each) (?:\w+ ){{0,2}}?(?:{WEEKDAY}|day|week|weekday|month|year|hour|term|semester|\d+\w\w)s?"
    rf"|daily|nightly|(?:bi-?)?weekly|fortnightly|monthly|yearly|annually|{_PLURAL}"
    r"|(?:once|twice|\w{1,5} times|\dx) (?:a|per) (?:day|week|month))(?!\S)"
)
_FOLLOWS_AN_ADVERB = re.compile(r"at|by|due|from|starting|until|for|@.*|\d.*")


def take_repeat(line: Line, now: datetime) -> str:
    """Take a repeat out of the line, and return its words. "Read every chapter" and "weekly review" have none."""
    for pattern in (_EVERY, _ADVERB):
        for start, _, _ in line.find(pattern):
            end = _longest(line, start, "", now)
            if end and _is_cut_short(line, end):
                continue
            if end and (pattern is _EVERY or _adverb_repeats(line, start, end)):
                words = line.phrase(start, end)
                line.take(start, end)
                return words + _take_ending(line, words, now)
    for start, end, match in line.find(_LISTED_DAYS):
        if _days_repeat(line, start, weekdays_in(match["days"])):
            line.remarks.append(f'Read "{line.typed(start, end)}" as those days of every week.')
            line.take(start, end)
            words = f"every {match['days']}"
            return words + _take_ending(line, words, now)
    return ""


def repeats_left(line: Line) -> list[tuple[int, int]]:
    """Return the places of what still looks like a repeat."""
    return [(start, end) for start, end, _ in line.find(_LOOKS_LIKE_ONE)]


def _adverb_repeats(line: Line, start: int, end: int) -> bool:
    """Whether "weekly" is the repeat. Before a noun it is only if the line gives the series a start or an end."""
    if line.breaks_before(end) or _FOLLOWS_AN_ADVERB.fullmatch(line.key(end)):
        return True
    return start == 0 and line.words[end].islower() and any(line.find(_BOUNDS_A_SERIES))


def _days_repeat(line: Line, start: int, days: set[int]) -> bool:
    """Whether "mon/wed" is a timetable. "Thu/fri" and "due tue/thu" may mean either day, once."""
    if line.key(start - 1) in ("this", "next", "last"):
        return False
    return len(days) > 2 or (1 < max(days) - min(days) < 6 and line.key(start - 1) not in ("due", "by"))


def _is_cut_short(line: Line, end: int) -> bool:
    """Whether only the beginning was read, as of "every first monday" or "every 2nd monday of the month"."""
    is_ordinal = re.fullmatch(r"\d+(st|nd|rd|th)|first|second|third|fourth", line.key(end - 1))
    return line.key(end) == "of" or bool(is_ordinal and re.fullmatch(rf"{WEEKDAY}|\w*day", line.key(end)))


def _take_ending(line: Line, repeat: str, now: datetime) -> str:
    """Take an end that stands apart from its repeat, as in "every tuesday at 5pm until May"."""
    for start, _, _ in line.find(_UNTIL):
        if end := _longest(line, start, f"{repeat} ", now):
            words = line.phrase(start, end)
            line.take(start, end)
            return f" {words}"
    for start, end, _ in line.find(_UNREAD_ENDING):
        line.remarks.append(
            f'"{line.typed(start, end)}" stays in the title, and the repeat has no end. Write "until 15 March".'
        )
        line.keep(start, end)
    return ""


def _longest(line: Line, start: int, opening: str, now: datetime) -> int:
    """Return where the longest repeat from `start` ends, or 0. A time of day is left for the deadline."""
    for end in range(min(len(line.keys), start + LONGEST_REPEAT), start, -1):
        phrase = line.phrase(start, end)
        if not re.search(r" at |\d ?[ap]m\b|\d:\d|\0| (and|to|on|-|&)$", phrase):
            try:
                parse_repeat(opening + phrase, now)
            except InvalidInput:
                continue
            return end
    return 0
