"""Alembic runs this, inside the transaction that `open_database` began."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
