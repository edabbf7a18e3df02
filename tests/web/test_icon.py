"""The icon among the applications, and the life of a page that has no terminal."""

import html
import os
import plistlib
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
import requests
from PIL import Image
from playwright.sync_api import expect

from deskmate.storage import read_json
from deskmate.web.life import IDLE_MINUTES, Life
from tests.support import free_port, listens, plant, wait_for

AWKWARD = "Uni 100%u %PATH% 'é' $HOME `id` & ;" + ("" if os.name == "nt" else ' "a" \\n \n=')

# It notes each file that it is asked to open.
BROWSER = "import sys; print(sys.argv[2], file=open(sys.argv[1], 'a'))"


@pytest.fixture(autouse=True)
def applications(tmp_path, monkeypatch):
    folder = tmp_path / "applications"
    monkeypatch.setattr("deskmate.web.shortcut.user_applications_path", lambda: folder)
    return folder


@pytest.fixture(params=["win32"] if os.name == "nt" else ["linux", "darwin"])
def platform(request, monkeypatch):
    monkeypatch.setattr("deskmate.reminders.programs.system", lambda: request.param)
    return request.param


@pytest.fixture
def desktop(platform, applications, tmp_path, server):
    """A desktop that knows nothing of the terminal's home or folder. Its browser only notes what it is to open."""
    if platform == "linux" and not shutil.which("gio"):
        pytest.skip("This test needs GLib's gio")
    opened, script = tmp_path / "opened", tmp_path / "browser.py"
    opened.touch()
    script.write_text(BROWSER)
    browser = " ".join(f'"{Path(word).as_posix()}"' for word in (sys.executable, script, opened))
    session = {name: value for name, value in os.environ.items() if name != "DESKMATE_HOME"}
    session |= {"BROWSER": f"{browser} %s", "TMPDIR": str(tmp_path), "HOME": str(tmp_path)}
    launchers = {
        "linux": ["gio", "launch", applications / "deskmate.desktop"],
        "darwin": [applications / "Deskmate.app/Contents/MacOS/Deskmate"],
        "win32": [sys.executable, "-c", "import os, sys; os.startfile(sys.argv[1])", applications / "Deskmate.lnk"],
    }

    def click():
        """Return the text of the file that the browser is given."""
        before = len(opened.read_text().splitlines())
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(launchers[platform], env=session, cwd=tmp_path, check=True, timeout=60, **quiet)
        wait_for(lambda: len(opened.read_text().splitlines()) > before)
        return Path(url2pathname(opened.read_text().splitlines()[-1].removeprefix("file://"))).read_text("utf-8")

    yield SimpleNamespace(click=click, opened=opened)
    for record in tmp_path.rglob("web/running.json"):
        quit_(read_json(record)["address"])


def quit_(address):
    xsrf = re.search(r'name="xsrf" content="(.*?)"', requests.get(f"{address}history").text)[1]
    return requests.post(f"{address}quit", headers={"Origin": address.rsplit("/", 2)[0], "X-XSRF-Token": xsrf}).json()


def address_in(redirect):
    return re.search(r'href="(.*?)"', redirect)[1]


def test_the_icon_opens_one_page_with_its_home_and_folder_until_it_is_quit(cli, desktop, tmp_path, monkeypatch):
    home, folder = tmp_path / f"home {AWKWARD}", tmp_path / AWKWARD
    folder.mkdir()
    monkeypatch.chdir(folder)
    os.environ["DESKMATE_HOME"] = str(home)
    assert cli("web", "--shortcut").status == 0

    address = address_in(desktop.click())
    assert read_json(home / "web/running.json")["address"] == address
    assert f"Open now: {folder}" in html.unescape(requests.get(f"{address}setup").text)
    assert address_in(desktop.click()) == address
    assert address.split("/")[3] not in desktop.opened.read_text()

    assert quit_(address) == {"ok": True}
    wait_for(lambda: not listens(urlsplit(address).port))
    assert address_in(desktop.click()) != address


def test_a_failure_to_start_is_shown_in_the_browser_as_text(cli, desktop, home):
    cli("web", "--shortcut")
    (home / "tools").mkdir()
    (home / "tools/mine.py").write_text("raise ValueError('<b>oh')")
    shown = desktop.click()
    assert "Deskmate did not start" in shown
    assert "&lt;b&gt;oh" in shown


def test_the_icon_keeps_the_options_and_the_settings_file(cli, desktop, tmp_path):
    notes, port = tmp_path / "Notes", free_port()
    notes.mkdir()
    Path("mine.env").write_text("GEMINI_API_KEY=a-key-that-is-long-enough-1234")
    cli("web", "--shortcut", "--workspace", "../Notes", "--port", port, "--env-file", "mine.env")
    del os.environ["GEMINI_API_KEY"]
    address = address_in(desktop.click())
    setup = requests.get(f"{address}setup").text
    assert urlsplit(address).port == port
    assert f"Open now: {notes}<" in setup
    assert "a key is set" in setup


def test_the_page_opens_though_its_folder_was_renamed(cli, desktop, tmp_path):
    (tmp_path / "Notes").mkdir()
    cli("web", "--shortcut", "--workspace", tmp_path / "Notes")
    (tmp_path / "Notes").rename(tmp_path / "Old notes")
    assert "Folder's path" in requests.get(f"{address_in(desktop.click())}setup").text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no Snaps")
def test_a_browser_that_may_be_a_snap_gets_a_file_that_is_not_hidden(cli, desktop, tmp_path):
    (tmp_path / "snap").mkdir()
    cli("web", "--shortcut")
    address, redirect = address_in(desktop.click()), tmp_path / "open-deskmate.html"
    assert desktop.opened.read_text().strip() == redirect.as_uri()
    assert redirect.stat().st_mode & 0o077 == 0
    quit_(address)
    wait_for(lambda: not redirect.exists())


def test_removing_the_icon_leaves_nothing(cli, platform, applications):
    cli("web", "--shortcut")
    assert "Renewed" in cli("web", "--shortcut").text
    assert "✓ Removed" in cli("web", "--remove-shortcut").text
    assert list(applications.iterdir()) == []
    assert "has no icon" in cli("web", "--remove-shortcut").text


def test_another_program_of_that_name_is_left_alone(cli, platform, applications):
    theirs = {"deskmate.desktop": "x", "Deskmate.lnk": "x", "Deskmate.app/Contents/MacOS/Deskmate": "x"}
    plant(applications, theirs)
    assert "is another program's" in cli("web", "--shortcut").text
    cli("web", "--remove-shortcut")
    assert {name: (applications / name).read_text() for name in theirs} == theirs


def test_a_folder_that_cannot_be_written_is_named(cli, platform, applications):
    applications.touch()
    result = cli("web", "--shortcut")
    assert result.status == 1
    assert f"cannot be saved in {applications}" in result.text


def test_a_setting_of_the_shell_is_named_and_not_stored(cli, platform, applications):
    os.environ["GEMINI_API_KEY"] = "only-in-the-shell-0123456789"
    assert "Set GEMINI_API_KEY in" in cli("web", "--shortcut").text
    stored = b"".join(path.read_bytes() for path in applications.rglob("*") if path.is_file())
    assert b"only-in-the-shell" not in stored.replace(b"\0", b"")


@pytest.mark.skipif(os.name == "nt", reason="It is for macOS")
def test_a_macs_bundle_names_its_own_files(cli, applications, monkeypatch):
    monkeypatch.setattr("deskmate.reminders.programs.system", lambda: "darwin")
    cli("web", "--shortcut")
    contents = applications / "Deskmate.app/Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    assert os.access(contents / "MacOS" / about["CFBundleExecutable"], os.X_OK)
    with Image.open(contents / "Resources" / about["CFBundleIconFile"]) as picture:
        assert picture.format == "ICNS"


def wait(life, minutes, *, is_working=False):
    for _ in range(minutes):
        life.pass_a_minute(is_working=is_working)
    return life.over.is_set()


def test_a_turn_that_runs_holds_off_the_end():
    life = Life()
    assert not wait(life, 2 * IDLE_MINUTES, is_working=True)
    assert not wait(life, IDLE_MINUTES - 1)
    assert wait(life, 1)


@pytest.mark.parametrize("has_the_secret", [True, False])
def test_only_a_request_with_the_secret_counts_as_use(site, has_the_secret):
    wait(site.life, IDLE_MINUTES - 1)
    requests.get(f"{site.url if has_the_secret else site.origin}/pulse")
    assert wait(site.life, 1) is not has_the_secret


def test_a_hidden_tab_counts_as_use_only_while_it_holds_typed_text(page, site):
    page.clock.install()
    page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    page.goto("./ask")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.clock.run_for(60_000)
    page.get_by_label("Your request").fill("Half a thought")
    page.goto("./history")
    with page.expect_response("**/pulse"):
        page.clock.run_for(60_000)
    assert asked.count(f"{site.url}/pulse") == 1


def test_a_page_with_no_terminal_and_no_browser_ends_and_says_why(cli, server, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda _: False)
    with ThreadPoolExecutor() as thread:  # Playwright may have an event loop in this one.
        assert "No browser could be opened" in thread.submit(cli, "web", "--from-icon").result().text


def test_set_up_adds_and_removes_the_icon(page, applications):
    page.goto("./setup")
    page.get_by_role("button", name="Add the icon").click()
    expect(page.get_by_role("status")).to_contain_text("✓ Added Deskmate's icon")
    assert len(list(applications.iterdir())) == 1
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove the icon").click()
    expect(page.get_by_role("button", name="Add the icon")).to_be_visible()
    assert list(applications.iterdir()) == []


def test_quit_waits_for_a_request_that_runs(page, site, model):
    gate = threading.Event()
    model.will(lambda: gate.wait(60) and "Hello.")
    page.goto("./ask")
    page.get_by_label("Your request").fill("Hello")
    page.keyboard.press("Enter")
    wait_for(site.is_working)
    page.get_by_role("button", name="Quit").click()
    expect(page.get_by_role("status").get_by_role("link", name="Go to Ask")).to_be_visible()
    assert not site.life.over.is_set()
    gate.set()
    wait_for(lambda: not site.is_working())
    page.get_by_role("button", name="Quit").click()
    wait_for(site.life.over.is_set)


def test_a_tab_whose_server_has_gone_says_how_to_open_it_and_keeps_its_text(page):
    page.goto("./ask")
    page.get_by_label("Your request").fill("Half a thought")
    page.route("**/*", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("click its icon")
    expect(page.get_by_label("Your request")).to_have_value("Half a thought")
    page.unroute("**/*")
    expect(page.get_by_role("alert")).to_have_count(0)
