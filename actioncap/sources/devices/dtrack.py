"""A.R.T. DTrack's output: a UDP datagram of text for each frame, in millimetres and degrees."""

import re
import socket
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from actioncap.body.hand import DIGIT_JOINTS, JOINT_NAMES, Side
from actioncap.geometry.transforms import Z_UP_FROM, apply, make_pose
from actioncap.recording.readings import Reading
from actioncap.sources.devices.device import Device
from actioncap.sources.devices.network import Up, endpoint, listen, receive

USUAL_PORT = 5000
MILLIMETRE = 0.001
# How far from orthonormal the printed digits may leave a matrix.
ROUNDING = 0.05
_SIDES: dict[float, Side] = {0: "left", 1: "right"}
_LINE = re.compile(r"(\w+)((?:\s+[-+.\w]+)*)\s*((?:\[[^\[\]]*\]\s*)*)", re.ASCII)
_Blocks = Iterator[list[float]]


class DTrack(Device):
    """A.R.T. DTrack's bodies, Flysticks and finger tracking: dtrack[:[HOST:]PORT], where it sends them."""

    def __init__(self, address: str = "", *, up: Up = "z") -> None:
        self._at, self._turn = endpoint(address, USUAL_PORT), Z_UP_FROM[up]
        self._socket: socket.socket | None = None

    def connect(self) -> None:
        self._socket = listen(self._at)

    def read(self) -> Iterable[Reading]:
        assert self._socket
        return [reading for datagram in receive(self._socket) if (reading := self.parse(datagram))]

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def parse(self, datagram: bytes) -> Reading | None:
        """None if no line of it belongs to a frame."""
        found: dict[str, Any] = {}
        damaged = 0
        for line in filter(None, (line.strip(b"\0 \t") for line in datagram.splitlines())):
            try:
                found |= self._line(line.decode("ascii"))
            except (ValueError, LookupError, StopIteration):
                damaged += 1
        self.skipped += damaged if found else 1
        if not found:
            return None
        time = found.get("ts2", found.get("ts"))
        return Reading(time, found.get("6d", {}) | found.get("6df", {}) | found.get("6df2", {}), found.get("gl", {}))

    def _line(self, line: str) -> dict[str, object]:
        if not (match := _LINE.fullmatch(line)):
            raise ValueError("not a line of DTrack's")
        kind = match[1]
        if kind not in ("fr", "ts", "ts2", "6d", "6df", "6df2", "gl"):
            return {}
        head, blocks = _numbers(match[2]), map(_numbers, match[3].replace("[", "").split("]")[:-1])
        if kind in ("fr", "ts", "ts2"):
            return {kind: None if head[0] < 0 else head[0] + (head[1] / 1e6 if kind == "ts2" else 0)}
        count = range(int(head[1 if kind == "6df2" else 0]))  # Flysticks give the number that are calibrated first
        items = [self._hand(blocks) if kind == "gl" else self._body(kind, blocks) for _ in count]
        if next(blocks, None) is not None:
            raise ValueError("more blocks than the line announces")
        return {kind: dict(item for item in items if item)}

    def _body(self, kind: str, blocks: _Blocks) -> tuple[str, np.ndarray] | None:
        (number, quality, *_), place, matrix = next(blocks), next(blocks), next(blocks)
        if kind == "6df2":
            next(blocks)  # its buttons
        if quality < 0:
            return None
        places, rotations = _poses([place], [matrix])
        name = f"{'' if kind == '6d' else 'flystick'}{number:.0f}"
        return name, make_pose(self._turn @ places[0], self._turn @ rotations[0] @ self._turn.T)

    def _hand(self, blocks: _Blocks) -> tuple[Side, np.ndarray] | None:
        _, quality, side, count, *_ = next(blocks)
        if count not in range(1, len(DIGIT_JOINTS) + 1):
            raise ValueError("not a number of fingers")
        back = next(blocks), next(blocks)
        tips, matrices, shapes = zip(
            *[(next(blocks), next(blocks), next(blocks)) for _ in range(int(count))], strict=True
        )
        if quality < 0:
            return None
        places, rotations = _poses([back[0], *tips], [back[1], *matrices])
        joints = _finger_joints(places[1:], rotations[1:], _columns(shapes, 6))
        keypoints = np.full((len(JOINT_NAMES), 3), np.nan)  # DTrack knows no wrist
        keypoints[DIGIT_JOINTS[: len(joints)]] = apply(make_pose(places[0], rotations[0]), joints) @ self._turn.T
        return _SIDES[side], keypoints


def _finger_joints(centres: np.ndarray, rotations: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Joints (n, 4, 3) from knuckle to the skin of the tip, walking back from the poses of the fingertips' spheres."""
    radii, lengths = shapes[:, :1] * MILLIMETRE, shapes[:, 1::2, None] * MILLIMETRE
    pitches = np.radians(np.cumsum(np.column_stack([np.zeros(len(shapes)), shapes[:, 2::2]]), axis=1))[..., None]
    along, nail = rotations[:, None, :, 0], rotations[:, None, :, 2]
    joints = centres[:, None] - np.cumsum(lengths * (np.cos(pitches) * along - np.sin(pitches) * nail), axis=1)
    return np.hstack([joints[:, ::-1], (centres + radii * along[:, 0])[:, None]])


def _poses(places: Iterable[list[float]], matrices: Iterable[list[float]]) -> tuple[np.ndarray, np.ndarray]:
    """Positions (n, 3) in metres, and rotations (n, 3, 3). A matrix comes column by column."""
    columns = _columns(matrices, 9).reshape(-1, 3, 3)
    if np.abs(columns @ columns.mT - np.eye(3)).max() > ROUNDING or np.linalg.det(columns).min() < 0:
        raise ValueError("not a rotation")
    return _columns(places, 3) * MILLIMETRE, columns.mT


def _columns(blocks: Iterable[list[float]], count: int) -> np.ndarray:
    """Later versions add numbers to a block."""
    rows = [block[:count] for block in blocks]
    return np.array(rows).reshape(len(rows), count)


def _numbers(text: str) -> list[float]:
    numbers = [float(word) for word in text.split()]
    if not sum(map(abs, numbers)) < 1e12:
        raise ValueError("not a measurement")
    return numbers
