"""A span of one day as people write it: "9 to 3", "4-9pm", "22:00-06:00"."""

import re

from deskmate.errors import InvalidInput
from deskmate.study.language.words import with_digits
from deskmate.text import fold

DAY = 24 * 60

Span = tuple[int, int]
"""A start and an end, in minutes."""

CLOCK = r"(\d\d?)(?:[:.h](\d\d))? ?(?:([ap])m?\b)?"
CLOCKS = rf"{CLOCK} ?(?:-|to|until|till) ?{CLOCK}"


def with_plain_clocks(text: str) -> str:
    """Return text in lower case, with its times spelt as CLOCKS expects them."""
    text = with_digits(re.sub(r"\b(\d{0,2}[ap])\.m\b\.?", r"\1m", fold(text)))
    text = re.sub("[–—]", "-", text).replace("weeknight", "weekday evening")
    text = re.sub(r"\b(?:12 )?midnight", "12am", re.sub(r"\b(?:12 )?(?:noon|midday)", "12pm", text))
    text = re.sub(r"\btil\b", "till", text)
    return re.sub(r"\bbetween (\S{1,10}(?: [ap]m)?) and ", r"\1 to ", text)


def read_span(text: str, part_of_day: str = "") -> Span:
    """Return the shortest span that two clocks can mean. It may run past midnight."""
    clocks = re.findall(CLOCK, text)
    if any(int(hour) > 24 or int(minute or 0) > 59 for hour, minute, _ in clocks):
        raise InvalidInput("a time does not exist")
    starts, ends = (_readings(*clock) for clock in clocks)
    if not any(half for _, _, half in clocks) and len(starts) != len(ends):  # One end is on the 24-hour clock.
        starts, ends = ([int(hour) % 24 * 60 + int(minute or 0)] for hour, minute, _ in clocks)
    spans = sorted(((start, start + ((end - start) % DAY or DAY)) for start in starts for end in ends), key=_length)
    spans = [span for span in spans if _length(span) == _length(spans[0])]
    if len(spans) == 1:
        return spans[0]
    early, late = spans  # The same hours before and after noon.
    if part_of_day:
        return early if part_of_day == "morning" else late
    if early[0] < 7 * 60:
        return late
    if early[1] < 12 * 60 and not all(minute for _, minute, _ in clocks):
        raise InvalidInput(f"{text.strip()} could be am or pm")
    return early


def show_span(start: int, end: int) -> str:
    """Write "09:00-15:00". An end after midnight is the time on the next day."""
    return "-".join(f"{each // 60 if each <= DAY else each // 60 - 24:02}:{each % 60:02}" for each in (start, end))


def _readings(hour: str, minute: str, half: str) -> list[int]:
    if int(hour) > 12 or (hour.startswith("0") and not half):
        return [int(hour) % 24 * 60 + int(minute or 0)]
    morning = int(hour) % 12 * 60 + int(minute or 0)
    return {"a": [morning], "p": [morning + 720], "": [morning, morning + 720]}[half]


def _length(span: Span) -> int:
    return span[1] - span[0]
