"""Takes the text out of documents, in a process of its own.

A broken or hostile document can hang a parser or eat all memory. Here that ends only this process.
It reads one path a line, and answers each with one line of JSON.
"""

import faulthandler
import json
import sys
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from deskmate.errors import InvalidInput
from deskmate.workspace.extract import Sections, Unread, archives, marked_up, office, opendocument, pdf, web
from deskmate.workspace.kinds import ARCHIVES, ZIPPED

MAX_MEMORY = 1024**3
MAX_UNPACKED = 400 * 1024**2
MAX_UNPACKED_XML = 60 * 1024**2
MAX_CHARACTERS = 10_000_000
MAX_SECTIONS = 3_000
SECTION_SECONDS = 10
DOCUMENT_SECONDS = 120

_READERS: dict[str, Callable[[Path, Unread], Sections]] = {
    ".pdf": pdf.pdf,
    ".docx": office.docx,
    ".pptx": office.pptx,
    ".xlsx": office.workbook,
    ".ods": opendocument.sheets,
    ".odt": opendocument.text,
    ".odp": opendocument.slides,
    ".epub": web.epub,
    ".html": web.page,
    ".htm": web.page,
    ".rtf": marked_up.rtf,
    ".ipynb": marked_up.notebook,
    ".vtt": marked_up.captions,
    ".srt": marked_up.captions,
    **dict.fromkeys(ARCHIVES, archives.listing),
}


def _check_archive(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":  # Office wraps an encrypted file in its old container.
            raise InvalidInput("is protected by a password, or is in an old Office format")
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    xml = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels", "html")))
    if xml > MAX_UNPACKED_XML or sum(member.file_size for member in members) > MAX_UNPACKED:
        raise InvalidInput("unpacks to more than Deskmate reads: 400 MB, or 60 MB of XML")


def _extract(path: Path) -> dict[str, object]:
    if path.suffix.lower() in ZIPPED:
        _check_archive(path)
    unread = Unread()
    sections, characters, start = [], 0, time.monotonic()
    for label, text in _READERS[path.suffix.lower()](path, unread):
        faulthandler.dump_traceback_later(SECTION_SECONDS, exit=True)
        sections.append((label, text))
        characters += len(text)
        if characters > MAX_CHARACTERS or len(sections) > MAX_SECTIONS or time.monotonic() - start > DOCUMENT_SECONDS:
            raise InvalidInput("is over what Deskmate reads: 3,000 pages, 10 million characters, or 2 minutes of work")
    return {"sections": sections, "unread": +unread}


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower limit is in force already, or macOS has none.
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    for line in sys.stdin:
        faulthandler.dump_traceback_later(SECTION_SECONDS, exit=True)
        reply: dict[str, object]
        try:
            reply = _extract(Path(json.loads(line)))
        except InvalidInput as error:
            reply = {"problem": str(error).strip().partition(". ")[0].removesuffix(".")}
        except MemoryError:
            reply = {"problem": "needs more memory than Deskmate allows"}
        except Exception:  # Each parser fails in ways of its own.
            reply = {"problem": "is damaged, too big, or not what its name says"}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
