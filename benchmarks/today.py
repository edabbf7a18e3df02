"""`today` with 3,000 tasks against 300: python -m benchmarks.today"""

import json
import statistics
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from benchmarks.harness import bench
from benchmarks.samples import term

ROUNDS = 3
TODAY = date.today()
NEXT_WEEK = TODAY + timedelta(7)
TERMS = {"it fits": {"hours": 0.1}, "overfull": {}, "no estimates": {"hours": None}}
"""What is changed in each task that is no exam and no repeat."""
BEGUN = datetime.now(ZoneInfo("Europe/Berlin")) - timedelta(minutes=10)
STATES = {
    "a week kept": ["plan"],
    "16 weeks kept": ["plan", "--days", 112],
    "and in a block": ["pin", "1", f"{BEGUN:%d %b %Y %H:%M} for 2 hours", "--yes"],
}
"""The days of the kept plan are all planned again. While a block is not logged, several verdicts are needed."""

with bench() as b:
    for kind, change in TERMS.items():
        for tasks in (300, 3_000):
            rows = [row if "kind" in row or "repeat" in row else row | change for row in term(tasks)]
            if kind == "it fits":  # Whatever the time of day is.
                rows = [row | {"due": str(NEXT_WEEK)} if str(TODAY) in str(row["due"]) else row for row in rows]
            (b.folder / "t.json").write_text(json.dumps(rows))
            b.new_home()
            b.deskmate("fill", "import", "t.json")
            b.deskmate("fill", "availability", "daily 8am-10pm")
            for state, command in STATES.items():
                b.deskmate("fill", *command)
                for _ in range(ROUNDS):
                    b.deskmate(f"{kind} {state} {tasks}", "today")
        for state in STATES:
            few, many = (statistics.median(b.cpu_seconds[f"{kind} {state} {tasks}"]) for tasks in (300, 3_000))
            print(f"{f'{kind}, {state}':<34}{few:6.2f} s{many:6.2f} s of CPU{many / few:6.2f} x", flush=True)
