"""Turns what capture finds into rows, and stores a session in one transaction."""

import math
from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from actioncap.actions.mirroring import reflected
from actioncap.actions.model import Action, Hands, Task
from actioncap.actions.writer import part_to_xml
from actioncap.events.model import Event
from actioncap.events.writer import event_to_text
from actioncap.recording.frames import Frame, Recording
from actioncap.scene.writer import scene_to_xml
from actioncap.store import sessions
from actioncap.store.batches import insert_rows
from actioncap.store.channels import BLOCK_FRAMES, ChannelPacker
from actioncap.xmlio import to_text


class CapturePacker:
    def __init__(self, recording: Recording) -> None:
        self.frames, self.first, self.last = 0, math.inf, -math.inf
        self._channels = ChannelPacker(recording)
        self._waiting: list[Frame] = []
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def add_frame(self, frame: Frame) -> None:
        self._cover(frame.time, frame.time)
        self.frames += 1
        self._waiting.append(frame)
        if len(self._waiting) == BLOCK_FRAMES:
            self._pack_frames()

    def add_event(self, event: Event) -> None:
        if not self.frames:  # a session of events alone lasts as long as they do
            self._cover(event.start, event.end)
        names = {"id": event.id, "type": event.type, "hand": event.side, "object": event.object}
        times = {"start": float(event.start), "duration": float(event.duration)}
        self._rows["events"].append({**names, **times, "xml": event_to_text(event)})

    def add_task(self, task: Task) -> dict[str, Any]:
        """Gives the values that it brings to the session's own row."""
        for index, (side, action) in enumerate(performed_in(task)):
            self._rows["actions"].append({"id": index, "kind": action.kind, "hand": side, "object": action.target})
            self._rows["action_events"] += [{"action_id": index, "event_id": number} for number in action.events]
        return task_to_texts(task) | extent(self.frames, self.first, self.last)

    def rows(self) -> dict[str, list[dict[str, Any]]]:
        """Of all that was added since the last call."""
        self._pack_frames()
        rows, self._rows = self._rows, defaultdict(list)
        return dict(rows)

    def _pack_frames(self) -> None:
        frames, self._waiting = self._waiting, []
        channels, blocks = self._channels.pack(frames)
        latest = {row["id"]: row for row in (*self._rows["channels"], *channels)}
        self._rows["channels"] = list(latest.values())
        self._rows["blocks"] += blocks

    def _cover(self, start: float, end: float) -> None:
        self.first, self.last = min(self.first, start), max(self.last, end)


def performed_in(task: Task) -> list[tuple[Hands, Action]]:
    """In the order of the action file."""
    return [(unit.hands, action) for unit in task.script.units() for action in unit.actions]


def task_to_texts(task: Task) -> dict[str, Any]:
    script = part_to_xml(reflected(task.script, task.scene))
    return {"scene": to_text(scene_to_xml(task.scene)), "script": to_text(script)}


def extent(frames: int, first: float, last: float) -> dict[str, Any]:
    """Values for a session's own row."""
    first, last = (float(first), float(last)) if first <= last else (0.0, 0.0)
    return {"frames": frames, "start": first, "duration": round(last - first, 6)}


class SessionWriter:
    def __init__(self, connection: sa.Connection, recording: Recording, **texts: str | bool) -> None:
        """`texts` are the session's name, source, person, video and notes, and what it is captured with."""
        self.id = sessions.create(connection, **texts)
        self._connection, self._packer = connection, CapturePacker(recording)

    def add_frame(self, frame: Frame) -> None:
        self._packer.add_frame(frame)
        if self._packer.frames % BLOCK_FRAMES == 0:
            insert_rows(self._connection, self.id, self._packer.rows())

    def add_event(self, event: Event) -> None:
        self._packer.add_event(event)

    def finish(self, task: Task) -> None:
        sessions.update(self._connection, self.id, self._packer.add_task(task))
        insert_rows(self._connection, self.id, self._packer.rows())
