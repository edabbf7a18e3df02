"""Pins, repeats, assumed hours and begun blocks, used together. It is Friday 25 December, 10:00."""

import pytest


@pytest.fixture(autouse=True)
def evenings(server, cli):
    cli("availability", "daily 4 to 9pm")


def hours(cli, task):
    return sum(each["hours"] for each in cli.json("plan", "--days", 21)["blocks"] if each["task_id"] == task)


def short(cli):
    return [(each["task_id"], each["short_hours"]) for each in cli.json("plan")["shortfalls"]]


def test_a_reopened_task_does_not_get_back_time_that_was_pinned_meanwhile(cli):
    cli("add", "Lab", "--hours", 12, "--due", "tomorrow")
    cli("add", "Essay", "--hours", 7, "--due", "tomorrow")
    cli("pin", "lab", "tomorrow 8am to 3pm")
    cli("done", "lab")
    cli("pin", "essay", "tomorrow 8am to 3pm")
    cli("edit", 1, "--reopen")
    assert [pin["task_id"] for pin in cli.json("pin")] == [2]
    assert short(cli) == [(1, 2)]


@pytest.fixture
def away_on_a_pinned_day(cli):
    cli("add", "Lab", "--hours", 12, "--due", "tomorrow")
    cli("pin", "lab", "tomorrow 8am to 4pm")
    return cli("busy", "away tomorrow")


def test_a_pin_does_not_count_once_the_student_is_busy_then(away_on_a_pinned_day, cli):
    assert "Not counted, since you are now busy then: pin 1." in away_on_a_pinned_day.text
    assert short(cli) == [(1, 7)]
    cli("undo", "--yes")
    assert short(cli) == []


def test_it_counts_again_when_the_student_pins_it_there_all_the_same(away_on_a_pinned_day, cli):
    cli("pin", "lab", "tomorrow 8am to 4pm", "--yes")
    assert [pin["id"] for pin in cli.json("pin")] == [1]
    assert cli.json("plan")["verdict"] == "It fits."


def test_a_pin_on_a_step_with_no_estimate_counts_toward_its_parent(cli):
    cli("add", "Essay", "--hours", 6, "--due", "8 Jan")
    cli("add", "Outline", "--parent", 1)
    cli("pin", "outline", "Sunday 10 to 12")
    assert [hours(cli, 1), hours(cli, 2)] == [4, 2]


def test_assumed_hours_learn_nothing_from_a_time_that_was_skipped(cli):
    cli("add", "Quiz", "--course", "CHEM 120", "--due", "29 Dec", "--repeat", "weekly")
    cli("spent", "quiz", "10min")
    cli("skip", "quiz", "--yes")
    assert "1 h left (assumed)" in cli("list").text


def test_a_fresh_plan_that_cannot_be_shown_is_not_saved(cli):
    assert "1 to 366 days" in cli("plan", "--afresh", "--days", 0).text
    assert "fresh plan" not in cli("history").text


def test_a_dry_run_says_that_the_fresh_plan_is_not_saved(cli):
    assert "Would save a fresh plan" in cli("plan", "--afresh", "--dry-run").text


def test_a_dry_run_of_removing_a_pin_gives_no_verdict_that_counts_it(cli):
    cli("add", "Lab", "--hours", 12, "--due", "tomorrow")
    cli("pin", "lab", "tomorrow 8am to 4pm")
    assert "It fits" not in cli("pin", "--remove", 1, "--dry-run").text


def test_the_block_of_a_skipped_time_is_not_logged_on_the_next(cli, clock):
    cli("add", "Sheet", "--hours", 2, "--due", "tomorrow", "--repeat", "weekly")
    cli("today")
    clock(2026, 12, 25, 21, 30)
    assert "1 block as skipped: #1 Sheet · Fri 25 Dec 2026 16:00-18:00" in cli("skip", "sheet").text
    assert cli.json("plan")["unlogged"] == []
    cli("undo", "--yes")
    assert [each["start"][:16] for each in cli.json("plan")["unlogged"]] == ["2026-12-25T16:00"]


@pytest.fixture
def pinned_sheets(cli):
    cli("add", "Sheet", "--hours", 2, "--due", "29 Dec", "--repeat", "weekly")
    for day in "28 Dec", "4 Jan", "11 Jan":
        cli("pin", "sheet", f"{day} 10 to 12")


def test_a_later_time_that_moves_takes_its_pin_along(pinned_sheets, cli):
    assert "Saved pin 2 for #2 Sheet" in cli("edit", "sheet", "--on", "5 Jan", "--due", "6 Jan").text
    assert [pin["task_id"] for pin in cli.json("pin")] == [1, 2, 1]
    assert hours(cli, 2) == 2
    cli("undo", "--yes")
    assert [pin["task_id"] for pin in cli.json("pin")] == [1, 1, 1]


def test_skipping_a_later_time_names_just_its_pin(pinned_sheets, cli):
    notes = cli.json("skip", "sheet", "5 Jan")["notes"]
    assert [note.partition(",")[0] for note in notes if note.startswith("Pin")] == ["Pin 2 of #1 Sheet stays"]


def test_a_later_time_that_moves_is_still_worked_on_in_its_own_week(cli):
    cli("add", "Sheet", "--hours", 2, "--due", "29 Dec", "--repeat", "weekly")
    cli("edit", "sheet", "--on", "12 Jan", "--due", "13 Jan")
    days = [each["start"][:10] for each in cli.json("plan", "--days", 21)["blocks"] if each["task_id"] == 2]
    assert min(days) >= "2027-01-06"


def test_later_pins_stay_with_the_series_whatever_becomes_of_a_time_that_left_it(pinned_sheets, cli, clock):
    cli("edit", "sheet", "--hours", 3)
    assert [pin["task_id"] for pin in cli.json("pin")] == [1, 2, 2]
    clock(2026, 12, 30, 9, 0)
    assert [pin["task_id"] for pin in cli.json("pin")] == [2, 2]
    cli("delete", 1, "--yes")
    assert [pin["task_id"] for pin in cli.json("pin")] == [2, 2]


@pytest.mark.parametrize("answer", [["essay", "1h"], ["outline", "1h"], ["--blocks", "done"], ["--blocks", "skipped"]])
def test_a_running_pin_that_is_closed_is_no_longer_listed_until_that_is_undone(cli, clock, answer):
    cli("add", "Essay", "--hours", 6, "--due", "3 Jan"), cli("add", "Outline", "--hours", 3, "--parent", "essay")
    cli("pin", "essay", "today 11 to 1pm"), clock(2026, 12, 25, 11, 20), cli("spent", *answer)
    assert cli.json("pin") == []
    assert "pin 1" not in cli("today").text
    cli("undo", "--yes")
    assert [pin["id"] for pin in cli.json("pin")] == [1]


def test_the_rest_of_a_logged_pin_s_time_can_be_pinned_again(cli, clock):
    cli("add", "Essay", "--hours", 6, "--due", "3 Jan"), cli("pin", "essay", "today 11 to 1pm")
    clock(2026, 12, 25, 11, 30), cli("spent", "essay", "30min"), cli("pin", "essay", "today 12:00 to 13:00")
    clock(2026, 12, 25, 12, 10)
    assert "12:00-13:00  #1 Essay · pin 2 · now" in cli("today").text
