"""Databases are made, and brought up to date, by opening them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import actioncap
from actioncap.store import calibrations, tables
from actioncap.store.database import transaction
from tests.stored import at_revision, stored_times

RACER = """
import sys, alembic.command
from tests.stored import NOTHING_DONE, feed, live_writer
print(flush=True), input()
writer = live_writer(sys.argv[1])
feed(writer, range(100))
print(flush=True), input()
writer.finish(NOTHING_DONE)
"""


def of_the_first_revision(db):
    with at_revision(db, "0001") as connection:
        connection.exec_driver_sql(
            "INSERT INTO sessions VALUES (1, 'old', '2020-01-02 03:04:05', 'a.csv', 'P1', '', '', '', '', 7, 0, 1.5)"
        )


def test_the_migrations_lead_to_todays_tables(db):
    with transaction(db, create=True) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": tables.VERSION_TABLE})
        assert context.get_current_revision() == tables.REVISION
        assert compare_metadata(context, tables.metadata) == []


def test_a_database_of_the_first_revision_opens_and_takes_calibrations(db):
    of_the_first_revision(db)
    (session,) = actioncap.list_sessions()
    assert (session.name, session.frames, session.duration, session.interrupted) == ("old", 7, 1.5, False)
    with transaction(db, write=True) as connection:
        for person, xml in (("P1", "<a/>"), ("P1", "<b/>"), ("P2", "<c/>")):
            calibrations.save(connection, person, xml)
        assert [calibrations.latest(connection, person) for person in ("P1", "P2", "P3")] == ["<b/>", "<c/>", None]
        assert [found.xml for found in calibrations.listed(connection)] == ["<a/>", "<b/>", "<c/>"]


def test_an_old_file_that_is_imported_or_can_not_be_written_is_left_as_it_is(monkeypatch):
    of_the_first_revision("old.db")
    shutil.copy("old.db", "before.db")
    assert [session.frames for session in actioncap.import_sessions("old.db")] == [7]
    monkeypatch.setattr("os.access", lambda _, mode: mode != os.W_OK)  # a file's mode would not stop root
    assert [session.frames for session in actioncap.list_sessions(db="old.db")] == [7]
    assert Path("old.db").read_bytes() == Path("before.db").read_bytes()


def test_a_newer_database_is_refused(db):
    with transaction(db, create=True) as connection:
        connection.exec_driver_sql(f"UPDATE {tables.VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(actioncap.StoreError, match="newer actioncap"):
        actioncap.list_sessions()


def test_two_recorders_race_to_make_the_database_and_both_write_it(db, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        subprocess.Popen([sys.executable, "-c", RACER, "a"], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", RACER, "b"], **pipes) as second,
    ):
        for _ in ("begin", "end"):
            assert all(racer.stdout.readline() for racer in (first, second))
            for racer in (first, second):
                racer.stdin.write(b"\n")
    assert (first.returncode, second.returncode) == (0, 0)
    assert [(session.interrupted, len(stored_times(session.name))) for session in actioncap.list_sessions()] == [
        (False, 100)
    ] * 2
