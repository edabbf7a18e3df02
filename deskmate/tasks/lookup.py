"""Finds the tasks that a call means, and shows them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput, SettingsError
from deskmate.language import similar
from deskmate.language.course_codes import course_code, without_sections
from deskmate.language.deadlines import parse_deadline
from deskmate.language.lengths import add_months
from deskmate.tasks.assumed import with_assumed_hours
from deskmate.tasks.changes import TaskEdit
from deskmate.tasks.courses import Names, course_names
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import MAX_BATCH, Task, due_instant, show_due, show_hours, show_percent
from deskmate.tasks.time_worked import parse_period, show_period
from deskmate.text import count, first, fold, one_line, printable, shorten

PAGE = 50
MAX_CANDIDATES = 8

_ID = re.compile(r"(?:task #|#)?([0-9]{1,18})|#([0-9]{1,18}) .*")
_EVERY = re.compile(r"(?:every|each|all)\b(?: of)?(?: my| the)?(?: open)? ?(.*?)(?: ?tasks?)?|\*|everything")
_OVERDUE = re.compile(
    r"(?:(?:all|every|each|any|everything|anything|whatever)(?: of)? )?(?:(?:my|the) )?(?:(?:tasks?|work) )?"
    r"(?:(?:that|which) (?:is|are) |that's |is )?(?:overdue|past[ -]due|late(?= (?:tasks|ones|work)$|$))"
    r"(?: (?P<words>.+?))??(?: (?:tasks?|ones?|work|items?|things|stuff))?"
)


@dataclass(frozen=True)
class Wanted:
    """Which tasks to list, in the user's words."""

    words: str = ""
    course: str = ""
    status: str = "open"
    due_by: str = ""
    overdue: bool = False
    finished: str = ""
    """A period, such as "last week"."""


def task_names(words: Sequence[str]) -> list[str]:
    """Read ids and ranges such as 4-9, or else titles. Single words together are one title."""
    spans = [re.fullmatch(r"#?([0-9]{1,9})(?:-([0-9]{1,9}))?,?", word) for word in words]
    if not all(spans):
        return list(words) if any(" " in word for word in words) else [" ".join(words)]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if not all(ranges) or sum(map(len, ranges)) > MAX_BATCH:
        raise SettingsError(f"A range goes upwards, as in 4-9, and names at most {MAX_BATCH:,} tasks.")
    return [str(number) for numbers in ranges for number in numbers]


def find_tasks(desk: Desk, names: Sequence[str], *, done: bool = False, any_state: bool = False) -> list[Task]:
    """Return the tasks that ids or titles name. A title is looked for among open tasks first, unless `done`.

    With `any_state`, "every quiz" takes in the finished ones.
    """
    wanted = [fold(str(name)) for name in names]
    if not wanted or not all(wanted):
        raise BadArgument("No task was named. Give its id or title.")
    for name in wanted:
        desk.record_target(name)
    ids = {name: number for name in wanted if (number := id_in(name)) is not None} | desk.repeats.titles
    by_id = desk.client.by_id(ids[name] for name in wanted if name in ids)
    found: dict[int, Task] = {}
    for name in wanted:
        tasks = [by_id[ids[name]]] if ids.get(name) in by_id else _by_title(desk, name, done, any_state)
        desk.record_target(name, (f"#{task.id}" for task in tasks))
        found |= {task.id: task for task in tasks}
    return list(found.values())


def _by_title(desk: Desk, name: str, done: bool, any_state: bool) -> list[Task]:
    if (late := _overdue(desk, name)) is not None:
        return late
    names, asked = course_names(desk), without_sections(name)
    every = _EVERY.fullmatch(asked)
    phrase = (every[1] or "") if every else asked
    candidates = desk.client.all(q=_sure_words(names, map(similar.stem, similar.words(phrase))))
    full = {task.id: f"{task.title} {_course_words(names, task, asked)}" for task in candidates}
    preferred = [task for task in candidates if task.done == done]
    exact = [task for task in candidates if fold(task.title) == name]
    number = re.fullmatch(r"(?:task |#)?([0-9]{1,18})", name)
    if number and not exact:
        if numbered := list(desk.client.by_id([int(number[1])]).values()):
            return numbered
        raise InvalidInput(f"There is no task #{number[1]}.", Advice("tasks"))
    pool = [task for task in (candidates if any_state else preferred) if not task.is_category]
    if every and not exact and (bulk := [task for task in pool if similar.has_words(full[task.id], phrase)]):
        return bulk
    matches = (
        [task for task in exact if task.done == done]
        or exact
        or [task for task in preferred if similar.covers(task.title, name)]
        or [task for task in preferred if similar.covers(full[task.id], asked)]
        or [task for task in candidates if similar.covers(full[task.id], asked)]
    )
    if not done and len({task.series for task in matches}) == 1 and any(task.repeat for task in matches):
        matches = [task for task in matches if task.is_open] or matches  # Its earlier times may have marks.
    if is_one_series(matches):  # A time that was moved, and the rest. Their title means whichever comes next.
        matches = _in_order(desk, matches)[:1]
    if len(matches) == 1:
        desk.repeats.titles[name] = matches[0].id
        return matches
    quoted = f'"{shorten(name, 60)}"'
    if matches:
        raise _unsure(desk, name, f"{quoted} matches {len(matches)} tasks. Which one is meant? Give its id", matches)
    close = _closest(names, desk.client.page(1_000, status="open")[0], asked)
    raise _unsure(desk, name, f"No task matches {quoted}.{' The closest' if close else ''}", close)


def is_one_series(tasks: Sequence[Task]) -> bool:
    """Whether these are one repeat, and open times that have left it."""
    is_alike = len({task.series for task in tasks}) == 1 and all(task.is_open for task in tasks)
    return is_alike and sum(bool(task.repeat) for task in tasks) == 1


def id_in(name: str) -> int | None:
    """Return the id that a name gives, if it is one."""
    match = _ID.fullmatch(fold(str(name)))
    return int(match[1] or match[2]) if match else None


def named_with_every(desk: Desk, names: Sequence[str], found: Sequence[Task]) -> set[int]:
    """Return the ids of the tasks that names such as "every quiz" stand for. Of a repeat, those mean every time."""
    wanted = {fold(str(name)) for name in names} - desk.repeats.titles.keys()
    bulk = [name for name in wanted if _EVERY.fullmatch(without_sections(name)) and not _OVERDUE.fullmatch(name)]
    if not bulk or not any(task.repeat for task in found):
        return set()
    return {task.id for task in find_tasks(desk, bulk)}


def _closest(names: Names, tasks: list[Task], asked: str) -> list[Task]:
    """Where a course is named, as in "chem quiz 1", no other course's task is close."""
    words, of_the_course = similar.words(asked), []
    for course in names.courses(tasks):
        called = _course_words(names, course.tasks[0], asked)
        if naming := [word for word in words if word.isalpha() and len(word) > 2 and similar.covers(called, word)]:
            title = " ".join(word for word in words if word.isalpha() and word not in naming)
            of_the_course += [task for task in course.tasks if similar.alike(task.title, title)] or course.tasks
    return of_the_course or [task for task in tasks if similar.alike(task.title, asked)]


def _overdue(desk: Desk, name: str) -> list[Task] | None:
    """Return the tasks that "overdue" or "all overdue quizzes" names, or None if this is no such name."""
    match = _OVERDUE.fullmatch(name)
    if not match or name == "late":
        return None
    words, names = without_sections(match["words"] or ""), course_names(desk)
    titles = [task.title for task in matching_tasks(desk, Wanted(words=name))[0]]
    if any(fold(title) == name or (words and similar.covers(title, name)) for title in titles):
        return None  # It is a task's own title, such as "Overdue library books".
    late = matching_tasks(desk, Wanted(overdue=True))[0]
    named = [task for task in late if similar.has_words(f"{task.title} {_course_words(names, task, words)}", words)]
    if not named:
        raise InvalidInput(f'No overdue task matches "{shorten(words, 60)}".' if late else "No task is overdue.")
    return named


def _course_words(names: Names, task: Task, asked: str) -> str:
    return " ".join(similar.course_words(name, asked) for name in names.all_of(task.course))


def _sure_words(names: Names, words: Iterable[str]) -> str | None:
    """Return the words that the server can narrow a search by. It does not know a course's other names."""
    other_names = fold(" ".join([*names.given, *names.given.values()]))
    return " ".join(word for word in words if word not in other_names)[:500] or None


def _unsure(desk: Desk, name: str, problem: str, candidates: list[Task]) -> InvalidInput:
    desk.record_target(name, (f"#{task.id}" for task in candidates))
    listed = "; ".join(first([str(task) for task in candidates], MAX_CANDIDATES))
    return InvalidInput(f"{problem}: {listed}") if candidates else InvalidInput(problem, Advice("tasks"))


def matching_tasks(desk: Desk, wanted: Wanted, page: int | None = None) -> tuple[list[Task], int]:
    """Return the tasks in order of deadline, all or one page of them, and how many match in all."""
    if page is not None and not 1 <= page <= 10**6:
        raise BadArgument("Pages are counted from 1. Ask for page 1.")
    names, terms = course_names(desk), similar.search_terms(one_line(wanted.words))
    overdue = wanted.overdue or fold(wanted.due_by) == "overdue"
    filters: dict[str, Any] = {"status": wanted.status, "due_by": _last_moment(desk.now, wanted.due_by, overdue)}
    skipped = ((page or 1) - 1) * PAGE
    if page and not (terms or wanted.course.strip() or filters["due_by"]):  # The server can cut this page by itself.
        tasks, total = desk.client.page(PAGE, skipped, **filters)
        return [names.on(task) for task in _in_order(desk, tasks)], total
    if wanted.course.strip():
        filters["course"] = _sure_course(names, wanted.course)
    tasks = desk.client.all(q=_sure_words(names, map(similar.stem, terms)), **filters)
    if wanted.course.strip():
        tasks = [task for course in names.matching(names.courses(tasks), wanted.course) for task in course.tasks]
    if terms:
        tasks = [
            task for task in tasks if similar.is_found(task.title, _course_words(names, task, wanted.words), terms)
        ]
    if wanted.due_by and wanted.status == "open":
        tasks = [task for task in tasks if task.is_open and not task.is_over(desk.now)]
    tasks = _in_order(desk, [task for task in tasks if not overdue or task.is_overdue(desk.now)])
    return [names.on(task) for task in (tasks[skipped : skipped + PAGE] if page else tasks)], len(tasks)


def _sure_course(names: Names, course: str) -> str | None:
    """Return what every spelling of this course has in it, if anything, for the server to narrow a search by."""
    code = course_code(course)
    is_renamed = names.key(course) in map(names.key, names.given)
    return re.split(r"\D", code.number)[0] if code and not is_renamed else None


def _last_moment(now: datetime, due_by: str, overdue: bool) -> str | None:
    words = fold(due_by)
    sunday = now.date() + timedelta(6 - now.weekday())
    periods = {"this week": sunday, "next week": sunday + timedelta(7), "this month": add_months(now.date(), 0, 31)}
    if words in ("", "overdue"):
        return now.isoformat() if overdue else None
    try:
        last = periods.get(words) or parse_deadline(due_by, now)
    except InvalidInput as error:
        raise BadArgument(str(error)) from None
    if not isinstance(last, datetime):
        last = datetime.combine(last, time(23, 59, 59), now.tzinfo)
    return last.isoformat()


def _in_order(desk: Desk, tasks: list[Task]) -> list[Task]:
    """Sort by deadline in the user's zone, where a whole day ends at midnight."""
    zone = desk.now.tzinfo
    return sorted(tasks, key=lambda task: due_instant(task.due, zone).timestamp() if task.due else math.inf)


def steps_around(desk: Desk, tasks: Sequence[Task]) -> Steps:
    """Return the steps and parents of these tasks, finished ones too."""
    if not tasks or desk.client.is_bare:
        return Steps(tasks)
    known = {task.id: task for task in (*desk.client.all(is_step=True), *tasks)}
    parents = desk.client.by_id(task.parent for task in known.values() if task.parent and task.parent not in known)
    return Steps([*known.values(), *parents.values()])


def every_time_counts(desk: Desk, task: Task) -> bool:
    """Whether the grade rests on how many times a repeat has, so that none may lapse just by passing."""
    if not task.repeat:
        return False
    parents = desk.client.by_id([task.parent]).values() if task.parent else ()
    return bool(task.points) or any(each.drop_lowest is not None for each in (task, *parents))


def steps_for_rows(desk: Desk, tasks: Sequence[Task]) -> Steps:
    """Return the same with assumed hours. Those take all tasks to learn from, so they are read only if need be."""
    steps = steps_around(desk, tasks)
    relatives = (each for task in tasks for each in (task, *steps.below(task)) if each.is_open)
    if all(round(60 * steps.hours_left(each)) or not (each.due or each.parent) for each in relatives):
        return steps
    return Steps(with_assumed_hours(desk.client.all(), desk.now))


def row(task: Task, steps: Steps, now: datetime) -> str:
    """Return a task's line, with the hours that are left and how far its steps are."""
    left = "" if task.is_over(now) else steps.left_in_words(task)
    return " · ".join(filter(None, (str(task), left, steps.progress(task))))


def state_of(task: Task, now: datetime) -> str:
    """Return "done", "over", "overdue", or "" for a task that is still to come."""
    if task.done:
        return "done"
    if task.is_over(now):
        return "over"
    return "overdue" if task.is_overdue(now) else ""


def show_page(desk: Desk, wanted: Wanted, page: int) -> str:
    """Return one page of tasks for the model."""
    if wanted.finished:
        return _show_finished(desk, wanted, page)
    tasks, total = matching_tasks(desk, wanted, page)
    steps = steps_for_rows(desk, tasks)
    lines = []
    for task in tasks:
        notes = task.notes and f"notes: {shorten(task.notes, 80 if total > 3 else 2_000)}"
        details = (row(task, steps, desk.now), state_of(task, desk.now), notes, total <= 3 and task.link)
        lines.append(" · ".join(detail for detail in details if detail))
    if page * PAGE < total:
        return "\n".join(
            [f"{count(total, 'task')}:", *lines, f"[Cut short. Call again with page={page + 1} for more.]"]
        )
    left = _work_left(tasks, steps, desk.now) if page == 1 else ""
    return "\n".join([f"{count(total, 'task')}{left}{':' if lines else '.'}", *lines])


def _show_finished(desk: Desk, wanted: Wanted, page: int) -> str:
    start, end = parse_period(wanted.finished, desk.now)
    done = matching_tasks(desk, replace(wanted, status="done"))[0]
    dated = sorted(((task.done_at, task) for task in done if task.done_at), key=lambda pair: pair[0])
    lines = [f"{task} · done {show_due(at)}" for at, task in dated if start <= at.date() <= end]
    parts = [
        f"{count(len(lines), 'task')} finished {show_period(start, end)}.",
        *lines[(page - 1) * PAGE : page * PAGE],
    ]
    if page * PAGE < len(lines):
        parts.append(f"[Cut short. Call again with page={page + 1} for more.]")
    if undated := len(done) - len(dated):
        parts.append(f"Not counted: {count(undated, 'finished task')} whose day is not known.")
    return "\n".join(parts)


def _work_left(tasks: Sequence[Task], steps: Steps, now: datetime) -> str:
    """Count each task and each of its steps once. Nobody revises for an exam that is over."""
    family = {each.id: each for task in tasks for each in steps.family(task)}
    to_do = [task for task in family.values() if not any(each.is_over(now) for each in (task, *steps.parents(task)))]
    hours, assumed = sum(map(steps.hours_left, to_do)), sum(steps.hours_left(task) for task in to_do if task.assumed)
    part = f" ({show_hours(assumed)} assumed)" if assumed else ""
    return f", {show_hours(hours)} of work left{part}" if hours else ""


def duplicates_of(desk: Desk, edits: Sequence[TaskEdit]) -> list[str]:
    """Return a warning for each task to be added that looks like one that is stored."""
    if desk.client.is_bare or not any(edit.fields.get("due") for edit in edits):
        return []
    names = course_names(desk)
    new = (names.on(edit.expected(desk.now.tzinfo)) for edit in edits)
    return similar.likely_duplicates(new, map(names.on, desk.client.all()))


def describe(desk: Desk, task: Task, steps: Steps) -> str:
    """Return its fields, its steps, the time worked on it, and its notes, whole."""
    parents, family = steps.parents(task), steps.family(task)
    spent = sum(each.spent_hours for each in family)
    facts = {
        "State": _state(desk, task),
        "Course": task.course,
        "Opens": task.start and show_due(task.start),
        "Exam" if task.kind == "exam" else "Due": task.due and task.when.partition(" ")[2],
        "Place": task.place,
        "Repeats": task.repeat_in_words,
        "Priority": task.priority != "normal" and task.priority,
        "Revision" if task.kind == "exam" else "Estimate": steps.size(task) and show_hours(steps.size(task)),
        "Worked": spent and show_hours(spent) + _days_worked(task),
        "Left": steps.left_in_words(task).replace(" left", "")
        + (f", {own.basis}" if (own := family[0].assumed) else ""),
        "Weight": task.worth + (" of the grade" if task.worth.endswith("%") else ""),
        "Mark": task.mark is not None and show_percent(task.mark),
        "Step of": parents and parents[0].label,
        "Link": task.link,
        "Steps": steps.progress(task),
    }
    lines = [task.label, *(f"  {name:<9} {one_line(str(value))}" for name, value in facts.items() if value)]
    lines += [
        f"    [{' ' if step.is_open else 'x'}] {row(replace(step, parent=None), steps, desk.now)}"
        for step in steps.of(task)
    ]
    if task.notes:
        lines += ["", *(f"  {line}" for line in printable(task.notes).splitlines())]
    return "\n".join(lines)


def _state(desk: Desk, task: Task) -> str:
    if task.is_category and task.mark is None:
        return "a category"
    if not task.is_open:
        return f"done {show_due(task.done_at)}" if task.done_at else "done" if task.done else "marked"
    return state_of(task, desk.now) or "open"


def _days_worked(task: Task) -> str:
    days = [
        f"{show_hours(entry['hours'])} on {show_due(date.fromisoformat(entry['day']))}" for entry in reversed(task.log)
    ]
    return f" ({', '.join(first(days, 3))})" if days else ""
