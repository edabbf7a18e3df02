"""Today keeps its blocks whole, and asks about earlier days. An essay has a block at 16:00 from Friday on."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def at(page, cli, clock):
    """Move the clock, and open Today."""
    cli("availability", "daily 4 to 9pm"), cli("add", "Essay", "--hours", 6, "--due", "8 Jan")
    page.goto("./week")

    def open_today(*moment):
        clock(2026, 12, *moment)
        page.goto("./")

    return open_today


def log(cli):
    return [(entry["day"][5:], entry["hours"]) for entry in cli.json("info", 1)["log"]]


@pytest.mark.parametrize("moment", [(16, 40), (17, 35)])
def test_the_whole_block_is_logged_and_undo_brings_it_back(page, cli, at, moment):
    at(25, *moment)
    worked = page.get_by_role("button", name="Worked 1.5 h on Essay")
    worked.click()
    expect(page.get_by_text("Nothing is on today.")).to_be_visible()
    assert log(cli) == [("12-25", 1.5)]
    page.get_by_role("button", name="Undo").click()
    expect(worked).to_be_visible()


def test_a_block_is_skipped(page, cli, at):
    at(25, 16, 10)
    page.get_by_role("button", name="Skip Essay").click()
    expect(page.get_by_text("Nothing is on today.")).to_be_visible()
    assert log(cli) == []


def test_another_amount_closes_the_block_that_it_was_typed_for(page, cli, at):
    cli("pin", "essay", "today 11 to 12"), cli("pin", "essay", "today 1 to 2pm")
    at(25, 15)
    second = page.get_by_role("listitem").filter(has_text="13:00")
    second.get_by_text("Another amount").click()
    second.get_by_label("Time worked on Essay").fill("40 min")
    page.keyboard.press("Enter")
    expect(second).to_have_count(0)
    assert [each["start"][11:16] for each in cli.json("today")["unlogged"]] == ["11:00"]
    assert log(cli) == [("12-25", 0.6667)]


@pytest.mark.parametrize(
    ("button", "hours"), [("All as planned", [("12-25", 1.5), ("12-26", 1.5)]), ("None of them", [])]
)
def test_one_click_answers_for_the_days_away(page, cli, at, button, hours):
    at(27, 10)
    page.get_by_role("button", name=button).dblclick(delay=300)
    expect(page.get_by_text("Did you do")).to_have_count(0)
    assert log(cli) == hours


def test_amounts_for_each_are_one_turn(page, cli, at):
    at(27, 10)
    page.get_by_label("Time worked on Essay, Fri 25 Dec").fill("")
    page.get_by_label("Time worked on Essay, Sat 26 Dec").fill("2h")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Did you do")).to_have_count(0)
    assert log(cli) == [("12-26", 2)]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Time worked on Essay, Fri 25 Dec")).to_have_value("1.5 h")
    assert log(cli) == []


@pytest.mark.parametrize(
    ("moment", "button"), [((25, 10), "Worked"), ((25, 17, 35), "Worked"), ((26, 10), "All as planned")]
)
def test_a_second_tab_logs_nothing_twice(page, cli, at, moment, button):
    at(*moment)
    stale = page.context.new_page()
    stale.route("**/pulse", lambda _: None)  # It hears of no change.
    stale.goto("./")
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("status")).to_contain_text("Logged 1.5 h")
    stale.get_by_role("button", name=button).click()
    expect(stale.get_by_role("status")).to_contain_text("nothing was done")
    assert log(cli) == [("12-25", 1.5)]


def test_the_last_block_is_logged_and_its_task_finished_in_one_turn(page, cli, at):
    cli("add", "1h Sheet today")
    at(25, 10)
    page.get_by_role("button", name="Worked, and finished").click()  # The essay has more blocks, and no such button.
    expect(page.get_by_role("status")).to_contain_text("Completed")
    expect(page.get_by_role("status")).not_to_contain_text("Is it finished?")
    assert [cli.json("info", 2)[key] for key in ("done", "log")] == [True, [{"day": "2026-12-25", "hours": 1}]]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Worked, and finished")).to_be_visible()
    assert [cli.json("info", 2)[key] for key in ("done", "log")] == [False, []]


def test_a_log_that_uses_up_the_hours_offers_to_finish_the_task(page, cli, at):
    cli("add", "1h Sheet today")
    at(25, 10)
    page.get_by_role("button", name="Worked 1 h on Sheet").click()
    page.get_by_role("status").get_by_role("button", name="Mark #2 as done").click()
    expect(page.get_by_role("status")).to_contain_text("Completed #2 Sheet")


@pytest.mark.parametrize(("typed", "hours"), [("45", 0.75), ("2", 2)])
def test_a_bare_number_from_ten_up_is_minutes(page, cli, at, typed, hours):
    at(25, 17, 35)
    page.get_by_text("Another amount").click()
    page.get_by_label("Time worked on Essay").fill(typed)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Logged")
    assert log(cli) == [("12-25", hours)]


def test_a_pin_that_is_worked_before_its_time_goes_and_undo_brings_it_back(page, cli, at):
    cli("pin", "essay", "today 7 to 8:20pm", "--from", "today 16:00"), at(25, 12)
    worked = page.get_by_role("button", name="Worked 1.33 h on Essay")
    worked.click()
    expect(page.get_by_text("Nothing is on today.")).to_be_visible()
    assert cli.json("pin") == []
    page.get_by_role("button", name="Undo").click()
    expect(worked).to_be_visible()
