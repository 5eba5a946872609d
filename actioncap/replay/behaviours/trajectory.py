"""Follow trajectory: an arm takes its wrist along a synthesised or recorded path, and round what is in the way."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import Z, minimum_jerk, unit
from actioncap.replay.bending import Spline, Tethers, bump
from actioncap.replay.pacing import FINELY, paced
from actioncap.replay.solids import Spheres
from actioncap.replay.steering import Steering
from actioncap.replay.track import Key

# The phases at which a movement is looked at, closest together where it is fast, and the knots of its bend.
PHASES, _KNOTS = np.interp(np.arange(27), [0, 4, 22, 26], [0, 0.22, 0.78, 1]), np.linspace(0, 1, 10)
_SPLINE = Spline(_KNOTS, np.arange(1, len(_KNOTS) - 1), PHASES)
# Metres: how closely the wrist keeps to its path, and how readily it leaves that for an obstacle.
FAITHFUL, YIELDING = 0.004, 0.03
# The sizes of the detours that the search may start from, in metres.
DETOURS = (0.1, 0.22)


class Way(NamedTuple):
    path: np.ndarray  # (n, 3) of the wrist, at `PHASES`
    progress: Callable[[np.ndarray], np.ndarray] | None  # the share gone by each phase, to be kept however it is bent


def swing(start: Key, end: Key, phases: np.ndarray) -> np.ndarray:
    """Postures (n, angles) with each joint going the direct way. The hand turns the short way round for the arm."""
    return start.posture + np.outer(minimum_jerk(phases), end.posture - start.posture)


def follow_trajectory(
    steering: Steering, start: Key, end: Key, way: Way, fingers: np.ndarray, frames: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Postures as a function of the phase. The fingers' angles and the frames are those at `PHASES`.

    The postures are a spline in the joints, so the arm is smooth even where the way is at the edge of its reach.
    """
    postures, wrist = swing(start, end, PHASES), Spheres.origin(steering.wrist)
    weights = steering.bending(_SPLINE, postures, Tethers(wrist, way.path[:, None], FAITHFUL)).solve()

    postures = steering.bent(postures, _SPLINE.basis @ weights)
    spheres, rooms = steering.free_hand(postures, fingers, frames)
    bending = steering.bending(
        _SPLINE, postures, Tethers(wrist, wrist.centres(steering.bulk.frames(postures)), YIELDING)
    )
    weights += replace(bending, spheres=spheres, rooms=rooms).solve(_detours(steering))

    def at(phases: np.ndarray) -> np.ndarray:
        return steering.bent(swing(start, end, phases), _SPLINE.basis_at(phases) @ weights)

    wrists = steering.bulk.frames(at(FINELY))[:, steering.wrist]
    return lambda phases: at(paced(wrists, way.progress(phases)) if way.progress else phases)


def _detours(steering: Steering) -> list[np.ndarray]:
    """Over, back towards the body, out to the side and mixtures of those; and round an edge, upwards or downwards."""
    back, out = -steering.forwards, steering.outwards
    early, midway, late = (bump(PHASES, peak, 5)[:, None, None] for peak in (0.33, 0.5, 0.67))
    shapes = [midway * way for way in unit(np.array([Z, back, out, Z + back, Z + out, -out]))]
    shapes += [early * back + midway * Z, late * back + midway * Z]
    return [size * shape for size in DETOURS for shape in shapes]
