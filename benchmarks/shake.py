"""Lifts and shakes an exported grasp in PyBullet.

The simulation is in the hand's frame, so shaking is a changing gravity. The palm is fixed. Each digit keeps its
exported shape, and a spring turns it about its base towards the object.
"""

from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pybullet

from benchmarks.held import BONES, DIGITS, FRICTION, Held

MASS, GRAVITY = 0.3, 9.81
# A spring of these newtons a metre would close a finger, or the thumb, so many metres past its exported pose.
STIFFNESS, FINGER_TRAVEL, THUMB_TRAVEL = 10_000.0, 0.002, 0.004
# It presses with these newtons at most. A digit has so many kilograms, for the solver to converge, but no weight.
MOST_FORCE, DIGIT_MASS, EASING = 22.0, 0.5, 0.1
# Seconds of squeezing with no load, of lifting at half a g, and of shaking along each axis, at so many hertz.
SQUEEZE, LIFT, SHAKE, FREQUENCY, RATE = 0.5, 0.5, 2.0, 2.0, 240
# In metres: skin this near to the object is simulated, as beads of this radius that lie this far apart.
NEAR, BEAD, BEAD_SPACING, MOST_BEADS = 0.006, 0.004, 0.006, 100
# How each bead gives, in newtons a metre and newton seconds a metre.
FLESH = {"contactStiffness": 5000.0, "contactDamping": 20.0}
# Forces are averaged over so many steps.
WINDOW = 24


class Outcome(NamedTuple):
    slip: float  # the furthest that the object's centre of mass or any place of contact got from the start, metres
    force: float  # the most that one digit pressed with, newtons


def shake(held: Held) -> Outcome:
    watched = np.array([held.centre_of_mass, *(place for place, _ in held.contacts.values())]) - held.centre_of_mass
    with closing(_World(held)) as world:
        world.squeeze()
        slip, forces = 0.0, []
        for gravity in _gravities():
            position, rotation, pressed = world.step(gravity)
            slip = max(slip, float(np.linalg.norm(position + watched @ rotation.T - watched, axis=1).max()))
            forces.append(pressed)
            if slip > 0.1:
                break
    means = np.lib.stride_tricks.sliding_window_view(forces, min(WINDOW, len(forces)), axis=0).mean(axis=-1)
    return Outcome(slip, float(means.max()))


def _gravities() -> np.ndarray:
    down, wave = np.array([0, 0, -GRAVITY]), np.sin(2 * np.pi * FREQUENCY * np.arange(round(SHAKE * RATE)) / RATE)
    lifted = np.tile(1.5 * down, (round(LIFT * RATE), 1))
    return np.vstack([lifted, *(down + GRAVITY * np.outer(wave, axis) for axis in np.eye(3))])


class _Digit(NamedTuple):
    body: int
    lever: float
    travel: float


class _Client:
    """PyBullet's functions, bound to a world of their own."""

    def __init__(self) -> None:
        self._id = pybullet.connect(pybullet.DIRECT)

    def __getattr__(self, name: str) -> Any:
        return partial(getattr(pybullet, name), physicsClientId=self._id)


class _World:
    """Its origin is the object's centre of mass."""

    def __init__(self, held: Held) -> None:
        self._held, self._bullet = held, _Client()
        # In small islands Bullet solves a motor apart from its contacts, and it then gives a fraction of its force.
        self._bullet.setPhysicsEngineParameter(fixedTimeStep=1 / RATE, minimumSolverIslandSize=10_000)
        self._thing = self._add_thing()
        self._add_skin(["wrist"])
        self._digits = [self._add_digit(digit) for digit in DIGITS]
        self._most = np.full(len(DIGITS), MOST_FORCE)

    def squeeze(self) -> None:
        """Close the digits while the object still stands where it is."""
        standing = self._bullet.createConstraint(self._thing, -1, -1, -1, pybullet.JOINT_FIXED, *[[0, 0, 0]] * 3)
        for _ in range(round(SQUEEZE * RATE)):
            self.step(np.zeros(3))
        self._bullet.removeConstraint(standing)

    def step(self, gravity: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The object's position and rotation after a step, and the sum of each digit's normal forces."""
        bullet = self._bullet
        centre = bullet.getBasePositionAndOrientation(self._thing)[0]
        bullet.applyExternalForce(self._thing, -1, MASS * gravity, centre, pybullet.WORLD_FRAME)
        for (body, lever, travel), most in zip(self._digits, self._most, strict=True):
            force = min(STIFFNESS * abs(travel - lever * bullet.getJointState(body, 0)[0]), most)
            bullet.setJointMotorControl2(
                body, 0, pybullet.POSITION_CONTROL, travel / lever, maxVelocity=0.3, force=force * lever
            )
        bullet.stepSimulation()
        position, quaternion = bullet.getBasePositionAndOrientation(self._thing)
        contacts = bullet.getContactPoints(self._thing)
        pressed = [sum(contact[9] for contact in contacts if contact[2] == digit.body) for digit in self._digits]
        # A digit that wraps presses with more than its tip would, so each eases off by what it feels.
        self._most = np.clip(self._most + EASING * (MOST_FORCE - np.array(pressed)), 0, MOST_FORCE)
        return np.array(position), np.reshape(bullet.getMatrixFromQuaternion(quaternion), (3, 3)), np.array(pressed)

    def close(self) -> None:
        self._bullet.disconnect()

    def _add_thing(self) -> int:
        thing = self._held.thing
        shape = self._bullet.createCollisionShape(
            pybullet.GEOM_MESH,
            vertices=(thing.vertices - self._held.centre_of_mass).tolist(),
            indices=thing.faces.ravel().tolist(),
            flags=pybullet.GEOM_FORCE_CONCAVE_TRIMESH,
        )
        body = self._bullet.createMultiBody(MASS, shape)
        inertia = np.diag(thing.moment_inertia) * MASS / thing.mass
        self._bullet.changeDynamics(body, -1, localInertiaDiagonal=inertia.tolist(), linearDamping=0, angularDamping=0)
        self._bullet.changeDynamics(body, -1, lateralFriction=FRICTION)
        return int(body)

    def _add_digit(self, digit: str) -> _Digit:
        bones = [f"{digit}{number}" for number in (1, 2, 3)]
        axis, lever = self._closing(digit, bones)
        return _Digit(self._add_skin(bones, axis), lever, THUMB_TRAVEL if digit == "thumb" else FINGER_TRAVEL)

    def _closing(self, digit: str, bones: list[str]) -> tuple[np.ndarray, float]:
        """The axis that a digit closes about, and the lever of its contacts. A finger can only flex."""
        base, contacts = self._held.joints[bones[0]], self._held.contacts
        moments = [np.cross(contacts[bone][0] - base[:3, 3], contacts[bone][1]) for bone in bones if bone in contacts]
        if not moments:
            return base[:3, 1], float(np.linalg.norm((self._held.joints[bones[2]] - base)[:3, 3]))
        moment = np.mean(moments, axis=0)
        axis = moment / np.linalg.norm(moment) if digit == "thumb" else base[:3, 1]
        return axis, max(float(moment @ axis), 0.01)

    def _add_skin(self, bones: list[str], axis: np.ndarray | None = None) -> int:
        """One rigid body of beads, on a hinge at its first joint if there is an axis."""
        held, base = self._held, self._held.joints[bones[0]][:3, 3]
        centres = _beads(held, bones) - base
        shapes = [-1] + [self._bullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=BEAD)] * len(centres)
        count, zeros, level = len(shapes), [[0, 0, 0]] * len(shapes), [[0, 0, 0, 1]] * len(shapes)
        first = pybullet.JOINT_FIXED if axis is None else pybullet.JOINT_REVOLUTE
        body = self._bullet.createMultiBody(
            basePosition=(base - held.centre_of_mass).tolist(),
            linkMasses=[DIGIT_MASS / count] * count,
            linkCollisionShapeIndices=shapes,
            linkVisualShapeIndices=[-1] * count,
            linkPositions=[[0, 0, 0], *centres.tolist()],
            linkOrientations=level,
            linkInertialFramePositions=zeros,
            linkInertialFrameOrientations=level,
            linkParentIndices=[0] + [1] * (count - 1),
            linkJointTypes=[first] + [pybullet.JOINT_FIXED] * (count - 1),
            linkJointAxis=[[0, 0, 1] if axis is None else axis.tolist()] * count,
        )
        for link in range(count):
            # Friction is the product of two bodies', so skin has 1. It meets the object, and not other skin.
            self._bullet.changeDynamics(body, link, lateralFriction=1.0, **FLESH)
            self._bullet.setCollisionFilterGroupMask(body, link, 4, ~4)
        return int(body)


def _beads(held: Held, bones: list[str]) -> np.ndarray:
    """The centres (n, 3) of spheres that lie just behind the skin, at the points that are nearest to the object."""
    samples = held.samples
    centres = samples.points + BEAD * (samples.points - samples.places) / samples.distances[:, None]
    near = np.flatnonzero(np.isin(samples.bones, [BONES.index(bone) for bone in bones]) & (samples.distances < NEAR))
    # In a corner, such as under a lip, a bead would stick out of the skin.
    near = near[held.nearest(centres[near])[0] > samples.distances[near] + 0.9 * BEAD] if len(near) else near
    near, chosen = near[np.argsort(samples.distances[near])], list[int]()
    while len(near) and len(chosen) < MOST_BEADS:
        chosen.append(near[0])
        near = near[np.linalg.norm(samples.points[near] - samples.points[near[0]], axis=1) > BEAD_SPACING]
    return centres[chosen]
