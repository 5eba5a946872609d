"""Simulated Polhemus trackers. The source is at the scene's origin, with the scene's axes."""

import re
import struct
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.errors import InputError
from actioncap.simulation.devices.serial_simulator import SerialSimulator

# What each station's sensor is on, from station 1.
WORN = ("r_wrist", "l_wrist", "head", "r_elbow", "l_elbow", "r_shoulder", "l_shoulder")
UNITS_IN_A_METRE = {"inch": 100 / 2.54, "centimetre": 100.0}


class _SimulatedPolhemus(SerialSimulator):
    kind: ClassVar[str]
    most_stations: ClassVar[int]
    items: ClassVar[Mapping[int, str]]  # what can be asked for in a record, by its number

    def __init__(self, address: str, stations: int, rate: float) -> None:
        super().__init__(address, rate)
        if not 1 <= stations <= self.most_stations:
            raise InputError(f"stations must be from 1 to {self.most_stations}")
        self._stations = range(1, stations + 1)

    @property
    def connect(self) -> str:
        # A person may be behind the source, but is never under the floor that it stands on.
        return f"{self.kind}:{self._wire.address},hemisphere=+z"

    @abstractmethod
    def _header(self, station: int, size: int) -> bytes: ...

    def _switch_on(self) -> None:
        self._streaming = self._binary = False
        self._unit, self._epoch = "inch", self.performance.now()
        self._lists = {station: [2, 4, 1] for station in self._stations}
        self._zeniths = {station: [1, 0, 0] for station in self._stations}

    def _configure(self, command: bytes) -> None:
        """O chooses the items of a station's records, and H its hemisphere."""
        if parts := re.fullmatch(rb"([OH])(\*|\d+)((?:,-?\d+)+)\r", command):
            numbers = [int(number) for number in parts[3].split(b",")[1:]]
            for station in self._stations if parts[2] == b"*" else [int(parts[2])]:
                if parts[1] == b"O":
                    self._lists[station] = [number for number in numbers if number in self.items]
                elif len(numbers) == 3:
                    self._zeniths[station] = numbers

    def _record(self, time: float) -> bytes:
        bodies, records = self.performance.at(time).bodies, b""
        for station, part in zip(self._stations, WORN, strict=False):
            if part in bodies:
                body = b"".join(self._item(self.items[n], station, bodies[part], time) for n in self._lists[station])
                records += self._header(station, len(body)) + body
        return records

    def _item(self, name: str, station: int, pose: np.ndarray, time: float) -> bytes:
        match name:
            case "position":
                inside = pose[:3, 3] @ self._zeniths[station] >= 0
                return self._numbers(pose[:3, 3] * UNITS_IN_A_METRE[self._unit] * (1 if inside else -1), "f")
            case "quaternion":
                return self._numbers(np.roll(Rotation.from_matrix(pose[:3, :3]).as_quat(), 1), "f")
            case "euler":
                return self._numbers(Rotation.from_matrix(pose[:3, :3]).as_euler("ZYX", degrees=True), "f")
            case "milliseconds":
                return self._numbers([round(1000 * max(time - self._epoch, 0)) % 2**32], "I")
        return b" " if name == "space" else b"\r\n"

    def _numbers(self, values: Iterable[float], code: str) -> bytes:
        return b"".join(struct.pack(f"<{code}", value) if self._binary else b"%8.3f " % value for value in values)


class SimulatedFastrak(_SimulatedPolhemus):
    """A Polhemus Fastrak, with stations on the right wrist, left wrist, head and right elbow."""

    kind, most_stations = "fastrak", 4
    items: ClassVar = {0: "space", 1: "line end", 2: "position", 4: "euler", 11: "quaternion"}
    command = re.compile(rb"[OH][^\r]*\r|[^OH]")

    def __init__(self, address: str = "", *, stations: int = 2, rate: float = 60.0) -> None:
        super().__init__(address, stations, rate)

    def _obey(self, command: bytes, time: float) -> bytes:
        if command in (b"C", b"c"):
            self._streaming = command == b"C"
        elif command in (b"f", b"F"):
            self._binary = command == b"f"
        elif command in (b"U", b"u"):
            self._unit = "inch" if command == b"U" else "centimetre"
        elif command == b"S":
            return b"21S Simulated".ljust(53) + b"\r\n"
        self._configure(command)
        return self._record(time) if command == b"P" else b""

    def _header(self, station: int, size: int) -> bytes:
        return b"0%d " % station


class SimulatedLiberty(_SimulatedPolhemus):
    """A Polhemus Liberty, with stations on the wrists, head, elbows and shoulders, each right before left."""

    kind, most_stations = "liberty", len(WORN)
    items: ClassVar = {0: "space", 1: "line end", 2: "position", 4: "euler", 7: "quaternion", 8: "milliseconds"}
    command = re.compile(rb"P|[^\r]*\r")

    def __init__(self, address: str = "", *, stations: int = 2, rate: float = 120.0) -> None:
        super().__init__(address, stations, rate)

    def _obey(self, command: bytes, time: float) -> bytes:
        if command in (b"C\r", b"P"):
            self._streaming = command == b"C\r"
        elif command in (b"F0\r", b"F1\r"):
            self._binary = command == b"F1\r"
        elif command in (b"U0\r", b"U1\r"):
            self._unit = "inch" if command == b"U0\r" else "centimetre"
        elif command == b"Q0\r":
            self._epoch = time
        elif command == b"\x16\r":
            return b"00v  Simulated Liberty\r\n"
        self._configure(command)
        return self._record(time) if command == b"P" else b""

    def _header(self, station: int, size: int) -> bytes:
        if not self._binary:
            return b"%02d  " % station
        return struct.pack("<2sBcBBH", b"LY", station, b"C" if self._streaming else b"P", 0, 0, size)
