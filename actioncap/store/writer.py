"""Stores a session as it is captured."""

import math
from datetime import UTC, datetime

import sqlalchemy as sa

from actioncap.actions.model import Task
from actioncap.actions.writer import part_to_xml
from actioncap.events.model import Event
from actioncap.events.writer import event_to_text
from actioncap.recording.frames import Frame, Recording
from actioncap.scene.writer import scene_to_xml
from actioncap.store import sessions, tables
from actioncap.store.channels import ChannelWriter
from actioncap.xmlio import to_text


class SessionWriter:
    def __init__(self, connection: sa.Connection, recording: Recording, **texts: str) -> None:
        """`texts` are the session's name, source, person, video and notes."""
        empty = {"scene": "", "script": "", "frames": 0, "start": 0.0, "duration": 0.0}
        created = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        self.id = sessions.insert(connection, {**texts, **empty, "created": created})
        self._connection, self._channels = connection, ChannelWriter(connection, self.id, recording)
        self._frames, self._first, self._last = 0, math.inf, -math.inf

    def add_frame(self, frame: Frame) -> None:
        self._cover(frame.time, frame.time)
        self._frames += 1
        self._channels.add(frame)

    def add_event(self, event: Event) -> None:
        if not self._frames:  # a session of events alone lasts as long as they do
            self._cover(event.start, event.end)
        row = {
            "id": event.id,
            "type": event.type,
            "hand": event.side,
            "object": event.object,
            "start": float(event.start),
        }
        self._insert(tables.events, row | {"duration": float(event.duration), "xml": event_to_text(event)})

    def finish(self, task: Task) -> None:
        self._channels.flush()
        performed = ((unit.hands, action) for unit in task.script.units() for action in unit.actions)
        for index, (side, action) in enumerate(performed):
            self._insert(tables.actions, {"id": index, "kind": action.kind, "hand": side, "object": action.target})
            for event_id in action.events:
                self._insert(tables.action_events, {"action_id": index, "event_id": event_id})
        texts = {"scene": to_text(scene_to_xml(task.scene)), "script": to_text(part_to_xml(task.script))}
        first, last = (self._first, self._last) if self._first <= self._last else (0.0, 0.0)
        extent = {"frames": self._frames, "start": first, "duration": round(last - first, 6)}
        sessions.update(self._connection, self.id, texts | extent)

    def _cover(self, start: float, end: float) -> None:
        self._first, self._last = min(self._first, start), max(self._last, end)

    def _insert(self, table: sa.Table, row: dict[str, object]) -> None:
        self._connection.execute(table.insert(), {"session_id": self.id, **row})
