"""How the points of a control's part move with its joints, compiled. Metres and radians, in its mounting's frame."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.compiling import compiled, inner
from actioncap.geometry.vectors import Vector, cross, dot, mixed, row, set_row
from actioncap.scene.actuator import Actuator

# Sweeps over the joints for each step of a fit. They are few and nearly independent, so these solve it.
SWEEPS = 8


class Chain(NamedTuple):
    axes: np.ndarray  # (joints, 3)
    pivots: np.ndarray  # (joints, 3)
    angular: np.ndarray  # (joints,)

    @classmethod
    def of(cls, actuator: Actuator) -> "Chain":
        axes, pivots = ([getattr(joint, name) for joint in actuator.joints] for name in ("axis", "position"))
        return cls(np.array(axes, float), np.array(pivots, float), np.array(actuator.angular))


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
