"""Who may reach the page, and the command that serves it. These need no browser."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from deskmate import load_settings
from deskmate.tasks.adding import quick_add
from deskmate.web.site import Site
from tests.support import calendar, command, free_port, interruptible, press_ctrl_c, wait_for


@pytest.fixture
def tab(site):
    with requests.Session() as session:
        session.headers.update({"Origin": site.origin, "X-XSRF-Token": site.xsrf})
        yield session


def test_an_address_without_the_secret_only_says_how_to_open_deskmate(site):
    nearly = (site.base[:-1] + "/", site.base + "x/", f"/x{site.base}/", f"/?token={site.token}")
    for path in ("/", "//", "/tasks", "/pulse", "/static/main.js", "/é/", *nearly):
        reply = requests.get(site.origin + path)
        assert reply.status_code == 403, path
        assert reply.text.startswith("To open Deskmate, click its icon"), path


def test_a_change_without_the_secret_is_refused(site, tab, tasks):
    assert tab.post(f"{site.origin}/today/add", {"line": "Essay"}).status_code == 403
    assert tasks() == []


def test_a_screen_may_not_be_framed_or_load_anything_foreign(site, tab):
    policy = tab.get(site.url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": None},
        {"X-XSRF-Token": None},
        {"X-XSRF-Token": "wrong"},
    ],
)
def test_a_change_from_elsewhere_is_refused(site, tab, tasks, headers):
    assert tab.post(f"{site.url}/today/add", {"line": "Essay"}, headers=headers).status_code == 403
    assert tasks() == []


def test_a_form_that_is_sent_again_makes_one_change(site, tab, tasks):
    def send(once):
        return tab.post(f"{site.url}/today/add", {"line": "Essay", "once": once}).json()

    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(send, "aaaa"))
    assert replies == [send("a")] * 4
    assert replies[0]["ok"]
    assert tasks("title") == ["Essay"]
    assert send("b")["ok"]
    assert len(tasks()) == 2


def test_a_second_web_names_the_one_that_runs_and_ctrl_c_ends_it(server, home):
    port = free_port()
    first = interruptible("web", "--no-browser", "--port", str(port))
    try:
        wait_for((home / "web/running.json").exists)
        again = command("web", "--no-browser", "--workspace", ".")
        second = subprocess.run(again, capture_output=True, text=True, check=True, timeout=60)
        assert "keeps its own options" in second.stderr
        address = second.stdout.strip()
        assert re.fullmatch(rf"http://127.0.0.1:{port}/[\w-]{{43}}/", address)
        assert "<h1>" in requests.get(address).text
        press_ctrl_c()
        assert first.communicate(timeout=60)[0].strip() == address
    finally:
        first.kill()
    assert not (home / "web/running.json").exists()


def test_a_change_that_broke_off_on_a_fault_is_not_made_again(site, tab, tasks, monkeypatch):
    def add_and_break(desk, line):
        quick_add(desk, line)
        raise RuntimeError

    monkeypatch.setattr("deskmate.web.screens.today.quick_add", add_and_break)
    replies = [tab.post(f"{site.url}/today/add", {"line": "Essay", "once": "a"}).json() for _ in range(2)]
    assert tasks("title") == ["Essay"]
    assert replies[0] == replies[1]
    assert replies[0]["turn"]
    assert "unexpectedly" in replies[0]["error"]


def test_a_form_that_differs_in_any_way_is_another_change(site, tab, tasks, cli):
    for day in ("28", "29"):
        classes = calendar(f"UID:{day}|SUMMARY:Lecture|DTSTART:202612{day}T150000Z|DTEND:202612{day}T170000Z")
        tab.post(f"{site.url}/setup/timetable/file", {"once": "a"}, files={"file": (f"{day}.ics", classes)})
    for line in ("Quiz", "Lab"):
        tab.post(f"{site.url}/today/add?line={line}", {"once": "a"})
    assert sorted(tasks("title")) == ["Lab", "Quiz"]
    assert len(cli.json("plan")["classes"]) == 2


def test_the_advice_on_a_feeds_address_is_not_taken_for_a_secret(site, tab):
    assert "https:// or webcal://, so" in tab.post(f"{site.url}/setup/feed", {"address": "canvas"}).json()["error"]


def test_a_key_or_a_feed_pasted_into_quick_add_does_not_become_a_title(site, tab, tasks):
    for line in ("AQ." + "k3y" * 10, f"{site.origin}/feeds/user_abc.ics"):
        reply = tab.post(f"{site.url}/today/add", {"line": line})
        assert reply.status_code == 400
        assert "Set-up" in reply.text
        assert line not in reply.text
    assert tasks() == []


def test_a_course_folder_takes_the_place_of_the_current_one(folder, tmp_path, monkeypatch):
    site = Site(load_settings)
    assert list(site.assistant().desk("").folders) == [folder]
    (tmp_path / "Courses").mkdir()
    monkeypatch.setenv("DESKMATE_FOLDERS", str(tmp_path / "Courses"))
    assert [each.name for each in site.assistant().desk("").folders] == ["Courses"]
