"""Steps, and the other fields of a real week, from the command to the server and back by undo."""

import pytest

from deskmate.tools import add_study_tasks, update_tasks


@pytest.fixture
def paper(cli, tasks):
    cli("add", "30h Paper", "--due", "29 Jan", "--course", "HIST 200")
    assert "step of #1" in add_study_tasks([{"title": "Outline", "hours": 5}, {"title": "Draft", "hours": 25}], "paper")


def test_one_call_splits_a_task_and_it_is_counted_once(paper, cli, tasks):
    assert tasks("parent", "course") == [(None, "HIST 200"), (1, "HIST 200"), (1, "HIST 200")]
    assert sum(block["hours"] for block in cli.json("plan", "--days", 60)["blocks"]) == 30
    assert "#1 Paper: 1 of 2 steps done." in cli("done", "outline").out
    assert sum(block["hours"] for block in cli.json("plan", "--days", 60)["blocks"]) == 25


@pytest.mark.parametrize("command", ["done", "delete"])
def test_steps_follow_their_parent_and_come_back_with_it(paper, cli, tasks, command):
    before = tasks()
    assert cli(command, "paper", "--yes").out.count("✓") == 3 and cli.json("list") == []
    assert cli("undo", "--yes").status == 0 and tasks() == before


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
    assert cli("undo", "--yes").status == 0 and tasks() == before
    assert "not a link" in cli("edit", 1, "--link", "javascript:alert(1)").text


def test_a_weight_is_shared_among_finished_and_open_tasks_in_one_call(cli, tasks):
    add_study_tasks([{"title": f"Quiz {number}"} for number in (1, 2, 3)])
    cli("done", 1)
    update_tasks(["every quiz"], weight="15% together")
    assert tasks("weight") == [5, 5, 5]
