"""What the to-do apps export: a description of each one's table, and readers for Trello's and To Do's JSON."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from deskmate.errors import InvalidInput
from deskmate.imports.cells import is_a_course, says_done
from deskmate.imports.found import Found, check_size
from deskmate.imports.headings import plain
from deskmate.imports.markup import first_link, without_links
from deskmate.imports.records import Cells, Record, add_records
from deskmate.text import fold, shorten

Row = Mapping[str, str]
"""A row's cells, by their headings as `plain` spells them. A heading that the table lacks has ""."""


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
    """For some fields, what each of the app's codes means."""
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
        for name, meanings in self.codes.items():  # A spreadsheet may have saved 5 as 5.0.
            cells[name] = meanings.get(re.sub(r"[.,]0+$", "", fold(cells[name])), cells[name])
        return cells | self.rewrite(row, now)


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
        "repeat": row["repeat"] and _repeat(row["repeat"], due, now),
    }


def _repeat(rule: str, due: str, now: datetime) -> str:
    """Return iCalendar's rule in words. One that cannot be said so stays as it is, to be named in a remark."""
    from icalendar import vRecur

    from deskmate.imports.series import rule_in_words

    with suppress(LookupError, ValueError):
        parts = vRecur.from_ical(re.sub(r"^RRULE:|;TT_SKIP=[^;]*", "", rule[:200]))
        return rule_in_words(parts, date.fromisoformat(due[:10]) if due else now.date(), now) or rule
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
        "title": without_links(re.sub(label, "", row["content"])),
        "link": first_link(row["content"]) or "",
        "notes": "\n".join(filter(None, (row["description"], " ".join(re.findall(label, row["content"]))))),
        "due": row["deadline"] or scheduled,
        "zone": row["timezone"],
        "repeat": repeat,
        "hours": amount and f"{amount} {unit}",
        "level": row["indent"],
    }


TICKTICK = App(
    "TickTick",
    {"list name", "title", "start date", "due date", "repeat"},
    {"title": "title", "due": "due date", "course": "list name", "priority": "priority", "done": "status"}
    | {"notes": "content", "repeat": "repeat", "start": "start date", "parent": "parent id", "id": "task id"},
    _ticktick,
    codes={"priority": {"5": "high", "3": "", "1": "low", "0": ""}, "done": {"0": "", "1": "yes", "2": "yes"}},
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
    codes={"priority": {"1": "high", "2": "high", "3": "", "4": ""}},
    no_tasks={("content", r"\* .*"): "it is a Todoist heading row", ("type", "(?!task$).*"): "it is a Todoist {} row"},
    dates_are_typed=True,
)
APPS = (TICKTICK, OUTLOOK, TRELLO, TODOIST)
"""Notion has no headings of its own. Its relations and spans of days are read in the cells of any table."""


# Exports as JSON.


def read_app_json(content: Any, origin: str, now: datetime) -> Found | None:
    """Return None for JSON of any other shape."""
    if not isinstance(content, dict):
        return None
    if {"cards", "lists"} <= content.keys():
        app, read = "Trello", _trello_board
    elif "todo" in str(content.get("@odata.context")).lower() and "value" in content:
        app, read = "Microsoft To Do", _to_do_list
    else:
        return None
    found = Found(origin, remarks=[f"Read as an export of {app}"])
    try:
        records = [
            Record(where, {name: str(text or "") for name, text in cells.items()})
            for where, cells in read(content, found, now)
        ]
    except InvalidInput:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise InvalidInput(
            f"This JSON is from {app}, but parts of it are missing or changed. Export it again."
        ) from None
    check_size(len(records))
    add_records(found, records, None, now)
    return found


def _trello_board(content: Any, found: Found, now: datetime) -> Iterator[tuple[str, Cells]]:
    """Each card becomes a row of Trello's own table. The items of its checklists are its steps."""
    check_size(len(content["cards"]))
    lists = {each["id"]: each for each in content["lists"]}
    steps: dict[str, list[Any]] = defaultdict(list)
    for checklist in content.get("checklists", ()):
        steps[checklist["idCard"]] += checklist["checkItems"]
    for number, card in enumerate(content["cards"], 1):
        where, its_list = f'card {number} "{shorten(card["name"], 40)}"', lists.get(card.get("idList"), {})
        row = {
            "card id": card["id"],
            "card name": card["name"],
            "card url": card.get("shortUrl"),
            "card description": card.get("desc"),
            "labels": ",".join(label.get("name") or "" for label in card.get("labels", ())),
            "due date": card.get("due"),
            "start date": card.get("start"),
            "due complete": card.get("dueComplete"),
            "list name": its_list.get("name"),
            "board name": content.get("name"),
            "archived": card.get("closed") or its_list.get("closed"),
        }
        try:
            cells = TRELLO.cells({heading: str(value or "") for heading, value in row.items()}, now)
        except InvalidInput as reason:
            found.skip(where, str(reason))
            continue
        yield where, cells | {"id": card["id"]}
        for step in steps[card["id"]]:
            done = cells["done"] or step.get("state")
            own = {"title": step["name"], "due": step.get("due"), "done": done, "key": step.get("id")}
            yield f"a step of {where}", own | {"course": cells["course"], "parent": card["id"]}


def _to_do_list(content: Any, found: Found, now: datetime) -> Iterator[tuple[str, Cells]]:
    check_size(len(content["value"]))
    for number, task in enumerate(content["value"], 1):
        due, is_done = _day(task.get("dueDateTime"), now), task.get("status") == "completed"
        start = _day(task.get("startDateTime"), now)
        yield (
            f"task {number}",
            {
                "title": task["title"],
                "due": due,
                "start": "" if start == due else start,
                "done": "yes" if is_done else "",
                "priority": task.get("importance"),
                "course": next(iter(task.get("categories") or ()), ""),
                "notes": (task.get("body") or {}).get("content", ""),
                "repeat": _rule(task["recurrence"], due, now) if task.get("recurrence") else "",
                "key": task.get("id"),
                "id": str(number),
            },
        )
        for step in task.get("checklistItems") or ():
            done = "yes" if is_done or step.get("isChecked") else ""
            yield f"a step of task {number}", {"title": step["displayName"], "done": done, "parent": str(number)}


def _day(value: Any, now: datetime) -> str:
    """To Do knows only whole days. It gives one as its midnight, which it has often turned into UTC."""
    if not value:
        return ""
    moment = datetime.fromisoformat(value["dateTime"][:19])
    if value.get("timeZone", "UTC") == "UTC" and (moment.hour or moment.minute):
        moment = moment.replace(tzinfo=UTC).astimezone(now.tzinfo) + timedelta(hours=12)
    return str(moment.date())


def _rule(recurrence: Any, due: str, now: datetime) -> str:
    pattern, span = recurrence["pattern"], recurrence.get("range") or {}
    rule = f"FREQ={pattern['type'].removeprefix('absolute').upper()};INTERVAL={pattern.get('interval', 1)}"
    if pattern["type"] == "weekly" and pattern.get("daysOfWeek"):
        rule += f";BYDAY={','.join(day[:2].upper() for day in pattern['daysOfWeek'])}"
    if span.get("type") == "endDate":
        rule += f";UNTIL={span['endDate'].replace('-', '')}"
    elif span.get("type") == "numbered":
        rule += f";COUNT={span['numberOfOccurrences']}"
    return _repeat(rule, due, now)
