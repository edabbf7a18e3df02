"""A turn, `add` and `list` against the bare SDK: python -m benchmarks.overhead [PYTHON_WITH_PYDANTIC_AI]"""

import sys

from benchmarks.harness import BARE, HERE, bench
from tests.support import command

ROUNDS = 21

with bench() as b:
    b.new_home()
    for _ in range(ROUNDS):
        b.bare_turn()
        b.turn("Deskmate turn", command("Add 3 hours of biology homework"))
        size = b.model.sizes[-2]
        if sys.argv[1:]:
            b.turn("Pydantic AI turn", [sys.argv[1], str(HERE / "pydantic_agent.py")])
        b.deskmate("add", "add", "3h biology homework friday")
        b.deskmate("list", "list")
    (b.folder / "many.csv").write_text("Task,Due\n" + "".join(f"Task {n},in {n % 300} days\n" for n in range(10_000)))
    b.deskmate("fill", "import", "many.csv")
    for _ in range(ROUNDS):
        b.bare_turn()
        b.deskmate("add, 10,000 stored", "add", "3h biology homework friday")
        b.deskmate("list, 10,000 stored", "list")
    b.show(BARE)
    for name in [name for name in b.seconds if name.startswith(("add", "list")) or name.endswith("turn")]:
        b.show(name, BARE)
    print(f"Deskmate's first request, with every tool: {size:,} bytes")
