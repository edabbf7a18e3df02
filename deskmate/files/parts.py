"""Cuts a long text into parts, and shows one part of a document, or some of its pages, with their figures."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from deskmate.desk import Desk
from deskmate.errors import BadArgument
from deskmate.files.documents import Reader, Section
from deskmate.files.extract import UNREADABLE_LETTERS, Figure, Heading
from deskmate.files.figures import Gallery, cannot_see
from deskmate.files.pages import Numbering, printed_numbers
from deskmate.redaction import MARK, redact
from deskmate.text import count, shorten, weight
from deskmate.toolkit import Media

LONGEST = 48_000
LONGEST_OUTLINE = 5_000

_PAGED = {".pdf": "page", ".pptx": "slide", ".odp": "slide"}
_WITH_FIGURES = (".pdf", ".docx", ".pptx")
_MOST_PARTS_NAMED = 30
_WAITING = "Tracked changes by {} are waiting to be accepted or rejected in Word. This is the text with them accepted."
_NO_TEXT = "(no text here; it may be a picture)"


def split_into_parts(text: str, room: int) -> list[str]:
    """Return pieces that each fit in `room` of a model's context, cut after a line where there is one."""
    text = redact(text)
    size = min(LONGEST, room * len(text) // weight(text)) if text else LONGEST
    parts, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def show_part(title: str, parts: list[str], number: int, also: str = "") -> str:
    """Return one part under its title. `also` names what else the call for the next one needs."""
    _check_part(parts, number)
    if len(parts) == 1:
        return f"{title}:\n{parts[0]}"
    more = f"\n[Cut short. Call again with part={number + 1}{also} for more.]" if number < len(parts) else ""
    return f"{title}, part {number} of {len(parts)}:\n{parts[number - 1]}{more}"


def _check_part(parts: list[str], number: int) -> None:
    if not 1 <= number <= len(parts):
        raise BadArgument(f"There is no part {number}. Ask for one from 1 to {len(parts)}.")


def as_text(section: Section) -> str:
    """Return a section under its label."""
    return (f"[{section.label}]\n" if section.label else "") + (section.text.rstrip() or _NO_TEXT)


def not_read(unread: dict[str, int], where: str = "") -> list[str]:
    """Return the line that counts what a reader passed over, if it did."""
    counts = ", ".join(count(number, noun) for noun, number in unread.items())
    return [f"[Not read{where}: {counts}.]"] if unread else []


def has_no_pages(name: str) -> BadArgument:
    """Return the error for `pages` on a file that is no PDF or talk."""
    return BadArgument(f"{name} has no fixed pages: only PDFs and slides do. Leave pages out, and use part for more.")


class Parts:
    """Some pages, cut into parts. Taking secrets out leaves each line its number, so places are given by line."""

    def __init__(self, pages: dict[int, str], ending: list[str], room: int) -> None:
        self.texts = split_into_parts("\n".join([*pages.values(), *ending]), room)
        self._part_starts = list(accumulate((text.count("\n") for text in self.texts[:-1]), initial=0))
        starts = list(accumulate((text.count("\n") + 1 for text in pages.values()), initial=0))
        self._lines = {number: range(*starts[index : index + 2]) for index, number in enumerate(pages)}

    def part_of(self, page: int, line: int = 0) -> int:
        """Return the part that has this line of a page."""
        return bisect(self._part_starts, self._line(page, line))

    def pages_in(self, part: int) -> list[int]:
        """Return the pages of which a part has any."""
        start = self._part_starts[part - 1]
        end = start + self.texts[part - 1].rstrip("\n").count("\n")
        return [number for number, lines in self._lines.items() if lines.start <= end and start < lines.stop]

    def with_a_secret(self) -> set[int]:
        """Return the pages from which one was taken out."""
        text = "".join(self.texts).split("\n")
        return {number for number, lines in self._lines.items() if MARK in "".join(text[lines.start : lines.stop])}

    def add_to_line(self, page: int, line: int, words: str) -> None:
        """Write something at the end of a line."""
        part = self.part_of(page, line) - 1
        lines, index = self.texts[part].split("\n"), self._line(page, line) - self._part_starts[part]
        lines[index] = f"{lines[index]} {words}" if lines[index] else words
        self.texts[part] = "\n".join(lines)

    def _line(self, page: int, line: int) -> int:
        return min(self._lines[page].start + line, self._lines[page][-1])


@dataclass
class OpenDocument:
    """A document while one call reads it."""

    desk: Desk
    reader: Reader
    path: Path
    name: str
    page_endings: dict[int, str] = field(default_factory=dict)
    """What to add to the text of some pages, by their numbers."""

    def __post_init__(self) -> None:
        self._suffix = self.path.suffix.lower()
        self._sections, self._unread = self.reader.document(self.path, self.name)

    def show(self, part: int, pages: str) -> str | Media:
        """Return one part of the document, or of those pages."""
        if "picture" in pages.lower() and self._suffix in (".docx", ".pptx"):
            return self._only_pictures(pages)
        if pages and self._suffix not in _PAGED:
            raise has_no_pages(self.name)
        numbering = self._numbering
        chosen = numbering.choose(pages) if pages else range(1, numbering.total + 1)
        parts = self._parts(chosen)
        _check_part(parts.texts, part)
        is_a_close_look = bool(pages and len(chosen) == 1 and self.desk.reading.media_bytes)
        figures, remarks = self._figures(parts, part, is_a_close_look), numbering.remarks
        is_a_scan = self._suffix == ".pdf" and not any(section.text.strip() for section in self._sections)
        if is_a_scan and not self.desk.reading.media_bytes:
            raise cannot_see(self.name)
        if self._suffix == ".docx" and part == 1 and (revisers := self._layout.get("revisers")):
            remarks.append(_WAITING.format(shorten(", ".join(revisers), 100)))
        if not pages and part == 1 and len(parts.texts) > 1:
            remarks += self._outline(parts)
        parts_shown = list(parts.texts)
        parts_shown[part - 1] = "".join(f"[{remark}]\n" for remark in remarks) + parts.texts[part - 1]
        title = f"Content of {self.name}" + (f", {numbering.named(chosen)} of {numbering.total}" if pages else "")
        text = show_part(title, parts_shown, part, " and the same pages" if pages else "")
        return self._gallery(figures).beside(text + self._unreadable_pages(parts.pages_in(part)))

    def _unreadable_pages(self, pages: list[int]) -> str:
        """Tell the user too, since an answer may rest on half a page."""
        lost = [number for number in pages if self._sections[number - 1].text.endswith(UNREADABLE_LETTERS)]
        if not lost or self._suffix != ".pdf":
            return ""
        where = f"{self.name}, {self._numbering.named(lost)}"
        return self.desk.remark([f"In {where}, some letters could not be read as text. Check what is said of them."])

    @cached_property
    def _layout(self) -> dict[str, Any]:
        return self.reader.ask("layout", self.path) if self._suffix in _WITH_FIGURES else {}

    @cached_property
    def _numbering(self) -> Numbering:
        texts = [section.text for section in self._sections]
        printed = printed_numbers(self._layout.get("labels", []), texts) if self._suffix == ".pdf" else []
        return Numbering(self.name, _PAGED.get(self._suffix, ""), len(texts), printed)

    def _parts(self, chosen: Sequence[int]) -> Parts:
        sections = {number: self._sections[number - 1] for number in chosen}
        if self._numbering.printed:
            sections = {number: Section(self._numbering.label(number), text) for number, (_, text) in sections.items()}
        unread, is_whole = self._unread, len(chosen) == len(self._sections)
        if self._suffix in _WITH_FIGURES and (self.desk.reading.media_bytes or not is_whole):  # A gallery has them.
            unread = {noun: number for noun, number in unread.items() if noun not in ("picture", "chart", "diagram")}
        ending = not_read(unread, "" if is_whole else ", in the whole file")
        texts = {number: as_text(section) + self.page_endings.get(number, "") for number, section in sections.items()}
        return Parts(texts, ending, self.desk.reading.room - self._room_for_outline)

    # Figures.

    def _find_figures(self, pages: list[int], in_doubt: bool = False) -> list[Figure]:
        found = self.reader.ask("figures", self.path, pages, in_doubt) if self._suffix in _WITH_FIGURES else {}
        if "problem" in found:
            self._numbering.remarks.append("Deskmate could not look for figures here, so any are left out.")
        return [Figure(*figure) for figure in found.get("figures", ())]

    def _figures(self, parts: Parts, part: int, in_doubt: bool) -> dict[int, Figure]:
        """Return a part's figures by their numbers. In a Word file, each one's place is marked in the text."""
        pages = parts.pages_in(part)
        found = self._find_figures(pages, in_doubt)
        if self._suffix == ".pdf":
            printed = self._numbering.printed
            steps = {page for page in pages[:-1] if printed and printed[page - 1] == printed[page] != ""}
            # Of a slide that is built up step by step, the last step comes first.
            return {figure.page: figure for figure in sorted(found, key=lambda figure: figure.page in steps)}
        if self._suffix == ".pptx":
            return {number: figure for number, figure in enumerate(found, 1) if figure.page in pages}
        here = {number: each for number, each in enumerate(found, 1) if parts.part_of(1, each.line) == part}
        for number, figure in here.items():
            parts.add_to_line(1, figure.line, f"[{figure.kind} {number}]")
        return here

    def _only_pictures(self, text: str) -> str | Media:
        found = self._find_figures([])
        if not found:
            raise BadArgument(f"{self.name} has no pictures. Leave pages out.")
        numbering = Numbering(self.name, "picture", len(found))
        chosen = numbering.choose(text)
        title = f"From {self.name}: {numbering.named(chosen)} of {len(found)}."
        return self._gallery({number: found[number - 1] for number in chosen}).beside(title)

    def _gallery(self, figures: dict[int, Figure]) -> Gallery:
        with_a_secret = {each.page for each in figures.values() if redact(each.also_shows) != each.also_shows}
        if figures and self._suffix in _PAGED:  # A secret may run on from a page that was not asked for.
            around = {page + step for page in {each.page for each in figures.values()} for step in (-1, 0, 1)}
            texts = {number: text for number, (_, text) in enumerate(self._sections, 1) if number in around}
            with_a_secret |= Parts(texts, [], LONGEST).with_a_secret()
        return Gallery(self.desk, self.reader, self.path, self._numbering, figures, with_a_secret)

    # The outline.

    @property
    def _room_for_outline(self) -> int:
        return min(LONGEST_OUTLINE, self.desk.reading.room // 6)

    def _outline(self, parts: Parts) -> list[str]:
        """Say how long the document is and where its chapters are, to as many levels as fit."""
        numbering, lines = self._numbering, []
        if numbering.noun:
            starts = ", ".join(
                str(parts.pages_in(part)[0]) for part in range(1, min(len(parts.texts), _MOST_PARTS_NAMED) + 1)
            )
            lines.append(
                f"It has {count(numbering.total, numbering.noun)}. Ask for any with pages. "
                f"Its {'first ' * (len(parts.texts) > _MOST_PARTS_NAMED)}parts begin on {numbering.noun}s {starts}."
            )
        entries = [(heading.level, self._entry(heading, parts)) for heading in self._headings()]
        if not entries and not numbering.noun:  # With no headings, each part's first words are some guide.
            entries = [(0, f"{shorten(text[:500], 70)}: part {number}") for number, text in enumerate(parts.texts, 1)]
        for depth in sorted({level for level, _ in entries}, reverse=True):
            kept = [entry for level, entry in entries if level <= depth]
            if weight("\n".join(kept)) <= self._room_for_outline:
                return [*lines, "\n".join(["Contents:", *kept])]
        if entries:  # Even the top level is too long. Every few entries still show the way.
            step = weight("\n".join(kept)) // self._room_for_outline + 1
            lines.append("\n".join([f"Contents, one heading in {step}:", *kept[::step]]))
        return lines

    def _headings(self) -> list[Heading]:
        if self._suffix in _WITH_FIGURES:
            headings = [Heading(*heading) for heading in self._layout.get("headings", ())]
        else:
            labelled = ((number, section) for number, section in enumerate(self._sections, 1) if section.label)
            headings = [Heading(f"{label}, {text.strip()}".partition("\n")[0], 0, n) for n, (label, text) in labelled]
        return [heading for heading in headings if heading.title.strip()]

    def _entry(self, heading: Heading, parts: Parts) -> str:
        is_paged = self._numbering.noun
        place = self._numbering.label(heading.page) if is_paged else f"part {parts.part_of(heading.page, heading.line)}"
        return f"{' ' * heading.level}{shorten(heading.title, 70)}: {place}"
