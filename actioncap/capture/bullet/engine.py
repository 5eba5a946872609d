"""The dynamics. A world of Bullet's takes 30 MB and two frames' time to make, so each is used again and again."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from actioncap.body.hand import SIDES
from actioncap.capture.bullet.client import STEP, Client
from actioncap.capture.bullet.loose import SURROUNDINGS, LooseObject, Room
from actioncap.capture.bullet.mechanism import Mechanism
from actioncap.capture.dynamics import Dynamics
from actioncap.events.model import Trajectory
from actioncap.scene.model import Poses, Scene, SceneObject
from actioncap.scene.support import height_below, settled

# A fall is sampled every so many steps, and followed for so many seconds at most.
SAMPLING, LONGEST_FALL = 16, 4.0
# An object this near to its support is on it; tracking is no better than that.
ON_SUPPORT = 0.012
# The controls share a world, whose every step takes longer with each. One leaves it after so many drives of others.
IDLE = 20


class BulletDynamics(Dynamics):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._clients: list[Client] = []
        self._mechanisms: dict[str, Mechanism] = {}
        self._drives, self._last_driven = 0, dict[str, int]()
        self._loose: dict[str, LooseObject] = {}
        self._vacant: list[Room] = []

    def drive(
        self, part: SceneObject, values: np.ndarray, wanted: np.ndarray, forces: list[float], seconds: float
    ) -> np.ndarray:
        if part.id not in self._mechanisms:
            self._mechanisms[part.id] = Mechanism(self._workshop, part)
        self._drives = self._last_driven[part.id] = self._drives + 1
        for idle in [name for name in self._mechanisms if self._drives - self._last_driven[name] > IDLE]:
            self._mechanisms.pop(idle).remove()
        return self._mechanisms[part.id].drive(values, wanted, forces, seconds)

    def push(
        self, name: str, poses: Poses, spheres: Mapping[tuple[str, int], np.ndarray], seconds: float
    ) -> np.ndarray | None:
        if name in self._loose and poses[name] is not self._loose[name].pose:  # a hand has had it since
            self._vacant.append(self._loose.pop(name).leave())
        if name not in self._loose:
            if not spheres or self._drop(name, poses) > ON_SUPPORT:  # what floats in the scene is meant to
                return None
            self._loose[name] = LooseObject(self._room(), name, poses)
        loose = self._loose[name]
        loose.feel(spheres)
        pose = loose.advance(seconds)
        if spheres or not loose.is_still:
            return pose
        self._vacant.append(self._loose.pop(name).leave())
        return None

    def fall(self, name: str, poses: Poses) -> Trajectory:
        if name in self._loose:
            self._vacant.append(self._loose.pop(name).leave())
        if (drop := self._drop(name, poses)) == math.inf:
            return Trajectory(np.zeros(1), poses[name][None])
        start = settled(self.scene, poses, name, poses[name]) if drop < ON_SUPPORT else poses[name]
        loose, path = LooseObject(self._room(), name, {**poses, name: start}), [start]
        while not loose.is_still and len(path) * SAMPLING * STEP < LONGEST_FALL:
            path.append(loose.advance(SAMPLING * STEP))
        self._vacant.append(loose.leave())
        if path[-1][2, 3] < start[2, 3] - drop - SURROUNDINGS:  # over an edge, in a scene with no floor
            return super().fall(name, poses)
        path[-1] = (
            settled(self.scene, poses, name, path[-1])
            if self._drop(name, {**poses, name: path[-1]}) < 0.003
            else path[-1]
        )
        return Trajectory(np.arange(len(path)) * SAMPLING * STEP, np.array(path))

    def warm_up(self, poses: Poses, tracked: frozenset[str]) -> None:
        items = self.scene.objects.values()
        for part in (item for item in items if item.actuator):
            Mechanism(self._workshop, part).remove()
        free = [item.id for item in items if item.movable and item.id not in tracked]
        for room in [self._room() for _ in free[: len(SIDES)]]:  # one for each hand
            for name in free:
                LooseObject(room, name, poses).leave()
            self._vacant.append(room)

    def close(self) -> None:
        while self._clients:
            self._clients.pop().disconnect()

    @cached_property
    def _workshop(self) -> Client:
        return self._connect()

    def _room(self) -> Room:
        return self._vacant.pop() if self._vacant else Room(self._connect(), self.scene)

    def _connect(self) -> Client:
        self._clients.append(Client())
        return self._clients[-1]

    def _drop(self, name: str, poses: Poses) -> float:
        """How far an object is above what is under it; infinite with nothing there."""
        shape = self.scene.objects[name].shape
        height = height_below(self.scene, poses, shape.middle(poses[name]), {name})
        height = self.scene.floor if height is None else height
        return math.inf if height is None else float(shape.lowest(poses[name])) - height
