"""One person's hand, fitted to what the cameras see from a given start, and the error by which fits are judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, Hand
from actioncap.body.objective import Prior
from actioncap.geometry.transforms import apply, unit
from actioncap.models.postures import posture_model
from actioncap.recording.frames import HandState
from actioncap.sources.depth import solver
from actioncap.sources.depth.camera import Shot
from actioncap.sources.depth.capsules import DIGIT_OF, FOREARM, JOINTS, Capsules, with_forearm
from actioncap.sources.depth.cloud import Cloud
from actioncap.sources.depth.constraints import Seen
from actioncap.sources.steadying import Components, steadied

ANGLES = len(ANGLE_NAMES)
VOXEL = 0.007
# The standard deviations of the wrist's flexion and deviation, radians.
WRIST_BENDS = np.radians([25.0, 12.0])
# What a metre costs between a bone and its worst point, and up to how many metres.
WORST_POINT, FURTHEST_POINT = 500.0, 0.03
# The middle of what is fitted, in hand lengths from the wrist, and its radius, which takes in some of the forearm.
MIDDLE, RADIUS = np.array([0.4, 0.0, -0.08]), 0.8
Locks = Mapping[int, float]  # the angle in radians at which each locked index of a posture stays


class Evidence(NamedTuple):
    """The points that are taken for one hand's, and the images that they are from."""

    shot: Shot
    seen: Seen
    weight: float  # for how many voxels each point stands

    @classmethod
    def of(cls, shot: Shot, cloud: Cloud, most: int) -> "Evidence":
        """With no more than so many points."""
        count = len(cloud.points)
        points, cameras = cloud.part(scattered(count)[:most]) if count > most else cloud
        rays = unit(points - shot.poses[cameras, :3, 3])
        return cls(shot, Seen(points.T.copy(), rays.T.copy(), cameras), max(count / most, 1.0))


@dataclass(frozen=True, eq=False)
class Fit:
    wrist: np.ndarray  # (4, 4)
    angles: np.ndarray  # (24,) the hand's and then the forearm's
    cost: float  # of the constraints and the posture
    capsules: np.ndarray  # (capsules, 2, 4) their ends in the scene, with their radii
    nearest: np.ndarray  # (points,) capsules
    distances: np.ndarray  # (points,) from them
    exposed: np.ndarray  # (capsules,) how far each stands out into space that a camera sees through

    @property
    def state(self) -> HandState:
        return HandState(self.wrist, self.angles[:ANGLES])

    @cached_property
    def worst(self) -> np.ndarray:
        """The distance (capsules,) of the furthest of each one's points."""
        worst = np.zeros(len(JOINTS))
        np.maximum.at(worst, self.nearest, self.distances)
        return np.minimum(worst, FURTHEST_POINT) * (JOINTS != FOREARM)

    @cached_property
    def error(self) -> float:
        """Each bone's worst point counts beside the cost, so that the few points of a missed finger tell."""
        return self.cost + WORST_POINT * float(self.worst.sum())

    @cached_property
    def bones(self) -> np.ndarray:
        """Places (n, 3) along the capsules' axes."""
        return (np.array([[0.8, 0.2], [0.5, 0.5], [0.0, 1.0]]) @ self.capsules[..., :3]).reshape(-1, 3)

    @property
    def trouble(self) -> np.ndarray:
        """How badly each digit (5,) fits, in metres."""
        return np.bincount(DIGIT_OF + 1, self.worst + self.exposed)[1:]


class Fitter:
    def __init__(self, hand: Hand, locks: Locks | None = None) -> None:
        self.hand, self.locks, self.skeleton = hand, dict(locks or {}), with_forearm(hand)
        self.limits = self.skeleton.limits.copy()
        for index, angle in self.locks.items():
            self.limits[index] = angle
        self.capsules = Capsules.of(hand)
        self.radius = RADIUS * hand.length

    def middle(self, wrist: np.ndarray) -> np.ndarray:
        return apply(wrist, MIDDLE * self.hand.length)

    def fit(
        self, evidence: Evidence, wrist: np.ndarray, angles: np.ndarray, prior: Prior, steps: int, rigid: bool = False
    ) -> Fit:
        """A `rigid` hand moves as one body."""
        angles = np.minimum(np.maximum(angles, self.limits[:, 0]), self.limits[:, 1])
        limits = np.column_stack([angles, angles]) if rigid else self.limits
        linkage, (shot, seen, weight) = (*self.skeleton.linkage[:-1], limits), evidence
        wrist, angles, cost, *found = solver.fit(
            linkage, tuple(self.capsules), tuple(shot), tuple(seen), weight, tuple(prior), wrist, angles, steps
        )
        apart = angles - prior.mean
        return Fit(wrist, angles, cost + float(apart @ prior.precision @ apart), *found)


def expected(angles: np.ndarray, pull: float = 0.0) -> Prior:
    """The posture model near these angles (24,), with a pull to them in 1/rad²."""
    mean, precision = np.zeros(len(angles)), np.diag(np.append(np.zeros(ANGLES), WRIST_BENDS**-2 + pull))
    mean[:ANGLES], precision[:ANGLES, :ANGLES] = steadied(_components(), angles[:ANGLES], pull)
    mean[ANGLES:] = angles[ANGLES:] * pull / precision.diagonal()[ANGLES:]
    return Prior(mean, precision)


@cache
def _components() -> Components:
    return Components.of(posture_model())


def scattered(count: int) -> np.ndarray:
    """All indices, in an order of which any beginning is spread evenly."""
    return np.argsort(np.arange(count) * 0.6180339887 % 1)
