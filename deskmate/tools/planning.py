"""The tools for a whole term: bringing in deadlines, and seeing whether they fit."""

from typing import Literal

from deskmate import lists
from deskmate.advice import Advice, with_tools
from deskmate.desk import current_desk, tool
from deskmate.errors import BadArgument, InvalidInput
from deskmate.files import reading
from deskmate.imports import importing
from deskmate.planning import extra_time, pins
from deskmate.planning.busy import change_busy, leave_out, show_busy
from deskmate.planning.plan import in_words
from deskmate.planning.schedule import current_plan, plan_afresh, save_availability
from deskmate.sync import refresh_on_request
from deskmate.toolkit import Effect


@tool(Effect.READS)
def plan_week(days: int = 7) -> str:
    """Plan the work. Answers "what do I do today?", "will I make it?", "what can I drop?", "Tuesday's classes?".

    Args:
        days: How many days to show. The verdict counts every deadline.

    Returns:
        The verdict, blocks, classes, deadlines and exams, and checked ways out if it does not fit.
    """
    desk = current_desk()
    plan = current_plan(desk, days, is_shown=True)
    warnings = plan.first_warnings()
    for text, advice in [(plan.verdict(), plan.advice), *warnings]:
        desk.output.note(text, *advice, subject=plan)
    return "\n".join([*(with_tools(text, advice) for text, advice in warnings), in_words(plan)])


@tool(Effect.CHANGES)
def pin_block(task: str = "", to: str = "", instead_of: str = "", unpin: str = "", afresh: bool = False) -> str:
    """Move a study block, and keep it there. The deadline stays.

    Args:
        task: Its id or title.
        to: In English: "tomorrow morning" or "Friday 9 to 11am".
        instead_of: When the block that moves is now: "tonight".
        unpin: The id of a pin to remove.
        afresh: True to plan all unpinned blocks anew.

    Returns:
        The block, and whether all fits.
    """
    desk = current_desk()
    if (task or instead_of) and not to:
        raise BadArgument("The block needs a new time.", for_model="Say in `to` where it goes.")
    told = [pins.unpin(desk, [unpin])] if unpin else []
    told += [pins.pin_in_words(desk, task, to, instead_of)] if to else []
    told += [in_words(plan_afresh(desk, 7))] if afresh else []
    return "\n".join(told) or pins.show_pins(desk)


@tool(Effect.CHANGES)
def set_availability(
    times: str = "", timetable: str = "", max_hours: float | None = None, days_early: int | None = None, also: str = ""
) -> str:
    """Save the user's usual study times, limits and class calendars. What is left out stays.

    Args:
        times: The whole week, in English: "weekdays 4 to 9 pm, Saturday morning", or exactly
            Mon-Fri HH:MM-HH:MM. It replaces the old times.
        timetable: An .ics file to add, whose classes are busy time, or "none" to forget them all.
        max_hours: The most study in one day. 0 lifts the limit.
        days_early: Days before a deadline to finish, if possible. 0 clears it.
        also: Extra time, once: "tomorrow 7 to 9pm".

    Returns:
        What was saved.
    """
    desk = current_desk()
    if "://" in timetable:
        raise InvalidInput(
            "A calendar's address is a secret, so a model cannot fetch it.", Advice("add timetable", "ADDRESS")
        )
    forget = timetable.lower() == "none"
    files = [reading.existing(desk, desk.workspace(), timetable)] if timetable and not forget else []
    told = [extra_time.add_in_words(desk, [also])] if also else []
    if not also or times or timetable or max_hours is not None or days_early is not None:
        told += [
            save_availability(desk, times, files, forget_timetables=forget, max_hours=max_hours, days_early=days_early)
        ]
    return "\n".join(told)


@tool(Effect.CHANGES)
def busy_time(add: list[str] | None = None, remove: list[str] | None = None, skip: str = "", days: str = "") -> str:
    """Save time when the user cannot study: a shift, a trip, a day off. With no arguments, list it.

    Args:
        add: What and when, in English: ["no study Thursday", "away 22 to 24 Jan", "work every Tuesday 5 to 9"],
            or exactly TITLE YYYY-MM-DD HH:MM-HH:MM.
        remove: Ids or titles of busy time or calendars: ["2"].
        skip: An id, a title or "classes" that is off on `days`.
        days: Such as "15 to 19 Feb".

    Returns:
        What was saved, and whether all fits.
    """
    desk = current_desk()
    told = [leave_out(desk, [skip], days)] if skip or days else []
    told += [change_busy(desk, add or [], remove or [])] if add or remove else []
    return "\n".join(told) or show_busy(desk)


@tool(Effect.CHANGES)
def import_tasks(
    path: str = "",
    date_order: Literal["dmy", "mdy"] | None = None,
    columns: list[str] | None = None,
    rows: list[str] | None = None,
    classes: list[str] | None = None,
) -> str:
    """Import a calendar, table, checklist, syllabus or timetable grid. Safe to repeat.

    Args:
        path: Such as "canvas.ics". With none, the saved feeds are refreshed.
        date_order: If an import asked.
        columns: Corrections: ["due=Hand-in date"].
        rows: If an import asked.
        classes: If an import asked.

    Returns:
        What was added, updated and skipped.
    """
    desk = current_desk()
    if not path:
        return refresh_on_request(desk)
    importing.refuse_address(path)
    file = reading.existing(desk, desk.workspace(), path)
    options = importing.table_options(columns or [], date_order)
    return lists.import_for_a_model(desk, file, options, rows or [], classes or [])
