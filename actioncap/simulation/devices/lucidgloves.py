"""A simulated LucidGloves glove."""

import re
from typing import Literal

import numpy as np

from actioncap.body.hand import DIGITS, Side
from actioncap.errors import InputError
from actioncap.simulation.devices.serial_simulator import SimulatedGlove

# In the manner of what an ESP32 prints before the glove's firmware runs.
BOOT_TEXT = (
    b"ets Jun  8 2016 00:22:57\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n"
    b"configsip: 0, SPIWP:0xee\r\nmode:DIO, clock div:1\r\nload:0x3fff0018,len:4\r\nentry 0x400806b4\r\n"
)


class SimulatedLucidGloves(SimulatedGlove):
    """A LucidGloves glove. Like the stock firmware, it does not say which hand it is for."""

    command = re.compile(rb"[^\n]*\n")

    def __init__(
        self,
        address: str = "",
        *,
        hand: Side = "right",
        encoding: Literal["alpha", "legacy"] = "alpha",
        scale: Literal[1023, 4095] = 4095,
        splay: bool = False,
        joints: bool = False,
        rate: float = 90.0,
    ) -> None:
        super().__init__(address, rate, hand)
        if encoding == "legacy" and (splay or joints):
            raise InputError("the legacy encoding has neither splay nor joints")
        self._legacy, self._scale = encoding == "legacy", scale
        self._sensors = {key: f"{digit}_curl" for key, digit in zip("ABCDE", DIGITS, strict=True)}
        for key, digit in zip("ABCDE", DIGITS, strict=True):
            if splay:
                self._sensors[f"({key}B)"] = f"{digit}_splay"
            if joints:
                parts = {"A": "roll", "B": "mcp", "C": "ip"} if key == "A" else {"B": "mcp", "C": "pip", "D": "dip"}
                self._sensors |= {f"({key}A{joint})": f"{digit}_{part}" for joint, part in parts.items()}

    @property
    def connect(self) -> str:
        return f"lucidgloves:{self._wire.address},hand={self.hand}" + ",scale=1023" * (self._scale == 1023)

    def _switch_on(self) -> None:
        self._streaming = True
        if self._scale == 4095:
            self._send(BOOT_TEXT)

    def _obey(self, command: bytes, time: float) -> bytes:
        form = rb"(\d+)&(\d+)&(\d+)&(\d+)&(\d+)\n" if self._legacy else rb"A(\d+)B(\d+)C(\d+)D(\d+)E(\d+)\n"
        if limits := re.fullmatch(form, command):
            self.feedback.append(tuple(map(int, limits.groups())))
        return b""

    def _record(self, time: float) -> bytes:
        travel = np.clip(self._travel(time, list(self._sensors.values())), 0, 1)
        values, centre, grab = np.rint(self._scale * travel).astype(int), self._scale // 2, min(travel[1:5]) > 0.5
        if self._legacy:
            return "&".join(map(str, [*values, centre, centre, 0, 0, 0, 0, int(grab), 0])).encode() + b"\n"
        tokens = "".join(f"{key}{value}" for key, value in zip(self._sensors, values, strict=True))
        return f"{tokens}F{centre}G{centre}{'L' if grab else ''}\n".encode()
