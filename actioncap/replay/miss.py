"""How far a hand or an object is from where it should be. Metres and radians."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import angle_between

# An action succeeds within these: where it takes hold and where it ends, in between, and anywhere on a control.
AT_ENDS, ON_THE_WAY, ON_A_CONTROL = (0.005, math.radians(5)), (0.03, math.radians(25)), (0.002, math.radians(2))
# A miss in orientation counts as how far off it puts a point this far away.
LEVER = 0.1
# The reasons of a hand that falls short, which others tell by these words.
OUT_OF_REACH, LEFT_BEHIND = "is out of reach", "the hand can't follow it all the way to the goal"


class Miss(NamedTuple):
    distance: np.ndarray
    angle: np.ndarray

    @classmethod
    def between(cls, actual: np.ndarray, wanted: np.ndarray, point: np.ndarray) -> "Miss":
        """For each pair of poses (n, 4, 4), at a point in their frame."""
        offsets = (actual - wanted).dot(np.append(point, 1.0))
        return cls(np.sqrt(np.vecdot(offsets, offsets)), angle_between(actual, wanted))

    def within(self, tolerance: tuple[float, float]) -> np.ndarray:
        return (self.distance <= tolerance[0]) & (self.angle <= tolerance[1])

    def at(self, index: int) -> "Miss":
        return Miss(self.distance[index], self.angle[index])

    def worst(self) -> "Miss":
        return self.at(int(np.argmax(self.distance + LEVER * self.angle)))

    def explain(self, what: str) -> tuple[str, float]:
        """Of a single miss: why `what` was missed, and by how many metres."""
        if self.distance > LEVER * self.angle / 2:
            return f"{what} {OUT_OF_REACH}", float(self.distance)
        reason = f"{what} needs the hand turned {math.degrees(self.angle):.0f} degrees beyond the arm's joint limits"
        return reason, float(LEVER * self.angle)
