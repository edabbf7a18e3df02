"""Backups on the page, and the button that a lost database gets."""

from datetime import timedelta

from playwright.sync_api import expect

from deskmate import copies
from tests.support import NOW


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


def test_a_backup_that_is_dropped_on_the_deadlines_is_restored_too(page, cli, folder):
    cli("backup", "all.zip"), page.goto("./setup")
    page.get_by_label("Or drop a list of deadlines").set_input_files(folder / "all.zip")
    expect(page.get_by_role("dialog")).to_contain_text("Restore the copy")


def test_an_earlier_copy_is_chosen_and_the_restore_is_taken_back(page, cli, home):
    cli("busy", "away Sunday"), copies.keep(home, NOW - timedelta(days=2))
    cli("busy", "away Monday"), copies.keep(home, NOW)
    page.goto("./setup")
    page.get_by_label("Go back to a copy").select_option(label="Wed 23 Dec 2026 10:00")
    page.get_by_role("button", name="Restore it").click(), page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("status")).to_contain_text("1 busy time")
    page.get_by_role("button", name="Take the restore back").click(), page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("status")).to_contain_text("2 busy times")


def test_a_lost_database_is_restored_from_where_it_is_said(page, cli, home):
    cli("busy", "away Sunday")
    (home / "deskmate.db").unlink()
    expect(page.locator(".verdict.bad")).to_contain_text("is missing")
    expect(page.locator("main")).not_to_contain_text("deskmate restore")
    page.get_by_role("button", name="Restore the newest copy").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("main")).to_contain_text("Nothing to plan yet")


def test_what_was_damaged_is_not_offered_back(page, cli, home):
    cli("busy", "away Sunday")
    (home / "deskmate.db").write_bytes(b"damaged" * 1000)
    assert "deskmate restore" not in cli("restore", "--yes").text
    page.goto("./setup")
    expect(page.get_by_label("Go back to a copy")).not_to_contain_text("before a restore")


def test_so_is_one_from_a_backup_s_file(page, cli, home, folder):
    cli("busy", "away Sunday"), cli("backup", "all.zip")
    (home / "deskmate.db").unlink()
    page.goto("./")
    page.get_by_label("Or drop a backup").set_input_files(folder / "all.zip")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_role("status")).to_contain_text("Restored the copy")
    assert len(cli.json("busy")) == 1
