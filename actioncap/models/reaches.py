"""The wrist's way to a target, by Gaussian mixture regression in the hand-to-target frame.

That frame has X from the start to the target and Z as near to up as can be; a left arm's is mirrored. A reach's shape
is a timing and an arc. The timing is the centre and width of the speed profile, a beta distribution as minimum jerk's
is. The arc is a cubic: its height and its lean, sideways and up, in lengths of the reach. So every shape has one speed
peak, and never overshoots. It is regressed on the length alone, so the model knows no laboratory's axes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from actioncap.arrayfile import Arrays, load_arrays, numbers
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.transforms import Z, cross, unit
from actioncap.models.folds import with_singles
from actioncap.models.mixture import Mixture
from actioncap.resources import DATA

SHIPPED = DATA / "reaches.npz"
PHASES, _FINE = np.linspace(0, 1, 30), np.linspace(0, 1, 400)
SHAPE, VARIANCE_FLOOR = 6, 1e-4
# No variation is further from the usual shape than this many standard deviations along any axis.
WILDEST = 2.0
# In adapting: how many reaches are drawn from the old model, and how many new ones it takes to move them half way.
STAND_INS, DOUBT = 50, 2
# A reach so steep that its frame has shrunk below this says less and less about the arc.
STEEP = 0.5
# Keeps an arc flat where a recorded path has too few samples to show it.
STIFFNESS = 0.1
# The range of a speed profile's centre. Each exponent of its beta distribution is at least GENTLE, and their sum at
# most SHARPEST. Above 2 a movement starts with no acceleration; minimum jerk has 3 and 3.
CENTRES, GENTLE, SHARPEST = (0.3, 0.7), 2.3, 12.0


class Reach(NamedTuple):
    """A recorded movement of the wrist."""

    side: Side
    path: np.ndarray  # (len(PHASES), 3), metres

    @classmethod
    def timed(cls, side: Side, times: np.ndarray, positions: np.ndarray) -> "Reach":
        """From positions (n, 3) between the start of the movement and its end."""
        moments = times[0] + PHASES * (times[-1] - times[0])
        return cls(side, np.column_stack([np.interp(moments, times, axis) for axis in positions.T]))

    def error(self, path: np.ndarray) -> float:
        """The RMS distance from another path at equal phases."""
        return float(np.sqrt(np.sum((path - self.path) ** 2, axis=1).mean()))


@dataclass(frozen=True, eq=False)
class ReachModel:
    mixture: Mixture  # of the length and the shape: the timing (2,), then the arc (2, 2)
    lengths: np.ndarray  # (2,) the range of reaches that it was fitted on, metres

    @classmethod
    def fit(cls, reaches: Sequence[Reach], groups: np.ndarray) -> "ReachModel":
        """Reaches that are alike, such as one person's, share a label in `groups` (n,)."""
        return cls._of_samples(np.array([_describe(reach) for reach in reaches]), groups)

    def adapted(self, reaches: Sequence[Reach], groups: np.ndarray) -> "ReachModel":
        """A model of these reaches. Their way of differing from this one carries over to lengths that they lack."""
        samples = np.array([_describe(reach) for reach in reaches])
        habits = samples[:, 1:] - self.mixture.regress(samples[:, :1].clip(*self.lengths))[0]
        stand_ins = self.mixture.sample(STAND_INS, np.random.default_rng(0))
        stand_ins += self.mixture.weights @ self.mixture.means - stand_ins.mean(axis=0)  # undoes the luck of the draw
        stand_ins[:, 1:] += habits.sum(axis=0) / (len(habits) + DOUBT)
        return self._of_samples(np.vstack([samples, stand_ins]), with_singles(groups, STAND_INS))

    @classmethod
    def _of_samples(cls, samples: np.ndarray, groups: np.ndarray) -> "ReachModel":
        return cls(Mixture.of_best_size(samples, groups, VARIANCE_FLOOR), np.percentile(samples[:, 0], [10, 90]))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "ReachModel":
        lengths = numbers(arrays, "lengths", 2)
        if not 0 < lengths[0] <= lengths[1]:
            raise ValueError("'lengths' is not a range of lengths")
        return cls(Mixture.from_arrays(arrays, 1 + SHAPE), lengths)

    def arrays(self) -> Arrays:
        return {"lengths": self.lengths, **self.mixture.arrays()}

    def path(
        self,
        start: np.ndarray,
        target: np.ndarray,
        side: Side,
        phases: np.ndarray,
        variation: float = 0.0,
        random: np.random.Generator | None = None,
    ) -> np.ndarray:
        """Wrist positions (n, 3) at phases from 0 to 1, with neither speed nor acceleration at the ends.

        `variation` scales a draw from the regression's covariance: at 1, reaches differ as the recorded ones do.
        """
        way = target - start
        length = np.linalg.norm(way)
        (shape,), (spread,) = self.mixture.regress(np.clip([[length]], *self.lengths))
        if variation:
            draw = (random or np.random.default_rng(0)).standard_normal(len(shape)).clip(-WILDEST, WILDEST)
            shape = shape + variation * np.linalg.cholesky(spread) @ draw
        arc = length * shape[2:].reshape(2, 2) @ _frame(way, side).T
        steps = _fine_steps() @ np.vstack([way, arc])
        travelled = np.append(0, np.sqrt(np.einsum("ij,ij->i", steps, steps)).cumsum())
        progress = np.interp(_share_travelled(phases, *shape[:2]) * travelled[-1], travelled, _FINE)
        return start + np.outer(progress, way) + _bulges(progress) @ arc


def _describe(reach: Reach) -> np.ndarray:
    """Its length and its shape."""
    way, path = reach.path[-1] - reach.path[0], reach.path - reach.path[0]
    length, frame = np.linalg.norm(way), _frame(way, reach.side)
    offsets = path @ frame / (length * np.maximum(np.sum(frame**2, axis=0), STEEP**2))
    bulges = _bulges(np.clip(path @ way / length**2, 0, 1))
    arc = np.linalg.solve(bulges.T @ bulges + STIFFNESS * np.eye(2), bulges.T @ offsets)
    speeds, moments = np.linalg.norm(np.diff(path, axis=0), axis=1), (PHASES[1:] + PHASES[:-1]) / 2
    centre = np.average(moments, weights=speeds)
    return np.array([length, centre, np.sqrt(np.average((moments - centre) ** 2, weights=speeds)), *arc.ravel()])


def _share_travelled(phases: np.ndarray, centre: float, width: float) -> np.ndarray:
    centre = min(max(centre, CENTRES[0]), CENTRES[1])
    # A profile too wide to start and end gently is narrowed.
    sharpness = min(max(centre * (1 - centre) / max(width, 0.01) ** 2 - 1, GENTLE / min(centre, 1 - centre)), SHARPEST)
    return betainc(centre * sharpness, (1 - centre) * sharpness, np.clip(phases, 0, 1))


def _frame(way: np.ndarray, side: Side) -> np.ndarray:
    """Sideways and up, as columns. They shrink as a reach gets steep, where they have no meaning."""
    along = unit(way)
    sideways = cross(Z, along)
    return np.column_stack([sideways * lateral_sign(side)[1], cross(along, sideways)])


def _bulges(progress: np.ndarray) -> np.ndarray:
    """What a unit of height and one of lean add (n, 2), at shares of the straight way."""
    height = 4 * progress * (1 - progress)
    return np.column_stack([height, height * (2 - 4 * progress)])


@cache
def _fine_steps() -> np.ndarray:
    """From each of many shares of the straight way to the next: the change (n, 3) of that, and of its bulges."""
    return np.diff(np.column_stack([_FINE, _bulges(_FINE)]), axis=0)


@cache
def reach_model() -> ReachModel:
    return ReachModel.from_arrays(load_arrays(SHIPPED, "reach"))
