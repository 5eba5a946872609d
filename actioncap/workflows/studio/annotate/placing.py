"""Where a new object goes, so that the actor can reach it. Metres; the actor's frame has X ahead and Y to the left."""

from itertools import product

import numpy as np

from actioncap.geometry.transforms import Z, apply, invert, make_pose, rotation_about
from actioncap.scene.model import Scene
from actioncap.scene.support import GAP, SNUGLY, bounds_of, heights_below, surface_heights

# What is handled is best here, before the right shoulder; and it is tried at these other places.
BEST = np.array([0.42, -0.15])
PLACES = sorted(product(np.arange(0.3, 0.61, 0.04), np.arange(-0.45, 0.46, 0.05)), key=lambda it: np.hypot(*it - BEST))
# Heights above the actor's position, seated and standing: the lowest, the best and the highest for handling.
HEIGHTS = {True: (0.05, 0.27, 0.65), False: (0.7, 1.05, 1.5)}
# Nothing comes nearer to the hips than this.
BODY = 0.22
# What is no deeper, wider and higher than this belongs on a table.
ON_A_TABLE = (0.6, 0.6, 0.5)
# A model that begins between these heights was drawn above a floor at 0.
WORKING = (ON_A_TABLE[2], 1.5)
# Furniture is tried at these distances to the left of the actor.
ASIDE = sorted(np.arange(-30, 31) / 10, key=abs)


def within_reach(scene: Scene, triangles: np.ndarray, handle: np.ndarray | None) -> np.ndarray:
    """The pose of an object in a scene that has an actor and a floor. `handle` (3,) is where it is to be handled.

    It stands in the best free place on a surface. With no such place it stands on the floor if it is tall enough for
    that, and else hangs in the air, to be dragged to its mounting. Something tall with no handle is furniture, which
    keeps its way round and stands on the floor, as nearly straight ahead as there is room.
    """
    assert scene.actor and scene.floor is not None
    points, actor = triangles.reshape(-1, 3), scene.actor
    furniture = handle is None and bool(np.ptp(points[:, 2]) > ON_A_TABLE[2])
    handle = (points.min(axis=0) + points.max(axis=0)) / 2 if handle is None else handle
    turn = np.eye(3) if furniture else _facing(triangles - handle)
    own = (points - handle) @ turn.T
    lower, upper = own.min(axis=0), own.max(axis=0)
    spots = np.array(PLACES)
    spots[:, 0] = spots[:, 0].clip(min=BODY - lower[0])
    lowest, best, highest = HEIGHTS[actor.seated]
    seen = [bounds_of(item, invert(actor.pose) @ item.pose) for item in scene.objects.values()]
    others = np.array(seen).reshape(-1, 2, 3)

    def is_free(place: np.ndarray) -> bool:
        low, high = place + lower - [GAP, GAP, -0.001], place + upper + GAP
        return not ((low < others[:, 1]).all(axis=1) & (others[:, 0] < high).all(axis=1)).any()

    def standing(spot: np.ndarray) -> np.ndarray | None:
        feet = [[*spot + corner, highest + lower[2]] for corner in product(*np.array([lower, upper]).T[:2] * 0.8)]
        loose = {name for name, item in scene.objects.items() if item.movable or item.actuator}
        heights = heights_below(scene, scene.poses, apply(actor.pose, np.array(feet)), loose)
        height = heights.max() - actor.position[2] - lower[2]
        return np.append(spot, height) if height > lowest and heights.min() > heights.max() - 0.005 else None

    afloat = max(best, scene.floor - actor.position[2] - lower[2])
    grounded = scene.floor - actor.position[2] - lower[2]
    hanging = [
        np.append(spot, up) for up in (grounded if grounded > lowest else afloat, afloat + 0.15) for spot in spots
    ]
    tried = (place for places in (map(standing, spots), hanging) for place in places if place is not None)
    floored = [np.array([BODY - lower[0], left, grounded]) for left in ASIDE]
    place = next(filter(is_free, floored), floored[0]) if furniture else next(filter(is_free, tried), hanging[0])
    return actor.pose @ make_pose(place - turn @ handle, turn)


def as_workplace(scene: Scene, triangles: np.ndarray) -> np.ndarray:
    """As `within_reach`, but a model that is drawn at a working height, such as a top with no legs, keeps that."""
    if WORKING[0] < triangles[..., 2].min() < WORKING[1]:
        triangles = np.vstack([triangles, triangles * [1, 1, 0]])  # with its shadow, which stands on the floor
    return within_reach(scene, triangles, None)


def surface_under(scene: Scene, points: np.ndarray) -> str | None:
    """The object on which something with these points (..., 3) stands, if any."""
    lower, upper = points.reshape(-1, 3).min(axis=0), points.reshape(-1, 3).max(axis=0)
    foot = np.append((lower + upper)[:2] / 2, lower[2] + SNUGLY)[None]
    under = (it.id for it in scene.objects.values() if surface_heights(it, it.pose, foot)[0] > lower[2] - SNUGLY)
    return next(under, None)


def _facing(triangles: np.ndarray) -> np.ndarray:
    """The quarter turn (3, 3) that leaves least of the object between the actor and the origin. No turn wins a tie."""

    def in_the_way(turn: np.ndarray) -> float:
        turned = triangles @ turn.T
        abreast = (turned[..., 1].min(axis=1) < 0.03) & (turned[..., 1].max(axis=1) > -0.03)
        above = turned[abreast & (turned[..., 2].max(axis=1) > 0)]
        return round(float(-above[..., 0].min(initial=0) + max(-turned[..., 0].min() - 0.2, 0)) / 0.03)

    return min((rotation_about(Z, quarters * np.pi / 2) for quarters in (0, 1, -1, 2)), key=in_the_way)
