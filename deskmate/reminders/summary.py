"""What the one message after a long absence says. It names each task once."""

from collections.abc import Sequence

from deskmate.reminders.message import MAX_LINES
from deskmate.study.planning.plan import Plan
from deskmate.study.reminding.reminder import Reminder
from deskmate.study.task import Task
from deskmate.text import first, shorten

NEXT_DEADLINES = 3


def how_things_stand(plan: Plan, missed: Sequence[Reminder]) -> str:
    """Write the verdict, what the user asked to be told, and a line for each task that is next or was in `missed`."""
    coming: dict[int, Task] = {}
    for task in sorted([*plan.deadlines, *plan.exams], key=lambda task: str(task.due)):
        coming.setdefault(task.id, task)  # Of a task that repeats, the next time.
    study = _study_times(plan) if any(each.kind == "morning" for each in missed) else {}
    named = dict.fromkeys([*list(coming)[:NEXT_DEADLINES], *(each.task for each in missed if each.task)])
    named.update(dict.fromkeys(task_id for task_id in study if task_id in coming))

    lines = [f"Reminder: {each.own_words}" for each in missed if each.own_words and not each.task]
    for task_id in named:
        reminders = [each for each in missed if each.task == task_id]
        parts = [_heading(coming.get(task_id), reminders), *(each.own_words for each in reminders), study.get(task_id)]
        lines.append(" · ".join(dict.fromkeys(filter(None, parts))))
    shown = first([shorten(line, 220) for line in dict.fromkeys(lines)], MAX_LINES)
    return "\n".join([plan.verdict(), *shown, _count_the_rest(len(coming.keys() - named.keys()))]).strip()


def _heading(task: Task | None, reminders: Sequence[Reminder]) -> str:
    """Name a task and its deadline. News of it says both."""
    if news := next((each for each in reminders if each.kind == "news"), None):
        return f"{news.title} · {news.message.removesuffix('.')}"
    return f"{task.title}, {task.when}" if task else reminders[0].title


def _study_times(plan: Plan) -> dict[int, str]:
    """Return when each task's first block of the day starts."""
    times: dict[int, str] = {}
    for block in plan.on(plan.days[0]):
        times.setdefault(block.task.id, f"study {block.start:%a %H:%M}")
    return times


def _count_the_rest(number: int) -> str:
    return f"Other deadlines to come: {number:,}" if number else ""
