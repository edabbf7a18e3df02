"""Reads the JSON of a Trello board, and of a Microsoft To Do list as its API gives it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.imports.apps import TRELLO, Cells, rule_in_words
from deskmate.imports.found import Found, check_size
from deskmate.imports.records import Record, add_records
from deskmate.text import shorten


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


def _trello_board(board: Any, found: Found, now: datetime) -> Iterator[tuple[str, Cells]]:
    """Each card becomes a row of Trello's own table. The items of its checklists are its steps."""
    check_size(len(board["cards"]))
    lists = {each["id"]: each for each in board["lists"]}
    steps = defaultdict(list)
    for checklist in board.get("checklists", ()):
        steps[checklist["idCard"]] += checklist["checkItems"]
    for number, card in enumerate(board["cards"], 1):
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
            "board name": board.get("name"),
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
                "notes": (task.get("body") or {}).get("content"),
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
    return rule_in_words(rule, due, now)
