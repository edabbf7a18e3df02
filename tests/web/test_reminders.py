"""The screen Reminders."""

import os

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from deskmate import load_settings
from tests.support import free_port
from tests.system import system as system


def test_rules_and_times_change_what_is_coming(page, cli):
    cli("add", "Essay due in 2 days")
    page.goto("./reminders")
    expect(page.locator(".verdict")).to_contain_text("Reminders are off")
    page.get_by_label("Remind me").fill("tomorrow at 9 to call <b>mum</b>")
    page.get_by_role("button", name="Add").click()
    expect(page.locator(".coming")).to_contain_text("call <b>mum</b>")
    page.get_by_label("Evening before").fill("7:15pm")
    page.get_by_label("Quiet hours").fill("22:00 to 7:00")
    page.get_by_role("button", name="Save times").click()
    expect(page.locator(".coming")).to_contain_text("19:15")
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".coming")).not_to_contain_text("mum")


def test_a_topic_with_no_job_is_offered_the_job(page, ntfy, system):
    system.has("systemctl", "notify-send")
    page.goto("./reminders")
    page.get_by_role("button", name="Install the job").click()
    expect(page.locator(".verdict")).to_contain_text("Reminders are on")


def test_turn_on_pair_a_phone_test_and_turn_off(page, ntfy, system):
    del os.environ["NTFY_URL"]
    system.has("systemctl", "notify-send")
    page.goto("./reminders")
    page.get_by_role("button", name="Turn on").click()
    expect(page.locator(".verdict")).to_contain_text("Reminders are on")
    page.get_by_text("Use my own server").click()
    page.get_by_label("Server's address").fill(ntfy.root)
    page.get_by_role("button", name="Set up my phone").click()
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    name = load_settings().get("NTFY_URL").rpartition("/")[2]
    expect(page.locator(".pairing code")).to_have_text(name)
    assert Axe().run(page).response["violations"] == []

    page.get_by_role("link", name="Hide the code").click()
    page.wait_for_url("./reminders")  # And for its script, without which a form is refused.
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator("#toasts")).to_contain_text("test reminder")
    assert name not in page.content()
    assert "This is a test" in ntfy.request("GET", f"/{name}/json?poll=1").text
    page.get_by_role("button", name="Turn off").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.locator(".verdict")).to_contain_text("Reminders are off")
    assert system.files() == system.jobs() == []


def pair(page, ntfy, system):
    del os.environ["NTFY_URL"]
    system.has("systemctl", "notify-send")
    page.goto("./reminders")
    page.get_by_text("Use my own server").click()
    page.get_by_label("Server's address").fill(ntfy.root)
    expect(page.locator("#privacy")).to_contain_text(f"pass through {ntfy.root}.")
    page.evaluate("import('./static/screen.js').then(({ refresh }) => refresh())")
    expect(page.locator("#privacy")).to_contain_text(f"pass through {ntfy.root}.")
    page.get_by_role("button", name="Set up my phone").click()
    expect(page.locator(".pairing")).to_be_visible()


def test_the_code_outlasts_a_change_and_not_a_reload(page, ntfy, system, cli):
    pair(page, ntfy, system)
    cli("remind", "tomorrow at 9 to call mum")
    expect(page.locator(".coming")).to_contain_text("mum")
    expect(page.locator(".pairing")).to_be_visible()
    page.reload()
    expect(page.locator(".pairing")).to_have_count(0)


def test_the_phone_is_turned_off_alone(page, ntfy, system, cli):
    cli("add", "Essay due in 2 days")
    pair(page, ntfy, system)
    page.get_by_role("button", name="Stop using the phone").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.locator("#toasts")).to_contain_text("Withdrew")
    expect(page.locator(".chip")).to_have_text(["On", "Off"])
    expect(page.locator(".verdict")).to_contain_text("Reminders are on")


def test_the_banner_follows_a_failure_and_a_recovery(page, ntfy, system, cli, monkeypatch):
    pair(page, ntfy, system)
    closed = free_port()
    with monkeypatch.context() as outage:
        outage.setattr("deskmate.reminders.ntfy._split", lambda _: (f"http://127.0.0.1:{closed}", "topic"))
        cli("add", "Essay due in 2 days")
        expect(page.locator(".verdict")).to_contain_text("not answering")
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator(".verdict")).to_contain_text("Reminders are on")
