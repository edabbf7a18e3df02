"""Calendars whose events are busy time. Each is kept as a copy, so the plan needs neither file nor network."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from deskmate.actions import feed_health, saved_week
from deskmate.actions.saved_week import Saved
from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.study.formats.detect import is_calendar, with_whole_characters
from deskmate.study.planning.planner import MAX_DAYS, Busy
from deskmate.text import count, first, shorten
from deskmate.workspace.documents import MAX_TEXT_BYTES, read_bytes, text_of

Calendar = dict[str, Any]
"""Its `name`, its text as `calendar`, and its `path` or its secret `address`."""

KEEPS_ITS_COPY = "The plan still uses the earlier copy."


def read_timetable(desk: Desk, source: Path | str) -> Calendar:
    """Read a file, or fetch an address. Only a command may pass an address."""
    from deskmate.actions.feeds import fetch_calendar
    from deskmate.study.formats.calendars import count_classes

    if isinstance(source, Path):
        name, path, address = source.name, str(source.resolve()), None
        text = text_of(with_whole_characters(read_bytes(source, name, MAX_TEXT_BYTES)), name)
    else:
        path = None
        address, name, text = fetch_calendar(desk, source)
    # A feed may be empty between terms, and fill up again.
    if not is_calendar(text) or not (count_classes(text) or address):
        raise InvalidInput(f"{name} is not a calendar with classes in it. Export the timetable as .ics.")
    feed_health.record(desk, address or str(path))
    return {"name": name, "path": path, "address": address, "calendar": text}


def put(saved: Saved, calendar: Calendar) -> None:
    """Add a calendar, or replace the earlier copy from the same source."""
    for earlier in saved["calendars"]:
        source = earlier["path"], earlier["address"]
        if source == (calendar["path"], calendar["address"]) or (
            not any(source) and earlier["name"] == calendar["name"]
        ):
            earlier.update(calendar)
            return
    saved["calendars"].append({"id": saved_week.new_id(saved), **calendar})


def events(calendars: list[Calendar], start: datetime, end: datetime) -> list[Busy]:
    """Return their events in a period. One that is in two calendars comes once."""
    if not calendars:
        return []
    from deskmate.study.formats.calendars import events_between

    return sorted({each for calendar in calendars for each in events_between(calendar["calendar"], start, end)})


def coming_events(desk: Desk, calendars: list[Calendar]) -> str:
    """Count the next two weeks' events and name those passed over, so that the user sees how they were read."""
    from deskmate.study.formats.calendars import passed_over

    classes = sum(each.kind == "class" for each in events(calendars, desk.now, desk.now + timedelta(14)))
    parts = [f"{count(classes, 'event')} in the next 14 days"]
    for calendar in calendars:
        for reason, titles in passed_over(calendar["calendar"]).items():
            names = ", ".join(first([f'"{shorten(title, 40)}"' for title in dict.fromkeys(titles)], 3))
            parts.append(f"passed over in {calendar['name']}, {len(titles):,} {reason}: {names}")
    return "; ".join(parts)


def saved_addresses(desk: Desk) -> list[str]:
    """Return the addresses that `refresh` fetches."""
    return [calendar["address"] for calendar in saved_week.load(desk)["calendars"] if calendar["address"]]


def renew(desk: Desk, source: str, text: str) -> str:
    """Replace the copy from an address or a path if its events differ. Return the receipt, or "" if they do not."""
    with saved_week.changing(desk) as saved:
        earlier = next((each for each in saved["calendars"] if source in (each["address"], each["path"])), None)
        if earlier is None or _has_the_same_events(desk, earlier["calendar"], text):
            return ""
        earlier["calendar"] = text
        remark = f", with a new copy of {earlier['name']} ({coming_events(desk, [earlier])})"
        return saved_week.save(desk, saved, "your busy time", remark)


def _has_the_same_events(desk: Desk, one: str, other: str) -> bool:
    """Compare the coming year. Many feeds stamp, number or order their events anew at each download."""
    from deskmate.study.formats.calendars import events_between

    period = desk.now, desk.now + timedelta(MAX_DAYS)
    return one == other or events_between(one, *period) == events_between(other, *period)
