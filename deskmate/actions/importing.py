"""Applies an import as one batch, and reports on it."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from deskmate.desk import Desk
from deskmate.desk.task_changes import TaskChanges, TaskEdit
from deskmate.errors import BadArgument, InvalidInput
from deskmate.study.formats.detect import read_list
from deskmate.study.formats.found import Found
from deskmate.study.formats.merge import merge
from deskmate.study.formats.table import TableOptions
from deskmate.study.language.deadlines import DateOrder
from deskmate.study.language.similar import likely_duplicates
from deskmate.study.task import Task
from deskmate.text import count, first
from deskmate.workspace.documents import Reader

_LINES_FOR_MODEL = 15


def refuse_address(desk: Desk, text: str) -> None:
    """Keep a model from fetching anything."""
    if "://" in text:
        raise InvalidInput(
            "A feed's address is a secret, and you cannot fetch it. "
            f"The user runs `{desk.settings.program} import ADDRESS`."
        )


def table_options(columns: Sequence[str], order: DateOrder | None) -> TableOptions:
    """Read overrides such as "due=Hand-in date". An empty heading leaves that field out."""
    if not all("=" in column for column in columns):
        raise BadArgument('Write each column as FIELD=HEADING, such as "due=Hand-in date".')
    pairs = (column.partition("=") for column in columns)
    return TableOptions({field.strip().lower(): heading.strip() for field, _, heading in pairs}, order)


def import_file(desk: Desk, path: Path, options: TableOptions) -> str:
    """Import a calendar, table, checklist or backup."""
    with Reader(desk.settings.home) as reader:
        sections = reader.read(path, path.name)
    return apply_import(desk, read_list(path.resolve(), sections, options, desk.now), path.name)


def apply_import(desk: Desk, found: Found, name: str, *, is_feed: bool = False) -> str:
    """Store what is new or changed, all or nothing. The user gets the whole report, the model a short one."""
    stored = desk.client.all(include_deleted=True)
    result = merge(found, stored, desk.now)
    additions = [TaskEdit("add", fields=fields) for fields in result.new]
    edits = [TaskEdit("update", *pair) for pair in result.updates]
    edits += [TaskEdit("link", *pair) for pair in result.links]
    zone = desk.now.tzinfo
    change = TaskChanges([*edits, *additions], zone)
    if change.edits:
        desk.apply(change)
    added = [Task.from_json(task, zone) for task in change.stored[len(edits) :]]
    verbs = ("to add", "to update") if desk.policy.dry_run else ("added", "updated")
    summary = (
        f"{name}: {len(additions):,} {verbs[0]}, {len(result.updates):,} {verbs[1]}, "
        f"{result.unchanged + len(result.links):,} unchanged, {len(found.skipped):,} skipped."
    )
    is_same_list = is_feed or result.unchanged or result.updates
    groups = [
        [summary, *found.remarks],
        found.skipped,
        result.remarks,
        [f"No longer in the list, and kept: {task}" for task in result.vanished if is_same_list],
        likely_duplicates((edit.expected(zone) for edit in additions), (task for task in stored if not task.deleted)),
        _past_deadlines(desk, [task.id for task in added if task.is_overdue(desk.now)]),
    ]
    for line in (line for group in groups for line in group):
        desk.output.note(line)
    if not found.entries and not is_feed:
        raise InvalidInput(f"{name} holds no task that can be imported. {' '.join(first(found.skipped, 1))}")
    return "\n".join(line for group in groups for line in first(group, _LINES_FOR_MODEL))


def _past_deadlines(desk: Desk, ids: list[int]) -> list[str]:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0])]
    ranges = " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    close = f"To close them: {desk.settings.program} done {ranges}"
    return [f"Already past: {count(len(ids), 'deadline')}. {close}"] if ids else []
