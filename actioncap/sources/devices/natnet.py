"""OptiTrack's NatNet. The `natnet` library decodes the packets, whose layout differs from version to version.

Its client is not used: that listens on every interface, prints to standard output and can only be polled.
"""

import math
import socket
import struct
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from natnet import DataFrame, MarkerSetDescription, RigidBodyDescription, ServerInfo, SkeletonDescription, Version
from natnet.packet_buffer import PacketBuffer

from actioncap.errors import InputError
from actioncap.geometry.transforms import Z_UP_FROM, make_pose, poses_from_rows
from actioncap.recording.readings import Reading
from actioncap.sources.devices.device import Device
from actioncap.sources.devices.network import Endpoint, Up, endpoint, listen, receive, resolved

COMMAND_PORT = 1510
CONNECT, SERVER_INFO, ASK_FOR_NAMES, NAMES, FRAME, KEEP_ALIVE = 0, 1, 4, 5, 7, 10
# Seconds: between signs of life to the server, and without one from it before it counts as gone.
HEARTBEAT, PATIENCE = 0.5, 2.0
_HEADER = struct.Struct("<HH")
# What follows the versions in the server's greeting: its data port, and whether and to which group it multicasts.
_STREAM = struct.Struct("<8xH?4s")
_SETTINGS = slice(_HEADER.size + 256, None)  # all of the greeting that follows the name
_DESCRIPTIONS: dict[int, Any] = {0: MarkerSetDescription, 1: RigidBodyDescription, 2: SkeletonDescription}


class NatNet(Device):
    """OptiTrack Motive's rigid bodies: natnet[:[HOST:]PORT], the server and its command port."""

    def __init__(self, address: str = "", *, up: Up = "y", by: Literal["name", "id"] = "name") -> None:
        self._address, self._turn = endpoint(address, COMMAND_PORT), make_pose(rotation=Z_UP_FROM[up])
        self._server, self._by_name = self._address, by == "name"
        self._sockets: list[socket.socket] = []
        self._version = Version()
        self._names: dict[int, str] = {}
        self._greeting, self._names_are_old = b"", False
        self._sent = self._heard = self._streamed = 0.0

    def connect(self) -> None:
        self._server = Endpoint(resolved(self._address.host), self._address.port)
        with socket.socket(type=socket.SOCK_DGRAM) as probe:  # sends nothing; it shows which interface leads there
            probe.connect(self._server)
            interface = probe.getsockname()[0]
        self._sockets = [listen(Endpoint(interface, 0))]
        if group := self.greet(self._ask(CONNECT, SERVER_INFO)):
            self._sockets.append(listen(group, interface))
        if self._by_name:  # before any frame, so that no body changes its name
            self.parse(self._ask(ASK_FOR_NAMES, NAMES))
        self._heard = self._streamed = time.perf_counter()

    def read(self) -> Iterable[Reading]:
        datagrams, now = receive(*self._sockets, sender=self._server.host), time.perf_counter()
        readings = [reading for datagram in datagrams if (reading := self.parse(datagram))]
        self._heard, self._streamed = now if datagrams else self._heard, now if readings else self._streamed
        if not datagrams and self._sent - self._heard > PATIENCE:
            raise TimeoutError("the NatNet server has stopped answering")
        if now - self._sent > HEARTBEAT:
            # A server that sends no frames is paused, or has been restarted and forgotten its clients.
            self._send(CONNECT if now - self._streamed > HEARTBEAT else KEEP_ALIVE)
            if self._names_are_old and self._by_name:
                self._send(ASK_FOR_NAMES)
        return readings

    def close(self) -> None:
        while self._sockets:
            self._sockets.pop().close()

    def greet(self, greeting: bytes) -> Endpoint | None:
        """Learn the server's version. Gives the group that it sends frames to, unless it sends them to each client."""
        buffer = _Buffer(greeting[_HEADER.size :])
        try:
            self._version = ServerInfo.read_from_buffer(buffer, self._version).nat_net_protocol_version
        except (ValueError, struct.error) as error:
            raise ConnectionError("the NatNet server's greeting is damaged") from error
        if self._version.major < 3:
            raise InputError(f"the server speaks NatNet {self._version}; 3.0 (Motive 2.0) or later is needed")
        self._greeting = greeting
        with suppress(struct.error):
            port, multicasts, group = buffer.read(_STREAM)
            return Endpoint(socket.inet_ntoa(group), port) if multicasts else None
        return None

    def parse(self, datagram: bytes) -> Reading | None:
        """None for all but a sound frame."""
        try:
            kind, size = _HEADER.unpack_from(datagram)
            buffer = _Buffer(datagram[_HEADER.size :])
            if size != len(buffer.data):
                raise ValueError("cut off")
            if kind == FRAME:
                return self._reading(DataFrame.read_from_buffer(buffer, self._version))
            if kind == NAMES:
                self._names, self._names_are_old = _names(buffer, self._version), False
            elif kind == SERVER_INFO:
                if self._sent - self._streamed > HEARTBEAT and datagram[_SETTINGS] != self._greeting[_SETTINGS]:
                    raise ConnectionError("the NatNet server's settings have changed")
                self._names_are_old = True
        except (ValueError, struct.error):
            self.skipped += 1
        return None

    def _reading(self, frame: DataFrame) -> Reading:
        bodies = {}
        for body in sorted(frame.rigid_bodies, key=lambda body: body.id_num):
            self._names_are_old |= frame.suffix.tracked_models_changed or body.id_num not in self._names
            if not body.tracking_valid:  # it is sent all the same, where it was last seen
                continue
            if not (math.hypot(*body.pos) < 1e4 and 0.9 < math.hypot(*body.rot) < 1.1):
                raise ValueError("not a pose")
            pose = self._turn @ poses_from_rows(np.array([*body.pos, *body.rot])) @ self._turn.T
            bodies[self._names.get(body.id_num) or str(body.id_num)] = pose
        return Reading(frame.suffix.timestamp, bodies)

    def _ask(self, question: int, answer: int) -> bytes:
        self._send(question)
        while time.perf_counter() - self._sent < PATIENCE:
            for datagram in receive(self._sockets[0], sender=self._server.host):
                if int.from_bytes(datagram[:2], "little") == answer:
                    return datagram
        raise TimeoutError("no NatNet server answers there")

    def _send(self, kind: int) -> None:
        text = b"Ping\0" if kind == CONNECT else b""
        self._sockets[0].sendto(_HEADER.pack(kind, len(text)) + text, self._server)
        self._sent = time.perf_counter()


def _names(buffer: PacketBuffer, version: Version) -> dict[int, str]:
    """Of the rigid bodies, by id. What is described after them is not read, so that it can't get in the way."""
    names = {}
    for _ in range(buffer.read_uint32()):
        kind = buffer.read_uint32()
        end = buffer.read_uint32() + buffer.pointer if version >= Version(4, 1) else None
        if kind == 1 or (end is None and kind in _DESCRIPTIONS):
            description = _DESCRIPTIONS[kind].read_from_buffer(buffer, version)
            if kind == 1:
                names[description.id_num] = description.name
        elif end is None:
            break
        buffer.pointer = end or buffer.pointer
    return names


class _Buffer(PacketBuffer):
    """Never believes a count that goes beyond the packet, and reads 64 bits as 64 bits on Windows too."""

    def read_string(self, max_length: int | None = None, static_length: bool = False) -> str:
        if self.pointer >= len(self.data):
            raise ValueError("cut off")
        return super().read_string(max_length, static_length)

    def read_float32_array(self, count: int) -> tuple[float, ...]:
        return self.read(f"<{count}f")

    def read_uint64(self) -> int:
        return self.read("<Q")[0]
