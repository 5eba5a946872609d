"""Stores a session as it is captured."""

from datetime import UTC, datetime

import sqlalchemy as sa

from actioncap.actions.model import Task
from actioncap.actions.writer import part_to_xml
from actioncap.events.file import event_to_text
from actioncap.events.model import Event
from actioncap.recording.frames import Frame, Recording
from actioncap.scene.file import scene_to_xml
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
        self._frames, self._first, self._last = 0, 0.0, 0.0

    def add_frame(self, frame: Frame) -> None:
        self._first, self._last = self._first if self._frames else frame.time, frame.time
        self._frames += 1
        self._channels.add(frame)

    def add_event(self, event: Event) -> None:
        row = {"id": event.id, "type": event.type, "hand": event.side, "object": event.object, "start": event.start}
        self._insert(tables.events, row | {"duration": event.duration, "xml": event_to_text(event)})

    def finish(self, task: Task) -> None:
        self._channels.flush()
        performed = ((unit.side, action) for unit in task.script.units() for action in unit.actions)
        for index, (side, action) in enumerate(performed):
            self._insert(tables.actions, {"id": index, "kind": action.kind, "hand": side, "object": action.target})
            for event_id in action.events:
                self._insert(tables.action_events, {"action_id": index, "event_id": event_id})
        texts = {"scene": to_text(scene_to_xml(task.scene)), "script": to_text(part_to_xml(task.script))}
        extent = {"frames": self._frames, "start": self._first, "duration": round(self._last - self._first, 6)}
        sessions.update(self._connection, self.id, texts | extent)

    def _insert(self, table: sa.Table, row: dict[str, object]) -> None:
        self._connection.execute(table.insert(), {"session_id": self.id, **row})
