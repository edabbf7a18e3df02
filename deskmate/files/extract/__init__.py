"""Takes text and pictures out of documents. `__main__` is the process that does it, with modules for each format."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Sections = Iterator[tuple[str, str]]
"""Each page, slide or sheet, with its label."""

Unread = Counter[str]
"""What a reader passed over, counted under a noun such as "picture"."""

UNREADABLE_LETTERS = "(Some letters on this page could not be read, since its font does not say which they are.)"
"""Ends the text of such a page."""


class Heading(NamedTuple):
    """Where a chapter begins. The top level is 0. A Word file is all one page, and has a line instead."""

    title: str
    level: int
    page: int
    line: int = 0


class Layout(NamedTuple):
    """The number that is printed on each page, if the file says, and its headings."""

    labels: list[str]
    headings: list[Heading]
    revisers: tuple[str, ...] = ()
    """Those whose tracked changes are waiting in a Word file."""


class Figure(NamedTuple):
    """Something that has to be seen, such as a "picture", a "drawing" or a "formula"."""

    kind: str
    page: int
    line: int = 0
    also_shows: str = ""
    """Words that a picture of the page would show, and that its text lacks."""
    member: str = ""
    """Where an Office file keeps the picture, if it has one."""
    crop: tuple[float, ...] = ()
    """The shares that are cut off at the left, top, right and bottom."""
    degrees: float = 0


def row(cells: Iterable[str]) -> str:
    """Return a table's row as one line. An empty cell keeps its place."""
    return " | ".join(" ".join(cell.split()) for cell in cells)


def tag_of(element: Any) -> str:
    """Return an XML element's name without its namespace, or "" for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Any, name: str, default: str = "") -> str:
    """Return an XML attribute, whatever its namespace."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), default)


def parse_xml(data: bytes) -> Any:
    """Return the root of an XML file. Its entities are not expanded, so it cannot pull in other files."""
    from lxml import etree

    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))
