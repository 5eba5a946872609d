"""Notices the frame in which a control comes into a named state. Its event is only told when the hand has left."""

from collections import Counter

import numpy as np

from actioncap.geometry.transforms import invert
from actioncap.scene.actuator import IN_STATE
from actioncap.scene.model import Scene
from actioncap.workflows.live.take import View


class Clicks:
    def __init__(self, scene: Scene) -> None:
        self.counts: Counter[str] = Counter()  # by piece
        self._scene, self._poses = scene, scene.poses
        self._stops = {
            name: item.actuator.pose(np.array(list(item.actuator.states.values())))
            for name, item in scene.objects.items()
            if item.actuator and len(item.actuator.states) > 1
        }
        self._states = {name: self._state(name) for name in self._stops}

    def __call__(self, view: View) -> None:
        before, self._poses = self._poses, dict(view.poses)
        for name in self._stops:
            if view.poses[name] is not before[name] and (state := self._state(name)) not in (None, self._states[name]):
                self._states[name] = state
                self.counts[name] += bool(view.frame.hands)  # not when a new take puts everything back

    def _state(self, name: str) -> int | None:
        stops, mount = self._stops[name], self._poses[self._scene.objects[name].parent or ""]
        distances = np.linalg.norm(stops - invert(mount) @ self._poses[name], axis=(1, 2))
        nearest = int(distances.argmin())
        spacing = np.sort(np.linalg.norm(stops - stops[nearest], axis=(1, 2)))[1]
        return nearest if distances[nearest] <= IN_STATE * spacing else None
