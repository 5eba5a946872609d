"""Leads both gloved hands through the poses at once, and checks each pose by what the earlier ones read."""

import logging
from collections.abc import Callable, Mapping

import numpy as np

from actioncap.body.hand import Hand, Side
from actioncap.recording.readings import Glove
from actioncap.sources.gloves.fitting import fit_glove
from actioncap.sources.gloves.guide import TRIES, Guide, PoseError, watch_gloves
from actioncap.sources.gloves.poses import CLOSE_TOGETHER, CLOSED, TOUCHES, UNEQUAL, WIDE_APART, Pose, in_words
from actioncap.sources.gloves.response import GloveFit, usual_responses
from actioncap.sources.gloves.sensors import FINGERS, QUANTITIES

log = logging.getLogger(__name__)
# Shares of the sensors' usual travel from open to fist: what is expected, and the least that an odd glove may give.
PROPER_FIST, FAINT_FIST = 0.4, 0.06
# Shares of this hand's own travel. A sensor that has less is dead; a finger that has less is open; a spread has more.
DEAD, OPEN, SPREADING = 0.1, 0.25, 0.3
# By this share, fingers that are to be bent lead the others. In a touch the neighbours may be drawn along.
LEAD, LEAD_IN_A_TOUCH = 0.25, -0.05


class _GlovedHand:
    """What one glove has read so far."""

    def __init__(self, glove: Glove, opened: np.ndarray) -> None:
        usual = usual_responses(glove)
        self.glove, self.names, self.dead = glove, list(usual), set[str]()
        self.held: dict[str, tuple[Pose, np.ndarray]] = {}
        self._opened, self._columns = opened, [glove.sensors.index(name) for name in usual]
        self._gains = np.array([response.gain for response in usual.values()])
        self._weights = np.array([QUANTITIES[name].weights for name in usual])
        self._digits = np.array([QUANTITIES[name].digit or "" for name in usual])
        # The sensors that should move when the hand spreads.
        self.spreading = (self._digits == "") & (abs(self._expected(CLOSE_TOGETHER, WIDE_APART)) > np.radians(10))
        self.has_cross_talk = any(QUANTITIES[name].between for name in usual)

    def fault(self, pose: Pose, reading: np.ndarray, *, fist: float) -> str | None:
        """What the hand, or its finger, fails to do."""
        bending = self._digits != ""
        if pose is CLOSED:
            closed = abs(self._shares(self._opened, reading, CLOSED))[bending]
            return None if np.median(closed) > fist else "hand is not closed"
        if pose is CLOSE_TOGETHER:
            left = np.median(abs(self._shares(self._reading(CLOSED), reading, CLOSED))[bending])
            whole = np.median(abs(self._shares(self._reading(CLOSED), self._opened, CLOSED))[bending])
            return None if left > (1 - OPEN) * whole else "hand is not flat"
        curls = self._curls(reading)
        if pose is WIDE_APART:
            spread = abs(self._shares(self._reading(CLOSE_TOGETHER), reading, WIDE_APART))[self.spreading]
            is_spread = not spread.size or np.percentile(spread, 60) > SPREADING * min(self._travel(), 1.0)
            return None if is_spread and np.median(list(curls.values()) or [0]) < OPEN else "hand is not spread"
        others = max((curl for finger, curl in curls.items() if finger not in pose.bent), default=0.0)
        least = max(OPEN, others + (LEAD_IN_A_TOUCH if pose.touch else LEAD))
        lagging = [finger for finger in pose.bent if curls.get(finger, np.inf) < least]
        return f"{in_words(lagging[0])} is not bent more than the others" if lagging else None

    def unmoved(self) -> set[str]:
        """The sensors that should have moved in the poses so far, and did not."""
        poses, readings = zip(*self.held.values(), strict=True)
        moved = abs(self._gains) * np.ptp(readings, axis=0)[self._columns]
        expected = np.ptp([self._weights @ pose.angles for pose in poses], axis=0)
        tried = (self._digits != "") | (self.spreading & (WIDE_APART.name in self.held))
        return {self.names[i] for i in np.flatnonzero(tried & (moved < DEAD * self._travel() * expected))}

    def _reading(self, pose: Pose) -> np.ndarray:
        return self.held[pose.name][1]

    def _expected(self, first: Pose, second: Pose) -> np.ndarray:
        return self._weights @ (second.angles - first.angles)

    def _shares(self, start: np.ndarray, end: np.ndarray, pose: Pose) -> np.ndarray:
        """How far each sensor has moved, as a share of its usual way from a flat hand to this pose."""
        expected = self._expected(CLOSE_TOGETHER, pose)
        return self._gains * (end - start)[self._columns] / np.where(expected == 0, np.inf, expected)

    def _travel(self) -> float:
        """This hand's travel from flat to fist, beside the usual."""
        shares = self._shares(self._reading(CLOSE_TOGETHER), self._reading(CLOSED), CLOSED)
        return float(np.median(abs(shares[self._digits != ""])))

    def _curls(self, reading: np.ndarray) -> dict[str, float]:
        """From 0 for flat to 1 as in the fist, for the fingers whose sensors work."""
        flat = self._reading(CLOSE_TOGETHER)
        now, whole = self._shares(flat, reading, CLOSED), self._shares(flat, self._reading(CLOSED), CLOSED)
        working = {finger: (self._digits == finger) & (abs(whole) > DEAD * self._travel()) for finger in FINGERS}
        return {finger: float(np.mean(now[own] / whole[own])) for finger, own in working.items() if own.any()}


def can_be_calibrated(glove: Glove) -> bool:
    return any(QUANTITIES[name].digit for name in usual_responses(glove))


def calibrate_gloves(
    guide: Guide, gloves: Mapping[Side, Glove], hand_of: Callable[[Side], Hand]
) -> dict[tuple[Side, str], GloveFit]:
    """The hands are open at the start. Without a fist and a flat hand it fails; other poses may be left out."""
    watch = watch_gloves(gloves)
    hands = {side: _GlovedHand(gloves[side], opened) for side, opened in guide.hold("", gloves, watch).items()}

    def take(pose: Pose, *, fist: float = PROPER_FIST, tries: int = TRIES) -> None:
        def fault(held: Mapping[Side, np.ndarray]) -> str | None:
            faults = ((side, hand.fault(pose, held[side], fist=fist)) for side, hand in hands.items())
            return next((f"the {side} {found}" for side, found in faults if found), None)

        for side, reading in guide.hold(pose.prompt, gloves, watch, fault, tries).items():
            hands[side].held[pose.name] = pose, reading

    def take_if_possible(pose: Pose) -> None:
        try:
            take(pose)
        except PoseError as error:
            log.warning("left out the pose '%s': %s", pose.name, error)

    for is_first in (True, False):
        try:
            take(CLOSED, tries=TRIES - 1)
        except PoseError:
            take(CLOSED, fist=FAINT_FIST, tries=1)
        take(CLOSE_TOGETHER)
        if any(hand.spreading.any() for hand in hands.values()):
            take_if_possible(WIDE_APART)
        for hand in hands.values():
            hand.dead = hand.unmoved()
        if not (dead := ", ".join(f"{side} {name}" for side, hand in hands.items() for name in sorted(hand.dead))):
            break
        if is_first:
            guide.say(f"These sensors did not move: {dead}. Pull the glove snug, and try once more.")
        else:
            log.warning("dead, so the posture model stands in for them: %s", dead)
    for pose in (*UNEQUAL * any(hand.has_cross_talk for hand in hands.values()), *TOUCHES):
        take_if_possible(pose)
    return {
        (side, hand.glove.model): fit_glove(hand.glove, hand_of(side), list(hand.held.values()), hand.dead)
        for side, hand in hands.items()
    }
