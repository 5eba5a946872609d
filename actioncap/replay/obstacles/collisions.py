"""Finds what a finished motion still runs into. Lengths in metres."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from actioncap.actions.model import sides_of
from actioncap.actions.step import Step
from actioncap.body.hand import SIDES, Side
from actioncap.geometry.transforms import apply
from actioncap.replay.obstacles.bulk import CORE, UPPER_BODY
from actioncap.replay.obstacles.carry import burden
from actioncap.replay.obstacles.solids import Crowd, Solid
from actioncap.replay.obstacles.steering import Steering
from actioncap.replay.reuse import Memo, digest
from actioncap.replay.stage import Stage

# An overlap is a collision beyond these: flesh and upholstery give, and the shapes are rough.
GIVE = {"object": 0.01, "hand": 0.015, "forearm": 0.025, "upper arm": 0.035, "head": 0.02, "chest": 0.05, "belly": 0.06}
GIVE |= {"pelvis": 0.04, "thigh": 0.03, "shin": 0.02, "foot": 0.02}
# Against the body itself. Its hulls bridge the waist, and a forearm is pressed into that in any work near the chest.
SELF_GIVE = {"object": 0.025, "hand": 0.03, "forearm": 0.08}
# So much more is allowed in a recorded action, whose via points are only good to that.
TRACKING = 0.03
# A part that at rest has used up this share of its give has been placed inside the object.
PLACED_IN = 0.5
# A frame is looked at whenever a hand has gone this far, and in any case one in so many.
STRIDE, EVERY = 0.008, 10


class Collision(NamedTuple):
    reason: str
    depth: float


class _Mover(NamedTuple):
    name: str  # as a report has it
    kind: str  # a key of GIVE
    centres: np.ndarray  # (n, s, 3)
    radii: np.ndarray

    def near(self, crowd: Crowd) -> list[Solid]:
        return crowd.touched(self.centres, self.radii)

    def depths(self, solid: Solid) -> np.ndarray:
        """(n,), and 0 where they are apart."""
        return -solid.gaps(self.centres, self.radii, 0.0)[0].min(axis=1, initial=0.0)


class Inspector:
    """Only what an action brings about counts: not the overlaps of the body at rest, nor those that it begins with."""

    def __init__(
        self, arms: Mapping[Side, Steering], stage: Stage, postures: np.ndarray, rest: np.ndarray, memo: Memo
    ) -> None:
        self._memo = memo
        self._arms, self._bulk, self._stage, self._postures = arms, arms["right"].bulk, stage, postures
        solids = Crowd(stage.solids(np.zeros(1, int)))
        self._at_rest = {
            (mover.name, solid.name): mover.depths(solid)[0] / GIVE[mover.kind]
            for mover in self._body(SIDES, rest[None])
            for solid in mover.near(solids)
        }

    def worst(self, step: Step, first: int, last: int) -> Collision | None:
        """Of the trunk, the step's arms and what they carry, between two frames."""
        excess, collision = self._memo.get_by(
            lambda: (step, first, last, self._evidence(step, np.arange(first, last + 1))),
            lambda: max(self._overlaps(step, self._telling(step, first, last)), default=(0.0, None)),
        )
        return collision if excess > 0 else None

    def _evidence(self, step: Step, frames: np.ndarray) -> Hashable:
        """All that a verdict on a step rests on, for one body in one scene."""
        poses = [solid.poses for solid in self._stage.solids(frames)]
        riders = [solid.name for solid in self._stage.cargo(step.piece.id, frames[-1])]
        return digest(self._postures[frames], *poses), *riders, *self._at_rest.items()

    def _overlaps(self, step: Step, frames: np.ndarray) -> Iterator[tuple[float, Collision]]:
        """Each with the metres by which it is more than is allowed."""
        action, piece, postures = step.action, step.piece, self._postures[frames]
        movers = list(self._body(sides_of(step.hands), postures))
        for name, load in burden(piece, self._stage, frames[-1]).items() if action.moves else ():
            centres = load.centres(self._stage.pose(piece.id, frames)[:, None])
            movers.append(_Mover(self._stage.title(name), "object", centres, load.radii))
        everything, others = (Crowd(self._stage.solids(frames, but)) for but in (None, piece.id))
        body, leniency = Crowd(self._bulk.solids(CORE, postures)), TRACKING * action.is_recorded
        for mover in movers:
            for solid in mover.near(others if mover.kind in ("object", "hand") or action.moves else everything):
                if not self._is_placed_in(mover, solid):
                    depths, what = mover.depths(solid), self._stage.title(solid.name)
                    had = max(depths[0], self._at_rest.get((mover.name, solid.name), 0.0) * GIVE[mover.kind])
                    collision = Collision(f"{mover.name} hits {what}", float(depths.max()))
                    yield collision.depth - had - GIVE[mover.kind] - leniency, collision
            # A recording seldom says where its person stood, so only its goal is held against the body.
            if mover.kind in (("object",) if action.is_recorded else SELF_GIVE):
                for solid in mover.near(body):
                    depths = mover.depths(solid)
                    depth = float(depths[-1] if action.is_recorded else depths.max())
                    collision = Collision(f"{mover.name} hits the {solid.name}", depth)
                    yield depth - depths[0] - SELF_GIVE[mover.kind] - leniency, collision

    def _is_placed_in(self, mover: _Mover, solid: Solid) -> bool:
        """An actor who is set down inside something can't be asked to keep out of it."""
        parts = [mover.name, *(f"the {name}" for name in UPPER_BODY if mover.kind not in ("object", "hand"))]
        return any(self._at_rest.get((part, solid.name), 0.0) > PLACED_IN for part in parts)

    def _telling(self, step: Step, first: int, last: int) -> np.ndarray:
        """The frames that are worth a look."""
        frames = np.arange(first, last + 1)
        gone = (frames - first) / EVERY
        for arm in (self._arms[side] for side in sides_of(step.hands)):
            wrists = arm.wrists(self._postures[frames])
            ends = apply(wrists[:, None], arm.flesh.hand.length * np.eye(3))
            gone[1:] += np.cumsum(np.linalg.norm(np.diff(ends, axis=0), axis=-1).max(axis=1)) / STRIDE
        return np.union1d(frames[np.unique(gone.astype(int), return_index=True)[1]], last)

    def _body(self, sides: Sequence[Side], postures: np.ndarray) -> Iterator[_Mover]:
        poses = self._bulk.frames(postures)
        parts = {(name, name.split()[-1]): self._bulk.spheres(name) for name in self._bulk.moving}
        for arm in (self._arms[side] for side in sides):
            fingers = self._bulk.stance.character.skeleton.indices(arm.flesh.hand.skeleton.angle_names)
            own = {"upper arm": arm.upper_arm, "forearm": arm.forearm, "hand": arm.hand(postures[:, fingers])}
            parts |= {(f"{arm.side} {kind}", kind): spheres for kind, spheres in own.items()}
        for (name, kind), spheres in parts.items():
            if len(spheres.radii):
                yield _Mover(f"the {name}", kind, spheres.centres(poses), spheres.radii)
