"""Reads iCalendar files: deadlines and to-dos as tasks, and classes as busy time."""

import html
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import available_timezones

import recurring_ical_events
from icalendar import Calendar
from icalendar.timezone import tzp

from deskmate.errors import InvalidInput
from deskmate.study.formats.found import Found
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.language.words import WEEKDAYS
from deskmate.study.planning.planner import Busy
from deskmate.study.task import Due, due_day
from deskmate.text import one_line, shorten

MAX_OCCURRENCES = 20_000

_OPENING = re.compile(r" \(?(opens|abre|abren|se abre|öffnet|beginnt|s'ouvre|ouvre)\)?$", re.I)
_CLOSING = re.compile(r" (is due|closes|should be completed)$")
_BRACKETED_COURSE = re.compile(r"(.*\S)\s*\[([^\[\]]+)\]")
_FREQUENCIES = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month"}


def read_calendar(text: str, origin: str, now: datetime) -> Found:
    """Return the to-dos, and the events that are deadlines: those that last all day, or no time at all."""
    with _readable():
        calendar = _parse(text)
        found = Found(origin)
        series = Calendar()
        repeating = {event.get("UID") for event in calendar.walk("VEVENT") if "RRULE" in event or "RDATE" in event}
        for number, item in enumerate(calendar.walk(select=lambda item: item.name in ("VEVENT", "VTODO")), 1):
            where = f'entry {number} "{shorten(_text(item, "SUMMARY"), 50)}"'
            try:
                if reason := _not_a_task(item, in_series=item.get("UID") in repeating):
                    found.skip(where, reason)
                elif item.name == "VEVENT" and item.get("UID") in repeating:
                    series.add_component(item)
                else:
                    words = _words(item, now)
                    found.add(where, words, now, _key(item))
                    if "RRULE" in item and not words["repeat"]:
                        found.remarks.append(
                            f"The repeat of {where} is not one that Deskmate knows, so it is taken once"
                        )
            except (ValueError, KeyError, AttributeError):
                found.skip(where, "its date is missing or cannot be read")
        for item in _instances(series, now):
            key = f"{_key(item)} {item['RECURRENCE-ID'].dt}"
            found.add(f'"{shorten(_text(item, "SUMMARY"), 50)}" on {due_day(item.start)}', _words(item, now), now, key)
        return found


def classes_between(text: str, start: datetime, end: datetime) -> list[Busy]:
    """Return the busy time in a timetable. All-day, zero-length, cancelled and "free" events take none."""
    with _readable():
        return sorted(
            Busy(_local(event.start, start.tzinfo), _local(event.end, start.tzinfo), _text(event, "SUMMARY"))
            for event in _expand(_parse(text), start, end)
            if _lasts(event) and _text(event, "STATUS") != "CANCELLED" and _text(event, "TRANSP") != "TRANSPARENT"
        )


def count_classes(text: str) -> int:
    """Return how many of a calendar's events take time."""
    with _readable():
        return sum(_lasts(event) for event in _parse(text).walk("VEVENT"))


@contextmanager
def _readable() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InvalidInput:
        raise
    except (ValueError, KeyError, AttributeError, TypeError, IndexError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"The calendar is damaged: {shorten(str(error), 120)}. Download it again.") from None


def _parse(text: str) -> Any:
    text = text.strip().replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub(r"\n[ \t]", "", text).replace(";VALUE=DATE;VALUE=DATE", ";VALUE=DATE")  # Canvas says it twice.
    text = re.sub(r"[ \t]+\n", "\n", text)
    if not text.upper().endswith("END:VCALENDAR"):
        raise InvalidInput("The calendar is cut off: it does not end with END:VCALENDAR. Download it again.")
    if re.search(r"^RRULE:.*(FREQ=(SECOND|MINUTE|HOUR)LY|BY(SECOND|MINUTE)=\d+,|INTERVAL=0\b)", text, re.M | re.I):
        raise InvalidInput("The calendar has an event that repeats many times a day. Remove it.")
    defined = {name.replace("\\", "") for name in re.findall(r"^TZID:(.*)", text, re.M | re.I)}
    for name in set(re.findall(r';TZID=("[^"\n]*"|[^:;\n]*)', text)):
        if name.strip('"') not in defined and tzp.timezone(name.strip('"')) is None:
            text = text.replace(f";TZID={name}", f";TZID={_zone_behind(name)}")
    calendar, *others = Calendar.from_ical(text, multiple=True)
    calendar.subcomponents += [item for other in others for item in other.subcomponents]
    for number, event in enumerate(calendar.walk("VEVENT")):
        event.setdefault("UID", f"unnamed {number}")  # Or all events with no UID would be one series.
    return calendar


def _zone_behind(display_name: str) -> str:
    """Find the zone that Outlook calls "(GMT+10:00) Canberra, Melbourne, Sydney"."""
    names = [name.strip() for name in re.sub(r'\(.*?\)|"', "", display_name).split(",")]
    cities = {zone.rpartition("/")[2].replace("_", " "): zone for zone in sorted(available_timezones())}
    for name in names:
        for candidate in (cities.get(name), name.replace(" Time", " Standard Time")):
            if candidate and tzp.timezone(candidate):
                return candidate
    raise InvalidInput(f"The calendar's time zone {shorten(display_name, 60)} is unknown. Export it again, in UTC.")


def _expand(calendar: Any, start: date, end: datetime) -> list[Any]:
    events = recurring_ical_events.of(calendar).between(start, end)
    if len(events) > MAX_OCCURRENCES:
        raise InvalidInput(f"The calendar has over {MAX_OCCURRENCES:,} events. Export a shorter period.")
    return list(events)


def _instances(series: Any, now: datetime) -> list[Any]:
    """Return repeating deadlines one by one, up to a year ahead. An endless series starts today."""
    events = series.walk("VEVENT")
    endless = {event["UID"] for event in events if "RRULE" in event and not event["RRULE"].keys() & {"COUNT", "UNTIL"}}
    start = min((due_day(event.start) for event in events), default=now.date())
    return [
        event
        for event in _expand(series, start, now + timedelta(366))
        if _text(event, "STATUS") != "CANCELLED" and (event["UID"] not in endless or due_day(event.start) >= now.date())
    ]


def _not_a_task(item: Any, in_series: bool) -> str:
    if _text(item, "STATUS") == "CANCELLED" and not (in_series and "RECURRENCE-ID" in item):
        return "it is cancelled"
    if item.name == "VTODO":
        return ""
    if _OPENING.search(_text(item, "SUMMARY")):
        return "it is an opening, not a deadline"
    return "it takes time, like a class (for those, use `availability --timetable`)" if _lasts(item) else ""


def _lasts(event: Any) -> bool:
    return isinstance(event.start, datetime) and event.end != event.start


def _words(item: Any, now: datetime) -> dict[str, Any]:
    title = _CLOSING.sub("", html.unescape(_text(item, "SUMMARY")))
    course = next(iter(item.categories), "")
    if not course and (bracketed := _BRACKETED_COURSE.fullmatch(title)):
        title, course = bracketed.groups()
    due: Due | None = item.end if "DUE" in item or "DURATION" in item else None
    if item.name == "VEVENT":
        due = item.start if isinstance(item.start, datetime) else max(item.start, item.end - timedelta(1))
    rank = int(item.get("PRIORITY") or 5)
    done = _text(item, "STATUS") == "COMPLETED" or "COMPLETED" in item or _text(item, "PERCENT-COMPLETE") == "100"
    return {
        "title": title,
        "course": str(course),
        "due": due and due.isoformat(),
        "notes": str(item.get("DESCRIPTION", "")),
        "priority": "high" if 0 < rank < 5 else "low" if rank > 5 else None,
        "done": done or None,
        "repeat": _repeat(item["RRULE"], due or now.date(), now) if item.name == "VTODO" and "RRULE" in item else None,
    }


def _repeat(rule: Any, due: Due, now: datetime) -> str | None:
    """Return a to-do's rule in Deskmate's words, if it can be said in them."""
    days = [name for name in WEEKDAYS if name[:2].upper() in rule.get("BYDAY", ())]
    is_plain = rule.keys() <= {"FREQ", "INTERVAL", "BYDAY", "UNTIL", "COUNT", "WKST"}
    if not is_plain or len(days) != len(rule.get("BYDAY", ())):
        return None
    text = f"every {rule.get('INTERVAL', [1])[0]} {_FREQUENCIES.get(rule['FREQ'][0])}"
    try:
        repeat = parse_repeat(text + (f" on {', '.join(days)}" if days else ""), now).anchored(due)
    except InvalidInput:
        return None
    for _ in range(min(rule.get("COUNT", [1])[0], 1_000) - 1):
        due = (repeat.after(due) or (due,))[0]
    last = due if "COUNT" in rule else rule.get("UNTIL", [None])[0]
    return str(replace(repeat, until=last and due_day(last)))


def _key(item: Any) -> str:
    # Canvas changes the UID when a deadline moves, but the link still names the assignment.
    assignment = re.search(r"//([^/]+)/.*[#=](assignment_\d+)", _text(item, "URL"))
    if assignment and "sub-assignment" not in _text(item, "UID"):
        return " ".join(assignment.groups())
    return "" if _text(item, "UID").startswith("unnamed ") else _text(item, "UID")


def _text(item: Any, name: str) -> str:
    return one_line(str(item.get(name, "")))


def _local(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
