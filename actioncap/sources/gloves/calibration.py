"""What is known of one person: the size of their hands, how gloves read on them, and where they sit."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS, Hand, Side
from actioncap.models.prototypes import FLAT, PROTOTYPES
from actioncap.recording.readings import Bends


@dataclass(frozen=True, eq=False)
class Calibration:
    hands: Mapping[Side, Hand] = field(default_factory=dict)
    room: np.ndarray | None = None  # (4, 4) its origin in the scene

    def posture(self, side: Side, bends: Bends) -> np.ndarray:
        """The hand's angles (22,)."""
        glove, angles = bends.glove, FLAT.copy()
        travel = dict(zip(glove.sensors, (bends.values - glove.low) / np.subtract(glove.high, glove.low), strict=True))
        for digit in DIGITS:
            own = [share for name, share in travel.items() if name.startswith(digit) and "abduction" not in name]
            moved = [name.startswith(digit) for name in ANGLE_NAMES]
            angles += np.mean(own or [0]) * (PROTOTYPES["CYLINDRICAL"].narrow - FLAT) * moved
        return angles
