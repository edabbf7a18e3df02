"""Exams, starts, links, weights, marks and steps, on their way in and out."""

import json
import os
from datetime import timedelta

import icalendar
import pytest
import xlsxwriter

from deskmate.imports import titles
from tests.support import NOW, calendar

pytestmark = pytest.mark.usefixtures("server")


def event(title, start, end=None, more="", uid=None):
    return f"UID:{uid or title + start}|SUMMARY:{title}|DTSTART:2027{start}00Z|DTEND:2027{end or start}00Z{more}"


def midterm(day="10", until="1500", place="Hall B"):
    return event("Midterm", f"02{day}T1300", f"02{day}T{until}", f"|LOCATION:{place}|URL:https://lms.example/1", "m")


@pytest.mark.parametrize(
    "title", ["MATH 235 Midterm 2", "Final Exam", "Chem final", "Test #3", "Midterm (in lecture)", "Case study exam"]
)
def test_an_exam_is_known_by_its_title(title):
    assert titles.is_exam(title)


@pytest.mark.parametrize(
    "title",
    ["Exam prep", "Midterm review session", "Lecture 9: the t-test", "Test-driven design", "Final project", "Contest"],
)
def test_a_class_is_no_exam(title):
    assert not titles.is_exam(title)


def test_holidays_are_named_and_work_is_no_holiday(load, tasks):
    days = ["Reading Week - no classes", "Spring Break", "Good Friday", "Holiday essay", "Reading week 3"]
    result = load("f.ics", calendar(*(f"UID:{day}|SUMMARY:{day}|DTSTART;VALUE=DATE:20270215" for day in days)))
    assert tasks("title") == days[3:]
    assert "3 holidays" in result.out
    assert all(day in result.out for day in days)


def test_an_exam_follows_the_feed_until_the_user_changes_it(load, cli, tasks):
    load("f.ics", calendar(midterm(), event("Exam prep lecture", "0209T1300", "0209T1500")))
    assert tasks("kind", "ends", "place", "link") == [
        ("exam", "2027-02-10T16:00:00+01:00", "Hall B", "https://lms.example/1")
    ]
    cli("edit", 1, "--place", "Gym")
    load("f.ics", calendar(midterm("12", place="Hall C")))
    assert tasks("due", "ends", "place") == [("2027-02-12T14:00:00+01:00", "2027-02-12T16:00:00+01:00", "Gym")]
    load("f.ics", calendar(midterm("12", until="1600")))
    assert tasks("ends") == ["2027-02-12T17:00:00+01:00"]
    assert "1 unchanged" in cli("import", "f.ics").out


def test_each_opening_starts_the_next_deadline_of_its_name(load, tasks):
    times = {"0111T0800": "opens", "0112T0800": "closes", "0119T0800": "closes", "0118T0800": "opens"}
    load("f.ics", calendar(*(event(f"Quiz {verb}", time) for time, verb in times.items())))
    assert tasks("kind", "start") == [("task", f"2027-01-{day}T09:00:00+01:00") for day in (11, 18)]


def test_brightspace(load, tasks):
    times = {"Lab - Available": "0111", "Lab - Due": "0122", "Lab - Availability Ends": "0125", "A - Available": "0112"}
    events = (event(title, f"{day}T0800", more="|LOCATION:SOIL-210") for title, day in times.items())
    load("f.ics", calendar(*events).replace("//Test//", "//D2L//"))
    assert tasks("title", "course", "place", "start", "due") == [
        ("Lab", "SOIL-210", None, "2027-01-11T09:00:00+01:00", "2027-01-22T09:00:00+01:00")
    ]


def test_starts_of_to_dos_and_checklists_and_a_link_that_is_none(load, cli, tasks, monkeypatch):
    to_do = "UID:{0}|SUMMARY:{0}|DTSTART;VALUE=DATE:202701{1}|DUE;VALUE=DATE:20270109|URL:message://1"
    assert "has no link" in load("t.ics", calendar(to_do.format("A", "04"), to_do.format("B", "09"), kind="VTODO")).out
    load("l.md", "- [ ] C 🛫 2027-01-02 📅 2027-01-04\n- [ ] D [start:: monday] [due:: 2027-03-01]")
    monkeypatch.setattr("deskmate.settings.Settings.now", lambda _: NOW + timedelta(9))
    cli("import", "l.md")
    assert tasks("start") == ["2027-01-04", None, "2027-01-02", "2026-12-28"]
    assert tasks("link") == [None] * 4


def test_a_tracker_s_details(load, tasks):
    result = load(
        "t.csv",
        "Task,Type,Start date,Due,Weight,Score,Out of,Room,Link\n"
        "A,Quiz,13/1/2027,2/2/2027,10,17,20,,https://lms.example/a\n"
        "B,Midterm,,3/2/2027,25%,85%,,Hall B,\n"
        "C,Essay,soon,4/2/2027,lots,B+,,,see Moodle\n"
        "D,Essay,,5/2/2027,,0,20,,\n",
    )
    assert tasks("kind", "start", "weight", "mark", "place", "link") == [
        ("task", "2027-01-13", 10, 85, None, "https://lms.example/a"),
        ("exam", None, 25, 85, "Hall B", None),
        *[("task", None, None, None, None, None)] * 2,
    ]
    assert all(f"Row 4 has no {name}" in result.out for name in ("start", "weight", "mark", "link"))
    assert "Row 5 has no mark" in result.out


def test_an_exam_timetable_and_points_that_are_no_mark(load, tasks):
    load("t.csv", "Name,Date,Start,End,Points\nBiology exam,2027-02-10,14:00,16:00,50")
    assert tasks("due", "ends", "mark") == [("2027-02-10T14:00:00+01:00", "2027-02-10T16:00:00+01:00", None)]


def test_cells_formatted_as_percentages(cli, folder, tasks):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0%"})
        for number, row in enumerate([["Task", "Weight", "Grade"], ["A", 0.15, 1], ["B", 0.07, 17 / 21]]):
            sheet.write_row(number, 0, row, percent)
    assert "0.15 is read as 15%" in cli("import", "t.xlsx").out
    assert tasks("weight", "mark") == [(15, 100), (7, 80.952381)]


@pytest.mark.parametrize("name", ["all.json", "all.csv"])
def test_an_export_comes_back_with_its_steps_in_one_undo(load, cli, tasks, name):
    load("f.ics", calendar(midterm()))
    cli("add", "Outline", "--start", "monday", "--weight", "0.5", "--mark", "1"), cli("add", "Paper")
    cli("edit", 2, "--parent", 3), cli("add", "Sources", "--parent", 2), cli("export", name)
    before = tasks()
    assert "0 added, 0 updated" in cli("import", name).out
    assert tasks() == before
    os.environ["API_USERNAME"] = "other"
    cli("import", name)
    moved = [row | {"id": row["id"] + 4, "parent": row["parent"] and row["parent"] + 4} for row in before]
    assert tasks() == moved
    assert tasks("parent") == [None, 7, None, 6]
    assert "0 added, 0 updated" in cli("import", name).out
    assert tasks() == moved
    assert cli("undo", "--yes").status == 0
    assert tasks() == []


def test_a_parent_that_is_missing_or_circular_costs_a_remark(load, cli, tasks):
    cli("add", "Unrelated")
    rows = [{"id": number, "title": f"T{number}", "parent": parent} for number, parent in ((5, 1), (6, 7), (7, 6))]
    assert load("b.json", json.dumps(rows)).out.count("has no parent") == 3
    assert tasks("parent") == [None] * 4


def test_a_calendar_export_shows_an_exam(load, cli, folder):
    load("f.ics", calendar(midterm())), cli("export", "out.ics", "--deadlines-only")
    (exam,) = icalendar.Calendar.from_ical((folder / "out.ics").read_bytes()).events
    assert (exam.duration, exam["LOCATION"]) == (timedelta(hours=2), "Hall B")


def test_a_backup_keeps_the_zone_of_a_repeat(load, cli, folder):
    row = {"title": "Set", "due": "2027-01-05T04:59:00Z", "repeat": "every Monday", "zone": "America/New_York"}
    load("in.json", json.dumps({"format": 2, "tasks": [row]})), cli("export", "out.json")
    backup = json.loads((folder / "out.json").read_bytes())
    assert list(backup) == ["format", "tasks", "courses"]
    assert (backup["format"], backup["tasks"][0]["zone"]) == (5, row["zone"])


def test_a_slot_in_a_tracker_s_date_and_numbers_with_exponents(load, tasks):
    load(
        "t.csv",
        "Task,Due,Weight,Mark (/20)\nA,10/2/2027 14:00-16:00,1.05E+01,1.7E+01\nB,13/2/2027 9-11am,5,\nC,1 March,,",
    )
    assert tasks("kind", "ends", "weight", "mark") == [
        ("exam", "2027-02-10T16:00:00+01:00", 10.5, 85),
        ("exam", "2027-02-13T11:00:00+01:00", 5, None),
        ("task", None, None, None),
    ]


def test_a_deadline_that_moves_before_the_start_leaves_time_to_work(load, tasks):
    load("t.csv", "Task,Start,Due\nA,2027-02-10,2027-02-20"), load("t.csv", "Task,Start,Due\nA,,2027-02-05")
    assert tasks("start", "due") == [(None, "2027-02-05")]
