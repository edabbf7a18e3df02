"""Grading as syllabi state it, by command and by the model's calls. Each figure was worked out on paper."""

import json

import pytest

from deskmate.desk import Desk, Policy
from deskmate.errors import Declined, InvalidInput, ServerError
from deskmate.grades.letters import parse_scale
from deskmate.language.amounts import parse_mark, parse_worth
from deskmate.tasks.client import TaskClient
from deskmate.tools import add_study_tasks, course_grades, set_grading, update_tasks


@pytest.fixture
def add(server, cli):
    def add(title, *options):
        assert cli("add", title, "--course", "BIO 101", *options).status == 0

    return add


@pytest.fixture
def figures(cli):
    def figures(*options, names=("average", "needed")):
        (course,) = cli.json("grades", "BIO 101", *options)
        return tuple(course[name] for name in names)

    return figures


def test_a_course_by_points(add, figures, cli):
    add("Pitch", "--points", 20, "--mark", 18)
    add("Script", "--points", 30, "--mark", "24/30")
    add("Film", "--points", 50)
    assert figures("--target", 85) == (84, 86)
    assert "84% so far, on 50 of 100 points" in cli("grades").text


def test_a_category_shares_its_weight_with_items_that_are_not_listed_yet(add, figures):
    add("Homework", "--weight", 40, "--item-count", 4)
    add("Set 1", "--parent", "Homework", "--mark", 50)
    add("Midterm", "--weight", 30, "--mark", 90)
    add("Final", "--weight", 30)
    assert figures("--target", 80, names=("graded_weight", "average", "needed")) == (40, 80, 80)


def test_a_parent_whose_steps_have_marks_is_a_category_by_points(add, figures):
    add("Labs", "--weight", 100)
    add("Lab 1", "--parent", 1, "--points", 10, "--mark", "50%")
    add("Lab 2", "--parent", 1, "--points", 30, "--mark", "90%")
    assert figures() == (80, None)


@pytest.mark.parametrize(("of_the_category", "of_each"), [(["--weight", 50], []), ([], ["--weight", 25])])
def test_the_best_two_of_three(add, figures, cli, of_the_category, of_each):
    add("Tests", "--drop-lowest", 1, *of_the_category)
    for number, mark in enumerate((50, 90, 90), 1):
        add(f"Test {number}", "--parent", 1, "--mark", mark, *of_each)
    add("Coursework", "--weight", 50, "--mark", 90)
    assert figures() == (90, None)
    assert "dropped: #2 Test 1 (50%)" in cli("grades").text


def test_extra_credit_only_adds(add, figures):
    add("Work", "--weight", 100, "--mark", 100)
    add("Trip", "--weight", 10, "--bonus")
    assert figures(names=("average", "best")) == (100, 100)
    update_tasks(["Trip"], mark=50)
    assert figures(names=("average", "best")) == (105, 105)


def test_the_times_of_a_repeat_share_its_weight(add, figures, cli):
    add("Quiz every friday until 26 March", "--due", "29 Jan", "--weight", "18% together")
    assert figures(names=("listed_weight",)) == (18,)
    cli("edit", "quiz", "--mark", 80)
    cli("edit", "quiz", "--mark", 60)
    assert figures(names=("listed_weight", "graded_weight", "average")) == (18, 4, 70)
    cli("edit", "quiz", "--title", "Check", "--weight", "16% together, drop lowest 1")
    assert figures(names=("listed_weight", "graded_weight", "average")) == (16, 2, 80)


def test_a_weight_for_each_time_counts_for_each(add, figures):
    add("Quiz every friday until 15 Jan", "--due", "1 Jan", "--weight", 5)
    assert figures(names=("listed_weight",)) == (15,)


@pytest.mark.parametrize(
    ("tasks", "problem"),
    [
        ([("--weight", 70, "--mark", 80), ("--weight", 50)], "add up to 120%"),
        ([("--weight", 70, "--mark", 80), ("--points", 50)], "#2 T2 has points, while other tasks have weights"),
        ([("--weight", 50), ("--parent", 1, "--mark", 80), ("--parent", 1, "--points", 5)], "items without"),
        ([("--weight", 50, "--drop-lowest", 2), ("--parent", 1, "--mark", 80)], "drops 2 of only 1"),
        ([("--weight", "50% together", "--repeat", "weekly"), ("--weight", 50, "--mark", 80)], "with no end"),
    ],
)
def test_a_scheme_that_does_not_add_up_gives_no_figure(add, figures, cli, tasks, problem):
    for number, options in enumerate(tasks, 1):
        add(f"T{number}", *options)
    assert figures("--target", 80, names=("average", "needed", "best", "outlook")) == (None,) * 4
    assert problem in " ".join(cli("grades").text.split())


def test_a_letter_is_a_target_and_is_remembered(add, figures, cli):
    add("Midterm", "--weight", 50, "--mark", 88)
    add("Final", "--weight", 50)
    assert "needs its letter scale" in " ".join(cli("grades", "bio", "--target", "A-").text.split())
    cli("grades", "bio", "--scale", "A 93, A- 90, B+ 87")
    assert "For A- (90%) you need 92% on #2 Final." in course_grades("bio", "a-")
    cli("courses", "--rename", "bio", "Cells")
    assert figures(names=("letter", "target", "needed")) == ("B+", 90, 92)
    assert figures("--target", "none", names=("target",)) == figures(names=("target",)) == (None,)


def test_asking_for_a_target_leaves_undo_to_the_last_change(add, cli, tasks):
    add("Final", "--weight", 100)
    cli("grades", "bio", "--target", 80)
    cli("undo", "--yes")
    assert tasks() == []


def test_what_if_stores_nothing(add, figures, cli):
    add("Midterm", "--weight", 40, "--mark", 90)
    add("Essay", "--weight", 20)
    add("Final exam", "--weight", 40)
    before = cli.json("list", "--all"), cli.json("grades")
    assert figures("--if", "final=70", "--target", 80) == (80, 80)
    assert figures("--if", "final=70", "--if", "2=10/20") == (74, None)
    assert "if you get 70% on #3 Final exam: 80% so far" in course_grades(what_if=["final=70"])
    assert (cli.json("list", "--all"), cli.json("grades")) == before


SYLLABUS = [
    {"title": "Quizzes", "worth": "20%, best 2 of 4", "tasks": ["quiz"]},
    {"title": "Midterm", "worth": "30%"},
    {"title": "Final", "worth": "50%"},
    {"title": "Survey", "worth": "2% extra credit"},
]


def test_one_call_sets_a_whole_scheme_and_one_undo_takes_it_back(server, cli, figures):
    marks = {"Quiz 1": 40, "Quiz 2": 80, "Quiz 3": 100, "Midterm exam": 70}
    add_study_tasks([{"title": title, "course": "BIO 101", "mark": mark} for title, mark in marks.items()])
    before = cli.json("list", "--all")
    assert "3 of 4 items marked" in set_grading("bio", SYLLABUS, "A: 90-100%; B: 80-89%; F below 80")
    assert figures("--target", "B", names=("listed_weight", "needed")) == (100, 81.6667)
    assert "Updated" not in set_grading("bio", SYLLABUS)
    cli("undo", "--yes")
    assert cli.json("list", "--all") == before


def test_a_category_is_no_work_and_its_items_are_no_steps(add, cli):
    add("Quizzes", "--weight", 20, "--drop-lowest", 1)
    add("Quiz 1", "--parent", 1, "--due", "monday", "--hours", 1)
    assert [block["task_id"] for block in cli.json("plan")["blocks"]] == [2]
    cli("delete", 1, "--yes")
    assert [task["id"] for task in cli.json("list")] == [2]


@pytest.mark.parametrize(
    ("text", "fields"),
    {
        "15": {"weight": 15},
        "1,000 points": {"points": 1000},
        "20% (best nine of eleven)": {"weight": 20, "item_count": 11, "drop_lowest": 2},
        "12,5 %, lowest two dropped": {"weight": 12.5, "drop_lowest": 2},
        "120 pts, 6 items, drop the lowest": {"points": 120, "item_count": 6, "drop_lowest": 1},
        "5% extra credit": {"weight": 5, "bonus": True},
    }.items(),
)
def test_a_worth_is_read(text, fields):
    assert parse_worth(text) == fields


@pytest.mark.parametrize("text", ["", "101%", "best 5 of 3", "20% if attended", "0 points", "20% 30%"])
def test_an_unclear_worth_is_refused(text):
    with pytest.raises(InvalidInput):
        parse_worth(text)


def test_a_bare_mark_is_out_of_the_points_unless_that_is_unclear():
    assert [parse_mark(*each) for each in ((18, 20), (90, 20), (170, 200), ("85%", 200))] == [90, 90, 85, 85]
    with pytest.raises(InvalidInput, match="85/200"):
        parse_mark(85, 200)


@pytest.mark.parametrize(
    "text",
    [
        "A 93, A- 90, F 0",
        "a: 93–100%; A−: 90–92.9%; F: <90",
        "93-100 A\n90-92 A-\nbelow 90 F",
        "A≥93|A-90|F 0-89",
        "A 100% to 93.0%, A- < 93% to 90%, F < 90% to 0%",
    ],
)
def test_a_scale_is_read(text):
    assert parse_scale(text) == {"A": 93, "A-": 90, "F": 0}


def test_a_scale_with_a_gap_is_refused():
    with pytest.raises(InvalidInput, match="no letter begins at 30"):
        parse_scale("A 90, F below 30")


def test_a_scale_in_few_points_is_not_taken_for_percentages(add, figures, cli):
    add("Exercises", "--points", 20, "--mark", 19)
    cli("grades", "bio", "--scale", "A 33.5, A- 32, B+ 30")
    assert figures(names=("letter",)) == (None,)
    add("Project", "--points", 15)
    assert figures("--target", "A-", names=("letter", "needed")) == ("A-", 86.6667)


def test_the_points_of_a_course_leave_out_those_that_are_dropped(add, cli):
    add("Homework", "--drop-lowest", 1)
    add("Set 1", "--parent", 1, "--points", 10, "--mark", "90%")
    add("Set 2", "--parent", 1, "--points", 50, "--mark", "10%")
    add("Final", "--points", 100)
    assert "90% so far, on 10 of 110 points" in cli("grades").text


def test_a_shared_weight_does_not_make_each_time_large(add, cli):
    add("Quiz every monday until 26 March", "--weight", "18% together")
    assert "1 h left (assumed)" in cli("list").text


def test_a_shared_weight_can_be_changed_on_an_earlier_time(add, figures, cli):
    add("Quiz every monday until 26 March", "--weight", "18% together")
    cli("edit", 1, "--mark", 80)
    cli("edit", 1, "--weight", "12% together")
    assert figures(names=("listed_weight",)) == (12,)


def test_a_zero_counts_in_a_tracker_that_leaves_other_marks_empty(server, load, figures):
    load("marks.csv", "Course,Task,Weight,Mark\nBIO 101,Quiz,20,0\nBIO 101,Essay,30,100\nBIO 101,Final,50,\n")
    assert figures() == (60, None)


LATE = ("Quiz", "--due", "2026-12-04", "--repeat", "every friday until 1 Jan")


@pytest.mark.parametrize("worth", [("--weight", "100% together"), ("--points", 10), ("--parent", 1)])
@pytest.mark.parametrize("is_done_first", [False, True])
def test_a_late_mark_loses_none_of_the_times_that_have_passed(add, figures, cli, worth, is_done_first):
    add("Tests", *(("--weight", "100% together") if "--parent" in worth else ()))
    add(*LATE, *worth)
    if is_done_first:
        cli("done", 2)
    cli("edit", 2, "--mark", "80%")
    assert figures(names=("graded_weight", "best")) == (20, 96)


def test_what_if_on_two_repeats_in_categories(add, figures):
    for number, title in ((1, "Quiz"), (3, "Lab")):
        add(f"Part {number}", "--weight", "50% together")
        add(title, *LATE[1:], "--parent", number)
    assert figures("--if", "quiz=50", "--if", "lab=70", names=("graded_weight", "average")) == (20, 60)


def test_what_if_on_a_category_is_out_of_its_points(add, figures):
    add("Labs", "--points", 50, "--item-count", 5)
    assert figures("--if", "labs=45") == (90, None)


def test_a_scheme_gives_its_worth_to_every_time_of_a_repeat(add, figures, cli):
    add(*LATE, "--weight", "20% together")
    cli("edit", "quiz", "--mark", 80)
    set_grading("bio", [{"title": "Quiz", "worth": "5% each"}])
    assert figures(names=("graded_weight", "listed_weight")) == (5, 25)


def test_a_scheme_does_not_choose_between_two_tasks_of_one_title(add):
    add("Test", "--due", "8 Jan")
    add("Test", "--due", "5 Feb")
    assert "could be #1 Test; #2 Test" in set_grading("bio", [{"title": "Test", "worth": "20%"}])


def test_a_category_leaves_extra_credit_its_weight(add, tasks):
    add("Bonus quiz", "--weight", "1% extra credit")
    set_grading("bio", SYLLABUS)
    assert tasks("title", "weight", "parent")[0] == ("Bonus quiz", 1, None)


def test_a_dry_run_of_a_scheme_names_the_items_and_stores_nothing(add, cli):
    add("Quiz 1", "--weight", 5)
    before = cli.json("list", "--all"), cli.json("grades")
    call = json.dumps({"course": "bio", "parts": SYLLABUS, "scale": "A 90, B 80"})
    assert "Would put #1 Quiz 1 into Quizzes." in cli("call", "set_grading", call, "--dry-run").text
    assert (cli.json("list", "--all"), cli.json("grades")) == before


def test_a_scheme_that_failed_half_way_is_finished_by_the_same_call(add, cli, tasks, monkeypatch):
    add("Quiz 1", "--weight", 5)
    write = TaskClient.write

    def refuse_updates(client, changes, *rest, **options):
        if any(change["op"] == "update" for change in changes):
            raise ServerError("The server is busy.", 409)
        return write(client, changes, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(TaskClient, "write", refuse_updates)
        assert cli.tool("set_grading", course="bio", parts=SYLLABUS).status != 0
    cli.tool("set_grading", course="bio", parts=SYLLABUS)
    assert tasks("weight", "parent") == [(None, 2), (20, None), (30, None), (50, None), (2, None)]


def test_a_desk_that_only_reads_stores_no_scheme_and_no_target(add, cli):
    add("Final", "--weight", 100)
    before = cli.json("list", "--all"), cli.json("grades")
    with Desk("grades", policy=Policy(read_only=True)):
        assert "you need 80%" in course_grades("bio", 80)
        with pytest.raises(Declined):
            set_grading("bio", SYLLABUS, "A 90, B 80")
    assert (cli.json("list", "--all"), cli.json("grades")) == before


def test_what_each_item_is_worth_adds_up_to_its_category():
    assert parse_worth("100 points each, 3 items") == {"points": 300, "item_count": 3}
    assert parse_worth("2% each, best 9 of 11")["weight"] == 18
    with pytest.raises(InvalidInput, match="how many"):
        parse_worth("10 points each, drop lowest 1")


def test_a_bare_mark_in_a_category_of_points_is_out_of_its_share(add, figures, cli):
    add("Assignments", "--points", 80, "--item-count", 4)
    add("A1", "--parent", 1, "--mark", 17)
    add("A2", "--parent", 1)
    assert figures("--if", "A2=19") == (90, None)
    cli("edit", "A2", "--mark", 15)
    assert figures("--target", "68 points") == (80, 90)


def test_a_grade_point_is_not_taken_for_a_percentage(add, cli):
    add("Final", "--weight", 100)
    assert "needs its letter scale" in " ".join(cli("grades", "bio", "--target", 3.5).text.split())


def test_a_target_that_extra_credit_can_still_reach_says_so(add):
    add("Exam", "--weight", 100, "--mark", 88)
    add("Survey", "--weight", 3, "--bonus")
    assert "90% is out of reach without more extra credit" in course_grades("bio", 90)
