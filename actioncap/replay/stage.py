"""Where the objects are in each frame of a replay."""

from typing import NamedTuple

import numpy as np

from actioncap.compiling import plain
from actioncap.geometry.distance import take_nearer
from actioncap.geometry.mesh import box
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import Z, apply, invert, make_pose
from actioncap.replay.obstacles.solids import Solid
from actioncap.replay.reel import Reel
from actioncap.scene.model import Scene, SceneObject
from actioncap.scene.riders import Riders
from actioncap.scene.support import LOOSELY

FRAME_RATE = 30
# Things within this many metres may be in a hand's way.
SURROUNDINGS = 0.45
# No object's id has a space. The slab is wider than anyone reaches from one place.
FLOOR, _SLAB = "the floor", Shape(box(np.array([5.0, 5.0, 1.0])).moved(make_pose(-0.5 * Z)).triangles)


def frame_at(time: float) -> int:
    return round(time * FRAME_RATE)


class Obstacle(NamedTuple):
    shape: Shape
    pose: np.ndarray


def clearance(obstacles: list[Obstacle], points: np.ndarray, within: float) -> tuple[np.ndarray, np.ndarray]:
    """From points (..., 3) to the nearest obstacle: signed distances, at most `within`, and outward normals."""
    flat = plain(points.reshape(-1, 3))
    nearest, directions = np.full(len(flat), within), np.zeros(flat.shape)
    for shape, pose in obstacles:
        take_nearer(tuple(shape.tree), plain(pose), flat, nearest, directions)
    return nearest.reshape(points.shape[:-1]), directions.reshape(points.shape)


class StageState(NamedTuple):
    """All of a stage that changes as steps are planned."""

    writes: dict[str, int]  # of each reel
    values: dict[str, np.ndarray]
    riders: Riders


class Stage:
    def __init__(self, scene: Scene, frames: int, underfoot: np.ndarray | None = None) -> None:
        """The floor is in the way only of someone who stands, at the pose `underfoot`."""
        self.scene, self.frames = scene, frames
        self._floor = [] if underfoot is None else [Solid(FLOOR, _SLAB, underfoot[None])]
        self.values = scene.values  # of the controls' joints, as last set
        self._reels: dict[str, Reel] = {}  # of the objects that move
        self._riders = Riders(scene)
        self._unmoved = [Solid(name, item.shape, item.pose[None]) for name, item in scene.objects.items()]

    @classmethod
    def of_tracks(cls, scene: Scene, frames: int, tracks: dict[str, np.ndarray]) -> "Stage":
        """As a finished motion has it."""
        stage = cls(scene, frames)
        stage._reels = {name: Reel.of(poses) for name, poses in tracks.items()}
        return stage

    @property
    def state(self) -> StageState:
        writes = {name: reel.writes for name, reel in self._reels.items()}
        return StageState(writes, self.values.copy(), self._riders.copy())

    def rewind(self, other: "Stage", state: StageState) -> None:
        """Go on from a state that another stage of the same scene once had."""
        self._reels = {name: other._reels[name].rewound(writes) for name, writes in state.writes.items()}
        self.values, self._riders = state.values.copy(), state.riders.copy()

    @property
    def tracks(self) -> dict[str, np.ndarray]:
        """The poses (frames, 4, 4) of the objects that move."""
        return {name: self.track(name) for name in self._reels}

    def track(self, name: str) -> np.ndarray:
        return self.pose(name, np.arange(self.frames))

    def pose(self, name: str, frames: int | np.ndarray) -> np.ndarray:
        """(..., 4, 4)"""
        if name in self._reels:
            return self._reels[name].at(frames)
        return np.full((*np.shape(frames), 4, 4), self.scene.objects[name].pose)

    def poses(self, frame: int) -> dict[str, np.ndarray]:
        return self.scene.poses | {name: reel.at(frame) for name, reel in self._reels.items()}

    def solids(self, frames: np.ndarray, but: str | None = None) -> list[Solid]:
        """The objects over some frames, but for one and whatever it carries."""
        ignored = {but, *self._riders.on(but, frames[-1])} if but else set()
        return self._floor + [
            Solid(solid.name, solid.shape, self._reels[solid.name].at(frames)) if solid.name in self._reels else solid
            for solid in self._unmoved
            if solid.name not in ignored
        ]

    def title(self, name: str) -> str:
        """What a report calls one of the solids."""
        return name if name == FLOOR else f"'{self.scene.objects[name].owner}'"

    def obstacles(self, frame: int, near: np.ndarray, radius: float, but: str | None = None) -> list[Obstacle]:
        """As `solids`, in one frame, for those that may be within a radius of a point."""
        solids = self.solids(np.array([frame]), but)
        if self._floor and near[2] > self._floor[0].poses[0, 2, 3] + radius:
            del solids[0]
        placed = [Obstacle(shape, poses[0]) for _, shape, poses in solids]
        poses = np.array([item.pose for item in placed]).reshape(-1, 4, 4)
        middles = apply(poses[:, None], np.array([item.shape.centre for item in placed]).reshape(-1, 1, 3))[:, 0]
        distances = np.linalg.norm(middles - near, axis=1).tolist()
        return [item for item, apart in zip(placed, distances, strict=True) if apart < item.shape.radius + radius]

    def move(self, name: str, first: int, poses: np.ndarray, onto: str | None = None) -> None:
        """From frame `first` on, take an object through poses, with what it carries. It then rides on `onto`."""
        for moved, its_poses in self._riders.moved(name, poses, lambda it: self.pose(it, first)).items():
            if moved not in self._reels:
                self._reels[moved] = Reel(self.scene.objects[moved].pose, self.frames)
            self._reels[moved].write(first, its_poses)
        self._riders.put(name, onto, first)

    def set_down(self, name: str, frame: int) -> None:
        """If an object has come to stand on another, it rides on that from now on."""
        below, drop = self._riders.support(name, self.poses(frame))
        if drop < LOOSELY:
            self._riders.put(name, below, frame)

    def cargo(self, name: str, frame: int) -> list[Solid]:
        """The other objects that ride on one, each with one pose in that one's frame."""
        objects, back = self.scene.objects, invert(self.pose(name, frame))
        riders = (objects[it] for it in self._riders.on(name, frame) if objects[it].owner != objects[name].owner)
        return [Solid(item.id, item.shape, (back @ self.pose(item.id, frame))[None]) for item in riders]

    def part_poses(self, part: SceneObject, frame: int, values: np.ndarray) -> np.ndarray:
        """The poses (n, 4, 4) of a control's part with these values (n, joints), on its fitting as it is in a frame."""
        assert part.actuator and part.parent
        return self.pose(part.parent, frame) @ part.actuator.pose(values)

    def operate(self, part: SceneObject, first: int, values: np.ndarray) -> None:
        """From frame `first` on, take a control's joints through values (n, joints)."""
        self.move(part.id, first, self.part_poses(part, first, values), part.parent)
        self.values[part.id] = values[-1]
