"""Courses: marks, targets, renaming, and the term's load."""

from datetime import date, timedelta

from playwright.sync_api import expect

from deskmate.planning.weeks import term_load
from deskmate.tasks.task import Task
from deskmate.web.load_chart import OTHERS, chart_of
from tests.support import NOW

MONDAY = date(2026, 12, 28)


def week(number):
    return MONDAY + timedelta(weeks=number)


def test_marks_a_target_the_chart_and_a_merge(page, cli, tasks):
    page.goto("./courses")
    expect(page.get_by_text("No courses yet")).to_be_visible()
    added = [
        {"title": "Midterm", "course": "BIO 101", "hours": 4, "due": "2026-12-29", "weight": "40%"},
        {"title": "Final", "course": "BIO 101", "hours": 10, "due": "2027-01-12", "weight": "60%"},
        {"title": "Sketch", "course": "Art & <b>", "hours": 2, "due": "2027-01-13"},
    ]
    cli.tool("add_study_tasks", tasks=added)
    cli("spent", "1", "3h")
    cli("edit", "1", "--mark", "70")
    biology = page.get_by_role("region", name="BIO 101")
    expect(biology.get_by_role("definition")).to_have_text(["70%", "88%", "3 h"])
    art = page.get_by_role("region", name="Art & <b>")
    expect(art.get_by_role("link", name="open task")).to_have_attribute("href", "./tasks?course=Art+%26+%3Cb%3E")

    for target, answer in (("lots", "is unclear"), ("95", "95% is out of reach"), ("79", "you need 85% on #2 Final")):
        page.get_by_label("Target grade").fill(target)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
        expect(page.locator("[aria-busy]")).to_have_count(0)

    assert cli.json("grades", "bio")[0]["target"] == 79

    expect(page.get_by_role("img", name="the week of 11 Jan, with 12 h")).to_be_visible()
    page.get_by_text("Show as a table").click()
    expect(page.get_by_role("row", name="11 Jan").get_by_role("cell")).to_have_text(["2 h", "10 h", "12 h"])

    art.get_by_text("Rename or merge").click()
    for name, reply in (("none", "is no name"), ("Drawing", "is now Drawing"), ("bio 101", "are now one course")):
        if name == "bio 101":
            page.get_by_role("region", name="Drawing").get_by_text("Rename or merge").click()
        page.get_by_role("combobox", name="New name for").fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(reply)
        expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.get_by_role("heading", name="Drawing")).to_have_count(0)
    assert tasks("course") == ["BIO 101"] * 3


def test_the_load_counts_steps_once_and_each_repeat_and_says_what_it_leaves_out():
    history = [
        Task(1, "Paper", 10, week(2)),
        Task(2, "Sources", 3, week(0) + timedelta(6), parent=1, done=True),
        Task(3, "Draft", 4, parent=1),
        Task(4, "Some day", 5),
        Task(5, "Thesis", 90, week(60)),
        Task(6, "Last year", 7, week(-50), done=True),
        Task(7, "Unsized", None, week(1)),
    ]
    load = term_load({"HIST": history, "MATH": [Task(8, "Sheet", 1, week(1), repeat="every week")]}, NOW)
    assert load.weeks == {
        week(-1): {},
        week(0): {"HIST": 3},
        week(1): {"HIST": 0.5, "MATH": 1},
        week(2): {"HIST": 7, "MATH": 1},
        week(3): {"MATH": 1},
    }
    assert (load.undated_hours, load.later_hours, load.unestimated) == (5, 90, 1)


def test_the_chart_stacks_within_its_scale_and_groups_the_smallest_courses():
    chart = chart_of(term_load({f"C{hours}": [Task(hours, "Work", hours, MONDAY)] for hours in range(1, 14)}, NOW))
    pieces = chart.bars[1].pieces
    assert (pieces[-1].name, pieces[-1].hours, pieces[-1].top) == (OTHERS, 1 + 2 + 3, 9)
    assert sum(piece.height for piece in pieces) == 91
    assert chart.lines[-1] == (100, 0)
    assert chart_of(term_load({}, NOW)) is None


def test_a_term_with_no_estimates_has_a_chart_of_assumed_hours(page, cli):
    cli("add", "Essay", "--course", "HIST 200", "--due", "12 Jan"), page.goto("./courses")
    expect(page.get_by_role("img", name="the week of 11 Jan, with 6 h")).to_be_visible()
    expect(page.locator(".term-load")).to_contain_text("includes 6 h that are assumed")


def test_assumed_hours_count_once_with_steps_logged_time_and_repeats():
    log = [{"day": str(NOW.date()), "hours": 0.5}]
    history = [Task(1, "Paper", 10, week(2)), Task(2, "Draft", None, week(1), parent=1)]
    maths = [Task(3, "Quiz", None, week(2), repeat="every week", log=log)]
    load = term_load({"HIST": history, "MATH": maths}, NOW)
    assert [load.weeks[week(n)] for n in (1, 2, 3)] == [{"HIST": 5}, {"HIST": 5, "MATH": 1}, {"MATH": 1}]
    assert load.assumed_hours == 5 + 0.5 + 1
