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


@dataclass(frozen=True)
class Decoded:
    """A file's text, with what it takes to write it back the same way."""

    text: str
    encoding: str = "utf_8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """Return `text` in this file's encoding, behind its byte order mark."""
        return self.bom + text.encode(self.encoding)


def decode(data: bytes, name: str) -> Decoded:
    """Read UTF-8, UTF-16 or Windows-1252 bytes. `name` is for the error message."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    match = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if match is None or "\x00" in str(match):
        raise InvalidInput(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if match.encoding == "utf_16":
        order = "be" if data.startswith(codecs.BOM_UTF16_BE) else "le"
        return Decoded(str(match), f"utf_16_{order}", data[:2])
    return Decoded(str(match), match.encoding, codecs.BOM_UTF8 if match.bom else b"")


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


def weight(text: str) -> int:
    """Return how much of a model's context a text takes, in letters of English prose, at three to a token.

    A digit is often a token by itself, and other alphabets take about a token for every three bytes.
    """
    return len(text.encode(errors="replace")) + 2 * sum(map(text.count, "0123456789"))
