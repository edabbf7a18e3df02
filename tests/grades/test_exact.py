"""The grade and the mark needed, against trying every way to drop items."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest

from deskmate.grades.standing import standings
from deskmate.tasks.courses import Names
from deskmate.tasks.task import Task
from tests.support import NOW


class RandomCourse:
    """Three categories. Each item is its points, its mark or None, and whether it is extra credit."""

    def __init__(self, seed):
        dice = random.Random(seed)
        self.weights = None if seed % 2 else dice.choice([(20, 30, 50), (10, 25, 40), (60, 15, 25)])
        self.target, self.tasks, self.categories = dice.randint(40, 100), [], []
        for weight in self.weights or (None,) * 3:
            is_even = bool(weight) and dice.random() < 0.5
            items = [
                (
                    1 if is_even else dice.choice([5, 10, 40, 100]),
                    dice.choice([None, *dice.sample(range(106), 2)]),
                    False,
                )
                for _ in range(dice.randint(1, 5))
            ]
            unlisted = dice.randint(0, 2) if is_even else 0
            drop, total = dice.randint(0, min(2, len(items) - 1)), len(items) + unlisted
            items += [(1 if is_even else 5, dice.choice([None, 80]), True)] * (dice.random() < 0.3)
            parent = self._add(weight=weight, drop_lowest=drop, item_count=total)
            for points, mark, bonus in items:
                self._add(parent=parent, points=None if is_even else points, mark=mark, bonus=bonus)
            self.categories.append((items + [(1, None, False)] * unlisted, drop))

    def _add(self, **fields):
        self.tasks.append(Task(len(self.tasks) + 1, f"T{len(self.tasks)}", course="BIO 101", **fields))
        return len(self.tasks)

    def ways(self, items, drop):
        """Yield, for each choice of items to drop, the points earned, the points still open, and all points."""
        extra = sum(points * (mark or 0) for points, mark, bonus in items if bonus)
        normal = [item for item in items if not item[2]]
        for kept in combinations(normal, len(normal) - drop):
            earned = extra + sum(points * (mark or 0) for points, mark, _ in kept)
            yield earned, sum(points for points, mark, _ in kept if mark is None), sum(item[0] for item in kept)

    def lines(self):
        """Yield, for each choice in all categories at once, the grade with 0 on the rest, and what 1% more adds."""
        for choice in product(*(self.ways(*category) for category in self.categories)):
            if self.weights:
                parts = [
                    (Fraction(w * a, 100 * c), Fraction(w * b, 100 * c))
                    for w, (a, b, c) in zip(self.weights, choice, strict=True)
                ]
                yield sum(a for a, _ in parts), sum(b for _, b in parts) + Fraction(100 - sum(self.weights), 100)
            else:
                earned, still_open, points = map(sum, zip(*choice, strict=True))
                yield Fraction(earned, points), Fraction(still_open, points)


@pytest.mark.parametrize("seeds", [range(100), range(100, 200)])
def test_the_figures_are_those_of_the_best_way_to_drop(seeds):
    for seed in seeds:
        course = RandomCourse(seed)
        lines = set(course.lines())
        got = standings(course.tasks, Names(), NOW)[0].with_target(str(course.target)).public()
        assert got["secured"] == pytest.approx(float(max(base for base, _ in lines)), abs=1e-3), seed
        assert got["best"] == pytest.approx(float(max(base + 100 * slope for base, slope in lines)), abs=1e-3), seed
        needs = [max(0, (course.target - base) / slope) for base, slope in lines if slope]
        if needs and got["outlook"] != "safe":
            assert got["needed"] == pytest.approx(float(min(needs)), abs=1e-3), seed
        elif needs:
            assert got["needed"] == 0, seed
        else:
            assert got["average"] == pytest.approx(got["best"], abs=1e-3), seed
