"""How far each feed and calendar can be trusted: when it was last read, why not since, and what it left in doubt.

No address is kept, and undo leaves it alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from deskmate.advice import advice_from_json, advice_to_json
from deskmate.desk import Desk
from deskmate.errors import Declined, DeskmateError, InvalidInput
from deskmate.imports.found import FeedWarning, Found, origin_of
from deskmate.redaction import redact, redact_all
from deskmate.tasks.task import Task, show_due
from deskmate.text import shorten

STALE_AFTER = timedelta(hours=24)

_Record = dict[str, Any]


@dataclass(frozen=True)
class Doubt:
    """Something that a feed or calendar left open. Each reading finds its doubts anew."""

    text: str
    """It goes on from the name of the feed: "no longer lists #2 Quiz"."""
    task: int | None = None
    task_is_open: bool = True
    """Finishing, reopening or deleting that task answers the doubt."""
    holds_a_copy_back: bool = False
    about: str = ""
    """What tells it from another with the same text, so that dismissing one does not hide the next."""


class _Source(NamedTuple):
    place: str
    """Its address or its path."""
    name: str
    can_go_stale: bool
    record: _Record


@contextmanager
def watching(desk: Desk, source: str) -> Iterator[None]:
    """Record how the block that reads an address or a path ends."""
    try:
        yield
    except Declined:
        raise
    except DeskmateError as error:
        record(desk, source, error)
        raise
    record(desk, source)


def record(desk: Desk, source: str, error: DeskmateError | None = None) -> None:
    """Note a success or, with an `error`, a failure."""
    with _changing(desk) as records:
        entry = records.setdefault(origin_of(source), {})
        entry["failed" if error else "succeeded"] = desk.now.isoformat()
        entry["problem"] = shorten(redact(error.problem), 300) if error else ""
        entry["advice"] = redact_all(advice_to_json(error.advice)) if error else []


def record_doubts(desk: Desk, origin: str, doubts: Sequence[Doubt]) -> None:
    """Replace the doubts of one feed or calendar. One that was dismissed stays so."""
    with _changing(desk) as records:
        entry = records.setdefault(origin, {})
        entry["doubts"] = {origin_of(origin + doubt.text + doubt.about)[:6]: asdict(doubt) for doubt in doubts}
        entry["dismissed"] = [name for name in entry.get("dismissed", []) if name in entry["doubts"]]


def keeps_its_ids(desk: Desk, found: Found) -> bool:
    """Whether a feed still has ids of its last download, if there was one. Some make up new ones each time."""
    ids = {origin_of(key) for key in [each.key for each in found.entries] + [each.key for each in found.missed]}
    with _changing(desk) as records:
        entry = records.setdefault(found.origin, {})
        earlier, entry["some_ids"] = entry.get("some_ids"), sorted(ids)[:20]
    return not earlier or not ids.isdisjoint(earlier)


def dismiss(desk: Desk, names: Sequence[str]) -> None:
    """Stop warning of the doubts with these ids, or of "all"."""
    with _changing(desk) as records:
        sources = _sources(desk, records)
        standing = {name: (each, doubt) for each in sources for name, doubt in _standing(each.record).items()}
        chosen = list(standing) if "all" in names else list(dict.fromkeys(name.lower() for name in names))
        if unknown := [name for name in chosen if name not in standing]:
            raise InvalidInput(f'No warning has the id "{shorten(unknown[0], 20)}". It may have gone by itself.')
        for name in chosen:
            standing[name][0].record["dismissed"].append(name)
    verb = "Would dismiss" if desk.policy.dry_run else "Dismissed"
    lines = [f"{verb}: {standing[name][0].name} {standing[name][1].text}" for name in chosen]
    desk.remark(lines or ["No warning can be dismissed. That of a feed that is failing ends when a sync works."])


def holding_back(desk: Desk, name: str) -> str:
    """Return the address or path of the calendar whose new copy is held back by the doubt with this id."""
    for source in _sources(desk, _load(desk)):
        if source.record.get("doubts", {}).get(name.lower(), {}).get("holds_a_copy_back"):
            return source.place
    raise InvalidInput(f'No calendar has a new copy that waits under the id "{shorten(name, 20)}".')


def saved_origins(desk: Desk, *, failing_too: bool) -> set[str]:
    """Return the origins of the saved feeds and calendars."""
    sources = _sources(desk, _load(desk))
    return {origin_of(source.place) for source in sources if failing_too or not source.record.get("problem")}


def problem_of(desk: Desk, source: str) -> str:
    """Return why an address could not be read at the last try, or ""."""
    return str(_load(desk).get(origin_of(source), {}).get("problem", ""))


def warnings(desk: Desk, tasks: Sequence[Task]) -> list[FeedWarning]:
    """Return each feed or calendar that is failing or has not been read for a day, and then the doubts that stand."""
    is_open = {task.id: task.is_open for task in tasks}
    unread, doubts = [], []
    for _, name, can_go_stale, entry in _sources(desk, _load(desk)):
        read = datetime.fromisoformat(entry["succeeded"]).astimezone(desk.now.tzinfo) if "succeeded" in entry else None
        age = f"was last read on {show_due(read)}" if read else "may be out of date"
        if entry.get("problem"):
            remedies = advice_from_json(entry.get("advice", []))
            unread.append(FeedWarning(f"{name} is failing, and {age}. {entry['problem']}", remedies=remedies))
        elif can_go_stale and (read is None or abs(desk.now - read) > STALE_AFTER):
            unread.append(FeedWarning(f"{name} {age}."))
        doubts += [
            FeedWarning(f"{name} {doubt.text}", doubt_id, doubt.holds_a_copy_back)
            for doubt_id, doubt in _standing(entry).items()
            if doubt.task is None or is_open.get(doubt.task) == doubt.task_is_open
        ]
    return [*dict.fromkeys(unread), *sorted(doubts, key=lambda warning: not warning.can_accept)]


def has_doubts(desk: Desk) -> bool:
    """Whether the last reading of any feed or calendar left a doubt that has not been dismissed."""
    return any(_standing(source.record) for source in _sources(desk, _load(desk)))


def fingerprint(desk: Desk) -> str:
    """Return a value that changes whenever a feed or calendar has been tried."""
    return ascii(_load(desk))


def _standing(entry: _Record) -> dict[str, Doubt]:
    doubts = entry.get("doubts", {})
    return {name: Doubt(**doubt) for name, doubt in doubts.items() if name not in entry["dismissed"]}


def _sources(desk: Desk, records: dict[str, _Record]) -> list[_Source]:
    """Return the saved feeds and calendars that a sync reads."""
    feeds = desk.database.rows("feed").values()
    saved = [(address, f"The feed at {urlsplit(address).hostname}", True) for address in feeds]
    for calendar in desk.database.rows("calendar").values():
        if calendar["address"]:
            saved.append((calendar["address"], f"The calendar at {urlsplit(calendar['address']).hostname}", True))
        elif calendar["path"] and Path(calendar["path"]).is_file():
            saved.append((calendar["path"], f"The timetable {calendar['name']}", False))
    return [_Source(place, name, stale, records.get(origin_of(place), {})) for place, name, stale in saved]


@contextmanager
def _changing(desk: Desk) -> Iterator[dict[str, _Record]]:
    with nullcontext() if desk.policy.dry_run else desk.database.transaction():
        records = _load(desk)
        yield records
        for origin, record in () if desk.policy.dry_run else records.items():
            desk.database.put("feed_health", origin, record)


def _load(desk: Desk) -> dict[str, _Record]:
    return desk.database.rows("feed_health")
