"""Keeps the learner's last run in their practice folder, and writes it up as a checkpoint."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from deskmate.agent.checkpoint import clean, fenced, read_back
from deskmate.desk import Desk
from deskmate.errors import DeskmateError
from deskmate.storage import write_private
from deskmate.text import one_line

_FILE = Path("checkpoints/.last_run.json")


@dataclass(frozen=True)
class Record:
    """One run. `place` is the account and its server, and `verdicts` is there only after a check."""

    file: str
    source: str
    request: str
    at: str
    model: str
    place: str
    status: int | None
    calls: str
    console: str
    tasks: list[dict[str, Any]] | None
    verdicts: str = ""


def is_practice_folder() -> bool:
    """Whether the current folder is one in which a learner writes their own agent."""
    return _FILE.exists() or Path("checkpoints/template.md").exists()


def keep(desk: Desk, record: Record) -> None:
    """Save a run without its secrets. A check does not replace a run of the same code."""
    fields = {name: clean(desk, value) for name, value in asdict(record).items()}
    last = _last()
    if not (record.verdicts and last and not last.verdicts and last.source == fields["source"]):
        with suppress(OSError):
            write_private(_FILE, json.dumps(fields).encode())


def write_up(desk: Desk, name: str) -> str:
    """Return the checkpoint of the last run."""
    run = _last()
    if not run:
        raise DeskmateError(
            "There is no run of your agent to write up yet. Run this first: "
            'deskmate lab --run agent_tools.py "Add 3 hours of biology homework."'
        )
    if run.tasks is None:
        stored = "The server's tasks could not be read at the time of the run."
    elif run.tasks:
        stored = read_back(desk, run.tasks, run.place, "Read back from the server just after the run:")
    else:
        stored = "Nothing was stored."
    result = "succeeded" if run.status == 0 and run.tasks else "**FAILED**"
    if run.status == 0 and run.tasks is None:
        result = "not confirmed by the server"
    ending = "it had to be stopped" if run.status is None else f"exit status {run.status}"
    sections = [
        f"# Checkpoint {name}",
        f"- Run at: {run.at}\n- Account: {one_line(run.place)}\n- Model: {one_line(run.model)}\n"
        f"- Result: {result} ({ending})",
        f"## Request\n\n{fenced(run.request, 'text')}",
        f"## The code: {one_line(run.file)}\n\n{fenced(run.source, 'python')}",
        *([f"## Calls and results\n\n{fenced(run.calls, 'text')}"] if run.calls else []),
        f"## Console output\n\n{fenced(run.console, 'text')}",
        f"## On the server\n\n{stored}",
        *([f"## The check\n\n{fenced(run.verdicts, 'text')}"] if run.verdicts else []),
    ]
    return "\n\n".join(sections) + "\n"


def _last() -> Record | None:
    try:
        return Record(**json.loads(_FILE.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
