"""Days that a person would choose, in a fresh plan and through long chains of edits, pins and undos."""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import pytest

from deskmate.language.busy_time import Busy
from deskmate.planning.availability import parse_availability, to_minute
from deskmate.planning.pinned import Pin
from deskmate.planning.planner import make_plan
from deskmate.tasks.task import Task
from tests.planning.oracle import QUARTER, Week
from tests.support import BERLIN

MONDAY = date(2027, 3, 22)
PAPER, STEPS, EMAIL = 50, (51, 52, 53), 60


def at(day, hour, minute=0):
    return datetime.combine(MONDAY + timedelta(day), time(hour, minute), BERLIN)


class Term(Week):
    """A student's week with a timetable, a paper in three steps and overdue work. The clocks change on its Sunday."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.zone, self.now, self.today = BERLIN, at(0, dice.randint(6, 19)).astimezone(UTC), MONDAY
        first, last = dice.choice([(9, 21), (9, 21), (16, 21), (10, 16), (18, 22)])
        self.windows, self.limit, self.worked = [(first, last)] * 7, dice.choice([None, None, 5]), 0
        self.availability = replace(parse_availability(f"daily {first}:00-{last}:00"), max_hours=self.limit)
        starts = [at(day, hour, 30) for day in range(16) for hour in dice.sample(range(8, 17), dice.randint(0, 3))]
        self.busy = [Busy(start, start + timedelta(minutes=dice.choice([50, 80])), "Class") for start in starts]
        self.tasks = [self.some_task(number) for number in range(1, (last - first) // 2 + 1)]
        self.tasks += [Task(PAPER, "Paper", None, MONDAY + timedelta(7))]
        self.tasks += [Task(number, "Step", dice.choice([0.5, 1, 2]), parent=PAPER) for number in STEPS]
        self.overdue = [Task(EMAIL, "Email", 1 / 6, MONDAY - timedelta(2))]
        self.overdue += [Task(61, "Late", dice.choice([1, 2.5]), MONDAY - timedelta(3))] * dice.randint(0, 1)
        self.others, self.pins, self.extra = [], [], []

    def some_task(self, number):
        dice, due = self.dice, self.today + timedelta(self.dice.randint(1, 7))
        task = Task(number, "T", dice.choice([20, 45, 60, 60, 76, 90, 120, 180, 200]) / 60, due)
        kind = dice.randrange(6)
        if kind == 0:
            return replace(task, kind="exam", hours=3)
        if kind == 1:
            return replace(task, due=datetime.combine(due, time(dice.randint(9, 20)), BERLIN))
        return replace(task, start=due - timedelta(3)) if kind == 2 else task

    def something_happens(self, plan, number):
        dice, task = self.dice, self.dice.choice([task for task in self.tasks if task.id != PAPER])
        match dice.randrange(8):
            case 0 | 1:
                self.now += timedelta(minutes=dice.choice([7, 40, 190, 900]))
                self.today = self.day(self.now)
                for block in plan.blocks if dice.random() < 0.6 else ():
                    if block.end <= self.now:
                        self.log(block.task.id, block.start.date(), block.hours * dice.choice([1, 1, 0.73]))
            case 2:
                self.tasks = [*self.tasks, self.some_task(20 + number)]
            case 3:
                self.edit(task.id, hours=max(0.25, task.hours + dice.choice([-1, -0.25, 0.25, 0.5, 2])))
            case 4:
                self.edit(STEPS[0], hours=dice.choice([1, 1.25, 3]))
            case 5:
                self.edit(task.id, done=True)
            case 6:
                self.busy = [*self.busy, Busy(begin := self.some_time(), begin + 12 * QUARTER, "Shift")]
            case 7:
                start = to_minute(at((self.today - MONDAY).days + dice.randint(1, 3), dice.randint(8, 19)))
                if not task.parent and all(abs(pin.start - start) >= 120 for pin in self.pins):
                    self.pins = [*self.pins, Pin(task.id, start, start + dice.choice([45, 60, 120]), number)]

    def edit(self, number, **fields):
        self.tasks = [replace(task, **fields) if task.id == number else task for task in self.tasks]

    def log(self, number, day, hours):
        for task in self.tasks:
            if task.id == number:
                self.edit(number, log=[*task.log, {"day": str(day), "hours": hours}])
        self.overdue = [task for task in self.overdue if task.id != number]

    def some_time(self):
        return at((self.today - MONDAY).days + self.dice.randint(0, 5), self.dice.randint(8, 20))

    def has_room_to_spare(self):
        """Whether it would fit if each task took twice as long, and half an hour more."""
        due = {task.id: task.due for task in self.tasks}
        coming = [replace(task, due=due[task.parent or task.id]) for task in self.tasks if task.hours and task.is_open]
        coming = [replace(task, due=task.last_moment(BERLIN)) for task in coming if task.spent_hours < task.hours]
        doubled = [
            replace(task, id=task.id + 100, hours=2 * (task.hours - task.spent_hours) + 0.5)
            for task in coming
            if task.due > self.now
        ]
        self.worked = sum(each["hours"] for task in self.tasks for each in task.log if each["day"] == str(self.today))
        return self.most(doubled) == sum(round(task.hours * 60) for task in doubled)


def span(item):
    return to_minute(item.start), to_minute(item.end)


def has_a_free_hour(first, last, items):
    spans = list(map(span, items))
    starts = range(to_minute(first), to_minute(last) - 59, 5)
    return any(all(end <= hour or hour + 60 <= start for start, end in spans) for hour in starts)


def bent_habits(plan, now):
    """Yield each habit that a plan does not keep."""
    planned, pins = [each for each in plan.blocks if not each.pin], [each for each in plan.blocks if each.pin]
    planned = [each for each in planned if each.task.id != EMAIL]  # To be done today, it takes any time that is left.
    running = {block.task for block in plan.kept.blocks if block.start < to_minute(now) == block.end}
    lengths = defaultdict(list)
    for block in planned:
        start, end = span(block)
        lengths[block.task.id].append(end - start)
        before = [span(each)[1] for each in plan.classes if each.end <= block.start]
        after = [span(each)[0] for each in plan.classes if each.start >= block.end]
        if start % 15 or end % 5:
            yield "round times", block
        if before and after and min(after) - max(before) < 60:
            yield "no slivers", block
        if any(span(pin)[0] - 15 < end and start < span(pin)[1] + 15 for pin in pins):
            yield "a rest next to a pin", block
    for task, pieces in lengths.items():
        if task not in running and len(pieces) > 1 and (sum(pieces) <= 90 or min(pieces) < 30):
            yield "whole sittings", task, pieces
    for day in plan.days:
        blocks, fixed = [each for each in planned if each.start.date() == day], [*plan.classes, *pins]
        for first, last in (11, 15), (17, 21):
            hours = [datetime.combine(day, time(hour), BERLIN) for hour in (first, last)]
            if blocks and not has_a_free_hour(*hours, [*fixed, *blocks]) and has_a_free_hour(*hours, fixed):
                yield "a meal", hours
        if blocks and plan.load(day) > 6.25:  # A small overdue task may come on top.
            yield "no long day", day
        began = ended = 0
        for start, end in map(span, blocks):
            began, ended = began if start - ended < 15 else start, end
            if ended - began > 120:
                yield "a rest", day


def chain(seed, length=14):
    """Yield the term and its plan after each thing that happens. An undo brings back the plan that stood before."""
    term = Term(seed)
    plan, earlier = term.plan(), []
    yield term, plan
    for number in range(1, length):
        if earlier and term.dice.random() < 0.2:
            term.tasks, term.overdue, term.busy, term.pins, kept = earlier.pop()
        else:
            earlier.append((term.tasks, term.overdue, term.busy, term.pins, kept := plan.kept))
            term.something_happens(plan, number)
        plan = term.plan(kept=kept)
        yield term, plan


@pytest.mark.parametrize("seed", range(60))
def test_whatever_happens_the_habits_hold_while_there_is_room_to_spare(seed):
    for term, plan in chain(seed):
        if bent := list(bent_habits(plan, term.now)):
            assert not term.has_room_to_spare(), bent
        steps = [block.task.id for block in plan.blocks if block.task.id in STEPS]
        assert steps == sorted(steps)
        if any(task.id == EMAIL for task in term.overdue) and "Not today: #60" not in plan.verdict():
            assert EMAIL in [block.task.id for block in plan.on(term.today)]
        assert term.plan(kept=plan.kept).blocks == plan.blocks


def test_those_chains_have_weeks_with_room_to_spare_and_weeks_without():
    rooms = [term.has_room_to_spare() for term, _ in (list(chain(seed, 5))[-1] for seed in range(12))]
    assert 4 <= sum(rooms) < len(rooms)


def plan_for(*tasks, times="daily 9am to 9pm", busy=(), now=None, kept=None, pins=()):
    return make_plan(tasks, parse_availability(times), lambda *_: list(busy), now or at(0, 8), 14, kept, pins)


def times_on(plan, day):
    return [f"{block.start:%H:%M}-{block.end:%H:%M}" for block in plan.on(MONDAY + timedelta(day))]


def due_in(days):
    return MONDAY + timedelta(days)


@pytest.mark.parametrize(
    ("hours", "free"),
    [(8, ["12:00", "12:45", "11:00", "18:00"]), (10, ["12:00", "12:45", "18:00"]), (11, ["12:00", "18:00"]), (12, [])],
)
def test_a_deadline_takes_the_rests_first_and_the_meals_last(hours, free):
    plan = plan_for(Task(1, "Essay", hours, MONDAY))
    assert plan.load(MONDAY) == hours
    assert [clock for clock in free if any(each[:5] <= clock < each[6:] for each in times_on(plan, 0))] == []


def test_a_meal_comes_back_when_the_deadline_that_took_it_moves():
    essay = Task(1, "Essay", 12, MONDAY)
    plan = plan_for(replace(essay, due=due_in(6)), kept=plan_for(essay).kept)
    assert list(bent_habits(plan, at(0, 8))) == []


def test_study_times_that_end_before_dinner_lose_no_time_to_it():
    assert times_on(plan_for(Task(1, "Essay", 3.75, MONDAY), times="daily 4 to 8pm"), 0) == [
        "16:00-18:00",
        "18:15-20:00",
    ]


def test_odd_minutes_get_round_times():
    assert times_on(plan_for(Task(1, "Quiz", 76 / 60, due_in(3)), now=at(0, 9, 37)), 0) == ["09:45-11:05"]


def test_study_times_that_are_shorter_than_a_task_are_used_from_the_first_day():
    plan = plan_for(Task(1, "Quiz", 1.5, due_in(9)), times="daily 18:00-18:30")
    assert [block.start.date() for block in plan.blocks] == [due_in(0), due_in(1), due_in(2)]


def test_a_small_overdue_task_comes_today_in_a_full_term_and_before_a_big_one():
    late = [Task(1, "Essay", 30, due_in(-9), priority="high"), Task(2, "Email", 1 / 6, due_in(-1))]
    plan = plan_for(*late, Task(3, "Project", 60, due_in(12)), times="daily 4 to 9pm")
    assert 2 in [block.task.id for block in plan.on(MONDAY)]


@pytest.mark.parametrize(
    ("hour", "why"),
    [(8, "the study time that is left is too short, or needed for more pressing work"), (22, "no study time is left")],
)
def test_the_verdict_says_why_a_small_overdue_task_is_not_today(hour, why):
    plan = plan_for(Task(1, "Email", 1 / 6, due_in(-1)), Task(2, "Essay", 24, due_in(1)), now=at(0, hour))
    assert f"Not today: #1 Email, since {why}." in plan.verdict()


def paper(**second):
    steps = [Task(2, "Outline", 3, parent=1), Task(3, "Draft", 3, parent=1, **second), Task(4, "Edit", 3, parent=1)]
    return [Task(1, "Paper", None, due_in(12)), *steps]


@pytest.mark.parametrize(
    ("tasks", "pins"),
    [
        (paper(due=due_in(1)), []),
        (paper(start=due_in(6)), []),
        (paper(), [Pin(2, to_minute(at(4, 9)), to_minute(at(4, 11)), 1)]),
        (paper(), [Pin(4, to_minute(at(2, 9)), to_minute(at(2, 10)), 1)]),
    ],
    ids=["its own deadline", "its own start", "a pin on the first", "a pin on the last"],
)
def test_steps_keep_their_order_round_dates_and_pins(tasks, pins):
    steps = [block.task.id for block in plan_for(*tasks, kept=plan_for(*paper()).kept, pins=pins).blocks]
    assert steps == sorted(steps)


def test_a_pin_counts_toward_its_days_load():
    tasks = [Task(1, "Essay", 20, due_in(6)), Task(2, "Lab", 5, due_in(9))]
    pins = [Pin(2, to_minute(at(1, 16)), to_minute(at(1, 21)), 1)]
    assert plan_for(*tasks, kept=plan_for(*tasks).kept, pins=pins).load(due_in(1)) <= 6
