"""Applies an import as one turn, and reports on it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from deskmate.actions.courses import course_names
from deskmate.client.tasks import WEEK_FIELDS
from deskmate.desk import Desk
from deskmate.desk.task_changes import TaskChanges, TaskEdit
from deskmate.desk.task_undo import settle_open_writes
from deskmate.errors import BadArgument, DeskmateError, InvalidInput
from deskmate.storage import locked
from deskmate.study.formats import backup
from deskmate.study.formats.detect import is_calendar, origin_of_file, read_list, with_whole_characters
from deskmate.study.formats.found import Found
from deskmate.study.formats.merge import merge
from deskmate.study.formats.parents import find_parents
from deskmate.study.formats.table import TableOptions
from deskmate.study.language.deadlines import DateOrder
from deskmate.study.language.similar import likely_duplicates
from deskmate.study.task import MAX_BATCH, Task
from deskmate.text import count, decode, first
from deskmate.workspace.documents import MAX_TEXT_BYTES, Reader, read_bytes, read_start, text_of

_LINES_FOR_MODEL = 15
_BATCH_BYTES = 24 * 1024**2
_BYTES_A_BRACKET = 64
"""The server takes 32 MB and 500,000 brackets in one request."""


class _Batch(TaskChanges):
    """Some or all of an import. `merge` has left out what is stored, so one like an earlier batch is no repeat."""

    def identity(self) -> str:
        return self.key


def refuse_address(desk: Desk, text: str) -> None:
    """Keep a model from fetching anything."""
    if "://" in text:
        raise InvalidInput(
            "A feed's address is a secret, so a model cannot fetch it. "
            f"Run `{desk.settings.program} import ADDRESS` in a terminal."
        )


def table_options(columns: Sequence[str], order: DateOrder | None) -> TableOptions:
    """Read overrides such as "due=Hand-in date". An empty heading leaves that field out."""
    if not all("=" in column for column in columns):
        raise BadArgument('Write each column as FIELD=HEADING, such as "due=Hand-in date".')
    pairs = (column.partition("=") for column in columns)
    return TableOptions({field.strip().lower(): heading.strip() for field, _, heading in pairs}, order)


def import_file(desk: Desk, path: Path, options: TableOptions) -> str:
    """Import a calendar, table, checklist or backup."""
    start = read_start(path, path.name, backup.MAX_BYTES)
    if is_calendar(start.removeprefix("\ufeff")):
        text = text_of(with_whole_characters(read_bytes(path, path.name, MAX_TEXT_BYTES)), path.name)
        return apply_import(desk, read_list(path.resolve(), [("", text)], options, desk.now), path.name)
    if path.suffix.lower() == ".json" and backup.is_backup(start):
        return apply_import(desk, _read_backup(desk, path), path.name)
    with Reader(desk.settings.home) as reader:
        sections = reader.read(path, path.name)
    return apply_import(desk, read_list(path.resolve(), sections, options, desk.now), path.name)


def apply_import(desk: Desk, found: Found, name: str, *, is_feed: bool = False, brief: bool = False) -> str:
    """Store what is new or changed. The user gets the whole report, the model a short one.

    With `brief`, an import that changed nothing says only where the list and the coming tasks disagree.
    """
    # Imports take turns from reading to writing, or two at once would both find every task new.
    with nullcontext() if desk.policy.dry_run else locked(desk.settings.home / "import.lock"):
        _settle_interrupted(desk)
        stored = desk.client.all(include_deleted=True)
        _leave_out_what_the_server_lacks(desk, found)
        parents = find_parents(found)
        result = merge(found, stored, desk.now)
        names = course_names(desk)
        for fields in result.new:  # Its `source` keeps the list's name for the course, to match it next time.
            if fields.get("course"):
                fields["course"] = names.name(fields["course"])
        additions = [TaskEdit("add", fields=fields) for fields in result.new]
        edits = [TaskEdit("update", *pair) for pair in result.updates]
        edits += [TaskEdit("link", *pair) for pair in result.links]
        added = _store(desk, [*edits, *additions])[len(edits) :]
        _link_steps(desk, parents, result.matches | dict(zip(result.new_entries, added, strict=False)))
    zone = desk.now.tzinfo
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
    if brief and not edits and not additions:
        coming = [task for task in result.vanished if not task.is_overdue(desk.now)]
        groups = [first(result.remarks, 3), first([f"No longer in the list, and kept: {task}" for task in coming], 3)]
    for line in (line for group in groups for line in group):
        desk.output.note(line)
    if not found.entries and not is_feed:
        raise InvalidInput(f"{name} holds no task that can be imported. {' '.join(first(found.skipped, 1))}")
    return "\n".join(line for group in groups for line in first(group, _LINES_FOR_MODEL))


def _read_backup(desk: Desk, path: Path) -> Found:
    origin = origin_of_file(path.resolve())
    if path.stat().st_size <= MAX_TEXT_BYTES:
        return backup.read_backup(decode(read_bytes(path, path.name, MAX_TEXT_BYTES), path.name).text, origin, desk.now)
    with path.open(encoding="utf-8") as file:
        return backup.stream_backup(file, origin, desk.now)


def _leave_out_what_the_server_lacks(desk: Desk, found: Found) -> None:
    """Take out the fields that an older server cannot keep. No `source` has them then, so a later import adds them."""
    given = [entry.fields | {"parent": entry.parent or None} for entry in found.entries]
    used = [name for name in WEEK_FIELDS if any(each.get(name) not in (None, getattr(Task, name)) for each in given)]
    if not used or desk.client.has("week"):
        return
    for index, entry in enumerate(found.entries):
        fields = {name: value for name, value in entry.fields.items() if name not in WEEK_FIELDS}
        found.entries[index] = replace(entry, fields=fields, parent="")
    found.remarks.append(f"Left out, as the server is an older Deskmate that cannot keep them: {', '.join(used)}")


def _link_steps(desk: Desk, parents: dict[int, int], tasks: dict[int, Task]) -> None:
    """Give steps their parents, now that those have ids. Both arguments go by places in the list."""
    pairs = {tasks[step].id: tasks[parent] for step, parent in parents.items() if step in tasks and parent in tasks}
    edits = [
        TaskEdit("link", step, {"parent": pairs[step.id].id})
        for step in desk.client.by_id(pairs).values()
        # A task that was never edited is new, or is left from an import that stopped before this point.
        if step.version == 1 and not step.parent and not pairs[step.id].deleted
    ]
    _store(desk, edits)


def _settle_interrupted(desk: Desk) -> None:
    """Have the server finish or drop what a killed process sent, or it could arrive after this import's reading."""
    if desk.policy.dry_run or desk.policy.read_only:
        return
    settle_open_writes(desk)


def _store(desk: Desk, edits: list[TaskEdit]) -> list[Task]:
    """Make the edits in as few batches as the server allows, and return the tasks as it stored them."""
    tasks: list[Task] = []
    for batch in _batches(edits):
        change = _Batch(batch, desk.now.tzinfo)
        try:
            desk.apply(change)
        except DeskmateError as error:
            if tasks:
                advice = f"Import it again for the rest, or take them back with `{desk.settings.program} undo`."
                error.args = (f"{error} The first {count(len(tasks), 'task')} were stored. {advice}",)
            raise
        tasks += [Task.from_json(row, desk.now.tzinfo) for row in change.stored]
    return tasks


def _batches(edits: list[TaskEdit]) -> Iterator[list[TaskEdit]]:
    batch: list[TaskEdit] = []
    total = 0
    for edit in edits:
        text = json.dumps(edit.request())
        size = max(len(text), _BYTES_A_BRACKET * (text.count("{") + text.count("[")))
        if batch and (len(batch) == MAX_BATCH or total + size > _BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(edit)
        total += size
    if batch:
        yield batch


def _past_deadlines(desk: Desk, ids: list[int]) -> list[str]:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0])]
    ranges = " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    close = f"To close them: {desk.settings.program} done {ranges}"
    return [f"Already past: {count(len(ids), 'deadline')}. {close}"] if ids else []
