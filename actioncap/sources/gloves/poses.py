"""The poses of a glove's calibration: what is asked for, and how a hand usually does it."""

from typing import NamedTuple

import numpy as np

from actioncap.body.hand import ANGLE_NAMES
from actioncap.models.prototypes import FIST, TOGETHER, posed
from actioncap.sources.gloves.sensors import FINGERS, SPREAD, of_digit

# How much people differ, in degrees: in a straight joint, a bent one, the way a finger points, and a free digit.
STRAIGHT, BENT, AIM, FREE = 4.0, 7.0, 3.0, 40.0
_AIMS = np.strings.endswith(ANGLE_NAMES, "1_spread")


class Pose(NamedTuple):
    name: str
    prompt: str
    angles: np.ndarray  # (22,)
    deviations: np.ndarray  # (22,) radians
    bent: tuple[str, ...] = ()  # the fingers that must be bent further than the rest
    touch: str | None = None  # the finger that is on the thumb


def in_words(digit: str) -> str:
    return {"thumb": "thumb", "pinky": "little finger"}.get(digit, f"{digit} finger")


def _deviations(usual: float, aim: float = AIM, **digits: float) -> np.ndarray:
    degrees = np.where(_AIMS, aim, usual)
    for digit, own in digits.items():
        degrees[of_digit(digit) & ~_AIMS] = own
    return np.radians(degrees)


def _raising(name: str, prompt: str, *raised: str) -> Pose:
    straight = np.any([of_digit(finger) for finger in raised], axis=0)
    bent = tuple(finger for finger in FINGERS if finger not in raised)
    deviations = _deviations(2 * BENT, 2 * AIM, thumb=FREE, **dict.fromkeys(raised, 2 * STRAIGHT))
    return Pose(name, prompt, np.where(straight, TOGETHER, FIST), deviations, bent)


def _touch(finger: str, thumb: tuple[float, ...], bends: tuple[float, float, float]) -> Pose:
    angles = posed(thumb, *(bends if other == finger else (10, 15, 8) for other in FINGERS), spread=3)
    prompt = f"Touch the tip of your {in_words(finger)} with the tip of your thumb, the other fingers open."
    deviations = _deviations(FREE, 3 * AIM, thumb=1.5 * BENT, **{finger: 2 * BENT})
    return Pose(f"thumb on {in_words(finger)}", prompt, angles, deviations, (finger,), finger)


CLOSED = Pose("fist", "Make a tight fist, with the thumb across the fingers.", FIST, _deviations(BENT))
CLOSE_TOGETHER = Pose(
    "flat hand", "Hold your hand flat, with the fingers and the thumb together.", TOGETHER, _deviations(STRAIGHT, 2.0)
)
WIDE_APART = Pose("spread hand", "Spread the fingers and the thumb wide.", SPREAD, _deviations(1.5 * STRAIGHT))
# Between them, these bend each pair of neighbours unequally, which disturbs the sensor between the two.
UNEQUAL = (
    _raising("two fingers", "Raise the index and middle fingers together, the others closed.", "index", "middle"),
    _raising("horns", "Raise the index and little fingers, the others closed.", "index", "pinky"),
)
TOUCHES = (
    _touch("index", (12, 14, 28, 0, 20, 28), (42, 56, 32)),
    _touch("middle", (18, 18, 28, 0, 28, 30), (44, 64, 32)),
    _touch("ring", (27, 16, 28, 0, 36, 30), (44, 68, 34)),
    _touch("pinky", (36, 12, 28, 0, 44, 28), (52, 55, 38)),
)
