"""Polhemus's magnetic trackers: Fastrak, and Liberty with its kin Patriot and Latus."""

import math
import re
import struct
from typing import Literal

import numpy as np

from actioncap.geometry.transforms import poses_from_rows
from actioncap.recording.readings import Reading
from actioncap.sources.devices.records import Parser
from actioncap.sources.devices.serial_device import SerialDevice

Hemisphere = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
INCH = 0.0254
# Beyond these a record is taken for garbage: metres from the source, and the error in a quaternion's length.
FURTHEST, NORM_TOLERANCE = 10.0, 0.01
# A flip lands opposite the last place, on the hemisphere's rim, to within this share of the distance from the source.
FLIP_TOLERANCE = 0.35


def _zenith(hemisphere: Hemisphere) -> np.ndarray:
    return np.array([int(f"{hemisphere[0]}1") * (axis == hemisphere[1]) for axis in "xyz"])


class PolhemusParser(Parser):
    """Gathers a record from each station into one reading, whose bodies are named by the stations' numbers.

    The field is the same at opposite places, so a tracker reports whichever lies in its hemisphere. A sensor must
    start in there. After that it is followed across the rim.
    """

    def __init__(self, hemisphere: Hemisphere = "+x") -> None:
        super().__init__()
        self._hemisphere, self._zenith = hemisphere, _zenith(hemisphere)
        self._reported: dict[int, tuple[np.ndarray, int]] = {}  # each station's last place, and the sign that mends it
        self._cycle: dict[int, list[float]] = {}
        self._time: float | None = None
        self._last_station = 0  # of a cycle, once one has been seen

    def start_over(self) -> None:
        super().start_over()
        self._reported, self._cycle, self._last_station = {}, {}, 0

    def _station(self, station: int, error: bytes, floats: bytes, time: float | None) -> list[Reading] | None:
        *inches, w, x, y, z = struct.unpack("<7f", floats)
        if not (math.hypot(*inches) * INCH < FURTHEST and abs(math.hypot(w, x, y, z) - 1) < NORM_TOLERANCE):
            return None
        if error.isalpha():
            self._warn_once(f"Polhemus station {station} reports the error '{error.decode()}'")
        readings = self._end_cycle() if station <= max(self._cycle, default=0) else []
        self._cycle[station], self._time = [*self._mended(station, np.array(inches) * INCH), x, y, z, w], time
        return readings + (self._end_cycle() if station == self._last_station else [])

    def _end_cycle(self) -> list[Reading]:
        cycle, self._cycle = self._cycle, {}
        joined_midway = not self._last_station and 1 not in cycle
        self._last_station = max(self._last_station, *cycle)
        poses = poses_from_rows(np.array(list(cycle.values())))
        return [] if joined_midway else [Reading(self._time, dict(zip(map(str, cycle), poses, strict=True)))]

    def _mended(self, station: int, place: np.ndarray) -> np.ndarray:
        before, sign = self._reported.get(station, (place, 1))
        near = FLIP_TOLERANCE * math.hypot(*place)
        if math.hypot(*(place + before)) < near and abs(place @ self._zenith) < near:
            sign = -sign
            self._warn_once(
                f"Polhemus station {station} has crossed the rim of the {self._hemisphere} hemisphere. Its places are "
                "mended, which is right only if it began inside; the option `hemisphere` chooses another"
            )
        self._reported[station] = place, sign
        return sign * place


class FastrakParser(PolhemusParser):
    pattern = re.compile(rb"0([1-4])([ A-Za-z])(.{28}) ", re.DOTALL)

    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        return self._station(int(match[1]), match[2], match[3], None)


class LibertyParser(PolhemusParser):
    pattern = re.compile(rb"(?:LY|PA|LU)([\x01-\x10]).(.).\x21\0(.{28})(.{4}) ", re.DOTALL)

    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        return self._station(ord(match[1]), match[2], match[3], int.from_bytes(match[4], "little") / 1000)


class _Polhemus(SerialDevice[PolhemusParser]):
    """Settings last until it is switched off. W and Ctrl-K, which write its EPROM, are never sent."""

    def __init__(self, address: str, *, baud: int = 115_200, hemisphere: Hemisphere = "+x") -> None:
        self._hemisphere, self._zenith = hemisphere, b"%d,%d,%d" % tuple(_zenith(hemisphere))
        super().__init__(address, baud)


class Fastrak(_Polhemus):
    """Polhemus Fastrak on a serial port."""

    def _make_parser(self) -> PolhemusParser:
        return FastrakParser(self._hemisphere)

    def _start(self) -> None:
        self._hush(b"\rc")  # the return ends any command that was left half sent
        for station in range(1, 5):  # position, quaternion and a space
            self._tell(b"O%d,2,11,0\rH%d,%b\r" % (station, station, self._zenith))
        self._port.write(b"UfC")  # inches, binary, stream

    def _farewell(self) -> bytes:
        return b"c"


class Liberty(_Polhemus):
    """Polhemus Liberty, Patriot or Latus on a serial port."""

    def _make_parser(self) -> PolhemusParser:
        return LibertyParser(self._hemisphere)

    def _start(self) -> None:
        self._hush(b"\rP")
        # Inches; position, quaternion, milliseconds and a space; the hemisphere; binary.
        self._tell(b"U0\r", b"O*,2,7,8,0\r", b"H*,%b\r" % self._zenith, b"F1\r")
        self._port.write(b"C\r")

    def _farewell(self) -> bytes:
        return b"P"
