"""Follows one hand from frame to frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import make_pose
from actioncap.sources.depth.camera import Shot, View
from actioncap.sources.depth.cloud import Cloud
from actioncap.sources.depth.finding import cloud_of, find
from actioncap.sources.depth.fitting import Evidence, Fit, Fitter, expected
from actioncap.sources.depth.gathering import gather
from actioncap.sources.depth.hypotheses import explore
from actioncap.sources.depth.limbs import Limb
from actioncap.sources.depth.verdict import Signs

# How fast a finger joint may turn unseen, in rad/s, and the share of the wrist's velocity that lasts.
FINGER_RATE, MOMENTUM = 8.0, 0.8
# Other starts are drawn to the last posture only by this much, in 1/rad², since that may have been wrong.
LOOSE_PULL = 2.0
# Points for trying starts, and for the final fit; with fewer than the last there is no hand.
TRIAL_POINTS, FINAL_POINTS, FEWEST_POINTS = 160, 450, 30
# A fit that is this many times worse than the one before has lost the hand.
WORSENING = 2.0


class Sighting(NamedTuple):
    fit: Fit
    cloud: Cloud
    signs: Signs

    @property
    def misfit(self) -> float:
        """The error of a point, by which fits to different clouds compare."""
        return self.fit.error / len(self.cloud.points)

    def continues(self, last: "Sighting") -> bool:
        """Whether it passes as the same hand a moment later."""
        return self.signs.suffice_to_keep and self.misfit < WORSENING * last.misfit


class Scope(NamedTuple):
    """One instant, as one hand's tracker has it."""

    fitter: Fitter
    views: Sequence[View]
    shot: Shot
    others: list[np.ndarray]  # places (n, 3) in the other hand's bones
    random: np.random.Generator

    def follow(self, last: Fit, velocity: np.ndarray, step: float, tries: int) -> Sighting | None:
        """From a fit of `step` seconds ago."""
        shift, pull = make_pose(MOMENTUM * step * velocity), (FINGER_RATE * step) ** -2
        wrist, prior = shift @ last.wrist, expected(last.angles, pull)
        cloud = self._gather(last.bones + shift[:3, 3], wrist)
        if len(cloud.points) < FEWEST_POINTS:
            return None
        trial = Evidence.of(self.shot, cloud, TRIAL_POINTS)
        best = self.fitter.fit(trial, wrist, last.angles, prior, 5)
        if tries:
            # Gross motion: the hand first moves as one body, so that no finger is left behind on another's points.
            carried = self.fitter.fit(trial, last.wrist, last.angles, prior, 4, rigid=True)
            gross = self.fitter.fit(trial, carried.wrist, last.angles, prior, 3)
            best, loose = min(best, gross, key=lambda fit: fit.error), expected(last.angles, LOOSE_PULL)
            judged = self.fitter.fit(trial, best.wrist, best.angles, loose, 0)
            best = explore(self.fitter, trial, judged, loose, tries, self.random)
        return self._finish(best, cloud, pull)

    def settle(self, rough: Fit, tries: int) -> Sighting | None:
        """From a fit to some other choice of this instant's points."""
        cloud = self._gather(rough.bones, rough.wrist)
        if len(cloud.points) < FEWEST_POINTS:
            return None
        trial, prior = Evidence.of(self.shot, cloud, TRIAL_POINTS), expected(rough.angles)
        start = self.fitter.fit(trial, rough.wrist, rough.angles, prior, 4)
        return self._finish(explore(self.fitter, trial, start, prior, tries, self.random), cloud, 0.0)

    def find(self, limb: Limb, starts: int) -> Sighting | None:
        cloud = cloud_of(limb, self.views)
        if len(cloud.points) < FEWEST_POINTS:
            return None
        return self.settle(find(self.fitter, self.shot, cloud, limb, starts, self.random), starts // 2)

    def begin_anew(self, held: Sighting, starts: int) -> Sighting:
        """On the same points, in case the whole hand lies the wrong way round."""
        points, arm = held.cloud.points, held.fit.capsules[-1, :, :3]
        along = held.fit.wrist[:3, 0] + (arm[0] - arm[1]) / np.linalg.norm(arm[0] - arm[1])
        limb = Limb(points, points[np.argmax(points @ along)], along / np.linalg.norm(along))
        return self._finish(find(self.fitter, self.shot, held.cloud, limb, starts, self.random), held.cloud, 0.0)

    def _gather(self, bones: np.ndarray, wrist: np.ndarray) -> Cloud:
        return gather(self.views, bones, self.fitter.middle(wrist), self.fitter.radius, self.others)

    def _finish(self, fit: Fit, cloud: Cloud, pull: float) -> Sighting:
        evidence = Evidence.of(self.shot, cloud, FINAL_POINTS)
        final = self.fitter.fit(evidence, fit.wrist, fit.angles, expected(fit.angles, pull), 3)
        # Judged without the pull, so that it compares with a fit that has no past.
        final = self.fitter.fit(evidence, final.wrist, final.angles, expected(final.angles), 0)
        return Sighting(final, cloud, Signs.of(final, evidence))
