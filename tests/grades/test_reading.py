"""Schemes whose parts lie within each other. Each figure was worked out on paper."""

import json
import random
from datetime import date

import pytest

from deskmate.grades import wording
from deskmate.grades.standing import standings
from deskmate.tasks.courses import Names
from deskmate.tasks.task import Task
from tests.support import NOW

FIRST, SECOND = date(2027, 1, 1), date(2027, 1, 8)
TWICE = {"title": "Quiz", "due": SECOND, "repeat": "every Friday until 2027-01-15"}
MARKED = {"title": "Quiz", "due": FIRST, "mark": 40}


def standing(rows, **scale):
    """The rows get the ids 1, 2, 3 and so on."""
    tasks = [Task(number, **{"title": f"T{number}", "course": "BIO"} | row) for number, row in enumerate(rows, 1)]
    return standings(tasks, Names(), NOW, {Names().key("BIO"): scale})[0]


def item(parent, mark=None, **fields):
    return {"parent": parent, "mark": mark, **fields}


def category(drop=0, **fields):
    return {"drop_lowest": drop, **fields}


FIGURES = {
    "a marked step does not stand for its task": ([{"weight": 30}, item(1, 90)], (0, 0, 100)),
    "an inner category's even items share its points": (
        [category(weight=100), category(parent=1, points=60), item(2, 100), item(2, 50), item(1, points=40)],
        (60, 45, 85),
    ),
    "a shared repeat within a category has its points once": (
        [
            category(weight=100),
            category(parent=1, points=60, **MARKED),
            category(parent=1, points=60, **TWICE),
            item(1, points=40),
        ],
        (20, 8, 88),
    ),
    "a time with a step is still a time": (
        [category(weight=30, **MARKED), category(weight=30, **TWICE), item(2)],
        (10, 4, 94),
    ),
    "an older namesake keeps its weight": (
        [MARKED | {"weight": 10}, category(weight=30, **TWICE)],
        (10, 4, 94),
    ),
    "a newer namesake leaves the times together": (
        [category(weight=30, **MARKED), category(weight=30, **TWICE), {"title": "Quiz", "due": FIRST, "weight": 70}],
        (10, 4, 94),
    ),
    "items with weights are among those that a category counts": (
        [category(weight=40, item_count=4), item(1, weight=10), item(1, 50)],
        (10, 5, 95),
    ),
    "the steps of extra credit are extra, by weight": (
        [{"weight": 100, "mark": 80}, {"weight": 4, "bonus": True}, item(2, 100, weight=2)],
        (100, 82, 82),
    ),
    "the steps of extra credit are extra, by points": (
        [{"points": 100, "mark": 80}, {"bonus": True}, item(2, 50, points=4)],
        (100, 82, 82),
    ),
    "extra credit within extra credit counts": (
        [{"weight": 100, "mark": 80}, category(weight=4, bonus=True), item(2, 50, bonus=True)],
        (100, 82, 82),
    ),
    "a category of only extra points adds them": (
        [{"points": 100, "mark": 80}, category(), item(2, 50, points=4, bonus=True)],
        (100, 82, 82),
    ),
    "extra points drop their lowest": (
        [{"points": 100, "mark": 80}, category(1, bonus=True), item(2, 50, points=4), item(2, 25, points=4)],
        (100, 82, 82),
    ),
    "a category's mark stands for its items' weights": (
        [category(1, mark=80), item(1, 10, weight=25), item(1, weight=25), item(1, weight=25)],
        (50, 40, 90),
    ),
    "a category's mark stands for its items' points": (
        [category(1, mark=80), item(1, 10, points=50), item(1, points=50), {"points": 50}],
        (50, 40, 90),
    ),
    "a category's points tell how many like items it has": (
        [category(1, points=40), item(1, 50, points=10), {"points": 60}],
        (10, 5, 100),
    ),
}


@pytest.mark.parametrize(("rows", "figures"), FIGURES.values(), ids=FIGURES)
def test_the_marked_weight_and_the_worst_and_best_grade(rows, figures):
    got = standing(rows).public()
    assert (got["graded_weight"], got["secured"], got["best"]) == figures


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([category(1, points=100), item(1, 50, points=10), item(1, points=20)], "100 points, and its items 20 points"),
        ([category(1, points=100), item(1, 50, points=30)], "100 points, and its items 90 points"),
        ([category(1, points=100, item_count=5), item(1, 50, points=10)], "100 points, and its items 40 points"),
        ([category(2), item(1, points=10), {"points": 100, "mark": 80}], "drops 2 of only 1"),
        ([category(1, weight=50), item(1, 50, weight=25), item(1, weight=25), item(1)], "only some of its items"),
        ([category(weight=20), item(1, 100, bonus=True)], "has only extra credit"),
        ([category(weight=20), category(parent=1), item(2, 80)], "#2 T2 is within #1 T1, and has no share"),
        ([category(1, weight=20), category(parent=1, points=10), item(1, 80, points=5)], "a category within it"),
    ],
)
def test_what_would_be_a_guess_is_a_problem(rows, problem):
    assert problem in " ".join(standing(rows).scheme.problems)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([category(weight=20), item(1, 80)], "If there will be more, say how many in all."),
        ([category(weight=20, item_count=3), item(1, 80, points=5)], "are taken to count as much as the others"),
        ([category(weight=20), item(1), item(2, 80)], "Not counted, for lack of a weight: #3 T3"),
        ([{"weight": 30}, item(1, 90)], "If the steps of #1 T1 share its grade, say how many items it has."),
        ([{"weight": 100, "mark": 89.996}], "89.99% (B)"),
        ([{"weight": 100, "mark": 85.996}], "86% (B)"),
    ],
)
def test_what_a_figure_rests_on_is_said(rows, said):
    assert said in wording.in_words([standing(rows, A=90, B=80)])


def test_a_scale_of_grade_points_is_not_taken_for_the_points_of_the_course():
    assert standing([{"points": 1000, "mark": 10}], A=4, B=3).public()["letter"] is None


def test_any_tasks_give_a_problem_or_figures_that_add_up():
    choices = {"weight": [0, 5, 20], "points": [5, 20], "mark": [0, 60, 100], "drop_lowest": [0, 1, 2]}
    choices |= {"item_count": [1, 3], "bonus": [True], "title": ["Quiz"], "due": [FIRST]}
    choices |= {"repeat": ["every Friday", TWICE["repeat"]], "parent": [1, 1, 2, 3]}
    for seed in range(1_500):
        dice = random.Random(seed)
        names = dice.sample(sorted(choices), 7)
        rows = [{name: dice.choice(choices[name]) for name in names if dice.random() < 0.45} for _ in range(5)]
        got = standing(rows).with_target("70")
        json.dumps([got.public(), wording.in_words([got])], allow_nan=False)
        if not got.scheme.problems:
            assert got.graded_weight + got.remaining_weight == pytest.approx(100), seed
            assert got.needed is None or got.final_grade(got.needed) > 69.999, seed
