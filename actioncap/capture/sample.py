"""What the segmenter remembers of a frame."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from actioncap.capture.contact import Proximity
from actioncap.recording.frames import HandState
from actioncap.recording.readings import Bends

# Tracker noise is averaged over this many seconds.
SMOOTHING = 0.1


class Sample(NamedTuple):
    time: float
    state: HandState
    centres: np.ndarray  # (n, 3) of the sensors
    aperture: float  # from the thumb's tip to those of the first two fingers
    near: Mapping[str, Proximity]
    poses: Mapping[str, np.ndarray]  # of the objects that are near or held
    bends: Bends | None = None
    curls: np.ndarray | None = None  # (5,) what a five-sensor glove asked for, before the fingers were stopped


def smoothed(samples: Sequence[Sample], values: np.ndarray) -> np.ndarray:
    """A moving average of values (n, ...), one for each sample."""
    step = (samples[-1].time - samples[0].time) / max(len(samples) - 1, 1)
    return uniform_filter1d(values, 1 + 2 * int(SMOOTHING / 2 / step) if step else 1, axis=0, mode="nearest")
