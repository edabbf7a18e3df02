"""Importing and planning against the bare SDK's turn: python -m benchmarks.term"""

import json
import random
from datetime import date, datetime, timedelta

from benchmarks.harness import BARE, bench
from tests.support import calendar

ROUNDS = 3


def table(rows: int) -> str:
    """Return a seeded tracker with deadlines over 16 weeks."""
    dice = random.Random(rows)
    lines = (
        f"Task {n},Course {n % 6},{date.today() + timedelta(dice.randint(1, 111))},{dice.choice([0.25, 0.5, 1, 1.5])}"
        for n in range(rows)
    )
    return "\n".join(["Task,Course,Due,Hours", *lines])


def term(tasks: int) -> list[dict[str, object]]:
    """Return a seeded term with starts, exams, steps, weights, priorities, repeats and overdue work."""
    dice, rows = random.Random(tasks), []
    for number in range(1, tasks + 1):
        due = datetime.now().astimezone().replace(hour=dice.randint(9, 20), minute=0) + timedelta(dice.randint(-6, 111))
        row = {
            "id": number,
            "title": f"Task {number}",
            "course": f"C {number % 6}",
            "hours": dice.choice([0.5, 1, 1.5, 2]),
        }
        row |= {"due": dice.choice([due, due.date()]).isoformat(), "priority": dice.choice(["low", "normal", "high"])}
        row |= {"weight": dice.choice([None, 1, 5]), "start": dice.choice([None, str(due.date() - timedelta(9))])}
        if number <= 12:
            row |= {"kind": "exam", "hours": 10, "due": due.isoformat(), "ends": (due + timedelta(hours=2)).isoformat()}
        elif number <= 15:
            row |= {"repeat": "every week", "due": str(date.today()), "start": None}
        elif number % 10 == 0:
            row |= {"parent": number - 1, "due": None, "start": None}
        rows.append(row)
    return rows


with bench() as b:
    classes = (
        f"UID:{n}|SUMMARY:Class|DTSTART:20260{n % 5 + 1}05T1{n % 8}0000|DURATION:PT1H|RRULE:FREQ=WEEKLY"
        for n in range(12)
    )
    (b.folder / "classes.ics").write_text(calendar(*classes))
    for rows in (1_000, 10_000):
        (b.folder / "t.csv").write_text(table(rows))
        for _ in range(ROUNDS):
            b.new_home()
            b.bare_turn()
            b.deskmate(f"import {rows:,} rows", "import", "t.csv")
    for tasks in (500, 5_000):
        (b.folder / "t.json").write_text(json.dumps(term(tasks)))
        b.new_home()
        b.deskmate("fill", "import", "t.json")
        b.deskmate("fill", "availability", "daily 8am-10pm", "--max-hours", 6, "--timetable", "classes.ics")
        for words in ("work every Tuesday 5 to 9 pm", "shift every Saturday 9am to 3pm"):
            b.deskmate("fill", "busy", words)
        for _ in range(ROUNDS):
            b.bare_turn()
            b.deskmate(f"plan {tasks:,} tasks", "plan", "--days", 112)
    b.show(BARE)
    b.show("import 1,000 rows", BARE)
    b.show("import 10,000 rows", "import 1,000 rows")
    b.show("plan 500 tasks", BARE)
    b.show("plan 5,000 tasks", "plan 500 tasks")
