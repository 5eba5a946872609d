"""What holds an object up. There are no dynamics here: things come straight down, without tipping."""

import numpy as np

from actioncap.geometry.mesh import face_normals
from actioncap.geometry.transforms import Z, apply, make_pose
from actioncap.scene.model import Poses, Scene, SceneObject

# A surface this far above an object's base, in metres, still counts as under it: tracking sinks things a little.
SINKING = 0.03


def surface_height(item: SceneObject, pose: np.ndarray, point: np.ndarray) -> float | None:
    """The height of the object's highest upward face straight below a point, if there is one."""
    if np.linalg.norm((item.shape.middle(pose) - point)[:2]) > item.shape.radius:
        return None
    corners = apply(pose, item.shape.triangles) - point * [1, 1, 0]
    following, opposite = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    areas = following[..., 0] * opposite[..., 1] - following[..., 1] * opposite[..., 0]
    under = (areas >= -1e-12).all(axis=1) & (face_normals(corners)[:, 2] > 1e-12)
    heights = (areas[under] * corners[under, :, 2]).sum(axis=1) / areas[under].sum(axis=1)
    heights = heights[heights <= point[2]]
    return float(heights.max()) if len(heights) else None


def height_below(scene: Scene, poses: Poses, point: np.ndarray, ignoring: set[str]) -> float | None:
    """The height of the first surface of any object straight below a point."""
    heights = (surface_height(item, poses[name], point) for name, item in scene.objects.items() if name not in ignoring)
    return max((height for height in heights if height is not None), default=None)


def settled(scene: Scene, poses: Poses, name: str, pose: np.ndarray) -> np.ndarray:
    """Where an object comes to rest when let go at `pose`. With nothing below and no floor, it stays."""
    shape = scene.objects[name].shape
    base = float(shape.lowest(pose))
    height = height_below(scene, poses, np.append(shape.middle(pose)[:2], base + SINKING), {name})
    height = scene.floor if height is None else height
    return pose if height is None else make_pose(Z * (height - base)) @ pose


def set_down_on(support: SceneObject, support_pose: np.ndarray, item: SceneObject, rotation: np.ndarray) -> np.ndarray:
    """The pose of an object with this orientation, standing on the middle of another."""
    top = apply(support_pose, support.shape.outline)[:, 2].max()
    above = np.append(support.shape.middle(support_pose)[:2], top + SINKING)
    height = surface_height(support, support_pose, above)
    turned = make_pose(rotation=rotation)
    lift = (top if height is None else height) - item.shape.lowest(turned)
    return make_pose(np.append((above - item.shape.middle(turned))[:2], lift), rotation)
