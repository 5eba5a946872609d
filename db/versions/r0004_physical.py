"""Whether a session was captured with physical hands."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("physical", sa.Boolean, nullable=False, server_default=sa.false()))
