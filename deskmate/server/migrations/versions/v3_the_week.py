"""Give tasks a start, a parent, an exam's slot and place, a link, a weight and a mark."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    """Add the columns. Stored tasks keep every value, and none of them is an exam."""
    for name in ("start", "ends", "place", "link"):
        op.add_column("tasks", sa.Column(name, sa.String))
    for name in ("weight", "mark"):
        op.add_column("tasks", sa.Column(name, sa.Double))
    op.add_column("tasks", sa.Column("parent", sa.Integer))
    op.add_column("tasks", sa.Column("kind", sa.String, nullable=False, server_default="task"))
