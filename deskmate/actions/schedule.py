"""Keeps the user's study times and timetable, and feeds them to the planner."""

from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from deskmate.actions.saved_week import load, new_id, save
from deskmate.desk import Desk
from deskmate.errors import BadArgument, InvalidInput
from deskmate.study.formats.detect import is_calendar
from deskmate.study.planning.availability import DEFAULT, Availability, parse_availability
from deskmate.study.planning.planner import Busy, Plan, make_plan
from deskmate.text import count
from deskmate.workspace.documents import MAX_TEXT_BYTES, read_bytes, text_of


def current_plan(desk: Desk, days: int) -> Plan:
    """Plan the open tasks with the saved study times and timetable."""
    saved = load(desk)
    tasks = desk.client.all()
    plan = make_plan(tasks, _availability(saved), lambda start, end: _classes(saved, start, end), desk.now, days)
    return replace(plan, study_times=_describe(desk, saved))


def saved_availability(desk: Desk) -> str:
    """Say which study times and timetable the plan uses."""
    return _describe(desk, load(desk))


def save_availability(desk: Desk, times: str, timetable: Path | None, *, forget_timetable: bool = False) -> str:
    """Save new study times, a copy of a timetable, or both."""
    desk.means("study times")
    if not (times.strip() or timetable or forget_timetable):
        raise BadArgument("Nothing was given. Give the study times, a timetable file, or both.")
    saved = load(desk)
    if times.strip():
        saved["week"] = parse_availability(times).week
    if forget_timetable:
        saved["calendars"] = []
    remark = ""
    if timetable:
        from deskmate.study.formats.calendars import count_classes

        text = text_of(read_bytes(timetable, timetable.name, MAX_TEXT_BYTES), timetable.name)
        if not is_calendar(text) or not count_classes(text):
            raise InvalidInput(f"{timetable.name} is not a calendar with classes in it. Export the timetable as .ics.")
        source = {"path": str(timetable.resolve()), "address": None}
        saved["calendars"] = [{"id": new_id(saved), **source, "name": timetable.name, "calendar": text}]
        remark = f" ({count(len(_classes(saved, desk.now, desk.now + timedelta(14))), 'event')} in the next 14 days)"
    return save(desk, saved, "your study times", f": {_describe(desk, saved)}{remark}")


def _availability(saved: dict[str, Any]) -> Availability:
    if "week" not in saved:
        return parse_availability(DEFAULT)
    return Availability(tuple(tuple(map(tuple, spans)) for spans in saved["week"]))


def _describe(desk: Desk, saved: dict[str, Any]) -> str:
    default = "" if "week" in saved else f" (the default; set yours with `{desk.settings.program} availability`)"
    timetable = "".join(f", less the classes in {each['name']}" for each in saved["calendars"])
    return f"{_availability(saved)}{default}{timetable}"


def _classes(saved: dict[str, Any], start: datetime, end: datetime) -> list[Busy]:
    if not saved["calendars"]:
        return []
    from deskmate.study.formats.calendars import classes_between

    return classes_between(saved["calendars"][0]["calendar"], start, end)
