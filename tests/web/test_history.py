"""The screen History."""

from playwright.sync_api import expect

from deskmate.web.screens import history


def test_a_row_is_called_by_what_happened(page, cli):
    cli("add", "Essay")
    cli("done", 1)
    page.goto("./history")
    expect(page.locator(".turns .title").first).to_contain_text("#1 Essay")
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_text("undone", exact=True)).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("done 1")


def test_a_refusal_links_to_the_row_in_its_way_however_old_that_is(page, cli, monkeypatch):
    monkeypatch.setattr(history, "LATEST", 1)
    cli("add", "Essay")
    cli("edit", 1, "--title", "Long essay")
    cli("add", "Quiz")
    cli("undo", 1, "--yes")
    page.goto("./history?turn=1")
    page.get_by_role("link", name="Show turn 2, to undo it first").click()
    expect(page.locator("li[aria-current]")).to_contain_text("Turn 2")


def test_all_of_an_imports_report_is_kept(page):
    rows = "".join(f"Sheet {number},2027-03-{number:02}\n" for number in range(1, 31))
    page.goto("./setup")
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": f"title,due\n{rows}".encode()}
    page.get_by_label("Or drop a list of deadlines").set_input_files(file)
    page.locator("[id^=none-]").first.click()
    expect(page.locator("[id^=row-]:checked")).to_have_count(0)
    page.locator("[id^=row-]").first.check()
    page.locator("#confirm").click()
    expect(page.get_by_role("status")).to_contain_text("Sheet 30: you left it out")
    page.goto("./history?turn=1")
    expect(page.locator(".turns .title")).to_have_text("list.csv: 1 added, 0 updated, 0 unchanged, 29 skipped.")
    expect(page.get_by_text("Sheet 30: you left it out")).to_be_visible()


def test_every_receipt_of_a_large_turn_can_be_read(page, load):
    load("list.csv", "title,due\n" + "".join(f"Sheet {number},2027-03-01\n" for number in range(1, 131)))
    page.goto("./history")
    page.locator(".turns summary").click()
    page.get_by_role("link", name="Show all of it").click()
    expect(page.get_by_text("Added #130 Sheet 130")).to_be_visible()
