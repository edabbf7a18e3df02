"""Create the users, their tasks, the replies to their writes, and failed logins."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    """Create the tables."""
    op.create_table(
        "users",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False, unique=True),
        sa.Column("password_hash", sa.String, nullable=False),
    )
    op.create_table(
        "tasks",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id"), nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("hours", sa.Double),
        sa.Column("due", sa.String),
        sa.Column("course", sa.String),
        sa.Column("priority", sa.String, nullable=False),
        sa.Column("notes", sa.Text),
        sa.Column("repeat", sa.String),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.Column("log", sa.JSON, nullable=False),
        sa.Column("source", sa.JSON),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("search_key", sa.String, nullable=False),
        sa.Column("course_key", sa.String, nullable=False),
        sa.Index("tasks_by_owner", "user_id", "deleted", "done", "due"),
    )
    op.create_table(
        "writes",
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("fingerprint", sa.String, nullable=False),
        sa.Column("reply", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Index("writes_by_age", "user_id", "at"),
    )
    op.create_table(
        "failed_logins",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("who", sa.String, nullable=False, index=True),
        sa.Column("at", sa.Double, nullable=False),
    )
