"""Reads a course's grading scheme from its tasks: which share which weight, and what does not add up."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from deskmate.grades import items
from deskmate.grades.outline import Outline
from deskmate.grades.scheme import NOISE, ROUNDING, Group, Item, Pool, Scheme
from deskmate.tasks.task import Task, show_percent


def scheme_of(tasks: Sequence[Task], now: datetime) -> Scheme:
    """Return the scheme of one course's tasks, finished ones too."""
    reader = _Reader(Outline(tasks), now)
    is_by_points = any(task.points for task in tasks) and not any(task.weight for task in tasks)
    return reader.by_points() if is_by_points else reader.by_weights()


class _Reader:
    """One walk down a course's tasks. It notes in the scheme what it cannot count."""

    def __init__(self, outline: Outline, now: datetime) -> None:
        self._outline, self._now, self._scheme = outline, now, Scheme()

    def by_weights(self) -> Scheme:
        scheme = self._scheme
        scheme.pools = [pool for task in self._outline.roots for pool in self._pools(task)]
        if scheme.listed_weight > 100 + ROUNDING:
            scheme.problems.append(
                f"The weights add up to {show_percent(scheme.listed_weight)}, which is over 100%. Correct one, mark it "
                "as extra credit, or put those of which only the best count into a category."
            )
        has_room = scheme.listed_weight < 100 - ROUNDING
        if mixed := next((task for task in scheme.uncounted if task.points and (has_room or task.bonus)), None):
            self._problem(
                mixed, "has points, while other tasks have weights. Give it a weight, or put it in a category."
            )
        return scheme

    def by_points(self) -> Scheme:
        scheme = self._scheme
        groups = [group for task in self._outline.roots for group in self._groups(task)]
        scheme.pools, scheme.is_by_points = [Pool(100, groups)], True
        if not (scheme.problems or any(group.sizes for group in groups)):
            scheme.problems.append("Only extra credit has points. Give the other tasks theirs.")
        return scheme

    def _pools(self, task: Task) -> list[Pool]:
        """Return the pools of a task and of all that is below it, in a course that goes by weights."""
        is_marked = task.weight is not None and task.mark is not None
        steps = [] if is_marked else self._outline.steps(task)  # Its mark stands for them too.
        if task.drop_lowest and any(step.weight for step in steps):
            return [self._best_of(task, steps)]
        shares_out = bool(task.weight) and self._outline.shares_out(task)
        members = [step for step in steps if shares_out and step.weight is None]
        apart = [step for step in steps if step not in members]
        pools = [pool for step in apart for pool in self._pools(step)]
        own = (task.weight or 0) - sum(pool.weight for pool in pools if not pool.is_bonus)  # Theirs are part of it.
        if task.weight is None:
            self._leave_out(self._outline.times(task) or [task])
        elif own <= NOISE:
            self._leave_out(members)
        elif shares_out:
            still_to_share = task.item_count and max(1, task.item_count - sum(not step.bonus for step in apart))
            groups = self._category(replace(task, item_count=still_to_share), members)
            pools.append(Pool(own, [replace(groups[0], category=task), *groups[1:]]))
        else:
            times = items.with_later_times(replace(task, bonus=False), 1, self._now)
            pools += [Pool(own, [Group([item])]) for item in times]
        return [replace(pool, is_bonus=True) for pool in pools] if task.bonus else pools

    def _best_of(self, category: Task, steps: Sequence[Task]) -> Pool:
        """The best two of three tests of 25% each: their weights count as points would."""
        if not all(step.weight for step in steps):
            self._problem(category, "drops the lowest, and only some of its items have weights. Give all one, or none.")
            steps = [step for step in steps if step.weight]
        members = [replace(step, points=step.weight, weight=None) for step in steps]
        groups = self._category(replace(category, points=None), members)
        weight = category.weight or groups[0].total
        return Pool(weight, groups if category.mark is None else [_as_one(category, groups)], category.bonus)

    def _groups(self, task: Task) -> list[Group]:
        """Return the groups of a task and of all that is below it, where points count."""
        steps = self._outline.steps(task)
        adds_up_its_items = task.drop_lowest is not None and not task.points and any(step.points for step in steps)
        if adds_up_its_items and all(step.bonus for step in steps):
            task = replace(task, bonus=True)
        if adds_up_its_items and task.mark is not None:
            groups = [_as_one(task, self._category(task, steps))]
        elif adds_up_its_items or (task.points and self._outline.shares_out(task)):
            groups = self._category(task, steps)
        elif task.points:
            groups = [Group(self._items(task, needs_an_end=True))]
        else:
            self._leave_out(self._outline.times(task) or [task])
            groups = [group for step in steps for group in self._groups(step)]
        return [_as_extra_credit(group) for group in groups] if task.bonus else groups

    def _category(self, category: Task, members: Sequence[Task]) -> list[Group]:
        """Return the group of a category's items, and then those of the categories within it."""
        inner = [each for each in members if each.drop_lowest is not None and self._outline.shares_out(each)]
        plain = [each for each in members if each not in inner]
        if times := self._outline.times(category):  # Each bears the points of them all.
            plain = [replace(each, points=None) for each in times]
        if category.bonus:  # Among themselves, its items are ordinary ones.
            plain = [replace(each, bonus=False) for each in plain]
        inner_groups = [group for each in inner for group in self._inner_category(each, category)]
        with_points = [each for each in plain if each.points]
        if (with_points or inner_groups) and len(with_points) < len(plain):
            self._problem(category, "has items with points and items without. Give points to all of them, or to none.")
        listed = [item for each in plain for item in self._items(each, needs_an_end=not category.item_count)]
        try:
            group = items.completed(category, listed, sum(group.total for group in inner_groups))
        except items.Unknown as reason:
            self._problem(category, str(reason))
            group = Group(listed, 0, category)
        return [group, *inner_groups]

    def _inner_category(self, inner: Task, outer: Task) -> list[Group]:
        if not (groups := self._groups(inner)):
            self._problem(inner, f"is within {outer.label}, and has no share of it. Give it a weight or points.")
        return groups

    def _items(self, task: Task, *, needs_an_end: bool) -> list[Item]:
        if needs_an_end and items.has_no_end(task, self._now):
            self._problem(task, "repeats with no end. Give the repeat a last day, or say how many items there are.")
        if task.mark is None:
            self._leave_out([step for step in self._outline.below(task) if step.mark is not None])
        return items.with_later_times(task, task.points or 1, self._now)

    def _leave_out(self, tasks: Sequence[Task]) -> None:
        self._scheme.uncounted += [task for task in tasks if task.mark is not None or task.points]

    def _problem(self, task: Task, text: str) -> None:
        self._scheme.problems.append(f"{task.label} {text}")


def _as_one(category: Task, groups: Sequence[Group]) -> Group:
    """A category's own mark stands for all its items."""
    return Group([Item(category, sum(group.total for group in groups), category.mark)])


def _as_extra_credit(group: Group) -> Group:
    """Extra credit is never dropped later on, so those that add least go now."""
    least_first = sorted(group.items, key=lambda item: item.size * (item.mark or 0))
    kept = {id(item) for item in least_first[group.drop :]}
    return Group([replace(item, is_bonus=True) for item in group.items if id(item) in kept], 0, group.category)
