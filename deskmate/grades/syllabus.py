"""Sets a course's whole scheme as its syllabus states it. Doing so again changes only what differs."""

from collections.abc import Mapping, Sequence
from typing import Any

from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.grades import letters, wording
from deskmate.grades.standing import course_standings
from deskmate.language import similar
from deskmate.tasks import drafts
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.courses import course_names, find_courses
from deskmate.tasks.lookup import id_in
from deskmate.tasks.task import OF_THE_GRADE, Fields, Task
from deskmate.text import first, fold, one_line, shorten

MAX_PARTS = 100
_NO_WORTH = dict.fromkeys(OF_THE_GRADE) | {"bonus": False}


def set_scheme(desk: Desk, course: str, parts: Sequence[Mapping[str, Any]], scale: str = "") -> str:
    """Give each part its worth. A part has a `title`, a `worth` and, if it is a category, perhaps `tasks`.

    A part that has no task yet gets one. Return the receipts, and how the course then stands.
    """
    if not course.strip() or not (parts or scale.strip()) or len(parts) > MAX_PARTS:
        raise BadArgument(f"Give the course, and up to {MAX_PARTS} parts of its grade or its letter scale.")
    if scale.strip() and fold(scale) != "none":
        letters.parse_scale(scale)  # So that nothing is changed if it is unclear.
    desk.record_target(course)
    name, tasks = _course(desk, course)
    found = _match(parts, tasks)
    edits = [_edit(desk, name, part, task) for part, task, _ in found]
    told = [change_tasks(desk, changes)] if (changes := [edit for edit in edits if _differs(edit)]) else []
    if desk.policy.allows_changes:
        told += _put_in_categories(
            desk, name, [(edit, items) for edit, (_, _, items) in zip(edits, found, strict=True)]
        )
    told += [letters.save_scale(desk, name, scale)] if scale.strip() else []
    if desk.policy.allows_changes and (tasks or parts):
        told.append(desk.remark(wording.in_words(course_standings(desk, name)).splitlines()).strip())
    return "\n".join(told)


def _course(desk: Desk, wanted: str) -> tuple[str, list[Task]]:
    """Return the course's name and its tasks. One that does not exist yet has none."""
    names = course_names(desk)
    courses = [course for course in names.courses(desk.client.all()) if course.key]
    if not names.matching(courses, wanted):
        return one_line(wanted), []
    course, *others = find_courses(names, courses, wanted)
    if others:
        listed = "; ".join(each.name for each in (course, *others))
        raise InvalidInput(f'"{shorten(wanted, 60)}" matches several courses: {listed}. Say which.')
    return course.name, course.tasks


def _match(
    parts: Sequence[Mapping[str, Any]], tasks: Sequence[Task]
) -> list[tuple[Mapping[str, Any], Task | None, list[Task]]]:
    """Return each part with the task that it is, if there is one, and with the tasks that are to be its items."""
    titles = {fold(part["title"]) for part in parts}
    own = [
        _own_task(part, [each for each in tasks if fold(each.title) not in titles - {fold(part["title"])}])
        for part in parts
    ]
    taken = {task.id for task in own if task}
    if len(titles) < len(parts) or len(taken) < sum(map(bool, own)):
        raise InvalidInput("Two parts are the same task. Give each its own title.")
    found = []
    for part, task in zip(parts, own, strict=True):
        items = [each for words in part.get("tasks") or () for each in _items(str(words), tasks, taken, task)]
        taken |= {each.id for each in items}
        found.append((part, task, items))
    return found


def _own_task(part: Mapping[str, Any], tasks: Sequence[Task]) -> Task | None:
    """ "Midterm" is the task "Midterm exam", but "Homework" is not "Homework 1"."""
    title = part["title"]
    matches = [task for task in tasks if task.id == id_in(title) or fold(task.title) == fold(title)]
    if part.get("tasks"):
        return next((task for task in matches if not task.due), None)
    if not matches:
        matches = [task for task in tasks if not task.parent and similar.covers(task.title, title)]
    is_an_item = matches and matches[0].title[-1].isdigit() and not title[-1:].isdigit()
    if is_an_item or len({task.series for task in matches}) > 1:
        listed = "; ".join(first([task.label for task in matches], 8))
        raise InvalidInput(
            f'"{shorten(title, 60)}" could be {listed}. Give the id of one, or name them as the tasks of a category.'
        )
    return max(matches, key=lambda task: task.id, default=None)


def _items(words: str, tasks: Sequence[Task], taken: set[int], category: Task | None) -> list[Task]:
    """Return the task with that id, or each with those words in its title. A step of other work is no item."""
    if number := id_in(words):
        if not (found := [task for task in tasks if task.id == number and task.id not in taken]):
            raise InvalidInput(f"#{number} is not a task of that course, or is in another part. Check its id.")
        return found
    categories = {None, category and category.id, *(task.id for task in tasks if task.is_category)}
    free = (task for task in tasks if task.id not in taken and task.parent in categories and not task.is_category)
    return [task for task in free if similar.has_words(task.title, words)]


def _edit(desk: Desk, course: str, part: Mapping[str, Any], task: Task | None) -> TaskEdit:
    """What the part's worth does not say is cleared, so a scheme never keeps a rule of an earlier one."""
    words = {"title": task.title if task else part["title"], "course": course, "weight": part["worth"]}
    try:
        fields = drafts.edits({"weight": part["worth"]}, desk.now, task) if task else drafts.new_task(words, desk.now)
    except InvalidInput as error:
        raise InvalidInput(f'Nothing was changed, because of "{shorten(part["title"], 60)}": {error.problem}') from None
    if not fields.keys() & set(OF_THE_GRADE):
        raise InvalidInput(f'Say what "{shorten(part["title"], 60)}" is worth, as in "20%" or "50 points".')
    if part.get("tasks") or (task and (task.is_category or (task.repeat and "each" not in fold(str(part["worth"]))))):
        fields["drop_lowest"] = fields.get("drop_lowest") or 0
    return TaskEdit("update", task, _NO_WORTH | fields) if task else TaskEdit("add", fields=fields)


def _differs(edit: TaskEdit) -> bool:
    return not edit.task or any(edit.task.fields()[name] != value for name, value in edit.fields.items())


def _put_in_categories(desk: Desk, course: str, parts: Sequence[tuple[TaskEdit, list[Task]]]) -> list[str]:
    """The category's weight takes the place of its items' own."""
    ids = {fold(task.title): task.id for task in _course(desk, course)[1] if task.is_category}
    edits = []
    for edit, items in parts:
        for task in items:
            parent = edit.task.id if edit.task else ids[fold(edit.fields["title"])]
            fields: Fields = {"parent": parent, "weight": None, "drop_lowest": None, "item_count": None}
            edits.append(TaskEdit("update", task, fields))
    return [change_tasks(desk, changes)] if (changes := list(filter(_differs, edits))) else []
