"""Splits delimited text into rows of cells."""

import csv
import io
import re
from collections.abc import Iterator

from deskmate.errors import InvalidInput
from deskmate.imports.found import check_size

HEADER_ROWS = 30
"""How far down a header is looked for."""
SEPARATORS = ",;\t|"

Rows = dict[int, list[str]]
"""The rows that are not blank, by their place from 0."""


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Yield each row, with no space round its cells."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return ([cell.strip() for cell in row] if row else row for row in reader)


def whole_rows(text: str, separator: str) -> Rows:
    """Return the rows that are not blank. A quote that is never closed is refused."""
    rows: Rows = {}
    try:
        for number, row in enumerate(
            split_rows(f"{text}\n\0", separator)
        ):  # An unclosed quote swallows this marker too.
            if any(row):
                rows[number] = row
                check_size(len(rows) - HEADER_ROWS - 1)
    except csv.Error as error:
        raise InvalidInput(f"The table cannot be read: {error}. Look for a quote that is never closed.") from None
    number, last = rows.popitem()
    if last != ["\0"]:
        raise InvalidInput(f"Row {number + 1} opens a quote that is never closed. Close it, or remove it.")
    return rows


def unguarded(cell: str) -> str:
    """Drop the apostrophe that keeps a cell from being a formula."""
    return cell[1:] if re.match(r"'+[=+@-]", cell) else cell
