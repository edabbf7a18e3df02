"""A next step is a command in the terminal, a control on the page, and a tool for the model."""

import re
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from deskmate import BUILT_IN_TOOLS
from deskmate.advice import ACTIONS, Advice
from deskmate.web.advice import CONTROLS, controls
from tests.scripted import call
from tests.support import free_port

UNCLEAR_DATES = "title,due\nEssay,2/6/2027\n"


def every_control():
    return controls(Advice(action, "on" if action == "reminders" else 1, 2) for action in ACTIONS)


def drop(page, text):
    page.goto("./setup")
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Or drop a list of deadlines").set_input_files(file)
    return page.get_by_role("status")


def test_every_action_has_a_control():
    assert CONTROLS.keys() == ACTIONS.keys()


def test_every_button_has_a_route_that_takes_a_form(site):
    buttons = [control for control in every_control() if control["fields"] is not None]
    replies = {button["route"]: requests.get(site.url + button["route"]) for button in buttons}
    assert {route: reply.headers.get("Allow") for route, reply in replies.items()} == dict.fromkeys(replies, "POST")


def test_every_link_leads_to_its_place_on_a_screen(site, cli):
    cli("add", "Essay")
    for control in every_control():
        if control["fields"] is None:
            reply = requests.get(site.url + control["route"])
            assert reply.status_code == 200, control
            assert f'id="{urlsplit(control["route"]).fragment or "main"}"' in reply.text, control


def test_the_model_is_told_only_of_tools_that_exist():
    named = {
        name for action in ACTIONS for name in re.findall(r"\bcall (\w+_\w+)", Advice(action, 1, 2).for_the_model())
    }
    assert named
    assert named <= {tool.__name__ for tool in BUILT_IN_TOOLS}


@pytest.fixture
def unclear_list(folder):
    (folder / "list.csv").write_text(UNCLEAR_DATES)


def test_the_terminal_is_told_the_flag(server, cli, unclear_list):
    assert "Say which with --date-order dmy or --date-order mdy." in cli("import", "list.csv").text


def test_the_model_is_told_the_tool(server, cli, model, unclear_list):
    model.will(call("import_tasks", path="list.csv"), "Is that June or February?")
    told = cli.json("Import my list")["calls"][0]["result"]
    assert "call import_tasks with date_order" in told
    assert "--date-order" not in told


def test_the_page_is_given_a_menu(page):
    drop(page, UNCLEAR_DATES)
    expect(page.get_by_label("In this file, 2/6 means")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("--date-order")


def test_a_toasts_button_takes_the_step(page, tasks):
    toast = drop(page, "title,due\nQuiz,2026-12-01\nEssay,2027-02-01\nMap,2026-12-02\nLab,2026-12-03\n")
    page.locator("#confirm").click()
    expect(toast).to_contain_text("Already past: 3 deadlines.")
    expect(toast).not_to_contain_text("deskmate done")
    toast.get_by_role("button", name="Mark the past ones as done").click()
    expect(toast).not_to_contain_text("Already past")
    assert tasks("done") == [True, False, True, True]


def test_an_undo_that_is_blocked_offers_the_turn_in_its_way(page, cli, tasks):
    cli("add", "Essay", "2h")
    cli("edit", 1, "--title", "Long essay")
    page.goto("./history")
    page.locator("button[name=turn][value='1']").click()
    page.get_by_role("status").get_by_role("link", name="Open turn 2").click()
    page.wait_for_url("**/history?turn=2#turn-2")
    page.locator("li[aria-current]").get_by_role("button", name="Long essay").click()
    expect(page.get_by_role("status")).to_contain_text("Restored #1 Essay")
    assert tasks("title") == ["Essay"]


def test_a_wrong_setting_leads_to_where_it_is_changed(page, monkeypatch):
    monkeypatch.setenv("API_BASE_URL", f"http://127.0.0.1:{free_port()}")
    page.reload()
    page.get_by_role("link", name="See how to change that").click()
    expect(page.locator("main")).to_contain_text("API_BASE_URL is its address")


def test_a_problem_with_reminders_names_no_command(page, monkeypatch):
    monkeypatch.setenv("NTFY_URL", f"http://127.0.0.1:{free_port()}/topic")
    page.goto("./reminders")
    expect(page.locator(".verdict.bad")).to_contain_text("No job is installed")
    expect(page.locator("main")).not_to_contain_text("reminders on")
