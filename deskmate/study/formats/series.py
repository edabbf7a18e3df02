"""Sorts out which entries of a calendar make one series, and where a repeating to-do stands."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from typing import Any

from deskmate.study.language.repeats import parse_repeat
from deskmate.study.task import Due, due_day, due_instant

UNNAMED = "unnamed "
"""Starts a UID that Deskmate gave, which names nothing in a later copy of the calendar."""


def name_series(events: Sequence[Any]) -> None:
    """Give each series a UID of its own. Some timetables have none, and some one for all classes of a course."""
    by_uid = defaultdict(list)
    for number, event in enumerate(events):
        event.setdefault("UID", f"{UNNAMED}{number}")
        by_uid[str(event["UID"])].append(event)
    for uid, sharing in by_uid.items():
        if len(sharing) > 1:
            _split(uid, sharing)


def where_it_stands(to_do: Any, words: dict[str, Any], exceptions: Sequence[Any], now: datetime) -> dict[str, Any]:
    """Return the words that move a repeating to-do to its first open time. `exceptions` replace single times."""
    has_deadline = "due" in words
    if not has_deadline and "start" not in words:
        return {}
    first = _with_zone(to_do.end if has_deadline else to_do.start, now.tzinfo)
    anchor = _with_zone(to_do.start, now.tzinfo) if "DTSTART" in to_do else first
    lead = due_day(first) - due_day(anchor)
    settled = {_day_at(moment, anchor) + lead for moment in _excepted(to_do, exceptions)}
    due, rule = first, parse_repeat(words["repeat"], now)
    while due_day(due) in settled:
        if not (following := rule.after(due)):
            return {"due": due.isoformat(), "start": None, "done": True}
        due, rule = following
    if has_deadline:
        start = anchor + (due_day(due) - due_day(first))
        return {"due": due.isoformat(), "start": start.isoformat() if "start" in words else None}
    # With only a start, no time was ever overdue. So the next one counts, or the last of a series that has ended.
    said = due.isoformat()
    due, rule = rule.last_before(due, now)
    if due_instant(due, now.tzinfo) <= now and (following := rule.after(due)):
        due = following[0]
    return {"due": due.isoformat(), "start": None, "said": said}


def _split(uid: str, events: list[Any]) -> None:
    masters = [event for event in events if "RECURRENCE-ID" not in event]
    revisions = defaultdict(set)
    for event in masters:
        revisions[_title(event)].add(str(event.get("SEQUENCE", 0)))
    series = defaultdict(list)
    for event in masters:
        is_revised = len(revisions[_title(event)]) > 1  # Then the latest stands for them all.
        when = "" if is_revised else f"{_moment(event, 'DTSTART')} {event.get('RRULE')}"
        series[_title(event), when].append(event)
    if len(series) < 2:
        return
    owners: dict[tuple[str, ...], str] = {}
    for number, copies in enumerate(series.values()):
        for event in copies:
            event["UID"] = f"{UNNAMED}{number} {uid}"
            for sign in _signs(event, "DTSTART"):
                owners.setdefault(sign, event["UID"])
    for event in events:
        if "RECURRENCE-ID" in event:
            event["UID"] = next((owners[sign] for sign in _signs(event, "RECURRENCE-ID") if sign in owners), uid)


def _signs(event: Any, name: str) -> list[tuple[str, ...]]:
    """Return what ties a changed class to its series, the surest sign first."""
    moment, title = _moment(event, name), _title(event)
    day, clock = (f"{moment:%w}", f"{moment:%H%M}") if moment else ("", "")
    return [(title, day, clock), (title, day), (title, clock), (day, clock), (title,), (clock,), (day,)]


def _title(event: Any) -> str:
    return str(event.get("SUMMARY", ""))


def _moment(event: Any, name: str) -> Due | None:
    try:
        moment = event[name].dt
    except (KeyError, ValueError, AttributeError):  # It is reported when the event is read.
        return None
    return moment if isinstance(moment, date) else None


def _excepted(to_do: Any, exceptions: Sequence[Any]) -> list[Due]:
    lists = to_do.get("EXDATE", [])
    left_out = [each.dt for dates in (lists if isinstance(lists, list) else [lists]) for each in dates.dts]
    return left_out + [each["RECURRENCE-ID"].dt for each in exceptions]


def _with_zone(moment: Due, zone: tzinfo | None) -> Due:
    return moment.replace(tzinfo=zone) if isinstance(moment, datetime) and not moment.tzinfo else moment


def _day_at(moment: Due, anchor: Due) -> date:
    """Return a moment's day by the clocks of its series."""
    if isinstance(moment, datetime) and moment.tzinfo and isinstance(anchor, datetime):
        moment = moment.astimezone(anchor.tzinfo)
    return due_day(moment)
