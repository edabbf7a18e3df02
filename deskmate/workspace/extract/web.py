"""Reads web pages, and the e-books that are made of them."""

import posixpath
import re
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from deskmate.errors import InvalidInput
from deskmate.workspace.documents import text_of
from deskmate.workspace.extract import Sections, Unread, parse_xml, row, tag_of

_NOT_TEXT = {
    "img": "picture",
    "svg": "picture",
    "video": "video",
    "audio": "sound recording",
    "iframe": "embedded page",
    "object": "embedded object",
}
_BLOCK = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|figcaption|figure|footer|h[1-6r]|header|li|main"
    "|nav|[ou]l|option|p|section|summary|table|t[dhr]|title"
)
_MAX_SPAN = 64


def page(path: Path, unread: Unread) -> Sections:
    """Yield what a browser would show."""
    yield "", html_text(text_of(path.read_bytes(), ""), unread)


def epub(path: Path, unread: Unread) -> Sections:
    """Yield each part of a book, in reading order."""
    with zipfile.ZipFile(path) as book:
        index = parse_xml(book.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = parse_xml(book.read(index))
        links = {item.get("id"): item.get("href") for item in package.iter("{*}item")}
        locks = book.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in book.namelist() else b""
        for number, item in enumerate(package.iter("{*}itemref"), 1):
            member = posixpath.normpath(posixpath.join(posixpath.dirname(index), unquote(links[item.get("idref")])))
            if member.encode() in locks:
                raise InvalidInput("is copy-protected")
            # HTML would take an empty <script/> as left open, and hide the rest of the page.
            source = re.sub(r"<(script|style|title|iframe)\b[^<>]*/>", "", text_of(book.read(member), ""))
            yield f"section {number}", html_text(source, unread)


def html_text(source: str, unread: Unread) -> str:
    """Return a page's text: a line for each heading, paragraph and table row."""
    from lxml import etree

    # What follows a stray end of the page is shown by browsers, but dropped by this parser.
    source = re.sub(r"(?i)</(body|html)>", "", source)
    root = etree.fromstring(source.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    lines = [] if root is None else _text(root, unread).split("\n")
    return "\n".join(line.strip(" ").replace("\xa0", " ") for line in lines if line.strip())


def _text(element: Any, unread: Unread) -> str:
    tag = tag_of(element)
    if tag in ("", "script", "style", "template", "annotation"):
        return ""
    if tag in _NOT_TEXT:
        unread[_NOT_TEXT[tag]] += 1
        return f" {_spaced(element.get('alt'))} "
    if tag == "math" and element.get("alttext"):
        return _spaced(element.get("alttext"))
    if tag == "pre":  # Spaces that do not break keep the indents of code.
        return "\n" + "".join(element.itertext()).replace(" ", "\xa0") + "\n"
    if tag == "tr" and element.find(".//table") is None:  # A table round a table only lays out the page.
        return f"\n{row(_cells(element, unread))}\n"
    text = _spaced(element.text) + "".join(_text(child, unread) + _spaced(child.tail) for child in element)
    if tag == "sup" and text.isdecimal():
        return f"^{text}"
    return f"\n{text}\n" if _BLOCK.fullmatch(tag) else text


def _cells(table_row: Any, unread: Unread) -> list[str]:
    cells = []
    for cell in filter(tag_of, table_row):
        span = cell.get("colspan", "")
        cells += [_text(cell, unread), *[""] * (min(int(span), _MAX_SPAN) - 1 if span.isdecimal() else 0)]
    return cells


def _spaced(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")
