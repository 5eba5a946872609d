"""The tables as they are today; the migrations in db/ lead here. docs/database.md describes them."""

import sqlalchemy as sa

VERSION_TABLE, REVISION = "actioncap_version", "0004"
metadata = sa.MetaData()


def _texts(*names: str) -> list[sa.Column]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _of_session(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    key = sa.Column("session_id", sa.Integer, sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True)
    return sa.Table(name, metadata, key, *items)


def _link(column: str, table: str) -> tuple[sa.Column, sa.ForeignKeyConstraint]:
    link = sa.ForeignKeyConstraint(["session_id", column], [f"{table}.session_id", f"{table}.id"], ondelete="CASCADE")
    return sa.Column(column, sa.Integer, primary_key=True), link


sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("created", sa.DateTime, nullable=False),  # UTC
    *_texts("source", "person", "video", "notes", "scene", "script"),
    sa.Column("frames", sa.Integer, nullable=False),
    sa.Column("start", sa.Double, nullable=False),
    sa.Column("duration", sa.Double, nullable=False),
    # The rest is for live sessions. A take stays `open` until its recorder ends it, as `complete` or `interrupted`.
    sa.Column("state", sa.Text, nullable=False, server_default="complete"),
    *(
        sa.Column(name, sa.Text, nullable=False, server_default="")
        for name in ("take", "staged_scene", "recorded_setup", "setup", "calibration")
    ),
    sa.Column("batches", sa.Integer, nullable=False, server_default="0"),
    # The recorder's own frames and events would no longer fit with those stored, so they are not taken.
    sa.Column("raw_only", sa.Boolean, nullable=False, server_default=sa.false()),
    # What it was captured with. `sensors` is XML, or empty for the standard ones.
    sa.Column("states", sa.Text, nullable=False, server_default="intermediate"),
    sa.Column("sensors", sa.Text, nullable=False, server_default=""),
    sa.Column("physical", sa.Boolean, nullable=False, server_default=sa.false()),
    # The time in its video at which the recording starts.
    sa.Column("video_offset", sa.Double, nullable=False, server_default="0"),
)
channels = _of_session(
    "channels",
    sa.Column("id", sa.Integer, primary_key=True),
    *_texts("kind", "name"),
    sa.Column("layout", sa.JSON, nullable=False),
)
blocks = _of_session(
    "blocks",
    *_link("channel_id", "channels"),
    sa.Column("start", sa.Double, primary_key=True),
    sa.Column("count", sa.Integer, nullable=False),
    sa.Column("samples", sa.LargeBinary, nullable=False),
)
events = _of_session(
    "events",
    sa.Column("id", sa.Integer, primary_key=True),
    *_texts("type", "hand", "object", "xml"),
    sa.Column("start", sa.Double, nullable=False),
    sa.Column("duration", sa.Double, nullable=False),
)
actions = _of_session("actions", sa.Column("id", sa.Integer, primary_key=True), *_texts("kind", "hand", "object"))
action_events = _of_session("action_events", *_link("action_id", "actions"), *_link("event_id", "events"))
readings = _of_session(
    "readings",
    sa.Column("device", sa.Text, primary_key=True),
    sa.Column("first", sa.Integer, primary_key=True),
    sa.Column("count", sa.Integer, nullable=False),
    *_texts("layouts"),
    sa.Column("samples", sa.LargeBinary, nullable=False),
)
marks = _of_session(
    "marks",
    sa.Column("id", sa.Integer, primary_key=True),
    *_texts("kind", "text"),
    sa.Column("start", sa.Double, nullable=False),
    sa.Column("duration", sa.Double, nullable=False),
)
files = _of_session(
    "files",
    sa.Column("name", sa.Text, primary_key=True),
    *_texts("path"),
    sa.Column("content", sa.LargeBinary, nullable=False),
)
corrections = _of_session(
    "corrections",
    sa.Column("id", sa.Integer, primary_key=True),
    *_texts("hand", "piece", "type", "aspect"),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("value", sa.JSON, nullable=False),
)
# A session that has been corrected or trimmed has a row here, which stands in for its own scene, script and actions.
corrected = _of_session(
    "corrected",
    *(sa.Column(name, sa.Double) for name in ("trim_start", "trim_end")),
    *_texts("scene", "script"),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("events", "actions")),
    sa.Column("performed", sa.JSON, nullable=False),
)
calibrations = sa.Table(
    "calibrations",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    *_texts("person", "xml"),
    sa.Column("created", sa.DateTime, nullable=False),  # UTC
)

# A session's tables by the stage that fills them. Each comes after those that it refers to.
AS_RECEIVED, FRAMES, FINDINGS = (readings, marks), (channels, blocks), (events, actions, action_events)
BY_THE_USER = (corrections, corrected)
