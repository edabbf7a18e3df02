"""Reads the texts, presentations and spreadsheets of LibreOffice."""

import re
import zipfile
from pathlib import Path
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.workspace.extract import Sections, Unread, attribute, office, parse_xml, row, tag_of

_NOT_TEXT = {"image": "picture", "object": "embedded object", "object-ole": "embedded object", "plugin": "recording"}
_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n"}
_MAX_REPEATS = 64


def text(path: Path, unread: Unread) -> Sections:
    """Yield the body, followed by the headers and footers."""
    parts = _parts(path, "content.xml", "body") + _parts(path, "styles.xml", "master-styles")
    yield "", "".join(_text(part, unread) for part in parts).rstrip("\n")


def slides(path: Path, unread: Unread) -> Sections:
    """Yield each slide with its notes."""
    for number, slide in enumerate(_parts(path, "content.xml", "page"), 1):
        yield f"slide {number}", _text(slide, unread).rstrip("\n")


def sheets(path: Path, unread: Unread) -> Sections:
    """Yield each sheet, as from an Excel workbook."""
    content = _member(path, "content.xml")
    unread["comment"] += content.count(b"</office:annotation>")
    unread["embedded object"] += len(re.findall(rb"<draw:object\b", content))
    yield from office.workbook(path, unread)


def _member(path: Path, name: str) -> bytes:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if "encrypted-package" in names or b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise InvalidInput("is protected by a password")
        return archive.read(name) if name in names else b""


def _parts(path: Path, member: str, tag: str) -> list[Any]:
    content = _member(path, member)
    return list(parse_xml(content).iter(f"{{*}}{tag}")) if content else []


def _text(element: Any, unread: Unread, *, in_paragraph: bool = False) -> str:
    tag = tag_of(element)
    if tag == "image" and tag_of(element.getparent()) == "frame" and element.getprevious() is not None:
        return ""  # It only shows the table or object before it, to programs that cannot.
    if tag in _NOT_TEXT:
        unread[_NOT_TEXT[tag]] += 1
        return ""
    if tag in ("", "tracked-changes", "note-citation"):
        return ""
    if tag in _SIGNS:
        return _SIGNS[tag]
    if tag == "table-row":
        cells = []
        for cell in element:
            repeats = min(int(attribute(cell, "number-columns-repeated", "1")), _MAX_REPEATS)
            cells += [_text(cell, unread)] * repeats
        return row(cells) + "\n"
    if tag in ("note", "annotation"):
        inside = " ".join("".join(_text(child, unread) for child in element).split())
        return f" [{'Note' if tag == 'note' else 'Comment'}: {inside}]"
    if tag == "notes":
        notes = "".join(_text(child, unread) for child in element)
        return f"Notes: {notes}" if notes.strip() else ""
    is_prose = tag in ("p", "h") or (in_paragraph and tag != "frame")
    pieces = [element.text if is_prose else ""]
    for child in element:
        pieces += [_text(child, unread, in_paragraph=is_prose), child.tail if is_prose else ""]
    return "".join(filter(None, pieces)) + ("\n" if tag in ("p", "h") else "")
