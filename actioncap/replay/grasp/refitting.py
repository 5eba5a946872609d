"""Fits a grip that was found for one hand to another of about its size. Metres."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from actioncap.body.hand import TIPS, Hand
from actioncap.body.solver import Goals, Prior, Root, planar, solve
from actioncap.geometry.transforms import apply, invert, make_pose
from actioncap.models.prototypes import POINTING
from actioncap.replay.grasp.closing import Firmness, Hands, close
from actioncap.replay.grasp.grip import BULKY, Grip
from actioncap.replay.grasp.touch import Feeler, Touch

# A bone bears where its skin is within the first of these. Within the second, skin is kept from sinking in.
BEARING, NEARBY = 0.001, 0.005
# Standard deviations: of a gap, of a bearing point's place along the surface, and of a joint's angle in radians.
GAP, SLIDE, BEND = 3e-4, 0.006, np.radians(8)
# A hand fits when no bone that bore is looser than it was by more than the first, and no skin deeper by the second.
LOOSER, DEEPER = 0.001, 0.0007
# Until then it is closed, up to so many times. It is still used if it misses by no more than this factor.
CLOSINGS, PASSABLE = 4, 2.0
SNUGLY = Firmness(1, tips=3e-4, bones=6e-4, depth=2e-4, shift=0.004, turn=np.radians(3), reach=0.0035)


class Sample:
    """A grip on the hand that it was found for, which `feeler` has on its errand."""

    def __init__(self, grip: Grip, feeler: Feeler, *, press: bool) -> None:
        self.grip, self._feeler, self._hand, self._press = grip, feeler, feeler.flesh.hand, press

    def placed(self, hand: Hand) -> Grip:
        """On another hand as it is, with the point that does the work in the same place."""
        centre = _fingertip(hand) if self._press else hand.grip[:3, 3]
        return replace(self.grip, wrist=self.grip.wrist @ make_pose(self.grip.centre - centre), centre=centre)

    def fitted(self, feeler: Feeler) -> Grip | None:
        """With another hand's skin on the object where this one's is, or None if it can't be got there."""
        hand = feeler.flesh.hand
        grip = self.placed(hand)
        if self._press:
            crowding = feeler.crowding(grip.wrist[None], grip.angles[None], NEARBY)
            return grip if crowding.gaps.min() > self._deepest - PASSABLE * DEEPER else None
        if grip.too_large_by:  # then so it is for any smaller hand, and a larger one may do better
            shorter = self._hand.length - hand.length
            return replace(grip, too_large_by=grip.too_large_by + BULKY * shorter) if shorter >= 0 else None

        linkage, precision = hand.skeleton.linkage, np.eye(len(grip.angles)) / BEND**2
        goals = self._goals._replace(points=self._goals.points * hand.scales_from(self._hand)[self._goals.joints])
        root = Root(grip.wrist, (4 * SNUGLY.shift) ** -2, SNUGLY.turn**-2)
        wrist, angles, _ = solve(linkage, goals, Prior(grip.angles, precision), root, grip.wrist, grip.angles, 10)
        hands = Hands(wrist[None], angles[None])
        for left in range(CLOSINGS, -1, -1):
            touch = feeler.lightly(*hands, SNUGLY.reach)
            if (misfit := self._misfit(touch)) <= 1 or not left:
                break
            prior = Prior(hands.angles, precision)
            hands = close(linkage, lambda *_, felt=touch: felt, hands, prior, self._bearing, SNUGLY)
        (wrist,), (angles,) = hands
        opened = hand.skeleton.clip(grip.opened + angles - grip.angles)
        return replace(grip, wrist=wrist, angles=angles, opened=opened) if misfit <= PASSABLE else None

    def _misfit(self, touch: Touch) -> float:
        """Up to 1 is a fit."""
        looser = (_gaps_by_bone(touch)[self._bearing] - self._gaps[self._bearing].clip(min=0)).max(initial=0.0)
        return float(max(looser / LOOSER, (self._deepest - touch.whole.gaps.min()) / DEEPER))

    @cached_property
    def _touch(self) -> Touch:
        return self._feeler.finely(self.grip.wrist[None], self.grip.angles[None])

    @cached_property
    def _gaps(self) -> np.ndarray:
        return _gaps_by_bone(self._touch)

    @cached_property
    def _bearing(self) -> np.ndarray:
        return np.flatnonzero(self._gaps < BEARING)

    @cached_property
    def _deepest(self) -> float:
        return float(min(self._touch.whole.gaps.min(), 0.0))

    @cached_property
    def _goals(self) -> Goals:
        """Each bearing bone's nearest point stays about where it is, and the skin round it stays out of things."""
        whole = self._touch.whole
        joints, (points,), (gaps,), (normals,) = whole
        bears = (gaps == self._gaps[joints]) & (gaps < BEARING)
        targets = points - normals * np.where(bears, 0.0, gaps.clip(min=0))[:, None]
        metrics = planar(normals, np.full(len(gaps), GAP)) + np.multiply.outer(bears, np.eye(3) / SLIDE**2)
        local = apply(invert(self._touch.frames[0])[joints], points)
        near = (gaps < NEARBY) & normals.any(axis=1)
        return Goals(*(values[near] for values in (joints, local, targets, metrics, normals * ~bears[:, None])))


@lru_cache(maxsize=2)
def _fingertip(hand: Hand) -> np.ndarray:
    return hand.keypoints(np.eye(4), POINTING)[TIPS[1]]


def _gaps_by_bone(touch: Touch) -> np.ndarray:
    """(21,) from the object, of one hand."""
    gaps = np.full(touch.frames.shape[1], np.inf)
    np.minimum.at(gaps, touch.thing.joints, touch.thing.gaps[0])
    return gaps
