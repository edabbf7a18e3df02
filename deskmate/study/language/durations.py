"""Lengths of time as people write them: "90 minutes", "1h30", "an hour and a half", "1,5 h"."""

import re
import sys

from deskmate.errors import InvalidInput
from deskmate.study.language.words import CARDINAL_WORD, with_digits
from deskmate.study.task import MAX_HOURS
from deskmate.text import fold, shorten

_DIGITS = r"(?:\d+ ?[½¼¾]|(?:\d+ )?[13]/[24]|\d+(?:\.\d+|,\d\d?)?|\.\d+|[½¼¾])"
_AMOUNT = rf"(?:{_DIGITS}|{CARDINAL_WORD}|(?:an?|(?:a )?couple(?: of)?)(?= ))"
_HOURS = r"[ -]?(?:hours?|hrs?|h)(?![a-z])"
_MINUTES = r"[ -]?(?:minutes?|mins?|m)(?![a-z])"
_FRACTION = r"(?:(?:a )?half(?: of)?(?: an)?|(?:a |three )?quarters?(?: of an)?)"
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}

DURATION = (
    rf"(?:(?P<fraction>{_FRACTION})[ -]hour"
    rf"|(?P<hours>{_AMOUNT})(?P<half> and a half)?{_HOURS}"
    rf"(?:(?P<late_half> and a half)|(?P<joined>[0-5]\d)(?:{_MINUTES})?|(?: and)? ?(?P<extra>{_AMOUNT}){_MINUTES})?"
    rf"|(?P<minutes>{_AMOUNT}){_MINUTES})"
)


def parse_hours(value: float | str, any_size: bool = False) -> float:
    """Return a duration in hours. A bare number is hours already. With `any_size`, there is no upper limit."""
    hours = (
        _read(fold(re.sub("([½¼¾])", r" \1", value)).replace("⁄", "/").rstrip(".")) if isinstance(value, str) else value
    )
    most = sys.float_info.max if any_size else MAX_HOURS
    if not 0 <= hours <= most:
        raise InvalidInput(
            f"Hours must be a number from 0 to {MAX_HOURS}, not {shorten(str(value), 30)}. "
            "How long does it really take?"
        )
    return round(float(hours), 4)


def _read(text: str) -> float:
    text = re.sub(r"^(about|around|roughly|approx\.?|~) ?", "", text)
    if text.startswith("-") and text[1:2].isdigit():
        return -1
    if re.fullmatch(rf"{_DIGITS}|{CARDINAL_WORD}", text):
        return _amount(text)
    if re.fullmatch(r"\d(\.\d+)?e[+-]?\d\d?", text):  # A spreadsheet's scientific format.
        return float(text)
    if clock := re.fullmatch(r"(\d{1,3}):([0-5]\d)(?::00)?(?: ?h)?", text):
        return int(clock[1]) + int(clock[2]) / 60
    match = re.fullmatch(DURATION, text)
    if not match:
        raise InvalidInput(
            f'"{shorten(text, 40)}" is not a length of time. Give one amount, such as 2, "90 minutes" or "1h30".'
        )
    if fraction := match["fraction"]:
        return 0.5 if "half" in fraction else 0.75 if "three" in fraction else 0.25
    minutes = _amount(match["minutes"] or match["joined"] or match["extra"] or "0")
    return _amount(match["hours"] or "0") + (0.5 if match["half"] or match["late_half"] else 0) + minutes / 60


def _amount(text: str) -> float:
    if "couple" in text:
        return 2
    if text in ("a", "an"):
        return 1
    for sign, part in _FRACTIONS.items():
        if text.endswith(sign):
            return float(text.removesuffix(sign) or 0) + part
    return float(with_digits(text).removesuffix("th").replace(",", "."))
