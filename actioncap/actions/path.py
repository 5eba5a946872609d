"""The way that an action takes its object. Replay follows it, and capture picks via points to suit it."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from scipy.spatial.transform import Rotation

from actioncap.actions.model import Action, Fall
from actioncap.geometry.transforms import Z, apply, blend_poses, make_pose, rows_from_poses
from actioncap.scene.model import Poses, Scene
from actioncap.scene.support import set_down_on, settled

# How far a PickAndPlace with no via points rises above the higher of its ends, in metres.
LIFT = 0.06
# In telling how far across a path has got, rising counts this little, so that a straight lift stays straight.
RISING_COUNTS = 0.1
GRAVITY = 9.81


class Waypoints(NamedTuple):
    fractions: np.ndarray  # (n,) rising from 0 to 1
    poses: np.ndarray  # (n, 4, 4)

    def at(self, fractions: np.ndarray) -> np.ndarray:
        """Poses on a smooth curve that starts and ends at rest, and never overshoots a waypoint."""
        rows = rows_from_poses(self.poses)
        slopes = PchipInterpolator(self.fractions, rows)(self.fractions, 1)
        slopes[[0, -1]] = 0
        curve = CubicHermiteSpline(self.fractions, rows, slopes)(np.clip(fractions, 0, 1))
        return make_pose(curve[:, :3], Rotation.from_quat(curve[:, 3:]).as_matrix())


def goal_pose(action: Action, scene: Scene, poses: Poses) -> np.ndarray:
    """Where the action leaves its object, given where everything is before it."""
    item, start = scene.objects[action.target], poses[action.target]
    frame = poses[action.relative_to] if action.relative_to else np.eye(4)
    rotation = start[:3, :3] if action.rotation is None else frame[:3, :3] @ action.rotation
    if action.position is not None:
        return make_pose(apply(frame, action.position), rotation)
    if action.relative_to and action.kind != "Turn":
        return set_down_on(scene, poses, action.target, action.relative_to, rotation)
    turned = make_pose(rotation=rotation)  # about its middle, and left standing on the same surface
    shift = item.shape.middle(start) - item.shape.middle(turned)
    return make_pose(np.append(shift[:2], item.shape.lowest(start) - item.shape.lowest(turned)), rotation)


def waypoints(action: Action, scene: Scene, poses: Poses) -> Waypoints:
    """The object's start, via points and goal. What a via point leaves out is filled in from its neighbours."""
    start, goal = poses[action.target], goal_pose(action, scene, poses)
    frame = poses[action.relative_to] if action.relative_to else np.eye(4)
    vias = [via for via in action.vias if 0 < via.fraction < 1]
    placed = {v.fraction: make_pose(apply(frame, v.position)) for v in vias if v.position is not None}
    turned = {v.fraction: frame @ make_pose(rotation=v.rotation) for v in vias if v.rotation is not None}
    if action.start_position is not None:
        placed = _bent(placed, make_pose(apply(frame, action.start_position)), make_pose(start[:3, 3]), goal)
    if action.start_rotation is not None:
        expected = frame[:3, :3] @ action.start_rotation
        turned = _twisted(turned, start[:3, :3] @ expected.T, keeps=action.rotation is None)
    if action.kind == "PickAndPlace" and not placed:
        placed = _arc(start, goal)
    fractions = np.array(sorted({0.0, *placed, *turned, 1.0}))
    positions, rotations = (_through({0.0: start, **given, 1.0: goal}, fractions) for given in (placed, turned))
    return Waypoints(fractions, make_pose(positions[:, :3, 3], rotations[:, :3, :3]))


def fall_path(action: Action, scene: Scene, poses: Poses, frames_a_second: int) -> np.ndarray:
    """The poses (n, 4, 4) of an object that is let go where `poses` has it: as the action says, else straight down."""
    start, fall = poses[action.target], action.fall or Fall()
    moving = replace(action, kind="Translate", position=fall.position, rotation=fall.rotation, vias=fall.vias)
    moving = replace(moving, start_position=None, start_rotation=None)
    if fall.position is None:
        turned = goal_pose(replace(moving, kind="Turn"), scene, poses)
        rest = settled(scene, poses, action.target, turned)
    else:
        rest = goal_pose(moving, scene, poses)
    seconds = np.sqrt(2 * abs(start[2, 3] - rest[2, 3]) / GRAVITY) if fall.duration is None else fall.duration
    phases = np.linspace(0, 1, max(round(seconds * frames_a_second), 1) + 1)
    if fall.vias and fall.position is not None:
        return waypoints(moving, scene, poses).at(phases)
    return blend_poses(start, rest, phases**2)


def _bent(
    vias: dict[float, np.ndarray], expected: np.ndarray, start: np.ndarray, goal: np.ndarray
) -> dict[float, np.ndarray]:
    """Shift via points as the start has shifted, less and less as they get across to the goal."""
    places = np.array([expected, *vias.values(), goal])[:, :3, 3]
    across = np.cumsum(np.linalg.norm(np.diff(places, axis=0) * [1, 1, RISING_COUNTS], axis=1) + 1e-9)
    shifts = np.outer(1 - across[:-1] / across[-1], (start - expected)[:3, 3])
    return dict(zip(vias, make_pose(places[1:-1] + shifts), strict=True))


def _twisted(vias: dict[float, np.ndarray], turn: np.ndarray, *, keeps: bool) -> dict[float, np.ndarray]:
    """Turn via points as the start has turned: less and less, unless the object `keeps` its orientation to the end."""
    whole = Rotation.from_matrix(turn).as_rotvec()
    return {
        fraction: make_pose(rotation=Rotation.from_rotvec(whole * (1 if keeps else 1 - fraction)).as_matrix()) @ pose
        for fraction, pose in vias.items()
    }


def _through(poses: dict[float, np.ndarray], fractions: np.ndarray) -> np.ndarray:
    return _curve(tuple(poses), np.array(list(poses.values()), float).tobytes(), tuple(fractions))


@lru_cache(maxsize=4096)
def _curve(known: tuple[float, ...], poses: bytes, wanted: tuple[float, ...]) -> np.ndarray:
    """The timeline and each hand ask for the same again, for every body and after every edit."""
    return Waypoints(np.array(known), np.frombuffer(poses).reshape(-1, 4, 4)).at(np.array(wanted))


def _arc(start: np.ndarray, goal: np.ndarray) -> dict[float, np.ndarray]:
    """Up, across and down. On the way to a higher surface the object rises first, so as to clear its edge."""
    rise = goal[2, 3] - start[2, 3]
    lag = 0.2 * np.tanh(rise / 0.1)
    early, late = blend_poses(start, goal, np.array([0.25 - lag, 0.75 - lag]))
    top = max(start[2, 3], goal[2, 3]) + LIFT
    return {0.35: make_pose(Z * (top - early[2, 3])) @ early, 0.65: make_pose(Z * (top - late[2, 3])) @ late}
