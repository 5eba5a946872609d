"""The one path optimiser: bends a movement, smoothly and as little as it can, until its spheres are clear.

The bend is a cubic spline in the movement's freedoms, which may be an arm's angles or an object's position. Damped
Gauss-Newton steps lower the sum of its size, its curvature, the pull of tethers and each sphere's want of room, as in
CHOMP (Ratliff et al. 2009). Where that ends in a trap, such as half way through a table top, it starts from detours.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from actioncap.geometry.transforms import apply, invert
from actioncap.replay.solids import Solid, Spheres

# Metres: the want of room that costs one standard deviation, and the overlap that counts as being trapped.
FIRMNESS, TRAPPED = 0.002, 0.005
# The berth grows by this share of a sphere's way between samples, so that nothing slips through a board unseen.
# Less than the share SCANT of a berth counts as an overlap.
HASTE, SCANT = 0.4, 0.3
# Metres: gaps are measured up to the first. No tether goes further than the second in a step, lest it jump a wall.
FELT, STRIDE = 0.035, 0.05
# The curvature, over the whole movement, that costs as much as an offset of one; and the give of a freedom's bounds.
SUPPLENESS, BOUND_GIVE = 20.0, 0.01
# Steps end when one gains less than this share of the cost. So many of the best detours are worked on.
STEPS, WORTHWHILE, RESTARTS = 12, 0.05, 3
_NUDGE, _UNKNOWN = 1e-5, 1e3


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

    def strains(self, poses: np.ndarray) -> np.ndarray:
        return (self.points.centres(poses) - self.targets) / self.slack


class Room(NamedTuple):
    """What some spheres want of one solid."""

    solid: Solid
    wanted: np.ndarray  # (n, s) gaps in metres; -inf for a sphere that ignores it
    bone: int = -1  # that carries the solid, if it is a part of the body that is being bent


class _State(NamedTuple):
    weights: np.ndarray  # (free knots, freedoms)
    poses: np.ndarray
    centres: np.ndarray
    gaps: np.ndarray  # (rooms, n, s) at the least
    shortfalls: np.ndarray
    normals: np.ndarray  # (rooms, n, s, 3)
    cost: float
    overlap: float  # the deepest that is not allowed for, metres


@dataclass(frozen=True, eq=False)
class Bending:
    spline: Spline
    pose: Callable[[np.ndarray], np.ndarray]  # from offsets (..., n, freedoms) to the bones' poses (..., n, b, 4, 4)
    ease: np.ndarray  # (freedoms,) the offset of each that costs one standard deviation
    tethers: Tethers
    spheres: Spheres
    rooms: Sequence[Room] = ()
    bounds: tuple[np.ndarray, np.ndarray] = field(default=(np.array(-np.inf), np.array(np.inf)))  # of the offsets

    def solve(self, detours: Sequence[np.ndarray] = ()) -> np.ndarray:
        """The spline's weights (free knots, freedoms). Detours are shifts of the tethers' targets to start from."""
        best = self._descend(self._at(self._unbent))
        if best.overlap > TRAPPED:
            starts = sorted((self._at(self._towards(detour)) for detour in detours), key=_merit)
            for start in starts[:RESTARTS]:
                best = min(best, self._descend(start), key=_merit)
                if best.overlap <= TRAPPED:
                    break
        return best.weights

    @cached_property
    def _unbent(self) -> np.ndarray:
        return np.zeros((self.spline.basis.shape[1], len(self.ease)))

    @cached_property
    def _wanted(self) -> np.ndarray:
        shape = len(self.spline.phases), len(self.spheres.radii)
        return np.reshape([np.broadcast_to(room.wanted, shape) for room in self.rooms], (-1, *shape))

    def _towards(self, detour: np.ndarray) -> np.ndarray:
        points, targets, slack = self.tethers
        return replace(self, tethers=Tethers(points, targets + detour, slack / 4), rooms=()).solve()

    def _descend(self, state: _State) -> _State:
        for _ in range(STEPS):
            step, promised = self._step(state)
            if promised < WORTHWHILE * state.cost + 0.5:
                break
            trials = (self._at(state.weights + share * step, state) for share in (1.0, 0.4, 0.12))
            better = next((trial for trial in trials if trial.cost < state.cost), None)
            if better is None:
                break
            state = better
        return state._replace(overlap=max(state.overlap, self._overlap_between(state)))

    def _overlap_between(self, state: _State) -> float:
        """Half way from each sample to the next, lest the movement has learnt to dart through something thin."""
        following = np.minimum(np.arange(len(state.centres)) + 1, len(state.centres) - 1)
        halves = (state.centres[following] - state.centres) / 2
        allowed = np.minimum(np.minimum(self._wanted, self._wanted[:, following]), 0)
        unsure, overlap = state.gaps - np.linalg.norm(halves, axis=-1) < allowed - TRAPPED, 0.0
        for room, least, asked in zip(self.rooms, allowed, unsure, strict=True):
            if asked.any():
                gaps, _ = room.solid.gaps(state.centres + halves, self.spheres.radii, 0.0, asked)
                overlap = max(overlap, (least - gaps)[asked].max())
        return overlap

    def _at(self, weights: np.ndarray, before: _State | None = None) -> _State:
        """From a state `before`, only those gaps are measured again that may have closed since."""
        offsets = self.spline.basis @ weights
        poses = self.pose(offsets)
        centres = self.spheres.centres(poses)
        gaps, normals = np.full(self._wanted.shape, -_UNKNOWN), np.zeros((*self._wanted.shape, 3))
        if before and self.rooms:
            gaps = before.gaps - np.linalg.norm(centres - before.centres, axis=-1)
        for i, (solid, wanted, bone) in enumerate(self.rooms):
            if bone >= 0:
                solid = solid._replace(poses=poses[:, bone])
                if before:
                    shifts = np.linalg.norm(poses[:, bone, :3] - before.poses[:, bone, :3], axis=1)
                    gaps[i] -= (shifts @ np.append(np.abs(solid.shape.centre) + solid.shape.radius, 1))[:, None]
            if (unsure := gaps[i] < wanted).any():
                measured, normals[i] = solid.gaps(centres, self.spheres.radii, FELT, unsure)
                gaps[i] = np.where(unsure, measured, gaps[i])
        shortfalls = np.maximum(self._wanted - gaps, 0)
        overlap = (np.minimum(self._wanted, SCANT * self._wanted) - gaps).max(initial=0.0)
        cost = (
            np.sum(weights * (self.spline.stiffness @ weights) / self.ease**2)
            + np.sum((offsets - np.clip(offsets, *self.bounds)) ** 2) / BOUND_GIVE**2
            + np.sum(self.tethers.strains(poses) ** 2)
            + np.sum(shortfalls**2) / FIRMNESS**2
        )
        return _State(weights, poses, centres, gaps, shortfalls, normals, float(cost), overlap)

    def _step(self, state: _State) -> tuple[np.ndarray, float]:
        """The Gauss-Newton step of the weights, and the gain that it promises."""
        basis, freedoms = self.spline.basis, len(self.ease)
        offsets = basis @ state.weights
        rates = (self.pose(offsets + _NUDGE * np.eye(freedoms)[:, None]) - state.poses) / _NUDGE

        # Each sample's own Hessian (n, freedoms, freedoms) and gradient (n, freedoms): bounds, tethers, then spheres.
        excess = offsets - np.clip(offsets, *self.bounds)
        hessians, gradients = (excess != 0)[..., None] * np.eye(freedoms) / BOUND_GIVE**2, excess / BOUND_GIVE**2
        points = self.tethers.points
        moves = np.moveaxis(apply(rates[:, :, points.bones], points.offsets), 0, 1)  # (n, freedoms, points, 3)
        pulls = (moves / self.tethers.slack).reshape(len(basis), freedoms, -1)
        hessians += pulls @ pulls.mT
        gradients += np.matvec(pulls, self.tethers.strains(state.poses).reshape(len(basis), -1))
        room, sample, sphere = np.nonzero(state.shortfalls)
        if len(room):
            shifts = apply(rates[:, sample, self.spheres.bones[sphere]], self.spheres.offsets[sample, sphere])
            carriers = np.array([each.bone for each in self.rooms])[room]
            touched = apply(invert(state.poses[sample, carriers]), state.centres[sample, sphere])
            shifts -= (carriers >= 0)[:, None] * apply(rates[:, sample, carriers], touched)
            rows = np.vecdot(shifts, state.normals[room, sample, sphere]).T / FIRMNESS
            by_sample = (sample == np.arange(len(basis))[:, None])[:, None] * rows.T
            hessians += by_sample @ rows
            gradients -= by_sample @ state.shortfalls[room, sample, sphere] / FIRMNESS

        size, pairs = state.weights.size, basis[:, :, None] * basis[:, None]
        hessian = np.tensordot(pairs, hessians, (0, 0)) + np.multiply.outer(
            self.spline.stiffness, np.diag(self.ease**-2)
        )
        gradient = (basis.T @ gradients + self.spline.stiffness @ state.weights / self.ease**2).ravel()
        step = np.linalg.solve(hessian.swapaxes(1, 2).reshape(size, size), -gradient).reshape(state.weights.shape)
        furthest = np.abs(np.einsum("nf,nfpi->npi", basis @ step, moves)).max()
        return step * (min(STRIDE / (furthest + 1e-9), 1) if self.rooms else 1), float(-gradient @ step.ravel())


def is_clear(rooms: Sequence[Room], centres: np.ndarray, radii: np.ndarray, berth: float) -> bool:
    """Whether spheres (n, s, 3) have about the room that they want, counting no more than a berth."""
    wants = (np.minimum(wanted, berth) - solid.gaps(centres, radii, berth + FIRMNESS)[0] for solid, wanted, _ in rooms)
    return all(want.max() < TRAPPED for want in wants)


def rooms_for(
    solids: Sequence[Solid], centres: np.ndarray, radii: np.ndarray, berth: float, flare: float, anchors: np.ndarray
) -> list[Room]:
    """For spheres (n, s, 3) that want a berth, but can have no more than they have at the samples `anchors`.

    Away from those they want `flare` metres more for each metre gone, so a hand lifts off what it lay on.
    """
    gone = flare * np.linalg.norm(centres - centres[anchors, None], axis=-1)
    berths = np.minimum(berth + HASTE * np.linalg.norm(np.gradient(centres, axis=0), axis=-1), FELT)
    rooms = []
    for solid in solids:
        there = solid._replace(poses=solid.poses[np.minimum(anchors, len(solid.poses) - 1)])
        had = there.gaps(centres[anchors], radii, FELT)[0]
        rooms.append(Room(solid, np.minimum((had[:, None] + gone).min(axis=0), berths)))
    return rooms


def bump(phases: np.ndarray, peak: float = 0.5, sharpness: float = 7.0) -> np.ndarray:
    """Rises smoothly from 0 to 1 at the peak, and falls back."""
    return ((phases / peak) ** peak * ((1 - phases) / (1 - peak)) ** (1 - peak)) ** sharpness


def _merit(state: _State) -> tuple[bool, float]:
    return state.overlap > TRAPPED, state.cost
