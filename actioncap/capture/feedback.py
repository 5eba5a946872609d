"""What a hand is on just now, steady enough for highlights and vibration."""

from typing import NamedTuple

from actioncap.body.hand import DIGITS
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
    def __init__(self) -> None:
        self.touch: Touch | None = None

    def update(self, sample: Sample, held: str | None) -> None:
        before, near = self.touch, sample.near
        piece, least = held, TOUCHING
        for name, felt in () if held else near.items():
            if (gap := felt.gap - STICKING * bool(before and before.piece == name)) < least:
                piece, least = name, gap
        if piece is None:
            self.touch = None
        elif piece not in near:
            self.touch = Touch(piece, True, _NO_DIGITS)
        else:
            # A hand that is tracked off what it holds still feels it with its nearest digit.
            limit = max(TOUCHING, near[piece].gap + 1e-3) if held else TOUCHING
            touched = before.digits if before and before.piece == piece else _NO_DIGITS
            digits = [gap < limit + STICKING * did for gap, did in zip(near[piece].digit_gaps, touched, strict=True)]
            self.touch = Touch(piece, held is not None, tuple(digits))
