"""Backups on the page, and the button that a lost database gets."""

from playwright.sync_api import expect


def test_a_backup_is_saved_and_restored(page, cli):
    cli("busy", "away Sunday")
    page.goto("./setup")
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save a backup").click()
    cli("busy", "--remove", 1)
    page.get_by_label("Or drop a backup").set_input_files(saving.value.path())
    expect(page.get_by_role("dialog")).to_contain_text("1 busy time")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("status")).to_contain_text("Restored the copy")
    assert len(cli.json("busy")) == 1


def test_a_file_that_is_chosen_while_the_screen_is_drawn_again_is_sent(page, cli, folder):
    cli("backup", "all.zip"), page.goto("./setup")
    with page.expect_file_chooser() as choosing:
        page.get_by_text("Or drop a backup").click()
    cli("add", "Essay")
    expect(page.get_by_text("Done: 1 task")).to_be_visible()
    choosing.value.set_files(folder / "all.zip")
    expect(page.get_by_role("dialog")).to_contain_text("Restore the copy")


def test_a_lost_database_is_restored_from_where_it_is_said(page, cli, home):
    cli("busy", "away Sunday")
    (home / "deskmate.db").unlink()
    expect(page.locator(".verdict.bad")).to_contain_text("is missing")
    expect(page.locator("main")).not_to_contain_text("deskmate restore")
    page.get_by_role("button", name="Restore the newest copy").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("main")).to_contain_text("Nothing to plan yet")


def test_so_is_one_from_a_backup_s_file(page, cli, home, folder):
    cli("busy", "away Sunday"), cli("backup", "all.zip")
    (home / "deskmate.db").unlink()
    page.goto("./")
    page.get_by_label("Or drop a backup").set_input_files(folder / "all.zip")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("status")).to_contain_text("Restored the copy")
    assert len(cli.json("busy")) == 1
