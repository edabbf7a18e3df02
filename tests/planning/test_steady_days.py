"""The plan that is shown is the one that is kept, and the clock alone moves nothing."""

import random
from datetime import date, datetime, time, timedelta

import pytest

from deskmate.language.busy_time import Busy
from deskmate.planning.availability import parse_availability, to_minute
from deskmate.planning.kept import Kept, KeptBlock
from deskmate.planning.not_again import Unworked, plan_around
from deskmate.planning.planner import Planning, Workload, make_plan
from deskmate.tasks.task import Task
from tests.support import BERLIN

MONDAY = date(2027, 1, 11)


def at(day, hour, minute=0):
    return datetime.combine(MONDAY + timedelta(day), time(hour, minute), BERLIN)


def through_the_day(seed):
    """Yield the time and the plan at each look, on a day with room to spare on which nothing is logged."""
    dice = random.Random(seed)
    starts = [at(day, hour, 30) for day in range(14) for hour in dice.sample(range(9, 17, 2), dice.randint(0, 2))]
    classes = [Busy(start, start + timedelta(minutes=50), "Class") for start in starts]
    hours = [None, None, 1 / 6, 0.5, 0.75, 1, 1.5, 2, 3, 6]
    tasks = [
        Task(number, f"{dice.choice(['Quiz', 'Lab'])} {number}", dice.choice(hours), at(dice.randint(1, 9), 0).date())
        for number in range(1, dice.randint(6, 18))
    ]
    tasks += [Task(30 + n, "Late", dice.choice(hours[:7]), at(-1, 0).date()) for n in range(dice.randint(0, 3))]
    tasks.append(Task(20, "Midterm", 6, at(6, 18), kind="exam", ends=at(6, 20)))

    def planning(now, kept):
        load = Workload(tasks, parse_availability("daily 9am to 9pm"), now, 7, kept.until)
        return Planning(load, lambda *_: classes, kept, (), ())

    now, begun = at(0, 8), []
    plan = planning(now, Kept()).plan()
    while now < at(0, 21):
        yield now, plan
        before, now = to_minute(now), now + timedelta(minutes=dice.choice([10, 40, 65, 130]))
        begun += [Unworked(*each, True) for each in plan.kept.blocks if before <= each.start < to_minute(now)]
        plan = plan_around(planning(now, plan.kept), begun, tasks, is_unchanged=True)


def shown_from(plan, first, last):
    blocks = [block for block in plan.blocks if first <= block.start < last and block not in plan.stand_ins]
    return [(block.task.id, to_minute(block.start), to_minute(block.end)) for block in blocks]


@pytest.mark.parametrize("seed", range(25))
def test_the_blocks_that_are_kept_are_those_that_are_shown(seed):
    for now, plan in through_the_day(seed):
        kept = [block for block in plan.kept.blocks if block.start >= to_minute(now)]
        assert sorted(kept) == sorted(shown_from(plan, now, at(7, 0)))


@pytest.mark.parametrize("seed", range(25))
def test_the_rest_of_today_stays_when_only_the_clock_moves(seed):
    (_, morning), *looks = through_the_day(seed)
    for now, plan in looks:
        assert shown_from(plan, now, at(1, 0)) == shown_from(morning, now, at(1, 0))


def spans(blocks):
    return [(each["task_id"], each["start"][5:16], each["end"][11:16]) for each in blocks]


def test_tomorrow_asks_about_the_blocks_that_were_shown_while_one_was_unlogged(server, cli, clock):
    cli("availability", "daily 4 to 9pm"), cli("add", "Essay", "--hours", 6, "--due", "30 Dec")
    cli("add", "Email", "--hours", "10min", "--due", "tomorrow"), cli("plan"), clock(2026, 12, 25, 21)
    saturday = [block for block in spans(cli.json("plan")["blocks"]) if block[1].startswith("12-26")]
    clock(2026, 12, 26, 21)
    assert [block for block in spans(cli.json("today")["unlogged"]) if block[1].startswith("12-26")] == saturday


def test_a_running_block_lets_no_other_overdue_task_push_into_today(server, cli, clock):
    cli("availability", "daily 4 to 6pm")
    for number in (1, 2, 3):
        cli("add", "Form", "--hours", 0.5, "--course", f"C {number}"), cli("edit", number, "--due", "yesterday")
    cli("add", "Lab", "--hours", 2, "--due", "tomorrow")
    _, *rest = spans(cli.json("today")["blocks"])
    clock(2026, 12, 25, 16, 30)
    assert spans(cli.json("today")["blocks"]) == rest


def test_touching_blocks_of_one_task_become_one():
    evening = [KeptBlock(1, to_minute(at(0, 19)), to_minute(at(0, 19, 45)))]
    evening += [KeptBlock(1, to_minute(at(0, 19, 45)), to_minute(at(0, 21)))]
    kept, times = Kept(evening, to_minute(at(7, 0))), parse_availability("daily 7 to 9pm")
    plan = make_plan([Task(1, "Essay", 2, MONDAY)], times, lambda *_: [], at(0, 8), 7, kept)
    assert [(block.start, block.end) for block in plan.blocks] == [(at(0, 19), at(0, 21))]


def midterm_in_a_fortnight(hours):
    return Task(1, "Midterm", hours, at(14, 18), kind="exam", ends=at(14, 20))


def test_revision_is_not_put_in_a_half_hour_while_there_are_days_to_spare():
    times = parse_availability("daily 9 to 9:30am, daily 2 to 3pm, daily 7 to 8pm")
    plan = make_plan([midterm_in_a_fortnight(6)], times, lambda *_: [], at(0, 8), 14)
    assert {block.hours for block in plan.blocks} == {1}


def test_half_an_hour_more_of_revision_joins_a_session_that_is_planned():
    times = parse_availability("daily 9am to 9pm")
    kept = make_plan([midterm_in_a_fortnight(6)], times, lambda *_: [], at(0, 8), 15).kept
    plan = make_plan([midterm_in_a_fortnight(6.5)], times, lambda *_: [], at(0, 8), 15, kept)
    assert min(block.hours for block in plan.blocks) >= 1
