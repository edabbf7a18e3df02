"""What a calendar's events and to-dos become, by RFC 5545 and by their shape."""

from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from deskmate.imports.calendars import events_between, read_calendar
from tests.support import BERLIN, NOW, calendar

SAMPLES = Path(__file__).parent.parent / "samples"


def read(*events, kind="VEVENT"):
    return read_calendar(calendar(*events, kind=kind), "list", NOW)


def clock(text):
    return text and (text[5:] if len(text) == 10 else f"{datetime.fromisoformat(text).astimezone(BERLIN):%m-%d %H:%M}")


def dates(found):
    return [(clock(entry.fields.get("start")), clock(entry.fields["due"])) for entry in found.entries]


def event(title, start, end, more=""):
    return f"UID:{title}{start}|SUMMARY:{title}|DTSTART:2027{start}00|DTEND:2027{end}00{more}"


def all_day(title, day, more=""):
    return f"UID:{title}{day}|SUMMARY:{title}|DTSTART;VALUE=DATE:{day:%Y%m%d}{more}"


def moodle(number, title, time, saved="20261201T100000Z", notes=""):
    return (
        f"UID:{number}@m.example|SUMMARY:{title}|DTSTART:2027{time}00|DTEND:2027{time}00|CATEGORIES:BIO"
        f"|LAST-MODIFIED:{saved}|DESCRIPTION:{notes}"
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("until-date.ics", [(None, f"02-{day} 16:00") for day in ("03", "10", "17")]),
        ("moodle-opens-language.ics", [("02-08 07:00", "02-14 22:59")]),
        ("deadline-with-length.ics", [(None, "02-14 23:59"), (None, "03-10 23:59")]),
        ("date-start-time-end.ics", [(None, "02-08")]),
    ],
)
def test_a_sample_gives_its_deadlines_unasked(name, expected):
    found = read_calendar((SAMPLES / name).read_text(encoding="utf-8"), "list", NOW)
    assert dates(found) == expected
    assert not any(entry.is_offered for entry in found.entries)


@pytest.mark.parametrize("zone", ["", ";TZID=America/Los_Angeles", ";TZID=Asia/Tokyo"])
@pytest.mark.parametrize(("until", "classes"), [("20270217", 3), ("20270217T190000", 3), ("20270217T185900", 2)])
def test_until_is_read_by_the_clocks_of_its_series(zone, until, classes):
    text = calendar(f"UID:c|SUMMARY:Choir|DTSTART{zone}:20270203T190000|DURATION:PT1H|RRULE:FREQ=WEEKLY;UNTIL={until}")
    assert len(events_between(text, NOW, NOW + timedelta(100))) == classes


def test_a_to_do_s_until_is_a_day_in_its_own_zone():
    rule = "RRULE:FREQ=DAILY;UNTIL=20270211T045959Z"
    found = read(f"UID:t|SUMMARY:Log|DUE;TZID=America/New_York:20270203T100000|{rule}", kind="VTODO")
    assert found.entries[0].fields["repeat"].endswith("2027-02-10")


@pytest.mark.parametrize(
    ("kind", "times", "due"),
    [
        ("VEVENT", "DTSTART;VALUE=DATE:20270208|DTEND:20270209T050000Z", "02-08"),
        ("VEVENT", "DTSTART;VALUE=DATE:20270208|DTEND:20270210T100000", "02-10"),
        ("VEVENT", "DTSTART;VALUE=DATE:20270208|DURATION:PT1H", "02-08"),
        ("VEVENT", "DTSTART:20270208T100000|DTEND;VALUE=DATE:20270208", "02-08 10:00"),
        ("VEVENT", "DTSTART;TZID=Europe/London:20270208T100000|DTEND:20270208T100000", "02-08 11:00"),
        ("VEVENT", "DTSTART;VALUE=DATE:20270208|DTEND;VALUE=DATE:20270209|DURATION:P1D|RRULE:", "02-08"),
        ("VTODO", "DTSTART;VALUE=DATE:20270201|DUE:20270208T100000Z", "02-08 11:00"),
        ("VTODO", "DTSTART:20270201T100000Z|DUE;VALUE=DATE:20270208", "02-08"),
    ],
)
def test_days_and_times_may_be_mixed(kind, times, due):
    assert [each for _, each in dates(read(f"UID:1|SUMMARY:Memo|{times}", kind=kind))] == [due]


def test_only_the_latest_version_of_an_event_counts():
    versions = (f"UID:1|SUMMARY:Memo|SEQUENCE:{number}|DTSTART;VALUE=DATE:2027020{number}" for number in (2, 1))
    assert dates(read(*versions)) == [(None, "02-02")]


@pytest.mark.parametrize(
    ("title", "start", "end", "expected", "is_offered"),
    [
        ("Essay due", "0210T1700", "0210T1800", (None, "02-10 17:00"), False),
        ("Essay due", "0210T0900", "0210T1600", (None, "02-10 16:00"), False),
        ("Essay due", "0210T2300", "0211T0000", (None, "02-11 00:00"), False),
        ("Essee", "0210T2359", "0211T0059", (None, "02-10 23:59"), False),
        ("Essee", "0210T0000", "0210T2359", (None, "02-10 23:59"), False),
        ("Video", "0203T0000", "0210T2359", ("02-03 00:00", "02-10 23:59"), False),
        ("Presentation", "0210T1400", "0210T1500", (None, "02-10 14:00"), True),
        ("Party", "0210T2000", "0210T2359", (None, "02-10 23:59"), True),
        ("Due process", "0210T1400", "0210T1500", (None, "02-10 14:00"), True),
        ("Field trip", "0210T0800", "0212T1700", ("02-10 08:00", "02-12 17:00"), True),
    ],
)
def test_an_event_that_takes_time_is_a_deadline_at_the_right_end(title, start, end, expected, is_offered):
    found = read(event(title, start, end))
    assert dates(found) == [expected]
    assert found.entries[0].is_offered == is_offered


def weekly(titles, until="1200", more=""):
    return [
        event(title, f"02{7 * week + 1:02}T1000", f"02{7 * week + 1:02}T{until}", more)
        for week, title in enumerate(titles)
    ]


@pytest.mark.parametrize(
    "events",
    [
        weekly(["Lecture"]),
        weekly(["Kemia"], more="|RRULE:FREQ=WEEKLY;COUNT=5"),
        weekly(["Kemia 1", "Kemia 2", "Kemia 3"], "1100"),
        weekly(["Exercises"] * 3),
        weekly(["Cells", "Genes", "Proteins"]),
    ],
    ids=["named so", "weekly", "numbered", "alike", "one slot"],
)
def test_a_class_is_no_task(events):
    assert read(*events).entries == []


def test_weekly_work_is_no_class():
    assert len(read(*weekly(["Homework 1", "Homework 2", "Homework 3"], "1100")).entries) == 3


def days(number, first=date(2027, 1, 4)):
    return [first + timedelta(day) for day in range(number)]


def test_of_a_diary_only_plain_work_is_taken_unasked():
    birthdays = (all_day(f"Friend {day}", day, "|RRULE:FREQ=YEARLY") for day in days(25))
    found = read(*birthdays, all_day("Essay", date(2027, 2, 1)))
    assert "meetings, holidays" in found.doubts[0]
    assert [entry.fields["title"] for entry in found.entries if not entry.is_offered] == ["Essay"]


def test_a_calendar_of_last_year_is_doubted():
    assert "overdue" in read(*(all_day("Essay", day) for day in days(60, date(2025, 9, 1)))).doubts[0]


def test_many_deadlines_in_another_language_are_not_doubted():
    assert read(*(all_day("Tehtävä", day) for day in days(60))).doubts == []


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("{} avautuu", "{} sulkeutuu"),
        ("Início de {}", "Término de {}"),
        ("{} s'obre el", "{} es tanca el"),
        ("{} (Тест открывается)", "{} (Тест закрывается)"),
        ("「{}」開始", "「{}」終了"),
    ],
)
def test_moodle_s_openings_are_known_in_any_language(opens, closes):
    found = read(moodle(7, opens.format("Genes"), "0201T0800"), moodle(8, closes.format("Genes"), "0207T2200"))
    assert dates(found) == [("02-01 08:00", "02-07 22:00")]


@pytest.mark.parametrize(
    "events",
    [
        [moodle(1, "Essay draft", "0201T0800"), moodle(2, "Essay final", "0207T2200", saved="20261201T100200Z")],
        [moodle(1, "Essay draft", "0201T0800", notes="Short"), moodle(2, "Essay final", "0207T2200", notes="Long")],
        [moodle(1, "Essay draft", "0201T2359"), moodle(2, "Essay final", "0207T2200")],
        [moodle(1, "Essay draft", "0201T1200"), moodle(2, "Essay final", "0207T1200")],
        [moodle(1, "Osa A", "0201T0800"), moodle(2, "Osa B", "0207T2200")],
        [moodle(1, "Osa 1 sulkeutuu", "0201T0800"), moodle(2, "Osa 2 sulkeutuu", "0207T2200")],
        [moodle(1, "Essay is due", "0201T0800"), moodle(2, "Essay should be completed", "0207T2200")],
        [moodle(n, f"{name} on palautettava", f"020{n}T0{n}00") for n, name in enumerate(["Essee", "Kuva", "Työ"], 1)],
    ],
    ids=range(8),
)
def test_deadlines_that_only_look_like_a_pair_stay_apart(events):
    assert len(read(*events).entries) == len(events)


@pytest.mark.parametrize(
    ("due", "target"), [("is due", "should be completed"), ("ist fällig", "sollte abgeschlossen sein")]
)
def test_work_that_is_due_and_should_be_completed_is_one_task(due, target):
    found = read(moodle(1, f"Essay {target}", "0207T2200"), moodle(2, f"Essay {due}", "0207T2200"))
    assert [entry.key for entry in found.entries] == ["2@m.example"]


@pytest.mark.usefixtures("server")
class TestWithStoredTasks:
    def test_steps_and_a_reopened_to_do(self, load, tasks):
        load("t.ics", (SAMPLES / "todo-steps-reopened.ics").read_bytes())
        assert tasks("title", "parent", "done") == [
            ("Term paper", None, False),
            ("Find sources", 1, False),
            ("Redo graph", None, False),
        ]

    def test_a_parent_may_name_its_step_and_a_sibling_is_none(self, load, tasks):
        paper = "UID:p|SUMMARY:Paper|RELATED-TO;RELTYPE=CHILD:a"
        load("t.ics", calendar(paper, "UID:a|SUMMARY:A", "UID:b|SUMMARY:B|RELATED-TO;RELTYPE=SIBLING:a", kind="VTODO"))
        assert tasks("parent") == [None, 1, None]

    def test_a_finished_task_whose_to_do_is_half_reopened_is_a_doubt(self, feeds, cli, tasks):
        to_do = "UID:r|SUMMARY:Graph|PERCENT-COMPLETE:100|DUE;VALUE=DATE:20270222"
        cli("import", feeds.publish("app", calendar(to_do, kind="VTODO")))
        feeds.publish("app", calendar(f"{to_do}|STATUS:NEEDS-ACTION", kind="VTODO"))
        assert "lists #1 Graph again" in cli("sync").out
        assert tasks("done") == [True]

    def test_two_tasks_whose_entries_become_one_both_follow_the_feed(self, feeds, cli, tasks):
        def publish(due, target):
            both = moodle(1, "Essay is due", due), moodle(2, "Essay should be completed", target)
            return feeds.publish("lms", calendar(*both))

        cli("import", publish("0207T2200", "0206T2200"))
        cli("done", 1)
        publish("0207T2200", "0207T2200")
        cli("sync")
        assert tasks("due", "done") == [("2027-02-07T22:00:00+01:00", done) for done in (True, False)]
        assert cli.json("today")["feed_warnings"] == []

    def test_a_deadline_that_joins_its_target_takes_its_task(self, feeds, cli, tasks):
        target = moodle(1, "Essay should be completed", "0207T2200")
        cli("import", feeds.publish("lms", calendar(target)))
        feeds.publish("lms", calendar(target, moodle(2, "Essay is due", "0207T2200")))
        cli("sync")
        assert tasks("title") == ["Essay"]

    def test_a_meeting_that_is_over_makes_no_task(self, feeds, cli, tasks):
        meeting = "UID:m|SUMMARY:Adviser|DTSTART:20261220T100000|DTEND:20261220T110000"
        cli("import", feeds.publish("lms", calendar(meeting, all_day("Essay", date(2027, 2, 1)))))
        assert tasks("title") == ["Essay"]
