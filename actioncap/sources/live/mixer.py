"""Makes one body of what all the devices report: readings go in, and frames in the scene come out."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from actioncap.body.hand import SIDES, Hand, Side
from actioncap.recording.frames import Frame, Recording
from actioncap.recording.readings import Bends, Reading, Received
from actioncap.scene.model import Scene
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.hands import Hands, resting_wrist
from actioncap.sources.live.jumps import JumpGuard
from actioncap.sources.live.keypoints import OUT_OF_THE_WORLD, in_scene
from actioncap.sources.live.merge import Merger
from actioncap.sources.live.mounts import Mounts
from actioncap.sources.live.setup import ARM_POINTS, WRISTS, Setup

# Headsets put a lost hand nearer to the eyes than this, in metres.
IN_THE_HEAD = 0.05


def room_of(setup: Setup, calibration: Calibration) -> np.ndarray:
    return next((pose for pose in (setup.room, calibration.room) if pose is not None), np.eye(4))


class Mixer:
    def __init__(
        self, setup: Setup, scene: Scene, calibration: Calibration, measured: Mapping[Side, Hand] | None = None
    ) -> None:
        """Hands that are not `measured` yet are measured when their keypoints are first seen."""
        self._origins = {device.id: room_of(setup, calibration) @ device.origin for device in setup.devices}
        self._mounts = Mounts(setup)
        self._merger = Merger({device.id: device.latency for device in setup.devices})
        self._hands = Hands(calibration, measured or {})
        self._guards: dict[tuple[str, bool], JumpGuard] = defaultdict(JumpGuard)
        # Until a wrist has been tracked at all, a glove on it is shown in front of the actor.
        self._stand_ins = {side: resting_wrist(scene, side) for side in SIDES}
        self.recording = Recording(self._hands.sizes, setup.tracked_objects, (), (), self._hands.untracked_digits)

    def feed(self, received: Received) -> Iterator[Frame]:
        return (self._frame(*instant) for instant in self._merger.feed(received))

    def finish(self) -> Iterator[Frame]:
        return (self._frame(*instant) for instant in self._merger.finish())

    def has_tracked(self, side: Side) -> bool:
        """Whether a device has told where this hand is, as a glove alone can't."""
        return side not in self._stand_ins

    def _frame(self, time: float, readings: dict[str, Reading]) -> Frame:
        parts: dict[str, np.ndarray] = {}
        objects: dict[str, np.ndarray] = {}
        keypoints: dict[Side, np.ndarray | None] = {}
        gloves: dict[Side, Bends] = {}
        for device, reading in reversed(readings.items()):  # of two that see one thing, the first counts
            origin = self._origins[device]
            for mount in self._mounts.of(device, reading):
                if (pose := reading.bodies.get(mount.body)) is not None and np.abs(pose).max() < OUT_OF_THE_WORLD:
                    (objects if mount.is_object else parts)[mount.on] = origin @ pose @ mount.offset
            for side, seen in reading.keypoints.items():
                keypoints[side] = in_scene(origin, seen)
            for side, bends in reading.gloves.items():
                if np.isfinite(bends.values).all():
                    gloves[side] = bends
        head, hands = parts.get("head"), {}
        for side in SIDES:
            points, wrist = keypoints.get(side), parts.get(WRISTS[side])
            if side in keypoints or wrist is not None:
                self._stand_ins.pop(side, None)
            elif side in gloves and not self._mounts.cover(WRISTS[side]):
                wrist = self._stand_ins.get(side)
            state = self._hands.state(side, time, points, wrist, gloves.get(side))
            if state and self._is_real(side, time, state.wrist[:3, 3], head):
                hands[side] = state
        return Frame(
            time,
            hands,
            {name: pose for name, pose in objects.items() if self._guards[name, True].believes(time, pose[:3, 3])},
            {name: parts[name][:3, 3] for name in ARM_POINTS if name in parts},
            head=head,
            gloves=gloves,
        )

    def _is_real(self, side: Side, time: float, wrist: np.ndarray, head: np.ndarray | None) -> bool:
        if head is not None and math.dist(wrist.tolist(), head[:3, 3].tolist()) < IN_THE_HEAD:
            return False
        return side in self._stand_ins or self._guards[side, False].believes(time, wrist)
