"""The hand model's angles from an event's joint rotations."""

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.hand import SIDES, Hand
from actioncap.body.skeleton import Joint
from actioncap.events.model import Event

# A rotation this far from what a joint can do, in radians, belongs to a hand model with other axes.
FOREIGN = np.radians(5.0)
_SKELETONS = {side: Hand.of_size(side).skeleton for side in SIDES}


def posture_of(event: Event) -> np.ndarray | None:
    """Angles (22,), or None unless the event has all the joints, turned as our hand's turn."""
    skeleton = _SKELETONS[event.side]
    joints = [joint for joint in skeleton.joints if joint.hinges]
    if any(joint.name not in event.joint_rotations for joint in joints):
        return None
    turns = [_hinge_angles(joint, event.joint_rotations[joint.name]) for joint in joints]
    angles = np.concatenate([hinged for hinged, _ in turns])
    misfits = np.concatenate([angles - skeleton.clip(angles), *(rest for _, rest in turns)])
    return skeleton.clip(angles) if abs(misfits).max() < FOREIGN else None


def _hinge_angles(joint: Joint, rotation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The angles about the joint's hinges, and those about the axes that it lacks."""
    axes = np.array([hinge.axis for hinge in joint.hinges])
    own = "".join("XYZ"[axis] for axis in abs(axes).argmax(axis=1))
    angles = Rotation.from_rotvec(rotation).as_euler(own + "".join(axis for axis in "ZYX" if axis not in own))
    return angles[: len(axes)] * axes.sum(axis=1), angles[len(axes) :]
