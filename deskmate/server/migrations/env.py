"""Alembic's entry point. `Database.migrate` supplies the connection, and commits it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
