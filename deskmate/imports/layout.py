"""Lays a table out: its separator, its header, its columns, and which of them gives each field."""

import csv
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice

from deskmate.imports.apps import App, app_with
from deskmate.imports.cells import Column, has_a_date
from deskmate.imports.checks import is_the_header_again, why_no_list
from deskmate.imports.columns import Choice, choose
from deskmate.imports.found import Sheet
from deskmate.imports.headings import count_known, filled, find_header, plain, unique_names
from deskmate.imports.rows import HEADER_ROWS, SEPARATORS, Rows, split_rows, whole_rows
from deskmate.imports.schedules import is_a_schedule
from deskmate.text import fold, shorten

MAX_COLUMNS = 100


@dataclass
class Table:
    """One sheet, ready to be read row by row."""

    label: str
    above: Rows
    header: list[str]
    """Empty if it has none."""
    rows: Rows
    columns: list[Column]
    choice: Choice
    chosen: Mapping[str, Column | None]
    """The user's part of the choice."""
    app: App | None

    @cached_property
    def is_deskmates(self) -> bool:
        """Whether Deskmate exported it, so that its numbers mean just what they say."""
        return {"id", "spent_hours", "kind"} <= set(self.header)

    @property
    def is_named(self) -> bool:
        """Whether more than its cells say that it is a list of tasks."""
        sure = (self.choice.sureness("title"), self.choice.sureness("due"), self.chosen.get("title"), self.app)
        return any(sure)

    @cached_property
    def plain_headings(self) -> list[str]:
        """The header as `plain` spells it."""
        return [plain(heading) for heading in self.header]

    @cached_property
    def is_a_schedule(self) -> bool:
        """Whether its rows are days of class."""
        fields = self.choice.columns
        return not self.app and is_a_schedule(fields["title"], fields.get("due"), self.columns)

    @cached_property
    def problem(self) -> str:
        """Why it is no list, or "". The user's choice of titles or deadlines makes it one."""
        if "title" in self.choice.columns and (self.app or self.chosen.get("title") or self.chosen.get("due")):
            return ""
        return why_no_list(self.columns, self.choice, self.header, self.rows)

    def sheet(self, is_read: bool) -> Sheet:
        """Return how it was read, for the user to correct."""
        examples = [shorten("".join(column.sample[:1]), 80) for column in self.columns]
        fields = {name: column.index for name, column in self.choice.columns.items() if is_read}
        return Sheet(self.label, [column.name for column in self.columns], examples, fields)


def lay_out(label: str, text: str, wanted: Mapping[str, str], now: datetime) -> Table:
    """`wanted` has the user's heading for some fields. One that this table does not have is passed over."""
    rows = whole_rows(text, max(SEPARATORS, key=lambda separator: _merit(text, separator)))
    top = islice(rows.items(), HEADER_ROWS)
    at, app = next(((number, app) for number, row in top if (app := app_with(row[:MAX_COLUMNS]))), (None, None))
    at = at if app else find_header(rows, now)
    above, header, below, columns = _split(rows, at, now)
    names = [name for name in wanted.values() if name]
    is_elsewhere = not {*map(fold, names)} <= {fold(column.name) for column in columns}
    if is_elsewhere and (at := find_header(rows, now, names)) is not None:
        above, header, below, columns = _split(rows, at, now)
    by_name = {fold(column.name): column for column in columns} | {"": None}
    chosen = {field: by_name[fold(name)] for field, name in wanted.items() if fold(name) in by_name}
    choice = _apps_choice(app, columns, chosen) if app else choose(columns, chosen)
    table = Table(label, above, header, below, columns, choice, chosen, app)
    course = None if "course" in chosen else choice.columns.get("course")
    if course and "title" in choice.columns and table.is_a_schedule and not plain(course.heading).startswith("course"):
        del choice.columns["course"]  # In one course's schedule, a "Module" or a "Class" is a part of it.
    return table


def _merit(text: str, separator: str) -> tuple[int, ...]:
    """The best separator yields known headings, or else dates, or else rows of one length."""
    with suppress(csv.Error):
        rows = list(islice(filter(any, split_rows(text[:50_000], separator)), HEADER_ROWS))
        header = max(rows, key=count_known, default=[])
        known = count_known(header) if len(header) > 1 else 0
        dated = sum(len(row) > 1 and has_a_date(row[:MAX_COLUMNS]) for row in rows)
        if not (known or dated) and rows and len(rows[0]) == 1 and count_known(rows[0]):
            return 0, 0, -sum(len(row) > 1 for row in rows), 1  # Under "Task" alone, a comma separates nothing.
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        return known, dated, max(lengths.values(), default=0), separator != ","
    return (-1,)


def _split(rows: Rows, at: int | None, now: datetime) -> tuple[Rows, list[str], Rows, list[Column]]:
    """Return the rows above the header, the header, the rows below it, and their columns."""
    header = [] if at is None else rows[at]
    # With no header, a title may stand above the first task.
    first = next((number for number, row in rows.items() if filled(row) > 1), 0) if at is None else at + 1
    above = {number: row for number, row in rows.items() if number < first and number != at}
    below = {number: row for number, row in rows.items() if number >= first}
    tasks = [[] if is_the_header_again(row, header) else row for row in below.values()]
    # A few rows that are longer than the header have a separator in a cell. If most are, it lacks a heading.
    longer = sum(any(row[len(header) :]) for row in tasks)
    is_short = not header or (longer > 1 and 2 * longer > len(tasks))
    width = min(max(map(len, tasks), default=0) if is_short else len(header), MAX_COLUMNS)
    headings = (header + [""] * width)[:width]
    columns = [
        Column(index, heading, name, [row[index] if index < len(row) else "" for row in tasks], now)
        for index, (heading, name) in enumerate(zip(headings, unique_names(headings), strict=True))
    ]
    return above, header, below, columns


def _apps_choice(app: App, columns: list[Column], chosen: Mapping[str, Column | None]) -> Choice:
    by_heading = {plain(column.heading): column for column in reversed(columns)}
    fields = {name: by_heading.get(heading) for name, heading in app.columns.items()} | dict(chosen)
    return Choice({name: column for name, column in fields.items() if column})
