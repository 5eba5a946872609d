"""What devices report, before it is calibrated or put together. Metres and seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from actioncap.body.hand import DIGITS, Side

CURLS = tuple(f"{digit}_curl" for digit in DIGITS)


class Glove(NamedTuple):
    """A kind of glove, or a controller that stands in for one. docs/devices.md lists the names of sensors."""

    model: str  # such as cyberglove-22; a calibration holds for one model
    sensors: tuple[str, ...]
    # What each sensor usually reads at the two ends of its travel: straight and bent, or together and apart.
    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def is_controller(self) -> bool:
        """Its five curls come from buttons, not from the fingers."""
        return self.model == "controller" and len(self.sensors) == 5

    @property
    def curl_sensors(self) -> list[int]:
        """The places of its five curls, from the thumb. None unless it has them all."""
        return [self.sensors.index(name) for name in CURLS] if set(CURLS) <= set(self.sensors) else []


class Bends(NamedTuple):
    glove: Glove
    values: np.ndarray  # one for each sensor, as the device sent it


@dataclass(frozen=True, eq=False)
class Reading:
    """All that a device sees at one instant. Whatever is left out is not tracked.

    Places are in the device's own room: right-handed, with Z up if its protocol says where up is.
    """

    time: float | None = None  # on the device's clock, if it has one
    bodies: Mapping[str, np.ndarray] = field(default_factory=dict)  # poses (4, 4), by the device's names for them
    keypoints: Mapping[Side, np.ndarray] = field(default_factory=dict)  # (21, 3) in MediaPipe's order, NaN if unseen
    gloves: Mapping[Side, Bends] = field(default_factory=dict)


class Received(NamedTuple):
    device: str  # its id in the set-up
    time: float  # on the clock that all devices share; it rises with each of a device's readings
    reading: Reading


class Mark(NamedTuple):
    """A moment that the user marked, or a stretch in which a device sent nothing."""

    kind: Literal["mark", "gap"]
    start: float
    duration: float
    text: str  # the user's, or the device's id
