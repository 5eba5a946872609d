"""How collisions are felt: what moves is filled with spheres, and they are measured against solids. Metres."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import apply
from actioncap.replay.obstacles.probing import probe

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
        spread = [np.broadcast_to(own, (samples, *own.shape[-2:])) for own in offsets]
        return cls(np.concatenate(bones), np.concatenate(spread, axis=1), np.concatenate(radii))

    def centres(self, poses: np.ndarray) -> np.ndarray:
        """(n, s, 3) under poses (n, bones, 4, 4)."""
        return apply(poses[:, self.bones], self.offsets)


class Solid(NamedTuple):
    """An object or a part of the body, over some samples of time."""

    name: str
    shape: Shape
    poses: np.ndarray  # (n, 4, 4); or (1, 4, 4) if it stays

    def gaps(
        self, centres: np.ndarray, radii: np.ndarray, within: float | np.ndarray, probes: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of spheres (n, s, 3): gaps (n, s), negative for overlaps, and outward normals.

        A gap above `within` is only a lower bound, and has no normal. `probes` are as `probe` keeps them.
        """
        shape = centres.shape[:2]
        probes = np.full((*shape, 4), np.nan) if probes is None else probes
        return probe(self.shape.tree, self.poses.copy(), centres.copy(), radii, np.full(shape, within), probes)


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
    """Those whose bounds come within so many metres of the bounds of some points (..., 3)."""
    flat = points.reshape(-1, 3)
    lower, upper = flat.min(axis=0, initial=np.inf) - within, flat.max(axis=0, initial=-np.inf) + within

    def is_near(solid: Solid) -> bool:
        middles = apply(solid.poses, solid.shape.centre)
        halves = np.abs(solid.poses[:, :3, :3]) @ (solid.shape.upper - solid.shape.centre)
        return bool(((middles + halves > lower) & (middles - halves < upper)).all(axis=1).any())

    return list(filter(is_near, solids))
