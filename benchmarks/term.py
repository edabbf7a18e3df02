"""Importing and planning against the bare SDK's turn: python -m benchmarks.term"""

import json

from benchmarks.harness import BARE, bench
from benchmarks.samples import table, term
from tests.support import calendar

ROUNDS = 3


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
