"""`reminders on`, `off` and `test`, and what `doctor` makes of them."""

import os
import plistlib
import re
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest

from deskmate import load_settings
from deskmate.reminders.channels import qr_code
from deskmate.reminders.scheduler.job import ScheduledJob
from deskmate.reminders.switch import last_run
from tests.phone import TOKEN, TOPIC
from tests.support import NOW, PASSWORD, free_port
from tests.system import system as system


@pytest.fixture
def linux(system, server):
    system.has("systemctl", "notify-send")
    return system


def about_reminders(cli):
    return "\n".join(line for line in cli("doctor").text.splitlines() if re.search("(Reminders|Phone): ", line))


def waiting(ntfy, topic):
    return ntfy.request("GET", f"{topic.removeprefix(ntfy.root)}/json?poll=1&sched=1").text


def test_on_test_and_off(linux, cli, home):
    assert "✓ Reminders: off" in about_reminders(cli)
    assert cli("reminders", "test").status == 1
    assert "Would install the systemd user timer" in cli("reminders", "on", "--dry-run").out
    assert linux.files() == []
    assert not (home / ".env").exists()

    for _ in range(2):
        on = cli("reminders", "on")
        assert on.status == 0
        assert "The phone is off" in on.out
    service, timer = linux.files()
    assert str(timer) in on.out
    assert PASSWORD not in service.read_text() + str(linux.calls("systemctl"))
    state = cli.json("reminders")
    assert (state["on"], state["desktop"], state["phone"], state["problems"]) == (True, True, "", [])
    assert cli("reminders", "test").status == 0
    assert "This is a test" in linux.calls("notify-send")[-1][-1]

    assert "Would remove" in cli("reminders", "off", "--dry-run").out
    assert linux.jobs()
    off = cli("reminders", "off")
    assert off.status == 0
    assert f"Removed the systemd user timer {timer}" in off.out
    assert linux.files() == linux.jobs() == []
    assert ScheduledJob.load(home) is None
    assert not cli.json("reminders")["on"]
    assert "off already" in cli("reminders", "off").out


@pytest.mark.parametrize(
    ("programs", "said"),
    [
        (["notify-send"], "need a systemd user session or cron"),
        (["systemctl"], "need notify-send"),
        (["systemctl", "notify-send"], "systemctl failed: Access denied"),
    ],
)
def test_a_failed_on_says_why_and_leaves_nothing(system, cli, home, programs, said):
    system.has(*programs)
    system.refuses("enable")
    on = cli("reminders", "on")
    assert on.status == 1
    assert "Nothing was installed" in on.text
    assert said in on.text
    assert "✓" not in on.text
    assert system.files() == []
    assert ScheduledJob.load(home) is None
    assert not (home / ".env").exists()


def test_the_job_runs_in_an_empty_environment_with_the_same_settings(system, server, cli, tmp_path):
    system.has("launchctl", "osascript", platform="darwin")
    home = tmp_path / """Zoë's "desk" 100% $HOME"""
    (tmp_path / "more.env").write_text(f"API_USERNAME={os.environ.pop('API_USERNAME')}\n")
    os.environ.update(DESKMATE_HOME=str(home), TZ="Asia/Tokyo", GEMINI_API_KEY="not-for-the-job")
    assert cli("reminders", "on", "--env-file", tmp_path / "more.env").status == 0
    assert set(ScheduledJob.load(home).from_the_shell) >= {"API_BASE_URL", "API_PASSWORD", "TZ"}
    assert not {"API_USERNAME", "GEMINI_API_KEY"} & set(ScheduledJob.load(home).from_the_shell)

    command = plistlib.loads(system.files()[0].read_bytes())["ProgramArguments"]
    ended = subprocess.run(command, env={"HOME": str(system.user)}, cwd="/")
    assert ended.returncode == 0, (home / "sync" / "last_run.log").read_text()
    assert last_run(load_settings(), scheduled=True).utcoffset() == timedelta(hours=9)
    assert not (home / "tasks.db").exists()


def test_doctor_sees_each_way_in_which_the_job_stops(linux, cli, home, monkeypatch):
    cli("reminders", "on")
    assert re.search("✓ Reminders: .* has not run yet", about_reminders(cli))
    monkeypatch.setattr("deskmate.settings.Settings.now", lambda _: NOW + timedelta(minutes=20))
    assert "✗ Reminders: The job has not run since" in about_reminders(cli)
    cli("sync", "--scheduled")
    assert re.search("✓ Reminders: .* last ran on Fri 25 Dec at 10:20", about_reminders(cli))
    job = ScheduledJob.load(home)
    replace(job, from_the_shell=job.from_the_shell | {"API_PASSWORD": "old"}).save()
    assert "other settings than are in use here. Check API_PASSWORD" in about_reminders(cli)
    replace(job, python="/gone/python").save()
    assert "needs /gone/python, which is gone" in about_reminders(cli)
    linux.jobs()[0].unlink()
    assert "systemd no longer has the job" in about_reminders(cli)
    assert cli("reminders", "on").status == 0
    assert "✓ Reminders" in about_reminders(cli)


def test_a_phone_on_a_server_with_a_token(ntfy, linux, cli, home):
    del os.environ["NTFY_URL"]
    ntfy.ask_for_a_token()
    cli("add", "Essay due in 2 days")
    refused = cli("reminders", "on", "--server", ntfy.root)
    assert refused.status == 1
    assert "NTFY_TOKEN" in refused.text
    assert linux.files() == []

    os.environ["NTFY_TOKEN"] = TOKEN
    on = cli("reminders", "on", "--server", ntfy.root)
    topic = load_settings().get("NTFY_URL")
    assert on.status == 0
    assert re.fullmatch(rf"{ntfy.root}/deskmate-\w{{24}}", topic)
    assert on.out.index(f"will pass through {ntfy.root}") < on.out.index("Installed")
    assert f"Topic:  {topic.rpartition('/')[2]}" in on.out
    assert "Essay" in waiting(ntfy, topic)
    drawn = [line for line in on.out.splitlines() if {"█", "▀"} & set(line)]
    assert [[mark in "▀█" for mark in line] for line in drawn] == qr_code(topic)[4:-4:2]

    sent = ntfy.counted()
    assert f"✓ Phone: {ntfy.root} answers" in about_reminders(cli)
    assert ntfy.counted() == sent
    assert cli.json("reminders", "on", "--phone")["phone"] == topic
    assert topic not in cli("reminders").text
    assert "set up already" in cli("reminders", "on", "--server", f"127.0.0.1:{free_port()}").text
    assert cli("reminders", "off").status == 0
    assert "Essay" not in waiting(ntfy, topic)
    assert "NTFY_URL" not in (home / ".env").read_text()


def test_a_topic_from_the_shell_is_kept_and_off_says_that_it_stays(ntfy, linux, cli):
    cli("add", "Essay due in 2 days")
    on = cli("reminders", "on")
    assert on.status == 0
    assert TOPIC not in on.text
    assert ntfy.waiting()
    off = cli("reminders", "off")
    assert off.status == 1
    assert "Take NTFY_URL out of your shell's environment" in off.text
    assert ntfy.waiting() == linux.files() == []

    cli("reminders", "on")
    del os.environ["NTFY_URL"]  # As in another terminal.
    assert ntfy.waiting()
    assert cli("reminders", "off").status == 0
    assert ntfy.waiting() == []


def test_off_with_no_network_says_what_may_still_arrive(ntfy, linux, cli):
    del os.environ["NTFY_URL"]
    cli("add", "Essay due in 2 days")
    cli("reminders", "on", "--server", ntfy.root)
    ntfy.stop()
    assert "✗ Phone: The ntfy server is not answering" in about_reminders(cli)
    off = cli("reminders", "off")
    assert off.status == 1
    assert "may still arrive" in off.text
    assert linux.files() == []
    assert not cli.json("reminders")["on"]


def test_a_test_on_macos_says_how_to_get_script_editor_into_the_settings(system, cli):
    system.has("osascript", platform="darwin")
    os.environ["DESKMATE_DESKTOP_NOTICES"] = "on"
    assert "If it is not listed there, open Script Editor" in " ".join(cli("reminders", "test").text.split())
