"""Reads Markdown checklists, plain or with the signs of Obsidian's Tasks plugin."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.study.formats.found import LOOK_BACK_DAYS, Found, check_size
from deskmate.study.language.quick_add import split_quick_add
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.task import MAX_BATCH

ITEM = re.compile(r"^[ \t>\xa0]*(?:[-*+]|\d+[.)])[ \t\xa0]+\[(.?)\][ \t\xa0]+(.*)", re.M)

_DUE = "📅📆🗓"
_PRIORITIES = {"🔺": "high", "⏫": "high", "🔼": "normal", "🔽": "low", "⏬": "low"}
_FIELD = re.compile(
    rf"(?P<sign>[{_DUE}⏳⌛🛫➕✅❌])\s*(?P<day>\d[\d./-]+\d(?: \d\d?:\d\d)?|[A-Za-z\d][A-Za-z\d ,:]*)"
    rf"|(?P<priority>[{''.join(_PRIORITIES)}])"
    r"|🔁\s*(?P<repeat>[a-zA-Z0-9, ]+)|[🏁🆔⛔]\s*[\w,-]+|(?<!\S)#task(?!\S)"
    r"|[\[(](?P<name>\w+)::\s*+(?P<value>[^\])]{0,200})[\])]"
)


def read_checklist(text: str, origin: str, now: datetime) -> Found:
    """Read every checkbox outside a code block."""
    check_size(sum(1 for _ in islice(ITEM.finditer(text), MAX_BATCH + 1)))
    found, in_code = Found(origin), False
    for number, line in enumerate(text.splitlines(), 1):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and (item := ITEM.match(line[:2_000])):
            where = f"line {number}"
            if item[1] == "-":
                found.skip(where, "it is cancelled")
                continue
            words = _words(item[2].replace("\ufe0f", ""), now)
            words["done"] = item[1] in ("x", "X") or None
            try:
                words["repeat"] = words.get("repeat") and str(parse_repeat(words["repeat"], now))
            except InvalidInput:
                found.remarks.append(
                    f'Line {number} is taken once: "{words.pop("repeat")}" is not a repeat that Deskmate knows'
                )
            said = words.pop("said", None)
            start_said = words.pop("start_said", said if words.get("start") else "")
            found.add(where, words, now, said=said or str(words.get("due")), start_said=start_said)
    return found


def _words(text: str, now: datetime) -> dict[str, Any]:
    words: dict[str, Any] = {}
    for field in _FIELD.finditer(text):
        if field["sign"] and field["sign"] in _DUE:
            words["due"] = field["day"]
        elif field["sign"] == "🛫" or field["name"] == "start":
            words["start"] = words["start_said"] = field["day"] or field["value"]
        elif field["priority"]:
            words["priority"] = _PRIORITIES[field["priority"]]
        elif field["repeat"]:
            words["repeat"] = field["repeat"].strip().removesuffix(" when done")
        elif field["name"] in ("due", "repeat", "course", "hours", "place", "link", "weight", "mark"):
            words[field["name"]] = field["value"]
    title = " ".join(_FIELD.sub("", text).split())
    if not words.keys() & {"due", "repeat"}:
        with suppress(InvalidInput):  # Then the words stay in the title, where the user sees them.
            return split_quick_add(title, now, LOOK_BACK_DAYS) | words | {"said": title}
    return {"title": title} | words
