"""Compares a list with the stored tasks, so that importing it again adds nothing and undoes no edit.

An imported task keeps in `source` what the list last said. A field follows the list only while the user
has left it at that value.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from deskmate.study.formats.found import Entry, Found
from deskmate.study.task import Fields, Task, due_from_json, show_due
from deskmate.text import fold

_FOLLOWED = {"title": None, "course": None, "due": None, "hours": None, "priority": "normal", "done": False}


@dataclass
class Merge:
    """What an import comes to."""

    new: list[Fields] = field(default_factory=list)
    updates: list[tuple[Task, Fields]] = field(default_factory=list)
    unchanged: int = 0
    remarks: list[str] = field(default_factory=list)
    vanished: list[Task] = field(default_factory=list)


def merge(found: Found, stored: Sequence[Task], now: datetime) -> Merge:
    """Work out the changes. `stored` includes deleted tasks, so that those stay deleted."""
    tasks = [task for task in stored if task.source or not task.deleted]
    pairs, unmatched = _match(found, sorted(tasks, key=lambda task: (task.deleted, task.id)), now)
    result = Merge()
    for index, entry in enumerate(found.entries):
        source = {"origin": found.origin, "key": entry.key, **_followed(entry.fields)}
        if index not in pairs:
            result.new.append({"source": source} | entry.fields)
        elif changes := _changes(pairs[index], entry, result.remarks, now):
            result.updates.append((pairs[index], changes | {"source": source}))
        else:
            result.unchanged += 1
    result.vanished = [
        task for task in unmatched if _origin(task) == found.origin and not task.done and not task.deleted
    ]
    return result


def _match(found: Found, tasks: list[Task], now: datetime) -> tuple[dict[int, Task], list[Task]]:
    """Pair entries with tasks, from the surest sign to the weakest. No task is paired twice."""
    pairs: dict[int, Task] = {}
    free = {task.id: task for task in tasks}

    def pair_by(sign: Callable[[Fields], Hashable], describe: Callable[[Task], Fields | None]) -> None:
        candidates = defaultdict(list)
        for task in reversed(free.values()):
            if fields := describe(task):
                candidates[sign(fields)].append(task)
        candidates.pop(None, None)
        for index, entry in enumerate(found.entries):
            if index not in pairs and (
                matches := candidates.get(sign(entry.fields | {"key": entry.key, "origin": found.origin}))
            ):
                pairs[index] = free.pop(matches.pop().id)

    def name(fields: Fields) -> tuple[str, str]:
        return fold(str(fields.get("title"))), fold(str(fields.get("course") or ""))

    pair_by(
        lambda fields: (fields["key"], fields.get("origin")) if fields.get("key") else None,
        lambda task: task.source,
    )
    pair_by(
        lambda fields: (fields["key"], name(fields)) if fields.get("key") else None, lambda task: task.source
    )
    pair_by(lambda fields: (name(fields), fields.get("due")), lambda task: task.source)
    pair_by(
        lambda fields: (name(fields), fields.get("due")), lambda task: None if task.deleted else task.fields()
    )

    # What is left may have moved and changed its id, if it came from this list or another copy of it.
    origins = {found.origin, *(_origin(task) for task in pairs.values() if task.source)}
    earliest = min(
        [str(now.date()), *(entry.fields["due"] for entry in found.entries if entry.fields.get("due"))]
    )

    def may_have_moved(task: Task) -> Fields | None:
        # Last month's finished "Weekly quiz" has dropped out of a feed. It has not become next week's.
        dropped_out = (task.done or task.deleted) and str((task.source or {}).get("due") or "9") < earliest
        return task.source if _origin(task) in origins and not dropped_out else None

    pair_by(name, may_have_moved)
    return pairs, list(free.values())


def _changes(task: Task, entry: Entry, remarks: list[str], now: datetime) -> Fields:
    if (
        task.deleted or not task.source or "source" in entry.fields
    ):  # A backup never overrides what is stored.
        return {}
    mine, changes = task.fields(), {}
    for name, value in _followed(entry.fields).items():
        last_said = task.source.get(name)
        if value in (last_said, mine[name]):
            continue
        if mine[name] == last_said and value is not None:
            changes[name] = value
        if name == "due":
            old, new = (_show(due, now) for due in (mine["due"], value))
            kept = f"Kept the deadline of {task.label} ({old}); the list now says {new}"
            remarks.append(f"Moved: {task.label}, from {old} to {new}" if name in changes else kept)
    return changes


def _followed(fields: Fields) -> Fields:
    return {name: fields.get(name, default) for name, default in _FOLLOWED.items()}


def _origin(task: Task) -> str | None:
    return task.source.get("origin") if task.source else None


def _show(due: str | None, now: datetime) -> str:
    deadline = due_from_json(due, now.tzinfo)
    return show_due(deadline) if deadline else "no deadline"
