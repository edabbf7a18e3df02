"""The preview of an import: each file has its turn, and nothing of it is stored until the user confirms."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from deskmate import backups, lists
from deskmate.agent.list_reader import have_it_read, model_for_lists
from deskmate.desk import Desk
from deskmate.errors import InvalidInput, SettingsError
from deskmate.imports import feeds, importing
from deskmate.imports.headings import FIELDS
from deskmate.imports.preview import Preview, Row
from deskmate.language.deadlines import DateOrder
from deskmate.planning.schedule import save_availability
from deskmate.redaction import redact
from deskmate.tasks.changes import TaskEdit
from deskmate.tasks.task import Task
from deskmate.text import count, shorten
from deskmate.web.page import GoTo, Page, ThePage, uploads

ROWS_ON_A_PAGE = 100

_HERE = GoTo("/setup/preview")
_DATE_ORDERS: dict[str, DateOrder] = {"dmy": "dmy", "mdy": "mdy"}
_LABELS = {
    "due": "Deadline",
    "time": "Time of day",
    "hours": "Hours of work",
    "spent": "Hours spent",
    "ends": "End of an exam",
    "kind": "Task or exam",
    "out_of": "Points possible",
    "drop_lowest": "Lowest to drop",
    "item_count": "Number of items",
    "bonus": "Extra credit",
    "parent": "Step of",
}

router = APIRouter()


class Slice(NamedTuple):
    """One page of a long list."""

    name: str
    shown: Sequence[Any]
    start: int
    total: int
    number: int


@router.post("/setup/file")
def add_files(page: ThePage) -> Response:
    """Read the files that were dropped or chosen. One that cannot be read costs no other."""
    files = uploads(page)

    def work(desk: Desk) -> GoTo | None:
        if len(files) == 1 and backups.made_at(BytesIO(files[0].data)):
            with files[0].on_disk(desk.settings.home) as path:
                backups.restore(desk, path)
            return None
        previews, problems = [], []
        for file in files:
            try:
                preview = Preview(desk, importing.open_upload(desk, file))
                if preview.problem and preview.is_hopeless:
                    raise preview.problem
                if len(files) == 1 and _is_a_timetable(preview):
                    with file.on_disk(desk.settings.home) as path:
                        _add_as_a_timetable(desk, path)
                    return None
                previews.append(preview)
            except InvalidInput as error:
                error.problem = redact(error.problem if file.name in error.problem else f"{file.name}: {error.problem}")
                problems.append(error)
        if not previews:
            advice = (each for error in problems for each in error.advice)
            raise InvalidInput("\n".join(error.problem for error in problems), *advice)
        page.site.lists.add(previews, problems)
        return _HERE

    return page.change("preview an import", work)


@router.post("/setup/feed")
def add_feed(page: ThePage) -> Response:
    """Import a feed, and keep its address. If it has events that may or may not be deadlines, show it first."""
    address = page.text("address")

    def work(desk: Desk) -> GoTo | None:
        preview = feeds.preview_feed(desk, address)
        if _is_a_timetable(preview):
            _add_as_a_timetable(desk, address)
            return None
        if not (preview.doubts or preview.unticked or preview.new_offers(desk)):
            lists.store(desk, preview)
            return None
        page.site.lists.add([preview], [])
        return _HERE

    return page.change("import (feed)", work)


@router.get("/setup/preview")
def screen(page: ThePage) -> Response:
    """Show the first list that waits."""
    waiting = list(page.site.lists.waiting)

    def gather(desk: Desk) -> dict[str, Any]:
        shown = {"unread": page.site.lists.problems, "later": [each.preview.name for each in waiting[1:]]}
        if not waiting:
            return shown | {"preview": None}
        with waiting[0].lock:
            pulse = page.site.pulse()
            is_stale, waiting[0].pulse = waiting[0].pulse != pulse, pulse
            return shown | {"list_id": waiting[0].id} | _contents(page, desk, waiting[0].preview, is_stale)

    return page.show("preview.html", gather)


@router.post("/setup/preview/choose")
def choose(page: ThePage) -> Response:
    """Take in one choice. The control's `name` says what it is about."""
    (what, _, which), value = page.text("name").partition("-"), page.text("value")

    def work(desk: Desk) -> None:
        with page.site.lists.using(page.text("list")) as preview:
            if what == "column" and which in _headings(preview) and value in ("", *FIELDS):
                preview.choose_column(_headings(preview)[which], value)
            elif what == "order":
                preview.choose_order(_DATE_ORDERS.get(value))
            elif what == "namesake":
                preview.choose_list(value == "replace")
            elif what == "row":
                preview.tick([which], value == "yes")
            elif what in ("all", "none"):
                preview.tick([row.id for row in _groups(preview.effect(desk).rows).get(which, ())], what == "all")
            elif what == "columns":
                preview.drop_reading()
            else:
                raise InvalidInput("The preview has changed meanwhile. Choose again.")

    return JSONResponse({"error": page.site.assistant().run("preview an import", work).problem})


@router.post("/setup/preview/model")
def read_with_the_model(page: ThePage) -> Response:
    """Have the model read the file. Its result is shown here like any other."""
    site, list_id = page.site, page.text("list")

    def work(desk: Desk) -> None:
        with site.lists.using(list_id) as preview:
            have_it_read(desk, model_for_lists(desk.settings, site.provider, site.model), preview)

    return page.change("have the model read a list", work)


@router.post("/setup/preview/confirm")
def confirm(page: ThePage) -> Response:
    """Store what is shown, as one turn."""
    waiting, list_id = page.site.lists, page.text("list")
    source = next((each.preview.source for each in waiting.waiting if each.id == list_id), None)

    def work(desk: Desk) -> None:
        with waiting.using(list_id) as preview:
            lists.store(desk, preview)
            waiting.finish(preview)

    return page.change(f"import {source.name if source and not source.address else '(feed)'}", work)


@router.post("/setup/preview/skip")
def skip(page: ThePage) -> Response:
    """Store nothing of a list."""
    waiting, list_id = page.site.lists, page.text("list")

    def work(desk: Desk) -> None:
        with waiting.using(list_id) as preview:
            waiting.finish(preview)
            desk.output.note(f"Nothing was imported from {preview.name}.")

    return page.change("preview an import", work)


def _is_a_timetable(preview: Preview) -> bool:
    advice = (each for steps in preview.found.advice.values() for each in steps)
    return not preview.found.entries and any(each.action == "add timetable" for each in advice)


def _add_as_a_timetable(desk: Desk, source: Path | str) -> None:
    desk.require_approval("Add it as a timetable?", "That calendar has classes and no deadlines.")
    save_availability(desk, "", [source], are_uploads=True)


def _contents(page: Page, desk: Desk, preview: Preview, is_stale: bool) -> dict[str, Any]:
    effect, classes = preview.effect(desk, afresh=is_stale), lists.new_classes(desk, preview)
    ticked = [row for row in effect.rows if row.id not in preview.unticked]
    changes, busy = sum(row.edit.task is not None for row in ticked), len(classes.keys() - preview.unticked)
    totals = [
        f"{count(len(ticked) - changes, 'task')} to add" if len(ticked) > changes else "",
        f"{count(changes, 'task')} to change" if changes else "",
        f"{count(busy, 'busy time')} to add" if busy else "",
    ]
    there = effect.unchanged + len(preview.classes) - len(classes)
    namesake = preview.namesake
    return {
        "preview": preview,
        "problem": _problem(preview),
        "doubts": [f"{redact(doubt).rstrip('.')}." for doubt in preview.doubts],
        "totals": ", ".join(
            [*(list(filter(None, totals)) or ["Nothing to add"]), *([f"{there:,} already there"] if there else [])]
        ),
        "can_confirm": bool(preview.found.entries or preview.classes),
        "groups": {name: _slice(page, name, rows) for name, rows in _groups(effect.rows).items()},
        "classes": classes,
        "used": [preview.field_of(sheet, column) for sheet in preview.sheets for column in range(len(sheet.headings))],
        "skipped": _slice(page, "skipped", preview.found.skipped),
        "remarks": _slice(page, "remarks", [line for line in effect.remarks if not line.startswith("Columns used")]),
        "pages": {name: page.text(name) for name in (*_groups([]), "skipped", "remarks") if page.text(name)},
        "per_page": ROWS_ON_A_PAGE,
        "fields": {name: _LABELS.get(name, name.capitalize()) for name in FIELDS},
        "only_before": namesake and importing.only_in(namesake.before, namesake.now),
        "only_now": namesake and importing.only_in(namesake.now, namesake.before),
        "shorten": shorten,
        "details": _details,
    } | _model(page, desk)


def _details(edit: TaskEdit, task: Task) -> str:
    """Return what its receipt will say, after the title and the course."""
    line = edit.describe(task).removeprefix(task.label).removeprefix(f" · {task.course}").removeprefix(" · ")
    return shorten(" · ".join(filter(None, ["" if task.due else "no deadline", line.strip()])), 600)


def _problem(preview: Preview) -> str:
    if not preview.problem:
        return ""
    if preview.choices.columns.get("title") == "":
        return "Choose the column that has the titles."
    return redact(preview.problem.problem)


def _model(page: Page, desk: Desk) -> dict[str, Any]:
    try:
        return {"model": model_for_lists(desk.settings, page.site.provider, page.site.model).model, "no_model": None}
    except SettingsError as error:
        return {"model": "", "no_model": error}


def _groups(rows: Sequence[Row]) -> dict[str, list[Row]]:
    return {
        "offered": [row for row in rows if row.is_offered],
        "changed": [row for row in rows if row.edit.task],
        "new": [row for row in rows if not (row.is_offered or row.edit.task)],
    }


def _headings(preview: Preview) -> dict[str, str]:
    return {
        f"{number}-{column}": heading
        for number, sheet in enumerate(preview.sheets)
        for column, heading in enumerate(sheet.headings)
    }


def _slice(page: Page, name: str, items: Sequence[Any]) -> Slice:
    wanted = page.text(name)[:9]
    number = max(1, min(int(wanted) if wanted.isdecimal() else 1, -(-len(items) // ROWS_ON_A_PAGE)))
    start = (number - 1) * ROWS_ON_A_PAGE
    return Slice(name, items[start : start + ROWS_ON_A_PAGE], start, len(items), number)
