"""Tells from the fingers alone whether they still have what they grasped. Metres and seconds."""

import math

from actioncap.capture.contact import CLEAR
from actioncap.capture.encounter import FIRM
from actioncap.capture.sample import Sample

# The fingers have opened when the slack has grown by the first of these, or their tips have parted by the second.
OPENING, PARTING = 0.014, 0.022
# A grip that loosens more slowly than this, in metres a second, is only easing.
EASING = 0.01
# A lost grip is a release after the first time. That lasts until the hand is clear, or the second at most.
DOUBT, LONGEST_RELEASE = 0.15, 0.3


class GraspWatch:
    def __init__(self, name: str, grasp: Sample, *, glued: bool) -> None:
        """A `glued` object goes wherever the hand does, so that only the fingers' opening can free it."""
        self._name, self._glued = name, glued
        self._tightest = self._usual = self._slack(grasp)  # the least slack, and the same allowing for easing
        self._narrowest = grasp.aperture
        self.gripped = self.snug = grasp  # the last samples with a grip, and with a tight one
        self.clear: Sample | None = None  # the first since then with the hand off the object
        self.excused_until = -math.inf  # what went unseen till then doesn't count against the grip

    def update(self, sample: Sample, *, known_to_hold: bool = False) -> None:
        slack, eased = self._slack(sample), EASING * (sample.time - self.gripped.time)
        self._tightest = max(min(self._tightest, slack), 0.0)
        self._usual = max(min(self._usual + eased * (slack < FIRM), slack), 0.0)
        self._narrowest = min(self._narrowest + eased, sample.aperture)
        if slack <= self._usual + OPENING / 3 and self._parted(sample) < 1 / 3 and (self._glued or slack < math.inf):
            self.snug = sample
        if self.would_grip(sample) or known_to_hold:
            self.gripped, self.clear = sample, None
        elif self.clear is None:
            proximity = sample.near.get(self._name)
            if proximity is None or proximity.gap > CLEAR or self.lost_for(sample) >= LONGEST_RELEASE:
                self.clear = sample

    def would_grip(self, sample: Sample) -> bool:
        if self._glued:
            return self._slack(sample) <= self._tightest + OPENING and self._parted(sample) < 1
        # What isn't glued can't be dragged off by mistake, so fingers that merely shift on it still have it.
        return self._slack(sample) < max(self._usual + OPENING, FIRM)

    def lost_for(self, sample: Sample) -> float:
        return sample.time - max(self.gripped.time, self.excused_until)

    def go_on_from(self, other: "GraspWatch") -> None:
        self.gripped, self.snug, self.clear = other.gripped, other.snug, other.clear

    def _parted(self, sample: Sample) -> float:
        return (sample.aperture - self._narrowest) / PARTING if self._glued else 0.0

    def _slack(self, sample: Sample) -> float:
        proximity = sample.near.get(self._name)
        return proximity.slack if proximity else math.inf
