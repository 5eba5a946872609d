"""Stores a session's corrections, with the actions that come of them."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from actioncap.capture.pipeline import as_told, recognised_task
from actioncap.events.corrections import Amended
from actioncap.events.model import Event
from actioncap.events.movements import Movements
from actioncap.events.trimming import trimmed
from actioncap.scene.model import Scene
from actioncap.store.corrections import Corrections, replace_corrections
from actioncap.store.scenes import with_sources_of
from actioncap.store.writer import performed_in, task_to_texts


def save_corrections(
    connection: sa.Connection, session: sa.Row, scene: Scene, found: Sequence[Event], corrections: Corrections
) -> None:
    """In place of those that it had. `scene` and `found` are the session's, as they were captured."""
    outcome = {} if corrections == Corrections() else _outcome(session, scene, found, corrections)
    replace_corrections(connection, session.id, corrections, outcome)


def _outcome(session: sa.Row, scene: Scene, found: Sequence[Event], corrections: Corrections) -> dict[str, Any]:
    amended, trim = Amended(found, corrections.of_events).events, corrections.trim
    kept = {event.id: event for event in trimmed(amended, trim)}
    if cut_off := [event for event in amended if event.start < trim.start and event.id not in kept]:
        scene = Movements(scene).scene_after(cut_off)
    # The recogniser hears them in the order that it first did, so what was not corrected comes out as it was.
    told = sorted(kept) if session.frames else [event.id for event in as_told(list(found)) if event.id in kept]
    task = recognised_task(scene, [kept[number] for number in told], max(session.start, trim.start))
    texts, performed = task_to_texts(task), [(done.kind, hands, done.target) for hands, done in performed_in(task)]
    counts = {"events": len(kept), "actions": len(performed)}
    return texts | counts | {"scene": with_sources_of(session.scene, texts["scene"]), "performed": performed}
