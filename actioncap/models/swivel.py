"""Where people keep the elbow on its circle round the line from shoulder to wrist.

Everything is for a right arm in the chest's frame, X forward, Y left and Z up. The swivel is counted outwards from an
elbow that hangs. It is a gentle linear trend in the wrist's direction and the elbow's flexion, plus bumps that lie
where there were recordings and end near them, so that elsewhere the elbow just hangs a little outwards.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.arrayfile import load_arrays, numbers, save_arrays
from actioncap.compiling import compiled, inner
from actioncap.geometry.transforms import unit
from actioncap.geometry.vectors import Vector, cross
from actioncap.resources import DATA

SHIPPED = DATA / "swivel.npz"
# The elbow hangs straight down for an arm along this level direction, and that is carried to all others without
# twist. Any such rule fails somewhere. This one does only for the opposite direction, which is through the back.
_AHEAD, _ASIDE = 0.8, -0.6
# Bumps stand on a grid over direction and radians of flexion, in the cells that hold at least this share of the poses.
SPACING, RADIUS, LEAST_SHARE = 0.4, 0.8, 0.0015
_TREND = 5
# The ridge's strength on the trend's slopes and on the bumps, against a mean squared error in radians.
TREND_RIDGE, BUMP_RIDGE = 1e-2, 1e-3
# Reweighting makes the fit minimise the mean miss; misses below this many metres count as squares.
REWEIGHTINGS, SMALL_MISS = 3, 0.005


class Swivel(NamedTuple):
    centres: np.ndarray  # (bumps, 4)
    weights: np.ndarray  # (5 + bumps,) radians: a constant, four slopes, then the bumps' heights

    def save(self, path: Path) -> None:
        save_arrays(path, "swivel", self._asdict())


@cache
def swivel_model() -> Swivel:
    arrays = load_arrays(SHIPPED, "swivel")
    return Swivel(numbers(arrays, "centres", None, 4), numbers(arrays, "weights", None))


def fit_swivel(elbows: np.ndarray, wrists: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> Swivel:
    """From places (n, 3) relative to the shoulder, the lengths (n, 2) of upper arm and forearm, and weights (n,)."""
    directions, (flexions, along, radii) = unit(wrists), triangle(wrists, lengths)
    inputs = np.column_stack([directions, flexions])
    cells, counts = np.unique(np.round(inputs / SPACING), axis=0, return_counts=True)
    centres = SPACING * cells[counts >= LEAST_SHARE * len(inputs)]
    terms, bearings = np.empty((len(inputs), _TREND + len(centres))), np.empty((len(inputs), 2, 3))
    _describe(centres, inputs, terms, bearings)
    hanging, outwards = bearings.transpose(1, 0, 2)
    swivels = np.arctan2(np.sum(elbows * outwards, axis=1), np.sum(elbows * hanging, axis=1))
    ridge, misses = np.diag([0.0] + [TREND_RIDGE] * (_TREND - 1) + [BUMP_RIDGE] * len(centres)), np.ones(len(inputs))
    for _ in range(1 + REWEIGHTINGS):
        shares = weights * radii**2 / np.maximum(misses, SMALL_MISS)
        weighted = terms.T * shares / shares.sum()
        fitted = np.linalg.solve(weighted @ terms + ridge, weighted @ swivels)
        angles = (terms @ fitted)[:, None]
        poles = np.cos(angles) * hanging + np.sin(angles) * outwards
        misses = np.linalg.norm(along[:, None] * directions + radii[:, None] * poles - elbows, axis=1)
    return Swivel(centres, fitted)


def triangle(wrists: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The elbow's flexion, and how far it is along and off the line to each wrist (n, 3), for bones (n, 2)."""
    (upper, fore), distances = lengths.T, np.minimum(np.linalg.norm(wrists, axis=1), lengths.sum(axis=1))
    flexions = np.arccos(np.clip((distances**2 - upper**2 - fore**2) / (2 * upper * fore), -1, 1))
    along = np.minimum((distances**2 + upper**2 - fore**2) / (2 * distances), upper)
    return flexions, along, np.sqrt(upper**2 - along**2)


@inner
def usual_swivel(model: Swivel, direction: Vector, flexion: float) -> float:
    """Radians outwards from hanging, for the wrist's unit direction from the shoulder."""
    swivel = 0.0
    for i in range(len(model.weights)):
        swivel += model.weights[i] * _term(model.centres, i, (direction[0], direction[1], direction[2], flexion))
    return swivel


@inner
def bearings_of(direction: Vector) -> tuple[Vector, Vector]:
    """Where the elbow points at swivels of zero and of a quarter turn."""
    x, y, z = direction
    share = z / max(1 + x * _AHEAD + y * _ASIDE, 1e-9)
    hanging = share * (x + _AHEAD), share * (y + _ASIDE), share * z - 1
    return hanging, cross(hanging, direction)


@inner
def _term(centres: np.ndarray, i: int, inputs: tuple[float, float, float, float]) -> float:
    if i < _TREND:
        return inputs[i - 1] if i else 1.0
    square = 0.0
    for a in range(4):
        gap = inputs[a] - centres[i - _TREND, a]
        square += gap * gap
    near = max(1 - square * (1 / (RADIUS * RADIUS)), 0.0)
    return near * near * near


@compiled
def _describe(centres: np.ndarray, inputs: np.ndarray, terms: np.ndarray, bearings: np.ndarray) -> None:
    for n in range(len(inputs)):
        x, y, z, flexion = inputs[n]
        for i in range(terms.shape[1]):
            terms[n, i] = _term(centres, i, (x, y, z, flexion))
        bearings[n, 0], bearings[n, 1] = bearings_of((x, y, z))
