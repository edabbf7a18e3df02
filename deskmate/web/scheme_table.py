"""A course's scheme as a table, with the sums that lead from its rows to the figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from deskmate.grades.arithmetic import Share
from deskmate.grades.scheme import ROUNDING
from deskmate.grades.standing import Standing
from deskmate.grades.wording import rounded_up
from deskmate.tasks.task import Task, show_percent, show_points
from deskmate.text import count


@dataclass(frozen=True)
class Row:
    """A part, a category or an item. Its amounts are in points if the course goes by points, and else in percent."""

    title: str
    task: Task | None
    """None if it stands for items that have no task yet."""
    counts: float
    adds: float | None
    mark: str = ""
    note: str = ""
    is_bonus: bool = False
    is_dropped: bool = False
    items: list["Row"] = field(default_factory=list)


class SchemeTable:
    """The rows of one standing, and their totals."""

    def __init__(self, standing: Standing) -> None:
        self._standing = standing
        self._tasks = {task.id: task for task in standing.course.tasks if task.id}
        self.whole = standing.points or 100
        self.marked, self.to_come = self._amount(standing.graded_weight), self._amount(standing.remaining_weight)
        self.earned = self._adds([share for share in standing.graded if not share.is_bonus]) or 0
        self.extra = self._adds([share for share in standing.graded if share.is_bonus]) or 0

    def show(self, amount: float) -> str:
        """Write an amount for a cell."""
        return _number(amount) if self._standing.points else show_percent(amount)

    def rows(self) -> list[Row]:
        """Return each part and each category, with extra credit last."""
        parts: dict[int, list[Share]] = {}
        for share in self._standing.shares:
            parts.setdefault((share.category or share.item.task).id, []).append(share)
        rows = []
        for shares in parts.values():
            rows += [self._category(category, shares)] if (category := shares[0].category) else self._items(shares)
        return sorted(rows, key=lambda row: row.is_bonus)

    def sums(self) -> dict[str, str]:
        """Return how each figure follows from the totals."""
        standing, average, best = self._standing, self._standing.average, self._standing.final_grade(100)
        if average is None or best is None:
            return {}
        earned, extra, marked, rest = map(_number, (self.earned, self.extra, self.marked, self.to_come))
        total, so_far = self.earned + self.extra, f"{earned} ÷ {marked}"
        if self.extra:
            so_far = f"({earned} + {extra}) ÷ {marked}" if standing.points else f"{so_far} + {extra}%"
        sums = {"Average so far": f"{so_far} = {show_percent(average)}"}
        if standing.is_finished:
            return sums
        sums["Best possible"] = _sum(
            f"({_number(total)} + {rest}) ÷ {_number(self.whole)}", 100 * (total + self.to_come) / self.whole, best
        )
        if standing.target and standing.needed and self.to_come:
            wanted, needed = standing.target * self.whole / 100, rounded_up(standing.needed)
            sums["Mark needed"] = _sum(
                f"({_number(wanted)} − {_number(total)}) ÷ {rest}", 100 * (wanted - total) / self.to_come, needed
            )
        return sums

    def _category(self, category: Task, shares: Sequence[Share]) -> Row:
        counted = [share for share in shares if not share.is_bonus] or shares
        marked = [share for share in counted if share.item.mark is not None]
        weight = sum(share.weight for share in marked)
        notes = [stated_worth(category)]
        if len({share.item.size for share in counted}) > 1:
            notes.append("shared by points")
        if more := (category.drop_lowest or 0) - sum(share.is_dropped for share in shares):
            notes.append(f"{more} of those to come will be dropped")
        return Row(
            category.title,
            category,
            self._amount(sum(share.weight for share in counted)),
            self._adds(shares),
            show_percent(sum(share.weight * (share.item.mark or 0) for share in marked) / weight) if weight else "",
            " · ".join(filter(None, notes)),
            is_bonus=all(share.is_bonus for share in shares),
            items=self._items(shares),
        )

    def _items(self, shares: Sequence[Share]) -> list[Row]:
        """Those that have no task yet share a row."""
        listed = [share for share in shares if share.item.is_listed]
        rows = [self._item(share) for share in sorted(listed, key=lambda share: share.item.task.id or math.inf)]
        if unlisted := [share for share in shares if not share.item.is_listed]:
            task = unlisted[0].item.task
            title = f"{count(len(unlisted), 'item')} not listed yet"
            if task.repeat:
                title = f"{task.title}, {count(len(unlisted), 'later time')}"
            elif task.is_category and not task.item_count:
                title = "Items not listed yet"
            counts = self._amount(sum(share.weight for share in unlisted))
            rows.append(Row(title, None, counts, None, is_bonus=unlisted[0].is_bonus))
        return rows

    def _item(self, share: Share) -> Row:
        """The scheme may have turned an item's weight into points, so the row has the course's own task."""
        task, mark = self._tasks.get(share.item.task.id, share.item.task), share.item.mark
        notes = []
        if task.due and share.category and task.series == share.category.series:
            notes.append(f"{task.due.day} {task.due:%b}")
        if task.points and share.item.task.points:
            got = "" if mark is None else f"{_number(mark * task.points / 100)} of "
            notes.append(got + show_points(task.points))
        return Row(
            task.title,
            task,
            self._amount(share.weight),
            self._adds([share]),
            "" if mark is None else show_percent(mark),
            " · ".join(notes),
            share.is_bonus,
            share.is_dropped,
        )

    def _amount(self, weight: float) -> float:
        return weight * self.whole / 100

    def _adds(self, shares: Sequence[Share]) -> float | None:
        earned = [share.weight * share.item.mark / 100 for share in shares if share.item.mark is not None]
        return self._amount(sum(earned)) if earned else None


def stated_worth(task: Task) -> str:
    """Return what a task is said to count for. A category's items share that, so it goes without saying."""
    return task.short_worth if task.is_category else task.worth


def _sum(terms: str, result: float, figure: float) -> str:
    """The table drops the lowest marks so far. Where the rest would change that, its totals do not give the figure."""
    if abs(result - figure) <= ROUNDING:
        return f"{terms} = {show_percent(figure)}"
    return (
        f"{show_percent(figure)}. The marks to come change which items are dropped, so the totals above do not give it."
    )


def _number(amount: float) -> str:
    return f"{round(amount, 2):g}"
