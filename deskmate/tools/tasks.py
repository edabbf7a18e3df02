"""The task tools. Each is a docstring for the model, a few lines of work, and a sentence back.

None of them talks to the server about a change. They describe it as a `TaskEdit`, and the desk previews
it, journals it, makes it and prints the receipt. docs/toolkit.md shows how to write one more.
"""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from deskmate.desk import current_desk, tool
from deskmate.errors import BadArgument
from deskmate.planning import exceptions
from deskmate.planning.answers import answer_in_words
from deskmate.tasks import editing, lookup
from deskmate.tasks.adding import additions
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.courses import course_names
from deskmate.tasks.hours_left import log_and_ask
from deskmate.tasks.task import Priority
from deskmate.tasks.time_worked import hours_by_course, hours_worked, parse_period, past_day
from deskmate.toolkit import Effect

Hours = int | float | str
Percent = int | float | str


class NewTask(TypedDict):  # One task of a batch. A docstring here would be sent to the model.
    title: str
    hours: NotRequired[Hours]
    due: NotRequired[str]
    course: NotRequired[str]
    priority: NotRequired[Priority]
    notes: NotRequired[str]
    repeat: NotRequired[str]
    start: NotRequired[str]
    exam: NotRequired[bool]
    place: NotRequired[str]
    weight: NotRequired[Percent]
    mark: NotRequired[Percent]
    link: NotRequired[str]


@tool(Effect.ADDS)
def add_study_task(
    title: str,
    hours: Hours = "",
    due: str = "",
    course: str = "",
    priority: Priority | None = None,
    notes: str = "",
    repeat: str = "",
    start: str = "",
    parent: str = "",
    exam: bool = False,
    place: str = "",
    weight: Percent = "",
    mark: Percent = "",
    link: str = "",
) -> str:
    """Add one new task or exam to the user's list. Leave out whatever the user did not say.

    Args:
        title: What is to be done, without its length or deadline, such as "Biology homework".
        hours: How long it will take, in hours or as said: 3, "90 minutes". For an exam, the revision.
        due: The deadline as said, in English: "friday", "tomorrow 5pm", or exactly YYYY-MM-DD HH:MM.
            For an exam its slot: "10 Feb 14:00-16:00".
        course: The course, such as "BIO 101".
        priority: How much it matters.
        notes: Any detail. For a task from a document, its file and page.
        repeat: How it recurs: "every weekday", "every Tuesday until May", or exactly
            every N weeks on Mon until YYYY-MM-DD.
        start: When it opens. No work is planned before.
        parent: The task that it is a step of.
        exam: True for an exam or test that is sat.
        place: Where, such as "Hall B".
        weight: What it counts for: "15%", "50 points", "5% extra credit".
        mark: What it got: "17/20", "85%".
        link: Its web address.

    Returns:
        The stored task with its id, or an error.
    """
    words = {
        "title": title,
        "hours": hours,
        "due": due,
        "course": course,
        "priority": priority,
        "notes": notes,
        "repeat": repeat,
        "start": start,
        "parent": parent,
        "exam": exam,
        "place": place,
        "weight": weight,
        "mark": mark,
        "link": link,
    }
    desk = current_desk()
    return change_tasks(desk, additions(desk, [words]))


@tool(Effect.ADDS)
def add_study_tasks(tasks: list[NewTask], parent: str = "") -> str:
    """Add several new tasks in one call, all or none: a syllabus's deadlines, a paper's steps.

    Args:
        tasks: Each as in add_study_task.
        parent: The task that these are steps of.

    Returns:
        The tasks, and likely duplicates.
    """
    desk = current_desk()
    edits = additions(desk, [{**words, "parent": parent} for words in tasks])
    duplicates = lookup.duplicates_of(desk, edits)
    return change_tasks(desk, edits) + desk.remark(duplicates)


@tool(Effect.READS)
def list_tasks(
    due_by: str = "",
    course: str = "",
    search: str = "",
    status: Literal["open", "done", "all"] = "open",
    page: int = 1,
    finished: str = "",
) -> str:
    """Show the user's tasks, soonest first. Answers what is due or left to do.

    Args:
        due_by: Only tasks due by then, overdue ones included: "today", "friday", "this week".
        course: Only this course: "biology".
        search: Only titles with these words.
        status: Which tasks to show.
        page: Of a long list.
        finished: To list what was finished in a period instead: "today", "last week", "since 1 Oct".

    Returns:
        Each task, with its id and hours left.
    """
    desk = current_desk()
    return lookup.show_page(desk, lookup.Wanted(search, course, status, due_by, finished=finished), page)


@tool(Effect.CHANGES)
def update_tasks(
    tasks: list[str],
    title: str = "",
    hours: Hours = "",
    due: str = "",
    course: str = "",
    priority: Priority | None = None,
    notes: str = "",
    repeat: str = "",
    reopen: bool = False,
    start: str = "",
    parent: str = "",
    exam: bool | None = None,
    place: str = "",
    weight: Percent = "",
    mark: Percent = "",
    link: str = "",
    add_notes: str = "",
    which: str = "",
    left: Hours = "",
) -> str:
    """Change existing tasks: move a deadline, re-estimate, note a mark. Give only what changes; "none" clears it.

    Args:
        tasks: Ids or titles: ["12", "essay"]. "every quiz" is all with that word, "overdue" all late ones.
        title: The new title.
        hours: The new estimate: 3, "90 minutes".
        due: As said, in English: "monday", or a shift: "a week later".
        course: The new course.
        priority: The new priority.
        notes: Notes that erase the old ones. Mostly add_notes is wanted.
        repeat: The new repeat: "every week".
        reopen: True to mark it as not done.
        start: When it opens.
        parent: The task that it is a step of.
        exam: Whether it is an exam.
        place: Where it is.
        weight: "5%" each, "50 points", or "15% together" to share among the tasks or a repeat's times.
        mark: What it got: "17/20", "85%". It then counts as handed in, with no other call.
        link: Its web address.
        add_notes: A note to add below the others.
        left: Hours still needed: 2 for "two more hours". "+2" adds to those left.
        which: Of a repeat: "every", or a later time's day. Else its next time.

    Returns:
        The tasks, and what changed.
    """
    words = {
        "title": title,
        "hours": hours,
        "due": due,
        "course": course,
        "priority": priority,
        "notes": notes,
        "repeat": repeat,
        "start": start,
        "parent": parent,
        "exam": exam,
        "place": place,
        "weight": weight,
        "mark": mark,
        "link": link,
        "add_notes": add_notes,
        "left": left,
    }
    return exceptions.update(current_desk(), tasks, words, reopen=reopen, which=which)


@tool(Effect.CHANGES)
def complete_tasks(tasks: list[str]) -> str:
    """Mark tasks as done, when the user has finished or handed them in.

    Args:
        tasks: Ids or titles: ["12", "essay"].

    Returns:
        The tasks, and each repeat's next.
    """
    desk = current_desk()
    edits, remarks = editing.completions(desk, tasks)
    return change_tasks(desk, edits) + desk.remark(remarks)


@tool(Effect.ASKS, previews=True)
def delete_tasks(tasks: list[str], which: str = "") -> str:
    """Remove unwanted tasks. For finished work use complete_tasks.

    Args:
        tasks: Ids or titles: ["12", "essay"].
        which: Of a repeat, what to skip: "next", "15 to 19 Feb". Or "every".

    Returns:
        What was deleted.
    """
    desk = current_desk()
    return exceptions.drop(desk, tasks, which)


@tool(Effect.ADDS)
def log_time(task: str = "", hours: Hours = "", day: str = "", blocks: str = "") -> str:
    """Record time already worked on an existing task. For work still to do, use update_tasks(left).

    Args:
        task: Its id or title.
        hours: The time worked: 2, "45 minutes".
        day: When, if not today: "yesterday", "monday".
        blocks: In place of hours, how the unlogged blocks went: "done" as planned, "skipped", or each in order:
            "1h, 0, done". Needs no task. With no day: all earlier days.

    Returns:
        The task and its time spent.
    """
    desk = current_desk()
    if blocks.strip():
        if hours:
            raise BadArgument("Give hours or blocks, and not both.")
        return answer_in_words(desk, blocks, day, task)
    if hours == "" or not task:
        raise BadArgument(f"Missing argument {'hours' if task else 'task'}. Give task and hours, or else blocks.")
    found = lookup.find_tasks(desk, [task])
    entry = {"day": str(past_day(day, desk.now)), "hours": hours_worked(hours)}
    return log_and_ask(desk, [TaskEdit("log time on", each, {"log": [*each.log, entry]}) for each in found])


@tool(Effect.READS)
def study_report(period: str = "this week") -> str:
    """Add up the hours studied, in all and by course.

    Args:
        period: "today", "this week", "last week", "this month", "last 14 days", "since 1 Oct" or "all".

    Returns:
        The totals.
    """
    desk = current_desk()
    start, end = parse_period(period, desk.now)
    return hours_by_course(desk.client.all(), start, end, course_names(desk))
