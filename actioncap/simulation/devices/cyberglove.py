"""A simulated CyberGlove, with the vibrators of a CyberTouch."""

import re
from typing import Literal

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError
from actioncap.simulation.devices.serial_simulator import SimulatedGlove
from actioncap.simulation.devices.simulator import FASTEST, SLOWEST

SENSORS = (
    *("thumb_roll", "thumb_mcp", "thumb_ip", "thumb_abduction", "index_mcp", "index_pip", "index_dip"),
    *("middle_mcp", "middle_pip", "middle_dip", "middle_index_abduction"),
    *("ring_mcp", "ring_pip", "ring_dip", "ring_middle_abduction"),
    *("pinky_mcp", "pinky_pip", "pinky_dip", "pinky_ring_abduction", "palm_arch", "wrist_flexion", "wrist_abduction"),
)
FINGERTIP_SENSORS = (6, 9, 13, 17)
# A typical glove's counts on a flat hand, and how they change over each sensor's travel.
FLAT = np.array([76, 90, 90, 190, 94, 56, 68, 78, 62, 90, 184, 93, 55, 76, 148, 94, 54, 62, 136, 51, 127, 78])
TRAVEL = np.array([26, 66, 32, -126, 84, 132, 59, 84, 130, 41, -62, 63, 141, 52, -46, 63, 144, 42, -86, 76, 51, 60])
PLUGGED_IN, HEALTHY = 1, 3


class SimulatedCyberGlove(SimulatedGlove):
    """A CyberGlove. With bits=12 it is a model III."""

    command = re.compile(
        rb"A(?:\xff.{6}|[^\xff])|1(?:[med].|[^med])|[?DUFLWJQYN].|T.{4}|t.*?\r|[^A1?DUFLWJQYNTt]", re.DOTALL
    )

    def __init__(
        self, address: str = "", *, hand: Side = "right", sensors: Literal[18, 22] = 22, bits: Literal[8, 12] = 8
    ) -> None:
        super().__init__(address, 60.0, hand)
        if (sensors, bits) == (18, 12):
            raise InputError("12-bit records have 22 sensors")
        self._fitted = [index for index in range(22) if sensors == 22 or index not in FINGERTIP_SENSORS]
        self._model_three = bits == 12
        self.error = b""  # put into each 8-bit record, such as b"es"

    @property
    def connect(self) -> str:
        return f"cyberglove:{self._wire.address}" + ",bits=12" * self._model_three

    def _switch_on(self) -> None:
        self._streaming = self._words = self._usb = False
        self._settings = {b"N": len(self._fitted), b"D": 0, b"U": 1}

    def _obey(self, command: bytes, time: float) -> bytes:
        letter, rest = command[:1], command[1:]
        facts = self._settings | {b"G": HEALTHY, b"S": len(self._fitted), b"R": self.hand == "right"}
        if letter == b"?" and rest in facts:
            return command + bytes([facts[rest], 0])
        if letter == b"1" and self._model_three:
            return self._obey_as_model_three(rest)
        if letter == b"G":
            return letter + self._counts(time)
        if letter in b"S\x03":
            self._streaming, self._words = letter == b"S", False
            return b""
        if letter in b"DUFLWJQYN":
            self._settings[letter] = rest[0]
        elif command.startswith(b"A\xff"):
            self.feedback.append(tuple(rest[1:]))
        elif letter == b"T":
            self._set_period(int.from_bytes(rest[:2]) * int.from_bytes(rest[2:]))
        elif letter == b"t" and (words := re.fullmatch(rb" *(\d+) +(\d+)\r", rest)):
            self._set_period(int(words[1]) * int(words[2]))
        else:
            return b"e?\0"
        return letter + b"\0"

    def _obey_as_model_three(self, command: bytes) -> bytes:
        if command == b"S":
            self._streaming, self._words = self._usb, True
        elif command.startswith(b"m"):
            self.rate = 30.0 * min(max(command[1], 1), 4)
        elif command.endswith(b"u"):
            self._usb = command == b"eu"
        return b"1" + command

    def _set_period(self, ticks: int) -> None:
        self.rate = min(max(115_200 / max(ticks, 1), SLOWEST), FASTEST)

    def _record(self, time: float) -> bytes:
        if not self._words:
            return b"S" + self._counts(time)
        seconds, thirtieths = int(time), time % 1 * 30
        clock = seconds // 3600 % 24, seconds // 60 % 60, seconds % 60, thirtieths + 1, thirtieths % 1 * self.rate / 30
        words = np.clip(np.rint(16 * self._levels(time)), 1, 4094).astype(">u2")
        return b"%02d:%02d:%02d:%02d:%dS" % clock + words.tobytes() + b"\r\n\0"

    def _counts(self, time: float) -> bytes:
        counts = np.clip(np.rint(self._levels(time)), 1, 255).astype(np.uint8)[self._fitted[: self._settings[b"N"]]]
        ticks = int(time * self.rate).to_bytes(4, "little")
        zeros = sum(1 << place for place, byte in enumerate(ticks) if not byte)
        stamp = bytes([0x80 | zeros]) + ticks.replace(b"\0", b"\1") if self._settings[b"D"] else b""
        status = bytes([PLUGGED_IN]) if self._settings[b"U"] else b""
        return counts.tobytes() + stamp + status + self.error + b"\0"

    def _levels(self, time: float) -> np.ndarray:
        return FLAT + TRAVEL * self._travel(time, SENSORS)
