"""Takes the text out of PDF, Word, PowerPoint and Excel files, in a process of its own.

A broken or hostile document can hang a parser or eat all memory. Here that ends only this process.
It reads one path a line, and answers each with one line of JSON.
"""

import csv
import faulthandler
import io
import json
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from deskmate.errors import InvalidInput

MAX_MEMORY = 1024**3
MAX_UNPACKED = 400 * 1024**2
MAX_UNPACKED_XML = 60 * 1024**2
MAX_CHARACTERS = 10_000_000
MAX_SECTIONS = 3_000
SECTION_SECONDS = 10
DOCUMENT_SECONDS = 120

Sections = Iterator[tuple[str, str]]
"""Each page, slide or sheet, with its label."""


def _pdf(path: Path) -> Sections:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InvalidInput("is protected by a password") from None
        raise
    with document:
        for number, page in enumerate(document, 1):
            text = page.get_textpage().get_text_range()
            page.close()
            yield f"page {number}", text.replace("\r\n", "\n").replace("\ufffe", "")


def _docx(path: Path) -> Sections:
    from docx import Document
    from docx.oxml import parse_xml

    document = Document(str(path))
    kinds = ("/header", "/footer", "/footnotes", "/endnotes")
    others = [parse_xml(link.target_part.blob) for link in document.part.rels.values() if link.reltype.endswith(kinds)]
    yield "", "".join(map(_word_text, [document.element, *others])).rstrip("\n")


def _word_text(element: Any) -> str:
    """Walk the XML, since `paragraph.text` leaves out content controls, tracked insertions and text boxes."""
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return str(element.text or "")
    if tag in ("pPr", "del", "moveFrom", "Fallback"):  # Formatting, deleted text, and second copies.
        return ""
    text = "".join(map(_word_text, element))
    if tag == "tc":
        return " ".join(text.split()) + " | "
    if tag == "tr":
        return text.removesuffix(" | ") + "\n"
    return text + {"p": "\n", "br": "\n", "tab": "\t", "noBreakHyphen": "-"}.get(tag, "")


def _pptx(path: Path) -> Sections:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(str(path)).slides, 1):
        lines = []
        shapes = list(slide.shapes)
        for shape in shapes:
            shapes += getattr(shape, "shapes", ())  # The members of a group.
            if shape.has_text_frame:
                lines.append(shape.text_frame.text.replace("\v", "\n"))
            if getattr(shape, "has_table", False):
                lines += [" | ".join(cell.text for cell in row.cells) for row in shape.table.rows]
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            lines.append(f"Notes: {slide.notes_slide.notes_text_frame.text}")
        yield f"slide {number}", "\n".join(lines)


def _xlsx(path: Path) -> Sections:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_path(path)
    for name in workbook.sheet_names:
        text = io.StringIO()
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
        yield f"sheet {name}", text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, str):
        return value
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")


_READERS: dict[str, Callable[[Path], Sections]] = {".pdf": _pdf, ".docx": _docx, ".pptx": _pptx, ".xlsx": _xlsx}


def _check_archive(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":  # Office wraps an encrypted file in its old container.
            raise InvalidInput("is protected by a password, or is in an old Office format")
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    xml = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if xml > MAX_UNPACKED_XML or sum(member.file_size for member in members) > MAX_UNPACKED:
        raise InvalidInput("unpacks to more than Deskmate reads: 400 MB, or 60 MB of XML")


def _extract(path: Path) -> list[tuple[str, str]]:
    if path.suffix.lower() != ".pdf":
        _check_archive(path)
    sections, characters, start = [], 0, time.monotonic()
    for label, text in _READERS[path.suffix.lower()](path):
        faulthandler.dump_traceback_later(SECTION_SECONDS, exit=True)
        sections.append((label, text))
        characters += len(text)
        if characters > MAX_CHARACTERS or len(sections) > MAX_SECTIONS or time.monotonic() - start > DOCUMENT_SECONDS:
            raise InvalidInput("is over what Deskmate reads: 3,000 pages, 10 million characters, or 2 minutes of work")
    return sections


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower limit is in force already, or macOS has none.
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    for line in sys.stdin:
        faulthandler.dump_traceback_later(SECTION_SECONDS, exit=True)
        reply: dict[str, object]
        try:
            reply = {"sections": _extract(Path(json.loads(line)))}
        except InvalidInput as error:
            reply = {"problem": str(error)}
        except MemoryError:
            reply = {"problem": "needs more memory than Deskmate allows"}
        except Exception:  # Each parser fails in ways of its own.
            reply = {"problem": "is damaged, too big, or not what its name says"}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
