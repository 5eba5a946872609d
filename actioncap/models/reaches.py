"""The wrist's way to a target, by Gaussian mixture regression in the hand-to-target frame.

That frame has X from the start to the target and Z as near to up as can be; a left arm's is mirrored. The model maps
the phase and the reach's length to the wrist's offset from a straight minimum-jerk reach, in lengths of the reach.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from actioncap.arrayfile import load_arrays, save_arrays
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.transforms import Z, minimum_jerk, unit
from actioncap.models.mixture import Mixture
from actioncap.resources import DATA

SHIPPED = DATA / "reaches.npz"
COMPONENTS, SAMPLES = 6, 30
# The mixture's curve is summed up by this many sine waves, which pins both ends and smooths its joins.
HARMONICS = 3


@dataclass(frozen=True, eq=False)
class ReachModel:
    mixture: Mixture
    lengths: np.ndarray  # (2,) the range of reaches that it was fitted on, metres

    @classmethod
    def fit(cls, reaches: Iterable[tuple[Side, np.ndarray]]) -> "ReachModel":
        """From wrist paths (n, 3), sampled evenly in time from the start of a movement to its end."""
        phases, rows = np.linspace(0, 1, SAMPLES), []
        for side, path in reaches:
            path = np.column_stack([np.interp(phases, np.linspace(0, 1, len(path)), axis) for axis in path.T])
            way = path[-1] - path[0]
            offsets = (path - path[0] - np.outer(minimum_jerk(phases), way)) @ _frame(way, side) / np.linalg.norm(way)
            rows.append(np.column_stack([phases, np.full(SAMPLES, np.linalg.norm(way)), offsets]))
        samples = np.vstack(rows)
        return cls(Mixture.fit(samples, COMPONENTS, 1e-4), np.percentile(samples[:, 1], [10, 90]))

    def path(self, start: np.ndarray, target: np.ndarray, side: Side, phases: np.ndarray) -> np.ndarray:
        """Wrist positions (n, 3) at phases from 0 to 1, at rest at both ends."""
        way = target - start
        length, grid = np.linalg.norm(way), np.linspace(0, 1, SAMPLES)
        offsets = self.mixture.regress(np.column_stack([grid, np.full(SAMPLES, np.clip(length, *self.lengths))]))
        amplitudes = np.linalg.lstsq(_waves(grid), offsets)[0]
        return start + np.outer(minimum_jerk(phases), way) + length * _waves(phases) @ amplitudes @ _frame(way, side).T

    def save(self, path: Path) -> None:
        mixture = {name: getattr(self.mixture, name) for name in ("weights", "means", "covariances")}
        save_arrays(path, "reach", {"lengths": self.lengths, **mixture})


def _frame(way: np.ndarray, side: Side) -> np.ndarray:
    """Axes as columns. Sideways and up shrink as a reach gets steep, where they have no meaning."""
    along = unit(way)
    sideways = np.cross(Z, along)
    return np.column_stack([along, sideways, np.cross(along, sideways)]) * lateral_sign(side)


def _waves(phases: np.ndarray) -> np.ndarray:
    return np.sin(np.pi * phases)[:, None] * np.sin(np.pi * np.outer(phases, np.arange(1, HARMONICS + 1)))


@cache
def reach_model() -> ReachModel:
    arrays = load_arrays(SHIPPED, "reach")
    lengths = arrays.pop("lengths")
    return ReachModel(Mixture(**arrays), lengths)
