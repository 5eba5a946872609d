"""People's calibrations, as XML. A new one does not remove the earlier ones."""

from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from actioncap.store.tables import calibrations


class StoredCalibration(NamedTuple):
    person: str
    created: datetime
    xml: str


def save(connection: sa.Connection, person: str, xml: str) -> None:
    created = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    connection.execute(calibrations.insert(), {"person": person, "created": created, "xml": xml})


def latest(connection: sa.Connection, person: str) -> str | None:
    """The XML of the person's newest calibration."""
    query = sa.select(calibrations.c.xml).where(calibrations.c.person == person)
    return connection.scalar(query.order_by(calibrations.c.created.desc(), calibrations.c.id.desc()).limit(1))


def listed(connection: sa.Connection) -> list[StoredCalibration]:
    """Everyone's, oldest first."""
    query = sa.select(*calibrations.c["person", "created", "xml"]).order_by(calibrations.c.created, calibrations.c.id)
    rows = connection.execute(query)
    return [StoredCalibration(person, created.replace(tzinfo=UTC), xml) for person, created, xml in rows]
