"""The serial gloves of Fifth Dimension Technologies: Data Glove 5, wired or wireless, and Data Glove 16."""

import re

import numpy as np

from actioncap.body.hand import DIGITS, Side
from actioncap.recording.readings import Glove, Reading
from actioncap.sources.devices.records import GloveParser
from actioncap.sources.devices.serial_device import SerialDevice

GLOVE_5 = Glove("5dt-5", tuple(f"{digit}_curl" for digit in DIGITS), (0.0,) * 5, (255.0,) * 5)
_SENSORS = (
    *("thumb_mcp", "thumb_ip", "thumb_abduction"),
    *("index_mcp", "index_pip", "middle_index_abduction"),
    *("middle_mcp", "middle_pip", "ring_middle_abduction"),
    *("ring_mcp", "ring_pip", "pinky_ring_abduction"),
    *("pinky_mcp", "pinky_pip"),
)
# A sensor between two fingers is bent most when they are together.
_TOGETHER = tuple(4095.0 * name.endswith("abduction") for name in _SENSORS)
GLOVE_16 = Glove("5dt-14", _SENSORS, _TOGETHER, tuple(4095.0 - value for value in _TOGETHER))

RESET, IDENTIFY, STREAM = b"A", b"G", b"D"
# Seconds to wait for a Glove 16 to say which hand it is for.
INFO_TIME = 2.0
# The checksums' rules are not known, so a record counts once the next has begun where it should.
_FIVE = (
    rb"(?:\A|(?=(?:\x80.{8,9}){2}\x80))"  # after garbage, the one after that too
    rb"\x80(?P<fingers>.{5}).{3}(?P<tail>[\x55\x01\x40]?)(?=\x80)|\x55BR..(?P<identity>.).{27}"
)
_SIXTEEN = rb"<D(?P<words>.{28}).{6}(?=<[DI])|<I..(?P<info>.)..(?=<D)"
_WIRELESS_TAILS = {b"\x01": True, b"\x40": False}  # is it a right hand?


class FifthDimensionParser(GloveParser):
    """Listens for both models, until one has shown itself."""

    pattern = re.compile(_FIVE + b"|" + _SIXTEEN, re.DOTALL)
    glove: Glove | None = None

    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        parts, in_step = match.groupdict(), match.start() == 0
        if fingers := parts.get("fingers"):
            if not self._is_steady(parts["tail"], trust_first=in_step):
                return None
            if parts["tail"] in _WIRELESS_TAILS:
                self._detect(_WIRELESS_TAILS[parts["tail"]])
            return self._reading(GLOVE_5, list(fingers))
        five = bool(parts.get("identity"))
        if five or self._is_steady(GLOVE_16, trust_first=in_step):
            self.glove, self.pattern = GLOVE_5 if five else GLOVE_16, re.compile(_FIVE if five else _SIXTEEN, re.DOTALL)
        if words := parts.get("words"):
            return self._reading(GLOVE_16, np.frombuffer(words, ">u2")) if self.glove else None
        self._detect(ord(parts["identity" if five else "info"]) & 1)
        return []


class FifthDimension(SerialDevice[FifthDimensionParser]):
    """5DT Data Glove 5 or 16 on a serial port. A wireless Glove 5 needs baud=9600."""

    def __init__(self, address: str, *, hand: Side | None = None, baud: int = 19_200) -> None:
        self._hand = hand
        super().__init__(address, baud)

    def read(self) -> list[Reading]:
        skipped, readings = self.skipped, super().read()
        if self.skipped == skipped or self._parser.glove is not GLOVE_5:
            return readings
        # A level hand's pitch and roll equal the header, so only a fresh start shows for sure where records begin.
        self._restart()
        return []

    def _make_parser(self) -> FifthDimensionParser:
        return FifthDimensionParser(self._hand)

    def _start(self) -> None:
        """Only the wired Glove 5 takes commands. The others send unasked."""
        self._ask(RESET, rb"\x55\Z")
        self._ask(IDENTIFY, rb"BR.{30}")
        self._port.write(STREAM)
        if self._parser.glove is GLOVE_16 and not self._hand:
            self._ask(b"", rb"<I.{5}<D", INFO_TIME)

    def _farewell(self) -> bytes:
        return RESET
