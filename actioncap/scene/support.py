"""What holds an object up. There are no dynamics here: things come straight down, without tipping."""

import numpy as np

from actioncap.geometry.mesh import face_normals
from actioncap.geometry.transforms import Z, apply, make_pose
from actioncap.scene.model import Poses, Scene, SceneObject

# A surface this far above an object's base, in metres, still counts as under it: tracking sinks things a little.
SINKING = 0.03
# An object whose base is this near to a surface stands on it: a loose one, and one that is mounted.
LOOSELY, SNUGLY = 0.015, 0.003
# An object is set down in one of so many places each way across its support, this far from other things.
PLACES, GAP = 11, 0.02


def surface_heights(item: SceneObject, pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The heights (n,) of the object's highest upward faces straight below points (n, 3); -inf where there is none."""
    found = np.full(len(points), -np.inf)
    over = np.flatnonzero(np.linalg.norm((item.shape.middle(pose) - points)[:, :2], axis=1) <= item.shape.radius)
    if len(over):
        triangles = apply(pose, item.shape.triangles)
        triangles = triangles[face_normals(triangles)[:, 2] > 1e-12]
        plan, places = triangles[..., :2].reshape(-1, 2), points[over, :2]
        lower, upper = plan.min(axis=0, initial=np.inf) - 1e-6, plan.max(axis=0, initial=-np.inf) + 1e-6
        over = over[((places >= lower) & (places <= upper)).all(axis=1)]
    for i in over:
        corners = triangles - points[i] * [1, 1, 0]
        following, opposite = corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]
        areas = following[..., 0] * opposite[..., 1] - following[..., 1] * opposite[..., 0]
        under = (areas >= -1e-12).all(axis=1)
        heights = (areas[under] * corners[under, :, 2]).sum(axis=1) / areas[under].sum(axis=1)
        found[i] = heights.max(where=heights <= points[i, 2], initial=-np.inf)
    return found


def heights_below(scene: Scene, poses: Poses, points: np.ndarray, ignoring: set[str]) -> np.ndarray:
    """As `surface_heights`, of all the objects that have a pose, but some."""
    each = [surface_heights(scene.objects[name], pose, points) for name, pose in poses.items() if name not in ignoring]
    return np.max([np.full(len(points), -np.inf), *each], axis=0)


def height_below(scene: Scene, poses: Poses, point: np.ndarray, ignoring: set[str]) -> float | None:
    """The height of the first surface of any object straight below a point, if there is one."""
    (height,) = heights_below(scene, poses, point[None], ignoring)
    return float(height) if height > -np.inf else None


def support_under(scene: Scene, poses: Poses, name: str, ignoring: set[str]) -> tuple[str | None, float]:
    """The first object below the middle or the lowest point of one, and how far its base is above that."""
    shape = scene.objects[name].shape
    outline = apply(poses[name], shape.outline)
    lowest = outline[outline[:, 2].argmin()]
    feet = np.array([[*shape.middle(poses[name])[:2], lowest[2]], lowest]) + Z * SINKING
    heights = {
        other: surface_heights(item, poses[other], feet).max()
        for other, item in scene.objects.items()
        if other not in ignoring
    }
    top = max(heights, key=heights.__getitem__, default=None)
    return (None, np.inf) if top is None or heights[top] == -np.inf else (top, float(lowest[2] - heights[top]))


def standing_on(scene: Scene, *, only_loose: bool = False) -> dict[str, str]:
    """What each object without a parent stands on, the lowest first. Only loose things stand on loose things."""
    if only_loose and not any(item.movable for item in scene.objects.values()):
        return {}
    poses, found = scene.poses, dict[str, str]()
    names = np.array(list(scene.objects), dtype=object)
    bounds = np.array([bounds_of(item, item.pose) for item in scene.objects.values()]).reshape(-1, 2, 3)
    loose = np.array([item.movable for item in scene.objects.values()])
    for index in np.argsort(bounds[:, 0, 2], kind="stable"):
        item, (lower, upper) = scene.objects[names[index]], bounds[index]
        if item.parent or (only_loose and not item.movable):
            continue
        beneath = (bounds[:, 0] < [*upper[:2], lower[2]]).all(axis=1) & (bounds[:, 1] > lower - SINKING).all(axis=1)
        others = [scene.objects[name] for name in names[beneath & (item.movable | ~loose)]]
        near = {other.id: other for other in others if not _rides_on(scene, found, other.id, item.id)}
        if near:
            support, drop = support_under(Scene(near | {item.id: item}), poses, item.id, {item.id})
            if support and abs(drop) < (LOOSELY if item.movable else SNUGLY):
                found[item.id] = support
    return found


def carried_by(scene: Scene, name: str) -> set[str]:
    """An object, and all that goes along when it is moved: its parts, its children and what stands on those."""
    supports = standing_on(scene)
    return {other for other in scene.objects if _rides_on(scene, supports, other, name)}


def _rides_on(scene: Scene, supports: dict[str, str], name: str | None, carrier: str) -> bool:
    while name and name in scene.objects and name != carrier:
        name = scene.objects[name].parent or supports.get(name)
    return name == carrier


def settled(scene: Scene, poses: Poses, name: str, pose: np.ndarray) -> np.ndarray:
    """Where an object comes to rest when let go at `pose`. With nothing below and no floor, it stays."""
    shape = scene.objects[name].shape
    base = float(shape.lowest(pose))
    loose = [item for item in map(scene.objects.__getitem__, poses) if item.movable]
    higher = {item.id for item in loose if item.shape.lowest(poses[item.id]) > base}  # such as what lies in a tray
    height = height_below(scene, poses, np.append(shape.middle(pose)[:2], base + SINKING), {name, *higher})
    height = scene.floor if height is None else height
    return pose if height is None else make_pose(Z * (height - base)) @ pose


def set_down_on(scene: Scene, poses: Poses, name: str, support: str, rotation: np.ndarray) -> np.ndarray:
    """The pose of an object with this orientation, standing on another: in the free place nearest to its middle."""
    base, turned, shape = scene.objects[support], make_pose(rotation=rotation), scene.objects[name].shape
    lower, upper = bounds_of(base, poses[support])
    own = bounds_of(scene.objects[name], turned)
    half, middle = (own[1] - own[0]) / 2, (lower + upper) / 2
    room = np.maximum((upper - lower) / 2 - half, 0)[:2]
    offsets = np.array([(x, y) for x in np.linspace(-1, 1, PLACES) for y in np.linspace(-1, 1, PLACES)]) * room
    others = [
        bounds_of(item, poses[item.id]) for item in scene.objects.values() if item.owner not in (name, base.owner)
    ]

    def standing(offset: np.ndarray) -> np.ndarray | None:
        (height,) = surface_heights(base, poses[support], np.append(middle[:2] + offset, upper[2] + SINKING)[None])
        return None if height == -np.inf else np.append(middle[:2] + offset, height + half[2])

    def is_free(centre: np.ndarray) -> bool:
        low, high = centre - half + [-GAP, -GAP, GAP], centre + half + [GAP, GAP, 0]
        return not any((low < other[1]).all() and (other[0] < high).all() for other in others)

    places = (standing(offset) for offset in offsets[np.argsort(np.linalg.norm(offsets, axis=1), kind="stable")])
    first = standing(np.zeros(2))
    fallback = np.append(middle[:2], upper[2] + half[2]) if first is None else first
    centre = next((place for place in places if place is not None and is_free(place)), fallback)
    return make_pose(np.append((centre - own[0] - half)[:2], centre[2] - half[2] - shape.lowest(turned)), rotation)


def embedded_in(scene: Scene, poses: Poses, name: str) -> str | None:
    """Another object that goes through the heart of this one. Lesser overlaps are left to tracking error."""
    shape = scene.objects[name].shape
    depth = -float(shape.distance(np.eye(4), shape.centre[None])[0][0])
    for other in scene.objects.values() if depth > 0 else ():
        if name not in (other.id, other.parent):
            distance = other.shape.distance(poses[other.id], shape.middle(poses[name])[None], depth)[0][0]
            if distance < depth / 3 - SINKING / 6:
                return other.owner
    return None


def bounds_of(item: SceneObject, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper corners of the box round it, along the scene's axes."""
    outline = apply(pose, item.shape.outline)
    return outline.min(axis=0), outline.max(axis=0)
