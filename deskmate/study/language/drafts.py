"""Turns what a person or a model wrote about a task into checked fields."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.study.language.clock import is_only_a_time
from deskmate.study.language.deadlines import parse_deadline
from deskmate.study.language.durations import parse_hours
from deskmate.study.language.marks import parse_mark, parse_weight
from deskmate.study.language.repeats import parse_repeat
from deskmate.study.task import (
    MAX_COURSE,
    MAX_LINK,
    MAX_NOTES,
    MAX_PLACE,
    MAX_TITLE,
    Fields,
    Task,
    due_day,
    due_from_json,
    due_to_json,
)
from deskmate.text import fold, one_line, printable, shorten

_CLEARS = ("none", "null", "no deadline", "never")
_LIMITS = {"title": MAX_TITLE, "course": MAX_COURSE, "notes": MAX_NOTES, "place": MAX_PLACE, "link": MAX_LINK}


def new_task(words: Mapping[str, Any], now: datetime) -> Fields:
    """Return the fields of a new task."""
    if not str(words.get("title") or "").strip():
        raise InvalidInput('A task needs a title. Give a short one, such as "Biology homework".')
    fields = edits({**words, "exam": words.get("exam") or None}, now)
    return {name: value for name, value in fields.items() if value is not None}


def edits(words: Mapping[str, Any], now: datetime, task: Task | None = None) -> Fields:
    """Return the fields that `words` sets. An empty value is left alone, and "none" clears one."""
    given = {name: value for name, value in words.items() if value is not None and str(value).strip()}
    if task and task.due and "due" in given and is_only_a_time(fold(given["due"])):
        given["due"] = f"{due_day(task.due)} at {given['due'].removeprefix('at ')}"
    fields = {name: _field(name, value, now) for name, value in given.items()}
    if (is_exam := fields.pop("exam", None)) is not None:
        fields["kind"] = "exam" if is_exam else "task"
    if fields.get("repeat"):
        rule = parse_repeat(fields["repeat"], now)
        due = due_from_json(fields.get("due"), now.tzinfo) or (task and task.due_in_its_zone) or rule.first(now.date())
        fields |= {"repeat": str(rule.anchored(due)), "due": due_to_json(due)}
    if fields.get("due") and fields.get("repeat", task and task.repeat):
        has_time = isinstance(due_from_json(fields["due"], None), datetime)
        keeps_its_deadline = task and task.zone and "due" not in given
        if has_time and not keeps_its_deadline:
            fields["zone"] = getattr(now.tzinfo, "key", None)
    return fields


def successor(task: Task, now: datetime) -> Fields | None:
    """Return the task that follows a repeating one, if any does."""
    following = task.repeat and parse_repeat(task.repeat, now).after(task.due_in_its_zone or now.date())
    if not following:
        return None
    due, rule = following
    return task.fields() | {"due": due_to_json(due), "repeat": str(rule), "log": [], "source": None}


def _field(name: str, value: Any, now: datetime) -> Any:
    if name != "title" and isinstance(value, str) and fold(value) in _CLEARS:
        return None
    if name == "hours":
        return parse_hours(value) or None
    if name == "mark":
        return parse_mark(value)
    if name == "weight":
        return parse_weight(value)
    if name == "link" and not re.fullmatch(r"https?://\S+", value.strip(), re.I):
        raise InvalidInput(f'"{shorten(value, 60)}" is not a link. Give an address that starts with https://.')
    if name in ("due", "start"):
        return due_to_json(parse_deadline(value, now))
    if name not in _LIMITS:
        return value
    text = printable(value.strip()) if name == "notes" else one_line(value)
    if len(text) > _LIMITS[name]:
        raise InvalidInput(f"The {name} has {len(text):,} characters. Shorten it to {_LIMITS[name]:,}.")
    return text
