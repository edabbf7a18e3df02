"""Nothing typed is lost, and no secret is kept in the browser."""

import pytest
from playwright.sync_api import expect

from tests.scripted import KEY
from tests.support import wait_for

FEED = "https://moodle.example.org/export.php?authtoken=abc123"
LOSE_THE_REPLIES = """() => {
  const send = fetch;
  window.fetch = (...request) => send(...request).then(() => new Promise(() => {}));
}"""


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def until_held(page, held):
    while not held:
        page.wait_for_timeout(20)
    return held[0]


@pytest.fixture
def editor(page, cli):
    cli("add", "2h Essay monday #HIST")
    page.goto("./tasks?open=1")
    return page.locator("#editor")


@pytest.fixture
def unsent(page):
    return page.get_by_role("region", name="Typed, and not saved")


def test_every_screen_keeps_its_text_through_another_screen_and_back(page, editor, cli):
    cli("edit", "1", "--weight", "20%")
    fields = {
        "./": "Add a task",
        "./week": "When can you not study?",
        "./tasks?open=1": "Notes",
        "./courses": "Target grade in HIST",
        "./ask": "Your request",
    }
    for address, label in fields.items():
        page.goto(address)
        page.get_by_label(label).fill(f"for {label}")
    page.get_by_role("link", name="History").click()
    expect(page).to_have_title("History · Deskmate")
    for label in reversed(fields.values()):
        page.go_back()
        expect(page.get_by_label(label)).to_have_value(f"for {label}")


def test_text_outlives_its_task_and_goes_back_when_that_does(page, editor, unsent, cli):
    editor.get_by_label("Notes").fill("<b>Ask</b> about sources")
    cli("delete", "1", "--yes")
    expect(unsent).to_contain_text("<b>Ask</b> about sources")
    cli("undo", "--yes")
    expect(editor.get_by_label("Notes")).to_have_value("<b>Ask</b> about sources")
    expect(unsent).to_have_count(0)


def test_a_closed_editor_s_text_is_shown_until_it_is_discarded(page, editor, unsent):
    editor.get_by_label("Notes").fill("Ask")
    page.get_by_role("link", name="Essay", exact=True).click()
    unsent.get_by_role("link", name="Go on with it").click()
    expect(editor.get_by_label("Notes")).to_have_value("Ask")
    editor.get_by_role("link", name="Close").click()
    press(unsent, "Discard")
    page.goto("./tasks?open=1")
    expect(editor.get_by_label("Notes")).to_have_value("")


def test_a_refresh_leaves_the_caret_where_it_was_and_renews_the_other_fields(page, editor, cli):
    editor.get_by_label("Notes").fill("ac")
    page.keyboard.press("ArrowLeft")
    cli("add", "Lab today"), cli("edit", "1", "--hours", "5")
    expect(editor.get_by_label("Estimate")).to_have_value("5 h")
    page.keyboard.type("b")
    expect(editor.get_by_label("Notes")).to_have_value("abc")


def test_logging_time_is_no_conflict_with_what_was_typed(page, editor, tasks):
    editor.get_by_label("Notes").fill("Ask")
    editor.get_by_label("Time worked").fill("45 min")
    press(editor, "Log")
    expect(editor).to_contain_text("45 min spent")
    press(editor, "Save")
    expect(editor.get_by_text("Not saved yet")).to_be_hidden()
    assert tasks("notes") == ["Ask"]


@pytest.mark.parametrize(("repeat", "later"), [("none", []), ("every week", [(False, None)])])
def test_mark_as_done_saves_a_typed_mark(page, editor, cli, tasks, repeat, later):
    cli("edit", "1", "--repeat", repeat), page.reload()
    editor.get_by_label("Mark", exact=True).fill("17/20")
    press(editor, "Mark as done")
    expect(page.get_by_role("status")).to_contain_text("Completed #1")
    assert tasks("done", "mark") == [(True, 85), *later]


def test_done_for_many_neither_saves_nor_drops_their_fields(page, editor, cli, tasks):
    cli("add", "Lab"), page.goto("./tasks")
    many = page.locator("#many")
    page.get_by_label("Select Essay").check()
    many.get_by_text("Set fields").click()
    many.get_by_label("Estimate").fill("9")
    press(many, "Done")
    expect(page.get_by_label("Select Essay")).to_have_count(0)
    expect(many.get_by_label("Estimate")).to_have_value("9")
    assert tasks("done", "hours") == [(True, 2), (False, None)]


def test_only_what_was_sent_is_cleared(page, tasks):
    held, line = [], page.get_by_label("Add a task")
    page.route("**/today/add", lambda route: held.append(route), times=1)
    line.fill("2h Essay monday"), line.press("Enter"), line.fill("Lab")
    until_held(page, held).continue_()
    expect(page.get_by_role("link", name="Essay").first).to_be_visible()
    expect(line).to_have_value("Lab")
    line.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Lab")
    page.reload()
    expect(line).to_have_value("")


@pytest.mark.parametrize(
    ("address", "route", "field"), [("./", "today/add", "#line"), ("./ask", "ask/send", "#request")]
)
def test_a_line_that_is_typed_on_while_it_is_sent_keeps_only_the_rest(page, address, route, field):
    held, line = [], page.locator(field)
    page.goto(address)
    page.route(f"**/{route}", lambda route: held.append(route), times=1)
    line.fill("add 2h Essay monday"), line.press("Enter"), line.press_sequentially("Lab")
    until_held(page, held).continue_()
    expect(line).to_have_value("Lab")


@pytest.mark.parametrize(
    ("typed", "reply", "kept"),
    [("work monday 5pm to 9pm", "Saved", ""), ("now and then", "now and then", "now and then")],
)
def test_a_reply_follows_one_to_the_next_screen(page, typed, reply, kept):
    page.goto("./week")
    field = page.get_by_label("When can you not study?")
    page.evaluate(LOSE_THE_REPLIES)
    with page.expect_response("**/week/busy"):
        field.fill(typed), field.press("Enter")
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("status")).to_contain_text(reply)
    page.goto("./week")
    expect(field).to_have_value(kept)


def test_what_is_typed_for_one_course_does_not_go_into_another(page, editor, unsent, cli):
    cli("add", "Lab #CHEM")
    page.goto("./courses/grading?course=HIST")
    page.get_by_role("textbox", name="Letter scale").fill("A 93, B 85")
    page.goto("./courses/grading?course=CHEM")
    expect(unsent).to_contain_text("HIST, Letter scale")
    expect(page.get_by_role("textbox", name="Letter scale")).to_have_value("")


def test_a_course_s_new_name_does_not_follow_its_task(page, editor, cli):
    cli("add", "Quiz #HIST"), page.goto("./courses")
    page.get_by_text("Rename or merge").click()
    page.get_by_label("New name for HIST").fill("History")
    cli("edit", "1", "--course", "CHEM")
    expect(page.get_by_label("New name for CHEM")).to_have_value("")
    expect(page.get_by_label("New name for HIST")).to_have_value("History")


@pytest.mark.parametrize(("choice", "mark"), [("Keep mine", 60), ("Discard mine", 91)])
def test_an_old_draft_overwrites_nothing_newer_unasked(page, editor, cli, tasks, choice, mark):
    cli("edit", "1", "--weight", "20%"), page.goto("./courses/grading?course=HIST&open=1")
    part = page.locator("#part-1")
    part.get_by_label("Mark").fill("60"), part.get_by_label("Weight").fill("25%")
    cli("edit", "1", "--mark", "91%"), page.reload()
    press(part, "Save")
    expect(page.locator(".clash")).to_be_focused()
    expect(page.locator(".clash")).to_contain_text("Mark: 91%")
    press(page, choice), press(part, "Save")
    expect(page.get_by_role("status")).to_contain_text("Updated #1")
    assert tasks("mark", "weight") == [(mark, 25)]


def test_text_that_is_typed_on_during_a_save_still_overwrites_nothing_newer(page, editor, cli):
    held, notes = [], editor.get_by_label("Notes")
    page.route("**/tasks/change", lambda route: held.append(route), times=1)
    notes.fill("one"), press(editor, "Save"), notes.fill("one two")
    until_held(page, held).continue_()
    expect(page.locator(".task-list li > .grow")).to_contain_text("one")
    expect(page.locator(".clash")).to_have_count(0)
    cli("edit", "1", "--notes", "theirs")
    expect(page.locator(".clash")).to_contain_text("theirs")


def test_a_saved_field_keeps_its_text_until_it_is_drawn_again(page, editor):
    held, notes = [], editor.get_by_label("Notes")
    page.route("**/tasks?open=1", lambda route: held.append(route), times=1)
    notes.fill("one"), press(editor, "Save")
    redraw = until_held(page, held)
    notes.press("End"), notes.press_sequentially(" two"), redraw.continue_()
    expect(page.locator(".task-list li > .grow")).to_contain_text("one")
    expect(notes).to_have_value("one two")
    expect(page.locator(".clash")).to_have_count(0)


@pytest.mark.parametrize("retyped", ["mine", FEED])
def test_keeping_one_s_own_text_stores_no_secret_of_the_other(page, editor, cli, retyped):
    editor.get_by_label("Notes").fill("mine")
    cli("edit", "1", "--notes", FEED)
    expect(page.locator(".clash")).to_be_visible()
    editor.get_by_label("Notes").fill(retyped), press(page, "Keep mine")
    expect(page.locator(".clash")).to_have_count(0)
    assert FEED not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_file_that_is_attached_while_a_request_is_sent_stays(page):
    held = []
    page.goto("./ask")
    page.route("**/ask/send", lambda route: held.append(route), times=1)
    page.locator("#files").set_input_files({"name": "first.txt", "mimeType": "text/plain", "buffer": b"1"})
    page.get_by_label("Your request").fill("Hello"), page.keyboard.press("Enter")
    page.locator("#files").set_input_files({"name": "second.txt", "mimeType": "text/plain", "buffer": b"2"})
    until_held(page, held).continue_()
    expect(page.locator("#chips span")).to_have_text(["second.txt"])
    assert page.locator("#files").evaluate("it => it.files.length") == 1


def test_quitting_asks_first_and_shows_what_was_typed_on_any_screen(page, site, unsent):
    page.get_by_label("Add a task").fill("Half a thought")
    page.goto("./history")
    press(page, "Quit"), press(page, "No")
    assert not site.life.over.is_set()
    press(page, "Quit"), press(page, "Yes")
    wait_for(site.life.over.is_set)
    expect(unsent).to_contain_text("Half a thought")


def test_a_word_that_is_being_composed_is_not_disturbed(only_chromium, page, cli):
    keys = page.context.new_cdp_session(page)
    page.get_by_label("Add a task").focus()
    keys.send("Input.imeSetComposition", {"text": "zuo", "selectionStart": 3, "selectionEnd": 3})
    with page.expect_response(page.url):
        cli("add", "2h Essay monday")
    page.wait_for_timeout(300)
    keys.send("Input.insertText", {"text": "作业"})
    expect(page.get_by_role("link", name="Essay").first).to_be_visible()
    expect(page.get_by_label("Add a task")).to_have_value("作业")


def test_a_mark_with_a_decimal_point_is_no_secret(page, editor):
    editor.get_by_label("Mark", exact=True).fill("17.5/20")
    page.reload()
    expect(editor.get_by_label("Mark", exact=True)).to_have_value("17.5/20")


def test_an_example_is_added_to_the_request(page):
    page.goto("./ask")
    page.get_by_label("Your request").fill("Hello")
    page.locator(".example").click()
    expect(page.get_by_label("Your request")).to_have_value("Hello\nAdd 3 hours of biology homework, due Friday")


@pytest.mark.parametrize(
    ("address", "field", "secret"),
    [
        ("./setup", "[name=key]", "short"),
        ("./setup", "[name=address]", "short"),
        ("./ask", "#request", f"my key is {KEY}"),
        ("./ask", "#request", "my password is Tr0ub4dor&3"),
        ("./", "#line", FEED),
    ],
)
def test_a_secret_is_never_stored_so_leaving_asks_first(page, site, address, field, secret):
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.goto(address)
    page.locator(field).first.fill(secret)
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Week", exact=True).click(no_wait_after=True)
    expect(page.locator(field).first).to_have_value(secret)
    assert secret not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_the_page_s_own_address_is_not_stored(page, site):
    page.get_by_label("Add a task").fill("Essay")
    stored = page.evaluate("JSON.stringify(sessionStorage)")
    assert "Essay" in stored
    assert site.token not in stored
