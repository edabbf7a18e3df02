"""Sets a course's whole scheme as its syllabus states it. Doing so again changes only what differs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.grades import letters, wording
from deskmate.grades.standing import course_standings
from deskmate.language import similar
from deskmate.tasks import drafts
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.courses import course_names, one_among
from deskmate.tasks.editing import times_among
from deskmate.tasks.lookup import id_in
from deskmate.tasks.task import OF_THE_GRADE, Fields, Task
from deskmate.text import first, fold, one_line, shorten

MAX_PARTS = 100
_NO_WORTH = dict.fromkeys(OF_THE_GRADE) | {"bonus": False}


class _Part(NamedTuple):
    """A line of the syllabus, with the task that it is, if there is one, and the tasks that are to be its items."""

    title: str
    worth: str
    names_items: bool
    task: Task | None
    items: list[Task]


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
    told = _change(desk, [edit for part in found for edit in _edits(desk, name, part, tasks)])
    told += _put_in_categories(desk, name, found)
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
    course = one_among(names, courses, wanted)
    return course.name, course.tasks


def _match(parts: Sequence[Mapping[str, Any]], tasks: Sequence[Task]) -> list[_Part]:
    """Find each part's task, and then its items among the tasks that are left."""
    titles = {fold(part["title"]) for part in parts}
    own = []
    for part in parts:
        of_other_parts = titles - {fold(part["title"])}
        own.append(_own_task(part, [task for task in tasks if fold(task.title) not in of_other_parts]))
    taken = {task.id for task in own if task}
    if len(titles) < len(parts) or len(taken) < sum(map(bool, own)):
        raise InvalidInput("Two parts are the same task. Give each its own title.")
    found = []
    for part, task in zip(parts, own, strict=True):
        items = {each.id: each for words in part.get("tasks") or () for each in _items(str(words), tasks, taken, task)}
        taken |= items.keys()
        found.append(_Part(part["title"], str(part["worth"]), bool(part.get("tasks")), task, list(items.values())))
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
    repeats = list(filter(_is_a_repeat, matches))
    if is_an_item or len({task.series if repeats else task.id for task in matches}) > 1:
        listed = "; ".join(first([task.label for task in matches], 8))
        raise InvalidInput(
            f'"{shorten(title, 60)}" could be {listed}. Give the id of one, or name them as the tasks of a category.'
        )
    return max(repeats or matches, key=lambda task: task.id, default=None)


def _items(words: str, tasks: Sequence[Task], taken: set[int], category: Task | None) -> list[Task]:
    """Return the task with that id, or each with those words in its title. A step of other work is no item.

    Nor is extra credit with a weight of its own, which it would lose.
    """
    if number := id_in(words):
        if not (found := [task for task in tasks if task.id == number and task.id not in taken]):
            raise InvalidInput(f"#{number} is not a task of that course, or is in another part. Check its id.")
        return found
    categories = {None, category and category.id, *(task.id for task in tasks if task.is_category)}
    free = (task for task in tasks if task.id not in taken and task.parent in categories and not task.is_category)
    return [task for task in free if similar.has_words(task.title, words) and not (task.bonus and task.weight)]


def _edits(desk: Desk, course: str, part: _Part, tasks: Sequence[Task]) -> list[TaskEdit]:
    """What the part's worth does not say is cleared, so a scheme never keeps a rule of an earlier one."""
    task, title = part.task, shorten(part.title, 60)
    try:
        if task:
            fields = drafts.edits({"weight": part.worth}, desk.now, task)
        else:
            fields = drafts.new_task({"title": part.title, "course": course, "weight": part.worth}, desk.now)
    except InvalidInput as error:
        raise InvalidInput(f'Nothing was changed, because of "{title}": {error.problem}') from None
    if not fields.keys() & set(OF_THE_GRADE):
        raise InvalidInput(f'Say what "{title}" is worth, as in "20%" or "50 points".')
    is_a_repeat = task and _is_a_repeat(task)
    if part.names_items or (task and task.is_category) or (is_a_repeat and "each" not in fold(part.worth)):
        fields["drop_lowest"] = fields.get("drop_lowest") or 0
    if not task:
        return [TaskEdit("add", fields=fields)]
    times = times_among(tasks, task) if is_a_repeat else []
    return [TaskEdit("update", each, _NO_WORTH | fields) for each in times or [task]]


def _is_a_repeat(task: Task) -> bool:
    """One that shares its weight is still known as such after its last time."""
    return bool(task.repeat or (task.due and task.drop_lowest is not None))


def _put_in_categories(desk: Desk, course: str, parts: Sequence[_Part]) -> list[str]:
    """The category's weight takes the place of its items' own."""
    ids = {fold(task.title): task.id for task in _course(desk, course)[1] if task.is_category}
    edits, planned = [], []
    for part in parts:
        if parent := part.task.id if part.task else ids.get(fold(part.title)):
            fields: Fields = {"parent": parent, "weight": None, "drop_lowest": None, "item_count": None}
            edits += [TaskEdit("update", task, fields) for task in part.items]
        else:  # A dry run has not added the category.
            planned += [f"Would put {task.label} into {one_line(part.title)}." for task in part.items]
    return _change(desk, edits) + ([desk.remark(planned).strip()] if planned else [])


def _change(desk: Desk, edits: Sequence[TaskEdit]) -> list[str]:
    """Make the edits that change anything, and return the receipt."""
    changes = [edit for edit in edits if not edit.task or edit.task.fields() | edit.fields != edit.task.fields()]
    return [change_tasks(desk, changes)] if changes else []
