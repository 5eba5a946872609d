"""Where the objects are in each frame of a replay."""

from typing import NamedTuple

import numpy as np

from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import invert
from actioncap.scene.model import Scene, SceneObject

FRAME_RATE = 30
# Things within this many metres may be in a hand's way.
SURROUNDINGS = 0.45


def frame_at(time: float) -> int:
    return round(time * FRAME_RATE)


class Obstacle(NamedTuple):
    shape: Shape
    pose: np.ndarray


def clearance(obstacles: list[Obstacle], points: np.ndarray, within: float) -> tuple[np.ndarray, np.ndarray]:
    """From points (..., 3) to the nearest obstacle: signed distances, at most `within`, and outward normals."""
    flat = points.reshape(-1, 3)
    nearest, directions = np.full(len(flat), within), np.zeros_like(flat)
    for shape, pose in obstacles:
        distances, normals = shape.distance(pose, flat, within)
        nearer = distances < nearest
        nearest[nearer], directions[nearer] = distances[nearer], normals[nearer]
    return nearest.reshape(points.shape[:-1]), directions.reshape(points.shape)


class Stage:
    def __init__(self, scene: Scene, frames: int) -> None:
        self.scene, self._frames = scene, frames
        self.tracks: dict[str, np.ndarray] = {}  # (frames, 4, 4) of the objects that move
        self.values = scene.values  # of the controls' joints, as last set
        self._parents = {name: item.parent for name, item in scene.objects.items()}

    def track(self, name: str) -> np.ndarray:
        return self.tracks.get(name, np.broadcast_to(self.scene.objects[name].pose, (self._frames, 4, 4)))

    def poses(self, frame: int) -> dict[str, np.ndarray]:
        return self.scene.poses | {name: track[frame] for name, track in self.tracks.items()}

    def obstacles(self, frame: int, near: np.ndarray, radius: float, but: str | None = None) -> list[Obstacle]:
        """The objects that may be within a radius of a point, but for one and whatever it carries."""
        ignored = {but, *self._riders(but)} if but else set()
        placed = (
            Obstacle(self.scene.objects[name].shape, pose)
            for name, pose in self.poses(frame).items()
            if name not in ignored
        )
        return [
            item for item in placed if np.linalg.norm(item.shape.middle(item.pose) - near) < item.shape.radius + radius
        ]

    def move(self, name: str, first: int, poses: np.ndarray, onto: str | None = None) -> None:
        """From frame `first` on, take an object through poses, with what it carries. It then rides on `onto`."""
        poses = poses[np.minimum(np.arange(self._frames - first), len(poses) - 1)]
        before, riders = invert(self.track(name)[first]), self._riders(name)
        for moved in (*riders, name):
            track = self.tracks[moved] = np.array(self.track(moved))
            track[first:] = poses @ before @ track[first]
        self._parents[name] = None if onto in (name, *riders) else onto

    def part_poses(self, part: SceneObject, frame: int, values: np.ndarray) -> np.ndarray:
        """The poses (n, 4, 4) of a control's part with these values (n, joints), on its fitting as it is in a frame."""
        assert part.actuator and part.parent
        return self.track(part.parent)[frame] @ part.actuator.pose(values)

    def operate(self, part: SceneObject, first: int, values: np.ndarray) -> None:
        """From frame `first` on, take a control's joints through values (n, joints)."""
        self.move(part.id, first, self.part_poses(part, first, values), part.parent)
        self.values[part.id] = values[-1]

    def _riders(self, name: str) -> list[str]:
        direct = [other for other, parent in self._parents.items() if parent == name]
        return direct + [rider for other in direct for rider in self._riders(other)]
