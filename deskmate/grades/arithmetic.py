"""What a scheme comes to: the grade for any mark on the rest, the mark that a target needs, and each item's share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskmate.grades.scheme import NOISE, ROUNDING, Group, Item, Pool, Scheme
from deskmate.tasks.task import Task


@dataclass(frozen=True)
class Share:
    """An item, and how much of the grade it makes as the marks stand. One that is dropped makes none."""

    item: Item
    weight: float
    category: Task | None
    is_bonus: bool
    is_dropped: bool
    points: float
    """How much of its size counts."""


def _kept(groups: Sequence[Group]) -> list[Item]:
    """Return the items that give the best result. Every item must have a mark.

    With unequal points, that need not leave out the lowest percentages. So this starts from any result, keeps the items
    that lie furthest above it in points, and goes on from their result until that no longer rises.
    """
    extra = [item for group in groups for item in group.items if item.is_bonus]
    kept: list[Item] = []
    while True:
        result, better = _percent(kept), list(extra)
        for group in groups:
            items = (item for item in group.items if not item.is_bonus)
            better += sorted(items, key=lambda item: item.size * ((item.mark or 0) - result))[group.drop :]
        if not better or (kept and _percent(better) <= result + 1e-12):
            return kept
        kept = better


def _percent(items: Sequence[Item]) -> float:
    out_of = sum(item.size for item in items if not item.is_bonus)
    return sum(item.size * (item.mark or 0) for item in items) / out_of if out_of else 0


def unlisted_weight(scheme: Scheme) -> float:
    """Return what the tasks leave of 100. It counts as still to come."""
    missing = 100 - scheme.listed_weight
    return missing if missing > ROUNDING else 0


def final_grade(scheme: Scheme, on_the_rest: float) -> float:
    """Return the course's grade if all that remains gets this mark. Extra credit counts only once it has a mark."""

    def result(pool: Pool) -> float:
        def marked(item: Item) -> Item:
            return (
                replace(item, mark=0 if pool.is_bonus or item.is_bonus else on_the_rest) if item.mark is None else item
            )

        return _percent(_kept([replace(group, items=list(map(marked, group.items))) for group in pool.groups]))

    rest, whole = unlisted_weight(scheme), scheme.listed_weight + unlisted_weight(scheme)
    return (sum(pool.weight * result(pool) for pool in scheme.pools) + rest * on_the_rest) / whole


def mark_needed(scheme: Scheme, target: float) -> float:
    """Return the lowest mark on the rest that reaches the target. Something must be left.

    Which items are dropped depends on that mark, but the grade never falls as it rises. So halving finds it.
    """
    low, high = 0.0, 100.0
    if final_grade(scheme, 0) >= target - NOISE:
        return 0
    while final_grade(scheme, high) < target and high < 1e12:
        low, high = high, high * 16
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if final_grade(scheme, middle) < target else (low, middle)
    return round(high, 6)


def shares_of(pool: Pool) -> list[Share]:
    """Share out a pool's weight. The lowest marks so far are dropped, but never a category's only one."""
    so_far = []
    for group in pool.groups:
        marked = [item for item in group.items if item.mark is not None]
        so_far.append(Group(marked, min(group.drop, max(0, sum(not item.is_bonus for item in marked) - 1))))
    kept = {id(item) for item in _kept(so_far)}
    shares = []
    for group, marked_group in zip(pool.groups, so_far, strict=True):
        to_come = sum(item.mark is None and not item.is_bonus for item in group.items)
        counting = 1 - (group.drop - marked_group.drop) / to_come if to_come else 1  # Nobody knows which of them.
        for item in group.items:
            is_dropped = item.mark is not None and id(item) not in kept
            size = 0 if is_dropped else item.size * (counting if item.mark is None and not item.is_bonus else 1)
            shares.append(Share(item, size, group.category, pool.is_bonus or item.is_bonus, is_dropped, size))
    out_of = sum(share.weight for share in shares if not share.item.is_bonus) or 1
    return [replace(share, weight=pool.weight * share.weight / out_of) for share in shares]
