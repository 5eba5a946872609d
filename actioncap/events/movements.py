"""Where a scene's pieces go, by what events tell of them. Metres, seconds and radians."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from actioncap.events.model import STROKES, Event
from actioncap.scene.model import Scene
from actioncap.scene.riders import Riders
from actioncap.scene.support import SINKING

# A control's stroke, of which only the ends are known, is given so many poses.
STROKE_POSES = 16


class Movements:
    """A scene that events are played in, one after another."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._poses, self._values, self._riders = scene, scene.poses, scene.values, Riders(scene)

    def play(self, events: Iterable[Event]) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
        """For each event that moves anything: times (n,), and the poses (n, 4, 4) of all that moves."""
        for event in events:
            if event.piece in self._scene.objects and (track := self._track(event)):
                moved = self._riders.moved(event.piece, track[1], self._poses.__getitem__)
                self._poses |= {name: poses[-1] for name, poses in moved.items()}
                if self._scene.objects[event.piece].movable and not event.actuator:
                    below, drop = self._riders.support(event.piece, self._poses)
                    self._riders.put(event.piece, below if drop < SINKING else None)
                yield track[0], moved

    def scene_after(self, events: Iterable[Event]) -> Scene:
        """With all as those events leave it."""
        moved = {name for _, poses in self.play(events) for name in poses}
        objects = dict(self._scene.with_poses(self._poses).objects)
        for name in moved:
            item = objects[name]
            parent = item.parent if item.actuator else self._riders.carrier(name)
            objects[name] = replace(item, parent=parent, values=self._values.get(name, item.values))
        return replace(self._scene, objects=objects)

    def _track(self, event: Event) -> tuple[np.ndarray, np.ndarray] | None:
        item, span = self._scene.objects[event.piece], np.array([event.start, event.end])
        if item.actuator:
            was, told = self._values[item.id], event.joint_values
            if event.type in STROKES and told and told.angular == item.actuator.angular:
                ends = told.values[[0, -1]]
            elif event.type == "release":
                ends = np.array([was, item.actuator.resting(was)])
            else:
                return None
            times, values = (np.linspace(first, last, STROKE_POSES) for first, last in (span, ends))
            if event.type == "push" and item.actuator.joints[0].spring:  # a button has no release
                times = np.append(times, event.end + event.duration)
                values = np.vstack([values, item.actuator.resting(values[-1])])
            self._values[item.id] = values[-1]
            return times, self._poses[item.parent or ""] @ item.actuator.pose(values)
        if not item.movable or event.type not in (*STROKES, "release"):
            return None
        if event.object_path:
            return event.start + event.object_path.times, event.object_path.poses
        return None if event.object_pose is None else (span, np.array([self._poses[item.id], event.object_pose]))
