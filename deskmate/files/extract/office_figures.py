"""Finds the headings and pictures of a Word or PowerPoint file, and takes the pictures out."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from deskmate.files.extract import Figure, Heading, Layout, Unread, attribute, parse_xml, tag_of
from deskmate.files.extract.office import text_in, word_parts
from deskmate.files.extract.pictures import Encoded, encoded, flattened, labelled, opened

ICON = 24 * 12_700
"""24 points, in Office's unit."""

_PLACE = "\ufdd0"
"""No text has this character."""
_KINDS = {
    "blip": "picture",
    "imagedata": "picture",
    "chart": "chart",
    "relIds": "diagram",
    "cxnSp": "drawing",
    "custGeom": "drawing",
    "prstGeom": "drawing",
    "cNvCnPr": "drawing",
    "wgp": "drawing",
    "wpc": "drawing",
}


def word_layout(path: Path) -> Layout:
    """Return the headings and the revisers. A style's name is stored in English, whatever the language of Word."""
    from docx import Document

    document = Document(str(path))
    levels = {
        style.style_id: int(found[1]) - 1
        for style in document.styles
        if (found := re.fullmatch(r"heading ([1-3])", style.name or "", re.I))
    }
    for style in document.styles:
        if (level := _outline_level(style.element)) is not None:
            levels[style.style_id] = level
    found_levels = {}
    for paragraph in document.element.iter("{*}p"):
        style_id = paragraph.find("{*}pPr/{*}pStyle")
        level = _outline_level(paragraph) if style_id is None else levels.get(attribute(style_id, "val"))
        if level is not None and level < 3 and len(paragraph):
            found_levels[paragraph[0]] = Heading(text_in(paragraph, Unread()), level, 1)
    roots = [parse_xml(part.blob) for part in word_parts(document)]
    changes = (change for root in roots for change in root.iter("{*}ins", "{*}del", "{*}moveTo"))
    revisers = tuple(dict.fromkeys(attribute(change, "author") or "someone" for change in changes))
    placed = _lines_of(document.element, list(found_levels))
    return Layout([], [found_levels[element]._replace(line=line) for element, line in placed], revisers)


def _outline_level(element: Any) -> int | None:
    level = element.find("{*}pPr/{*}outlineLvl")
    return None if level is None else int(attribute(level, "val", "9"))


def slides_layout(path: Path) -> Layout:
    """Return the slides' titles."""
    from pptx import Presentation

    titles = enumerate((slide.shapes.title for slide in Presentation(str(path)).slides), 1)
    return Layout([], [Heading(text_in(title.element, Unread()), 0, number) for number, title in titles if title])


def word_figures(path: Path) -> Iterator[Figure]:
    """Yield the figures of the body. What is in a header or a footer is a logo."""
    from docx import Document

    document = Document(str(path))
    found: dict[Any, list[Figure]] = {}
    for element, figure in _figures_in(document.element, document.part, 1):
        if run := list(element.iterancestors("{*}drawing", "{*}pict", "{*}object")):
            found.setdefault(run[-1], []).append(figure)
    for element, line in _lines_of(document.element, list(found)):
        yield from (figure._replace(line=line) for figure in dict.fromkeys(found[element]))


def slide_figures(path: Path) -> Iterator[Figure]:
    """Yield the figures of all slides, less a logo that a quarter of them have, and a background that most have."""
    from pptx import Presentation

    talk = Presentation(str(path))
    slide_area, shares = (talk.slide_width or 1) * (talk.slide_height or 1), {}
    for number, slide in enumerate(talk.slides, 1):
        for element, figure in _figures_in(slide.element, slide.part, number):
            width, height = _size(element)
            shares[figure] = width * height / slide_area
    repeats, slides = Counter(figure.member for figure in shares), len(talk.slides)
    for figure, share in shares.items():
        is_a_logo = share < 0.04 and repeats[figure.member] >= max(2, slides / 4)
        is_a_background = share > 0.8 and repeats[figure.member] >= max(3, slides * 0.7)
        if not (figure.member and (is_a_logo or is_a_background)):
            yield figure


def draw(path: Path, figure: Figure, label: str) -> Encoded:
    """Return a picture as the document shows it. What its author cropped away is not sent."""
    with zipfile.ZipFile(path) as archive:
        image = opened(io.BytesIO(archive.read(figure.member)))
    left, top, right, bottom = figure.crop
    width, height = image.size
    image = image.crop((width * left, height * top, width * (1 - right), height * (1 - bottom)))
    return encoded(labelled(flattened(image).rotate(-figure.degrees, expand=True, fillcolor="white"), label))


def _figures_in(root: Any, part: Any, page: int) -> Iterator[tuple[Any, Figure]]:
    for element in root.iter(*(f"{{*}}{tag}" for tag in _KINDS)):
        kind, above = _KINDS[tag_of(element)], {tag_of(each) for each in element.iterancestors()}
        if above & {"Fallback", "del", "buBlip"} or 0 < max(_size(element)) < ICON:
            continue
        is_a_text_box = element.get("prst") in ("rect", "roundRect")
        if is_a_text_box or (kind == "drawing" and "pic" in above):
            continue
        link = part.rels.get(attribute(element, "embed") or attribute(element, "id"))
        if kind != "picture" or link is None or link.is_external:
            yield element, Figure(kind, page)
            continue
        window, frame = element.getparent().find("{*}srcRect"), _frame(element)
        crop = tuple(0 if window is None else _share(window.get(side, "0")) for side in "ltrb")
        degrees = 0 if frame is None else int(frame.get("rot", 0)) / 60_000
        yield element, Figure(kind, page, member=link.target_part.partname.lstrip("/"), crop=crop, degrees=degrees)


def _share(value: str) -> float:
    return max(0, float(value[:-1]) / 100 if value.endswith("%") else int(value) / 100_000)


def _frame(element: Any) -> Any:
    picture = next(element.iterancestors("{*}pic"), None)
    return None if picture is None else picture.find("{*}spPr/{*}xfrm")


def _size(element: Any) -> tuple[int, int]:
    """Return how large a picture is shown, or zeros if it does not say. A group has a unit of its own."""
    frame = _frame(element)
    size = None if frame is None else frame.find("{*}ext")
    if size is None or next(element.iterancestors("{*}grpSp", "{*}wgp"), None) is not None:
        return 0, 0
    return int(size.get("cx", 0)), int(size.get("cy", 0))


def _lines_of(root: Any, elements: Sequence[Any]) -> Iterator[tuple[Any, int]]:
    """Yield elements with the line of the text that they are on, found by writing a mark before each."""
    for index, element in enumerate(elements):
        mark = element.makeelement("t")
        mark.text = f"{_PLACE}{index}{_PLACE}"
        element.addprevious(mark)
    lines: dict[int, int] = {}
    for line, text in enumerate(text_in(root, Unread()).split("\n")):
        for place in text.split(_PLACE)[1::2]:
            lines.setdefault(int(place), line)  # A cell that spans rows is in each of them.
    yield from ((elements[index], line) for index, line in lines.items())
