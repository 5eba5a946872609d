"""A simulated hand, moved from key pose to key pose. Tests script with it what no task could say."""

from typing import NamedTuple

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS, Hand
from actioncap.body.sensors import default_sensors
from actioncap.geometry.transforms import Z, blend_poses, invert, make_pose, minimum_jerk, rotation_from_rpy
from actioncap.models.prototypes import POINTING, PROTOTYPES, RELAXED
from actioncap.scene.annotation import GraspType
from actioncap.scene.model import SceneObject
from actioncap.simulation.tracker import Tracker

# Seconds to close or open the fingers, and how far out the hand lines up, in metres.
CLOSING, STAND_OFF = 0.3, 0.07
WIDE_OPEN = -0.7


class _Key(NamedTuple):
    time: float
    wrist: np.ndarray
    angles: np.ndarray
    arc: np.ndarray  # how far the way here bulges out at its middle
    carried: tuple[str, np.ndarray] | None  # on the way here: an object, and its pose in the hand


class Puppet:
    """Each method adds a movement that lasts so many seconds. Poses are in the scene's frame."""

    def __init__(self, hand: Hand, wrist: np.ndarray) -> None:
        self.hand, self._home, self._sensors = hand, wrist, default_sensors().on(hand)
        self._keys = [_Key(0.0, wrist, RELAXED, np.zeros(3), None)]
        self._carried: tuple[str, np.ndarray] | None = None
        self._open, self._backing = RELAXED, np.zeros(3)

    @property
    def time(self) -> float:
        return self._keys[-1].time

    @property
    def wrist(self) -> np.ndarray:
        return self._keys[-1].wrist

    @property
    def angles(self) -> np.ndarray:
        return self._keys[-1].angles

    def wait(self, seconds: float) -> None:
        self.move(seconds)

    def grasp(
        self, item: SceneObject, wrist: np.ndarray, grasp_type: GraspType, seconds: float, lift: float = 0.0
    ) -> None:
        """Reach for an object where the scene has it, and close each digit until it touches."""
        prototype = PROTOTYPES[grasp_type]
        closures = self.hand.skeleton.clip(prototype.at(np.linspace(WIDE_OPEN, 1.2, 96)))
        centres = self._sensors.centres(self.hand.skeleton.frames(wrist, closures))
        gaps = (
            item.shape.distance(item.pose, centres.reshape(-1, 3))[0].reshape(len(closures), -1) - self._sensors.radii
        )
        closed, self._open = closures[0].copy(), closures[0]
        for index, digit in enumerate(DIGITS):
            nearest = np.maximum(gaps[:, self._sensors.digits == index].min(axis=1), 0)
            own = [name.startswith(digit) for name in ANGLE_NAMES]
            closed[own] = closures[nearest.argmin(), own]
        self.move(seconds, wrist, self._open, STAND_OFF * wrist[:3, 2] + lift * Z)
        self.move(CLOSING, angles=closed)
        self._carried = item.id, invert(wrist) @ item.pose

    def carry(self, pose: np.ndarray, seconds: float, lift: float = 0.0) -> None:
        """Take the held object to a pose."""
        assert self._carried, "grasp comes first"
        self.move(seconds, pose @ invert(self._carried[1]), arc=lift * Z)

    def release(self) -> None:
        self._carried = None
        self.move(CLOSING, angles=self._open)
        self._backing = STAND_OFF * self._keys[-1].wrist[:3, 2]

    def press(self, point: np.ndarray, seconds: float, heading: float = 0.0) -> None:
        """Put the index fingertip down on a point, and keep it there for a moment."""
        tip = self._sensors.names.index("index-tip")
        turned = make_pose(rotation=rotation_from_rpy([0, np.radians(12), heading]))
        offset = self._sensors.centres(self.hand.skeleton.frames(turned, POINTING))[tip] - Z * self._sensors.radii[tip]
        self.move(seconds, make_pose(point - offset) @ turned, POINTING, STAND_OFF * Z)
        self.move(0.4)
        self._backing = STAND_OFF * Z

    def go_home(self, seconds: float) -> None:
        self.move(seconds, self._home, RELAXED)

    def at(self, time: float) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The keypoints (21, 3), and the pose of the object in the hand, if any."""
        index = int(np.clip(np.searchsorted([key.time for key in self._keys], time), 1, len(self._keys) - 1))
        before, after = self._keys[index - 1], self._keys[index]
        share = minimum_jerk(np.array([(time - before.time) / (after.time - before.time)]))
        wrist = make_pose(4 * share[0] * (1 - share[0]) * after.arc) @ blend_poses(before.wrist, after.wrist, share)[0]
        keypoints = self.hand.keypoints(wrist, before.angles + share * (after.angles - before.angles))
        return keypoints, {after.carried[0]: wrist @ after.carried[1]} if after.carried else {}

    def move(
        self,
        seconds: float,
        wrist: np.ndarray | None = None,
        angles: np.ndarray | None = None,
        arc: np.ndarray | None = None,
    ) -> None:
        last, bulge = self._keys[-1], np.zeros(3) if arc is None else arc
        if wrist is not None:
            bulge, self._backing = bulge + self._backing, np.zeros(3)
        pose, shape = last.wrist if wrist is None else wrist, last.angles if angles is None else angles
        self._keys.append(_Key(last.time + seconds, pose, shape, bulge, self._carried))


def tracked_rows(puppets, objects, rate, noise):
    """What a tracker would see of the hands, and of the objects that start as given."""
    tracker, poses = Tracker(noise, seed=0), dict(objects)
    for time in np.arange(0, max(puppet.time for puppet in puppets), 1 / rate).tolist():
        hands = {}
        for puppet in puppets:
            hands[puppet.hand.side], carried = puppet.at(time)
            poses |= {name: pose for name, pose in carried.items() if name in poses}
        yield tracker.see(time, hands, poses)
