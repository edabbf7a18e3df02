"""What the routes accept and return, with every rule that a 400 can name."""

import json
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, with_config
from typing_extensions import TypedDict

from deskmate.language.deadlines import parse_repeat
from deskmate.tasks import task as limits
from deskmate.tasks.task import YEARS, Kind, Priority, due_to_json

MAX_SOURCE = 4_000

FEATURES = ["idempotency", "batch", "settle", "zone", "week", "password", "except", "grades"]
"""What this server can do. A client refuses a server that lacks the last, and older clients look for the others."""
KEY_PATTERN = "^[!-~]{1,200}$"


def _storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("must not contain a NUL character")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text.strip()


def _due(text: str) -> str | None:
    rule = f"must be a date like 2027-03-15 or a time like 2027-03-15T17:00+01:00, from {YEARS[0]} to {YEARS[-1]}"
    try:
        due = date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(rule) from None
    if due.year not in YEARS or (isinstance(due, datetime) and due.tzinfo is None):
        raise ValueError(rule)
    return due_to_json(due)


def _has_a_time(text: str) -> str:
    if len(text) == 10:
        raise ValueError("must be a time like 2027-03-15T17:00+01:00")
    return text


def _in_range(moment: datetime) -> datetime:
    _due(moment.isoformat())
    return moment


def _repeat(text: str) -> str:
    return str(parse_repeat(text, datetime.now(UTC)))


def _small_json(source: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(source, allow_nan=False, ensure_ascii=False).encode()) > MAX_SOURCE:
        raise ValueError(f"must be at most {MAX_SOURCE} bytes")
    return source


Storable = AfterValidator(_storable)
Id = Annotated[int, Field(ge=1, le=2**31 - 1)]
Title = Annotated[str, Field(min_length=1, max_length=limits.MAX_TITLE), Storable, AfterValidator(_not_blank)]
Hours = Annotated[float, Field(ge=0, le=limits.MAX_HOURS, allow_inf_nan=False, strict=True)]
DayOrTime = Annotated[str, Field(max_length=40, examples=["2027-03-15"]), AfterValidator(_due)]
Rule = Annotated[str, Field(max_length=limits.MAX_REPEAT, examples=["every weekday"]), AfterValidator(_repeat)]
Course = Annotated[str, Field(max_length=limits.MAX_COURSE), Storable]


class _Input(BaseModel):
    model_config = ConfigDict(extra="forbid")


@with_config(extra="forbid")
class LogEntry(TypedDict):
    """Hours worked on one day."""

    day: date
    hours: Hours


class TaskCreate(_Input):
    """A new task. Only the title is required."""

    title: Title
    hours: Hours | None = None
    due: DayOrTime | None = None
    course: Course | None = None
    priority: Priority = "normal"
    notes: Annotated[str, Field(max_length=limits.MAX_NOTES), Storable] | None = None
    repeat: Rule | None = None
    done: Annotated[bool, Field(strict=True)] = False
    done_at: Annotated[DayOrTime, AfterValidator(_has_a_time)] | None = Field(
        None, description="When it was done. Left out, the server notes the time of the update that sets `done`."
    )
    log: Annotated[list[LogEntry], Field(max_length=limits.MAX_LOG_ENTRIES, fail_fast=True)] = []
    source: Annotated[dict[str, str | float | bool | None], AfterValidator(_small_json)] | None = None
    zone: Annotated[str, Field(pattern=r"^[\w+/-]{1,64}$", examples=["Europe/Berlin"])] | None = None
    start: DayOrTime | None = None
    parent: Id | None = None
    kind: Kind = "task"
    ends: Annotated[DayOrTime, AfterValidator(_has_a_time)] | None = None
    place: Annotated[str, Field(max_length=limits.MAX_PLACE), Storable] | None = None
    link: Annotated[str, Field(max_length=limits.MAX_LINK, pattern=r"^(?i:https?)://[^\s\x00]+$")] | None = None
    weight: Annotated[float, Field(ge=0, le=100, allow_inf_nan=False, strict=True)] | None = None
    mark: Annotated[float, Field(ge=0, le=limits.MAX_MARK, allow_inf_nan=False, strict=True)] | None = None
    points: Annotated[float, Field(gt=0, le=limits.MAX_POINTS, allow_inf_nan=False, strict=True)] | None = None
    bonus: Annotated[bool, Field(strict=True)] = False
    drop_lowest: Annotated[int, Field(ge=0, le=limits.MAX_ITEMS, strict=True)] | None = None
    item_count: Annotated[int, Field(ge=1, le=limits.MAX_ITEMS, strict=True)] | None = None


class TaskUpdate(TaskCreate):
    """The fields to change. Those left out keep their values."""

    title: Title = Field(default_factory=str)
    version: Id | None = Field(None, description="Refuse with 409 unless the task is still at this version.")


class TaskPublic(TaskCreate):
    """A stored task. It describes replies, and checks nothing: what is stored goes out as it is."""

    model_config = ConfigDict(extra="ignore", json_schema_serialization_defaults_required=True)

    id: int
    spent_hours: float
    version: int
    deleted: bool


class Create(_Input):
    """Add a task."""

    op: Literal["create"] = "create"
    task: TaskCreate


class Modify(_Input):
    """Update, delete or restore a task, setting the fields in `task` as well."""

    op: Literal["update", "delete", "restore"]
    id: Id
    task: TaskUpdate = Field(default_factory=TaskUpdate)


class Batch(_Input):
    """Changes that are made in order, all or none."""

    changes: list[Annotated[Create | Modify, Field(discriminator="op")]] = Field(
        min_length=1, max_length=limits.MAX_BATCH, fail_fast=True
    )


class Settle(_Input):
    """The Idempotency-Key of a write whose reply never came."""

    key: str = Field(pattern=KEY_PATTERN)


class Filters(_Input):
    """Which tasks to list. They come by deadline, those without one last."""

    status: Literal["all", "open", "done"] = "all"
    course: Course | None = Field(None, description="Part of the course's name, in any case.")
    q: Annotated[str, Field(max_length=500), Storable] | None = Field(None, description="Words of the title or course.")
    due_by: Annotated[AwareDatetime, AfterValidator(_in_range)] | None = None
    id: list[Id] = Field([], max_length=500)
    is_step: bool = Field(False, description="Only tasks that have a parent.")
    include_deleted: bool = False
    limit: int = Field(100, ge=1, le=5_000)
    offset: int = Field(0, ge=0, le=2**31 - 1)


class Token(BaseModel):
    """A successful login."""

    access_token: str
    token_type: str = "bearer"
    expires_in: int
    features: list[str] = FEATURES


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str
