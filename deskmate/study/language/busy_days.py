"""Turns the pieces of busy time that name days into dates: "Friday to Sunday", "next week", "22 to 24 Jan"."""

import re
from datetime import date, datetime, time, timedelta

from deskmate.errors import InvalidInput
from deskmate.study.language.busy_words import Piece
from deskmate.study.language.deadlines import add_months, parse_deadline
from deskmate.study.language.words import MONTH, weekdays_in
from deskmate.study.task import due_day, show_due

LOOK_BACK = 120
"""So many days ago, a trip or a repeat with no year may have begun."""

Days = tuple[date, date]
"""A first and a last day."""


def run_of_days(pieces: list[Piece], now: datetime) -> Days:
    """Read "Friday", "Friday to Sunday", "Monday for 3 days" or "until 3 Jan"."""
    named = [each for each in pieces if each.kind in "dkrw"]
    if not named or pieces[0].kind in "ou":
        named.insert(0, Piece("d", "today"))
    first, last = read_days(named[0], now)
    if length := next((each for each in pieces if each.kind == "n"), None):
        return first, first + read_length(length)
    if len(named) > 1:
        counts_from_the_first = not re.search(f"{MONTH}\\b|/|to|next|this", named[1].text)
        last = read_days(named[1], morning_of(first, now) if counts_from_the_first else now)[1]
        if first > last:  # It may have begun already.
            first = read_days(named[0], now, LOOK_BACK)[0]
    if first > last:
        raise InvalidInput(f"it ends on {show_due(last)}, before it starts")
    return first, last


def read_length(piece: Piece) -> timedelta:
    """Return the time from the first day of "for 2 weeks" to its last."""
    *_, number, unit = piece.text.split()
    return timedelta((int(number) if number.isdigit() else 1) * (7 if "week" in unit else 1) - 1)


def read_days(piece: Piece, now: datetime, look_back: int = 0) -> Days:
    """Return the first and last day of one piece: "Friday", "22 to 24 Jan" or "next week"."""
    if piece.kind == "r":
        return _days_of_a_month(piece.text, now)
    if piece.kind == "k":
        return _week_or_month(piece.text, now)
    day = read_day(piece.text, now, look_back)
    return day, day


def _days_of_a_month(text: str, now: datetime) -> Days:
    opening, closing = re.split(r"-|to|until|till|through|thru", text, maxsplit=1)
    month = re.match(rf"{MONTH} ", opening)
    last = read_day(f"{month[0] if month else ''}{closing}", now)
    number = int(re.findall(r"\d+", opening)[0])
    first = add_months(last, 0 if number <= last.day else -1, number)
    if first.day != number or (number > last.day and (month or (last - first).days > 14)):
        raise InvalidInput(f'"{text}" ends before it starts')
    if weekdays_in(opening) - {first.weekday()}:
        raise InvalidInput(f"its first day would be {show_due(first)}")
    return first, last


def _week_or_month(text: str, now: datetime) -> Days:
    today, ahead = now.date(), int("next" in text)
    if dated := re.fullmatch(r"(week|weekend) of (.+)", text):
        first, last = _week_of(read_day(dated[2], now, look_back=6), is_weekend=dated[1] == "weekend")
    elif "week" in text:
        last = today + timedelta(6 - today.weekday() + 7 * ahead)
        first = last - timedelta(1 if "weekend" in text else 6)
    else:
        month = re.search(rf"\b{MONTH}\b.*", text)
        last = read_day(f"end of {month[0]}", now) if month else add_months(today, ahead, 31)
        first = last if "end of" in text else last.replace(day=1)
    return (max(first, today) if last >= today else first), last


def _week_of(day: date, *, is_weekend: bool) -> Days:
    """Return the week or the weekend that a date names. The date itself is always part of it."""
    monday = day - timedelta(day.weekday())
    if not is_weekend:  # Where weeks begin on Sunday, people name them by it.
        return (day, day + timedelta(6)) if day.weekday() == 6 else (monday, monday + timedelta(6))
    if day == monday:
        return day - timedelta(2), day
    if day.weekday() < 4:
        raise InvalidInput(f"{show_due(day)} is not at a weekend")
    return min(day, monday + timedelta(5)), monday + timedelta(6)


def read_day(text: str, now: datetime, look_back: int = 0) -> date:
    """Return the day that the text names. A date with no year may lie up to `look_back` days in the past."""
    try:
        return due_day(parse_deadline(text, now, look_back=look_back))
    except InvalidInput as error:
        reason = str(error).partition("is unclear: ")[2].partition(". ")[0]
        raise InvalidInput(f'for "{text.strip()}", {reason or "there is no such day"}') from None


def morning_of(day: date, now: datetime) -> datetime:
    """Return the start of a day, from which "Thursday" can be counted in place of now."""
    return datetime.combine(day, time(), now.tzinfo)
