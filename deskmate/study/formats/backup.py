"""Deskmate's own JSON, which loses nothing."""

import json
from collections.abc import Sequence
from datetime import datetime

from deskmate.errors import InvalidInput
from deskmate.study.formats.found import Entry, Found
from deskmate.study.task import Task

FORMAT = 1


def write_backup(tasks: Sequence[Task]) -> bytes:
    """Return every field of every task."""
    rows = [task.public() | {"log": task.log, "source": task.source} for task in tasks]
    return json.dumps({"format": FORMAT, "tasks": rows}, indent=1, ensure_ascii=False).encode() + b"\n"


def read_backup(text: str, origin: str, now: datetime) -> Found:
    """Read what `write_backup` or `list --json` wrote. The server checks the values."""
    found = Found(origin)
    try:
        content = json.loads(text)
        if isinstance(content, dict) and content.get("format", FORMAT) > FORMAT:
            raise InvalidInput("The file was exported by a newer Deskmate. Upgrade Deskmate to import it.")
        for number, row in enumerate(content["tasks"] if isinstance(content, dict) else content, 1):
            fields = Task.from_json(row, now.tzinfo).fields()
            if not isinstance(fields["title"], str) or not isinstance(fields["course"] or "", str):
                raise TypeError(f"task {number} has a title or course that is not text")
            if "log" not in row and row.get("spent_hours"):
                fields["log"] = [{"day": str(now.date()), "hours": row["spent_hours"]}]
            if "source" not in row:
                del fields["source"]
            found.entries.append(Entry(f"task {number}", fields))
    except InvalidInput:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise InvalidInput(
            f"This JSON is not a list of tasks ({error}). Use a file that `export` wrote."
        ) from None
    return found
