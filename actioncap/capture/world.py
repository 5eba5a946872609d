"""Where things are during capture. A tracked object follows its track, a held one the hand, and the rest dynamics."""

from collections import defaultdict
from collections.abc import Container, Mapping

import numpy as np

from actioncap.body.hand import STANDARD_HAND, Side
from actioncap.body.sensors import default_sensors
from actioncap.capture.clamp import Clamp
from actioncap.capture.contact import Proximity, SensedHand
from actioncap.capture.control import FLESH, Control
from actioncap.capture.dynamics import dynamics_for
from actioncap.capture.easing import Easing
from actioncap.capture.feeling import boxes_near
from actioncap.capture.fingertips import Fingertips
from actioncap.capture.gaps import BRIEF, has_leapt
from actioncap.events.model import Trajectory
from actioncap.models.prototypes import RELAXED
from actioncap.recording.frames import HandState
from actioncap.scene.model import Scene
from actioncap.scene.riders import Riders
from actioncap.scene.support import SINKING


class World:
    def __init__(self, scene: Scene, tracked: frozenset[str]) -> None:
        self.scene, self.tracked = scene, tracked
        self.poses = scene.poses
        self._names, self._places = list(scene.objects), {name: i for i, name in enumerate(scene.objects)}
        self._stack = np.array(list(self.poses.values()), float).reshape(-1, 4, 4)  # the same poses, for compiled code
        shapes = [item.shape for item in scene.objects.values()]
        self._boxes = np.array([(shape.lower, shape.upper) for shape in shapes], float).reshape(-1, 2, 3)
        self.controls = {name: Control(item) for name, item in scene.objects.items() if item.actuator}
        self.in_sight: Container[str] = ()  # the tracked objects of the current frame
        self.reappeared: set[str] = set()  # those of them that are back from more than a brief gap
        self._last_seen: dict[str, float] = {}
        self.lost_hands: set[Side] = set()
        self.first_seen: dict[str, np.ndarray] = {}
        self._dynamics, self._time = dynamics_for(scene, tracked), np.inf
        self._easing, self._now = Easing(), -np.inf
        self._holders: dict[str, list[Side]] = defaultdict(list)
        self._pressed: dict[str, dict[Side, Proximity]] = {}  # in this frame, or still moving from before
        self._kept: set[str] = set()
        self._fingertips: dict[str, Fingertips] = defaultdict(Fingertips)
        self.clamp, self._riders = Clamp(), Riders(scene)
        for name in tracked & scene.objects.keys():
            self._riders.put(name, None)
        self._unseated: dict[str, None] = {}  # taken or pushed, in that order: what they will ride on is still open

    @property
    def shown(self) -> dict[str, np.ndarray]:
        """The poses without their leaps."""
        return self._easing.poses(self._now, self.poses)

    def observe(self, time: float, poses: Mapping[str, np.ndarray]) -> None:
        before, self._now, self.in_sight, self.reappeared = self.in_sight, time, poses, set()
        for name, pose in poses.items():
            away, self._last_seen[name] = time - self._last_seen.get(name, time), time
            is_back = away > 0 and name not in before
            if is_back and (away > BRIEF or has_leapt(self.poses[name], pose, away)):
                self.reappeared.add(name)
            self.move(name, pose, leap=is_back)
            if name not in self.first_seen:
                self._begin(name)

    def skip(self) -> None:
        """Some frames never came."""
        self.in_sight = ()
        self._fingertips.clear()

    def felt_by(self, hand: SensedHand, centres: np.ndarray) -> dict[str, Proximity]:
        """For each object that some sensor is near. A tracked one must have shown up first."""
        felt = {}
        for index in boxes_near(self._stack, self._boxes, centres, hand.within).nonzero()[0].tolist():
            name = self._names[index]
            located = name in self.first_seen or name not in self.tracked
            if located and (proximity := hand.feel(centres, self.scene.objects[name].shape, self.poses[name])):
                felt[name] = proximity
        return felt

    def clamped(self, side: Side, felt: dict[str, Proximity]) -> dict[str, Proximity]:
        """What a hand feels in this frame, with the other hand counted as opposing it across a loose object."""
        loose = {name: (it, self.poses[name]) for name, it in felt.items() if self.scene.objects[name].movable}
        self.clamp.note(side, loose)
        return felt | {name: self.clamp.tightened(side, name, *it) for name, it in loose.items()}

    def move(self, name: str, pose: np.ndarray, *, leap: bool = False) -> None:
        """With all that it carries."""
        for moved, new in self._riders.moved(name, pose, self.poses.__getitem__).items():
            if leap:
                self._easing.glide(moved, self._now, self.poses[moved], new, self.scene.objects[moved].shape.outline)
            self._put(moved, new)

    def set_control(self, name: str, values: np.ndarray, *, leap: bool = False) -> None:
        control = self.controls[name]
        control.values = values
        self.move(name, control.pose(self.poses[control.part.parent or ""]), leap=leap)

    def press(self, name: str, side: Side, proximity: Proximity) -> None:
        """A free hand's sensors are at something. If that can give way, it will in `advance`."""
        if name in self.controls or (self.scene.objects[name].movable and name not in self.tracked):
            self._pressed.setdefault(name, {})[side] = proximity

    def keep(self, name: str) -> None:
        """A hand was lost while at a control, which in this frame stays as the hand had it."""
        self._kept.add(name)

    def leave(self, name: str) -> None:
        """That hand has come back elsewhere."""
        if (control := self.controls.get(name)) and not self._holders[name]:
            self.set_control(name, control.actuator.resting(control.values), leap=True)

    def advance(self, time: float) -> None:
        """Let the forces of this frame act."""
        seconds, self._time = max(time - self._time, 1e-3), time
        self._seat()
        if not (self._pressed or self._kept):
            return
        pressed = {name: hands for name, hands in self._pressed.items() if not self._holders[name]}
        kept, self._kept = {name for name in self._kept if name in self.controls and not pressed.get(name)}, set()
        act = {name: self._drive if name in self.controls else self._push for name in pressed}
        self._pressed = {name: {} for name, hands in pressed.items() if name in kept or act[name](name, hands, seconds)}

    def take(self, name: str, side: Side) -> None:
        self._holders[name].append(side)
        if self.scene.objects[name].movable and name not in self.tracked:
            self._riders.put(name, None)
            self._unseated[name] = None

    def can_move(self, name: str) -> bool:
        return name in self.controls or self.scene.objects[name].movable

    def leads(self, name: str, side: Side) -> bool:
        """Whether the object's movement is this hand's doing. Of two hands, it is the first one's."""
        return self.can_move(name) and self._holders[name][:1] == [side]

    def drives(self, name: str, side: Side) -> bool:
        """Whether it goes where this hand goes: no tracker sees it, and no hand that is seen took it earlier."""
        present = [holder for holder in self._holders[name] if holder == side or holder not in self.lost_hands]
        return present[:1] == [side] and name not in self.in_sight and self.can_move(name)

    def is_in_other_hand(self, name: str, side: Side) -> bool:
        return any(holder != side and holder not in self.lost_hands for holder in self._holders[name])

    def is_minded(self, name: str, side: Side) -> bool:
        """Whether it is known where a piece is without this hand."""
        return name in self.in_sight or self.is_in_other_hand(name, side)

    def let_go(self, name: str, side: Side) -> bool:
        """Says whether no hand has it any longer."""
        self._holders[name].remove(side)
        return not self._holders[name]

    def drop(self, name: str) -> Trajectory:
        """Let an untracked object fall from where it is. It is at the end of its fall at once."""
        fall = self._dynamics.fall(name, self._riders.unloaded(name, self.poses))
        for falling, poses in self._riders.moved(name, fall.poses, self.poses.__getitem__).items():
            self._easing.fall(falling, self._now, Trajectory(fall.times, poses))
            self._put(falling, poses[-1])
        return fall

    def warm_up(self) -> None:
        """Build now what would otherwise be built when a hand first comes to something."""
        hand = SensedHand(STANDARD_HAND, default_sensors())
        centres = hand.place(HandState(np.eye(4), RELAXED))[0]
        self.felt_by(hand, centres)
        for item in self.scene.objects.values():
            hand.feel(centres, item.shape, item.pose)
            item.shape.distance(item.pose, item.shape.outline[:1])
        for control in self.controls.values():
            control.warm_up()
        self._dynamics.warm_up(self.poses, self.tracked)

    def close(self) -> None:
        self._dynamics.close()

    def _put(self, name: str, pose: np.ndarray) -> None:
        self.poses[name] = self._stack[self._places[name]] = pose

    def _drive(self, name: str, hands: Mapping[Side, Proximity], seconds: float) -> bool:
        control = self.controls[name]
        if not control.log.entries:
            control.log.add(self._time - seconds, control.values)
        mounting = self.poses[control.part.parent or ""]
        wanted, forces = control.values, [0.0] * len(control.values)
        for felt in hands.values():
            if felt.gap < FLESH and sum((push := control.pressed(mounting, self.poses[name], felt))[1]) > sum(forces):
                wanted, forces = push
        moving = any(forces) or not control.is_at_rest
        if moving:
            self.set_control(name, self._dynamics.drive(control.part, control.values, wanted, forces, seconds))
        control.log.add(self._time, control.values)
        return moving

    def _push(self, name: str, hands: Mapping[Side, Proximity], seconds: float) -> bool:
        spheres = self._fingertips[name].spheres(hands, seconds)
        if (pose := self._dynamics.push(name, self._riders.unloaded(name, self.poses), spheres, seconds)) is not None:
            self.move(name, pose)
            self._unseated[name] = None
        return pose is not None

    def _seat(self) -> None:
        """What has been left alone rides on whatever it now stands on."""
        for name in [name for name in self._unseated if not self._holders[name] and name not in self._pressed]:
            below, drop = self._riders.support(name, self.poses)
            self._riders.put(name, below if drop < SINKING else None)
            del self._unseated[name]

    def _begin(self, name: str) -> None:
        self.first_seen |= {it: self.poses[it] for it in (name, *self._riders.on(name))}
