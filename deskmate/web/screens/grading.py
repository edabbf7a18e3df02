"""One course's grading: its scheme as a table, a what-if, and the forms that edit the scheme."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.grades import letters, wording
from deskmate.grades.standing import Standing, course_standings, every_standing
from deskmate.tasks import editing
from deskmate.tasks.adding import additions
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.courses import course_names, one_course
from deskmate.tasks.lookup import find_tasks
from deskmate.tasks.task import Task
from deskmate.web.page import Page, ThePage
from deskmate.web.scheme_table import SchemeTable, stated_worth

_FIELDS = ("title", "mark", "weight", "points", "item_count", "drop_lowest", "parent")

router = APIRouter()


@router.get("/courses/grading")
def screen(page: ThePage) -> Response:
    """Show how a course's figures come about, with the marks that the address supposes."""
    course, earlier = page.text("course"), page.texts("if")
    new = [f"{page.text('on')}={page.text('get')}"] if page.text("get") else []

    def gather(desk: Desk) -> dict[str, Any]:
        key = course_names(desk).key(course)
        stored = next((each for each in every_standing(desk) if each.course.key == key), None)
        if not stored:
            raise InvalidInput("That course has no tasks any more. Courses shows those that have.")
        standing, supposed, refusal = stored, [], ""
        try:
            for marks in filter(None, (earlier, new and earlier + new)):  # An unclear mark costs no earlier one.
                standing, supposed = course_standings(desk, course, what_if=marks)[0], marks
        except InvalidInput as error:
            refusal = error.problem
        tasks = stored.course.tasks
        opened = next((task for task in tasks if str(task.id) == page.text("open")), None)
        not_counted, others = _outside_the_table(stored)
        return {
            "standing": standing,
            "course": stored.course.name if key else "",
            "address": lambda **more: f"./courses/grading?{urlencode({'course': course} | more)}",
            "table": SchemeTable(standing),
            "not_counted": not_counted,
            "others": others,
            "opened": opened,
            "is_an_earlier_time": opened and _is_an_earlier_time(opened, stored),
            "categories": [task for task in tasks if task.is_category],
            "possible_items": _possible_items(opened, tasks) if opened and opened.is_category else [],
            "supposed": supposed,
            "supposable": _supposable(stored),
            "refusal": refusal,
            "typed": {name: page.text(name) if refusal else "" for name in ("get", "on")},
            "scale": letters.show_scale(stored.given_scale),
            "wording": wording,
            "stated_worth": stated_worth,
        }

    return page.show("grading.html", gather)


@router.post("/courses/target")
def set_target(page: ThePage) -> Response:
    """Remember the grade that the student aims at, or forget it."""
    course, target = page.text("course"), page.text("target") or "none"

    def work(desk: Desk) -> str:
        return desk.remark(course_standings(desk, one_course(desk, course).name, target)[0].notes)

    return page.change(f"aim at {target} in {course}", work)


@router.post("/courses/scale")
def set_scale(page: ThePage) -> Response:
    """Give a course its letter scale, or take it away."""
    course, scale = page.text("course"), page.text("scale") or "none"
    return page.change(
        f"set the letter scale of {course}", lambda desk: letters.save_scale(desk, one_course(desk, course).name, scale)
    )


@router.post("/courses/part/add")
def add_part(page: ThePage) -> Response:
    """Add a part of the grade, an item or a category."""
    words: dict[str, Any] = {name: page.text(name) for name in (*_FIELDS, "course")}
    words["bonus"] = "bonus" in page.form
    if "drop_lowest" in page.form:  # Only the form for a category has it.
        words["drop_lowest"] = words["drop_lowest"] or "0"
    return page.change(f"add {words['title']}", lambda desk: change_tasks(desk, additions(desk, [words])))


@router.post("/courses/part")
def edit_part(page: ThePage) -> Response:
    """Save what was changed of a part or a category, all or none."""
    number, words = page.text("task"), _changed_fields(page)
    ticked, were_ticked = page.texts("item"), page.texts("was-item")
    joining = [each for each in ticked if each not in were_ticked]
    leaving = [each for each in were_ticked if each not in ticked]
    if not (words or joining or leaving):
        raise InvalidInput("Nothing is different yet. Change a field, and then save.")

    def work(desk: Desk) -> str:
        task, own = find_tasks(desk, [number])[0], words
        if own.get("parent", "none") != "none":
            own = _as_an_item(editing.find_parent(desk, own["parent"])) | own
        edits = _updates(desk, [number], own)
        category = edits[0].expected(desk.now.tzinfo) if edits else task
        edits += _updates(desk, joining, _as_an_item(category)) + _updates(desk, leaving, {"parent": "none"})
        return change_tasks(desk, edits)

    return page.change(f"edit the grading of {number}", work)


def _changed_fields(page: Page) -> dict[str, Any]:
    """The form also sends what each field was. So what was changed elsewhere meanwhile is left alone."""
    if "title" in page.form and not page.text("title"):
        raise InvalidInput("A category needs a name. Type one.")
    words: dict[str, Any] = {
        name: page.text(name) or "none" for name in _FIELDS if page.text(name) != page.text(f"was-{name}")
    }
    if words.get("drop_lowest") == "none":  # With no number at all, it would be a category no more.
        words["drop_lowest"] = "0"
    if page.text("bonus") != page.text("was-bonus"):
        words["bonus"] = "bonus" in page.form
    return words


def _as_an_item(category: Task) -> dict[str, Any]:
    """A category's weight takes the place of its items' own."""
    cleared = ("weight", "drop_lowest", "item_count") if category.weight else ()
    return {"parent": str(category.id)} | dict.fromkeys(cleared, "none")


def _updates(desk: Desk, ids: Sequence[str], words: dict[str, Any]) -> list[TaskEdit]:
    return editing.updates(desk, ids, words, reopen=False) if ids and words else []


def _outside_the_table(standing: Standing) -> tuple[list[Task], list[Task]]:
    """Return the tasks that look as if they should count, and then all others that have no row."""
    shown = {task.id for share in standing.shares for task in (share.item.task, share.category) if task}
    uncounted = {task.id for task in standing.scheme.uncounted}
    rest = [task for task in standing.course.tasks if task.id not in shown]
    uncounted |= {task.id for task in rest if task.is_category and not task.weight}
    return [task for task in rest if task.id in uncounted], [task for task in rest if task.id not in uncounted]


def _is_an_earlier_time(task: Task, standing: Standing) -> bool:
    """Where the times of a repeat share a weight, only the newest says what they are worth."""
    repeats = (share.category for share in standing.shares if share.category and share.category.due)
    return bool(task.due) and any(each.series == task.series and each.id != task.id for each in repeats)


def _possible_items(category: Task, tasks: Sequence[Task]) -> list[Task]:
    """Its own items, and the tasks that are part of nothing else."""
    parents = {task.id for task in tasks}
    return [task for task in tasks if task.parent == category.id or not (task.parent in parents or task.is_category)]


def _supposable(standing: Standing) -> list[Task]:
    """What has no mark yet. For items that are not listed, that is their category as a whole."""
    tasks = {share.item.task.id: share.item.task for share in standing.shares if share.item.mark is None}
    return [task for task in tasks.values() if not task.is_category or task.weight or task.points]
