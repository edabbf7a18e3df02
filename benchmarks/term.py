"""Importing and planning against the bare SDK's turn: python -m benchmarks.term"""

import random
from datetime import date, timedelta

from benchmarks.harness import BARE, bench

ROUNDS = 3


def table(rows: int) -> str:
    """Return a seeded tracker with deadlines over 16 weeks."""
    dice = random.Random(rows)
    lines = (
        f"Task {n},Course {n % 6},{date.today() + timedelta(dice.randint(1, 111))},{dice.choice([0.25, 0.5, 1, 1.5])}"
        for n in range(rows)
    )
    return "\n".join(["Task,Course,Due,Hours", *lines])


with bench() as b:
    for rows in (1_000, 10_000):
        (b.folder / "t.csv").write_text(table(rows))
        for _ in range(ROUNDS):
            b.new_home()
            b.bare_turn()
            b.deskmate(f"import {rows:,} rows", "import", "t.csv")
    for tasks in (500, 5_000):
        (b.folder / "t.csv").write_text(table(tasks))
        b.new_home()
        b.deskmate("fill", "import", "t.csv")
        for _ in range(ROUNDS):
            b.bare_turn()
            b.deskmate(f"plan {tasks:,} tasks", "plan", "--days", 112)
    b.show(BARE)
    b.show("import 1,000 rows", BARE)
    b.show("import 10,000 rows", "import 1,000 rows")
    b.show("plan 500 tasks", BARE)
    b.show("plan 5,000 tasks", "plan 500 tasks")
