"""Fits a hand with no past to the end of a limb: many rough starts, of which ever fewer are carried on."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from actioncap.geometry.transforms import frame_from_xy, make_pose, perpendicular, unit
from actioncap.models.prototypes import FLAT, POINTING, PROTOTYPES, RELAXED
from actioncap.sources.depth.camera import Shot, View
from actioncap.sources.depth.cloud import Cloud, cloud_within
from actioncap.sources.depth.fitting import VOXEL, Evidence, Fit, Fitter, expected
from actioncap.sources.depth.hypotheses import explore
from actioncap.sources.depth.limbs import Limb
from actioncap.sources.depth.subject import FIST

_POSTURES = np.pad(
    [FLAT, FLAT, RELAXED, FIST, POINTING, PROTOTYPES["SPHERICAL"].narrow, PROTOTYPES["PALMAR"].narrow], ((0, 0), (0, 2))
)
# How far a start's direction is off the limb's, in radians; and how far the bones lie behind what is seen, in metres.
ASKEW, UNDER_SKIN = 0.3, 0.012
# How firmly a start keeps its posture at first, in 1/rad².
PULL = 2.0
# The cloud is taken this far round a limb's own coarse points.
AROUND = 0.02
# Points for the first look at a start, and for the second.
GLANCE, LOOK = 60, 150


def cloud_of(limb: Limb, views: Sequence[View]) -> Cloud:
    """Other cameras see the limb's far side too."""
    middle = limb.points.mean(axis=0)
    cloud = cloud_within(views, VOXEL, middle, np.linalg.norm(limb.points - middle, axis=1).max() + AROUND)
    return cloud.part(KDTree(limb.points).query(cloud.points)[0] < AROUND * min(len(views), 2))


def find(fitter: Fitter, shot: Shot, cloud: Cloud, limb: Limb, starts: int, random: np.random.Generator) -> Fit:
    glance, look = (Evidence.of(shot, cloud, most) for most in (GLANCE, LOOK))
    priors = [expected(posture, PULL) for posture in _POSTURES]
    tips = fitter.skeleton.frames(np.eye(4), _POSTURES)[..., 0, 3].max(axis=1)
    ray, side = unit(glance.seen.rays.mean(axis=1)), perpendicular(limb.direction)
    first, fits = random.integers(len(_POSTURES)), []
    for number, roll in enumerate(2 * np.pi * (random.random() + 0.618034 * np.arange(starts))):
        posture = (first + number) % len(_POSTURES)
        along = unit(limb.direction + random.normal(0, ASKEW, 3))
        turn = frame_from_xy(along, np.cos(roll) * side + np.sin(roll) * np.cross(limb.direction, side))
        # The hand's furthest point goes to the cloud's, and its axis through the middle of the points that it spans.
        heights = cloud.points @ along
        wrist = heights.max() - tips[posture]
        middle = cloud.points[heights > wrist].mean(axis=0) + UNDER_SKIN * ray
        place = middle + along * (wrist - middle @ along) + UNDER_SKIN * turn[:, 2]
        rough = fitter.fit(glance, make_pose(place, turn), _POSTURES[posture], priors[posture], 3, rigid=True)
        fits.append(fitter.fit(glance, rough.wrist, rough.angles, priors[posture], 4))
    fits = [fitter.fit(look, fit.wrist, fit.angles, expected(fit.angles), 6) for fit in _best(fits, starts // 4)]
    for share in (8, 16):
        fits = [explore(fitter, look, fit, expected(fit.angles), 8, random) for fit in _best(fits, starts // share)]
    return _best(fits, 1)[0]


def _best(fits: list[Fit], count: int) -> list[Fit]:
    return sorted(fits, key=lambda fit: fit.error)[: max(count, 1)]
