"""Which points are a hand's: those near where it should be, and joined to it. Metres."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from actioncap.sources.depth.camera import View
from actioncap.sources.depth.cloud import Cloud, cloud_within, spread
from actioncap.sources.depth.fitting import VOXEL

# Points this near a bone are the hand's, and so is what steps of this length join to them.
NEAR, STEP = 0.025, 0.016


def gather(
    views: Sequence[View], bones: np.ndarray, middle: np.ndarray, radius: float, others: Iterable[np.ndarray]
) -> Cloud:
    """`bones` are places (n, 3) in the hand and its forearm. Points that are nearer to one of the `others` are left."""
    cloud = cloud_within(views, VOXEL, middle, radius)
    apart = cdist(cloud.points, bones).min(axis=1)
    for other in others:
        own = apart < cdist(cloud.points, other).min(axis=1)
        cloud, apart = cloud.part(own), apart[own]
    joined = apart < apart.min(initial=np.inf) + NEAR
    spread(cloud.points, joined, STEP)
    return cloud.part(joined)
