"""What a scene lets a person adjust, and what they need of the place they settle in. Metres and radians."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from actioncap.geometry.transforms import apply
from actioncap.scene.actuator import Joint


@dataclass(frozen=True, eq=False)
class Adjustment:
    name: str
    joint: Joint  # in the frame of the object or actor that it moves, which is placed as at zero

    def label(self, owner: str) -> str:
        """What results call it, with the unit that they give it in."""
        return f"{owner}_{self.name}_{'deg' if self.joint.angular else 'mm'}"

    def placed(self, pose: np.ndarray) -> Joint:
        """The joint in the scene's frame, given its owner's pose."""
        return replace(self.joint, axis=pose[:3, :3] @ self.joint.axis, position=apply(pose, self.joint.position))


class Mark(NamedTuple):
    """A point: a site of an object, a position on one, the object itself, or a position in the scene."""

    object: str | None
    site: str | None
    position: np.ndarray | None


class Pedal(NamedTuple):
    foot: Literal["right", "left"]
    mark: Mark  # where the ball of the foot goes
    stroke: float  # how much further the foot has to push it
