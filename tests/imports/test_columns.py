"""How a list's columns are chosen, doubted or refused."""

from pathlib import PurePath

import pytest

from deskmate.errors import InvalidInput
from deskmate.files.documents import Reader
from deskmate.imports.found import NotAList
from deskmate.imports.importing import read_list
from deskmate.imports.merge import merge
from deskmate.imports.roster import read_roster
from deskmate.imports.table import TableOptions
from deskmate.tasks.task import Task
from tests.support import NOW, ROOT

SAMPLES = ROOT / "tests" / "samples" / "lists"
BOTH = [("Essay", "2027-02-08"), ("Sheet 2", "2027-03-15")]


def read(text, name="list.csv", **columns):
    return read_list(PurePath(name), [("", text)], TableOptions(columns), NOW)


def sample(name, home):
    with Reader(home) as reader:
        return read_list(PurePath(name), reader.read(SAMPLES / name, name), TableOptions(), NOW)


def fields(found, *names):
    return [tuple(entry.fields.get(name) for name in names) for entry in found.entries]


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("no-header-weekday.csv", "due", ["2027-02-05", "2027-02-12", "2027-03-01", "2027-04-13"]),
        ("no-header-weekday.csv", "course", [None] * 4),
        ("no-header-course.csv", "course", ["Optics", "Optics", "Logic", "Logic"]),
        ("no-header-course.csv", "title", ["Sheet 1", "Sheet 2", "Quiz 1", "Quiz 2"]),
        ("ticktick.csv", "due", ["2027-02-19", "2027-02-03", None]),
        ("ticktick.csv", "priority", ["high", None, "low"]),
        ("ticktick.csv", "done", [None, True, None]),
        ("ticktick.csv", "course", ["BIO 120"] * 3),
        ("outlook-done.csv", "done", [True, None]),
        ("plugin-dates.md", "due", ["2027-03-08", "2027-03-15"]),
        ("plugin-dates.md", "title", ["Seminar notes", "Return the tripod"]),
        ("notion-relation.csv", "course", ["Ecology"]),
        ("due-heading.csv", "due", [None, "2027-02-23"]),
        ("title-heading.md", "due", ["2027-02-15", "2027-04-16"]),
        ("schedule-exam-topic.csv", "kind", [None, None, "exam", None]),
        ("schedule-exam-topic.csv", "due", ["2027-02-09", "2027-02-16", "2027-02-23", "2027-03-02"]),
    ],
)
def test_a_list_from_the_field(home, name, field, values):
    found = sample(name, home)
    assert [entry.fields.get(field) for entry in found.entries] == values
    assert found.doubts == []


@pytest.mark.parametrize(
    ("name", "cause", "sheets"),
    [
        ("courses-side-by-side.csv", "side by side", 1),
        ("grades-stacked.xlsx", "one below another", 1),
        ("timetable.xlsx", "timetable of classes", 0),
    ],
)
def test_a_sheet_from_the_field_that_is_no_list(home, name, cause, sheets):
    with pytest.raises(NotAList, match=cause) as refusal:
        sample(name, home)
    assert len(refusal.value.sheets) == sheets


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ((SAMPLES / "roster-section-row.csv").read_text(), ["ife@example.edu", "bo@example.edu"]),
        ("Last name,First name,Year\nEnrolled,,\nLind,Bo,2\nWaiting list,,\nNg,Al,1", ["bo.lind", "al.ng"]),
        ("Login,Name,Year\nEnrolled,,\nbo,Bo Lind,2\nal,,", ["bo", "al"]),
    ],
    ids=range(3),
)
def test_a_section_of_a_roster_is_no_student(text, names):
    assert read_roster([("", text)]).names == names


@pytest.mark.parametrize(
    "text",
    [
        "Tehtävä;Palautus\nEssay;8.2.2027\nSheet 2;15.3.2027",
        "Kevät 2027\n\nPalautus\tTehtävä\n2027-02-08\tEssay\n2027-03-15\tSheet 2",
        "Task,Due,Date\nEssay,Monday,2027-02-08\nSheet 2,Mon,2027-03-15",
        "Task,Created,Hand-in deadline\nEssay,2026-12-01,2027-02-08\nSheet 2,2026-12-02,2027-03-15",
        "Aufgabe;Frist\nEssay;Montag, 8. Februar 2027\nSheet 2;15. März",
        "Tarea,Fecha\nEssay,8 de febrero de 2027\nSheet 2,lunes 15 de marzo",
        "Essay,8 février 2027\nSheet 2,15 марта 2027 г.",
        "課題,締切\nEssay,2027年2月8日\nSheet 2,3月15日(月)",
        "Task,Due\nEssay,20270208\nSheet 2,20270315",
        "date,title\n# Optics\n2027-02-08,Essay\n# Logic (weeks 5, 7, 9)\n# to be checked\n2027-03-15,Sheet 2",
        "Task,Due\nEssay,M 2/8\nSheet 2,~~3/14~~ 3/15 (extended)",
        "Task,Due\nEssay,Feb 1-8\nSheet 2,1 March - 15 March",
        "Task,Due\nWeek 1,\nEssay,2027-02-08\nWeek 6,\nSheet 2,2027-03-15",
        'Task,Due\n"<a href=""x"">Essay</a>",2027-02-08\n[Sheet 2](s.pdf),2027-03-15',
        "Date,Topic,Homework due,Lab due\nFeb 8,Joins,Essay,\nFeb 9,The Turing test,,\nMar 15,Locks,,Sheet 2",
        "Date,Topic,Work\nFeb 1,Joins,Essay (due Feb 8)\nFeb 9,Keys,Sheet 2 out; Sheet 2 due 15 March",
    ],
    ids=range(16),
)
def test_titles_and_deadlines_are_found_with_no_doubt(text):
    found = read(text)
    assert fields(found, "title", "due") == BOTH
    assert found.doubts == []


def test_a_module_of_a_schedule_is_no_course_and_no_exam():
    found = read("Date,Module,Due\n2027-02-08,Midterm exam,Essay\n2027-03-15,Midterm exam,Sheet 2")
    assert fields(found, "title", "course") == [("Essay", None), ("Sheet 2", None)]


def test_a_date_with_a_time_says_more_than_the_same_date():
    found = read("Task,Due date,Deadline\nEssay,2027-02-08,2027-02-08 17:00")
    assert fields(found, "due") == [("2027-02-08T16:00:00Z",)]
    assert found.doubts == []


def test_a_named_zone_counts():
    assert fields(read("Task,Due\nEssay,Feb 8 11:59pm ET"), "due") == [("2027-02-09T04:59:00Z",)]


def test_a_time_with_no_separators_keeps_its_zone():
    assert fields(read("Task,Due\nEssay,20270208T235959-0500"), "due") == [("2027-02-09T04:59:00Z",)]


def test_a_timetable_of_exams_has_their_hours():
    found = read("Course,Exam date,Start,End\nMATH 101,2027-05-10,09:00,11:00")
    assert fields(found, "kind", "due", "ends") == [("exam", "2027-05-10T07:00:00Z", "2027-05-10T09:00:00Z")]


def test_a_status_or_priority_that_is_not_understood_is_named():
    found = read("Task,Status,Priority\nA,Submitted late,High\nB,Graded (A),3\nC,In progress,Medium\nD,Graded (A),")
    assert fields(found, "done") == [(True,), (None,), (None,), (None,)]
    assert found.remarks[1:] == [
        'Not understood, and taken as not done: "Graded (A)"',
        'Not understood, and taken as normal priority: "3"',
    ]


def test_a_final_deadline_is_no_exam():
    found = read("Final deadline: 17 April\nFinal: 20 April", "n.md")
    assert fields(found, "kind") == [(None,), ("exam",)]


def test_a_plain_line_with_no_date_is_named():
    found = read("Essay - Feb 8\nRead chapter four\nQuiz 2 - 15 March", "n.txt")
    assert found.remarks == ["Passed over 1 line with no date, at line 2"]


def test_a_course_above_its_rows_is_theirs():
    found = read("Task,Due\nBIO 120,\nEssay,2027-02-08\nCHEM 110: Bonds,\nSheet 2,2027-03-15\nBIO 120 essay,")
    assert fields(found, "course") == [("BIO 120",), ("CHEM 110: Bonds",), ("CHEM 110: Bonds",)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Tehtävä,Annettu,Palautus\nEssay,2027-01-08,2027-02-08", '"Palautus" and "Annettu"'),
        ("Task,Draft due,Final due\nEssay,2027-01-08,2027-02-08", '"Draft due" and "Final due"'),
        ("Task,Due,Date\nEssay,Friday,2027-02-08", '"Date" is taken as the deadline, since it has dates and "Due"'),
        ("Glaciers,Ice,2027-02-08\nRivers,Water,2027-03-15", '"column 1" and "column 2"'),
        ("Task,Due\nA,Friday\nB,Friday\nC,Friday", "only weekdays"),
        ("Name,Due\nSam,2027-02-08\nSam,2027-02-09\nSam,2027-02-10", "Every title"),
        ("Task,Due\n2027-02-01,2027-02-08", "are dates"),
        ("Task,Due\nA,2027-02-08\nB,Week 3\nC,Week 4", "2 of its 3 rows"),
        ("Date,Topic\n2027-02-08,Joins\n2027-02-10,Keys", "schedule of classes"),
        ("Date,Topic,Assignment\n2027-02-08,Joins,Sheet 1\n2027-02-10,Keys,", "may be set on that day"),
        ("Task,Palautus\nEssay,8 helmikuuta", 'though "Palautus" seems to have dates'),
        ("Task,Start\nEssay,2027-02-08", 'though "Start" seems to have dates'),
        ("Payee,Booked\nBakery,2026-02-08\nRent,2026-03-01", "all their dates have passed"),
        ("Title,Date\nJoins,2027-02-08\nNo class,2027-02-10", "schedule of classes"),
        ("Date,Topic / Activity,Homework\nWeek 1 - Feb 8,Joins,Sheet 1", "may be set on that day"),
        ("Course,Date,Room\nBIO 120,2027-02-08,Gym", '"Course" is taken for their titles'),
    ],
    ids=range(16),
)
def test_a_doubt_is_said(text, named):
    assert named in " ".join(read(text).doubts)


def test_the_user_s_choice_ends_a_doubt():
    found = read("Task,Draft due,Final due\nEssay,2027-01-08,2027-02-08", due="Final due")
    assert fields(found, "due") == [("2027-02-08",)]
    assert found.doubts == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Time,Monday,Tuesday,Wednesday\n9:00,Optics,,Logic\n10:00,,Optics,", "timetable"),
        (",9:00,10:00,11:00\nMon,Optics,,Logic\nTue,,Optics,", "timetable"),
        ("Course,Days,Time\nBIO 120,MWF,9:30-10:20\nLAW 101,TTh,14:00-15:20", "timetable"),
        ("Task,Due,Task,Due\nEssay,2027-02-08,Lab,2027-02-09", "side by side"),
        ("Week,BIO 120,LAW 101\n2027-02-08,Lab 1,Memo", "side by side"),
        ("Task,Due\nEssay,2027-02-08\n\nExam,Due\nFinal,2027-04-01", "one below another"),
        ("Tehtävä,Palautus\nEssay,8 helmikuuta 2027", "none of its deadlines can be read"),
        ("Colour,Shape\nRed,Round", "no heading names"),
    ],
    ids=range(8),
)
def test_what_is_no_list_is_refused_with_its_cause(text, cause):
    with pytest.raises(NotAList, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        (
            "Task,Due,,Task,Due\nA,2027-01-04,x,B,2027-02-08",
            ["Task", "Due", "column 3", "Task (column 4)", "Due (column 5)"],
        ),
        ("A,2027-01-04,,B,2027-02-08", [f"column {number}" for number in range(1, 6)]),
    ],
)
def test_each_column_of_a_refused_sheet_can_be_chosen(text, headings):
    with pytest.raises(NotAList) as refusal:
        read(text)
    assert refusal.value.sheets[0].headings == headings
    assert fields(read(text, title=headings[3], due=headings[4]), "title", "due") == [("B", "2027-02-08")]


def test_a_heading_that_is_missing_at_the_end():
    (sheet,) = read("Task,Course\nEssay,Art,2027-02-08\nMemo,Law,2027-03-15").sheets
    assert sheet == (
        "",
        ["Task", "Course", "column 3"],
        ["Essay", "Art", "2027-02-08"],
        {"title": 0, "course": 1, "due": 2},
    )


@pytest.mark.parametrize(
    "name", ["ticktick.csv", "outlook-done.csv", "schedule-exam-topic.csv", "no-header-course.csv"]
)
def test_choosing_the_columns_that_were_found_changes_nothing(name):
    text = (SAMPLES / name).read_text()
    found = read(text)
    (sheet,) = found.sheets
    assert read(text, **{field: sheet.headings[at] for field, at in sheet.columns.items()}).entries == found.entries


def test_a_column_that_is_not_there_is_named():
    with pytest.raises(InvalidInput, match=r'No column is "When"\. There are "Task", "Due"'):
        read("Task,Due\nEssay,2027-02-08", due="When")


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("no-header-weekday.csv", {"title": "Field diary 1", "course": "homework", "said": "friday  None"}),
        ("ticktick.csv", {"title": "Cell poster", "said": "2027-02-18T23:00:00+0000  None"}),
        ("ticktick.csv", {"title": "Tidy notes", "said": "  None"}),
        ("no-header-course.csv", {"title": "Lenses", "said": "Feb 8  None"}),
        ("plugin-dates.md", dict.fromkeys(["title", "said"], "Seminar notes (@2027-03-08)")),
    ],
)
def test_a_row_that_was_read_otherwise_keeps_its_task(home, name, before):
    found = sample(name, home)
    stored = Task(1, before["title"], course=before.get("course"), source=before | {"origin": found.origin, "key": ""})
    assert list(merge(found, [stored], NOW).matches.values()) == [stored]


@pytest.mark.parametrize(
    "text",
    [
        "- Essay, due 8 February\n- Sheet 2 (due Mon 15 March)",
        "---\ndate: 2026-01-01\n---\nUpdated: 1 Dec 2026\n\n1. **Feb 8** - Essay\n2. 3/15: Sheet 2",
        "## Essay\n**Due:** Monday, February 8, 2027\n\n## Sheet 2\n- Released: 1 March\n- Due: 15 March",
        "## 8 Feb\n- Essay\n\n## 15 March\n- Sheet 2",
        "Essay: 8. Februar\n15. März 2027: Sheet 2",
        "|Part|Weight|\n|-|-|\n|Exam|50%|\n\n- Essay: 2027-02-08\n- Sheet 2: 2027-03-15",
        "<table><tr><th>Week<th>Task<th>Due<tr><td rowspan=2>1<td><a href='https://x.example'>Essay</a><td>Feb 8"
        "<tr><td>Sheet 2<td>Mar 15</table>",
        "- [ ] Essay @due(2027-02-08)\n- [ ] Sheet 2 due:2027-03-15",
        "- [ ] Essay start:: 2027-02-01 due:: 2027-02-08\n- [ ] Sheet 2 due:: 2027-03-15",
    ],
    ids=range(9),
)
def test_deadlines_in_markdown(text):
    found = read(text, "notes.md")
    assert fields(found, "title", "due") == BOTH
    assert found.doubts == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("## 8 Feb\n- [ ] Essay", "given no deadline"),
        ("- [ ] Essay\n\n|Task|Due|\n|-|-|\n|Memo|8 Feb|", "a table has dates too"),
        ("- Essay 8 Feb\n- Memo\n- Poster", "leaves out 2 lines"),
        ("- Essay 8 Feb, resit 15 March", "two dates"),
    ],
)
def test_a_doubt_about_markdown(text, named):
    assert named in " ".join(read(text, "notes.md").doubts)


def test_a_syllabus_in_prose_is_no_list():
    with pytest.raises(NotAList, match="prose"):
        read(
            "We meet in the old library, and on 8 February you will each hand in an essay on a topic that you choose.",
            "s.md",
        )


@pytest.mark.parametrize(("heading", "is_in_doubt"), [("✓", False), ("✔️", False), ("", True)])
@pytest.mark.parametrize("cells", [("TRUE", "FALSE"), ("✓", "")])
@pytest.mark.parametrize("form", ["{0},{1}\n", "{1},{0}\n"], ids=["first", "last"])
def test_ticks_under_a_tick_or_no_heading_say_what_is_done(heading, is_in_doubt, cells, form):
    rows = zip((heading, *cells), ("Task,Due", "Essay,2027-02-08", "Sheet 2,2027-03-15"), strict=True)
    found = read("".join(form.format(*row) for row in rows))
    assert fields(found, "title", "done") == [("Essay", True), ("Sheet 2", None)]
    assert bool(found.doubts) == is_in_doubt


@pytest.mark.parametrize(
    ("heading", "cell", "start"),
    [
        ("Assigned", "2027-02-01", "2027-02-01"),
        ("Date set", "2027-02-01", "2027-02-01"),
        ("Assigned", "2027-02-20", None),
        ("Assigned", "Sam", None),
    ],
)
def test_the_day_on_which_work_was_assigned_is_its_start(heading, cell, start):
    assert fields(read(f"Task,{heading},Due\nEssay,{cell},2027-02-08"), "start", "due") == [(start, "2027-02-08")]
