"""Sessions with their channels, sample blocks, events and actions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _session_key() -> sa.Column:
    return sa.Column("session_id", sa.Integer, sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("created", sa.DateTime, nullable=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("source", "person", "video", "notes", "scene", "script")
        ),
        sa.Column("frames", sa.Integer, nullable=False),
        sa.Column("start", sa.Double, nullable=False),
        sa.Column("duration", sa.Double, nullable=False),
    )
    op.create_table(
        "channels",
        _session_key(),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("layout", sa.JSON, nullable=False),
    )
    op.create_table(
        "blocks",
        _session_key(),
        sa.Column("channel_id", sa.Integer, primary_key=True),
        sa.Column("start", sa.Double, primary_key=True),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("samples", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id", "channel_id"], ["channels.session_id", "channels.id"], ondelete="CASCADE"
        ),
    )
    op.create_table(
        "events",
        _session_key(),
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("type", "hand", "object", "xml")),
        sa.Column("start", sa.Double, nullable=False),
        sa.Column("duration", sa.Double, nullable=False),
    )
    op.create_table(
        "actions",
        _session_key(),
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "hand", "object")),
    )
    op.create_table(
        "action_events",
        _session_key(),
        sa.Column("action_id", sa.Integer, primary_key=True),
        sa.Column("event_id", sa.Integer, primary_key=True),
        sa.ForeignKeyConstraint(["session_id", "action_id"], ["actions.session_id", "actions.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["session_id", "event_id"], ["events.session_id", "events.id"], ondelete="CASCADE"),
    )
