"""Adds up the hours that were worked."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from deskmate.errors import BadArgument, InvalidInput
from deskmate.language.deadlines import parse_deadline
from deskmate.language.lengths import add_months, parse_hours
from deskmate.language.words import WEEKDAY, with_digits
from deskmate.tasks.courses import Names
from deskmate.tasks.task import Task, due_day, show_due, show_hours
from deskmate.text import fold, shorten


def hours_worked(amount: float | str) -> float:
    """Read the time that was worked on one day."""
    hours = parse_hours(amount)
    if not 0 < hours <= 24:
        raise InvalidInput(
            'The time worked on one day is above 0 and at most 24 hours. For minutes, write "45 min". '
            "For several days, log each apart."
        )
    return hours


def past_day(text: str, now: datetime) -> date:
    """Read the day on which work was done. A weekday is the latest one, and no day is in the future."""
    words = fold(text).removeprefix("on ").replace("last night", "yesterday")
    words = re.sub(r" ?\b(this |in the )?(morning|afternoon|evening)$", "", words) or "today"
    if re.fullmatch(WEEKDAY, words):
        day = due_day(parse_deadline(words, now - timedelta(7)))
    else:
        day = due_day(parse_deadline(words, now, look_back=364))
    if day > now.date():
        raise InvalidInput(f"{show_due(day)} is in the future. Give the day on which the work was done.")
    return day


def parse_period(text: str, now: datetime) -> tuple[date, date]:
    """Return the first and last day of "this week", "last month", "last 14 days", "since 1 Oct" or "all"."""
    words, today = with_digits(fold(text)), now.date()
    if match := re.fullmatch(r"(this |last )?(week|month)", words):
        back = match[1] == "last "
        if match[2] == "month":
            return add_months(today, -back, 1), add_months(today, -back, 31)
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(6)
    if match := re.fullmatch(r"(?:the )?(?:last|past) ([1-9]\d{0,2}) (day|week)s?", words):
        return today - timedelta(int(match[1]) * (7 if match[2] == "week" else 1) - 1), today
    if words in ("all", "all time"):
        return date.min, today
    try:
        day = past_day(words.removeprefix("since "), now)
    except InvalidInput:
        raise BadArgument(
            f'The period "{shorten(text, 40)}" is unclear. Use "today", "this week", "last week", "this month", '
            '"last 14 days", "since 1 Oct" or "all".'
        ) from None
    return day, today if words.startswith("since ") else day


def show_period(start: date, end: date) -> str:
    """Write what `parse_period` has read."""
    return "in all" if start == date.min else f"from {show_due(start)} to {show_due(end)}"


def hours_by_course(tasks: Iterable[Task], start: date, end: date, names: Names | None = None) -> str:
    """Return the total for those days, and a line for each course."""
    totals: dict[str, float] = defaultdict(float)
    for course in (names or Names()).courses(tasks):
        log = (entry for task in course.tasks for entry in task.log)
        totals[course.name] += sum(entry["hours"] for entry in log if str(start) <= entry["day"] <= str(end))
    lines = [
        f"{course}: {show_hours(hours)}" for course, hours in sorted(totals.items(), key=lambda pair: -pair[1]) if hours
    ]
    return "\n".join([f"Studied {show_hours(sum(totals.values()))} {show_period(start, end)}.", *lines])
