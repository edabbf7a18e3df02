"""Chooses the column of each field, by its heading and its cells together, and says where another is likely too.

A column's score for a field is how surely its heading names the field, times how well its cells fit. A heading that
is not known, or none, counts a little for any field, so that the cells decide.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from deskmate.imports.cell_dates import CLOCK, is_a_weekday, parsed, written
from deskmate.imports.cells import Column, Kind, is_a_course, is_a_type, looks_like_work, says_done
from deskmate.imports.headings import FIELDS, SURE, fields_of, names_a_topic, names_another_date, plain
from deskmate.imports.schedules import says_due
from deskmate.tasks.task import due_day
from deskmate.text import fold

_CLOSE = 0.8
"""A column with this share of the best score is likely too."""
_MOST_RIVALS = 4
_FITS = {
    "time": (Kind.TIME,),
    "hours": (Kind.LENGTH, Kind.NUMBER, Kind.TIME),
    "done": (Kind.STATUS, Kind.YES_OR_NO, Kind.NUMBER, Kind.DATE),
    "start": (Kind.DATE, Kind.WEEKDAY, Kind.TIME),
    "link": (Kind.LINK,),
}
_PLAIN_FROM_CELLS = {"time": Kind.TIME, "hours": Kind.LENGTH, "priority": Kind.PRIORITY, "link": Kind.LINK}
_GIVEN_OUT = re.compile(r"(?:date )?(?:assigned|set|given|issued|handed out)(?: on| date)?")


@dataclass
class Choice:
    """The column of each field, and what is in doubt about it."""

    columns: dict[str, Column] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    def sureness(self, name: str) -> float:
        """Return how surely the heading of a field's column names that field."""
        return _named(self.columns[name], name) if name in self.columns else 0

    def others(self, columns: Sequence[Column]) -> list[Column]:
        """Return those that give no field."""
        return [column for column in columns if column not in self.columns.values()]


def choose(columns: Sequence[Column], chosen: Mapping[str, Column | None]) -> Choice:
    """Find the column of each field that the user has not `chosen`. None stands for a field that is left out."""
    choice = Choice({name: column for name, column in chosen.items() if column})
    if "due" not in chosen:
        _choose_due(choice, choice.others(columns))
    if "title" not in chosen:
        _choose_title(choice, choice.others(columns))
    if "due" in choice.columns.keys() - chosen:
        _doubt_a_passed_over_due(choice, columns)
    for name in (name for name in FIELDS if name not in ("title", "due", *chosen)):
        scores = {column: _score(column, name) for column in choice.others(columns)}
        if best := _best(scores):
            choice.columns[name] = best
    _choose_by_cells(choice, columns, {*chosen})
    # With nothing that they are out of, "Points" are what a task is worth.
    mark = None if "mark" in chosen or "out_of" in choice.columns else choice.columns.get("mark")
    if mark and plain(mark.heading) in ("points", "marks"):
        del choice.columns["mark"]
        if plain(mark.heading) == "points" and "out_of" not in chosen:
            choice.columns["out_of"] = mark
    _drop_what_is_of_no_use(choice, {*chosen})
    choice.columns = {name: choice.columns[name] for name in FIELDS if name in choice.columns}
    return choice


def _drop_what_is_of_no_use(choice: Choice, chosen: set[str]) -> None:
    """Some fields mean something only beside another. With no grading, a "Category" is only a kind of work."""
    columns = choice.columns
    has_points = "out_of" in columns and re.search("points|marks|out of", plain(columns["out_of"].heading))
    unused = {"id"} if "parent" not in columns else set()
    unused |= set() if has_points or "mark" in columns else {"out_of"}
    if not columns.keys() & {"weight", "out_of"} - (unused - chosen):
        unused |= {"category", "drop_lowest", "item_count", "bonus"}
    elif "kind" in columns and _named(columns["kind"], "category") and not chosen & {"kind", "category"}:
        columns["category"] = columns.pop("kind")
    for name in unused - chosen:
        columns.pop(name, None)


def _named(column: Column, name: str) -> float:
    return fields_of(column.heading).get(name, 0)


def _is_unnamed(column: Column) -> bool:
    return not fields_of(column.heading)


def _best(scores: Mapping[Column, float]) -> Column | None:
    """Of equals, the first wins."""
    return max((column for column, score in scores.items() if score), key=scores.__getitem__, default=None)


def _score(column: Column, name: str) -> float:
    if not _named(column, name):
        return 0
    fit = column.share(*_FITS[name]) if name in _FITS else bool(column.filled)
    return _named(column, name) * (0.7 + 0.3 * fit)


# The deadline.


def _due_score(column: Column) -> float:
    """A date says more than a weekday."""
    fit = column.share(Kind.DATE) + 0.7 * column.share(Kind.BAD_DATE) + 0.3 * column.share(Kind.WEEKDAY)
    if named := _named(column, "due"):
        return named * max(fit, 0.1 if column.filled else 0.3)
    is_possible = _is_unnamed(column) or _named(column, "title") or plain(column.heading) in ("end", "ends", "time")
    if not is_possible or names_another_date(column.heading):
        return 0
    if column.has_dates:
        return 0.45 * fit * (0.5 + 0.5 * column.fullness)
    return 0.02 * (column.share(Kind.WEEKDAY) > 0.5)


def _choose_due(choice: Choice, columns: Sequence[Column]) -> None:
    scores = {column: _due_score(column) for column in columns}
    if not (best := _best(scores)):
        return
    likely = [column for column in columns if scores[column] >= _CLOSE * scores[best]]
    likely = sorted(likely, key=scores.__getitem__, reverse=True)[:_MOST_RIVALS]
    if not _named(best, "due"):  # Work is set before it is due.
        best = max(likely, key=lambda column: sum(_days_later(column, other) for other in likely))
    alike = [column for column in likely if column is best or (column.has_dates and not _days_differ(column, best))]
    best = max(alike, key=lambda column: (column.share_that(_has_a_time) > 0.5, scores[column]))
    choice.columns["due"] = best
    for other in [column for column in likely if column not in alike and column.has_dates][:2]:
        choice.doubts.append(f"Both {best} and {other} have dates, and {best} is taken as the deadline.")


def _doubt_a_passed_over_due(choice: Choice, columns: Sequence[Column]) -> None:
    due = choice.columns["due"]
    for other in choice.others(columns):
        is_better_named = _named(other, "due") > max(_named(due, "due"), SURE)
        if is_better_named and not other.has_dates and not _is_work_or_the_weekday(other, due):
            doubt = f"{due} is taken as the deadline, since it has dates and {other} has few or none."
            choice.doubts.append(doubt)


def _has_a_time(cell: str) -> bool:
    return bool(re.search(CLOCK, fold(cell))) and "00:00" not in cell[10:16]


def _day(cell: str, now: datetime) -> date | None:
    due = parsed(written(cell, now).day, now)
    return due and due_day(due)


def _pairs_of_days(one: Column, other: Column) -> Iterator[tuple[date, date]]:
    for cells in [cells for cells in zip(one.cells, other.cells, strict=True) if all(cells)][:20]:
        first, second = (_day(cell, one.now) for cell in cells)
        if first and second:
            yield first, second


def _days_later(one: Column, other: Column) -> int:
    return sum((first > second) - (first < second) for first, second in _pairs_of_days(one, other))


def _days_differ(one: Column, other: Column) -> bool:
    fill_the_same_rows = [*map(bool, one.cells)] == [*map(bool, other.cells)]
    return not fill_the_same_rows or any(first != second for first, second in _pairs_of_days(one, other))


def _is_work_or_the_weekday(column: Column, dates: Column) -> bool:
    """Whether a column under "Due" says what is due on the dates, or only repeats their weekdays."""
    if column.share_that(is_a_weekday) > 0.5:
        return all(first.weekday() == second.weekday() for first, second in _pairs_of_days(column, dates))
    return column.has_words and _named(column, "due") < 1


# The title.


def _title_score(column: Column, beside_topics: bool) -> float:
    """Titles are words that differ from row to row. A course comes again, or is a code."""
    if column.has_dates:
        return 0.01 * _named(column, "title")
    fit = 0.3 + 0.7 * column.share(Kind.WORDS)
    if len(column.sample) > 2 and len({*column.sample}) == 1:
        fit *= 0.5
    # In a course's schedule, "Homework due" says what is due, and not when.
    if column.has_words and _named(column, "due") >= SURE:
        return fit * (0.95 if beside_topics else 0.68) * (0.9 if "read" in plain(column.heading) else 1)
    if beside_topics and not names_a_topic(column.heading) and column.share_that(says_due) > 0.5:
        return max(_named(column, "title"), 0.85)
    codes = column.share_that(is_a_course)
    if named := _named(column, "title"):
        if named >= SURE:
            return named * fit
        return named * fit * (0.8 + 0.2 * column.variety) * (1 - 0.5 * codes * bool(_named(column, "course")))
    if not column.has_words:
        return 0
    if not _is_unnamed(column):  # A timetable of exams may name only their courses.
        return 0.01 * column.variety * bool(_named(column, "course") or _named(column, "kind"))
    looks = 1 + 0.4 * column.share_that(looks_like_work) - 0.5 * column.share_that(lambda cell: len(cell) > 80)
    return 0.2 * fit * looks * column.variety * (0.3 + 0.7 * column.fullness) * (1 - 0.7 * codes)


def _choose_title(choice: Choice, columns: Sequence[Column]) -> None:
    beside_topics = choice.sureness("due") < SURE and any(names_a_topic(column.heading) for column in columns)
    scores = {column: _title_score(column, beside_topics) for column in columns}
    if not (best := _best(scores)):
        return
    choice.columns["title"] = best
    if _named(best, "due"):  # A schedule's other columns of work are read too.
        return
    rivals = {column: score for column, score in scores.items() if column is not best and column.has_words}
    rival = _best({column: score for column, score in rivals.items() if {*fields_of(column.heading)} <= {"title"}})
    if rival and scores[rival] > (0.95 if _named(best, "title") else _CLOSE) * scores[best]:
        choice.doubts.append(f"Both {best} and {rival} could be the titles, and {best} is taken.")
    elif not (_is_unnamed(best) or _named(best, "title") or best.share_that(says_due)):
        choice.doubts.append(f"No column names the tasks, so {best} is taken for their titles.")


# Fields that no heading names.


def _choose_by_cells(choice: Choice, columns: Sequence[Column], chosen: set[str]) -> None:
    """Beside headings that are known, one that is not means something else, unless its cells leave no doubt."""
    is_unknown = "title" in choice.columns and _is_unnamed(choice.columns["title"])
    for column in (column for column in choice.others(columns) if _is_unnamed(column) and column.filled):
        is_the_start = "due" in choice.columns and column.has_dates and _GIVEN_OUT.fullmatch(plain(column.heading))
        name = "start" if is_the_start else _field_by_cells(column, is_unknown)
        if name and name not in (*choice.columns, *chosen):
            choice.columns[name] = column
            if name == "done" and not (column.share(Kind.STATUS) or _is_under_a_tick(column)):
                choice.doubts.append(f"{column} says yes or no, which is taken as done or not done.")
    if is_unknown and "course" not in (*choice.columns, *chosen):
        _choose_course(choice, [column for column in choice.others(columns) if column.has_words])


def _is_under_a_tick(column: Column) -> bool:
    return not plain(column.heading) and says_done(column.heading, column.now)


def _field_by_cells(column: Column, is_unknown: bool) -> str:
    says_yes_or_no = column.share(Kind.YES_OR_NO) == 1 and (is_unknown or not plain(column.heading))
    if column.share(Kind.STATUS) > 0.5 or says_yes_or_no or _is_under_a_tick(column):
        return "done"
    if column.share_that(is_a_course) > 0.5 and (is_unknown or column.variety < 1):
        return "course"
    if not is_unknown:
        return ""
    if column.share_that(is_a_type) > 0.5:
        return "kind"
    return next((name for name, kind in _PLAIN_FROM_CELLS.items() if column.share(kind) > 0.7), "")


def _choose_course(choice: Choice, worded: Sequence[Column]) -> None:
    """A course's name is short and comes again. A status that is not known is so too, but stands further right."""
    names = [
        column
        for column in worded
        if _is_unnamed(column)
        and column.fullness > 0.5
        and column.share_that(lambda cell: len(cell.split()) <= 3 and not re.search(r"\d", cell)) > 0.5
        and (column.variety < 1 or len(worded) == 1)
    ]
    if not names:
        return
    course = choice.columns["course"] = names[0]
    if names[1:]:
        choice.doubts.append(f"Both {course} and {names[1]} could be the course, and {course} is taken.")
    elif all(course.index > choice.columns[name].index for name in ("title", "due") if name in choice.columns):
        choice.doubts.append(f"{course} is taken as the course, though no heading says so.")
