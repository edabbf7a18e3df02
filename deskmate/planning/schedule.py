"""Keeps the study times and limits, gives the planner the whole week, and takes a way out if it does not fit."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from deskmate.advice import Advice
from deskmate.desk import Desk
from deskmate.desk.events import Note
from deskmate.desk.rows import save_rows
from deskmate.errors import BadArgument, DeskmateError, InvalidInput
from deskmate.imports import feed_health
from deskmate.language.busy_time import Busy, BusyTime
from deskmate.language.study_times import split_limits
from deskmate.planning import begun, left_out, remembered, saved_week, timetables
from deskmate.planning.availability import DEFAULT, Availability, Span, parse_availability, to_minute
from deskmate.planning.kept import Kept
from deskmate.planning.not_again import plan_around
from deskmate.planning.pinned import Pin, without_overlaps
from deskmate.planning.plan import Plan
from deskmate.planning.planner import HORIZON_DAYS, Planning, Workload, check_days
from deskmate.planning.relief import relieved, with_its_limits
from deskmate.planning.saved_week import Saved
from deskmate.planning.ways_out import WaysOut, with_dates_of_their_own
from deskmate.tasks import editing
from deskmate.tasks.changes import TaskEdit, change_tasks
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task, show_hours
from deskmate.text import count

MAX_DAYS_EARLY = 14


def current_plan(desk: Desk, days: int, tasks: list[Task] | None = None, *, is_shown: bool = False) -> Plan:
    """Plan the open tasks with the saved study times, limits, busy time and pins. Blocks stay where they were.

    Say if the student `is_shown` its blocks, so that they are asked later how those went.
    """
    return plan_and_record(desk, days, tasks, is_shown=is_shown)[0]


def plan_and_record(
    desk: Desk, days: int, tasks: list[Task] | None = None, *, is_shown: bool = False
) -> tuple[Plan, begun.Begun]:
    """Return the same plan, and the record of the blocks that have begun."""
    saved, tasks = saved_week.load(desk), desk.client.all() if tasks is None else tasks
    basis = _basis(desk, saved)
    kept = remembered.recall(desk, basis)
    past = _begun(desk, saved, kept, tasks)
    plan = _plan(desk, saved, days, kept, tasks, past)
    past = past.followed_by(plan.kept.blocks, is_shown=is_shown)
    begun.store(desk, past)
    if plan.kept != kept:
        remembered.remember(desk, basis, plan.kept)
    return plan, past


def _begun(desk: Desk, saved: Saved, kept: Kept, tasks: list[Task]) -> begun.Begun:
    def busy_spans(start: int, end: int) -> list[Span]:
        events = busy_between(saved, *(datetime.fromtimestamp(each * 60, desk.now.tzinfo) for each in (start, end)))
        return [(to_minute(each.start), to_minute(each.end)) for each in events if each.kind != "free"]

    return begun.load(desk, tasks).caught_up(kept.blocks, saved_pins(desk, tasks), busy_spans)


def _note_what_has_begun(desk: Desk) -> None:
    """Do this before the kept plan stops counting."""
    with suppress(DeskmateError):
        if desk.database.keys("begun"):
            current_plan(desk, 1)


def plan_afresh(desk: Desk, days: int) -> Plan:
    """Let any block move that is not pinned. That is a turn, so it can be undone."""
    check_days(days)
    _note_what_has_begun(desk)
    with desk.lock():
        fresh_start = {"": (desk.database.get("fresh_start") or 0) + 1}
        save_rows(desk, {"fresh_start": fresh_start}, "a fresh plan", ". Pinned blocks stay where they are")
    return _plan(desk, saved_week.load(desk), days) if desk.policy.dry_run else current_plan(desk, days, is_shown=True)


def keep(desk: Desk, kept: Kept) -> None:
    """Have the next plan start from these blocks."""
    remembered.remember(desk, _basis(desk, saved_week.load(desk)), kept)


def _basis(desk: Desk, saved: Saved) -> str:
    """A kept plan counts only while this stays the same. So new study times make a new plan."""
    return f"{desk.client.connection.place} {_availability(saved)!r} {desk.database.get('fresh_start') or ''}".rstrip()


def saved_pins(desk: Desk, tasks: Sequence[Task]) -> list[Pin]:
    """Return the pins of these tasks. When one time of a repeat is done, later pins pass to the next."""
    by_id, pins = {task.id: task for task in tasks}, []
    series = {(task.title, task.course): task for task in tasks if task.repeat and task.is_open}
    for number, row in desk.database.rows("pin").items():
        if row["server"] == desk.client.connection.place and (task := by_id.get(row["task"])):
            last = task.last_moment(desk.now.tzinfo)
            if not task.is_open and last and row["start"] >= to_minute(last):
                task = series.get((task.title, task.course), task)
            pins.append(Pin(task.id, row["start"], row["end"], int(number), row["busy_minutes"]))
    return without_overlaps(pins, by_id)


def open_pins(desk: Desk, tasks: list[Task]) -> list[Pin]:
    """Return the same pins, less those that have begun and were logged or skipped."""
    saved = saved_week.load(desk)
    past = _begun(desk, saved, remembered.recall(desk, _basis(desk, saved)), tasks)
    return [pin for pin in saved_pins(desk, tasks) if pin.id not in past.closed_pins]


def busy_between(saved: Saved, start: datetime, end: datetime) -> list[Busy]:
    """Return the classes and the other busy time in a period."""
    from_words = [each for row in saved["busy"] for each in left_out.events_of(row, start, end, saved["left_out"])]
    return timetables.events(saved["calendars"], start, end, saved["left_out"]) + from_words


def whether_it_fits(desk: Desk, saved: Saved) -> str:
    """Show the verdict on a week that was just changed, and return it to add to a result."""
    try:
        plan = _plan(desk, saved, 1)
    except DeskmateError as error:  # The change itself stands.
        return desk.remark([Note(f"Whether everything still fits is not known: {error.problem}", advice=error.advice)])
    return say_how_it_stands(desk, plan)


def say_how_it_stands(desk: Desk, plan: Plan) -> str:
    """Show the verdict, what is short and what is in doubt. Return that to add to a result."""
    warnings = [Note(warning.text, advice=warning.advice) for warning in plan.warnings]
    short = [Note(text, advice=advice) for text, advice in plan.shortage(3)]
    return desk.remark([Note(plan.verdict(), advice=plan.advice), *short, *warnings])


def current_availability(desk: Desk) -> Availability:
    """Return the study times and limits that the plan uses."""
    return _availability(saved_week.load(desk))


def saved_availability(desk: Desk) -> Note:
    """Say which study times, limits and calendars the plan uses."""
    saved = saved_week.load(desk)
    return Note(f"Study times: {_describe(saved)}", advice=() if "week" in saved else (Advice("study times"),))


def save_availability(
    desk: Desk,
    times: str,
    sources: Sequence[Path | str] = (),
    *,
    forget_timetables: bool = False,
    are_uploads: bool = False,
    max_hours: float | None = None,
    days_early: int | None = None,
) -> str:
    """Save what is given, and keep the rest. A limit of 0 is no limit. A source is a file or an address."""
    desk.record_target("study times")
    times, limits = split_limits(times)
    limits |= {
        name: value for name, value in (("max_hours", max_hours), ("days_early", days_early)) if value is not None
    }
    if not (times or sources or forget_timetables or limits):
        raise BadArgument("Nothing was given. Give the study times, a timetable file, or a limit.")
    _check(limits)
    week = {"week": parse_availability(times).week} if times else {}
    calendars = [timetables.read_timetable(desk, source, is_an_upload=are_uploads) for source in sources]
    remark = f" ({timetables.coming_events(desk, calendars)})" if calendars else ""
    _note_what_has_begun(desk)
    with saved_week.changing(desk) as saved:
        before, had = _limits(saved), [each["name"] for each in saved["calendars"]]
        saved.update(week, **limits)
        if forget_timetables:
            saved["calendars"] = []
        replaced = [name for calendar in calendars if (name := timetables.put(saved, calendar))]
        gone = [part for part in before if part not in _limits(saved)]
        remark += f". Before: {', '.join(gone)}" if gone else ""
        remark += f". Removed the classes in {' and '.join(had)}" if forget_timetables and had else ""
        remark += f". It replaces the earlier copy of {' and '.join(replaced)}" if replaced else ""
        receipt = saved_week.save(desk, saved, "your study times", f": {_describe(saved)}{remark}")
    if "week" not in saved:
        receipt += desk.remark([Note("The study times are still the default.", advice=(Advice("study times"),))])
    return receipt + whether_it_fits(desk, saved)


def _check(limits: dict[str, float]) -> None:
    if limits.get("max_hours") and not 0.25 <= limits["max_hours"] <= 24:
        raise BadArgument("The most hours in a day is a number from 0.25 to 24, or 0 for no limit.")
    if limits.get("days_early", 0) not in range(MAX_DAYS_EARLY + 1):
        raise BadArgument(f"Work can be finished 1 to {MAX_DAYS_EARLY} days early, or 0 for just in time.")


def _plan(
    desk: Desk,
    saved: Saved,
    days: int,
    kept: Kept | None = None,
    tasks: list[Task] | None = None,
    past: begun.Begun | None = None,
) -> Plan:
    tasks, kept = desk.client.all() if tasks is None else tasks, kept or Kept()
    past = past or _begun(desk, saved, kept, tasks)
    extra = [
        (to_minute(start), to_minute(end))
        for entry in map(BusyTime.from_stored, saved["extra"])
        for start, end in entry.between(desk.now, desk.now + timedelta(HORIZON_DAYS))
    ]
    pinned = past.less_the_closed(saved_pins(desk, tasks))
    load = Workload(tasks, _availability(saved), desk.now, days, kept.until)
    exact = Planning(load, partial(busy_between, saved), kept, pinned, extra)
    made_from = zlib.crc32(ascii([desk.now.date(), tasks, saved, pinned]).encode())
    if made_from != kept.made_from and (fewer := relieved(kept, exact.plan(), tasks, pinned, desk.now)) != kept:
        exact = replace(exact, kept=fewer)
    plan = plan_around(exact, past.unworked(), tasks, is_unchanged=made_from == kept.made_from)
    plan = past.shown_in(replace(plan, kept=replace(with_its_limits(plan, tasks, desk.now), made_from=made_from)))
    warnings = feed_health.warnings(desk, tasks)
    return replace(plan, study_times=_describe(saved), warnings=warnings, has_default_times="week" not in saved)


def _availability(saved: Saved) -> Availability:
    week = saved.get("week") or parse_availability(DEFAULT).week
    return Availability(
        tuple(tuple((start, end) for start, end in spans) for spans in week),
        saved.get("max_hours") or None,
        saved.get("days_early", 0),
    )


def _describe(saved: Saved) -> str:
    parts = _limits(saved)
    if "week" not in saved:
        parts[0] += " (the default)"
    if saved["calendars"]:
        parts.append(f"less the classes in {' and '.join(each['name'] for each in saved['calendars'])}")
    return ", ".join(parts)


def _limits(saved: Saved) -> list[str]:
    """Return the study times, and each limit that is set."""
    availability = _availability(saved)
    parts = [str(availability)]
    if availability.max_hours:
        parts.append(f"at most {show_hours(availability.max_hours)} a day")
    if availability.days_early:
        parts.append(f"finishing {count(availability.days_early, 'day')} early")
    return parts


def fingerprint_of(ways: WaysOut) -> str:
    """Return a value that changes when the ways out would do something else."""
    ids = [sorted(task.id for task in tasks) for tasks in (ways.drop, ways.postpone, ways.drop_then)]
    return str(zlib.crc32(ascii([ids, ways.lift_the_limit]).encode()))


def take_way_out(desk: Desk, way: str, seen: str) -> str:
    """Do "drop", "postpone" or "lift", if the ways out still have the fingerprint that the user has `seen`."""
    ways = current_plan(desk, 1).ways_out
    if not ways or fingerprint_of(ways) != seen:
        raise InvalidInput("The plan has changed meanwhile, so nothing was done. Look at it again.")
    if way == "lift" and ways.lift_the_limit:
        return save_availability(desk, "", max_hours=0)
    if way == "drop":
        edits = editing.deletions(desk, [str(task.id) for task in ways.drop])
    elif way == "postpone" and ways.postpone:
        edits = _postponements(desk, ways)
    else:
        raise InvalidInput("That is not a way out of this plan. Choose one of those that are shown.")
    return change_tasks(desk, edits) + whether_it_fits(desk, saved_week.load(desk))


def _postponements(desk: Desk, ways: WaysOut) -> list[TaskEdit]:
    """A step with no date is due with its parent. So the steps lose theirs, as does any step above them."""
    tasks = desk.client.all()
    steps, wanted = Steps(tasks), {step.id for step in ways.postpone}
    chains = [with_dates_of_their_own(task, steps) for task in tasks if task.id in wanted]
    dated = {str(step.id) for chain in chains for step in chain if step.due}
    edits = editing.updates(desk, sorted(dated, key=int), {"due": "none"}, reopen=False)
    if ways.drop_then:
        edits += editing.deletions(desk, [str(task.id) for task in ways.drop_then])
    return edits
