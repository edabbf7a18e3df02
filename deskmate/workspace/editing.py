"""Works out a text file's new bytes, keeping its encoding, byte order mark and line ends."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from deskmate.errors import InvalidInput
from deskmate.text import Decoded
from deskmate.workspace.documents import DOCUMENTS, IMAGES, MAX_TEXT_BYTES, decoded_text, read_bytes


@dataclass(frozen=True)
class TextFile:
    """A text file as it is now. `data` is None if it does not exist yet."""

    path: Path
    name: str
    data: bytes | None
    decoded: Decoded

    @classmethod
    def open(cls, path: Path, name: str) -> "TextFile":
        """Read a file in order to change it."""
        if path.suffix.lower() in (*DOCUMENTS, *IMAGES):
            raise InvalidInput(f"{name} is not a text file, and only those can be written. Use a .md or .txt file.")
        if not path.exists():
            return cls(path, name, None, Decoded(""))
        data = read_bytes(path, name, MAX_TEXT_BYTES)
        decoded = decoded_text(data, name)
        if decoded.encode(decoded.text) != data:
            raise InvalidInput(f"The encoding of {name} could not be kept. It must first be saved as UTF-8 by hand.")
        if not path.stat().st_mode & 0o200:
            raise InvalidInput(f"{name} is read-only. Write to another file, or have it unlocked by hand.")
        return cls(path, name, data, decoded)

    def replaced(self, content: str) -> str:
        """Return the text after replacing all of it."""
        return self._own_line_ends(content.removeprefix("\ufeff"))

    def appended(self, content: str) -> str:
        """Return the text after adding `content`, on a new line."""
        text = self.decoded.text
        return text + self._own_line_ends(("\n" if text and text[-1] not in "\r\n" else "") + content)

    def edited(self, old: str, new: str) -> str:
        """Return the text after replacing the one place where `old` occurs, whatever its line ends."""
        if not old:
            raise InvalidInput("`old` is empty. Give the exact text to replace, or use write_file with append.")
        text = self.decoded.text
        plain, wanted = _with_line_ends(text, "\n"), _with_line_ends(old, "\n")
        place = plain.find(wanted)
        if place < 0:
            raise InvalidInput(f"That text does not occur in {self.name}. Read the file, and copy the text exactly.")
        if plain.find(wanted, place + 1) >= 0:
            times = max(2, plain.count(wanted))  # `count` passes over places that overlap.
            raise InvalidInput(f"That text occurs {times:,} times in {self.name}. Include more of what surrounds it.")
        start, end = _offset(text, place), _offset(text, place + len(wanted))
        return text[:start] + self._own_line_ends(new) + text[end:]

    def encode(self, text: str) -> bytes:
        """Return the bytes to write."""
        try:
            return self.decoded.encode(text)
        except UnicodeEncodeError as error:
            raise InvalidInput(
                f"{self.name} is in the encoding {self.decoded.encoding}, which has no {text[error.start]!r}. "
                "Leave that character out, or have the file saved as UTF-8 by hand."
            ) from None

    def _own_line_ends(self, text: str) -> str:
        own = self.decoded.text
        pairs = own.count("\r\n")
        counts = {"\n": own.count("\n") - pairs, "\r\n": pairs, "\r": own.count("\r") - pairs}
        commonest = max(counts, key=lambda end: counts[end])
        return _with_line_ends(text, commonest) if counts[commonest] else text


def _with_line_ends(text: str, end: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", end)


def _offset(text: str, plain_offset: int) -> int:
    """Return the place in `text` for an offset that counts each line end as one character."""
    return bisect_right(range(len(text) + 1), plain_offset, key=lambda end: end - text.count("\r\n", 0, end)) - 1
