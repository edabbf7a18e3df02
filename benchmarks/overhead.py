"""A turn and `list` against the bare SDK, with the server asleep and awake: python -m benchmarks.overhead"""

import argparse
import sys

from benchmarks.harness import BARE, HERE, bench
from tests.support import command

REQUEST = "Add 3 hours of biology homework"
CHECKOUT = [sys.executable, str(HERE.parent / "agent_tools.py")]
TURNS = {"deskmate REQUEST": command(REQUEST), "python agent_tools.py REQUEST": [*CHECKOUT, REQUEST]}
LISTS = {"deskmate list": command("list"), "python agent_tools.py list": [*CHECKOUT, "list"]}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("python", nargs="?", help="a Python that has Pydantic AI, to time its turn too")
parser.add_argument("--rounds", type=int, default=21)
options = parser.parse_args()
if (HERE.parent / ".env").exists():
    sys.exit("agent_tools.py would use this checkout's .env, and perhaps your own tasks. Run this in a fresh clone.")

with bench() as b:
    b.new_home()
    for _ in range(options.rounds):
        b.bare_turn()
        if options.python:
            b.turn("Pydantic AI turn", [options.python, str(HERE / "pydantic_agent.py")])
        for name, line in (TURNS | LISTS).items():
            run = b.turn if name in TURNS else b.run
            b.end_server()
            run(f"{name}, cold", line)
            run(f"{name}, warm", line)
    b.show(BARE)
    if options.python:
        b.show("Pydantic AI turn", BARE)
    print(f"{'':<34} {'server asleep':>16} {'server awake':>16}")
    for name in TURNS | LISTS:
        medians = [b.median(f"{name}, {state}") for state in ("cold", "warm")]
        print(f"{name:<34}", *(f"{seconds:6.2f} s {seconds / b.median(BARE):5.2f} x" for seconds in medians))
    print(f"The first request of agent_tools.py, with every tool: {b.model.sizes[-2]:,} bytes")
