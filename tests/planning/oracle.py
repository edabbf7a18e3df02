"""An independent model of what fits: a maximum flow over every free quarter of an hour."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import networkx

from deskmate.language.busy_time import Busy
from deskmate.planning.availability import parse_availability
from deskmate.planning.pinned import Pin
from deskmate.planning.planner import make_plan
from deskmate.tasks.task import Task

QUARTER = timedelta(minutes=15)
CLOCK_CHANGES = [
    ("Europe/Berlin", date(2027, 3, 28)),
    ("America/New_York", date(2026, 11, 1)),
    ("Australia/Lord_Howe", date(2027, 4, 4)),
]
DAYS = 10


class Week:
    """A random week round a clock change, and the model's own account of its free time."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        name, change = dice.choice(CLOCK_CHANGES)
        self.zone = ZoneInfo(name)
        self.now = (
            datetime.combine(change - timedelta(dice.randint(1, 4)), time(12), UTC) + dice.randint(0, 95) * QUARTER
        )
        self.today = self.day(self.now)
        self.windows = [(first := dice.choice([0, 1, 8, 16, 22]), first + dice.randint(4, 9)) for _ in range(7)]
        names = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
        text = ", ".join(f"{day} {a:02}:00-{b % 24:02}:00" for day, (a, b) in zip(names, self.windows, strict=True))
        self.limit, self.worked = dice.choice([None, 2, 3.5, 5]), dice.choice([0, 0, 1.5, 6])
        self.availability = replace(parse_availability(text), max_hours=self.limit, days_early=dice.randint(0, 2))
        self.busy = [Busy(begin := self.some_time(), begin + dice.randint(2, 12) * QUARTER, "Class") for _ in range(8)]
        self.tasks = [self.some_task(number) for number in range(1, dice.randint(2, 13))]
        self.overdue = [
            Task(90 + n, "Late", dice.randint(1, 5), self.today - timedelta(2)) for n in range(dice.randint(0, 2))
        ]
        self.others = [
            Task(98, "Done", 1, done=True, log=[{"day": str(self.today), "hours": self.worked}]),
            Task(99, "Some day", 3),
        ]
        self.pins, self.extra = [], []

    def steer(self):
        """Add extra time, and pins anywhere: at night, on a class, before a start, across a deadline or midnight."""
        dice = self.dice
        self.extra = [self.some_span() for _ in range(dice.randint(0, 3))]
        for number in range(1, dice.randint(2, 8)):
            start, end = self.some_span()
            if not any(pin.start < end and start < pin.end for pin in self.pins):
                self.pins.append(Pin(dice.choice([*self.tasks, *self.others]).id, start, end, number))
        return self

    def some_span(self):
        start = int(self.some_time().timestamp() // 60) - 120  # It may have begun.
        return start, start + 15 * self.dice.randint(1, 16)

    def pinned_quarters(self, tasks):
        """Return the task of each coming quarter hour that one of these tasks has pinned."""
        ids = {task.id for task in (*tasks, *self.others) if task.is_open}
        quarters = {
            datetime.fromtimestamp(minute * 60, UTC): pin.task
            for pin in self.pins
            for minute in range(pin.start, pin.end, 15)
        }
        return {moment: task for moment, task in quarters.items() if task in ids and moment >= self.now}

    def some_time(self):
        return (self.now + self.dice.randint(1, 96 * 7) * QUARTER).astimezone(self.zone)

    def some_task(self, number):
        dice = self.dice
        start, due = sorted([self.some_time(), self.some_time()], key=datetime.timestamp)
        task = Task(number, "T", dice.randint(5, 420) / 60, dice.choice([due, due.date()]))
        if dice.random() < 0.25:
            task = replace(task, kind="exam", due=due, ends=(due.astimezone(UTC) + 8 * QUARTER).astimezone(self.zone))
        return replace(
            task,
            start=dice.choice([None, None, start, start.date()]),
            priority=dice.choice(["low", "normal", "normal", "high"]),
            weight=dice.choice([None, None, 5, 20]),
        )

    def plan(self, tasks=None, days=DAYS, kept=None):
        tasks = [*(self.tasks if tasks is None else tasks), *self.overdue, *self.others]
        now = self.now.astimezone(self.zone)
        return make_plan(tasks, self.availability, lambda *_: self.busy, now, days, kept, self.pins, self.extra)

    def day(self, moment):
        return moment.astimezone(self.zone).date()

    def is_free(self, moment):
        wall = moment.astimezone(self.zone)
        (a, b), (_, yesterday) = self.windows[wall.weekday()], self.windows[wall.weekday() - 1]
        taken = [
            *((busy.start, busy.end) for busy in self.busy),
            *((task.due, task.ends) for task in self.tasks if task.ends),
        ]
        is_taken = any(start.timestamp() <= moment.timestamp() < end.timestamp() for start, end in taken)
        is_extra = any(start <= moment.timestamp() / 60 < end for start, end in self.extra)
        return (a <= wall.hour < b or wall.hour + 24 < yesterday or is_extra) and not is_taken

    def window(self, task):
        def instant(value, days):
            return (
                value if isinstance(value, datetime) else datetime.combine(value + timedelta(days), time(), self.zone)
            ).astimezone(UTC)

        return max(self.now, instant(task.start or self.now, 0)), instant(task.due, 1)

    def day_limit(self, day):
        return round(60 * max(0, self.limit - (self.worked if day == self.today else 0))) if self.limit else 10**6

    def most(self, tasks, extra=(), present=None):
        """Return the most minutes of these tasks that can be done, with `extra` (moment, minutes) on top.

        The pins of all the tasks that are `present` take their time. A pinned quarter hour can serve only its own task.
        """
        pinned = self.pinned_quarters(self.tasks if present is None else present)
        slots = [slot for n in range(96 * 9) if self.is_free(slot := self.now + n * QUARTER) and slot not in pinned]
        network = networkx.DiGraph([("source", "nothing", {"capacity": 0}), ("nothing", "sink")])
        network.add_edges_from(((slot, self.day(slot)) for slot in slots), capacity=15)
        for day in set(map(self.day, slots)):
            taken = 15 * sum(self.day(moment) == day for moment in pinned)
            network.add_edge(day, "sink", capacity=max(0, self.day_limit(day) - taken))
        network.add_edges_from(((moment, "sink") for moment in pinned), capacity=15)
        network.add_edges_from((("extra", n), "sink", {"capacity": minutes}) for n, (_, minutes) in enumerate(extra))
        for task in tasks:
            start, end = self.window(task)
            network.add_edge("source", task.id, capacity=round(task.hours * 60))
            network.add_edges_from((task.id, at) for at, owner in pinned.items() if owner == task.id and at < end)
            network.add_edges_from((task.id, slot) for slot in slots if start <= slot < end)
            network.add_edges_from(
                (task.id, ("extra", n)) for n, (moment, _) in enumerate(extra) if start <= moment <= end
            )
        return networkx.maximum_flow_value(network, "source", "sink")
