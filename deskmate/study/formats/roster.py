"""Reads the user names in a class list, as spreadsheets and course sites save it."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from deskmate.errors import InvalidInput
from deskmate.study.formats.roster_columns import Layout, find_header, is_email, lay_out
from deskmate.study.formats.rows import SEPARATORS, Rows, split_rows, unguarded, whole_rows
from deskmate.text import fold, shorten

MAX_STUDENTS = 2_000
_TOP_ROWS = 30
_NO_STUDENT = re.compile(r"points possible|student, test|test student|(totals?|count|average)(:.*| \d.*)?|[-=_]{3,}")
_NO_VALUE = ("", "-", "?", "n/a", "#n/a", "tba", "tbd")


@dataclass
class Roster:
    """The user names, and what the teacher should know about how they were read."""

    names: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def read_roster(sheets: Sequence[tuple[str, str]], column: str = "") -> Roster:
    """Read the one (label, delimited text) that lists students. `column` is a heading, or a number from 1."""
    tables = {label: rows for label, text in sheets if (rows := _split(text, column))}
    tables = {label: rows for label, rows in tables.items() if find_header(rows, column)} or tables
    if len(tables) > 1:
        raise InvalidInput(f"There are several lists: {', '.join(tables)}. Save the class's sheet as a file by itself.")
    roster = Roster()
    for rows in tables.values():
        _read_rows(roster, rows, lay_out(rows, column))
    if not roster.names:
        raise InvalidInput("The roster has no students. Give a file with one student in each row.")
    return roster


def _split(text: str, column: str) -> Rows:
    """Split the text by the separator that yields the best header or, with no header, the most columns."""
    if sum(bool(line.strip(f"{SEPARATORS} ")) for line in text.splitlines()) > MAX_STUDENTS + _TOP_ROWS:
        raise InvalidInput(f"The roster has over {MAX_STUDENTS:,} rows. Split it up.")
    return whole_rows(text, max(SEPARATORS, key=lambda separator: _merit(text, separator, column)))


def _merit(text: str, separator: str, column: str) -> tuple[int, int]:
    with suppress(csv.Error):
        rows = dict(enumerate(islice(filter(any, split_rows(text, separator)), _TOP_ROWS)))
        if header := find_header(rows, column):
            too_long = sum(any(row[len(header.cells) :]) for number, row in rows.items() if number > header.row)
            return len(header.kinds), -too_long  # Under "Name" alone, the comma in "Lovelace, Ada" separates nothing.
        return 0, sum(len(row) > 1 for row in rows.values())
    return -1, 0


def _read_rows(roster: Roster, rows: Rows, layout: Layout) -> None:
    roster.remarks.append(layout.description)
    first_rows: dict[str, int] = {}
    for number, row in rows.items():
        where = f"Row {number + 1}"
        if layout.header and row == layout.header:
            continue
        who = _cells(row, layout.about_the_student)
        if number < layout.first_row or not any(who) or any(_NO_STUDENT.fullmatch(fold(cell)) for cell in who):
            roster.remarks.append(f'{where} is passed over: "{shorten(" ".join(row), 40)}" is not a student.')
            continue
        name = _user_name(row, layout, where)
        earlier = first_rows.setdefault(fold(name), number)
        if earlier == number:
            roster.names.append(name)
        elif not layout.from_full_names and who == _cells(rows[earlier], layout.about_the_student):
            roster.remarks.append(f"{where} is passed over: {name} is in row {earlier + 1} too.")
        else:
            raise InvalidInput(
                f'Rows {earlier + 1} and {number + 1} would both be the user "{name}", as case does not count. '
                "Change or delete one, or name another column with --column."
            )


def _cells(row: list[str], columns: Sequence[int]) -> list[str]:
    return [unguarded(row[index]) if index < len(row) else "" for index in columns]


def _user_name(row: list[str], layout: Layout, where: str) -> str:
    if layout.header and any(row[len(layout.header) :]):
        raise InvalidInput(f"{where} has more cells than the header. Put quotes round a cell that holds the separator.")
    text = " ".join(_cells(row, layout.columns)).strip()
    if fold(text) in _NO_VALUE:
        raise InvalidInput(
            f'{where} ("{shorten(" ".join(row), 40)}") has nothing to make a user name from. '
            "Fill it in, delete the row, or name another column with --column."
        )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.I):
        raise InvalidInput(f"{where} has {text}, an id that a spreadsheet has rounded. Format the column as text.")
    if named := re.fullmatch(r"[^<>@]*<([^<>]+)>", text):  # As a mail program copies it: Ada <ada@example.edu>.
        text = named[1]
    text = text.removeprefix("#")  # Brightspace puts it before each user name and id.
    name = _from_full_name(text) if layout.from_full_names and not is_email(text) else text
    name = re.sub(r"^(\d+)\.0+$", r"\1", name)  # An id that was saved as a decimal number.
    if not _is_a_user_name(name):
        raise InvalidInput(
            f'{where} has "{shorten(text, 40)}", which cannot be a user name. Use up to 100 letters, digits '
            "and . _ - @, or name another column with --column."
        )
    return name


def _is_a_user_name(name: str) -> bool:
    """Whether it is plain enough for a .env file. Letters, their marks and digits may be of any alphabet."""
    is_plain = all(unicodedata.category(sign)[0] in "LMN" or sign in "._-@+'" for sign in name)
    return is_plain and 0 < len(name) <= 100 and not name.startswith("'")


def _from_full_name(text: str) -> str:
    """Make "ada.lovelace" of "Ada Lovelace" or "Lovelace, Ada"."""
    family, _, given = fold(text).partition(",")
    words = re.sub(r"""['’"()]""", "", f"{given} {family}")
    return re.sub(r"[\s.,]+", ".", words).strip(".")
