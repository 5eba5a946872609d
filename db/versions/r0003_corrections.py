"""Corrections beside a session's events, where its video starts, and the options that it was captured with."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _create_for_sessions(name: str, *columns: sa.Column) -> None:
    key = sa.Column("session_id", sa.Integer, sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True)
    op.create_table(name, key, *columns)


def upgrade() -> None:
    op.add_column("sessions", sa.Column("states", sa.Text, nullable=False, server_default="intermediate"))
    op.add_column("sessions", sa.Column("sensors", sa.Text, nullable=False, server_default=""))
    op.add_column("sessions", sa.Column("video_offset", sa.Double, nullable=False, server_default="0"))
    _create_for_sessions(
        "corrections",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("hand", "piece", "type", "aspect")),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
    )
    _create_for_sessions(
        "corrected",
        *(sa.Column(name, sa.Double) for name in ("trim_start", "trim_end")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("scene", "script")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("events", "actions")),
        sa.Column("performed", sa.JSON, nullable=False),
    )
