"""Set-up: feeds, files, study times, the course folder and the key."""

import os
import re
from types import SimpleNamespace

import pytest
import requests
from fastapi import FastAPI, Response
from playwright.sync_api import expect

from deskmate import load_settings
from tests.support import calendar, serving

TOKEN = "s3cr3tT0ken"
KEY = "made-up.key_0123456789abcdef"
ESSAY = "UID:1|SUMMARY:Essay [HIST 210]|DTSTART:20270115T120000Z"
QUIZ = "UID:2|SUMMARY:Quiz [BIO 101]|DTSTART:20270118T120000Z"
LECTURE = "UID:3|SUMMARY:Lecture|DTSTART:20261228T150000Z|DTEND:20261228T170000Z|RRULE:FREQ=WEEKLY"


@pytest.fixture
def lms():
    """A course site on loopback, which serves `calendars` by name."""
    app, calendars = FastAPI(), {"deadlines": calendar(ESSAY), "classes": calendar(LECTURE)}

    @app.get("/{_token}/{name}")
    def feed(name: str):
        return Response(calendars.get(name), 200 if name in calendars else 404)

    with serving(app) as url:
        yield SimpleNamespace(url=f"{url}/{TOKEN}", calendars=calendars)


@pytest.fixture
def web(site):
    """The page without a browser. `web.send(PATH, ...)` returns the reply to a form."""
    with requests.Session() as session:
        session.headers.update({"Origin": site.origin, "X-XSRF-Token": site.xsrf})

        def send(path, files=None, **fields):
            reply = session.post(f"{site.url}/setup/{path}", fields | {"once": os.urandom(8).hex()}, files=files)
            return reply.json() if reply.ok else {"ok": False, "error": reply.text}

        yield SimpleNamespace(send=send, html=lambda path: session.get(site.url + path).text)


def enter(page, label, text, reply):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text(reply)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert not re.search(f"{TOKEN}|{KEY}", page.content())


def test_a_form_sent_before_the_scripts_arrive_waits_for_them(page, lms):
    held = []
    page.route("**/static/main.js", lambda route: held.append(route))
    page.goto("./setup", wait_until="commit")
    page.get_by_label("Calendar feed's address", exact=True).fill(f"{lms.url}/deadlines")
    page.keyboard.press("Enter")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.get_by_role("status")).to_contain_text("1 added")


def test_a_new_student_goes_from_nothing_to_a_planned_term(page, lms, tasks, cli, folder):
    page.get_by_role("link", name="Set up your term").click()
    expect(page.get_by_text("Done:")).to_have_count(0)
    enter(page, "Calendar feed's address", f"{lms.url}/wrong", "Got HTTP 404")
    enter(page, "Calendar feed's address", f"{lms.url}/deadlines", "1 added")
    expect(page.get_by_label("Calendar feed's address")).to_have_value("")
    lms.calendars["deadlines"] = calendar(ESSAY, QUIZ)
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_text("Done: 2 tasks")).to_be_visible()

    page.get_by_label("Most hours a day").fill("4")
    page.get_by_label("Finish work").select_option("1 day early")
    enter(page, "When can you study?", "whenever", "unclear")
    enter(page, "When can you study?", "weekdays 2 to 8 pm", "Saved your study times")
    enter(page, "Timetable's address", f"{lms.url}/classes", "2 events in the next 14 days")
    enter(page, "Folder's path", str(folder), "Saved your course folder")
    enter(page, "Key", KEY, "Saved your Gemini key")
    expect(page.get_by_text("Done:")).to_have_count(5)
    expect(page.get_by_role("link", name="Give estimates")).to_have_attribute("href", "./tasks/estimates")

    assert tasks("title", "course") == [("Essay", "HIST 210"), ("Quiz", "BIO 101")]
    assert "Mon-Fri 14:00-20:00, at most 4 h a day, finishing 1 day early, less the" in cli("availability").out
    assert load_settings().get("GEMINI_API_KEY") == KEY
    page.goto("./history")
    assert not re.search(f"{TOKEN}|{KEY}", page.content())


def test_a_file_is_chosen_or_dropped_and_never_doubles_its_tasks(page, tasks, home):
    chosen = {
        "name": "term.csv",
        "mimeType": "text/csv",
        "buffer": b"Title,Due\nEssay,2027-01-15\nQuiz,2027-01-29\nLab,2027-02-05",
    }
    for reply in ("3 added", "0 added, 0 updated, 3 unchanged"):
        page.goto("./setup")
        page.get_by_label("a list of deadlines").set_input_files(chosen)
        page.locator("#confirm").click()
        expect(page.get_by_role("status")).to_contain_text(reply)
        expect(page.locator("[aria-busy]")).to_have_count(0)
    for box, name, text, reply in (
        (
            "a list of deadlines",
            "term (1).csv",
            "Title,Due\nEssay,2027-01-22\nQuiz,2027-01-29\nLab,2027-02-05",
            "0 added, 1 updated",
        ),
        ("a timetable", "classes.ics", calendar(LECTURE), "less the classes in classes.ics"),
    ):
        page.goto("./setup")
        dragged = page.evaluate_handle(
            "([name, text]) => { const all = new DataTransfer(); all.items.add(new File([text], name)); return all }",
            [name, text],
        )
        page.locator(".drop", has_text=box).dispatch_event("drop", {"dataTransfer": dragged})
        if name.endswith(".csv"):
            page.locator("#confirm").click()
        expect(page.get_by_role("status")).to_contain_text(reply)
        expect(page.locator("[aria-busy]")).to_have_count(0)
    page.get_by_role("button", name="Remove: Classes in classes.ics").click()
    expect(page.get_by_text("Done: 1 timetable")).to_have_count(0)
    assert tasks("title", "due") == [("Essay", "2027-01-22"), ("Quiz", "2027-01-29"), ("Lab", "2027-02-05")]
    assert list((home / "web" / "uploads").iterdir()) == []


def test_bad_input_is_refused_without_being_quoted_and_nothing_is_saved(web, home, folder):
    home.mkdir(exist_ok=True)
    address = f"http://127.0.0.1/{TOKEN}"
    for path, fields, reason in (
        ("key", {"key": TOKEN}, "not a key"),
        ("key", {"key": f"{KEY}\nOTHER=1"}, "not a key"),
        ("folder", {"folder": address}, "No folder is there"),
        ("folder", {"folder": f"{folder}\nOTHER=1"}, "one line"),
        ("folder", {"folder": "~"}, "too wide"),
        ("folder", {"folder": str(home)}, "Deskmate's own data"),
        ("feed", {"address": TOKEN}, "starts with https://"),
        ("timetable/address", {"address": TOKEN}, "starts with https://"),
        ("times", {"times": address, "early": "0"}, "under Timetable"),
        ("times", {"times": "weekdays 4 to 9 pm", "most": "lots", "early": "0"}, "daily limit"),
        ("file", {}, "No file came"),
        ("file", {"files": {"file": ("../notes/a:b.csv", b"")}}, "a_b.csv is empty"),
    ):
        reply = web.send(path, **fields)
        assert not reply["ok"]
        assert reason in reply["error"]
        assert TOKEN not in str(reply)
    assert not (home / ".env").exists()
    assert not (home / "web" / "notes").exists()


def test_a_folder_keeps_its_odd_name_and_can_be_corrected_once_it_is_gone(web, folder):
    odd = folder / "Zoë's #1 ${term}"
    odd.mkdir()
    assert web.send("folder", folder=f'"{odd}"')["ok"]
    assert load_settings().get("DESKMATE_FOLDERS") == f'"{odd}"'
    odd.rmdir()
    assert "no longer there" in web.html("/setup")
    assert web.send("folder", folder="")["ok"]
    assert "no longer there" not in web.html("/setup")
    os.environ["DESKMATE_FOLDERS"] = str(folder.parent)
    assert "which wins" in web.send("folder", folder=str(folder))["error"]


@pytest.mark.parametrize("times", ["weekdays 6 to 8 am and 10 pm to 2 am, Sunday all day", "daily 7 pm to midnight"])
def test_the_study_times_can_be_saved_again_as_they_are_shown(web, cli, times):
    assert web.send("times", times=f"{times}, at most 3 hours a day", early="0")["ok"]
    before = cli("availability").out
    shown = re.search(r'name="times"[^>]* value="([^"]*)"', web.html("/setup"))[1]
    assert web.send("times", times=shown, most="3", early="0")["ok"]
    assert cli("availability").out == before
    assert "at most 3 h" in before


def test_one_of_two_feeds_on_a_host_is_removed_and_its_tasks_stay(page, web, lms, tasks):
    lms.calendars["quizzes"] = calendar(QUIZ)
    assert web.send("feed", address=f"{lms.url}/deadlines")["ok"]
    assert web.send("feed", address=f"{lms.url}/quizzes")["ok"]
    page.goto("./setup")
    page.get_by_role("button", name="Remove: Feed at 127.0.0.1: 1 task (HIST 210)").click()
    expect(page.locator(".setup-saved p")).to_have_text(["Feed at 127.0.0.1: 1 task (BIO 101)"])
    assert tasks("title") == ["Essay", "Quiz"]


@pytest.mark.parametrize("as_a_file", [True, False])
def test_a_timetable_among_the_deadlines_is_offered_as_a_timetable(page, lms, as_a_file):
    page.goto("./setup")
    if as_a_file:
        file = {"name": "classes.ics", "mimeType": "text/calendar", "buffer": calendar(LECTURE).encode()}
        page.get_by_label("Or drop a list of deadlines").set_input_files(file)
    else:
        page.get_by_label("Calendar feed's address").fill(f"{lms.url}/classes"), page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("classes and no deadlines")
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("Done: 1 timetable")).to_be_visible()
    expect(page.get_by_text(re.compile("^Feed at"))).to_have_count(0)


def test_a_feed_of_deadlines_is_not_taken_as_a_timetable(web, lms):
    reply = web.send("timetable/address", address=f"{lms.url}/deadlines")
    assert "deadlines and no classes" in reply["error"]
    assert [each["route"] for each in reply["advice"]] == ["/setup#feed"]


def test_a_timetable_that_is_a_grid_goes_to_the_preview(web):
    grid = b"Time,Monday,Tuesday,Wednesday\n9:00,Chemistry,,Physics\n10:00,,History,\n11:00,Maths,,Maths\n"
    assert web.send("timetable/file", {"file": ("week.csv", grid)})["go"] == "/setup/preview"


def test_a_failing_feed_leads_to_its_own_row(page, web, lms):
    lms.calendars["other"] = calendar(QUIZ)
    web.send("feed", address=f"{lms.url}/deadlines"), web.send("feed", address=f"{lms.url}/other")
    del lms.calendars["other"]
    web.send("refresh"), page.goto("./")
    page.get_by_role("link", name="Give its new address").click()
    expect(page.locator(".setup-saved li", has_text="It is failing")).to_contain_text("BIO 101")


def test_a_folder_may_be_pasted_as_a_file_manager_copies_it(web, folder):
    (folder / "My courses").mkdir()
    reply = web.send("folder", folder=(folder / "My courses").as_uri())
    assert str(folder / "My courses") in reply["receipts"][0]["text"]


def test_a_folder_that_gives_way_to_another_is_named(web, site, folder):
    site.folders = ()
    (folder / "Uni").mkdir()
    assert f"no longer reaches {folder}." in web.send("folder", folder=str(folder / "Uni"))["notes"][0]


def test_refresh_brings_a_feeds_changes_and_fails_with_it(web, lms, tasks):
    assert web.send("feed", address=f"{lms.url}/deadlines")["ok"]
    lms.calendars["deadlines"] = calendar(ESSAY, QUIZ)
    assert web.send("refresh")["ok"]
    assert tasks("title") == ["Essay", "Quiz"]
    del lms.calendars["deadlines"]
    reply = web.send("refresh")
    assert not reply["ok"]
    assert "HTTP 404" in reply["receipts"][0]["text"]
    assert TOKEN not in str(reply)


def upload(page, form, name, text):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator(f"form[action='./setup/{form}'] input[type=file]").set_input_files(file)


@pytest.mark.parametrize(("answer", "due"), [("replace", ["2027-02-08"]), ("add", ["2027-01-20", "2027-02-08"])])
def test_another_list_under_the_same_name_gets_a_question(page, tasks, answer, due):
    page.goto("./setup")
    upload(page, "file", "Sheet1.csv", "Title,Due\nEssay,2027-01-20")
    page.locator("#confirm").click()
    expect(page.get_by_role("status")).to_contain_text("Added #1")
    page.goto("./setup")
    upload(page, "file", "Sheet1.csv", "Title,Due\nEssay,2027-02-08")
    page.wait_for_url("**/setup/preview")
    page.get_by_label("This file is").select_option(answer)
    page.locator("#confirm").click()
    expect(page.get_by_role("status")).to_contain_text("8 Feb")
    assert tasks("due") == due


@pytest.mark.parametrize(("answer", "days"), [("Yes", ["29"]), ("No", ["28", "29"])])
def test_another_timetable_under_the_same_name_gets_a_question(page, cli, answer, days):
    page.goto("./setup")
    upload(page, "timetable/file", "calendar.ics", calendar(LECTURE))
    expect(page.get_by_role("status")).to_contain_text("calendar.ics")
    upload(page, "timetable/file", "calendar.ics", calendar(LECTURE.replace("1228", "1229")))
    page.get_by_role("dialog").get_by_role("button", name=answer).click()
    expect(page.get_by_role("status")).to_contain_text("earlier copy" if answer == "Yes" else "calendar.ics (2)")
    assert [each["start"][8:10] for each in cli.json("plan")["classes"]] == days
