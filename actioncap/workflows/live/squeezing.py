"""Stops a controller's fingers at the surface of what they close on.

People squeeze a controller all the way and at once. A fist made like that would knock an object over, not grasp it.
"""

from dataclasses import replace

import numpy as np

from actioncap.body.hand import DIGITS, Side
from actioncap.capture.contact import NEAR
from actioncap.recording.readings import Bends, Reading
from actioncap.scene.model import Poses
from actioncap.sources.devices.webxr import CONTROLLER
from actioncap.sources.live.setup import WRISTS
from actioncap.workflows.live.stage import Stage

# Fingers close in steps of this much curl, and go this many metres into a surface.
STEP, FLESH = 0.02, 0.001
# A digit that has stopped stays so until its button is let go to below this.
LET_GO = 0.1


class Squeezing:
    def __init__(self) -> None:
        self._curls: dict[Side, np.ndarray] = {}
        self._stopped: dict[Side, np.ndarray] = {}

    def limited(self, reading: Reading, origin: np.ndarray, stage: Stage, poses: Poses) -> Reading:
        """`origin` (4, 4) is the device's, and `poses` are the pieces', in the scene."""
        gloves = dict(reading.gloves)
        for side, (glove, wanted) in reading.gloves.items():
            if glove != CONTROLLER or (wrist := reading.bodies.get(WRISTS[side])) is None:
                continue
            curls = np.minimum(self._curls.get(side, 0.0), wanted)
            stopped = self._stopped.get(side, False) & (wanted > LET_GO)
            goal = np.where(stopped, curls, wanted)
            if (goal > curls).any():
                curls = _closed(side, origin @ wrist, curls, goal, stage, poses)
            self._curls[side], self._stopped[side], gloves[side] = curls, stopped | (curls < goal), Bends(glove, curls)
        return replace(reading, gloves=gloves)


def _closed(
    side: Side, wrist: np.ndarray, curls: np.ndarray, goal: np.ndarray, stage: Stage, poses: Poses
) -> np.ndarray:
    """How far each digit gets on its way from `curls` to `goal` (5,)."""
    hand = stage.calibration.hand(side)
    sensors, way = stage.sensors.on(hand), np.linspace(curls, goal, 2 + int((goal - curls).max() / STEP))
    postures = np.array([stage.calibration.posture(side, Bends(CONTROLLER, values)) for values in way])
    centres = sensors.centres(hand.skeleton.frames(wrist, postures))
    gaps = np.full(centres.shape[:2], np.inf)
    for name, item in stage.scene.objects.items():
        near = np.linalg.norm(item.shape.middle(poses[name]) - wrist[:3, 3]) < item.shape.radius + hand.length
        if near and (item.movable or item.actuator):
            distances = item.shape.distance(poses[name], centres.reshape(-1, 3), NEAR)[0]
            gaps = np.minimum(gaps, distances.reshape(gaps.shape) - sensors.radii)
    # A digit's first bone may lie against the object while the others close round it.
    blocked = (gaps[1:] < -FLESH) & (gaps[1:] < gaps[:-1]) & (sensors.joints % 4 != 1)
    free = np.array([~blocked[:, sensors.digits == digit].any(axis=1) for digit in range(len(DIGITS))])
    return way[np.cumprod(free, axis=1).sum(axis=1), range(len(DIGITS))]
