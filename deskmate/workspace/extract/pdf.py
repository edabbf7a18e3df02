"""Reads a PDF's pages with PDFium. Only a page that may hold a table is measured word by word, as that is slow."""

import re
from ctypes import c_float, c_int
from itertools import pairwise
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from deskmate.errors import InvalidInput
from deskmate.workspace.extract import Sections, Unread
from deskmate.workspace.extract.pdf_tables import THIN, Box, Word, are_apart, lay_out

MAX_RULES = 2_000
"""A page with more lines than this is a drawing."""

_BROKEN_WORD = re.compile("[\x02\ufffe]")
"""PDFium's marks for a hyphen at the end of a line."""


def pdf(path: Path, unread: Unread) -> Sections:
    """Yield each page."""
    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidInput("is protected by a password") from None
        raise
    with document:
        unread["attached file"] += document.count_attachments()
        for number, page in enumerate(document, 1):
            text = _page_text(page, unread)
            _count_annotations(page, unread)
            page.close()
            yield f"page {number}", _BROKEN_WORD.sub("", text.replace("\r\n", "\n"))


def _page_text(page: Any, unread: Unread) -> str:
    letters = page.get_textpage()
    text = str(letters.get_text_range())
    texts = []
    rules: list[Box] = []
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append(item)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            unread["picture"] += 1
        elif kind == raw.FPDF_PAGEOBJ_PATH and len(rules) <= MAX_RULES:
            rules += _rules(item)
    some_share_a_line = len(texts) > text.count("\n") + 1
    gaps = sum(are_apart(*pair) for pair in pairwise(map(_bounds, texts))) if some_share_a_line else 0
    may_hold_a_table = len(rules) > 2 or gaps > 1
    if not may_hold_a_table or len(rules) > MAX_RULES or page.get_rotation():
        return text
    # PDFium gives a rare character as two halves, which this joins.
    return lay_out(_words(letters), rules).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _count_annotations(page: Any, unread: Unread) -> None:
    nouns = {raw.FPDF_ANNOT_TEXT: "comment", raw.FPDF_ANNOT_FREETEXT: "comment", raw.FPDF_ANNOT_WIDGET: "form field"}
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        if noun := nouns.get(raw.FPDFAnnot_GetSubtype(annotation)):
            unread[noun] += 1
        raw.FPDFPage_CloseAnnot(annotation)


def _bounds(item: Any) -> Box:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    return Box(left.value, bottom.value, right.value, top.value)


def _rules(item: Any) -> list[Box]:
    """Return the level and upright lines of a path. Some programs draw a line as a thin filled box."""
    box = _bounds(item)
    if min(box.width, box.height) <= THIN:
        return [box] if max(box.width, box.height) > THIN else []
    fill, stroke = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(item, fill, stroke)
    if not stroke.value:
        return []
    matrix, x, y = raw.FS_MATRIX(), c_float(), c_float()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    on_page = pypdfium2.PdfMatrix.from_raw(matrix).on_point
    lines, start = [], (0.0, 0.0)
    for index in range(min(raw.FPDFPath_CountSegments(item), MAX_RULES)):
        segment = raw.FPDFPath_GetPathSegment(item, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        end = on_page(x.value, y.value)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            (left, right), (bottom, top) = sorted((start[0], end[0])), sorted((start[1], end[1]))
            lines.append(Box(left, bottom, right, top))
        start = end
    return [line for line in lines if min(line.width, line.height) < 0.5 and max(line.width, line.height) > THIN]


def _words(letters: Any) -> list[Word]:
    text = "".join(chr(raw.FPDFText_GetUnicode(letters.raw, index)) for index in range(letters.count_chars()))
    words, first, last = [], raw.FS_RECTF(), raw.FS_RECTF()
    for match in re.finditer(r"(\s*)(\S+)", text.replace("\0", " ").rstrip()):
        raw.FPDFText_GetLooseCharBox(letters.raw, match.start(2), first)
        raw.FPDFText_GetLooseCharBox(letters.raw, match.end(2) - 1, last)
        box = Box(first.left, first.bottom, max(first.right, last.right), first.top)
        words.append(Word(match[2], box, starts_line="\n" in match[1]))
    return words
