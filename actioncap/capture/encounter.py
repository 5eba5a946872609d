"""A free hand's contact with one object, which may become a touch or a hold. Metres and seconds."""

import math
from collections.abc import Sequence

import numpy as np

from actioncap.capture.contact import CLEAR, TOUCHING
from actioncap.capture.onsets import separation
from actioncap.capture.sample import Sample

# With this little slack the fingers are round the object, each within about a centimetre.
FIRM = 0.026
# After a release they must close by this much to grasp again.
CLOSING = 0.01
# Fingers that get no tighter than this for this long have settled.
TIGHTER, SETTLING = 0.0015, 0.12
# Less slack than this is tracking error, not a tighter grip.
TIGHT = 0.002
# Fingers are closing while their tips come nearer by this much, and a hand is still within this. A hand that hasn't
# closed within this many seconds is only passing.
SHUTTING, DRIFT, CLOSED_WITHIN = 0.006, 0.005, 0.8
# Or while a glove's five curls gain this much: real fingers go on where the model's stop, and their end names a grasp.
CURLING = 0.03
# An object this far from where it was has been moved.
MOVED = 0.015
# A contact survives a break this long.
BREAK = 0.1
# A touch stays within this of its deepest for this long, slower than this; anything less is brushing past.
PRESSING, SHORTEST_TOUCH, SLIDING_SPEED = 0.004, 0.06, 0.15
# A hand that is leaving what it has let go of is often near it again, so a touch then has to last this long.
SHORTEST_ON_LEAVING = 0.25


class Encounter:
    def __init__(self, name: str, first: Sample, centre: np.ndarray, *, intended: bool) -> None:
        """`intended` is false for contact left over from a hold, or there from the start: that is never a touch."""
        self.name, self.first, self.intended = name, first, intended
        self.deepest = self.arrival = self.departure = first
        self.approach: Sequence[Sample] = ()  # what led up to `arrival`
        self._centre, self._last = centre, first  # with contact
        self._tightest: Sample | None = None
        self._widest, self._impaled, self._shortest = math.inf, False, SHORTEST_TOUCH
        self.at_rest, self._moved_since = first, math.inf

    def after_release(self) -> None:
        self._widest = self.first.near[self.name].slack

    def on_leaving(self) -> None:
        self._shortest = SHORTEST_ON_LEAVING

    def after_turning_up(self) -> None:
        """A hand that is stuck through the object, or in it with nothing on the far side, only seems to be round it."""
        slack = self.first.near[self.name].slack
        self._impaled = self.depth > TOUCHING or (self.depth > 0 and CLEAR - self.depth < slack < FIRM)

    def overlook_leap(self, sample: Sample) -> None:
        """A tracked object is seen again. If that is far from where it was lost, this hand was not seen to move it."""
        if separation(sample.poses[self.name], self._last.poses[self.name], self._centre) > MOVED:
            self.at_rest, self._moved_since = sample, math.inf

    def update(self, sample: Sample, history: Sequence[Sample]) -> None:
        proximity = sample.near.get(self.name)
        slack = proximity.slack if proximity else math.inf
        self._widest = max(self._widest, slack)
        self._impaled &= slack < FIRM or (proximity is not None and proximity.gap < 0)
        if self._impaled or slack > min(FIRM, self._widest - CLOSING):
            self._tightest = None
        elif self._tightest is None or self._is_still_arriving(self._tightest, sample, history):
            self._tightest = sample
        if proximity is None or proximity.gap > CLEAR:
            return
        self._last = sample
        if not self.approach or proximity.gap < self.arrival.near[self.name].gap - PRESSING / 2:
            self.arrival, self.approach = sample, list(history) if self.intended else [sample]
        if proximity.gap < self.deepest.near[self.name].gap:
            self.deepest = sample
        if proximity.gap < self.deepest.near[self.name].gap + PRESSING:
            self.departure = sample
        pose, rest = sample.poses[self.name], self.at_rest.poses[self.name]
        moved = pose is not rest and separation(pose, rest, self._centre) > MOVED
        self._moved_since = min(self._moved_since, sample.time) if moved else math.inf

    def _is_still_arriving(self, since: Sample, now: Sample, history: Sequence[Sample]) -> bool:
        """Whether the fingers are still closing, or the hand is coming in with fingers that have yet to."""
        tighter = max(now.near[self.name].slack, TIGHT) < since.near[self.name].slack - TIGHTER
        if tighter or now.aperture < since.aperture - SHUTTING:
            return True
        if now.curls is not None and since.curls is not None and np.mean(now.curls - since.curls) > CURLING:
            return True
        moving = math.dist(now.centres[0], since.centres[0]) > DRIFT and now.time - since.time < SETTLING
        if not moving or self.first is history[0]:
            return False
        widest = max(sample.aperture for sample in history if sample.time > now.time - CLOSED_WITHIN)
        return widest - now.aperture < 2 * SHUTTING and now.near[self.name].slack > FIRM / 4

    @property
    def depth(self) -> float:
        return -self.deepest.near[self.name].gap

    def is_over(self, time: float) -> bool:
        return time - self._last.time > BREAK

    def settled_grasp(self, time: float) -> Sample | None:
        """The sample at which the fingers came to rest round the object, once they have."""
        return self._tightest if self._tightest and time - self._tightest.time >= SETTLING else None

    def has_moved_it(self, time: float) -> bool:
        return time - self._moved_since >= BREAK / 2

    def is_touch(self) -> bool:
        lasted = self.departure.time - self.arrival.time
        sensor = self.deepest.near[self.name].gaps.argmin()
        slid = math.dist(*(sample.near[self.name].centres[sensor] for sample in (self.arrival, self.departure)))
        return self.intended and lasted >= self._shortest and slid < PRESSING + SLIDING_SPEED * lasted
