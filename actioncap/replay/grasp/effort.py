"""What it costs an arm to take a hand through an errand."""

import numpy as np

from actioncap.geometry.transforms import apply, invert
from actioncap.replay.arms import LEVER, Aim, Arms
from actioncap.replay.grasp.errand import Errand
from actioncap.replay.pushes import Pushes
from actioncap.replay.stage import Obstacle, clearance

# In metres: the tolerance at the ends of a carry and on the way. A control has no give anywhere.
AT_ENDS, ON_THE_WAY = 0.001, 0.004
# The forearm's radius, as a share of its length, at so many shares of the way from the elbow to the wrist.
FOREARM_RADII, ALONG_FOREARM = np.array([0.11, 0.14, 0.17, 0.17]), np.array([0.9, 0.6, 0.3, 0.0])
# It may sink this many metres into something for one standard deviation.
GIVE = 0.005
# A miss costs little more than this for being larger, or an impossible goal would outweigh a possible start.
MOST_FOR_A_MISS, MOST_FOR_A_USE = 2000.0, 600.0
# So many of the easiest ways to use a tool are tried for the forearm's room.
WAYS_CLEARED = 2


def efforts(arms: Arms, errand: Errand, wrists: np.ndarray, centre: np.ndarray, lever: float = LEVER) -> np.ndarray:
    """Costs (n,) for wrists (n, 4, 4) on the object: mostly those of both ends, and of the worst place between."""
    tolerances = np.full(len(errand.poses), AT_ENDS if errand.item.actuator else ON_THE_WAY)
    tolerances[[0, -1]] = AT_ENDS
    shared = apply(invert(wrists), errand.item.shape.centre) if errand.shared else None
    costs, postures = arms.efforts(errand.poses @ wrists[:, None], centre, tolerances, lever, shared)
    for end, obstacles in zip((0, -1), errand.obstacles, strict=True):
        aim = Aim(errand.poses[end] @ wrists, centre, AT_ENDS, lever, shared)
        costs[:, end] = _with_forearm_clear(arms, aim, postures[:, end], costs[:, end], obstacles)
    beyond = np.log1p(np.maximum(costs - MOST_FOR_A_MISS, 0.0))
    costs = np.minimum(costs, MOST_FOR_A_MISS) + beyond * np.where(np.arange(len(tolerances)), 10, 100)
    return (costs[:, 0] + costs[:, -1] + costs.max(axis=1)) / 3 + _of_uses(arms, errand, wrists, centre)


def _of_uses(arms: Arms, errand: Errand, wrists: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The cost (n,) of the hardest of a tool's later uses, each done in its easiest way."""
    hardest = np.zeros(len(wrists))
    for ways, obstacles in errand.uses:
        poses = (ways @ wrists[:, None, None]).reshape(-1, *ways.shape[1:])
        costs, postures = arms.efforts(poses, centre, np.full(ways.shape[1], AT_ENDS))
        ranks = costs.max(axis=1).reshape(len(wrists), len(ways)).argsort(axis=1)[:, :WAYS_CLEARED]
        tried = (ranks + len(ways) * np.arange(len(wrists))[:, None]).ravel()
        aim, costs = Aim(poses[tried, 0], centre, AT_ENDS), costs[tried]
        costs[:, 0] = _with_forearm_clear(arms, aim, postures[tried, 0], costs[:, 0], obstacles)
        hardest = np.maximum(hardest, costs.max(axis=1).reshape(ranks.shape).min(axis=1))
    return np.minimum(hardest, MOST_FOR_A_USE) + MOST_FOR_A_USE / 10 * np.log1p(hardest / MOST_FOR_A_USE)


def _with_forearm_clear(
    arms: Arms, aim: Aim, postures: np.ndarray, costs: np.ndarray, obstacles: list[Obstacle]
) -> np.ndarray:
    """The costs (n,) once the elbow has swung out of whatever the forearm lies in, with what it can't avoid."""
    wrist = arms.skeleton.joints[-1]
    elbow, forearm = wrist.parent or "", wrist.rest[:3, 3]
    points, radii = np.outer(ALONG_FOREARM, forearm), FOREARM_RADII * np.linalg.norm(forearm)

    def felt(postures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        places = apply(arms.frames(postures, elbow)[:, None], points)
        distances, normals = clearance(obstacles, places, radii.max())
        return places, np.maximum(radii - distances, 0), normals

    places, depths, normals = felt(postures)
    if (hit := depths.any(axis=1)).any():
        # All go out on the side where the hand is, or a forearm that lies across a table top would stay there.
        first = np.arange(len(places)), (depths > 0).argmax(axis=1)
        outwards = normals[first][:, None] * (depths > 0)[..., None]
        surface = places[first] + normals[first] * (depths - radii)[first][:, None]
        pushes = Pushes(
            [elbow] * len(points), points, (surface[:, None] + outwards * radii[:, None])[hit], outwards[hit], GIVE
        )
        aim = aim._replace(wrist=aim.wrist[hit], shared=None if aim.shared is None else aim.shared[hit])
        swung, costs[hit] = arms.follow([aim], postures[hit], pushes=pushes)
        costs[hit] += np.sum(felt(swung)[1] ** 2, axis=1) / (2 * GIVE) ** 2
    return costs
