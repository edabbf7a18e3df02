"""Large and hostile lists: what is ordinary works, and the rest is refused before the work is done."""

import json
import os
import subprocess
import sys
from datetime import date, timedelta

import pytest

from deskmate.desk import Desk
from deskmate.errors import InvalidInput, ServerError
from deskmate.imports.calendars import events_between, read_calendar
from deskmate.language.deadlines import parse_repeat
from deskmate.planning.availability import parse_availability
from deskmate.planning.planner import make_plan
from deskmate.tasks.task import Task
from deskmate.tools import calculate, unit_convert
from tests.support import NOW, ROOT, calendar, plant


def lesson(rule, uid=1, day="20160104", zone="Europe/Berlin"):
    return f"UID:{uid}|SUMMARY:Lab|DTSTART;TZID={zone}:{day}T100000|DTEND;TZID={zone}:{day}T110000|{rule}"


def classes(text, days=14):
    return events_between(text, NOW, NOW + timedelta(days))


def in_own_zone(name, *rules):
    parts = [
        f"BEGIN:{kind}|DTSTART:16010101T020000|TZOFFSETFROM:{old}|TZOFFSETTO:{new}|{rule}|END:{kind}"
        for (kind, old, new), rule in zip(
            [("STANDARD", "-0400", "-0500"), ("DAYLIGHT", "-0500", "-0400")], rules, strict=False
        )
    ]
    zone = "|".join([f"BEGIN:VTIMEZONE|TZID:{name}", *parts, "END:VTIMEZONE|BEGIN:VEVENT"]).replace("|", "\r\n")
    return calendar(lesson("RRULE:FREQ=DAILY", zone=name)).replace("BEGIN:VEVENT", zone)


def test_a_long_list_of_weekdays_is_refused():
    for parse in (parse_availability, lambda text: parse_repeat(text, NOW)):
        with pytest.raises(InvalidInput, match="unclear"):
            parse("tues " * 30 + "x")


def test_huge_numbers_are_refused_and_large_ones_are_not():
    for expression in ("perm(perm(10**3999,1000),1000)", "comb(10**3999,1000)", "*".join(["10**3999"] * 99)):
        assert "too large" in calculate(expression)
    assert calculate("comb(10**6, 2)") == "499999500000"
    assert calculate("10**3000 * 10**3000 // 10**3999 // 10**2000") == "10"
    assert "not a known unit" in unit_convert(1, "km⁹⁹⁹⁹⁹⁹⁹⁹⁹", "m⁹⁹⁹⁹⁹⁹⁹⁹⁹")
    assert "= 10000 cm" in unit_convert(1, "m²", "cm²")


@pytest.mark.parametrize(
    "text",
    [
        calendar(lesson("RRULE;X-A=1:FREQ=SECONDLY")),
        calendar(lesson("RRULE:FREQ=DAILY;INTERVAL=00")),
        calendar(lesson(f"RRULE:FREQ=DAILY;COUNT=9999999;BYHOUR={','.join(map(str, range(24)))}", day="19710104")),
        calendar(*(lesson("RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", uid) for uid in range(500))),
        in_own_zone("Often", "RRULE:FREQ=SECONDLY"),
        in_own_zone("Never", "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
        in_own_zone("Daily", "RRULE;X=1:FREQ=YEARLY;BYDAY=MO,TU,WE"),
        in_own_zone("Except", "EXRULE:FREQ=SECONDLY"),
    ],
    ids=range(8),
)
def test_a_hostile_calendar_is_refused_as_a_timetable_and_as_a_list(text):
    with pytest.raises(InvalidInput, match=r"repeat|time zone"):
        classes(text)
    with pytest.raises(InvalidInput, match=r"repeat|time zone"):
        read_calendar(text.replace("T110000", "T100000"), "feed", NOW)


def test_a_rule_with_no_dates_leaves_the_first_and_a_rare_one_is_kept():
    assert len(classes(calendar(lesson("RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", day="20261228")))) == 1
    leap_days = classes(calendar(lesson("RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29")), 500)
    assert [busy.start.date() for busy in leap_days] == [date(2028, 2, 29)]


def test_a_calendar_s_own_zone_changes_its_clocks():
    text = in_own_zone("Campus", "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11", "RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3")
    hours = {busy.start.date(): busy.start.hour for busy in classes(text, 90)}
    assert (hours[date(2027, 3, 13)], hours[date(2027, 3, 14)]) == (16, 15)


@pytest.mark.parametrize("rule", ["DAILY;INTERVAL=3", "WEEKLY;INTERVAL=2;BYDAY=TU,SU", "DAILY;BYDAY=MO", "WEEKLY"])
def test_an_old_series_has_the_same_dates_as_one_counted_from_its_start(rule):
    found, counted = (classes(calendar(lesson(f"RRULE:FREQ={rule}{end}")), 200) for end in ("", ";COUNT=9999"))
    assert found == counted
    assert len(found) > 20


def test_large_timetables_are_ordinary():
    assert len(classes(calendar(*(lesson("RRULE:FREQ=DAILY", uid) for uid in range(200))))) == 200 * 14
    assert len(classes(calendar(*(lesson("RRULE:FREQ=DAILY", uid) for uid in range(14))), 1464)) == 14 * 1464


def test_too_many_repeats_are_not_planned():
    habits = [Task(number, "Drill", 1, date(1971, 1, 1), repeat="every day") for number in range(1, 1_000)]
    with pytest.raises(InvalidInput, match="tasks to plan"):
        make_plan(habits, parse_availability("daily 4 to 9 pm"), lambda *_: [], NOW)


def test_repeating_deadlines_are_taken_as_far_as_they_fit(monkeypatch):
    monkeypatch.setattr("deskmate.imports.calendars.MAX_BATCH", 100)
    events = (f"UID:{uid}|SUMMARY:Drill|DTSTART;VALUE=DATE:20160104|RRULE:FREQ=DAILY" for uid in range(30))
    found = read_calendar(calendar(*events), "feed", NOW)
    assert len(found.entries) == 90
    assert "from Mon 28 Dec 2026 on are left out" in found.remarks[0]


@pytest.mark.parametrize("rule", ["every 3 days", "every 2 weeks on mon, thu", "every week", "every month on day 31"])
def test_the_last_day_of_a_counted_series(rule):
    repeat, day = parse_repeat(rule, NOW), NOW.date()
    for times in range(1, 30):
        assert repeat.last_of(times, NOW.date()) == day
        day = repeat.after(day)[0]


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("a.csv", "Task\n", "a\n", ""),
        ("a.md", "", "- [ ] a\n", ""),
        ("a.ics", "BEGIN:VCALENDAR\n", "BEGIN:VEVENT\nEND:VEVENT\n", "END:VCALENDAR"),
        ("a.json", "[", "{},", "{}]"),
    ],
    ids=range(4),
)
def test_a_huge_list_is_counted_and_refused(cli, folder, name, start, row, end):
    plant(folder, {name: start + row * 150_000 + end})
    result = cli("import", name)
    assert result.status == 1
    assert "has over" in result.text


def test_two_imports_at_once_store_each_task_once(server, folder, tasks):
    plant(folder, {"a.csv": "Task\n" + "".join(f"Reading {number}\n" for number in range(1_000))})
    command = [sys.executable, str(ROOT / "agent_tools.py"), "import", "a.csv"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert len(tasks()) == 1_000


def test_an_interrupted_import_cannot_arrive_after_the_next(server, cli, folder, tasks, monkeypatch):
    plant(folder, {"a.csv": "Task\nA\nB\n"})
    on_its_way = []

    def interrupt(_, *request):
        on_its_way.extend(request)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("deskmate.tasks.client.TaskClient.write", interrupt)
        cli("import", "a.csv")
    cli("import", "a.csv")
    with pytest.raises(ServerError):
        Desk("late").client.write(*on_its_way)
    assert tasks("title") == ["A", "B"]


def test_a_backup_of_over_10_mb_restores(server, cli, folder, tasks):
    rows = [{"title": f"T{number}", "notes": 'é"},' * 2_500} for number in range(1_100)]
    (folder / "a.json").write_text(json.dumps({"format": 1, "tasks": rows}))
    cli("import", "a.json"), cli("export", "all.json")
    os.environ["API_USERNAME"] = "other"
    (folder / "cut.json").write_bytes((folder / "all.json").read_bytes()[:-20])
    assert "cut off" in cli("import", "cut.json").text
    assert "1,100 added" in cli("import", "all.json").out
    assert tasks("title", "notes") == [(row["title"], row["notes"]) for row in rows]


def test_a_restore_in_batches_is_one_undo_and_can_be_run_again(server, cli, folder, tasks, monkeypatch):
    monkeypatch.setattr("deskmate.imports.importing.MAX_BATCH", 2)
    days = ["2027-01-01"] * 4 + ["2027-01-02", "2027-01-03", "2027-01-04"]
    rows = [{"id": number, "title": "Quiz", "due": day, "source": None} for number, day in enumerate(days, 3)]
    plant(folder, {"all.json": json.dumps(rows), "bad.json": json.dumps([*rows[:6], rows[6] | {"hours": -1}])})
    assert "The first 6 tasks were stored" in cli("import", "bad.json").text
    assert "1 added" in cli("import", "all.json").out
    assert tasks("due") == days
    cli("undo", "--yes"), cli("undo", "--yes")
    assert tasks() == []
    assert "7 added" in cli("import", "all.json").out
