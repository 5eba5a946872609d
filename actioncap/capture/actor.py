"""Works out where the recorded person was, for a scene that doesn't say. Metres and radians."""

import math
from collections import defaultdict

import numpy as np

from actioncap.geometry.transforms import Y, Z, rotation_about
from actioncap.recording.frames import Frame
from actioncap.scene.model import Actor, Scene
from actioncap.scene.placement import actor_facing

# A working hand points this far inwards from straight ahead, and works this far to its own side.
HAND_TOE_IN, WORK_ASIDE = np.radians(20), 0.1
# A marker on the shoulder of a person of middling size is this far above the hips and out from the spine.
SHOULDER_HEIGHT, SHOULDER_ASIDE = 0.52, 0.18
# With the shoulder this high above the floor, the person stands.
LOWEST_STANDING_SHOULDER = 1.2
_SHOULDERS = {"r_shoulder": -1.0, "l_shoulder": 1.0}


class ActorFinder:
    def __init__(self) -> None:
        self._shoulders: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(4))  # sums, and their count
        self._fingers = {"right": np.zeros(3), "left": np.zeros(3)}

    def feed(self, frame: Frame) -> None:
        for side, state in frame.hands.items():
            self._fingers[side] += state.wrist[:3, 0]
        for name in _SHOULDERS.keys() & frame.points.keys():
            self._shoulders[name] += (*frame.points[name], 1.0)

    def actor(self, scene: Scene, work: np.ndarray, share_left: float) -> Actor:
        """`work` is the middle of the working surface, and `share_left` the left hand's share of the actions."""
        forward = (
            rotation_about(Z, -HAND_TOE_IN) @ self._fingers["right"]
            + rotation_about(Z, HAND_TOE_IN) @ self._fingers["left"]
        )
        heading = math.atan2(forward[1], forward[0])
        left = rotation_about(Z, heading) @ Y
        if not self._shoulders:
            return actor_facing(scene, work + left * WORK_ASIDE * (1 - 2 * share_left), heading)
        spines = [
            total[:3] / total[3] - left * SHOULDER_ASIDE * _SHOULDERS[name] for name, total in self._shoulders.items()
        ]
        x, y, height = np.mean(spines, axis=0)
        if scene.floor is not None and height - scene.floor > LOWEST_STANDING_SHOULDER:
            return Actor(False, np.array([x, y, scene.floor]), heading)
        return Actor(True, np.array([x, y, height - SHOULDER_HEIGHT]), heading)
