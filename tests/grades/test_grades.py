from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.grades import wording
from deskmate.grades.standing import standings
from deskmate.tasks.courses import Names
from deskmate.tasks.task import Task
from deskmate.tools import add_study_task, add_study_tasks, course_grades, list_courses, rename_courses
from tests.support import NOW


def standing(*rows, target=None):
    """Each row is a weight, a mark and perhaps a parent."""
    tasks = [
        Task(number, f"T{number}", course=None if parent else "BIO 101", weight=weight, mark=mark, parent=parent)
        for number, (weight, mark, parent) in enumerate(((*row, None)[:3] for row in rows), 1)
    ]
    (only,) = standings(tasks, Names(), NOW)
    return only if target is None else only.with_target(f"{target}%")


@given(
    st.lists(st.tuples(st.none() | st.integers(0, 14), st.none() | st.integers(0, 110)), min_size=1, max_size=7),
    st.integers(0, 100),
)
def test_the_figures_agree_with_counting_each_point_of_weight(rows, target):
    points = [mark for weight, mark in rows for _ in range(weight or 0)]
    points += [None] * (100 - len(points))
    marked = [mark for mark in points if mark is not None]

    def grade(rest):
        return sum(Fraction(rest if mark is None else mark) for mark in points) / len(points)

    got = standing(*rows, target=target).public()
    assert got["graded_weight"] == len(marked)
    assert got["average"] == (pytest.approx(sum(marked) / len(marked), abs=1e-3) if marked else None)
    assert got["best"] == pytest.approx(float(grade(100)), abs=1e-3)
    assert got["outlook"] == ("safe" if grade(0) >= target else "possible" if grade(100) >= target else "out of reach")
    if None not in points:
        assert got["needed"] is None
    else:
        assert float(grade(got["needed"])) == pytest.approx(float(max(target, grade(0))), abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "figures"),
    [
        ([(30, None), (10, 80, 1), (20, None, 1)], (30, 10, 80)),
        ([(30, None), (10, 80, 1)], (30, 10, 80)),
        ([(30, 60), (10, 80, 1), (None, 90, 1)], (30, 30, 60)),
        ([(None, None), (10, 80, 1), (30, 40, 1)], (40, 40, 50)),
        ([(30, None), (None, None, 1), (10, 80, 2)], (30, 10, 80)),
    ],
)
def test_a_parent_and_its_steps_count_once(rows, figures):
    got = standing(*rows)
    assert (got.scheme.listed_weight, got.graded_weight, got.average, got.scheme.uncounted) == (*figures, [])


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([(60, 50), (40, None)], "80% is out of reach: it would take 125% on #2 T2."),
        ([(90, 95), (10, None)], "80% is already safe: 0% on the rest still gives 85.5%."),
        ([(40, 80), (30, None)], "No task carries 30% of the grade. It counts as still to come."),
        ([(70, 80), (50, None)], "The weights add up to 120%"),
        ([(None, 0), (100, None)], "for lack of a weight: #1 T1 (mark 0%)"),
        ([(33.33, 80)] * 3, "80%, with everything marked.\n  80% is reached."),
        ([(40, 90), (60, None)], "you need 73.34% on #2 T2."),
    ],
)
def test_what_the_figures_mean_is_said(rows, said):
    assert said in wording.in_words([standing(*rows, target=80)])


def test_grades_by_command_and_by_one_call(server, cli):
    assert cli.json("grades") == []
    assert "--weight" in cli("grades").text
    add_study_task("Midterm", course="MATH_235_002_27W", weight=40, mark="17/20"), cli("done", 1)
    add_study_task("Final", course="math235", weight=60), add_study_task("Final", course="MATH 2350", weight=50)
    add_study_task("Reading", course="Drama")
    assert [(row["course"], row["graded_weight"], row["average"], row["needed"]) for row in cli.json("grades")] == [
        ("MATH 235", 40, 85, None),
        ("MATH 2350", 0, None, None),
    ]
    assert [row["needed"] for row in cli.json("grades", "math", "235", "--target", "80")] == [76.6667]
    assert cli("grades", "MATH-235").out.strip() == course_grades("MATH 235", 80)
    assert "For 80% you need 76.67% on #2 Final." in course_grades("MATH 235", 80)
    assert "The courses are: Drama; MATH 235; MATH 2350" in cli("grades", "bio").text
    assert 'The target "B+" is unclear' in cli("grades", "--target", "B+").text


def test_a_rename_holds_for_later_tasks_and_a_second_import(server, cli, tasks, folder):
    sheet = folder / "term.csv"
    sheet.write_text("Task,Course,Due\nQuiz 1,MATH_235_002_27W,2027-02-01\n")
    cli("import", sheet)
    assert "MATH 235 is now Linear Algebra" in cli("courses", "--rename", "math 235", "Linear Algebra").out
    sheet.write_text(sheet.read_text() + "Quiz 2,MATH_235_002_27W,2027-02-08\n")
    assert "1 added, 0 updated" in cli("import", sheet).text
    add_study_task("Proof", course="math235", weight=10, mark=90)
    assert tasks("course") == ["Linear Algebra"] * 3
    assert [(row["course"], row["tasks"]) for row in cli.json("courses")] == [("Linear Algebra", 3)]
    for name in ("MATH-235", "algebra"):
        assert len(cli.json("list", "--course", name)) == len(cli.json("list", name)) == 3
        assert cli.json("grades", name)[0]["course"] == "Linear Algebra"
    assert cli("done", "math 235 quiz 1").status == cli("done", "algebra quiz 2").status == 0
    rename_courses(["algebra"], "MATH 235")
    add_study_task("Last", course="linear algebra")
    assert tasks("course") == ["MATH 235"] * 4


def test_one_undo_takes_back_a_merge(server, cli, tasks):
    add_study_tasks([{"title": "Lab", "course": name} for name in ("Soils", "soil-210", "SOIL 220")])
    assert "several courses" in cli("courses", "--merge", "Soils", "soil").text
    assert "No course matches" in cli("courses", "--merge", "Soils", "Rocks").text
    assert cli("courses", "--merge", "Soils", "soil210", "--dry-run").status == 0
    assert len(cli.json("courses")) == 3
    assert "Soils and SOIL 210 are now one course" in cli("courses", "--merge", "Soils", "soil210").out
    assert tasks("course") == ["SOIL 210", "SOIL 210", "SOIL 220"]
    assert list_courses().splitlines()[0] == "SOIL 210 · 2 tasks, 2 open · also Soils; soil-210"
    assert cli("undo", "--yes").status == 0
    assert tasks("course") == ["Soils", "soil-210", "SOIL 220"]
    assert len(cli.json("courses")) == 3
