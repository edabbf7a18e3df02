"""Looks for words in file names and inside files."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from deskmate.errors import BadArgument, InvalidInput
from deskmate.redaction import redact
from deskmate.text import count, first, fold, one_line, shorten
from deskmate.workspace.documents import DOCUMENTS, Reader, Section
from deskmate.workspace.moves import Progress
from deskmate.workspace.paths import MAX_ENTRIES, Workspace

MAX_HITS = 60
MAX_HITS_PER_FILE = 8
MAX_COUNTED_PER_FILE = 1_000

_NEVER_TEXT = ("image", "audio", "video")


def search(workspace: Workspace, reader: Reader, places: Sequence[Path], query: str, progress: Progress) -> str:
    """Return the lines that hold all the query's words, each with its file and page or line."""
    import mimetypes

    words = fold(query).strip('"').split()
    if not words:
        raise BadArgument("The query is empty. Give the words to look for.")
    below = (path for place in places for path in (workspace.walk(place) if place.is_dir() else [place]))
    entries = list(islice(below, MAX_ENTRIES))
    files = [path for path in dict.fromkeys(entries) if not os.path.isdir(path)]
    hits, unread = [], []
    for done, path in enumerate(files, 1):
        name = one_line(workspace.show(path))
        found = [f"{name}: the name matches"] if all(word in fold(path.name) for word in words) else []
        try:
            may_be_text = not (mimetypes.guess_type(path.name)[0] or "").startswith(_NEVER_TEXT)
            if may_be_text and (path in places or workspace.is_on_disk(path)):
                sections = reader.read(path, name, retry=False)
                inside = (f"{name}, {hit}" for section in sections for hit in _hits(section, words))
                found += islice(inside, MAX_COUNTED_PER_FILE - len(found))
                if path.suffix.lower() in DOCUMENTS and not any(section.text.strip() for section in sections):
                    unread.append(f"{name} has no text; it may be a scan")
        except InvalidInput as error:
            unread.append(str(error).partition(". ")[0])
        hits += first(found, MAX_HITS_PER_FILE)
        if len(found) == MAX_COUNTED_PER_FILE:
            hits[-1] += ", at least"
        progress(done, len(files))
    lines = [
        f'Searched {count(len(files), "file")} for "{shorten(query, 80)}".',
        *(first(hits, MAX_HITS) or ["No match."]),
    ]
    if len(hits) > MAX_HITS or len(entries) == MAX_ENTRIES:
        lines.append("[Cut short. Use more words, or a narrower path.]")
    if unread:
        lines.append(f"Not searched: {'; '.join(first(unread, 10))}")
    return "\n".join([*lines, *map(one_line, workspace.passed_over())])


def _hits(section: Section, words: list[str]) -> Iterator[str]:
    whole = fold(section.text)
    if not all(word in whole for word in words):
        return
    lines = section.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    folded = [*map(fold, lines), ""]
    phrase = " ".join(words)
    for index, line in enumerate(lines):
        wraps = phrase in f"{folded[index]} {folded[index + 1]}" and phrase not in folded[index + 1]
        if wraps or all(word in folded[index] for word in words):
            text = one_line(redact(line if phrase in folded[index] or not wraps else f"{line} {lines[index + 1]}"))
            start = max(0, fold(text).find(words[0]) - 80)
            numbered = not section.label or section.label.startswith("sheet")
            where = ", ".join(filter(None, (section.label, f"line {index + 1}" if numbered else "")))
            yield f"{where}: {'…' if start else ''}{shorten(text[start:], 220)}"
