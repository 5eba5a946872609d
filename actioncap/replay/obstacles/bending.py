"""The one path optimiser: bends a movement, smoothly and as little as it can, until its spheres are clear.

The bend is a cubic spline in the movement's freedoms, which may be an arm's angles or an object's position. Damped
Gauss-Newton steps lower the sum of its size, its curvature, the pull of tethers and each sphere's want of room, as in
CHOMP (Ratliff et al. 2009). Where that ends in a trap, such as half way through a table top, it starts from detours.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import cho_factor, cho_solve

from actioncap.replay.obstacles.probing import add_pushes
from actioncap.replay.obstacles.room import SLIGHT, Room
from actioncap.replay.obstacles.solids import Spheres

# The want of room, in metres, that costs one standard deviation; less than this share of a berth is an overlap.
FIRMNESS, SCANT = 0.002, 0.3
# No tether goes further than this in one step, in metres, lest it jump a wall.
STRIDE = 0.05
# The curvature, over the whole movement, that costs as much as an offset of one; and the give of a freedom's bounds.
SUPPLENESS, BOUND_GIVE = 20.0, 0.01
# Steps end when one promises less than this share of the cost and one more. A step that fails is tried shorter.
STEPS, WORTHWHILE, SHORTENINGS = 12, 0.05, (1.0, 0.4, 0.12)
# So many of the best detours are worked on.
RESTARTS = 3

# From offsets (n, freedoms) to the bones' poses (n, bones, 4, 4) and twists (n, bones, 6, freedoms).
Mechanism = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Spline:
    """Offsets that start and end at rest, over phases from 0 to 1. They are zero at the knots that are not free."""

    def __init__(self, knots: np.ndarray, free: np.ndarray, phases: np.ndarray) -> None:
        self.basis_at = CubicSpline(knots, np.eye(len(knots))[:, free], bc_type="clamped")
        self.phases, self.basis, curvatures = phases, self.basis_at(phases), self.basis_at(phases, 2) / SUPPLENESS
        self.stiffness = self.basis.T @ self.basis + curvatures.T @ curvatures


class Tethers(NamedTuple):
    """Points that are drawn to where they should be."""

    points: Spheres
    targets: np.ndarray  # (n, points, 3)
    slack: float  # a standard deviation, metres


class _State(NamedTuple):
    weights: np.ndarray  # (free knots, freedoms)
    twists: np.ndarray
    excess: np.ndarray  # (n, freedoms) beyond the bounds
    tethered: np.ndarray  # (n, points, 3)
    centres: np.ndarray  # (n, s, 3)
    pushes: list[tuple[int, np.ndarray, np.ndarray]]  # of each room that is short: its bone, normals and shortfalls
    cost: float
    overlap: float  # the deepest that is not allowed for, metres


@dataclass(frozen=True, eq=False)
class Bending:
    spline: Spline
    mechanism: Mechanism
    ease: np.ndarray  # (freedoms,) the offset of each that costs one standard deviation
    tethers: Tethers
    spheres: Spheres
    rooms: Sequence[Room] = ()
    bounds: tuple[np.ndarray | float, np.ndarray | float] = (-np.inf, np.inf)  # of the offsets

    def solve(self, detours: Sequence[np.ndarray] = ()) -> np.ndarray:
        """The spline's weights (free knots, freedoms). Detours are shifts of the tethers' targets to start from."""
        best = self._descend(self._at(np.zeros((self.spline.basis.shape[1], len(self.ease)))))
        if best.overlap > SLIGHT:
            starts = sorted((self._at(self._towards(detour)) for detour in detours), key=_merit)
            for start in starts[:RESTARTS]:
                best = min(best, self._descend(start), key=_merit)
                if best.overlap <= SLIGHT:
                    break
        return best.weights

    def _towards(self, detour: np.ndarray) -> np.ndarray:
        points, targets, slack = self.tethers
        return replace(self, tethers=Tethers(points, targets + detour, slack / 4), spheres=points, rooms=()).solve()

    def _descend(self, state: _State) -> _State:
        for _ in range(STEPS):
            step, promised = self._step(state)
            if promised < WORTHWHILE * state.cost + 1:
                break
            trials = (self._at(state.weights + share * step) for share in SHORTENINGS)
            better = next((trial for trial in trials if trial.cost < state.cost), None)
            if better is None:
                break
            state = better
        return state._replace(overlap=max(state.overlap, self._overlap_between(state)))

    def _overlap_between(self, state: _State) -> float:
        """Half way from each sample to the next, lest the movement has learnt to dart through something thin."""
        following = np.minimum(np.arange(len(state.centres)) + 1, len(state.centres) - 1)
        halfway, overlaps = (state.centres + state.centres[following]) / 2, [0.0]
        for room in (room for room in self.rooms if room.bone < 0):
            allowed = np.minimum(np.minimum(room.wanted, room.wanted[following]), 0)
            overlaps.append((allowed - room.gaps(halfway, self.spheres.radii)[0]).max())
        return max(overlaps)

    def _at(self, weights: np.ndarray) -> _State:
        offsets = self.spline.basis @ weights
        poses, twists = self.mechanism(offsets)
        excess, tethered = offsets - np.clip(offsets, *self.bounds), self.tethers.points.centres(poses)
        cost = np.sum(weights * (self.spline.stiffness @ weights) / self.ease**2) + np.sum(excess**2) / BOUND_GIVE**2
        cost += np.sum((tethered - self.tethers.targets) ** 2) / self.tethers.slack**2
        centres, pushes, overlap = self.spheres.centres(poses), [], 0.0
        for room in self.rooms:
            gaps, normals = room.gaps(centres, self.spheres.radii, poses)
            if (gaps < room.wanted).any():
                pushes.append((room.bone, normals, shortfalls := np.maximum(room.wanted - gaps, 0)))
                cost += np.sum(shortfalls**2) / FIRMNESS**2
                overlap = max(overlap, (np.minimum(room.wanted, SCANT * room.wanted) - gaps).max())
        return _State(weights, twists, excess, tethered, centres, pushes, float(cost), overlap)

    def _step(self, state: _State) -> tuple[np.ndarray, float]:
        """The Gauss-Newton step of the weights, and the gain that it promises."""
        (points, targets, slack), basis, twists = self.tethers, self.spline.basis, state.twists
        # Each sample has its own Hessian and gradient in the freedoms, which the spline then sums up.
        own = (state.excess != 0)[..., None] * np.eye(len(self.ease)) / BOUND_GIVE**2, state.excess / BOUND_GIVE**2
        pulls = np.tile(np.eye(3) / slack, (len(basis), len(points.bones), 1))
        wants = (targets - state.tethered).reshape(len(basis), -1) / slack + 1e-12  # a slack tether still holds
        add_pushes(twists, points.bones.repeat(3), -1, state.tethered.repeat(3, axis=1), pulls, wants, *own)
        for bone, normals, shortfalls in state.pushes:
            add_pushes(twists, self.spheres.bones, bone, state.centres, normals / FIRMNESS, shortfalls / FIRMNESS, *own)

        hessian = np.tensordot(basis[:, :, None] * basis[:, None], own[0], (0, 0))
        hessian += np.multiply.outer(self.spline.stiffness, np.diag(self.ease**-2))
        gradient = basis.T @ own[1] + self.spline.stiffness @ state.weights / self.ease**2
        factor = cho_factor(hessian.swapaxes(1, 2).reshape(gradient.size, -1), check_finite=False)
        step = -cho_solve(factor, gradient.ravel(), check_finite=False).reshape(gradient.shape)
        promised = -float(np.sum(gradient * step))
        if self.rooms:
            twist = np.matvec(twists[:, points.bones[0]], basis @ step)
            furthest = np.abs(twist[:, :3] + np.cross(twist[:, 3:], state.tethered[:, 0])).max()
            step *= STRIDE / max(furthest, STRIDE)
        return step, promised


def bump(phases: np.ndarray, peak: float = 0.5, sharpness: float = 7.0) -> np.ndarray:
    """Rises smoothly from 0 to 1 at the peak, and falls back."""
    return ((phases / peak) ** peak * ((1 - phases) / (1 - peak)) ** (1 - peak)) ** sharpness


def _merit(state: _State) -> tuple[bool, float]:
    return state.overlap > SLIGHT, state.cost
