"""The tools for a whole term: bringing in deadlines, and seeing whether they fit."""

from typing import Literal

from deskmate.actions import reading
from deskmate.desk import current_desk, tool
from deskmate.toolkit import Effect


@tool(Effect.READS)
def plan_week(days: int = 7) -> str:
    """Plan the work. Answers "what do I do today?", "will I make it?", "what can I drop?".

    Args:
        days: How many days to show, from today. The verdict always counts every deadline.

    Returns:
        The verdict, blocks, classes, deadlines and exams, and checked ways out if it does not fit.
    """
    from deskmate.actions.schedule import current_plan
    from deskmate.study.planning.today import in_words

    desk = current_desk()
    plan = current_plan(desk, days)
    desk.output.note(plan.verdict(), plan)
    return in_words(plan)


@tool(Effect.CHANGES)
def set_availability(times: str = "", timetable: str = "") -> str:
    """Remember when the user can study, and the calendar of their classes, for plan_week.

    Args:
        times: The whole week, in English, such as "weekdays 4 to 9 pm, Saturday morning". It replaces the old times.
        timetable: An .ics file whose classes are busy time, or "none" to forget it.

    Returns:
        The times as they were saved.
    """
    from deskmate.actions.schedule import save_availability

    desk = current_desk()
    if timetable.lower() in ("", "none"):
        return save_availability(desk, times, None, forget_timetable=bool(timetable))
    return save_availability(desk, times, reading.existing(desk, desk.workspace(), timetable))


@tool(Effect.CHANGES)
def import_tasks(path: str, date_order: Literal["dmy", "mdy"] | None = None, columns: list[str] | None = None) -> str:
    """Import all the tasks in a calendar (.ics), table (.csv, .xlsx) or Markdown checklist. Safe to repeat.

    It cannot fetch a web address: the user runs the `import` command for that.

    Args:
        path: The file, such as "canvas.ics".
        date_order: Whether day or month comes first, if an import asked.
        columns: Corrections to the columns used, such as ["due=Hand-in date"].

    Returns:
        What was added, updated and skipped.
    """
    from deskmate.actions import importing

    desk = current_desk()
    importing.refuse_address(desk, path)
    file = reading.existing(desk, desk.workspace(), path)
    return importing.import_file(desk, file, importing.table_options(columns or [], date_order))
