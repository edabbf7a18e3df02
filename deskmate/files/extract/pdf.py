"""Reads a PDF's pages with PDFium, and finds the rows of tables among their words.

A PDF has no tables, only words and lines at places. Words keep the order in which the page draws them, so a wrong
guess adds a "|" and loses nothing.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from ctypes import c_float, c_int
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from deskmate.errors import InvalidInput
from deskmate.files.extract import UNREADABLE_LETTERS, Sections, Unread, row

THIN = 3
"""In points: the thickest rule, and the most by which two rules that meet may miss each other."""

_LIST_MARK = re.compile(r"\W|o|\(?\w{1,2}[.)]|\[\d+\]")


MAX_RULES = 2_000
"""A page with more lines than this is a drawing."""

_NAMELESS_RUN = 8
"""Fewer letters in a row that a font cannot name are most often the brackets of a formula."""

_BROKEN_WORD = re.compile("[\x02\ufffe]")
"""PDFium's marks for a hyphen at the end of a line."""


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
    """A place in a ruled table."""

    column: int
    walls: tuple[float, ...]
    """Where the columns of its row begin and end."""
    tops: tuple[float | None, ...]
    """The height of the rule above each of them. It is higher above a cell that began in an earlier row."""

    @property
    def top(self) -> float:
        return self.tops[self.column] or 0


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
    corners = {round(rule.left) for rule in upright}

    @cache
    def walls(y: int) -> tuple[float, ...]:
        crossing = [rule.left for rule in upright if rule.bottom <= y <= rule.top]
        return (*crossing[:1], *(x for before, x in pairwise(crossing) if x - before > THIN))

    @cache
    def ceilings(left: float, right: float) -> list[float]:
        """Above a cell that spans columns, the rule may come in pieces, which meet where those do."""
        joints = [x for x in corners if left + 2 * THIN < x < right]
        last_pieces = {round(rule.top) for rule in level if rule.left < right - THIN <= rule.right}
        return sorted(
            rule.top
            for rule in level
            if rule.left <= left + THIN
            and round(rule.top) in last_pieces
            and (rule.right >= right - THIN or any(abs(rule.right - x) <= THIN for x in joints))
        )

    @cache
    def tops(y: int) -> tuple[float | None, ...]:
        return tuple(next((top for top in ceilings(*sides) if top > y), None) for sides in pairwise(walls(y)))

    for word in words:
        y = round(word.box.bottom + word.box.height / 2)
        edges = walls(y)
        place = bisect(edges, word.box.left + word.box.width / 2)
        is_enclosed = len(edges) > 2 and 0 < place < len(edges) and tops(y)[place - 1] is not None
        yield Cell(place - 1, edges, tops(y)) if is_enclosed else None


def _ruled_rows(placed: list[tuple[Word, Cell]]) -> Iterator[str]:
    """A cell that spans rows is repeated in each, and one that spans columns is followed by empty ones."""
    rows: list[tuple[Cell, list[str]]] = []
    last = None
    for word, cell in placed:
        if (
            not last
            or abs(cell.top - last.top) > THIN
            or cell.column < last.column
            or len(cell.walls) != len(last.walls)
        ):
            rows.append((cell, [""] * len(cell.tops)))
        rows[-1][1][cell.column] += f" {word.text}"
        last = cell
    grid = max((cell.walls for cell, _ in rows), key=len)
    if not all(abs(grid[_nearest(grid, x)] - x) <= THIN for cell, _ in rows for x in cell.walls):
        yield from (row(texts) for _, texts in rows)  # It is a form or a diagram.
        return
    begun: dict[tuple[int, float | None], str] = {}
    for cell, texts in rows:
        cells = [""] * (len(grid) - 1)
        for left, top, text in zip(cell.walls, cell.tops, texts, strict=False):
            column = _nearest(grid[:-1], left)
            if text:
                begun[column, top] = text
            elif top and top > cell.top + THIN:
                text = begun.get((column, top), "")
            cells[column] += text
        yield row(cells)


def _nearest(walls: Sequence[float], x: float) -> int:
    return min(range(len(walls)), key=lambda index: abs(walls[index] - x))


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


def open_pdf(path: Path) -> Any:
    """Return a PDF's document, unless that needs a password."""
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidInput("is protected by a password") from None
        raise


def pdf(path: Path, unread: Unread) -> Sections:
    """Yield each page."""
    with open_pdf(path) as document:
        unread["attached file"] += document.count_attachments()
        for number, page in enumerate(document, 1):
            text = _page_text(page, unread)
            _count_annotations(page, unread)
            page.close()
            yield f"page {number}", _BROKEN_WORD.sub("", text.replace("\r\n", "\n"))


def _page_text(page: Any, unread: Unread) -> str:
    texts, forms = [], []
    rules: list[Box] = []
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts.append((item, bounds(item)))
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            forms.append(item)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            unread["picture"] += 1
        elif kind == raw.FPDF_PAGEOBJ_PATH and len(rules) <= MAX_RULES:
            rules += _rules(item)
    letters = _letters(page, [*texts, *(text for form in forms for text in _texts_in(form))])
    if with_gaps := _with_nameless_letters(letters):
        return f"{with_gaps}\n{UNREADABLE_LETTERS}"
    text = str(letters.get_text_range())
    some_share_a_line = len(texts) > text.count("\n") + 1
    gaps = sum(are_apart(*pair) for pair in pairwise(box for _, box in texts)) if some_share_a_line else 0
    may_hold_a_table = len(rules) > 2 or gaps > 1
    if not may_hold_a_table or len(rules) > MAX_RULES or page.get_rotation():
        return text
    return _joined(lay_out(_words(letters), rules))


def _joined(text: str) -> str:
    """PDFium gives a rare character as two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _letters(page: Any, texts: list[tuple[Any, Box]]) -> Any:
    """Return a page's letters, also those in a font that neither the file nor this computer has.

    PDFium drops those, as they have no width. An outline gives them one. It also brings back lone spaces, which are
    better left out.
    """
    letters = page.get_textpage()
    narrow = (text for text, box in texts if box.width < 0.01)
    dropped = [text for text in narrow if not raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(text))]
    if not dropped:
        return letters
    for text in dropped:
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
        raw.FPDFPageObj_SetStrokeWidth(text, 1)
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)  # This has it measured again.
    return max(letters, page.get_textpage(), key=lambda each: sum(map(str.isalnum, each.get_text_range())))


def _texts_in(form: Any) -> Iterator[tuple[Any, Box]]:
    for index in range(raw.FPDFFormObj_CountObjects(form)):
        item = raw.FPDFFormObj_GetObject(form, index)
        if (kind := raw.FPDFPageObj_GetType(item)) == raw.FPDF_PAGEOBJ_TEXT:
            yield item, bounds(item)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _texts_in(item)


def _with_nameless_letters(letters: Any) -> str:
    """Return a page's text with a mark for each letter that its font does not name, or "" if it can be read as it is.

    For such a letter PDFium gives its number in the font. In old TeX fonts that is the letter itself.
    """

    def is_nameless(index: int) -> bool:
        return bool(raw.FPDFText_HasUnicodeMapError(letters.raw, index) == 1)

    total = letters.count_chars()
    if not any(map(is_nameless, range(0, total, _NAMELESS_RUN))):
        return ""
    signs = [(chr(raw.FPDFText_GetUnicode(letters.raw, index)), is_nameless(index)) for index in range(total)]
    nameless = [sign for sign, lacks_a_name in signs if lacks_a_name]
    text = "".join("\ufffd" if lacks_a_name else sign for sign, lacks_a_name in signs)
    has_a_run = "\ufffd" * _NAMELESS_RUN in "".join(text.split()) or 2 * len(nameless) > total
    reads_as_words = 2 * sum("a" <= sign <= "z" for sign in nameless) > len(nameless)
    return _joined(text) if has_a_run and not reads_as_words else ""


def has_unreadable_letters(letters: Any) -> bool:
    """Whether only a picture of the page shows some of its words."""
    return bool(_with_nameless_letters(letters))


def _count_annotations(page: Any, unread: Unread) -> None:
    nouns = {raw.FPDF_ANNOT_TEXT: "comment", raw.FPDF_ANNOT_FREETEXT: "comment", raw.FPDF_ANNOT_WIDGET: "form field"}
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        if noun := nouns.get(raw.FPDFAnnot_GetSubtype(annotation)):
            unread[noun] += 1
        raw.FPDFPage_CloseAnnot(annotation)


def bounds(item: Any) -> Box:
    """Return where a text, an image or a path lies."""
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    return Box(left.value, bottom.value, right.value, top.value)


def _rules(item: Any) -> list[Box]:
    """Return the level and upright lines of a path. Some programs draw a line as a thin filled box."""
    box = bounds(item)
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
