"""Reads the texts, presentations and spreadsheets of Microsoft Office and LibreOffice, with their equations."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.files.extract import Sections, Unread, attribute, parse_xml, row, tag_of

OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
"""How a .doc file begins. Office wraps an encrypted file in the same."""

Span = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last row and column of a merged cell."""

_AMOUNT = re.compile(r"\d+(?:[.,:]\d+)? ?(?:%|h)?")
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

_NOT_OPEN_TEXT = {
    "image": "picture",
    "object": "embedded object",
    "object-ole": "embedded object",
    "plugin": "recording",
}
_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n"}
_MAX_REPEATS = 64
RAISED = str.maketrans("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")


def equation(element: Any) -> str:
    """Return an Office Math element as it would be typed, such as "(a+b)/2"."""
    tag = tag_of(element)
    if tag == "t":
        return str(element.text or "")
    if tag.endswith("Pr") or tag == "del":
        return ""
    children = [(tag_of(child), equation(child)) for child in element]
    part = dict(children)
    base, items = part.get("e", ""), [text for name, text in children if name in ("e", "mr")]
    below, above = _script("_", part.get("sub", "")), _script("^", part.get("sup", ""))
    match tag:
        case "f" if _setting(element, "type", "") == "noBar":
            return f"{part.get('num', '')} over {part.get('den', '')}"
        case "f":
            return f"({_grouped(part.get('num', ''))}/{_grouped(part.get('den', ''))})"
        case "sSub" | "sSup" | "sSubSup":
            return base + below + above
        case "sPre":
            return f"{below}{above} {base}"
        case "rad":
            return f"({base})^(1/{_grouped(part['deg'])})" if part.get("deg") else f"√({base})"
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{below}{above} {base}"
        case "d":
            inside = _setting(element, "sepChr", "|").join(items)
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "limLow" | "limUpp":
            return base + _script("_" if tag == "limLow" else "^", part.get("lim", ""))
        case "func":
            return f"{part.get('fName', '')} {base}"
        case "acc" | "bar":
            return _grouped(base) + _setting(element, "chr", "\u0302" if tag == "acc" else "\u0305")
        case "mr":
            return ", ".join(items)
        case "m" | "eqArr":
            return "; ".join(items)
    return "".join(text for _, text in children)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() else f"({text})"


def _script(sign: str, text: str) -> str:
    return sign + _grouped(text) if text else ""


def _setting(element: Any, name: str, default: str) -> str:
    setting = element.find(f"{{*}}{tag_of(element)}Pr/{{*}}{name}")
    return default if setting is None else attribute(setting, "val", default)


def docx(path: Path, unread: Unread) -> Sections:
    """Yield the body, followed by the headers, footers, notes and comments."""
    from docx import Document

    document = Document(str(path))
    others = [parse_xml(part.blob) for part in word_parts(document)[1:]]
    yield "", "".join(text_in(part, unread) for part in [document.element, *others]).rstrip("\n")


def word_parts(document: Any) -> list[Any]:
    """Return the parts of a Word file that have text, the body first."""
    kinds = ("/header", "/footer", "/footnotes", "/endnotes", "/comments")
    others = (link.target_part for link in document.part.rels.values() if link.reltype.endswith(kinds))
    return [document.part, *dict.fromkeys(others)]


def pptx(path: Path, unread: Unread) -> Sections:
    """Yield each slide with its notes."""
    from pptx import Presentation

    for number, slide in enumerate(Presentation(str(path)).slides, 1):
        text = text_in(slide.element, unread)
        if slide.has_notes_slide and slide.notes_slide.notes_placeholder is not None:
            text += f"Notes: {text_in(slide.notes_slide.notes_placeholder.element, unread)}"
        unread["commented slide"] += any(link.reltype.endswith("/comments") for link in slide.part.rels.values())
        yield f"slide {number}", text.rstrip("\n")


def is_raised(text_element: Any) -> bool:
    """Whether a run's text is a superscript, in Word or in PowerPoint."""
    settings = next(text_element.itersiblings("{*}rPr", preceding=True), None)
    if settings is None:
        return False
    in_word = any(attribute(each, "val") == "superscript" for each in settings.iterfind("{*}vertAlign"))
    return in_word or bool(re.match("[1-9]", settings.get("baseline", "")))


def text_in(element: Any, unread: Unread) -> str:
    """Walk the XML, since the libraries leave out equations, content controls, tracked insertions and text boxes."""
    tag = tag_of(element)
    if tag == "t":
        text = str(element.text or "")  # 10⁶ is not 106. A raised word, as in 2nd, is clear as it stands.
        return text.translate(RAISED) if is_raised(element) and not re.search("[a-zA-Z]{2}", text) else text
    if tag == "oMath":
        return equation(element) + (" " if tag_of(element.getparent()) == "oMathPara" else "")
    if tag in ("pPr", "lstStyle", "del", "moveFrom", "Fallback"):  # Formatting, deleted text, and second copies.
        return ""
    if tag in _NOT_TEXT:
        unread[_NOT_TEXT[tag]] += 1
        return ""
    if tag == "tbl":
        return "".join(f"{row(cells)}\n" for cells in _table(element, unread))
    text = "".join(text_in(child, unread) for child in element)
    if tag == "comment":
        return f"Comment: {text}"
    if tag == "txbxContent":  # A text box hangs on a paragraph, and is no part of its sentence.
        return f"\n{text}"
    return text + {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}.get(tag, "")


def _table(table: Any, unread: Unread) -> Iterator[list[str]]:
    """Yield each row. A cell that spans rows is repeated in each, so that every row can be read by itself."""
    above: list[str] = []
    for table_row in _inside(table, "tr"):
        cells = [""] * _columns(table_row.find("{*}trPr/{*}gridBefore"), 0)
        for cell in _inside(table_row, "tc"):
            text, merge = text_in(cell, unread), cell.find("{*}tcPr/{*}vMerge")
            goes_on = cell.get("vMerge") in ("1", "true") or (
                merge is not None and attribute(merge, "val") != "restart"
            )
            cells.append(above[len(cells)] if goes_on and len(cells) < len(above) and not text.strip() else text)
            cells += [""] * (_columns(cell.find("{*}tcPr/{*}gridSpan"), 1) - 1)
        yield cells
        above = cells


def _inside(element: Any, tag: str) -> Iterator[Any]:
    """Yield a table's rows or a row's cells, also those that a content control wraps."""
    for child in element:
        if tag_of(child) == tag:
            yield child
        elif tag_of(child) not in ("del", "moveFrom", "Fallback"):
            yield from _inside(child, tag)


def _columns(setting: Any, default: int) -> int:
    return default if setting is None else min(int(attribute(setting, "val", str(default))), _MAX_REPEATS)


def workbook(path: Path, unread: Unread, spans: dict[str, list[Span]] | None = None) -> Sections:
    """Yield each sheet of an Excel or OpenDocument workbook, with tabs between its cells.

    The library knows the merged cells of Excel. For OpenDocument, `spans` has those of each sheet.
    """
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(path) as archive:
        for noun, pattern in _NOT_CELLS.items():
            unread[noun] += sum(bool(re.fullmatch(pattern, name)) for name in archive.namelist())
    book = CalamineWorkbook.from_path(path)
    for name in book.sheet_names:
        text = io.StringIO()
        sheet = book.get_sheet_by_name(name)
        rows = [[*map(_cell, cells)] for cells in sheet.to_python(skip_empty_area=False)]
        _fill_down(rows, (sheet.merged_cell_ranges or []) if spans is None else spans.get(name, []))
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        yield f"sheet {name}", text.getvalue()


def _fill_down(rows: list[list[str]], spans: list[Span]) -> None:
    """Repeat a merged cell in each of its rows that says anything. An amount is theirs together, so it stands once."""
    is_used = [any(cells) for cells in rows]
    for (top, column), (bottom, _) in spans:
        text = rows[top][column] if top < len(rows) and column < len(rows[top]) else ""
        if text and not (column and _AMOUNT.fullmatch(text)):
            for number in range(top + 1, min(bottom + 1, len(rows))):
                if is_used[number] and not rows[number][column]:
                    rows[number][column] = text


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, str):
        return _ODS_DURATION.sub(r"\1:\2", value)
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")


def open_text(path: Path, unread: Unread) -> Sections:
    """Yield the body, followed by the headers and footers."""
    parts = _parts(path, "content.xml", "body") + _parts(path, "styles.xml", "master-styles")
    yield "", "".join(_open_text(part, unread) for part in parts).rstrip("\n")


def open_slides(path: Path, unread: Unread) -> Sections:
    """Yield each slide with its notes."""
    for number, slide in enumerate(_parts(path, "content.xml", "page"), 1):
        yield f"slide {number}", _open_text(slide, unread).rstrip("\n")


def open_sheets(path: Path, unread: Unread) -> Sections:
    """Yield each sheet, as from an Excel workbook."""
    content = _member(path, "content.xml")
    unread["comment"] += content.count(b"</office:annotation>")
    unread["embedded object"] += len(re.findall(rb"<draw:object\b", content))
    sheets = parse_xml(content).iter("{*}table") if re.search(rb'rows-spanned="(?!1")', content) else ()
    yield from workbook(path, unread, {attribute(sheet, "name"): list(_spans(sheet)) for sheet in sheets})


def _spans(sheet: Any) -> Iterator[Span]:
    top = 0
    for table_row in _inside(sheet, "table-row"):
        column = 0
        for cell in table_row:
            if (height := int(attribute(cell, "number-rows-spanned", "1"))) > 1:
                yield (top, column), (top + height - 1, column)
            column += int(attribute(cell, "number-columns-repeated", "1"))
        top += int(attribute(table_row, "number-rows-repeated", "1"))


def _member(path: Path, name: str) -> bytes:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if "encrypted-package" in names or b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise InvalidInput("is protected by a password")
        return archive.read(name) if name in names else b""


def _parts(path: Path, member: str, tag: str) -> list[Any]:
    content = _member(path, member)
    return list(parse_xml(content).iter(f"{{*}}{tag}")) if content else []


def _open_table(table: Any, unread: Unread) -> Iterator[list[str]]:
    from_above: dict[int, tuple[str, int]] = {}  # By column, a cell's text and its last row.
    for number, table_row in enumerate(_inside(table, "table-row")):
        cells: list[str] = []
        for cell in table_row:
            text = _open_text(cell, unread)
            if (height := int(attribute(cell, "number-rows-spanned", "1"))) > 1:
                from_above[len(cells)] = text, number + height - 1
            cells += [text] * min(int(attribute(cell, "number-columns-repeated", "1")), _MAX_REPEATS)
        for column, (text, last) in from_above.items():
            if number <= last and column < len(cells) and not cells[column].strip():
                cells[column] = text
        yield cells


def _open_text(element: Any, unread: Unread, *, in_paragraph: bool = False) -> str:
    tag = tag_of(element)
    if tag == "image" and tag_of(element.getparent()) == "frame" and element.getprevious() is not None:
        return ""  # It only shows the table or object before it, to programs that cannot.
    if tag in _NOT_OPEN_TEXT:
        unread[_NOT_OPEN_TEXT[tag]] += 1
        return ""
    if tag in ("", "tracked-changes", "note-citation"):
        return ""
    if tag in _SIGNS:
        return _SIGNS[tag]
    if tag == "table":
        return "".join(f"{row(cells)}\n" for cells in _open_table(element, unread))
    if tag in ("note", "annotation"):
        inside = " ".join("".join(_open_text(child, unread) for child in element).split())
        return f" [{'Note' if tag == 'note' else 'Comment'}: {inside}]"
    if tag == "notes":
        notes = "".join(_open_text(child, unread) for child in element)
        return f"Notes: {notes}" if notes.strip() else ""
    is_prose = tag in ("p", "h") or (in_paragraph and tag != "frame")
    pieces = [element.text if is_prose else ""]
    for child in element:
        pieces += [_open_text(child, unread, in_paragraph=is_prose), child.tail if is_prose else ""]
    return "".join(filter(None, pieces)) + ("\n" if tag in ("p", "h") else "")
