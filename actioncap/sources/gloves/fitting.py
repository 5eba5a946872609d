"""A glove's gains, offsets and cross-talk, from what it read in poses that were only roughly as asked."""

from collections.abc import Collection, Sequence

import numpy as np

from actioncap.body.hand import Hand
from actioncap.recording.readings import Glove
from actioncap.sources.gloves.mapping import SENSOR_ERROR, GloveMapping
from actioncap.sources.gloves.poses import Pose
from actioncap.sources.gloves.response import GloveFit, Response, disturbances, usual_responses
from actioncap.sources.gloves.sensors import QUANTITIES
from actioncap.sources.gloves.touch import touching

# How far from the usual a sensor may be: its offset in radians, its sensitivity as a factor, and its cross-talk.
SPREADS = np.array([2.0, 1.0, 0.3, 0.3, 0.2])
USUAL = np.array([0.0, 1.0, 0.0, 0.0, 0.0])
# Poses that leave a sensor less sensitive than this have not told its gain.
LEAST_SENSITIVITY = 0.03
ROUNDS = 3


def fit_glove(glove: Glove, hand: Hand, held: Sequence[tuple[Pose, np.ndarray]], dead: Collection[str]) -> GloveFit:
    """From each pose with its reading (sensors,).

    The knuckles' flexions, which cross-talk depends on, and the postures in which the fingertips meet are not known at
    first. So the fit is repeated, with what the last one makes of them.
    """
    readings = np.array([reading for _, reading in held])
    deviations = np.array([pose.deviations for pose, _ in held])
    postures = measured = np.array([pose.angles for pose, _ in held])
    for _ in range(ROUNDS):
        responses = {
            name: Response(usual.offset, 0.0)
            if name in dead
            else _fit_sensor(name, usual, readings[:, glove.sensors.index(name)], postures, deviations, measured)
            for name, usual in usual_responses(glove).items()
        }
        touches = {
            pose.touch: dict(zip(glove.sensors, reading.tolist(), strict=True)) for pose, reading in held if pose.touch
        }
        measured = np.array(list(map(GloveMapping(glove, GloveFit(responses), hand), readings)))
        postures = np.array(
            [
                touching(hand, (pose.angles + angles) / 2, pose.touch) if pose.touch else pose.angles
                for (pose, _), angles in zip(held, measured, strict=True)
            ]
        )
    return GloveFit(responses, touches)


def _fit_sensor(
    name: str, usual: Response, raw: np.ndarray, postures: np.ndarray, deviations: np.ndarray, measured: np.ndarray
) -> Response:
    """Bayesian regression of what the sensor would usually mean, on what it should have meant."""
    quantity = QUANTITIES[name]
    design = np.zeros((len(raw), len(USUAL)))
    design[:, 0], design[:, 1] = 1.0, postures @ quantity.weights
    if quantity.between:
        knuckles = np.array([QUANTITIES[f"{finger}_mcp"].weights for finger in quantity.between])
        design[:, 2:] = disturbances(measured @ knuckles.T)
    weighted = design.T / (deviations**2 @ quantity.weights**2 + SENSOR_ERROR**2)
    shift, sensitivity, *talk = np.linalg.solve(
        weighted @ design + np.diag(SPREADS**-2), weighted @ (usual.gain * (raw - usual.offset)) + USUAL / SPREADS**2
    ).tolist()
    if abs(sensitivity) < LEAST_SENSITIVITY:
        return usual
    cross_talk = tuple(share / sensitivity for share in talk)
    return Response(usual.offset + shift / usual.gain, usual.gain / sensitivity, cross_talk)
