"""Picks the reader for a list, applies the import as one turn, and reports on it."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import NamedTuple

from deskmate.advice import Advice, with_tools
from deskmate.desk import Desk
from deskmate.desk.desk import OUTSIDE_TEXT
from deskmate.errors import BadArgument, DeskmateError, InvalidInput, OutcomeUnknown, ServerError
from deskmate.files.documents import IMAGES, MAX_TEXT_BYTES, Reader, Section, Withheld, read_bytes, read_start, text_of
from deskmate.files.names import would_be_private
from deskmate.files.uploads import Upload, kept_upload
from deskmate.imports import feed_health
from deskmate.imports.feed_health import Doubt
from deskmate.imports.found import Found, NotAList, find_parents, origin_of
from deskmate.imports.matching import looks_like, origin
from deskmate.imports.merge import Merge, merge
from deskmate.imports.notes import read_notes
from deskmate.imports.table import TableOptions, read_tables
from deskmate.imports.task_json import MAX_JSON_BYTES, is_backup, read_backup, stream_backup
from deskmate.language.deadlines import DateOrder
from deskmate.language.similar import likely_duplicates
from deskmate.redaction import redact
from deskmate.tasks.changes import TaskChanges, TaskEdit, allow_links
from deskmate.tasks.courses import course_names
from deskmate.tasks.task import MAX_BATCH, Fields, Task, due_from_json, show_due
from deskmate.tasks.undo import settle_open_writes
from deskmate.text import count, decode, first, fold, printable, shorten

_COPY = re.compile(r" ?\(\d+\)$|( -)? copy$")
_TABLES = (".csv", ".tsv", ".xlsx", ".ods")

_LINES_FOR_MODEL = 15
_TRIES = 5
_BATCH_BYTES = 24 * 1024**2
_BYTES_A_BRACKET = 64
"""The server takes 32 MB and 500,000 brackets in one request."""


@dataclass(frozen=True)
class Source:
    """A file or a feed that has been loaded, and can be read in one way after another."""

    name: str
    origin: str
    known_as: str
    """What its choices are kept under."""
    read: Callable[[TableOptions], Found]
    sections: Sequence[Section] = ()
    """Its text, unless it is a calendar or a backup, which need no model."""
    may_have_namesakes: bool = False
    """Whether another list may have had its origin, as with an upload, of which only the name is known."""
    digest: str = ""
    """Of its bytes, so that a model's reading is not used once the file has changed."""
    address: str = ""

    @property
    def is_a_table(self) -> bool:
        """Whether it is a spreadsheet, by its name."""
        return PurePath(self.name).suffix.lower() in _TABLES

    def text_for_a_model(self) -> str:
        """Return its text without its secrets."""
        if would_be_private(self.name, sum(len(text) for _, text in self.sections)):
            raise Withheld(f"{self.name} is out of a model's reach, as all hidden files and keys are.")
        if not self.sections:
            raise InvalidInput(f"{self.name} is a calendar or an export, and needs no model. Import it as it is.")
        if not any(text.strip() for _, text in self.sections):
            raise InvalidInput(
                f"{self.name} has no text, and may be a scan. A model can look at it if it comes with a request.",
                Advice("attach", self.name),
                for_model="Look at it with read_file, and then call import_tasks with rows.",
            )
        return printable(redact("\n".join(f"[{label}]\n{text}" if label else text for label, text in self.sections)))


class Namesake(NamedTuple):
    """An earlier list of the same name, which a file may or may not replace. Each has a line for each task."""

    origin: str
    before: list[str]
    now: list[str]


def is_calendar(text: str) -> bool:
    """Whether text is an iCalendar file."""
    return text.lstrip()[:15].upper() == "BEGIN:VCALENDAR"


def with_whole_characters(data: bytes) -> bytes:
    """Join a calendar's lines where they are folded inside a character, as no decoder could read them so."""
    if not is_calendar(data[:200].decode("ascii", errors="ignore")):
        return data
    return re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", data)


def origin_of_file(file: PurePath) -> str:
    """Return the name of the list that a file holds. "tracker (1)" is "tracker" again."""
    path = PurePath(fold(str(file)))
    return origin_of(str(path.parent / _COPY.sub("", path.stem)))


def is_a_numbered_copy(file: PurePath) -> bool:
    """Whether a browser or a file manager has numbered it. That shows the same name, not the same list."""
    return bool(_COPY.search(fold(file.stem)))


def read_list(file: PurePath, sections: Sequence[tuple[str, str]], options: TableOptions, now: datetime) -> Found:
    """Read a file's (label, text) sections as a list of tasks."""
    name, path = file.name, PurePath(fold(str(file)))
    origin = origin_of_file(file)
    text = re.sub(r"\r\n?", "\n", sections[0][1]) if sections else ""
    if path.suffix in (".pdf", ".docx", ".pptx", ".odt", ".odp", ".epub"):
        raise NotAList(f"{name} is a document, not a list.")
    if not any(text.strip() for _, text in sections):
        raise InvalidInput(f"{name} is empty. Export the list again.")
    if is_calendar(text):
        from deskmate.imports.calendars import read_calendar

        return read_calendar(text, origin, now)
    if path.suffix == ".ics":
        raise InvalidInput(f"{name} does not start with BEGIN:VCALENDAR, so it is no calendar. Download it again.")
    if path.suffix == ".json":
        return read_backup(text, origin, now)
    if path.suffix in _TABLES:
        return read_tables(sections, origin, options, now)
    return read_notes(text, origin, options, now, may_be_a_table=path.suffix not in (".md", ".markdown"))


class _Batch(TaskChanges):
    """Some or all of an import. `merge` has left out what is stored, so one like an earlier batch is no repeat."""

    def identity(self) -> str:
        return self.key


def refuse_address(text: str) -> None:
    """Keep a model from fetching anything."""
    if "://" in text:
        raise InvalidInput("A feed's address is a secret, so a model cannot fetch it.", Advice("add feed"))


def table_options(columns: Sequence[str], order: DateOrder | None) -> TableOptions:
    """Read overrides such as "due=Hand-in date". An empty heading leaves that field out."""
    if not all("=" in column for column in columns):
        raise BadArgument('Write each column as FIELD=HEADING, such as "due=Hand-in date".')
    pairs = (column.partition("=") for column in columns)
    return TableOptions({field.strip().lower(): heading.strip() for field, _, heading in pairs}, order)


def open_file(desk: Desk, path: Path, *, is_an_upload: bool = False) -> Source:
    """Load a calendar, table, checklist, backup or document."""
    if kept_upload(desk.settings.home, path):  # A list is the same list, whether it is dropped on Ask or on Set-up.
        return open_upload(desk, Upload(path.name, path.read_bytes()))
    file, now, start = path.resolve(), desk.now, read_start(path, path.name, MAX_JSON_BYTES)
    if path.suffix.lower() in IMAGES:
        raise InvalidInput(
            f"{path.name} is a picture, not a list, and is not imported. A model can read it if you attach it.",
            Advice("attach", path.name),
            for_model="Look at it with read_file, and call add_study_tasks or busy_time.",
        )
    names = path.name, origin_of_file(file), origin_of_file(PurePath(path.name))
    may_have_namesakes = is_an_upload or is_a_numbered_copy(path)
    if is_calendar(start.removeprefix("\ufeff")):
        text = text_of(with_whole_characters(read_bytes(path, path.name, MAX_TEXT_BYTES)), path.name)
        found = read_list(file, [("", text)], TableOptions(), now)
    elif path.suffix.lower() == ".json" and is_backup(start):
        found = _read_backup(desk, path)
    else:
        with Reader(desk.settings.home) as reader:
            sections = reader.read(path, path.name)
        digest = hashlib.sha256(read_bytes(path, path.name, MAX_JSON_BYTES)).hexdigest()
        return Source(*names, partial(read_list, file, sections, now=now), sections, may_have_namesakes, digest)
    return Source(*names, lambda _: found, may_have_namesakes=may_have_namesakes)


def open_upload(desk: Desk, upload: Upload) -> Source:
    """Load a file that came from the page."""
    with upload.on_disk(desk.settings.home) as path:
        return open_file(desk, path, is_an_upload=True)


def apply_import(desk: Desk, found: Found, name: str, *, brief: bool = False, left_out: Collection[int] = ()) -> str:
    """Store what is new or changed. The user gets the whole report, the model a short one.

    With `brief`, an import that changed nothing says only where the list and the coming tasks disagree.
    `left_out` has the places of the entries that the user does not want.
    """
    desk.exposure.has_read_outside_text = True
    with desk.lock():
        _settle_interrupted(desk)
        found, spared = _without(desk, found, left_out)
        parents = find_parents(found)
        stored, result, added = _merge_and_store(desk, found, spared)
        tasks = result.matches | dict(zip(result.new_entries, added, strict=False))
        _follow_categories(desk, found, result, stored, {step: tasks.get(parent) for step, parent in parents.items()})
        result.remarks += _link_steps(desk, parents, tasks)
    if found.is_feed:
        feed_health.record_doubts(desk, found.origin, _doubts(desk, found, result))
    verbs = ("to add", "to update") if desk.policy.dry_run else ("added", "updated")
    summary = (
        f"{name}: {len(result.new):,} {verbs[0]}, {len(result.updates):,} {verbs[1]}, "
        f"{result.unchanged + len(result.links):,} unchanged, {len(found.skipped):,} skipped."
    )
    is_same_list = found.is_feed or result.unchanged or result.updates
    new = (Task.from_json(fields, desk.now.tzinfo) for fields in result.new)
    past = _past_deadlines([task.id for task in added if task.is_overdue(desk.now)])
    advice = found.advice | past
    groups = [
        [summary, *found.remarks],
        _offers_taken(found, result),
        found.skipped,
        result.remarks,
        [f"The list {_listed_again(task, day)}" for task, day in result.listed_again if not found.is_feed],
        [f"No longer in the list, and kept: {task}" for task in result.vanished if is_same_list],
        likely_duplicates(new, (task for task in stored if not task.deleted)),
        list(past),
    ]
    if brief and not (result.new or result.updates):
        groups = [first(result.remarks, 3)]
    elif desk.turn:
        desk.journal.keep_report(desk.turn, [redact(line) for group in groups for line in group])
    for line in (line for group in groups for line in group):
        desk.output.note(line, *advice.get(line, ()))
    if not (found.entries or found.is_feed or left_out):
        problem = f"{name} holds no task that can be imported. {' '.join(first(found.skipped, 1))}"
        raise InvalidInput(problem, *(each for line in found.skipped[:1] for each in advice.get(line, ())))
    return "\n".join(
        with_tools(line, advice.get(line, ())) for group in groups for line in first(group, _LINES_FOR_MODEL)
    )


def _without(desk: Desk, found: Found, left_out: Collection[int]) -> tuple[Found, set[int]]:
    """Return a copy of the list that lacks those entries, and the ids of their tasks, which stay as they are."""
    matches = compare(desk, found)[1].matches if left_out else {}
    kept = [entry for index, entry in enumerate(found.entries) if index not in left_out]
    rest = replace(found, entries=kept, skipped=list(found.skipped), remarks=list(found.remarks))
    for entry in (found.entries[index] for index in sorted(left_out)):
        title = shorten(entry.fields["title"], 40)
        rest.skip(entry.where, "you left it out" if title in entry.where else f"{title}: you left it out")
    return rest, {matches[index].id for index in left_out if index in matches}


def _offers_taken(found: Found, result: Merge) -> list[str]:
    new = set(result.new_entries)
    entries = (entry for index, entry in enumerate(found.entries) if index in new)
    titles = [f'"{shorten(entry.fields["title"], 60)}"' for entry in entries if entry.is_offered]
    return [f"Taken as deadlines, though they may be other events: {', '.join(first(titles, 20))}"] if titles else []


def compare(desk: Desk, found: Found, spared: Collection[int] = ()) -> tuple[list[Task], Merge]:
    """Return the tasks that are there, and what the list would change in those that are not `spared`."""
    stored = desk.client.all(include_deleted=True)
    # A feed may take over the tasks of one that has stopped working, since a course site can change its address.
    other_feeds = feed_health.saved_origins(desk, failing_too=not found.is_feed) - {found.origin}
    names = course_names(desk)
    weighted = {names.key(task.course) for task in stored if task.weight and not (task.deleted or found.is_export)}
    entries = [  # Loose points would leave a course that has weights with no figure.
        replace(entry, fields={name: value for name, value in entry.fields.items() if name != "points"})
        if entry.fields.get("points") and not entry.parent and names.key(entry.fields.get("course")) in weighted
        else entry
        for entry in found.entries
    ]
    found = replace(found, entries=entries)  # A merge may add to them.
    result = merge(found, [task for task in stored if task.id not in spared], desk.now, other_feeds)
    for fields in result.new:  # Its `source` keeps the list's name for the course, to match it next time.
        if fields.get("course"):
            fields["course"] = names.name(fields["course"])
    return stored, result


def _merge_and_store(
    desk: Desk, found: Found, spared: Collection[int], tries: int = _TRIES
) -> tuple[list[Task], Merge, list[Task]]:
    """Return the tasks that were there, what the list came to, and the tasks that were added.

    The server refuses the changes if another computer has changed or imported the same tasks meanwhile.
    """
    stored, result = compare(desk, found, spared)
    edits = [TaskEdit("update", *pair) for pair in result.updates] + [TaskEdit("link", *pair) for pair in result.links]
    additions = [TaskEdit("add", fields=fields) for fields in result.new]
    if not found.is_feed and desk.database.get(OUTSIDE_TEXT, "files"):  # Its links may be a model's own words.
        allow_links(desk, [*edits, *additions])
    try:
        written = _store(desk, [*edits, *additions], newest=max((task.id for task in stored), default=0))
    except ServerError as error:
        if error.status != 409 or isinstance(error, OutcomeUnknown) or tries == 1:
            raise
        return _merge_and_store(desk, found, spared, tries - 1)
    return stored, result, written[len(edits) :]


def _doubts(desk: Desk, found: Found, result: Merge) -> list[Doubt]:
    """Return what stays beside the verdict until the user has seen to it."""
    doubts = []
    for task, day in result.earlier_here:
        text = f"has {shorten(task.label, 60)} earlier than your other feed, on {day}. Change it if that is right."
        doubts.append(Doubt(text, task.id))
    for title, reason, key in found.missed:
        about = key if found.keys_last else ""
        if kept := result.unreadable.get(key):
            text = f"has changed {shorten(kept.label, 60)}, but {shorten(reason, 150)}. It stays as it was."
            doubts.append(Doubt(text, kept.id, about=about))
        else:
            text = f'has an entry that is not planned, "{shorten(title, 60)}": {shorten(reason, 150)}.'
            doubts.append(Doubt(text, about=about))
    for task, day in result.listed_again:
        doubts.append(Doubt(_listed_again(task, day), None if task.deleted else task.id, task_is_open=False))
    for task in result.vanished:
        if not task.is_overdue(desk.now) and not task.is_over(desk.now):
            text = f"no longer lists {shorten(task.label, 60)}, or has cancelled it. If it is off, delete it."
            doubts.append(Doubt(text, task.id))
    return doubts


def _listed_again(task: Task, day: str) -> str:
    next_step = "You deleted it: add it" if task.deleted else "It is finished: reopen it"
    return f"lists {shorten(task.label, 60)} again, for {day}. {next_step} if that is new work."


def replaces(desk: Desk, name: str, before: Sequence[str], now: Sequence[str]) -> bool:
    """Ask whether a file takes the place of an earlier one of its name. With nobody to ask, both are kept."""
    lines = [
        "Only in the earlier one:",
        *(f"  {line}" for line in only_in(before, now)),
        "Only in this one:",
        *(f"  {line}" for line in only_in(now, before)),
        "Yes replaces the earlier one. No adds this one beside it.",
    ]
    return bool(desk.output.approve(f"Is {name} a new version of the one that you gave before?", "\n".join(lines)))


def only_in(one: Sequence[str], other: Sequence[str]) -> list[str]:
    """Return the first lines of one list that the other lacks."""
    known = set(other)
    return [shorten(line, 70) for line in first([line for line in one if line not in known] or ["nothing"], 6)]


def which_list(desk: Desk, found: Found) -> tuple[str, Namesake | None]:
    """Return the origin for a file whose name does not show which list it is, and a list that it may replace."""
    namesakes = defaultdict(list)
    for task in desk.client.all(include_deleted=True):
        if (known := origin(task) or "").startswith(found.origin):
            namesakes[known].append(task)
    if not namesakes or not found.entries:
        return found.origin, None
    if same := next((known for known, tasks in namesakes.items() if looks_like(found, tasks)), None):
        return same, None
    titles = [entry.fields["title"] for entry in found.entries]
    closest = max(namesakes, key=lambda known: len({task.title for task in namesakes[known]} & {*titles}))
    before = [_title_and_day(desk, task.source or {}) for task in namesakes[closest]]
    now = [_title_and_day(desk, entry.fields) for entry in found.entries]
    return f"{found.origin} {origin_of(repr(found.entries))}", Namesake(closest, before, now)


def _title_and_day(desk: Desk, fields: Fields) -> str:
    due = due_from_json(fields.get("due"), desk.now.tzinfo)
    return " · ".join(filter(None, (fields.get("title"), fields.get("course"), show_due(due) if due else "")))


def _read_backup(desk: Desk, path: Path) -> Found:
    origin = origin_of_file(path.resolve())
    if path.stat().st_size <= MAX_TEXT_BYTES:
        return read_backup(decode(read_bytes(path, path.name, MAX_TEXT_BYTES), path.name).text, origin, desk.now)
    with path.open(encoding="utf-8") as file:
        return stream_backup(file, origin, desk.now)


def _follow_categories(
    desk: Desk, found: Found, result: Merge, stored: Sequence[Task], parents: dict[int, Task | None]
) -> None:
    """Move the tasks whose rows have another category now, unless the user has given them a parent."""
    keys = {task.id: (task.source or {}).get("key") for task in stored}
    moves = {}
    for index, task in result.matches.items():
        before, parent = (task.source or {}).get("category", ""), parents.get(index)
        is_as_listed = not task.parent or (before and keys.get(task.parent) == before)
        if found.entries[index].category != before and is_as_listed and not found.is_export:
            moves[task.id] = parent.id if parent and not parent.deleted else None
    moved = (task for task in desk.client.by_id(moves).values() if task.parent != moves[task.id])
    _store(desk, [TaskEdit("link", task, {"parent": moves[task.id]}) for task in moved])


def _link_steps(desk: Desk, parents: dict[int, int], tasks: dict[int, Task]) -> list[str]:
    """Give steps their parents, now that those have ids, and name any that is left. The arguments go by places."""
    pairs = {tasks[step].id: tasks[parent] for step, parent in parents.items() if step in tasks and parent in tasks}
    loose = [step for step in desk.client.by_id(pairs).values() if not step.parent and not pairs[step.id].deleted]
    # A task that was never edited is new, or is left from an import that stopped before this point.
    _store(desk, [TaskEdit("link", step, {"parent": pairs[step.id].id}) for step in loose if step.version == 1])
    return [
        f"The list has {step.label} as a step of {pairs[step.id].label}. You have edited it, so it stays on its own"
        for step in loose
        if step.version > 1
    ]


def _settle_interrupted(desk: Desk) -> None:
    """Have the server finish or drop what a killed process sent, or it could arrive after this import's reading."""
    if desk.policy.dry_run or desk.policy.read_only:
        return
    settle_open_writes(desk)


def _store(desk: Desk, edits: list[TaskEdit], newest: int | None = None) -> list[Task]:
    """Make the edits in as few batches as the server allows, and return the tasks as it stored them."""
    tasks: list[Task] = []
    for batch in _batches(edits):
        change = _Batch(
            batch, desk.now.tzinfo, newest if newest is None else max([newest, *(each.id for each in tasks)])
        )
        try:
            desk.apply(change)
        except DeskmateError as error:
            if tasks:
                error.problem += f" The first {count(len(tasks), 'task')} were stored. Import it again for the rest."
                error.advice += (Advice("undo", desk.turn),) if desk.turn else ()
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


def _past_deadlines(ids: list[int]) -> dict[str, tuple[Advice, ...]]:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(ids), lambda pair: pair[1] - pair[0])]
    ranges = " ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return {f"Already past: {count(len(ids), 'deadline')}.": (Advice("done", ranges),)} if ids else {}
