"""Files on the page: attaching them, allowing a folder, and opening what an answer or a search names."""

import os
import stat
import sys
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from deskmate.web.file_links import FileLinks
from deskmate.web.markdown import to_html
from tests.scripted import call
from tests.support import pdf, plant, wait_for

HAND_OVER = """([kind, name]) => {
  const data = new DataTransfer();
  data.items.add(new File([`came by ${kind}`], name));
  const event = new Event(kind, { bubbles: true, cancelable: true });
  document.getElementById("request").dispatchEvent(Object.assign(event, { clipboardData: data, dataTransfer: data }));
}"""


def say(page, request):
    page.get_by_label("Your request").fill(request)
    page.keyboard.press("Enter")


@pytest.fixture
def send(site):
    """Send a request with files, and wait until it is answered."""

    def post(files):
        headers = {"Origin": site.origin, "X-XSRF-Token": site.xsrf}
        fields = {"request": "help", "once": os.urandom(4).hex()}
        reply = requests.post(f"{site.url}/ask/send", fields, files=[("file", each) for each in files], headers=headers)
        wait_for(lambda: not site.chat.is_running)
        return reply

    return post


@pytest.fixture
def fetch(site):
    return lambda path: requests.get(f"{site.url}/files/open", {"path": path})


def test_files_come_by_button_drop_and_paste_and_a_removed_one_is_not_sent(page, model, home):
    model.will("I read chosen.txt.", "Welcome.")
    page.goto("./ask")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach files").click()
    chooser.value.set_files({"name": "chosen.txt", "mimeType": "text/plain", "buffer": b"came by button"})
    for way in (["drop", "dropped.txt"], ["paste", "pasted.txt"], ["drop", "<b>wrong.txt"]):
        page.evaluate(HAND_OVER, way)
    page.get_by_role("button", name="Remove: <b>wrong.txt").click()
    chips = page.get_by_role("list", name="Attached files", include_hidden=True).locator("span")
    expect(chips).to_have_text(["chosen.txt", "dropped.txt", "pasted.txt"])
    say(page, "help me")
    expect(page.locator(".answer[data-say]").get_by_role("link", name="chosen.txt")).to_be_visible()
    expect(chips).to_have_count(0)
    assert [way for way in ("button", "drop", "paste") if f"came by {way}" not in model.saw] == []
    assert {path.name for path in home.glob("attachments/*/*")} == {"chosen.txt", "dropped.txt", "pasted.txt"}


def test_too_much_is_refused_before_it_is_sent(page):
    page.goto("./ask")
    page.locator("#files").set_input_files({"name": "a.pdf", "mimeType": "text/plain", "buffer": bytes(25 * 1024**2)})
    expect(page.get_by_role("status")).to_contain_text("24 MB in all")
    expect(page.locator("#chips li")).to_have_count(0)


@pytest.mark.parametrize("file", [(".env", "A=1"), ("a.csv", "url,username,password\nx,y,z"), ("id_rsa", "x")])
def test_an_upload_that_is_withheld_is_not_stored(send, model, home, file):
    assert send([file]).status_code == 400
    assert not (home / "attachments").exists()


def test_uploads_are_private_and_the_oldest_make_room(send, model, home, monkeypatch):
    monkeypatch.setattr("deskmate.files.uploads.KEPT_BYTES", 250)
    model.will("Fine.", "Fine.", call("read_file", path="0.txt"), "Gone.")
    for number in range(3):
        send([(f"../{number}.txt", "x" * 100)])
    kept = sorted(home.glob("attachments/*/*"), key=lambda path: path.name)
    assert [path.name for path in kept] == ["1.txt", "2.txt"]
    assert "must be attached again" in model.told[-1]
    if sys.platform != "win32":
        assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600}


def test_a_new_version_of_an_uploaded_list_updates_its_tasks(send, model, tasks):
    for name, day in (("list.csv", "2027-01-10"), ("list (2).csv", "2027-01-12")):
        model.will(call("import_tasks", path=name), "Done.")
        send([("list.csv", f"title,due\nEssay,{day}\nQuiz,2027-02-01\nLab,2027-02-02\n")])
    assert tasks("due") == ["2027-01-12", "2027-02-01", "2027-02-02"]


def test_a_folder_is_allowed_for_good_and_removed_in_set_up(page, model, tmp_path, fetch):
    stick = tmp_path.resolve() / "Stick"
    plant(stick, {"a1.txt": "Sheet 1"})
    model.will(call("list_files", path=str(stick)), "It has a1.txt.")
    page.goto("./ask")
    say(page, f"what is in {stick}?")
    page.get_by_role("button", name="Always").click()
    expect(page.locator("#talk")).to_contain_text("Stick as always allowed")
    expect(page.get_by_role("link", name="a1.txt")).to_be_visible()
    assert fetch("Stick/a1.txt").text == "Sheet 1"
    page.goto("./setup")
    page.get_by_role("button", name=f"Remove: Always allowed: {stick}").click()
    expect(page.get_by_role("status")).to_contain_text("from what is always allowed")
    assert fetch(stick / "a1.txt").status_code == 400


def test_a_search_hit_opens_a_pdf_at_its_page_away_from_the_secret(page, site, folder):
    plant(folder, {"Bio & Co/week #1.pdf": pdf("Welcome", "Late work loses a tenth")})
    page.goto("./ask")
    page.get_by_label("Words to search for").fill("late work")
    page.keyboard.press("Enter")
    link = page.get_by_role("link", name="Bio & Co/week #1.pdf")
    assert link.get_attribute("href").endswith("#page=2")
    with page.context.expect_event("response", lambda response: "/shown/" in response.url) as shown:
        link.click()
    assert shown.value.headers["content-type"] == "application/pdf"
    assert site.token not in shown.value.url
    assert "referer" not in shown.value.request.all_headers()


def test_a_file_s_own_address_gives_nothing_else(site, folder, fetch):
    plant(folder, {"a.pdf": pdf("A"), "b.pdf": pdf("B")})
    address = fetch("a.pdf").url
    start = address.rpartition("/")[0]
    others = [f"{address}/", f"{start}/b.pdf", f"{start}/ask", f"{site.origin}/files/open?path=b.pdf"]
    assert [requests.get(other, allow_redirects=False).status_code for other in others] == [403] * 4
    assert requests.post(address).status_code == 403
    assert requests.get(site.url + urlsplit(address).path).status_code == 400


@pytest.mark.parametrize("name", ["page.html", "figure.svg", "notes.ipynb", "essay.docx", "talk.mp4"])
def test_what_a_browser_could_run_or_cannot_show_is_a_download(folder, fetch, name):
    plant(folder, {name: "<script>alert(1)</script>" + "\0" * name.endswith(".mp4")})
    headers = fetch(name).headers
    assert headers["Content-Disposition"] == f'attachment; filename="{name}"'
    assert headers["Content-Type"] == "application/octet-stream"
    assert "sandbox" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(("name", "kind"), [("a.xml", "text/plain"), ("a", "text/plain"), ("a.png", "image/png")])
def test_markup_under_another_name_is_never_taken_for_a_page(folder, fetch, name, kind):
    plant(folder, {name: "<html><script>alert(1)</script>"})
    headers = fetch(name).headers
    assert headers["Content-Type"].partition(";")[0] == kind
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("path", ["../out.txt", ".env", "key.txt", "logins.csv", "none.txt", "", "a\0b"])
def test_only_what_the_tools_may_read_is_served(folder, fetch, path):
    plant(folder, {"../out.txt": "treasure", ".env": "treasure", "key.txt": "-----BEGIN PRIVATE KEY-----\ntreasure"})
    plant(folder, {"logins.csv": "url,username,password\nx,y,treasure"})
    assert fetch(path).status_code == 400


@pytest.mark.parametrize(
    ("answer", "links"),
    [
        ("See Bio/week 1.pdf, page 3.", ["Bio%2Fweek+1.pdf#page=3"]),
        ("On page 4 of `week 1.pdf` and in **notes.md** (p. 2).", ["Bio%2Fweek+1.pdf#page=4", "notes.md"]),
        ("[The slides](notes.md) and Q&A.txt", ["notes.md", "Q%26A.txt"]),
        ("Not gone.pdf, old-notes.md, notes.md.bak, server.pem, ../out.txt or twice.txt", []),
        ("```\nnotes.md\n```\n[notes.md](https://a.test/notes.md)", []),
    ],
)
def test_an_answer_links_the_files_that_exist(site, folder, answer, links):
    names = ("Bio/week 1.pdf", "notes.md", "Q&A.txt", "server.pem", "../out.txt", "a/twice.txt", "b/twice.txt")
    plant(folder, dict.fromkeys(names, "x"))
    html = FileLinks(site).add_to(to_html(answer))
    assert [piece.partition('"')[0] for piece in html.split("./files/open?path=")[1:]] == links


def test_text_round_a_link_stays_text(site, folder):
    plant(folder, {"notes.md": "x"})
    assert "<img" not in FileLinks(site).add_to(to_html("<img src=x> notes.md <img src=y>"))
