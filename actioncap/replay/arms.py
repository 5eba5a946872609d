"""Inverse kinematics of the trunk with one arm or both."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Side
from actioncap.geometry.transforms import apply, invert
from actioncap.models.swivel import Swivel, swivel_model
from actioncap.replay.habits import Limb
from actioncap.replay.poise import poise
from actioncap.replay.pushes import NO_PUSHES, Pushes
from actioncap.replay.stance import Stance
from actioncap.replay.tracking import Chain, Demands, track

# In metres: the tolerance of a hand that is at work, and the lever at which a degree weighs as a millimetre.
EXACT, LEVER = 0.0006, 0.07
# A far aim is approached through these tolerances, in metres, which avoids most contorted solutions.
STAGES = (0.2, 0.03, 0.005)
# The least gain that is worth another step: for a posture that is shown, and for one that is only weighed.
FINELY, ROUGHLY = 1e-3, 0.1
# A joint whose deviation is below this, in radians, is the trunk's, and gets this share of an arm's leeway.
STIFF, TRUNK_AGILITY = 0.1, 0.3

PerFrame = float | np.ndarray  # one value for all frames, or (frames,)


class Aim(NamedTuple):
    """Where a hand should be. For `Arms.follow`, the wrist has a leading axis of frames, and the others may."""

    wrist: np.ndarray  # (4, 4)
    centre: np.ndarray  # (3,) the point of the hand whose position matters
    tolerance: PerFrame = EXACT
    lever: PerFrame = LEVER  # smaller cares less for the orientation
    shared: np.ndarray | None = None  # (3,) in the hand's frame, the middle of a thing that both hands hold


class Arms:
    """Postures going in and out are the whole skeleton's; only the trunk, these arms and standing legs change.

    Aims come one to an arm, in the order of `sides`. Costs are in squared standard deviations.
    """

    def __init__(self, stance: Stance, *sides: Side, swivel: Swivel | None = None) -> None:
        wrists = [f"{side[0]}_wrist" for side in sides]
        self.stance, self.skeleton = stance, stance.skeleton.chain_to(*wrists)
        self.angles = stance.skeleton.indices(self.skeleton.angle_names)
        deviations = stance.deviations[self.angles]
        self._sides = sides
        self._least_cost = float(np.sum((stance.reluctances[self.angles] / deviations) ** 2))
        self._chain = Chain(
            self.skeleton.linkage._replace(limits=stance.limits[self.angles]),
            np.ascontiguousarray(stance.root),
            np.array([Limb.of(self.skeleton, side) for side in sides]),
            (stance.posture - stance.reluctances)[self.angles],
            deviations**-2.0,
            stance.ease[self.angles],
            swivel or swivel_model(),
            np.where(deviations < STIFF, TRUNK_AGILITY, 1.0),
            np.flatnonzero(stance.reluctances[self.angles]),
        )

    def follow(
        self,
        aims: Sequence[Aim],
        start: np.ndarray,
        preferred: np.ndarray | None = None,
        leeway: PerFrame = np.inf,
        pushes: Pushes | None = None,
        inertia: PerFrame | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Postures (frames, angles) that meet aims with wrists (frames, 4, 4), and their costs (frames,).

        With one `start` (angles,), each frame starts where the last ended; with (frames, angles), from its own.
        No angle goes further than `leeway` radians from where its frame starts.
        A frame seeks comfort, but for the share `inertia` it keeps to `preferred` (angles,) or (frames, angles),
        or without that to where it starts. The share is 1 by default with `preferred`, and 0 without.
        """
        starts = np.full((len(aims[0].wrist), len(self.angles)), np.nan)
        starts[: 1 if start.ndim == 1 else None] = start[..., self.angles]
        postures = _filled(start, len(starts), start.shape[-1])
        inertia = float(preferred is not None) if inertia is None else inertia
        postures[:, self.angles], costs = self._track(aims, starts, preferred, leeway, pushes, inertia, FINELY)
        return self.stance.footed(postures), costs

    def solve(
        self,
        aims: Sequence[Aim],
        start: np.ndarray,
        preferred: np.ndarray | None = None,
        leeway: float = np.inf,
        pushes: Pushes | None = None,
    ) -> tuple[np.ndarray, float]:
        """As `follow`, for one frame: the posture nearest to `preferred`, else the most comfortable, and its cost."""
        postures, costs = self.follow(
            [aim._replace(wrist=aim.wrist[None]) for aim in aims], start, preferred, leeway, pushes
        )
        return postures[0], float(costs[0])

    def settle(self, aim: Aim, start: np.ndarray, pushes: Pushes | None = None) -> tuple[np.ndarray, float]:
        """As `solve`, for an aim far from `start`."""
        tolerances = np.maximum([*STAGES, 0.0], aim.tolerance)
        staged = aim._replace(wrist=_filled(aim.wrist, len(tolerances), 4, 4), tolerance=tolerances)
        postures, costs = self.follow([staged], start, pushes=pushes)
        return postures[-1], float(costs[-1])

    def efforts(
        self,
        wrists: np.ndarray,
        centre: np.ndarray,
        tolerances: np.ndarray,
        lever: float = LEVER,
        shared: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Settle one arm on each candidate's first pose, from the stance, and take it through the rest.

        For wrists (candidates, poses, 4, 4), a centre (3,) or one for each candidate, and tolerances (poses,),
        returns costs (candidates, poses) and postures (candidates, poses, angles).
        `shared` (candidates, 3) is as an aim has it.
        """
        count, staged = len(wrists), np.concatenate([np.maximum(STAGES, tolerances[0]), tolerances])
        poses = np.maximum(np.arange(len(staged)) - len(STAGES), 0)
        centres = np.repeat(_filled(centre, count, 3), len(staged), axis=0)
        aim = Aim(wrists[:, poses].reshape(-1, 4, 4), centres, np.tile(staged, count), lever)
        if shared is not None:
            aim = aim._replace(shared=np.repeat(shared, len(staged), axis=0))
        starts = np.full((len(centres), len(self.angles)), np.nan)
        starts[:: len(staged)] = self.stance.posture[self.angles]
        angles, costs = self._track([aim], starts, None, np.inf, None, 0.0, ROUGHLY)
        postures = _filled(self.stance.posture, count, len(tolerances), len(self.stance.posture))
        postures[..., self.angles] = angles.reshape(count, len(staged), len(self.angles))[:, len(STAGES) :]
        return costs.reshape(count, len(staged))[:, len(STAGES) :], postures

    def frames(self, postures: np.ndarray, joint: str) -> np.ndarray:
        """The poses (..., 4, 4) of one joint."""
        return self.skeleton.frames(self.stance.root, postures[..., self.angles])[..., self.skeleton.index[joint], :, :]

    def _track(
        self,
        aims: Sequence[Aim],
        starts: np.ndarray,
        preferred: np.ndarray | None,
        leeway: PerFrame,
        pushes: Pushes | None,
        inertia: PerFrame,
        enough: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        frames, pushes = len(starts), pushes or NO_PUSHES
        least = np.full(frames, self._least_cost)
        if self.stance.legs and len(aims) == 1:  # two arms keep to the hips that were planned for each
            wrist, centre, _, _, shared = aims[0]
            places = apply(wrist, centre if shared is None else shared)
            poised = poise(self.stance, self.stance.legs, self._sides[0], places, shared=shared is not None)
            pushes, least = pushes.joined(poised.pushes, frames), least + poised.cost
        wrists, centres, tolerances, levers = (
            np.empty((frames, len(aims), *shape)) for shape in ((4, 4), (3,), (), ())
        )
        for arm, aim in enumerate(aims):
            wrists[:, arm], centres[:, arm], tolerances[:, arm], levers[:, arm] = aim[:4]
        demands = Demands(
            wrists,
            centres,
            tolerances,
            levers,
            starts,
            _filled(np.nan if preferred is None else preferred[..., self.angles], *starts.shape),
            _filled(inertia, frames),
            _filled(leeway, frames),
            *self._carried(pushes),
            _filled(pushes.origins, frames, len(pushes.joints), 3),
            _filled(pushes.normals / np.asarray(pushes.tolerance)[..., None], frames, len(pushes.joints), 3),
            enough,
        )
        angles, costs = np.empty_like(starts), np.empty(frames)
        track(self._chain, demands, angles, costs)
        return angles, costs - least * (1 - demands.inertias) ** 2

    def _carried(self, pushes: Pushes) -> tuple[np.ndarray, np.ndarray]:
        """The joints (n,) of this chain that carry the pushed points, and the points (n, 3) in their frames."""
        whole = self.stance.skeleton
        joints, points = np.zeros(len(pushes.joints), np.int64), _filled(pushes.points, len(pushes.joints), 3)
        for i, name in enumerate(pushes.joints):
            own = carrier = whole.index[name]
            while whole.names[carrier] not in self.skeleton.index:
                carrier = whole.linkage.parents[carrier]
            if carrier != own:
                frames = whole.frames(self.stance.root, self.stance.posture)
                points[i] = apply(invert(frames[carrier]) @ frames[own], points[i])
            joints[i] = self.skeleton.index[whole.names[carrier]]
        return joints, points


def _filled(values: PerFrame, *shape: int) -> np.ndarray:
    """A fresh array of floats, so that compiled code meets one type only."""
    filled = np.empty(shape)
    filled[...] = values
    return filled
