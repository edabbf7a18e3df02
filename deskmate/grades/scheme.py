"""Reads a course's grading scheme from its tasks: which share which weight, and what does not add up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from deskmate.language.deadlines import parse_repeat
from deskmate.tasks.steps import Steps
from deskmate.tasks.task import MAX_ITEMS, Task, show_percent, show_points
from deskmate.text import count

ROUNDING = 0.05
"""Three weights of 33.33% or 33.34% are meant to make 100."""
NOISE = 1e-4


@dataclass(frozen=True)
class Item:
    """One thing that gets a mark."""

    task: Task
    size: float
    """Its points, or 1 among items that count evenly."""
    mark: float | None = None
    is_listed: bool = True
    """False for a later time of `task`, or for an item of that category which has no task yet."""
    is_bonus: bool = False


@dataclass(frozen=True)
class Group:
    """Items of which the lowest few are dropped. Extra credit is never one of those."""

    items: list[Item]
    drop: int = 0
    category: Task | None = None

    @property
    def total(self) -> float:
        """What the items that count are out of, if the smallest are dropped."""
        return sum(sorted(item.size for item in self.items if not item.is_bonus)[self.drop :])


@dataclass(frozen=True)
class Pool:
    """A share of the grade, in percent, which is earned as points out of points."""

    weight: float
    groups: list[Group]
    is_bonus: bool = False


@dataclass
class Scheme:
    """A course that goes by points is one pool. One that goes by weights has a pool for each weight."""

    pools: list[Pool] = field(default_factory=list)
    is_by_points: bool = False
    uncounted: list[Task] = field(default_factory=list)
    """They have a mark or points, and no place in the scheme."""
    problems: list[str] = field(default_factory=list)
    """With any of these, a figure would be a guess."""

    @property
    def listed_weight(self) -> float:
        """The weight of all tasks, apart from extra credit."""
        return sum(pool.weight for pool in self.pools if not pool.is_bonus)


def scheme_of(tasks: Sequence[Task], now: datetime) -> Scheme:
    """Return the scheme of one course's tasks, finished ones too."""
    return _Reader(tasks, now).read()


class _Reader:
    """One walk down a course's tasks."""

    def __init__(self, tasks: Sequence[Task], now: datetime) -> None:
        self._tree, self._now = Steps(tasks, with_categories=True), now
        self._scheme = Scheme(
            is_by_points=not any(task.weight for task in tasks) and any(task.points for task in tasks)
        )
        self._roots = [task for task in tasks if not self._tree.parents(task)]
        self._times: dict[int, list[Task]] = {}
        """For the newest time of a repeat that shares its weight, all its times."""

    def read(self) -> Scheme:
        scheme, roots = self._scheme, self._with_shared_repeats_as_one(self._roots)
        if scheme.is_by_points:
            scheme.pools = [Pool(100, [group for task in roots for group in self._by_points(task)])]
            if all(item.is_bonus for group in scheme.pools[0].groups for item in group.items):
                scheme.problems.append("Only extra credit has points. Give the other tasks theirs.")
            return scheme
        scheme.pools = [pool for task in roots for pool in self._by_weight(task)]
        if scheme.listed_weight > 100 + ROUNDING:
            scheme.problems.append(
                f"The weights add up to {show_percent(scheme.listed_weight)}, which is over 100%. Correct one, mark it "
                "as extra credit, or put those of which only the best count into a category."
            )
        has_room = scheme.listed_weight < 100 - ROUNDING
        if mixed := next((task for task in scheme.uncounted if task.points and (has_room or task.bonus)), None):
            scheme.problems.append(
                f"{mixed.label} has points, while other tasks have weights. Give it a weight, or put it in a category."
            )
        return scheme

    def _with_shared_repeats_as_one(self, tasks: Sequence[Task]) -> list[Task]:
        series = defaultdict(list)
        for task in sorted(tasks, key=lambda task: task.id):
            series[task.series if task.due and not self._tree.of(task) else task.id].append(task)
        found = []
        for times in series.values():
            if times[-1].due and times[-1].drop_lowest is not None and not self._tree.of(times[-1]):
                self._times[times[-1].id] = times
                found.append(times[-1])
            else:
                found += times
        return found

    def _shares_out(self, task: Task) -> bool:
        """Whether it is a category: by saying so, or by having steps with a mark or points and no weight."""
        if task.id in self._times:
            return True
        are_items = any(each.weight is None and (each.mark is not None or each.points) for each in self._tree.of(task))
        return task.mark is None and (task.drop_lowest is not None or are_items)

    def _by_weight(self, task: Task) -> Iterator[Pool]:
        steps, weight = self._tree.of(task), task.weight
        if task.weight is not None and task.mark is not None and task.id not in self._times:
            steps = []  # Its mark stands for them too.
        if task.drop_lowest and steps and all(step.weight for step in steps):  # The best two of three tests of 25%.
            group = self._groups(task, [replace(step, points=step.weight, weight=None) for step in steps])[0]
            yield Pool(weight or group.total, [group], task.bonus)
            return
        has_items = weight and self._shares_out(task)
        items = [step for step in steps if has_items and step.weight is None]
        others = [step for step in steps if not has_items or step.weight is not None]
        below = [pool for step in self._with_shared_repeats_as_one(others) for pool in self._by_weight(step)]
        yield from below
        own = (weight or 0) - sum(pool.weight for pool in below if not pool.is_bonus)  # Its steps' are part of its own.
        if weight is None:
            self._scheme.uncounted += [each for each in self._times.get(task.id, [task]) if _has_a_figure(each)]
        elif own > NOISE and self._shares_out(task):
            yield Pool(own, self._groups(task, items), task.bonus)
        elif own > NOISE:
            for item in self._with_later_times(replace(task, bonus=False), 1, is_bounded=False):
                yield Pool(own, [Group([item])], task.bonus)
        else:
            self._scheme.uncounted += list(filter(_has_a_figure, items))

    def _by_points(self, task: Task) -> Iterator[Group]:
        steps = self._tree.of(task)
        has_rules = task.drop_lowest is not None and any(step.points for step in steps)
        if self._shares_out(task) and (task.points or has_rules):
            for group in self._groups(task, steps):
                yield replace(
                    group, items=[replace(item, is_bonus=item.is_bonus or task.bonus) for item in group.items]
                )
        elif task.points:
            yield Group(self._with_later_times(task, task.points, is_bounded=True))
        else:
            self._scheme.uncounted += [task] if task.mark is not None else []
            yield from (each for step in self._with_shared_repeats_as_one(steps) for each in self._by_points(step))

    def _groups(self, category: Task, members: Sequence[Task]) -> list[Group]:
        """Return a category's items, and then those of any category within it that goes by points."""
        is_a_repeat = category.id in self._times
        inner = [each for each in members if self._shares_out(each) and each.drop_lowest is not None]
        members = self._times[category.id] if is_a_repeat else [each for each in members if each not in inner]
        members = [replace(each, points=None, bonus=False) for each in members] if is_a_repeat else members
        inner_groups = [group for each in inner for group in self._by_points(each)]
        has_points = {bool(each.points) for each in members} | ({True} if inner else set())
        if len(has_points) > 1 or (inner and not inner_groups):
            self._problem(category, "has items with points and items without. Give points to all of them, or to none.")
        items = [
            item
            for each in members
            for item in self._with_later_times(each, each.points or 1, is_bounded=not category.item_count)
        ]
        if category.item_count:
            items += self._unlisted(category, items, category.item_count)
        elif category.points and True in has_points:
            items += self._missing_points(category, items, inner_groups)
        group = Group(items, category.drop_lowest or 0, category)
        counted = [item for item in items if not item.is_bonus]
        if not inner_groups and len(counted) <= group.drop:
            if any(item.mark is not None for item in counted):
                self._problem(category, f"drops {group.drop} of only {len(counted)}. Say how many items it will have.")
            group = Group([Item(category, category.points or 1, is_listed=False)], 0, category)
        if self._scheme.is_by_points and category.points and True not in has_points:
            share = category.points / group.total
            group = replace(group, items=[replace(item, size=item.size * share) for item in group.items])
        return [group, *inner_groups]

    def _with_later_times(self, task: Task, size: float, *, is_bounded: bool) -> list[Item]:
        """`is_bounded` says that a repeat needs an end, since the others' shares depend on how often it comes."""
        items = [Item(task, size, task.mark, is_bonus=task.bonus)]
        if not (task.repeat and task.due and task.is_open):
            return items
        rule = parse_repeat(task.repeat, self._now)
        if not rule.until and is_bounded:
            self._problem(task, "repeats with no end. Give the repeat a last day, or say how many items there are.")
        later = rule.after(task.due_in_its_zone or task.due) if rule.until else None
        while later and len(items) < MAX_ITEMS:
            items.append(Item(task, size, is_listed=False, is_bonus=task.bonus))
            later = later[1].after(later[0])
        return items

    def _unlisted(self, category: Task, items: Sequence[Item], total: int) -> list[Item]:
        sizes = [item.size for item in items if not item.is_bonus]
        missing, has_points = total - len(sizes), any(item.task.points and item.task is not category for item in items)
        if missing < 0:
            self._problem(category, f"is to have {count(total, 'item')}, and has {len(sizes)}. Correct the number.")
        if missing > 0 and has_points and not category.drop_lowest and (category.points or 0) > sum(sizes):
            return [Item(category, ((category.points or 0) - sum(sizes)) / missing, is_listed=False)] * missing
        if missing <= 0 or len(set(sizes)) <= 1:
            return [Item(category, sizes[0] if sizes else 1, is_listed=False)] * missing
        self._problem(category, f"has {count(missing, 'item')} of unknown points. List them, with their points.")
        return []

    def _missing_points(self, category: Task, items: list[Item], inner: Sequence[Group]) -> list[Item]:
        """Return what its items leave of the points that it is worth."""
        sizes, drop = {item.size for item in items if not item.is_bonus}, category.drop_lowest or 0
        listed = sum(item.size for item in items if not item.is_bonus) + sum(group.total for group in inner)
        missing = (category.points or 0) + drop * min(sizes, default=0) - listed
        if drop and len(sizes) > 1:
            return []
        if missing < -NOISE:
            self._problem(category, f"is worth {show_points(category.points or 0)}, and its items more. Correct one.")
        size = min(sizes) if drop and sizes else missing
        return (
            [Item(category, size, is_listed=False)] * min(round(missing / size), MAX_ITEMS) if missing > NOISE else []
        )

    def _problem(self, task: Task, text: str) -> None:
        self._scheme.problems.append(f"{task.label} {text}")


def _has_a_figure(task: Task) -> bool:
    return task.mark is not None or bool(task.points)
