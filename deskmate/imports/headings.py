"""What a heading says about its column, and which row of a table has the headings."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from itertools import islice

from deskmate.imports.cells import Kind, has_a_date, kind_of, says_nothing
from deskmate.imports.rows import HEADER_ROWS, Rows
from deskmate.text import fold, one_line

_WORK = r"(?:task|assignment|assessment|homework|hw|deliverable|milestone|exam|quiz)s?"
_TOPIC = (
    r"(?:\w+ )?(?:topic|th?em[ae])s?(?! (?:tag|id|link|slide))(?: \w+){0,2}"
    r"|(?:lecture|lesson|session)s?(?: title| name)?"
)
_ABOUT_A_DATE = (
    r"creat|modif|updat|edit|complet|submitted|finish|done|assigned|releas|post|issu|remind|stamp|added|birth|graded"
    r"|start|begin|open|avail|\b(?:set|out|given|last|late|lock)\b|erstellt|erledigt|ausgabe|inicio|début"
)
_ABOUT_A_TASK = r"\b(?:type|id|tags?|date|due|deadline|released?|out|status|weight|points|group|time)\b|url|link"

# For each field, the headings that name it, each with how surely it does. The first that fits counts.
_HEADINGS: dict[str, dict[str, float]] = {
    "title": {
        r"((task|assignment|assessment) )?title|(task|assignment|assessment|homework|item) name": 1,
        r"tasks?|assignments?|assessments?|homework|to ?do|content|titel|aufgabe|tarea|t[ií]tulo|titre|tâche": 0.9,
        r"name|item|what|activity|deliverables?|summary|work": 0.7,
        r"(task |assignment )?description|subject|betreff": 0.6,
        _TOPIC: 0.6,
        rf"(?!.*(?:{_ABOUT_A_TASK})).*\b{_WORK}\b.*|event": 0.65,
    },
    "due": {
        r"deadline( date)?|due( date| on| by| at| day)?( and time| time)?(?<!due time)|date due|fällig( am)?|frist": 1,
        r"(submission|hand in|end) date|abgabe|fecha (límite|de entrega)|échéance": 0.9,
        r"(?!.*\btime$)(.* )?(due|deadlines?|until|closes|entrega|prazo|scadenza|срок|дедлайн)( .*)?|abgabe\w+": 0.85,
        r"dates?|when|datum|fecha|data|termin|дата|(exam|class|lecture) date": 0.7,
    },
    "time": {r"due time|time due|deadline time": 1, r"time|time of day|uhrzeit|hora|heure": 0.9},
    "hours": {
        r"(est |estimated )?(hours|hrs|minutes|mins?|time)(?<!^time)( needed| required)?|time estimate": 1,
        r"estimate|duration|effort|workload|stunden|horas|heures": 0.9,
    },
    "course": {
        r"(course|class|module)( code| name| title)?|courses|classes|modules|kurs|fach|curso|cours": 1,
        r"modul|asignatura|materia|matière|disciplina|vak|предмет": 1,
        r"subject|unit|project": 0.9,
    },
    "priority": {r"priority|importance": 1},
    "done": {
        r"done|completed?|finished|submitted|(turned|handed) in|erledigt": 1,
        r"status|state|progress|estado|statut": 0.9,
        r"date (completed|submitted)|(completed|submitted) (on|at|date)|erledigt am": 0.8,
    },
    "notes": {r"notes?|comments?|details|description": 1},
    "repeat": {r"repeats?|recurrence": 1},
    "spent": {r"spent hours|hours spent": 1},
    "start": {
        r"starts?( date| on)?|opens?( date| on)?|available( from)?|released?( date)?|beginn|beginnt am": 1,
        r"start time": 0.9,
    },
    "ends": {r"ends?|end time": 1},
    "kind": {r"kind|((task|assignment|assessment) )?type": 1, r"category": 0.9},
    "place": {r"place|location|room|venue|where|ort|raum": 1},
    "link": {r"links?|url": 1},
    "weight": {
        r"(grade )?(weight|weighting|weightage)( percent| pct)?|worth|(percent )?of (final |course )?grade|gewicht": 1,
        r"(category|group) (weight|weighting)( percent| pct)?": 1,
    },
    "mark": {
        r"(my )?score|(points|marks) (earned|received|obtained)|earned": 1,
        r"(my )?(mark|grade|result)( received| earned| percent| (out of )?\d{1,4})?|score (out of )?\d{1,4}": 0.9,
        r"points|marks": 0.8,
    },
    "out_of": {
        r"out of|(max|maximum|total|possible)( points| marks?| score)|points possible|max|possible": 1,
        r"points|marks": 0.9,
    },
    "category": {r"((grade|grading|assignment) )?category|assignment group": 1},
    "drop_lowest": {r"drop( the)? lowest( n| scores?)?|lowest dropped|number (to drop|dropped)|drops?": 1},
    "item_count": {r"item count|number of items": 1},
    "bonus": {r"(is )?(extra credit|bonus)": 1},
    "parent": {r"parent( task| item| id)?|step of": 1},
    "id": {r"(task )?id": 1},
}
FIELDS = tuple(_HEADINGS)
SURE = 0.8
"""A heading that is at least so sure, such as "Task" or "Due", can mean little else."""


def plain(heading: str) -> str:
    """Return a heading's words, without case, punctuation or a remark in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200])
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].{0,200}?[)\]]", "", fold(spaced))))


@lru_cache(maxsize=1_024)
def fields_of(heading: str) -> dict[str, float]:
    """Return each field that a heading may name, with how surely it does."""
    words, fields = plain(heading), {}
    for field, patterns in _HEADINGS.items() if len(words) <= 40 else ():
        if sureness := next((value for pattern, value in patterns.items() if re.fullmatch(pattern, words)), 0):
            fields[field] = sureness
    return fields


def names_work(heading: str) -> bool:
    """Whether it says that its cells are work to do, as "Title" does not."""
    return bool(re.search(rf"\b(?:{_WORK}|to ?do|aufgabe|tarea|tâche)\b", plain(heading)))


def names_a_topic(heading: str) -> bool:
    """Whether it heads what a class is about."""
    return bool(re.fullmatch(_TOPIC, plain(heading)))


def names_another_date(heading: str) -> bool:
    """Whether it heads days that are no deadlines, such as "Created"."""
    return bool(re.search(_ABOUT_A_DATE, plain(heading)))


def count_known(row: list[str]) -> int:
    """Return how many cells of a row could be headings. "Homework 3" is a task."""
    return sum(bool(fields_of(cell)) and not re.search(r"[a-z] ?\d$", plain(cell)) for cell in row[:100] if cell)


def filled(row: list[str]) -> int:
    """Return how many cells of a row are not empty."""
    return sum(map(bool, row))


def find_header(rows: Rows, now: datetime, wanted: Collection[str] = ()) -> int | None:
    """Return the place of the row of headings, if there is one. With `wanted`, it is the first that has those."""
    top = dict(islice(rows.items(), HEADER_ROWS))
    if wanted:
        return next((number for number, row in top.items() if {*map(fold, wanted)} <= {*map(fold, row)}), None)
    dated = {
        number: [at for at, cell in enumerate(row[:100]) if re.search(r"\d", cell) and _is_a_date(cell, now)]
        for number, row in top.items()
    }
    columns = Counter(at for number, places in dated.items() if filled(top[number]) > 1 for at in places)
    if not columns:
        return _by_known_words(top, dated, None)
    column = columns.most_common(1)[0][0]
    known = _by_known_words(top, dated, column)
    if known is not None and count_known(top[known]) > 1:
        return known
    # Whatever its language, a header has a word above the dates.
    first = next(number for number, places in dated.items() if column in places and filled(top[number]) > 1)
    above = [number for number, row in top.items() if number < first and filled(row) > 1 and not dated[number]]
    above = [number for number in above if _has_a_word_at(top[number], column) or count_known(top[number])]
    above = [number for number in above if not _is_an_undated_task(top[number], column)]
    return max(above, key=lambda number: (filled(top[number]), not top[number][0].endswith(":")), default=None)


def _by_known_words(top: Rows, dated: dict[int, list[int]], column: int | None) -> int | None:
    best, most = None, 0
    for number, row in top.items():
        known = count_known(row)
        if dated[number] or any(cell[:1].isdigit() for cell in row):  # A task may well be called "Homework".
            if most > 1:
                break
            if best is not None or known < 2 or column in dated[number]:
                continue
        if known > most and not (column is not None and _is_an_undated_task(row, column)):
            best, most = number, known
    return best


def _is_a_date(cell: str, now: datetime) -> bool:
    return kind_of(cell, now) in (Kind.DATE, Kind.BAD_DATE)


def _has_a_word_at(row: list[str], column: int) -> bool:
    return column < len(row) and not says_nothing(row[column]) and not row[column][0].isdigit()


def _is_an_undated_task(row: list[str], column: int) -> bool:
    cell = "".join(row[column : column + 1])
    return bool(cell) and (says_nothing(cell) or bool(re.search(r" \d\d?$", cell)) or has_a_date([cell]))


def unique_names(headings: list[str]) -> list[str]:
    """Return a name for each column. One with no heading, or with an earlier one's, is known by its number."""
    names: dict[str, str] = {}
    for number, heading in enumerate(headings, 1):
        name = one_line(heading[:200]) or f"column {number}"
        while fold(name) in names:
            name += f" (column {number})"
        names[fold(name)] = name
    return list(names.values())
