"""A workplace as plain data. Poses are in the scene's frame; metres and radians."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import Z, make_pose, rotation_about
from actioncap.scene.annotation import Annotation

Poses = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Actor:
    seated: bool
    position: np.ndarray  # seated: the point between the hip joints; standing: the floor below it
    heading: float

    @property
    def pose(self) -> np.ndarray:
        """X forward, Y left and Z up, at `position`."""
        return make_pose(self.position, rotation_about(Z, self.heading))


@dataclass(frozen=True, eq=False)
class SceneObject:
    id: str
    movable: bool
    pose: np.ndarray
    parent: str | None
    annotation: Annotation
    file: Path  # its .xso or mesh
    mesh_options: Mapping[str, str] | None  # as written; None if `file` is an annotation

    @property
    def shape(self) -> Shape:
        return self.annotation.shape


@dataclass(frozen=True, eq=False)
class Scene:
    objects: Mapping[str, SceneObject]  # parents before their children
    actor: Actor | None = None
    floor: float | None = None

    @property
    def poses(self) -> dict[str, np.ndarray]:
        return {name: item.pose for name, item in self.objects.items()}

    def with_poses(self, poses: Poses) -> "Scene":
        """The same scene with some objects elsewhere. The others stay, whatever their parent."""
        objects = {name: replace(item, pose=poses.get(name, item.pose)) for name, item in self.objects.items()}
        return replace(self, objects=objects)
