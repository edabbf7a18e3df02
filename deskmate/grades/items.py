"""Works out all the items that a category or a repeat will have, also those that are no task yet."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from deskmate.grades.scheme import NOISE, Group, Item
from deskmate.language.deadlines import parse_repeat
from deskmate.tasks.task import MAX_ITEMS, Task, show_points
from deskmate.text import count


class Unknown(Exception):
    """Any answer would be a guess. The text follows the task's label, and says what to correct."""


def with_later_times(task: Task, size: float, now: datetime) -> list[Item]:
    """Return the task's item, and one for each time that it comes again before its repeat ends."""
    items = [Item(task, size, task.mark, is_bonus=task.bonus)]
    if task.repeat and task.due and not task.done and not has_no_end(task, now):
        later = parse_repeat(task.repeat, now).after(task.due_in_its_zone or task.due)
        while later and len(items) < MAX_ITEMS:
            items.append(Item(task, size, is_listed=False, is_bonus=task.bonus))
            due, rule = later
            later = rule.after(due)
    return items


def has_no_end(task: Task, now: datetime) -> bool:
    """Whether it goes on repeating, so that nobody knows how many items it makes."""
    return bool(task.repeat and not task.done and not parse_repeat(task.repeat, now).until)


def completed(category: Task, listed: list[Item], inner_points: float) -> Group:
    """Return all of a category's items. `inner_points` is what the categories within it are worth."""
    drop = category.drop_lowest or 0
    if inner_points and (drop or category.item_count):
        raise Unknown("has a category within it, so it cannot drop or count its items. Leave that to the inner one.")
    has_points = bool(inner_points) or any(item.task.points for item in listed)
    sizes = Group(listed).sizes
    if category.item_count:
        missing = _sizes_by_count(category, category.item_count, sizes, has_points)
    else:
        missing = _sizes_by_points(category, sizes, inner_points) if has_points else []
    group = Group(listed + [Item(category, size, is_listed=False) for size in missing], drop, category)
    if len(group.sizes) <= drop and not inner_points:
        return _still_empty(category, group, has_points)
    if category.points and has_points:
        _check_points(category.points, group, inner_points)
    elif category.points:
        each = category.points / group.total
        return replace(group, items=[replace(item, size=each) for item in group.items])
    return group


def _sizes_by_count(category: Task, total: int, sizes: Sequence[float], has_points: bool) -> list[float]:
    """Those that are missing share the points that are left. Failing that, they are like those that are listed."""
    missing, points_left = total - len(sizes), (category.points or 0) - sum(sizes)
    if missing < 0:
        raise Unknown(f"is to have {count(total, 'item')}, and has {len(sizes)}. Correct the number.")
    if not (missing and has_points):
        return [1] * missing
    if points_left > 0 and not category.drop_lowest:
        return [points_left / missing] * missing
    if len(set(sizes)) != 1:
        raise Unknown(f"has {count(missing, 'item')} of unknown points. List them, with their points.")
    return [sizes[0]] * missing


def _sizes_by_points(category: Task, sizes: Sequence[float], inner_points: float) -> list[float]:
    """What the items leave of the category's points is one item. If some are dropped, all must be alike."""
    if not category.points:
        return []
    if not category.drop_lowest:
        left = category.points - sum(sizes) - inner_points
        return [left] if left > NOISE else []
    if len(set(sizes)) != 1:
        return []
    total = min(round(category.points / sizes[0]) + category.drop_lowest, MAX_ITEMS)
    return [sizes[0]] * (total - len(sizes))


def _still_empty(category: Task, group: Group, has_points: bool) -> Group:
    """Until it has an item that is sure to count, a category with no mark in it is one item that is still to come."""
    has_no_worth = not (category.weight or category.points)
    if any(item.mark is not None for item in group.items) or (has_points and has_no_worth):
        what = f"drops {group.drop} of only {len(group.sizes)}" if group.sizes else "has only extra credit"
        raise Unknown(f"{what}. Say how many items it will have.")
    return Group([Item(category, category.points or 1, is_listed=False)], 0, category)


def _check_points(points: float, group: Group, inner_points: float) -> None:
    """With unequal points, what the items come to depends on which are dropped."""
    least = sum(group.sizes[: len(group.sizes) - group.drop]) + inner_points
    most = group.total + inner_points
    if not least - NOISE <= points <= most + NOISE:
        raise Unknown(
            f"is worth {show_points(points)}, and its items {show_points(most if most < points else least)}. "
            "Correct one, or list those that are missing."
        )
