"""The angles that an observer would judge, from the joints' poses. They are in degrees, as the methods' limits are."""

from typing import NamedTuple

import numpy as np

from actioncap.ergonomics.poses import Poses
from actioncap.geometry.transforms import Z, unit

# An upper arm that is further out than this can't be judged from the side.
SEEN_FROM_THE_SIDE = 45
# Multiplies what points to the left, to make it point away from the body on each side.
_OUTWARDS = np.array([[-1.0], [1.0]])


class Angles(NamedTuple):
    """The body's are (1, frames) and the limbs' (2, frames), right first. Flexion, and to the left, are positive."""

    trunk_flexion: np.ndarray  # of the line from the hips to the base of the neck, against gravity
    trunk_bend: np.ndarray
    trunk_twist: np.ndarray  # of the chest on the pelvis
    neck_flexion: np.ndarray  # of the head on the chest
    neck_bend: np.ndarray
    neck_twist: np.ndarray
    head_inclination: np.ndarray  # against gravity
    gaze_depression: np.ndarray  # below the level
    shoulder_rise: np.ndarray  # of the collarbone
    arm_flexion: np.ndarray  # against the chest, seen from the side; for an arm far out sideways, its whole rise
    arm_abduction: np.ndarray  # out of the chest's sagittal plane
    arm_rotation: np.ndarray  # inwards
    arm_elevation: np.ndarray  # against gravity
    elbow_flexion: np.ndarray
    forearm_pronation: np.ndarray
    wrist_flexion: np.ndarray
    wrist_deviation: np.ndarray  # towards the thumb
    knee_flexion: np.ndarray
    hand_across: np.ndarray  # millimetres past the middle of the chest
    hand_aside: np.ndarray  # millimetres outside its shoulder


LENGTHS = ("hand_across", "hand_aside")


def passed(values: np.ndarray, first: float, *others: float) -> np.ndarray:
    """How many of some limits each value is above."""
    return sum((values > limit for limit in others), (values > first).astype(np.int8))


def observe(poses: Poses) -> Angles:
    radians = _trunk(poses) | _head(poses) | _arms(poses) | _wrists(poses)
    radians["knee_flexion"] = _bend(*map(poses.places, ("hip", "knee", "ankle")))
    left, shoulders = poses["vt6"][:, :3, 1], poses.places("shoulder")
    values = {name: np.degrees(angle) for name, angle in radians.items()} | {
        "hand_across": -1000 * _OUTWARDS * np.vecdot(poses.grips - poses.place("vt6"), left),
        "hand_aside": 1000 * _OUTWARDS * np.vecdot(poses.grips - shoulders, left),
    }
    # Rounding keeps an angle that is on a limit from falling to either side of it.
    return Angles(**{name: np.atleast_2d(value).round(3) for name, value in values.items()})


def _trunk(poses: Poses) -> dict[str, np.ndarray]:
    pelvis, line = poses["humanoid_root"], unit(poses.place("vc7") - poses.place("humanoid_root"))
    ahead = unit(np.cross(pelvis[:, :3, 1], Z))
    built = (poses.upright("vc7") - poses.upright("humanoid_root"))[:3, 3]  # a rig's neck isn't right over its hips
    return {
        "trunk_flexion": np.arctan2(np.vecdot(line, ahead), line[:, 2]) - np.arctan2(built[0], built[2]),
        "trunk_bend": _arcsin(np.vecdot(line, np.cross(Z, ahead))),
        "trunk_twist": _twist(_seen_from(pelvis, poses["vt6"])),
    }


def _head(poses: Poses) -> dict[str, np.ndarray]:
    """Turned first and then nodded, so that a look down to one side is no side bend."""
    head, on_chest = poses["skullbase"], _seen_from(poses["vt6"], poses["skullbase"])
    return {
        "neck_flexion": _arcsin(-on_chest[:, 2, 0]),
        "neck_bend": np.arctan2(-on_chest[:, 2, 1], on_chest[:, 2, 2]),
        "neck_twist": np.arctan2(on_chest[:, 1, 0], on_chest[:, 0, 0]),
        "head_inclination": np.arctan2(-head[:, 2, 0], head[:, 2, 2]),
        "gaze_depression": _arcsin(-poses["r_eyeball_joint"][:, 2, 0]),
    }


def _arms(poses: Poses) -> dict[str, np.ndarray]:
    chest, shoulders, elbows = poses["vt6"], poses.places("shoulder"), poses.places("elbow")
    along = unit(elbows - shoulders)
    forward, left, up = np.moveaxis(np.vecmat(along, chest[:, :3, :3]), -1, 0)
    abduction, from_the_side = _arcsin(_OUTWARDS * left), np.arctan2(forward, -up)
    from_the_side += 2 * np.pi * (from_the_side < -np.pi / 2)  # over the head and beyond
    return {
        "shoulder_rise": _arcsin(_OUTWARDS * _seen_from(chest, poses.pair("sternoclavicular"))[..., 2, 1]),
        "arm_flexion": np.where(abs(abduction) > np.radians(SEEN_FROM_THE_SIDE), _arccos(-up), from_the_side),
        "arm_abduction": abduction,
        "arm_rotation": -_OUTWARDS * _twist(_seen_from(chest, poses.pair("shoulder"))),
        "arm_elevation": _arccos(-along[..., 2]),
        "elbow_flexion": _bend(shoulders, elbows, poses.places("wrist")),
    }


def _wrists(poses: Poses) -> dict[str, np.ndarray]:
    straight = np.array([_seen_from(poses.upright(f"{s}_elbow"), poses.upright(f"{s}_wrist")) for s in "rl"])
    hand = straight[:, None].mT @ _seen_from(poses.pair("elbow"), poses.pair("wrist"))
    return {
        "forearm_pronation": _OUTWARDS * np.arctan2(-hand[..., 1, 2], hand[..., 2, 2]),
        "wrist_flexion": _arcsin(hand[..., 0, 2]),
        "wrist_deviation": -_OUTWARDS * np.arctan2(-hand[..., 0, 1], hand[..., 0, 0]),
    }


def _seen_from(base: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The rotation (..., 3, 3) of a pose in the frame of another."""
    return base[..., :3, :3].mT @ pose[..., :3, :3]


def _twist(rotation: np.ndarray) -> np.ndarray:
    """What is left about Z once Z has been swung the shortest way to where it points."""
    return np.arctan2(rotation[..., 1, 0] - rotation[..., 0, 1], rotation[..., 0, 0] + rotation[..., 1, 1])


def _bend(near: np.ndarray, middle: np.ndarray, far: np.ndarray) -> np.ndarray:
    return _arccos(np.vecdot(unit(middle - near), unit(far - middle)))


def _arcsin(sines: np.ndarray) -> np.ndarray:
    return np.arcsin(sines.clip(-1, 1))


def _arccos(cosines: np.ndarray) -> np.ndarray:
    return np.arccos(cosines.clip(-1, 1))
