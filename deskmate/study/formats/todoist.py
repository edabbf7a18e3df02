"""The ways in which Todoist's CSV differs from a plain table. A row is its cells by lower-case heading."""

import re
from collections.abc import Iterable, Mapping

from deskmate.text import fold

_REPEATS = re.compile(r"every|ev!? |(?:dai|week|month|quarter|year)ly\b|after \d")
_LABEL = re.compile(r"(?<!\S)@[\w-]+")


def is_todoist(headings: Iterable[str]) -> bool:
    """Whether a table is Todoist's."""
    return {"type", "content"} <= set(headings)


def not_a_task(row: Mapping[str, str]) -> str:
    """Return why a row is no task, or ""."""
    kind = "heading" if row.get("content", "").startswith("* ") else fold(row.get("type", ""))
    return "" if kind == "task" else f"it is a Todoist {kind or 'blank'} row"


def task_cells(row: Mapping[str, str]) -> dict[str, str]:
    """Return a task's fields as a plain table would have them."""
    content, scheduled = row.get("content", ""), row.get("date", "")
    repeat = ""
    if _REPEATS.match(fold(scheduled)):
        repeat, scheduled = re.sub(r"^ev(?:ery)?!? ", "every ", scheduled, flags=re.I), ""
    amount, unit = row.get("duration", ""), fold(row.get("duration unit", "")) or "minute"
    if unit == "day" and amount.isdecimal() and len(amount) < 10:
        amount, unit = str(int(amount) * 24), "hour"
    return {
        "title": _LABEL.sub("", content),
        "notes": "\n".join(filter(None, (row.get("description"), " ".join(_LABEL.findall(content))))),
        "due": row.get("deadline") or scheduled,
        "zone": row.get("timezone", ""),
        "repeat": repeat,
        "hours": amount and f"{amount} {unit}",
        "priority": "high" if row.get("priority") in ("1", "2") else "",
    }
