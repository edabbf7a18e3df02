"""Seeded lists of tasks, of any size."""

import random
from datetime import date, datetime, timedelta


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
