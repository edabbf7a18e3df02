"""Makes one new file of others: a PDF, a zip or a picture, as its ending says.

It is made in a temporary folder and read back there. Only then is it put in its place, as any new file is.
"""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.errors import BadArgument, InvalidInput
from deskmate.files import libreoffice, reading
from deskmate.files.creating import FileCreations
from deskmate.files.disk import explain
from deskmate.files.documents import IMAGES, MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES, Reader, Withheld, check_file, text_of
from deskmate.files.endings import CONVERTED_TO, ending_of
from deskmate.files.figures import MAX_PHOTO_BYTES, require_a_decoder
from deskmate.files.move_plan import expand
from deskmate.files.names import ZIPPED, check_new_name, is_litter
from deskmate.files.new_files import NewFiles, content_of
from deskmate.files.pages import Numbering
from deskmate.files.parts import LONGEST, Parts
from deskmate.files.workspace import Workspace
from deskmate.files.writing import open_in
from deskmate.files.zipping import ZipPlan
from deskmate.redaction import secrets_in
from deskmate.text import count, first, fold

MAX_SOURCES = 300
MAX_PAGES = 3_000
BYTES_FOR_ALL_PHOTOS = 9_500_000
LEAST_PER_PHOTO, MOST_PER_PHOTO = 150_000, 900_000
A4, LETTER = (595, 842), (612, 792)

_PHOTOS = (*IMAGES, ".tif", ".tiff", ".gif", ".bmp")
_TEXTS = (".md", ".txt")
_OLD_OFFICE = (".doc", ".rtf", ".ppt", ".xls")
_OFFICE = (*(ending for ending in ZIPPED if ending != ".epub"), *_OLD_OFFICE)
_OLD_OFFICE_STARTS = (b"\xd0\xcf\x11\xe0", b"{\\rt")
_LARGEST = {
    **dict.fromkeys((".pdf", *_OFFICE), MAX_DOCUMENT_BYTES),
    **dict.fromkeys(_PHOTOS, MAX_PHOTO_BYTES),
    **dict.fromkeys(_TEXTS, MAX_TEXT_BYTES),
}
"""All that can become a PDF, with its limit in bytes."""


def convert(desk: Desk, sources: list[str], destination: str, pages: str) -> str:
    """Make the destination, as one change."""
    workspace, pages = desk.workspace(), "" if pages.strip().lower() == "all" else pages.strip()
    if not sources or not all(map(str.strip, sources)):  # An empty one would stand for the whole workspace.
        raise BadArgument("Name at least one file or folder in sources, and leave none empty.")
    with (
        reading.noting_meanings(desk, workspace, sources),
        tempfile.TemporaryDirectory(prefix="deskmate-", ignore_cleanup_errors=True) as scratch,
    ):
        target, new = _target(workspace, destination), NewFiles(workspace)
        name, kind = workspace.show(target), ending_of(target)
        new.add_folder(target.parent, copied=False)
        new.require_free(target)
        try:
            with Reader(desk.settings.home) as reader, desk.output.waiting(f"Making {name}"):
                job = Conversion(desk, workspace, reader, Path(scratch).resolve())
                make = {".zip": job.zip, ".pdf": job.pdf}.get(kind, job.picture)
                made = make(sources, pages, job.scratch / f"made{kind}")
            new.add_file(target, content_of(made), None, 0o666)
        except OSError as error:
            raise InvalidInput(f"{name} could not be made. {_culprit(workspace, error)}{explain(error)}") from None
        facts = ", ".join([job.extent, _size(made.stat().st_size)])
        line = f"{', '.join(first(job.names, 8))} → {name} ({'; '.join([facts, *first(job.warnings, 5)])})"
        verbs = ("zip", "Zipped") if kind == ".zip" else ("convert", "Converted")
        change = FileCreations(new, lambda: iter([content_of(made)]), verbs, [line], question=job.question)
        # The user may say no, or not be there to ask. Either way they learn why they were asked.
        remarks: list[str | Note] = [*job.remarks, *job.notes]
        early = desk.remark(remarks) if job.question else ""
        told = desk.apply(change) + (early or desk.remark(remarks))
    return "\n".join([told, *job.hints])


@dataclass
class Part:
    """A source as a PDF, and the pages to take from it."""

    name: str
    pdf: Path
    total: int
    size: tuple[float, float]
    loses: list[str]
    """What it has that only the whole, untouched file keeps."""
    numbers: list[int]


@dataclass
class Conversion:
    """The work of one call. `zip`, `pdf` and `picture` each return a file in `scratch`, and note what to say of it."""

    desk: Desk
    workspace: Workspace
    reader: Reader
    scratch: Path
    names: list[str] = field(default_factory=list)
    """The sources, in their order."""
    extent: str = ""
    """How many pages, files or pixels were read back."""
    warnings: list[str] = field(default_factory=list)
    """What is wrong for a file that is to be handed in. It stands in the receipt itself."""
    question: str = ""
    remarks: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    """The remarks that have a next step."""
    hints: list[str] = field(default_factory=list)
    """For the model alone."""

    def zip(self, sources: list[str], pages: str, target: Path) -> Path:
        """Pack files and folders."""
        if pages:
            raise BadArgument("A zip takes whole files. Leave out pages, or first make a PDF of those pages.")
        plan = ZipPlan(self.workspace, sources)
        if not plan.files:
            raise InvalidInput(" ".join(["There is no file to zip. Name other sources.", *plan.remarks()]))
        plan.write(target, self.desk.output.stop_if_cancelled)
        tops = sorted(
            {name.partition("/")[0] + "/" * ("/" in name or path.is_dir()) for name, path in plan.members.items()}
        )
        self.names, self.remarks = sources, plan.remarks()
        self.extent = count(len(plan.files), "file") + (f" in {tops[0]}" if len(tops) == 1 and "/" in tops[0] else "")
        if with_a_key := ", ".join(first(plan.with_a_key(), 5)):
            self.question = "Zip it with the key in it?"
            self.warnings.append(f"a key is written in {with_a_key}")
            advice = Advice("keep key out")
            self.notes.append(Note(f"Others could use the key in {with_a_key}.", advice=(advice,)))
        self.warnings += [f"{len(plan.left_out):,} left out"] if plan.left_out else []
        self._note_open_files(plan.files)
        self.hints.append(f"At the top of the zip: {', '.join(first(tops, 20))}")
        for path in [path for path in plan.files if ending_of(path) in (".docx", ".odt")][:MAX_SOURCES]:
            found = self.reader.ask("convert", path, "revisions")  # One that cannot be read is still packed.
            if has := [
                noun for key, noun in [("changes", "tracked changes"), ("comments", "comments")] if found.get(key)
            ]:
                self.warnings.append(f"{self.workspace.show(path)} still has {' and '.join(has)}")
        return target

    def pdf(self, sources: list[str], pages: str, target: Path) -> Path:
        """Join documents and photos, or take some pages of one."""
        parts = self._parts(self._files(sources), pages)
        total = sum(len(part.numbers) for part in parts)
        if total > MAX_PAGES or sum(part.pdf.stat().st_size for part in parts) > MAX_DOCUMENT_BYTES:
            raise InvalidInput(f"That is over the limit of {MAX_PAGES:,} pages or 200 MB for one PDF. Make several.")
        self.extent = count(total, "page")
        if len(parts) == 1 and not pages:
            return parts[0].pdf
        found = self._ask("join", target, "The new PDF", [(str(part.pdf), part.numbers) for part in parts])
        if "damaged" in found:
            raise InvalidInput(
                f"The pages of {parts[found['damaged']].name} cannot be copied as they are, so nothing was made. "
                "Open it, print it to a new PDF, and use that."
            )
        self.remarks += [f"Not kept from {part.name}: its {lost}" for part in parts for lost in part.loses]
        if found["dead_links"]:
            self.remarks.append(f"Not kept: {count(found['dead_links'], 'link')} to pages that are not in the new PDF")
        return target

    def picture(self, sources: list[str], pages: str, target: Path) -> Path:
        """Save one photo, or one page of a document."""
        files = self._files(sources)
        if len(files) > 1:
            raise BadArgument(f"A picture is made of one file, not {len(files)}. Make one for each, or a PDF of all.")
        path, name, number = files[0].resolve(), self.names[0], 0
        if pages or _kind(path) not in _PHOTOS:
            (part,) = self._parts(files, pages)
            if len(part.numbers) > 1:
                raise BadArgument(
                    f"That is {len(part.numbers)} pages, and a picture holds one. Name just one in pages."
                )
            path, number = part.pdf, part.numbers[0]
            texts = {page: text for page, (_, text) in enumerate(self.reader.read(path, name), 1)}
            if number in Parts(texts, [], LONGEST).with_a_secret():  # A model could be shown the picture.
                raise InvalidInput(
                    f"Page {number} of {name} has a key or a password on it. Take a screenshot yourself."
                )
        width, height = self._ask("as_picture", path, name, str(target), number)["size"]
        self.extent = f"{width} × {height} pixels"
        return target

    def _files(self, sources: list[str]) -> list[Path]:
        """Return the files to convert, in order. Whatever can be refused without opening one is refused here."""
        found = [self._expanded(text) for text in sources]
        named, files = {paths[0] for paths, is_many in found if not is_many}, list[Path]()
        for paths, is_many in found:  # So ["cover.pdf", "*.pdf"] has its cover once.
            files += [path for path in paths if not is_many or (path not in named and path not in files)]
        if not files:
            raise InvalidInput(" ".join(["No document or photo is there. Name other sources.", *self.remarks]))
        if len(files) > MAX_SOURCES:
            raise InvalidInput(f"That is {len(files):,} files to convert. Name at most {MAX_SOURCES}.")
        self.names = [self.workspace.show(path) for path in files]
        for path, name in zip(files, self.names, strict=True):
            check_file(path, name, _LARGEST.get(_kind(path), MAX_DOCUMENT_BYTES))
            if _kind(path) not in _LARGEST:
                raise InvalidInput(
                    f"{name} is not a PDF, a photo, an Office file, or a .md or .txt file. "
                    "Open it in its own program, save or print it as a PDF, and use that."
                )
            if not path.stat().st_size:
                raise InvalidInput(f"{name} is empty. Download or export it again.")
            require_a_decoder(path.resolve(), name)
            if _kind(path) in (*_OFFICE, *_TEXTS):
                libreoffice.require(name)
        self._note_open_files(files)
        return files

    def _note_open_files(self, files: list[Path]) -> None:
        names = (self.workspace.show(path) for path in files if open_in(path))
        self.warnings += [f"{name} is still open, so this has it as it was last saved" for name in names]

    def _expanded(self, text: str) -> tuple[list[Path], bool]:
        """Return the files that a source stands for, and whether it is a pattern or a folder."""
        attached = self.workspace.attachment(text)
        paths, is_pattern = ([attached], False) if attached else expand(self.workspace, text, self.remarks)
        if not is_pattern and not paths[0].is_dir():
            return paths, False
        paths = sorted(paths if is_pattern else self.workspace.children(paths[0].resolve()), key=_as_people_count)
        paths = [path for path in paths if not is_litter(path.name) and not path.name.startswith("~$")]
        usable = [path for path in paths if _kind(path) in _LARGEST and path.is_file()]
        others = [path for path in paths if path not in usable]
        for is_a_folder, reason in ((False, "no document or photo"), (True, "a folder inside must be named too")):
            if names := [
                self.workspace.show(path) + "/" * is_a_folder for path in others if path.is_dir() == is_a_folder
            ]:
                self.remarks.append(f"Left out, as {reason}: {', '.join(first(names, 30))}")
        self.warnings += [f"{len(others):,} left out"] if others else []
        return usable, True

    def _parts(self, files: list[Path], pages: str) -> list[Part]:
        """PDFs are opened first, as that is quick. Photos come last, to get the same paper as the documents."""
        if pages and len(files) > 1:
            raise BadArgument("Pages are taken from one file at a time. Make a PDF of those pages, and then join that.")
        photos = [index for index, path in enumerate(files) if _kind(path) in _PHOTOS]
        documents = sorted(set(range(len(files))) - set(photos), key=lambda index: _kind(files[index]) != ".pdf")
        parts: dict[int, Part] = {}
        for index in self._with_progress(documents, 0, len(files)):
            path, name = files[index].resolve(), self.names[index]
            pdf = path
            if _kind(path) != ".pdf":
                pdf = self._laid_out(path, name, index)
                self._check_secrets(path, pdf, name)
            parts[index] = self._part(pdf, name)
        paper = LETTER if any(tuple(sorted(map(round, part.size))) == LETTER for part in parts.values()) else A4
        share = max(LEAST_PER_PHOTO, min(MOST_PER_PHOTO, BYTES_FOR_ALL_PHOTOS // max(1, len(photos))))
        for index in self._with_progress(photos, len(documents), len(files)):
            pdf, name = self.scratch / f"{index}.pdf", self.names[index]
            self._ask("as_pages", files[index].resolve(), name, str(pdf), paper, share)
            parts[index] = self._part(pdf, name)
        if pages:
            self._choose(parts[0], pages)
        return [parts[index] for index in sorted(parts)]

    def _with_progress(self, indexes: list[int], done: int, total: int) -> Iterator[int]:
        for number, index in enumerate(indexes, done + 1):
            yield index
            self.desk.output.progress(number, total)

    def _part(self, pdf: Path, name: str) -> Part:
        found = self._ask("describe", pdf, name)
        return Part(name, pdf, found["pages"], found["size"], found["loses"], list(range(1, found["pages"] + 1)))

    def _choose(self, part: Part, pages: str) -> None:
        numbering = Numbering(part.name, "page", part.total, self._ask("printed", part.pdf, part.name)["printed"])
        part.numbers = numbering.as_listed(pages)
        self.hints += numbering.remarks
        self.names = [f"{numbering.named(part.numbers)} of {part.name}"]
        if numbering.printed and all(ends := [numbering.printed[part.numbers[end] - 1] for end in (0, -1)]):
            self.names[0] += f" (printed {' to '.join(dict.fromkeys(ends))})"

    def _laid_out(self, path: Path, name: str, index: int) -> Path:
        """Return the PDF that LibreOffice makes of a copy, so that it leaves nothing in the user's folder."""
        copy = self.scratch / str(index) / path.name
        copy.parent.mkdir()

        def saved_as(ending: str) -> Path:
            return libreoffice.save_as(ending, copy, name, self.scratch, self.desk.output.stop_if_cancelled)

        if _kind(path) in _TEXTS:
            copy = copy.with_suffix(".docx")
            copy.write_bytes(self._as_word(path, name))
            return saved_as(".pdf")
        shutil.copyfile(path, copy)
        if _kind(path) in _OLD_OFFICE:
            with copy.open("rb") as file:
                if file.read(4) not in _OLD_OFFICE_STARTS:  # LibreOffice would print any bytes as text.
                    raise InvalidInput(f"{name} is damaged, or not what its name says. Download or save it again.")
        is_old = _kind(path) in (".doc", ".rtf")  # Their tracked changes can be counted only in a newer format.
        counted = saved_as(".docx") if is_old else copy
        if (is_old or _kind(path) in ZIPPED) and self._has_tracked_changes(counted, name):
            in_word = counted if zipfile.Path(counted, "word/document.xml").exists() else saved_as(".docx")
            copy = copy.parent / "accepted" / in_word.name
            copy.parent.mkdir()
            if self._ask("accepted", in_word, name, str(copy))["changes"]:
                raise InvalidInput(f"{name} has tracked changes that only Word can settle. Accept or reject them.")
        return saved_as(".pdf")

    def _as_word(self, path: Path, name: str) -> bytes:
        from deskmate.files.word import word_document
        from deskmate.markdown import parse

        text = text_of(path.read_bytes(), name)
        if _kind(path) == ".txt":  # As a block of code, it keeps its lines and its spaces.
            fence = "```" + max(re.findall("`+", text), key=len, default="")
            text = f"{fence}\n{text}\n{fence}"
        data, remarks = word_document(text)
        self.remarks += [f"{name}: {remark}" for remark in remarks]
        self.warnings += [f"{count(len(remarks), 'picture')} of {name} left out"] if remarks else []
        if any(node.type == "formula" for node in parse(text).walk()):
            self.warnings.append(f"the formulas of {name} are as typed, not typeset")
        return data

    def _check_secrets(self, source: Path, pdf: Path, name: str) -> None:
        """A secret that the layout breaks in two, or parts from its name, would be shown to a model that reads on."""
        try:
            secrets = {secret for _, text in self.reader.read(source, name) for secret in secrets_in(text)}
        except Withheld:
            raise
        except InvalidInput:  # Only LibreOffice can read it, as with a .doc.
            return
        text = "\n".join(page for _, page in self.reader.read(pdf, name)) if secrets else ""
        in_the_pdf = {secret for secret in secrets if "".join(secret.split()) in "".join(text.split())}
        if in_the_pdf - secrets_in(text):
            raise InvalidInput(f"{name} has a key or a password in it. Take that out, or save it as a PDF yourself.")
        self.warnings += [f"{name} has a key or a password in it"] if in_the_pdf else []

    def _has_tracked_changes(self, path: Path, name: str) -> bool:
        """Nobody hands in red ink. But the user may not have looked at the changes yet, so they are asked."""
        found = self._ask("revisions", path, name)
        if found["changes"]:
            self.question = "Make it with the tracked changes accepted?"
            self.warnings.append(f"as {name} reads with its tracked changes accepted")
            self.remarks.append(f"The changes stay tracked in {name}. To leave one out, reject it there first.")
        if found["comments"]:
            self.warnings.append(f"without the {count(found['comments'], 'comment')} in {name}")
        return bool(found["changes"])

    def _ask(self, step: str, path: Path, name: str, *arguments: object) -> dict[str, Any]:
        """Have the reading process do a step, within its limits on time and memory."""
        self.desk.output.stop_if_cancelled()
        found = self.reader.ask("convert", path, step, *arguments)
        if "problem" in found:
            raise InvalidInput(
                f"{name} {found['problem']}. Nothing was made. Download or save it again, as a plain copy."
            )
        return found


def _target(workspace: Workspace, destination: str) -> Path:
    target = workspace.locate(destination, exact_name=True)
    if ending_of(target) not in CONVERTED_TO or destination.endswith(("/", "\\")):
        raise BadArgument(
            f"The destination must be a file that ends in .pdf, .zip, .jpg or .png, and {destination} is not. "
            "For another kind, open the source in its own program, and use Save As.",
            for_model="write_file makes a Word file from Markdown.",
        )
    check_new_name(target.name)
    return target


def _kind(path: Path) -> str:
    return path.resolve().suffix.lower()


def _as_people_count(path: Path) -> list[list[str | int]]:
    """Put IMG_2 before IMG_10, and "scan" before "scan (2)"."""
    pieces = (re.split(r"(\d+)", fold(name)) for name in (*path.parent.parts, path.stem))
    return [[int(piece) if index % 2 else piece for index, piece in enumerate(name)] for name in pieces]


def _culprit(workspace: Workspace, error: OSError) -> str:
    return f"{workspace.show(error.filename)}: " if error.filename else "The cause: "


def _size(size: int) -> str:
    return f"{size / 10**6:,.1f} MB" if size >= 999_500 else f"{max(1, round(size / 1_000))} kB"
