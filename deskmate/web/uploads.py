"""Files that the browser sent, put where the readers of files can open them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from deskmate.errors import InvalidInput
from deskmate.storage import locked, remove_private, write_private
from deskmate.web.page import Page
from deskmate.workspace.names import usable_name


@dataclass(frozen=True)
class Upload:
    """One file from a form."""

    name: str
    data: bytes

    @contextmanager
    def on_disk(self, home: Path) -> Iterator[Path]:
        """Keep it for a block. One name always gets one path, by which an import knows a list that it has seen."""
        path = home / "web" / "uploads" / self.name
        with locked(home / "web" / "uploads.lock"):
            write_private(path, self.data)
            try:
                yield path
            finally:
                remove_private(path)


def uploads(page: Page) -> list[Upload]:
    """Return the files in the form's field `file`. There must be one at least."""
    found = [
        Upload(usable_name(PureWindowsPath(sent.filename).name), sent.file.read())  # No folder, by either slash.
        for sent in page.form.getlist("file")
        if not isinstance(sent, str) and sent.filename
    ]
    if not found:
        raise InvalidInput("No file came. Choose one, or drop it on the box.")
    return found
