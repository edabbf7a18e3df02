"""The screen Tasks: finding, editing one or many, and estimates."""

from playwright.sync_api import expect

from deskmate.tools import add_study_tasks

TITLES = "[data-now] > .grow > .title"


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_tasks_are_paged_searched_filtered_and_opened_from_anywhere(page, site, cli):
    sets = [{"title": f"Set {number}", "due": "1 March 2027", "course": "MATH 235"} for number in range(1, 53)]
    others = [{"title": "Late essay", "due": "2026-12-01", "course": "HIST 210"}, {"title": "<b>Quiz</b>"}]
    assert site.assistant().run("add", lambda _: add_study_tasks(sets + others)).ok
    cli("done", "54")
    titles = page.locator(TITLES)
    page.goto("./tasks?page=99")
    expect(titles).to_have_text(["Set 50", "Set 51", "Set 52"])
    page.get_by_label("Search tasks").fill("set 7")
    expect(titles).to_have_text(["Set 7"])
    page.get_by_label("Search tasks").fill("")
    for due in ("overdue", "this week"):
        page.get_by_label("Show due").select_option(due)
        expect(titles).to_have_text(["Late essay"])
    page.get_by_label("Show due").select_option("")
    page.get_by_role("radio", name="Done").check()
    expect(titles).to_have_text(["<b>Quiz</b>"])
    page.goto("./tasks?course=HIST+210&open=54")
    expect(titles).to_have_text(["<b>Quiz</b>", "Late essay"])
    press(page.locator("#editor"), "Reopen")
    expect(page.get_by_role("status")).to_contain_text("Reopened #54")
    page.goto("./tasks?open=999")
    expect(page.get_by_text("That task is not here")).to_be_visible()


def test_one_task_is_edited_and_a_change_meanwhile_is_caught(page, cli, tasks):
    cli("add", "2h Essay monday #HIST")
    page.goto("./tasks")
    page.get_by_role("link", name="Essay").click()
    editor, status = page.locator("#editor"), page.get_by_role("status")
    expect(editor.get_by_label("Title")).to_be_focused()
    editor.get_by_label("Deadline").fill("")
    editor.get_by_label("Notes").fill("one\ntwo")
    editor.get_by_label("Weight").fill("20%")
    editor.get_by_label("Link").fill("ftp://example.org")
    press(editor, "Save")
    expect(status).to_contain_text("is not a link")
    editor.get_by_label("Link").fill("https://example.org/essay")
    cli("edit", "1", "--hours", "5", "--notes", "theirs")
    press(editor, "Save")
    expect(editor.get_by_role("alert")).to_contain_text("Notes: theirs")
    press(editor, "Save")
    assert tasks("notes") == ["theirs"]
    press(editor, "Keep mine")
    press(editor, "Save")
    expect(page.get_by_role("link", name="Link of Essay")).to_have_attribute("href", "https://example.org/essay")
    assert tasks("hours", "due", "notes", "weight") == [(5, None, "one\ntwo", 20)]

    editor.get_by_label("New step").fill("Outline")
    press(editor, "Add the step")
    press(editor, "Done: Outline")
    expect(editor).to_contain_text("1 of 1 steps done")
    editor.get_by_label("Time worked").fill("45 min")
    press(editor, "Log")
    expect(editor).to_contain_text("45 min spent")
    editor.get_by_label("Mark").fill("17/20")
    page.keyboard.press("Enter")
    expect(status).to_contain_text("mark 85%")


def test_many_tasks_are_edited_finished_and_deleted(page, cli, tasks):
    for line in ("1h Essay monday", "2h Lab tuesday", "Reading"):
        cli("add", line)
    page.goto("./tasks")
    many, status = page.locator("#many"), page.get_by_role("status")
    page.get_by_label("Select Essay").check()
    page.get_by_label("Select Lab").check()
    many.get_by_text("Set fields").click()
    many.get_by_label("Deadline").fill("a week later")
    cli("edit", "2", "--hours", "3")
    many.get_by_label("Deadline").press("Enter")
    expect(status).to_contain_text("#2 Lab changed meanwhile")
    press(page, "Keep them selected")
    press(many, "Save for all")
    expect(page.locator("#selected")).to_be_empty()
    assert tasks("hours", "due") == [(1, "2027-01-04"), (3, "2027-01-05"), (None, None)]

    page.get_by_label("Select Essay").check()
    press(many, "Done")
    expect(page.get_by_label("Select Essay")).to_have_count(0)
    page.get_by_label("Select all").check()
    press(many, "Delete")
    press(page.get_by_role("dialog"), "Yes")
    expect(page.get_by_text("Everything is done")).to_be_visible()
    assert tasks("title", "done") == [("Essay", True)]


def test_estimates_are_given_in_one_turn_or_not_at_all(page, cli, tasks):
    for line in ("Essay", "Lab", "Reading", "2h Quiz"):
        cli("add", line)
    page.goto("./tasks/estimates")
    status = page.get_by_role("status")
    page.get_by_label("Essay").fill("3")
    page.get_by_label("Lab").fill("plenty")
    press(page, "Save estimates")
    expect(status).to_contain_text("#2 Lab: ")
    assert tasks("hours") == [None, None, None, 2]
    page.get_by_label("Lab").fill("45 min")
    cli("edit", "1", "--due", "monday")
    press(page, "Save estimates")
    expect(status).to_contain_text("#1 Essay changed meanwhile")
    press(page, "Save my estimates anyway")
    expect(page.get_by_role("heading", name="1 task to estimate")).to_be_visible()
    assert tasks("hours") == [3, 0.75, None, 2]
    press(page, "Undo")
    expect(page.get_by_role("heading", name="3 tasks to estimate")).to_be_visible()


def test_old_deadlines_are_reached_from_estimates_and_the_keyboard_keeps_its_place(page, site):
    assert site.assistant().run("add", lambda _: add_study_tasks([{"title": "Essay", "due": "2026-12-01"}])).ok
    page.goto("./tasks/estimates")
    page.get_by_role("link", name="Choose which are done").click()
    page.wait_for_url("**/tasks?due=overdue")
    title = page.get_by_role("link", name="Essay")
    title.press("Enter")
    page.get_by_label("Title").press("Escape")
    expect(page.locator("#editor")).to_have_count(0)
    expect(title).to_be_focused()

    title.press("Enter")
    page.get_by_label("Title").fill("Long essay")
    page.keyboard.press("Escape")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Long essay")
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.locator("main")).to_be_focused()


def test_what_was_typed_waits_while_another_task_is_open(page, cli, tasks):
    cli("add", "Essay")
    cli("add", "Lab")
    page.goto("./tasks?open=1")
    page.get_by_label("Notes").fill("Ask about sources")
    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page.get_by_label("Title")).to_have_value("Lab")
    expect(page.get_by_text("Not saved yet")).to_be_hidden()
    page.get_by_role("link", name="Essay", exact=True).click()
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("✓")
    assert tasks("notes")[0] == "Ask about sources"


def test_a_task_with_a_mark_is_no_more_open_than_on_courses(page, cli):
    cli("add", "Essay #HIST"), cli("add", "Quiz #HIST"), cli("edit", "2", "--mark", "80%")
    page.goto("./courses")
    page.get_by_role("link", name="1 open task").click()
    expect(page.locator(TITLES)).to_have_text(["Essay"])
    page.get_by_role("radio", name="Done").check()
    expect(page.locator(TITLES)).to_have_text(["Quiz"])


def test_select_all_takes_in_every_page(page, site, tasks):
    assert site.assistant().run("add", lambda _: add_study_tasks([{"title": f"Set {n}"} for n in range(53)])).ok
    page.goto("./tasks")
    page.get_by_label("Select all").click()
    expect(page.locator("#selected")).to_contain_text("53 selected")
    press(page, "Done")
    expect(page.get_by_text("Everything is done")).to_be_visible()
    assert tasks("done") == [True] * 53


def test_steps_stand_under_their_task(page, cli):
    cli("add", "Paper monday"), cli("add", "Lab tuesday"), cli("add", "Outline", "--parent", "1")
    page.goto("./tasks")
    expect(page.locator(TITLES)).to_have_text(["Paper", "Outline", "Lab"])


def test_a_plural_finds_the_singular(page, cli):
    cli("add", "Quiz 1"), cli("add", "Essay")
    for words, found in (("Quizzes", "Quiz 1"), ("essays", "Essay")):
        page.goto(f"./tasks?q={words}")
        expect(page.locator(TITLES)).to_have_text([found])


def test_back_closes_the_editor_and_then_takes_back_the_search(page, cli):
    cli("add", "Essay"), cli("add", "Lab")
    page.goto("./tasks")
    page.get_by_label("Search tasks").fill("lab")
    expect(page.locator(TITLES)).to_have_text(["Lab"])
    page.get_by_role("link", name="Lab").click()
    expect(page.locator("#editor")).to_be_visible()
    page.go_back()
    expect(page.locator("#editor")).to_have_count(0)
    page.go_back()
    expect(page.locator(TITLES)).to_have_text(["Essay", "Lab"])
    expect(page.get_by_label("Search tasks")).to_have_value("")
