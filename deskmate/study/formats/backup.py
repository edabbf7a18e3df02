"""Deskmate's own JSON, which loses nothing."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from deskmate.errors import InvalidInput
from deskmate.study.formats.found import Entry, Found
from deskmate.study.task import Fields, Task
from deskmate.text import shorten

FORMAT = 1


def write_backup(tasks: Sequence[Task]) -> bytes:
    """Return every field of every task."""
    rows = [task.public() | {"log": task.log, "source": task.source} for task in tasks]
    return json.dumps({"format": FORMAT, "tasks": rows}, indent=1, ensure_ascii=False).encode() + b"\n"


def read_backup(text: str, origin: str, now: datetime) -> Found:
    """Read what `write_backup` or `list --json` wrote. The server checks the values' ranges."""
    from pydantic import TypeAdapter, ValidationError

    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _not_tasks(str(error)) from None
    if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
        raise InvalidInput("The file was exported by a newer Deskmate. Upgrade Deskmate to import it.")
    rows = content.get("tasks") if isinstance(content, dict) else content
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise _not_tasks("it has no array of objects")
    found, adapter = Found(origin), TypeAdapter(Task)
    for number, row in enumerate(rows, 1):
        try:
            task = adapter.validate_python(vars(Task.from_json({"title": None} | row, now.tzinfo)))
        except ValidationError as error:
            problem = error.errors()[0]
            raise _not_tasks(f"task {number}, {problem['loc'][0]}: {problem['msg']}") from None
        except (ValueError, TypeError, OverflowError):
            raise _not_tasks(f"task {number}, due: it must be an ISO date or time") from None
        found.entries.append(Entry(f"task {number}", _fields(task, row, now), f"#{task.id}"))
    return found


def _fields(task: Task, row: dict[str, Any], now: datetime) -> Fields:
    fields = task.fields()
    if "log" not in row and row.get("spent_hours"):
        fields["log"] = [{"day": str(now.date()), "hours": row["spent_hours"]}]
    if not all(isinstance(entry.get("hours"), int | float) for entry in fields["log"]):
        raise _not_tasks(f'the time spent on "{task.title}" is not a number')
    if "source" not in row:
        del fields["source"]
    return fields


def _not_tasks(reason: str) -> InvalidInput:
    return InvalidInput(f"This JSON is not a list of tasks ({shorten(reason, 150)}). Use a file that `export` wrote.")
