"""Steps, and the other fields of a real week, from the command to the server and back by undo."""

import pytest

from deskmate.tools import add_study_tasks, update_tasks

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def paper(cli, tasks):
    cli("add", "30h Paper", "--due", "29 Jan", "--course", "HIST 200")
    assert "part of #1" in add_study_tasks([{"title": "Outline", "hours": 5}, {"title": "Draft", "hours": 25}], "paper")


def test_one_call_splits_a_task_and_it_is_counted_once(paper, cli, tasks):
    assert tasks("parent", "course") == [(None, "HIST 200"), (1, "HIST 200"), (1, "HIST 200")]
    assert sum(block["hours"] for block in cli.json("plan", "--days", 60)["blocks"]) == 30
    assert "#1 Paper: 1 of 2 steps done." in cli("done", "outline").out
    assert sum(block["hours"] for block in cli.json("plan", "--days", 60)["blocks"]) == 25


@pytest.mark.parametrize("command", ["done", "delete"])
def test_steps_follow_their_parent_and_come_back_with_it(paper, cli, tasks, command):
    before = tasks()
    assert cli(command, "paper", "--yes").out.count("✓") == 3
    assert cli.json("list") == []
    assert cli("undo", "--yes").status == 0
    assert tasks() == before


def test_a_task_cannot_become_a_step_of_itself(paper, cli, tasks):
    assert "a step of itself" in cli("edit", 1, "--parent", "draft").text
    assert cli("edit", 3, "--parent", "none").status == cli("edit", 1, "--parent", "draft").status == 0
    assert tasks("parent") == [3, 1, None]


def test_every_new_field_is_stored_and_undone(cli, tasks):
    cli("add", "Midterm")
    before = tasks()
    options = {"start": "monday", "place": "Hall B", "weight": "25%", "mark": "17/20", "link": "https://example.edu/m"}
    cli("edit", 1, "--exam", *(word for name, value in options.items() for word in (f"--{name}", value)))
    assert tasks("kind", *options) == [("exam", "2026-12-28", "Hall B", 25, 85, "https://example.edu/m")]
    assert cli("undo", "--yes").status == 0
    assert tasks() == before
    assert "not a link" in cli("edit", 1, "--link", "javascript:alert(1)").text


def test_a_weight_is_shared_among_finished_and_open_tasks_in_one_call(cli, tasks):
    add_study_tasks([{"title": f"Quiz {number}"} for number in (1, 2, 3)])
    cli("done", 1)
    update_tasks(["every quiz"], weight="15% together")
    assert tasks("weight") == [5, 5, 5]


def planned(cli, days=60):
    return cli.json("plan", "--days", days)["blocks"]


def test_time_logged_on_a_parent_counts_once_toward_its_steps(paper, cli):
    cli("spent", "paper", "8h", "--day", "yesterday")
    assert sum(block["hours"] for block in planned(cli)) == 22
    cli("done", "outline")
    assert sum(block["hours"] for block in planned(cli)) == 22


def test_a_step_that_is_open_under_a_finished_parent_is_planned(paper, cli):
    cli("done", "paper")
    cli("edit", "outline", "--reopen")
    assert sum(block["hours"] for block in planned(cli)) == 5


def test_a_mark_finishes_the_steps(paper, cli, tasks):
    cli("edit", "paper", "--mark", "80%")
    assert tasks("done") == [False, True, True]
    assert planned(cli) == []


def test_a_mark_passes_a_repeat_on_and_undo_takes_both_back(cli, tasks):
    cli("add", "3h problem set every monday")
    before = tasks()
    cli("edit", 1, "--mark", "8/10")
    assert tasks("mark", "repeat", "due") == [(80, None, "2026-12-28"), (None, "every Monday", "2027-01-04")]
    assert min(block["start"] for block in planned(cli)) > "2026-12-29"
    assert cli("undo", "--yes").status == 0
    assert tasks() == before


def test_the_steps_of_an_exam_are_spaced_as_its_revision(cli):
    cli("add", "Midterm", "--due", "10 Feb 14:00-16:00", "--hours", 12)
    whole = [(block["start"], block["hours"]) for block in planned(cli)]
    add_study_tasks([{"title": "Chapters", "hours": 6}, {"title": "Past papers", "hours": 6}], "midterm")
    assert [(block["start"], block["hours"]) for block in planned(cli)] == whole
    assert [block["title"] for block in planned(cli)] == ["Chapters"] * 4 + ["Past papers"] * 4


def test_a_repeating_step_ends_with_its_parent(cli):
    cli("add", "Project", "--due", "5 Jan")
    cli("add", "1h notes every day", "--parent", 1)
    assert max(block["start"] for block in planned(cli))[:10] == "2027-01-05"


def test_a_step_dated_after_its_parent_gets_a_warning(paper, cli):
    assert "The plan keeps to that day" in cli("edit", "draft", "--due", "3 Feb").text
    assert "keeps to" not in cli("edit", "draft", "--due", "29 Jan").text


def test_the_quizzes_share_a_weight_within_one_course(cli, tasks):
    add_study_tasks([{"title": f"Quiz {n}", "course": course} for n, course in enumerate(["MATH", "MATH", "BIO"])])
    assert "BIO and MATH" in cli("edit", "the quizzes", "--weight", "15% together").text
    cli("edit", "the math quizzes", "--weight", "15% together")
    assert tasks("weight") == [7.5, 7.5, None]


def test_hours_that_the_clock_does_not_have_are_not_offered(cli):
    cli("add", "30h essay today")
    assert "more than the clock has left" in " ".join(cli("plan").out.split())


def test_an_exam_is_added_as_it_is_said(cli, tasks):
    cli("add", "The midterm is 10 Feb 14:00-16:00 in Hall B, and I need 12 hours for it")
    cli("add", "quiz opens friday due tuesday")
    assert tasks("title", "place", "hours", "start") == [
        ("The midterm", "Hall B", 12, None),
        ("Quiz", None, None, "2026-12-25"),
    ]


def test_a_late_draft_is_put_off_before_its_paper_is_dropped(paper, cli):
    cli("edit", "draft", "--due", "sunday")
    ways = cli.json("plan")["ways_out"]
    assert ([each["title"] for each in ways["postpone"]], ways["drop_then"]) == (["Draft"], [])
    cli("edit", "draft", "--due", "none")
    assert cli.json("plan")["fits"]


def test_time_and_targets_are_taken_without_quotes(cli):
    cli("add", "Pset 2", "--course", "MATH 235", "--weight", "50")
    assert "Logged 1.42 h on Thu 24 Dec 2026 for #1" in cli("spent", "pset", "2", "85", "min", "yesterday").out
    assert cli.json("grades", "math", "235")[0]["target"] is None
    assert cli.json("grades", "math235", "80")[0]["target"] == 80
    assert cli.json("grades", "math", "235", "70%")[0]["target"] == 70
