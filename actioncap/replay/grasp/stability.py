"""How hard a hand must squeeze to keep hold, compiled.

Each contact pushes within a cone of friction. For a load, the least forces that balance it follow from a problem in
six unknowns, its dual, which Newton's method solves in a few steps. A little of the load may stay unbalanced at a
price, so that a grasp that is nearly closed scores better than a hopeless one.
"""

import math

import numpy as np

from actioncap.compiling import compiled, inner

# Less than skin has, to leave a margin.
FRICTION = 0.3
# The radius of the patch in which a contact resists twisting, in metres.
PATCH_RADIUS = 0.003
# Leaving this share of a load unbalanced costs as much as a force of the load's size.
LEFT_OVER = 0.04
EDGES, STEPS = 6, 12


@compiled
def squeezes(points: np.ndarray, normals: np.ndarray, shares: np.ndarray, lever: float) -> np.ndarray:
    """For each grasp, the size of its contact forces as a multiple of the load's; about 1 for a good one.

    Contacts have points (grasps, n, 3) from where the load acts, inward normals, and shares (grasps, n) of full
    strength. It is the root mean square over forces along each axis, and turning moments with the `lever`.
    """
    found, wrenches = np.zeros(len(points)), np.empty((points.shape[1] * EDGES, 6))
    dual, system = np.empty(6), np.empty((6, 7))
    for grasp in range(len(points)):
        count = 0
        for contact in range(points.shape[1]):
            if shares[grasp, contact] > 0.01:
                _cone(points[grasp, contact], normals[grasp, contact], shares[grasp, contact], lever, wrenches[count:])
                count += EDGES
        for load in range(12):
            found[grasp] += _least_squeeze(wrenches[:count], load // 2, 1.0 - 2 * (load % 2), dual, system) / 12
        found[grasp] = math.sqrt(found[grasp])
    return found


@inner
def _cone(point: np.ndarray, normal: np.ndarray, share: float, lever: float, wrenches: np.ndarray) -> None:
    """Fill in a wrench for each edge. They twist about the normal one way and the other in turn."""
    x, y, z = normal[0], normal[1], normal[2]
    sign = math.copysign(1.0, z)  # two tangents, after Duff et al. 2017
    a = -1 / (sign + z)
    first, second = (1 + sign * x * x * a, sign * x * y * a, -sign * x), (x * y * a, sign + y * y * a, -y)
    for edge in range(EDGES):
        turn, twist = 2 * math.pi * edge / EDGES, FRICTION * PATCH_RADIUS * (1 - 2 * (edge % 2))
        for i in range(3):
            wrenches[edge, i] = share * (
                normal[i] + FRICTION * (math.cos(turn) * first[i] + math.sin(turn) * second[i])
            )
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            moment = point[j] * wrenches[edge, k] - point[k] * wrenches[edge, j]
            wrenches[edge, 3 + i] = (moment + share * twist * normal[i]) / lever


@inner
def _least_squeeze(wrenches: np.ndarray, axis: int, sign: float, dual: np.ndarray, system: np.ndarray) -> float:
    """The sum of the squared forces that balance a unit load, and of what is left of it."""
    for step in range(STEPS):
        for i in range(6):
            for j in range(6):
                system[i, j] = LEFT_OVER**2 * (i == j)
            system[i, 6] = sign * (i == axis)
        for edge in range(len(wrenches)):
            push = 0.0
            for i in range(6):
                push += wrenches[edge, i] * dual[i]
            if step == 0 or push > 0:
                for i in range(6):
                    for j in range(6):
                        system[i, j] += wrenches[edge, i] * wrenches[edge, j]
        before = dual[axis]
        _eliminate(system, dual)
        if step and dual[axis] == before:
            break
    return sign * dual[axis]


@inner
def _eliminate(system: np.ndarray, solution: np.ndarray) -> None:
    """Solve positive definite equations (6, 7) by Gauss and Jordan."""
    for pivot in range(6):
        for row in range(6):
            factor = system[row, pivot] / system[pivot, pivot] * (row != pivot)
            for column in range(pivot, 7):
                system[row, column] -= factor * system[pivot, column]
    for row in range(6):
        solution[row] = system[row, 6] / system[row, row]
