"""Alembic's entry point. actioncap runs it on opening a database, and passes the connection."""

from alembic import context

from actioncap.store.tables import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
