"""Give tasks a time zone. Those that are stored keep every value, and have none."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    """Add the columns."""
    op.add_column("tasks", sa.Column("zone", sa.String))
