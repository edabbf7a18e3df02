"""Deskmate's own JSON, which loses nothing."""

import json
from collections.abc import Sequence
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.study.formats.found import Entry, Found
from deskmate.study.task import Task
from deskmate.text import shorten

FORMAT = 1


def write_backup(tasks: Sequence[Task]) -> bytes:
    """Return every field of every task."""
    rows = [task.public() | {"log": task.log, "source": task.source} for task in tasks]
    return json.dumps({"format": FORMAT, "tasks": rows}, indent=1, ensure_ascii=False).encode() + b"\n"


def read_backup(text: str, origin: str, now: datetime) -> Found:
    """Read what `write_backup` or `list --json` wrote. The server checks the values."""
    from pydantic import TypeAdapter

    found, adapter = Found(origin), TypeAdapter(Task)
    try:
        content = json.loads(text)
        if isinstance(content, dict) and content.get("format", FORMAT) > FORMAT:
            raise InvalidInput("The file was exported by a newer Deskmate. Upgrade Deskmate to import it.")
        for number, row in enumerate(content["tasks"] if isinstance(content, dict) else content, 1):
            task = adapter.validate_python(vars(Task.from_json(row, now.tzinfo)))
            fields = task.fields()
            if not all(isinstance(entry.get("hours"), int | float) for entry in task.log):
                raise TypeError(f"task {number} has a log entry with no hours")
            if "log" not in row and row.get("spent_hours"):
                fields["log"] = [{"day": str(now.date()), "hours": row["spent_hours"]}]
            if "source" not in row:
                del fields["source"]
            found.entries.append(Entry(f"task {number}", fields))
    except InvalidInput:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise InvalidInput(
            f"This JSON is not a list of tasks ({shorten(str(error), 120)}). Use a file that `export` wrote."
        ) from None
    return found
