"""Where the objects are during capture. A tracked object follows its track, and any other the hand that holds it."""

from collections import defaultdict
from collections.abc import Container, Mapping

import numpy as np

from actioncap.body.hand import Side
from actioncap.geometry.transforms import invert
from actioncap.scene.model import Scene
from actioncap.scene.support import settled


class World:
    def __init__(self, scene: Scene, tracked: frozenset[str]) -> None:
        self.scene, self.tracked = scene, tracked
        self.poses = scene.poses
        self.in_sight: Container[str] = ()  # the tracked objects of the current frame
        self.first_seen: dict[str, np.ndarray] = {}
        self._holders: dict[str, list[Side]] = defaultdict(list)
        self._riders: dict[str, list[str]] = defaultdict(list)
        for name, item in scene.objects.items():
            if item.parent and name not in tracked:
                self._riders[item.parent].append(name)

    def observe(self, poses: Mapping[str, np.ndarray]) -> None:
        self.in_sight = poses
        for name, pose in poses.items():
            self.move(name, pose)
            if name not in self.first_seen:
                self._begin(name)

    def is_located(self, name: str) -> bool:
        """False for a tracked object that has not shown up yet."""
        return name in self.first_seen or name not in self.tracked

    def move(self, name: str, pose: np.ndarray) -> None:
        for rider in self._riders.get(name, ()):
            self.move(rider, pose @ invert(self.poses[name]) @ self.poses[rider])
        self.poses[name] = pose

    def take(self, name: str, side: Side) -> None:
        self._holders[name].append(side)
        item = self.scene.objects[name]
        if item.movable and name in self._riders.get(item.parent or "", ()):
            self._riders[item.parent or ""].remove(name)

    def leads(self, name: str, side: Side) -> bool:
        """Whether the object's movement is this hand's doing. Of two hands, it is the first one's."""
        return self.scene.objects[name].movable and self._holders[name][:1] == [side]

    def let_go(self, name: str, side: Side, pose: np.ndarray, moved: bool) -> None:
        """An untracked object, last held at `pose`, comes straight down if it was moved."""
        if self._holders[name] == [side] and name not in self.tracked:
            self.move(name, settled(self.scene, self.poses, name, pose) if moved else pose)
        self._holders[name].remove(side)

    def _begin(self, name: str) -> None:
        self.first_seen[name] = self.poses[name]
        for rider in self._riders.get(name, ()):
            self._begin(rider)
