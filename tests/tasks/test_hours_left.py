"""Saying how much work is left, and opening a task again with its steps."""

import pytest

from deskmate.tools import add_study_tasks, list_tasks
from tests.scripted import call

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def paper(cli):
    cli("add", "12h Paper", "--due", "29 Jan")
    add_study_tasks([{"title": "Outline", "hours": 3}, {"title": "Draft", "hours": 7}], "paper")


def planned(cli, title=None):
    blocks = cli.json("plan", "--days", 60)["blocks"]
    return round(sum(block["hours"] for block in blocks if title in (None, block["title"])), 2)


@pytest.mark.parametrize(
    ("spent", "left", "hours"),
    [(9, "2", 2), (9, "two more hours", 2), (9, "+2", 2), (3, "2", 2), (3, "+2", 7), ("50min", "40 min", 0.67)],
)
def test_what_is_left_is_planned(cli, spent, left, hours):
    cli("add", "8h A1 20 Jan")
    cli("spent", 1, spent, "--day", "yesterday")
    cli("edit", 1, "--left", left)
    assert planned(cli) == hours
    assert cli.json("plan")["assumed_hours"] == 0


def test_it_has_a_receipt_shows_in_rows_and_is_undone(cli, tasks):
    cli("add", "8h A1 20 Jan")
    cli("spent", 1, 9)
    receipt = cli("edit", 1, "--left", 2).text
    assert "(estimate was 8 h)" in receipt
    assert "#1 A1 has 2 h left." in receipt
    assert cli("list").out.strip().endswith("· 2 h left")
    assert list_tasks().endswith("· 2 h left")
    cli("undo", "--yes")
    assert tasks("hours") == [8]


def test_a_call_that_is_repeated_adds_once(cli, model, tasks):
    cli("add", "8h A1 20 Jan")
    more = call("update_tasks", tasks=["A1"], left="+2")
    model.will(more, more, "Done.")
    cli("A1 takes two hours longer than I thought", "--yes")
    assert tasks("hours") == [10]


def test_of_a_repeat_it_is_that_time_only(cli, tasks):
    cli("add", "2h Sheet every monday")
    cli("spent", 1, 3)
    assert "of one time" in cli("edit", 1, "--left", 1, "--every").text
    cli("edit", 1, "--left", 1)
    assert tasks("hours", "repeat") == [(4, None), (2, "every Monday")]


def test_an_estimate_that_is_spent_already_points_to_left(cli):
    cli("add", "8h A1 20 Jan")
    cli("spent", 1, 9)
    assert "edit 1 --left HOURS" in cli("edit", 1, "--hours", 2).text


@pytest.mark.parametrize(("task", "left", "title"), [("paper", 11, None), ("outline", 2, "Outline")])
@pytest.mark.parametrize("logged_on", ["paper", "outline"])
def test_it_is_exact_with_steps_wherever_the_time_was_logged(paper, cli, logged_on, task, left, title):
    cli("spent", logged_on, 2.5, "--day", "yesterday")
    cli("edit", task, "--left", left)
    assert planned(cli, title) == left


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--left", 2], "still take 10 h"),
        (["--left", 0], "Mark it as done"),
        (["--left", "lots"], "not a length of time"),
        (["--left", "+499"], "over 500 hours"),
        (["--left", 12, "--hours", 20], "either"),
    ],
)
def test_what_cannot_be_left_is_refused(paper, cli, tasks, options, said):
    assert said in cli("edit", "paper", *options).text
    assert tasks("hours") == [12, 3, 7]


@pytest.mark.parametrize(
    ("closing", "opening"),
    [
        ([["edit", 1, "--mark", 80]], ["--mark", "none"]),
        ([["edit", 1, "--mark", 80], ["edit", 1, "--mark", 8]], ["--mark", "none"]),
        ([["done", 1]], ["--reopen"]),
    ],
)
def test_opening_a_task_again_leaves_its_steps_and_hours_as_before(paper, cli, tasks, closing, opening):
    cli("add", "1h Notes every monday", "--parent", 1)
    cli("done", "outline")
    before, hours = tasks(), planned(cli)
    for command in closing:
        cli(*command)
    cli("edit", 1, *opening)
    assert tasks() == before
    assert planned(cli) == hours


@pytest.mark.parametrize(("minutes", "shown"), [(20, "20 min"), (59.9, "1 h"), (75, "1.25 h"), (80, "1.33 h")])
def test_a_length_is_written_in_one_way(server, cli, minutes, shown):
    assert f"Essay · {shown} " in cli("add", "Essay", "--hours", f"{minutes} min").text
    assert f"{shown} of work left" in cli.tool("list_tasks").text
