"""When each feed and calendar was last read, and why not since. No address is kept, and undo leaves it alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from deskmate.desk import Desk
from deskmate.errors import Declined, DeskmateError
from deskmate.settings import Settings
from deskmate.storage import locked, read_json, write_json
from deskmate.study.formats.found import origin_of
from deskmate.study.task import show_due
from deskmate.text import first, shorten

STALE_AFTER = timedelta(hours=24)


@contextmanager
def watching(desk: Desk, source: str) -> Iterator[None]:
    """Record how the block that reads an address or a path ends."""
    try:
        yield
    except Declined:
        raise
    except DeskmateError as error:
        record(desk, source, str(error))
        raise
    record(desk, source)


def record(desk: Desk, source: str, problem: str = "") -> None:
    """Note a success or, with a `problem`, a failure."""
    if desk.policy.dry_run:
        return
    path = _path(desk.settings)
    with suppress(OSError), locked(path.with_suffix(".lock")):  # Better no record than no import.
        sources = _load(desk.settings)
        entry = sources.setdefault(origin_of(source), {})
        entry["failed" if problem else "succeeded"] = desk.now.isoformat()
        entry["problem"] = shorten(desk.settings.redact(problem), 300)
        write_json(path, {"sources": sources})


def warnings(settings: Settings, now: datetime) -> list[str]:
    """Return a line, with the next step, for each feed or calendar that is failing or has not been read for a day."""
    records, lines = _load(settings), []
    for source, name, can_go_stale in _sources(settings):
        entry = records.get(origin_of(source), {})
        read = datetime.fromisoformat(entry["succeeded"]).astimezone(now.tzinfo) if "succeeded" in entry else None
        age = f"was last read on {show_due(read)}" if read else "may be out of date"
        if entry.get("problem"):
            lines.append(f"{name} is failing, and {age}. {entry['problem']} To try again: {settings.program} sync")
        elif can_go_stale and (read is None or now - read > STALE_AFTER):
            lines.append(f"{name} {age}. To refresh it: {settings.program} sync")
    return first(list(dict.fromkeys(lines)), 5)


def fingerprint(settings: Settings) -> str:
    """Return a value that changes whenever a feed or calendar has been tried."""
    return ascii(_load(settings))


def _sources(settings: Settings) -> Iterator[tuple[str, str, bool]]:
    """Yield each address or path, its name, and whether it can change unseen."""
    for address in read_json(settings.home / "feeds.json", disposable=True).get("feeds", []):
        yield address, f"The feed at {urlsplit(address).hostname}", True
    for calendar in read_json(settings.home / "availability.json", disposable=True).get("calendars", []):
        if calendar["address"]:
            yield calendar["address"], f"The calendar at {urlsplit(calendar['address']).hostname}", True
        elif calendar["path"] and Path(calendar["path"]).is_file():
            yield calendar["path"], f"The timetable {calendar['name']}", False


def _load(settings: Settings) -> dict[str, dict[str, Any]]:
    return dict(read_json(_path(settings), disposable=True).get("sources", {}))


def _path(settings: Settings) -> Path:
    return settings.home / "sync" / "health.json"
