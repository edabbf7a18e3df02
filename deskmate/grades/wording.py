"""Puts a course and its standing into words, for the user and for the model alike."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from deskmate.grades.arithmetic import Share
from deskmate.grades.letters import letter_for, show_scale
from deskmate.grades.scheme import NOISE
from deskmate.grades.standing import Standing
from deskmate.tasks.courses import Course
from deskmate.tasks.task import Task, show_percent, show_points
from deskmate.text import count, first, one_line

_MAX_NAMED = 6


def show_grade(grade: float, standing: Standing) -> str:
    """Write "91.5%", or with a letter scale "91.5% (A-)". It is never rounded up to a letter or to the target."""
    letter = letter_for(grade, standing.scale)
    if any(grade < edge - NOISE <= round(grade, 2) for edge in (*standing.scale.values(), standing.target or 0)):
        grade = math.floor(grade * 100) / 100
    return show_percent(grade) + (f" ({letter})" if letter else "")


def rounded_up(needed: float) -> float:
    """Return a mark that is needed, to two decimals. Rounded down, it would fall short."""
    return math.ceil(round(needed * 100, 2)) / 100


def headline(standing: Standing) -> str:
    """Return the course with its average, and the best that is still possible."""
    supposed = " and ".join(f"{show_percent(task.mark or 0)} on {task.label}" for task in standing.supposed)
    name = standing.course.name + (f", if you get {supposed}" if supposed else "")
    average, best = standing.average, standing.final_grade(100)
    if best is None:
        return f"{name}: no figure, since its grading does not add up."
    if average is None:
        return f"{name}: no mark with {'points' if standing.points else 'a weight'} yet."
    if standing.is_finished:
        return f"{name}: {show_grade(best, standing)}, with everything marked."
    return (
        f"{name}: {show_grade(average, standing)} so far, on {_amount(standing.graded_weight, standing)} of "
        f"{show_points(standing.points) if standing.points else 'the grade'}. "
        f"The best still possible is {show_grade(best, standing)}."
    )


def _amount(weight: float, standing: Standing) -> str:
    return f"{round(weight * standing.points / 100, 2):g}" if standing.points else show_percent(weight)


def _worth(weight: float, standing: Standing) -> str:
    return show_points(weight * standing.points / 100) if standing.points else show_percent(weight)


def verdict(standing: Standing) -> str:
    """Say what the target takes, or "" if there is none."""
    if standing.target is None or not standing.outlook:
        return ""
    target = show_percent(standing.target)
    target = f"{standing.target_letter} ({target})" if standing.target_letter else target
    has_open_extra = any(share.is_bonus and share.item.mark is None for share in standing.shares)
    too_far = f"{target} is out of reach{' without more extra credit' if has_open_extra else ''}"
    if standing.needed is None:
        return (
            f"{target} is reached."
            if standing.outlook == "safe"
            else f"{too_far}: nothing {'else ' * has_open_extra}is left."
        )
    if standing.outlook == "safe":
        return f"{target} is already safe: 0% on the rest still gives {show_percent(standing.final_grade(0) or 0)}."
    needed = show_percent(rounded_up(standing.needed))
    if len(standing.to_come) == 1 and standing.to_come[0].item.is_listed and not standing.unlisted_weight:
        rest = standing.to_come[0].item.task.label
    elif any(group.drop for pool in standing.scheme.pools for group in pool.groups):
        rest = "all that has no mark yet"
    else:
        rest = f"the remaining {_worth(standing.remaining_weight, standing)}"
    if standing.outlook == "out of reach":
        return f"{too_far}: it would take {needed} on {rest}."
    return f"For {target} you need {needed} on {rest}."


def categories(standing: Standing) -> list[tuple[Task, list[Share]]]:
    """Return each category with its items."""
    found: dict[int, tuple[Task, list[Share]]] = {}
    for share in standing.shares:
        if share.category:
            found.setdefault(share.category.id, (share.category, []))[1].append(share)
    return list(found.values())


def category_in_words(category: Task, shares: Sequence[Share], standing: Standing) -> str:
    """Say how far a category is, and how its figure comes about."""
    counted = [share for share in shares if not share.is_bonus] or shares
    marked = [share for share in counted if share.item.mark is not None]
    is_whole = [share.item.task for share in counted] == [category] and not category.due
    parts = ["no item is listed yet" if is_whole else f"{len(marked)} of {count(len(counted), 'item')} marked"]
    if weight := sum(share.weight for share in marked):
        earned = sum(share.weight * (share.item.mark or 0) for share in marked)
        by_points = len({share.item.size for share in counted}) > 1
        which = "those that count" if any(share.is_dropped for share in marked) else "them"
        parts.append(f"{show_percent(earned / weight)} on {which}{', by points' if by_points else ''}")
    if dropped := [
        f"{share.item.task.label} ({show_percent(share.item.mark or 0)})" for share in shares if share.is_dropped
    ]:
        parts.append(f"{'dropped' if len(marked) == len(counted) else 'dropped so far'}: {_some(dropped)}")
    worth = category.short_worth
    if category.weight is None and not category.points:
        worth = ", ".join(filter(None, (_worth(sum(share.weight for share in counted), standing), worth)))
    return f"{category.label} ({worth}): {'; '.join(parts)}.{'' if is_whole else _assumption(category, counted)}"


def _assumption(category: Task, shares: Sequence[Share]) -> str:
    """Say what the figures take for granted about the items that a category may still get."""
    items = [share.item for share in shares]
    has_points = any(item.task.points for item in items if item.is_listed)
    unlisted = [item for item in items if not item.is_listed and item.task.id == category.id]
    if category.points and has_points:
        return ""
    if unlisted and has_points:
        return " Those that are not listed are taken to count as much as the others."
    is_known = category.item_count or category.due or any(item.task.repeat for item in items)
    return "" if is_known else " If there will be more, say how many in all."


def remarks(standing: Standing) -> list[str]:
    """Return what is wrong, how each category stands, what is still to come, and whatever the figures leave out."""
    lines = [*standing.scheme.problems]
    if not lines:
        lines += [category_in_words(category, shares, standing) for category, shares in categories(standing)]
        lines += _what_is_to_come(standing)
    if standing.scheme.uncounted:
        marks = [
            task.label + ("" if task.mark is None else f" (mark {show_percent(task.mark)})")
            for task in standing.scheme.uncounted
        ]
        lines.append(f"Not counted, for lack of {'points' if standing.points else 'a weight'}: {_some(marks)}.")
        parents = {task.parent for task in standing.scheme.uncounted}
        lines += [
            f"If the steps of {share.item.task.label} share its grade, say how many items it has."
            for share in standing.to_come
            if share.item.task.id in parents and share.item.is_listed and not share.category
        ]
    if standing.given_scale and not standing.scale:
        lines.append(f"The letter scale, {show_scale(standing.given_scale)}, is in points that do not fit its tasks'.")
    return [*lines, *standing.notes]


def _what_is_to_come(standing: Standing) -> list[str]:
    lines, alone = [], [share for share in standing.to_come if not share.category]
    times = Counter(share.item.task.label for share in alone)
    worth = {share.item.task.label: _worth(share.weight, standing) for share in alone}
    if alone:
        parts = [
            f"{label} ({f'{number} times ' if number > 1 else ''}{worth[label]})" for label, number in times.items()
        ]
        lines.append(f"No mark yet: {_some(parts)}.")
    if standing.unlisted_weight:
        lines.append(
            f"No task carries {show_percent(standing.unlisted_weight)} of the grade. It counts as still to come."
        )
    extra = [share for share in standing.shares if share.is_bonus]
    if earned := sum(share.weight * (share.item.mark or 0) / 100 for share in extra):
        lines.append(f"Extra credit adds {_worth(earned, standing)}.")
    if open_ := sum(share.weight for share in extra if share.item.mark is None):
        lines.append(f"Extra credit with no mark yet is not counted. It could add {_worth(open_, standing)}.")
    return lines


def in_words(standings: Sequence[Standing]) -> str:
    """Return a paragraph for each course."""
    lines = []
    for standing in standings:
        lines.append(headline(standing))
        lines += [f"  {line}" for line in (verdict(standing), *remarks(standing)) if line]
    return "\n".join(lines) or "No task has a weight or a mark yet."


def course_facts(course: Course, now: datetime) -> dict[str, Any]:
    """Return a course as `courses --json` prints it."""
    return {
        "course": course.name,
        "other_names": course.other_names,
        "tasks": len(course.tasks),
        "open": sum(task.is_open and not task.is_over(now) for task in course.tasks),
        "overdue": sum(task.is_overdue(now) for task in course.tasks),
    }


def courses_in_words(courses: Sequence[Course], now: datetime) -> str:
    """Return a line for each course."""
    lines = []
    for course in courses:
        facts = course_facts(course, now)
        overdue = f", {facts['overdue']:,} overdue" if facts["overdue"] else ""
        also = f" · also {_some(course.other_names)}" if course.other_names else ""
        lines.append(
            one_line(f"{course.name} · {count(facts['tasks'], 'task')}, {facts['open']:,} open{overdue}{also}")
        )
    return "\n".join(lines) or "No task has a course yet."


def _some(names: Sequence[str]) -> str:
    return "; ".join(first(names, _MAX_NAMED))
