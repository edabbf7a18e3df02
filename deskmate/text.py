"""Small helpers for text that comes from users, files and models."""

import codecs
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from deskmate.errors import InvalidInput
from deskmate.redaction import redact

# Control codes (tab and newline aside), direction overrides, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# What students' files come in. Each rarer encoding would be one more wrong guess at a short file.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 "
    "cp932 shift_jis_2004 euc_jis_2004 cp949 euc_kr gb18030 big5hkscs "
    "iso8859-1 iso8859-2 iso8859-5 iso8859-15 koi8-r koi8-u cp850 cp866 mac-roman"
)
_TEXT_CONTROLS = bytes.maketrans(b"\a\b\v\f\x1a\x1b", b" " * 6)
"""Codes that texts such as a coloured log do hold, but that chardet takes for signs of a binary file."""
_BETWEEN_CELLS = re.compile(rb"[\r\n\t,;]+")
"""No encoding has these bytes inside a letter."""
_READ_WHOLE = re.compile(rb"[\x00-\x08\x0e-\x1f]|charset=|coding[:=]")
"""What chardet has to see in place: the zeros of UTF-16, the codes of a binary file, and a declared encoding."""
_BEHIND_A_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
"""The encoding in which to write after each byte order mark."""


@dataclass(frozen=True)
class Decoded:
    """A file's text, with what it takes to write it back the same way."""

    text: str
    encoding: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """Return `text` in this file's encoding, behind its byte order mark."""
        return self.bom + text.encode(self.encoding)


def decode(data: bytes, name: str, encodings: str = _ENCODINGS) -> Decoded:
    """Read bytes in whichever of the `encodings` they are. `name` is for the error message."""
    import chardet

    sample = data.translate(_TEXT_CONTROLS)
    if not _READ_WHOLE.search(sample):  # In a list, the dates and the English would outweigh a few foreign words.
        sample = b" ".join(cell for cell in _BETWEEN_CELLS.split(sample) if not cell.isascii()) or sample
    found = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=encodings.split(), compat_names=False)
    refusal = InvalidInput(f"{name} is not text, or its encoding is damaged. Save it as UTF-8.")
    if found["encoding"] is None:
        raise refusal
    try:
        text = data.decode(found["encoding"])
    except UnicodeError:
        raise refusal from None
    if "\x00" in text:
        raise refusal
    bom = next(filter(data.startswith, _BEHIND_A_BOM), b"")
    encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]  # So an edit may add any letter.
    return Decoded(text, _BEHIND_A_BOM.get(bom, encoding), bom)


def printable(text: str) -> str:
    """Return text that cannot steer a terminal and that every encoder accepts."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Return printable text with each run of white space made one space."""
    return printable(" ".join(text.split()))


def fold(text: str) -> str:
    """Return a key for comparing names whatever their case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def shorten(text: str, limit: int) -> str:
    """Return one line of at most `limit` characters to show. Secrets go first, so none is left half there."""
    return clip(redact(text), limit)


def clip(text: str, limit: int) -> str:
    """Return one line of at most `limit` characters to store. The cut never falls inside a secret."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    kept = line[: limit - 1]
    if not redact(line[: limit + 1_000]).startswith(redact(kept)):
        kept = kept.rpartition(" ")[0]
    return kept + "…"


def count(number: int, noun: str) -> str:
    """Return "1 task" or "2 tasks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first(lines: Sequence[str], limit: int) -> list[str]:
    """Return the first lines, and one more that counts the rest."""
    if len(lines) <= limit + 1:
        return list(lines)
    return [*lines[:limit], f"… and {len(lines) - limit:,} more"]


PICTURE_WEIGHT = 3_600
"""What one picture takes of a model's context, as `weight` counts: about 1,200 tokens."""


def weight(text: str) -> int:
    """Return how much of a model's context a text takes, in letters of English prose, at three to a token.

    A digit is often a token by itself, and other alphabets take about a token for every three bytes.
    """
    return len(text.encode(errors="replace")) + 2 * sum(map(text.count, "0123456789"))
