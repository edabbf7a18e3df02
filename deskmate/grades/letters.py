"""A course's letter scale, and the grade that the student aims at. Both are rows of the home's database."""

import re
from collections.abc import Mapping
from typing import Any

from deskmate.desk import Desk
from deskmate.desk.rows import save_rows
from deskmate.errors import InvalidInput
from deskmate.tasks.courses import Names, course_names
from deskmate.tasks.task import MAX_MARK
from deskmate.text import first, fold, one_line, shorten

SCALE = "letter_scale"
TARGET = "grade_target"
MAX_LENGTH = 1_000

Scale = dict[str, float]
"""The lowest grade that gets each letter, the best first. It is in percent or in points."""

_NUMBER = r"\d{1,6}(?:\.\d{1,4})?"
_BOUNDS = rf"(?P<one>{_NUMBER}) ?%?(?: ?(?:-|to) ?<? ?(?P<other>{_NUMBER}) ?%?)?(?: ?(?:points|pts))?"
_AND_UP = r"(?: ?(?:\+|(?:and|or) (?:above|up|higher|more)))?"
_LETTER = r"(?P<letter>[^\W\d][^\d:=<>≥]{0,24}?|\d[.:]\d)"
_STEPS = (
    rf"{_LETTER} ?(?:[:=]| -)? ?(?:>=?|[≥<]|from )? ?{_BOUNDS}{_AND_UP}",
    rf"(?:>=?|≥)? ?{_BOUNDS}{_AND_UP} ?(?:[:=]|- )? ?{_LETTER}",
)
_BELOW = re.compile(r"<|\b(?:below|under|less than)\b", re.I)


def parse_scale(text: str) -> Scale:
    """Read "A 93, A- 90, B+ 87", "A: 93-100%; A-: 90-92%" or "93-100 A", with one letter to a part or a line."""
    scale, below = {}, None
    parts = re.split(r"[,;|\n]", re.sub("[–—−]", "-", text[:MAX_LENGTH]))
    for part in filter(None, map(one_line, parts)):
        is_the_lowest = _BELOW.search(part) and len(re.findall(_NUMBER, part)) == 1
        bare = one_line(_BELOW.sub(" ", part)) if is_the_lowest else part
        step = next(filter(None, (re.fullmatch(each, bare, re.I) for each in _STEPS)), None)
        if not step or len(text) > MAX_LENGTH:
            raise _unclear(f'"{shorten(part, 40)}" is not one letter with its lowest grade')
        letter, bounds = step["letter"].strip(), (float(each) for each in (step["one"], step["other"]) if each)
        scale[letter.upper() if len(letter) <= 2 else letter] = 0 if is_the_lowest else min(bounds)
        below = min(bounds) if is_the_lowest else below
    if below is not None and below + 1 < min(filter(None, scale.values()), default=0):
        raise _unclear(f"no letter begins at {below:g}")
    if not scale or len(set(scale.values())) < len(scale):
        raise _unclear("each letter needs a lowest grade of its own")
    if re.search(r"\b(points|pts)\b", text, re.I) and not _is_in_points(scale):
        raise _unclear("those points look like percentages, so give each letter's percentage")
    return dict(sorted(scale.items(), key=lambda step: -step[1]))


def _unclear(reason: str) -> InvalidInput:
    return InvalidInput(f'The letter scale is unclear: {reason}. Write it like "A 93, A- 90, B+ 87".')


def show_scale(scale: Scale) -> str:
    """Write a scale so that `parse_scale` reads it back."""
    return ", ".join(f"{letter} {lowest:g}" for letter, lowest in scale.items())


def _is_in_points(scale: Scale) -> bool:
    """No course gives its best letter for less than 50%, or asks for more than 110%."""
    return not 50 <= max(scale.values(), default=100) <= 110


def in_percent(scale: Scale, points: float | None) -> Scale:
    """Return a scale in percent. One in points is of no use unless the course has so many, and at most twice that."""
    if not _is_in_points(scale):
        return scale
    if not points or not points / 2 <= max(scale.values()) <= points:
        return {}
    return {letter: 100 * lowest / points for letter, lowest in scale.items()}


def letter_for(grade: float, scale: Scale) -> str:
    """Return the letter of a grade in percent. Nothing is rounded up, and a grade below them all has none."""
    return next((letter for letter, lowest in scale.items() if grade >= lowest - 1e-4), "")


def parse_target(text: str, scale: Scale, points: float | None = None) -> tuple[float, str]:
    """Return a target in percent, and its letter if it was given as one."""
    words = re.sub(r"^an? ", "", fold(text)).replace(" minus", "-").replace(" plus", "+").replace("−", "-")
    if letter := next((letter for letter in scale if fold(letter) == words), None):
        return scale[letter], letter
    if number := re.fullmatch(r"(\d{1,6}(?:[.,]\d{1,6})?) ?(%|percent|points|pts)?", words):
        value, unit = float(number[1].replace(",", ".")), number[2]
        if unit in ("points", "pts") and points:
            return 100 * value / points, ""
        is_another_kind = unit in ("points", "pts") or (not unit and 0 < value <= 10)  # As 3.5 and 1.3 are.
        if value <= MAX_MARK and not is_another_kind:
            return value, ""
    letters = f", or one of {', '.join(scale)}" if scale else ". For a letter, the course needs its letter scale first"
    raise InvalidInput(f'The target "{shorten(text, 30)}" is unclear. Give a percentage, as in 80{letters}.')


def by_course(rows: Mapping[str, Any], names: Names) -> dict[str, Any]:
    """Return rows by their course's key. They are stored under its name, and so follow a rename."""
    earlier_first = sorted(rows, key=lambda course: names.name(course) == course)
    return {names.key(course): rows[course] for course in earlier_first}


def scales(desk: Desk) -> dict[str, Scale]:
    """Return the scale of each course that has one, by its key."""
    return by_course({course: dict(steps) for course, steps in desk.database.rows(SCALE).items()}, course_names(desk))


def targets(desk: Desk) -> dict[str, str]:
    """Return each target that is remembered, as it was typed, by its course's key."""
    return by_course(desk.database.rows(TARGET), course_names(desk))


def save_scale(desk: Desk, course: str, text: str) -> str:
    """Give a course a scale, or take it away with "none"."""
    scale = {} if fold(text) == "none" else parse_scale(text)
    with desk.lock():
        names = course_names(desk)
        before = scales(desk).get(names.key(course), {})
        if scale == before:
            return desk.remark([f"That is the letter scale of {course} already."]).strip()
        rows = {name: row for name, row in desk.database.rows(SCALE).items() if names.key(name) != names.key(course)}
        rows |= {course: list(scale.items())} if scale else {}
        remark = f": {show_scale(scale) or 'none'}" + (f" (was {show_scale(before)})" if before else "")
        return save_rows(desk, {SCALE: rows}, f"the letter scale of {course}", remark)


def remember_target(desk: Desk, course: str, text: str | None) -> None:
    """Keep a target, or forget it. Asking is no change, so `undo` still takes back the turn before."""
    names = course_names(desk)
    with desk.lock(), desk.database.transaction():
        for name in desk.database.rows(TARGET):
            if names.key(name) == names.key(course):
                desk.database.put(TARGET, name, None)
        desk.database.put(TARGET, course, text)


def for_export(desk: Desk) -> dict[str, dict[str, str]]:
    """Return the "scale" and the "target" of each course that has either, by its name."""
    names = course_names(desk)
    stored = (*desk.database.rows(SCALE), *desk.database.rows(TARGET))
    courses = {names.key(course): names.name(course) or course for course in stored}
    texts = {"scale": {key: show_scale(scale) for key, scale in scales(desk).items()}, "target": targets(desk)}
    return {name: {what: each[key] for what, each in texts.items() if key in each} for key, name in courses.items()}


def take_from_export(desk: Desk, courses: Mapping[str, Mapping[str, str]]) -> str:
    """Store what `for_export` gave, as part of the turn. A course keeps the scale or the target that it has."""
    if not courses:
        return ""
    with desk.lock():
        names, new, remarks = course_names(desk), {}, []
        rows = {kind: desk.database.rows(kind) for kind in (SCALE, TARGET)}
        for course, given in courses.items():
            for kind, text in ((SCALE, given.get("scale")), (TARGET, given.get("target"))):
                if not text or names.key(course) in by_course(rows[kind], names):
                    continue
                try:
                    rows[kind][course] = list(parse_scale(text).items()) if kind == SCALE else shorten(text, 40)
                    new[course] = shorten(course, 40)
                except InvalidInput as error:
                    remarks.append(f"{shorten(course, 40)} gets no scale. {error.problem}")
        what = f"the letter scale or target of {', '.join(first(list(new.values()), 10))}"
        return desk.remark(remarks) + (save_rows(desk, rows, what, "") if new else "")
