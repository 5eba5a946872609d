"""What each of a glove's sensors measures, known by its name: a weighted sum of the hand's 22 angles."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.models.prototypes import FIST, TOGETHER, posed

FINGERS = DIGITS[1:]
# With TOGETHER and FIST, the postures at the ends of the sensors' travel.
SPREAD = posed((-28, 6, 12, 0, 0, -8), (0, 0, 0), spread=15)
# A splay sensor reads mid-scale on a straight digit, and its ends are this far to either side. High is thumbwards.
SPLAY = np.radians(20.0)


class Quantity(NamedTuple):
    """What one sensor measures, in radians."""

    weights: np.ndarray  # (22,)
    low: float  # when the sensor reads `Glove.low`
    high: float
    digit: str | None = None  # the one whose bending it follows
    between: tuple[str, ...] = ()  # the two fingers whose bending disturbs it


def of_digit(digit: str) -> np.ndarray:
    """Which angles (22,) are this digit's."""
    return np.strings.startswith(ANGLE_NAMES, digit)


def _weights(**shares: float) -> np.ndarray:
    return np.array([shares.get(name, 0.0) for name in ANGLE_NAMES])


def _bend(digit: str, **shares: float) -> Quantity:
    weights = _weights(**shares)
    return Quantity(weights, weights @ TOGETHER, weights @ FIST, digit)


def _abduction(*between: str, **shares: float) -> Quantity:
    weights = _weights(**shares)
    return Quantity(weights, weights @ TOGETHER, weights @ SPREAD, None, between)


def _quantities() -> dict[str, Quantity]:
    # The thumb's base has its hinges askew to the two movements that gloves sense: round the palm, and off the index.
    found = {
        "thumb_roll": _bend("thumb", thumb1_flexion=0.89, thumb1_abduction=0.45),
        "thumb_abduction": _abduction(thumb1_flexion=-0.45, thumb1_abduction=0.89),
        "thumb_mcp": _bend("thumb", thumb2_flexion=1),
        "thumb_ip": _bend("thumb", thumb3_flexion=1),
        "thumb_curl": _bend("thumb", thumb1_flexion=1 / 3, thumb2_flexion=1 / 3, thumb3_flexion=1 / 3),
        "thumb_splay": Quantity(_weights(thumb1_flexion=-0.45, thumb1_abduction=0.89), -SPLAY, SPLAY),
    }
    for finger in FINGERS:
        joints = {f"{finger}_{part}": f"{finger}{n}_flexion" for n, part in enumerate(("mcp", "pip", "dip"), 1)}
        found |= {sensor: _bend(finger, **{angle: 1}) for sensor, angle in joints.items()}
        found[f"{finger}_curl"] = _bend(finger, **dict.fromkeys(joints.values(), 1 / 3))
        found[f"{finger}_splay"] = Quantity(_weights(**{f"{finger}1_spread": 1}), -SPLAY, SPLAY)
    for inner, outer in pairwise(FINGERS):
        found[f"{outer}_{inner}_abduction"] = _abduction(
            inner, outer, **{f"{inner}1_spread": 1, f"{outer}1_spread": -1}
        )
    return found


# The hand model has a rigid palm, and a tracker places the wrist: palm_arch and the wrist's sensors move nothing.
QUANTITIES = _quantities()
