"""One course's grading: the table, the what-if and the edits. And what Tasks does with points and categories."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from deskmate.grades.standing import standings
from deskmate.grades.syllabus import set_scheme
from deskmate.tasks import drafts
from deskmate.tasks.courses import Names
from deskmate.tasks.task import OF_THE_GRADE, Task
from deskmate.tools import add_study_tasks
from deskmate.web.scheme_table import SchemeTable
from deskmate.web.screens.tasks import _whole_worth
from tests.support import NOW

# For each course, its tasks with their worth and mark. In BIO 101 they have the ids 1 to 7, and Quizzes has 8.
COURSES = {
    "BIO 101": [
        *((f"Quiz {number}", "", mark) for number, mark in enumerate(("90%", "40%", "70%", "80%"), 1)),
        ("Midterm", "30%", "75%"),
        ("Final", "52%", ""),
        ("Survey", "2% extra credit", "100%"),
    ],
    "ECON 210": [("Essay", "150 points", "120/150"), ("Test", "100 points", "90/100"), ("Exam", "250 points", "")],
    "HIST 210": [("Paper", "60%", "80%"), ("Oral", "55%", ""), ("Map quiz", "", "70%")],
}


def fill(desk):
    for course, parts in COURSES.items():
        add_study_tasks([{"title": t, "course": course, "weight": worth, "mark": mark} for t, worth, mark in parts])
        if course == "BIO 101":
            quizzes = {"title": "Quizzes", "worth": "18%, best 9 of 11", "tasks": ["quiz"]}
            set_scheme(desk, course, [quizzes], "A 93, A- 90, B+ 87, B 83, B- 80, C 70")


@pytest.fixture
def term(site):
    assert site.assistant().run("Add my term", fill).ok


def cells(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name)).get_by_role("cell")


def send(page, reply):
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text(reply)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_the_table_leads_to_each_figure_and_a_what_if_stores_nothing(page, term, tasks):
    before = tasks()
    page.goto("./courses/grading?course=BIO+101")
    expect(cells(page, "Quizzes")).to_have_text(["18%", "85%", "3.4%"])
    expect(cells(page, "Quiz 2")).to_have_text(["dropped", "40%", "–"])
    expect(cells(page, "7 items not listed yet")).to_have_text(["14%", "–", "–"])
    page.get_by_label("Target grade").fill("b")
    send(page, "remembered")
    sums = ["25.9 ÷ 34 + 2% = 78.18%", "(27.9 + 66) ÷ 100 = 93.9%", "(83 − 27.9) ÷ 66 = 83.49%"]
    expect(page.locator(".sums dd")).to_have_text(sums)

    page.get_by_label("On which part").select_option(label="on Final")
    page.get_by_label("What if I get").fill("lots")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("is unclear")
    expect(page.get_by_label("What if I get")).to_have_value("lots")
    page.get_by_label("What if I get").fill("70")
    page.keyboard.press("Enter")
    expect(cells(page, "Final")).to_have_text(["52%", "70%", "36.4%"])
    assert tasks() == before


def test_a_problem_takes_the_place_of_the_figures_until_it_is_corrected(page, term):
    page.goto("./courses")
    history = page.get_by_role("region", name="HIST 210")
    expect(history).to_contain_text("The weights add up to 115%")
    expect(history.get_by_role("term")).to_have_text(["Time spent"])
    history.get_by_role("link", name="Correct the grading").click()
    page.get_by_role("link", name="Edit Oral").press("Enter")
    weight = page.locator(".part-editor").get_by_label("Weight")
    weight.fill("much")
    send(page, "is unclear")
    expect(weight).to_have_value("much")
    weight.fill("40")
    send(page, "weight was 55%")
    expect(page.locator(".figures dd")).to_have_text(["80%", "88%", "0 h"])
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("The weights add up to 115%")).to_be_visible()


def test_a_scheme_is_built_with_a_category_its_items_a_mark_and_a_scale(page, cli, tasks):
    cli("add", "Lab 1", "--course", "CHEM", "--weight", "5", "--mark", "60")
    cli("add", "Lab 2", "--course", "CHEM", "--mark", "92")
    page.goto("./courses/grading?course=CHEM")
    page.get_by_text("A category, whose").click()
    for label, text in (("Name", "Labs"), ("Weight", "30"), ("Number of items", "4"), ("Lowest dropped", "1")):
        page.locator("#new-category").get_by_label(label).fill(text)
    send(page, "Added #3 Labs")
    page.get_by_role("link", name="Edit Labs").click()
    page.get_by_role("checkbox", name="Lab 1").check()
    page.get_by_role("checkbox", name="Lab 2").check()
    send(page, "Updated #2")
    assert tasks("parent", "weight") == [(3, None), (3, None), (None, 30)]

    page.get_by_label("Letter scale").fill("A 90\nB 80")
    page.keyboard.press("Tab")
    send(page, "A 90, B 80")
    expect(page.locator(".figures dd").first).to_have_text("92% (A)")

    page.get_by_role("checkbox", name="Lab 1").uncheck()
    page.locator(".part-editor").get_by_label("Lowest dropped").fill("")
    send(page, "number to drop was 1")
    assert tasks("parent", "drop_lowest") == [(None, None), (3, None), (None, 0)]

    page.get_by_role("link", name="Edit Lab 1").click()
    page.locator(".part-editor").get_by_label("Mark").fill("16/20")
    page.locator(".part-editor").get_by_label("Category").select_option(label="Labs")
    page.get_by_role("button", name="Save", exact=True).focus()
    send(page, "mark was 60%")
    expect(cells(page, "Labs")).to_have_text(["30%", "86%", "12.9%"])


def test_a_repeat_that_shares_its_weight_is_edited_at_its_newest_time(page, cli, tasks):
    cli("add", "Quiz every friday until 15 January", "--course", "PSYCH", "--weight", "20% together")
    page.goto("./courses/grading?course=PSYCH&open=1")
    editor = page.locator(".part-editor")
    editor.get_by_label("Mark").fill("80")
    send(page, "mark 80%")
    expect(editor.get_by_role("textbox")).to_have_count(1)
    page.goto("./courses/grading?course=PSYCH&open=2")
    editor.get_by_label("Weight of all times").fill("24")
    send(page, "weight was 20%")
    assert tasks("weight", "drop_lowest") == [(24, 0), (24, 0)]


def test_a_category_is_no_work_and_its_items_are_no_steps(page, term):
    page.goto("./")
    expect(page.locator("main")).not_to_contain_text("Quizzes")
    page.goto("./tasks?status=all&open=8")
    expect(page.locator("#editor").get_by_role("button")).to_have_text(["Save", "Delete"])
    expect(page.get_by_role("checkbox", name="Select Quizzes")).to_have_count(0)
    expect(page.locator("[data-now^='1:']")).to_contain_text("In Quizzes")


def test_the_editor_on_tasks_shows_and_keeps_what_a_task_is_worth(page, term, tasks):
    before = tasks("parent", "mark", *OF_THE_GRADE)
    for number, worth in ((1, ""), (7, "2%, extra credit"), (8, "18% together, best 9 of 11"), (9, "150 points")):
        page.goto(f"./tasks?open={number}")
        expect(page.locator("#editor").get_by_label("Weight")).to_have_value(worth)
        page.locator("#editor").get_by_label("Title").fill(f"Renamed {number}")
        send(page, f"Updated #{number}")
    assert tasks("parent", "mark", *OF_THE_GRADE) == before
    page.locator("#editor").get_by_label("Weight").fill("")
    send(page, "points was 150")


QUIZZES = Task(1, "Quizzes", weight=20, drop_lowest=2, item_count=11)
WEEKLY = Task(1, "Quiz", due=NOW.date(), repeat="every week", weight=18, drop_lowest=1)
SURVEY = Task(1, "Survey", weight=3, points=10, bonus=True)


@pytest.mark.parametrize(
    ("task", "typed", "worth"),
    [
        (QUIZZES, "25% together, best 9 of 11", "25% together, best 9 of 11"),
        (QUIZZES, "200 points together, drop lowest 1", "200 points together, drop lowest 1"),
        (QUIZZES, "25", "25% together"),
        (QUIZZES, "", "together"),
        (WEEKLY, "20% together, 12 items", "20% together, 12 items"),
        (WEEKLY, "20%", "20% together"),
        (WEEKLY, "2% each", "2%"),
        (WEEKLY, "", ""),
        (SURVEY, "4%, 10 points, extra credit", "4%, 10 points, extra credit"),
        (SURVEY, "3%, 10 points", "3%, 10 points"),
        (SURVEY, "10 points, extra credit", "10 points, extra credit"),
        (SURVEY, "none", ""),
    ],
)
def test_the_weight_field_says_all_that_a_task_is_worth(task, typed, worth):
    fields = drafts.edits(_whole_worth(typed, task), NOW, task)
    assert Task.from_json(task.fields() | fields, None).worth == worth


def test_a_course_by_points_is_summed_in_the_points_that_are_kept():
    sizes = [Task(2, "Short", parent=1, points=10, mark=90), Task(3, "Long", parent=1, points=50, mark=10)]
    tasks = [Task(1, "Homework", drop_lowest=1), *sizes, Task(4, "Final", points=100)]
    table = SchemeTable(standings(tasks, Names(), NOW)[0])
    assert table.sums() == {"Average so far": "9 ÷ 10 = 90%", "Best possible": "(9 + 100) ÷ 110 = 99.09%"}


@pytest.mark.parametrize(("width", "scheme"), [(1366, "light"), (360, "dark")])
def test_axe_finds_nothing_serious_and_nothing_scrolls_sideways(page, term, width, scheme):
    page.set_viewport_size({"width": width, "height": 768})
    page.emulate_media(color_scheme=scheme)
    for query in ("BIO+101&open=8", "ECON+210&if=11%3D200", "HIST+210&open=14"):
        page.goto(f"./courses/grading?course={query}")
        expect(page.get_by_role("table")).to_be_visible()
        found = Axe().run(page).response["violations"]
        assert [(query, each["id"]) for each in found if each["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, query
