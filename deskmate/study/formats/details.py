"""The columns of a tracker that say more about a task: its weight, mark, start, kind and slot."""

import re
from collections.abc import Sequence
from datetime import datetime

from deskmate.study.formats import titles
from deskmate.study.formats.columns import Header
from deskmate.study.formats.found import Found
from deskmate.study.language.clock import is_only_a_time
from deskmate.study.language.durations import DURATION
from deskmate.study.task import Due, due_instant
from deskmate.text import fold, shorten

Cells = dict[str, str]
"""A row's text by field, without the cells that say nothing."""

_NUMBER = re.compile(r"(?:\d{0,6}[.,]\d{1,20}|\d{1,6})(?:[eE][+-]0?\d)?")
_OUT_OF = re.compile(r"(?:/|out of) ?(\d{1,4})\b")
_SURE_CLOCK = re.compile(r"(?<![\d:])(?:0?[7-9]|[12]\d):\d\d|\d ?[ap]\.?m\b|noon|midnight|\b(?:1\d|2[0-3])h\d\d")
_OWN_CLOCK = re.compile(r"(?<![\d:])(?!0?0:00)\d\d?:\d\d|\d ?[ap]\.?m\b|noon|midnight")
_WHICH_TIME = "Say what the column holds with --column time=HEADING or --column hours=HEADING"
_LARGEST_SHARE = {"weight": 1, "mark": 1.2}


def to_percent(found: Found, header: Header, rows: Sequence[tuple[str, Cells]]) -> None:
    """Rewrite bare numbers as the weights and marks that they stand for, judging by the whole column."""
    if header.is_deskmates:
        return
    if "mark" in header.columns:
        _join_points(found, header, rows)
    for name, largest in _LARGEST_SHARE.items():
        bare = [cells for _, cells in rows if _NUMBER.fullmatch(cells.get(name, ""))]
        numbers = [float(cells[name].replace(",", ".")) for cells in bare]
        # A spreadsheet shows 15% and stores 0.15. But many small tasks can each weigh 1%.
        are_shares = 0 < max(numbers, default=0) <= largest and (name == "mark" or 0 < sum(numbers) != len(numbers))
        if are_shares:
            heading = shorten(header.names[header.columns[name]], 30)
            found.remarks.append(f'In "{heading}", {max(numbers):g} is read as {100 * max(numbers):g}%')
        for cells, number in zip(bare, numbers, strict=True):
            cells[name] = f"{round(100 * number if are_shares else number, 6):.12g}%"


def is_exam(cells: Cells) -> bool:
    """Whether the row's type is an exam. A quiz is most often a deadline, unless it has a slot."""
    kind = cells.get("kind", "")
    if "ends" in cells and titles.is_exam(kind or cells["title"]):
        return True
    return titles.is_exam(kind) and "quiz" not in fold(kind)


def take_time_of_exam(cells: Cells) -> None:
    """In an exam timetable, "Start" is the time of day at which the exam is sat."""
    if is_exam(cells) and "time" not in cells and is_only_a_time(fold(cells.get("start", ""))):
        cells["time"] = cells.pop("start")


def sort_out_times(found: Found, header: Header, rows: Sequence[tuple[str, Cells]]) -> None:
    """A column that is called just "Time" may hold times of day or estimates. Its cells tell which."""
    heading = header.names[header.columns["time"]]
    unit = re.search(r"\b(?:min(?:ute)?s?|h(?:ou)?rs?)\b", fold(heading))
    has_clocks = not unit and any(_SURE_CLOCK.search(fold(cells.get("time", ""))) for _, cells in rows)
    for where, cells in rows:
        if not (text := fold(cells.pop("time", ""))):
            continue
        length = f"{text} {unit[0]}" if unit and _NUMBER.fullmatch(text) else text
        begins = re.split(r" ?[-–] ?| to ", text)[0]
        is_slot = begins != text and bool(_SURE_CLOCK.search(text))
        if has_clocks and (is_slot or is_only_a_time(text)) and "due" in cells:
            if not _OWN_CLOCK.search(fold(cells["due"])):
                cells["time"] = text
            if is_slot and not titles.is_exam(cells["title"]):  # The hours of a class make no exam.
                cells.setdefault("kind", "task")
        elif re.fullmatch(DURATION, length) and "hours" not in cells:
            cells["hours"] = length
        else:
            found.remark(where, f'a time that is not used, "{shorten(text, 20)}". {_WHICH_TIME}')


def is_placeholder(mark: str, due: Due | None, now: datetime) -> bool:
    """Whether a mark is the zero that a formula shows for work to come. Taken as a mark, it would close the task."""
    is_zero = re.fullmatch(r"0(?:[.,]0{1,9})? ?(?:%|/ ?[\d.,]{1,20})?", mark)
    return bool(is_zero) and (due is None or due_instant(due, now.tzinfo) > now)


def _in_digits(text: str) -> str:
    """Write a number with no exponent and few decimals. Other text stays as it is."""
    return f"{round(float(text.replace(',', '.')), 6):.12g}" if _NUMBER.fullmatch(text) else text


def _join_points(found: Found, header: Header, rows: Sequence[tuple[str, Cells]]) -> None:
    heading = fold(header.names[header.columns["mark"]])
    if "%" in heading or "percent" in heading:
        return
    in_heading = _OUT_OF.search(heading)
    for where, cells in rows:
        if not _NUMBER.fullmatch(cells.get("mark", "")):
            continue
        if out_of := cells.get("out_of") or (in_heading and in_heading[1]):
            cells["mark"] = f"{_in_digits(cells['mark'])}/{_in_digits(out_of.lstrip('/ '))}"
        elif "out_of" in header.columns:
            found.remark(where, f'no mark: it does not say what "{cells.pop("mark")}" is out of')
