"""Planning again moves few blocks, and costs no deadline."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, timedelta
from itertools import pairwise

import pytest

from deskmate.desk.database import Database
from deskmate.language.busy_time import Busy
from deskmate.planning.availability import parse_availability
from deskmate.planning.planner import make_plan
from deskmate.tasks.task import Task
from tests.planning.oracle import DAYS, QUARTER, Week
from tests.support import NOW


def replan(week, kept, days=DAYS):
    tasks = [*week.tasks, *week.overdue, *week.others]
    return make_plan(tasks, week.availability, lambda *_: week.busy, week.now.astimezone(week.zone), days, kept)


def spans(plan):
    return [(block.task.id, block.start.astimezone(UTC), block.end.astimezone(UTC)) for block in plan.blocks]


def minutes_by(key, plan):
    minutes = Counter()
    for block in plan.blocks:
        minutes[key(block)] += round(block.hours * 60)
    return minutes


def something_happens(week, number):
    dice, task = week.dice, week.dice.choice(week.tasks)
    match dice.randrange(5):
        case 0:
            week.now += dice.randint(1, 40) * QUARTER
            if week.day(week.now) != week.today:
                week.today, week.worked = week.day(week.now), 0
        case 1:
            week.tasks.append(week.some_task(20 + number))
        case 2:
            week.tasks[week.tasks.index(task)] = replace(week.some_task(task.id), hours=task.hours)
        case 3:
            week.tasks[week.tasks.index(task)] = replace(task, hours=dice.randint(5, 420) / 60)
        case 4:
            week.busy.append(Busy(begin := week.some_time(), begin + 20 * QUARTER, "Shift"))


@pytest.mark.parametrize("seed", range(120))
def test_whatever_happens_the_verdict_is_that_of_a_fresh_plan_and_the_blocks_are_sound_and_steady(seed):
    week = Week(seed)
    plan = replan(week, None, week.dice.choice([1, 3, DAYS]))
    for number in range(4):
        something_happens(week, number)
        plan, fresh = replan(week, plan.kept), replan(week, None)
        assert (plan.verdict(), plan.shortfalls, plan.ways_out) == (fresh.verdict(), fresh.shortfalls, fresh.ways_out)
        planned, wanted = (minutes_by(lambda block: block.task.id, each) for each in (plan, fresh))
        if not plan.overdue or (plan.cleared and plan.cleared <= plan.days[-1]):
            assert all(planned[task.id] == wanted[task.id] for task in [*week.tasks, *week.overdue])
        assert all(planned[task.id] == wanted[task.id] for task in week.tasks if task not in plan.overdue)
        assert planned[99] <= 180
        assert all(one[2] <= two[1] for one, two in pairwise(spans(plan)))
        for block, (_, begin, end) in zip(plan.blocks, spans(plan), strict=True):
            is_coming = block.task.due and block.task not in plan.overdue
            earliest, latest = week.window(block.task) if is_coming else (week.now, end)
            assert earliest <= begin < end <= min(latest, begin + timedelta(hours=2))
            assert all(week.is_free(begin + timedelta(minutes=n)) for n in range((end - begin).seconds // 60))
        assert all(load <= week.day_limit(day) for day, load in minutes_by(lambda b: b.start.date(), plan).items())
        assert spans(replan(week, plan.kept)) == spans(plan)
        today = replan(week, plan.kept, days=1)
        assert (today.blocks, today.kept) == (plan.on(week.today), plan.kept)


def evenings(tasks, kept=None, now=NOW, times="daily 4 to 8 pm", days=30):
    return make_plan(tasks, parse_availability(times), lambda *_: [], now, days, kept)


def due_in(days):
    return NOW.date() + timedelta(days)


ESSAYS = [Task(n, "Essay", 6, due_in(4 * n)) for n in range(1, 7)]


def test_a_missed_day_and_a_new_task_move_no_other_block():
    first = evenings(ESSAYS)
    second = evenings([*ESSAYS, Task(9, "Lab", 3, due_in(9))], first.kept, NOW + timedelta(1))
    assert {span for span in spans(first) if span[1].date() > NOW.date()} <= set(spans(second))


def test_work_done_ahead_of_its_block_takes_that_block_away():
    first = evenings(ESSAYS)
    worked = replace(ESSAYS[0], log=[{"day": str(NOW.date()), "hours": first.blocks[0].hours}])
    assert spans(evenings([worked, *ESSAYS[1:]], first.kept)) == spans(first)[1:]


def test_a_block_that_is_logged_late_takes_back_the_time_that_was_to_make_up_for_it():
    first = evenings(ESSAYS)
    now, kept = first.blocks[0].start, first.kept
    while now < first.blocks[0].end:
        now += timedelta(minutes=5)
        kept = evenings(ESSAYS, kept, now).kept
    worked = replace(ESSAYS[0], log=[{"day": str(NOW.date()), "hours": first.blocks[0].hours}])
    assert spans(evenings([worked, *ESSAYS[1:]], kept, now)) == spans(first)[1:]


def test_urgent_work_is_not_left_for_its_last_day_because_the_days_before_are_taken():
    thesis = Task(1, "Thesis", 12, due_in(2))
    kept = evenings([thesis]).kept
    plan = evenings([replace(thesis, due=due_in(25)), Task(2, "Quiz", 2, due_in(3))], kept)
    assert max(block.start.date() for block in plan.blocks if block.task.id == 2) <= due_in(1)


def test_overdue_work_comes_first_without_making_the_day_too_long():
    times = "daily 10 am to 10 pm"
    kept = evenings(ESSAYS, times=times).kept
    plan = evenings([*ESSAYS, Task(9, "Late", 6, due_in(-1))], kept, times=times)
    assert {block.task.id for block in plan.on(NOW.date())} == {9}


def blocks_of(cli, *arguments):
    return [(block["task_id"], block["start"], block["end"]) for block in cli.json(*arguments)["blocks"]]


def test_the_commands_share_one_plan_until_asked_for_a_fresh_one(server, cli):
    cli("add", "Essay", "--hours", 6, "--due", "20 Jan")
    first = blocks_of(cli, "plan")
    cli("add", "Lab", "--hours", 2, "--due", "10 Jan")
    second = blocks_of(cli, "plan")
    assert set(first) < set(second)
    assert blocks_of(cli, "today") == [block for block in second if block[1].startswith(str(NOW.date()))]
    fresh = blocks_of(cli, "plan", "--afresh")
    assert fresh[0][0] == 2
    assert fresh != second
    assert blocks_of(cli, "plan") == fresh


@pytest.mark.parametrize("damage", [{"blocks": [[1]]}, {"until": None}, {"blocks": [[1, 5, 2], [1, 0, 10**30]]}])
def test_a_dry_run_keeps_no_plan_and_a_damaged_one_is_replaced(server, cli, home, damage):
    cli("add", "Essay", "--hours", 6, "--due", "20 Jan")
    fresh, database = blocks_of(cli, "plan", "--dry-run"), Database(home)
    assert not database.rows("plan")
    cli("plan")
    for key, plan in database.rows("plan").items():
        database.put("plan", key, plan | damage)
    assert blocks_of(cli, "plan") == fresh
