"""Reads tables: homemade trackers, and what Notion and Todoist export."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.imports import titles
from deskmate.imports.columns import (
    HEADER_ROWS,
    SEPARATORS,
    Header,
    Rows,
    find_header,
    guess_header,
    has_a_date,
    split_rows,
    unguarded,
    whole_rows,
)
from deskmate.imports.found import LOOK_BACK_DAYS, Found, check_size
from deskmate.imports.markup import without_relations
from deskmate.language.amounts import DURATION
from deskmate.language.deadlines import DateOrder, is_only_a_time, parse_deadline, parse_when
from deskmate.language.lengths import parse_hours
from deskmate.language.quick_add import read_quick_add
from deskmate.tasks.task import Due, due_day, due_from_json, due_instant
from deskmate.text import count, first, fold, shorten

_REPEATS = re.compile(r"every|ev!? |(?:dai|week|month|quarter|year)ly\b|after \d")
_LABEL = re.compile(r"(?<!\S)@[\w-]+")

Cells = dict[str, str]
"""A row's text by field, without the cells that say nothing."""

_NUMBER = re.compile(r"(?:\d{0,6}[.,]\d{1,20}|\d{1,6})(?:[eE][+-]0?\d)?")
_OUT_OF = re.compile(r"(?:/|out of) ?(\d{1,4})\b")
_SURE_CLOCK = re.compile(r"(?<![\d:])(?:0?[7-9]|[12]\d):\d\d|\d ?[ap]\.?m\b|noon|midnight|\b(?:1\d|2[0-3])h\d\d")
_OWN_CLOCK = re.compile(r"(?<![\d:])(?!0?0:00)\d\d?:\d\d|\d ?[ap]\.?m\b|noon|midnight")
_LARGEST_SHARE = {"weight": 1, "mark": 1.2}

_NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)(?:\2 ?(\d{4}|\d\d))?(?![\d:/-]| ?[ap]m)")
_CLOCK = re.compile(r"\d(?::\d| ?[ap]\.?m\b|h)", re.I)
_NO_VALUE = ("", "-", "–", "—", "?", "n/a", "na", "#n/a", "none", "null", "nan", "tba", "tbd", "tbc")
_DONE = re.compile(
    r"done|completed?|finished|submitted|graded|turned in|handed in|yes|y|true|x|1|100 ?%|[✓✔✅☑]|ja|wahr"
)
_NOT_A_TASK = re.compile(r"(grand |sub)?totals?( hours)?:?|summe?:?|[-=_`~]{3,}")
_PRIORITIES = {"high": ("high", "highest", "urgent", "1", "p1"), "low": ("low", "lowest")}
_AS_WRITTEN = ("title", "hours", "course", "notes", "repeat", "place", "link", "weight", "mark")
_EXCEL_EPOCH = date(1899, 12, 30)


def has_todoists_columns(headings: Iterable[str]) -> bool:
    """Whether a table is Todoist's."""
    return {"type", "content"} <= set(headings)


def not_a_todoist_task(row: Mapping[str, str]) -> str:
    """Return why a row is no task, or ""."""
    kind = "heading" if row.get("content", "").startswith("* ") else fold(row.get("type", ""))
    return "" if kind == "task" else f"it is a Todoist {kind or 'blank'} row"


def todoist_cells(row: Mapping[str, str]) -> dict[str, str]:
    """Return a task's fields as a plain table would have them."""
    content, scheduled = row.get("content", ""), row.get("date", "")
    repeat = ""
    if _REPEATS.match(fold(scheduled)):
        repeat, scheduled = re.sub(r"^ev(?:ery)?!? ", "every ", scheduled, flags=re.I), ""
    amount, unit = row.get("duration", ""), fold(row.get("duration unit", "")) or "minute"
    if unit == "day" and amount.isdecimal() and len(amount) < 10:
        amount, unit = str(int(amount) * 24), "hour"
    return {
        "title": _LABEL.sub("", content),
        "notes": "\n".join(filter(None, (row.get("description"), " ".join(_LABEL.findall(content))))),
        "due": row.get("deadline") or scheduled,
        "zone": row.get("timezone", ""),
        "repeat": repeat,
        "hours": amount and f"{amount} {unit}",
        "priority": "high" if row.get("priority") in ("1", "2") else "",
    }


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


def says_exam(cells: Cells) -> bool:
    """Whether the row's type is an exam. A quiz is most often a deadline, unless it has a slot."""
    kind = cells.get("kind", "")
    if "ends" in cells and titles.is_exam(kind or cells["title"]):
        return True
    return titles.is_exam(kind) and "quiz" not in fold(kind)


def take_time_of_exam(cells: Cells) -> None:
    """In an exam timetable, "Start" is the time of day at which the exam is sat."""
    if says_exam(cells) and "time" not in cells and is_only_a_time(fold(cells.get("start", ""))):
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
            gap = f'a time that is not used, "{shorten(text, 20)}". It may be a time of day, or hours of work'
            found.remark(where, gap, Advice("name column", "time"), Advice("name column", "hours"))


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


@dataclass(frozen=True)
class TableOptions:
    """The user's overrides: a heading for some fields, and the order of day and month."""

    columns: Mapping[str, str] = field(default_factory=dict)
    order: DateOrder | None = None


def read_tables(
    sheets: Sequence[tuple[str, str]], origin: str, options: TableOptions, now: datetime, need_dates: bool = False
) -> Found:
    """Read each (label, delimited text) that has titles and, with `need_dates`, deadlines."""
    found = Found(origin)
    tables, size = [], 0
    for label, text in sheets:
        table = _parse(text, options)
        tables.append((label, table))
        size += sum(number > table[0].row for number in table[1]) if table else 0
        check_size(size)
    if not any(table for _, table in tables):
        wanted = f"the columns {', '.join(options.columns.values())}" if options.columns else "a title column"
        start = shorten(sheets[0][1].strip()[:500].partition("\n")[0], 100) if sheets else ""
        raise InvalidInput(
            f'No header with {wanted} was found. The table starts with "{start}".', Advice("name column", "title")
        )
    has_headers = any(table and not table[0].is_guessed for _, table in tables)
    for label, table in tables:
        if not table or (table[0].is_guessed and has_headers):
            found.skip(label, "it has no title column")
        elif need_dates and "due" not in table[0].columns:
            found.skip(label, "it has no column of deadlines")
        else:
            _read_rows(found, f"{label}, " if len(sheets) > 1 else "", *table, options, now)
    return found


def _parse(text: str, options: TableOptions) -> tuple[Header, Rows] | None:
    """Split the text by the separator that yields the best header."""
    best: tuple[Header, str] | None = None
    for separator in SEPARATORS:
        with suppress(csv.Error):
            rows = list(islice(split_rows(text[:20_000], separator), HEADER_ROWS))
            header = find_header(rows, options.columns)
            # "Homework, 2027-02-01, Project" is a task, though two of its cells could be headings.
            if not header or (has_a_date(header.names) and "due" not in header.columns):
                header = guess_header(rows, options.columns) or header
            if header and (not best or _merit(header) > _merit(best[0])):
                best = header, separator
    return best and (best[0], whole_rows(text, best[1]))


def _merit(header: Header) -> tuple[bool, int]:
    return not header.is_guessed, len(header.columns)


def _read_rows(found: Found, prefix: str, header: Header, rows: Rows, options: TableOptions, now: datetime) -> None:
    found.remarks.append(f"Columns used{f' in {prefix[:-2]}' if prefix else ''}: {header}")
    found.is_export |= header.is_deskmates
    records = []
    is_todoist = has_todoists_columns(header.plain_names)
    if header.unused and not (is_todoist or header.is_deskmates):
        names = ", ".join(first([f'"{shorten(name, 30)}"' for name in header.unused], 10))
        found.remarks.append(f"Passed over {count(len(header.unused), 'column')}: {names}")
    for number, row in rows.items():
        where = f"{prefix}row {number + 1}"
        if number <= header.row and header.is_guessed:
            found.skip(where, f'"{shorten("".join(row), 40)}" is above the first row with a date')
        elif number < header.row and sum(map(bool, row)) > 1:
            found.skip(where, "it is above the header")
        elif number > header.row and row != header.names:
            try:
                records.append((where, _cells(row, header, options, is_todoist)))
            except InvalidInput as reason:
                found.skip(where, str(reason))
    records = [(where, _given(cells, where, found)) for where, cells in records]
    if "time" in header.columns.keys() - options.columns and "due" not in header.plain_names[header.columns["time"]]:
        sort_out_times(found, header, records)
    to_percent(found, header, records)
    order, start_order = _date_orders(records, options)
    for where, cells in records:
        take_time_of_exam(cells)
        try:
            words = _todoist_words(found, where, cells, order, now) if is_todoist else _words(cells, order, now)
        except InvalidInput as error:
            found.skip(where, f"{shorten(cells['title'], 40)}: {str(error).partition('. ')[0]}")
            continue
        due = due_from_json(words.get("due"), now.tzinfo)
        if not (words["done"] or header.is_deskmates) and is_placeholder(cells.get("mark", ""), due, now):
            found.remark(where, f'no mark: "{words.pop("mark")}" stands for work that is still to come')
        for name in (name for name in ("start", "ends") if name in cells):
            try:
                words[name] = _other_time(name, cells, due, start_order, now)
            except InvalidInput as error:
                found.remark(where, f"no {name.removesuffix('s')}: {str(error).partition('. ')[0]}")
        found.add(
            where,
            words,
            now,
            said=f"{cells['said']} {order}",
            start_said=f"{cells['start']} {start_order}" if "start" in cells else "",
            id=cells.get("id", ""),
            parent=cells.get("parent", ""),
        )


def _cells(row: list[str], header: Header, options: TableOptions, is_todoist: bool) -> dict[str, str]:
    """Return a row's text by field, or raise InvalidInput with the reason why it is no task."""
    if any(row[len(header.names) :]):
        raise InvalidInput("it has more cells than the header. Put quotes round a cell that holds the separator")
    cells = {name: unguarded(row[index]) if index < len(row) else "" for name, index in header.columns.items()}
    if is_todoist:
        by_heading = dict(zip(header.plain_names, row, strict=False))
        if reason := not_a_todoist_task(by_heading):
            raise InvalidInput(reason)
        return cells | {name: text for name, text in todoist_cells(by_heading).items() if name not in options.columns}
    cells = {name: without_relations(text) for name, text in cells.items()}
    if fold(cells.get("due", "")).startswith("every ") and not cells.get("repeat"):
        cells["repeat"] = f"{cells.pop('due')} {cells.pop('time', '')}".strip()
    if _NOT_A_TASK.fullmatch(fold(cells["title"])) and not cells.get("due"):
        raise InvalidInput(f'"{shorten(cells["title"], 20)}" is a total or a rule, not a task')
    if fold(cells.get("done", "")) in ("cancelled", "canceled", "dropped"):
        raise InvalidInput("it is cancelled")
    if re.fullmatch(r"[\d.,]+", cells.get("hours", "")) and "min" in fold(header.names[header.columns["hours"]]):
        cells["hours"] += " minutes"
    return cells


def _given(cells: dict[str, str], where: str, found: Found) -> dict[str, str]:
    """Return the cells that say something, and under "said" the deadline as it was written."""
    for gap in _gaps(cells):
        found.remark(where, gap)
    given = {name: text for name, text in cells.items() if name == "title" or fold(text) not in _NO_VALUE}
    return given | {"said": f"{cells.get('due', '')} {cells.get('time', '')}"}


def _gaps(cells: dict[str, str]) -> Iterator[str]:
    """Yield what the task will lack, and take out an estimate that cannot be read."""
    if fold(cells.get("due", "")).startswith("tb"):
        yield f'no deadline yet ("{shorten(cells["due"], 10)}")'
    if fold(cells.get("hours", "")) not in _NO_VALUE:
        try:
            parse_hours(cells["hours"])
        except InvalidInput:
            yield f'no estimate: "{shorten(cells.pop("hours"), 20)}" is unclear'


def _words(given: dict[str, str], order: DateOrder | None, now: datetime) -> dict[str, Any]:
    words: dict[str, Any] = {name: given.get(name) for name in _AS_WRITTEN} | {"exam": says_exam(given)}
    if spent := parse_hours(given.get("spent", 0)):
        words["log"] = [{"day": str(now.date()), "hours": spent}]
    priority = " ".join(re.findall(r"\w+", fold(given.get("priority", ""))))
    words["priority"] = next((level for level, names in _PRIORITIES.items() if priority in names), None)
    words["done"] = (
        bool(_DONE.fullmatch(re.sub(r"^\W+(?=\w)|(?<=[a-z])\W+$|\ufe0f", "", fold(given.get("done", ""))))) or None
    )
    with suppress(LookupError, ValueError, OSError):
        now = now.astimezone(ZoneInfo(given["zone"]))
    if "repeat" in given:
        words |= _repeat(given["repeat"], now)
    if "due" in given:
        text = _deadline_text(given["due"]) + (f" {given['time']}" if "time" in given else "")
        due, ends = _slot(text, order, now) or (parse_deadline(text, now, order=order, look_back=LOOK_BACK_DAYS), None)
        words["due"] = due.isoformat()
        if ends and ("kind" not in given or titles.is_exam(given["kind"])):
            words |= {"exam": True, "ends": ends.isoformat()}
    return words


def _todoist_words(
    found: Found, where: str, given: dict[str, str], order: DateOrder | None, now: datetime
) -> dict[str, Any]:
    """Todoist keeps a date or repeat as it was typed, in any language. One that is unclear costs only a remark."""
    try:
        return _words(given, order, now)
    except InvalidInput:
        found.remark(where, f'no deadline: "{shorten(given.pop("due", ""), 60)}" is unclear')
        return _words(given, order, now)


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
        if day := _NUMERIC_DATE.match(text):
            text = f"{parse_deadline(day[0], now, order=order, look_back=LOOK_BACK_DAYS)}{text[day.end() :]}"
        begins, ends = parse_when(text, now, look_back=LOOK_BACK_DAYS)
        if ends and _CLOCK.search(text):  # "March 10-12" is three days.
            return begins, ends
    return None


def _other_time(name: str, cells: dict[str, str], due: Due | None, order: DateOrder | None, now: datetime) -> str:
    """Return a row's start, or the end of its exam."""
    text = _deadline_text(cells[name])
    if name == "ends" and not says_exam(cells):
        raise InvalidInput("only an exam has one")
    if is_only_a_time(fold(text)):
        if name == "start" or due is None:
            raise InvalidInput(f'"{shorten(text, 20)}" has no day')
        text = f"{due_day(due)} {text}"
    return parse_deadline(text, now, order=order, look_back=LOOK_BACK_DAYS).isoformat()


def _deadline_text(cell: str) -> str:
    if re.fullmatch(r"[345]\d{4}", cell):  # A date that Excel saved as its day number.
        return str(_EXCEL_EPOCH + timedelta(int(cell)))
    # Of Notion's "start → end" the end counts. A spreadsheet's 0:00 means that no time was given.
    return re.sub(r"[ T](0?0:00(:00(\.0+)?)?|12:00:00 AM)$", "", cell.rpartition("→")[2].strip())


def _date_orders(
    records: list[tuple[str, dict[str, str]]], options: TableOptions
) -> tuple[DateOrder | None, DateOrder | None]:
    """Return the order of the deadlines and of the starts. Either column can decide it for the other."""
    if options.order:
        return options.order, options.order
    dues, starts = ([(where, cells.get(name, "")) for where, cells in records] for name in ("due", "start"))
    try:
        order = _date_order(dues)
    except InvalidInput:
        order = _date_order(dues + starts)
    with suppress(InvalidInput):  # Then each unclear start gets a remark.
        return order, order or _date_order(starts)
    return order, None


def _date_order(cells: list[tuple[str, str]]) -> DateOrder | None:
    """Decide once, for the whole column, whether the day or the month comes first."""
    dates = [(f'{where} has "{match[0]}"', match) for where, text in cells if (match := _NUMERIC_DATE.search(text))]
    day_first = next((example for example, match in dates if int(match[1]) > 12 >= int(match[3])), None)
    month_first = next((example for example, match in dates if int(match[3]) > 12 >= int(match[1])), None)
    if day_first and month_first:
        raise InvalidInput(f"The dates are in two orders: {day_first}, but {month_first}. Write them one way.")
    if day_first or month_first:
        return "dmy" if day_first else "mdy"
    for example, match in dates:
        if match[2] != "." and int(match[1]) != int(match[3]) and max(int(match[1]), int(match[3])) <= 12:
            raise InvalidInput(
                f"No row shows whether the day or the month comes first: {example}.", Advice("date order")
            )
    return None
