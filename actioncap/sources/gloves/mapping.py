"""A glove's raw readings to the hand's 22 angles.

Five curls go through the five-input mapper. With other sensors, the posture model fills in what they leave open.
"""

from functools import cache

import numpy as np

from actioncap.body.hand import DIGITS, Hand
from actioncap.models.five_inputs import FiveInputMapper, five_input_mapper
from actioncap.models.postures import posture_model
from actioncap.models.prototypes import FIST, OPPOSED
from actioncap.recording.readings import CURLS, Glove
from actioncap.sources.gloves.response import GloveFit, disturbances
from actioncap.sources.gloves.sensors import QUANTITIES, of_digit
from actioncap.sources.gloves.touch import touching

# A sensor is believed to within this, in radians.
SENSOR_ERROR = np.radians(1.5)
# The spread of a digit's closing, in ways from flat to fist. It is wide, so that a full curl makes a proper fist.
CLOSING = 2.0
# The correction of a touch fades when the thumb's and the finger's joints are this far from it, in radians RMS.
TOUCH_RANGE = np.radians(16.0)
_STRAIGHT, _CLOSED = np.array([(QUANTITIES[name].low, QUANTITIES[name].high) for name in CURLS]).T


class GloveMapping:
    """All that can be is worked out here, once, so that a reading costs a few small products."""

    def __init__(self, glove: Glove, fit: GloveFit, hand: Hand, mapper: FiveInputMapper | None = None) -> None:
        responses = fit.of(glove)
        self._names, self._limits = list(responses), hand.skeleton.limits.T.copy()
        self._used = np.array([glove.sensors.index(name) for name in responses], int)
        self._offsets, self._gains = np.reshape([response[:2] for response in responses.values()], (-1, 2)).T
        self._weights = np.reshape([QUANTITIES[name].weights for name in responses], (-1, len(OPPOSED)))
        self._slopes = _slopes(self._weights)
        self._curls = [self._names.index(name) for name in CURLS] if responses.keys() >= set(CURLS) else []
        self._mapper = mapper or five_input_mapper()
        if self._curls:  # any other sensor corrects the mapper's posture, and leaves the curls as they are
            self._slopes[:, self._curls] = 0.0
        self._prepare_cross_talk([response.cross_talk for response in responses.values()])
        self._prepare_touches(fit, hand)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The posture (22,) for a reading of all the glove's sensors."""
        measured = self._measured(values[self._used])
        angles = self._posture(measured)
        if len(self._touches):
            odds = 1 / np.expm1(np.minimum(np.vecdot((measured - self._touches) ** 2, self._nearness), 50.0) + 1e-9)
            angles += odds @ self._corrections / (1 + odds.sum())
        return np.minimum(np.maximum(angles, self._limits[0]), self._limits[1])

    def _posture(self, measured: np.ndarray) -> np.ndarray:
        expected = self._mapper((measured[self._curls] - _STRAIGHT) / (_CLOSED - _STRAIGHT)) if self._curls else OPPOSED
        return expected + self._slopes @ (measured - self._weights @ expected)

    def _measured(self, raw: np.ndarray) -> np.ndarray:
        measured = self._gains * (raw - self._offsets)
        if len(self._disturbed):
            knuckles = self._knuckle_slopes @ measured + self._knuckle_intercepts
            measured[self._disturbed] -= np.vecdot(self._cross_talk, disturbances(knuckles))
        return measured

    def _prepare_cross_talk(self, cross_talk: list[tuple[float, ...]]) -> None:
        """The knuckles' flexions are judged from the sensors that nothing disturbs."""
        between = [QUANTITIES[name].between for name in self._names]
        disturbed = np.array([bool(pair) and any(talk) for pair, talk in zip(between, cross_talk, strict=True)], bool)
        self._disturbed = np.flatnonzero(disturbed)
        self._cross_talk = np.array([cross_talk[i] for i in self._disturbed])
        knuckles = np.reshape(
            [QUANTITIES[f"{finger}_mcp"].weights for i in self._disturbed for finger in between[i]],
            (-1, 2, len(OPPOSED)),
        )
        clean = self._weights * ~disturbed[:, None]
        self._knuckle_slopes = knuckles @ _slopes(clean)
        self._knuckle_intercepts = (knuckles - self._knuckle_slopes @ clean) @ OPPOSED

    def _prepare_touches(self, fit: GloveFit, hand: Hand) -> None:
        """Where the person's fingertips met, the posture is corrected until the model's do."""
        touches, nearness, corrections = [], [], []
        for finger, readings in fit.touches.items():
            moved = of_digit("thumb") | of_digit(finger)
            telling = ~self._weights[:, ~moved].any(axis=1)
            if telling.any() and readings.keys() >= set(self._names):
                touches.append(self._measured(np.array([readings[name] for name in self._names])))
                nearness.append(telling / np.sum(self._weights**2, axis=1) / telling.sum() / TOUCH_RANGE**2)
                angles = self._posture(touches[-1])
                corrections.append(moved * (touching(hand, angles, finger) - angles))
        self._touches, self._nearness, self._corrections = map(np.array, (touches, nearness, corrections))


def _slopes(weights: np.ndarray) -> np.ndarray:
    """The regression (22, n) of the angles on n weighted sums of them."""
    shared = _spread() @ weights.T
    return shared @ np.linalg.inv(weights @ shared + SENSOR_ERROR**2 * np.eye(len(weights)))


@cache
def _spread() -> np.ndarray:
    """The posture model's second moment (22, 22) about the open hand, widened so that each digit may close alone."""
    mixture = posture_model().full_mixture
    apart, closings = mixture.means - OPPOSED, CLOSING * (FIST - OPPOSED) * [of_digit(digit) for digit in DIGITS]
    moment = np.tensordot(mixture.weights, mixture.covariances, 1) + (apart.T * mixture.weights) @ apart
    return moment + closings.T @ closings
