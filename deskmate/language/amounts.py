"""Marks and weights as people write them: "17/20", "85%", "15% together"."""

import re

from deskmate.errors import InvalidInput
from deskmate.tasks.task import MAX_MARK
from deskmate.text import fold, shorten

_NUMBER = r"\d{1,6}(?:[.,]\d{1,12})?"
_PERCENT = re.compile(rf"({_NUMBER}) ?(?:%|percent|per cent)?")
_MARK_OUT_OF = re.compile(rf"({_NUMBER}) ?(?:/|out of|of) ?({_NUMBER})(?: (?:points|marks|pts))?")
_TOGETHER = re.compile(r",? (?:all )?(?:together|altogether|combined|(?:in )?total|in all|overall|between them)$")


def parse_mark(value: float | str) -> float:
    """Return a mark in percent. A bare number is one already."""
    mark = _percent(value)
    if mark is None or mark > MAX_MARK:
        raise InvalidInput(
            f'The mark "{shorten(str(value), 30)}" is unclear. Give points or a percentage, as in "17/20" or "85%". '
            "What a letter is worth differs from course to course."
        )
    return mark


def is_together(weight: float | str) -> bool:
    """Whether a weight is to be shared among several tasks."""
    return bool(_TOGETHER.search(fold(str(weight))))


def parse_weight(value: float | str, tasks: int = 1) -> float:
    """Return each task's share of the grade, in percent. "15% together" is shared evenly among the tasks."""
    text, together = _TOGETHER.subn("", fold(str(value)))
    weight = _percent(text.removesuffix(" each"))
    if weight is None or weight > 100:
        raise InvalidInput(
            f'The weight "{shorten(str(value), 30)}" is unclear. Give a share of the grade from 0 to 100, '
            'as in "15%" or "15% together".'
        )
    return round(weight / tasks, 6) if together else weight


def _percent(value: float | str) -> float | None:
    text = fold(str(value))
    if percent := _PERCENT.fullmatch(text):
        return _number(percent[1])
    if (fraction := _MARK_OUT_OF.fullmatch(text)) and _number(fraction[2]):
        return round(100 * _number(fraction[1]) / _number(fraction[2]), 6)
    return None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
