"""Works out a text file's new bytes, keeping its encoding, byte order mark and line ends."""

import re
from dataclasses import dataclass
from pathlib import Path

from deskmate.errors import InvalidInput
from deskmate.text import Decoded
from deskmate.workspace.documents import DOCUMENTS, IMAGES, MAX_TEXT_BYTES, decoded_text, read_bytes

_LINE_END = r"\r\n|\r|\n"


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
            raise InvalidInput(f"The encoding of {name} could not be kept. Ask the user to save it as UTF-8.")
        if not path.stat().st_mode & 0o200:
            raise InvalidInput(f"{name} is read-only. Write to another file, or ask the user to unlock it.")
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
        pattern = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)".join(map(re.escape, re.split(_LINE_END, old)))
        places = [match.span(1) for match in re.finditer(f"(?=({pattern}))", text)]
        if not places:
            raise InvalidInput(f"That text does not occur in {self.name}. Read the file, and copy the text exactly.")
        if len(places) > 1:
            raise InvalidInput(
                f"That text occurs {len(places)} times in {self.name}. Include more of what surrounds it."
            )
        start, end = places[0]
        return text[:start] + self._own_line_ends(new) + text[end:]

    def encode(self, text: str) -> bytes:
        """Return the bytes to write."""
        try:
            return self.decoded.encode(text)
        except UnicodeEncodeError as error:
            raise InvalidInput(
                f"{self.name} is in the encoding {self.decoded.encoding}, which has no {text[error.start]!r}. "
                "Leave that character out, or ask the user to save the file as UTF-8."
            ) from None

    def _own_line_ends(self, text: str) -> str:
        ends = re.findall(_LINE_END, self.decoded.text)
        return re.sub(_LINE_END, max(("\n", "\r\n", "\r"), key=ends.count), text) if ends else text
