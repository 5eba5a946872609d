"""Static moments of the weights of the body's parts and of what the hands bear, in newton metres."""

import numpy as np

from actioncap.body.mass import SEGMENTS
from actioncap.ergonomics.exertion import GRAVITY, Exertion
from actioncap.ergonomics.poses import Poses

_ARM = ("shoulder", "elbow", "wrist")
_ABOVE_THE_PELVIS = ("skullbase", "vt11", "vl5", *(f"{side}_{joint}" for side in "rl" for joint in _ARM))


def shoulder_moments(poses: Poses, exertion: Exertion) -> np.ndarray:
    """(2, frames). A supported arm has none of its own."""
    own = np.array([_leverage(poses, [f"{side}_{joint}" for joint in _ARM], f"{side}_shoulder") for side in "rl"])
    load = exertion.weights[..., None] * (poses.grips - poses.places("shoulder"))
    return _moment(own * ~exertion.arm_supported[..., None] + load)


def low_back_moments(poses: Poses, exertion: Exertion) -> np.ndarray:
    """(1, frames), about the joint between the last lumbar vertebra and the sacrum."""
    load = exertion.weights[..., None] * (poses.grips - poses.place("vl5"))
    return _moment(_leverage(poses, list(_ABOVE_THE_PELVIS), "vl5") + load.sum(axis=0))[None]


def _leverage(poses: Poses, starts: list[str], pivot: str) -> np.ndarray:
    """The sum (frames, 3) of mass times offset from a joint, over the segments that start at some joints."""
    total = np.zeros((poses.count, 3))
    for near, far, along, share in SEGMENTS:
        if near in starts:
            total += share * ((1 - along) * poses.place(near) + along * poses.place(far) - poses.place(pivot))
    return total * poses.motion.character.measurements["weight"]


def _moment(leverage: np.ndarray) -> np.ndarray:
    return GRAVITY * np.hypot(leverage[..., 0], leverage[..., 1])
