"""Reads the numbers whose meaning only the whole column shows: marks, weights, and what stands under "Time"."""

import re
from collections.abc import Mapping, Sequence

from deskmate.advice import Advice
from deskmate.imports import titles
from deskmate.imports.cell_dates import is_a_time
from deskmate.imports.cells import Column, is_a_length
from deskmate.imports.found import Found
from deskmate.imports.records import Record
from deskmate.text import fold, shorten

_NUMBER = re.compile(r"(?:\d{0,6}[.,]\d{1,20}|\d{1,6})(?:[eE][+-]0?\d)?")
_OUT_OF = re.compile(r"(?:/|out of) ?(\d{1,4})\b")
_SURE_CLOCK = re.compile(r"(?<![\d:])(?:0?[7-9]|[12]\d):\d\d|\d ?[ap]\.?m\b|noon|midnight|\b(?:1\d|2[0-3])h\d\d")
_OWN_CLOCK = re.compile(r"(?<![\d:])(?!0?0:00)\d\d?:\d\d|\d ?[ap]\.?m\b|noon|midnight")
_LARGEST_SHARE = {"weight": 1, "mark": 1.2}


def to_percent(found: Found, columns: Mapping[str, Column], rows: Sequence[Record]) -> None:
    """Rewrite bare numbers as the weights and marks that they stand for, judging by the whole column."""
    if "mark" in columns:
        _join_points(found, columns, rows)
    for name, largest in _LARGEST_SHARE.items():
        bare = [cells for _, cells, _ in rows if _NUMBER.fullmatch(cells.get(name, ""))]
        numbers = [float(cells[name].replace(",", ".")) for cells in bare]
        # A spreadsheet shows 15% and stores 0.15. But many small tasks can each weigh 1%.
        are_shares = 0 < max(numbers, default=0) <= largest and (name == "mark" or 0 < sum(numbers) != len(numbers))
        if are_shares:
            heading = shorten(columns[name].name, 30)
            found.remarks.append(f'In "{heading}", {max(numbers):g} is read as {100 * max(numbers):g}%')
        for cells, number in zip(bare, numbers, strict=True):
            cells[name] = f"{round(100 * number if are_shares else number, 6):.12g}%"


def _join_points(found: Found, columns: Mapping[str, Column], rows: Sequence[Record]) -> None:
    heading = fold(columns["mark"].name)
    if "%" in heading or "percent" in heading:
        return
    in_heading = _OUT_OF.search(heading)
    for where, cells, _ in rows:
        if not _NUMBER.fullmatch(cells.get("mark", "")):
            continue
        if out_of := cells.get("out_of") or (in_heading and in_heading[1]):
            cells["mark"] = f"{_in_digits(cells['mark'])}/{_in_digits(out_of.lstrip('/ '))}"
        elif "out_of" in columns:
            found.remark(where, f'no mark: it does not say what "{cells.pop("mark")}" is out of')


def _in_digits(text: str) -> str:
    """Write a number with no exponent and few decimals. Other text stays as it is."""
    return f"{round(float(text.replace(',', '.')), 6):.12g}" if _NUMBER.fullmatch(text) else text


def sort_out_times(found: Found, columns: Mapping[str, Column], rows: Sequence[Record]) -> None:
    """A column that is called just "Time" may hold times of day or estimates. Its cells tell which."""
    heading = columns["time"].name
    unit = re.search(r"\b(?:min(?:ute)?s?|h(?:ou)?rs?)\b", fold(heading))
    has_clocks = not unit and any(_SURE_CLOCK.search(fold(cells.get("time", ""))) for _, cells, _ in rows)
    for where, cells, _ in rows:
        if not (text := fold(cells.pop("time", ""))):
            continue
        length = f"{text} {unit[0]}" if unit and _NUMBER.fullmatch(text) else text
        begins = re.split(r" ?[-–] ?| to ", text)[0]
        is_slot = begins != text and bool(_SURE_CLOCK.search(text))
        if has_clocks and (is_slot or is_a_time(text)) and "due" in cells:
            if not _OWN_CLOCK.search(fold(cells["due"])):
                cells["time"] = text
            if is_slot and not titles.is_exam(cells["title"]):  # The hours of a class make no exam.
                cells.setdefault("kind", "task")
        elif is_a_length(length) and "hours" not in cells:
            cells["hours"] = length
        else:
            gap = f'a time that is not used, "{shorten(text, 20)}". It may be a time of day, or hours of work'
            found.remark(where, gap, Advice("name column", "time"), Advice("name column", "hours"))
