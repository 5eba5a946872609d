"""How long a movement takes when the task doesn't say, in seconds, from metres and radians."""

import math
from collections.abc import Sequence

# Seconds, and seconds per metre or radian: straight lines through the MTM-1 tables.
REACH, RETURN, MOVE, TURN = (0.16, 0.62), (0.16, 0.88), (0.17, 1.23), (0.05, 0.092)
GRASP_OR_RELEASE, PRESS = 0.07, 0.38
# Fitts' law for tapping: seconds, and seconds a bit.
AIM = (0.0128, 0.0947)
# The tables give a practised worker's times. Unhurried people take about this much longer.
PACE = 1.6
# A control is turned by up to this much in one grip, and each further grip, with its stroke, adds this long.
ONE_GRIP, REGRIP = math.radians(100), 1.5
# A hand that lets go of a thing and takes it anew for another action needs at least this long.
RETAKE = 0.6
# A glance; the swing of a tool onto its work; and a hand's wait for the other to let go of what it takes over.
GLANCE, SWING, HANDING_OVER = 1.0, 0.3, 0.35
# Nothing that a hand can reach is further, so a goal out of reach doesn't take for ever.
FURTHEST = 2.0
# Someone who stands steps to work that is further aside than this, for one hand and for both, and stoops to work that
# is lower than the last. The seconds that each metre of those adds are estimates.
ASIDE, ASIDE_FOR_BOTH, LOW = 0.3, 0.08, 0.75
STEPPING, STOOPING = 1.6, 1.3


def reaching(distance: float, width: float) -> float:
    """The way there, and then the aiming, which takes longer for a smaller target."""
    distance = min(distance, FURTHEST)
    bits = math.log2(max(2 * distance / max(width, 0.001), 1))
    return _rounded(_along(REACH, distance) + _along(AIM, bits) + GRASP_OR_RELEASE)


def returning(distance: float) -> float:
    return _rounded(PACE * _along(RETURN, min(distance, FURTHEST)))


def carrying(distance: float, angle: float) -> float:
    moving = _along(MOVE, min(distance, FURTHEST)) + _along(TURN, angle)
    return _rounded(PACE * moving + REGRIP * int(angle / ONE_GRIP) + GRASP_OR_RELEASE)


def operating(strokes: list[tuple[float, float]]) -> float:
    """For each stroke of a control: how far the hand goes, and how far it turns."""
    moving = sum(max(_along(MOVE, distance), _along(TURN, angle)) for distance, angle in strokes)
    regrips = sum(int(angle / ONE_GRIP) for _, angle in strokes)
    return _rounded(PACE * moving + REGRIP * regrips + GRASP_OR_RELEASE)


def shifting(start: Sequence[float], end: Sequence[float], *, both_hands: bool) -> float:
    """What a standing body adds to a hand's time between two places in the actor's frame."""
    free = ASIDE_FOR_BOTH if both_hands else ASIDE
    steps = [math.copysign(min(max(abs(y) - free, 0), FURTHEST / 2), y) for _, y, _ in (start, end)]
    stoops = [min(max(LOW - z, 0), LOW) for _, _, z in (start, end)]
    return _rounded(STEPPING * abs(steps[1] - steps[0]) + STOOPING * abs(stoops[1] - stoops[0]))


def _along(line: tuple[float, float], amount: float) -> float:
    return line[0] + line[1] * amount


def _rounded(seconds: float) -> float:
    return round(seconds, 2)
