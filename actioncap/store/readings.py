"""What the devices reported, exactly and in the order that it came.

A block holds some readings of one device as zlib-compressed little-endian float64, one after another. Each has its
number in the take, the index of its layout in the block's list, its time and the device's own (NaN if it has none),
then the 4x4 matrix of each body, the 21x3 keypoints of each hand and the values of each glove that the layout names.
"""

import heapq
import json
import logging
import math
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from actioncap.body.hand import Side
from actioncap.recording.readings import Bends, Glove, Mark, Reading, Received
from actioncap.store.tables import marks, readings

log = logging.getLogger(__name__)
_HEADER, _POSE, _HAND = 4, 16, 63


class _Layout(NamedTuple):
    bodies: tuple[str, ...]
    keypoints: tuple[Side, ...]
    gloves: tuple[tuple[Side, Glove], ...]

    @property
    def width(self) -> int:
        sensors = sum(len(glove.sensors) for _, glove in self.gloves)
        return _HEADER + _POSE * len(self.bodies) + _HAND * len(self.keypoints) + sensors


class ReadingPacker:
    def __init__(self) -> None:
        self.first, self.last = math.inf, -math.inf
        self._number = 0
        self._counts: dict[str, int] = defaultdict(int)
        self._placing: set[str] = set()
        self._malformed: set[str] = set()

    @property
    def instants(self) -> int:
        """About as many frames as the readings will make: one for each from a device that tracks places, if any."""
        return max((self._counts[device] for device in self._placing or self._counts), default=0)

    def pack(self, arrivals: Iterable[Received]) -> list[dict[str, Any]]:
        """Rows of `readings`."""
        layouts: dict[str, dict[_Layout, int]] = defaultdict(dict)
        packed: dict[str, list[np.ndarray]] = defaultdict(list)
        for device, time, reading in arrivals:
            try:
                packed[device].append(_flattened(self._number, time, reading, layouts[device]))
            except (TypeError, ValueError, AttributeError) as error:
                if device not in self._malformed:
                    self._malformed.add(device)
                    log.warning("%s gives readings that can't be stored: %s", device, error)
                continue
            self._number, self.first, self.last = self._number + 1, min(self.first, time), max(self.last, time)
            self._counts[device] += 1
            if reading.bodies or reading.keypoints:
                self._placing.add(device)
        return [_block(device, found, layouts[device]) for device, found in packed.items() if found]


def _flattened(number: int, time: float, reading: Reading, layouts: dict[_Layout, int]) -> np.ndarray:
    gloves = tuple((side, bends.glove) for side, bends in reading.gloves.items())
    layout = _Layout(tuple(reading.bodies), tuple(reading.keypoints), gloves)
    header = number, layouts.setdefault(layout, len(layouts)), time, math.nan if reading.time is None else reading.time
    parts: list[Any] = [header, *reading.bodies.values(), *reading.keypoints.values()]
    values = np.concatenate(parts + [bends.values for bends in reading.gloves.values()], axis=None, dtype="<f8")
    if len(values) != layout.width:
        raise ValueError("a pose must be 4x4, keypoints 21x3, and a glove must have a value for each sensor")
    return values


def _block(device: str, packed: list[np.ndarray], layouts: Iterable[_Layout]) -> dict[str, Any]:
    described = [
        {**layout._asdict(), "gloves": {side: glove._asdict() for side, glove in layout.gloves}} for layout in layouts
    ]
    return {
        "device": device,
        "first": int(packed[0][0]),
        "count": len(packed),
        "layouts": json.dumps(described, default=float),
        "samples": zlib.compress(np.concatenate(packed).tobytes(), 1),
    }


def mark_row(number: int, mark: Mark) -> dict[str, Any]:
    text = mark.text.encode(errors="replace").decode().replace("\0", "")  # what every database can hold
    return {"id": number, "kind": mark.kind, "start": float(mark.start), "duration": float(mark.duration), "text": text}


def read_marks(connection: sa.Connection, session_id: int) -> list[Mark]:
    """In order of time."""
    query = sa.select(*marks.c["kind", "start", "duration", "text"]).where(marks.c.session_id == session_id)
    return [Mark(*row) for row in connection.execute(query.order_by(marks.c.start, marks.c.id))]


def count_readings(connection: sa.Connection, session_id: int) -> dict[str, int]:
    """Of each device, in the order that they were first heard."""
    query = sa.select(readings.c.device, sa.func.sum(readings.c.count)).where(readings.c.session_id == session_id)
    rows = connection.execute(query.group_by(readings.c.device).order_by(sa.func.min(readings.c.first)))
    return {device: int(count) for device, count in rows}


def read_readings(connection: sa.Connection, session_id: int) -> Iterator[Received]:
    """To be read while the connection is open."""
    streams = [_stream(connection, session_id, device) for device in count_readings(connection, session_id)]
    return (received for _, received in heapq.merge(*streams))


def _stream(connection: sa.Connection, session_id: int, device: str) -> Iterator[tuple[float, Received]]:
    own = (readings.c.session_id == session_id) & (readings.c.device == device)
    query = sa.select(*readings.c["layouts", "samples"]).where(own).order_by(readings.c.first)
    for described, samples in connection.execute(query.execution_options(yield_per=100)):
        layouts = [_layout(**layout) for layout in json.loads(described)]
        values = np.frombuffer(zlib.decompress(samples), "<f8").copy()
        while len(values):
            number, index, time, sent = values[:_HEADER].tolist()
            layout = layouts[int(index)]
            yield number, Received(device, time, _reading(sent, layout, values[_HEADER:]))
            values = values[layout.width :]


def _layout(bodies: list[str], keypoints: list[Side], gloves: dict[Side, dict[str, Any]]) -> _Layout:
    kinds = (Glove(it["model"], tuple(it["sensors"]), tuple(it["low"]), tuple(it["high"])) for it in gloves.values())
    return _Layout(tuple(bodies), tuple(keypoints), tuple(zip(gloves, kinds, strict=True)))


def _reading(sent: float, layout: _Layout, values: np.ndarray) -> Reading:
    def take(count: int) -> np.ndarray:
        nonlocal values
        taken, values = values[:count], values[count:]
        return taken

    return Reading(
        None if math.isnan(sent) else sent,
        {name: take(_POSE).reshape(4, 4) for name in layout.bodies},
        {side: take(_HAND).reshape(-1, 3) for side in layout.keypoints},
        {side: Bends(glove, take(len(glove.sensors))) for side, glove in layout.gloves},
    )
