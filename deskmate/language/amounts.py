"""Marks and weights as people write them: "17/20", "85%", "15% together", "20%, best 9 of 11"."""

import re
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.language.words import with_digits
from deskmate.tasks.task import MAX_ITEMS, MAX_MARK, MAX_POINTS, show_points
from deskmate.text import fold, shorten

_NUMBER = r"\d{1,6}(?:[.,]\d{1,12})?"
_POINTS = r"(?:points?|pts?|marks)"
_PERCENT = re.compile(rf"({_NUMBER}) ?(?:%|percent|per cent)?")
_MARK_OUT_OF = re.compile(rf"({_NUMBER}) ?(?:/|out of|of) ?({_NUMBER})(?: {_POINTS})?")
_TOGETHER = r"\b(?:all )?(?:together|altogether|combined|(?:in )?total|in all|overall|between them)\b"
_PARTS_OF_A_WORTH = {
    "best": r"\b(?:best|top) (\d{1,3}) (?:out )?of (\d{1,3})\b(?: count)?",
    "drop": r"\bdrop\w* (?:the )?(?:(\d{1,3})(?: lowest)?|lowest(?: (\d{1,3}))?)"
    r"|(?:(\d{1,3}) )?lowest (?:(\d{1,3}) )?dropped",
    "item_count": r"\b(\d{1,3}) (?:items?|times)\b",
    "points": rf"((?:\d{{1,3}},)?{_NUMBER}) ?{_POINTS}\b",
    "bonus": r"\b(?:extra[ -]credit|bonus)\b",
    "together": _TOGETHER,
}


def parse_mark(value: float | str, points: float | None = None) -> float:
    """Return a mark in percent. A bare number is one already, unless the task has `points` that it could be out of."""
    text = fold(str(value))
    if points and (bare := re.fullmatch(rf"({_NUMBER}) ?({_POINTS})?", text)):
        number = _number(bare[1])
        if bare[2] or number <= points <= 100 or 100 < number <= points:
            text = f"{bare[1]}/{points:f}"
        elif number <= 1.2 * points and points != 100:
            raise InvalidInput(
                f"The mark {bare[1]} could be a percentage, or out of {show_points(points)}. "
                f'Write "{bare[1]}%" or "{bare[1]}/{points:g}".'
            )
    mark = _percent(text)
    if mark is None or mark > MAX_MARK:
        raise InvalidInput(
            f'The mark "{shorten(str(value), 30)}" is unclear. Give points or a percentage, as in "17/20" or "85%". '
            "What a letter is worth differs from course to course."
        )
    return mark


def is_together(weight: float | str) -> bool:
    """Whether a weight is to be shared among several tasks."""
    return bool(re.search(_TOGETHER, fold(str(weight))))


def parse_worth(value: float | str) -> dict[str, Any]:
    """Return the fields that a weight's words give, and whether they say "together"."""
    rest, worth = with_digits(re.sub(r"[;()]|,(?!\d)", " ", fold(str(value))[:200])), dict[str, Any]()
    for name, pattern in _PARTS_OF_A_WORTH.items():
        if not (found := re.search(pattern, rest)):
            continue
        rest, numbers = rest.replace(found[0], " ", 1), [each for each in found.groups() if each]
        if name == "best" and 0 < int(numbers[0]) <= int(numbers[1]):
            worth |= {"item_count": parse_count(numbers[1]), "drop_lowest": int(numbers[1]) - int(numbers[0])}
        elif name == "best":
            rest = found[0]
        elif name == "drop":
            worth["drop_lowest"] = parse_count(numbers[0] if numbers else 1)
        elif name == "item_count":
            worth[name] = parse_count(numbers[0], is_positive=True)
        else:
            worth[name] = parse_points(numbers[0]) if name == "points" else True
    is_each = "each" in rest.split()
    rest = " ".join(word for word in rest.split() if word not in ("each", "worth", "and", "with", "as"))
    weight = _percent(rest)
    if (weight is None and (rest or not worth)) or (weight or 0) > 100:
        raise InvalidInput(
            f'The weight "{shorten(str(value), 40)}" is unclear. Give a share of the grade from 0 to 100, as in "15%" '
            'or "15% together", or "50 points". Add "best 9 of 11", "drop lowest 2" or "extra credit" if need be. '
            "No other rule can be kept."
        )
    worth |= {} if weight is None else {"weight": weight}
    return _of_them_all(worth) if is_each and worth.keys() & {"item_count", "drop_lowest"} else worth


def _of_them_all(each: dict[str, Any]) -> dict[str, Any]:
    """A category holds what its items are worth together: "10 points each, best 4 of 5" is 40 points."""
    counting = each.get("item_count", 0) - each.get("drop_lowest", 0)
    if counting <= 0:
        raise InvalidInput('With "each", say how many there are, as in "10 points each, best 4 of 5".')
    if each.get("weight", 0) * counting > 100:
        raise InvalidInput(f"{counting} items of {each['weight']:g}% each are over 100%. Correct the weight.")
    return each | {name: round(each[name] * counting, 6) for name in each.keys() & {"weight", "points"}}


def parse_points(value: float | str) -> float:
    """Return what a task is out of."""
    found = re.fullmatch(rf"({_NUMBER})(?: ?{_POINTS})?", re.sub(r",(?=\d{3}\b)", "", fold(str(value))))
    if not found or not 0 < _number(found[1]) <= MAX_POINTS:
        raise InvalidInput(f'"{shorten(str(value), 30)}" is not a number of points. Give one up to {MAX_POINTS:,}.')
    return _number(found[1])


def parse_count(value: float | str, is_positive: bool = False) -> int:
    """Return how many items a category has, or drops."""
    text = with_digits(fold(str(value)))
    if not (re.fullmatch("[0-9]{1,3}", text) and is_positive <= int(text) <= MAX_ITEMS):
        raise InvalidInput(f'"{shorten(text, 30)}" is not a number of items. Give a whole one, up to {MAX_ITEMS}.')
    return int(text)


def _percent(text: str) -> float | None:
    if percent := _PERCENT.fullmatch(text):
        return _number(percent[1])
    if (fraction := _MARK_OUT_OF.fullmatch(text)) and _number(fraction[2]):
        return round(100 * _number(fraction[1]) / _number(fraction[2]), 6)
    return None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
