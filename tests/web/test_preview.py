"""An import on the page is seen, and can be corrected, before it is stored."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.scripted import call
from tests.support import calendar, pdf, plant

TRACKER = (
    "Task,Due,Aim,Colour\nEssay,2027-02-01,2027-01-25,red\nQuiz,2027-02-08,2027-02-03,blue\nMap,soonish,soonish,\n"
)
SIDE_BY_SIDE = (
    "GEOG 110,,,,PHYS 150,,\n"
    "Map quiz,2027-02-09,10%,,Lab 1,2027-02-11,5%\n"
    "Field essay,2027-03-16,30%,,Lab 2,2027-03-04,5%\n"
)
PHOTO = b"\x89PNG\r\n\x1a\n" + bytes(64)
PORTFOLIO = "UID:2|SUMMARY:Portfolio page|DTSTART:20270214T130000Z|DTEND:20270214T140000Z"
PARTY = "UID:3|SUMMARY:With Sam|DTSTART:20270216T130000Z|DTEND:20270216T140000Z"


def choose(page, files):
    page.goto("./setup")
    page.get_by_label("a list of deadlines").set_input_files(
        [
            {"name": name, "mimeType": "text/plain", "buffer": data if isinstance(data, bytes) else data.encode()}
            for name, data in files.items()
        ]
    )
    page.wait_for_url("**/setup/preview")


def confirm(page, name):
    expect(page.locator("h1")).to_have_text(f"Preview of {name}")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("h1")).not_to_have_text(f"Preview of {name}")


def test_a_file_is_shown_with_all_that_it_passes_over_and_is_not_stored(page, tasks):
    choose(page, {"t.csv": TRACKER})
    expect(page.locator("#new")).to_contain_text("due Mon 1 Feb 2027")
    expect(page.locator("#skipped")).to_contain_text("row 4: Map")
    expect(page.get_by_label("Colour")).to_have_value("")
    assert tasks() == []
    page.get_by_role("button", name="Don’t import").click()
    expect(page.get_by_role("status")).to_contain_text("Nothing was imported from t.csv")
    assert tasks() == []


def test_a_column_and_a_tick_are_followed_at_once_and_by_the_terminal_later(page, cli, tasks, folder):
    choose(page, {"t.csv": TRACKER})
    page.get_by_role("checkbox", name="Quiz").uncheck()
    page.get_by_label("Aim").select_option("Deadline")
    expect(page.locator("#new")).to_contain_text("due Mon 25 Jan 2027")
    expect(page.get_by_label("Due", exact=True)).to_have_value("")
    expect(page.locator("#totals")).to_have_text("1 task to add, 1 passed over")
    confirm(page, "t.csv")
    plant(folder, {"t.csv": TRACKER + "Lab,2027-03-08,2027-03-01,\n"})
    cli("import", "t.csv")
    assert tasks("title", "due") == [("Essay", "2027-01-25"), ("Lab", "2027-03-01")]


def test_by_keyboard_a_menu_keeps_the_focus_and_gives_back_what_it_passed(page, tasks):
    choose(page, {"t.csv": TRACKER})
    page.get_by_label("Aim").focus()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Task", exact=True)).to_have_value("")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Task", exact=True)).to_have_value("title")
    expect(page.get_by_label("Aim")).to_be_focused()
    page.get_by_role("checkbox", name="Essay").press("Space")
    page.get_by_role("button", name="Import", exact=True).press("Enter")
    expect(page.locator("h1")).to_be_focused()
    assert tasks("title", "due") == [("Quiz", "2027-02-03")]


def test_what_is_chosen_before_the_script_has_loaded_counts(only_chromium, page, tasks):
    choose(page, {"t.csv": TRACKER})
    held = []
    page.route("**/preview.js", lambda route: held.append(route))
    with page.expect_request("**/preview.js"):
        page.reload(wait_until="commit")
    page.get_by_label("Aim").select_option("Deadline")
    page.get_by_role("checkbox", name="Quiz").uncheck()
    held[0].continue_()
    page.wait_for_load_state()
    confirm(page, "t.csv")
    assert tasks("title", "due") == [("Essay", "2027-01-25")]


def test_an_open_order_of_dates_has_a_menu(page, tasks):
    choose(page, {"t.csv": "Title,Due\nEssay,02/03/2027\n"})
    expect(page.locator("main")).not_to_contain_text("0 of 0")
    expect(page.locator("main")).not_to_contain_text("--")
    page.get_by_label("02/03 means").select_option("February 3")
    expect(page.locator("#new")).to_contain_text("3 Feb 2027")
    confirm(page, "t.csv")
    assert tasks("due") == ["2027-02-03"]


def test_a_change_is_shown_and_can_be_refused_without_losing_the_next(page, tasks):
    for day, is_wanted in (("01", True), ("02", False), ("03", True)):
        choose(page, {"t.csv": f"Title,Due\nEssay,2027-02-{day}\nQuiz,2027-03-01\nLab,2027-03-02\n"})
        if not is_wanted:
            expect(page.locator("#changed")).to_contain_text("1 Feb 2027")
            page.get_by_role("checkbox", name="Essay").uncheck()
        confirm(page, "t.csv")
        assert tasks("due")[0] == f"2027-02-{day if is_wanted else '01'}"


def test_each_file_gets_its_turn_and_a_second_try_is_read_anew(page, tasks):
    files = {"good1.csv": "Title,Due\nEssay,2027-02-01", "photo.png": PHOTO, "good2.csv": "Title,Due\nQuiz,2027-02-02"}
    for totals in ("1 task to add", "Nothing to add, 1 already there"):
        choose(page, files)
        expect(page.locator(".verdict.bad")).to_contain_text("photo.png")
        for name in ("good1.csv", "good2.csv"):
            expect(page.locator("#totals")).to_have_text(totals)
            confirm(page, name)
    assert tasks("title") == ["Essay", "Quiz"]


def test_a_photo_is_sent_to_ask_above_the_first_list_only(page):
    choose(page, {"a.csv": TRACKER, "photo.png": PHOTO, "b.csv": TRACKER})
    expect(page.get_by_role("link", name="Attach the file on Ask")).to_be_visible()
    confirm(page, "a.csv")
    expect(page.locator("main")).not_to_contain_text("photo.png")


def test_with_another_list_waiting_the_receipt_shows_what_was_skipped_and_undo_leaves_no_word_of_it(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    sheets = "".join(f"Problem sheet {number} on the {'long ' * 9}topic,2027-02-0{number}\n" for number in range(1, 9))
    choose(page, {"a.csv": TRACKER + sheets, "b.csv": TRACKER})
    confirm(page, "a.csv")
    for line in ("a.csv: 10 added", "Skipped row 4"):
        expect(page.get_by_role("status").get_by_text(line)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Removed #1")
    expect(page.locator("main")).not_to_contain_text("a.csv")


def test_with_no_title_the_other_columns_stay(page):
    choose(page, {"t.csv": TRACKER})
    page.get_by_label("Colour").select_option("Notes")
    page.get_by_label("Task", exact=True).select_option("Not used")
    expect(page.locator("#doubts")).to_contain_text("Choose the column that has the titles")
    expect(page.get_by_label("Due", exact=True)).to_have_value("due")
    page.get_by_label("Colour").select_option("Not used")
    expect(page.locator("summary")).to_contain_text("1 of 4 used")


def test_with_many_columns_and_no_doubt_the_tasks_come_first(page):
    others = "".join(f",Extra {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUV")
    choose(page, {"t.csv": f"Task,Due{others}\nEssay,2027-02-01"})
    expect(page.get_by_role("checkbox", name="Essay")).to_be_in_viewport()
    page.get_by_text("2 of 24 used").click()
    page.get_by_label("Due", exact=True).select_option("Not used")
    expect(page.locator("#new")).to_contain_text("no deadline")
    expect(page.get_by_label("Extra A")).to_be_visible()


def test_a_long_list_is_shown_in_pages_and_ticked_as_a_whole(page, tasks):
    choose(page, {"t.csv": "Title,Due\n" + "".join(f"Sheet {number},2027-02-01\n" for number in range(1, 251))})
    expect(page.get_by_role("checkbox")).to_have_count(100)
    page.get_by_role("button", name="Untick all").click()
    expect(page.locator("#totals")).to_have_text("Nothing to add")
    page.get_by_role("link", name="Later").click()
    page.get_by_role("checkbox", name="Sheet 150").check()
    confirm(page, "t.csv")
    assert tasks("title") == ["Sheet 150"]


def test_a_new_feeds_offered_events_are_chosen_and_a_sync_follows(page, cli, feeds, tasks):
    address = feeds.publish("term", calendar(PORTFOLIO, PARTY))
    page.goto("./setup")
    page.get_by_label("Calendar feed's address").fill(address)
    page.keyboard.press("Enter")
    page.locator("#offered").get_by_role("checkbox", name="With Sam").uncheck()
    assert address not in page.content()
    confirm(page, "the feed at 127.0.0.1")
    assert "Nothing new in 1 feed" in cli("sync").out
    assert tasks("title") == ["Portfolio page"]


def test_with_no_model_a_sheet_that_is_no_list_has_its_columns_chosen(page, tasks):
    choose(page, {"s.csv": SIDE_BY_SIDE})
    expect(page.get_by_role("link", name="Save a free Gemini key")).to_be_visible()
    assert not re.search(r"--\w|GEMINI_|deskmate ", page.inner_text("main"))
    page.locator("#column-0-4").select_option("Title")
    page.locator("#column-0-5").select_option("Deadline")
    expect(page.locator("#new")).to_contain_text("Lab 2")
    page.get_by_role("checkbox", name="PHYS 150").uncheck()
    confirm(page, "s.csv")
    assert tasks("title", "due") == [("Lab 1", "2027-02-11"), ("Lab 2", "2027-03-04")]


def test_the_models_reading_comes_through_the_preview_and_is_one_undo(page, cli, model, tasks):
    rows = ["Essay | 9 Feb 2027 | HIST 210", "Made up | 10 Feb 2027"]
    model.will(call("give_list", rows=rows, classes=["Lecture | every Monday 9am to 10am"]))
    choose(page, {"s.pdf": pdf("The essay is due on 9 February.")})
    page.get_by_role("button", name="Have the model read it").click()
    page.get_by_role("checkbox", name="Made up").uncheck()
    expect(page.locator("#totals")).to_have_text("1 task to add, 1 busy time to add")
    assert tasks() == []
    confirm(page, "s.pdf")
    assert tasks("title") == ["Essay"]
    assert len(cli.json("busy")) == 1
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Took back")
    assert tasks() == []
    assert cli.json("busy") == []


@pytest.mark.parametrize(
    "content", [TRACKER.replace("Essay", "<b>" + "x" * 200), SIDE_BY_SIDE], ids=["list", "no list"]
)
def test_it_can_be_read_by_everyone_in_a_narrow_window(page, content):
    page.set_viewport_size({"width": 360, "height": 740})
    choose(page, {"t.csv": content})
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_columns_of_a_grading_scheme_are_in_the_menus_and_settle_a_doubt(page, tasks):
    choose(page, {"t.csv": "Task,Category,Weight,Out of,Drops,Bonus\nA,Lab,20,10,0,no\nB,Lab,20,10,0,no\n"})
    for heading, field in (("Category", "category"), ("Out of", "out_of"), ("Drops", "drop_lowest")):
        expect(page.get_by_label(heading, exact=True)).to_have_value(field)
    expect(page.get_by_label("Bonus", exact=True)).to_have_value("bonus")
    expect(page.locator("#totals")).to_have_text("3 tasks to add")
    page.get_by_label("Category", exact=True).select_option("Task or exam")
    expect(page.locator("#totals")).to_have_text("2 tasks to add")
    confirm(page, "t.csv")
    assert tasks("weight") == [20, 20]
