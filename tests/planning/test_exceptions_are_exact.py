"""The verdict against a maximum flow, with times of repeats skipped or moved, and days left out of busy time.

The model lists each time and each shift by itself. Deskmate gets only the commands.
"""

from dataclasses import replace
from datetime import datetime, time, timedelta

import pytest

from deskmate.language.busy_time import Busy
from deskmate.tasks.task import Task
from tests.planning.oracle import Week
from tests.support import calendar, plant


def some_days(week):
    first = week.today + timedelta(week.dice.randint(1, 5))
    days = [first + timedelta(n) for n in range(week.dice.randint(1, 2))]
    return days, f"{days[0]} to {days[-1]}"


def at(week, day, hour):
    return datetime.combine(day, time(hour), week.zone)


def add_busy_time(week, cli, folder):
    """Add a daily shift and a daily class, and leave days out of each."""
    days = [week.today + timedelta(n) for n in range(10)]
    shift, lecture = week.dice.randint(9, 19), week.dice.randint(9, 19)
    cli("busy", f"work every day {shift:02}:00-{shift + 3}:00")
    start = f"{week.today:%Y%m%d}T"
    event = f"UID:c|SUMMARY:Class|DTSTART:{start}{lecture:02}0000|DTEND:{start}{lecture + 3}0000|RRULE:FREQ=DAILY"
    plant(folder, {"uni.ics": calendar(event)})
    cli("availability", "--timetable", "uni.ics")
    for number, hour in ((1, shift), (2, lecture)):
        off, words = some_days(week)
        assert cli("busy", "--skip", number, words).status == 0
        week.busy += [Busy(at(week, day, hour), at(week, day, hour + 3), "") for day in days if day not in off]


def add_a_series(week, cli, title):
    """Add a daily task, make some exceptions, and return each time that is left."""
    dice, hour, hours = week.dice, week.dice.randint(9, 21), week.dice.randint(4, 12) / 4
    days = [week.today + timedelta(n) for n in range(1, 7)]
    cli("add", title, "--hours", hours, "--due", f"{days[0]} {hour:02}:00", "--repeat", f"daily until {days[-1]}")
    times = {day: Task(0, title, hours, at(week, day, hour)) for day in days}
    off, words = some_days(week)
    assert cli("skip", title, words).status == 0
    times = {day: each for day, each in times.items() if day not in off}
    if dice.random() < 0.5:
        assert cli("skip", title).status == 0
        del times[min(times)]
    day = dice.choice([min(times), dice.choice(list(times))])
    times[day] = replace(times[day], hours=dice.randint(13, 24) / 4, due=at(week, dice.choice(days), 22))
    which = [] if day == min(times) else ["--on", day]
    assert cli("edit", title, *which, "--hours", times[day].hours, "--due", f"{times[day].due:%F %H:%M}").status == 0
    return list(times.values())


@pytest.mark.parametrize("seed", range(15))
def test_what_is_short_is_exactly_what_no_plan_could_fit(server, cli, clock, folder, seed):
    week = Week(seed)
    clock(*week.now.astimezone(week.zone).timetuple()[:5], zone=week.zone)
    week.busy, week.others, week.worked = [], [], 0
    names = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
    text = ", ".join(f"{day} {a:02}:00-{b % 24:02}:00" for day, (a, b) in zip(names, week.windows, strict=True))
    cli("availability", text, "--max-hours", week.limit or "none")
    add_busy_time(week, cli, folder)
    times = [each for title in ("Quiz", "Reading", "Drill") for each in add_a_series(week, cli, title)]
    week.tasks = [replace(each, id=number) for number, each in enumerate(times, 1)]

    short = sum(round(each["short_hours"] * 60) for each in cli.json("plan")["shortfalls"])
    assert short == sum(round(each.hours * 60) for each in times) - week.most(week.tasks)
