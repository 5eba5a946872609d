"""A control's joints under forces."""

import math
from functools import lru_cache

import numpy as np

from actioncap.capture.bullet.client import Client
from actioncap.capture.joints import towards
from actioncap.scene.model import SceneObject

# A spring or a detent takes a control through its whole range in no less than this many seconds.
SNAP = 0.08


class Mechanism:
    """A control's joints with its inertia. A joint's motor is the net of fingers, spring, detent and friction."""

    def __init__(self, client: Client, part: SceneObject) -> None:
        assert part.actuator
        self._actuator, self._client = part.actuator, client
        joints, mass = part.actuator.joints, part.annotation.mass
        count, nowhere, unturned = len(joints), [0, 0, 0], [0, 0, 0, 1]
        self._body = client.createMultiBody(
            baseMass=0,
            linkMasses=[mass / count] * count,
            linkCollisionShapeIndices=[-1] * count,
            linkVisualShapeIndices=[-1] * count,
            linkPositions=[nowhere] * count,
            linkOrientations=[unturned] * count,
            linkInertialFramePositions=[nowhere] * count,
            linkInertialFrameOrientations=[unturned] * count,
            linkParentIndices=list(range(count)),
            linkJointTypes=[client.JOINT_REVOLUTE if joint.angular else client.JOINT_PRISMATIC for joint in joints],
            linkJointAxis=[joint.axis.tolist() for joint in joints],
        )
        for index, arm2 in enumerate(_arms2(part)):
            client.changeDynamics(self._body, index, localInertiaDiagonal=[mass / count * arm2 / 2] * 3)
        # As they were after the last drive. The world is shared, so the joints may have moved on since.
        self._values = [math.nan] * count
        self._states: list[tuple[float, float]] = []

    def drive(self, values: np.ndarray, wanted: np.ndarray, forces: list[float], seconds: float) -> np.ndarray:
        client, now = self._client, values.tolist()
        for index, joint in enumerate(self._actuator.joints):
            set_by_hand = now[index] != self._values[index]
            client.resetJointState(self._body, index, *((now[index], 0.0) if set_by_hand else self._states[index]))
            restoring, span = max(joint.spring, joint.detent), min(joint.upper - joint.lower, 2 * math.pi)
            surplus = forces[index] - restoring - joint.friction
            if surplus > 0:
                target, force, speed = wanted[index], surplus + joint.friction, 1e3
            else:  # a finger that presses too lightly still keeps it from coming back
                target = now[index] if forces[index] else self._actuator.resting(values)[index]
                force, speed = restoring + joint.friction + 1e-3, span / SNAP
            client.setJointMotorControl2(
                self._body, index, client.POSITION_CONTROL, target, force=force, positionGain=0.5, maxVelocity=speed
            )
        client.run(seconds)
        self._states = [state[:2] for state in client.getJointStates(self._body, range(len(values)))]
        reached = towards(self._actuator, values, np.array([value for value, _ in self._states]))
        self._values = reached.tolist()
        return reached

    def remove(self) -> None:
        self._client.removeBody(self._body)


@lru_cache(maxsize=64)
def _arms2(part: SceneObject) -> list[float]:
    """The mean squared distance of the part's outline from each joint's axis."""
    assert part.actuator
    arms = (np.cross(part.shape.outline - joint.position, joint.axis) for joint in part.actuator.joints)
    return [float(np.mean(np.sum(arm**2, axis=1))) for arm in arms]
