"""Follow trajectory: an arm takes its wrist along a synthesised or recorded path, and round what is in the way."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import Z, minimum_jerk, unit
from actioncap.replay.behaviours.pacing import FINELY
from actioncap.replay.obstacles.bending import Spline, Tethers, bump
from actioncap.replay.obstacles.solids import Spheres
from actioncap.replay.obstacles.steering import Steering
from actioncap.replay.track import Key

# The phases at which a movement is looked at, closest together where it is fast, and the knots of its bend.
PHASES, _KNOTS = np.interp(np.arange(23), [0, 3, 19, 22], [0, 0.22, 0.78, 1]), np.linspace(0, 1, 10)
_SPLINE = Spline(_KNOTS, np.arange(1, len(_KNOTS) - 1), PHASES)
# The shares (n, 2 + knots) that both keys and each knot's weights have in the angles at `FINELY`.
_FINE_SHARES = np.column_stack([1 - minimum_jerk(FINELY), minimum_jerk(FINELY), _SPLINE.basis_at(FINELY)])
# Metres: how closely the wrist keeps to its path, and how readily it leaves that for an obstacle.
FAITHFUL, YIELDING = 0.004, 0.03
# The sizes of the detours that the search may start from, in metres.
DETOURS = (0.1, 0.22)
# Two bodies make about the same movement while no angle of the arm differs by more than these radians at either end.
ALIKE = 0.6


class Trajectory(NamedTuple):
    """A swing between two keys, and its bends as the weights (knots, the arm's angles) of a spline in the joints.

    So the arm is smooth even where the path is at the edge of its reach.
    """

    start: Key
    end: Key
    following: np.ndarray  # takes the wrist along its path
    avoiding: np.ndarray  # and from there round what is in the way

    def postures(self, steering: Steering, phases: np.ndarray) -> np.ndarray:
        bend = _SPLINE.basis_at(phases) @ (self.following + self.avoiding)
        return steering.bent(swing(self.start, self.end, phases), bend)

    def wrists(self, steering: Steering) -> np.ndarray:
        """(n, 4, 4) at `FINELY`, from the arm's angles alone."""
        arms, own = steering.arms, steering.arms.angles
        ends = np.array([self.start.posture[own], self.end.posture[own]])
        angles = _FINE_SHARES @ np.vstack([ends, self.following + self.avoiding])
        return arms.skeleton.frames(arms.stance.root, angles.clip(*arms.stance.limits[own].T))[:, -1]

    def is_like(self, start: Key, end: Key, angles: np.ndarray) -> bool:
        return bool(
            np.abs([self.start.posture - start.posture, self.end.posture - end.posture])[:, angles].max() < ALIKE
        )


def swing(start: Key, end: Key, phases: np.ndarray) -> np.ndarray:
    """Postures (n, angles) with each joint going the direct way. The hand turns the short way round for the arm."""
    return start.posture + np.outer(minimum_jerk(phases), end.posture - start.posture)


def follow_trajectory(
    steering: Steering,
    start: Key,
    end: Key,
    path: np.ndarray,
    fingers: np.ndarray,
    frames: np.ndarray,
    lent: Trajectory | None = None,
) -> Trajectory:
    """The wrist's path, the fingers' angles and the frames are those at `PHASES`.

    The search starts from the trajectory that another body has `lent`, if that made about the same movement.
    """
    guess = lent if lent and lent.is_like(start, end, steering.arms.angles) else None
    postures, wrist = swing(start, end, PHASES), Spheres.origin(steering.wrist)
    bending = steering.bending(_SPLINE, postures, Tethers(wrist, path[:, None], FAITHFUL))
    following = bending.solve(guess=guess.following if guess else None)

    postures = steering.bent(postures, _SPLINE.basis @ following)
    poses = steering.bulk.frames(postures)
    spheres, rooms = steering.free_hand(poses, fingers, frames)
    bending = steering.bending(_SPLINE, postures, Tethers(wrist, wrist.centres(poses), YIELDING))
    bending = replace(bending, spheres=spheres, rooms=rooms)
    avoiding = bending.solve(_detours(steering, start, end), guess.avoiding if guess else None)
    return Trajectory(start, end, following, avoiding)


def _detours(steering: Steering, start: Key, end: Key) -> Iterator[np.ndarray]:
    """Further off the keys; over, back towards the body, to the side, and mixtures; round an edge, up or down."""
    back, out = -steering.forwards, steering.outwards
    early, midway, late = (bump(PHASES, peak, 5)[:, None, None] for peak in (0.33, 0.5, 0.67))
    shapes = [midway * way for way in unit(np.array([Z, back, out, Z + back, Z + out, -out]))]
    shapes += [early * back + midway * Z, late * back + midway * Z]
    backing_off = -early * start.approach - late * end.approach
    yield from (backing_off, 2.5 * backing_off, *(size * shape for size in DETOURS for shape in shapes))
