"""An interaction event. Metres, seconds and radians, in the scene's frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import numpy as np

from actioncap.body.hand import Side

EventType = Literal["reach", "grasp", "touch", "release", "displace"]
GraspType = Literal["CYLINDRICAL", "SPHERICAL", "TIP", "PALMAR", "LATERAL", "HOOK"]
GRASP_TYPES: tuple[GraspType, ...] = get_args(GraspType)


class Contact(NamedTuple):
    sensor: str
    position: np.ndarray  # (3,) on the object's surface
    normal: np.ndarray  # (3,) outward


class Trajectory(NamedTuple):
    times: np.ndarray  # (n,) since the event's start
    poses: np.ndarray  # (n, 4, 4)


@dataclass(frozen=True, eq=False)
class Event:
    """Poses, joint rotations and contacts are those at the event's end, or for a touch at its firmest."""

    id: int  # unique in its session
    type: EventType
    start: float  # on the recording's clock
    duration: float
    side: Side
    object: str
    hand_pose: np.ndarray
    grip_centre: np.ndarray  # (3,) in the hand's frame
    object_pose: np.ndarray
    joint_rotations: Mapping[str, np.ndarray] = field(default_factory=dict)  # rotation vectors from rest
    contacts: tuple[Contact, ...] = ()
    hand_path: Trajectory | None = None
    object_path: Trajectory | None = None
    grasp_type: GraspType | None = None

    @property
    def end(self) -> float:
        return self.start + self.duration
