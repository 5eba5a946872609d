"""A finished motion's objects, for measuring against. Metres."""

import numpy as np

from actioncap.geometry.transforms import apply
from actioncap.replay.motion import Motion
from actioncap.replay.obstacles.solids import Solid
from actioncap.replay.stage import Stage


class Surroundings:
    """Keeps a box round all the places that each object has, so that one test culls a scene of any size."""

    def __init__(self, motion: Motion) -> None:
        self.stage = Stage.of_tracks(motion.scene, len(motion.postures), motion.objects)
        self._items, self._tracks = list(motion.scene.objects.values()), motion.objects
        self._bounds = np.empty((2, len(self._items), 3))
        for number, item in enumerate(self._items):
            poses = motion.objects.get(item.id, item.pose[None])
            middles, halves = (
                apply(poses, item.shape.centre),
                abs(poses[:, :3, :3]) @ (item.shape.upper - item.shape.centre),
            )
            self._bounds[:, number] = (middles - halves).min(axis=0), (middles + halves).max(axis=0)

    def near(self, points: np.ndarray, within: float, frames: np.ndarray | None) -> list[Solid]:
        """Those that may come near points (..., 3), named by their owners: in some frames, or else those that stay."""
        flat, (lower, upper) = points.reshape(-1, 3), self._bounds
        is_near = (lower < flat.max(axis=0, initial=-np.inf) + within) & (
            upper > flat.min(axis=0, initial=np.inf) - within
        )
        items = [self._items[number] for number in np.flatnonzero(is_near.all(axis=1))]
        return [
            Solid(item.owner, item.shape, self._tracks[item.id][frames] if item.id in self._tracks else item.pose[None])
            for item in items
            if frames is not None or item.id not in self._tracks
        ]
