"""The five-input mapper: from how far each digit is curled, 0 to 1, to the hand's 22 angles.

Each angle is a broken line in each curl, plus a blend of corrections at the 32 corners where every digit is either
straight or closed. So it has no steps, which in a tree model show as tremor, and it is fitted by least squares.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.linalg import block_diag

from actioncap.arrayfile import Arrays, load_arrays, numbers
from actioncap.body.hand import ANGLE_NAMES, DIGITS, STANDARD_HAND
from actioncap.models.prototypes import FIST, TOGETHER
from actioncap.resources import DATA

SHIPPED = DATA / "five-inputs.npz"
KNOTS = 65
# What a change to a mapper costs, in examples: a kink in a digit's own curve, a shift of it, and a corner's correction.
KINK, SHIFT, CORNER = 300.0, 0.003, 2.0
# Those hold for examples that scatter by this many radians. The less they do, the more closely they are followed.
SCATTER, ROUNDS = np.radians(4.0), 4
# One digit's effect on another costs this many times as much as its effect on itself.
COUPLING = 300.0
DIGIT_ANGLES = np.array([np.strings.startswith(ANGLE_NAMES, digit) for digit in DIGITS])  # (5, 22) which are whose
_FLEXIONS = (DIGIT_ANGLES & np.strings.endswith(ANGLE_NAMES, "flexion")).T.astype(float)
_PLACES = np.linspace(0, 1, KNOTS)
_CORNERS = np.array(list(product((0.0, 1.0), repeat=len(DIGITS))))
_ON_CURVES = len(DIGITS) * KNOTS
_LOWEST, _HIGHEST = STANDARD_HAND.skeleton.limits.T.copy()


def curls_of(postures: np.ndarray) -> np.ndarray:
    """(..., 5) for postures (..., 22): the sum of each digit's flexions, from 0 in a flat hand to 1 in a fist."""
    return np.clip((postures - TOGETHER) @ _FLEXIONS / ((FIST - TOGETHER) @ _FLEXIONS), 0, 1)


@dataclass(frozen=True, eq=False)
class FiveInputMapper:
    weights: np.ndarray  # (5 * KNOTS + 32, 22) radians: at each digit's knots, and then at the corners

    def __call__(self, curls: np.ndarray) -> np.ndarray:
        """Postures (..., 22) within the joints' limits, for curls (..., 5) from the thumb."""
        return np.minimum(np.maximum(_features(curls) @ self.weights, _LOWEST), _HIGHEST)

    @classmethod
    def between(cls, opened: np.ndarray, closed: np.ndarray) -> "FiveInputMapper":
        """Each digit goes straight from one posture (22,) to the other."""
        curves = DIGIT_ANGLES[:, None] * (opened + np.outer(_PLACES, closed - opened))
        return cls(np.vstack([*curves, np.zeros((len(_CORNERS), len(ANGLE_NAMES)))]))

    def adapted(self, curls: np.ndarray, postures: np.ndarray) -> "FiveInputMapper":
        """Fitted to curls (n, 5) and their postures (n, 22). Where they say nothing, it stays as this one."""
        features, weights = _features(curls), self.weights.copy()
        moments, misses = features.T @ features, postures - features @ weights
        for digit, own in enumerate(DIGIT_ANGLES):
            costs, caution = _costs(digit), 1.0
            for _ in range(ROUNDS):
                change = np.linalg.solve(moments + caution * costs, features.T @ misses[:, own])
                left = (misses[:, own] - features @ change) / SCATTER
                caution = (1 + np.sum(left**2) / own.sum()) / (1 + len(left))
            weights[:, own] += change
        return FiveInputMapper(weights)

    def generated(self, postures: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Random curls (count, 5) and their postures (count, 22), in which each digit bends by itself.

        A digit follows the curve that it has in the `postures`, and this mapper's where they don't reach.
        """
        seen, drawn = curls_of(postures), np.random.default_rng(0).random((count, len(DIGITS)))
        made, usual = np.empty((count, len(ANGLE_NAMES))), self(np.outer(_PLACES, np.ones(len(DIGITS))))
        for digit, own in enumerate(DIGIT_ANGLES):
            near, curve = _nearness(seen[:, digit]), usual[:, own]
            curve += np.linalg.solve(near.T @ near + _curve_costs(), near.T @ (postures[:, own] - near @ curve))
            made[:, own] = _nearness(drawn[:, digit]) @ curve
        return drawn, made

    def taught(self, postures: np.ndarray, generate: int = 0) -> "FiveInputMapper":
        """Adapted to recorded postures (n, 22), and to so many that are generated from them."""
        drawn, made = self.generated(postures, generate)
        return self.adapted(np.vstack([curls_of(postures), drawn]), np.vstack([postures, made]))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "FiveInputMapper":
        return cls(numbers(arrays, "weights", _ON_CURVES + len(_CORNERS), len(ANGLE_NAMES)))

    def arrays(self) -> Arrays:
        return {"weights": self.weights}


@cache
def five_input_mapper() -> FiveInputMapper:
    return FiveInputMapper.from_arrays(load_arrays(SHIPPED, "five-input"))


def _nearness(curls: np.ndarray) -> np.ndarray:
    """The shares (..., KNOTS) that interpolate between the knots."""
    return np.maximum(1 - (KNOTS - 1) * abs(curls[..., None] - _PLACES), 0.0)


def _features(curls: np.ndarray) -> np.ndarray:
    curls = np.minimum(np.maximum(curls, 0.0), 1.0)
    corners = np.multiply.reduce(1 - abs(curls[..., None, :] - _CORNERS), axis=-1)
    return np.concatenate([_nearness(curls).reshape(*curls.shape[:-1], _ON_CURVES), corners], axis=-1)


def _curve_costs() -> np.ndarray:
    kinks = np.diff(np.eye(KNOTS), 2, axis=0)
    return KINK * kinks.T @ kinks + SHIFT * np.eye(KNOTS)


def _costs(digit: int) -> np.ndarray:
    """The quadratic form of a change to the weights of one of this digit's angles."""
    curves = (_curve_costs() * (1 if other == digit else COUPLING) for other in range(len(DIGITS)))
    return block_diag(*curves, CORNER * np.eye(len(_CORNERS)))
