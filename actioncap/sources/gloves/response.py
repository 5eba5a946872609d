"""How one glove's sensors answer to one hand: the way from raw readings to the radians that they measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from actioncap.recording.readings import Glove
from actioncap.sources.gloves.sensors import QUANTITIES


class Response(NamedTuple):
    """angle = gain * (raw - offset) - cross_talk . (a, b, |a - b|)

    where a and b are the flexions of the knuckles that an abduction sensor sits between.
    """

    offset: float
    gain: float  # radians for each count; zero for a sensor that is dead
    cross_talk: tuple[float, ...] = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class GloveFit:
    """What is left out is as usual for the glove's model."""

    responses: Mapping[str, Response] = field(default_factory=dict)  # by sensor
    touches: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # readings, by the finger on the thumb

    def of(self, glove: Glove) -> dict[str, Response]:
        """For the glove's sensors that tell something about the hand."""
        usual = usual_responses(glove)
        found = {name: self.responses.get(name, response) for name, response in usual.items()}
        return {name: response for name, response in found.items() if response.gain}


def usual_responses(glove: Glove) -> dict[str, Response]:
    found = {}
    for name, low, high in zip(glove.sensors, glove.low, glove.high, strict=True):
        if (quantity := QUANTITIES.get(name)) and low != high:
            gain = (quantity.high - quantity.low) / (high - low)
            found[name] = Response(low - quantity.low / gain, gain)
    return found


def disturbances(knuckles: np.ndarray) -> np.ndarray:
    """What cross-talk multiplies (..., 3), from the flexions (..., 2) of two neighbouring knuckles."""
    return np.concatenate([knuckles, abs(knuckles[..., :1] - knuckles[..., 1:])], axis=-1)
