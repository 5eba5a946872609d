"""What it costs an arm to take a hand through an errand."""

import numpy as np

from actioncap.replay.arms import LEVER, Arms
from actioncap.replay.grasp.errand import Errand
from actioncap.replay.stage import clearance

# In metres: the tolerance at the ends of a carry and on the way.
AT_ENDS, ON_THE_WAY = 0.001, 0.004
# The forearm's radius, as a share of its length, at so many shares of the way from the wrist to the elbow.
FOREARM_RADII, ALONG_FOREARM = np.array([0.11, 0.14, 0.17, 0.17]), np.array([0.1, 0.4, 0.7, 1.0])
# It may sink this many metres into something for one standard deviation.
GIVE = 0.005
# A miss costs little more than this for being larger, or an impossible goal would outweigh a possible start.
MOST_FOR_A_MISS = 2000.0


def efforts(arms: Arms, errand: Errand, wrists: np.ndarray, centre: np.ndarray, lever: float = LEVER) -> np.ndarray:
    """Costs (n,) for wrists (n, 4, 4) on the object: mostly those of both ends, and of the worst place between."""
    tolerances = np.full(len(errand.poses), ON_THE_WAY)
    tolerances[[0, -1]] = AT_ENDS
    costs, postures = arms.efforts(errand.poses @ wrists[:, None], centre, tolerances, lever)
    wrist = arms.skeleton.joints[-1]
    assert wrist.parent
    radii = FOREARM_RADII * np.linalg.norm(wrist.rest[:3, 3])
    for end, obstacles in zip((0, -1), errand.obstacles, strict=True):
        if obstacles:
            hands, elbows = (arms.frames(postures[:, end], name)[:, None, :3, 3] for name in (wrist.name, wrist.parent))
            gaps = clearance(obstacles, hands + ALONG_FOREARM[:, None] * (elbows - hands), radii.max())[0] - radii
            costs[:, end] += np.sum(np.minimum(gaps, 0) ** 2, axis=1) / GIVE**2
    beyond = np.log1p(np.maximum(costs - MOST_FOR_A_MISS, 0.0))
    costs = np.minimum(costs, MOST_FOR_A_MISS) + beyond * np.where(np.arange(len(tolerances)), 10, 100)
    return (costs[:, 0] + costs[:, -1] + costs.max(axis=1)) / 3
