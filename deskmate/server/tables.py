"""The database's tables. A change here needs a migration in migrations/versions."""

from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, Text, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    """The tables' common registry."""


class User(Base):
    """An account."""

    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]


class TaskRow(Base):
    """A task. Deleting only marks the row, so it can be restored and its id is never used again."""

    __tablename__ = "tasks"
    __table_args__ = (Index("tasks_by_owner", "user_id", "deleted", "done", "due"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    title: Mapped[str]
    hours: Mapped[float | None]
    due: Mapped[str | None]
    course: Mapped[str | None]
    priority: Mapped[str]
    notes: Mapped[str | None] = mapped_column(Text)
    repeat: Mapped[str | None]
    done: Mapped[bool]
    log: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    source: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    zone: Mapped[str | None]
    start: Mapped[str | None]
    parent: Mapped[int | None]
    kind: Mapped[str] = mapped_column(server_default="task")
    ends: Mapped[str | None]
    place: Mapped[str | None]
    link: Mapped[str | None]
    weight: Mapped[float | None]
    mark: Mapped[float | None]
    points: Mapped[float | None]
    bonus: Mapped[bool] = mapped_column(server_default=false())
    drop_lowest: Mapped[int | None]
    item_count: Mapped[int | None]
    version: Mapped[int]
    deleted: Mapped[bool]
    stored_at: Mapped[float | None]  # When it was added, in seconds since 1970. Unknown before version 4.
    done_at: Mapped[str | None]  # When it was last marked as done. It stays when reopened, for an undo of that.
    # Case-folded copies for searching: SQLite's own lower() knows only ASCII.
    search_key: Mapped[str]
    course_key: Mapped[str]


class Write(Base):
    """The reply to a write that carried an Idempotency-Key."""

    __tablename__ = "writes"
    __table_args__ = (Index("writes_by_age", "user_id", "at"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    reply: Mapped[str] = mapped_column(Text)
    at: Mapped[float]


class FailedLogin(Base):
    """One recent wrong password. It is in the database so that every worker counts it."""

    __tablename__ = "failed_logins"

    id: Mapped[int] = mapped_column(primary_key=True)
    who: Mapped[str] = mapped_column(index=True)
    at: Mapped[float]
