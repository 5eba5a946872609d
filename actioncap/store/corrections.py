"""A user's corrections, which are stored beside the events that were found and never in them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from actioncap.events.corrections import Correction
from actioncap.events.trimming import Trim
from actioncap.store.tables import corrected, corrections


class Corrections(NamedTuple):
    """All of one session's."""

    of_events: tuple[Correction, ...] = ()
    trim: Trim = Trim()


def read_corrections(connection: sa.Connection, session_id: int) -> Corrections:
    query = sa.select(*corrections.c[Correction._fields]).where(corrections.c.session_id == session_id)
    of_events = tuple(Correction(*row) for row in connection.execute(query.order_by(corrections.c.id)))
    edges = sa.select(corrected.c.trim_start, corrected.c.trim_end).where(corrected.c.session_id == session_id)
    start, end = connection.execute(edges).first() or (None, None)
    return Corrections(of_events, Trim(-math.inf if start is None else start, math.inf if end is None else end))


def replace_corrections(
    connection: sa.Connection, session_id: int, new: Corrections, outcome: Mapping[str, Any]
) -> None:
    """`outcome` is what comes of them: the other values of the row in `corrected`."""
    for table in (corrections, corrected):
        connection.execute(table.delete().where(table.c.session_id == session_id))
    if rows := [{"session_id": session_id, "id": i, **it._asdict()} for i, it in enumerate(new.of_events)]:
        connection.execute(corrections.insert(), rows)
    if new != Corrections():
        edges = {f"trim_{edge}": time for edge, time in new.trim._asdict().items() if math.isfinite(time)}
        connection.execute(corrected.insert(), {"session_id": session_id, **edges, **outcome})
