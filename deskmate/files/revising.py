"""Makes a list of edits in a text file or a Word file as one change, and names those that it could not make."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.files.documents import DOCUMENTS, IMAGES
from deskmate.files.editing import Diff, TextFile, refuse_if_read_only
from deskmate.files.edits import Edit, Edits, differences
from deskmate.files.tracked_changes import WordFile
from deskmate.files.writing import FileWrite, apply_write, refuse_if_open
from deskmate.text import count, first, shorten

MOST_EDITS = 500
_CHANGES_IN_A_RECEIPT = 8
_HOW_TO_GET_A_DOCX = {
    **dict.fromkeys((".doc", ".docm", ".dot", ".dotx", ".dotm"), "In Word, use Save As"),
    ".odt": "In LibreOffice, use Save As",
    ".pages": "In Pages, use Export To",
    ".gdoc": "In Google Docs, use Download",
}


def make_edits(desk: Desk, path: Path, name: str, asked: Sequence[Edit]) -> str:
    """Make those edits that can be made. If any cannot, the call then fails, so that it never reads as whole."""
    if not asked:
        raise BadArgument("There is nothing to change. Give old and new, or edits.")
    if len(asked) > MOST_EDITS:
        raise BadArgument(f"That is over {MOST_EDITS} edits. Make them in several steps.")
    _refuse_other_kinds(path, name)
    refuse_if_open(path, name)
    edits, told = (_edit_word if path.suffix.lower() == ".docx" else _edit_text)(desk, path, name, asked)
    if not edits.declined:
        _record_targets(desk, name, edits.made)
        useful = {*edits.made, *edits.repeated}
        idle = [f'"{shorten(edit.old, 80)}" needed no change of its own.' for edit in asked if edit not in useful]
        return told + desk.remark(idle) if told else f"{name} already has that content."
    reasons = list(edits.declined.values())
    if len(asked) == 1:
        raise InvalidInput(reasons[0])
    _record_targets(desk, name, edits.declined)
    desk.report("failed", reasons)
    raise InvalidInput(
        f"{count(len(reasons), 'edit')} of {len(reasons) + len(edits.made)} could not be made in {name}.",
        for_model="\n".join([told or "Nothing was changed.", *reasons, "Tell the user of any that you leave unmade."]),
    )


def _edit_text(desk: Desk, path: Path, name: str, asked: Sequence[Edit]) -> tuple[Edits, str]:
    file = TextFile.open(path, name)
    edits = Edits(asked, file.decoded.text, name, file.find, _just_made(desk, path, file.data))
    if not edits.made:
        return edits, ""
    diff = Diff(file.decoded.text, edits.result)
    lines = f"+{diff.added} −{diff.removed} lines"
    is_listed = len(asked) > 1 and diff.is_too_long
    remark = lines if len(asked) == 1 else edits.share() if is_listed else f"{edits.share()}, {lines}"
    change = _change(desk, path, edits, file.data, file.encode(edits.result), f" ({remark})")

    def preview() -> str:
        return "\n".join([*(edits.listing() if is_listed else [diff.show(name)]), *edits.declined.values()])

    return edits, apply_write(desk, change, preview)


def _edit_word(desk: Desk, path: Path, name: str, asked: Sequence[Edit]) -> tuple[Edits, str]:
    with desk.output.waiting(f"Reading {name}"):
        file = WordFile(path, name, desk.settings.home)
    refuse_if_read_only(path, name)
    edits = Edits(asked, file.content.text, name, file.content.find, _just_made(desk, path, file.data))
    if not edits.made:
        return edits, ""
    how = f"{edits.share()}, as tracked changes to accept or reject in Word"
    remark = f" ({how}): {', '.join(first(edits.changes(), _CHANGES_IN_A_RECEIPT))}"
    change = _change(desk, path, edits, file.data, file.with_tracked(edits.splices, desk.now), remark)
    lines = [f"In {name}: {how}.", *edits.listing(), *edits.declined.values()]
    return edits, apply_write(desk, change, lambda: "\n".join(lines))


def _just_made(desk: Desk, path: Path, data: bytes | None) -> list[Edit]:
    """Return the edits by which this turn left the file as it is. A model that mends one often sends all again."""
    for change in reversed(desk.repeats.changes):
        if isinstance(change, FileWrite) and (change.path, change.new) == (path, data):
            return list(map(Edit, change.edit[::2], change.edit[1::2]))
    return []


def _change(desk: Desk, path: Path, edits: Edits, old: bytes | None, new: bytes, remark: str) -> FileWrite:
    change = FileWrite(path, edits.name, old, new, ("edit", "Edited"), remark=remark, roots=desk.folders)
    change.edit = tuple(text for edit in (*edits.repeated, *edits.made) for text in edit)
    change.question = f"Change {edits.name}?"
    return change


def _record_targets(desk: Desk, name: str, edits: Iterable[Edit]) -> None:
    """A declined edit is made up for only by one that changes the same words, whatever it quotes round them."""
    for edit in edits:
        for start, end, new in differences(edit):
            desk.record_target(f"{name}: {edit.old[start:end]} → {new}")


def _refuse_other_kinds(path: Path, name: str) -> None:
    suffix = path.suffix.lower()
    if how := _HOW_TO_GET_A_DOCX.get(suffix):
        raise InvalidInput(f"A {suffix} file cannot be edited. {how} to make a .docx of {name}, and have that edited.")
    if suffix != ".docx" and suffix in (*DOCUMENTS, *IMAGES):
        raise InvalidInput(
            f"{name} is not a text file or a .docx, so it cannot be edited. Use the program that made it."
        )
