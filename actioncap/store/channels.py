"""A recording's frames as channels of sample blocks.

A block is zlib-compressed little-endian float64, a row for each frame in which the channel was tracked: the time, then
the columns that the channel's layout names.
"""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import sqlalchemy as sa

from actioncap.body.hand import ANGLE_NAMES, Hand, Side
from actioncap.geometry.transforms import poses_from_rows, rows_from_poses
from actioncap.recording.frames import Frame, HandSeries, HandState, Recording
from actioncap.recording.table import POINT_AXES, POSE_AXES
from actioncap.store.tables import blocks, channels

BLOCK_FRAMES = 128
# A live take's blocks are short, so they are read in runs of this many.
RUN = 64
_POSED = ("hand", "object", "head")
_Key = tuple[str, str]  # a channel's kind and name
Span = tuple[float, float]  # from and until, in seconds
_ALWAYS = (-np.inf, np.inf)


class ChannelPacker:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._channels: dict[_Key, dict[str, Any]] = {}

    def pack(self, frames: Iterable[Frame]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """Rows of `channels`, for those that are new or have changed, and rows of `blocks`."""
        tracks: dict[_Key, list[tuple[float, Any]]] = defaultdict(list)
        for frame in frames:
            # The raw channel has a row for every frame, so it is also the session's clock.
            tracks["raw", "raw"].append((frame.time, () if frame.raw is None else frame.raw))
            for kind, tracked in (("hand", frame.hands), ("object", frame.objects), ("point", frame.points)):
                for name, value in tracked.items():
                    tracks[kind, name].append((frame.time, value))
            if frame.head is not None:
                tracks["head", "head"].append((frame.time, frame.head))
        changed, packed = [], []
        for key, track in tracks.items():
            if not len(rows := _rows(key[0], *zip(*track, strict=True))):
                continue
            known = self._channels.get(key)
            number = known["id"] if known else len(self._channels) + 1
            self._channels[key] = {"id": number, "kind": key[0], "name": key[1], "layout": self._layout(*key)}
            if self._channels[key] != known:
                changed.append(self._channels[key])
            samples = zlib.compress(rows.astype("<f8").tobytes(), 1)
            packed.append({"channel_id": number, "start": float(rows[0, 0]), "count": len(rows), "samples": samples})
        return changed, packed

    def _layout(self, kind: str, name: Any) -> dict[str, Any]:
        if kind == "hand":
            hand = self._recording.hands[name]
            sizes = {"bases": hand.bases.tolist(), "bones": hand.bones.tolist()}
            untracked = self._recording.untracked_digits.get(name, ())
            return {"columns": [*POSE_AXES, *ANGLE_NAMES], **sizes, "untracked": untracked}
        return {"columns": {"point": POINT_AXES, "raw": self._recording.raw_columns}.get(kind, POSE_AXES)}


def _rows(kind: str, times: Sequence[float], values: Sequence[Any]) -> np.ndarray:
    """A pose that has no rotation, as some trackers give for what they have lost, counts as not tracked."""
    if kind not in _POSED:
        return np.column_stack([times, values])
    poses, *angles = map(np.array, zip(*values, strict=True)) if kind == "hand" else [np.array(values)]
    if not (sound := np.linalg.det(np.nan_to_num(poses[:, :3, :3])) > 0).any():
        return np.empty(0)
    return np.column_stack([np.array(times)[sound], rows_from_poses(poses[sound]), *(each[sound] for each in angles)])


def read_recording(connection: sa.Connection, session_id: int) -> Recording:
    """The stored frames, which must be read while the connection is open."""
    stored = connection.execute(channels.select().where(channels.c.session_id == session_id).order_by("id")).all()
    hands = {
        c.name: Hand(c.name, np.array(c.layout["bases"]), np.array(c.layout["bones"]))
        for c in stored
        if c.kind == "hand"
    }
    raw_columns = tuple(column for c in stored if c.kind == "raw" for column in c.layout["columns"])
    samples = heapq.merge(*(_samples(connection, channel) for channel in stored), key=lambda sample: sample[0])
    frames = (_frame(time, list(found)) for time, found in groupby(samples, lambda sample: sample[0]))
    untracked = {c.name: tuple(c.layout.get("untracked", ())) for c in stored if c.kind == "hand"}
    return Recording(hands, frozenset(c.name for c in stored if c.kind == "object"), frames, raw_columns, untracked)


def read_hands(connection: sa.Connection, session_id: int, span: Span = _ALWAYS) -> dict[Side, HandSeries]:
    """Those that were tracked in a span of time. A session that came from an event file has none."""
    return {
        c.name: HandSeries(rows[:, 0], poses_from_rows(rows[:, 1:8]), rows[:, 8:], tuple(c.layout.get("untracked", ())))
        for c, rows in _series(connection, session_id, "hand", span)
    }


def read_objects(connection: sa.Connection, session_id: int, span: Span) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The times (n,) and poses (n, 4, 4) of each object that was tracked in a span of time."""
    found = _series(connection, session_id, "object", span)
    return {channel.name: (rows[:, 0], poses_from_rows(rows[:, 1:8])) for channel, rows in found}


def read_points(connection: sa.Connection, session_id: int, span: Span) -> dict[str, np.ndarray]:
    """Rows of a time and a place, for each point of the body that was tracked in a span of time."""
    return {channel.name: rows for channel, rows in _series(connection, session_id, "point", span)}


def _series(connection: sa.Connection, session_id: int, kind: str, span: Span) -> Iterator[tuple[sa.Row, np.ndarray]]:
    query = channels.select().where(channels.c.session_id == session_id, channels.c.kind == kind).order_by("id")
    for channel in connection.execute(query).all():
        runs = [rows[(span[0] <= rows[:, 0]) & (rows[:, 0] <= span[1])] for rows in _blocks(connection, channel, span)]
        if any(map(len, runs)):
            yield channel, np.vstack(runs)


def _blocks(connection: sa.Connection, channel: sa.Row, span: Span = _ALWAYS) -> Iterator[np.ndarray]:
    """Those that may have samples in the span."""
    own = (blocks.c.session_id == channel.session_id) & (blocks.c.channel_id == channel.id)
    first = connection.scalar(sa.select(sa.func.max(blocks.c.start)).where(own, blocks.c.start <= span[0]))
    own &= blocks.c.start.between(span[0] if first is None else first, span[1])
    query = sa.select(blocks.c.count, blocks.c.samples).where(own).order_by(blocks.c.start)
    for run in connection.execute(query.execution_options(yield_per=RUN)).partitions():
        counts, samples = zip(*run, strict=True)
        yield np.frombuffer(bytearray().join(map(zlib.decompress, samples)), "<f8").reshape(sum(counts), -1)


def _samples(connection: sa.Connection, channel: sa.Row) -> Iterator[tuple[float, _Key, Any]]:
    for rows in _blocks(connection, channel):
        values: Any = poses_from_rows(rows[:, 1:8]) if channel.kind in _POSED else rows[:, 1:]
        if channel.kind == "hand":
            values = map(HandState, values, rows[:, 8:])
        for time, value in zip(rows[:, 0].tolist(), values, strict=True):
            yield time, (channel.kind, channel.name), value


def _frame(time: float, samples: list[tuple[float, _Key, Any]]) -> Frame:
    found: dict[str, dict[Any, Any]] = defaultdict(dict)
    for _, (kind, name), value in samples:
        found[kind][name] = value
    return Frame(
        time, found["hand"], found["object"], found["point"], found["raw"].get("raw"), found["head"].get("head")
    )
