"""Today and History, and what every screen shares: receipts, undo, and changes from elsewhere."""

from playwright.sync_api import expect


def test_a_line_is_read_as_it_is_typed_added_and_undone(page, tasks):
    expect(page.get_by_role("link", name="Set up your term")).to_be_visible()
    page.get_by_label("Add a task").fill("2h lab report monday #CHEM")
    expect(page.locator("#reading")).to_contain_text("due Mon 28 Dec 2026")
    assert tasks() == []
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("✓ Added #1 Lab report")
    expect(page.get_by_label("Add a task")).to_have_value("")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("✓ Removed #1")
    assert tasks() == []


def test_a_refused_line_stays_typed_also_when_something_changes_elsewhere(page, cli):
    page.get_by_label("Add a task").fill("essay 2h 3h friday")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Give one")
    cli("add", "<img src=x onerror=alert(1)>", "--due", "monday")
    expect(page.get_by_role("link", name="<img src=x onerror=alert(1)>").first).to_be_visible()
    expect(page.get_by_label("Add a task")).to_have_value("essay 2h 3h friday")
    expect(page.get_by_label("Add a task")).to_be_focused()


def test_a_double_click_logs_one_block_and_ticks_off_one_task(only_chromium, page, cli, tasks):
    cli("add", "1h Essay tomorrow")
    cli("add", "Reading monday")
    page.get_by_role("button", name="Worked 1 h on Essay").dblclick(delay=300)
    expect(page.get_by_role("status")).to_contain_text("Logged 1 h")
    page.get_by_role("button", name="Done: Essay").dblclick(delay=300)
    expect(page.get_by_role("status")).to_contain_text("Completed #1")
    assert tasks("done", "spent_hours") == [(True, 1), (False, 0)]


def test_history_undoes_any_turn(page, cli, tasks):
    cli("add", "Essay")
    cli("add", "Reading")
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Undo: Added #1 Essay").click()
    expect(page.get_by_text("undone", exact=True)).to_be_visible()
    assert tasks("title") == ["Reading"]


def test_history_says_why_a_turn_was_not_undone(page, cli):
    cli("add", "Essay")
    cli("done", "Essay")
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Undo: Added #1 Essay").click()
    expect(page.get_by_text("not undone", exact=True)).to_be_visible()
    expect(page.get_by_label("Turns")).to_contain_text("it was changed since, in turn 2")


def test_too_many_hours_are_refused_in_plain_words(page):
    page.get_by_label("Add a task").fill("900h thesis monday"), page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Hours must be a number from 0 to 500")
