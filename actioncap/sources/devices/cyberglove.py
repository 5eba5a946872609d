"""CyberGlove I, II and III, and the CyberTouch."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError
from actioncap.recording.readings import Glove, Reading
from actioncap.sources.devices.records import GloveParser
from actioncap.sources.devices.serial_device import SerialDevice

# In the order of the wire, with the means of two published calibrations (docs/data.md). Spreading lowers a reading.
_SENSORS = {
    "thumb_roll": (76, 102),
    "thumb_mcp": (90, 156),
    "thumb_ip": (90, 122),
    "thumb_abduction": (190, 64),
    "index_mcp": (94, 178),
    "index_pip": (56, 188),
    "index_dip": (68, 127),
    "middle_mcp": (78, 162),
    "middle_pip": (62, 192),
    "middle_dip": (90, 131),
    "middle_index_abduction": (184, 122),
    "ring_mcp": (93, 156),
    "ring_pip": (55, 196),
    "ring_dip": (76, 128),
    "ring_middle_abduction": (148, 102),
    "pinky_mcp": (94, 157),
    "pinky_pip": (54, 198),
    "pinky_dip": (62, 104),
    "pinky_ring_abduction": (136, 50),
    "palm_arch": (51, 127),
    "wrist_flexion": (127, 178),
    "wrist_abduction": (78, 138),
}


def _glove(model: str, names: Sequence[str], scale: float = 1.0) -> Glove:
    low, high = (tuple(scale * _SENSORS[name][end] for name in names) for end in (0, 1))
    return Glove(model, tuple(names), low, high)


CYBERGLOVE_22 = _glove("cyberglove-22", list(_SENSORS))
CYBERGLOVE_18 = _glove("cyberglove-18", [name for name in _SENSORS if not name.endswith("_dip")])
CYBERGLOVE_12_BIT = _glove("cyberglove-22-12bit", list(_SENSORS), 16.0)

STOP = b"\x03"
# Records a second. The period is set in ticks of the glove's clock, or on the III as a multiple of the slowest rate.
SLOWEST, FASTEST, TICKS = 30, 120, 115_200
# It is no letter, so a glove that lacks vibrators can't take it for a command.
VIBRATION = 200
_ERRORS = (b"eg", b"es", b"ey")  # glove unplugged, sampling too fast, sync too fast
_REPLIES = rb"|\?(?P<query>[RS])(?P<value>[\0\1\x12\x16])\0|\A(?:[ADNU]|t[ \d\r\n]*|[^\0]{0,2}e[?n][\r\n]*)\0"


class CyberGloveParser(GloveParser):
    """8-bit records: a letter, the sensors, perhaps a time, a status and an error, and the only zero."""

    pattern = re.compile(rb"(?<![^\0])[GS](?P<record>[^\0]{18,30})\0" + _REPLIES)
    fitted: int | None = None  # how many sensors, if the glove has said

    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        if match["record"]:
            return self._record(match)
        if match["query"] == b"R":
            self._detect(ord(match["value"]))
        elif match["query"] and ord(match["value"]) in (18, 22):
            self.fitted = ord(match["value"])
        return []

    def _record(self, match: re.Match[bytes]) -> list[Reading] | None:
        record, error = match["record"], b""
        count = self.fitted or (22 if len(record) >= 22 else 18)
        if record[count:].endswith(_ERRORS):
            record, error = record[:-2], record[-2:]
        if error == b"eg":
            self._warn_once("the CyberGlove is not plugged into its interface unit")
            return None
        likely = match.start() == 0 or len(record) == count
        if len(record) < count or not self._is_steady(len(record), trust_first=likely):
            return None
        if error:
            self._warn_once("the CyberGlove can't keep up; give it a lower rate")
        return self._reading(CYBERGLOVE_22 if count == 22 else CYBERGLOVE_18, list(record[:count]))


class TwelveBitParser(CyberGloveParser):
    """The III's own records: a time of day, and 22 words."""

    pattern = re.compile(
        rb"(?:\d\d:){4}\dS(?P<record>(?:[\0-\x0f].){22})\r\n\0|\A1(?:m.|eu|S)|\A\0" + _REPLIES, re.DOTALL
    )

    def _record(self, match: re.Match[bytes]) -> list[Reading] | None:
        values = np.frombuffer(match["record"], ">u2")
        return self._reading(CYBERGLOVE_12_BIT, values) if values.all() else None


class CyberGlove(SerialDevice[CyberGloveParser]):
    """CyberGlove I, II or III with 18 or 22 sensors, or a CyberTouch, on a serial port."""

    def __init__(
        self,
        address: str,
        *,
        hand: Side | None = None,
        baud: int = 115_200,
        rate: int = 90,
        bits: Literal[8, 12] = 8,
        feedback: bool = True,
    ) -> None:
        if not SLOWEST <= rate <= FASTEST:
            raise InputError(f"rate must be from {SLOWEST} to {FASTEST} records a second")
        # A byte takes ten bits on the line, and a fifth of the line is left free.
        self._rate = min(rate, 0.8 * baud / (10 * (24 if bits == 8 else 61)))
        self._hand, self._bits, self._feedback, self._vibrating = hand, bits, feedback, False
        super().__init__(address, baud)

    def feel(self, side: Side, digits: Sequence[bool]) -> None:
        if self._feedback and side == self._parser.side and (any(digits) or self._vibrating):
            self._vibrating = True  # until the glove has been told otherwise
            self._port.write(_vibration(digits))
            self._vibrating = any(digits)

    def _make_parser(self) -> CyberGloveParser:
        return (CyberGloveParser if self._bits == 8 else TwelveBitParser)(self._hand)

    def _start(self) -> None:
        self._hush(STOP)
        self._ask(b"?R", rb"\?R.\0")
        if self._bits == 12:
            self._tell(b"1m%c" % max(1, int(self._rate / SLOWEST)), b"1eu")
            self._port.write(b"1S")
            return
        if self._ask(b"?S", rb"\?S.\0") and self._parser.fitted:
            for setting in (b"N%c" % self._parser.fitted, b"D\0", b"U\0"):  # all sensors, no time and no status
                self._ask(setting, setting[:1] + rb"\0")
        self._tell(b"t %d 1\r" % round(TICKS / self._rate))
        self._port.write(b"S")

    def _farewell(self) -> bytes:
        return STOP + (_vibration([False] * 5) if self._vibrating else b"")


def _vibration(digits: Sequence[bool]) -> bytes:
    """For all six vibrators. The last is on the palm."""
    return b"A\xff" + bytes(VIBRATION if touching else 0 for touching in (*digits, False))
