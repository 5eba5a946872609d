"""What a hand is on just now, steady enough for highlights and vibration."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import DIGITS
from actioncap.body.sensors import Sensors
from actioncap.capture.contact import CLEAR, TOUCHING
from actioncap.capture.sample import Sample

# Metres. What touches has to draw back by this much before it no longer does, which is far more than trackers tremble.
STICKING = CLEAR - TOUCHING
_NO_DIGITS = (False,) * len(DIGITS)


class Touch(NamedTuple):
    piece: str
    held: bool
    digits: tuple[bool, ...]  # which of them touch, from the thumb


class Feedback:
    def __init__(self, sensors: Sensors) -> None:
        self.touch: Touch | None = None
        self._sensors_of = [np.flatnonzero(sensors.digits == digit).tolist() for digit in range(len(DIGITS))]

    def update(self, sample: Sample, held: str | None) -> None:
        before, near = self.touch, sample.near
        gaps = {name: felt.gap - STICKING * bool(before and before.piece == name) for name, felt in near.items()}
        piece = held or min(gaps, key=gaps.__getitem__, default=None)
        if piece is None or not (held or gaps[piece] < TOUCHING):
            self.touch = None
        elif piece not in near:
            self.touch = Touch(piece, True, _NO_DIGITS)
        else:
            # A hand that is tracked off what it holds still feels it with its nearest digit.
            limit = max(TOUCHING, near[piece].gap + 1e-3) if held else TOUCHING
            touched = before.digits if before and before.piece == piece else _NO_DIGITS
            gap_at = near[piece].gaps.tolist().__getitem__
            apart = [min(map(gap_at, sensors), default=math.inf) for sensors in self._sensors_of]
            digits = tuple(gap < limit + STICKING * did for gap, did in zip(apart, touched, strict=True))
            self.touch = Touch(piece, held is not None, digits)
