"""A simulated OptiTrack server, which streams by unicast with Y up. Packets are little-endian, with no padding."""

import struct
from contextlib import suppress
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.simulation.devices.simulator import Simulator
from actioncap.sources.devices.network import Endpoint, endpoint, listen

CONNECT, SERVER_INFO, REQUEST_MODELS, MODELS, FRAME, KEEP_ALIVE = 0, 1, 4, 5, 7, 10
BODIES = ("r_wrist", "l_wrist", "head", "r_elbow", "l_elbow", "r_shoulder", "l_shoulder")
# A client that has said nothing for this many seconds gets no more frames.
FORGOTTEN_AFTER = 5.0
TICKS = 10_000_000  # a second


class SimulatedNatNet(Simulator):
    """Rigid bodies that are named after the wrists, head, elbows and shoulders, and after tracked objects."""

    def __init__(self, address: str = "", *, rate: float = 120, version: Literal["3.1", "4.0", "4.1"] = "4.1") -> None:
        super().__init__(rate)
        self._at, self._version = endpoint(address, 0), tuple(map(int, version.split(".")))
        self._clients: dict[tuple[str, int], float] = {}
        self._last = {name: np.eye(4) for name in BODIES}  # a body's id is its place here, from 1
        self._count = 0

    @property
    def connect(self) -> str:
        return f"natnet:{self._at}"

    def greeting(self) -> bytes:
        versions = bytes([3, 1, 0, 0, *self._version, 0, 0])
        return _packet(SERVER_INFO, struct.pack("<256s8sQH?4x", b"Motive", versions, TICKS, self._at.port, False))

    def models(self) -> bytes:
        markers = b"all\0" + struct.pack("<i", 1) + b"Marker1\0"
        described = [struct.pack("<i", 0) + self._sized(markers)]
        for number, name in enumerate(self._last, 1):
            body = name.encode() + b"\0" + struct.pack("<ii3fi3fi", number, -1, 0, 0, 0, 1, 0.01, 0.02, 0.03, 0)
            described.append(struct.pack("<i", 1) + self._sized(body + b"Marker1\0" * (self._version >= (4, 0))))
        return _packet(MODELS, struct.pack("<i", len(described)) + b"".join(described))

    def frame(self, time: float) -> bytes:
        moment, self._count = self.performance.at(time), self._count + 1
        tracked = {**moment.bodies, **moment.objects}
        changed = bool(tracked.keys() - self._last.keys())
        self._last |= tracked
        bodies = []
        for number, (name, pose) in enumerate(self._last.items(), 1):
            (x, y, z), (i, j, k, w) = pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat()
            bodies.append(struct.pack("<i8fh", number, x, z, -y, i, k, -j, w, 0.0003, name in tracked))
        marker_sets, newer = [b"all\0" + struct.pack("<i3f", 1, 0.1, 0.2, 0.3)], self._version >= (4, 1)
        # After the bodies come skeletons, assets from 4.1 on, labelled markers, force plates and devices.
        sections = [marker_sets, [], bodies, *[[]] * (5 if newer else 4)]
        content = b"".join(struct.pack("<i", len(items)) + self._sized(b"".join(items)) for items in sections)
        times = struct.pack("<IId3Q", 0, 0, time, *[int(time * TICKS)] * 3) + bytes(8 * newer)
        return _packet(FRAME, struct.pack("<i", self._count) + content + times + struct.pack("<hi", 2 * changed, 0))

    def _sized(self, content: bytes) -> bytes:
        return struct.pack("<i", len(content)) * (self._version >= (4, 1)) + content

    def _open(self) -> None:
        self._socket = listen(self._at)
        self._at, self._clients = Endpoint(*self._socket.getsockname()), {}

    def _close(self) -> None:
        self._socket.close()

    def _step(self, time: float) -> None:
        frame = self.frame(time)
        with suppress(OSError):  # until nothing more has been asked
            while True:
                request, client = self._socket.recvfrom(2**16)
                kind = int.from_bytes(request[:2], "little")
                if kind == CONNECT or (kind == KEEP_ALIVE and client in self._clients):
                    self._clients[client] = time
                if kind in (CONNECT, REQUEST_MODELS):
                    self._socket.sendto(self.greeting() if kind == CONNECT else self.models(), client)
        self._clients = {client: heard for client, heard in self._clients.items() if time - heard < FORGOTTEN_AFTER}
        self._send(frame)

    def _send(self, data: bytes) -> None:
        for client in self._clients:
            with suppress(OSError):
                self._socket.sendto(data, client)


def _packet(kind: int, content: bytes) -> bytes:
    return struct.pack("<HH", kind, len(content)) + content
