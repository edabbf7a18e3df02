"""Turns what a person or a model wrote about a task into checked fields."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.language.amounts import parse_count, parse_mark, parse_points, parse_worth
from deskmate.language.deadlines import end_after, is_only_a_time, parse_deadline, parse_repeat, parse_when
from deskmate.language.lengths import parse_hours, parse_shift
from deskmate.tasks.task import (
    MAX_COURSE,
    MAX_LINK,
    MAX_NOTES,
    MAX_PLACE,
    MAX_TITLE,
    OF_THE_GRADE,
    Due,
    Fields,
    Task,
    due_day,
    due_from_json,
    due_instant,
    due_to_json,
    show_due,
    start_instant,
)
from deskmate.text import fold, one_line, printable, shorten

_CLEARS = ("none", "null", "no deadline", "never")
_LIMITS = {"title": MAX_TITLE, "course": MAX_COURSE, "notes": MAX_NOTES, "place": MAX_PLACE, "link": MAX_LINK}


def new_task(words: Mapping[str, Any], now: datetime, any_hours: bool = False) -> Fields:
    """Return the fields of a new task. With `any_hours`, the upper limit on hours is left to the server."""
    if not str(words.get("title") or "").strip():
        raise InvalidInput('A task needs a title. Give a short one, such as "Biology homework".')
    fields = edits(
        {**words, "exam": words.get("exam") or None, "bonus": words.get("bonus") or None}, now, any_hours=any_hours
    )
    if fields.get("repeat") and fields.get("mark") is not None:
        raise InvalidInput("A mark is for one task, not for a series. Add the task, and then give it its mark.")
    return {name: value for name, value in fields.items() if value is not None}


def edits(
    words: Mapping[str, Any], now: datetime, task: Task | None = None, any_hours: bool = False, sharing: int = 1
) -> Fields:
    """Return the fields that `words` sets. An empty value is left alone, and "none" clears one.

    `sharing` is how many tasks get these words, and so share a weight that is for them "together".
    """
    given = {name: value for name, value in words.items() if value is not None and str(value).strip()}
    own_readers = ("due", "start", "mark", *OF_THE_GRADE)
    fields = {name: _field(name, value, now, any_hours) for name, value in given.items() if name not in own_readers}
    fields |= _grading(given, task, sharing)
    if "due" in given:
        fields = _deadline(given["due"], now, task) | fields
    if "start" in given:
        fields["start"] = due_to_json(_start(given["start"], now, task))
    if (is_exam := fields.pop("exam", None)) is not None:
        fields["kind"] = "exam" if is_exam else "task"
        if not is_exam and (fields.get("ends") or (task and task.ends)):
            fields["ends"] = None
    if fields.get("repeat"):
        rule = parse_repeat(fields["repeat"], now)
        opens = due_day(due_from_json(fields.get("start"), now.tzinfo) or now)
        due = due_from_json(fields.get("due"), now.tzinfo) or (task and task.due_in_its_zone) or rule.first(opens)
        if not (task or fields.get("due")) and rule.leaves_out(due_day(due)):
            due, rule = rule.after(due) or (due, rule)
        fields |= {"repeat": str(rule.anchored(due)), "due": due_to_json(due)}
    if fields.get("due") and fields.get("repeat", task and task.repeat):
        has_time = isinstance(due_from_json(fields["due"], None), datetime)
        keeps_its_deadline = task and task.zone and "due" not in given
        if has_time and not keeps_its_deadline:
            fields["zone"] = getattr(now.tzinfo, "key", None)
    if fields.keys() & {"due", "start"}:
        _check_order(Task.from_json((task.fields() if task else {"title": ""}) | fields, now.tzinfo), task, now)
    return fields


def _grading(given: Mapping[str, Any], task: Task | None, sharing: int) -> Fields:
    """Return the fields that say what a task counts for, and what it got."""
    cleared = {name for name, value in given.items() if fold(str(value)) in _CLEARS}
    fields: Fields = dict.fromkeys(cleared & {"mark", *OF_THE_GRADE})
    if "weight" in given.keys() - cleared:
        repeats = "repeat" in given.keys() - cleared or bool(task and task.repeat)
        is_one_deadline = bool(given.get("due") or (task and task.due)) and not repeats
        fields |= _worth(str(given["weight"]), task, sharing, is_one_deadline)
    for name in (given.keys() - cleared) & {"points", "drop_lowest", "item_count"}:
        fields[name] = parse_points(given[name]) if name == "points" else parse_count(given[name], name == "item_count")
    if "bonus" in given:
        fields["bonus"] = given["bonus"] is True
    if fields.get("item_count") and fields.get("drop_lowest", task and task.drop_lowest) is None:
        fields["drop_lowest"] = 0
    if sharing > 1 and (fields.get("drop_lowest") or fields.get("item_count")):
        raise InvalidInput(
            "Only a category drops the lowest, or has items. Add one with the weight, and make it those tasks' parent.",
            for_model="set_grading does that in one call.",
        )
    if "mark" in given.keys() - cleared:
        fields["mark"] = parse_mark(given["mark"], replace(task or Task(0, ""), **fields).out_of)
    return fields


def _worth(text: str, task: Task | None, sharing: int, is_one_deadline: bool) -> Fields:
    """A weight "together" is split among several tasks. On one, it is for its times or items to share."""
    worth = parse_worth(text)
    is_shared = worth.pop("together", False)
    if is_shared and sharing > 1:
        worth |= {name: round(worth[name] / sharing, 6) for name in worth.keys() & {"weight", "points"}}
    elif is_shared and not is_one_deadline:
        worth.setdefault("drop_lowest", (task and task.drop_lowest) or 0)
    elif "drop_lowest" not in worth and task and task.repeat and "each" in fold(text):
        worth |= {"drop_lowest": None, "item_count": None}
    if task and task.weight is not None and "points" in worth:  # "50 points" takes the place of "20%".
        worth.setdefault("weight", None)
    return worth


def with_mark_in(category: Task | None, words: Mapping[str, Any], task: Task | None = None) -> Mapping[str, Any]:
    """An item with no points of its own is out of its share of its category's, so there a bare mark may be points."""
    mark = str(words.get("mark") or "").strip()
    has_its_own = (task and task.points) or words.get("points") or words.get("weight")
    if not (category and category.points and category.drop_lowest is not None) or category.weight or has_its_own:
        return words
    if not re.fullmatch(r"[\d.,]{1,12}( ?(points?|pts))?", mark):
        return words
    counting = (category.item_count or 0) - category.drop_lowest
    if counting <= 0:
        raise InvalidInput(f'The mark {mark} could be a percentage or points. Write it like "85%" or "17/20".')
    return {**words, "mark": f"{parse_mark(mark, category.points / counting)}%"}


def notes_with(notes: str | None, addition: str) -> Fields:
    """Return the notes with one more line. The line that they end with already is not added again."""
    line = printable(addition)
    lines = [notes] if f"\n{notes or ''}".endswith(f"\n{line}") else [notes, line]
    return {"notes": _within_its_limit("notes", "\n".join(filter(None, lines)))}


def successor(task: Task, now: datetime, *, keeps_passed: bool = False) -> tuple[Fields | None, int]:
    """Return the next task of a repeat, if there is one, and how many times were left out as they had passed."""
    if not task.repeat:
        return None, 0
    following, skipped = parse_repeat(task.repeat, now).after(task.due_in_its_zone or now.date()), 0
    while following and not keeps_passed and due_instant(following[0], now.tzinfo) <= now:
        following, skipped = following[1].after(following[0]), skipped + 1
    if not following:
        return None, skipped
    due, rule = following
    return task.moved_to(due, now.tzinfo).fields() | {"repeat": str(rule), "source": None}, skipped


def _deadline(text: str, now: datetime, task: Task | None) -> Fields:
    """Return the deadline, with the slot that it sets, moves or clears."""
    due: Due | None = None
    ends = None
    if task and (shift := parse_shift(text)):
        due = shift.applied_to(_to_shift(task, task.due, "deadline"))
    elif fold(text) not in _CLEARS:
        old = task.due if task else None
        if old and is_only_a_time(text, now):
            text = f"{due_day(old)} at {text.removeprefix('at ')}"
        due, ends = parse_when(text, now, day=old)
        keeps_its_time = task and (task.kind == "exam" or task.repeat)
        if keeps_its_time and isinstance(old, datetime) and not isinstance(due, datetime):
            due = datetime.combine(due, old.timetz())
    if ends:
        return {"due": due_to_json(due), "ends": due_to_json(ends), "kind": "exam"}
    if task and task.slot and isinstance(due, datetime):
        ends = end_after(due, task.slot[1] - task.slot[0])
    return {"due": due_to_json(due)} | ({"ends": due_to_json(ends)} if task and task.ends else {})


def _start(text: str, now: datetime, task: Task | None) -> Due | None:
    if task and (shift := parse_shift(text)):
        return shift.applied_to(_to_shift(task, task.start, "start"))
    return None if fold(text) in _CLEARS else parse_deadline(text, now)


def _to_shift(task: Task, due: Due | None, name: str) -> Due:
    if due is None:
        raise InvalidInput(f'{task.label} has no {name} to move. Give it a day, such as "friday" or "in 2 weeks".')
    return due


def _check_order(after: Task, before: Task | None, now: datetime) -> None:
    if after.start and after.due and start_instant(after.start, now.tzinfo) >= due_instant(after.due, now.tzinfo):
        whose = f" of {before.label}" if before else ""
        raise InvalidInput(
            f"The start{whose}, {show_due(after.start)}, is not before the deadline, {show_due(after.due)}. "
            "Give an earlier start or a later deadline."
        )


def _field(name: str, value: Any, now: datetime, any_hours: bool) -> Any:
    if name != "title" and isinstance(value, str) and fold(value) in _CLEARS:
        return None
    if name == "hours":
        return parse_hours(value, any_size=any_hours) or None
    if name == "link" and not re.fullmatch(r"https?://\S+", value.strip(), re.I):
        raise InvalidInput(f'"{shorten(value, 60)}" is not a link. Give an address that starts with https://.')
    if name not in _LIMITS:
        return value
    return _within_its_limit(name, printable(value.strip()) if name == "notes" else one_line(value))


def _within_its_limit(name: str, text: str) -> str:
    if len(text) > _LIMITS[name]:
        raise InvalidInput(f"The {name} has {len(text):,} characters. Shorten it to {_LIMITS[name]:,}.")
    return text
