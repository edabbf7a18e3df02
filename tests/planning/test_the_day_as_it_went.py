"""Blocks stay whole until they are logged or skipped. It is Friday 25 December, and the first block is at 16:00."""

from collections import Counter
from itertools import pairwise

import pytest

from deskmate.desk.database import Database
from deskmate.planning.availability import to_minute
from deskmate.planning.not_again import Unworked, plan_around
from deskmate.planning.planner import Planning, Workload
from tests.planning.oracle import DAYS, QUARTER, Week
from tests.scripted import call

FRIDAY = (1, "12-25T16:00", "17:30")


@pytest.fixture
def week(server, cli):
    """An essay with a block of 90 minutes on each of four days."""
    cli("availability", "daily 4 to 9pm")
    cli("add", "Essay", "--hours", 6, "--due", "8 Jan")
    return coming(cli)


def spans(blocks):
    return [(each["task_id"], each["start"][5:16], each["end"][11:16]) for each in blocks]


def coming(cli):
    return spans(cli.json("plan", "--days", 14)["blocks"])


def unlogged(cli):
    return spans(cli.json("today")["unlogged"])


def log(cli, task=1):
    return [(entry["day"][5:], entry["hours"]) for entry in cli.json("info", task)["log"]]


def todays_lines(cli):
    return [line.strip() for line in cli("today").out.splitlines() if line[2:4].isdigit()]


@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_block_stays_whole_while_it_runs_and_when_it_has_passed(week, cli, clock, is_pinned):
    if is_pinned:
        cli("pin", "essay", "today 16:00 to 17:30", "--from", "today 16:00")
    line = "16:00-17:30  #1 Essay" + " · pin 1" * is_pinned
    for hour, minute, state in ((16, 1, "now"), (16, 40, "now"), (17, 20, "now"), (17, 35, "not logged")):
        clock(2026, 12, 25, hour, minute)
        assert todays_lines(cli) == [f"{line} · {state}"]


def test_the_json_has_the_time_that_is_to_come_apart_from_the_whole_block(week, cli, clock):
    clock(2026, 12, 25, 16, 40)
    today = cli.json("today")
    assert spans(today["blocks"]) == [(1, "12-25T16:45", "17:30")]
    assert spans(today["unlogged"]) == [FRIDAY]


def test_unlogged_work_is_still_planned_but_not_today(week, cli, clock):
    clock(2026, 12, 25, 17, 35)
    blocks = cli.json("plan", "--days", 14)["blocks"]
    assert sum(each["hours"] for each in blocks) == 6
    assert blocks[0]["start"].startswith("2026-12-26")


@pytest.mark.parametrize("due", ["yesterday", "tomorrow", "none"])
def test_a_short_task_does_not_come_up_again_that_day(server, cli, clock, due):
    cli("availability", "daily 4 to 9pm"), cli("add", "Email", "--hours", 0.5), cli("edit", 1, "--due", due)
    cli("today"), clock(2026, 12, 25, 16, 35)
    assert todays_lines(cli) == ["16:00-16:30  #1 Email · not logged"]


def test_it_comes_up_again_if_a_deadline_needs_it_and_is_asked_about_once(week, cli, clock):
    cli("add", "Quiz", "--hours", 1, "--due", "today"), cli("pin", "essay", "today 8 to 9pm"), cli("plan", "--afresh")
    clock(2026, 12, 25, 16, 40)
    assert [line for line in todays_lines(cli) if "Quiz" in line] == ["16:00-17:00  #2 Quiz · now"]
    for hour in (17, 18, 19):
        clock(2026, 12, 25, hour)
        assert [start[:5] for task, start, _ in coming(cli) if task == 2] == ["12-25"]
    assert [block for block in unlogged(cli) if block[0] == 2] == [(2, "12-25T16:00", "17:00")]


def test_the_verdict_counts_only_logged_hours(server, cli, clock):
    cli("availability", "daily 4 to 6pm"), cli("add", "Quiz", "--hours", 2, "--due", "today"), cli("today")
    clock(2026, 12, 25, 17)
    assert cli.json("today")["verdict"] == "It does not fit: 1 h short."


@pytest.mark.parametrize("seed", range(60))
def test_unlogged_blocks_change_neither_what_is_short_nor_how_much_is_planned(seed):
    week = Week(seed).steer()
    first = week.plan()
    chosen = week.dice.choice(first.blocks[:4] or [None])
    week.now = chosen.start.astimezone(week.now.tzinfo) + week.dice.randint(1, 8) * QUARTER if chosen else week.now
    now, tasks = week.now.astimezone(week.zone), [*week.tasks, *week.overdue, *week.others]
    begun = [block for block in first.on(now.date()) if block.start.timestamp() < now.timestamp()]
    unworked = [Unworked(b.task.id, to_minute(b.start), to_minute(b.end), week.dice.random() < 0.7) for b in begun]
    load = Workload(tasks, week.availability, now, DAYS, first.kept.until)
    exact = Planning(load, lambda *_: week.busy, first.kept, week.pins, week.extra)

    def in_time(plan):
        ends, minutes = {task.id: to_minute(week.window(task)[1]) for task in week.tasks}, Counter()
        for block in (block for block in plan.blocks if block.task.id in ends):
            minutes[block.task.id] += max(0, min(ends[block.task.id], to_minute(block.end)) - to_minute(block.start))
        return +minutes

    plan, fresh = plan_around(exact, unworked, tasks), week.plan()
    assert plan.shortfalls == fresh.shortfalls
    assert in_time(plan) == in_time(fresh)
    assert all(to_minute(one.end) <= to_minute(two.start) for one, two in pairwise(plan.blocks))


def test_logging_leaves_the_plan_as_it_was(week, cli, clock):
    for moment in ((16, 10), (17, 10), (17, 35)):
        clock(2026, 12, 25, *moment), cli("today")
    cli("spent", "essay", "1.5h")
    assert coming(cli) == week[1:]


@pytest.mark.parametrize(
    "answer",
    [
        ("spent", "essay", "1h"),
        ("spent", "--blocks", "done"),
        ("spent", "--blocks", "skipped"),
        ("spent", "essay", "--blocks", "45min", "--day", "today"),
        ("done", "essay"),
    ],
)
@pytest.mark.parametrize("moment", [(16, 10), (17, 35)])
def test_an_answer_closes_the_block_and_undo_brings_it_back(week, cli, clock, answer, moment):
    clock(2026, 12, 25, *moment)
    cli(*answer)
    assert todays_lines(cli) == []
    cli("undo", "--yes")
    assert unlogged(cli) == [FRIDAY]


def test_a_skipped_pin_no_longer_counts_toward_its_task(week, cli, clock):
    cli("pin", "essay", "today 11 to 1pm"), clock(2026, 12, 25, 11, 15)
    cli("spent", "--blocks", "skipped")
    blocks = cli.json("plan", "--days", 14)["blocks"]
    assert sum(each["hours"] for each in blocks if not each["pinned"]) == 6


def test_time_that_was_logged_before_a_block_was_planned_does_not_close_it(week, cli, clock):
    cli("spent", "essay", "30min")
    first = coming(cli)[0]
    clock(2026, 12, 25, 21)
    assert unlogged(cli) == [first]


@pytest.mark.parametrize(("time", "left"), [("1h", 1), ("100min", 1), ("3h", 0)])
def test_one_log_closes_a_second_block_only_if_it_is_long_enough(week, cli, clock, time, left):
    cli("pin", "essay", "today 11 to 12:30"), cli("pin", "essay", "today 13:00 to 14:30"), clock(2026, 12, 25, 15)
    cli("spent", "essay", time)
    assert len(unlogged(cli)) == left


def test_time_logged_on_a_parent_closes_the_block_of_its_step(server, cli, clock):
    cli("add", "Paper", "--due", "8 Jan"), cli("add", "Outline", "--hours", 1, "--parent", 1), cli("today")
    clock(2026, 12, 25, 22)
    assert len(unlogged(cli)) == 1
    cli("spent", "paper", "1h")
    assert unlogged(cli) == []


@pytest.mark.parametrize(
    ("how", "hours"),
    [
        ("done", [("12-25", 1.5), ("12-26", 1.5), ("12-27", 1.5)]),
        ("skipped", []),
        ("0, 45min, done", [("12-26", 0.75), ("12-27", 1.5)]),
    ],
)
def test_after_days_away_one_answer_puts_the_hours_on_their_days_and_one_undo_takes_it_back(
    week, cli, clock, how, hours
):
    clock(2026, 12, 28, 10)
    assert "Did you do these?\n  Fri 25 Dec  16:00-17:30  #1 Essay\n  Sat 26 Dec" in cli("today").out
    cli("spent", "--blocks", how)
    assert log(cli) == hours
    assert unlogged(cli) == []
    cli("undo", "--yes")
    assert log(cli) == []
    assert unlogged(cli) == week[:3]


def test_the_receipt_names_each_day(week, cli, clock):
    clock(2026, 12, 27, 10)
    assert "Logged 1.5 h on Fri 25 Dec 2026, 1.5 h on Sat 26 Dec 2026 for #1" in cli("spent", "--blocks", "done").text


def test_answering_again_logs_nothing_twice(week, cli, clock):
    clock(2026, 12, 26, 10), cli("spent", "--blocks", "done")
    assert "No such block is waiting" in cli("spent", "--blocks", "done").text
    assert log(cli) == [("12-25", 1.5)]


def test_the_answer_about_earlier_days_leaves_todays_block_open(week, cli, clock):
    clock(2026, 12, 26, 18), cli("spent", "--blocks", "done")
    assert unlogged(cli) == [week[1]]


@pytest.mark.parametrize(
    ("how", "reason"),
    [("1h", "give 2 amounts"), ("", "give 2 amounts"), ("1h, soon", "not a length of time"), ("1h, 45", "24 hours")],
)
def test_an_answer_that_cannot_be_used_changes_nothing(week, cli, clock, how, reason):
    clock(2026, 12, 27, 10)
    assert reason in cli("spent", "--blocks", how).text
    assert unlogged(cli) == week[:2]


def test_a_dry_run_changes_nothing(week, cli, clock):
    clock(2026, 12, 27, 10)
    assert "Would log time on #1" in cli("spent", "--blocks", "done, 0", "--dry-run").text
    assert unlogged(cli) == week[:2]


def test_it_asks_seven_days_back(week, cli, clock):
    clock(2027, 1, 3, 10)
    assert unlogged(cli) == week[2:]


def test_a_model_sees_the_blocks_and_answers_in_one_call(week, model, cli, clock):
    clock(2026, 12, 26, 16, 40)
    model.will(call("log_time", blocks="done", day="yesterday"), "Logged.")
    cli("I did yesterday's blocks as planned")
    assert "16:00-17:30 #1 Essay · now" in str(model.requests[0])
    assert "Fri 25 Dec 16:00-17:30 #1 Essay" in str(model.requests[0])
    assert log(cli) == [("12-25", 1.5)]


def test_plan_week_has_them_whole(week, cli, clock):
    clock(2026, 12, 26, 17, 35)
    told = cli.tool("plan_week").out
    assert "16:00-17:30 #1 Essay · not logged" in told
    assert "Fri 25 Dec 16:00-17:30 #1 Essay" in told


@pytest.mark.parametrize("change", [("plan", "--afresh"), ("availability", "daily 9 to 12"), ("sync",), ("undo",)])
def test_a_block_outlasts_a_change_of_plan(week, cli, clock, change):
    cli("busy", "sunday"), cli("plan"), clock(2026, 12, 25, 17, 35)
    cli(*change, "--yes")
    assert unlogged(cli) == [FRIDAY]


@pytest.mark.parametrize(
    "change",
    [("busy", "today 3 to 6pm"), ("availability", "daily 9 to 12"), ("pin", "1", "sunday 9am", "--from", "today")],
)
def test_a_block_that_was_called_off_beforehand_is_not_asked_about(week, cli, clock, change):
    cli(*change), clock(2026, 12, 25, 17, 35)
    assert unlogged(cli) == []


def test_a_block_that_undo_put_back_is_asked_about(week, cli, clock):
    cli("busy", "today"), cli("plan"), cli("undo", "--yes"), clock(2026, 12, 25, 17, 35)
    assert unlogged(cli) == [FRIDAY]


@pytest.mark.parametrize("moment", [(16, 10), (17, 35)])
def test_a_block_that_has_begun_moves_whole(week, cli, clock, moment):
    clock(2026, 12, 25, *moment)
    assert "Sat 26 Dec 2026 09:00-10:30" in cli("pin", "essay", "tomorrow 9am", "--from", "today 16:00").text
    assert todays_lines(cli) == []
    assert coming(cli) == [(1, "12-26T09:00", "10:30"), *week[1:]]


def test_a_plan_that_nobody_has_seen_is_not_asked_about(server, cli, clock):
    cli("add", "Essay", "--hours", 6, "--due", "8 Jan"), cli("sync"), clock(2026, 12, 26, 8), cli("sync")
    assert unlogged(cli) == []


def test_what_a_sync_plans_to_make_up_for_an_unlogged_block_is_not_asked_about(week, cli, clock):
    for day in range(26, 31):
        clock(2026, 12, day, 8), cli("sync")
    assert unlogged(cli) == week


@pytest.mark.parametrize("wrong", [(2027, 12, 25, 12), (2025, 12, 25, 12), (2026, 12, 28, 12)])
def test_a_wrong_clock_loses_no_block_and_invents_none(week, cli, clock, wrong):
    clock(2026, 12, 25, 17, 35), cli("today")
    clock(*wrong), cli("today")
    clock(2026, 12, 25, 17, 50)
    assert unlogged(cli) == [FRIDAY]
    cli("spent", "--blocks", "done")
    later = [block for block in coming(cli) if block[1] < "12-28"]
    clock(2026, 12, 28, 10)
    assert unlogged(cli) == later


def test_a_pin_that_runs_past_midnight_is_logged_on_the_day_it_began(week, cli, clock):
    cli("busy", "today 3 to 9pm"), cli("pin", "essay", "today 11pm to 1am"), clock(2026, 12, 26, 0, 30)
    assert todays_lines(cli)[0] == "23:00-01:00  #1 Essay · pin 1 · now"
    cli("spent", "--blocks", "done")
    assert log(cli) == [("12-25", 2)]


def test_the_morning_message_promises_times_only_once_the_day_before_is_logged(week, cli, clock):
    def saturday():
        return next(each["message"] for each in cli.json("remind")["coming"] if "Sat 26 Dec" in each["title"])

    clock(2026, 12, 25, 17, 35)
    assert saturday().startswith("Study: Essay")
    cli("spent", "essay", "1.5h")
    assert saturday().startswith("16:00-17:30 Essay\nNext")


def test_a_damaged_record_is_replaced(week, cli, home):
    database = Database(home)
    for key, record in database.rows("begun").items():
        database.put("begun", key, record | {"begun": [[1]], "at": None})
    assert coming(cli) == week
