"""Reads a grading scheme from a tracker's rows: whose a weight is, what is dropped, and what is extra credit."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations
from typing import Literal

from deskmate.imports.cells import Column, says_done, says_open
from deskmate.imports.found import Entry, Found, origin_of
from deskmate.imports.records import Record
from deskmate.language.course_codes import course_key
from deskmate.language.words import with_digits
from deskmate.tasks.task import MAX_ITEMS, Fields, show_percent
from deskmate.text import first, fold, shorten

Sign = Literal["type", "category", "chosen", "category weight"]
"""What speaks for a repeated weight being a category's: a column of types, one of categories, the user's choice of
that column, or the heading of the weights."""

_BEST = re.compile(r"\bbest (\d\d?)(?: (?:out )?of (\d\d?)\b|(?: \w+)? count)")
_DROP = re.compile(r"\bdrop\w* (?:the )?(?:(\d\d?) )?lowest(?: (\d\d?))?|(?:\((\d\d?) )?lowest (?:(\d\d?) )?dropped")
_EXTRA = re.compile(r"(?:^|[(:–-] ?|\d )(?:extra[ -]credit\b|bonus(?=$|[):]| (?:\d|quiz|question|point|task|assign)))")
_ROUNDING = 0.5
_SMALLEST_CATEGORY = 5
"""A smaller weight that comes again is each row's own, unless the sum shows otherwise."""
_MOST_TRIED = 10
_RULES = ("drop_lowest", "item_count")


def read_cells(found: Found, columns: Mapping[str, Column], records: Sequence[Record], now: datetime) -> None:
    """Leave the cells for extra credit and for dropping only where they say something."""
    has_flags = "bonus" in columns and all(
        says_done(cell, now) or says_open(cell) or _EXTRA.search(fold(cell)) for cell in columns["bonus"].filled
    )
    if "bonus" in columns and not has_flags:
        found.remarks.append(f"{columns['bonus']} is not used: it must say yes or no. Give extra points a row")
    for _, cells, _ in records:
        if not has_flags or says_open(cells.get("bonus", "")):
            cells.pop("bonus", None)
        drop = cells.get("drop_lowest", "")
        if says_done(drop, now):
            cells["drop_lowest"] = "1"
        elif says_open(drop) and not found.is_export:
            del cells["drop_lowest"]


@dataclass(eq=False)
class _Group:
    """The rows of one course that may be the items of one category."""

    name: str
    rows: list[Entry]

    def __post_init__(self) -> None:
        self.is_bonus = all(row.fields.get("bonus") for row in self.rows)
        counted = [row for row in self.rows if self.is_bonus or not row.fields.get("bonus")]
        self.weights: list[float] = [row.fields["weight"] for row in counted if row.fields.get("weight")]
        rules = [_rule(row, len(counted)) for row in counted]
        self.drop, self.item_count = (max(rule.get(name, 0) for rule in rules) for name in _RULES)
        self.size = max(len(counted), self.item_count)
        self.may_share = len(set(self.weights)) == 1 and self.size > 1
        self.is_said_once = self.may_share and len(self.weights) == 1 < len(counted) and "weight" in counted[0].fields
        self.may_share &= self.is_said_once or len(self.weights) == len(counted)
        self.says_together = any(row.fields.get("drop_lowest") == 0 for row in counted)

    def weight(self, is_shared: bool) -> float:
        """Return what it adds to the course's 100%."""
        if self.is_bonus:
            return 0
        if self.may_share and not self.is_said_once:
            return self.weights[0] * (1 if is_shared else self.size - self.drop)
        return sum(sorted(self.weights)[0 if is_shared else self.drop :])


def find_categories(found: Found, sign: Sign) -> None:
    """Add an entry for each category that the grade depends on, and make its rows its items."""
    courses = defaultdict(list)
    for entry in found.entries:
        is_graded = entry.fields.keys() & {"weight", "points"}
        if is_graded and any(_EXTRA.search(fold(text)) for text in (entry.fields["title"], entry.category)):
            entry.fields["bonus"] = True
        if not entry.parent:
            courses[course_key(entry.fields.get("course"))].append(entry)
    parents: dict[int, str] = {}
    for course, rows in courses.items():
        groups, has_weights = _groups(rows), any(row.fields.get("weight") for row in rows)
        shared = _sharing(found, groups, sign)
        for group in groups:
            has_figures = group.weights or any("points" in row.fields for row in group.rows)
            if group in shared or (group.drop and has_figures and group.size > 1):
                key = f"category {origin_of(f'{course}/{fold(group.name)}')}"
                parents |= dict.fromkeys(map(id, _add_category(found, group, key, group in shared)), key)
            else:
                _leave_alone(found, group)
        for row in rows if has_weights else ():  # Beside weights, points only say what a mark is out of.
            if "points" in row.fields and (id(row) not in parents or row.fields.get("weight")):
                row.fields["points"] = None
    found.entries = [
        replace(entry, category=parents.get(id(entry), ""), parent=parents.get(id(entry), entry.parent))
        for entry in found.entries
    ]


def _rule(row: Entry, listed: int) -> Fields:
    """Return how many are dropped of how many, as far as a row says."""
    stated = {name: row.fields[name] for name in _RULES if name in row.fields}
    return _rule_in(row.fields["title"], listed) | _rule_in(row.category, listed) | stated


def _rule_in(text: str, listed: int = MAX_ITEMS) -> Fields:
    words = with_digits(fold(text)) if re.search("(?i)best|lowest", text) else ""
    if best := _BEST.search(words):
        return {"drop_lowest": max(0, int(best[2] or listed) - int(best[1])), "item_count": int(best[2] or 0)}
    drop = _DROP.search(words)
    return {"drop_lowest": int(next(filter(None, drop.groups()), 1))} if drop else {}


def _stem(title: str) -> str:
    """Return "Test" for "Test 2 (best two count)"."""
    return re.split(r"(?i)(?<=.)[ #:,-]*(?:[\d(]|\b(?:best|drop|lowest)\b)", title)[0]


def _groups(rows: Sequence[Entry]) -> list[_Group]:
    """A rule in a title is for the titles like it, whatever their category."""
    ruled = {fold(_stem(row.fields["title"])) for row in rows if _rule_in(row.fields["title"])}
    ruled |= {fold(_stem(row.fields["title"])) for row in rows if "drop_lowest" in row.fields and not row.category}
    names: dict[str, str] = {}
    members = defaultdict(list)
    for row in rows:
        stem = _stem(row.fields["title"])
        name = stem if fold(stem) in ruled else _stem(row.category) if _rule_in(row.category) else row.category
        members[names.setdefault(fold(name).strip(" .:"), name.strip(" .:"))].append(row)
    loose = [_Group("", [row]) for row in members.pop("", [])]
    groups = loose + [_Group(name, own) for name, own in members.items()]
    for group in groups:  # "Quizzes, best 9 of 11" is the category itself, and no item of it.
        title = group.rows[0].fields["title"]
        if len(group.rows) == 1 and not re.match(r"[ #]*\d", title.removeprefix(_stem(title))):
            group.size, group.may_share, group.weights = 1, False, group.weights * (group.drop + 1)
    return groups


def _sharing(found: Found, groups: Sequence[_Group], sign: Sign) -> list[_Group]:
    """Return the groups whose weight is for all their rows together. The reading that makes 100% is the right one."""
    possible = [group for group in groups if group.may_share]
    if sign == "category weight":
        return possible
    sure = [group for group in possible if group.says_together]
    once = [group for group in possible if group.is_said_once and group not in sure and sign != "type"]
    repeated = [group for group in possible if not (group in sure or group.is_said_once or group.is_bonus)]
    rest = sum(group.weight(group in sure + once) for group in groups if group not in repeated)
    sizes = range(len(repeated) + 1) if len(repeated) <= _MOST_TRIED else (0, len(repeated))
    fitting = [
        list(reading)
        for size in sizes
        for reading in combinations(repeated, size)
        if abs(rest + sum(group.weight(group in reading) for group in repeated) - 100) <= _ROUNDING
    ]
    if fitting:
        shared = repeated if repeated in fitting else fitting[0]
        unsure = shared if len(fitting) > 1 and shared != repeated else []
    else:
        likely = (group for group in repeated if group.weights[0] >= _SMALLEST_CATEGORY or sign == "chosen")
        shared = unsure = [group for group in likely if sign != "type" or group.drop]
    if sign != "chosen" and (unsure := unsure + once):
        course = groups[0].rows[0].fields.get("course")
        names = first([f'"{shorten(group.name, 30)}" ({show_percent(group.weights[0])})' for group in unsure], 4)
        found.doubts.append(
            f"The weight of {', '.join(names)}{f' in {course}' if course else ''} may be each row's own, and is taken "
            "as that of all its rows together. If it is each row's, leave the column of categories out."
        )
    extra = [group for group in possible if group.is_bonus and shared and group not in sure + once]
    return sure + once + shared + extra


def _add_category(found: Found, group: _Group, key: str, is_shared: bool) -> list[Entry]:
    """Return its items. A field that is None takes back what an earlier import of the row has set."""
    weight, course = group.weights[0] if is_shared else None, group.rows[0].fields.get("course")
    fields = {"title": group.name, "weight": weight, "drop_lowest": group.drop, "item_count": group.item_count or None}
    fields |= ({"course": course} if course else {}) | ({"bonus": True} if group.is_bonus and is_shared else {})
    found.entries.append(Entry(f'the category "{shorten(group.name, 40)}"', fields, key, id=key))
    has_own_weight = [row.fields.get("bonus") and row.fields.get("weight") not in (None, weight) for row in group.rows]
    items = [row for row, is_apart in zip(group.rows, has_own_weight, strict=True) if not is_apart]
    points = {row.fields.get("points") for row in items}
    for row in items:
        row.fields.update(dict.fromkeys(_RULES) | ({"weight": None} if is_shared else {}))
        row.fields.update({"bonus": False} if fields.get("bonus") else {})
        if is_shared and None in points and len(points) == 2:  # Those that are known are alike, so all count evenly.
            row.fields["points"] = None
    return items


def _leave_alone(found: Found, group: _Group) -> None:
    """A row that stands for a whole category keeps its rule, unless it has the mark for all of it."""
    for row in group.rows:
        rule = _rule(row, 1) if row.fields.keys() & {"weight", "points"} else {}
        is_whole = "mark" not in row.fields and ("due" not in row.fields or "repeat" in row.fields)
        if is_whole and len(group.rows) == 1 and (rule.get("drop_lowest") or row.fields.keys() & _RULES):
            row.fields.update({name: number for name, number in rule.items() if number})
            continue
        for name in row.fields.keys() & _RULES:
            del row.fields[name]
        if rule and len(group.rows) == 1:
            found.remark(row.where, "a rule that is not used, since no other row is of its category")
