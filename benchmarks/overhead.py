"""A turn, `add` and `list` against the bare SDK, cold and warm: python -m benchmarks.overhead"""

import argparse
import sys

from benchmarks.harness import BARE, HERE, Bench, bench

PROGRAM = [sys.executable, str(HERE.parent / "agent_tools.py")]
COMMANDS = {"turn": ["Add 3 hours of biology homework"], "add": ["add", "3h biology homework friday"], "list": ["list"]}
FIRST, ASLEEP, AWAKE = STATES = "First run", "Server asleep", "Server awake"
FEW, MANY = 50, 10_000


def time_one(b: Bench, command: str, stored: int, state: str) -> None:
    """Run one of COMMANDS as a user of a checkout does."""
    run = b.turn if command == "turn" else b.run
    run(f"{command} {stored} {state}", [*PROGRAM, *COMMANDS[command]])


def time_first_runs(b: Bench, rounds: int) -> None:
    """Time each command in an empty home, where the database has yet to be made."""
    for _ in range(rounds):
        b.bare_turn()
        for command in COMMANDS:
            b.empty_home()
            time_one(b, command, FEW, FIRST)


def time_later_runs(b: Bench, rounds: int, stored: int, commands: list[str]) -> None:
    """Time each command in a home with tasks: once after its server has ended, and once more straight away."""
    b.empty_home()
    (b.folder / "tasks.csv").write_text("Task,Due\n" + "".join(f"Task {n},in {n % 300} days\n" for n in range(stored)))
    b.deskmate("fill", "import", "tasks.csv")
    for _ in range(rounds):
        b.bare_turn()
        for command in commands:
            b.end_server()
            time_one(b, command, stored, ASLEEP)
            time_one(b, command, stored, AWAKE)


def show_row(b: Bench, command: str, stored: int) -> None:
    """Print a command's seconds and ratio in each state, and its peak memory."""
    names = [f"{command} {stored} {state}" for state in STATES]
    cells = [f"{b.median(n):.2f} s {b.median(n) / b.median(BARE):5.2f} x" if n in b.seconds else "" for n in names]
    label = command if stored == FEW else f"{command}, {stored:,} tasks"
    print(f"{label:<20}", *(f"{cell:>17}" for cell in cells), f"{b.memory(names[-1]):5.0f} MB")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("python", nargs="?", help="a Python that has Pydantic AI, to time its turn too")
parser.add_argument("--rounds", type=int, default=11, help="how often each is timed (default: 11)")
parser.add_argument("--pipe", action="store_true", help="print to a pipe, not to a terminal")
options = parser.parse_args()
if options.rounds < 1:
    parser.error("--rounds must be 1 or more.")
if (HERE.parent / ".env").exists():
    sys.exit("agent_tools.py would use this checkout's .env, and perhaps your own tasks. Run this in a fresh clone.")

with bench() as b:
    b.at_a_terminal = not options.pipe
    time_first_runs(b, options.rounds)
    size = b.model.sizes[-2]
    time_later_runs(b, options.rounds, FEW, list(COMMANDS))
    time_later_runs(b, options.rounds, MANY, ["add", "list"])
    b.show(BARE)
    if options.python:
        for _ in range(options.rounds):
            b.turn("Pydantic AI turn", [options.python, str(HERE / "pydantic_agent.py")])
        b.show("Pydantic AI turn", BARE)
    print(f"{'':<20}", *(f"{state:>17}" for state in STATES), "  Memory")
    for command in COMMANDS:
        show_row(b, command, FEW)
    show_row(b, "add", MANY)
    show_row(b, "list", MANY)
    print(f"The first request, with every tool: {size:,} bytes")
