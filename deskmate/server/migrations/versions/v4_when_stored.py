"""Note when each task was stored, so that a teacher can see who has got that far."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"


def upgrade() -> None:
    """Add the column. Stored tasks keep every value, and have no time."""
    op.add_column("tasks", sa.Column("stored_at", sa.Double))
