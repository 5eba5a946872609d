"""Live sessions with their readings and marks, the files of exported scenes, and people's calibrations."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _create_for_sessions(name: str, *columns: sa.Column) -> None:
    key = sa.Column("session_id", sa.Integer, sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True)
    op.create_table(name, key, *columns)


def upgrade() -> None:
    op.add_column("sessions", sa.Column("state", sa.Text, nullable=False, server_default="complete"))
    for name in ("take", "staged_scene", "recorded_setup", "setup", "calibration"):
        op.add_column("sessions", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("sessions", sa.Column("batches", sa.Integer, nullable=False, server_default="0"))
    op.add_column("sessions", sa.Column("raw_only", sa.Boolean, nullable=False, server_default=sa.false()))
    _create_for_sessions(
        "readings",
        sa.Column("device", sa.Text, primary_key=True),
        sa.Column("first", sa.Integer, primary_key=True),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("layouts", sa.Text, nullable=False),
        sa.Column("samples", sa.LargeBinary, nullable=False),
    )
    _create_for_sessions(
        "marks",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "text")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("start", "duration")),
    )
    _create_for_sessions(
        "files",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "calibrations",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("xml", sa.Text, nullable=False),
    )
