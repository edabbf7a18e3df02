"""Deskmate's own JSON, which loses nothing."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, TextIO

from deskmate.errors import InvalidInput
from deskmate.imports.apps import read_app_json
from deskmate.imports.found import Entry, Found
from deskmate.tasks.task import Fields, Task, due_to_json
from deskmate.text import shorten

FORMAT = 5
MAX_TASKS = 100_000
MAX_JSON_BYTES = 200 * 1024**2

_WINDOW = 1024**2
"""More characters than any one task takes."""
_START = re.compile(r'\ufeff?\s*\{\s*"format":\s*(\d{1,9}),\s*"tasks":\s*\[\s*')
_COMMA = re.compile(r"\s*,\s*")
_END = re.compile(r"\s*\]")


def write_backup(tasks: Sequence[Task], courses: Mapping[str, Mapping[str, str]]) -> bytes:
    """Return every field of every task, and the courses' letter scales and targets."""
    rows = [task.public() | {"log": task.log, "source": task.source, "zone": task.zone} for task in tasks]
    data, content = io.BytesIO(), {"format": FORMAT, "tasks": rows, "courses": courses}
    for piece in json.JSONEncoder(indent=1, ensure_ascii=False).iterencode(content):
        data.write(piece.encode())
    data.write(b"\n")
    if len(tasks) > MAX_TASKS or data.tell() > MAX_JSON_BYTES:
        raise InvalidInput(
            f"An export holds up to {MAX_TASKS:,} tasks and {MAX_JSON_BYTES // 1024**2} MB, and this would be more. "
            "Export a .csv file, or copy the server's database."
        )
    return data.getvalue()


def is_backup(start: str) -> bool:
    """Whether a file starts as those of `write_backup` do."""
    return bool(_START.match(start))


def stream_backup(file: TextIO, origin: str, now: datetime) -> Found:
    """Read a file that `is_backup` task by task, so that its text is never in memory as a whole."""
    rest: dict[str, Any] = {}
    return _with_courses(_read_rows(_streamed_rows(file, rest), origin, now), rest)


def read_backup(text: str, origin: str, now: datetime) -> Found:
    """Read what `write_backup` or `list --json` wrote, or an app's JSON. The server checks the values' ranges."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _not_tasks(str(error)) from None
    if found := read_app_json(content, origin, now):
        return found
    if isinstance(content, dict):
        _check_format(content.get("format", FORMAT))
    rows = content.get("tasks") if isinstance(content, dict) else content
    if not isinstance(rows, list):
        raise _not_tasks("it has no array of objects")
    _check_count(len(rows))
    return _with_courses(_read_rows(rows, origin, now), content if isinstance(content, dict) else {})


def _with_courses(found: Found, content: Mapping[str, Any]) -> Found:
    from pydantic import TypeAdapter, ValidationError

    try:
        found.courses = TypeAdapter(dict[str, dict[str, str]]).validate_python(content.get("courses", {}))
    except ValidationError:
        found.remarks.append("Its letter scales and targets cannot be read, and are left out")
    return found


def _check_format(version: object) -> None:
    if str(version) not in map(str, range(1, FORMAT + 1)):
        raise InvalidInput("The file was exported by a newer Deskmate. Upgrade Deskmate to import it.")


def _check_count(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise InvalidInput(f"The file has over {MAX_TASKS:,} tasks. Split it up.")


def _streamed_rows(file: TextIO, rest: dict[str, Any]) -> Iterator[Any]:
    """Yield the tasks, and then put what follows them into `rest`."""
    try:
        text = file.read(2 * _WINDOW)
        start = _START.match(text)
        assert start, "is_backup was asked first"
        _check_format(int(start[1]))
        position, decoder = start.end(), json.JSONDecoder()
        while not _END.match(text, position):
            if len(text) - position < _WINDOW and (more := file.read(_WINDOW)):
                text, position = text[position:] + more, 0
            row, position = decoder.raw_decode(text, position)
            yield row
            if comma := _COMMA.match(text, position):
                position = comma.end()
        rest |= json.loads('{"tasks": [' + text[position:] + file.read(_WINDOW))
    except json.JSONDecodeError as error:
        raise _not_tasks(f"it is damaged or cut off: {error.msg}") from None
    except InvalidInput:
        raise
    except (ValueError, RecursionError) as error:
        raise _not_tasks(str(error)) from None


def _read_rows(rows: Iterable[Any], origin: str, now: datetime) -> Found:
    from pydantic import TypeAdapter, ValidationError

    found, adapter = Found(origin, is_export=True), TypeAdapter(Task)
    for number, row in enumerate(rows, 1):
        _check_count(number)
        if not isinstance(row, dict):
            raise _not_tasks("it has no array of objects")
        try:
            task = adapter.validate_python(vars(Task.from_json({"title": None} | row, now.tzinfo)))
        except ValidationError as error:
            problem = error.errors()[0]
            raise _not_tasks(f"task {number}, {problem['loc'][0]}: {problem['msg']}") from None
        except (ValueError, TypeError, OverflowError):
            raise _not_tasks(f"task {number}, due, start, ends or done_at: it must be an ISO date or time") from None
        fields = _fields(task, row, now)
        parent = str(fields.pop("parent") or "")
        found.entries.append(Entry(f"task {number}", fields, f"#{task.id}", id=str(task.id), parent=parent))
    return found


def _fields(task: Task, row: dict[str, Any], now: datetime) -> Fields:
    fields: Fields = task.fields() | ({"done_at": due_to_json(task.done_at)} if task.done_at else {})
    if "log" not in row and row.get("spent_hours"):
        fields["log"] = [{"day": str(now.date()), "hours": row["spent_hours"]}]
    if not all(isinstance(entry.get("hours"), int | float) for entry in fields["log"]):
        raise _not_tasks(f'the time spent on "{task.title}" is not a number')
    if "source" not in row:
        del fields["source"]
    return fields


def _not_tasks(reason: str) -> InvalidInput:
    return InvalidInput(
        f"This JSON is not a list of tasks ({shorten(reason, 150)}). Use a file that Deskmate or Trello exported."
    )
