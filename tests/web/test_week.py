"""Week: the calendar, busy time, and the ways out."""

import pytest
from playwright.sync_api import expect

from deskmate.planning.busy import change_busy
from deskmate.planning.schedule import take_way_out
from deskmate.tools import add_study_tasks, set_availability


def run(site, work):
    outcome = site.assistant().run("prepare", work)
    assert outcome.ok, outcome.as_text()


def point(page, day, hour):
    """Return where an hour begins on a day."""
    column = page.locator(f'[data-day="{day}"]').bounding_box()
    return column["x"] + column["width"] / 2, page.locator(".hour", has_text=hour).bounding_box()["y"]


def test_dragging_or_words_mark_time_busy_and_the_plan_moves(page, site, cli):
    run(site, lambda _: set_availability("saturday 10am to 2pm"))
    cli("add", "2h Essay sunday")
    page.goto("./week")
    block = page.locator(".is-block").first
    expect(block).to_contain_text("10:00")
    page.locator(".week").evaluate("it => it.scrollTo(0, 0)")
    (x, nine), (_, noon) = point(page, "2026-12-26", "09:00"), point(page, "2026-12-26", "12:00")
    page.mouse.move(x, nine + 4)
    page.mouse.down()
    page.mouse.move(x, noon - 4, steps=3)
    page.mouse.up()
    page.get_by_role("button", name="I'm busy").click()
    expect(page.get_by_role("status")).to_contain_text("Sat 26 Dec 2026, 09:00-12:00")
    expect(page.locator(".is-block small").first).to_have_text("12:00–14:00")
    page.get_by_role("button", name="Remove Busy").click()
    expect(page.get_by_role("button", name="Remove Busy")).to_have_count(0)
    expect(block).to_contain_text("12:00")  # A block that still fits stays where it is.

    page.get_by_label("When can you not study?").fill("Sunday 9 to 10am")
    page.keyboard.press("Enter")
    expect(page.locator(".busy-time")).to_contain_text("Sun 27 Dec 2026, 09:00-10:00")

    page.set_viewport_size({"width": 360, "height": 800})
    page.get_by_role("button", name="Busy or free: Sat 26 Dec").click()
    page.get_by_role("dialog").get_by_label("To", exact=True).fill("13:00")
    page.get_by_role("button", name="I'm busy").click()
    expect(page.get_by_text("1 h short", exact=True)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_later_weeks_show_repeats_and_exams_and_nothing_covers_anything(page, site):
    def fill(desk):
        quiz = {"title": "<i>Quiz</i>", "due": "2026-12-28", "repeat": "every week"}
        add_study_tasks([quiz, {"title": "Midterm", "due": "2027-01-05 14:00-16:00", "course": "BIO 101"}])
        change_busy(desk, ["Shift 5 Jan 1pm to 5pm", "Dentist 5 Jan 14:00 to 14:15", "Trip 6 to 7 Jan"])

    run(site, fill)
    page.goto("./week")
    page.get_by_role("link", name="Next week").click()
    expect(page.locator('[data-day="2027-01-04"] .is-due')).to_contain_text("<i>Quiz</i>")
    expect(page.locator('[data-day="2027-01-07"] .all-day')).to_contain_text("Trip")
    entries = page.locator('[data-day="2027-01-05"] .event')
    expect(entries).to_contain_text(["Shift", "Dentist", "Exam: Midterm"])
    boxes = [entry.bounding_box() for entry in entries.all()]
    assert all(boxes[n]["x"] + boxes[n]["width"] <= boxes[n + 1]["x"] for n in range(2))
    page.get_by_role("link", name="This week").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("25 Dec – 31 Dec 2026")
    page.wait_for_load_state()
    page.goto("./week?ahead=999")
    expect(page.get_by_text("In 51 weeks")).to_be_visible()


def test_each_way_out_makes_it_fit_and_is_undone(page, site, tasks):
    def fill(_):
        set_availability("every day 10am to 6pm", max_hours=2)
        add_study_tasks([{"title": "Paper", "due": "2027-01-20"}])
        add_study_tasks([{"title": "Draft", "hours": 6, "due": "2026-12-26"}], "Paper")

    run(site, fill)
    page.goto("./week")
    verdict = page.locator(".verdict")
    expect(page.locator(".ways button")).to_have_text(["Postpone", "Lift the limit", "Drop 1 task…"])
    page.get_by_role("button", name="Drop 1 task").click()
    page.get_by_role("button", name="No", exact=True).click()
    expect(page.get_by_role("status")).not_to_be_empty()
    assert "changed meanwhile" in site.assistant().run("stale", lambda desk: take_way_out(desk, "drop", "0")).error
    assert tasks("title") == ["Paper", "Draft"]
    for way in ("Lift the limit", "Postpone", "Drop 1 task"):
        page.get_by_role("button", name=way).click()
        if way.startswith("Drop"):
            page.get_by_role("button", name="Yes").click()
        expect(page.get_by_role("heading", name="Ways out")).to_be_hidden()
        expect(verdict).not_to_contain_text("short")
        page.get_by_role("button", name="Undo").click()
        expect(verdict).to_contain_text("2 h short")


def test_postponing_that_also_deletes_asks_first(page, site, tasks):
    def fill(_):
        add_study_tasks([{"title": "Paper", "due": "2027-01-20"}, {"title": "Poster", "hours": 40, "due": "tomorrow"}])
        add_study_tasks([{"title": "Draft", "hours": 20, "due": "2026-12-26"}], "Paper")

    run(site, fill)
    page.goto("./week")
    page.get_by_role("button", name="Postpone and drop").click()
    expect(page.get_by_role("dialog")).to_contain_text("Poster")
    page.get_by_role("button", name="Yes").click()
    expect(page.locator(".verdict")).to_contain_text("It fits")
    assert tasks("title", "due") == [("Paper", "2027-01-20"), ("Draft", None)]


@pytest.mark.parametrize(("times", "hour"), [("10:00 to 11:00", "10:00"), ("9:00 to 11:00", "09:00")])
def test_a_pin_and_the_class_under_it_lie_side_by_side_at_their_own_times(page, cli, times, hour):
    cli("busy", "Lecture tomorrow 10am to 12"), cli("add", "3h Essay monday")
    cli("pin", "essay", f"tomorrow {times}", "--yes"), page.goto("./week")
    pin, lecture = (page.locator(kind).bounding_box() for kind in (".is-pinned", ".is-busy"))
    assert pin["y"] == pytest.approx(point(page, "2026-12-26", hour)[1], abs=4)
    assert lecture["y"] == pytest.approx(point(page, "2026-12-26", "10:00")[1], abs=4)
    assert abs(pin["x"] - lecture["x"]) >= pin["width"]
