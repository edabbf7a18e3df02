"""Where sync, the switch, the rules and the delivery meet."""

import json
import os
import subprocess
import sys
from zoneinfo import ZoneInfo

import pytest

from deskmate import load_settings
from deskmate.agent.assistant import Assistant
from deskmate.desk.database import Database
from deskmate.reminders.asking import add_rule
from deskmate.sync import sync
from tests.phone import TOKEN, TOPIC
from tests.reminding import elsewhere, new
from tests.support import ROOT, tree
from tests.system import system as system

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def linux(system):
    system.has("systemctl", "notify-send")
    return system


@pytest.fixture
def saved_topic(ntfy, home):
    load_settings().save("NTFY_URL", os.environ.pop("NTFY_URL"))
    return ntfy


@pytest.mark.parametrize("work", [sync, lambda desk: desk.report("done", ["A change"])])
def test_what_began_before_off_schedules_nothing_after_it(saved_topic, linux, cli, work):
    cli("add", "Essay", "--due", "2026-12-27")
    cli("reminders", "on")
    running = Assistant(load_settings())
    assert saved_topic.waiting("Essay")
    assert cli("reminders", "off").status == 0
    assert running.run("sync", work).ok
    assert saved_topic.messages() == []


def test_a_topic_that_off_could_not_remove_goes_on_working(ntfy, linux, cli):
    assert "still turned on elsewhere" in cli("reminders", "off").text
    cli("add", "Essay", "--due", "2026-12-27")
    assert ntfy.waiting("Essay")


def test_turning_them_on_again_is_a_first_run(linux, cli, clock):
    cli("reminders", "on")
    cli("add", "Essay", "--due", "2027-02-01")
    cli("reminders", "off")
    elsewhere(new("Quiz", "2027-02-02"))
    clock(2027, 1, 10, 10)
    assert cli("reminders", "on").status == 0
    assert linux.calls("notify-send") == []
    elsewhere(new("Lab", "2027-02-03"))
    cli("sync")
    assert [call[-2] for call in linux.calls("notify-send")] == ["New: Lab"]


def test_the_systems_programs_get_no_secret(saved_topic, linux, cli):
    load_settings().save("NTFY_TOKEN", TOKEN)
    cli("reminders", "on")
    variables = json.loads((linux.programs / "variables").read_text())
    assert "PATH" in variables
    assert "API_PASSWORD" not in variables
    assert TOPIC not in str(variables)
    assert TOKEN not in str(variables)


def test_a_named_time_that_no_sync_saw_coming_is_still_kept(cli, clock, shown):
    cli("sync")
    add_rule(Assistant(load_settings()).desk("a script"), "remind me today at 10:03 to call mum")
    clock(2026, 12, 25, 10, 5)
    cli("sync", "--scheduled"), cli("sync")
    assert [notice.lower() for notice in shown] == ["reminder\ncall mum"]


def test_doctor_sees_a_job_that_runs_and_cannot_deliver(linux, cli, clock):
    cli("reminders", "on")
    cli("remind", "today at 10:03 to call mum")
    clock(2026, 12, 25, 10, 5)
    linux.refuses("--app-name=Deskmate")
    assert cli("sync", "--scheduled").status == 1
    assert "did not take the notice" in cli.json("reminders")["problems"][0]
    linux.refuses("nothing")
    assert cli("sync", "--scheduled").status == 0
    assert cli.json("reminders")["problems"] == []


def test_a_dry_run_leaves_the_home_as_it_is(ntfy, cli, home, folder):
    cli("add", "Essay", "--due", "2026-12-27", "--hours", "2")
    cli("export", folder / "term.ics", "--keep-current")
    for key in Database(home).keys("plan"):
        Database(home).put("plan", key, None)
    before = tree(home), ntfy.counted()
    assert cli("sync", "--dry-run").status == 0
    assert (tree(home), ntfy.counted()) == before


def test_a_flight_is_no_news_and_repeats_no_reminder(cli, clock, shown):
    cli("add", "Essay", "--due", "2026-12-26 17:00")
    clock(2026, 12, 25, 18, 1)
    cli("sync")
    clock(2026, 12, 25, 18, 1, zone=ZoneInfo("Europe/London"))
    cli("sync")
    assert [notice.splitlines()[0] for notice in shown] == ["Essay"]


def test_the_next_of_a_repeat_and_an_undone_deletion_are_no_news(cli, shown):
    cli("add", "Quiz every Monday")
    cli("done", "1")
    assert cli("delete", "2", "--yes").status == 0
    cli("undo", "--yes")
    cli("sync")
    assert shown == []


def test_the_job_runs_with_no_standard_streams_as_under_pythonw(linux, cli, home):
    cli("reminders", "on")
    start = "import runpy, sys; sys.stdin = sys.stdout = sys.stderr = None; "
    start += "runpy.run_module('deskmate.cli.scheduled', None, '__main__')"
    ended = subprocess.run([sys.executable, "-c", start, home], cwd=ROOT)
    log = (home / "sync" / "last_run.log").read_text()
    assert ended.returncode == 0, log
    assert "No feed is saved" in log
