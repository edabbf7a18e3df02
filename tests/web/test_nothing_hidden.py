"""Nothing hides the next step, in a narrow window or on a small laptop."""

import pytest
from playwright.sync_api import expect

from deskmate.planning.busy import change_busy
from deskmate.tools import add_study_tasks, set_availability
from tests.support import calendar

NARROW = {"width": 360, "height": 640}
LAPTOP = {"width": 1366, "height": 650}  # What the browser's own bars leave of 768.

IS_ON_TOP = """it => {
  const { left, right, top, bottom } = it.getBoundingClientRect();
  return [top + 2, bottom - 2].every((y) => it.contains(document.elementFromPoint((left + right) / 2, y)));
}"""


def expect_uncovered(locator):
    locator.page.wait_for_function(IS_ON_TOP, arg=locator.element_handle())


@pytest.fixture
def week(page, site):
    """Today's work is in the evening, and tomorrow has a morning class and three things at once."""

    def fill(desk):
        set_availability("friday 7pm to 9pm, weekends 9am to 10am")
        add_study_tasks([{"title": "Essay", "hours": 3, "due": "tomorrow"}])
        at_once = [f"{title} tomorrow 5pm to 6pm" for title in ("Chemistry tutorial", "Dentist", "Volleyball")]
        change_busy(desk, ["Lecture tomorrow 8am to 9am", *at_once], [])

    assert site.assistant().run("prepare", fill).ok
    page.set_viewport_size(LAPTOP)
    page.goto("./week")
    return page.locator(".week")


@pytest.mark.parametrize("size", [NARROW, LAPTOP], ids=["narrow", "laptop"])
def test_long_receipts_take_little_room_and_leave_the_next_import_clear(page, size):
    rows = "".join(f"Reading response number {number},2027-01-1{number}\n" for number in range(9))
    lists = {"one.csv": rows, "two.csv": "Lab,2027-02-01\n"}
    files = [{"name": name, "mimeType": "text/csv", "buffer": f"Title,Due\n{lists[name]}".encode()} for name in lists]
    page.set_viewport_size(size)
    page.goto("./setup")
    page.locator("#list-file input[type=file]").set_input_files(files)
    expect(page.get_by_role("heading", level=1)).to_contain_text("one.csv")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("two.csv")
    assert page.get_by_role("status").bounding_box()["height"] < size["height"] / 5
    expect_uncovered(page.get_by_role("button", name="Import", exact=True))
    page.get_by_role("button", name="Show all").click()
    expect(page.get_by_role("status").get_by_text("Reading response number 2")).to_be_in_viewport()


@pytest.mark.parametrize("size", [NARROW, LAPTOP], ids=["narrow", "laptop"])
def test_a_refusal_does_not_cover_the_button_that_was_pressed(page, cli, size):
    cli("add", "Essay")
    page.set_viewport_size(size)
    page.goto("./tasks?open=1")
    page.get_by_label("Link").fill("nowhere at all")
    save = page.get_by_role("button", name="Save", exact=True)
    save.evaluate("it => it.scrollIntoView({ block: 'end' })")
    with page.expect_response("**/tasks?open=1"):
        save.click()
    expect(page.get_by_role("status")).to_contain_text("is not a link")
    page.wait_for_function(f"() => ({IS_ON_TOP})(document.querySelector('#editor .task-fields .primary'))")


@pytest.mark.parametrize("size", [NARROW, LAPTOP], ids=["narrow", "laptop"])
@pytest.mark.parametrize(("address", "button"), [("./tasks?open=1", "Save"), ("./tasks/estimates", "Save estimates")])
def test_a_long_form_s_button_is_in_view(page, site, size, address, button):
    essays = [{"title": f"Essay {number}", "due": "1 Feb"} for number in range(30)]
    assert site.assistant().run("add", lambda _: add_study_tasks(essays)).ok
    page.set_viewport_size(size)
    page.goto(address)
    expect_uncovered(page.get_by_role("button", name=button, exact=True))


def test_an_import_s_summary_comes_before_its_receipts_and_none_is_cut(page, feeds):
    events = [f"UID:{number}|SUMMARY:Quiz {number}|DTSTART:202702{number}T100000" for number in range(10, 22)]
    page.goto("./setup")
    page.get_by_label("Calendar feed's address").fill(feeds.publish("term", calendar(*events)))
    page.keyboard.press("Enter")
    expect_uncovered(page.get_by_role("status").get_by_text("12 added"))
    expect(page.get_by_role("status").get_by_text("✓ Added")).to_have_count(12)


def test_a_slow_change_says_that_it_is_at_work(page):
    held = []
    page.route("**/today/add", lambda route: held.append(route))
    page.get_by_label("Add a task").fill("Essay"), page.keyboard.press("Enter")
    expect(page.get_by_text("Working…")).to_be_visible()
    held[0].continue_()
    expect(page.get_by_text("Working…")).to_be_hidden()


def test_week_opens_at_today_s_work_and_its_names_stay_in_view(page, week):
    week.evaluate("it => it.scrollIntoView({ block: 'nearest' })")
    expect_uncovered(week.locator(".is-today .is-block"))
    week.evaluate("it => scrollBy(0, it.getBoundingClientRect().top + 120)")
    expect_uncovered(week.get_by_role("heading", name="Sat 26"))


def test_three_entries_at_once_keep_each_title_whole(week):
    titles = week.locator(".overlaps b")
    expect(titles).to_have_count(3)
    is_cut = "all => all.map((it) => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight + 1)"
    assert titles.evaluate_all(is_cut) == [False] * 3
    assert titles.filter(has_text="Volleyball").bounding_box()["height"] < 20  # One line.
