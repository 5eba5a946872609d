"""Vectors as tuples, for compiled code: they stay in registers, where arrays would go through memory."""

import math

import numpy as np

from actioncap.compiling import inner

Vector = tuple[float, float, float]


@inner
def row(rows: np.ndarray, i: int) -> Vector:
    return rows[i, 0], rows[i, 1], rows[i, 2]


@inner
def column(rows: np.ndarray, i: int) -> Vector:
    return rows[0, i], rows[1, i], rows[2, i]


@inner
def set_row(rows: np.ndarray, i: int, v: Vector) -> None:
    rows[i, 0], rows[i, 1], rows[i, 2] = v


@inner
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def dot_row(rows: np.ndarray, i: int, v: Vector) -> float:
    return rows[i, 0] * v[0] + rows[i, 1] * v[1] + rows[i, 2] * v[2]


@inner
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def length(v: Vector) -> float:
    return math.sqrt(dot(v, v))


@inner
def mixed(a: Vector, of_a: float, b: Vector, of_b: float) -> Vector:
    return of_a * a[0] + of_b * b[0], of_a * a[1] + of_b * b[1], of_a * a[2] + of_b * b[2]
