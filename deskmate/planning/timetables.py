"""Calendars whose events are busy time. Each is kept as a copy, so the plan needs neither file nor network."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.files.documents import MAX_TEXT_BYTES, read_bytes, text_of
from deskmate.files.uploads import Upload, kept_upload
from deskmate.imports import feed_health
from deskmate.imports.feed_health import Doubt
from deskmate.imports.feeds import fetch_calendar, is_same_calendar
from deskmate.imports.found import origin_of
from deskmate.imports.importing import is_calendar, replaces, with_whole_characters
from deskmate.language.busy_time import Busy
from deskmate.planning import saved_week
from deskmate.planning.left_out import LeftOut, events_of
from deskmate.planning.planner import MAX_DAYS
from deskmate.planning.saved_week import Saved
from deskmate.tasks.task import show_due
from deskmate.text import count, first, shorten

Calendar = dict[str, Any]
"""Its `name`, its text as `calendar`, and its `path` or its secret `address`."""

KEEPS_ITS_COPY = "The plan still uses the earlier copy."
_LEAST_SHARE = 0.25


def read_timetable(desk: Desk, source: Path | str, *, is_an_upload: bool = False) -> Calendar:
    """Read a file, or fetch an address. Only a command may pass an address."""
    from deskmate.imports.calendars import class_titles, has_deadlines

    if isinstance(source, Path) and kept_upload(desk.settings.home, source):
        with Upload(source.name, source.read_bytes()).on_disk(desk.settings.home) as upload:
            return read_timetable(desk, upload, is_an_upload=True)
    if isinstance(source, Path):
        name, path, address, text = source.name, str(source.resolve()), None, read_text(source)
    else:
        path = None
        address, name, text = fetch_calendar(desk, source)
    # A feed may be empty between terms, and fill up again.
    if not class_titles(text):
        if not address:
            raise _no_timetable(name)
        if address not in saved_addresses(desk) and has_deadlines(text):
            problem = f"There are deadlines and no classes in {name}, so it is no timetable."
            raise InvalidInput(problem, Advice("add feed"))
    if is_an_upload and isinstance(source, Path):
        name = _name_for_upload(desk, source, text)
    elif address:
        _ask_if_classes_have_gone(desk, {"name": name, "path": None, "address": address, "calendar": text})
    feed_health.record(desk, address or str(path))
    feed_health.record_doubts(desk, origin_of(address or str(path)), _unreadable(text))
    return {"name": name, "path": path, "address": address, "calendar": text}


def _ask_if_classes_have_gone(desk: Desk, calendar: Calendar) -> None:
    for earlier in (each for each in saved_week.load(desk)["calendars"] if _has_the_same_source(each, calendar)):
        old, new = (len(_coming_classes(desk, each["calendar"])) for each in (earlier, calendar))
        if new < old * _LEAST_SHARE and not desk.policy.dry_run:
            preview = f"Coming classes: {old:,} in your copy, and {new:,} in this one."
            desk.require_approval(f"Use the new copy of {calendar['name']}?", preview)


def read_text(file: Path) -> str:
    """Return the text of a calendar file."""
    data = with_whole_characters(read_bytes(file, file.name, MAX_TEXT_BYTES))
    with suppress(InvalidInput):  # A spreadsheet is no text, but saving it as text would not help.
        if is_calendar(text := text_of(data, file.name)):
            return text
    raise _no_timetable(file.name)


def _no_timetable(name: str) -> InvalidInput:
    return InvalidInput(f"{name} is not a calendar with classes in it. Export the timetable as .ics.")


def put(saved: Saved, calendar: Calendar) -> str:
    """Add a calendar, or replace the earlier copy from the same source. Return the name of that one, or ""."""
    if earlier := next((each for each in saved["calendars"] if _has_the_same_source(each, calendar)), None):
        earlier.update(calendar)
        return str(earlier["name"])
    saved["calendars"].append({"id": saved_week.new_id(saved), **calendar})
    return ""


def _has_the_same_source(earlier: Calendar, calendar: Calendar) -> bool:
    if earlier["address"] and calendar["address"]:
        return is_same_calendar(earlier["address"], calendar["address"])
    has_moved = earlier["path"] not in (None, calendar["path"])
    return not earlier["address"] and earlier["name"] == calendar["name"] and not has_moved


def _name_for_upload(desk: Desk, file: Path, text: str) -> str:
    """Return the name of the timetable that an upload replaces, or a new one. Many are called calendar.ics."""
    classes = _coming_classes(desk, text)
    namesakes = {
        each["name"]: _coming_classes(desk, each["calendar"])
        for each in saved_week.load(desk)["calendars"]
        if each["path"] == str(file.resolve())
    }
    if not namesakes:
        return file.name
    name, earlier = max(namesakes.items(), key=lambda namesake: len({*namesake[1]} & {*classes}))
    is_much_the_same = 2 * len({*earlier} & {*classes}) > max(len(earlier), len(classes))
    if is_much_the_same or earlier == classes or replaces(desk, file.name, earlier, classes):
        return str(name)
    numbered = (f"{file.name} ({number})" for number in range(2, len(namesakes) + 3))
    return next(name for name in numbered if name not in namesakes)


def _coming_classes(desk: Desk, text: str) -> list[str]:
    from deskmate.imports.calendars import events_between

    coming = events_between(text, desk.now, desk.now + timedelta(MAX_DAYS))
    return [f"{each.title} · {show_due(each.start)}" for each in coming if each.kind == "class"]


def events(calendars: list[Calendar], start: datetime, end: datetime, left_out: Sequence[LeftOut] = ()) -> list[Busy]:
    """Return their events in a period. One that is in two calendars comes once."""
    found = sorted(each for calendar in calendars for each in events_of(calendar, start, end, left_out))
    return list({each._replace(place=""): each for each in found}.values())


def coming_events(desk: Desk, calendars: list[Calendar]) -> str:
    """Count the next two weeks' events and name those passed over, so that the user sees how they were read."""
    from deskmate.imports.calendars import passed_over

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


def renew(desk: Desk, source: str, text: str, *, accept: bool = False) -> str:
    """Replace the copy from an address or a path if its events differ. Return the receipt, or "" if it stays.

    A timetable's server that has a fault often sends a calendar with nothing in it. So a copy in which most of the
    coming classes have gone is held back, unless the user has said to `accept` it.
    """
    from deskmate.imports.calendars import events_between

    with saved_week.changing(desk) as saved:
        earlier = next((each for each in saved["calendars"] if source in (each["address"], each["path"])), None)
        if earlier is None:
            return ""
        # Many feeds stamp, number or order their events anew at each download, so the coming year is compared.
        copies = {earlier["calendar"], text}
        coming = {copy: events_between(copy, desk.now, desk.now + timedelta(MAX_DAYS)) for copy in copies}
        old, new = (sum(each.kind == "class" for each in coming[copy]) for copy in (earlier["calendar"], text))
        if new < old * _LEAST_SHARE and not accept:
            which = origin_of(
                repr([(each.title, each.start.time(), each.start.weekday()) for each in coming[text]][-20:])
            )
            lost = f"has lost {'most' if new else 'all'} of its coming classes. The plan still uses the old copy."
            feed_health.record_doubts(desk, origin_of(source), [Doubt(lost, holds_a_copy_back=True, about=which)])
            return ""
        feed_health.record_doubts(desk, origin_of(source), _unreadable(text))
        if coming[earlier["calendar"]] == coming[text]:
            return ""
        earlier["calendar"] = text
        remark = f", with a new copy of {earlier['name']} ({coming_events(desk, [earlier])})"
        return saved_week.save(desk, saved, "your busy time", remark)


def _unreadable(text: str) -> list[Doubt]:
    from deskmate.imports.calendars import unreadable

    return [
        Doubt(f'has an event that the plan leaves out, "{shorten(missed.title, 60)}": {missed.reason}.')
        for missed in unreadable(text)
    ]
