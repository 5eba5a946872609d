"""Fingers that five values drive close until they meet a surface. Nothing real is there to stop them."""

from collections.abc import Callable, Iterable

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, JOINT_NAMES
from actioncap.capture.contact import NEAR, Proximity, SensedHand
from actioncap.models.five_inputs import DIGIT_ANGLES
from actioncap.recording.frames import HandState

# A bone comes to rest between these depths, in metres, so that it still presses on what gives way.
PRESSING, DEEPEST = 0.001, 0.0025
MOST_STEPS = 24
_NUDGE = 1e-3
_FLEXING = DIGIT_ANGLES & np.strings.endswith(ANGLE_NAMES, "flexion")
# Whether each angle (22,) moves each joint's bone (21,). The ball of the thumb is palm, and stops nothing.
_MOVES = np.array(
    [
        [joint != "thumb1" and joint[:-1] == own[:-1] and joint[-1] >= own[-1] for joint in JOINT_NAMES]
        for own in (name.partition("_")[0] for name in ANGLE_NAMES)
    ]
)


def closed(
    hand: SensedHand, start: HandState, wanted: np.ndarray, feel: Callable[[np.ndarray], Iterable[Proximity]]
) -> np.ndarray:
    """The posture (22,) that the hand gets to on its way to the `wanted` one. `feel` takes the sensors' centres.

    A bone that meets a surface stops the joints before it, and those beyond it wrap on. Opening is never held up.
    """
    moves = _MOVES[:, hand.sensors.joints]
    angles = np.where((_FLEXING @ (wanted - start.angles) > 0) @ DIGIT_ANGLES, start.angles, wanted)
    free = angles != wanted
    for _ in range(MOST_STEPS):
        if not free.any():
            break
        centres, way = hand.place(HandState(start.wrist, angles))[0], free * (wanted - angles)
        motions = (hand.place(HandState(start.wrist, angles + _NUDGE * way))[0] - centres) / _NUDGE
        gaps = np.full(len(centres), NEAR)
        for felt in feel(centres):
            gaps = np.where(np.vecdot(motions, felt.normals) < 0, np.minimum(gaps, felt.gaps), gaps)
        if (stopped := free & moves[:, gaps < -PRESSING].any(axis=1)).any():
            free &= ~stopped
            continue
        # Each digit goes as far as is safe for all its sensors, however they swerve.
        safe = (np.maximum(gaps, -PRESSING) + DEEPEST) / np.maximum(np.linalg.norm(motions, axis=1), 1e-9)
        shares = np.where(DIGIT_ANGLES @ moves, safe, 1.0).min(axis=1, initial=1.0) @ DIGIT_ANGLES
        angles = angles + shares * way
        free &= shares < 1
    return angles
