"""Replay's inverse kinematics beside mink's and PyBullet's, on one chain and one run of targets.

The chain is a seated man's trunk, girdle and right arm, with 13 hinges and the limits that replay uses. Its spine bends
at one joint, since PyBullet can't couple hinges. The targets are poses of the wrist, all within reach, at replay's
frame rate. Every solver starts on the first and goes on from its own last answer. MuJoCo's kinematics judge them all.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from actioncap.body.character import Character, load_character
from actioncap.body.humanoid import humanoid
from actioncap.body.skeleton import Skeleton
from actioncap.geometry.transforms import Z, angle_between, minimum_jerk
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.planner import INERTIA
from actioncap.replay.stage import FRAME_RATE
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor
from benchmarks import synthesis
from benchmarks.figure import Figure, at_least, at_most, baseline
from benchmarks.rival_ik import Robot

# The wrist goes as it does when the body moves through so many random postures, a second apart. They lie within this
# share of the way from the stance to the limits: for the trunk and girdle, and for the arm.
POSTURES, TRUNK_SHARE, ARM_SHARE = 100, 0.3, 0.7
# The solvers take turns so many times, and each one's best time counts.
REPEATS = 5


class _OneJointSpine(Character):
    @cached_property
    def skeleton(self) -> Skeleton:
        joints = list(humanoid(self.measurements, self.hands["right"]).joints)
        vertebrae = [i for i, joint in enumerate(joints) if "trunk_bend" in (hinge.angle for hinge in joint.hinges)]
        for i in vertebrae:
            whole = tuple(replace(hinge, gain=1.0) for hinge in joints[i].hinges)
            joints[i] = replace(joints[i], hinges=whole if i == vertebrae[1] else ())
        return Skeleton(joints)


def run(data: Path) -> Iterator[Figure]:
    yield from race(POSTURES, REPEATS)
    yield from synthesis.run(data)


def mink_timer(postures: int) -> Callable[[], float]:
    """Each call times a run, and gives the microseconds of a step."""
    _, _, robot, targets = _course(postures)

    def timed() -> float:
        robot.mink(targets[:FRAME_RATE], 1)  # so that the processor's caches are warm
        return 1e6 * _seconds(partial(robot.mink, targets, 1)) / len(targets)

    return timed


def race(postures: int, repeats: int) -> Iterator[Figure]:
    arms, full, robot, targets = _course(postures)
    limits = arms.stance.limits[arms.angles]
    solvers: dict[str, Callable[[], np.ndarray]] = {
        "actioncap": partial(_follow, arms, targets),
        "mink": partial(robot.mink, targets, 1),
        "mink, iterated": partial(robot.mink, targets, 20),
        "PyBullet": partial(robot.pybullet, targets, limited=False),
        "PyBullet, given limits": partial(robot.pybullet, targets, limited=True),
    }
    answers = {name: solver() for name, solver in solvers.items()}
    solvers["full"] = partial(_follow, full, targets)
    times = np.min([[_seconds(solver) for solver in solvers.values()] for _ in range(repeats)], axis=0)
    micros = dict(zip(solvers, 1e6 * times / len(targets), strict=True))
    scores = {name: _scores(robot, angles, targets, limits) for name, angles in answers.items()}

    yield at_least("IK, times faster than mink", micros["mink"] / micros["actioncap"], 10)
    for name in answers:
        yield baseline(f"IK, {name}: time a frame (us)", micros[name])
        for measure, value in scores[name].items():
            bound = 0 if "limits" in measure else float(f"{scores['mink'][measure]:.3g}")
            label = f"IK, {name}: {measure}"
            yield at_most(label, value, bound) if name == "actioncap" else baseline(label, value)
    yield baseline("IK, actioncap with replay's four-joint spine: time a frame (us)", micros["full"])


def _course(postures: int) -> tuple[Arms, Arms, Robot, np.ndarray]:
    """The chain, the same with replay's spine, the chain as the rivals have it, and the targets."""
    person = load_character("male-p50")
    simpler = _OneJointSpine(person.name, person.sex, person.measurements)
    arms, full = (Arms(take_stance(body, Actor(True, 0.5 * Z, 0.0), 0.0), "right") for body in (simpler, person))
    robot = Robot(arms.skeleton, arms.stance.root, arms.stance.limits[arms.angles], arms.stance.posture[arms.angles])
    return arms, full, robot, robot.wrists(_movement(arms, postures))


def _movement(arms: Arms, count: int) -> np.ndarray:
    """Angles (frames, 13), starting from the stance's."""
    usual, limits = arms.stance.posture[arms.angles], arms.stance.limits[arms.angles]
    is_arm = np.arange(len(usual)) >= arms.skeleton.angle_index["r_shoulder_flexion"]
    drawn = np.random.default_rng(0).uniform(limits[:, 0], limits[:, 1], (count, len(usual)))
    keys = np.vstack([usual, usual + np.where(is_arm, ARM_SHARE, TRUNK_SHARE) * (drawn - usual)])
    shares = minimum_jerk(np.arange(FRAME_RATE) / FRAME_RATE)[:, None]
    return (keys[:-1, None] + shares * np.diff(keys, axis=0)[:, None]).reshape(-1, len(usual))


def _follow(arms: Arms, targets: np.ndarray) -> np.ndarray:
    return arms.follow([Aim(targets, np.zeros(3))], arms.stance.posture, inertia=INERTIA)[0][:, arms.angles]


def _seconds(solver: Callable[[], np.ndarray]) -> float:
    began = time.process_time()
    solver()
    return time.process_time() - began


def _scores(robot: Robot, angles: np.ndarray, targets: np.ndarray, limits: np.ndarray) -> dict[str, float]:
    wrists = robot.wrists(angles)
    outside = np.abs(angles - np.clip(angles, *limits.T)).max(axis=1) > 1e-6
    return {
        "mean position error (mm)": 1000 * float(np.linalg.norm((wrists - targets)[:, :3, 3], axis=1).mean()),
        "mean orientation error (mrad)": 1000 * float(angle_between(wrists, targets).mean()),
        "frames outside the limits": int(outside.sum()),
    }
