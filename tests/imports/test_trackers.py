"""A tracker's columns give a course's grading scheme."""

import json

import pytest
import xlsxwriter

from deskmate.imports.importing import origin_of_file
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("server")

SAMPLES = ROOT / "tests/samples/lists"
CATEGORIES = (SAMPLES / "grades-category.csv").read_text()


def figures(cli, *names):
    found = [[course[name] for name in names or ["average"]] for course in cli.json("grades", "--target", 85)]
    return [round(value, 2) if isinstance(value, float) else value for course in found for value in course]


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("grades-points.csv", ("average", "needed"), [84, 86]),
        ("grades-category.csv", ("average", "needed"), [84.29, 86.67]),
        ("grades-drop-bonus.csv", ("average",), [90]),
        ("grades-sheet-per-course.xlsx", ("course", "average"), ["BIO 120", 88, "ECON 210", 62.5]),
    ],
)
def test_a_tracker_gives_its_grades_once_and_is_undone_whole(cli, tasks, name, keys, expected):
    cli("import", SAMPLES / name)
    before = cli.json("list", "--all")
    assert "0 added, 0 updated" in cli("import", SAMPLES / name).out
    assert cli.json("list", "--all") == before
    assert figures(cli, *keys) == expected
    cli("undo", "--yes")
    assert tasks("title") == []


@pytest.mark.parametrize(
    ("table", "average", "weight"),
    [
        ("Task,Category,Weight,Mark|A,FA,30,80|B,FA,30,70|C,SA,20,90|D,SA,20,", 78.75, 80),
        ("Task,Category,Weight,Mark|A,Lab,10,80|B,Lab,30,60", 65, 40),
        ("Task,Category,Weight,Mark|A,Lab,2,80|B,Lab,2,60", 70, 4),
        ("Task,Type,Weight,Mark|A,Lab,20,80|B,Lab,20,60", 70, 40),
        ("Task,Type,Weight,Mark|A,Lab,60,80|B,Lab,60,60|C,Exam,40,", 70, 60),
        ("Task,Category,Weight,Mark|A,Lab,60,80|B,Lab,60,60|C,Exam,20,90|D,Exam,20,", 75, 80),
        ("Task,Category,Weight,Mark|A,Lab.,60,80|B,lab,60,60|C,Exam,40,", 70, 60),
        ("Task,Category,Category weight,Mark|A,Lab,20,80|B,Lab,20,60", 70, 20),
        ("Task,Category,Weight,Score,Out of|A,Lab,60,10,10|B,Lab,60,20,40|C,Exam,40,,", 60, 60),
        ("Task,Category,Weight,Score,Out of|A,Lab,60,9,10|B,Lab,60,,|C,Exam,40,,", 90, 30),
        ("Task,Category,Weight,Mark,Drop lowest|A,Lab,60,80,1|B,Lab,60,20,1|C,Lab,60,60,1|D,Exam,40,,0", 70, 60),
        ("Task,Category,Weight,Mark|A,Lab (drop lowest 1),60,80|B,Lab (drop lowest 1),60,20|D,Exam,40,", 80, 60),
        ("Task,Category,Score,Out of,Drop lowest|A,Lab,8,10,yes|B,Lab,2,10,|D,Exam,,40,no", 80, 20),
        ("Task,Weight,Mark|Quiz 1 (best 2 of 3),10,80|Quiz 2,10,20|Quiz 3,10,60|Exam,80,", 70, 20),
        ("Task,Weight,Mark|Essay,100,100|Survey (extra credit),10,50", 105, 100),
        ("Task,Weight,Mark,Extra credit?|Essay,100,100,no|Survey,10,50,yes", 105, 100),
        ("Task,Category,Score,Out of|Essay,Work,80,100|Survey,Bonus,5,5", 85, 100),
        ("Task,Weight,Mark|Bonus culture essay,50,80|Exam with extra credit,50,60", 70, 100),
        ("Task,Weight,Score,Out of|Essay,40,15,20|Practice,,5,10|Exam,,,100", 75, 40),
    ],
)
def test_a_scheme_is_read_without_a_question(load, cli, table, average, weight):
    load("t.csv", table.replace("|", "\n"))
    assert figures(cli, "average", "graded_weight") == [average, weight]


UNSURE = "Task,Category,Weight,Mark\nA,Lab,20,80\nB,Lab,20,60"


@pytest.mark.parametrize("table", [UNSURE, UNSURE.replace("B,Lab,20", "B,Lab,")])
def test_a_weight_that_may_be_either_is_a_doubt(load, tasks, table):
    assert "may be each row's own" in load("t.csv", table).text
    assert tasks("title") == []


@pytest.mark.parametrize(("column", "weight"), [("category=Category", 20), ("category=", 40)])
def test_the_choice_of_the_column_settles_it(load, cli, column, weight):
    load("t.csv", UNSURE, "--column", column)
    assert figures(cli, "graded_weight") == [weight]


def test_a_row_may_be_a_whole_category(load, tasks):
    load("t.csv", "Task,Weight\nQuizzes (best 9 of 11),20\nExam,80")
    assert tasks("weight", "drop_lowest", "item_count") == [(20, 2, 11), (80, None, None)]


def test_a_category_still_makes_an_exam(load, tasks):
    load("t.csv", CATEGORIES)
    assert ("Final", "exam") in tasks("title", "kind")


def test_the_scheme_follows_the_list_but_keeps_the_students_edits(load, cli, tasks):
    load("t.csv", CATEGORIES)
    cli("edit", 6, "--drop-lowest", 1), cli("edit", 2, "--mark", "70%")
    load("t.csv", CATEGORIES.replace("9,10", "6,10").replace("10,10", "2,10") + "STAT 120,Check 2,Quiz,10%,7,10\n")
    assert tasks("title", "weight", "mark", "parent", "drop_lowest") == [
        ("Set 1", None, 60, 6, None),
        ("Set 2", None, 70, 6, None),
        ("Set 3", None, 80, 6, None),
        ("Check", None, 50, 8, None),
        ("Final", 30, None, None, None),
        ("Homework", 60, None, None, 1),
        ("Check 2", None, 70, 8, None),
        ("Quiz", 10, None, None, 0),
    ]


def test_a_row_moves_to_its_new_category(load, cli):
    load("t.csv", CATEGORIES)
    load("t.csv", CATEGORIES.replace("Set 3,Homework,60%", "Set 3,Quiz,10%"))
    assert figures(cli) == [90.71]


def test_points_do_not_spoil_the_weights_that_a_course_has(load, cli):
    cli("add", "Essay", "--course", "FILM 210", "--weight", 40), cli("edit", 1, "--mark", 70)
    cli("import", SAMPLES / "grades-points.csv")
    assert figures(cli) == [70]


def as_the_last_release_imported(load, path, rows):
    """It gave each row its weight and its mark, and knew no points, categories or sheets' names."""
    rows = [dict(zip(("title", "course", "weight", "mark"), row, strict=True)) for row in rows]
    source = {"origin": origin_of_file(path), "key": "", "said": "  None", "priority": "normal", "done": False}
    load("old.json", json.dumps([row | {"source": source | row} for row in rows]))


def test_a_list_from_the_last_release_gets_its_categories(load, cli, tasks):
    rows = [("Set 1", 60, 90), ("Set 2", 60, 100), ("Set 3", 60, 80), ("Check", 10, 50), ("Final", 30, None)]
    path = SAMPLES / "grades-category.csv"
    as_the_last_release_imported(load, path, [(title, "STAT 120", *rest) for title, *rest in rows])
    cli("edit", 1, "--hours", 2), cli("import", path)
    assert tasks("title") == [*(row[0] for row in rows), "Homework"]
    assert figures(cli) == [84.29]
    cli("undo", "--yes")
    assert tasks("title", "weight", "mark", "parent") == [(*row, None) for row in rows]


def test_a_workbook_from_the_last_release_gets_its_courses(load, cli, tasks):
    rows = [("Poster", None, 30, 95), ("Exam", None, 70, 85), ("Memo", None, 25, 70), ("Exam", None, 75, 60)]
    as_the_last_release_imported(load, SAMPLES / "grades-sheet-per-course.xlsx", rows)
    cli("import", SAMPLES / "grades-sheet-per-course.xlsx")
    assert tasks("course") == ["BIO 120", "BIO 120", "ECON 210", "ECON 210"]


@pytest.mark.parametrize(
    ("names", "courses"),
    [
        (["Biology", "Art History"], ["Biology", "Art History"]),
        (["BIO 120", "Sheet2"], ["BIO 120", None]),
        (["Week 1", "Week 2"], [None, None]),
        (["Homework", "Quizzes"], [None, None]),
        (["Marks"], [None]),
    ],
)
def test_a_sheets_name_is_a_course_only_if_it_is_plainly_one(cli, folder, tasks, names, courses):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for number, name in enumerate(names):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Task", "Weight"]), sheet.write_row(1, 0, [f"Essay {number}", 30])
    cli("import", "t.xlsx")
    assert tasks("course") == courses
