"""Give tasks points and extra credit, and let one be a category that has so many items and drops the lowest."""

import sqlalchemy as sa
from alembic import op

revision = "7"
down_revision = "6"


def upgrade() -> None:
    """Add the columns."""
    op.add_column("tasks", sa.Column("points", sa.Double))
    op.add_column("tasks", sa.Column("bonus", sa.Boolean, nullable=False, server_default=sa.false()))
    for name in ("drop_lowest", "item_count"):
        op.add_column("tasks", sa.Column(name, sa.Integer))
