"""Turns words about new tasks into edits for the desk."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.quick_add import read_quick_add
from deskmate.tasks import drafts
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.courses import course_names
from deskmate.tasks.editing import beyond_their_parents, find_parent
from deskmate.tasks.task import Task


def additions(desk: Desk, tasks: Sequence[Mapping[str, Any]], preview: bool = False) -> list[TaskEdit]:
    """Return an edit for each new task, with its dates and durations worked out. One bad task stops them all."""
    if not tasks:
        raise BadArgument("No task was given. Give at least one.")
    for words in tasks:
        if words["title"].strip():
            desk.record_target(words["title"], course=words.get("course") or "")
    parents: dict[str | None, Task] = {
        name: find_parent(desk, name) for name in {words.get("parent") for words in tasks} if name
    }
    # The server owns the limit on hours. It is checked here only if the server will not be asked,
    # or to say which task of several is at fault.
    server_decides = len(tasks) == 1 and not (preview or desk.policy.dry_run)
    edits, names = [], course_names(desk)
    for number, words in enumerate(tasks, 1):
        if words.get("course"):
            words = {**words, "course": names.name(words["course"])}
        if parent := parents.get(words.get("parent")):  # A step belongs to its parent's course.
            words = {**words, "parent": parent.id, "course": words.get("course") or parent.course}
        try:
            words = drafts.with_mark_in(parent, words)
            edits.append(TaskEdit("add", fields=drafts.new_task(words, desk.now, any_hours=server_decides)))
        except InvalidInput as error:
            if len(tasks) == 1:
                raise
            problem = f"Nothing was added, because of task {number}: {error.problem}"
            raise InvalidInput(problem, *error.advice, for_model=error.for_model) from None
    return edits


def quick_add(desk: Desk, text: str, **given: str | bool | None) -> str:
    """Add the task that a line describes. What is `given` outright wins over what the line says."""
    edit, remarks = _read(desk, text, given)
    return change_tasks(desk, [edit]) + desk.remark([*remarks, *beyond_their_parents(desk, [edit])])


def preview_quick_add(desk: Desk, text: str) -> tuple[Task, list[str]]:
    """Return the task that `quick_add` would add, and its remarks."""
    edit, remarks = _read(desk, text, {}, preview=True)
    return edit.expected(desk.now.tzinfo), remarks


def _read(
    desk: Desk, text: str, given: Mapping[str, str | bool | None], preview: bool = False
) -> tuple[TaskEdit, list[str]]:

    known = {name: value for name, value in given.items() if value not in ("", None)}
    reading = read_quick_add(text, desk.now, known=known)
    words: dict[str, Any] = reading.words | known
    if words["title"].split(" ")[0].islower():
        words["title"] = words["title"][0].upper() + words["title"][1:]
    (edit,) = additions(desk, [words], preview)
    if known.get("exam") is False:  # Then a slot only gives the deadline.
        edit = replace(
            edit, fields={name: value for name, value in edit.fields.items() if name not in ("kind", "ends")}
        )
    return edit, reading.remarks
