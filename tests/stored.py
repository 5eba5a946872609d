"""Ways to put a live take in a database, and to see what is there."""

from contextlib import closing, contextmanager

import numpy as np
import sqlalchemy as sa
from alembic import command, config

from actioncap import Reading
from actioncap.actions.model import Composite, Task
from actioncap.geometry.transforms import make_pose
from actioncap.recording.frames import Recording
from actioncap.recording.readings import Received
from actioncap.resources import MIGRATIONS
from actioncap.scene.model import Scene
from actioncap.store import sessions, tables
from actioncap.store.database import Database, transaction
from actioncap.store.live import LiveWriter
from actioncap.store.readings import read_readings

NOTHING_DONE = Task(Scene({}), Composite(False, ()))
SETUP = '<Setup><Device id="tracker" connect="uninstalled"/></Setup>'


def query(sql, db=None):
    with transaction(db) as connection:
        return connection.execute(sa.text(sql)).all()


@contextmanager
def at_revision(db, revision):
    """A connection to a new database, as an earlier actioncap would have made it."""
    with closing(Database(db, create=True)) as database, database.begin(write=True) as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(settings, revision)
        yield connection


def row_counts(db=None):
    with transaction(db) as connection:
        counting = sa.select(sa.func.count())
        return {name: connection.scalar(counting.select_from(table)) for name, table in tables.metadata.tables.items()}


def stored_readings(name="take", db=None):
    with transaction(db) as connection:
        return list(read_readings(connection, sessions.find(connection, name)))


def stored_times(name="take", db=None):
    return [received.time for received in stored_readings(name, db)]


def live_writer(name="take", db=None, recording=None, calibration=""):
    recording, texts = recording or Recording({}, frozenset(), ()), dict.fromkeys(("source", "person", "video"), "")
    return LiveWriter(db, recording, Scene({}), SETUP, calibration, name=name, notes="", **texts)


def feed(writer, times):
    for time in times:
        writer.add_received(Received("tracker", time, Reading(bodies={"0": make_pose([np.sin(time), 0, 1])})))
