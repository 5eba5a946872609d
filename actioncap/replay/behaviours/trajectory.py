"""Follow trajectory: an arm takes its wrist along a synthesised or recorded path, and round what is in the way."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from actioncap.geometry.transforms import Z, minimum_jerk, unit
from actioncap.replay.obstacles.bending import Spline, Tethers, bump
from actioncap.replay.obstacles.solids import Spheres
from actioncap.replay.obstacles.steering import Steering
from actioncap.replay.track import Key

# The phases at which a movement is looked at, closest together where it is fast, and the knots of its bend.
PHASES, _KNOTS = np.interp(np.arange(23), [0, 3, 19, 22], [0, 0.22, 0.78, 1]), np.linspace(0, 1, 10)
_SPLINE = Spline(_KNOTS, np.arange(1, len(_KNOTS) - 1), PHASES)
# Metres: how closely the wrist keeps to its path, and how readily it leaves that for an obstacle.
FAITHFUL, YIELDING = 0.004, 0.03
# The sizes of the detours that the search may start from, in metres.
DETOURS = (0.1, 0.22)


def swing(start: Key, end: Key, phases: np.ndarray) -> np.ndarray:
    """Postures (n, angles) with each joint going the direct way. The hand turns the short way round for the arm."""
    return start.posture + np.outer(minimum_jerk(phases), end.posture - start.posture)


def follow_trajectory(
    steering: Steering, start: Key, end: Key, path: np.ndarray, fingers: np.ndarray, frames: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Postures as a function of the phase. The wrist's path, the fingers' angles and the frames are those at `PHASES`.

    The postures are a spline in the joints, so the arm is smooth even where the path is at the edge of its reach.
    """
    postures, wrist = swing(start, end, PHASES), Spheres.origin(steering.wrist)
    weights = steering.bending(_SPLINE, postures, Tethers(wrist, path[:, None], FAITHFUL)).solve()

    postures = steering.bent(postures, _SPLINE.basis @ weights)
    poses = steering.bulk.frames(postures)
    spheres, rooms = steering.free_hand(poses, fingers, frames)
    bending = steering.bending(_SPLINE, postures, Tethers(wrist, wrist.centres(poses), YIELDING))
    weights += replace(bending, spheres=spheres, rooms=rooms).solve(_detours(steering, start, end))

    return lambda phases: steering.bent(swing(start, end, phases), _SPLINE.basis_at(phases) @ weights)


def _detours(steering: Steering, start: Key, end: Key) -> Iterator[np.ndarray]:
    """Further off the keys; over, back towards the body, to the side, and mixtures; round an edge, up or down."""
    back, out = -steering.forwards, steering.outwards
    early, midway, late = (bump(PHASES, peak, 5)[:, None, None] for peak in (0.33, 0.5, 0.67))
    shapes = [midway * way for way in unit(np.array([Z, back, out, Z + back, Z + out, -out]))]
    shapes += [early * back + midway * Z, late * back + midway * Z]
    backing_off = -early * start.approach - late * end.approach
    yield from (backing_off, 2.5 * backing_off, *(size * shape for size in DETOURS for shape in shapes))
