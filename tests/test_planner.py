import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import networkx
import pytest

from deskmate.study.formats.calendars import classes_between
from deskmate.study.planning.availability import DEFAULT, parse_availability
from deskmate.study.planning.planner import Busy, make_plan
from deskmate.study.task import Task
from deskmate.tools import add_study_tasks, plan_week, set_availability
from tests.support import BERLIN, NOW, calendar, plant

TIMES = {
    "weekdays 4 to 9 pm, Saturday morning": "Mon-Fri 16:00-21:00, Sat 09:00-12:00",
    "mon-wed 16:00-21:00; sun 10-12 and 2-5pm": "Mon-Wed 16:00-21:00, Sun 10:00-12:00 and 14:00-17:00",
    "4-9pm on weekdays, 10 to 2 on Sundays": "Mon-Fri 16:00-21:00, Sun 10:00-14:00",
    "every day 9-5 except friday and sat": "Mon-Thu 09:00-17:00, Sun 09:00-17:00",
    "Tuesday and Thursday evenings 7-9": "Tue 19:00-21:00, Thu 19:00-21:00",
    "between noon and midnight, weekends off": "Mon-Fri 12:00-24:00",
    "weekdays 9:00-22:00, sat 10am to 1am": "Mon-Fri 09:00-22:00, Sat 10:00-01:00",
    "fri 10pm to 1:30am": "Fri 22:00-01:30",
}


@pytest.mark.parametrize("text", TIMES)
def test_study_times(text):
    assert str(parse_availability(text)) == TIMES[text]
    assert parse_availability(TIMES[text]) == parse_availability(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "whenever",
        "mondays",
        "weekdays 7 to 9",
        "mon 25:00-26:00",
        "weekdays after class",
        "weekdays 9 to 5 except Friday afternoon",
    ],
)
def test_unclear_study_times_are_refused(text):
    with pytest.raises(ValueError, match="unclear"):
        parse_availability(text)


def plan_for(*tasks, times=DEFAULT, days=7):
    return make_plan(tasks, parse_availability(times), lambda *_: [], NOW, days)


QUARTER = timedelta(minutes=15)


@pytest.mark.parametrize("seed", range(120))
def test_the_verdict_agrees_with_max_flow_and_the_blocks_are_sound(seed):
    dice = random.Random(seed)
    zone, change = dice.choice(
        [
            ("Europe/Berlin", date(2027, 3, 28)),
            ("America/New_York", date(2026, 11, 1)),
            ("Australia/Lord_Howe", date(2027, 4, 4)),
        ]
    )
    zone = ZoneInfo(zone)
    start = datetime.combine(change - timedelta(dice.randint(1, 4)), time(12), UTC) + dice.randint(0, 95) * QUARTER
    windows = [(first := dice.choice([0, 1, 8, 16, 22]), first + dice.randint(4, 7)) for _ in range(7)]
    text = ", ".join(
        f"{day} {a:02}:00-{b % 24:02}:00"
        for day, (a, b) in zip(("mon", "tue", "wed", "thu", "fri", "sat", "sun"), windows, strict=True)
    )

    def some_time():
        return start + dice.randint(1, 96 * 7) * QUARTER

    classes = [Busy(begin := some_time(), begin + dice.randint(2, 12) * QUARTER, "Class") for _ in range(8)]
    dues = [dice.choice([(due := some_time().astimezone(zone)), due.date()]) for _ in range(dice.randint(1, 9))]
    tasks = [Task(number, "T", dice.randint(5, 420) / 60, due) for number, due in enumerate(dues, 1)]

    # The independent model: every quarter of an hour is asked, by its wall clock, whether it is free.
    def is_free(moment):
        wall = moment.astimezone(zone)
        (a, b), (_, yesterday) = windows[wall.weekday()], windows[wall.weekday() - 1]
        return (a <= wall.hour < b or wall.hour + 24 < yesterday) and not any(
            busy.start <= moment < busy.end for busy in classes
        )

    def deadline(task):
        return (
            task.due if isinstance(task.due, datetime) else datetime.combine(task.due + timedelta(1), time(), zone)
        ).astimezone(UTC)

    slots = [slot for n in range(96 * 9) if is_free(slot := start + n * QUARTER)]
    network = networkx.DiGraph()
    network.add_edges_from(((slot, "sink") for slot in slots), capacity=15)
    network.add_edges_from((task.id, slot) for task in tasks for slot in slots if slot < deadline(task))
    network.add_edges_from(("source", task.id, {"capacity": round(task.hours * 60)}) for task in tasks)
    placeable = networkx.maximum_flow_value(network, "source", "sink")

    plan = make_plan(tasks, parse_availability(text), lambda *_: classes, start.astimezone(zone), 10)
    short = {task.id: hours for task, hours in plan.shortfalls}
    assert sum(task.hours for task in tasks) - sum(short.values()) == pytest.approx(placeable / 60)
    for task in tasks:
        assert sum(block.hours for block in plan.blocks if block.task is task) == pytest.approx(
            task.hours - short.get(task.id, 0)
        )
    spans = [(block.start.astimezone(UTC), block.end.astimezone(UTC), block.task) for block in plan.blocks]
    assert all(one[1] <= two[0] for one, two in pairwise(spans))
    for begin, end, task in spans:
        assert start <= begin < end <= min(deadline(task), begin + timedelta(hours=2))
        assert all(is_free(begin + timedelta(minutes=n)) for n in range((end - begin).seconds // 60))


def test_with_slack_work_is_spread_in_humane_blocks():
    plan = plan_for(Task(1, "Essay", 10, date(2026, 12, 31)), Task(2, "Lab", 7.25, date(2026, 12, 30)))
    assert all(0.5 <= block.hours <= 2 for block in plan.blocks)
    assert all(1 <= sum(block.hours for block in plan.on(day)) <= 3.5 for day in plan.days[:6])


def test_a_deadline_beyond_the_days_shown_counts():
    plan = plan_for(
        Task(1, "Thesis", 25, date(2027, 1, 13), log=[{"day": "2026-12-01", "hours": 2}]),
        times="daily 18:00-19:00",
        days=1,
    )
    assert "Short by 3 h: #1 Thesis, due Wed 13 Jan 2027" in plan.remarks(5)


def test_the_verdict_on_a_repeat_does_not_depend_on_the_days_shown():
    task = Task(1, "Project", 45, date(2027, 1, 8), repeat="every week")
    assert plan_for(task).verdict() == plan_for(task, days=60).verdict() != plan_for().verdict()


def test_repeats_are_counted_each_on_its_day_and_undated_work_comes_last():
    plan = plan_for(Task(1, "Cards", 0.5, date(2026, 12, 25), repeat="every weekday"), Task(2, "Some day", 2))
    assert [block.start.day for block in plan.blocks if block.task.id == 1] == [25, 28, 29, 30, 31]
    assert sum(block.hours for block in plan.blocks if block.task.id == 2) == 2


def busy_times(*events):
    found = classes_between(calendar(*events), datetime(2027, 3, 1, tzinfo=BERLIN), datetime(2027, 4, 1, tzinfo=BERLIN))
    return [f"{busy.start:%d %H:%M}" for busy in found]


def test_classes_follow_exceptions_and_clock_changes():
    weekly = "UID:c|DTSTART;TZID=Eastern Standard Time:20270301T100000|DURATION:PT1H"
    weekly += "|RRULE:FREQ=WEEKLY;COUNT=4|EXDATE:20270308T150000Z"
    moved = "UID:c|RECURRENCE-ID:20270322T140000Z|DTSTART:20270323T080000Z|DTEND:20270323T090000Z"
    assert busy_times(moved, weekly) == ["01 16:00", "15 15:00", "23 09:00"]


def test_outlook_s_zone_names_and_events_with_no_uid():
    zones = ("(GMT+10:00) Canberra, Melbourne, Sydney", "(UTC-05:00) Eastern Time (US & Canada)")
    assert busy_times(*(f'DTSTART;TZID="{zone}":20270302T130000|DURATION:PT1H' for zone in zones)) == [
        "02 03:00",
        "02 19:00",
    ]


def test_deadlines_and_free_events_are_not_busy():
    free = "UID:3|DTSTART:20270302T100000Z|DURATION:PT1H|TRANSP:TRANSPARENT"
    assert busy_times("UID:1|DTSTART;VALUE=DATE:20270302", "UID:2|DTSTART:20270302T100000Z", free) == []


def test_the_week_by_command_and_by_tool(server, cli, folder):
    add_study_tasks(
        [
            {"title": "日本語 essay " * 9, "hours": 5, "due": "saturday", "course": "JP"},
            {"title": "Quiz"},
            {"title": "Late", "hours": 1, "due": "yesterday"},
        ]
    )
    assert "(the default;" in plan_week() and plan_week().startswith(
        "It fits. Not counted: 2 tasks (1 with no estimate, 1 overdue)."
    )
    plant(folder, {"classes.ics": calendar("UID:c|SUMMARY:Lab|DTSTART:20261225T160000|DTEND:20261225T170000")})
    set_availability("weekdays 4 to 6 pm, Saturday morning", "classes.ics")
    (folder / "classes.ics").unlink()
    plan = cli.json("plan")
    assert (plan["fits"], plan["shortfalls"][0]["short_hours"], plan["blocks"][0]["start"]) == (
        False,
        1,
        "2026-12-25T17:00:00+01:00",
    )
    lines = cli("plan").out.splitlines()
    assert max(map(len, lines)) <= 80 and "16:00 Lab" in lines
    assert next(line for line in lines if line.startswith("Load")).split()[:5] == ["Load", "1", "h", "3", "h"]
    assert "No estimate: #2 Quiz" in lines and any(line.startswith("Overdue: #3 Late") for line in lines)
