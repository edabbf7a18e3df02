"""Reads iCalendar files: deadlines and to-dos as tasks, and classes as busy time."""

import html
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from typing import Any

import recurring_ical_events
from icalendar import Calendar

from deskmate.errors import InvalidInput
from deskmate.study.formats.found import Found
from deskmate.study.formats.ical import parse_calendar
from deskmate.study.formats.recurrence import is_endless, prepare
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.language.words import WEEKDAYS
from deskmate.study.planning.planner import Busy
from deskmate.study.task import MAX_BATCH, MAX_NOTES, Due, due_day, show_due
from deskmate.text import one_line, shorten

_OPENING = re.compile(r" \(?(opens|abre|abren|se abre|öffnet|beginnt|s'ouvre|ouvre)\)?$", re.I)
_CLOSING = re.compile(r" (is due|closes|should be completed)$")
_BRACKETED_COURSE = re.compile(r"(.*\S)\s*\[([^\[\]]+)\]")
_FREQUENCIES = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month"}


def read_calendar(text: str, origin: str, now: datetime) -> Found:
    """Return the to-dos, and the events that are deadlines: those that last all day, or no time at all."""
    with _readable():
        calendar = parse_calendar(text)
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
        for item in _instances(series, found, now):
            key = f"{_key(item)} {item['RECURRENCE-ID'].dt}"
            found.add(f'"{shorten(_text(item, "SUMMARY"), 50)}" on {due_day(item.start)}', _words(item, now), now, key)
        return found


def classes_between(text: str, start: datetime, end: datetime) -> list[Busy]:
    """Return the busy time in a timetable. All-day, zero-length, cancelled and "free" events take none."""
    with _readable():
        calendar, zone = parse_calendar(text), start.tzinfo
        events = calendar.walk("VEVENT")
        prepare(events, start.date(), end.date())
        # Making an event of each date is slow, and only needed where a series has exceptions.
        entries = Counter(event["UID"] for event in events)
        titles = {event["UID"]: _busy_title(event) for event in events if entries[event["UID"]] == 1}
        classes = []
        dates: list[Any] = recurring_ical_events.of(calendar).occurrences_between(start, end)
        for each in filter(_lasts, dates):
            title = titles[each.uid] if each.uid in titles else _busy_title(each.as_component(False))
            if title is not None:
                classes.append(Busy(_local(each.start, zone), _local(each.end, zone), title))
        return sorted(classes)


def count_classes(text: str) -> int:
    """Return how many of a calendar's events take time."""
    with _readable():
        return sum(_lasts(event) for event in parse_calendar(text).walk("VEVENT"))


@contextmanager
def _readable() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InvalidInput:
        raise
    except (ValueError, KeyError, AttributeError, TypeError, IndexError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"The calendar is damaged: {shorten(str(error), 120)}. Download it again.") from None


def _instances(series: Any, found: Found, now: datetime) -> list[Any]:
    """Return repeating deadlines one by one, up to a year ahead. An endless series starts today."""
    events, today = series.walk("VEVENT"), now.date()
    endless = {event["UID"] for event in events if is_endless(event)}
    start = min((due_day(event.start) for event in events), default=today)
    prepare(events, today, today + timedelta(366), only_endless=True)
    dates = recurring_ical_events.of(series).occurrences_between(start, now + timedelta(366))
    dates = [each for each in dates if each.uid not in endless or due_day(each.start) >= today]
    room = MAX_BATCH - len(found.entries) - len(found.skipped)
    if len(dates) > room:
        first_left_out = sorted(due_day(each.start) for each in dates)[room]
        if first_left_out <= today:
            raise InvalidInput(f"The calendar has over {MAX_BATCH:,} events. Export a shorter period.")
        dates = [each for each in dates if due_day(each.start) < first_left_out]
        found.remarks.append(
            f"Repeats from {show_due(first_left_out)} on are left out, as one import takes {MAX_BATCH:,} tasks"
        )
    instances = (each.as_component(keep_recurrence_attributes=False) for each in dates)
    return [event for event in instances if _text(event, "STATUS") != "CANCELLED"]


def _busy_title(event: Any) -> str | None:
    """Return an event's title, or None if it leaves its time free."""
    is_free = _text(event, "STATUS") == "CANCELLED" or _text(event, "TRANSP") == "TRANSPARENT"
    return None if is_free else _text(event, "SUMMARY")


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
    title = _CLOSING.sub("", html.unescape(_text(item, "SUMMARY")[:MAX_NOTES]))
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
    last = (
        repeat.last_of(min(rule["COUNT"][0], 1_000), due_day(due)) if "COUNT" in rule else rule.get("UNTIL", [None])[0]
    )
    return str(replace(repeat, until=last and due_day(last)))


def _key(item: Any) -> str:
    # Canvas changes the UID when a deadline moves, but the link still names the assignment.
    assignment = re.search(r"^[^/]*//([^/]+)/.*[#=](assignment_\d+)", _text(item, "URL"))
    if assignment and "sub-assignment" not in _text(item, "UID"):
        return " ".join(assignment.groups())
    return "" if _text(item, "UID").startswith("unnamed ") else _text(item, "UID")


def _text(item: Any, name: str) -> str:
    return one_line(str(item.get(name, "")))


def _local(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
