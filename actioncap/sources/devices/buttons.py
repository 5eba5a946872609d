"""A controller with a button and a motor for each digit. docs/five-inputs.md defines its lines."""

import math
import re
import time
from collections.abc import Sequence

from actioncap.body.hand import DIGITS, Side
from actioncap.recording.readings import CURLS, Glove, Reading
from actioncap.sources.devices.records import GloveParser
from actioncap.sources.devices.serial_device import SerialDevice

FULLY_PRESSED = 1023
BUTTONS = Glove("buttons-5", CURLS, (0.0,) * len(CURLS), (float(FULLY_PRESSED),) * len(CURLS))
# Feedback is said again after this many seconds, so that a controller can let go when the computer falls silent.
REPEAT = 0.25
_FREE = (False,) * len(DIGITS)


class ButtonsParser(GloveParser):
    """The hand's letter begins a line, so that the end of one is never taken for a whole."""

    pattern = re.compile(rb"(?<![ -~])([RL])((?:[ ,\t]+\d{1,5}){5})[ ,\t]*\r?\n")

    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        values = [int(number) for number in re.findall(rb"\d+", match[2])]
        if max(values) > FULLY_PRESSED:
            self._warn_once(f"a button reads {max(values)}, and is passed over; scale it to 0 to {FULLY_PRESSED}")
            return None
        if not self._is_steady(match[1]):
            return None
        self._detect(match[1] == b"R")
        return self._reading(BUTTONS, values)


class Buttons(SerialDevice[ButtonsParser]):
    """A controller with five analogue buttons on a serial port."""

    def __init__(self, address: str, *, hand: Side | None = None, baud: int = 115_200, feedback: bool = True) -> None:
        self._hand, self._feedback = hand, feedback
        self._touching: dict[Side, Sequence[bool]] = {}
        self._said: tuple[float, bytes] = -math.inf, b""  # when, and what
        super().__init__(address, baud)

    def read(self) -> list[Reading]:
        readings = super().read()
        self._drive_motors()
        return readings

    def feel(self, side: Side, digits: Sequence[bool]) -> None:
        self._touching[side] = digits
        self._drive_motors()

    def _drive_motors(self) -> None:
        line, now = _line(self._touching.get(self._parser.side, _FREE)), time.monotonic()
        if self._feedback and (line != self._said[1] or now - self._said[0] > REPEAT):
            self._port.write(line)
            self._said = now, line

    def _make_parser(self) -> ButtonsParser:
        return ButtonsParser(self._hand)

    def _start(self) -> None:
        """It sends unasked."""

    def _farewell(self) -> bytes:
        return _line(_FREE) if self._feedback else b""


def _line(touching: Sequence[bool]) -> bytes:
    return b"F %d %d %d %d %d\n" % tuple(touching)
