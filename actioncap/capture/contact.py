"""What a hand's collision sensors feel. Lengths in metres."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import TIPS, Hand
from actioncap.body.sensors import Sensors
from actioncap.events.model import Contact
from actioncap.recording.frames import HandState
from actioncap.scene.model import Scene

# Tracked fingers are often a centimetre off. They touch within the first gap, and are clear beyond the second.
TOUCHING, CLEAR = 0.012, 0.02
# The sensors feel nothing beyond this.
NEAR = 0.045
# Two contacts oppose each other when the cosine between their normals is below this.
OPPOSED = -0.3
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


class Touch(NamedTuple):
    """What a hand is on just now, for showing it and for feedback."""

    piece: str
    held: bool
    digits: tuple[bool, ...]  # which of them touch, from the thumb


class SensedHand:
    def __init__(self, hand: Hand, sensors: Sensors) -> None:
        self.hand, self.sensors = hand, sensors.on(hand)
        digits = self.sensors.digits
        # The thumb and the palm can oppose any other part; one finger against another is not a grasp.
        self._may_oppose = (digits[:, None] <= 0) & (digits[:, None] != digits)
        tips = (digits > 0) & (self.sensors.joints % 4 == 3)
        self._tips = tips if tips.any() else np.ones_like(tips)
        self._thumb = np.flatnonzero(digits == 0)
        self._within = NEAR + float(self.sensors.radii.max())

    def place(self, state: HandState) -> tuple[np.ndarray, float]:
        """The sensors' centres (n, 3), and how far the thumb's tip is from those of the first two fingers."""
        frames = self.hand.skeleton.frames(*state)
        thumb, index, middle = frames[TIPS[:3], :3, 3].tolist()
        return self.sensors.centres(frames), (math.dist(thumb, index) + math.dist(thumb, middle)) / 2

    def sense(self, centres: np.ndarray, scene: Scene, poses: Mapping[str, np.ndarray]) -> dict[str, Proximity]:
        """For each object that some sensor is near."""
        felt, hand, span = {}, centres[0].tolist(), self.hand.length + self._within
        for name, item in scene.objects.items():
            if math.dist(item.shape.middle(poses[name]), hand) > item.shape.radius + span:
                continue
            distances, normals = item.shape.distance(poses[name], centres, self._within)
            gaps = distances - self.sensors.radii
            if (gap := float(gaps.min())) < NEAR:
                opposed = self._may_oppose & (normals @ normals.T < OPPOSED)
                slack = float(np.min(gaps[:, None] + gaps, where=opposed, initial=np.inf))
                felt[name] = Proximity(
                    centres, self.sensors.radii, gaps, normals, gap, max(slack, float(gaps[self._tips].min()))
                )
        return felt

    def is_closing_round(self, state: HandState, proximity: Proximity) -> bool:
        """Whether the hand is about to grasp, so that what its fingers run into on the way is only tracking error."""
        if proximity.slack < ENCLOSING:
            return True
        if proximity.gaps[self._thumb].min(initial=NEAR) >= NEAR:
            return False
        # The thumb is near too, out in front of the palm and apart from the fingers.
        before_palm = (state.wrist[:3, 3] - proximity.centres[self._thumb[-1]]) @ state.wrist[:3, 2]
        tip_to_tip = np.linalg.norm(proximity.centres[self._tips] - proximity.centres[self._thumb[-1]], axis=1).min()
        return bool(before_palm > 0.2 * self.hand.length and tip_to_tip > 0.3 * self.hand.length)

    def touching(self, proximity: Proximity) -> np.ndarray:
        """Which sensors (n,) touch. A hand that is tracked off the surface still has its nearest ones."""
        return proximity.gaps < max(TOUCHING, proximity.gap + 1e-3)

    def contacts(self, proximity: Proximity) -> tuple[Contact, ...]:
        points = proximity.centres - proximity.normals * (proximity.gaps + self.sensors.radii)[:, None]
        touching = np.flatnonzero(self.touching(proximity))
        return tuple(Contact(self.sensors.names[i], points[i], proximity.normals[i]) for i in touching)
