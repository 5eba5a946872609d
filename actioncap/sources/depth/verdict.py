"""Whether a fit can be trusted. A hand can be bent to suit a head or a bottle, so a small error is not enough."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.body.hand import TIPS
from actioncap.geometry.transforms import apply, frame_from_xy, invert, perpendicular
from actioncap.sources.depth.camera import Shot
from actioncap.sources.depth.capsules import FOREARM, JOINTS
from actioncap.sources.depth.fitting import VOXEL, Evidence, Fit

# A point this far from the hand is not explained by it, and a bone this far out is not there. Metres.
STRAY, EXPOSED = 0.009, 0.008
# A reading bears a bone out if it lies between so far before it and so far behind it: the hand may hide its own bones.
BEFORE, BEHIND = 0.07, 0.01
# A forearm that is in view has at least this share of the points.
FOREARM_POINTS = 0.1
_OF_HAND, _LAST_BONES = JOINTS != FOREARM, np.flatnonzero(np.isin(JOINTS + 1, TIPS))


class Signs(NamedTuple):
    area: float  # m² of the hand that is seen
    residual: float  # the mean distance of its points from it
    relief: float  # their mean distance from a smooth surface
    hollow: float  # their mean depth under their convex hull
    strays: float  # the share of all points that it leaves unexplained
    exposed: int  # bones in empty space
    borne_out: float  # the share of its bones that a camera sees, or sees the hand in front of
    gaps: int  # pairs of digits that a camera sees, and sees between
    has_arm: bool

    @classmethod
    def of(cls, fit: Fit, evidence: Evidence) -> "Signs":
        own, (points, rays, cameras) = _OF_HAND[fit.nearest], evidence.seen
        if own.sum() < 10:
            return cls(0.0, np.inf, 0.0, 0.0, 1.0, len(JOINTS), 0.0, 0, False)
        best = own & (cameras == np.bincount(cameras[own]).argmax())
        bones = fit.capsules[_OF_HAND, :, :3].mean(axis=1)
        before = _before(evidence.shot, np.vstack([bones, (bones[_LAST_BONES[1:]] + bones[_LAST_BONES[:-1]]) / 2]))
        seen, between = (before < BEFORE) & (before > -BEHIND), before[:, len(bones) :] < -2 * BEHIND
        return cls(
            int(best.sum()) * evidence.weight * VOXEL**2,
            float(fit.distances[own].mean()),
            _relief(points.T[best], rays.T[best].mean(axis=0)),
            _hollow(points.T[best], rays.T[best].mean(axis=0)),
            float(np.mean(fit.distances > np.where(own, STRAY, 2 * STRAY))),
            int(np.sum(fit.exposed[_OF_HAND] > EXPOSED)),
            float(seen[:, : len(bones)].any(axis=0).mean()),
            int((between & seen[:, _LAST_BONES[1:]] & seen[:, _LAST_BONES[:-1]]).sum(axis=1).max()),
            bool(own.mean() < 1 - FOREARM_POINTS),
        )

    @property
    def are_promising(self) -> bool:
        """For a hand that may be of another size."""
        return self.residual < 0.005 and self.strays < 0.2 and self.area > 0.004

    @property
    def suffice_to_keep(self) -> bool:
        fits = self.residual < 0.0035 and self.strays < 0.08 and self.exposed <= 2
        shaped = self.gaps > 0 or (self.relief > self.residual and self.hollow > self.residual / 2)
        return fits and shaped and self.area > 0.0025 and self.borne_out > 0.6

    @property
    def suffice_to_begin(self) -> bool:
        """It must have fingers apart, or be on an arm and explain its points better than simpler shapes do."""
        spread = self.gaps >= 2 and self.hollow > self.residual / 2
        closed = self.has_arm and self.relief > 1.7 * self.residual and self.hollow > self.residual
        well_seen = self.strays < 0.04 and self.area > 0.004 and self.borne_out > 0.7
        return self.suffice_to_keep and well_seen and (spread or closed)


def _relief(points: np.ndarray, ray: np.ndarray) -> float:
    """The mean distance along a ray of points (n, 3) from the best quadric."""
    z, x, y = ((points - points.mean(axis=0)) @ frame_from_xy(ray, perpendicular(ray))).T
    terms = np.column_stack([np.ones(len(x)), x, y, x * x, x * y, y * y])
    return float(np.abs(terms @ np.linalg.lstsq(terms, z)[0] - z).mean())


def _hollow(points: np.ndarray, ray: np.ndarray) -> float:
    """Bottles and boxes are convex, and hands are not."""
    planes = ConvexHull(np.vstack([points, points.mean(axis=0) + 10 * ray]), qhull_options="QJ").equations
    return float(-(points @ planes[:, :3].T + planes[:, 3]).max(axis=1).mean())


def _before(shot: Shot, places: np.ndarray) -> np.ndarray:
    """How far (cameras, n) each camera's reading lies before each place. No reading is far behind; NaN out of view."""
    found = []
    for image, size, lens, pose in zip(*shot, strict=True):
        local = apply(invert(pose), places)
        u, v = np.rint(local[:, :2] / local[:, 2:] * lens[:2] + lens[2:4]).clip(-1, size[::-1]).astype(int).T
        within = (u >= 0) & (u < size[1]) & (v >= 0) & (v < size[0])
        depths = image[v * within, u * within] * lens[4]
        found.append(np.where(within, np.where(depths > 0, local[:, 2] - depths, -np.inf), np.nan))
    return np.array(found)
