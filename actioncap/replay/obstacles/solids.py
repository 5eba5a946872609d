"""How collisions are felt: what moves is filled with spheres, and they are measured against solids. Metres."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from actioncap.body.carrying import carried
from actioncap.compiling import plain
from actioncap.geometry.shape import Shape
from actioncap.replay.obstacles.probing import boxes_meeting, boxes_touched, probe

# A shape is probed for room on a grid with so many points each way.
GRID = 7


class Spheres(NamedTuple):
    bones: np.ndarray  # (s,) which of some poses carries each
    offsets: np.ndarray  # (s, 3) in those poses' frames; or (n, s, 3) if they change, as fingers do
    radii: np.ndarray  # (s,)

    @classmethod
    def on(cls, bone: int, offsets: np.ndarray, radii: np.ndarray) -> "Spheres":
        return cls(np.full(len(radii), bone), offsets, radii)

    @classmethod
    def origin(cls, bone: int) -> "Spheres":
        return cls.on(bone, np.zeros((1, 3)), np.zeros(1))

    @classmethod
    def joined(cls, groups: Sequence["Spheres"], samples: int) -> "Spheres":
        bones, offsets, radii = zip(*groups, strict=True)
        spread, end = np.empty((samples, sum(map(len, radii)), 3)), 0
        for own in offsets:
            spread[:, end : (end := end + own.shape[-2])] = own
        return cls(np.concatenate(bones), spread, np.concatenate(radii))

    def centres(self, poses: np.ndarray) -> np.ndarray:
        """(n, s, 3) under poses (n, bones, 4, 4)."""
        return carried(poses, self.bones, self.offsets)


class Solid(NamedTuple):
    """An object or a part of the body, over some samples of time."""

    name: str
    shape: Shape
    poses: np.ndarray  # (n, 4, 4); or (1, 4, 4) if it stays

    def gaps(self, centres: np.ndarray, radii: np.ndarray, within: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of spheres (n, s, 3): gaps (n, s), negative for overlaps, and outward normals.

        A gap above `within` is given as that, and has no normal.
        """
        limits, normals = np.array(within, float, ndmin=2), np.zeros(centres.shape)
        gaps = np.empty(centres.shape[:2])
        probe(tuple(self.shape.tree), plain(self.poses), plain(centres), radii, limits, gaps, normals)
        return gaps, normals


class Bounds(NamedTuple):
    """The boxes round some solids, packed so that one call can try them all."""

    poses: np.ndarray  # (m, 4, 4) a run for each
    boxes: np.ndarray  # (b, 2, 3) as a shape has it
    counts: np.ndarray  # (b,) the runs' lengths

    @classmethod
    def of(cls, solids: Sequence[Solid]) -> "Bounds":
        _, shapes, poses = zip(*solids, strict=True)
        return cls(plain(np.concatenate(poses)), np.array([it.box for it in shapes]), np.array(list(map(len, poses))))

    def touched(self, centres: np.ndarray, radii: np.ndarray, within: float) -> list[bool]:
        return boxes_touched(*self, plain(centres), radii, within).tolist()


class Crowd:
    """Solids of which it is asked again and again which are near."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self._solids, self._bounds = solids, Bounds.of(solids) if solids else None

    def near(self, points: np.ndarray, within: float) -> list[Solid]:
        """Those whose bounds come within so many metres of the bounds of some points (..., 3)."""
        found = (
            boxes_meeting(*self._bounds, plain(points.reshape(-1, 3)), float(within)).tolist() if self._bounds else []
        )
        return list(compress(self._solids, found))

    def touched(self, centres: np.ndarray, radii: np.ndarray) -> list[Solid]:
        """Those whose bounds are met by spheres (n, s, 3) at the same time."""
        return list(compress(self._solids, self._bounds.touched(centres, radii, 0.0))) if self._bounds else []


@lru_cache(maxsize=256)
def filling(shape: Shape, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres (count, 3) and radii of spheres inside a shape, each chosen to bring them nearest to all its surface."""
    shares = (np.indices((GRID,) * 3).reshape(3, -1).T + 0.5) / GRID
    grid = shape.lower + shares * (shape.upper - shape.lower)
    distances, normals = shape.distance(np.eye(4), grid)
    surface, inside = np.vstack([shape.outline, grid - distances[:, None] * normals])[::2], distances < 0
    centres, radii = np.vstack([grid[inside], surface]), np.append(-distances[inside], np.zeros(len(surface)))
    bare, chosen = (cdist(centres, surface) - radii[:, None]) ** 2, []
    for _ in range(count):
        chosen.append(np.argmin(bare.sum(axis=1)))
        bare = np.minimum(bare, bare[chosen[-1]])
    return centres[chosen], radii[chosen]


def near(solids: Sequence[Solid], points: np.ndarray, within: float) -> list[Solid]:
    return Crowd(solids).near(points, within)


def touched(solids: Sequence[Solid], centres: np.ndarray, radii: np.ndarray, within: float = 0.0) -> list[bool]:
    """For each, whether its bounds come within so many metres of spheres (n, s, 3) at the same time."""
    return Bounds.of(solids).touched(centres, radii, within) if solids else []
