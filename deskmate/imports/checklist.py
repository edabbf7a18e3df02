"""Reads Markdown checklists, plain or with the signs of Obsidian's plugins."""

import re
from datetime import datetime
from itertools import islice
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.imports.found import LOOK_BACK_DAYS, Found, check_size
from deskmate.imports.markup import first_link, lines_of, plain
from deskmate.language.quick_add import Reading, read_quick_add
from deskmate.tasks.task import MAX_BATCH
from deskmate.text import count, first, shorten

ITEM = re.compile(r"^[ \t>\xa0]*(?:[-*+]|\d+[.)])[ \t\xa0]+\[(.?)\][ \t\xa0]+(.*)", re.M)

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)]) +\S")
_OTHER_DATE = re.compile(r"[⏳⌛] ?[\d./-]{1,10}|scheduled:: ?[\d./-]{1,10}")
_PLUGIN_DATE = re.compile(
    r"(?:\(@|@\{|@due\(|(?<!\S)(?:@|due:))(?P<day>\d{4}-\d\d-\d\d(?: \d\d?:\d\d)?)[)}]?"
    r"(?: @@\{(?P<time>[\d: apm]{4,8})\})?"
)
"""A deadline as Obsidian's Reminder and Kanban plugins, TaskPaper and todo.txt write it."""
_DUE = "📅📆🗓"
_PRIORITIES = {"🔺": "high", "⏫": "high", "🔼": "normal", "🔽": "low", "⏬": "low"}
_FIELD = re.compile(
    rf"(?P<sign>[{_DUE}⏳⌛🛫➕✅❌])\s*(?P<day>\d[\d./-]+\d(?: \d\d?:\d\d)?|[A-Za-z\d][A-Za-z\d ,:]*)"
    rf"|(?P<priority>[{''.join(_PRIORITIES)}])"
    r"|🔁\s*(?P<repeat>[a-zA-Z0-9, ]+)|[🏁🆔⛔]\s*[\w,-]+|(?<!\S)#task(?!\S)"
    r"|[\[(](?P<name>\w+)::\s*+(?P<value>[^\])]{0,200})[\])]"
    r"|(?<!\S)(?P<bare>due|start):: ?(?P<date>\d{4}-\d\d-\d\d)(?!\S)"
)


def read_checklist(text: str, origin: str, now: datetime) -> Found:
    """Read every checkbox outside a code block."""
    check_size(sum(1 for _ in islice(ITEM.finditer(text), MAX_BATCH + 1)))
    found, bullets = Found(origin), []
    for number, line, in_code in lines_of(text):
        where = f"line {number}"
        if not (item := ITEM.match(line[:2_000])):
            if _BULLET.match(line) and not in_code:
                bullets.append(str(number))
        elif in_code:
            found.skip(where, "it is in a code block")
        elif item[1] == "-":
            found.skip(where, "it is cancelled")
        else:
            _read_item(found, where, item[2].replace("\ufe0f", ""), item[1] in ("x", "X"), now)
    if bullets:
        lines = ", ".join(first(bullets, 10))
        found.remarks.append(f"Passed over {count(len(bullets), 'list item')} with no checkbox, at line {lines}")
    return found


def _read_item(found: Found, where: str, text: str, is_done: bool, now: datetime) -> None:
    readable = plain(text)
    marked = _marked_fields(readable)
    title = " ".join(_PLUGIN_DATE.sub("", _FIELD.sub("", readable)).split())
    reading = _with_typed_fields(title, marked, now)
    if "due" not in marked | reading.words and (other := _OTHER_DATE.search(readable)):
        found.remark(where, f'no deadline: "{other[0]}" is a day to work on it. Mark a deadline with 📅')
    found.remarks += [shorten(f"{where.capitalize()}: {remark}", 250) for remark in reading.remarks]
    words = {"link": first_link(text)} | reading.words | {"done": is_done or None}
    line = " ".join(_FIELD.sub("", text).split())
    said = str(marked.get("due")) if marked.keys() & {"due", "repeat"} else line
    start_said = marked.get("start", said if words.get("start") else "")
    found.add(where, words, now, said=said, start_said=start_said, line=line)


def _with_typed_fields(title: str, marked: dict[str, Any], now: datetime) -> Reading:
    """Add what the words of a line say. Beside a marked deadline, they are all its title."""
    if "due" in marked:
        return Reading({"title": title} | marked, [])
    try:
        # No course is guessed from a title, since the course helps to match a task when the list is imported again.
        reading = read_quick_add(title, now, LOOK_BACK_DAYS, known={*marked, "course"})
    except InvalidInput as error:
        return Reading({"title": title} | marked, [f"the whole line is the title, and no date is taken. {error}"])
    return Reading(reading.words | marked, reading.remarks)


def _marked_fields(text: str) -> dict[str, Any]:
    """Return the fields that have a sign, or stand in brackets as in "[due:: 2027-03-15]"."""
    words: dict[str, Any] = {}
    if plugin := _PLUGIN_DATE.search(text):
        words["due"] = f"{plugin['day']} {plugin['time'] or ''}".strip()
    for field in _FIELD.finditer(text):
        if field["sign"] and field["sign"] in _DUE:
            words["due"] = field["day"]
        elif field["sign"] == "🛫" or field["name"] == "start":
            words["start"] = field["day"] or field["value"]
        elif field["bare"]:
            words[field["bare"]] = field["date"]
        elif field["priority"]:
            words["priority"] = _PRIORITIES[field["priority"]]
        elif field["repeat"]:
            words["repeat"] = field["repeat"].strip().removesuffix(" when done")
        elif field["name"] in ("due", "repeat", "course", "hours", "place", "link", "weight", "mark"):
            words[field["name"]] = field["value"]
    return words
