"""A hand that does the same thing again takes the grip that it took before.

Things are never put down quite where they were, so without this every round of a long task would search anew.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.replay.grasp.errand import Request
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.reuse import alike

# Nothing may be further from where it was than these metres, nor turned by more than about these radians.
SHIFTED, TURNED = 0.002, np.radians(1.5)


class Situation(NamedTuple):
    things: tuple[object, ...]  # which are there, and how many poses each has
    wishes: tuple[object, ...]
    poses: np.ndarray  # (n, 4, 4)

    @classmethod
    def of(cls, request: Request) -> "Situation":
        how, recorded, errand, shape = request
        things = [it for group in (*errand.obstacles, *(use.obstacles for use in errand.uses)) for it in group]
        ways = [errand.poses, *(use.ways.reshape(-1, 4, 4) for use in errand.uses)]
        shapes = b"".join(it.shape.fingerprint for it in things)
        return cls(
            (errand.item.id, shapes, *map(len, ways)),
            (how, recorded, shape, errand.shared, errand.lifted),
            np.concatenate([*ways, *(it.pose[None] for it in things)]),
        )

    def repeats(self, other: "Situation") -> bool:
        if self.things != other.things:
            return False
        changes = np.linalg.norm((self.poses - other.poses)[:, :3], axis=1).max(axis=0)  # of each axis, and the origin
        return bool((changes < [TURNED, TURNED, TURNED, SHIFTED]).all()) and alike(self.wishes, other.wishes)


def as_before(taken: Sequence[tuple[Situation, Grip]], situation: Situation) -> Grip | None:
    return next((grip for earlier, grip in reversed(taken) if situation.repeats(earlier)), None)
