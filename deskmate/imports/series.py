"""A calendar's repeating entries: which belong together, where a to-do stands, and whether a rule would take long.

The library walks a rule from its start, day by day, and looks for the next date until the year 9999. So rules are
weighed before any is expanded.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import islice
from typing import Any

from dateutil.rrule import rrulestr
from icalendar import vRecur

from deskmate.errors import InvalidInput
from deskmate.language.deadlines import parse_repeat
from deskmate.language.words import WEEKDAYS
from deskmate.tasks.task import YEARS, Due, due_day, due_instant

MAX_STEPS = 400_000
"""How many days and dates the rules of one calendar may walk through: 250 daily classes for four years."""
MAX_INTERVAL = 1_000
MAX_ZONE_RULES = 12
MAX_ZONE_LINES = 3_000

_MOST_LEFT_OUT = 60
"""So many dates fit into the text of a repeat."""
_FREQUENCIES = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month"}
_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 365}
_FILTERS = {"BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS", "BYDAY", "BYWEEKDAY", "BYEASTER"}
_SEARCH_STEPS = {"DAILY": 10_000, "WEEKLY": 4_000, "MONTHLY": 500, "YEARLY": 500}
"""What it may take to find the next date of a rule that passes over most."""

UNNAMED = "unnamed "
"""Starts a UID that Deskmate gave, which names nothing in a later copy of the calendar."""


def rules_of(item: Any) -> list[Any]:
    """Return an entry's repeat rules. Nearly always there is one or none."""
    rules = item.get("RRULE", [])
    return rules if isinstance(rules, list) else [rules]


def problem_with_rule(rule: Any) -> str:
    """Return why no class or deadline has this rule, or ""."""
    if "FREQ" not in rule:
        return "its repeat cannot be read"
    if rule["FREQ"][0] not in _DAYS or len(rule.get("BYMINUTE", ())) > 1 or len(rule.get("BYSECOND", ())) > 1:
        return "it repeats many times a day"
    if not all(1 <= interval <= MAX_INTERVAL for interval in rule.get("INTERVAL", ())):
        return f"its repeat has an interval that is not from 1 to {MAX_INTERVAL:,}"
    return ""


def prepare(events: list[Any], start: date, end: date, *, only_endless: bool = False) -> None:
    """Make events quick to expand from `start` to `end`, or refuse them.

    With `only_endless`, a series that ends keeps its dates before `start` too.
    """
    by_uid = defaultdict(list)
    for event in events:
        by_uid[str(event["UID"])].append(event)
    steps = 0
    for series in by_uid.values():
        # An exception that reaches beyond its own date makes the library walk the series again, and further.
        exceptions = [event for event in series if _reaches_further(event)]
        reach = max(abs(due_day(event.end) - due_day(event.start)).days for event in series) + 2
        reach += sum(
            abs(due_day(event["RECURRENCE-ID"].dt) - day).days for event in exceptions for day in _ends(event, end)
        )
        for event in series:
            if not exceptions and (not only_endless or is_endless(event)):
                _skip_ahead(event, start.toordinal() - reach)
            rules = rules_of(event)
            steps += sum(_steps(rule, due_day(event.start), end.toordinal() + reach) for rule in rules) * (
                1 + len(exceptions)
            )
            if steps + len(exceptions) ** 2 > MAX_STEPS:
                raise InvalidInput("The calendar's events repeat too often. Export a shorter period, or fewer of them.")
            if rules:
                event["RRULE"] = [rule for rule in rules if not _is_picky(rule) or _early_dates(rule, event.start, 1)]


def is_endless(event: Any) -> bool:
    """Whether an event repeats for ever."""
    return any(not rule.keys() & {"COUNT", "UNTIL"} for rule in rules_of(event))


def bounded_zone(lines: list[str]) -> list[str]:
    """Return a VTIMEZONE's lines, with rules that change the clocks once a year, and only in the years of use."""
    refusal = InvalidInput("The calendar defines a time zone with rules that no real one has. Export it again, in UTC.")
    rules = {line: vRecur.from_ical(line.partition(":")[2]) for line in lines if line.upper().startswith("RRULE")}
    if (
        sum(line in rules for line in lines) > MAX_ZONE_RULES
        or sum(1 + line.count(",") for line in lines) > MAX_ZONE_LINES
    ):
        raise refusal
    result = []
    for line in lines:
        if line.upper().startswith("EXRULE"):
            raise refusal
        if line in rules:
            rule = rules[line]
            if (
                problem_with_rule(rule)
                or rule["FREQ"] != ["YEARLY"]
                or len(line) > 200
                or not 1 <= len(_early_dates(rule, date(2001, 1, 1), 60)) < 60
            ):
                raise refusal
            if "COUNT" not in rule and not any(until.year in range(YEARS.stop) for until in rule.get("UNTIL", ())):
                rule["UNTIL"] = [datetime(YEARS.stop, 1, 1)]
            line = f"RRULE:{rule.to_ical().decode()}"
        result.append(re.sub(r"^DTSTART:(0\d|1[0-8])\d\d", "DTSTART:1904", line))  # Outlook starts in 1601.
    return result


def _reaches_further(event: Any) -> bool:
    replaced = event.get("RECURRENCE-ID")
    return replaced is not None and ("RANGE" in replaced.params or any(map(event.get, ("RRULE", "RDATE", "EXDATE"))))


def _ends(event: Any, end: date) -> tuple[date, date]:
    return due_day(event.start), min(end, due_day(event["RECURRENCE-ID"].dt))


def _skip_ahead(event: Any, day: int) -> None:
    """Move the start of a daily or weekly series forward by whole rounds, to shortly before a day."""
    rules = rules_of(event)
    if len(rules) != 1 or "COUNT" in rules[0] or rules[0]["FREQ"][0] not in ("DAILY", "WEEKLY"):
        return
    period = 7 * rules[0].get("INTERVAL", [1])[0]
    shift = timedelta(max(0, (day - event.start.toordinal()) // period) * period)
    for name in ("DTSTART", "DTEND"):
        if name in event:
            event[name].dt += shift


def _is_picky(rule: Any) -> bool:
    """Whether a rule's dates may be far apart, or none at all, like 30 February."""
    filters = rule.keys() & _FILTERS
    never_skips = rule["FREQ"][0] == "WEEKLY" or (rule["FREQ"][0] == "DAILY" and rule.get("INTERVAL", [1])[0] % 7)
    return bool(filters) and not (filters == {"BYDAY"} and never_skips)


def _steps(rule: Any, start: date, last_day: int) -> int:
    """Return about how much work a rule is, up to a day."""
    frequency, interval = rule["FREQ"][0], int(rule.get("INTERVAL", [1])[0])
    days: int = max(0, min([last_day, *(until.toordinal() for until in rule.get("UNTIL", ()))]) - start.toordinal())
    rounds = days // (_DAYS[frequency] * interval) + 1
    hours = len(rule.get("BYHOUR", [0]))
    if _is_picky(rule):
        return (days * hours // interval + _SEARCH_STEPS[frequency] + interval * 10) * len(rule.get("BYSETPOS", [0]))
    dates = rounds * hours * (len(rule.get("BYDAY", [0])) if frequency == "WEEKLY" else 1)
    return int(min([dates, *(count for count in rule.get("COUNT", ()) if count > 0)]) + interval // 10)


def _early_dates(rule: Any, start: date, limit: int) -> list[datetime]:
    """Return some dates from a rule's first 28 to 56 years.

    It is tried in a year with the same weekdays shortly before 9999, where the library's search ends.
    """
    shape = (calendar.isleap(start.year), calendar.weekday(start.year, 1, 1))
    year = next(
        year for year in range(9971, 9900, -1) if (calendar.isleap(year), calendar.weekday(year, 1, 1)) == shape
    )
    endless: Any = vRecur({name: value for name, value in rule.items() if name not in ("COUNT", "UNTIL")})
    return list(islice(rrulestr(endless.to_ical().decode(), dtstart=datetime(year, start.month, start.day)), limit))


def name_series(events: Sequence[Any]) -> None:
    """Give each series a UID of its own. Some timetables have none, and some one for all classes of a course."""
    by_uid = defaultdict(list)
    for number, event in enumerate(events):
        event.setdefault("UID", f"{UNNAMED}{number}")
        by_uid[str(event["UID"])].append(event)
    for uid, sharing in by_uid.items():
        if len(sharing) > 1:
            _split(uid, sharing)


def rule_in_words(rule: Any, due: Due, now: datetime) -> str | None:
    """Return the rule of a to-do in Deskmate's words, if it can be said in them."""
    days = [name for name in WEEKDAYS if name[:2].upper() in rule.get("BYDAY", ())]
    is_plain = rule.keys() <= {"FREQ", "INTERVAL", "BYDAY", "BYMONTHDAY", "UNTIL", "COUNT", "WKST"}
    if not is_plain or len(days) != len(rule.get("BYDAY", ())):
        return None
    if "BYMONTHDAY" in rule:
        if days or len(rule["BYMONTHDAY"]) > 1 or rule["BYMONTHDAY"][0] < 1:
            return None
        days = [f"day {rule['BYMONTHDAY'][0]}"]
    text = f"every {rule.get('INTERVAL', [1])[0]} {_FREQUENCIES.get(rule['FREQ'][0])}"
    try:
        repeat = parse_repeat(text + (f" on {', '.join(days)}" if days else ""), now).anchored(due)
    except InvalidInput:
        return None
    last = (
        repeat.last_of(min(rule["COUNT"][0], 1_000), due_day(due)) if "COUNT" in rule else rule.get("UNTIL", [None])[0]
    )
    if isinstance(last, datetime) and isinstance(due, datetime) and last.tzinfo and due.tzinfo:
        last = last.astimezone(due.tzinfo)
    return str(replace(repeat, until=last and due_day(last)))


def where_it_stands(to_do: Any, words: dict[str, Any], exceptions: Sequence[Any], now: datetime) -> dict[str, Any]:
    """Return the words that move a repeating to-do to its first open time. `exceptions` replace single times."""
    has_deadline = "due" in words
    if not has_deadline and "start" not in words:
        return {}
    first = _with_zone(to_do.end if has_deadline else to_do.start, now.tzinfo)
    anchor = _with_zone(to_do.start, now.tzinfo) if "DTSTART" in to_do else first
    lead = due_day(first) - due_day(anchor)
    passed_over = {_day_at(moment, anchor) + lead for moment in _excepted(to_do, exceptions)}
    due, rule = first, parse_repeat(words["repeat"], now)
    while due_day(due) in passed_over:
        if not (following := rule.after(due)):
            return {"due": due.isoformat(), "start": None, "done": True}
        due, rule = following
    later = sorted(day for day in passed_over if day > due_day(due) and now.date() <= day and day.year in YEARS)
    rule = rule.without((day, day) for day in later[:_MOST_LEFT_OUT])
    repeat = {"repeat": str(rule)} if later else {}
    if has_deadline:
        start = anchor + (due_day(due) - due_day(first))
        return {"due": due.isoformat(), "start": start.isoformat() if "start" in words else None} | repeat
    # With only a start, no time was ever overdue. So the next one counts, or the last of a series that has ended.
    said = due.isoformat()
    due, rule = rule.last_before(due, now)
    if due_instant(due, now.tzinfo) <= now and (following := rule.after(due)):
        due = following[0]
    return {"due": due.isoformat(), "start": None, "said": said} | repeat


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
