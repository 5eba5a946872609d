"""A task as plain data. Metres, seconds and radians; None is "left to replay"."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from actioncap.body.hand import SIDES, Side
from actioncap.errors import Location
from actioncap.scene.annotation import GraspType
from actioncap.scene.model import Scene

ActionKind = Literal["Touch", "PickAndPlace", "Translate", "Turn", "Shift", "Rotate", "Switch"]
Hands = Literal["right", "left", "both"]
UNIT_TAGS: dict[Hands, str] = {"right": "RightHand", "left": "LeftHand", "both": "Bimanual"}


def sides_of(hands: Hands) -> tuple[Side, ...]:
    return SIDES if hands == "both" else (hands,)


@dataclass(frozen=True, eq=False)
class Via:
    fraction: float  # of the interaction's duration
    position: np.ndarray | None = None
    rotation: np.ndarray | None = None  # (3, 3)
    grasp: np.ndarray | None = None


@dataclass(frozen=True)
class Setting:
    """Of a control: a named state, or else a value."""

    state: str | None = None
    value: float | None = None
    fraction: float = 1.0  # of the interaction's duration


@dataclass(frozen=True, eq=False)
class Fall:
    """What an object does after it is let go, in the frame of the action's goal."""

    duration: float | None = None
    position: np.ndarray | None = None
    rotation: np.ndarray | None = None
    vias: tuple[Via, ...] = ()


@dataclass(frozen=True, eq=False)
class Action:
    kind: ActionKind
    target: str
    site: str | None = None
    point: np.ndarray | None = None  # to press, in the handled piece's frame
    grasp_type: GraspType | None = None
    grasp: np.ndarray | None = None  # the hand's grip frame (4, 4) in the handled piece's
    relative_to: str | None = None  # whose frame the goal and the via points are in
    position: np.ndarray | None = None
    rotation: np.ndarray | None = None  # (3, 3)
    vias: tuple[Via, ...] = ()
    # Where the via points expect the object to begin. If it begins elsewhere, they bend to suit.
    start_position: np.ndarray | None = None
    start_rotation: np.ndarray | None = None
    fall: Fall | None = None
    settings: tuple[Setting, ...] = ()  # that a control goes through; the last is the goal
    reach_duration: float | None = None
    interaction_duration: float | None = None
    release: bool = True
    hold: bool = False  # until the others of its Parallel have finished
    tool: str | None = None  # in the hand, which acts through it and keeps it
    tool_site: str | None = None  # its working end
    events: tuple[int, ...] = ()
    where: Location | None = None

    @property
    def moves(self) -> bool:
        """Whether it moves a free object."""
        return self.kind in ("PickAndPlace", "Translate", "Turn")

    @property
    def is_recorded(self) -> bool:
        """Whether it bears the marks of a recording, and so is only as exact as tracking is."""
        return self.grasp is not None or bool(self.events)

    @property
    def operates(self) -> bool:
        """Whether it sets a control."""
        return self.kind in ("Shift", "Rotate", "Switch")


@dataclass(frozen=True)
class Wait:
    duration: float
    where: Location | None = None


@dataclass(frozen=True)
class Look:
    target: str
    site: str | None = None
    duration: float | None = None
    where: Location | None = None


@dataclass(frozen=True, eq=False)
class Unit:
    """What one hand, or both, do between two rests."""

    hands: Hands
    items: tuple[Action | Wait | Look, ...]
    start_time: float = 0.0
    relax_duration: float | None = None
    where: Location | None = None

    @property
    def actions(self) -> list[Action]:
        return [item for item in self.items if isinstance(item, Action)]


@dataclass(frozen=True, eq=False)
class Composite:
    parallel: bool
    parts: tuple["Composite | Unit", ...]
    count: int = 1
    where: Location | None = None

    def units(self) -> Iterator[Unit]:
        """In the order of the file, each once."""
        for part in self.parts:
            yield from [part] if isinstance(part, Unit) else part.units()


@dataclass(frozen=True, eq=False)
class Task:
    scene: Scene
    script: Composite
