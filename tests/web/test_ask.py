"""The screen Ask: the chat with the scripted model, and search of the course folder."""

import os
import threading

import pytest
from playwright.sync_api import expect

from deskmate import load_settings
from deskmate.web.markdown import to_html
from tests.scripted import KEY, ScriptedModel, call, choice
from tests.support import pdf, plant, tree, wait_for


@pytest.fixture
def gate():
    """Holds back a reply of the model until it is set."""
    gate = threading.Event()
    yield gate
    gate.set()


def after(gate, step):
    return lambda: gate.wait(60) and step


def say(page, request):
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    page.get_by_label("Your request").fill(request)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_receipts_come_before_the_answer_and_the_model_hears_of_an_undo(page, site, model, gate, tasks):
    answer = f"**Added** <b>it</b> {KEY}\n\n| Task | Hours |\n|---|--:|\n| Essay | 2 |"
    model.will(call("add_study_tasks", tasks=[{"title": "Essay"}]), after(gate, answer), "It is gone.")
    page.goto("./ask")
    talk = page.locator("#talk")
    once = page.locator("#request-form [name=once]").input_value()
    with page.expect_request("**/ask/send") as sent:
        say(page, f"Add an essay {KEY}")
    expect(talk).to_contain_text("add_study_tasks(")
    expect(talk).to_contain_text("✓ Added #1 Essay")
    say_more = page.get_by_label("Your request")
    say_more.fill("Is it there?")
    say_more.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("still running")
    page.keyboard.press("Escape")
    gate.set()
    expect(talk.locator("strong")).to_have_text("Added")
    expect(talk).to_contain_text("<b>it</b> [secret]")
    expect(say_more).to_have_value("Is it there?")
    assert KEY not in page.content()

    headers = {"origin": site.origin, "x-xsrf-token": sent.value.headers["x-xsrf-token"]}
    assert page.request.post("./ask/send", form={"once": once, "request": f"Add an essay {KEY}"}, headers=headers).ok
    page.reload()
    expect(talk.locator("article")).to_have_count(1)

    page.get_by_role("button", name="Undo: Add an essay").click()
    expect(talk.get_by_text("undone", exact=True)).to_be_visible()
    assert tasks() == []
    say(page, "Is it there?")
    expect(talk).to_contain_text("Nothing was changed.")
    assert "undone: Added #1 Essay" in model.saw


def test_an_approval_outlives_a_reload_and_shows_its_table_or_diff(page, model, folder):
    plant(folder, {"a.txt": "old\n"})
    model.will(call("move_files", moves=[{"source": "a.txt", "destination": "notes/"}]), "Moved.")
    model.will(call("edit_file", path="notes/a.txt", old="old", new="new"), "Left alone.")
    page.goto("./ask")
    say(page, "Tidy up")
    expect(page.get_by_role("cell", name="notes/a.txt")).to_be_visible()
    page.reload()
    assert tree(folder) == {"a.txt": "old\n"}
    press(page, "Yes")
    say(page, "Reword it")
    expect(page.locator(".preview .added").last).to_have_text("+new")
    press(page, "No")
    expect(page.locator("#talk")).to_contain_text("Not done: the answer was no.")
    expect(page.locator("#talk")).to_contain_text("Left alone.")
    assert tree(folder) == {"notes/a.txt": "old\n"}


def test_a_stopped_request_goes_on_from_the_saved_conversation_and_repeats_nothing(page, model, gate, tasks):
    add = call("add_study_tasks", tasks=[{"title": "Essay"}])
    model.will(add, after(gate, "Too late."), add, "All done.", "Hello.")
    page.goto("./ask")
    talk = page.locator("#talk")
    say(page, "Add an essay")
    wait_for(lambda: len(model.steps) == 3)
    press(page, "Stop")
    expect(talk).to_contain_text("The receipts above show what was done before that.")
    press(page, "New conversation")
    press(page, "Continue that conversation")
    press(page, "Go on")
    expect(talk).to_contain_text("All done.")
    assert tasks("title") == ["Essay"]
    press(page, "New conversation")
    expect(talk.locator("article")).to_have_count(0)
    say(page, "Hi")
    expect(talk).to_contain_text("Hello.")
    assert "Add an essay" not in model.saw


def test_with_no_model_quick_add_answers_and_a_saved_key_works_at_once(page, tasks):
    page.goto("./ask")
    talk = page.locator("#talk")
    say(page, "What is due?")
    expect(talk.get_by_role("link", name="Set-up")).to_have_attribute("href", "./setup#key")
    say(page, "add 2h lab report monday")
    expect(talk.get_by_role("button", name="Undo")).to_be_visible()
    assert tasks("title") == ["Lab report"]
    with ScriptedModel() as model:
        model.will("The lab report.")
        os.environ["GOOGLE_GEMINI_BASE_URL"] = model.url
        load_settings().save("GEMINI_API_KEY", KEY)
        say(page, "What is due?")
        expect(talk).to_contain_text("The lab report.")
    expect(page.get_by_role("link", name="Get a model")).to_have_count(0)


def test_search_shows_that_it_works_then_file_and_page_or_asks_for_a_folder(page, site, folder, monkeypatch):
    plant(folder, {"syllabus.pdf": pdf("Welcome", "Late work loses <b>ten</b> percent")})
    held = []
    page.route("**/ask/search?*", lambda route: held.append(route))
    page.goto("./ask")
    page.get_by_role("searchbox").fill("late work")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Searching…")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#findings")).to_contain_text("syllabus.pdf page 2")
    expect(page.locator("#findings")).to_contain_text("<b>ten</b>")
    expect(page.get_by_text("Searching…")).to_be_hidden()
    site.folders = []
    monkeypatch.chdir(site.load_settings().home.anchor)  # A whole drive is never taken unasked.
    page.reload()
    expect(page.get_by_role("link", name="Name your course folder")).to_be_visible()


@pytest.mark.parametrize(
    "text",
    ["[a](javascript:alert(1))", "[a](/history)", "[a](//example.org)", "<file:///a>", "<a href=x>", "<a@b.org>"],
)
def test_only_a_web_address_becomes_a_link(text):
    assert "<a" not in to_html(text)


def test_an_image_is_only_a_link():
    html = to_html("![chart](https://example.org/a.png)")
    assert "<img" not in html
    assert '<a href="https://example.org/a.png"' in html


@pytest.mark.parametrize("wire", ["ollama"])
def test_a_small_model_s_look_up_is_shown_as_the_answer(page, model, cli):
    os.environ["DESKMATE_MODEL_SIZE"] = "small"
    cli("add", "History essay", "--due", "friday")
    model.will(choice("show_tasks", due_by="history essay"))
    page.goto("./ask")
    say(page, "when is the history essay due?")
    expect(page.locator("#talk .note:not(.meta)")).to_contain_text("#1 History essay")


@pytest.mark.parametrize("wire", ["ollama"])
def test_a_small_model_s_change_waits_for_a_yes(page, model, cli, tasks):
    os.environ["DESKMATE_MODEL_SIZE"] = "small"
    cli("add", "Essay")
    model.will(choice("mark_done", task="essay"))
    page.goto("./ask")
    say(page, "knocked out the essay")
    expect(page.get_by_role("heading", name="Mark #1 Essay as done?")).to_be_visible()
    assert tasks("done") == [False]
    press(page, "Yes")
    expect(page.locator("#talk")).to_contain_text("Completed #1 Essay")
