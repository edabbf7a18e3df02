"""Works out what an import changes, so that importing a list again adds nothing and undoes no edit.

An imported task keeps in `source` what the list last said. A field follows the list only while the user
has left it at that value. The exceptions are a deadline that comes earlier than the user's, and the notes.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo

from deskmate.imports.found import Entry, Found, origin_of
from deskmate.imports.matching import match, may_be_the_next, origin, trace
from deskmate.tasks.task import (
    MAX_NOTES,
    OF_THE_GRADE,
    Fields,
    Task,
    due_from_json,
    due_instant,
    due_to_json,
    show_due,
    start_instant,
)

_FOLLOWED = {"title": None, "course": None, "due": None, "hours": None, "priority": "normal", "done": False}
_DETAILS: Fields = {
    "kind": "task",
    "start": None,
    "place": None,
    "link": None,
    "weight": None,
    "mark": None,
    "minutes": None,
}
_DETAILS |= {"points": None, "bonus": False, "drop_lowest": None, "item_count": None}
"""Followed too, and in a `source` only where the list gave them. `minutes` is the length of an exam."""


@dataclass
class Merge:
    """What an import comes to."""

    new: list[Fields] = field(default_factory=list)
    updates: list[tuple[Task, Fields]] = field(default_factory=list)
    links: list[tuple[Task, Fields]] = field(default_factory=list)
    """Tasks that follow the list from now on, or have only taken note of what it says."""
    new_entries: list[int] = field(default_factory=list)
    """For each new task, its place among the list's entries."""
    matches: dict[int, Task] = field(default_factory=dict)
    """The stored task of each other entry."""
    unchanged: int = 0
    remarks: list[str] = field(default_factory=list)
    vanished: list[Task] = field(default_factory=list)
    listed_again: list[tuple[Task, str]] = field(default_factory=list)
    """Finished or deleted tasks whose id now has a later day, with that day. They are left as they are."""
    earlier_here: list[tuple[Task, str]] = field(default_factory=list)
    """Tasks that follow another list, with the earlier deadline that this one has."""
    unreadable: dict[str, Task] = field(default_factory=dict)
    """The tasks whose entries can no longer be read, by key."""


def merge(found: Found, stored: Sequence[Task], now: datetime, other_feeds: Collection[str] = ()) -> Merge:
    """Work out the changes. `stored` includes deleted tasks, so that those stay deleted."""
    unreadable = {missed.key for missed in found.missed if missed.key} - {entry.key for entry in found.entries}
    own = [task for task in stored if origin(task) == found.origin]
    listed, found = len(found.entries), _with_spares(found, own)
    waiting = {task.id for task in own if (task.source or {}).get("key") in unreadable}
    matches = match(found, [task for task in stored if task.id not in waiting], now, other_feeds)
    # Some feeds have new ids at every download. Those are not worth storing.
    keys_last = found.keys_last or any(
        found.entries[index].key == (task.source or {}).get("key") for index, task in matches.tasks.items()
    )
    result = Merge(matches={index: task for index, task in matches.tasks.items() if index < listed})
    result.unreadable = {(task.source or {})["key"]: task for task in own if task.id in waiting}
    for index, entry in enumerate(found.entries):
        task, source = matches.tasks.get(index), _source(entry, found.origin)
        if task is None and index >= listed:
            continue
        if task is None:
            result.new.append({"source": source} | entry.fields)
            result.new_entries.append(index)
        elif (
            "source" not in entry.fields and index not in matches.copies and _is_listed_again(task, source, found, now)
        ):
            result.listed_again.append((task, _show(source["due"], now)))
            result.unchanged += 1
        elif task.deleted or "source" in entry.fields:  # A backup never overrides what is stored.
            result.unchanged += 1
        elif task.source is None:
            result.links.append((task, _fill_blanks(task, entry.fields, source, now.tzinfo) | {"source": source}))
        elif index in matches.copies:
            _add_to_copy(result, found, task, entry, now)
        else:
            _follow(result, task, entry.fields, source, now, keys_last)
    present = waiting | {task.id for task in matches.tasks.values()}
    gone = (task for task in own if task.id not in present and not task.deleted)
    result.vanished = [task for task in gone if task.is_open or task.is_category]
    return result


def _with_spares(found: Found, own: Sequence[Task]) -> Found:
    """Add the spares that have a task, unless that is to become the task of another entry."""
    keys = {(task.source or {}).get("key") for task in own}
    return replace(found, entries=found.entries + [spare for key, spare in found.spares if {key, spare.key} <= keys])


def _source(entry: Entry, origin: str) -> Fields:
    source = {"origin": origin, "key": entry.key, "said": entry.said, **_followed(entry.fields)}
    if entry.start_said and entry.fields.get("start"):
        source["start_said"] = origin_of(entry.start_said)
    if entry.category:
        source["category"] = entry.category
    if notes := entry.fields.get("notes"):
        source |= {"notes": origin_of(notes), "notes_length": len(notes)}
    return source | {name: value for name, value in _details(entry.fields).items() if value != _DETAILS[name]}


def _is_listed_again(task: Task, source: Fields, found: Found, now: datetime) -> bool:
    """It may be an extension that the user does not need, or next week's work under this week's id."""
    before, is_closed = task.source or {}, task.deleted or not task.is_open
    if task.done and before.get("done") and source["key"] in found.reopened:
        return True
    has_moved = not source["said"] or source["said"] != before.get("said")
    return is_closed and has_moved and not source["done"] and may_be_the_next(source["due"], before.get("due"), now)


def _add_to_copy(result: Merge, found: Found, task: Task, entry: Entry, now: datetime) -> None:
    """A task that follows another list takes from a file only what it lacks, such as the hours in a tracker."""
    due, followed = entry.fields.get("due"), (task.source or {}).get("due")
    if due not in (followed, due_to_json(task.due)):
        mine = _show(due_to_json(task.due), now)
        result.remarks.append(
            f"Kept the deadline of {task.label} ({mine}), which is from another list; this one says {_show(due, now)}"
        )
        if due and task.is_open and _is_earlier(due, task, now.tzinfo):
            result.earlier_here.append((task, _show(due, now)))
    if not found.is_feed and (changes := _fill_blanks(task, entry.fields, {}, now.tzinfo)):
        result.updates.append((task, changes))
    else:
        result.unchanged += 1


def _fill_blanks(task: Task, listed: Fields, source: Fields, zone: tzinfo | None) -> Fields:
    blanks = {name: listed[name] for name in ("hours", "notes") if listed.get(name) and not getattr(task, name)}
    return _with_details(blanks, task, {}, listed, source, zone)


def _follow(result: Merge, task: Task, listed: Fields, source: Fields, now: datetime, keys_last: bool) -> None:
    before = task.source or {}
    changes = _changes(task, source, result.remarks, now) | _notes(task, listed.get("notes") or "", source)
    changes = _with_details(changes, task, before, listed, source, now.tzinfo)
    if earlier := before.get("earlier") if origin(task) == source["origin"] else trace(before):
        source["earlier"] = earlier
    if changes:
        result.updates.append((task, changes | {"source": source}))
    elif any(
        source.get(name) != before.get(name)
        for name in ("origin", "due", "notes", "category", *(["key"] if keys_last else []))
    ):
        result.links.append((task, {"source": source}))
    else:
        result.unchanged += 1


def _changes(task: Task, source: Fields, remarks: list[str], now: datetime) -> Fields:
    mine, before, changes = task.fields(), task.source or {}, {}
    if source["said"] and source["said"] == before.get("said") and before.get("due"):
        source["due"] = before["due"]
    for name, value in _followed(source).items():
        last_said = before.get(name)
        if value in (last_said, mine[name]):
            continue
        if value is None:
            source[name] = last_said  # So that the field follows again when the list gives it again.
        elif mine[name] == last_said or (name == "due" and _is_earlier(value, task, now.tzinfo)):
            changes[name] = value
        if name == "due":
            old, new = (_show(due, now) for due in (mine["due"], value))
            kept = f"Kept the deadline of {task.label} ({old}); the list now says {new}"
            whose = "" if mine["due"] == last_said else ", which is earlier than the one that you set"
            remarks.append(f"Moved: {task.label}, from {old} to {new}{whose}" if name in changes else kept)
    return changes


def _is_earlier(due: str, task: Task, zone: tzinfo | None) -> bool:
    deadline = due_from_json(due, zone)
    return task.due is None or (deadline is not None and due_instant(deadline, zone) < due_instant(task.due, zone))


def _notes(task: Task, listed: str, source: Fields) -> Fields:
    """The list's text stands first in the notes, and follows the list. What the user wrote stays below it."""
    before, mine = task.source or {}, task.notes or ""
    if source.get("notes") == before.get("notes"):
        return {}
    length = int(before.get("notes_length", 0))
    if origin_of(mine[:length]) == before.get("notes"):
        own = mine[length:].strip()
    elif listed in mine:
        return {}
    else:
        own = mine
    room = max(0, MAX_NOTES - len(own) - 2) if own else MAX_NOTES
    notes = "\n\n".join(filter(None, (listed[:room], own)))
    return {} if notes == mine else {"notes": notes or None}


def _with_details(
    changes: Fields, task: Task, before: Fields, listed: Fields, source: Fields, zone: tzinfo | None
) -> Fields:
    """Add the details that follow the list to `changes`, and keep in `source` those that it no longer gives."""
    mine, changes = _details(task.fields()), dict(changes)
    start_is_as_said = "start_said" in source and source["start_said"] == before.get("start_said")
    for name, value in _details(listed).items():
        last_said = before.get(name, _DETAILS[name])
        is_taken_back = name in OF_THE_GRADE and name in listed
        if (value is None and not is_taken_back) or (name == "start" and start_is_as_said):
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


def _show(due: str | None, now: datetime) -> str:
    deadline = due_from_json(due, now.tzinfo)
    return show_due(deadline) if deadline else "no deadline"
