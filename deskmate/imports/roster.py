"""Reads the user names in a class list, as spreadsheets and course sites save it."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from deskmate.errors import InvalidInput
from deskmate.imports.rows import SEPARATORS, Rows, split_rows, unguarded, whole_rows
from deskmate.text import fold, shorten

_HEADINGS = {  # The best source of a user name comes first. Spaces and punctuation do not count.
    "login": r"(student|sis)?(username|login(id|name)?)s?|user|netid|account(name)?|benutzername|anmeldename",
    "e-mail": r"(student|school|university|primary)?e?mail(address|adresse)?(e?s)?",
    "id": r"(student|user|sisuser|sis|orgdefined)?id(number)?|student(number|no)|matrikel(nummer|nr)|rollno",
    "first name": r"(first|given|fore)names?|first|vorname",
    "last name": r"(last|family|sur)names?|last|nachname",
    "name": r"(student|full|display)?names?|students?|participants?",
}
_NAME_IT = 'Name the column of user names with --column "HEADING", or by its number, as in --column 2.'

MAX_STUDENTS = 2_000
_TOP_ROWS = 30
_NO_STUDENT = re.compile(r"points possible|student, test|test student|(totals?|count|average)(:.*| \d.*)?|[-=_]{3,}")
_NO_VALUE = ("", "-", "?", "n/a", "#n/a", "tba", "tbd")


@dataclass(frozen=True)
class Header:
    """A row of headings, with the kind of each that is known, by its column."""

    row: int
    cells: list[str]
    kinds: dict[int, str]

    def columns(self, kind: str) -> list[int]:
        """Return the columns of one kind."""
        return [index for index in self.kinds if self.kinds[index] == kind]


@dataclass(frozen=True)
class Layout:
    """Where a roster's user names are."""

    columns: list[int]
    """One column, or those of the first and the last name."""
    about_the_student: list[int]
    """The columns that say who a row is, as marks and sections do not."""
    from_full_names: bool
    first_row: int
    header: list[str]
    description: str


def find_header(rows: Rows, column: str) -> Header | None:
    """Return the row near the top with the most known headings. A title such as "Students" counts for least."""
    headers: list[Header] = []
    for number, row in islice(rows.items(), 20):
        kinds = {index: kind for index, cell in enumerate(row) if (kind := _kind(cell, column))}
        if any(map(is_email, row)):
            if headers:  # The students have begun.
                break
        elif kinds and not _is_a_role(rows, row, kinds):
            headers.append(Header(number, row, kinds))
    return max(headers, key=lambda header: (len(header.kinds), not header.columns("name")), default=None)


def lay_out(rows: Rows, column: str) -> Layout:
    """Choose the column. `column` is the teacher's own choice: a heading, or a number from 1."""
    header = find_header(rows, column)
    if column.isdecimal() and not 1 <= int(column) <= max(map(len, rows.values())):
        raise InvalidInput(f"The roster has no column {column}. {_NAME_IT}")
    if column and not column.isdecimal() and not (header and header.columns("chosen")):
        start = header.cells if header else next(iter(rows.values()))
        raise InvalidInput(f'No heading is "{column}". The roster has: {_show(start)}. {_NAME_IT}')
    chosen = int(column) - 1 if column.isdecimal() else None
    return _with_header(rows, header, chosen) if header else _without_header(rows, chosen)


def is_email(text: str) -> bool:
    """Whether a cell is an e-mail address."""
    return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", text))


def _kind(cell: str, column: str) -> str | None:
    if column and not column.isdecimal() and fold(cell) == fold(column):
        return "chosen"
    plain = re.sub(r"[\W_]", "", fold(cell))
    return next((kind for kind, pattern in _HEADINGS.items() if re.fullmatch(pattern, plain)), None)


def _is_a_role(rows: Rows, row: list[str], kinds: dict[int, str]) -> bool:
    """Whether a row's only heading is a value that other rows have too, as "Student" is in a column of roles."""
    index, *others = kinds
    return not others and row[index] in _values([other for other in rows.values() if other != row], index)


def _with_header(rows: Rows, header: Header, chosen: int | None) -> Layout:
    below = [row for number, row in rows.items() if number > header.row]
    columns = _best_columns(header, below) if chosen is None else [chosen]
    kind = header.kinds.get(columns[0], "chosen")
    from_full_names = kind.endswith("name") or (kind == "chosen" and _holds_full_names(below, columns[0]))
    headings = " and ".join(f'"{shorten("".join(header.cells[index : index + 1]), 30)}"' for index in columns)
    about_the_student = sorted({*header.kinds, *columns})
    description = f"The user names come from {headings}."
    return Layout(columns, about_the_student, from_full_names, header.row + 1, header.cells, description)


def _best_columns(header: Header, below: list[list[str]]) -> list[int]:
    def filled(kind: str) -> list[int]:
        columns = [index for index in header.columns(kind) if any(_values(below, index))]
        if len(columns) > 1:
            headings = _show([header.cells[index] for index in columns])
            raise InvalidInput(f"Several columns could give the user names: {headings}. {_NAME_IT}")
        return columns

    for kind in ("chosen", "login", "e-mail", "id"):
        if columns := filled(kind):
            return columns
    first, last, whole = filled("first name"), filled("last name"), filled("name")
    if first and last:
        return first + last
    return first + whole + last or [min(header.kinds)]  # Beside a first name, "Name" is the family's.


def _without_header(rows: Rows, chosen: int | None) -> Layout:
    table = list(rows.values())
    filled = [index for index in range(max(map(len, table))) if any(_values(table, index))]
    emails = [index for index in filled if any(map(is_email, _values(table, index)))]
    candidates = (emails or filled) if chosen is None else [chosen]
    if len(candidates) > 1:
        raise InvalidInput(f"No heading shows which column has the user names: {_show(table[0])}. {_NAME_IT}")
    index = candidates[0]
    cells = dict(zip(rows, _values(table, index), strict=True))
    first_row = min(rows)
    if index in emails:
        first_row = min(number for number, cell in cells.items() if is_email(cell))
    elif _starts_with_a_title(cells):
        raise InvalidInput(
            f'Row {first_row + 1} ("{shorten(" ".join(table[0]), 40)}") is not like the others, and may be a title. '
            'Put the heading "username" or "name" right above the first student.'
        )
    from_full_names = index not in emails and _holds_full_names(table, index)
    description = f"No header was found. The user names come from column {index + 1}, from row {first_row + 1} on."
    return Layout([index], filled, from_full_names, first_row, [], description)


def _starts_with_a_title(cells: dict[int, str]) -> bool:
    """Whether the first row stands apart by a gap or by its form, such as a space that no other row has."""
    (top, first), *rest = cells.items()
    if not rest:
        return False
    has_the_only_gap = top + 1 not in cells and max(cells) - rest[0][0] == len(rest) - 1
    forms = {_form(cell) for _, cell in rest}
    is_unlike_the_rest = len(rest) > 1 and len(forms) == 1 and _form(first) not in forms
    return has_the_only_gap or is_unlike_the_rest or all(_form(first))


def _form(cell: str) -> tuple[bool, bool]:
    return " " in cell, any(map(str.isdigit, cell))


def _holds_full_names(rows: list[list[str]], index: int) -> bool:
    return any(" " in cell for cell in _values(rows, index))


def _values(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def _show(cells: list[str]) -> str:
    return shorten(", ".join(f'"{cell}"' for cell in cells if cell), 200)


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
    sections = _section_rows(rows, layout)
    for number, row in rows.items():
        where = f"Row {number + 1}"
        if layout.header and row == layout.header:
            continue
        who = _cells(row, layout.about_the_student)
        is_no_student = not any(who) or number in sections or any(_NO_STUDENT.fullmatch(fold(cell)) for cell in who)
        if number < layout.first_row or is_no_student:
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


def _section_rows(rows: Rows, layout: Layout) -> set[int]:
    """Return the rows such as "Waiting list": one cell that is like no user name, where students have three or more."""
    below = {number: row for number, row in rows.items() if number >= layout.first_row}
    full = [row for row in below.values() if sum(map(bool, row)) > 2]
    lone = {number: row for number, row in below.items() if sum(map(bool, row)) == 1}
    if 2 * len(full) < len(below) - len(lone) or not full:
        return set()

    def form(row: list[str]) -> list[tuple[bool, ...]]:
        return [(bool(cell), is_email(cell), cell[:1].isupper(), *_form(cell)) for cell in _cells(row, layout.columns)]

    forms = [form(row) for row in full]
    return {number for number, row in lone.items() if form(row) not in forms}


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
