"""Finds the rows of tables among a page's words. A PDF has no tables, only words and lines at places.

Words keep the order in which the page draws them, so a wrong guess adds a "|" and loses nothing.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from deskmate.workspace.extract import row

THIN = 3
"""In points: the thickest rule, and the most by which two rules that meet may miss each other."""

_LIST_MARK = re.compile(r"\W|o|\(?\w{1,2}[.)]|\[\d+\]")


class Box(NamedTuple):
    """A place on a page, in points from its lower left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Word(NamedTuple):
    """A word, or several that stand close together."""

    text: str
    box: Box
    starts_line: bool


class Cell(NamedTuple):
    """A place in a ruled table: the height of the rule above it, and its column among so many."""

    top: float
    column: int
    columns: int


def are_apart(one: Box, other: Box) -> bool:
    """Tell whether two texts stand on one line with more than a space between them."""
    is_level = one.bottom < other.top and other.bottom < one.top
    return is_level and other.left - one.right > 0.9 * max(one.height, other.height)


def lay_out(words: list[Word], rules: list[Box]) -> str:
    """Return a page's text, with each row of a table as one line."""
    lines: list[str] = []
    placed = zip(words, _cells(words, rules), strict=True)
    for is_ruled, group in groupby(placed, key=lambda pair: pair[1] is not None):
        if is_ruled:
            lines += _ruled_rows([(word, cell) for word, cell in group if cell])
        else:
            lines += _unruled_rows(_lines([word for word, _ in group]))
    return "\n".join(lines)


def _cells(words: list[Word], rules: list[Box]) -> Iterator[Cell | None]:
    """Yield the cell that each word is in, if rules enclose it."""
    upright = sorted(rule for rule in rules if rule.height > rule.width)
    level = [rule for rule in rules if rule.height <= rule.width]

    @cache
    def walls(y: int) -> list[float]:
        crossing = [rule.left for rule in upright if rule.bottom <= y <= rule.top]
        return crossing[:1] + [x for before, x in pairwise(crossing) if x - before > THIN]

    @cache
    def ceiling(y: int, left: float, right: float) -> float | None:
        across = (rule for rule in level if rule.left <= left + THIN and rule.right >= right - THIN)
        return min((rule.top for rule in across if rule.top > y), default=None)

    for word in words:
        y = round(word.box.bottom + word.box.height / 2)
        edges = walls(y)
        place = bisect(edges, word.box.left + word.box.width / 2)
        is_enclosed = len(edges) > 2 and 0 < place < len(edges)
        top = ceiling(y, edges[place - 1], edges[place]) if is_enclosed else None
        yield None if top is None else Cell(top, place - 1, len(edges) - 1)


def _ruled_rows(placed: list[tuple[Word, Cell]]) -> list[str]:
    rows: list[list[str]] = []
    last = None
    for word, cell in placed:
        if not last or abs(cell.top - last.top) > THIN or cell.column < last.column or cell.columns != last.columns:
            rows.append([""] * cell.columns)
        rows[-1][cell.column] += f" {word.text}"
        last = cell
    return [row(cells) for cells in rows]


def _lines(words: list[Word]) -> list[list[Word]]:
    """Return each line as its pieces, which wide gaps divide. The gap after a bullet does not count."""
    lines: list[list[Word]] = []
    for word in words:
        if word.starts_line or not lines:
            lines.append([word])
            continue
        last = lines[-1][-1]
        is_a_mark = len(lines[-1]) == 1 and _LIST_MARK.fullmatch(last.text) and last.text != "#"
        if are_apart(last.box, word.box) and not is_a_mark:
            lines[-1].append(word)
        else:
            box = last.box._replace(right=max(last.box.right, word.box.right))
            lines[-1][-1] = last._replace(text=f"{last.text} {word.text}", box=box)
    return lines


def _unruled_rows(lines: list[list[Word]]) -> Iterator[str]:
    """Take a line of several pieces as a table's header, if the lines below it keep to its columns."""
    start = 0
    while start < len(lines):
        rows, taken = _table(lines[start:]) if len(lines[start]) > 1 else ([], 0)
        if sum(sum(map(bool, cells)) > 1 for cells in rows) > 1:
            yield from (row(cells) if any(cells[1:]) else cells[0].strip() for cells in rows)
            start += taken
        else:
            yield " ".join(piece.text for piece in lines[start])
            start += 1


def _table(lines: list[list[Word]]) -> tuple[list[list[str]], int]:
    """Return the rows that fit under the first line, and how many lines they took."""
    header = [piece.box for piece in lines[0]]
    rows: list[list[str]] = []
    last_column, floor = len(header), header[0].bottom
    for taken, line in enumerate(lines):
        columns = [_column(piece.box, header) for piece in line]
        first = line[0].box
        is_far = floor - first.top > 2 * first.height or first.bottom > header[0].top
        if is_far or -1 in columns or len(set(columns)) < len(columns):
            return rows, taken
        is_wrapped = columns == [last_column] and last_column > 0
        is_further_right = columns[0] > last_column and first.top > floor + first.height / 2
        if not (is_wrapped or is_further_right):
            rows.append([""] * len(header))
        for piece, column in zip(line, columns, strict=True):
            rows[-1][column] += f" {piece.text}"
        last_column, floor = columns[-1], first.bottom
    return rows, len(lines)


def _column(box: Box, header: list[Box]) -> int:
    """Return the heading that a piece is nearest to, or -1 if it lies under several, as prose does."""
    gaps = [max(heading.left - box.right, box.left - heading.right) for heading in header]
    return -1 if sum(gap < 0 for gap in gaps) > 1 else gaps.index(min(gaps))
