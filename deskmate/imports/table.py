"""Reads tables: homemade trackers, courses' schedules, and what the to-do apps export."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.imports import grading, titles
from deskmate.imports.cells import CANCELLED, Kind, has_a_date, is_a_course, is_a_type
from deskmate.imports.checks import (
    doubts_about_a_schedule,
    doubts_about_deadlines,
    doubts_about_tasks,
    doubts_about_titles,
    is_the_header_again,
)
from deskmate.imports.found import Entry, Found, NotAList, check_size
from deskmate.imports.headings import FIELDS, SURE, fields_of, filled, names_a_topic, names_work, plain
from deskmate.imports.layout import Table, lay_out
from deskmate.imports.markup import without_links
from deskmate.imports.records import Cells, Record, add_records, sort_out_times, tidy, to_percent
from deskmate.imports.rows import unguarded
from deskmate.imports.schedules import is_an_exam, work_in
from deskmate.language.deadlines import DateOrder
from deskmate.language.words import MONTH
from deskmate.text import count, first, fold, shorten

_NOT_A_TASK = re.compile(r"(grand |sub)?totals?( hours)?:?|summe?:?|[-=_`~]{3,}")
_PART_OF_A_TERM = re.compile(rf"(?:week|semester|term) ?\d\d?\b.*|(?:{MONTH})(?: \d{{4}})?")
_NO_COURSE = re.compile(
    r"\b(?:sheet|tab(?:le|elle)?|hoja|feuil\w*|blad|foglio|planilha|лист|week|semester|term|year|fall|autumn|winter"
    r"|spring|summer|marks?|grades?|grade ?book|scores?|results?|summary|overview|totals?|all|template|example|copy"
    r"|archive|old|done|to ?do|tracker|deadlines?|quizzes|assessments?|coursework|formative|summative|other|personal"
    r")\d*\b|^[qs]\d|20\d\d"
)


@dataclass(frozen=True)
class TableOptions:
    """The user's overrides: a heading for some fields, and the order of day and month."""

    columns: Mapping[str, str] = field(default_factory=dict)
    order: DateOrder | None = None


def read_tables(
    sheets: Sequence[tuple[str, str]], origin: str, options: TableOptions, now: datetime, need_dates: bool = False
) -> Found:
    """Read each (label, delimited text) that has titles and, with `need_dates`, deadlines.

    Raise NotAList if there is none.
    """
    tables = _lay_out_all(sheets, options, now)
    has_named = any(table.is_named and not table.problem for table in tables)
    problems = [_why_not_read(table, has_named, need_dates) for table in tables]
    if all(problems):
        labels = (f"in {table.label}, " if len(tables) > 1 else "" for table in tables)
        raise _not_a_list("; ".join(first([*map(str.__add__, labels, problems)], 3)) or "it is empty", tables)
    found = Found(origin)
    read = [table for table, problem in zip(tables, problems, strict=True) if not problem]
    courses = _courses_of_sheets(read)
    for table, problem in zip(tables, problems, strict=True):
        found.sheets.append(table.sheet(is_read=not problem))
        prefix = f"{table.label}, " if len(sheets) > 1 else ""
        if not problem:
            doubts = _read_table(found, prefix, table, courses.get(table.label, ""), options, now)
            found.doubts += [f"In {prefix}{doubt[0].lower()}{doubt[1:]}" if prefix else doubt for doubt in doubts]
        else:
            found.skip(table.label, problem)
            if any(column.has_dates for column in table.columns):
                found.doubts.append(f"There are dates in {table.label}, but it is not read: {problem}.")
    unreadable = [line for line in found.skipped if "is unclear" in line]
    if unreadable and not found.entries:
        raise _not_a_list(f"none of its deadlines can be read. {unreadable[0].rstrip('.')}", tables)
    if not found.is_export:
        grading.find_categories(found, _sign_of_categories(read))
    return found


def _courses_of_sheets(tables: Sequence[Table]) -> dict[str, str]:
    """A sheet's name is a course if it is a code, or if each of several sheets of grades is named like a subject."""
    names = {table.label: table.label.removeprefix("sheet ") for table in tables if table.label.startswith("sheet ")}
    have_grades = all(table.choice.columns.keys() & {"weight", "mark", "out_of"} for table in tables)
    are_subjects = len(names) > 1 and have_grades and all(map(_may_be_a_course, names.values()))
    return {label: name for label, name in names.items() if are_subjects or is_a_course(name)}


def _may_be_a_course(name: str) -> bool:
    is_generic = _NO_COURSE.search(fold(name)) or _PART_OF_A_TERM.fullmatch(fold(name)) or is_a_type(name)
    return is_a_course(name) or (name[:1].isalpha() and not is_generic)


def _sign_of_categories(tables: Sequence[Table]) -> grading.Sign:
    fields = [table.choice.columns for table in tables]
    if any("weight" in each and re.match("category|group", plain(each["weight"].heading)) for each in fields):
        return "category weight"
    if any(table.chosen.get("category") for table in tables):
        return "chosen"
    return "category" if any("category" in each for each in fields) else "type"


def _lay_out_all(sheets: Sequence[tuple[str, str]], options: TableOptions, now: datetime) -> list[Table]:
    if unknown := set(options.columns) - set(FIELDS):
        raise InvalidInput(f"There is no field {', '.join(sorted(unknown))}. Choose from: {', '.join(FIELDS)}.")
    tables, size = [], 0
    for label, text in sheets:
        if (table := lay_out(label, text, options.columns, now)).columns:
            tables.append(table)
            check_size(size := size + len(table.rows))
    for name, heading in options.columns.items():
        if tables and not any(name in table.chosen for table in tables):
            names = ", ".join(first([str(column) for table in tables for column in table.columns], 12))
            raise InvalidInput(
                f'No column is "{shorten(heading, 40)}". There are {names}.', Advice("name column", name)
            )
    return tables


def _why_not_read(table: Table, has_named: bool, need_dates: bool) -> str:
    if table.problem:
        return table.problem
    if has_named and not table.is_named:
        return "no heading says that it has tasks"
    return "it has no column of deadlines" if need_dates and "due" not in table.choice.columns else ""


def _not_a_list(cause: str, tables: Sequence[Table]) -> NotAList:
    can_choose = [table for table in tables if "timetable" not in table.problem]
    advice = [Advice("name column", "title")] if any("heading names" in table.problem for table in tables) else []
    error = NotAList(f"This cannot be read as a list of tasks: {cause}.", *advice)
    error.sheets = [table.sheet(is_read=False) for table in can_choose]
    return error


def _read_table(
    found: Found, prefix: str, table: Table, course: str, options: TableOptions, now: datetime
) -> list[str]:
    """Add its tasks, and return the doubts about them."""
    fields = table.choice.columns
    _say_what_is_used(found, prefix, table)
    found.is_export |= table.is_deskmates
    records, broken = _records(found, prefix, table, course, now)
    for record in records:
        tidy(found, record)
    if "time" in fields.keys() - table.chosen and "due" not in plain(fields["time"].heading):
        sort_out_times(found, fields, records)
    grading.read_cells(found, fields, records, now)
    if not table.is_deskmates:
        to_percent(found, fields, records)
    before = len(found.entries)
    add_records(found, records, options.order, now, bool(table.app and table.app.dates_are_typed))
    entries = found.entries[before:]

    doubts = list(table.choice.doubts)
    lost, rows = broken + len(records) - len(entries), broken + len(records)
    if 3 * lost > rows:
        doubts.append(f"{lost:,} of its {count(rows, 'row')} cannot be read as tasks.")
    if not (table.app or table.is_deskmates):
        doubts += _doubts_about_the_columns(table, entries) or _doubts_about_the_tasks(table, entries, now)
    return doubts


def _doubts_about_the_columns(table: Table, entries: Sequence[Entry]) -> list[str]:
    """What the user has chosen is not in doubt."""
    doubts: list[str] = []
    if "title" not in table.chosen:
        doubts += doubts_about_titles(table.columns, table.choice, table.is_a_schedule)
    if "due" not in table.chosen:
        doubts += doubts_about_deadlines(table.columns, table.choice)
        doubts += doubts_about_a_schedule(table.choice, entries) if table.is_a_schedule else ()
    return doubts


def _doubts_about_the_tasks(table: Table, entries: Sequence[Entry], now: datetime) -> list[str]:
    choice = table.choice
    is_sure = names_work(choice.columns["title"].heading) or choice.sureness("due") >= SURE or table.is_a_schedule
    has_statuses = "done" in choice.columns and choice.columns["done"].share(Kind.STATUS) > 0.5
    if is_sure or has_statuses or "title" in table.chosen or "due" not in choice.columns or not entries:
        return []
    return list(doubts_about_tasks(entries, now, is_named=choice.sureness("title") >= SURE))


def _say_what_is_used(found: Found, prefix: str, table: Table) -> None:
    used = ", ".join(f"{name} = {column}" for name, column in table.choice.columns.items())
    source = f" from {table.app.name}" if table.app else ""
    found.remarks.append(f"Columns used{source}{f' in {prefix[:-2]}' if prefix else ''}: {used}")
    unused = [str(column) for column in table.choice.others(table.columns) if column.heading or column.filled]
    if unused and not (table.app or table.is_deskmates):
        but = ", but for exams and what is due" if table.is_a_schedule else ""
        found.remarks.append(f"Passed over {count(len(unused), 'column')}{but}: {', '.join(first(unused, 10))}")
    for number, row in table.above.items():
        if not table.header:
            found.skip(f"{prefix}row {number + 1}", f'"{shorten("".join(row), 40)}" is above the first task')
        elif filled(row) > 1:
            found.skip(f"{prefix}row {number + 1}", "it is above the header")


def _records(found: Found, prefix: str, table: Table, course: str, now: datetime) -> tuple[list[Record], int]:
    """Return the tasks in the table's own words, and how many rows are too long to be read."""
    records, broken = [], 0
    sections = dict(_sections(table))
    course = next((name for number, name in sections.items() if number in table.above), "") or course
    beside = [column for name, column in table.choice.columns.items() if name == "notes"]
    beside += [column for column in table.choice.others(table.columns) if column.has_words]
    beside = [column for column in beside if "course" not in fields_of(column.heading)]  # A module may be "Midterm".
    for place, (number, row) in enumerate(table.rows.items()):
        where = f"{prefix}row {number + 1}"
        if is_the_header_again(row, table.header):
            continue
        if number in sections:
            course = sections[number] or course
            found.skip(where, f'"{shorten("".join(row), 40)}" heads the rows below it')
        elif row[0].startswith("# ") and not has_a_date(row):
            found.skip(where, "it is a comment")
        elif any(row[max(len(table.columns), len(table.header)) :]):
            broken += 1
            found.skip(where, "it has more cells than the header. Put quotes round a cell that holds the separator")
        else:
            try:
                cells = _apps_cells(table, row, now) if table.app else _cells(table, place)
                if _NOT_A_TASK.fullmatch(fold(cells["title"])) and not cells.get("due"):
                    raise InvalidInput(f'"{shorten(cells["title"], 20)}" is a total or a rule, not a task')
            except InvalidInput as reason:
                found.skip(where, str(reason))
                continue
            if course and "course" not in (*table.choice.columns, *table.chosen):
                cells["course"] = course
            if not table.is_a_schedule:
                records.append(Record(where, cells, row))
                continue
            works = work_in(place, table.choice.columns["title"], beside)
            for title, due, is_exam in works:
                own = {"title": title, "due": due or cells["due"]} | ({"kind": title} if is_exam else {})
                records.append(Record(where, cells | own, row))
            if not works:
                found.skip(where, "nothing is due on its day")
    _name_parents_by_level(records)
    return records, broken


def _sections(table: Table) -> Iterator[tuple[int, str]]:
    """Yield each row that is only a heading for those below it, with the course that it names, or ""."""
    if table.app or table.is_deskmates or "due" not in table.choice.columns:
        return
    rows = [*table.above.items(), (-1, table.header), *table.rows.items()]
    has_blocks = any(is_the_header_again(row, table.header) for row in table.rows.values())
    lone = [(number, "".join(row), below) for (number, row), (_, below) in pairwise(rows) if filled(row) == 1]
    has_courses = has_blocks or any(_is_only_a_course(text) and number in table.rows for number, text, _ in lone)
    for number, text, below in lone:
        if _PART_OF_A_TERM.fullmatch(fold(text)) and len(text) < 15:
            yield number, ""
        elif has_courses and (_is_only_a_course(text) or (has_blocks and is_the_header_again(below, table.header))):
            yield number, text


def _is_only_a_course(text: str) -> bool:
    """Whether it is "BIO 120" or "BIO 120: Cells", and no task such as "BIO 120 essay"."""
    return (
        is_a_course(text)
        and bool(re.fullmatch(r"\D+\d+[a-zA-Z]?(?: ?[:(–—-].*)?", text))
        and not titles.names_work(text)
    )


def _apps_cells(table: Table, row: list[str], now: datetime) -> Cells:
    assert table.app
    cells = table.app.cells(defaultdict(str, zip(table.plain_headings, row, strict=False)), now)
    for name, column in table.chosen.items():
        if not column or plain(column.heading) != table.app.columns.get(name):
            cells[name] = "".join(row[column.index : column.index + 1]) if column else ""
    return cells


def _cells(table: Table, place: int) -> Cells:
    """Return a row's text by field, or raise InvalidInput with the reason why it is no task."""
    fields = table.choice.columns
    cells = {name: unguarded(column.cells[place]) for name, column in fields.items()}
    if not table.is_deskmates:
        cells = {name: text if name == "notes" else without_links(text) for name, text in cells.items()}
    if fold(cells.get("due", "")).startswith("every ") and not cells.get("repeat"):
        cells["repeat"] = f"{cells.pop('due')} {cells.pop('time', '')}".strip()
    if re.fullmatch("[-–—]{1,2}", cells["title"]):
        cells["title"] = ""
    if fold(cells.get("done", "")) in CANCELLED:
        raise InvalidInput("it is cancelled")
    if re.fullmatch(r"[\d.,]+", cells.get("hours", "")) and "min" in fold(fields["hours"].heading):
        cells["hours"] += " minutes"
    for name, other in (("kind", "category"), ("category", "kind")):  # One column may well be both.
        if other in fields and name not in (*fields, *table.chosen) and not table.is_deskmates:
            cells[name] = cells[other]
    if names_a_topic(fields["title"].heading) and is_an_exam(cells["title"]):
        cells.setdefault("kind", cells["title"])
    if "due" in fields and plain(fields["due"].heading) == "exam date" and table.choice.sureness("title") < SURE:
        cells.setdefault("kind", "exam")
    return cells


def _name_parents_by_level(records: Sequence[Record]) -> None:
    """In an outline, a step stands below its parent, one level further in."""
    latest: dict[int, str] = {}
    for where, cells, _ in records:
        if re.fullmatch(r"\d", level := cells.pop("level", "")):
            latest[int(level)] = cells["id"] = where
            cells.setdefault("parent", latest.get(int(level) - 1, ""))
