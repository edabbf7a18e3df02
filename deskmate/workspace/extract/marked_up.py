"""Reads RTF, Jupyter notebooks and captions: text files in which markup outweighs the text."""

import html
import json
import re
from pathlib import Path
from typing import Any

from deskmate.workspace.documents import text_of
from deskmate.workspace.extract import Sections, Unread

_INLINE_DATA = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def rtf(path: Path, unread: Unread) -> Sections:
    """Yield the text, with a table's row on one line."""
    from striprtf.striprtf import rtf_to_text

    source = text_of(path.read_bytes(), "")
    for noun, word in (("picture", "pict"), ("footnote", "footnote"), ("page header", "header"), ("footer", "footer")):
        unread[noun] += len(re.findall(rf"\\{word}[lrf]?\b", source))
    # The library ends each cell with "|", so a "|" in the text is hidden from it meanwhile.
    text = rtf_to_text(source.replace("|", "\ue000"), errors="replace")  # type: ignore[no-untyped-call]
    lines = [line.removesuffix("|").replace("|", " | ").replace("\ue000", "|") for line in text.splitlines()]
    # RTF writes a rare character as two halves, which this joins.
    yield "", "\n".join(lines).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def notebook(path: Path, unread: Unread) -> Sections:
    """Yield each cell, with what it printed."""
    for number, cell in enumerate(json.loads(text_of(path.read_bytes(), ""))["cells"], 1):
        source, pictures = _INLINE_DATA.subn("", "".join(cell["source"]))
        unread["picture"] += pictures + len(cell.get("attachments") or ())
        printed = "\n".join(filter(None, (_output(output, unread).rstrip() for output in cell.get("outputs", ()))))
        if text := source + (f"\nOutput:\n{_COLOUR.sub('', printed)}" if printed else ""):
            yield f"cell {number}", text


def _output(output: dict[str, Any], unread: Unread) -> str:
    if "ename" in output:
        return f"{output['ename']}: {output['evalue']}"
    forms = output.get("data", {"text/plain": output.get("text", "")})
    if any(form.startswith("image/") for form in forms):
        unread["picture"] += 1
        return ""
    text = forms.get("text/markdown", forms.get("text/plain"))
    unread["interactive output"] += text is None
    return _INLINE_DATA.sub("", "".join(text or ""))


def captions(path: Path, unread: Unread) -> Sections:
    """Yield what is said, a section for each minute, so that a search can say when."""
    from webvtt import srt, vtt

    lines = [line.strip() for line in text_of(path.read_bytes(), "").strip().splitlines()]
    # Automatic captions open a cue with a line of one space, which must not end the cue.
    lines = [line for line, before in zip(lines, ["", *lines], strict=False) if line or "-->" not in before]
    cues = vtt.parse(lines).captions if lines[0].startswith("WEBVTT") else srt.parse(lines)
    unread["broken caption"] += max(0, sum("-->" in line for line in lines) - len(cues))
    minutes: dict[int, list[str]] = {}
    on_screen: list[str] = []
    for cue in cues:
        said = html.unescape(re.sub(r"\{\\[^{}]*\}", "", cue.text)).splitlines()
        # Rolling captions show each line again above the next.
        new = [line for line in said if line not in on_screen[-1:]]
        if new:
            speaker = f"{cue.voice}: " if cue.voice else ""
            minutes.setdefault(int(cue.start_in_seconds) // 60, []).append(speaker + " ".join(new))
        on_screen = said or on_screen
    for minute, spoken in minutes.items():
        yield f"minute {minute}", "\n".join(spoken)
