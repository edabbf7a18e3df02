"""Finds a PDF's chapters and the pages that their text does not do justice to, and draws those.

A PDF has no figures, only images, paths and letters at places. A wrong guess here costs one picture, and a missed
figure costs the answer, so doubt counts for the picture.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint, c_ushort, create_string_buffer
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from deskmate.files.extract import Figure, Heading, Layout
from deskmate.files.extract.pdf import THIN, Box, bounds, has_unreadable_letters
from deskmate.files.extract.pictures import Encoded, encoded, flattened, labelled

PAGE_SIDE = 1_600
"""In pixels. An A4 page's footnotes and indices can still be read."""
MOST_HEADINGS = 2_000
MOST_MARKS = 3_000
PAGES_COMPARED = 12
SMALL = 12
"""In points: the largest bullet, arrowhead or rounded corner."""

_MATHS_FONT = re.compile(rb"CMMI|CMEX|MSBM|Math|MT-?Extra|MTMI|[tp]xmi|Euclid", re.I)
_MATHS_SIGN = re.compile("[∑∏∫∬∮√∂∇\U0001d400-\U0001d7ff]")
_RELATION = re.compile("[=<>≤≥≈≠∈→]")
_CAPTION = re.compile(r"^(?:Fig(?:ur[ea])?|Abb(?:ildung)?|Diagram|Рис|图|図)\.? ?\d[\d.-]*(?:[:.]| [A-Z]|\r?$)", re.M)
_DRAWN_BY_HAND = {
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_LINE,
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_CIRCLE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_POLYLINE,
    raw.FPDF_ANNOT_STAMP,
}


class Mark(NamedTuple):
    """Something on a page that is not text. The same logo on two pages gives equal marks."""

    kind: str
    """"image", "shape" (with a curve or a slant), "arrowhead", "dot", "box" or "rule"."""
    box: Box
    checksum: int = 0


def layout(path: Path) -> Layout:
    """Return the number that is printed on each page, where the file states it, and the bookmarks."""
    with pypdfium2.PdfDocument(path) as document:
        headings = []
        for bookmark in islice(document.get_toc(max_depth=3), MOST_HEADINGS):
            if (place := bookmark.get_dest()) and (index := place.get_index()) is not None:
                headings.append(Heading(bookmark.get_title(), bookmark.level, index + 1))
        return Layout([document.get_page_label(index) for index in range(len(document))], headings)


def figures(path: Path, numbers: list[int], in_doubt: bool) -> Iterator[Figure | None]:
    """Yield a figure, or None, for each page that it looks at, so that the caller can keep time."""
    with pypdfium2.PdfDocument(path) as document:
        step = len(document) // PAGES_COMPARED | 1  # An odd step meets both left and right pages.
        others = range(0, len(document), step)
        repeats: Counter[Mark] = Counter()
        for index in others:
            repeats.update(set(_marks_on(page := document[index])))
            page.close()
            yield None
        for number in numbers:
            page = document[number - 1]
            kind = _kind_of(page, repeats, len(others), in_doubt=in_doubt)
            yield Figure(kind, number, also_shows=_annotations(page)[1]) if kind else None
            page.close()


def draw(path: Path, figure: Figure, label: str) -> Encoded:
    """Return the page that a figure is on."""
    with pypdfium2.PdfDocument(path) as document:
        page = document[figure.page - 1]
        image = page.render(scale=PAGE_SIDE / max(page.get_size())).to_pil()
        return encoded(labelled(flattened(image), label))


def _kind_of(page: Any, repeats: Counter[Mark], compared: int, *, in_doubt: bool) -> str:
    """Say why a page has to be seen, or return "". With `in_doubt`, any line of its own is reason enough."""
    letters, sheet = page.get_textpage(), Box(*page.get_bbox())
    text, marks = letters.get_text_range(), _marks_on(page)
    own = [mark for mark in marks if not _is_decoration(mark, sheet, letters, repeats[mark], compared)]
    if any(mark.kind == "image" for mark in (own if text.strip() else marks)) or has_unreadable_letters(letters):
        return "picture"
    if _annotations(page)[0] or _is_a_drawing(own, letters) or (own and (in_doubt or _CAPTION.search(text))):
        return "drawing"
    return "formula" if _has_a_formula(letters) else ""


def _is_decoration(mark: Mark, sheet: Box, letters: Any, repeats: int, compared: int) -> bool:
    """Whether it is a logo or a rule in the margin, or a logo or a watermark that nearly all pages have."""
    box = mark.box
    across = ((box.left + box.right) / 2 - sheet.left) / sheet.width
    up = ((box.bottom + box.top) / 2 - sheet.bottom) / sheet.height
    share = box.width * box.height / (sheet.width * sheet.height)
    is_at_the_edge = not (0.15 < across < 0.85 and 0.15 < up < 0.85)
    is_a_background = mark.kind == "box" and share > 0.8
    is_a_letterhead = share < 0.02 and not 0.08 < up < 0.92
    if is_a_background or is_a_letterhead or (is_at_the_edge and repeats >= max(2, compared / 4)):
        return True
    return repeats >= max(3, compared * 0.7) and (share < 0.03 or bool(letters.get_text_bounded(*box).strip()))


def _is_a_drawing(marks: list[Mark], letters: Any) -> bool:
    """Level and upright lines make a table or a frame if there is text in them, and a chart or a diagram if not."""
    kinds = Counter(mark.kind for mark in marks)
    if kinds["shape"] or kinds["arrowhead"] > 1 or kinds["dot"] > 30 or len(marks) > MOST_MARKS / 2:
        return True
    empty = [mark.box for mark in marks if mark.kind == "box" and not letters.get_text_bounded(*mark.box).strip()]
    are_bars = len({box.width for box in empty}) > 2 or len({box.height for box in empty}) > 2
    if are_bars or any(min(box.width, box.height) > 3 * SMALL for box in empty):
        return True
    rules = [mark.box for mark in marks if mark.kind == "rule"]
    if not any(rule.height > 2 * SMALL for rule in rules) or not any(rule.width > 2 * SMALL for rule in rules):
        return False
    lefts, bottoms, rights, tops = zip(*rules, strict=True)
    return len(letters.get_text_bounded(min(lefts), min(bottoms), max(rights), max(tops)).split()) < 5


def _has_a_formula(letters: Any) -> bool:
    """Plain text loses fractions, powers and indices. They go with a maths font, or with small letters near a "="."""
    text = "".join(chr(raw.FPDFText_GetUnicode(letters.raw, index)) for index in range(letters.count_chars()))
    if _MATHS_SIGN.search(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")):
        return True
    name, variables = create_string_buffer(128), 0
    for word in re.finditer(r"[^\W\d_]+", text):
        raw.FPDFText_GetFontInfo(letters.raw, word.start(), name, len(name), None)
        variables += bool(_MATHS_FONT.search(name.value))
    if variables > 3 or (variables and _RELATION.search(text)):
        return True
    for equals in re.finditer("=", text):
        near = range(max(0, equals.start() - 12), min(len(text), equals.end() + 12))
        boxes = [Box(*letters.get_charbox(index, loose=True)) for index in near if not text[index].isspace()]
        if any(_is_a_script(*pair) for pair in pairwise(boxes)):
            return True
    return False


def _is_a_script(base: Box, after: Box) -> bool:
    is_beside = abs(after.left - base.right) < THIN and after.bottom < base.top and base.bottom < after.top
    is_shifted = after.top > base.top or after.bottom < base.bottom or after.bottom > base.bottom + base.height / 4
    return is_beside and is_shifted and after.height < 0.85 * base.height


def _annotations(page: Any) -> tuple[bool, str]:
    """Return whether someone has drawn or typed on the page, and the words that its own text lacks."""
    is_drawn_on, words = False, []
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        is_drawn_on |= raw.FPDFAnnot_GetSubtype(annotation) in _DRAWN_BY_HAND
        for key in (b"Contents", b"V"):
            size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            value = (c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, key, value, size)
            words.append(bytes(value)[:-2].decode("utf-16-le", "replace"))
        raw.FPDFPage_CloseAnnot(annotation)
    return is_drawn_on, "\n".join(filter(None, words))


def _marks_on(page: Any) -> list[Mark]:
    items = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw)))
    return list(islice(_marks(items, pypdfium2.PdfMatrix()), MOST_MARKS))


def _marks(items: Iterator[Any], to_page: Any) -> Iterator[Mark]:
    for item in items:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        box = Box(*map(round, to_page.on_rect(*bounds(item))))
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(item, own)
        matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(to_page)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inside = (raw.FPDFFormObj_GetObject(item, index) for index in range(raw.FPDFFormObj_CountObjects(item)))
            yield from _marks(inside, matrix)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            data = create_string_buffer(raw.FPDFImageObj_GetImageDataRaw(item, None, 0))
            raw.FPDFImageObj_GetImageDataRaw(item, data, len(data))
            is_tiny = max(box.width, box.height) < 2 * SMALL or min(box.width, box.height) <= THIN
            yield Mark("dot" if is_tiny else "image", box, zlib.crc32(data))
        elif kind == raw.FPDF_PAGEOBJ_PATH and _is_visible(item):
            yield Mark(_kind_of_path(item, matrix, box), box)


def _is_visible(path: Any) -> bool:
    fill, stroke = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return bool(stroke.value or (fill.value and alpha.value and min(red.value, green.value, blue.value) < 250))


def _kind_of_path(path: Any, matrix: Any, box: Box) -> str:
    if min(box.width, box.height) <= THIN:
        return "rule"
    x, y, last = c_float(), c_float(), (0.0, 0.0)
    slants, curves, straights = [], [], 0
    for index in range(min(raw.FPDFPath_CountSegments(path), MOST_MARKS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)
        shorter, longer = sorted((abs(point[0] - last[0]), abs(point[1] - last[1])))
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            curves.append(longer)
        elif kind == raw.FPDF_SEGMENT_LINETO and shorter > longer / 50:
            slants.append(longer)
        elif kind == raw.FPDF_SEGMENT_LINETO:
            straights += 1
        last = point
    if max(box.width, box.height) <= SMALL:
        return "arrowhead" if slants else "dot"
    is_a_rounded_frame = 2 <= straights <= len(curves) <= 24 and max(curves) < SMALL / 2
    if (slants or curves) and not is_a_rounded_frame:
        return "shape"
    return "box" if straights > 1 else "rule"
