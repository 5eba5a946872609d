"""The room that one hand takes up on a piece, for the other to keep clear of when it picks its grasp. Metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actioncap.actions.step import Step
from actioncap.body.flesh import Flesh
from actioncap.geometry.hull import Hull, outermost
from actioncap.geometry.shape import Shape, spread_directions
from actioncap.geometry.transforms import apply, invert
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.stage import Obstacle, Stage, frame_at

# The berth that hands give each other, and how many of the other's grips one grasp takes heed of.
BERTH, MOST_HEEDED = 0.005, 6
# Two hands that pass a thing each take it this far from its middle, but no nearer to an end than the second.
APART, END_ROOM = 0.06, 0.035


@dataclass(frozen=True, eq=False)
class Presence:
    piece: str
    first: int  # frames
    last: float  # infinite if the hand never lets go
    grip: Grip
    flesh: Flesh

    @cached_property
    def shapes(self) -> list[Shape]:
        """Of the palm and of each digit, in the piece's frame."""
        spheres, centres = self.flesh.spheres, apply(self.grip.wrist, self.flesh.centres(self.grip.angles))
        skin = centres[:, None] + (spheres.radii[:, None, None] + BERTH) * spread_directions(20)
        parts = (skin[spheres.digits == digit].reshape(-1, 3) for digit in np.unique(spheres.digits))
        return [Hull.round(points[outermost(points)]) for points in parts]


def places_to_pass(step: Step, others: Sequence[Presence]) -> list[np.ndarray]:
    """Where a piece is held to change hands: the giver has either half of its length, and the taker the other."""
    shape = step.piece.shape
    halves = shape.upper - shape.centre
    offset = np.eye(3)[halves.argmax()] * np.clip(halves.max() - END_ROOM, 0, APART)
    places = [shape.centre - offset, shape.centre + offset]
    if step.early and (grips := [other.grip for other in others if other.piece == step.piece.id]):
        taken = apply(grips[-1].wrist, grips[-1].centre)
        return [max(places, key=lambda place: float(np.linalg.norm(place - taken)))]
    return places


def in_the_way(step: Step, first: int, last: int, others: Sequence[Presence], stage: Stage) -> list[Obstacle]:
    """The other hand between two frames, in the frame of the step's piece.

    It counts where it is on the same piece, and for a hold wherever it works. Hands that share a step have a side each.
    """
    if step.hands == "both" or step.action.grasp is not None:
        return []
    first -= frame_at(step.early) + 1
    met = [it for it in others if it.first < last and it.last > first]
    found = []
    for other in [it for it in met if it.piece == step.piece.id or step.action.hold][:MOST_HEEDED]:
        frame = int(min(other.last, last))
        pose = invert(stage.pose(step.piece.id, frame)) @ stage.pose(other.piece, frame)
        found += [Obstacle(shape, pose) for shape in other.shapes]
    return found
