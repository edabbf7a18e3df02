"""All that is known about a task."""

from deskmate.actions.lookup import state_of
from deskmate.desk import Desk
from deskmate.study.planning.steps import Steps
from deskmate.study.task import Task, show_due, show_hours, show_percent
from deskmate.text import first, one_line, printable


def describe(desk: Desk, task: Task, steps: Steps) -> str:
    """Return its fields, its steps, the time worked on it, and its notes, whole."""
    parents, family = steps.parents(task), [task, *steps.below(task)]
    spent = sum(each.spent_hours for each in family)
    facts = {
        "State": _state(desk, task),
        "Course": task.course,
        "Opens": task.start and show_due(task.start),
        "Exam" if task.kind == "exam" else "Due": task.due and task.when.partition(" ")[2],
        "Place": task.place,
        "Repeats": task.repeat,
        "Priority": task.priority != "normal" and task.priority,
        "Revision" if task.kind == "exam" else "Estimate": steps.size(task) and show_hours(steps.size(task)),
        "Worked": spent and show_hours(spent) + _days_worked(task),
        "Left": spent and task.is_open and steps.size(task) and show_hours(sum(map(steps.hours_left, family))),
        "Weight": task.weight is not None and f"{show_percent(task.weight)} of the grade",
        "Mark": task.mark is not None and show_percent(task.mark),
        "Step of": parents and parents[0].label,
        "Link": task.link,
        "Steps": steps.progress(task),
    }
    lines = [task.label, *(f"  {name:<9} {one_line(str(value))}" for name, value in facts.items() if value)]
    lines += [
        f"    [{' ' if step.is_open else 'x'}] {step}".removesuffix(f" · step of #{task.id}") for step in steps.of(task)
    ]
    if task.notes:
        lines += ["", *(f"  {line}" for line in printable(task.notes).splitlines())]
    return "\n".join(lines)


def _state(desk: Desk, task: Task) -> str:
    if not task.is_open:
        return "done" if task.done else "marked"
    return state_of(task, desk.now) or "open"


def _days_worked(task: Task) -> str:
    days = [f"{show_hours(entry['hours'])} on {entry['day']}" for entry in reversed(task.log)]
    return f" ({', '.join(first(days, 3))})" if days else ""
