"""Finds the settings with the least strain. Each round makes the strains linear, and solves that problem in bounds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# As shares of each range: the step of a finite difference, and a move so short that it needs no further round.
PROBE, SETTLED = 1e-4, 0.08
MOST_ROUNDS, MOST_STEPS = 5, 8
_FRACTIONS = 0.5 ** np.arange(8)[:, None]


class Strains(NamedTuple):
    """The sum of their squares is what counts."""

    values: np.ndarray  # (n, m)
    least: np.ndarray  # (m,) what lower values count as: 0 for a limit, which is no strain until it is passed, or -inf

    def totals(self) -> np.ndarray:
        counted = np.maximum(self.values, self.least)
        return np.vecdot(counted, counted)


def least_strain(
    strains: Callable[[np.ndarray], Strains], start: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> np.ndarray:
    """`strains` takes settings (n, k)."""
    span = np.maximum(upper - lower, 1e-9)
    probes = PROBE * np.vstack([0 * span, np.diag(span)])
    best, found, longest = start, strains(start + probes), 1.0
    for _ in range(MOST_ROUNDS):
        move = _best_move(
            found, np.maximum((lower - best) / span, -longest), np.minimum((upper - best) / span, longest)
        )
        trial, size = np.clip(best + span * move, lower, upper), float(np.abs(move).max())
        if size < SETTLED:
            return trial
        if (there := strains(trial + probes)).totals()[0] < found.totals()[0]:
            best, found = trial, there
        else:
            longest = size / 2
    return best


def _best_move(found: Strains, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """By projected Newton steps."""
    slopes, move = (found.values[1:] - found.values[0]) / PROBE, np.zeros(len(lower))
    values, total, damping = found.values[0], found.totals()[0], 1e-3 * np.eye(len(lower))
    for _ in range(MOST_STEPS):
        felt = slopes * (values > found.least)
        gradient = felt @ values
        felt[((move <= lower) & (gradient > 0)) | ((move >= upper) & (gradient < 0))] = 0
        moves = (move - _FRACTIONS * np.linalg.solve(felt @ felt.T + damping, felt @ values)).clip(lower, upper)
        tried = found._replace(values=found.values[0] + moves @ slopes)
        totals = tried.totals()
        if totals[best := totals.argmin()] > total - 1e-3:
            break
        move, values, total = moves[best], tried.values[best], totals[best]
    return move
