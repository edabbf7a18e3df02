"""Days that are left out of a shift, a class or a whole timetable."""

import pytest

from tests.scripted import call
from tests.support import calendar, plant

pytestmark = pytest.mark.usefixtures("server")

CHEM = "UID:c|SUMMARY:CHEM 120 Lecture|DTSTART:20261228T160000|DTEND:20261228T170000|RRULE:FREQ=WEEKLY"
HIST = "UID:h|SUMMARY:HIST 210 Seminar|DTSTART:20261229T160000|DTEND:20261229T170000|RRULE:FREQ=WEEKLY"
BREAK = "UID:r|SUMMARY:Reading Week|DTSTART;VALUE=DATE:20270104|DTEND;VALUE=DATE:20270109"


def taken(cli):
    return [f"{each['title'].split()[0]} {each['start'][5:10]}" for each in cli.json("plan", "--days", 14)["classes"]]


@pytest.fixture
def timetable(cli, folder):
    def add(*events, name="uni.ics"):
        plant(folder, {name: calendar(*events)})
        cli("availability", "--timetable", name)

    return add


@pytest.mark.parametrize("days", ["next Tuesday", "28 to 31 Dec", "week of 28 Dec", "next week"])
def test_a_shift_loses_just_those_days(cli, days):
    cli("busy", "work every Tuesday 5 to 9pm")
    assert "by leaving out 1 time of Work" in " ".join(cli("busy", "--skip", 1, days).text.split())
    assert taken(cli) == ["Work 01-05"]


@pytest.mark.parametrize("way_back", [["undo", "--yes"], ["busy", "--remove", 2]])
def test_they_are_listed_change_the_verdict_and_can_be_brought_back(cli, way_back):
    cli("availability", "Tuesday 5 to 9pm")
    cli("add", "4h essay wednesday")
    cli("busy", "work every Tuesday 5 to 9pm")
    assert "It fits" in cli("busy", "--skip", "work", "next", "Tuesday").text
    assert "#2 Left out of #1 Work · Tue 29 Dec 2026" in cli("busy").out
    cli(*way_back)
    assert not cli.json("plan")["fits"]


def test_a_night_shift_goes_whole_and_a_trip_loses_a_day(cli):
    cli("busy", "night shift Saturdays 10 to 6 until 2 Jan")
    cli("busy", "away 4 to 6 Jan")
    cli("busy", "--skip", 1, "--skip", 2, "26 Dec and 5 Jan")
    assert taken(cli) == ["Night 01-02", "Away 01-04", "Away 01-06"]


def test_removing_an_entry_by_its_title_takes_its_days_along(cli):
    cli("busy", "bar work every Tuesday 5 to 9pm")
    cli("busy", "--skip", 1, "29 Dec")
    cli("busy", "--remove", "bar")
    assert cli.json("busy") == []


def test_they_outlast_a_sync(cli, feeds):
    cli("availability", "--timetable", feeds.publish("uni.ics", calendar(CHEM)))
    cli("busy", "--skip", 1, "4 to 8 Jan")
    feeds.publish("uni.ics", calendar(CHEM, HIST))
    cli("sync")
    assert taken(cli) == ["CHEM 12-28", "HIST 12-29"]


def test_one_course_s_class_goes_by_a_sentence(cli, timetable, model):
    timetable(CHEM, HIST)
    model.will(call("busy_time", skip="chem 120", days="next week"), "Done.")
    cli("chem is cancelled next week")
    assert taken(cli) == ["HIST 12-29", "CHEM 01-04", "HIST 01-05"]


def test_no_classes_in_reading_week_spares_a_shift_and_an_exam(cli, timetable):
    timetable(CHEM, BREAK, "UID:x|SUMMARY:Midterm exam|DTSTART:20270106T100000|DTEND:20270106T120000")
    cli("busy", "work every Tuesday 5 to 9pm")
    cli("busy", "BIO 101 every Thursday 2 to 3pm")
    assert "Midterm exam, Wed 6 Jan 2027 10:00, stays" in cli("busy", "No classes in reading week").text
    assert taken(cli) == ["CHEM 12-28", "Work 12-29", "BIO 12-31", "Work 01-05", "Midterm 01-06"]


def test_what_is_not_taken_for_a_class_is_named(cli):
    cli("busy", "CHEM MWF 9:30-10:20"), cli("busy", "lab Tu/Th 2-5pm")
    assert "still busy: #1 CHEM." in cli("busy", "no classes 4 to 8 Jan").text


def test_a_name_that_was_given_its_days_serves_for_a_task_too(cli, tasks, timetable):
    timetable(CHEM)
    cli("add", "Quiz every Tuesday")
    cli("busy", "no classes in reading week, 4 to 8 Jan")
    cli("skip", "quiz", "reading week")
    assert tasks("repeat") == ["every Tuesday except 2027-01-04 to 2027-01-08"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--skip", 1, "Wednesday"], "takes no time on Wed 30 Dec"),
        (["--skip", 1, "Monday afternoon"], "only whole days"),
        (["--skip", 1, "yesterday"], "has passed"),
        (["--skip", 1], "on which days"),
        (["--skip", 120, "Monday"], "No busy time or class is"),
        (["no classes next week"], "Which calendar"),
        (["no classes in reading week"], "are not known"),
        (["no lectures next week"], "busy --skip ID DAYS"),
    ],
)
def test_what_is_unclear_frees_nothing(cli, timetable, words, reason):
    timetable(CHEM)
    timetable(HIST, name="rota.ics")
    assert reason in " ".join(cli("busy", *words).text.split())
    assert len(cli.json("busy")) == 2


def test_the_same_days_are_left_out_once_and_are_in_a_backup(cli, timetable):
    timetable(CHEM)
    cli("busy", "--skip", 1, "28 Dec")
    assert "Already left out" in cli("busy", "--skip", 1, "28 Dec").text
    cli("backup", "all.zip")
    cli("busy", "--remove", 2)
    cli("restore", "all.zip", "--yes")
    assert taken(cli) == ["CHEM 01-04"]


def test_the_receipts_say_what_was_freed_and_what_came_back(cli, timetable):
    timetable(CHEM, BREAK)
    days = "Mon 4 Jan 2027 to Fri 8 Jan 2027"
    freed = f"Freed reading week ({days}) by leaving out 1 time of CHEM 120 Lecture (listed as #2)"
    assert freed in cli("busy", "no classes in reading week").text
    restored = f"Restored the days that were left out of #1 uni.ics · reading week, {days}"
    assert restored in cli("busy", "--remove", 2).text


def test_the_days_of_a_repeat_are_shown_like_others_and_can_be_given_again_so(cli, tasks):
    shown = "every Tuesday until Wed 31 Mar 2027 except Mon 15 Feb 2027 to Fri 19 Feb 2027"
    cli("add", "Quiz", "--repeat", "every Tuesday until 31 March")
    assert "2027-" not in cli("skip", "quiz", "15 to 19 Feb").text
    assert shown in cli("info", "quiz").text
    cli("edit", "quiz", "--repeat", f"{shown}, Tue 2 Mar 2027")
    assert tasks("repeat") == ["every Tuesday until 2027-03-31 except 2027-02-15 to 2027-02-19, 2027-03-02"]
