"""The screen Week: the calendar, its pins, busy and extra time, and the ways out when the work does not fit."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from fastapi import APIRouter, Response

from deskmate.desk import Desk
from deskmate.errors import InvalidInput
from deskmate.language.busy_time import BusyTime
from deskmate.planning import extra_time, pins
from deskmate.planning.busy import add_span, change_busy, list_busy
from deskmate.planning.planner import MAX_DAYS
from deskmate.planning.schedule import current_plan, fingerprint_of, plan_afresh, take_way_out
from deskmate.planning.weeks import day_columns, hours_shown
from deskmate.tasks.task import YEARS, show_due
from deskmate.web.page import Page, ThePage

MAX_AHEAD = MAX_DAYS // 7 - 1
LONGEST_NIGHT = timedelta(hours=12)
WAYS = {"drop": "drop what does not fit", "postpone": "postpone steps", "lift": "lift the daily limit"}

router = APIRouter()


@router.get("/week")
def screen(page: ThePage) -> Response:
    """Show the seven days from today, or those some weeks ahead."""
    asked = page.text("ahead")
    ahead = min(int(asked), MAX_AHEAD) if asked.isdecimal() and len(asked) < 10 else 0

    def gather(desk: Desk) -> dict[str, Any]:
        plan = current_plan(desk, 7 * (ahead + 1), is_shown=True)
        columns = day_columns(plan, desk.now, extra_time.saved_entries(desk))
        return {
            "plan": plan,
            "columns": columns,
            "hours": hours_shown(columns),
            "ahead": ahead,
            "is_last": ahead == MAX_AHEAD,
            "seen": plan.ways_out and fingerprint_of(plan.ways_out),
            "busy": list_busy(desk),
            "is_empty": not desk.client.page(1)[1],
        }

    return page.show("week.html", gather)


@router.post("/week/pin")
def pin(page: ThePage) -> Response:
    """Pin the block of a task that began at `was` to other times, or to the same."""
    start, end = _times(page)
    try:
        task, was = int(page.text("task")), datetime.fromtimestamp(int(page.text("was")), UTC)
    except (ValueError, OverflowError, OSError):
        raise InvalidInput("That is no block of the plan. Reload the page, and move it again.") from None

    def move(desk: Desk) -> str:
        zone = desk.now.tzinfo
        return pins.pin_at(desk, task, start.replace(tzinfo=zone), end.replace(tzinfo=zone), was.astimezone(zone))

    return page.change(f"pin {task} {show_due(start)}", move)


@router.post("/week/unpin")
def unpin(page: ThePage) -> Response:
    """Let a pinned block be planned like any other."""
    number = page.text("pin")
    return page.change(f"remove pin {number}", lambda desk: pins.unpin(desk, [number]))


@router.post("/week/afresh")
def afresh(page: ThePage) -> Response:
    """Plan all blocks anew that are not pinned."""
    return page.change("plan afresh", lambda desk: plan_afresh(desk, 7))


@router.post("/week/span")
def mark_time(page: ThePage) -> Response:
    """Mark some time as busy, or as free to study."""
    start, end = _times(page)
    if page.text("as") == "busy":
        return page.change(f"busy {show_due(start)}", lambda desk: add_span(desk, start, end))
    if page.text("as") != "free":
        raise InvalidInput("Choose whether you are busy then, or free to study.")
    begins = start.hour * 60 + start.minute
    entry = BusyTime("", start.date(), start.date(), begins, begins + (end - start) // timedelta(minutes=1))
    return page.change(f"also study {show_due(start)}", lambda desk: extra_time.add(desk, [entry]))


@router.post("/week/extra")
def add_extra_time(page: ThePage) -> Response:
    """Add time to study from words: the student's own, or those of a way out."""
    texts = page.texts("words") or [""]
    return page.change(f"also study {', '.join(texts)}", lambda desk: extra_time.add_in_words(desk, texts))


@router.post("/week/busy")
def add_busy(page: ThePage) -> Response:
    """Add busy time from words."""
    words = page.text("words")
    return page.change(f"busy {words}", lambda desk: change_busy(desk, [words]))


@router.post("/week/free")
def remove_busy(page: ThePage) -> Response:
    """Remove some busy or extra time, or a calendar."""
    entry = page.text("entry")
    return page.change(f"remove busy time {entry}", lambda desk: change_busy(desk, remove=[entry]))


@router.post("/week/way-out")
def take_a_way_out(page: ThePage) -> Response:
    """Make the work fit."""
    way, seen = page.text("way"), page.text("seen")
    return page.change(WAYS.get(way, way), lambda desk: take_way_out(desk, way, seen))


def _times(page: Page) -> tuple[datetime, datetime]:
    """Return the form's `day`, `from` and `to` on the student's own clock. The end may be after midnight."""
    try:
        start, end = (
            datetime.strptime(f"{page.text('day')} {page.text(name)}", "%Y-%m-%d %H:%M") for name in ("from", "to")
        )
    except ValueError:
        raise InvalidInput("That is no day with two times. Choose the day, the start and the end.") from None
    if start.year not in YEARS:
        raise InvalidInput(f"The year {start.year} cannot be planned. Choose another day.")
    if end > start:
        return start, end
    if end.time() == time() or end + timedelta(1) - start <= LONGEST_NIGHT:
        return start, end + timedelta(1)
    raise InvalidInput("The end must come after the start. Choose a later end.")
