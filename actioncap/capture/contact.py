"""What a hand's collision sensors feel. Lengths in metres."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import TIPS, Hand
from actioncap.body.sensors import Sensors
from actioncap.capture.feeling import feel, place_points
from actioncap.events.model import Contact
from actioncap.geometry.shape import Shape
from actioncap.recording.frames import HandState

# Tracked fingers are often a centimetre off. They touch within the first gap, and are clear beyond the second.
TOUCHING, CLEAR = 0.012, 0.02
# The sensors feel nothing beyond this.
NEAR = 0.045
# With less slack than this a hand is round a thing.
ENCLOSING = 0.06


class Proximity(NamedTuple):
    """One hand's sensors against one object."""

    centres: np.ndarray  # (n, 3)
    radii: np.ndarray  # (n,)
    gaps: np.ndarray  # (n,) from each sensor's surface to the object's, negative inside
    normals: np.ndarray  # (n, 3)
    gap: float  # the smallest
    # The room left between the tightest pair of opposed sensors, a sum that is blind to an offset of the hand; or the
    # nearest fingertip's gap if that is more, since an opened hand may still have the object against its palm.
    slack: float
    digit_gaps: tuple[float, ...]  # the smallest of each digit, from the thumb


class SensedHand:
    def __init__(self, hand: Hand, sensors: Sensors) -> None:
        self._standard = sensors
        self.fit(hand)

    def fit(self, hand: Hand) -> None:
        self.hand, self.sensors = hand, self._standard.on(hand)
        self._linkage = tuple(hand.skeleton.linkage)
        self._digits = digits = self.sensors.digits
        tips = (digits > 0) & (self.sensors.joints % 4 == 3)
        self._tips = tips if tips.any() else np.ones_like(tips)
        self._thumb, self._fingertips = (np.flatnonzero(chosen).tolist() for chosen in (digits == 0, self._tips))
        self.within = NEAR + float(self.sensors.radii.max())  # of a sensor's centre
        self._joints = np.append(self.sensors.joints, TIPS[:3])
        self._offsets = np.vstack([self.sensors.offsets, np.zeros((3, 3))])

    def place(self, state: HandState) -> tuple[np.ndarray, float]:
        """The sensors' centres (n, 3), and how far the thumb's tip is from those of the first two fingers."""
        wrist, angles = np.ascontiguousarray(state.wrist), np.ascontiguousarray(state.angles)
        places = place_points(self._linkage, wrist, angles, self._joints, self._offsets)
        thumb, index, middle = places[-3:].tolist()
        return places[:-3], (math.dist(thumb, index) + math.dist(thumb, middle)) / 2

    def feel(self, centres: np.ndarray, shape: Shape, pose: np.ndarray) -> Proximity | None:
        """None if no sensor is near."""
        radii = self.sensors.radii
        gaps, normals, gap, slack, digit_gaps = feel(
            tuple(shape.tree), np.ascontiguousarray(pose), centres, radii, self._digits, self._tips, self.within
        )
        return Proximity(centres, radii, gaps, normals, gap, slack, digit_gaps) if gap < NEAR else None

    def is_closing_round(self, state: HandState, proximity: Proximity) -> bool:
        """Whether the hand is about to grasp, so that what its fingers run into on the way is only tracking error."""
        if proximity.slack < ENCLOSING:
            return True
        if proximity.digit_gaps[0] >= NEAR:
            return False
        # The thumb is near too, out in front of the palm and apart from the fingers.
        centres, wrist = proximity.centres.tolist(), state.wrist.tolist()
        thumb = centres[self._thumb[-1]]
        before_palm = sum([(wrist[axis][3] - thumb[axis]) * wrist[axis][2] for axis in range(3)])
        tip_to_tip = min([math.dist(centres[tip], thumb) for tip in self._fingertips])
        return bool(before_palm > 0.2 * self.hand.length and tip_to_tip > 0.3 * self.hand.length)

    def touching(self, proximity: Proximity) -> np.ndarray:
        """Which sensors (n,) touch. A hand that is tracked off the surface still has its nearest ones."""
        return proximity.gaps < max(TOUCHING, proximity.gap + 1e-3)

    def contacts(self, proximity: Proximity) -> tuple[Contact, ...]:
        points = proximity.centres - proximity.normals * (proximity.gaps + self.sensors.radii)[:, None]
        touching = np.flatnonzero(self.touching(proximity))
        return tuple(Contact(self.sensors.names[i], points[i], proximity.normals[i]) for i in touching)
