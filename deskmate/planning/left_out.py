"""Days that are left out of busy time or a calendar, such as reading week.

Each run of days is a row of its own, with an id from the same series as busy time. So a sync cannot lose it, and
removing it brings the days back.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.imports.titles import is_exam
from deskmate.language import similar
from deskmate.language.busy import read_named_days
from deskmate.language.busy_time import Busy, BusyTime
from deskmate.language.days import Days
from deskmate.planning.planner import MAX_DAYS
from deskmate.planning.saved_week import Saved
from deskmate.text import shorten

LeftOut = dict[str, Any]
"""Its `id`, the id that it is left out `of`, its `first` and `last` day, and any `name` that those have.

In a calendar, `only` may have the words that the title of an event must have.
"""


def days_of(row: LeftOut) -> Days:
    """Return its first and last day."""
    return date.fromisoformat(row["first"]), date.fromisoformat(row["last"])


def _is_about(row: LeftOut, event: Busy) -> bool:
    """Whether a row is for an event of that title. An exam in a calendar stays, unless the row names it."""
    if event.kind == "busy":
        return True
    return similar.has_words(event.title, row["only"]) and (is_exam(row["only"]) or not is_exam(event.title))


def events_of(source: dict[str, Any], start: datetime, end: datetime, rows: Sequence[LeftOut]) -> list[Busy]:
    """Return the events of one saved entry or calendar in a period, less what the rows leave out of it."""
    if "calendar" in source:
        from deskmate.imports.calendars import events_between

        events = events_between(source["calendar"], start, end)
    else:
        events = [Busy(*times, source["title"], "busy") for times in BusyTime.from_stored(source).between(start, end)]
    for row in (row for row in rows if row["of"] == source.get("id")):
        first, last = days_of(row)
        events = [part for event in events for part in _outside(event, first, last, row)]
    return [event for event in events if event.start < end and event.end >= start]


def _outside(event: Busy, first: date, last: date, row: LeftOut) -> Iterator[Busy]:
    """A class or a night shift belongs to the day on which it begins. A trip loses just those days."""
    if event.start.date() > last or event.end.date() < first or not _is_about(row, event):
        yield event
    elif event.end - event.start > timedelta(1):
        dawn, dusk = _morning_of(first, event.start), _morning_of(last + timedelta(1), event.start)
        parts = event._replace(end=min(event.end, dawn)), event._replace(start=max(event.start, dusk))
        yield from (part for part in parts if part.start < part.end)
    elif event.start.date() < first:
        yield event


def effect(
    source: dict[str, Any], row: LeftOut, earlier: Sequence[LeftOut], now: datetime
) -> tuple[list[Busy], list[Busy]]:
    """Return the events that one more row frees, and the exams on its days that it does not."""
    first, last = days_of(row)
    period = _morning_of(first, now), _morning_of(min(last, first + timedelta(MAX_DAYS)) + timedelta(1), now)
    before = events_of(source, *period, earlier)
    freed = [event for event in before if list(_outside(event, first, last, row)) != [event]]
    staying = [event for event in before if event not in freed and similar.has_words(event.title, row["only"])]
    return freed, [event for event in staying if is_exam(event.title)]


def read_days(saved: Saved, text: str, now: datetime) -> tuple[str, list[Days]]:
    """Return the name and the days that a text gives. "Reading week" alone is looked up in what is saved."""
    name, days = read_named_days(text, now)
    if days:
        return name, days
    known = {run for title, run in _named_runs(saved, now) if run[1] >= now.date() and similar.has_words(title, name)}
    if not known:
        raise InvalidInput(f'The days of "{shorten(name, 40)}" are not known. Give them, as in "15 to 19 Feb".')
    first, last = min(known)
    for begins, ends in sorted(known):  # A calendar may list each of its days apart.
        last = max(last, ends) if (begins - last).days <= 1 else last
    return name, [(first, last)]


def _named_runs(saved: Saved, now: datetime) -> Iterator[tuple[str, Days]]:
    from deskmate.imports.calendars import all_day_events

    yield from ((row["name"], days_of(row)) for row in saved["left_out"])
    for entry in map(BusyTime.from_stored, saved["busy"]):
        if entry.last:
            yield entry.title, (entry.first, (entry.on(entry.last, None)[1] - timedelta(minutes=1)).date())
    for calendar in saved["calendars"]:
        yield from all_day_events(calendar["calendar"], now, now + timedelta(MAX_DAYS))


def _morning_of(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)
