"""Reads and changes one user's tasks."""

import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fastapi import HTTPException
from sqlalchemy import case, delete, func, select
from sqlalchemy.orm import Session

from deskmate.server.database import Database
from deskmate.server.schemas import Create, Filters, Modify, TaskPublic
from deskmate.server.tables import TaskRow, User, Write
from deskmate.study.task import due_to_json
from deskmate.text import fold

KEY_DAYS = 60
_VOID = "void"
_COLUMNS = [name for name in TaskPublic.model_fields if name != "spent_hours"]

TaskJson = dict[str, Any]


def find(database: Database, user_id: int, filters: Filters) -> tuple[list[TaskJson], int]:
    """Return one page of tasks, and how many match in all."""
    where = [TaskRow.user_id == user_id]
    if not filters.include_deleted:
        where.append(~TaskRow.deleted)
    if filters.status != "all":
        where.append(TaskRow.done == (filters.status == "done"))
    if filters.is_step:
        where.append(TaskRow.parent.is_not(None))
    if filters.id:
        where.append(TaskRow.id.in_(filters.id))
    if filters.course:
        where.append(TaskRow.course_key.contains(fold(filters.course), autoescape=True))
    where += [TaskRow.search_key.contains(word, autoescape=True) for word in fold(filters.q or "").split()[:50]]
    if filters.due_by:
        is_day = func.length(TaskRow.due) == 10
        where.append(TaskRow.due <= case((is_day, str(filters.due_by.date())), else_=due_to_json(filters.due_by)))
    query = select(*(getattr(TaskRow, name) for name in _COLUMNS)).where(*where)
    page = query.order_by(TaskRow.due.nulls_last(), TaskRow.id).limit(filters.limit).offset(filters.offset)
    with database.reading() as session:
        total = session.scalar(select(func.count()).select_from(TaskRow).where(*where))
        return [_public(row) for row in session.execute(page)], total or 0


def write(database: Database, user_id: int, changes: Sequence[Create | Modify], key: str | None) -> list[TaskJson]:
    """Make all the changes or none. A key that was used before gets its first reply again."""
    # One change at a time: a single call of json.dumps on a huge batch would keep every other thread waiting.
    entries = (json.dumps((change.op, change.model_dump(mode="json", exclude_unset=True))) for change in changes)
    fingerprint = hashlib.sha256(f"[{', '.join(entries)}]".encode()).hexdigest()
    with _users_turn(database, user_id) as session:
        if key and (earlier := session.get(Write, (user_id, key))):
            if earlier.fingerprint == _VOID:
                raise HTTPException(409, "This write was called off before it arrived. Use a new Idempotency-Key.")
            if earlier.fingerprint != fingerprint:
                raise HTTPException(409, "This Idempotency-Key was used for a different request. Use a new key.")
            return list(json.loads(earlier.reply))
        rows = _apply(session, user_id, changes)
        session.flush()
        reply = [_public(row) for row in rows]
        if key:
            now = time.time()
            session.execute(delete(Write).where(Write.user_id == user_id, Write.at < now - KEY_DAYS * 86_400))
            session.add(Write(user_id=user_id, key=key, fingerprint=fingerprint, reply=json.dumps(reply), at=now))
        return reply


def written(database: Database, user_id: int, key: str) -> list[TaskJson]:
    """Return the tasks as the write with this key left them."""
    with database.reading() as session:
        if (earlier := session.get(Write, (user_id, key))) and earlier.fingerprint != _VOID:
            return list(json.loads(earlier.reply))
    raise HTTPException(404, "No write with this Idempotency-Key was stored.")


def settle(database: Database, user_id: int, key: str) -> list[TaskJson]:
    """Return what the write with this key stored. It waits for one that is under way, and voids one that is not."""
    with _users_turn(database, user_id) as session:
        if earlier := session.get(Write, (user_id, key)):
            return list(json.loads(earlier.reply))
        session.add(Write(user_id=user_id, key=key, fingerprint=_VOID, reply="[]", at=time.time()))
        return []


@contextmanager
def _users_turn(database: Database, user_id: int) -> Iterator[Session]:
    """One user's writes take turns, so of two racing copies the second finds the first one's key."""
    with database.writing() as session:
        if not session.scalar(select(User.id).where(User.id == user_id).with_for_update()):
            raise HTTPException(401, "The account has been removed.")
        yield session


def _apply(session: Session, user_id: int, changes: Sequence[Create | Modify]) -> list[TaskRow]:
    ids = {change.id for change in changes if isinstance(change, Modify)}
    ids |= {change.task.parent for change in changes if change.task.parent}
    owned = select(TaskRow).where(TaskRow.user_id == user_id, TaskRow.id.in_(ids))
    existing = {row.id: row for row in session.scalars(owned)} if ids else {}
    rows = []
    for change in changes:
        parent = change.task.parent
        if parent and (parent not in existing or parent == getattr(change, "id", None)):
            raise HTTPException(400, f"parent: must be another of your tasks, which #{parent} is not")
        if isinstance(change, Create):
            row = TaskRow(user_id=user_id, version=1, deleted=False, **change.task.model_dump(mode="json"))
            row.stored_at = time.time()
            session.add(row)
        else:
            row = _change(existing.get(change.id), change)
        row.course_key = fold(row.course or "")
        row.search_key = f"{fold(row.title)} {row.course_key}"
        rows.append(row)
    return rows


def _change(row: TaskRow | None, change: Modify) -> TaskRow:
    if row is None or (row.deleted and change.op != "restore"):
        raise HTTPException(404, f"There is no task #{change.id}.")
    if change.task.version not in (None, row.version):
        raise HTTPException(409, f"Task #{row.id} has changed since it was read. Read it again.")
    for name, value in change.task.model_dump(mode="json", exclude_unset=True, exclude={"version"}).items():
        setattr(row, name, value)
    row.deleted = change.op == "delete"
    row.version += 1
    return row


def _public(row: Any) -> TaskJson:
    spent = round(float(sum(entry["hours"] for entry in row.log)), 4)
    return {name: getattr(row, name) for name in _COLUMNS} | {"spent_hours": spent}
