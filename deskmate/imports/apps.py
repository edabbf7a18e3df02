"""What the to-do apps export: one description each, by which their tables are known and read."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from deskmate.errors import InvalidInput
from deskmate.imports.cells import is_a_course, says_done
from deskmate.imports.headings import plain
from deskmate.language.repeats import parse_repeat
from deskmate.text import fold

Row = Mapping[str, str]
"""A row's cells, by their headings as `plain` spells them. A heading that the table lacks has ""."""
Cells = dict[str, str]
"""A row's text by field."""


@dataclass(frozen=True)
class App:
    """One app's table."""

    name: str
    signature: set[str]
    """Headings that only its table has together."""
    columns: Mapping[str, str]
    """The heading of each field."""
    rewrite: Callable[[Row, datetime], Cells]
    """Gives the fields that take more than one cell, as a homemade table would have them."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For some fields, what each of the app's codes means. Any other means nothing."""
    no_tasks: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """A heading and a pattern for its cell, with the reason why such a row is no task."""
    dates_are_typed: bool = False
    """Whether it keeps a date as it was typed, in any language. One that is unclear then costs only a remark."""

    def cells(self, row: Row, now: datetime) -> Cells:
        """Return a row's text by field, or raise InvalidInput with the reason why it is no task."""
        for (heading, pattern), reason in self.no_tasks.items():
            if re.fullmatch(pattern, fold(row[heading])):
                raise InvalidInput(reason.format(fold(row[heading]) or "blank"))
        cells = {name: row[heading] for name, heading in self.columns.items()}
        decoded = {name: meanings.get(fold(cells[name]), "") for name, meanings in self.codes.items()}
        return cells | decoded | self.rewrite(row, now)


def app_with(headings: Iterable[str]) -> App | None:
    """Return the app whose header this is."""
    names = {plain(heading) for heading in headings}
    return next((app for app in APPS if app.signature <= names), None)


def _ticktick(row: Row, now: datetime) -> Cells:
    """Its times are in UTC, even a whole day's, which is that day's midnight in the task's zone."""
    is_all_day, is_floating = (fold(row[name]) == "true" for name in ("is all day", "is floating"))

    def local(text: str) -> str:
        with suppress(LookupError, ValueError, OSError, OverflowError):
            if (moment := datetime.fromisoformat(text)).tzinfo:
                moment = moment.astimezone(ZoneInfo(row["timezone"]) if row["timezone"] else now.tzinfo)
                return str(moment.date()) if is_all_day else f"{moment:%Y-%m-%d %H:%M}" if is_floating else text
        return text

    start, due = local(row["start date"]), local(row["due date"] or row["start date"])
    if is_all_day and start and start < due:  # A span of days ends at the midnight after its last.
        with suppress(ValueError):
            due = str(date.fromisoformat(due) - timedelta(1))
    return {
        "due": due,
        "start": "" if start == due else start,
        "course": "" if fold(row["list name"]) == "inbox" else row["list name"],
        "repeat": rule_in_words(row["repeat"], due, now),
    }


def rule_in_words(rule: str, due: str, now: datetime) -> str:
    """Return "every 2 weeks on mon" for iCalendar's rule. One that cannot be said so stays as it is."""
    parts = dict(re.findall(r"(\w+)=([^;]*)", rule[:200]))
    unit = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month"}.get(parts.pop("FREQ", ""))
    interval, until, times = parts.pop("INTERVAL", "1"), parts.pop("UNTIL", ""), parts.pop("COUNT", "")
    names = {name[:2].upper(): name for name in ("mon", "tue", "wed", "thu", "fri", "sat", "sun")}
    days = ", ".join(names.get(code, code) for code in parts.pop("BYDAY", "").split(","))
    on = days or (f"day {parts.pop('BYMONTHDAY')}" if "BYMONTHDAY" in parts else "")
    if not unit or parts.keys() - {"WKST", "TT_SKIP"}:
        return rule
    words = (f"every {unit}" if interval == "1" else f"every {interval} {unit}s") + (on and f" on {on}")
    try:
        repeat = parse_repeat(words, now)
        if times:
            return f"{words} until {repeat.last_of(min(int(times), 1_000), date.fromisoformat(due[:10]))}"
        return f"{words} until {date.fromisoformat(until[:8])}" if until else words
    except ValueError:
        return rule


def _outlook(row: Row, now: datetime) -> Cells:
    """Its lengths are minutes, and it writes "no date" as one in the year 4501."""
    lengths = {"hours": row["total work"], "spent": row["actual work"]}
    lengths = {name: f"{text} minutes" if text.isdecimal() else text for name, text in lengths.items()}
    is_done = any(says_done(row[name], now) for name in ("status", "complete", "date completed"))
    categories = [name.strip() for name in re.split("[;,]", row["categories"])]
    return {
        **{name: "" if re.match(r"0(?: |$)", text) else text for name, text in lengths.items()},
        **{name: "" for name in ("due", "start") if "4501" in row[f"{name} date"]},
        **({"start": ""} if row["start date"] == row["due date"] else {}),
        "done": "yes" if is_done else "",
        "course": next(filter(is_a_course, categories), categories[0]),
    }


def _trello(row: Row, now: datetime) -> Cells:
    """A board may have its courses as labels, as lists or as its own name, so only a code is taken for one."""
    labels = [re.sub(r" ?\(\w+\)$", "", label.strip()) for label in row["labels"].split(",")]
    is_done = says_done(row["due complete"], now) or says_done(re.sub(r"\d", "", row["list name"]), now)
    return {
        "course": next(filter(is_a_course, [*labels, row["list name"], row["board name"]]), ""),
        "done": "yes" if is_done else "",
        "key": row["card id"],
    }


def _todoist(row: Row, now: datetime) -> Cells:
    """Its date is when one means to work, unless there is no deadline, and it may be a repeat."""
    label = r"(?<!\S)@[\w-]+"
    scheduled, repeat = row["date"], ""
    if re.match(r"every|ev!? |(?:dai|week|month|quarter|year)ly\b|after \d", fold(scheduled)):
        repeat, scheduled = re.sub(r"^ev(?:ery)?!? ", "every ", scheduled, flags=re.I), ""
    amount, unit = row["duration"], fold(row["duration unit"]) or "minute"
    if unit == "day" and amount.isdecimal() and len(amount) < 10:
        amount, unit = str(int(amount) * 24), "hour"
    return {
        "title": re.sub(label, "", row["content"]),
        "notes": "\n".join(filter(None, (row["description"], " ".join(re.findall(label, row["content"]))))),
        "due": row["deadline"] or scheduled,
        "zone": row["timezone"],
        "repeat": repeat,
        "hours": amount and f"{amount} {unit}",
        "level": row["indent"],
    }


TICKTICK = App(
    "TickTick",
    {"list name", "title", "is all day", "timezone"},
    {"title": "title", "due": "due date", "course": "list name", "priority": "priority", "done": "status"}
    | {"notes": "content", "repeat": "repeat", "start": "start date", "parent": "parent id", "id": "task id"},
    _ticktick,
    codes={"priority": {"5": "high", "1": "low"}, "done": {"1": "yes", "2": "yes"}},
    no_tasks={("status", "-1"): "it is abandoned", ("kind", "note"): "it is a note"},
)
OUTLOOK = App(
    "Outlook or Microsoft To Do",
    {"subject", "start date", "due date", "complete", "categories"},
    {"title": "subject", "due": "due date", "hours": "total work", "course": "categories", "priority": "priority"}
    | {"done": "status", "notes": "notes", "spent": "actual work", "start": "start date"},
    _outlook,
)
TRELLO = App(
    "Trello",
    {"card name", "list name", "due date"},
    {"title": "card name", "due": "due date", "course": "labels", "done": "due complete"}
    | {"notes": "card description", "start": "start date", "link": "card url"},
    _trello,
    no_tasks={("archived", "true"): "it is archived"},
)
TODOIST = App(
    "Todoist",
    {"type", "content"},
    {"title": "content", "due": "date", "hours": "duration", "priority": "priority", "notes": "description"},
    _todoist,
    codes={"priority": {"1": "high", "2": "high"}},
    no_tasks={("content", r"\* .*"): "it is a Todoist heading row", ("type", "(?!task$).*"): "it is a Todoist {} row"},
    dates_are_typed=True,
)
APPS = (TICKTICK, OUTLOOK, TRELLO, TODOIST)
"""Notion has no headings of its own. Its relations and spans of days are read in the cells of any table."""
