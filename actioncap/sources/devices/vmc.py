"""The Virtual Motion Capture protocol: OSC over UDP, with a message for each bone and nothing to mark a frame."""

import math
import re
import socket
import time
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from pythonosc.osc_message import OscMessage, ParseError

from actioncap.recording.readings import Reading
from actioncap.sources.devices.avatar import PARENTS, parts_of, poses_from_unity
from actioncap.sources.devices.device import Device
from actioncap.sources.devices.network import endpoint, listen, receive

USUAL_PORT = 39539
# A message stands for this many poses: datagrams get lost, and senders may send some things less often than others.
HELD_FOR = 4
# A pose that nothing has been added to for this many seconds is as whole as it will get.
QUIET = 0.1
MOST_MESSAGES = 256  # in one pose

_Kind = Literal["root", "bone", "tracker", "time", "status"]
_Key = tuple[_Kind, str]
_Message = tuple[_Key, list[float]]
_KINDS: dict[bytes, _Kind] = {
    b"/VMC/Ext/Root/Pos": "root",
    b"/VMC/Ext/Bone/Pos": "bone",
    b"/VMC/Ext/Hmd/Pos": "tracker",
    b"/VMC/Ext/Con/Pos": "tracker",
    b"/VMC/Ext/Tra/Pos": "tracker",
    b"/VMC/Ext/T": "time",
    b"/VMC/Ext/OK": "status",
}
_BUNDLE, _BUNDLE_HEADER = b"#bundle\0", 16
# An address and the types of the arguments. python-osc would write to the root logger of any other type.
_HEADER = re.compile(rb"[^\0]+\0+,[ihfdsbTFN]*\0")


class Vmc(Device):
    """An avatar and its trackers, from any sender of the VMC protocol: vmc[:[HOST:]PORT], where it sends them."""

    def __init__(self, address: str = "") -> None:
        self._at = endpoint(address, USUAL_PORT)
        self._socket: socket.socket | None = None
        self._open: dict[_Key, list[float]] = {}  # the pose that is arriving
        self._held: dict[_Key, tuple[int, list[float]]] = {}  # each with the number of its pose
        self._opener: _Key | None = None  # what a whole pose begins with
        self._poses, self._root, self._heard = 0, np.eye(4), 0.0

    def connect(self) -> None:
        self._socket = listen(self._at)

    def read(self) -> Iterable[Reading]:
        assert self._socket
        if datagrams := receive(self._socket):
            self._heard = time.perf_counter()
        elif self._open and time.perf_counter() - self._heard > QUIET:
            return [self._finish()]
        return [reading for datagram in datagrams for reading in self.parse(datagram)]

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def parse(self, datagram: bytes) -> list[Reading]:
        """The poses that this datagram ends. One ends when all that the last had has come, or when the next begins."""
        messages, readings = list(self._messages(datagram)), []
        # The hips are Unity's first bone. Going by them finds the beat after joining in the middle of a pose.
        if ("bone", "Hips") in dict(messages) and any(kind == "bone" for kind, _ in self._open):
            readings.append(self._finish())
        for key, values in messages:
            if key in self._open or (self._open and key == self._opener) or len(self._open) == MOST_MESSAGES:
                readings.append(self._finish())
            self._open[key] = values
        if self._held and self._open.keys() >= self._held.keys():
            self._opener = next(iter(self._open))
            readings.append(self._finish())
        return readings

    def _finish(self) -> Reading:
        fresh, self._open, self._poses = self._open, {}, self._poses + 1
        self._held = {key: held for key, held in self._held.items() if self._poses - held[0] < HELD_FOR}
        self._held |= {key: (self._poses, values) for key, values in fresh.items()}
        rows = {key: values for key, (_, values) in self._held.items() if key[0] not in ("time", "status")}
        poses = dict(zip(rows, poses_from_unity(np.array([*rows.values()])), strict=True)) if rows else {}
        self._root = poses.get(("root", ""), self._root)
        _, status = self._held.get(("status", ""), (0, [1]))
        is_posed = all(status[:4:3])  # a model is loaded and, if the sender says so, tracked
        bones = {name: pose for (kind, name), pose in poses.items() if kind == "bone" and is_posed}
        bodies, keypoints = parts_of(self._root, bones)
        bodies |= {name: pose for (kind, name), pose in poses.items() if kind == "tracker"}
        return Reading(fresh["time", ""][0] if ("time", "") in fresh else None, bodies, keypoints)

    def _messages(self, datagram: bytes) -> Iterator[_Message]:
        """Bundles are opened here, since a damaged length can send python-osc round in circles."""
        packets = [datagram]
        while packets:
            packet = packets.pop()
            try:
                if packet.startswith(_BUNDLE):
                    packets += reversed(_contents(packet))
                elif message := _message(packet):
                    yield message
            except (ValueError, TypeError, ParseError):
                self.skipped += 1


def _contents(bundle: bytes) -> list[bytes]:
    contents: list[bytes] = []
    start = _BUNDLE_HEADER
    while start < len(bundle):
        end = start + 4 + int.from_bytes(bundle[start : start + 4])
        if end > len(bundle):
            return [*contents, b""]  # the rest is one damaged packet
        contents.append(bundle[start + 4 : end])
        start = end
    return contents


def _message(packet: bytes) -> _Message | None:
    """None for what is of no use here, such as a facial expression or a leg."""
    if not packet.startswith(b"/"):
        raise ValueError("not OSC")
    if not (kind := _KINDS.get(packet.partition(b"\0")[0])):
        return None
    if not _HEADER.match(packet) or len(packet) % 4:
        raise ValueError("damaged")
    arguments = OscMessage(packet).params
    if kind in ("time", "status"):
        first, *more = map(float, arguments[:4] if kind == "status" else arguments[:1])
        return (kind, ""), [first, *more]
    name, *row = arguments[:8]
    if not (isinstance(name, str) and len(row) == 7 and math.hypot(*row) < 1e4 and 0.9 < math.hypot(*row[3:]) < 1.1):
        raise ValueError("not a pose")
    return None if kind == "bone" and name not in PARENTS else ((kind, "" if kind == "root" else name), row)
