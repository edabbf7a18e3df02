"""Reads iCalendar files: deadlines, exams and to-dos as tasks, and classes as busy time."""

import html
import re
import warnings
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

import recurring_ical_events
from icalendar import Calendar

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.imports import titles
from deskmate.imports.found import FIELD_PROPERTIES, KIND_PROPERTY, Found, Missed
from deskmate.imports.ical import UNREADABLE, parse_calendar
from deskmate.imports.series import UNNAMED, is_endless, prepare, where_it_stands
from deskmate.language.busy_time import Busy
from deskmate.language.days import Days
from deskmate.language.deadlines import parse_repeat
from deskmate.language.words import WEEKDAYS
from deskmate.tasks.task import MAX_BATCH, MAX_NOTES, Due, due_day, due_instant, show_due, start_instant
from deskmate.text import count, fold, one_line, shorten

HOLIDAY = "it is a holiday, or other days with no classes"
TAKES_TIME = "it takes time, like a class"

_BRACKETED_COURSE = re.compile(r"(.*\S)\s*\[([^\[\]]+)\]")
_ASSIGNMENT = re.compile(r"[/#=]assign(?:ments?)?[/_]")
_BRIGHTSPACE_LINK = re.compile(r"^View event - (https?://\S+)", re.M)
_FREQUENCIES = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month"}
_LONGEST_SITTING = timedelta(hours=8)


_FREE = 'marked "free"'
_BLACKBOARD = "Blackboard does not say which course a deadline is for. Give the tasks their courses, and they keep them"


def text_of(item: Any, name: str) -> str:
    """Return a property as one line, or ""."""
    return one_line(str(item.get(name, "")))


def lasts(event: Any) -> bool:
    """Whether an event runs from one time of day to another."""
    return isinstance(event.start, datetime) and event.end != event.start


def title_and_course(item: Any, is_brightspace: bool = False) -> tuple[str, str]:
    """Return the title, with any "opens" or "closes" still on it, and the course."""
    title = html.unescape(text_of(item, "SUMMARY")[:MAX_NOTES])
    course = str(next(iter(item.categories), "")) or (text_of(item, "LOCATION") if is_brightspace else "")
    if not course and (bracketed := _BRACKETED_COURSE.fullmatch(titles.without_ending(title))):
        return bracketed[1], bracketed[2]
    return title, course


def follows_from_a_task(item: Any) -> bool:
    """Whether Deskmate wrote an entry as a study block or a later time of a repeat. Its task brings it back."""
    return text_of(item, KIND_PROPERTY) in ("study", "repeat")


def not_a_task(item: Any, in_series: bool) -> str:
    """Return why an entry is neither a task nor the opening of one, or ""."""
    if text_of(item, "STATUS") == "CANCELLED" and not (in_series and "RECURRENCE-ID" in item):
        return "it is cancelled"
    is_closed = _is_done(item) or text_of(item, "STATUS") == "CANCELLED"
    if item.name == "VTODO" and in_series and "RECURRENCE-ID" in item and is_closed:
        return "it is one time of a repeat, and is done or cancelled"
    title, category = title_and_course(item)
    if item.name == "VTODO" or text_of(item, KIND_PROPERTY) in ("task", "exam") or _is_assignment(item):
        return ""
    if titles.is_holiday(title) or fold(category) in ("holiday", "holidays"):
        return HOLIDAY
    if lasts(item) and not titles.is_opening(title) and (not titles.is_exam(title) or is_endless(item)):
        return TAKES_TIME
    return ""


def words_of(item: Any, now: datetime, is_brightspace: bool) -> dict[str, Any]:
    """Return what an entry says about its task."""
    title, course = title_and_course(item, is_brightspace)
    times = _times_of_event(item, title) if item.name == "VEVENT" else _times_of_to_do(item)
    rank = item["PRIORITY"] if isinstance(item.get("PRIORITY"), int) else 0
    notes, place = str(item.get("DESCRIPTION", "")), text_of(item, "LOCATION")
    link_in_notes = _BRIGHTSPACE_LINK.search(notes)
    repeats = item.name == "VTODO" and "RRULE" in item
    return {name: moment.isoformat() for name, moment in times.items()} | {
        "title": titles.without_ending(title),
        "course": course,
        "notes": notes,
        "priority": "high" if 0 < rank < 5 else "low" if rank > 5 else None,
        "done": _is_done(item) or None,
        "repeat": _repeat(item["RRULE"], times.get("due") or times.get("start") or now.date(), now)
        if repeats
        else None,
        "exam": item.name == "VEVENT" and _is_exam(item, title),
        "place": None if place == course else place,
        "link": text_of(item, "URL") or (link_in_notes and link_in_notes[1]),
        **{field: text_of(item, name) for field, name in FIELD_PROPERTIES.items() if name in item},
    }


def key_of(item: Any) -> str:
    """Return what names the entry in later copies of the calendar, or ""."""
    # Canvas changes the UID when a deadline moves, but the link still names the assignment.
    assignment = re.search(r"^[^/]*//([^/]+)/.*[#=](assignment_\d+)", text_of(item, "URL"))
    if assignment and "sub-assignment" not in text_of(item, "UID"):
        return " ".join(assignment.groups())
    return "" if text_of(item, "UID").startswith(UNNAMED) else text_of(item, "UID")


def _is_done(item: Any) -> bool:
    return text_of(item, "STATUS") == "COMPLETED" or "COMPLETED" in item or text_of(item, "PERCENT-COMPLETE") == "100"


def _is_assignment(event: Any) -> bool:
    return bool(_ASSIGNMENT.search(text_of(event, "URL")))


def _is_exam(event: Any, title: str) -> bool:
    if KIND_PROPERTY in event:
        return text_of(event, KIND_PROPERTY) == "exam"
    if not titles.is_exam(title):
        return False
    if lasts(event):
        return bool(event.end - event.start <= _LONGEST_SITTING)
    # With no slot, a quiz or a test is most often a deadline. So is whatever ends at a minute to the hour.
    if _is_assignment(event) or re.search(r"\b(?:quiz|test)", fold(title)):
        return False
    if isinstance(event.start, datetime):
        return event.start.minute < 55
    return bool(event.end - event.start <= timedelta(1))


def _times_of_event(event: Any, title: str) -> dict[str, Due]:
    if not isinstance(event.start, datetime):
        return {"due": max(event.start, event.end - timedelta(1))}
    if lasts(event) and _is_exam(event, title):
        return {"due": event.start, "ends": event.end}
    if event.end - event.start > _LONGEST_SITTING:  # A window in which the work is done.
        return {"start": event.start, "due": event.end}
    return {"due": event.start}


def _times_of_to_do(item: Any) -> dict[str, Due]:
    times = {"due": item.end} if "DUE" in item or "DURATION" in item else {}
    if "DTSTART" in item and item.start != times.get("due"):  # Some apps copy the deadline into DTSTART.
        times["start"] = item.start
    return times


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


class _Item(NamedTuple):
    """An entry that is a task, or says when one opens or locks."""

    where: str
    key: str
    title: str
    """As the calendar has it, with any "opens" or "closes". A to-do's is left empty, as it is always a task."""
    words: dict[str, Any]

    @property
    def subject(self) -> tuple[str, str]:
        return titles.subject(self.title or self.words["title"]), fold(self.words["course"])


def read_calendar(text: str, origin: str, now: datetime) -> Found:
    """Return the to-dos, the exams, and the events that are deadlines: those that last all day, or no time at all."""
    with _readable():
        calendar = parse_calendar(text)
        found = Found(origin, is_export="//Deskmate//" in text_of(calendar, "PRODID"))
        for item in _with_starts(list(_items(calendar, found, now)), found, now):
            found.add(item.where, item.words, now, item.key, said=item.words.pop("said", ""))
        if holidays := sum(line.endswith(HOLIDAY) for line in found.skipped):
            found.remarks.append(f"No task is made for {count(holidays, 'holiday')}")
        if "blackboard" in text_of(calendar, "PRODID").lower() and not all(
            each.fields.get("course") for each in found.entries
        ):
            found.remarks.append(_BLACKBOARD)
        return found


def events_between(text: str, start: datetime, end: datetime) -> list[Busy]:
    """Return a timetable's classes, and the events that would be classes if they were not marked "free"."""
    with _readable():
        calendar, zone = parse_calendar(text), start.tzinfo
        events = calendar.walk("VEVENT")
        heeds_free = _tells_free_from_busy(events)
        prepare(events, start.date(), end.date())
        # Making an event of each date is slow, and only needed where a series has exceptions.
        entries = Counter(event["UID"] for event in events)
        labels = {event["UID"]: _label(event, heeds_free) for event in events if entries[event["UID"]] == 1}
        found = []
        dates: list[Any] = recurring_ical_events.of(calendar).occurrences_between(start, end)
        for each in filter(lasts, dates):
            title, place, reason = labels.get(each.uid) or _label(each.as_component(False), heeds_free)
            if reason in ("", _FREE):
                found.append(
                    Busy(_local(each.start, zone), _local(each.end, zone), title, "free" if reason else "class", place)
                )
        return sorted(found)


def all_day_events(text: str, start: datetime, end: datetime) -> list[tuple[str, Days]]:
    """Return the title and the days of each event that has no time, such as "Reading week"."""
    with _readable():
        calendar = parse_calendar(text)
        prepare(calendar.walk("VEVENT"), start.date(), end.date())
        dates: list[Any] = recurring_ical_events.of(calendar).occurrences_between(start, end)
        return [
            (text_of(each.as_component(False), "SUMMARY"), (each.start, max(each.start, each.end - timedelta(1))))
            for each in dates
            if not isinstance(each.start, datetime)
        ]


def class_titles(text: str) -> set[str]:
    """Return the titles of a calendar's events that take time."""
    with _readable():
        return {text_of(event, "SUMMARY") for event in parse_calendar(text).walk("VEVENT") if lasts(event)}


def unreadable(text: str) -> list[Missed]:
    """Return the entries of which it is unknown when they are."""
    with _readable():
        return [_missed(entry, text_of(entry, "COMMENT")) for entry in parse_calendar(text).walk(UNREADABLE)]


def passed_over(text: str) -> dict[str, list[str]]:
    """Return the titles of a timetable's events that take no time, under the reason."""
    with _readable():
        calendar = parse_calendar(text)
        events = calendar.walk("VEVENT")
        heeds_free, by_reason = _tells_free_from_busy(events), defaultdict(list)
        for entry in calendar.walk(UNREADABLE):
            by_reason["that cannot be read"].append(text_of(entry, "SUMMARY"))
        for event in events:
            if reason := _why_not_busy(event, heeds_free):
                by_reason[reason].append(text_of(event, "SUMMARY"))
        return by_reason


@contextmanager
def _readable() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InvalidInput:
        raise
    except (ValueError, KeyError, AttributeError, TypeError, IndexError, OverflowError, RecursionError) as error:
        raise InvalidInput(f"The calendar is damaged: {shorten(str(error), 120)}. Download it again.") from None


def _items(calendar: Any, found: Found, now: datetime) -> Iterator[_Item]:
    is_brightspace = "D2L" in text_of(calendar, "PRODID")

    def read(where: str, key: str, entry: Any) -> _Item:
        title = title_and_course(entry, is_brightspace)[0] if entry.name == "VEVENT" else ""
        return _Item(where, key, title, words_of(entry, now, is_brightspace))

    series = Calendar()
    entries = calendar.walk(select=lambda entry: entry.name in ("VEVENT", "VTODO", UNREADABLE))
    times_listed = Counter(text_of(entry, "SUMMARY") for entry in entries)
    repeating = {entry.get("UID") for entry in entries if "RRULE" in entry or "RDATE" in entry}
    exceptions = defaultdict(list)
    for entry in entries:
        if "RECURRENCE-ID" in entry:
            exceptions[entry.get("UID")].append(entry)
    numbered = [(number, entry) for number, entry in enumerate(entries, 1) if not follows_from_a_task(entry)]
    for number, entry in numbered:
        where = f'entry {number} "{shorten(text_of(entry, "SUMMARY"), 50)}"'
        try:
            if entry.name == UNREADABLE:
                found.miss(where, _missed(entry, text_of(entry, "COMMENT")))
            elif reason := not_a_task(entry, in_series=entry.get("UID") in repeating):
                advice = [Advice("add timetable", "FILE_OR_ADDRESS")] if reason == TAKES_TIME else []
                found.skip(where, reason, *advice)
                comes_often = entry.get("UID") in repeating or times_listed[text_of(entry, "SUMMARY")] > 2
                if reason == TAKES_TIME and _may_be_work(entry, comes_often, now):
                    day = show_due(_local(entry.start, now.tzinfo))
                    found.missed.append(_missed(entry, f"it takes time on {day}, so it may be a class or a deadline"))
            elif entry.name == "VEVENT" and entry.get("UID") in repeating:
                series.add_component(entry)
            else:
                item = read(where, _key_of_one_time(entry) if entry.get("UID") in repeating else key_of(entry), entry)
                if "RRULE" in entry and item.words["repeat"]:
                    item.words.update(where_it_stands(entry, item.words, exceptions.pop(entry.get("UID"), []), now))
                yield item
                if "RRULE" in entry and not item.words["repeat"]:
                    found.remarks.append(f"The repeat of {where} is not one that Deskmate knows, so it is taken once")
                    found.missed.append(_missed(entry, "its repeat is unknown, so only its first time is a task"))
        except (ValueError, KeyError, AttributeError, TypeError):
            found.miss(where, _missed(entry, "its date is missing or cannot be read"))
    for event in _instances(series, MAX_BATCH - len(numbered) + len(series.subcomponents), found, now):
        yield read(_name_of_one_time(event), _key_of_one_time(event), event)


def _missed(entry: Any, reason: str) -> Missed:
    return Missed(text_of(entry, "SUMMARY"), reason, key_of(entry))


def _may_be_work(event: Any, comes_often: bool, now: datetime) -> bool:
    """Whether an event that takes time is still to come, and is not plainly a class."""
    title = text_of(event, "SUMMARY")
    is_by_day = 7 <= _local(event.end, now.tzinfo).hour < 23  # A window for handing in closes round midnight.
    is_a_class = is_by_day and (titles.is_a_class(title) or (comes_often and not titles.names_work(title)))
    return not is_a_class and ("RRULE" in event or _local(event.end, now.tzinfo) > now)


def _key_of_one_time(entry: Any) -> str:
    key = key_of(entry)
    return f"{key} {entry['RECURRENCE-ID'].dt}" if key and "RECURRENCE-ID" in entry else key


def _with_starts(items: list[_Item], found: Found, now: datetime) -> list[_Item]:
    """Return the items that are tasks. An opening becomes the start of the next deadline of its name."""

    def moment(item: _Item, instant: Callable[[Due, tzinfo | None], datetime] = due_instant) -> datetime:
        text = item.words["due"]
        due = date.fromisoformat(text) if len(text) == 10 else _local(datetime.fromisoformat(text), now.tzinfo)
        return instant(due, now.tzinfo)

    openings = [item for item in items if titles.is_opening(item.title)]
    others = [item for item in items if not titles.is_opening(item.title)]
    with_deadline = {item.subject for item in others if not titles.is_lock(item.title)}
    opened = {item.subject for item in openings}
    tasks, namesakes = [], defaultdict(list)
    for item in others:
        if titles.is_lock(item.title) and item.subject in with_deadline:
            found.skip(item.where, "it ends the time for late work, and its task has a deadline")
            continue
        tasks.append(item)
        if item.subject in opened and "due" in item.words:
            namesakes[item.subject].append(item)
    for group in namesakes.values():
        group.sort(key=moment)
    starts = 0
    for opening in openings:
        group = namesakes[opening.subject]
        index = bisect_right(group, moment(opening, start_instant), key=moment)
        if index < len(group) and "start" not in group[index].words:
            group[index].words["start"] = opening.words["due"]
            starts += 1
        else:
            found.skip(opening.where, "it is an opening, with no deadline of its own")
    if starts:
        found.remarks.append(f"Taken as the start of a task: {count(starts, 'opening')}")
    return tasks


def _instances(series: Any, room: int, found: Found, now: datetime) -> list[Any]:
    """Return repeating deadlines one by one, up to a year ahead. An endless series starts today."""
    events, today = series.walk("VEVENT"), now.date()
    endless = {event["UID"] for event in events if is_endless(event)}
    start = min((due_day(event.start) for event in events), default=today)
    prepare(events, today, today + timedelta(366), only_endless=True)
    dates = recurring_ical_events.of(series).occurrences_between(start, now + timedelta(366))
    dates = [each for each in dates if each.uid not in endless or due_day(each.start) >= today]
    if len(dates) > room:
        first_left_out = sorted(due_day(each.start) for each in dates)[room]
        if first_left_out <= today:
            raise InvalidInput(f"The calendar has over {MAX_BATCH:,} events. Export a shorter period.")
        dates = [each for each in dates if due_day(each.start) < first_left_out]
        found.remarks.append(
            f"Repeats from {show_due(first_left_out)} on are left out, as one import takes {MAX_BATCH:,} tasks"
        )
        found.missed.append(Missed("Later repeats", f"one import takes {MAX_BATCH:,} tasks"))
    instances = (each.as_component(keep_recurrence_attributes=False) for each in dates)
    kept = []
    for event in instances:
        if text_of(event, "STATUS") == "CANCELLED":
            found.skip(_name_of_one_time(event), "it is cancelled")
        else:
            kept.append(event)
    return kept


def _name_of_one_time(event: Any) -> str:
    return f'"{shorten(text_of(event, "SUMMARY"), 50)}" on {due_day(event.start)}'


def _tells_free_from_busy(events: list[Any]) -> bool:
    """Whether "free" means anything in a calendar. Some universities mark every class so."""
    return any(not _why_not_busy(event, heeds_free=True) for event in events if "RECURRENCE-ID" not in event)


def _why_not_busy(event: Any, heeds_free: bool) -> str:
    if text_of(event, "STATUS") == "CANCELLED":
        return "cancelled"
    if not lasts(event):
        return "with no length" if isinstance(event.start, datetime) else "all-day"
    return _FREE if heeds_free and text_of(event, "TRANSP") == "TRANSPARENT" else ""


def _label(event: Any, heeds_free: bool) -> tuple[str, str, str]:
    """Return an event's title, its place and, if it leaves its time free, the reason."""
    return text_of(event, "SUMMARY"), text_of(event, "LOCATION"), _why_not_busy(event, heeds_free)


def _local(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
