"""Where things are during capture. A tracked object follows its track, a held one the hand, and the rest dynamics."""

from collections import defaultdict
from collections.abc import Container, Mapping

import numpy as np

from actioncap.body.hand import Side
from actioncap.capture.contact import Proximity
from actioncap.capture.control import FLESH, Control
from actioncap.capture.dynamics import dynamics_for
from actioncap.events.model import Trajectory
from actioncap.geometry.transforms import invert
from actioncap.scene.model import Scene

# Sensors within this gap of a loose object are handed to the dynamics, in metres.
ABOUT_TO_TOUCH = 0.012


class World:
    def __init__(self, scene: Scene, tracked: frozenset[str]) -> None:
        self.scene, self.tracked = scene, tracked
        self.poses = scene.poses
        self.controls = {name: Control(item) for name, item in scene.objects.items() if item.actuator}
        self.in_sight: Container[str] = ()  # the tracked objects of the current frame
        self.first_seen: dict[str, np.ndarray] = {}
        self._dynamics, self._time = dynamics_for(scene, tracked), np.inf
        self._holders: dict[str, list[Side]] = defaultdict(list)
        self._pressed: dict[str, dict[Side, Proximity]] = {}  # in this frame, or still moving from before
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

    def set_control(self, name: str, values: np.ndarray) -> None:
        control = self.controls[name]
        control.values = values
        self.move(name, self.poses[control.part.parent or ""] @ control.actuator.pose(values))

    def press(self, name: str, side: Side, proximity: Proximity) -> None:
        """A free hand's sensors are at something. If that can give way, it will in `advance`."""
        if name in self.controls or (self.scene.objects[name].movable and name not in self.tracked):
            self._pressed.setdefault(name, {})[side] = proximity

    def advance(self, time: float) -> None:
        """Let the forces of this frame act."""
        seconds, self._time = max(time - self._time, 1e-3), time
        pressed = {name: hands for name, hands in self._pressed.items() if not self._holders[name]}
        act = {name: self._drive if name in self.controls else self._push for name in pressed}
        self._pressed = {name: {} for name, hands in pressed.items() if act[name](name, hands, seconds)}

    def take(self, name: str, side: Side) -> None:
        self._holders[name].append(side)
        item = self.scene.objects[name]
        if item.movable and name in self._riders.get(item.parent or "", ()):
            self._riders[item.parent or ""].remove(name)

    def leads(self, name: str, side: Side) -> bool:
        """Whether the object's movement is this hand's doing. Of two hands, it is the first one's."""
        return (self.scene.objects[name].movable or name in self.controls) and self._holders[name][:1] == [side]

    def let_go(self, name: str, side: Side) -> bool:
        """Says whether no hand has it any longer."""
        self._holders[name].remove(side)
        return not self._holders[name]

    def drop(self, name: str) -> Trajectory:
        """Let an untracked object fall from where it is. It is at the end of its fall at once."""
        fall = self._dynamics.fall(name, self.poses)
        self.move(name, fall.poses[-1])
        return fall

    def close(self) -> None:
        self._dynamics.close()

    def _drive(self, name: str, hands: Mapping[Side, Proximity], seconds: float) -> bool:
        control = self.controls[name]
        if not control.log:
            control.log.append((self._time - seconds, control.values))
        pushes = [control.pressed(self.poses[name], felt) for felt in hands.values() if felt.gap < FLESH]
        wanted, forces = max(pushes, key=lambda push: push[1].sum(), default=(control.values, 0 * control.values))
        moving = forces.any() or not np.allclose(control.values, control.actuator.resting(control.values), atol=1e-4)
        if moving:
            self.set_control(name, self._dynamics.drive(control.part, control.values, wanted, forces, seconds))
        control.log.append((self._time, control.values))
        return bool(moving)

    def _push(self, name: str, hands: Mapping[Side, Proximity], seconds: float) -> bool:
        spheres = {
            (str(side), int(sensor)): np.append(felt.centres[sensor], felt.radii[sensor])
            for side, felt in hands.items()
            for sensor in np.flatnonzero(felt.gaps < ABOUT_TO_TOUCH)
        }
        if (pose := self._dynamics.push(name, self.poses, spheres, seconds)) is not None:
            self.move(name, pose)
        return pose is not None

    def _begin(self, name: str) -> None:
        self.first_seen[name] = self.poses[name]
        for rider in self._riders.get(name, ()):
            self._begin(rider)
