"""A hand's state from whatever tracks it: keypoints, or a tracker on the wrist with or without a glove."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from actioncap.body.hand import DIGIT_JOINTS, DIGITS, Hand, Side, lateral_sign
from actioncap.geometry.transforms import make_pose
from actioncap.models.prototypes import RELAXED
from actioncap.recording.frames import HandState
from actioncap.recording.readings import Bends, Glove
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.hand_calibration import calibrate_keypoints
from actioncap.sources.hand_tracker import FEWEST_POINTS, HandTracker
from actioncap.sources.live.keypoints import in_scene
from actioncap.sources.tremor import TremorFilter

# From a seated actor's hips to the right wrist, and how much higher it is for one who stands.
RESTING_WRIST, STANDING = np.array([0.25, -0.15, 0.3]), np.array([0.0, 0.0, 0.85])
# Fingers whose glove has fallen silent stay as they were for this many seconds, and then the hand counts as lost.
GLOVE_PATIENCE = 0.25
# A curl trembles by up to this share of its travel.
TREMOR = 0.02


class Hands:
    def __init__(self, calibration: Calibration, measured: Mapping[Side, Hand]) -> None:
        self.sizes, self._measured = dict(measured), measured
        self.untracked_digits: dict[Side, tuple[str, ...]] = {}
        self._calibration = calibration
        self._trackers: dict[Side, HandTracker] = {}
        self._fingers: dict[Side, tuple[float, np.ndarray]] = {}  # when they were last seen, and their angles
        self._filters: dict[tuple[Side, Glove], TremorFilter] = defaultdict(TremorFilter)

    def state(
        self, side: Side, time: float, keypoints: np.ndarray | None, wrist: np.ndarray | None, bends: Bends | None
    ) -> HandState | None:
        """From keypoints (21, 3) or a wrist's pose (4, 4), in the scene. A glove knows the fingers best."""
        seen = None if keypoints is None else self._track(side, time, keypoints)
        if (angles := self._posture(side, time, bends) if bends else seen.angles if seen else None) is not None:
            self._fingers[side] = time, angles
            if untracked := self.untracked_digits.get(side, DIGITS):
                self.untracked_digits[side] = () if bends or keypoints is None else _unseen(untracked, keypoints)
        if (wrist := seen.wrist if seen and wrist is None else wrist) is None:
            return None
        if side not in self.sizes:
            self.sizes[side] = self._calibration.hands.get(side) or Hand.of_size(side)
        self.untracked_digits.setdefault(side, DIGITS)
        last_seen, angles = self._fingers.get(side, (time, RELAXED))
        return HandState(wrist, angles) if time - last_seen < GLOVE_PATIENCE else None

    def _posture(self, side: Side, time: float, bends: Bends) -> np.ndarray:
        glove, values = bends
        if glove.curl_sensors:
            sizes = TREMOR * np.maximum(abs(np.subtract(glove.high, glove.low)), 1e-9)
            values = self._filters[side, glove](time, values, sizes)
        return self._calibration.posture(side, Bends(glove, values))

    def _track(self, side: Side, time: float, keypoints: np.ndarray) -> HandState | None:
        if side not in self._trackers:
            if np.isfinite(keypoints[:, 0]).sum() < FEWEST_POINTS:
                return None
            # The device's own idea of the bones comes before the person's: only with it do the fingertips fit.
            hand, attachments = calibrate_keypoints(side, keypoints[None])
            self.sizes[side] = self._measured.get(side, hand)
            self._trackers[side] = HandTracker(self.sizes[side], attachments)
        return self._trackers[side].track(time, keypoints)


def resting_wrist(scene: Scene, side: Side) -> np.ndarray:
    """A pose (4, 4) in front of the actor, for a glove that nothing tracks."""
    actor = staffed(scene, [])[1]
    return actor.pose @ make_pose(RESTING_WRIST * lateral_sign(side) + (not actor.seated) * STANDING)


def _unseen(digits: tuple[str, ...], keypoints: np.ndarray) -> tuple[str, ...]:
    return tuple(digit for digit in digits if np.isnan(keypoints[DIGIT_JOINTS[DIGITS.index(digit), 1:]]).all())


def warm_up_tracking() -> None:
    """Fit a made-up hand, so that whatever that needs is loaded before a real one comes."""
    hands = Hands(Calibration(), {})
    keypoints = in_scene(np.eye(4), Hand.of_size("right").keypoints(np.eye(4), RELAXED))
    for time in (0.0, 0.01):
        hands.state("right", time, keypoints, None, None)
