"""Turns the cells of a list's rows into tasks, whatever the list was written in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.imports import titles
from deskmate.imports.cell_dates import CLOCK, NUMERIC_DATE, date_order, in_zone, is_a_time, written
from deskmate.imports.cells import PRIORITIES, Column, is_a_length, says_done, says_nothing, says_open
from deskmate.imports.found import LOOK_BACK_DAYS, Found
from deskmate.language.deadlines import DateOrder, parse_deadline, parse_when
from deskmate.language.lengths import parse_hours
from deskmate.language.quick_add import read_quick_add
from deskmate.tasks.task import Due, due_day, due_from_json, due_instant
from deskmate.text import first, fold, shorten

_AS_WRITTEN: tuple[str, ...] = ("title", "hours", "course", "notes", "repeat", "place", "link", "weight", "mark")
_AS_WRITTEN += ("drop_lowest", "item_count")
_NUMBER = re.compile(r"(?:\d{0,6}[.,]\d{1,20}|\d{1,6})(?:[eE][+-]0?\d)?")
_OUT_OF = re.compile(r"(?:/|out of) ?(\d{1,4})\b")
_SURE_CLOCK = re.compile(r"(?<![\d:])(?:0?[7-9]|[12]\d):\d\d|\d ?[ap]\.?m\b|noon|midnight|\b(?:1\d|2[0-3])h\d\d")
_OWN_CLOCK = re.compile(r"(?<![\d:])(?!0?0:00)\d\d?:\d\d|\d ?[ap]\.?m\b|noon|midnight")
_LARGEST_SHARE = {"weight": 1, "mark": 1.2}

Cells = dict[str, str]
"""A row's text by field."""


class Record(NamedTuple):
    """One task, still in the list's own words."""

    where: str
    cells: Cells
    row: Sequence[str] = ()
    """All of its row, used or not."""


def tidy(found: Found, record: Record) -> None:
    """Leave only the cells that say something, and under "said" the deadline as it was written."""
    cells = record.cells
    for gap in _gaps(cells):
        found.remark(record.where, gap)
    said = cells.get("said", f"{cells.get('due', '')} {cells.get('time', '')}")
    for name in [name for name, text in cells.items() if name != "title" and says_nothing(text)]:
        del cells[name]
    cells["said"] = said


def add_records(
    found: Found, records: Sequence[Record], order: DateOrder | None, now: datetime, dates_are_typed: bool = False
) -> None:
    """Add each as a task, or note why it cannot be one."""
    for record in records:
        tidy(found, record)
        _take_apart(found, record.where, record.cells, now)
    _name_unknown_values(found, records, now)
    has_empty_marks = any("mark" not in record.cells for record in records)  # Then a zero was typed.
    order, start_order = (order, order) if order else _date_orders(records)
    for where, cells, row in records:
        start_said = f"{cells['start']} {start_order}" if "start" in cells else ""
        try:
            words = _words(cells, order, now)
        except InvalidInput as error:
            if not dates_are_typed:
                found.skip(where, f"{shorten(cells['title'], 40)}: {str(error).partition('. ')[0]}".removeprefix(": "))
                continue
            found.remark(where, f'no deadline: "{shorten(cells["said"], 60)}" is unclear')
            words = _words({name: text for name, text in cells.items() if name != "due"}, order, now)
        due = due_from_json(words.get("due"), now.tzinfo)
        is_sure = words["done"] or found.is_export or (has_empty_marks and not due)
        if not is_sure and is_placeholder(cells.get("mark", ""), due, now):
            found.remark(where, f'no mark: "{words.pop("mark")}" stands for work that is still to come')
        for name in (name for name in ("start", "ends") if name in cells):
            try:
                words[name] = _other_time(name, cells, due, start_order, now)
            except InvalidInput as error:
                found.remark(where, f"no {name.removesuffix('s')}: {str(error).partition('. ')[0]}")
        ids, before = {name: cells.get(name, "") for name in ("key", "id", "parent", "category")}, len(found.entries)
        found.add(where, words, now, said=f"{cells['said']} {order}", start_said=start_said, **ids)
        found.entries[before:] = [replace(entry, row=tuple(row)) for entry in found.entries[before:]]


def _name_unknown_values(found: Found, records: Sequence[Record], now: datetime) -> None:
    """A list has its own words for a status and a priority, so one remark names all that are not understood."""
    statuses = dict.fromkeys(cells["done"] for _, cells, _ in records if "done" in cells)
    priorities = dict.fromkeys(cells["priority"] for _, cells, _ in records if "priority" in cells)
    unknown = {
        "not done": [text for text in statuses if not (says_done(text, now) or says_open(text))],
        "normal priority": [text for text in priorities if not _priority(text)],
    }
    for meaning, texts in unknown.items():
        if quoted := [f'"{shorten(text, 30)}"' for text in texts]:
            found.remarks.append(f"Not understood, and taken as {meaning}: {', '.join(first(quoted, 6))}")


def _priority(text: str) -> str | None:
    words = " ".join(re.findall(r"\w+", fold(text)))
    return next((level for level, names in PRIORITIES.items() if words in names), None)


def _take_apart(found: Found, where: str, cells: Cells, now: datetime) -> None:
    """Put what a deadline's cell says into the fields that it belongs to."""
    if says_exam(cells) and "time" not in cells and is_a_time(cells.get("start", "")):
        cells["time"] = cells.pop("start")  # In an exam timetable, "Start" is the time of day.
    if "due" not in cells:
        return
    is_notions = "→" in cells["due"]
    day, zone, first_day, aside = written(cells["due"], now)
    if day != fold(cells["due"]):
        cells["due"] = day
    if zone:
        cells["zone"] = zone
    if is_notions and not titles.is_exam(cells["title"]):  # Any task may have a slot there.
        cells.setdefault("kind", "task")
    if first_day and first_day != cells["due"]:
        cells.setdefault("start", first_day)
    if aside:
        found.remark(where, f'words beside its date that are not used, "{shorten(aside, 40)}"')


def says_exam(cells: Cells) -> bool:
    """Whether the row's type is an exam. A quiz is most often a deadline, unless it has a slot."""
    kind = cells.get("kind", "")
    if "ends" in cells and titles.is_exam(kind or cells["title"]):
        return True
    return titles.is_exam(kind) and "quiz" not in fold(kind)


def is_placeholder(mark: str, due: Due | None, now: datetime) -> bool:
    """Whether a mark is the zero that a formula shows for work to come. Taken as a mark, it would close the task."""
    is_zero = re.fullmatch(r"0(?:[.,]0{1,9})? ?(?:%|/ ?[\d.,]{1,20})?", mark)
    return bool(is_zero) and (due is None or due_instant(due, now.tzinfo) > now)


def _gaps(cells: Cells) -> Iterator[str]:
    """Yield what the task will lack, and take out an estimate that cannot be read."""
    if fold(cells.get("due", "")).startswith("tb"):
        yield f'no deadline yet ("{shorten(cells["due"], 10)}")'
    if not says_nothing(cells.get("hours", "")):
        try:
            parse_hours(cells["hours"])
        except InvalidInput:
            yield f'no estimate: "{shorten(cells.pop("hours"), 20)}" is unclear'


def _words(given: Cells, order: DateOrder | None, now: datetime) -> dict[str, Any]:
    words: dict[str, Any] = {name: given.get(name) for name in _AS_WRITTEN} | {"exam": says_exam(given)}
    words["points"] = None if (points := _in_digits(given.get("out_of", "").lstrip("/ "))) == "0" else points
    words["bonus"] = "bonus" in given or None
    if spent := parse_hours(given.get("spent", 0)):
        words["log"] = [{"day": str(now.date()), "hours": spent}]
    words["priority"] = _priority(given.get("priority", ""))
    words["done"] = says_done(given.get("done", ""), now) or None
    now = in_zone(now, given.get("zone", ""))
    if "repeat" in given:
        words |= _repeat(given["repeat"], now)
    if "due" in given:
        text = given["due"] + (f" {given['time']}" if "time" in given else "")
        due, ends = _slot(text, order, now) or (parse_deadline(text, now, order=order, look_back=LOOK_BACK_DAYS), None)
        words["due"] = due.isoformat()
        if ends and ("kind" not in given or titles.is_exam(given["kind"])):
            words |= {"exam": True, "ends": ends.isoformat()}
    return words


def _repeat(text: str, now: datetime) -> dict[str, Any]:
    """Split "every friday at 8am" into its rule and its first deadline. What is unclear stays as it is."""
    if fold(text) in ("no", "never", "once", "false"):
        return {"repeat": None}
    with suppress(InvalidInput):
        words = read_quick_add("Task " + re.sub(r"(?<!\bat) (?=\d\d?:\d\d)", " at ", text), now).words
        if words["title"] == "Task" and "repeat" in words:
            first_due = words.get("due") and parse_when(words["due"], now)[0].isoformat()
            return {"repeat": words["repeat"], "due": first_due}
    return {}


def _slot(text: str, order: DateOrder | None, now: datetime) -> tuple[Due, datetime] | None:
    """Return both ends of a cell such as "10/2/2027 14:00-16:00", or None if it is no slot."""
    with suppress(InvalidInput):
        if day := NUMERIC_DATE.match(text):
            text = f"{parse_deadline(day[0], now, order=order, look_back=LOOK_BACK_DAYS)}{text[day.end() :]}"
        begins, ends = parse_when(text, now, look_back=LOOK_BACK_DAYS)
        if ends and re.search(rf"{CLOCK}|\dh", fold(text)):  # "March 10-12" is three days.
            return begins, ends
    return None


def _other_time(name: str, cells: Cells, due: Due | None, order: DateOrder | None, now: datetime) -> str:
    """Return a row's start, or the end of its exam."""
    text, zone, _, _ = written(cells[name], now)
    if name == "ends" and not says_exam(cells):
        raise InvalidInput("only an exam has one")
    if is_a_time(text):
        if name == "start" or due is None:
            raise InvalidInput(f'"{shorten(text, 20)}" has no day')
        text = f"{due_day(due)} {text}"
    return parse_deadline(text, in_zone(now, zone), order=order, look_back=LOOK_BACK_DAYS).isoformat()


def _date_orders(records: Sequence[Record]) -> tuple[DateOrder | None, DateOrder | None]:
    """Return the order of the deadlines and of the starts. Any other whole date in the list can decide it."""
    dues, starts = ([(where, cells.get(name, "")) for where, cells, _ in records] for name in ("due", "start"))
    try:
        order = date_order(dues)
    except InvalidInput:
        others = [(where, cell) for where, _, row in records for cell in row if re.match(r"\d\d?/\d\d?/\d\d", cell)]
        order = date_order(dues + starts + others)
    with suppress(InvalidInput):  # Then each unclear start gets a remark.
        return order, order or date_order(starts)
    return order, None


# Numbers whose meaning only the whole column shows.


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
