"""A simulated five-button controller."""

import re

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError
from actioncap.recording.readings import CURLS
from actioncap.simulation.devices.serial_simulator import SimulatedGlove


class SimulatedButtons(SimulatedGlove):
    """A five-button controller. Each digit presses its button as far as it is curled."""

    command = re.compile(rb"[^\n]*\n")

    def __init__(self, address: str = "", *, hand: Side = "right", noise: float = 0.0, rate: float = 90.0) -> None:
        super().__init__(address, rate, hand)
        if not 0 <= noise <= 1:
            raise InputError("noise is a share of a button's travel, from 0 to 1")
        self._noise, self._random = noise, np.random.default_rng(0)

    @property
    def connect(self) -> str:
        return f"buttons:{self._wire.address}"

    def _switch_on(self) -> None:
        self._streaming = True

    def _obey(self, command: bytes, time: float) -> bytes:
        if re.fullmatch(rb"F( [01]){5}\n", command):
            self.feedback.append(tuple(map(int, command.split()[1:])))
        return b""

    def _record(self, time: float) -> bytes:
        pressed = np.clip(self._random.normal(self._travel(time, CURLS), self._noise), 0, 1)
        return " ".join([self.hand[0].upper(), *(f"{1023 * share:.0f}" for share in pressed)]).encode() + b"\r\n"
