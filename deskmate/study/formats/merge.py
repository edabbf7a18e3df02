"""Compares a list with the stored tasks, so that importing it again adds nothing and undoes no edit.

An imported task keeps in `source` what the list last said. A field follows the list only while the user
has left it at that value.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import islice

from deskmate.study.formats.found import MAX_WORDS, Entry, Found, origin_of
from deskmate.study.formats.markup import plain, without_relations
from deskmate.study.task import Fields, Task, due_from_json, due_instant, due_to_json, show_due, start_instant
from deskmate.text import fold

_FOLLOWED = {"title": None, "course": None, "due": None, "hours": None, "priority": "normal", "done": False}
_COPIED = (*_FOLLOWED, "notes", "repeat")
_DETAILS = {"kind": "task", "start": None, "place": None, "link": None, "weight": None, "mark": None, "minutes": None}
"""Followed too, and in a `source` only where the list gave them. `minutes` is the length of an exam."""
_MAX_NAMESAKES = 100


@dataclass
class Merge:
    """What an import comes to."""

    new: list[Fields] = field(default_factory=list)
    updates: list[tuple[Task, Fields]] = field(default_factory=list)
    links: list[tuple[Task, Fields]] = field(default_factory=list)
    """Tasks that were typed in by hand, and follow the list from now on."""
    new_entries: list[int] = field(default_factory=list)
    """For each new task, its place among the list's entries."""
    matches: dict[int, Task] = field(default_factory=dict)
    """The stored task of each other entry."""
    unchanged: int = 0
    remarks: list[str] = field(default_factory=list)
    vanished: list[Task] = field(default_factory=list)


def merge(found: Found, stored: Sequence[Task], now: datetime) -> Merge:
    """Work out the changes. `stored` includes deleted tasks, so that those stay deleted."""
    tasks = [task for task in stored if task.source or not task.deleted]
    sources = [_source(entry, found.origin) for entry in found.entries]
    tasks_in_order = sorted(tasks, key=lambda task: (task.deleted, task.id))
    signs = [source | {"line": entry.line} for entry, source in zip(found.entries, sources, strict=True)]
    pairs = _match(signs, tasks_in_order, _restored(found, tasks_in_order))
    result = Merge(matches=pairs)
    for index, (entry, source) in enumerate(zip(found.entries, sources, strict=True)):
        task = pairs.get(index)
        if task is None:
            result.new.append({"source": source} | entry.fields)
            result.new_entries.append(index)
        elif task.deleted or "source" in entry.fields:  # A backup never overrides what is stored.
            result.unchanged += 1
        elif task.source is None:
            result.links.append((task, _with_details({}, task, entry.fields, source, now.tzinfo) | {"source": source}))
        elif changes := _with_details(
            _changes(task, source, result.remarks, now), task, entry.fields, source, now.tzinfo
        ):
            result.updates.append((task, changes | {"source": source}))
        else:
            result.unchanged += 1
    present = {task.id for task in pairs.values()}
    missing = (task for task in tasks if task.id not in present and _origin(task) == found.origin)
    result.vanished = [task for task in missing if not task.done and not task.deleted]
    return result


def _source(entry: Entry, origin: str) -> Fields:
    source = {"origin": origin, "key": entry.key, "said": entry.said, **_followed(entry.fields)}
    if entry.start_said and entry.fields.get("start"):
        source["start_said"] = origin_of(entry.start_said)
    return source | {name: value for name, value in _details(entry.fields).items() if value != _DETAILS[name]}


def _restored(found: Found, tasks: list[Task]) -> dict[int, Task]:
    """Pair a backup's entries with their exact copies. Those have new ids, which would mislead `_match`."""
    copies = defaultdict(list)
    for task in reversed(tasks):
        copies[tuple(map(task.fields().get, _COPIED))].append(task)
    pairs = {}
    for index, entry in enumerate(found.entries):
        if entry.key.startswith("#") and (same := copies.get(tuple(map(entry.fields.get, _COPIED)))):
            pairs[index] = same.pop()
    return pairs


def _match(sources: list[Fields], tasks: list[Task], pairs: dict[int, Task]) -> dict[int, Task]:
    """Pair the other entries with tasks, from the surest sign to the weakest. No task is paired twice."""
    taken = {task.id for task in pairs.values()}
    free = {task.id: task for task in tasks if task.id not in taken}

    def pair_by(
        names: str, describe: Callable[[Task], Fields | None], fits: Callable[[Fields, Task], bool] = lambda *_: True
    ) -> None:
        if not free:
            return
        candidates = defaultdict(list)
        for task in reversed(free.values()):
            candidates[_sign(describe(task), names)].append(task)
        candidates.pop(None, None)
        for index, source in enumerate(sources):
            matches = [] if index in pairs else candidates.get(_sign(source, names), [])
            if match := next((task for task in islice(reversed(matches), _MAX_NAMESAKES) if fits(source, task)), None):
                pairs[index] = free.pop(match.id)
                matches[-_MAX_NAMESAKES:] = [each for each in matches[-_MAX_NAMESAKES:] if each is not match]

    for names in ("key origin", "key title course", "said origin title course", "title course due"):
        pair_by(names, lambda task: task.source)
    # A checklist's line that is as it was, but from which an earlier release took another title.
    pair_by("line origin", lambda task: _with_line(task, "said"))
    pair_by(
        "line origin",
        lambda task: _with_line(task, "title"),
        lambda source, task: (task.source or {}).get("due") in (None, source["due"]),
    )
    # Tasks that were typed in, or that a backup names by id.
    for names in ("key title", "key course due", "title course due"):
        pair_by(names, lambda task: None if task.deleted else task.fields() | {"key": f"#{task.id}"})

    shared = Counter(map(_origin, pairs.values()))

    def has_moved(source: Fields, task: Task) -> bool:
        """Whether an entry with a new id and a new date is this task."""
        is_a_copy = source["course"] and 2 * shared[_origin(task)] >= len(sources)
        # A finished "Weekly quiz" has not become next week's.
        is_the_next = (task.done or task.deleted) and _days_apart(source["due"], (task.source or {}).get("due")) >= 6
        return bool(_origin(task) == source["origin"] or is_a_copy) and not is_the_next

    pair_by("title course", lambda task: task.source, has_moved)
    return pairs


def _with_line(task: Task, name: str) -> Fields | None:
    """Return a task's source, with one of its texts as the `line`, cut as an entry's is."""
    return task.source and task.source | {"line": str(task.source.get(name) or "")[-MAX_WORDS:]}


def _sign(fields: Fields | None, names: str) -> tuple[str, ...] | None:
    """Return the values to match on, or None if the first is missing."""
    if not fields or not fields.get(names.partition(" ")[0]):
        return None
    return tuple(fold(plain(without_relations(str(fields.get(name) or "")))) for name in names.split())


def _days_apart(one: str | None, other: str | None) -> int:
    return abs((date.fromisoformat(one[:10]) - date.fromisoformat(other[:10])).days) if one and other else 0


def _changes(task: Task, source: Fields, remarks: list[str], now: datetime) -> Fields:
    mine, before, changes = task.fields(), task.source or {}, {}
    if source["said"] and source["said"] == before.get("said") and before.get("due"):
        source["due"] = before["due"]
    for name, value in _followed(source).items():
        last_said = before.get(name)
        if value in (last_said, mine[name]):
            continue
        if mine[name] == last_said and value is not None:
            changes[name] = value
        if name == "due":
            old, new = (_show(due, now) for due in (mine["due"], value))
            kept = f"Kept the deadline of {task.label} ({old}); the list now says {new}"
            remarks.append(f"Moved: {task.label}, from {old} to {new}" if name in changes else kept)
    return changes


def _with_details(changes: Fields, task: Task, listed: Fields, source: Fields, zone: tzinfo | None) -> Fields:
    """Add the details that follow the list to `changes`, and keep in `source` those that it no longer gives."""
    mine, before, changes = _details(task.fields()), task.source or {}, dict(changes)
    start_is_as_said = "start_said" in source and source["start_said"] == before.get("start_said")
    for name, value in _details(listed).items():
        last_said = before.get(name, _DETAILS[name])
        if value is None or (name == "start" and start_is_as_said):
            source |= {} if last_said is None else {name: last_said}
        elif mine[name] == last_said != value:
            changes[name] = listed.get(name, value)
    due = due_from_json(changes.get("due") or due_to_json(task.due), UTC)
    start = due_from_json(changes.get("start") or due_to_json(task.start), UTC)
    if changes.keys() & {"due", "start"} and due and start and start_instant(start, zone) >= due_instant(due, zone):
        # Such a start would leave no time to work in. The list's is not taken, and an outdated one goes.
        changes.pop("start", None)
        changes |= {"start": None} if "due" in changes and task.start else {}
    minutes = changes.pop("minutes", mine["minutes"])
    if minutes and ("due" in changes or minutes != mine["minutes"]):
        ends = due + timedelta(minutes=minutes) if isinstance(due, datetime) else None
        is_exam = changes.get("kind", task.kind) == "exam"
        if ends != task.ends and is_exam:
            changes["ends"] = due_to_json(ends)
    return changes


def _details(fields: Fields) -> Fields:
    """Return the details as a `source` keeps them. It has little room, so long texts are digests."""
    details = {name: fields.get(name, default) for name, default in _DETAILS.items()}
    details |= {name: origin_of(fields[name]) for name in ("place", "link") if details[name]}
    due, ends = (due_from_json(fields.get(name), UTC) for name in ("due", "ends"))
    if isinstance(due, datetime) and isinstance(ends, datetime) and due < ends <= due + timedelta(1):
        details["minutes"] = (ends - due) / timedelta(minutes=1)
    return details


def _followed(fields: Fields) -> Fields:
    return {name: fields.get(name, default) for name, default in _FOLLOWED.items()}


def _origin(task: Task) -> str | None:
    return task.source.get("origin") if task.source else None


def _show(due: str | None, now: datetime) -> str:
    deadline = due_from_json(due, now.tzinfo)
    return show_due(deadline) if deadline else "no deadline"
