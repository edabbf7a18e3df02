"""Takes a list in. It asks where there is a doubt, and stores tasks, classes and choices as one turn."""

from pathlib import Path

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.errors import Declined, InvalidInput
from deskmate.files.parts import split_into_parts
from deskmate.grades import letters
from deskmate.imports import feeds, importing
from deskmate.imports.found import NotAList
from deskmate.imports.model_rows import FORM
from deskmate.imports.preview import Preview, left_out_of_feed
from deskmate.imports.table import TableOptions
from deskmate.language.busy_time import BusyTime
from deskmate.planning import busy, saved_week
from deskmate.tasks.changes import allow_links
from deskmate.text import shorten


def import_for_a_model(desk: Desk, path: Path, options: TableOptions, rows: list[str], classes: list[str]) -> str:
    """Import a file, or the model's own reading of it. A refusal has all that the model needs for its next call."""
    desk.exposure.has_read_outside_text = True
    preview = Preview(desk, importing.open_file(desk, path), options)
    can_go_on = desk.guesses_can_be_put_right or desk.exposure.is_anothers_model
    if rows or classes:
        preview.take_reading(rows, classes, desk.now)
        allow_links(desk, [row.edit for row in preview.effect(desk).rows])
    elif isinstance(preview.problem, NotAList):
        raise InvalidInput(preview.problem.problem, for_model=_how_to_go_on(desk, preview))
    elif preview.doubts and preview.sheets and can_go_on and not preview.has_named_columns:
        problem = f"{preview.name} was not imported yet. {'. '.join(doubt.rstrip('.') for doubt in preview.doubts)}."
        raise InvalidInput(problem, for_model=_how_to_go_on(desk, preview))
    return ask_and_store(desk, preview, is_new_reading=bool(rows or classes))


def import_feed(desk: Desk, address: str, *, afresh: bool = False) -> None:
    """Import a feed, and remember it. Only about a new one is the user asked."""
    preview = feeds.preview_feed(desk, address, afresh=afresh)
    if afresh or preview.source.address not in feeds.saved_feeds(desk):
        if preview.doubts:
            _ask(desk, preview)
        preview.ask_about_offers(desk)
    else:
        preview.untick(left_out_of_feed(desk, preview.found))
    feeds.store_feed(desk, preview)


def store(desk: Desk, preview: Preview) -> str:
    """Store what the preview shows, and the choices that led to it."""
    if preview.source.address:
        feeds.store_feed(desk, preview)
        return ""
    classes = new_classes(desk, preview)
    told = [preview.store_tasks(desk), letters.take_from_export(desk, preview.found.courses)]
    if wanted := [entry for name, entry in classes.items() if name not in preview.unticked]:
        told.append(busy.add_entries(desk, wanted))
    told.append(
        desk.remark([f"Already saved: {entry}" for name, entry in preview.classes.items() if name not in classes])
    )
    return "\n".join(filter(None, [*map(str.strip, told), preview.store_choices(desk)]))


def new_classes(desk: Desk, preview: Preview) -> dict[str, BusyTime]:
    """Return the classes that are not busy time yet. A second reading may give them other titles."""
    saved = [BusyTime.from_stored(row) for row in saved_week.load(desk)["busy"]] if preview.classes else []
    return {name: entry for name, entry in preview.classes.items() if not any(_covers(each, entry) for each in saved)}


def _covers(saved: BusyTime, entry: BusyTime) -> bool:
    lasts_as_long = saved.last is None or (entry.last is not None and entry.last <= saved.last)
    is_in_step = saved.weeks == entry.weeks and (entry.first - saved.first).days // 7 % saved.weeks == 0
    has_its_times = (saved.start, saved.end) == (entry.start, entry.end) and {*entry.weekdays} <= {*saved.weekdays}
    return saved.first <= entry.first and lasts_as_long and is_in_step and has_its_times


def ask_and_store(desk: Desk, preview: Preview, *, is_new_reading: bool) -> str:
    """Store a list once the user has settled what is in doubt. A model's new reading always is."""
    if preview.problem:
        raise preview.problem
    if preview.remembered and not is_new_reading:
        desk.output.note(
            f"Your earlier choices for {preview.name} are used: {preview.remembered}.", Advice("choose afresh")
        )
    preview.find_namesake(desk)
    if namesake := preview.namesake:
        preview.choose_list(importing.replaces(desk, preview.name, namesake.before, namesake.now))
    if is_new_reading or (preview.doubts and preview.found.entries):
        _ask(desk, preview)
    preview.ask_about_offers(desk)
    return store(desk, preview)


def _ask(desk: Desk, preview: Preview) -> None:
    if desk.policy.yes or not desk.policy.allows_changes or (preview.has_named_columns and not preview.is_a_models):
        desk.remark(preview.doubts)
        return
    shown = "\n".join(preview.in_words(desk))
    whose = "the model's reading of " if preview.is_a_models else ""
    answer = desk.output.approve(f"Import {whose}{preview.name} like this?", shown)
    has_columns = preview.sheets and not preview.is_a_models
    ways = [*by_hand(preview), Advice("have it read")] if has_columns else [Advice("untick rows")]
    if answer is None and preview.found.is_feed:  # Syncs go on unasked too, and a missed deadline costs more.
        desk.remark(preview.doubts)
    elif answer is None:
        desk.output.note(shown)
        raise Declined(
            "Nothing was imported: this needs a look, and there is nobody to ask.", Advice("take as shown"), *ways
        )
    elif not answer:
        raise Declined("Nothing was imported.", *ways, for_model="The user said no. Do not try another way.")


def by_hand(preview: Preview) -> list[Advice]:
    """Return how to choose its columns, if it has any."""
    headings = dict.fromkeys(heading for sheet in preview.sheets for heading in sheet.headings if heading)
    names = ", ".join(f'"{shorten(heading, 40)}"' for heading in list(headings)[:20])
    return [Advice("choose columns", names)] if names else []


def _how_to_go_on(desk: Desk, preview: Preview) -> str:
    parts = split_into_parts(preview.source.text_for_a_model(), desk.reading.room // 2)
    if preview.problem:
        lines = [f"Read its text below, and call import_tasks again with this path, and rows or classes. {FORM}"]
    else:
        used = {"title": "", "due": ""} | dict(preview.columns_used())
        columns = ", ".join(f'"{name}={heading}"' for name, heading in used.items())
        lines = [
            f"It would be read with columns=[{columns}], as:",
            *preview.in_words(desk)[len(preview.doubts) :],
            "Check that against its text below. Call import_tasks again with this path and all the right columns, "
            f"be they the same. If no columns will do, give rows or classes instead. {FORM}",
        ]
        parts = split_into_parts(preview.source.text_for_a_model(), min(desk.reading.room // 2, 8_000))
    more = ["[Cut short. Before you give rows, read the rest with read_file.]"] if len(parts) > 1 else []
    return "\n".join([*lines, f"Content of {preview.name}:", parts[0], *more])
