"""Turns words about existing tasks into edits for the desk. Steps follow what happens to their parent."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.language.amounts import is_together
from deskmate.redaction import MARK, redact
from deskmate.tasks import drafts
from deskmate.tasks.changes import TaskEdit
from deskmate.tasks.courses import course_names
from deskmate.tasks.hours_left import as_estimates, estimate_for
from deskmate.tasks.lookup import every_time_counts, find_tasks, steps_around
from deskmate.tasks.reopening import steps_to_reopen
from deskmate.tasks.series import Scope
from deskmate.tasks.steps import MAX_DEPTH, Steps
from deskmate.tasks.task import OF_THE_GRADE, Fields, Task, start_instant
from deskmate.text import count, first, fold

_PLURAL = re.compile(r"(?!every |each |all ).*s")


def updates(
    desk: Desk, names: Sequence[str], words: Mapping[str, Any], *, reopen: bool, which: str = ""
) -> list[TaskEdit]:
    """Return an edit for each task that is named. A weight or a mark is for finished tasks too."""
    words = {name: value for name, value in words.items() if value not in ("", None)}
    addition = words.pop("add_notes", "").strip()
    is_shared = is_together(words.get("weight", ""))
    if is_shared and len(names) == 1 and _PLURAL.fullmatch(fold(names[0])):
        names = [f"every {names[0]}"]
    tasks = find_tasks(desk, names, done=reopen, any_state=bool(words.keys() & {"mark", *OF_THE_GRADE}))
    scope = Scope(desk, names, words | ({"notes": addition} if addition else {}), which)
    tasks = tasks if reopen else scope.tasks(tasks)
    if is_shared and "course" not in words:
        _check_one_course(desk, tasks)
    has_repeat = any(task.repeat for task in tasks)
    sharing = len({task.series if has_repeat else task.id for task in tasks})
    if fold(str(words.get("parent", "none"))) != "none":
        words["parent"] = find_parent(desk, str(words["parent"]), tasks).id
    if "course" in words:
        words["course"] = course_names(desk).name(words["course"])
    edits, words_for = [], as_estimates(desk, tasks, words, which)
    parents = {task.id: words.get("parent", task.parent) or 0 for task in tasks if "mark" in words}
    categories = desk.client.by_id(each for each in parents.values() if isinstance(each, int))
    for task in tasks:
        own_words = drafts.with_mark_in(categories.get(parents.get(task.id, 0)), words_for[task.id], task)
        fields: Fields = drafts.edits(scope.words_for(task, own_words), desk.now, task, sharing=sharing)
        fields |= {"done": False} if reopen else {}
        _keep_secrets(task, fields)
        if addition:
            fields |= drafts.notes_with(fields.get("notes", task.notes), addition)
        if not fields:
            raise InvalidInput("No change was given. Say what to change, such as the deadline or the hours.")
        edits += [each for edit in scope.edits(task, fields) for each in _passing_on_the_repeat(desk, edit)]
    edits += steps_to_reopen(desk, edits) + _of_other_times(desk, edits)
    marked = [edit.task for edit in edits if edit.task and edit.task.is_open and edit.fields.get("mark") is not None]
    steps, named = steps_around(desk, marked), {task.id for task in tasks}
    handed_in = {
        step.id: step for task in marked for step in steps.below(task) if step.is_open and step.id not in named
    }
    return edits + [TaskEdit("complete", step, {"done": True, "repeat": None}) for step in handed_in.values()]


def _of_other_times(desk: Desk, edits: Sequence[TaskEdit]) -> list[TaskEdit]:
    """Where the times of a repeat share a weight, what makes them one category changes for all of them."""
    found, edited = [], {edit.task.id for edit in edits if edit.task}
    for edit in edits:
        task = edit.task
        shared = edit.fields.keys() & {*OF_THE_GRADE, *(("title", "course") if task and task.repeat else ())}
        if task and task.due and shared and (task.drop_lowest, edit.fields.get("drop_lowest")) != (None, None):
            times = times_among(desk.client.all(q=task.title), task)
            fields = {name: edit.fields[name] for name in shared}
            found += [TaskEdit("update", each, fields) for each in times if each.id not in edited]
            edited |= {each.id for each in times}
    return found


def times_among(tasks: Sequence[Task], time: Task) -> list[Task]:
    """Return the stored times of a repeat. Beside a shared weight, a namesake with a worth of its own is none."""
    namesakes = [each for each in tasks if each.series == time.series and each.due]
    return [each for each in namesakes if time.drop_lowest is None or each.drop_lowest is not None or not each.worth]


def unchanged_since(desk: Desk, versions: Mapping[int, int]) -> list[Task]:
    """Return the tasks with these ids, as long as each still has the version that the user was looking at."""
    tasks = desk.client.by_id(versions)
    if gone := [f"#{number}" for number in versions if number not in tasks]:
        raise InvalidInput(f"Nothing was changed: {', '.join(first(gone, 3))} can no longer be found. See History.")
    if changed := [task.label for task in tasks.values() if task.version != versions[task.id]]:
        raise InvalidInput(
            f"Nothing was saved: {', '.join(first(changed, 3))} changed meanwhile. Look at what is new, then go on."
        )
    return [tasks[number] for number in versions]


def estimates(desk: Desk, left: Sequence[tuple[Task, str]]) -> list[TaskEdit]:
    """Return the edits that give each task an estimate of its own, from the hours that it has left."""
    edits, steps = [], steps_around(desk, [task for task, _ in left])
    for task, words in left:
        try:
            fields = drafts.edits({"hours": estimate_for(task, steps, words)}, desk.now, task)
            # Once time is spent, what is left says nothing of a repeat's other times.
            edits += Scope(desk, [], {"left" if task.log else "hours": words}, "").edits(task, fields)
        except InvalidInput as error:
            raise InvalidInput(f"{task.label}: {error.problem}", *error.advice) from None
    return edits


def _passing_on_the_repeat(desk: Desk, edit: TaskEdit) -> list[TaskEdit]:
    """A task with a mark has been handed in, so the next of its series takes over."""
    after = edit.expected(desk.now.tzinfo)
    if after.mark is None or after.done or not after.repeat:
        return [edit]
    following, _ = drafts.successor(after, desk.now, keeps_passed=every_time_counts(desk, after))
    edit = replace(edit, fields=edit.fields | {"repeat": None})
    return [edit, TaskEdit("add", fields=following)] if following else [edit]


def _check_one_course(desk: Desk, tasks: Sequence[Task]) -> None:
    courses = [course.name for course in course_names(desk).courses(tasks) if course.key]
    if len(courses) > 1:
        raise InvalidInput(
            f"Those tasks are in {' and '.join(first(courses, 5))}, and a weight is a share of one course's grade. "
            f'Name the course too, as in "every {courses[0]} quiz".'
        )


def beyond_their_parents(desk: Desk, edits: Sequence[TaskEdit]) -> list[str]:
    """Return a warning for each step that was just given a date after its parent's deadline."""
    zone = desk.now.tzinfo
    dated = [edit.expected(zone) for edit in edits if edit.fields.keys() & {"due", "start", "parent"}]
    parents = desk.client.by_id(step.parent for step in dated if step.parent)
    warnings = []
    for step in dated:
        parent = parents.get(step.parent or 0)
        moments = [step.last_moment(zone), step.start and start_instant(step.start, zone)]
        if parent and (last := parent.last_moment(zone)) and any(moment and moment > last for moment in moments):
            warnings.append(f"{step.label} is a step of {parent.label}, {parent.when}. The plan keeps to that day.")
    return warnings


def _keep_secrets(task: Task, fields: Fields) -> None:
    """The model sees a mark in place of each secret. Text that it copies must not overwrite the secret itself."""
    for name, stored in task.fields().items():
        if isinstance(stored, str) and MARK in str(fields.get(name)) and redact(stored) != stored:
            raise InvalidInput(
                f"Nothing was changed: {MARK} would replace a secret in the {name} of {task.label}.",
                Advice("edit", task.id, name),
            )


def completions(desk: Desk, names: Sequence[str]) -> tuple[list[TaskEdit], list[str]]:
    """Return the edits that finish tasks with their steps and add the next of each repeat, and some remarks."""
    named = find_tasks(desk, names)
    steps = steps_around(desk, named)
    remarks = [f"{task.label} was done already." for task in named if task.done]
    finishing = {each.id: each for task in named for each in (task, *steps.below(task)) if not each.done}
    edits = []
    for task in finishing.values():
        # The repeat passes to the next task, so completing this one again can never make a second.
        edits.append(TaskEdit("complete", task, {"done": True, "repeat": None}))
        if any(parent.id in finishing for parent in steps.parents(task)):
            continue
        following, skipped = drafts.successor(task, desk.now, keeps_passed=every_time_counts(desk, task))
        if following:
            edits.append(TaskEdit("add", fields=following))
        if skipped:
            ending = "" if following else " The series has ended."
            remarks.append(f"{task.label}: skipped {count(skipped, 'repeat')} that had passed.{ending}")
    for parent in {each.id: each for task in finishing.values() for each in steps.parents(task)[:1]}.values():
        if not parent.done and parent.id not in finishing:
            done = sum(step.id in finishing or not step.is_open for step in steps.of(parent))
            remarks.append(f"{parent.label}: {done} of {len(steps.of(parent))} steps done.")
    return edits, remarks


def deletions(desk: Desk, names: Sequence[str]) -> list[TaskEdit]:
    """Return the edits that delete tasks with their steps."""
    named = find_tasks(desk, names)
    steps = steps_around(desk, named)
    going = {each.id: each for task in named for each in (task, *steps.below(task))}
    return [TaskEdit("delete", task) for task in going.values()]


def find_parent(desk: Desk, name: str, future_steps: Sequence[Task] = ()) -> Task:
    """Return the one task that others are to be steps of."""
    parent, *others = find_tasks(desk, [name])
    if others:
        raise InvalidInput(f'"{name}" names several tasks, and a step has one parent. Give its id.')
    above = [parent, *Steps(desk.client.all(), with_categories=True).parents(parent)]
    if circle := {task.id for task in above} & {task.id for task in future_steps}:
        raise InvalidInput(f"#{circle.pop()} would become a step of itself. Choose another parent.")
    if len(above) >= MAX_DEPTH // 2:
        raise InvalidInput(f"Steps go {MAX_DEPTH // 2} levels deep. Choose a parent further up.")
    return parent
