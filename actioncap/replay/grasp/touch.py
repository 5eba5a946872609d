"""What posed hands feel of the object, of other things and of their own fingers: roughly, or with their skin."""

from typing import NamedTuple

import numpy as np

from actioncap.body.flesh import Flesh
from actioncap.body.hand import DIGIT_JOINTS, JOINT_NAMES
from actioncap.body.sensors import Sensors
from actioncap.geometry.transforms import unit
from actioncap.replay.grasp.contours import Contours, contours_of
from actioncap.replay.grasp.errand import Errand
from actioncap.replay.obstacles.solids import Crowd, Solid
from actioncap.replay.stage import Obstacle, clearance

# How far the spheres feel the object and other things, how far the skin feels either, and how far the core.
SPHERE_RANGES, SKIN_RANGE, CORE_RANGE = (0.045, 0.03), 0.008, 0.002
# This far under the skin, nothing should be nearer than the second.
UNDER, UNDER_ROOM = 0.004, 0.0027
# Fingers are soft, so two of them may come this near, as a share of their radii.
SQUASH = 0.85
# A fingertip flattens by this much on the table, to get at something thin.
FLATTENING = 0.0012
# For each joint: whether it carries a digit's last bone, and whether any but its first.
_IS_LAST, _IS_OUTER = (np.isin(range(len(JOINT_NAMES)), DIGIT_JOINTS[:, own]) for own in ([2], [1, 2, 3]))


class Probes(NamedTuple):
    """Points on some hands, each with the surface that is nearest to it."""

    joints: np.ndarray  # (n,) that carry them
    points: np.ndarray  # (hands, n, 3)
    gaps: np.ndarray  # (hands, n) from the skin; negative inside
    normals: np.ndarray  # (hands, n, 3) outward; zero if nothing is in range

    @property
    def sunk(self) -> np.ndarray:
        """The sum (hands,) of the squared depths."""
        return np.sum(np.minimum(self.gaps, 0) ** 2, axis=-1)


class Touch(NamedTuple):
    frames: np.ndarray  # (hands, 21, 4, 4)
    thing: Probes
    others: tuple[Probes, ...]  # that only have to keep out of something

    @property
    def whole(self) -> Probes:
        joints, *rest = zip(self.thing, *self.others, strict=True)
        return Probes(np.concatenate(joints), *map(np.hstack, rest))

    def pads(self, bones: np.ndarray) -> Probes:
        """For each of these bones, its probe that is nearest to the object, if that isn't on the side of the nail."""
        joints, points, gaps, normals = self.thing
        backs = self.frames[..., :3, 2][:, joints]
        facing = normals.any(axis=-1) & (np.vecdot(normals, backs) > -0.35)
        by_bone = np.where(facing[:, None] & (joints == bones[:, None]), gaps[:, None], np.inf)
        nearest = np.arange(len(gaps))[:, None], by_bone.argmin(axis=-1)
        return Probes(bones, points[nearest], by_bone.min(axis=-1), normals[nearest])


class Feeler:
    def __init__(self, flesh: Flesh, errand: Errand) -> None:
        self.flesh, self.spheres, self.errand = flesh, flesh.spheres, errand
        self.thing, self.others = [Obstacle(errand.item.shape, np.eye(4))], errand.around
        self._crowd = Crowd([Solid("", shape, pose[None]) for shape, pose in self.others])
        self._outer = np.flatnonzero(_IS_OUTER[self.spheres.joints])
        digits, radii = self.spheres.digits[self._outer], self.spheres.radii[self._outer]
        self._closest = np.where(digits[:, None] != digits, SQUASH * (radii[:, None] + radii), -np.inf)

    def frames(self, wrists: np.ndarray, angles: np.ndarray) -> np.ndarray:
        return wrists[:, None] @ self.flesh.hand.skeleton.frames(np.eye(4), angles)

    def roughly(self, wrists: np.ndarray, angles: np.ndarray) -> Touch:
        frames = self.frames(wrists, angles)
        contours, _ = contours_of(self.flesh)
        thing = _contoured(contours, frames, self.thing, SPHERE_RANGES[0])
        others = _contoured(contours, frames, self.others, SPHERE_RANGES[1])
        return Touch(frames, thing, (_softened(others), self._fingers(self.spheres.centres(frames))))

    def lightly(self, wrists: np.ndarray, angles: np.ndarray, within: float) -> Touch:
        """With one probe for each patch of skin."""
        frames = self.frames(wrists, angles)
        points = self.flesh.posed(frames)
        thing = self._by_patch(points, *clearance(self.thing, points, within))
        return Touch(frames, thing, (self._crowding(points, within), self._fingers(self.spheres.centres(frames))))

    def crowding(self, wrists: np.ndarray, angles: np.ndarray, within: float) -> Probes:
        """As `lightly`, of the other things alone."""
        return self._crowding(self.flesh.posed(self.frames(wrists, angles)), within)

    def finely(self, wrists: np.ndarray, angles: np.ndarray) -> Touch:
        """Likewise. A thin edge can slip in between the points, so they are also tried from under the skin."""
        frames = self.frames(wrists, angles)
        points, centres = self.flesh.posed(frames), self.spheres.centres(frames)
        gaps, normals = clearance(self.thing, points, SKIN_RANGE)
        thing, near = self._by_patch(points, gaps, normals), gaps < UNDER
        others = self._by_patch(points, *clearance(self.others, points, SKIN_RANGE))
        beneath = points[near] + UNDER * unit(centres[:, self.flesh.nearest_spheres][near] - points[near])
        gaps[near], normals[near] = clearance(self.thing, beneath, SKIN_RANGE)
        gaps[near] -= UNDER_ROOM
        return Touch(frames, thing, (_softened(others), self._fingers(centres), self._by_patch(points, gaps, normals)))

    def with_core(self, frames: np.ndarray) -> Probes:
        """Against the object, since a thin wall can pass between two spheres, or two points of skin."""
        _, core = contours_of(self.flesh)
        return _contoured(core, frames, self.thing, self.flesh.core.radii.max() + CORE_RANGE)

    def _crowding(self, points: np.ndarray, within: float) -> Probes:
        near = [Obstacle(shape, pose) for _, shape, (pose,) in self._crowd.near(points, within)]
        return _softened(self._by_patch(points, *clearance(near, points, within)))

    def _by_patch(self, points: np.ndarray, gaps: np.ndarray, normals: np.ndarray) -> Probes:
        patches = self.flesh.patches
        nearest = gaps.take(patches, axis=1).argmin(axis=-1)
        chosen = np.arange(len(points))[:, None], patches[np.arange(len(patches)), nearest]
        return Probes(self.flesh.joints[patches[:, 0]], points[chosen], gaps[chosen], normals[chosen])

    def _fingers(self, centres: np.ndarray) -> Probes:
        outer = centres[:, self._outer]
        squares = np.vecdot(outer, outer)
        apart = np.sqrt(np.abs(squares[:, None] + squares[..., None] - 2 * outer @ outer.mT))
        gaps = np.minimum(apart - self._closest, SKIN_RANGE)
        normals = unit(outer - outer[np.arange(len(outer))[:, None], gaps.argmin(axis=-1)])
        # Both digits give way, so each has half of the gap to close.
        gaps = gaps.min(axis=-1)
        return Probes(self.spheres.joints[self._outer], outer, gaps / 2, normals * (gaps < SKIN_RANGE)[..., None])


def _softened(probes: Probes) -> Probes:
    return probes._replace(gaps=probes.gaps + FLATTENING * _IS_LAST[probes.joints])


def _contoured(contours: Contours, frames: np.ndarray, obstacles: list[Obstacle], within: float) -> Probes:
    """As `probed`, with each sphere as thick as the hand is in the direction of what it feels."""
    spheres = contours.spheres
    joints, points, gaps, normals = probed(spheres, spheres.centres(frames), obstacles, within)
    thicker = (contours.radii(frames, -normals) - spheres.radii) * normals.any(axis=-1)
    return Probes(joints, points - normals * thicker[..., None], gaps - thicker, normals)


def probed(spheres: Sensors, centres: np.ndarray, obstacles: list[Obstacle], within: float) -> Probes:
    """With spheres at centres (..., n, 3), which feel nothing further from those than `within`."""
    distances, normals = clearance(obstacles, centres, within)
    gaps = np.where(distances < within, distances - spheres.radii, within)
    return Probes(spheres.joints, centres - normals * spheres.radii[:, None], gaps, normals)
