"""LucidGloves, and other gloves that speak the encodings of OpenGloves."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal

from actioncap.body.hand import DIGITS, Side
from actioncap.recording.readings import Glove, Reading
from actioncap.sources.devices.records import GloveParser
from actioncap.sources.devices.serial_device import SerialDevice

LETTERS = "ABCDE"
# Each sensor's name, by its key. A finger's joint A is in the palm, and the thumb has no joint D.
_CURLS = {letter: f"{digit}_curl" for letter, digit in zip(LETTERS, DIGITS, strict=True)}
_SPLAYS = {f"({letter}B)": f"{digit}_splay" for letter, digit in zip(LETTERS, DIGITS, strict=True)}
_JOINTS = {"(AAA)": "thumb_roll", "(AAB)": "thumb_mcp", "(AAC)": "thumb_ip"} | {
    f"({letter}A{joint})": f"{finger}_{name}"
    for letter, finger in zip(LETTERS[1:], DIGITS[1:], strict=True)
    for joint, name in zip("BCD", ("mcp", "pip", "dip"), strict=True)
}
_TOKEN = r"([A-Z]|\([A-Z]{2,3}\))(\d{0,5})"
_ALPHA, _LEGACY = re.compile(f"(?:{_TOKEN})+"), re.compile(r"\d{1,5}(?:&\d{1,5}){12}")
# Force feedback limits a finger's travel: 0 not at all, and this to none.
FULLY_HELD = 1000
# The share of its travel that a finger may still close after it touches, so that a touch can become a grasp.
GIVE = 0.05


@cache
def lucid_glove(*, joints: bool, splay: bool, scale: int) -> Glove:
    sensors = (*(_JOINTS if joints else _CURLS).values(), *(_SPLAYS.values() if splay else ()))
    model = f"lucidgloves-{len(sensors)}" + ("-10bit" if scale == 1023 else "")
    return Glove(model, sensors, (0.0,) * len(sensors), (float(scale),) * len(sensors))


class LucidGlovesParser(GloveParser):
    """A line counts only if all of it is tokens and it has every digit: boot text, too, has capitals and numbers."""

    pattern = re.compile(rb"(?<![ -~])([ -~]{0,500})\r?\n")

    def __init__(self, hand: Side | None = None, scale: int = 4095) -> None:
        super().__init__(hand)
        self._scale, self.legacy = scale, False
        self.curls: list[float] = []  # the latest, as shares of travel

    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        line = match[1].decode("ascii")
        if legacy := bool(_LEGACY.fullmatch(line)):
            tokens = list(zip(LETTERS, line.split("&"), strict=False))
        else:
            tokens = re.findall(_TOKEN, line) if _ALPHA.fullmatch(line) else []
        values = {key: int(number) for key, number in tokens if number}
        if "(ZH)" in values:
            self._detect(values["(ZH)"])
            return []
        curls = [self._curl(letter, values) for letter in LETTERS]
        if len(dict(tokens)) < len(tokens) or min(curls) < 0:
            return None
        joints, splay = bool(values.keys() & _JOINTS), bool(values.keys() & _SPLAYS)
        bends = [values.get(key, curls[LETTERS.index(key[1])]) for key in _JOINTS] if joints else curls
        bends = bends + [values.get(key, self._scale // 2) for key in _SPLAYS if splay]
        if max(bends) > self._scale or not self._is_steady((legacy, joints, splay)):
            return None
        self.legacy, self.curls = legacy, [curl / self._scale for curl in curls]
        return self._reading(lucid_glove(joints=joints, splay=splay, scale=self._scale), bends)

    @staticmethod
    def _curl(letter: str, values: Mapping[str, int]) -> int:
        """As it was sent, or else the mean of the digit's joints, or else -1."""
        if letter in values:
            return values[letter]
        joints = [values[key] for key in _JOINTS if key[1] == letter and key in values]
        return sum(joints) // len(joints) if joints else -1


class LucidGloves(SerialDevice[LucidGlovesParser]):
    """LucidGloves or another OpenGloves glove on a serial port. A left one needs hand=left."""

    def __init__(
        self,
        address: str,
        *,
        hand: Side | None = None,
        baud: int = 115_200,
        scale: Literal[1023, 4095] = 4095,
        feedback: bool = True,
    ) -> None:
        self._hand, self._scale, self._feedback = hand, scale, feedback
        self._touching: dict[Side, Sequence[bool]] = {}
        self._limits: dict[int, int] | None = None  # by digit, as the glove was last told; None if it has not been
        super().__init__(address, baud)

    def read(self) -> list[Reading]:
        if readings := super().read():
            self._hold()
        return readings

    def feel(self, side: Side, digits: Sequence[bool]) -> None:
        self._touching[side] = digits
        self._hold()

    def _hold(self) -> None:
        """Stop each finger where it first touched. That needs a reading, which also shows the glove's encoding."""
        if not (self._feedback and self._parser.curls):
            return
        limits = {
            digit: (self._limits or {}).get(digit, max(1, round(FULLY_HELD * (1 - self._parser.curls[digit] - GIVE))))
            for digit, touching in enumerate(self._touching.get(self._parser.side, ()))
            if touching
        }
        if limits != self._limits:
            self._port.write(self._command(limits))
            self._limits = limits

    def _command(self, limits: Mapping[int, int]) -> bytes:
        numbers = [str(limits.get(digit, 0)) for digit in range(len(DIGITS))]
        return (
            "&".join(numbers) if self._parser.legacy else "".join(map(str.__add__, LETTERS, numbers))
        ).encode() + b"\n"

    def _make_parser(self) -> LucidGlovesParser:
        return LucidGlovesParser(self._hand, self._scale)

    def _start(self) -> None:
        self._limits = None  # a recorder that was killed may have left the fingers held
        if not self._hand:
            self._ask(b"Z\n", rb"\(ZH\)\d.*\n")  # the stock firmware does not answer

    def _farewell(self) -> bytes:
        return self._command({}) if self._feedback else b""
