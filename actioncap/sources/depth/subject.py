"""What the user says of the hands that are to be tracked."""

from typing import Literal, NamedTuple

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS, JOINT_NAMES, SIDES, STANDARD_HAND, TIPS, Side
from actioncap.errors import InputError, Location, unknown
from actioncap.models.prototypes import FLAT, RELAXED, posed

# Hands are this long, in metres. Those of ANSUR II are 145 to 239 mm.
LENGTHS = (0.14, 0.24)
FIST = posed((16, 4, 14, 0, 32, 35), (75, 95, 55))
Hands = Literal["right", "left", "both"]
Held = Literal["relaxed", "flat", "fist"]
_POSTURES = {"relaxed": RELAXED, "flat": FLAT, "fist": FIST}
_LOCKABLE = (*DIGITS, *np.delete(JOINT_NAMES, [0, *TIPS]).tolist())


class Subject(NamedTuple):
    sides: tuple[Side, ...] = ("right",)
    length: float | None = None  # metres
    locks: dict[int, float] = {}  # noqa: RUF012 - the angle in radians at which each locked index of a posture stays

    @classmethod
    def of(cls, hands: str, length: float | None, locked: str, held: str, where: Location | None = None) -> "Subject":
        """`locked` names digits or joints, which stay as they are in the posture `held`."""
        if length is not None and not LENGTHS[0] <= length <= LENGTHS[1]:
            raise InputError(f"a hand is {LENGTHS[0]} to {LENGTHS[1]} m long, not {length:g} m", where)
        names = tuple(locked.lower().split())
        for name in names:
            if name not in _LOCKABLE:
                raise InputError(unknown("digit or joint", name, _LOCKABLE), where)
        posture = STANDARD_HAND.skeleton.clip(_POSTURES[held])
        locks = {i: float(posture[i]) for i, angle in enumerate(ANGLE_NAMES) if angle.startswith(names)}
        return cls(tuple(side for side in SIDES if hands in (side, "both")), length, locks)

    @property
    def locked_digits(self) -> tuple[str, ...]:
        free = [name for i, name in enumerate(ANGLE_NAMES) if i not in self.locks]
        return tuple(digit for digit in DIGITS if not any(name.startswith(digit) for name in free))
