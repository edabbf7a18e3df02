"""The ways out: actual times for the missing hours, and the least harmful way first."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

import pytest

from deskmate.language.study_times import parse_stretches
from deskmate.tasks.task import Task
from deskmate.tools import add_study_tasks, plan_week, update_tasks
from tests.planning.oracle import DAYS, QUARTER, Week


def minutes(tasks):
    return sum(round(task.hours * 60) for task in tasks)


def span(start, end):
    return int(start.timestamp() // 60), int(end.timestamp() // 60)


def waking_hours(week):
    """Return them from the next quarter hour on, without lunch and dinner."""
    midnights = [datetime.combine(week.today + timedelta(n), time(), week.zone) for n in range(DAYS)]
    hours = [(day.replace(hour=a), day.replace(hour=b)) for day in midnights for a, b in ((8, 12), (13, 18), (19, 22))]
    return [span(max(start, week.now + QUARTER), end) for start, end in hours]


def a_hard_week(seed):
    week = Week(seed).steer() if seed % 2 else Week(seed)
    week.tasks = [replace(task, hours=task.hours * 1.5 // 0.05 * 0.05) for task in week.tasks]
    week.limit = week.dice.choice([None, None, 5, 8])
    week.availability = replace(week.availability, max_hours=week.limit)
    week.tasks = [replace(task, start=None) if week.dice.random() < 0.5 else task for task in week.tasks]
    return week


@pytest.mark.parametrize("seed", range(120))
def test_times_are_named_whenever_the_waking_hours_would_do_and_they_make_it_fit(seed):
    week = a_hard_week(seed)
    plan, extra = week.plan(), week.extra
    also = plan.ways_out.also if plan.ways_out else []
    quarters = [start.astimezone(UTC) + n * QUARTER for start, end in also for n in range((end - start) // QUARTER)]
    taken = [span(each.start, each.end) for each in plan.classes] + [
        span(block.start, block.end) for block in plan.blocks if block.pin
    ]
    for quarter in quarters:
        assert not week.is_free(quarter)
        assert any(start <= quarter.timestamp() / 60 < end for start, end in waking_hours(week))
        assert not any(start <= quarter.timestamp() / 60 < end for start, end in taken)

    week.extra = [*extra, *waking_hours(week)]
    assert bool(also) == (bool(plan.shortfalls) and week.most(week.tasks) == minutes(week.tasks))
    if also:
        read = parse_stretches(", ".join(plan.ways_out.times[:8]), week.now.astimezone(week.zone))
        assert [each.entry.on(each.entry.first, week.zone) for each in read] == also[:8]
        week.extra = [*extra, *(span(*each) for each in also)]
        assert week.most(week.tasks) == minutes(week.tasks)
        assert not week.plan().shortfalls
        if not week.limit:  # Only rounding adds to what is short.
            assert 15 * len(quarters) < 60 * sum(hours for _, hours in plan.shortfalls) + 30 * len(also)


@pytest.mark.parametrize("seed", range(60))
def test_postponing_the_steps_that_are_named_makes_it_fit_and_none_is_named_for_nothing(seed):
    week = a_hard_week(2 * seed)
    parent = Task(80, "Paper", due=week.today + timedelta(7))
    week.others.append(parent)
    week.tasks = [
        replace(task, parent=80)
        if task.id % 2 and task.kind == "task" and week.day(week.window(task)[1]) < parent.due
        else task
        for task in week.tasks
    ]

    def fits(postponed, dropped=()):
        kept = [task for task in week.tasks if (task.parent or task.id) not in dropped]
        tasks = [replace(task, due=parent.due) if task.id in postponed else task for task in kept]
        return week.most(tasks) == minutes(tasks)

    ways = week.plan().ways_out
    if ways:
        movable = {task.id for task in week.tasks if task.parent and not task.weight}
        named, dropped = ({task.id for task in tasks} for tasks in (ways.postpone, ways.drop_then))
        assert (ways.in_order[0] == "postpone") == fits(movable)
        assert named <= movable
        assert not named or fits(named, dropped)
        assert not any(fits(named - {step}, dropped) for step in named)


@pytest.fixture
def short(server, cli):
    """It is Friday 25 December, 10:00."""
    cli("availability", "daily 4 to 6pm")
    cli("busy", "shift tomorrow 8am to 2pm")
    cli("add", "Essay", "--hours", 8, "--due", "tomorrow")


def test_the_command_that_the_terminal_gives_makes_it_fit(short, cli):
    told = " ".join(cli("today").out.split())
    assert "It would fit if you also studied Fri 25 Dec 2026 13:00-15:00, Sat 26 Dec 2026 14:00-16:00." in told
    assert "It fits." in cli("availability", "--also", re.search(r'availability --also "(.*?)"', told)[1]).text


def test_the_call_that_the_model_is_given_makes_it_fit(short, cli):
    words = re.search(r'set_availability\(also="(.*?)"\)', plan_week())[1]
    assert "It fits." in cli.tool("set_availability", also=words).text


def test_json_has_the_times_beside_the_hours(short, cli):
    ways = cli.json("plan")["ways_out"]
    assert ways["also"][0] == {"start": "2026-12-25T13:00:00+01:00", "end": "2026-12-25T15:00:00+01:00"}
    assert ways["more_time"] == [{"hours": 4, "by": "2026-12-26", "after": None}]


def test_no_time_is_offered_that_the_daily_limit_would_leave_unused(short, cli):
    told = " ".join(cli("availability", "--max-hours", 3).text.split())
    assert "also studied" not in told
    assert "It would take 4 h more by Sat 26 Dec 2026, and your days have no room for that." in told


def test_a_long_list_of_times_is_only_counted(short, cli):
    told = " ".join(cli("edit", "essay", "--hours", 90, "--due", "20 Jan").text.split() + cli("today").out.split())
    assert re.search(r"with 36 h more by Wed 20 Jan 2027, in \d+ extra sittings\. To set yours: ", told)


@pytest.fixture
def draft_in_the_way(server, cli):
    cli("availability", "daily 4 to 6pm")
    add_study_tasks(
        [{"title": "Paper", "due": "20 Jan", "priority": "high"}, {"title": "Lab", "hours": 3, "due": "27 Dec"}]
    )
    steps = [{"title": "Outline", "hours": 1, "due": "26 Dec"}, {"title": "Draft", "hours": 4, "due": "27 Dec"}]
    add_study_tasks([*steps, {"title": "Polish", "hours": 2, "due": "15 Jan"}], "Paper")


def test_another_tasks_step_is_postponed_before_time_is_added_or_work_dropped(draft_in_the_way):
    assert [line[:72] for line in plan_week().split("\n") if "would fit" in line] == [
        "It would fit if these steps could take until their parent is due: #4 Dra",
        "Or it would fit if you also studied Sat 26 Dec 2026 09:00-11:00. If the ",
        "Or it would fit if you dropped #2 Lab to make room for the rest.",
    ]


def test_a_step_with_a_share_of_the_grade_keeps_its_deadline(draft_in_the_way, cli):
    update_tasks(["Draft"], weight="10%")
    assert cli.json("plan")["ways_out"]["postpone"] == []
