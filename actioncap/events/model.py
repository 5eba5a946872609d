"""An interaction event. Metres, seconds and radians, in the scene's frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast, get_args

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError, unknown
from actioncap.scene.annotation import GraspType

EventType = Literal["reach", "grasp", "touch", "release", "push", "pull", "displace", "turn", "state"]
# How much a control tells of its states: only the last, each named one on the way, or its values in every frame too.
StateDetail = Literal["final", "intermediate", "frames"]
SCHLESINGER = "Schlesinger"
STROKES = ("displace", "push", "pull", "turn")  # the events in which something is moved


def state_detail(name: str) -> StateDetail:
    if name not in get_args(StateDetail):
        raise InputError(unknown("level of states", name, get_args(StateDetail)))
    return cast(StateDetail, name)


class Contact(NamedTuple):
    sensor: str
    position: np.ndarray  # (3,) on the object's surface
    normal: np.ndarray  # (3,) outward


class GraspLabel(NamedTuple):
    taxonomy: str
    category: str

    @property
    def is_schlesingers(self) -> bool:
        return self.taxonomy.casefold() == SCHLESINGER.casefold()


class Trajectory(NamedTuple):
    times: np.ndarray  # (n,) since the event's start
    poses: np.ndarray  # (n, 4, 4)


class JointTrack(NamedTuple):
    """The values of an actuator's joints."""

    times: np.ndarray  # (n,) since the event's start
    values: np.ndarray  # (n, joints)
    angular: tuple[bool, ...]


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
    grip_centre: np.ndarray | None = None  # (3,) in the hand's frame
    object_pose: np.ndarray | None = None  # of the part, if an actuator is meant
    joint_rotations: Mapping[str, np.ndarray] = field(default_factory=dict)  # rotation vectors from rest
    contacts: tuple[Contact, ...] = ()
    hand_path: Trajectory | None = None
    object_path: Trajectory | None = None
    grasp_type: GraspType | None = None
    actuator: str | None = None
    state: str | None = None
    joint_values: JointTrack | None = None
    sensor_data: np.ndarray | None = None  # a glove's raw readings
    glove: str | None = None  # the model of that glove
    grasp_label: GraspLabel | None = None  # in a taxonomy of the user's own

    @property
    def piece(self) -> str:
        """The scene's name for the object, or for its part."""
        return f"{self.object}.{self.actuator}" if self.actuator else self.object

    @property
    def end(self) -> float:
        return self.start + self.duration
