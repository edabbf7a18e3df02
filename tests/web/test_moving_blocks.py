"""Steering the plan on Week by mouse, touch and keyboard. It is Friday 25 December, 10:00."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.term import fill

SATURDAY, SUNDAY = "2026-12-26", "2026-12-27"


@pytest.fixture
def block(page, cli):
    """The only block of the plan: Saturday from 10:00 to 11:30."""
    cli("availability", "saturday 10am to 2pm")
    cli("add", "Essay", "--hours", 1.5, "--due", "28 Dec")
    page.goto("./week")
    return page.locator(".is-block")


@pytest.fixture
def finger(only_chromium, browser, site, block):
    """Week on a tablet."""
    with browser.new_context(viewport={"width": 1024, "height": 640}, has_touch=True) as context:
        page = context.new_page()
        page.goto(f"{site.url}/week")
        yield page


def at(page, day, hour):
    """Return a point just inside the quarter that begins at that hour."""
    column = page.locator(f'[data-day="{day}"]').bounding_box()
    row = page.locator(".hour", has_text=f"{int(hour):02}:00").bounding_box()
    return column["x"] + column["width"] / 2, row["y"] + row["height"] * (hour % 1) + 4


def hold(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)


def drag(page, start, end):
    hold(page, start, end)
    page.mouse.up()


def pins(cli):
    return [(pin["start"][5:16], pin["end"][11:16]) for pin in cli.json("pin")]


def saved(cli):
    return [(row["kind"], row["when"]) for row in cli.json("busy")]


def test_a_dragged_block_is_pinned_on_another_day_and_undo_puts_it_back(page, block, cli):
    hold(page, at(page, SATURDAY, 10.5), at(page, SUNDAY, 13.75))
    expect(page.locator(f'[data-day="{SUNDAY}"] .dragged')).to_contain_text("13:15–14:45")
    page.mouse.up()
    expect(block).to_have_accessible_name("Essay, Sun 27 Dec 2026, 13:15–14:45, pinned")
    expect(block.locator(".icon")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("(was Sat 26 Dec 2026 10:00-11:30)")
    assert saved(cli) == []
    page.get_by_role("button", name="Undo").click()
    expect(block).to_have_accessible_name("Essay, Sat 26 Dec 2026, 10:00–11:30")


@pytest.mark.parametrize(
    ("held", "dropped", "times"),
    [
        (11.35, 12.35, ("12-26T10:00", "12:30")),
        (10, 10.5, ("12-26T10:30", "11:30")),
        (11.35, 10, ("12-26T10:00", "10:15")),
    ],
)
def test_an_edge_resizes_it_within_its_day(page, block, cli, held, dropped, times):
    drag(page, at(page, SATURDAY, held), at(page, SUNDAY, dropped))
    expect(page.locator(".is-pinned")).to_be_visible()
    assert pins(cli) == [times]


@pytest.mark.parametrize("hour", [10.5, 14], ids=["a block", "empty time"])
def test_escape_cancels_a_drag(page, block, hour):
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    hold(page, at(page, SATURDAY, hour), at(page, SATURDAY, hour + 0.5))
    expect(page.locator(".dragged")).to_be_visible()
    page.keyboard.press("Escape")
    page.mouse.up()
    expect(page.locator(".dragged, .is-lifted, dialog[open]")).to_have_count(0)
    assert sent == []


def test_the_calendar_scrolls_under_a_block_that_is_held_at_its_edge(page, block):
    page.set_viewport_size({"width": 1280, "height": 600})
    x, y = at(page, SATURDAY, 10.5)
    hold(page, (x, y), (x, 598))
    expect(page.locator(".dragged")).to_contain_text("21:30–23:00")


def test_the_keyboard_moves_it_to_a_later_week_after_a_question_and_unpins_it(page, block, cli):
    block.press("Enter")
    dialog = page.get_by_role("dialog", name="Essay", exact=True)
    expect(dialog.get_by_role("link", name="Open the task")).to_have_attribute("href", "./tasks?open=1")
    expect(dialog.get_by_role("button", name="Unpin")).to_be_hidden()
    dialog.get_by_label("Day").fill("2027-01-05")
    dialog.get_by_label("From").fill("23:00")
    page.keyboard.press("Enter")
    expect(page.locator("#approval")).to_contain_text("That is too late for #1 Essay")
    page.get_by_role("button", name="Yes").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Tue 5 Jan 2027 23:00-00:30")
    page.get_by_role("link", name="Next week").press("Enter")
    page.wait_for_url("**/week?ahead=1")
    page.get_by_role("button", name="Essay, Wed 6 Jan 2027, 00:00–00:30, pinned").press("Space")
    dialog.get_by_role("button", name="Unpin").press("Enter")
    expect(block).to_have_count(0)
    assert pins(cli) == []


def test_the_focus_follows_the_block_and_the_same_move_works_again_after_an_undo(page, block):
    for _ in range(2):
        block.press("Enter")
        page.get_by_role("dialog").get_by_label("Day").fill("2026-12-28")
        page.keyboard.press("Enter")
        expect(page.locator(".is-pinned")).to_be_focused()
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".is-pinned")).to_have_count(0)


def test_a_block_dropped_on_a_lecture_stays_where_it_was_if_the_answer_is_no(page, block, cli):
    cli("busy", "Lecture Sunday 1 to 3pm")
    page.reload()
    drag(page, at(page, SATURDAY, 10.5), at(page, SUNDAY, 14))
    expect(page.locator("#approval")).to_contain_text("You are busy then: Lecture")
    page.get_by_role("button", name="No", exact=True).click()
    expect(page.locator(".dragged, .is-lifted")).to_have_count(0)
    assert pins(cli) == []


@pytest.mark.parametrize(
    ("label", "value", "problem"), [("To", "09:00", "must come after the start"), ("Day", "2026-12-24", "has passed")]
)
def test_a_refused_time_stays_in_the_dialog_with_the_reason(page, block, label, value, problem):
    block.click()
    field = page.locator("#block-dialog").get_by_label(label, exact=True)
    field.fill(value)
    page.get_by_role("button", name="Pin here").click()
    expect(page.get_by_role("alert")).to_contain_text(problem)
    expect(field).to_have_value(value)


def test_a_block_that_was_moved_elsewhere_meanwhile_is_not_pinned_twice(page, block, cli):
    block.click()
    cli("pin", "essay", "Sunday 9am", "--from", "Saturday")
    expect(page.locator(".is-pinned")).to_be_visible()
    page.get_by_role("button", name="Pin here").click()
    expect(page.get_by_role("alert")).to_contain_text("moved meanwhile")
    assert pins(cli) == [("12-27T09:00", "10:30")]


def test_a_drag_goes_on_when_the_screen_is_drawn_again(page, block, cli):
    hold(page, at(page, SATURDAY, 10.5), at(page, SATURDAY, 12.5))
    cli("busy", "Gym Monday 6 to 7pm")
    expect(page.locator(".is-busy")).to_have_count(1)
    page.mouse.up()
    expect(block).to_have_accessible_name("Essay, Sat 26 Dec 2026, 12:00–13:30, pinned")


@pytest.mark.parametrize(
    ("choice", "kinds"), [("I'm busy", ["busy"]), ("I'm free to study", ["extra"]), ("Cancel", [])]
)
def test_a_drag_on_empty_time_saves_only_what_is_then_chosen(page, block, cli, choice, kinds):
    drag(page, at(page, SUNDAY, 14.75), at(page, SUNDAY, 13))
    page.locator("#time-dialog").get_by_label("From").press("Enter")
    assert saved(cli) == []
    page.get_by_role("button", name=choice).click()
    expect(page.locator(".dragged")).to_have_count(0)
    expect(page.locator(".week .is-busy, .week .extra")).to_have_count(len(kinds))
    assert saved(cli) == [(kind, "Sun 27 Dec 2026, 13:00-15:00") for kind in kinds]


def test_extra_time_is_typed_drawn_listed_and_removed(page, block):
    page.get_by_label("When can you study as well").fill("sunday 6 to 8am")
    page.keyboard.press("Enter")
    expect(page.locator(f'[data-day="{SUNDAY}"] .extra')).to_have_text("Extra time 06:00–08:00")
    expect(page.locator(".busy-time li")).to_contain_text("Sun 27 Dec 2026, 06:00-08:00")
    page.get_by_role("button", name="Remove Extra study time").click()
    expect(page.locator(".extra")).to_have_count(0)


def test_planning_afresh_uses_time_that_has_come_free_and_is_undone(page, block, cli):
    cli("busy", "Shift Saturday 10am to 12pm")
    expect(block).to_contain_text("12:00")
    page.get_by_role("button", name="Remove Shift").click()
    page.get_by_role("button", name="Plan afresh").click()
    expect(block).to_contain_text("10:00")
    expect(page.get_by_role("status")).to_contain_text("a fresh plan")
    page.get_by_role("button", name="Undo").click()
    expect(block).to_contain_text("12:00")


def test_a_finger_on_a_block_scrolls(finger, cli):
    touch, (x, y) = finger.context.new_cdp_session(finger), at(finger, SATURDAY, 11)
    before = finger.locator(".week").evaluate("it => it.scrollTop")
    for kind, up in [("touchStart", 0), *(("touchMove", 20 * n) for n in range(1, 6))]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(finger.locator(".week")).not_to_have_js_property("scrollTop", before)
    expect(finger.locator(".dragged, dialog[open]")).to_have_count(0)
    assert pins(cli) == []


def test_a_tap_opens_a_block_or_an_empty_hour(finger, cli):
    finger.touchscreen.tap(*at(finger, SUNDAY, 13.5))
    finger.get_by_role("button", name="I'm free to study").tap()
    expect(finger.locator(".extra")).to_have_text("Extra time 13:00–14:00")
    finger.locator(".is-block").tap()
    finger.locator("#block-dialog").get_by_label("From").fill("12:15")
    finger.get_by_role("button", name="Pin here").tap()
    expect(finger.locator(".is-pinned")).to_be_visible()
    assert pins(cli) == [("12-26T12:15", "13:45")]


def test_a_laptop_opens_on_the_evenings_work_with_the_days_names_and_keeps_its_place(page, cli):
    cli("availability", "daily 7 to 10pm")
    cli("add", "Essay", "--hours", 9, "--due", "27 Dec")
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("./week")
    for part in page.locator(".is-block, .is-due, .day h2").all():
        expect(part).to_be_in_viewport(ratio=1)
    page.mouse.move(700, 500)
    page.mouse.wheel(0, -1000)
    expect(page.locator(".week")).to_have_js_property("scrollTop", 0)
    cli("busy", "Gym Monday 6 to 7pm")
    expect(page.locator(".is-busy")).to_have_count(1)
    expect(page.locator(".week")).to_have_js_property("scrollTop", 0)


@pytest.mark.parametrize(("width", "scheme"), [(1366, "dark"), (360, "light")])
def test_axe_finds_nothing_serious_in_pins_extra_time_the_ways_out_or_the_dialog(page, site, cli, width, scheme):
    assert site.assistant().run("Add my term", fill).ok
    cli("pin", "Draft", "Sunday 6 to 8pm")
    cli("availability", "--also", "Sunday 8 to 10am")
    cli("add", "Poster", "--hours", 17, "--due", "tomorrow")
    page.set_viewport_size({"width": width, "height": 768})
    page.emulate_media(color_scheme=scheme)
    page.goto("./week")
    found = Axe().run(page).response["violations"]
    page.locator(".is-pinned").click()
    found += Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_one_click_adds_the_times_of_a_way_out_and_a_second_tab_adds_nothing(page, block, cli):
    cli("edit", "essay", "--hours", 9)
    stale = page.context.new_page()
    stale.route("**/pulse", lambda _: None)  # It hears of no change.
    stale.goto("./week")
    expect(page.locator(".ways li").first).to_contain_text("if you also studied Sun 27 Dec 2026 09:00-12:00, Mon")
    page.get_by_role("button", name="Add these times").click()
    expect(page.locator(".verdict")).to_contain_text("It fits")
    stale.get_by_role("button", name="Add these times").click()
    expect(stale.get_by_role("status")).to_contain_text("Already saved")
    assert len(saved(cli)) == 2


@pytest.mark.parametrize("hour", [11, 12])
def test_a_block_that_has_begun_or_was_missed_is_whole_and_can_be_dragged_to_later(page, cli, clock, block, hour):
    clock(2026, 12, 26, hour)
    page.reload()
    expect(block.first).to_have_attribute("data-start", f"{SATURDAY}T10:00")
    drag(page, at(page, SATURDAY, 10.5), at(page, SATURDAY, 15.5))
    expect(page.locator(".is-pinned")).to_be_visible()
    assert pins(cli) == [("12-26T15:00", "16:30")]
    expect(block).to_have_count(1)


def test_a_pin_on_busy_time_shows_the_clash(page, cli, block):
    cli("busy", "Choir saturday 10 to 11am"), cli("pin", "essay", "saturday 10 to 11:30am", "--yes")
    page.reload()
    expect(page.locator(".is-pinned").get_by_text("Clashes with Choir")).to_be_visible()


def test_a_day_says_how_many_blocks_are_out_of_view(page, cli, block):
    cli("pin", "essay", "saturday 8 to 8:30am"), cli("pin", "essay", "sunday 10 to 11pm")
    page.set_viewport_size({"width": 1366, "height": 768})
    page.reload()
    expect(page.locator(f'[data-day="{SUNDAY}"]').get_by_text("↓ 1 more")).to_be_in_viewport()
    page.locator(".week").evaluate("week => week.scrollTo(0, week.scrollHeight)")
    expect(page.locator(f'[data-day="{SATURDAY}"]').get_by_text("↑ 1 more")).to_be_in_viewport()
    expect(page.get_by_text("↓")).to_have_count(0)


def test_a_block_names_its_course_before_it_says_that_hours_are_assumed(page, cli):
    cli("availability", "saturday 2 to 6pm"), cli("add", "Lab monday #CHEM 120")
    page.goto("./week")
    expect(page.locator(".is-block").first.locator("small")).to_contain_text(["CHEM 120", "Hours assumed"])
