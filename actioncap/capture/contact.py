"""What a hand's collision sensors feel. Lengths in metres."""

import math
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False, slots=True)
class Proximity:
    """One hand's sensors against one object."""

    centres: np.ndarray  # (n, 3)
    radii: np.ndarray  # (n,)
    gaps: np.ndarray  # (n,) from each sensor's surface to the object's, negative inside
    normals: np.ndarray  # (n, 3)
    gap: float  # the smallest
    # The room left between the tightest pair of opposed sensors, a sum that is blind to an offset of the hand; or the
    # nearest fingertip's gap if that is more, since an opened hand may still have the object against its palm.
    slack: float


class SensedHand:
    def __init__(self, hand: Hand, sensors: Sensors) -> None:
        self._standard = sensors
        self.fit(hand)

    def fit(self, hand: Hand) -> None:
        self.hand, self.sensors = hand, self._standard.on(hand)
        digits = self.sensors.digits
        # The thumb and the palm can oppose any other part; one finger against another is not a grasp.
        self._may_oppose = (digits[:, None] <= 0) & (digits[:, None] != digits)
        tips = (digits > 0) & (self.sensors.joints % 4 == 3)
        self._tips = tips if tips.any() else np.ones_like(tips)
        self._thumb = np.flatnonzero(digits == 0)
        self.within = NEAR + float(self.sensors.radii.max())  # of a sensor's centre
        self._joints = np.append(self.sensors.joints, TIPS[:3])
        self._offsets = np.vstack([self.sensors.offsets, np.zeros((3, 3))])

    def place(self, state: HandState) -> tuple[np.ndarray, float]:
        """The sensors' centres (n, 3), and how far the thumb's tip is from those of the first two fingers."""
        wrist, angles = map(np.ascontiguousarray, state)
        places = place_points(self.hand.skeleton.linkage, wrist, angles, self._joints, self._offsets)
        thumb, index, middle = places[-3:].tolist()
        return places[:-3], (math.dist(thumb, index) + math.dist(thumb, middle)) / 2

    def feel(self, centres: np.ndarray, shape: Shape, pose: np.ndarray) -> Proximity | None:
        """None if no sensor is near."""
        radii = self.sensors.radii
        gaps, normals, gap, slack = feel(
            shape.tree, np.ascontiguousarray(pose), centres, radii, self._may_oppose, self._tips, self.within
        )
        return Proximity(centres, radii, gaps, normals, gap, slack) if gap < NEAR else None

    def is_closing_round(self, state: HandState, proximity: Proximity) -> bool:
        """Whether the hand is about to grasp, so that what its fingers run into on the way is only tracking error."""
        if proximity.slack < ENCLOSING:
            return True
        if min(proximity.gaps[self._thumb].tolist(), default=NEAR) >= NEAR:
            return False
        # The thumb is near too, out in front of the palm and apart from the fingers.
        thumb = proximity.centres[self._thumb[-1]]
        before_palm = (state.wrist[:3, 3] - thumb) @ state.wrist[:3, 2]
        tip_to_tip = min(math.dist(tip, thumb.tolist()) for tip in proximity.centres[self._tips].tolist())
        return bool(before_palm > 0.2 * self.hand.length and tip_to_tip > 0.3 * self.hand.length)

    def touching(self, proximity: Proximity) -> np.ndarray:
        """Which sensors (n,) touch. A hand that is tracked off the surface still has its nearest ones."""
        return proximity.gaps < max(TOUCHING, proximity.gap + 1e-3)

    def contacts(self, proximity: Proximity) -> tuple[Contact, ...]:
        points = proximity.centres - proximity.normals * (proximity.gaps + self.sensors.radii)[:, None]
        touching = np.flatnonzero(self.touching(proximity))
        return tuple(Contact(self.sensors.names[i], points[i], proximity.normals[i]) for i in touching)
