"""What a simulated person does in front of simulated devices. Metres and seconds, in the scene's frame."""

import math
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import SIDES, Hand, Side, lateral_sign
from actioncap.geometry.transforms import apply, blend_poses, frame_from_xy, make_pose, pose_from_rpy, unit
from actioncap.models.prototypes import FLAT, PROTOTYPES
from actioncap.recording.frames import Frame, HandState

# The hips of a person who sits at the origin and faces +X. The places below are from there, for the right side.
HIPS = make_pose([0.0, 0.0, 0.5])
EYES, SHOULDER = np.array([0.06, 0.0, 0.68]), np.array([0.0, -0.18, 0.46])
NEAR, FAR = np.array([0.25, -0.2, 0.3]), np.array([0.45, -0.12, 0.36])
# The upper arm and the forearm are each this long, and the elbow hangs this way.
ARM_BONE, HANGING = 0.28, np.array([0.0, -0.4, -1.0])
# Seconds for one reach and return. The left hand is a quarter of that behind, so that the sides can be told apart.
CYCLE = 4.0
# A recording says nothing of the time between two frames that are further apart than this.
GAP = 0.25


class Moment(NamedTuple):
    """Whatever is left out is not tracked."""

    hands: Mapping[Side, HandState]
    keypoints: Mapping[Side, np.ndarray]  # (21, 3)
    # Poses (4, 4) in this order: r_wrist, l_wrist, head, r_elbow, l_elbow, r_shoulder, l_shoulder. An elbow's X axis
    # runs along the forearm and a shoulder's along the upper arm.
    bodies: Mapping[str, np.ndarray]
    objects: Mapping[str, np.ndarray]  # poses (4, 4) of those that a recording tracks


def reaching(time: float) -> Frame:
    """Each hand reaches out, closes as it arrives, and opens on the way back."""
    hands = {}
    for side, delay in zip(SIDES, (0.0, 0.25), strict=True):
        out, mirror = math.sin(math.pi * (time / CYCLE - delay)) ** 2, lateral_sign(side)
        turn = out * np.array([0.9 * mirror[1], -0.1, 0.2 * mirror[1]])
        wrist = HIPS @ pose_from_rpy((NEAR + out * (FAR - NEAR)) * mirror, turn)
        hands[side] = HandState(wrist, FLAT + out**2 * (PROTOTYPES["CYLINDRICAL"].narrow - FLAT))
    return Frame(time, hands)


class Looped:
    """Frames as a function of time, which starts over when they end."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._frames = [Frame(frame.time, frame.hands, frame.objects) for frame in frames]
        self._times = [frame.time - self._frames[0].time for frame in self._frames]
        self.duration = self._times[-1]

    def __call__(self, time: float) -> Frame:
        if not self.duration:
            return self._frames[0]
        index = bisect_right(self._times, time := time % self.duration)
        before, after = self._frames[index - 1 : index + 1]
        if after.time - before.time > GAP:
            return Frame(time, {})
        share, hands = (time - self._times[index - 1]) / (after.time - before.time), dict(before.hands)
        for side in hands.keys() & after.hands.keys():
            first, second = hands[side], after.hands[side]
            wrist = blend_poses(first.wrist[None], second.wrist[None], np.array([share]))[0]
            hands[side] = HandState(wrist, first.angles + share * (second.angles - first.angles))
        return Frame(time, hands, before.objects)


class Performance:
    """Moving hands with a body to suit them, and the clock of all the simulators that watch."""

    def __init__(
        self,
        movement: Callable[[float], Frame] = reaching,
        hands: Mapping[Side, Hand] | None = None,
        hips: np.ndarray = HIPS,
    ) -> None:
        self.hands = {side: Hand.of_size(side) for side in SIDES} | dict(hands or {})
        self.movement, self._hips = movement, hips
        self.restart()

    def restart(self) -> None:
        self._start = time.perf_counter()

    def now(self) -> float:
        return time.perf_counter() - self._start

    def at(self, time: float) -> Moment:
        frame = self.movement(time)
        hands = {side: frame.hands[side] for side in SIDES if side in frame.hands}
        arms = {side[0]: self._arm(side, state.wrist[:3, 3]) for side, state in hands.items()}
        bodies = {f"{side[0]}_wrist": state.wrist for side, state in hands.items()}
        bodies["head"] = self._hips @ make_pose(EYES)
        bodies |= {f"{letter}_elbow": elbow for letter, (_, elbow) in arms.items()}
        bodies |= {f"{letter}_shoulder": shoulder for letter, (shoulder, _) in arms.items()}
        keypoints = {side: self.hands[side].keypoints(*state) for side, state in hands.items()}
        return Moment(hands, keypoints, bodies, frame.objects)

    def _arm(self, side: Side, wrist: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The poses of the shoulder and the elbow. The shoulder follows a hand that is out of reach."""
        shoulder = apply(self._hips, SHOULDER * lateral_sign(side))
        along, half = unit(wrist - shoulder), min(math.dist(wrist, shoulder) / 2, 0.98 * ARM_BONE)
        hanging = self._hips[:3, :3] @ (HANGING * lateral_sign(side))
        bend = unit(hanging - (hanging @ along) * along)
        shoulder, elbow = wrist - 2 * half * along, wrist - half * along + math.sqrt(ARM_BONE**2 - half**2) * bend
        hinge = np.cross(along, bend)
        return (
            make_pose(shoulder, frame_from_xy(elbow - shoulder, hinge)),
            make_pose(elbow, frame_from_xy(wrist - elbow, hinge)),
        )
