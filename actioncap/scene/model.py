"""A workplace as plain data. Poses are in the scene's frame; metres and radians."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import Z, make_pose, rotation_about
from actioncap.scene.actuator import Actuator
from actioncap.scene.adjustable import Adjustment, Mark, Pedal
from actioncap.scene.annotation import Annotation

# Each class of control, and the action that operates it. An ArticulatedObject takes all three.
CONTROL_CLASSES = {"SlidableObject": "Shift", "RotatableObject": "Rotate", "DiscreteStateObject": "Switch"}
Poses = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Actor:
    seated: bool
    position: np.ndarray  # seated: the point between the hip joints; standing: the floor below it
    heading: float
    seat: str | None = None  # the object that goes wherever the actor does
    max_lean: float | None = None  # of the trunk from upright, forward or sideways
    adjustments: tuple[Adjustment, ...] = ()
    pedals: tuple[Pedal, ...] = ()
    sights: tuple[Mark, ...] = ()  # that have to be seen

    @property
    def title(self) -> str:
        """What the labels of its adjustments start with."""
        return "seat" if self.seated else "stand"

    @property
    def pose(self) -> np.ndarray:
        """X forward, Y left and Z up, at `position`."""
        return make_pose(self.position, rotation_about(Z, self.heading))


@dataclass(frozen=True, eq=False)
class SceneObject:
    """One rigid piece. A control is several: its fitting, and a part named `id.actuator` for each actuator."""

    id: str
    kind: str  # the element that declares it, such as MovableObject; a part has its fitting's
    pose: np.ndarray
    parent: str | None
    annotation: Annotation
    file: Path  # its .xso or mesh
    mesh_options: Mapping[str, str] | None = None  # as written; None if `file` is an annotation
    actuator: Actuator | None = None
    values: np.ndarray = field(default_factory=lambda: np.zeros(0))  # of a part's joints, at the start
    mirrored: bool = False  # whether `annotation` is the mirror image of what the file holds
    adjustments: tuple[Adjustment, ...] = ()

    @property
    def shape(self) -> Shape:
        return self.annotation.shape

    @property
    def movable(self) -> bool:
        return self.kind == "MovableObject"

    @property
    def owner(self) -> str:
        """The id under which it is declared."""
        return self.id.removesuffix(f".{self.actuator.name}") if self.actuator else self.id


@dataclass(frozen=True, eq=False)
class Scene:
    objects: Mapping[str, SceneObject]
    actor: Actor | None = None
    floor: float | None = None
    # What a variant does to the tasks that are played in it. Its own objects and actor are mirrored already.
    mirrored: bool = False
    swaps_hands: bool = False

    @property
    def declared(self) -> list[str]:
        """The ids of the objects, without their parts."""
        return [name for name, item in self.objects.items() if not item.actuator]

    @property
    def values(self) -> dict[str, np.ndarray]:
        return {name: item.values for name, item in self.objects.items() if item.actuator}

    def parts(self, name: str) -> list[SceneObject]:
        return [item for item in self.objects.values() if item.actuator and item.owner == name]

    @property
    def poses(self) -> dict[str, np.ndarray]:
        return {name: item.pose for name, item in self.objects.items()}

    def with_poses(self, poses: Poses) -> "Scene":
        """The same scene with some objects elsewhere. The others stay, whatever their parent."""
        objects = {name: replace(item, pose=poses.get(name, item.pose)) for name, item in self.objects.items()}
        return replace(self, objects=objects)
