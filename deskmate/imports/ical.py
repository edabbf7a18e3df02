"""Parses iCalendar text: mends what real feeds get wrong, and sets aside the entries that cannot be read."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from itertools import takewhile
from typing import Any
from zoneinfo import available_timezones

from icalendar import Alarm, Calendar, Todo, vDDDTypes
from icalendar.timezone import tzp

from deskmate.errors import InvalidInput
from deskmate.imports.series import bounded_zone, name_series, problem_with_rule, rules_of
from deskmate.tasks.task import MAX_BATCH, YEARS
from deskmate.text import one_line, shorten

MAX_VALUES = 400_000
MAX_ZONES = 100
UNREADABLE = "X-UNREADABLE"
"""The name that an entry gets if its times cannot be read. Its COMMENT says why."""

_TIMES = ("DTSTART", "DTEND", "DUE", "DURATION", "RECURRENCE-ID", "RRULE", "RDATE", "EXDATE")
_ZONE_NAME = re.compile(r';TZID=("[^"\n]*"|[^:;\n]*)', re.I)
_EDGE = re.compile(r"^(BEGIN|END)(?:[; \t].*)?:(?=[\w-]+$)", re.M | re.I)
_LIST = re.compile(r"^(?:RRULE|RDATE|EXDATE|CATEGORIES|FREEBUSY).*", re.M | re.I)


# The library reads on past a damaged line in an event. Without this, one in a to-do or an alarm costs the whole file.
Todo.ignore_exceptions = Alarm.ignore_exceptions = True


def parse_calendar(text: str) -> Any:
    """Return one calendar with all the entries in a text. Each series has a UID of its own."""
    text = text.strip().replace("\r\n", "\n").replace("\r", "\n").replace("\n ", "").replace("\n\t", "")
    text = text.replace(";VALUE=DATE;VALUE=DATE", ";VALUE=DATE")  # Canvas says it twice.
    text = text.replace("\nRRULE:\n", "\n")  # Some programs write an empty rule for an event with none.
    if not text.upper().endswith("END:VCALENDAR"):
        raise InvalidInput("The calendar is cut off: it does not end with END:VCALENDAR. Download it again.")
    if text.count("\n") + sum(line[0].count(",") for line in _LIST.finditer(text)) > MAX_VALUES:
        raise InvalidInput(f"The calendar has over {MAX_VALUES:,} lines and dates. Export a shorter period.")
    text = _EDGE.sub(r"\1:", "\n".join(line.rstrip(" \t") for line in text.split("\n")))
    if sum(map(text.upper().count, ("\nBEGIN:VEVENT", "\nBEGIN:VTODO"))) > MAX_BATCH:
        raise InvalidInput(f"The calendar has over {MAX_BATCH:,} events. Export a shorter period.")
    text, unknown_zones = _with_known_zones("\n".join(_with_bounded_zones(text)))
    calendar, *others = Calendar.from_ical(text, multiple=True)
    calendar.subcomponents += [item for other in others for item in other.subcomponents]
    _set_aside_the_unreadable(calendar.walk(select=lambda entry: entry.name in ("VEVENT", "VTODO")), unknown_zones)
    name_series(calendar.walk("VEVENT"))
    return calendar


def text_of(entry: Any, name: str) -> str:
    """Return a property as one line, or ""."""
    return one_line(str(entry.get(name, "")))


def status_of(entry: Any) -> str:
    """Return a status such as "CANCELLED", or ""."""
    return text_of(entry, "STATUS").upper()


def lasts(event: Any) -> bool:
    """Whether an event runs from one time of day to another."""
    return isinstance(event.start, datetime) and event.end != event.start


def local(moment: datetime, zone: tzinfo | None) -> datetime:
    """Return a time by the clocks of a zone. One with no zone is the same by every clock."""
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _set_aside_the_unreadable(entries: list[Any], unknown_zones: set[str]) -> None:
    """One damaged entry must not cost the others. A calendar that has no others is refused."""
    faults = [_fault(entry, unknown_zones) for entry in entries]
    if faults and all(faults):
        raise InvalidInput(f"No entry of the calendar can be read. Of the first, {faults[0]}. Export it again.")
    for entry, fault in zip(entries, faults, strict=True):
        if fault:
            kept = {name: entry[name] for name in ("SUMMARY", "UID", "URL") if name in entry}
            entry.clear()
            entry.update(kept, COMMENT=fault)
            entry.name, entry.subcomponents = UNREADABLE, []


def _fault(entry: Any, unknown_zones: set[str]) -> str:
    """Return why it is unknown when an entry is, or ""."""
    values = [value for name in _TIMES if name in entry for value in _as_list(entry[name])]
    if zone := next((value.params["TZID"] for value in values if value.params.get("TZID") in unknown_zones), None):
        return f"its time zone {shorten(zone, 60)} is unknown"
    has_two = any(isinstance(entry.get(name), list) for name in ("UID", *_TIMES[:5]))
    has_no_start = entry.name == "VEVENT" and "DTSTART" not in entry
    if has_two or has_no_start or any(name in _TIMES for name, _ in entry.errors):
        return "its date is missing or cannot be read"
    try:
        _make_times_agree(entry)
    except (ValueError, AttributeError, TypeError, OverflowError):
        return "its date is missing or cannot be read"
    return next(filter(None, map(problem_with_rule, rules_of(entry))), "") if entry.name == "VEVENT" else ""


def _make_times_agree(entry: Any) -> None:
    """RFC 5545 wants an entry's start, end and UNTIL to be all days or all times. Many programs mix them."""
    end_name = "DTEND" if entry.name == "VEVENT" else "DUE"
    start, end = (entry[name].dt if name in entry else None for name in ("DTSTART", end_name))
    if not all(isinstance(moment, date | None) for moment in (start, end)):
        raise ValueError("A period or a time of day is no date.")
    if end:
        entry.pop("DURATION", None)
    elif start and "DURATION" in entry and not isinstance(start, datetime):
        entry["DURATION"] = vDDDTypes(timedelta(entry["DURATION"].dt.days))
    elif start and "DURATION" in entry:
        start + entry["DURATION"].dt  # It raises if that is no length.
    if start and end and _form(start) != _form(end):
        if entry.name == "VEVENT":
            entry["DTEND"] = vDDDTypes(_end_like(start, end))
        else:  # Of a to-do, it is the deadline that counts.
            start = _in_the_form_of(end, start)
            entry["DTSTART"] = vDDDTypes(start)
    if isinstance(first := start or end, datetime):
        for rule in rules_of(entry):
            if "UNTIL" in rule:
                rule["UNTIL"] = [_until_like(first, until) for until in rule["UNTIL"]]


def _form(moment: date) -> str:
    return ("zoned" if moment.tzinfo else "floating") if isinstance(moment, datetime) else "day"


def _in_the_form_of(model: date, moment: date) -> date:
    if not isinstance(model, datetime):
        return moment.date() if isinstance(moment, datetime) else moment
    return datetime.combine(moment, moment.time() if isinstance(moment, datetime) else time(), model.tzinfo)


def _end_like(start: date, end: date) -> date:
    if isinstance(start, datetime):
        return max(start, _in_the_form_of(start, end))
    # The day after the last ends it. A time in UTC is most likely some zone's midnight, so the nearest one counts.
    is_in_utc = isinstance(end, datetime) and end.tzname() == "UTC"
    return max(start, _in_the_form_of(start, end + (timedelta(hours=12) if is_in_utc else timedelta(1, -1))))


def _until_like(start: datetime, until: date) -> date:
    """A day as UNTIL includes all of that day, by the clocks of the series."""
    if until.year not in YEARS or _form(until) == "zoned":
        return until
    last = datetime.combine(until, until.time() if isinstance(until, datetime) else time(23, 59, 59), start.tzinfo)
    return last.astimezone(UTC) if last.tzinfo else last


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _with_bounded_zones(text: str) -> Iterator[str]:
    """Yield the lines. The library follows a zone's own rules only if it does not know the zone's name."""
    lines, own_zones = iter(text.split("\n")), set()
    for line in lines:
        yield line
        if line.upper() == "BEGIN:VTIMEZONE":
            zone = list(takewhile(lambda inner: inner.upper() != "END:VTIMEZONE", lines))
            names = [inner.partition(":")[2] for inner in zone if inner.upper().startswith("TZID")]
            if len(names) != 1 or names[0].strip("/") not in _standard_zones():
                own_zones.add(tuple(zone))
                _check_zone_count(len(own_zones))
                zone = bounded_zone(zone)
            yield from (*zone, "END:VTIMEZONE")


def _with_known_zones(text: str) -> tuple[str, set[str]]:
    """Return the text with each zone's standard name, and the names for which none was found."""
    defined = {name.replace("\\", "") for name in re.findall(r"^TZID:(.*)", text, re.M | re.I)} | _standard_zones()
    others = {name for name in _ZONE_NAME.findall(text) if name.strip('"') not in defined}
    _check_zone_count(len(others))
    real = {name: _zone_behind(name) for name in others if tzp.timezone(name.strip('"')) is None}
    unknown = {name.strip('"') for name, zone in real.items() if zone is None}
    return _ZONE_NAME.sub(lambda match: f";TZID={real.get(match[1]) or match[1]}", text), unknown


def _check_zone_count(number: int) -> None:
    if number > MAX_ZONES:
        raise InvalidInput(f"The calendar has over {MAX_ZONES} time zones of its own. Export it again, in UTC.")


@cache
def _standard_zones() -> set[str]:
    return available_timezones()


def _zone_behind(display_name: str) -> str | None:
    """Find the zone that Outlook calls "(GMT+10:00) Canberra, Melbourne, Sydney"."""
    names = [name.strip() for name in re.sub(r'\([^()]*\)|"', "", display_name[:200]).split(",")]
    cities = {zone.rpartition("/")[2].replace("_", " "): zone for zone in sorted(_standard_zones())}
    for name in names:
        for candidate in (cities.get(name), name.replace(" Time", " Standard Time")):
            if candidate and tzp.timezone(candidate):
                return candidate
    return None
