"""The task tools and commands, on the real server."""

from datetime import datetime
from unittest.mock import ANY
from zoneinfo import ZoneInfo

import pytest

from deskmate.desk import Desk, Policy
from deskmate.tools import add_study_task, add_study_tasks, delete_tasks, list_tasks, study_report, update_tasks
from tests.support import NOW

pytestmark = pytest.mark.usefixtures("server")


def test_list_json_has_the_fixed_fields(cli):
    cli("add", "90 minutes of biology friday 5pm #BIO !high", "--notes", "p. 4")
    assert cli.json("list") == [
        {"id": 1, "title": "Biology", "hours": 1.5, "spent_hours": 0, "due": "2027-01-01T17:00:00+01:00"}
        | {"course": "BIO", "priority": "high", "notes": "p. 4", "repeat": None, "done": False}
        | dict.fromkeys(["start", "parent", "ends", "place", "link", "weight", "mark", "done_at"])
        | {"kind": "task", "points": None, "bonus": False, "drop_lowest": None, "item_count": None}
    ]


def test_a_time_follows_the_user_s_zone_and_a_day_does_not(cli, monkeypatch):
    add_study_tasks([{"title": "Timed", "due": "2026-12-25T16:00:00Z"}, {"title": "Whole", "due": "2026-12-25"}])
    monkeypatch.setattr("deskmate.settings.Settings.now", lambda _: NOW.astimezone(ZoneInfo("Asia/Makassar")))
    assert [task["due"] for task in cli.json("list")] == ["2026-12-25", "2026-12-26T00:00:00+08:00"]
    assert [task["title"] for task in cli.json("list", "--today")] == ["Whole"]


def test_completing_changes_nothing_else_and_ids_never_shift(cli, tasks):
    add_study_tasks([{"title": name, "hours": 2, "due": "monday", "notes": "n", "priority": "high"} for name in "ABC"])
    before = tasks()
    assert cli("done", 1, 2).status == 0
    assert tasks() == [task | ({"done": True, "done_at": ANY} if task["id"] < 3 else {}) for task in before]
    cli("delete", 3, "--yes")
    assert "#4" in add_study_task("D")


@pytest.mark.parametrize(
    "arguments", [("",), ("x", -1), ("x", float("nan")), ("x", 1e9), ("x", 1, "someday"), ("x" * 301,), (), (None,)]
)
def test_called_alone_a_tool_returns_an_error_and_stores_nothing(tasks, arguments):
    assert add_study_task(*arguments).startswith("Error: ")
    assert tasks() == []


def test_a_batch_with_one_bad_task_adds_none(tasks):
    assert "task 2" in add_study_tasks([{"title": "A"}, {"title": "B", "due": "TBA"}])
    assert tasks() == []


def test_titles_find_one_task_or_return_the_candidates(cli, tasks):
    add_study_tasks(
        [{"title": title} for title in ("Quiz 1", "Quiz 12", "Essay", "Essay plan")]
        + [{"title": "Lab report", "course": "Chemistry"}]
    )
    unsure = cli("done", "quiz")
    assert unsure.status == 1
    assert "#1 Quiz 1; #2 Quiz 12" in unsure.text
    assert "The closest: #3 Essay" in cli("done", "esay").text
    assert "no task #77" in cli("done", 1, 77).text
    assert tasks("done") == [False] * 5
    cli("done", "quiz 1", "ESSAY", "the chem lab")
    assert tasks("done") == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("titles", "name", "completed"),
    [
        (["Worksheet B"], "Worksheet A", []),
        (["Exercise 2.1"], "Exercise 1.2", []),
        (["Handout 5 problems 1-3"], "Handout 3", []),
        (["Safety quiz", "Task 1"], "Task 1", ["Task 1"]),
        (["Safety quiz", "Essay"], "task 1", ["Safety quiz"]),
        (["Class notes", "Classical music"], "every class", ["Class notes"]),
        (["Homework", "Homework corrections"], "homework", ["Homework"]),
    ],
)
def test_a_near_miss_never_changes_the_wrong_task(cli, tasks, titles, name, completed):
    add_study_tasks([{"title": title} for title in titles])
    cli("done", name), cli("done", name)
    assert [title for title, done in tasks("title", "done") if done] == completed


def test_options_keep_the_title_whole_and_a_time_alone_keeps_the_day(cli, tasks):
    (cli("add", "Watch 60 Minutes on Black Friday", "--hours", 2, "--due", "15 March"), cli("edit", 1, "--due", "3pm"))
    assert tasks("title", "due") == [("Watch 60 Minutes on Black Friday", "2027-03-15T15:00:00+01:00")]
    assert cli("add", "Essay 2 to 3 hours").status == 1
    assert cli("list", "\udce9").status == 0


def test_one_call_estimates_every_quiz(tasks):
    add_study_tasks([{"title": title} for title in ("Quiz 1", "Reading quiz", "Essay")])
    update_tasks(["all quizzes"], hours="an hour")
    assert tasks("hours") == [1, 1, None]


def test_edit_changes_clears_and_reopens(cli, tasks):
    cli("add", "2h essay friday"), cli("done", 1)
    cli("edit", "essay", "--due", "none", "--title", "Paper", "--reopen")
    assert tasks("title", "hours", "due", "done") == [("Paper", 2, None, False)]
    assert cli("edit", 1).status == 1


def test_deleting_needs_approval(cli, tasks):
    add_study_task("Essay")
    assert "--yes" in delete_tasks(["1"])
    assert cli("delete", 1).status == 1
    assert len(tasks()) == 1
    with Desk("tidy up", policy=Policy(yes=True)):
        delete_tasks(["1"])
    assert tasks() == []


def test_lists_come_a_page_at_a_time(cli):
    add_study_tasks([{"title": f"Task {number}"} for number in range(60)])
    assert "page=2" in list_tasks()
    assert "#60" in list_tasks(page=2)
    assert "Page 1 of 2" in cli("list").out
    assert "#51" not in cli("list").out
    assert len(cli.json("list")) == 60


def test_completing_a_repeating_task_makes_exactly_one_next(cli, tasks):
    add_study_task("Set", 2, "2026-10-20 00:00", repeat="weekly")
    cli("spent", 1, "1h"), cli("done", 1), cli("done", 1), cli("edit", 1, "--reopen"), cli("done", 1)
    assert tasks("due", "done", "spent_hours") == [
        ("2026-10-20T00:00:00+02:00", True, 1),
        ("2026-12-29T00:00:00+01:00", False, 0),
    ]


def test_a_monthly_task_returns_to_its_day(cli, tasks):
    add_study_task("Rent", due="2027-01-30", repeat="every month")
    cli("done", "rent"), cli("done", "rent")
    assert tasks("due") == ["2027-01-30", "2027-02-28", "2027-03-30"]


def test_a_daily_task_that_is_moved_is_still_daily(cli, tasks):
    cli("add", "flashcards every day"), cli("edit", 1, "--due", "friday", "--every"), cli("done", 1)
    assert tasks("due", "repeat")[1] == ("2027-01-02", "every day")


def test_time_spent_is_summed_by_course_and_leaves_the_estimate(cli, tasks):
    add_study_tasks(
        [{"title": "Lab", "hours": 4, "course": "Bio"}, {"title": "Quiz", "course": "bio"}, {"title": "Essay"}]
    )
    (cli("spent", "lab", "90 minutes"), cli("spent", "quiz", 1, "--day", "monday"), cli("spent", "essay", "45m"))
    cli("spent", "lab", 5, "--day", "20 December")
    assert tasks("hours", "spent_hours")[0] == (4, 6.5)
    assert study_report().splitlines() == [
        "Studied 3.25 h from Mon 21 Dec 2026 to Sun 27 Dec 2026.",
        "Bio: 2.5 h",
        "No course: 45 min",
    ]
    assert "Studied 5 h" in cli("spent", "--period", "last week").out
    assert "future" in cli("spent", "lab", 1, "--day", "tomorrow").text


def test_a_batch_points_out_likely_duplicates():
    add_study_task("Midterm Exam 1", due="2027-02-03T09:00", course="BIO 101 Spring")
    told = add_study_tasks(
        [{"title": title, "due": "3 Feb", "course": "bio 101"} for title in ("Midterm 1", "Midterm 2", "Poster")]
    )
    assert [line for line in told.splitlines() if "duplicate" in line] == [
        '"Midterm 1" may duplicate #1 Midterm Exam 1 · BIO 101 Spring · due Wed 3 Feb 2027 09:00.'
    ]


def test_a_title_stays_text(cli):
    cli("add", "[red]x[/red] \x1b[2J'; DROP TABLE tasks;--")
    assert cli("list").out == "#1 [red]x[/red] \ufffd[2J'; DROP TABLE tasks;--\n"


def test_overdue_means_the_deadline_has_passed(cli, monkeypatch):
    add_study_task("Essay", due="today")
    assert "overdue" not in cli("list").out
    monkeypatch.setattr("deskmate.settings.Settings.now", lambda _: datetime(2026, 12, 26, 0, 1, tzinfo=NOW.tzinfo))
    assert "overdue" in cli("list").out
