"""A database's sessions as the studio opens and corrects them. The page's times are seconds since a session's start."""

import hashlib
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import sqlalchemy as sa

from actioncap.errors import InputError
from actioncap.events.corrections import JOINED, Amended
from actioncap.events.model import Event
from actioncap.events.movements import Movements
from actioncap.events.trimming import Trim, trimmed
from actioncap.recording.readings import Mark
from actioncap.scene.model import Scene
from actioncap.store import sessions
from actioncap.store.corrections import Corrections, read_corrections
from actioncap.store.database import Address, transaction
from actioncap.store.readings import read_marks
from actioncap.store.scenes import load_stored_scene
from actioncap.workflows.correcting import save_corrections
from actioncap.workflows.sessions import whole_session

# Every correction recognises all of a session's actions again.
MOST_EVENTS = 5_000
# Seconds. And so many earlier states of the corrections can be gone back to.
SHORTEST_TRIM, MOST_UNDONE = 0.1, 500
TEXTS, LONGEST_TEXT = ("person", "video", "notes"), 100_000


@dataclass(frozen=True, eq=False)
class Captured:
    """What no correction changes, and what is slow to read."""

    stamp: str  # differs after a rebuild
    scene: Scene
    events: list[Event]
    marks: list[Mark]

    @cached_property
    def movements(self) -> list[tuple[np.ndarray, dict[str, np.ndarray]]]:
        return list(Movements(self.scene).play(self.events))


class Archive:
    """It remembers the session that was last asked for. Any thread may use it."""

    def __init__(self, db: Address) -> None:
        self.db, self._reading = db, threading.Lock()
        self._latest: Captured | None = None
        self._history: dict[str, Corrections] = {}

    def find(self, connection: sa.Connection, name: str, *, lock: bool = False) -> tuple[sa.Row, Captured]:
        row = sessions.read_row(connection, sessions.find_at_rest(connection, name), lock=lock)
        count, size = sessions.measure_events(connection, row.id)
        if count > MOST_EVENTS:
            raise InputError(f"'{name}' has {count:,} events, and the studio opens up to {MOST_EVENTS:,}")
        stamp = _digest(row.id, row.created, row.scene, row.script, count, size)
        with self._reading:
            if self._latest is None or self._latest.stamp != stamp:
                scene = load_stored_scene(connection, row.id, row.scene)
                events, marks = sessions.found_events(connection, row.id), read_marks(connection, row.id)
                self._latest = Captured(stamp, scene, events, marks)
            return row, self._latest

    def open(self, name: str) -> dict[str, Any]:
        """web/src/studio/sessions/session.ts describes the answer, which the methods that correct give too."""
        with whole_session(name, self.db) as (connection, _):
            row, captured = self.find(connection, name)
            return self._described(row, captured, read_corrections(connection, row.id))

    def annotate(self, name: str, key: str, was: str, text: str) -> str:
        """Replace one of a session's texts, unless it is no longer as it `was`. Gives what it is now."""
        if key not in TEXTS or not isinstance(text, str) or "\0" in text or len(text) > LONGEST_TEXT:
            raise InputError(f"a person, a video and notes are texts of up to {LONGEST_TEXT:,} characters")
        with transaction(self.db, write=True) as connection:
            row = sessions.read_row(connection, sessions.find(connection, name), lock=True)
            if (theirs := getattr(row, key)) != was:
                return theirs
            sessions.update(connection, row.id, {key: text})
        return text

    def move_boundary(
        self, name: str, version: str, event: int, edge: Literal["start", "end"], time: float
    ) -> dict[str, Any]:
        def change(row: sa.Row, amended: Amended, old: Corrections) -> Corrections:
            moved = amended.with_boundary(event, _edge(edge), row.start + _within(time, 0, row.duration))
            return old._replace(of_events=tuple(moved))

        return self._correct(name, version, change)

    def set_grasp_type(self, name: str, version: str, event: int, grasp_type: str) -> dict[str, Any]:
        def change(_: sa.Row, amended: Amended, old: Corrections) -> Corrections:
            return old._replace(of_events=tuple(amended.with_grasp_type(event, grasp_type)))

        return self._correct(name, version, change)

    def trim(self, name: str, version: str, edge: Literal["start", "end"], time: float) -> dict[str, Any]:
        """As far as the other edge leaves room. At the recording's own start or end, that edge is not trimmed."""

        def change(row: sa.Row, _: Amended, old: Corrections) -> Corrections:
            start, end = _kept_span(row, old.trim)
            if _edge(edge) == "start":
                start = _within(time, 0, max(end - SHORTEST_TRIM, 0))
            else:
                end = _within(time, start + SHORTEST_TRIM, row.duration)
            first = round(row.start + start, 4) if start > JOINED else -math.inf
            last = round(row.start + end, 4) if end < row.duration - JOINED else math.inf
            return old._replace(trim=Trim(first, last))

        return self._correct(name, version, change)

    def restore(self, name: str, version: str, earlier: str | None) -> dict[str, Any]:
        """Go back to the corrections of an `earlier` version, or with None to none."""
        if (wanted := Corrections() if earlier is None else self._history.get(earlier)) is None:
            raise InputError("the studio no longer remembers that step")
        return self._correct(name, version, lambda *_: wanted)

    def _correct(
        self, name: str, version: str, change: Callable[[sa.Row, Amended, Corrections], Corrections]
    ) -> dict[str, Any]:
        with transaction(self.db, write=True) as connection:
            row, captured = self.find(connection, name, lock=True)
            if _digest(captured.stamp, old := read_corrections(connection, row.id)) != version:
                raise InputError(f"'{name}' has been changed elsewhere, so this was not done; look at it again")
            if (new := change(row, Amended(captured.events, old.of_events), old)) != old:
                save_corrections(connection, row, captured.scene, captured.events, new)
            return self._described(row, captured, read_corrections(connection, row.id))

    def _described(self, row: sa.Row, captured: Captured, corrections: Corrections) -> dict[str, Any]:
        version = _digest(captured.stamp, corrections)
        self._history = dict([*self._history.items(), (version, corrections)][-MOST_UNDONE:])
        amended = Amended(captured.events, corrections.of_events)
        events = amended.events
        kept = {event.id for event in trimmed(events, corrections.trim)}

        def findings(event: Event) -> dict[str, Any]:
            start, end = (round(time - row.start, 4) for time in (event.start, event.end))
            return {"start": start, "end": end, "graspType": event.grasp_type}

        return {
            "stamp": captured.stamp,
            "version": version,
            "duration": row.duration,
            "trim": dict(zip(("start", "end"), _kept_span(row, corrections.trim), strict=True)),
            "corrected": corrections != Corrections(),
            "unfit": list(map(str, amended.unfit)),
            "events": [
                {"id": it.id, "type": it.type, "hand": it.side, "piece": it.piece, "state": it.state}
                | {"kept": it.id in kept, "found": findings(amended.found[it.id]), **findings(it)}
                for it in events
            ],
            "marks": [
                {"kind": kind, "text": text, "start": start - row.start, "end": start - row.start + duration}
                for kind, start, duration, text in captured.marks
            ],
        }


def _kept_span(row: sa.Row, trim: Trim) -> list[float]:
    return [round(min(max(time - row.start, 0.0), row.duration), 4) for time in trim]


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def _edge(name: str) -> Literal["start", "end"]:
    if name not in ("start", "end"):
        raise InputError(f"an edge is the start or the end, not {name!r}")
    return "start" if name == "start" else "end"


def _within(time: float, least: float, most: float) -> float:
    return min(max(seconds(time), least), most)


def seconds(value: object) -> float:
    """A time from the page."""
    if not isinstance(value, int | float) or not abs(value) < 1e9:
        raise InputError(f"{value!r} is not a number of seconds")
    return float(value)
