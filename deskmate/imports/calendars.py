"""Reads iCalendar files: deadlines, exams and to-dos as tasks, and classes as busy time."""

import html
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import recurring_ical_events
from icalendar import Calendar

from deskmate.advice import Advice
from deskmate.errors import InvalidInput
from deskmate.imports import titles
from deskmate.imports.activities import Item, as_tasks
from deskmate.imports.found import FIELD_PROPERTIES, KIND_PROPERTY, Found, Missed
from deskmate.imports.ical import UNREADABLE, lasts, local, parse_calendar, status_of, text_of
from deskmate.imports.lengths import LONGEST_SITTING, Lengths
from deskmate.imports.series import UNNAMED, is_endless, prepare, rule_in_words, rules_of, where_it_stands
from deskmate.language.busy_time import Busy
from deskmate.language.days import Days
from deskmate.tasks.task import MAX_BATCH, MAX_NOTES, Due, due_day, due_instant, show_due
from deskmate.text import count, fold, shorten

HOLIDAY = "it is a holiday, or other days with no classes"
TAKES_TIME = "it takes time, like a class"

_BRACKETED_COURSE = re.compile(r"(.*\S)\s*\[([^\[\]]+)\]")
_ASSIGNMENT = re.compile(r"[/#=]assign(?:ments?)?[/_]")
_BRIGHTSPACE_LINK = re.compile(r"^View event - (https?://\S+)", re.M)
_MANY_VAGUE = 20
_MANY_PAST = 50
_LONG_AGO = timedelta(31)

_FREE = 'marked "free"'
_BLACKBOARD = "Blackboard does not say which course a deadline is for. Give the tasks their courses, and they keep them"
_A_DIARY = "This looks like a calendar of meetings, holidays or other occasions, and not one of deadlines"
_MOSTLY_PAST = "Most of this calendar is over a month old, and its tasks would be overdue"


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


def not_a_task(item: Any, in_series: bool, lengths: Lengths) -> str:
    """Return why an entry is neither a task nor the opening of one, or ""."""
    if status_of(item) == "CANCELLED" and not (in_series and "RECURRENCE-ID" in item):
        return "it is cancelled"
    is_closed = _is_done(item) or status_of(item) == "CANCELLED"
    if item.name == "VTODO" and in_series and "RECURRENCE-ID" in item and is_closed:
        return "it is one time of a repeat, and is done or cancelled"
    title, category = title_and_course(item)
    if _is_marked_as_work(item):
        return ""
    if titles.is_holiday(title) or fold(category) in ("holiday", "holidays"):
        return HOLIDAY
    return TAKES_TIME if lasts(item) and lengths.kind(item, title) == "class" else ""


def words_of(item: Any, now: datetime, is_brightspace: bool, lengths: Lengths) -> dict[str, Any]:
    """Return what an entry says about its task."""
    title, course = title_and_course(item, is_brightspace)
    times = _times_of_event(item, title, lengths) if item.name == "VEVENT" else _times_of_to_do(item)
    rank = item["PRIORITY"] if isinstance(item.get("PRIORITY"), int) else 0
    notes, place = str(item.get("DESCRIPTION", "")), text_of(item, "LOCATION")
    link_in_notes = _BRIGHTSPACE_LINK.search(notes)
    rule = item.get("RRULE") if item.name == "VTODO" else None
    return {name: moment.isoformat() for name, moment in times.items()} | {
        "title": titles.without_ending(title),
        "course": course,
        "notes": notes,
        "priority": "high" if 0 < rank < 5 else "low" if rank > 5 else None,
        "done": _is_done(item) or None,
        "repeat": rule_in_words(rule, times.get("due") or times.get("start") or now.date(), now) if rule else None,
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
    """An app that reopens a to-do often changes its status alone, so that outweighs the other signs."""
    return status_of(item) not in ("NEEDS-ACTION", "IN-PROCESS") and _was_done(item)


def _was_done(item: Any) -> bool:
    return status_of(item) == "COMPLETED" or "COMPLETED" in item or text_of(item, "PERCENT-COMPLETE") == "100"


def _is_marked_as_work(item: Any) -> bool:
    return item.name == "VTODO" or text_of(item, KIND_PROPERTY) in ("task", "exam") or _is_assignment(item)


def _is_assignment(event: Any) -> bool:
    return bool(_ASSIGNMENT.search(text_of(event, "URL")))


def _is_exam(event: Any, title: str) -> bool:
    if KIND_PROPERTY in event:
        return text_of(event, KIND_PROPERTY) == "exam"
    if not titles.is_exam(title):
        return False
    if lasts(event):
        return bool(event.end - event.start <= LONGEST_SITTING)
    # With no slot, a quiz or a test is most often a deadline. So is whatever ends at a minute to the hour.
    if _is_assignment(event) or re.search(r"\b(?:quiz|test)", fold(title)):
        return False
    if isinstance(event.start, datetime):
        return event.start.minute < 55
    return bool(event.end - event.start <= timedelta(1))


def _times_of_event(event: Any, title: str, lengths: Lengths) -> dict[str, Due]:
    if not isinstance(event.start, datetime):
        return {"due": max(event.start, event.end - timedelta(1))}
    if lasts(event) and _is_exam(event, title):
        return {"due": event.start, "ends": event.end}
    return {**lengths.times(event, title)} if lasts(event) else {"due": event.start}


def _times_of_to_do(item: Any) -> dict[str, Due]:
    times = {"due": item.end} if "DUE" in item or "DURATION" in item else {}
    if "DTSTART" in item and item.start != times.get("due"):  # Some apps copy the deadline into DTSTART.
        times["start"] = item.start
    return times


def read_calendar(text: str, origin: str, now: datetime) -> Found:
    """Return the to-dos, the exams and the deadlines. An event that may be one is offered."""
    with _readable():
        calendar = parse_calendar(text)
        found = Found(origin, is_export="//Deskmate//" in text_of(calendar, "PRODID"))
        items = as_tasks(list(_items(calendar, found, now)), found, now.tzinfo)
        past = {item for item in items if item.is_offered and due_instant(item.due(now.tzinfo), now.tzinfo) <= now}
        _note_doubts(items, calendar, found, now)
        # One that only may have been a deadline is of no use once it is over, unless it is all that was asked for.
        past = past if found.doubts or len(past) < len(items) else set()
        for item in items:
            if item in past:
                found.skip(item.where, "it is over, and may have been no deadline")
                _keep_as_spares(found, item.key, [item], now)
            else:
                _add(found, item, now)
        if holidays := sum(line.endswith(HOLIDAY) for line in found.skipped):
            found.remarks.append(f"No task is made for {count(holidays, 'holiday')}")
        if "blackboard" in text_of(calendar, "PRODID").lower() and not all(
            each.fields.get("course") for each in found.entries
        ):
            found.remarks.append(_BLACKBOARD)
        return found


def _add(found: Found, item: Item, now: datetime) -> None:
    taken = len(found.entries)
    found.add(item.where, item.words, now, item.key, said=item.words.pop("said", ""), **item.family)
    if item.is_offered and len(found.entries) > taken:
        found.entries[-1] = replace(found.entries[-1], is_offered=True)
    _keep_as_spares(found, item.key, item.absorbed, now)


def _keep_as_spares(found: Found, key: str, items: list[Item], now: datetime) -> None:
    spares = Found(found.origin)
    for item in items:
        spares.add(item.where, item.words, now, item.key)
    found.spares += [(key, entry) for entry in spares.entries if entry.key and key]


def _note_doubts(items: list[Item], calendar: Any, found: Found, now: datetime) -> None:
    """Note if this may be no calendar of deadlines. Then what is not plainly work is only offered."""

    def is_old(item: Item) -> bool:
        return "due" in item.words and due_day(item.due(now.tzinfo)) < now.date() - _LONG_AGO

    vague = [item for item in items if item.is_vague or item.is_offered]
    # A list of deadlines may be vague too, in another language. But it has few of these.
    occasions = (
        sum(item.is_offered or is_old(item) for item in vague)
        + sum(line.endswith(HOLIDAY) for line in found.skipped)
        + sum(rule["FREQ"] == ["YEARLY"] for event in calendar.walk("VEVENT") for rule in rules_of(event))
    )
    if len(vague) >= _MANY_VAGUE and 2 * len(vague) > len(items) and 10 * occasions >= len(vague):
        found.doubts.append(_A_DIARY)
        for item in vague:
            item.is_offered = True
    overdue = sum(is_old(item) and not (item.words["done"] or item.is_offered) for item in items)
    if overdue > max(_MANY_PAST, len(items) / 2) and not found.is_export:
        found.doubts.append(_MOSTLY_PAST)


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
                    Busy(local(each.start, zone), local(each.end, zone), title, "free" if reason else "class", place)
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


def has_deadlines(text: str) -> bool:
    """Whether a calendar has an event that is only a moment."""
    with _readable():
        events = parse_calendar(text).walk("VEVENT")
        return any(isinstance(event.start, datetime) and not lasts(event) for event in events)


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


def _items(calendar: Any, found: Found, now: datetime) -> Iterator[Item]:
    is_brightspace = "D2L" in text_of(calendar, "PRODID")
    entries = calendar.walk(select=lambda entry: entry.name in ("VEVENT", "VTODO", UNREADABLE))
    repeating = {entry.get("UID") for entry in entries if "RRULE" in entry or "RDATE" in entry}
    lengths = Lengths(calendar.walk("VEVENT"), repeating, now.tzinfo)
    parents, outdated = _parents(calendar.walk("VTODO")), _outdated(entries, repeating)

    def read(where: str, key: str, entry: Any) -> Item:
        title = title_and_course(entry, is_brightspace)[0] if entry.name == "VEVENT" else ""
        item = Item(where, key, title, words_of(entry, now, is_brightspace, lengths), _last_saved(entry))
        if entry.name == "VTODO":
            uid = "" if "RECURRENCE-ID" in entry else text_of(entry, "UID")
            item.family = {"id": uid, "parent": parents.get(uid, "")}
            if key and _was_done(entry) and not _is_done(entry):
                found.reopened.add(key)
        elif not _is_marked_as_work(entry):
            item.is_offered = lasts(entry) and lengths.kind(entry, title) == "unknown"
            item.is_vague = not (isinstance(entry.start, datetime) or titles.names_work(title) or titles.is_exam(title))
        return item

    series = Calendar()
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
            elif id(entry) in outdated:
                found.skip(where, "the calendar has a later version of it")
            elif reason := not_a_task(entry, entry.get("UID") in repeating, lengths):
                advice = [Advice("add timetable", "FILE_OR_ADDRESS")] if reason == TAKES_TIME else []
                found.skip(where, reason, *advice)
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


def _last_saved(entry: Any) -> datetime | None:
    with suppress(KeyError, ValueError, AttributeError):
        if isinstance(moment := entry["LAST-MODIFIED"].dt, datetime):
            return moment.replace(tzinfo=None)
    return None


def _parents(to_dos: list[Any]) -> dict[str, str]:
    """Return the UID of each step's parent. Either may name the other, and a relation of no type names a parent."""
    parents = {}
    for to_do in to_dos:
        relations, uid = to_do.get("RELATED-TO", []), text_of(to_do, "UID")
        for other in relations if isinstance(relations, list) else [relations]:
            kind = str(other.params.get("RELTYPE", "PARENT")).upper()
            if kind == "PARENT":
                parents[uid] = str(other).strip()
            elif kind == "CHILD":
                parents.setdefault(str(other).strip(), uid)
    parents.pop("", None)
    return parents


def _outdated(entries: list[Any], repeating: set[Any]) -> set[int]:
    """Return the `id` of each entry that comes again with a higher SEQUENCE."""
    versions = defaultdict(list)
    for entry in entries:
        if key_of(entry) and entry.name != UNREADABLE and entry.get("UID") not in repeating:
            number = entry["SEQUENCE"] if isinstance(entry.get("SEQUENCE"), int) else 0
            versions[_key_of_one_time(entry), text_of(entry, "SUMMARY")].append((number, id(entry)))
    latest = {name: max(group)[0] for name, group in versions.items()}
    return {which for name, group in versions.items() for number, which in group if number < latest[name]}


def _key_of_one_time(entry: Any) -> str:
    key = key_of(entry)
    return f"{key} {entry['RECURRENCE-ID'].dt}" if key and "RECURRENCE-ID" in entry else key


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
        if status_of(event) == "CANCELLED":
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
    if status_of(event) == "CANCELLED":
        return "cancelled"
    if not lasts(event):
        return "with no length" if isinstance(event.start, datetime) else "all-day"
    return _FREE if heeds_free and text_of(event, "TRANSP") == "TRANSPARENT" else ""


def _label(event: Any, heeds_free: bool) -> tuple[str, str, str]:
    """Return an event's title, its place and, if it leaves its time free, the reason."""
    return text_of(event, "SUMMARY"), text_of(event, "LOCATION"), _why_not_busy(event, heeds_free)
