"""Finds the time of day in a deadline such as "friday at 5pm"."""

import re
from datetime import time

from deskmate.errors import InvalidInput

_LEAD = r"(?:\b(?:at|by|before|around|about|until|till) |@ ?)"
_PART_OF_DAY = re.compile(r"\b(?:(?:in|at) )?(?:the |(this) )?(morning|afternoon|evening|night|tonight)\b")
_END_OF_DAY = re.compile(r"\b(?:at )?(?:the )?(?:eod|end of (?:the )?day)\b")
_NAMED = re.compile(rf"{_LEAD}?\b(?:12(?::00)? )?(noon|midday|midnight)\b")
_CLOCKS = (
    rf"{_LEAD}?(?<![\d/.:])(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::\d\d)?)? ?(?P<half>[ap])m?\b",
    rf"{_LEAD}?(?<![\d/.:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?: ?h)?\b",
    rf"{_LEAD}?\b(?P<hour>1\d|2[0-3])h(?P<minute>\d\d)\b",
    rf"{_LEAD}?\b(?P<hour>\d\d?) ?o'?clock\b",
    r"(?:\bat |@ ?)(?P<hour>\d\d?)(?:[.h](?P<minute>\d\d))?(?![\w/.-])",
)


def split_time(text: str) -> tuple[str, time | None]:
    """Return the rest of a lower-case phrase, and the time that it names."""
    text = _END_OF_DAY.sub(" ", text)
    text = re.sub(r"^(?=\d\d?(\.\d\d)? (tonight|this (morning|afternoon|evening)))", "at ", text)
    part_of_day = ""
    if found := _PART_OF_DAY.search(text):
        part_of_day = found[2]
        text = text.replace(found[0], " today " if found[1] or part_of_day == "tonight" else " ")
    if named := _NAMED.search(text):
        # "Friday at midnight" is the end of Friday to everyone who sets a deadline.
        return text.replace(named[0], " "), time(23, 59) if named[1] == "midnight" else time(12)
    for pattern in _CLOCKS:
        if clock := re.search(pattern, text):
            return f"{text[: clock.start()]} {text[clock.end() :]}", _time(clock.groupdict(), part_of_day)
    return text, time(9) if part_of_day == "morning" else None


def is_only_a_time(text: str) -> bool:
    """Whether a lower-case phrase, such as "3pm", names a time and no day."""
    try:
        rest, clock = split_time(text)
    except InvalidInput:
        return False
    return clock is not None and not rest.strip()


def _time(clock: dict[str, str], part_of_day: str) -> time:
    hour, minute = int(clock["hour"]), int(clock.get("minute") or 0)
    half = clock.get("half") or {"": "", "morning": "a"}.get(part_of_day, "p")
    if hour > 23 or minute > 59 or (hour > 12 and half == "a"):
        raise InvalidInput("that time does not exist")
    if hour > 12 or (clock["hour"].startswith("0") and not half):
        return time(hour, minute)
    if "night" in part_of_day and (half == "a" or hour == 12 or hour < 5):
        raise InvalidInput("a time after midnight falls on the next day, so name that day")
    if not half:
        if 7 <= hour <= 11 and not clock.get("minute"):
            raise InvalidInput(f"it could be {hour} am or {hour} pm")
        # Nothing is handed in at 5 in the morning, or a minute before noon.
        half = "p" if hour <= 6 or hour == 12 or (hour, minute) == (11, 59) else "a"
    return time(hour % 12 + (12 if half == "p" else 0), minute)
