"""Who has stored a task, and when."""

from dataclasses import dataclass

from sqlalchemy import func, select

from deskmate.server.database import Database
from deskmate.server.tables import TaskRow, User


@dataclass(frozen=True)
class Activity:
    """What one account has stored."""

    name: str
    tasks: int
    deleted_tasks: int
    last_stored: float | None
    """When its newest task was added, in seconds since 1970, if that is known."""


def activity(database: Database) -> list[Activity]:
    """Return each account's activity, by name."""
    kept = func.count(TaskRow.id).filter(~TaskRow.deleted)
    deleted = func.count(TaskRow.id).filter(TaskRow.deleted)
    query = select(User.name, kept, deleted, func.max(TaskRow.stored_at)).select_from(User).outerjoin(TaskRow)
    with database.reading() as session:
        return [Activity(*row) for row in session.execute(query.group_by(User.name).order_by(User.name))]
