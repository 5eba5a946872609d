"""What bears the body: a backrest, something under an idle arm, something under the feet. Metres."""

import numpy as np

from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.stretches import telling
from actioncap.geometry.transforms import X, Z, apply, unit

# The small of the back and the ribs lie about this share of the chest's depth behind their vertebral joints.
BEHIND_THE_SPINE = 0.4


def back_supported(poses: Poses, settings: Settings) -> np.ndarray:
    """(frames,)"""
    if not poses.actor.seated:
        return np.zeros(poses.count, bool)
    behind = -BEHIND_THE_SPINE * poses.motion.character.measurements["chestdepth"] * X
    backs = np.stack([apply(poses[joint], behind) for joint in ("vl2", "vt11")], axis=1)
    return np.asarray(_all_along(poses, backs, settings.backrest / 1000).any(axis=1))


def arms_supported(poses: Poses, idle: np.ndarray, settings: Settings) -> np.ndarray:
    """(2, frames), as `idle` is."""
    if settings.arms_supported != "auto":
        return np.full(idle.shape, settings.arms_supported == "yes")
    wrists, hips, knees, within = *map(poses.places, ("wrist", "hip", "knee")), settings.armrest / 1000
    along = np.vecdot(wrists - hips, unit(knees - hips)).clip(0, np.linalg.norm(knees - hips, axis=-1))
    apart = np.linalg.norm(wrists - hips - along[..., None] * unit(knees - hips), axis=-1)
    supported = poses.actor.seated & (apart < poses.motion.character.measurements["thighclearance"] / 2 + within)
    for row in np.flatnonzero((rest := idle & ~supported).any(axis=1)):
        supported[row, rest[row]] = _all_along(poses, wrists[row, rest[row], None], within)[:, 0]
    return idle & supported


def feet_supported(poses: Poses, settings: Settings) -> bool:
    if not poses.actor.seated:
        return True
    body = poses.motion.character
    soles = poses.places("ankle")[:, :1] - (body.measurements["lateralmalleolusheight"] + body.shoe) * Z
    within = settings.footrest / 1000
    return bool(((soles[..., 2] < poses.floor + within) | _by_a_fixture(poses, soles, within)).all())


def _all_along(poses: Poses, points: np.ndarray, within: float) -> np.ndarray:
    """As `_by_a_fixture`, for the points of frames that follow each other, of which only some are looked at."""
    frames = telling(points)
    return np.repeat(_by_a_fixture(poses, points[frames], within), np.diff(frames, append=len(points)), axis=0)


def _by_a_fixture(poses: Poses, points: np.ndarray, within: float) -> np.ndarray:
    """Which of some points (n, s, 3) lie near to an object that stays."""
    found, radii = np.zeros(points.shape[:2], bool), np.zeros(points.shape[1])
    for solid in poses.surroundings.near(points, within, None):
        found |= solid.gaps(points, radii, within)[0] < within
    return found
