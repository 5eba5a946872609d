"""How the points of a control's part move with its joints, compiled. Metres and radians, in its mounting's frame."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.compiling import compiled, inner
from actioncap.geometry.vectors import Vector, cross, dot, dot_row, mixed, row, set_row
from actioncap.scene.actuator import Actuator

# Sweeps over the joints for each step of a fit. They are few and nearly independent, so these solve it.
SWEEPS = 8
# A gate's corner is taken from within this share of its shortest lane.
CORNER = 0.2


class Chain(NamedTuple):
    axes: np.ndarray  # (joints, 3)
    pivots: np.ndarray  # (joints, 3)
    angular: np.ndarray  # (joints,)

    @classmethod
    def of(cls, actuator: Actuator) -> "Chain":
        axes, pivots = ([getattr(joint, name) for joint in actuator.joints] for name in ("axis", "position"))
        return cls(np.array(axes, float), np.array(pivots, float), np.array(actuator.angular))


def towards(actuator: Actuator, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """As near to `wanted` as it can go from `values`: within its limits, and along its gate if it has one."""
    return _towards(actuator.limits, actuator.lanes, values, wanted)


@compiled
def _towards(limits: np.ndarray, lanes: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    allowed, place, away = wanted.copy(), wanted.copy(), np.empty(len(lanes))
    for joint in range(len(wanted)):
        allowed[joint] = min(max(wanted[joint], limits[0, joint]), limits[1, joint])
    corner = least = math.inf
    for lane in range(len(lanes)):
        away[lane] = _onto(lanes[lane], values, place)
        corner = min(corner, CORNER * _apart(lanes[lane, 0], lanes[lane, 1]))
    best = allowed.copy()
    for lane in range(len(lanes)):
        short = _onto(lanes[lane], allowed, place)
        if away[lane] <= max(corner, away.min()) and short < least:
            best, least = place.copy(), short
    return best


@inner
def _onto(lane: np.ndarray, values: np.ndarray, place: np.ndarray) -> float:
    """Set `place` to the nearest values on a lane (2, joints), and give how far those are."""
    along = 0.0
    for joint in range(len(values)):
        along += (values[joint] - lane[0, joint]) * (lane[1, joint] - lane[0, joint])
    share = min(max(along / _apart(lane[0], lane[1]) ** 2, 0.0), 1.0)
    for joint in range(len(values)):
        place[joint] = lane[0, joint] + share * (lane[1, joint] - lane[0, joint])
    return _apart(place, values)


@inner
def _apart(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for joint in range(len(first)):
        total += (first[joint] - second[joint]) ** 2
    return math.sqrt(total)


@compiled
def part_pose(chain: Chain, values: np.ndarray, mounting: np.ndarray) -> np.ndarray:
    """The part's pose (4, 4) in the scene, on a mounting with that pose."""
    places, pose = motion_of(chain, values, np.eye(4, 3))[0], np.eye(4)  # three unit points, then the origin
    for axis in range(3):
        pose[axis, 3] = dot_row(mounting, axis, row(places, 3)) + mounting[axis, 3]
        for column in range(3):
            pose[axis, column] = dot_row(mounting, axis, mixed(row(places, column), 1.0, row(places, 3), -1.0))
    return pose


@compiled
def seen_from(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (n, 3) of the scene in the frame of a pose (4, 4)."""
    local, back = np.empty((len(points), 3)), pose.T
    for i in range(len(points)):
        shifted = mixed(row(points, i), 1.0, row(back, 3), -1.0)
        for axis in range(3):
            local[i, axis] = dot_row(back, axis, shifted)
    return local


@compiled
def carried_by(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The reverse of `seen_from`. After a pause, NumPy's matrix product takes several times as long."""
    placed = np.empty((len(points), 3))
    for i in range(len(points)):
        for axis in range(3):
            placed[i, axis] = dot_row(pose, axis, row(points, i)) + pose[axis, 3]
    return placed


@compiled
def motion_of(chain: Chain, values: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where points (n, 3) of the part are at these values, and how each joint moves them (joints, n, 3)."""
    places, rates = points.copy(), np.zeros((len(values), len(points), 3))
    for joint in range(len(values) - 1, -1, -1):  # each joint carries those after it
        axis, pivot = row(chain.axes, joint), row(chain.pivots, joint)
        for i in range(len(points)):
            if chain.angular[joint]:
                arm = _turned(mixed(row(places, i), 1.0, pivot, -1.0), axis, values[joint])
                set_row(places, i, mixed(arm, 1.0, pivot, 1.0))
                set_row(rates[joint], i, cross(axis, arm))
                for carried in range(joint + 1, len(values)):
                    set_row(rates[carried], i, _turned(row(rates[carried], i), axis, values[joint]))
            else:
                set_row(places, i, mixed(row(places, i), 1.0, axis, values[joint]))
                set_row(rates[joint], i, axis)
    return places, rates


@compiled
def fit_values(chain: Chain, start: np.ndarray, points: np.ndarray, targets: np.ndarray, steps: int) -> np.ndarray:
    """The values that bring points (n, 3) of the part nearest to targets, by Gauss-Newton steps from `start`."""
    values = start.copy()
    for _ in range(steps):
        places, rates = motion_of(chain, values, points)
        for turn in range(SWEEPS * len(values)):
            joint, pull, stiffness = turn % len(values), 0.0, 1e-12
            for i in range(len(points)):
                rate = row(rates[joint], i)
                pull += dot(rate, mixed(row(targets, i), 1.0, row(places, i), -1.0))
                stiffness += dot(rate, rate)
            values[joint] += pull / stiffness
            for i in range(len(points)):
                set_row(places, i, mixed(row(places, i), 1.0, row(rates[joint], i), pull / stiffness))
    return values


@inner
def _turned(vector: Vector, axis: Vector, angle: float) -> Vector:
    across = mixed(vector, math.cos(angle), cross(axis, vector), math.sin(angle))
    return mixed(across, 1.0, axis, dot(axis, vector) * (1 - math.cos(angle)))
