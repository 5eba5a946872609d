"""A task as plain data. Metres, seconds and radians; None is "left to replay"."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import Location
from actioncap.events.model import GraspType
from actioncap.scene.model import Scene

ActionKind = Literal["Touch", "PickAndPlace", "Translate", "Turn"]


@dataclass(frozen=True, eq=False)
class Via:
    fraction: float  # of the interaction's duration
    position: np.ndarray | None = None
    rotation: np.ndarray | None = None  # (3, 3)
    grasp: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Action:
    kind: ActionKind
    target: str
    site: str | None = None
    point: np.ndarray | None = None  # to press, in the object's frame
    grasp_type: GraspType | None = None
    grasp: np.ndarray | None = None  # the hand's grip frame (4, 4) in the object's
    relative_to: str | None = None  # whose frame the goal and the via points are in
    position: np.ndarray | None = None
    rotation: np.ndarray | None = None  # (3, 3)
    vias: tuple[Via, ...] = ()
    reach_duration: float | None = None
    interaction_duration: float | None = None
    release: bool = True
    events: tuple[int, ...] = ()
    where: Location | None = None

    @property
    def moves(self) -> bool:
        return self.kind != "Touch"

    @property
    def presses(self) -> bool:
        """Whether this is a touch with the fingertip, as opposed to taking hold."""
        return not self.moves and self.grasp is None and self.grasp_type in (None, "TIP")


@dataclass(frozen=True, eq=False)
class Unit:
    """What one hand does between two rests."""

    side: Side
    actions: tuple[Action, ...]
    start_time: float = 0.0
    relax_duration: float | None = None


@dataclass(frozen=True, eq=False)
class Composite:
    parallel: bool
    parts: tuple["Composite | Unit", ...]

    def units(self) -> Iterator[Unit]:
        """In the order of the file."""
        for part in self.parts:
            yield from [part] if isinstance(part, Unit) else part.units()

    def actions(self) -> Iterator[Action]:
        return (action for unit in self.units() for action in unit.actions)


@dataclass(frozen=True, eq=False)
class Task:
    scene: Scene
    script: Composite
