"""A simulated 5DT Data Glove."""

import re
from functools import reduce
from itertools import count
from operator import xor
from typing import Literal

import numpy as np

from actioncap.body.hand import DIGITS, Side
from actioncap.simulation.devices.serial_simulator import SimulatedGlove

CURLS = [f"{digit}_curl" for digit in DIGITS]
# For each digit its two joints, and then the gap to the next.
FOURTEEN = [
    *("thumb_mcp", "thumb_ip", "thumb_abduction", "index_mcp", "index_pip", "middle_index_abduction", "middle_mcp"),
    *("middle_pip", "ring_middle_abduction", "ring_mcp", "ring_pip", "pinky_ring_abduction", "pinky_mcp", "pinky_pip"),
]
LEVEL = 128  # the pitch and the roll
RECORDS_BETWEEN_INFOS = 20


class SimulatedFifthDimension(SimulatedGlove):
    """A 5DT Data Glove 5, wired or wireless, or a Glove 16."""

    command = re.compile(b".", re.DOTALL)

    def __init__(
        self,
        address: str = "",
        *,
        hand: Side = "right",
        model: Literal["5", "wireless", "16"] = "5",
        rate: float = 50.0,
    ) -> None:
        super().__init__(address, rate, hand)
        self._model, self._numbers = model, count()

    @property
    def connect(self) -> str:
        return f"5dt:{self._wire.address}" + ",baud=9600" * (self._model == "wireless")

    def _switch_on(self) -> None:
        self._streaming = self._model != "5"

    def _obey(self, command: bytes, time: float) -> bytes:
        if self._model != "5":
            return b""
        if command in b"AD":
            self._streaming = command == b"D"
        if command == b"G":
            return bytes([0x42, 0x52, 1, 0, self.hand == "right"]).ljust(16, b"\0") + b"Simulated".ljust(16, b"\0")
        return self._record(time) if command == b"C" else b"\x55" * (command == b"A")

    def _record(self, time: float) -> bytes:
        right = self.hand == "right"
        if self._model == "16":
            travel = np.clip(self._travel(time, FOURTEEN), 0, 1)
            travel[2::3] = 1 - travel[2::3]
            info = b"" if next(self._numbers) % RECORDS_BETWEEN_INFOS else b"<I" + bytes([1, 0, right, 1, 0])
            return info + b"<D" + np.rint(4095 * np.append(travel, [0, 0])).astype(">u2").tobytes() + b"\0>"
        values = [*np.rint(255 * np.clip(self._travel(time, CURLS), 0, 1)).astype(int), LEVEL, LEVEL]
        tail = [0x01 if right else 0x40] if self._model == "wireless" else []
        return bytes([0x80, *values, reduce(xor, values), *tail])
