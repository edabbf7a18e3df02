"""Importing and exporting, on the real server."""

import csv
import json
import os
from datetime import date, datetime, timedelta

import icalendar
import pytest
import responses
import xlsxwriter

from deskmate.tools import add_study_task, import_tasks
from tests.support import NOW, calendar, tree

pytestmark = pytest.mark.usefixtures("server")


def essay(day, uid="event-assignment-1", more=""):
    return f"UID:{uid}|DTSTART;VALUE=DATE;VALUE=DATE:202701{day}|SUMMARY:Essay [ENG 101]{more}"


QUIZ = "UID:q|DTSTART:20270105T220000Z|DTEND:20270105T220000Z|SUMMARY:Quiz &amp\\; test closes|CATEGORIES:BIO"


def test_deadlines_become_tasks_and_the_rest_is_reported(load, tasks):
    opens = "UID:o|DTSTART:20270104T080000Z|DTEND:20270104T080000Z|SUMMARY:Quiz opens"
    lecture = "UID:l|DTSTART:20270104T080000Z|DTEND:20270104T090000Z|SUMMARY:Lecture"
    result = load("feed.ics", calendar(essay("10"), QUIZ, opens, lecture, "UID:b|DTSTART:soon|SUMMARY:Broken"))
    assert tasks("title", "course", "due", "hours") == [
        ("Essay", "ENG 101", "2027-01-10", None),
        ("Quiz & test", "BIO", "2027-01-05T23:00:00+01:00", None),
    ]
    assert "2 added, 0 updated, 0 unchanged, 3 skipped" in result.out
    assert 'entry 3 "Quiz opens": it is an opening' in result.out


def test_importing_again_adds_nothing_and_keeps_the_user_s_edits(load, cli, tasks, user):
    user.says = True  # The numbered copy is a new version of the list.
    load("feed.ics", calendar(essay("10"), QUIZ, "UID:x|DTSTART;VALUE=DATE:20270201|SUMMARY:Unwanted"))
    (cli("done", "quiz"), cli("edit", "essay", "--title", "My essay", "--hours", 4), cli("delete", "unwanted", "--yes"))
    before = tasks()
    assert "0 added, 0 updated, 3 unchanged" in cli("import", "feed.ics").out
    assert tasks() == before
    moved = load("feed (1).ics", calendar(essay("12", uid="event-assignment-override-9"), QUIZ))
    assert "Moved: #1 My essay, from Sun 10 Jan 2027 to Tue 12 Jan 2027" in moved.out
    assert tasks() == [before[0] | {"due": "2027-01-12"}, before[1]]
    cli("edit", 1, "--due", "11 Jan")
    assert "Kept the deadline" in load("feed.ics", calendar(essay("20", uid="z"))).out
    assert tasks("due")[0] == "2027-01-11"


def test_uids_that_change_at_every_download(load, tasks):
    for download in "ab":
        load("learn.ics", calendar(*(essay(day, uid=download + day) for day in ("10", "17"))))
    load("learn.ics", calendar(essay("10", uid="c"), essay("18", uid="d")))
    assert tasks("due") == ["2027-01-10", "2027-01-18"]


def test_two_courses_lists_do_not_overwrite_each_other(load, tasks):
    for course, day in (("Bio", "01"), ("Chem", "02")):
        load(f"{course}/deadlines.csv", f"Task,Due\nMidterm,2027-02-{day}")
        load(f"{course}.ics", calendar(f"UID:{course}|SUMMARY:Final|DTSTART;VALUE=DATE:202705{day}"))
    assert tasks("due") == ["2027-02-01", "2027-05-01", "2027-02-02", "2027-05-02"]


def test_a_finished_task_does_not_swallow_next_week_s(load, cli, tasks):
    load("feed.ics", calendar(essay("04", uid="a")))
    cli("done", 1)
    load("feed.ics", calendar(essay("11", uid="b")))
    assert tasks("done") == [True, False]


def test_a_task_typed_by_hand_follows_the_list_and_a_backup_does_not_double_it(load, cli, tasks):
    cli("add", "2h Poster due 2027-01-20"), cli("export", "b.json")
    assert "Linked #1" in load("t.csv", "Task,Due\nPoster,2027-01-20").out
    load("t.csv", "Task,Due\nPoster,2027-01-15")
    cli("import", "b.json")
    assert tasks("due", "hours") == [("2027-01-15", 2)]


def test_a_relative_deadline_does_not_drift(load, cli, tasks, monkeypatch):
    load("l.md", "- [ ] Slides due monday"), load("t.csv", "Task,Due\nQuiz,tomorrow"), cli("done", 1)
    monkeypatch.setattr("deskmate.settings.Settings.now", lambda _: NOW + timedelta(9))
    cli("import", "l.md"), cli("import", "t.csv")
    assert tasks("due") == ["2026-12-28", "2026-12-26"]


def test_a_row_that_looks_like_a_header_is_a_task(load, tasks):
    rows = ["Name:,Me", "Assignment,Type,Due,Status", "Essay,Paper,2027-01-10,", "Homework,Project,2027-01-12,Done"]
    result = load("t.csv", "\n".join([*rows, "Quiz,Test,2027-01-13,Cancelled"]))
    assert tasks("title") == ["Essay", "Homework"]
    assert "row 1: it is above the header" in result.out


def test_a_to_do_s_rule_is_kept_or_reported(load, tasks):
    counted = "UID:1|SUMMARY:A|DTSTART;VALUE=DATE:20270104|DURATION:P2D|RRULE:FREQ=WEEKLY;COUNT=3"
    result = load("t.ics", calendar(counted, "UID:2|SUMMARY:B|RRULE:FREQ=MONTHLY;BYDAY=1MO", kind="VTODO"))
    assert tasks("due", "repeat") == [("2027-01-06", "every week until 2027-01-20"), (None, None)]
    assert "taken once" in result.out


def test_to_dos_and_repeating_deadlines(load, tasks):
    load(
        "todo.ics",
        calendar(
            "UID:1|SUMMARY:Old|PERCENT-COMPLETE:100",
            "UID:2|SUMMARY:New|DUE;VALUE=DATE:20270104|PRIORITY:1|RRULE:FREQ=WEEKLY",
            kind="VTODO",
        ),
    )
    assert tasks("title", "done", "priority", "repeat") == [
        ("Old", True, "normal", None),
        ("New", False, "high", "every week"),
    ]
    series = "UID:s|SUMMARY:Set|DTSTART;VALUE=DATE:20270201|RRULE:FREQ=WEEKLY;COUNT=3|EXDATE;VALUE=DATE:20270215"
    load(
        "sets.ics", calendar("UID:s|SUMMARY:Set|RECURRENCE-ID;VALUE=DATE:20270208|DTSTART;VALUE=DATE:20270209", series)
    )
    assert sorted(tasks("due")[2:]) == ["2027-02-01", "2027-02-09"]


def test_an_import_is_one_undo_and_can_be_made_again(load, cli, tasks):
    result = load("t.csv", "Task,Due\nA,2020-01-01\nB,2020-01-02\nC,2030-01-01\n")
    assert "Already past: 2 deadlines. To close them: deskmate done 1-2" in result.out
    assert cli("done", "1-2").status == 0
    assert tasks("done") == [True, True, False]
    cli("undo", "--yes"), cli("undo", "--yes")
    assert tasks() == []
    assert "3 added" in cli("import", "t.csv").out


TRACKER = [
    ["Timestamp", "Assignment name", "Class Code", "Due date", "Weight"],
    ["1/3/2027 10:00:00", "Quiz 1", "BIO", "2/6/2027", "10"],
    ["1/3/2027 10:05:00", "Quiz 1", "Café", "2/16/2027", "20"],
]
TRACKED = [("Quiz 1", "BIO", "2027-02-06", None), ("Quiz 1", "Café", "2027-02-16", None)]


@pytest.mark.parametrize(
    ("separator", "above", "line_end", "encoding"),
    [
        (",", "", "\n", "utf-8"),
        (";", "sep=;\n", "\r\n", "cp1252"),
        ("\t", "My tasks\n\n", "\r\n", "utf-16"),
        (", ", ",,,,\n", "\r", "utf-8-sig"),
    ],
)
def test_a_tracker_however_it_is_saved(load, tasks, separator, above, line_end, encoding):
    text = above + "\n\n".join(separator.join(row) for row in TRACKER)
    result = load("tracker.csv", text.replace("\n", line_end).encode(encoding))
    assert tasks("title", "course", "due", "hours") == TRACKED
    assert 'title = "Assignment name", due = "Due date", course = "Class Code"' in result.out


def test_a_total_row_is_no_task_and_old_mac_line_ends_do_no_harm(load, tasks):
    assert "row 4" in load("t.csv", "Task,Hours\nA,1.50E+00\nB,１.５\nTotal,3").out
    load("l.md", "# List\r- [ ] C 90min\r")
    assert tasks("title", "hours") == [("A", 1.5), ("B", 1.5), ("C", 1.5)]


def test_a_workbook(folder, tasks):
    with xlsxwriter.Workbook(folder / "t.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("About").write(0, 0, "Read me")
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [
                ["TASK", "Deadline", "Time (min)", "Minutes"],
                ["A", date(2027, 2, 6), "", 90],
                [7, datetime(2027, 2, 7, 5, 30)],
            ]
        ):
            sheet.write_row(number + 2, 1, row)
    assert "2 added" in import_tasks("t.xlsx")
    assert tasks("title", "due", "hours") == [("A", "2027-02-06", 1.5), ("7", "2027-02-07T05:30:00+01:00", None)]


def test_an_unsettled_date_order_is_asked_about(load, cli, tasks):
    result = load("t.csv", "Task,Due\nA,2/6/2027\n")
    assert result.status == 1
    assert 'row 2 has "2/6/2027"' in result.text
    assert "--date-order" in result.text
    assert tasks() == []
    cli("import", "t.csv", "--date-order", "dmy")
    assert tasks("due") == ["2027-06-02"]
    assert "two orders" in load("u.csv", "Task,Due\nA,13/6/2027\nB,6/13/2027").text


def test_columns_can_be_named_and_bad_rows_are_reported(load, cli, tasks):
    text = "Thing,Until,Hours\nA,3 Feb 2027,1\nB,31 Feb 2027,1\n,3 Feb 2027,\nC,TBA,\nD,,lots\nE,1,2,3"
    assert "--column" in load("t.csv", text, "--column", "title=Task").text
    result = cli("import", "t.csv", "--column", "title=thing", "--column", "due=Until")
    assert tasks("title", "due") == [("A", "2027-02-03"), ("C", None), ("D", None)]
    assert all(
        part in result.out
        for part in (
            "row 3: B",
            "row 4: it has no title",
            "Row 5 has no deadline yet",
            "Row 6 has no estimate",
            "row 7: it has more cells",
        )
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'Task,Due\n"A,today\nB,today', "never closed"),
        ("a.csv", "", "empty"),
        ("a.ics", "<html>Log in</html>", "no calendar"),
        ("a.ics", calendar(QUIZ)[:-30], "cut off"),
        ("a.ics", calendar("UID:1|DTSTART:20270101T100000Z|RRULE:FREQ=SECONDLY"), "many times a day"),
        ("a.ics", calendar("UID:1|SUMMARY:A|DTSTART;TZID=Narnia:20270101T100000"), "time zone Narnia"),
        ("a.json", '[{"title": "A"}, {"title": "B", "hours": -1}]', "hours"),
        ("a.json", '[{"title": "A", "hours": "x", "log": 3}]', "not a list of tasks"),
        ("a.json", '{"format": 99}', "newer"),
        ("a.json", '[{"title": "A", "hours": Infinity}]', "not finite"),
        ("a.md", "just prose", "no checklist"),
    ],
    ids=range(11),
)
def test_a_bad_list_stores_nothing_and_names_the_cause(load, tasks, name, content, cause):
    result = load(name, content)
    assert result.status == 1
    assert cause in result.text
    assert tasks() == []


def test_todoist(load, tasks):
    load(
        "t.csv",
        "TYPE,CONTENT,DESCRIPTION,PRIORITY,DATE,TIMEZONE,DURATION,DURATION_UNIT,DEADLINE\n"
        "meta,view_style=list\nsection,Week 1\n"
        "task,* A heading\ntask,Read @home,Slowly,1,today at 05:30,Europe/London,90,minute,\nnote,A comment\n"
        "task,Write,,4,tomorrow,,1,day,2027-02-01\ntask,Drill,,4,every monday,,,,",
    )
    assert tasks("title", "priority", "hours", "due", "repeat") == [
        ("Read", "high", 1.5, "2026-12-25T06:30:00+01:00", None),
        ("Write", "normal", 24, "2027-02-01", None),
        ("Drill", "normal", None, "2026-12-28", "every Monday"),
    ]


def test_notion(load, tasks):
    load(
        "n.csv",
        '\ufeffName,Created,Date,Status\nA,"April 1, 2023","May 2, 2023",Done ✅\n'
        'B,,"May 2, 2023 → May 5, 2023",Not started\n',
    )
    assert tasks("title", "due", "done") == [("A", "2023-05-02", True), ("B", "2023-05-05", False)]


def test_checklists(load, tasks):
    load(
        "l.md",
        "# List\n- [ ] #task A ⏳ 2027-01-01 🛫 2027-01-02 ➕ 2027-01-03 📅 2027-01-04 ⏫ 🔁 every week on Monday\n"
        "  * [X] B ✅ 2027-01-05\n- [-] C\n```\n- [ ] D\n```\n"
        "1. [ ] E (2h), due 20 December\n- [ ] F [due:: 2027-01-06]",
    )
    assert tasks("title", "due", "done", "hours") == [
        ("A", "2027-01-04", False, None),
        ("B", None, True, None),
        ("E", "2026-12-20", False, 2),
        ("F", "2027-01-06", False, None),
    ]
    assert tasks("priority", "repeat")[0] == ("high", "every Monday")


def test_an_import_points_out_likely_duplicates(load):
    add_study_task("The essay", due="2027-01-10", course="eng")
    assert '"Essay" may duplicate #1 The essay' in load("feed.ics", calendar(essay("10"))).out


def test_a_feed_is_remembered_refreshed_and_kept_secret(cli, tasks, server, home):
    address = "https://lms.example/calendar/export?token=s3cr3t"
    with responses.RequestsMock(passthru_prefixes=(server.url,)) as web:
        web.get(address, body=calendar(essay("10"), QUIZ))
        web.get(address, body=calendar(essay("12")))
        web.get(address, status=403)
        results = [cli("import", address.replace("https", "webcal")), cli("import"), cli("import"), cli("history")]
    assert "Moved: #1 Essay" in results[1].out
    assert "No longer in the list, and kept: #2 Quiz" in results[1].out
    assert results[2].status == 1
    assert "HTTP 403" in results[2].out
    assert "s3cr3t" not in "".join(result.text for result in results)
    assert [name for name, content in tree(home).items() if "s3cr3t" in (content or "")] == ["deskmate.db"]
    assert "cannot fetch" in import_tasks(address)
    assert "https://" in cli("import", "http://lms.example/x").text
    assert cli("import", "--forget", "lms.example").status == 0
    assert cli("import").status == 2


def without_ids(rows):
    return [row | {"id": 0} for row in rows]


def test_json_export_imports_again_without_loss(load, cli, tasks, folder):
    load("feed.ics", calendar(QUIZ))
    for _ in range(2):
        add_study_task("Twin", 2, "30 Jan 5pm", "BIO", "high", "two\nlines", "monthly")
    cli("spent", 2, 1, "--day", "last friday"), cli("done", 1), cli("export", "all.json")
    assert "0 added" in cli("import", "all.json").out
    os.environ["API_USERNAME"] = "other"
    cli("import", "all.json"), cli("export", "again.json")
    first, second = (json.loads((folder / name).read_bytes())["tasks"] for name in ("all.json", "again.json"))
    assert len(first) == 3
    assert without_ids(first) == without_ids(second)


def test_in_a_csv_export_no_cell_is_a_formula(cli, tasks, folder):
    for title in ("=SUM(A1)", "+1", "-2", "@cmd", "'=quoted"):
        add_study_task(title, 1.5, "friday 5pm", title, notes=title)
    before = tasks()
    cli("export", "all.csv")
    rows = list(csv.reader((folder / "all.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))] == []
    assert cli("export", "all.csv").status == 1
    os.environ["API_USERNAME"] = "other"
    cli("import", "all.csv")
    assert without_ids(tasks()) == without_ids(before)


def test_a_calendar_export_has_deadlines_and_blocks_under_stable_uids(cli, folder):
    add_study_task("Essay; part 1", 1, "monday", notes="x\nEND:VEVENT\nBEGIN:VEVENT")

    def events():
        cli("export", "plan.ics", "--yes")
        return {
            str(event["UID"]): str(event["SUMMARY"])
            for event in icalendar.Calendar.from_ical((folder / "plan.ics").read_bytes()).events
        }

    first = events()
    assert list(first.values()) == ["Essay; part 1", "Study: Essay; part 1"]
    cli("edit", 1, "--due", "tuesday")
    assert events() == first
    assert "0 added" in cli("import", "plan.ics").out
