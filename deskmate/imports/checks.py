"""Checks a reading: is the sheet a list at all, and do the tasks that came of it look like tasks?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby

from deskmate.imports import titles
from deskmate.imports.cell_dates import CLOCK, SLOT, is_a_weekday, written
from deskmate.imports.cells import Column, Kind, has_a_date, is_a_course, is_a_length, looks_like_work
from deskmate.imports.columns import Choice
from deskmate.imports.found import Entry
from deskmate.imports.headings import SURE, count_known, fields_of, filled, names_a_topic, names_another_date, plain
from deskmate.imports.rows import Rows
from deskmate.imports.schedules import heads_what_is_due, is_plain_about_its_day
from deskmate.language.words import MONTH, WEEKDAY
from deskmate.text import fold, shorten

_DAYS = rf"\b(?:{WEEKDAY}s?|(?:mo|tu|we|th|fr|[mtwrf]){{1,5}})\b"
_MEETING = re.compile(rf"{_DAYS}[ ,|:/-]{{1,4}}(?:from )?{SLOT}")
_MAY_BE_A_DAY = re.compile(
    r"(?:\S+ )?\d\d?\.? (?!points|pts|marks|pages|words|credits|days|weeks)[^\W\d]{3,15}\.?(?: \S+)?"
)


def why_no_list(columns: Sequence[Column], choice: Choice, header: list[str], rows: Rows) -> str:
    """Return why a sheet does not have one task to a row, or "". `rows` are those below the header."""
    if choice.sureness("title") < SURE and choice.sureness("due") < 1:
        if _is_a_grid(columns):
            return "it is a timetable, with the days across it and the times or weeks down it, or the other way round"
        if meetings := _meetings(columns, choice):
            return f"it is a timetable of classes, since {meetings} says when they meet each week"
    if _is_side_by_side(columns, choice):
        return "it has several lists side by side"
    if (number := _second_header(header, rows)) is not None:
        return f"it has several tables one below another, and the second starts in row {number + 1}"
    if "title" not in choice.columns:
        return "no column has the names of tasks"
    title, due = choice.columns["title"], choice.columns.get("due")
    if not (choice.sureness("title") or heads_what_is_due(title) or due):
        return "no heading names a column of tasks, and no column has deadlines"
    return ""


def _is_a_grid(columns: Sequence[Column]) -> bool:
    """The row of weekdays may not have been found as a header, since no dates stand below it."""
    for top in ([column.heading for column in columns], *zip(*(column.cells[:5] for column in columns), strict=True)):
        days = {word for cell in top if is_a_weekday(word := fold(cell).partition(" ")[0].rstrip(","))}
        if len(days) > 2 or (len(days) == 2 and not has_a_date(list(top)) and len(columns) > 2):
            return True
        if sum(bool(re.fullmatch(rf"{CLOCK}|{SLOT}", fold(cell))) for cell in top) > 2:
            return True
    return False


def _meetings(columns: Sequence[Column], choice: Choice) -> Column | None:
    """Return a column of weekly times, or one of weekdays that has times beside it."""
    due = choice.columns.get("due")
    if due and due.has_dates and not (plain(due.heading).startswith("end") or "start" in choice.columns):
        return None
    undated = [column for column in columns if column.share(Kind.DATE) < 0.5]
    if found := next((each for each in undated if each.share_that(lambda c: _MEETING.search(fold(c))) > 0.5), None):
        return found
    times = [column for column in columns if column.share(Kind.TIME) > 0.5]
    has_slots = len(times) > 1 or any(column.share_that(lambda cell: re.match(SLOT, fold(cell))) for column in times)
    days = (column for column in undated if column.share_that(_names_weekdays) > 0.5)
    return next(days, None) if has_slots else None


def _names_weekdays(cell: str) -> bool:
    return is_a_weekday(cell) or bool(re.fullmatch(rf"(?:{_DAYS}(?:[ ,/&-]|and)*){{1,7}}", fold(cell[:60])))


def _is_side_by_side(columns: Sequence[Column], choice: Choice) -> bool:
    counts = Counter(plain(column.heading) for column in columns if column.heading)
    again = [column for column in columns if counts[plain(column.heading)] > 1]
    if choice.sureness("title") or ("title" in choice.columns and heads_what_is_due(choice.columns["title"])):
        return choice.columns["title"] in again and len({plain(column.heading) for column in again}) > 1
    if sum(is_a_course(column.heading) for column in columns) > 1 or sum(bool(fields_of(c.heading)) for c in again) > 1:
        return True
    # With no heading to go by: dates and words come twice in one order, or twice between empty columns.
    blocks = (list(block) for is_used, block in groupby(columns, lambda column: bool(column.filled)) if is_used)
    if sum(any(each.has_dates for each in block) and any(each.has_words for each in block) for block in blocks) > 1:
        return True
    kinds = "".join("d" if each.has_dates else "w" if each.has_words else "-" for each in columns if each.filled)
    return not choice.sureness("due") and bool(re.fullmatch(r"(?=.*d)(?=.*w)(.{2,10}?)\1+", kinds))


def _second_header(header: list[str], rows: Rows) -> int | None:
    """The same header again is only a new page. One that differs heads another table."""
    known = {fold(cell) for cell in header if fields_of(cell)}
    for number, row in rows.items() if known else ():
        shared = sum(fold(cell) in known for cell in row[:100] if cell)
        is_like_it = shared > 1 or (shared == 1 and filled(row) > 1 and _heads_the_dates(row, header))
        if is_like_it and not is_the_header_again(row, header) and count_known(row) and not has_a_date(row):
            return number
    return None


def _heads_the_dates(row: list[str], header: list[str]) -> bool:
    return any(
        fold(cell) == fold(heading) and "due" in fields_of(cell) for cell, heading in zip(row, header, strict=False)
    )


def is_the_header_again(row: list[str], header: list[str]) -> bool:
    """Whether a row only repeats the headings."""
    return filled(row) == filled(header) and all(fold(a) == fold(b) for a, b in zip(row, header, strict=False))


def doubts_about_titles(columns: Sequence[Column], choice: Choice, is_a_schedule: bool) -> Iterator[str]:
    """Yield why the column of titles may be the wrong one."""
    title, due = choice.columns["title"], choice.columns.get("due")
    rival = next((column for column in choice.others(columns) if column.has_words and column.variety > 0.5), None)
    instead = f", and {rival} could be the titles" if rival else ""
    if title.share(Kind.DATE, Kind.BAD_DATE, Kind.WEEKDAY, Kind.TIME) > 0.5:
        yield f"Most titles in {title} are dates or times{instead}."
    elif len(title.sample) > 2 and len({*title.sample}) == 1 and (rival or choice.sureness("title") < SURE):
        yield f"Every title in {title} is the same{instead}."
    elif title.share(Kind.NUMBER) > 0.5:
        yield f"Most titles in {title} are bare numbers{instead}."
    elif due and names_a_topic(title.heading) and choice.sureness("due") < SURE:
        yield f"{title} and {due} look like a schedule of classes, and each topic would become a task."
    elif is_a_schedule and not heads_what_is_due(title) and title.share_that(is_plain_about_its_day) < 1:
        yield f"{due} is the day of class, and the work in {title} may be set on that day, not due."


def doubts_about_deadlines(columns: Sequence[Column], choice: Choice) -> Iterator[str]:
    """Yield why the deadlines may be in another column, or be none."""
    due = choice.columns.get("due")
    if not due:
        others = [column for column in choice.others(columns) if not names_another_date(column.heading)]
        dated = [each for each in (*choice.others(columns), *choice.columns.values()) if each.has_dates]
        dated = [each for each in dated if each in others or each is choice.columns.get("start")]
        dated += [each for each in others if each.share_that(_may_be_a_day) > 0.5]
        if dated:
            yield f"No task has a deadline, though {dated[0]} seems to have dates."
    elif due.share(Kind.WEEKDAY) > 0.5 and due.share_that(is_a_weekday) > 0.5 and len(due.sample) > 2:
        yield f"{due} has only weekdays, so every task would be due within the next seven days."
    elif choice.sureness("due") < SURE and due.share_that(lambda cell: _is_a_span(cell, due.now)):
        yield f"{due} has spans of days, and the last day of each is taken as the deadline."
    elif choice.sureness("title") and not choice.sureness("due"):
        yield f"{due} is taken as the deadline of the tasks in {choice.columns['title']}, though no heading says so."
    elif plain(due.heading) == "end date" and any(plain(column.heading) == "start time" for column in columns):
        yield f"These look like a calendar's events, and each is taken as due when it ends, by {due}."


def doubts_about_a_schedule(choice: Choice, entries: Sequence[Entry]) -> Iterator[str]:
    """Yield why the work in a schedule may not be due on the day of its row."""
    title, due = choice.columns["title"], choice.columns["due"]
    names_a_day = re.compile(rf"\b{WEEKDAY}\b|\d/\d|\b{MONTH} \d", re.I)
    if any(not entry.fields.get("due") or names_a_day.search(entry.fields["title"]) for entry in entries):
        yield f"Some work in {title} has no day in {due}, or names another day."
    exams = Counter(entry.fields["title"] for entry in entries if entry.fields.get("kind") == "exam")
    for name in [name for name, times in exams.items() if times > 1][:1]:
        yield f'"{shorten(name, 40)}" stands on several days in {due}, and each is taken as an exam.'


def _is_a_span(cell: str, now: datetime) -> bool:
    """Notion's arrow is plain enough: the work goes on until the last day."""
    return "→" not in cell and bool(written(cell, now).first_day)


def _may_be_a_day(cell: str) -> bool:
    return bool(_MAY_BE_A_DAY.fullmatch(fold(cell))) and not is_a_length(fold(cell))


def doubts_about_tasks(entries: Sequence[Entry], now: datetime, is_named: bool = False) -> Iterator[str]:
    """Yield why the entries of a list that does not say "task" or "due" may be no work to do.

    With `is_named`, a heading such as "Title" leaves only the doubt that they are classes.
    """
    days = [date.fromisoformat(entry.fields["due"][:10]) for entry in entries if entry.fields.get("due")]
    names = [entry.fields["title"] for entry in entries]
    work = sum(map(looks_like_work, names))
    on_three_weekdays = sum(times for _, times in Counter(day.weekday() for day in days).most_common(3))
    is_weekly = len({*days}) > 5 and on_three_weekdays > 0.85 * len(days) and 2 * work < len(names)
    if is_weekly or any(map(titles.is_holiday, names)) or 2 * sum(map(titles.is_a_class, names)) > len(names):
        yield f'This looks like a schedule of classes, and each, such as "{shorten(names[0], 40)}", would be a task.'
    elif is_named:
        return
    elif days and max(days) < now.date() and 3 * work < len(names):
        yield "Nothing says that these are tasks, and all their dates have passed."
    elif 2 * len(days) < len(names):
        yield "Nothing says that these are tasks, and most have no deadline."
