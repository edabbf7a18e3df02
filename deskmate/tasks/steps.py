"""Tasks and their steps. A parent counts only the hours that its steps leave over, so nothing is counted twice."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import tzinfo

from deskmate.tasks.task import Task, due_instant, show_hours, start_instant

MAX_DEPTH = 10


class Steps:
    """Who is a step of whom. Give it finished tasks too: their hours are part of their parent's."""

    def __init__(self, tasks: Iterable[Task], *, with_categories: bool = False) -> None:
        """The items of a category are tasks of their own, unless `with_categories` makes them count as its steps."""
        self._by_id = {task.id: task for task in tasks if with_categories or not task.is_category}
        self._children: dict[int, list[Task]] = defaultdict(list)
        for task in self._by_id.values():
            if parents := self.parents(task):
                self._children[parents[0].id].append(task)
        self._credit: dict[int, float] = {}
        """The hours that a step gets of those that were logged on its parent."""
        for number in sorted(self._children, key=lambda number: len(self.parents(self._by_id[number]))):
            self._pass_down(self._by_id[number])

    def parents(self, task: Task) -> list[Task]:
        """Return its parent, that one's parent, and so on. A chain that never ends counts as none."""
        chain: list[Task] = []
        while task.parent in self._by_id and task.parent is not None:
            chain.append(task := self._by_id[task.parent])
            if len(chain) > MAX_DEPTH:
                return []
        return chain

    def of(self, task: Task) -> list[Task]:
        """Return its own steps."""
        return self._children.get(task.id, [])

    def below(self, task: Task) -> list[Task]:
        """Return its steps, and theirs."""
        return [each for step in self.of(task) for each in (step, *self.below(step))]

    def family(self, task: Task) -> list[Task]:
        """Return the task as it was given here, and all that are below it."""
        return [self._by_id.get(task.id, task), *self.below(task)]

    def size(self, task: Task) -> float:
        """Return the hours that it takes with its steps."""
        return max(task.hours or 0, sum(self.size(step) for step in self.of(task)))

    def own_hours(self, task: Task) -> float:
        """Return the part of its estimate that its steps leave over. One with no estimate takes what was spent."""
        return max(0, (task.hours or 0) - sum(self.size(step) or step.spent_hours for step in self.of(task)))

    def hours_left(self, task: Task) -> float:
        """Return the hours of work that are still its own. What is assumed for a step with no estimate is not."""
        if not task.is_open:
            return 0
        estimated = self.own_hours(task) - task.spent_hours - self._credit.get(task.id, 0)
        return max(0, (task.assumed.left if task.assumed else estimated) - self.assumed_shares(task))

    def assumed_shares(self, task: Task) -> float:
        """Return the part of its hours that is assumed for its steps with no estimate."""
        return sum(step.assumed.left for step in self.of(task) if step.assumed and not self.size(step))

    def all_hours_left(self, task: Task) -> float:
        """Return those of the task and its steps together."""
        return sum(map(self.hours_left, self.family(task)))

    def left_in_words(self, task: Task) -> str:
        """Return "2 h left" or "2 h left (assumed)", or "" if that would only repeat the estimate."""
        left = self.all_hours_left(task)
        assumed = sum(self.hours_left(each) for each in self.family(task) if each.assumed)
        is_the_estimate = not assumed and round(60 * left) == round(60 * (task.hours or 0))
        if is_the_estimate or not (task.is_open and round(60 * left)):
            return ""
        part = "" if assumed == left else f"{show_hours(assumed)} "
        return f"{show_hours(left)} left" + (f" ({part}assumed)" if assumed else "")

    def progress(self, task: Task) -> str:
        """Return "2 of 5 steps done", or "" if it has none."""
        steps = self.of(task)
        return f"{sum(not step.is_open for step in steps)} of {len(steps)} steps done" if steps else ""

    def within_parents(self, task: Task, zone: tzinfo | None) -> Task:
        """Return a step with the limits that its parents set: it starts no sooner, and is due no later."""
        family = [task, *self.parents(task)]
        if len(family) == 1:
            return task
        dues = [each.last_moment(zone) if each.kind == "exam" else each.due for each in family]
        return replace(
            task,
            due=task.due
            if task.kind == "exam"
            else min(filter(None, dues), key=lambda due: due_instant(due, zone), default=None),
            start=max(
                (each.start for each in family if each.start), key=lambda day: start_instant(day, zone), default=None
            ),
        )

    def _pass_down(self, parent: Task) -> None:
        """Share out what was logged on a parent beyond its own hours: to finished steps, then to the others in turn."""
        surplus = parent.spent_hours + self._credit.get(parent.id, 0) - self.own_hours(parent)
        for step in sorted(self.of(parent), key=lambda step: (step.is_open, step.id)) if surplus > 0 else ():
            unlogged = self.size(step) - sum(each.spent_hours for each in (step, *self.below(step)))
            self._credit[step.id] = min(surplus, max(0, unlogged))
            surplus -= self._credit[step.id]
