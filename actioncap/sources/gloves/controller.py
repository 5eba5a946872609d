"""A hand that holds a VR controller. Its buttons are switches, not measurements, so they blend whole hands' curls."""

import numpy as np

from actioncap.recording.readings import Glove
from actioncap.sources.gloves.response import GloveFit

# The curls of an open hand, of a pinch, and of a fist that is closed on a handle.
OPEN, PINCH, FIST = np.array(
    [[0.0, 0.1, 0.12, 0.12, 0.12], [0.5, 0.54, 0.29, 0.24, 0.19], [0.89, 0.79, 0.84, 0.86, 0.83]]
)
_PINCHING = PINCH - np.append(FIST[:2], OPEN[2:])


def controller_curls(buttons: np.ndarray) -> np.ndarray:
    """From buttons (5,) of 0 to 1. The thumb and the index finger together, with the others open, make a pinch."""
    buttons = np.clip(buttons, 0.0, 1.0)
    thumb, index, *others = buttons.tolist()
    return OPEN + buttons * (FIST - OPEN) + thumb * index * (1 - sum(others) / 3) * _PINCHING


def controller_fit(controller: Glove) -> GloveFit:
    """Whatever the mapper and the hand, the fingertips meet in a pinch."""
    return GloveFit(touches={"index": dict(zip(controller.sensors, PINCH.tolist(), strict=True))})
