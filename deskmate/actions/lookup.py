"""Finds the tasks that a call means, for the task tools and the commands."""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

from deskmate.desk import Desk
from deskmate.desk.task_changes import TaskEdit
from deskmate.errors import BadArgument, InvalidInput
from deskmate.study.language import similar
from deskmate.study.language.deadlines import add_months, parse_deadline
from deskmate.study.task import Task, due_instant
from deskmate.text import count, first, fold, one_line, shorten

PAGE = 50
MAX_CANDIDATES = 8

_ID = re.compile(r"(?:task #|#)?([0-9]{1,18})|#([0-9]{1,18}) .*")
_EVERY = re.compile(r"(?:every|each|all)\b(?: of)?(?: my| the)?(?: open)? ?(.*?)(?: ?tasks?)?|\*|everything")


def find_tasks(desk: Desk, names: Sequence[str], *, done: bool = False, any_state: bool = False) -> list[Task]:
    """Return the tasks that ids or titles name. A title is looked for among open tasks first, unless `done`.

    With `any_state`, "every quiz" takes in the finished ones.
    """
    wanted = [fold(str(name)) for name in names]
    if not wanted or not all(wanted):
        raise BadArgument("No task was named. Give its id or title.")
    for name in wanted:
        desk.means(name)
    ids = {name: int(match[1] or match[2]) for name in wanted if (match := _ID.fullmatch(name))} | desk.once.titles
    by_id = desk.client.by_id(ids[name] for name in wanted if name in ids)
    found: dict[int, Task] = {}
    for name in wanted:
        tasks = [by_id[ids[name]]] if ids.get(name) in by_id else _by_title(desk, name, done, any_state)
        desk.means(name, (f"#{task.id}" for task in tasks))
        found |= {task.id: task for task in tasks}
    return list(found.values())


def _by_title(desk: Desk, name: str, done: bool, any_state: bool) -> list[Task]:
    every = _EVERY.fullmatch(name)
    phrase = (every[1] or "") if every else name
    stems = (re.sub(r"(?<=\w\w)(z?es|s)$", "", word) for word in similar.words(phrase))
    candidates = desk.client.all(q=" ".join(stems)[:500])
    preferred = [task for task in candidates if task.done == done]
    exact = [task for task in candidates if fold(task.title) == name]
    number = re.fullmatch(r"(?:task |#)?([0-9]{1,18})", name)
    if number and not exact:
        if numbered := list(desk.client.by_id([int(number[1])]).values()):
            return numbered
        raise InvalidInput(f"There is no task #{number[1]}. List the tasks to see their ids.")
    pool = candidates if any_state else preferred
    if every and not exact and (bulk := [task for task in pool if similar.has_words(_full_name(task), phrase)]):
        return bulk
    matches = (
        [task for task in exact if task.done == done]
        or exact
        or [task for task in preferred if similar.covers(task.title, name)]
        or [task for task in preferred if similar.covers(_full_name(task), name)]
        or [task for task in candidates if similar.covers(_full_name(task), name)]
    )
    if len(matches) == 1:
        desk.once.titles[name] = matches[0].id
        return matches
    quoted = f'"{shorten(name, 60)}"'
    if matches:
        raise _unsure(desk, name, f"{quoted} matches {len(matches)} tasks. Ask the user which, and use its id", matches)
    close = [task for task in desk.client.page(1_000, status="open")[0] if similar.alike(task.title, name)]
    raise _unsure(desk, name, f"No task matches {quoted}. {'The closest' if close else 'List the tasks'}", close)


def _full_name(task: Task) -> str:
    return f"{task.title} {task.course or ''}"


def _unsure(desk: Desk, name: str, problem: str, candidates: list[Task]) -> InvalidInput:
    desk.means(name, (f"#{task.id}" for task in candidates))
    listed = "; ".join(first([str(task) for task in candidates], MAX_CANDIDATES))
    return InvalidInput(f"{problem}: {listed}" if candidates else f"{problem} to see their titles.")


def filters(desk: Desk, due_by: str = "", course: str = "", search: str = "", status: str = "open") -> dict[str, Any]:
    """Return the server's filters for a listing."""
    now, words = desk.now, fold(due_by)
    sunday = now.date() + timedelta(6 - now.weekday())
    periods = {"this week": sunday, "next week": sunday + timedelta(7), "this month": add_months(now.date(), 0, 31)}
    periods["overdue"] = now.date() - timedelta(1)
    try:
        last = periods.get(words) or (parse_deadline(due_by, now) if words else None)
    except InvalidInput as error:
        raise BadArgument(str(error)) from None
    if last and not isinstance(last, datetime):
        last = datetime.combine(last, time(23, 59, 59), now.tzinfo)
    return {
        "status": status,
        "course": one_line(course) or None,
        "q": one_line(search) or None,
        "due_by": last and last.isoformat(),
    }


def task_page(desk: Desk, wanted: dict[str, Any], page: int) -> tuple[list[Task], int]:
    """Return one page of tasks in order of deadline, and how many match in all."""
    if not 1 <= page <= 10**6:
        raise BadArgument("Pages are counted from 1. Ask for page 1.")
    tasks, total = desk.client.page(PAGE, (page - 1) * PAGE, **wanted)
    return in_order(desk, tasks), total


def in_order(desk: Desk, tasks: list[Task]) -> list[Task]:
    """Sort by deadline in the user's zone, where a whole day ends at midnight."""
    return sorted(
        tasks, key=lambda task: due_instant(task.due, desk.now.tzinfo).timestamp() if task.due else float("inf")
    )


def show_page(desk: Desk, wanted: dict[str, Any], page: int) -> str:
    """Return one page of tasks for the model."""
    tasks, total = task_page(desk, wanted, page)
    lines = [
        f"{task}{' · done' if task.done else ' · overdue' if task.is_overdue(desk.now) else ''}"
        + (f" · notes: {shorten(task.notes, 80 if total > 3 else 2_000)}" if task.notes else "")
        for task in tasks
    ]
    if page * PAGE < total:
        return "\n".join(
            [f"{count(total, 'task')}:", *lines, f"[Cut short. Call again with page={page + 1} for more.]"]
        )
    hours = sum(max(0, (task.hours or 0) - task.spent_hours) for task in tasks if not task.done)
    left = f", {round(hours, 2):g} h of work left" if hours and page == 1 else ""
    return "\n".join([f"{count(total, 'task')}{left}{':' if lines else '.'}", *lines])


def duplicates_of(desk: Desk, edits: Sequence[TaskEdit]) -> list[str]:
    """Return a warning for each task to be added that looks like one that is stored."""
    if desk.client.is_bare or not any(edit.fields.get("due") for edit in edits):
        return []
    return similar.likely_duplicates((edit.expected(desk.now.tzinfo) for edit in edits), desk.client.all())
