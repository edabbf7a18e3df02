"""Tabs agree about the questions that are open."""

import pytest
from playwright.sync_api import expect

from tests.scripted import call
from tests.support import plant, tree, wait_for


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def other(page, cli):
    """A second tab. Both ask whether to delete two tasks."""
    cli("add", "Essay"), cli("add", "Lab")
    page.goto("./tasks")
    page.get_by_label("Select all").check()
    press(page, "Delete")
    other = page.context.new_page()
    other.goto("./history")
    expect(other.get_by_role("dialog")).to_be_visible()
    return other


@pytest.fixture
def ask_waits(site, model, folder):
    plant(folder, {"a.txt": "old\n"})
    model.will(call("move_files", moves=[{"source": "a.txt", "destination": "notes/"}]), "Done.")
    site.chat.ask("Tidy up", "once")
    wait_for(lambda: site.chat.question)


def test_a_question_that_is_answered_in_one_tab_closes_in_the_other(page, other):
    press(other, "Yes")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("status")).to_contain_text("answered in another tab")
    expect(page.get_by_text("No tasks yet")).to_be_visible()


@pytest.mark.parametrize(("first", "late", "left"), [("Yes", "No", []), ("No", "Yes", ["Essay", "Lab"])])
def test_a_late_answer_does_nothing_and_says_so(page, other, tasks, first, late, left):
    with other.expect_request("**/pulse"):
        other.route("**/pulse", lambda _: None)  # It hears of no change.
    press(page, first)
    expect(page.get_by_role("status")).not_to_be_empty()
    press(other, late)
    expect(other.get_by_role("status")).to_contain_text("this answer did nothing")
    assert tasks("title") == left


def test_a_late_answer_on_ask_does_nothing_and_says_so(page, site, ask_waits, folder):
    page.route("**/ask/version?*", lambda _: None)
    page.route("**/pulse", lambda _: None)
    page.goto("./ask")
    site.chat.answer(site.chat.question.id, False)
    press(page, "Yes")
    expect(page.get_by_role("status")).to_contain_text("this answer did nothing")
    assert tree(folder) == {"a.txt": "old\n"}


def test_other_screens_show_that_ask_waits_for_as_long_as_it_does(page, site, ask_waits):
    notice = page.get_by_text("Ask is waiting")
    expect(notice).to_be_visible()
    page.goto("./week")
    expect(notice).to_be_in_viewport()
    site.chat.answer(site.chat.question.id, False)
    expect(notice).to_be_hidden()
