"""A course's tasks as a tree, in which the times of a repeat that share one weight stand as one task."""

from collections import defaultdict
from collections.abc import Sequence

from deskmate.tasks.steps import Steps
from deskmate.tasks.task import Task


class Outline:
    """What is below what, and which tasks share out their worth."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tree = Steps(tasks, with_categories=True)
        namesakes = defaultdict(list)
        for task in sorted(tasks, key=lambda task: task.id):
            if task.due:
                namesakes[task.series].append(task)
        self._times: dict[int, list[Task]] = {}
        """For the time that stands for a shared repeat, all its times."""
        for each in namesakes.values():
            self._find_times(each)
        self._hidden = {task.id for times in self._times.values() for task in times} - self._times.keys()
        self.roots = [task for task in tasks if not self._tree.parents(task) and task.id not in self._hidden]

    def _find_times(self, namesakes: Sequence[Task]) -> None:
        """The newest time says what they share. A task of that title with a worth of its own is none of them."""
        sharing = [task for task in namesakes if task.drop_lowest is not None]
        if not sharing:
            return
        newest = sharing[-1]
        times = [
            task for task in namesakes if task in sharing or (not task.worth and task.parent in (None, newest.parent))
        ]
        is_a_category_with_a_deadline = times == [newest] and not newest.repeat and self._tree.of(newest)
        if not is_a_category_with_a_deadline:
            self._times[newest.id] = times

    def times(self, task: Task) -> list[Task]:
        """Return the stored times that it stands for, if it is a repeat that shares its worth."""
        return self._times.get(task.id, [])

    def steps(self, task: Task) -> list[Task]:
        """Return its steps or items. The steps of a shared repeat are only work, and count for nothing."""
        return [] if self.times(task) else [step for step in self._tree.of(task) if step.id not in self._hidden]

    def below(self, task: Task) -> list[Task]:
        """Return its steps, and theirs."""
        return self._tree.below(task)

    def shares_out(self, task: Task) -> bool:
        """Whether it says that it is a category, or has steps with points. A mark of its own ends the sharing."""
        has_items = any(step.points and step.weight is None for step in self.steps(task))
        return bool(self.times(task)) or (task.mark is None and (task.drop_lowest is not None or has_items))
