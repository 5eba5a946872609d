"""Dynamics by PyBullet, which nothing else imports. Metres, seconds, kilograms and newtons.

Each loose object gets a small world of its own, in which everything else stands still; so does each control.
"""

import math
import os
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.actions.path import GRAVITY
from actioncap.capture.dynamics import Dynamics
from actioncap.events.model import Trajectory
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import angle_between, apply, make_pose, poses_from_rows, rows_from_poses
from actioncap.scene.model import Poses, Scene, SceneObject
from actioncap.scene.support import height_below, settled

STEP = 1 / 480
# A fall is sampled every so many steps, and followed for so many seconds at most.
SAMPLING, LONGEST_FALL = 16, 4.0
# An object is still when it has kept below these speeds, in m/s and rad/s, for so many seconds.
STILL, STILL_FOR = (0.004, 0.06), 0.1
# An object this near to its support is on it; tracking is no better than that.
ON_SUPPORT = 0.012
# What a fingertip weighs and can push with, and how far its flesh gives.
FINGER_MASS, FINGER_FORCE, FLESH = 0.05, 8.0, 0.003
# A spring or a detent takes a control through its whole range in no less than this.
SNAP = 0.08
# Further things play no part in a fall, and Bullet takes so many triangles at once.
SURROUNDINGS, TRIANGLES_AT_ONCE = 1.5, 20_000
MOST_CORNERS = 500


@cache
def _pybullet() -> Any:
    """Imported with standard error shut, since it prints its build time there."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        import pybullet
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
    return pybullet


class _Client:
    """PyBullet's constants, and its functions bound to one world."""

    def __init__(self) -> None:
        self._id = _pybullet().connect(_pybullet().DIRECT)
        self.setTimeStep(STEP)

    def __getattr__(self, name: str) -> Any:
        found = getattr(_pybullet(), name)
        return partial(found, physicsClientId=self._id) if callable(found) else found

    def run(self, seconds: float) -> None:
        for _ in range(min(max(round(seconds / STEP), 1), round(0.25 / STEP))):
            self.stepSimulation()


class BulletDynamics(Dynamics):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._mechanisms: dict[str, _Mechanism] = {}
        self._loose: dict[str, _LooseObject] = {}

    def drive(
        self, part: SceneObject, values: np.ndarray, wanted: np.ndarray, forces: np.ndarray, seconds: float
    ) -> np.ndarray:
        if part.id not in self._mechanisms:
            self._mechanisms[part.id] = _Mechanism(part)
        return self._mechanisms[part.id].drive(values, wanted, forces, seconds)

    def push(
        self, name: str, poses: Poses, spheres: Mapping[tuple[str, int], np.ndarray], seconds: float
    ) -> np.ndarray | None:
        if name not in self._loose:
            if not spheres or self._drop(name, poses) > ON_SUPPORT:  # what floats in the scene is meant to
                return None
            self._loose[name] = _LooseObject(self.scene, name, poses)
        loose = self._loose[name]
        loose.feel(spheres)
        pose = loose.advance(seconds)
        if spheres or not loose.is_still:
            return pose
        self._loose.pop(name).client.disconnect()
        return None

    def fall(self, name: str, poses: Poses) -> Trajectory:
        if name in self._loose:
            self._loose.pop(name).client.disconnect()
        if (drop := self._drop(name, poses)) == math.inf:
            return Trajectory(np.zeros(1), poses[name][None])
        start = settled(self.scene, poses, name, poses[name]) if drop < ON_SUPPORT else poses[name]
        loose, path = _LooseObject(self.scene, name, {**poses, name: start}), [start]
        while not loose.is_still and len(path) * SAMPLING * STEP < LONGEST_FALL:
            path.append(loose.advance(SAMPLING * STEP))
        loose.client.disconnect()
        if path[-1][2, 3] < start[2, 3] - drop - SURROUNDINGS:  # over an edge, in a scene with no floor
            return super().fall(name, poses)
        path[-1] = (
            settled(self.scene, poses, name, path[-1])
            if self._drop(name, {**poses, name: path[-1]}) < 0.003
            else path[-1]
        )
        return Trajectory(np.arange(len(path)) * SAMPLING * STEP, np.array(path))

    def close(self) -> None:
        for mechanism in self._mechanisms.values():
            mechanism.client.disconnect()
        for loose in self._loose.values():
            loose.client.disconnect()
        self._mechanisms, self._loose = {}, {}

    def _drop(self, name: str, poses: Poses) -> float:
        """How far an object is above what is under it; infinite with nothing there."""
        shape = self.scene.objects[name].shape
        height = height_below(self.scene, poses, shape.middle(poses[name]), {name})
        height = self.scene.floor if height is None else height
        return math.inf if height is None else float(shape.lowest(poses[name])) - height


def _hull(shape: Shape) -> np.ndarray:
    """The corners of the convex hull, thinned for a scan. The flat base of a made object must be whole to stand on."""
    vertices = np.unique(shape.triangles.reshape(-1, 3), axis=0)
    corners = vertices[ConvexHull(vertices, qhull_options="QJ").vertices]
    return np.vstack([shape.outline, corners[:: 1 + len(corners) // MOST_CORNERS]])


class _Mechanism:
    """A control's joints with its inertia. A joint's motor is the net of fingers, spring, detent and friction."""

    def __init__(self, part: SceneObject) -> None:
        assert part.actuator
        self._actuator, self.client = part.actuator, _Client()
        client, joints, mass = self.client, part.actuator.joints, part.annotation.mass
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
        for index, joint in enumerate(joints):
            arm2 = np.mean(np.sum(np.cross(part.shape.outline - joint.position, joint.axis) ** 2, axis=1))
            client.changeDynamics(self._body, index, localInertiaDiagonal=[mass / count * arm2 / 2] * 3)
        self._values = np.full(count, np.nan)

    def drive(self, values: np.ndarray, wanted: np.ndarray, forces: np.ndarray, seconds: float) -> np.ndarray:
        client, rest = self.client, self._actuator.resting(values)
        for index, joint in enumerate(self._actuator.joints):
            if values[index] != self._values[index]:  # a hand has set it since
                client.resetJointState(self._body, index, values[index])
            restoring, span = max(joint.spring, joint.detent), min(joint.upper - joint.lower, 2 * math.pi)
            surplus = forces[index] - restoring - joint.friction
            if surplus > 0:
                motor = {"targetPosition": wanted[index], "force": surplus + joint.friction}
            else:  # a finger that presses too lightly still keeps it from coming back
                target = values[index] if forces[index] else rest[index]
                motor = {
                    "targetPosition": target,
                    "force": restoring + joint.friction + 1e-3,
                    "maxVelocity": span / SNAP,
                }
            client.setJointMotorControl2(
                self._body, index, client.POSITION_CONTROL, positionGain=0.5, **{"maxVelocity": 1e3} | motor
            )
        client.run(seconds)
        self._values = np.array([state[0] for state in client.getJointStates(self._body, range(len(values)))])
        self._values = self._actuator.towards(values, self._values)
        return self._values


class _LooseObject:
    """An object's convex hull among the still shapes round it, with a small ball for each sensor that is near."""

    def __init__(self, scene: Scene, name: str, poses: Poses) -> None:
        self.client, item = _Client(), scene.objects[name]
        client, self._centre = self.client, item.shape.centre
        client.setGravity(0, 0, -GRAVITY)
        if scene.floor is not None:
            self._add(client.createCollisionShape(client.GEOM_PLANE), make_pose([0, 0, scene.floor]), 1.0)
        for other in scene.objects.values():
            apart = np.linalg.norm((other.shape.middle(poses[other.id]) - item.shape.middle(poses[name]))[:2])
            if name not in (other.id, other.parent) and apart < other.shape.radius + SURROUNDINGS:
                self._add_still(other, poses[other.id])
        hull = client.createCollisionShape(client.GEOM_MESH, vertices=(_hull(item.shape) - self._centre).tolist())
        self._body = self._add(
            hull, poses[name] @ make_pose(self._centre), item.annotation.friction, item.annotation.mass
        )
        client.changeDynamics(self._body, -1, rollingFriction=3e-4, spinningFriction=3e-4, collisionMargin=3e-4)
        self._fingers: dict[tuple[str, int], tuple[int, int]] = {}
        self._pose, self._still_for = poses[name], 0.0

    @property
    def is_still(self) -> bool:
        return self._still_for >= STILL_FOR

    def feel(self, spheres: Mapping[tuple[str, int], np.ndarray]) -> None:
        """Each ball is drawn to its sensor with a finger's strength, so a hand tracked inside can't crush it."""
        client = self.client
        for key in self._fingers.keys() - spheres.keys():
            client.removeBody(self._fingers.pop(key)[0])
        for key, (*centre, radius) in spheres.items():
            if key not in self._fingers:
                ball = client.createCollisionShape(client.GEOM_SPHERE, radius=max(radius - FLESH, radius / 2))
                body = self._add(ball, make_pose(centre), 1.0, FINGER_MASS)
                client.setCollisionFilterGroupMask(body, -1, 4, 1)  # it meets only the loose object
                tie = client.createConstraint(body, -1, -1, -1, client.JOINT_FIXED, [0, 0, 0], [0, 0, 0], centre)
                self._fingers[key] = body, tie
            client.changeConstraint(self._fingers[key][1], centre, maxForce=FINGER_FORCE)

    def advance(self, seconds: float) -> np.ndarray:
        self.client.run(seconds)
        position, quaternion = self.client.getBasePositionAndOrientation(self._body)
        before, self._pose = self._pose, poses_from_rows(np.array([*position, *quaternion])) @ make_pose(-self._centre)
        shift = math.dist(apply(before, self._centre), position)
        slow = shift <= STILL[0] * seconds and angle_between(before, self._pose) <= STILL[1] * seconds
        self._still_for = self._still_for + seconds if slow else 0.0
        return self._pose

    def _add_still(self, item: SceneObject, pose: np.ndarray) -> None:
        client = self.client
        for mesh, _, convex in item.annotation.collision:
            pieces = (
                [mesh.vertices] if convex else np.array_split(mesh.triangles, 1 + len(mesh.faces) // TRIANGLES_AT_ONCE)
            )
            for points in (piece.reshape(-1, 3) for piece in pieces):
                indices = {} if convex else {"indices": list(range(len(points)))}
                body = self._add(
                    client.createCollisionShape(client.GEOM_MESH, vertices=points.tolist(), **indices), pose, 1.0
                )
                client.changeDynamics(body, -1, collisionMargin=3e-4)

    def _add(self, shape: int, pose: np.ndarray, friction: float, mass: float = 0.0) -> int:
        row = rows_from_poses(pose[None])[0].tolist()
        body = self.client.createMultiBody(mass, shape, basePosition=row[:3], baseOrientation=row[3:])
        self.client.changeDynamics(body, -1, lateralFriction=friction)
        return body
