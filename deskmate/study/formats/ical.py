"""Parses iCalendar text: mends what real feeds get wrong, and refuses what is too big before reading it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import Any
from zoneinfo import available_timezones

from icalendar import Calendar
from icalendar.timezone import tzp

from deskmate.errors import InvalidInput
from deskmate.study.formats.recurrence import bounded_zone, check_rule, rules_of
from deskmate.study.formats.series import name_series
from deskmate.study.task import MAX_BATCH
from deskmate.text import shorten

MAX_VALUES = 400_000
MAX_ZONES = 100

_ZONE_NAME = re.compile(r';TZID=("[^"\n]*"|[^:;\n]*)', re.I)
_EDGE = re.compile(r"^(BEGIN|END)(?:[; \t].*)?:(?=[\w-]+$)", re.M | re.I)
_LIST = re.compile(r"^(?:RRULE|RDATE|EXDATE|CATEGORIES|FREEBUSY).*", re.M | re.I)


def parse_calendar(text: str) -> Any:
    """Return one calendar with all the entries in a text. Each series has a UID of its own."""
    text = text.strip().replace("\r\n", "\n").replace("\r", "\n").replace("\n ", "").replace("\n\t", "")
    text = text.replace(";VALUE=DATE;VALUE=DATE", ";VALUE=DATE")  # Canvas says it twice.
    if not text.upper().endswith("END:VCALENDAR"):
        raise InvalidInput("The calendar is cut off: it does not end with END:VCALENDAR. Download it again.")
    if text.count("\n") + sum(line[0].count(",") for line in _LIST.finditer(text)) > MAX_VALUES:
        raise InvalidInput(f"The calendar has over {MAX_VALUES:,} lines and dates. Export a shorter period.")
    text = _EDGE.sub(r"\1:", "\n".join(line.rstrip(" \t") for line in text.split("\n")))
    if sum(map(text.upper().count, ("\nBEGIN:VEVENT", "\nBEGIN:VTODO"))) > MAX_BATCH:
        raise InvalidInput(f"The calendar has over {MAX_BATCH:,} events. Export a shorter period.")
    calendar, *others = Calendar.from_ical(_with_known_zones("\n".join(_with_bounded_zones(text))), multiple=True)
    calendar.subcomponents += [item for other in others for item in other.subcomponents]
    name_series(calendar.walk("VEVENT"))
    for event in calendar.walk("VEVENT"):
        for rule in rules_of(event):
            if isinstance(rule, dict) and "FREQ" in rule:  # A damaged one is reported with its event.
                check_rule(rule)
    return calendar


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


def _with_known_zones(text: str) -> str:
    defined = {name.replace("\\", "") for name in re.findall(r"^TZID:(.*)", text, re.M | re.I)} | _standard_zones()
    others = {name for name in _ZONE_NAME.findall(text) if name.strip('"') not in defined}
    _check_zone_count(len(others))
    real = {name: _zone_behind(name) for name in others if tzp.timezone(name.strip('"')) is None}
    return _ZONE_NAME.sub(lambda match: f";TZID={real.get(match[1], match[1])}", text)


def _check_zone_count(number: int) -> None:
    if number > MAX_ZONES:
        raise InvalidInput(f"The calendar has over {MAX_ZONES} time zones of its own. Export it again, in UTC.")


@cache
def _standard_zones() -> set[str]:
    return available_timezones()


def _zone_behind(display_name: str) -> str:
    """Find the zone that Outlook calls "(GMT+10:00) Canberra, Melbourne, Sydney"."""
    names = [name.strip() for name in re.sub(r'\([^()]*\)|"', "", display_name[:200]).split(",")]
    cities = {zone.rpartition("/")[2].replace("_", " "): zone for zone in sorted(_standard_zones())}
    for name in names:
        for candidate in (cities.get(name), name.replace(" Time", " Standard Time")):
            if candidate and tzp.timezone(candidate):
                return candidate
    raise InvalidInput(f"The calendar's time zone {shorten(display_name, 60)} is unknown. Export it again, in UTC.")
