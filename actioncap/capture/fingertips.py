"""The spheres with which hands push a loose object. Metres and seconds."""

from collections.abc import Mapping

import numpy as np

from actioncap.body.hand import Side
from actioncap.capture.contact import Proximity

# Sensors within this gap are handed to the dynamics.
ABOUT_TO_TOUCH = 0.012
# A sphere whose sensor turns up inside the object starts at the surface and catches up at this speed, not with a kick.
CATCHING_UP = 0.1


class Fingertips:
    def __init__(self) -> None:
        self._lags: dict[tuple[str, int], tuple[np.ndarray, float]] = {}  # which way each lags, and how far

    def spheres(self, hands: Mapping[Side, Proximity], seconds: float) -> dict[tuple[str, int], np.ndarray]:
        """Each one's x, y, z and radius, by its hand and sensor."""
        spheres, before, self._lags = {}, self._lags, {}
        for side, felt in hands.items():
            for sensor in np.flatnonzero(felt.gaps < ABOUT_TO_TOUCH).tolist():
                key = str(side), sensor
                outwards, lag = before.get(key) or (felt.normals[sensor], -felt.gaps[sensor])
                self._lags[key] = outwards, (lag := max(lag - CATCHING_UP * seconds, 0.0))
                spheres[key] = np.append(felt.centres[sensor] + lag * outwards, felt.radii[sensor])
        return spheres
