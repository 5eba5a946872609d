import sqlalchemy as sa
from alembic import command, config

import actioncap
from actioncap.resources import MIGRATIONS
from actioncap.store import calibrations
from actioncap.store.database import transaction


def test_a_database_of_the_first_revision_opens_and_takes_calibrations():
    engine = sa.create_engine("sqlite:///old.db")
    with engine.begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(settings, "0001")
        connection.exec_driver_sql(
            "INSERT INTO sessions VALUES (1, 'old', '2020-01-02 03:04:05', 'a.csv', 'P1', '', '', '', '', 7, 0, 1.5)"
        )
    engine.dispose()
    (session,) = actioncap.list_sessions(db="old.db")
    assert (session.name, session.frames, session.duration) == ("old", 7, 1.5)
    with transaction("old.db", write=True) as connection:
        for person, xml in (("P1", "<a/>"), ("P1", "<b/>"), ("P2", "<c/>")):
            calibrations.save(connection, person, xml)
        assert [calibrations.latest(connection, person) for person in ("P1", "P2", "P3")] == ["<b/>", "<c/>", None]
        assert [found.xml for found in calibrations.listed(connection)] == ["<a/>", "<b/>", "<c/>"]
