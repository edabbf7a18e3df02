"""The screen Tasks: a list to search and filter, an editor for one task or many, and a pass over missing estimates."""

import math
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.language.amounts import parse_worth
from deskmate.planning.exceptions import how_it_stands, update
from deskmate.planning.schedule import current_plan
from deskmate.tasks import editing, lookup
from deskmate.tasks.changes import change_tasks
from deskmate.tasks.courses import all_courses, course_names
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import OF_THE_GRADE, Task
from deskmate.text import first, fold
from deskmate.tools import add_study_task, complete_tasks, delete_tasks, log_time, update_tasks
from deskmate.web.page import Page, ThePage

MAX_ESTIMATES = 500

_CLEARABLE = ("hours", "due", "start", "course", "notes", "repeat", "parent", "place", "weight", "mark", "link")
_SEEN = re.compile(r"([0-9]{1,9}):([0-9]{1,9})")

router = APIRouter()


@router.get("/tasks")
def screen(page: ThePage) -> Response:
    """Show a page of tasks, and the editor of the one that is open."""
    filters = {
        "q": page.text("q"),
        "course": page.text("course"),
        "status": _one_of(page.text("status"), "done", "all"),
        "due": _one_of(page.text("due"), "overdue", "this week"),
    }
    wanted = lookup.Wanted(filters["q"], filters["course"], "all", filters["due"])

    def gather(desk: Desk) -> dict[str, Any]:
        matching = [task for task in lookup.matching_tasks(desk, wanted)[0] if _is_shown(task, filters["status"], desk)]
        rows, nested = _with_steps_under_their_task(matching)
        size = max(len(rows), lookup.PAGE) if page.text("page") == "all" else lookup.PAGE
        pages = math.ceil(len(rows) / size)
        number = max(1, min(_number(page.text("page")), pages))
        tasks = rows[(number - 1) * size : number * size]
        found = desk.client.by_id([_number(page.text("open"))]).values()
        opened = next(map(course_names(desk).on, found), None)
        if opened and all(task.id != opened.id for task in tasks):
            tasks = [opened, *tasks]
        parents = desk.client.by_id(task.parent for task in tasks if task.parent).values()

        def address(**changes: object) -> str:
            query = filters | {"page": "all" if size > lookup.PAGE else number if number > 1 else ""} | changes
            return f"./tasks?{urlencode({name: value for name, value in query.items() if value})}".rstrip("?")

        return {
            "tasks": tasks,
            "total": len(rows),
            "nested": nested,
            "number": number,
            "pages": pages,
            "opened": opened,
            "is_missing": bool(page.text("open")) and not opened,
            "is_empty": not tasks and not desk.client.page(1)[1],
            "steps": lookup.steps_for_rows(desk, tasks),
            "categories": {parent.id: parent for parent in parents if parent.is_category},
            "courses": [course.name for course in all_courses(desk)],
            "filters": filters,
            "address": address,
        }

    return page.show("tasks.html", gather)


@router.post("/tasks/change")
def change(page: ThePage) -> Response:
    """Edit, finish, reopen or delete tasks, unless one has changed since the form was drawn."""
    versions, verb = versions_in(page.texts("task")), page.text("do") or "edit"
    ids = [str(number) for number in versions]
    if not ids or verb not in ("edit", "done", "reopen", "delete"):
        raise InvalidInput("Select some tasks, and then choose what to do with them.")

    def work(desk: Desk) -> str:
        tasks = editing.unchanged_since(desk, versions)
        if verb == "delete":
            return delete_tasks(ids, page.text("which"))
        told = []
        if verb != "done" or page.form.keys() - {"once", "task", "do", "which"}:  # What was typed is saved first.
            worth = _whole_worth(page.text("worth"), tasks[0]) if "worth" in page.form else {}
            words = _changed_fields(page) | worth
            told.append(update(desk, ids, words, reopen=verb == "reopen", which=page.text("which")))
        if verb == "done":
            told.append(complete_tasks(ids))
        return "\n".join(told)

    return page.change(f"{verb} {' '.join(first(ids, 8))}", work)


@router.post("/tasks/step")
def add_step(page: ThePage) -> Response:
    """Add a step to a task."""
    title, hours, parent = page.text("title"), page.text("hours"), page.text("parent")
    return page.change(f"add {title}", lambda _: add_study_task(title, hours, parent=parent))


@router.post("/tasks/spent")
def spent(page: ThePage) -> Response:
    """Log time on a task."""
    task, time, day = page.text("task"), page.text("time"), page.text("day")
    return page.change(f"spent {task} {time}", lambda _: log_time(task, time, day))


@router.post("/tasks/left")
def left(page: ThePage) -> Response:
    """Say how much work a task still needs."""
    task, hours = page.text("task"), page.text("left")
    return page.change(f"edit {task}: {hours} left", lambda _: update_tasks([task], left=hours))


@router.get("/tasks/estimates")
def estimates(page: ThePage) -> Response:
    """Show the tasks whose hours the plan assumes, or cannot count."""

    def gather(desk: Desk) -> dict[str, Any]:
        plan = current_plan(desk, 1)
        return {"tasks": plan.unestimated, "overdue": len(plan.overdue), "most": MAX_ESTIMATES}

    return page.show("estimates.html", gather)


@router.post("/tasks/estimates")
def estimate(page: ThePage) -> Response:
    """Save the estimates that were filled in, all or none."""
    given = {seen: hours for seen, hours in zip(page.texts("task"), page.texts("hours"), strict=False) if hours}
    if not given:
        raise InvalidInput('No estimate was filled in. Type one, such as "2" or "45 min".')
    versions = versions_in(given)

    def work(desk: Desk) -> str:
        tasks = editing.unchanged_since(desk, versions)
        edits = editing.estimates(desk, list(zip(tasks, given.values(), strict=True)))
        return change_tasks(desk, edits) + how_it_stands(desk, edits)

    return page.change("give estimates", work)


def _is_shown(task: Task, status: str, desk: Desk) -> bool:
    """Open means what it means on Courses: a task with a mark is not, nor is an exam that is over."""
    is_open = task.is_open and not task.is_over(desk.now)
    return {"": is_open, "done": not is_open and not task.is_category, "all": True}[status]


def _with_steps_under_their_task(tasks: list[Task]) -> tuple[list[Task], set[int]]:
    """Return the tasks in that order, and the ids of the steps whose task is among them."""
    steps = Steps(tasks)
    nested = {task.id for task in tasks if steps.parents(task)}
    return [each for task in tasks if task.id not in nested for each in steps.family(task)], nested


def _changed_fields(page: Page) -> dict[str, Any]:
    """Return the words for an edit. The form sends only what was changed, so an empty field was emptied."""
    if "title" in page.form and not page.text("title"):
        raise InvalidInput("A task needs a title. Type one.")
    words = {name: page.text(name).replace("\r\n", "\n") or "none" for name in _CLEARABLE if name in page.form}
    return words | {
        "title": page.text("title"),
        "priority": _one_of(page.text("priority"), "low", "normal", "high") or None,
        "exam": {"exam": True, "task": False}.get(page.text("kind")),
    }


def _whole_worth(text: str, task: Task) -> dict[str, str]:
    """The editor's field shows all of `Task.worth`, so what it no longer says is cleared.

    But a category stays one, and the times of a repeat share their weight until it is emptied or says "each".
    """
    if text == task.worth:
        return {}
    said = {} if fold(text) in ("", "none") else parse_worth(text)
    words = {name: "none" for name in OF_THE_GRADE if name not in said}
    still_shares = task.is_category or (task.drop_lowest is not None and said and "each" not in fold(text))
    if still_shares and "drop_lowest" in words:
        words["drop_lowest"] = "0"
    return words | ({"weight": text} if said else {})


def versions_in(values: Iterable[str]) -> dict[int, int]:
    """Read values such as "12:3", which is task 12 as it was at version 3."""
    matches = [_SEEN.fullmatch(value) for value in values]
    versions = {int(match[1]): int(match[2]) for match in matches if match}
    if len(versions) < len(matches):
        raise InvalidInput("That form does not say which tasks it is for. Reload the page.")
    return versions


def _one_of(text: str, *choices: str) -> str:
    return text if text in choices else ""


def _number(text: str) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else 0
