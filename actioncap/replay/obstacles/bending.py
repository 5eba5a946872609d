"""The one path optimiser: bends a movement, smoothly and as little as it can, until its spheres are clear.

The bend is a cubic spline in the movement's freedoms, which may be an arm's angles or an object's position. Damped
Gauss-Newton steps lower the sum of its size, its curvature, the pull of tethers and each sphere's want of room, as in
CHOMP (Ratliff et al. 2009). Where that ends in a trap, such as half way through a table top, it starts from detours.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg.lapack import dposv

from actioncap.replay.obstacles.room import SLIGHT, WIDEST, Room, Want
from actioncap.replay.obstacles.solids import Bounds, Spheres
from actioncap.replay.obstacles.stepping import add_pushes, furthest_move, normal_equations, pulls

# The want of room, in metres, that costs one standard deviation; less than this share of a berth is an overlap.
FIRMNESS, SCANT = 0.002, 0.3
# No tether goes further than this in one step, in metres, lest it jump a wall.
STRIDE = 0.05
# The curvature, over the whole movement, that costs as much as an offset of one; and the give of a freedom's bounds.
SUPPLENESS, BOUND_GIVE = 20.0, 0.01
# Steps end when one promises less than this share of the cost and one more. A step that fails is tried shorter.
STEPS, WORTHWHILE, SHORTENINGS = 12, 0.05, (1.0, 0.4, 0.12)
# Where nothing overlaps, it has to promise this much more, which is 7 mm of berth for one sphere.
ROOMIER = 12.0
# Up to so many of the best detours are worked on. Fewer leave a hand trapped between a lap and a table top.
RESTARTS = 6

# From offsets (n, freedoms) to the bones' poses (n, bones, 4, 4) and twists (n, bones, 6, freedoms).
Mechanism = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Spline:
    """Offsets that start and end at rest, over phases from 0 to 1. They are zero at the knots that are not free."""

    def __init__(self, knots: np.ndarray, free: np.ndarray, phases: np.ndarray) -> None:
        self.basis_at = CubicSpline(knots, np.eye(len(knots))[:, free], bc_type="clamped")
        self.phases, self.basis = phases, np.ascontiguousarray(self.basis_at(phases))
        curvatures = self.basis_at(phases, 2) / SUPPLENESS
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
    pushes: list[tuple[int, Want]]  # of each room that is short, with its bone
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

    def solve(self, detours: Iterable[np.ndarray] = (), guess: np.ndarray | None = None) -> np.ndarray:
        """The spline's weights (free knots, freedoms). Detours are shifts of the tethers' targets to start from.

        A guess at the weights is worked on first, and dropped if it ends in a trap.
        """
        if guess is not None and (best := self._descend(self._at(guess))).overlap <= SLIGHT:
            return best.weights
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
            enough = WORTHWHILE * state.cost + (ROOMIER if self.rooms and state.overlap <= 0 else 1)
            if state.cost < enough:  # no step can promise more than the whole cost
                break
            step, promised = self._step(state)
            if promised < enough:
                break
            trials = (self._at(state.weights + share * step) for share in SHORTENINGS)
            better = next((trial for trial in trials if trial.cost < state.cost), None)
            if better is None:
                break
            state, foreseen = better, state.cost - promised
            if not self.rooms and abs(state.cost - foreseen) < WORTHWHILE * state.cost + 1:
                break  # the cost is as good as quadratic here, and this is its least
        return state._replace(overlap=max(state.overlap, self._overlap_between(state))) if self.rooms else state

    def _overlap_between(self, state: _State) -> float:
        """Half way from each sample to the next, lest the movement has learnt to dart through something thin."""
        following = np.minimum(np.arange(len(state.centres)) + 1, len(state.centres) - 1)
        halfway = (state.centres + state.centres[following]) / 2
        touched = compress(self.rooms, self._bounds[0].touched(halfway, self.spheres.radii, 0.0))
        close = (room for room in touched if room.bone < 0)
        rooms = (Room(room.solid, np.minimum(room.wanted, room.wanted[following])) for room in close)
        return max((room.lack(halfway, self.spheres.radii, 0.0) for room in rooms), default=0.0)

    def _at(self, weights: np.ndarray) -> _State:
        offsets = self.spline.basis @ weights
        poses, twists = self.mechanism(offsets)
        excess = offsets - np.minimum(np.maximum(offsets, self.bounds[0]), self.bounds[1])
        tethered = self.tethers.points.centres(poses)
        cost = np.vdot(weights, self.spline.stiffness @ weights / self.ease**2) + _squares(excess) / BOUND_GIVE**2
        cost += _squares(tethered - self.tethers.targets) / self.tethers.slack**2
        centres, pushes, overlap = self.spheres.centres(poses) if self.rooms else tethered, [], 0.0
        for room in self._at_stake(poses, centres):
            if want := room.want(centres, self.spheres.radii):
                pushes.append((room.bone, want))
                cost += _squares(want.shortfalls) / FIRMNESS**2
                overlap = max(overlap, (want.shortfalls - (1 - SCANT) * np.maximum(room.wanted, 0)).max())
        return _State(weights, twists, excess, tethered, centres, pushes, float(cost), overlap)

    def _at_stake(self, poses: np.ndarray, centres: np.ndarray) -> list[Room]:
        """The rooms that may be short, with the body's parts where it is now bent to."""
        if not self.rooms:
            return []
        bounds, bones, rows = self._bounds
        bounds.poses[rows] = poses.take(bones, axis=1)
        return [room.under(poses) for room in compress(self.rooms, bounds.touched(centres, self.spheres.radii, WIDEST))]

    @cached_property
    def _bounds(self) -> tuple[Bounds, np.ndarray, np.ndarray]:
        """Of the rooms; then the bones (b,) that carry some of them, and the rows (n, b) of those rooms' poses."""
        bounds, bones = Bounds.of([room.solid for room in self.rooms]), np.array([room.bone for room in self.rooms])
        starts = (np.cumsum(bounds.counts) - bounds.counts)[bones >= 0]
        return bounds, bones[bones >= 0], starts + np.arange(len(self.spline.phases))[:, None]

    def _step(self, state: _State) -> tuple[np.ndarray, float]:
        """The Gauss-Newton step of the weights, and the gain that it promises."""
        (points, targets, slack), basis, twists = self.tethers, self.spline.basis, state.twists
        # Each sample has its own Hessian and gradient in the freedoms, which the spline then sums up.
        own = pulls(twists, points.bones, state.tethered, targets - state.tethered, slack, state.excess, BOUND_GIVE)
        for bone, want in state.pushes:
            add_pushes(twists, self.spheres.bones, bone, state.centres, want.normals, want.shortfalls, FIRMNESS, *own)
        hessian, gradient = normal_equations(basis, self.spline.stiffness, self.ease, state.weights, *own)
        step = -dposv(hessian.T, gradient.ravel(), lower=True, overwrite_a=True)[1].reshape(gradient.shape)
        promised = -float(np.vdot(gradient, step))
        if self.rooms:
            step *= STRIDE / max(furthest_move(twists, points.bones[0], state.tethered, basis @ step), STRIDE)
        return step, promised


def _squares(values: np.ndarray) -> float:
    return float(np.vdot(values, values))


def bump(phases: np.ndarray, peak: float = 0.5, sharpness: float = 7.0) -> np.ndarray:
    """Rises smoothly from 0 to 1 at the peak, and falls back."""
    return ((phases / peak) ** peak * ((1 - phases) / (1 - peak)) ** (1 - peak)) ** sharpness


def _merit(state: _State) -> tuple[bool, float]:
    return state.overlap > SLIGHT, state.cost
