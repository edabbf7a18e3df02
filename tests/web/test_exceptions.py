"""One time of a repeat in the task's editor, and days left out of busy time on Week."""

from playwright.sync_api import expect


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def test_a_repeat_is_skipped_changed_for_every_time_or_one_and_deleted(page, cli, tasks):
    cli("add", "2h Quiz every Tuesday")
    page.goto("./tasks?open=1")
    editor, status = page.locator("#editor"), page.get_by_role("status")
    press(editor, "Skip")
    expect(editor.get_by_label("Deadline")).to_have_value("5 Jan 2027")
    editor.get_by_label("Days to skip").fill("15 to 19 Feb")
    press(editor, "Skip")
    expect(page.locator(".task-facts")).to_contain_text("except Mon 15 Feb 2027")
    editor.get_by_label("Estimate").fill("3")
    editor.get_by_label("Save for").select_option("every")
    press(editor, "Save")
    expect(page.locator(".task-facts")).to_contain_text("3 h")
    editor.get_by_label("Estimate").fill("5")
    press(editor, "Save")
    expect(status).to_contain_text("Updated this time only")
    assert tasks("hours", "due") == [(5, "2027-01-05"), (3, "2027-01-12")]
    page.goto("./tasks?open=2")
    press(editor, "Delete the series")
    expect(page.locator("#approval")).to_contain_text("1 whole series")


def test_days_are_left_out_of_a_shift_and_brought_back(page, cli):
    cli("busy", "work every Tuesday 5 to 9pm")
    page.goto("./week")
    page.get_by_role("combobox", name="Leave out").fill("Work")
    page.get_by_label("On these days").fill("next Tuesday")
    press(page, "Leave out")
    expect(page.get_by_role("status")).to_contain_text("by leaving out 1 time of Work")
    assert cli.json("plan")["classes"] == []
    page.get_by_role("button", name="Remove Left out of #1 Work").click()
    expect(page.get_by_role("status")).to_contain_text("Restored the days that were left out of #1 Work")
    assert len(cli.json("plan")["classes"]) == 1
