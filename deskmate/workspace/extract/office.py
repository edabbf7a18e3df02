"""Reads Word, PowerPoint and Excel files."""

import csv
import io
import re
import zipfile
from datetime import timedelta
from pathlib import Path
from typing import Any

from deskmate.workspace.extract import Sections, Unread, attribute, parse_xml, row, tag_of
from deskmate.workspace.extract.equations import equation

_NOT_TEXT = {
    "pic": "picture",
    "imagedata": "picture",
    "chart": "chart",
    "relIds": "diagram",
    "object": "embedded object",
    "oleObj": "embedded object",
    "altChunk": "embedded object",
}
_ODS_DURATION = re.compile(r"\APT(\d+)H(\d\d)M\d\dS\Z")
"""The library leaves one of 24 hours or more as it is stored."""
_NOT_CELLS = {
    "picture": r"(xl/media|Pictures)/.+",
    "chart": r"xl/charts/chart\d+\.xml",
    "commented sheet": r"xl/comments\d*\.xml",
}


def docx(path: Path, unread: Unread) -> Sections:
    """Yield the body, followed by the headers, footers, notes and comments."""
    from docx import Document

    document = Document(str(path))
    kinds = ("/header", "/footer", "/footnotes", "/endnotes", "/comments")
    others = [parse_xml(link.target_part.blob) for link in document.part.rels.values() if link.reltype.endswith(kinds)]
    yield "", "".join(_text(part, unread) for part in [document.element, *others]).rstrip("\n")


def pptx(path: Path, unread: Unread) -> Sections:
    """Yield each slide with its notes."""
    from pptx import Presentation

    for number, slide in enumerate(Presentation(str(path)).slides, 1):
        text = _text(slide.element, unread)
        if slide.has_notes_slide and slide.notes_slide.notes_placeholder is not None:
            text += f"Notes: {_text(slide.notes_slide.notes_placeholder.element, unread)}"
        unread["commented slide"] += any(link.reltype.endswith("/comments") for link in slide.part.rels.values())
        yield f"slide {number}", text.rstrip("\n")


def _text(element: Any, unread: Unread) -> str:
    """Walk the XML, since the libraries leave out equations, content controls, tracked insertions and text boxes."""
    tag = tag_of(element)
    if tag == "t":
        return str(element.text or "")
    if tag == "oMath":
        return equation(element) + (" " if tag_of(element.getparent()) == "oMathPara" else "")
    if tag in ("pPr", "lstStyle", "del", "moveFrom", "Fallback"):  # Formatting, deleted text, and second copies.
        return ""
    if tag in _NOT_TEXT:
        unread[_NOT_TEXT[tag]] += 1
        return ""
    text = "".join(_text(child, unread) for child in element)
    if tag == "tc":
        span = element.find("{*}tcPr/{*}gridSpan")
        return row([text]) + " | " * (1 if span is None else min(int(attribute(span, "val", "1")), 64))
    if tag == "tr":
        return text.removesuffix(" | ") + "\n"
    if tag == "comment":
        return f"Comment: {text}"
    return text + {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}.get(tag, "")


def workbook(path: Path, unread: Unread) -> Sections:
    """Yield each sheet of an Excel or OpenDocument workbook, with tabs between its cells."""
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(path) as archive:
        for noun, pattern in _NOT_CELLS.items():
            unread[noun] += sum(bool(re.fullmatch(pattern, name)) for name in archive.namelist())
    book = CalamineWorkbook.from_path(path)
    for name in book.sheet_names:
        text = io.StringIO()
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, cells) for cells in rows)
        yield f"sheet {name}", text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, str):
        return _ODS_DURATION.sub(r"\1:\2", value)
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")
