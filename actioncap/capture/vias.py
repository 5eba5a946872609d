"""Picks the few via points with which replay would follow a recorded movement closely enough."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from actioncap.actions.model import Action, Via
from actioncap.actions.path import waypoints
from actioncap.geometry.transforms import angle_between, blend_poses
from actioncap.scene.model import Scene

# How far replay may stray, in metres and radians: from the object's path, and from the hand's place on the object.
PATH_TOLERANCE, GRASP_TOLERANCE = (0.03, np.radians(15)), (0.035, np.radians(30))
# It may also be this many seconds early or late, since the path matters more than the pace.
LATENESS = 0.25
# The movement is compared at this many samples a second.
RATE = 20
MOST_VIAS = 200
# A step this many seconds long, and so many times the usual one, was not tracked.
GAP, GAP_IN_STEPS = 0.1, 3


def with_vias(action: Action, scene: Scene, times: np.ndarray, poses: np.ndarray, grasps: np.ndarray) -> Action:
    """Add via points to an action, from its object's poses and the grasps on it (n, 4, 4) at times since contact."""
    duration = float(times[-1])
    fractions = np.linspace(0, 1, min(max(round(duration * RATE), 4), 999) + 1)
    after = np.clip(np.searchsorted(times, fractions * duration), 1, len(times) - 1)
    shares = np.clip((fractions * duration - times[after - 1]) / np.maximum(np.diff(times)[after - 1], 1e-9), 0, 1)
    unseen = _gaps(times, poses)[after - 1]
    poses, grasps = (blend_poses(track[after - 1], track[after], shares) for track in (poses, grasps))
    before = scene.poses | {action.target: poses[0]}
    turns = angle_between(poses, poses[0]).max() > PATH_TOLERANCE[1]
    window = max(1, round(LATENESS * (len(fractions) - 1) / max(duration, LATENESS)))
    nearby = np.clip(np.arange(len(fractions))[:, None] + np.arange(-window, window + 1), 0, len(fractions) - 1)

    def through(kept: list[int]) -> Action:
        vias = (Via(fractions[i], poses[i, :3, 3], poses[i, :3, :3] if turns else None) for i in kept)
        return replace(action, vias=tuple(vias))

    def errors(kept: list[int]) -> np.ndarray:
        # Four times as fine, so that a fast stretch has a sample near each recorded pose.
        followed = waypoints(through(kept), scene, before).at(np.linspace(0, 1, 4 * len(fractions) - 3))
        around = np.clip(4 * nearby[..., None] + np.arange(4), 0, len(followed) - 1).reshape(len(fractions), -1)
        off_path = _excess(poses[:, None], followed[around], PATH_TOLERANCE).min(axis=1)
        keys = np.array([0, *kept, len(fractions) - 1])
        place = np.interp(np.arange(len(fractions)), keys, np.arange(len(keys)))
        leg = np.minimum(place.astype(int), len(keys) - 2)
        held = blend_poses(grasps[keys[leg]], grasps[keys[leg + 1]], place - leg)
        return np.where(unseen, 0.0, np.maximum(off_path, _excess(grasps, held, GRASP_TOLERANCE)))[1:-1]

    kept = _fewest(errors)
    vias, current = [], grasps[0]
    for via, i in zip((*through(kept).vias, Via(1.0)), (*kept, -1), strict=True):
        if _excess(grasps[i], current, GRASP_TOLERANCE) > 1:
            current = grasps[i]
            vias.append(replace(via, grasp=current))
        elif via.position is not None:
            vias.append(via)
    return replace(action, vias=tuple(vias))


def _gaps(times: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Over which steps (n - 1,) the object got somewhere by a way that is not known."""
    steps = np.diff(times)
    return (steps > max(GAP, GAP_IN_STEPS * np.median(steps))) & (_excess(poses[:-1], poses[1:], PATH_TOLERANCE) > 1)


def _fewest(errors: Callable[[list[int]], np.ndarray]) -> list[int]:
    """Add the worst sample until no inner one is out of tolerance, then drop those that others made needless."""
    kept: list[int] = []
    while len(kept) < MOST_VIAS and (excess := errors(kept)).max() > 1 and 1 + excess.argmax() not in kept:
        kept = sorted([*kept, 1 + int(excess.argmax())])
    for index in list(kept):
        if errors(fewer := [other for other in kept if other != index]).max() <= 1:
            kept = fewer
    return kept


def _excess(first: np.ndarray, second: np.ndarray, tolerance: tuple[float, float]) -> np.ndarray:
    """The difference between poses, in tolerances."""
    shift = np.linalg.norm(first[..., :3, 3] - second[..., :3, 3], axis=-1)
    return np.maximum(shift / tolerance[0], angle_between(first, second) / tolerance[1])
