"""Body measurements, as one Gaussian per sex over the 93 of ANSUR II. Lengths are in metres, `weight` in kilograms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import NormalDist
from typing import Literal

import numpy as np

from actioncap.arrayfile import load_arrays
from actioncap.resources import DATA

Sex = Literal["female", "male"]
SEXES: tuple[Sex, ...] = ("female", "male")
# A measurement outside these multiples of the survey's mean is taken for a slip of the unit.
PLAUSIBLE_RANGE = (0.35, 3.0)
_RISING_HEIGHTS = (
    "lateralmalleolusheight",
    "lateralfemoralepicondyleheight",
    "trochanterionheight",
    "acromialheight",
    "cervicaleheight",
    "stature",
)


@dataclass(frozen=True, eq=False)
class Survey:
    names: list[str]
    mean: np.ndarray
    covariance: np.ndarray

    def percentile(self, name: str, percent: float) -> float:
        i = self.names.index(name)
        return NormalDist(self.mean[i], self.covariance[i, i] ** 0.5).inv_cdf(percent / 100)

    def complete(self, known: Mapping[str, float]) -> dict[str, float]:
        """All measurements: the known ones, and for the rest what is expected of people who share those."""
        given = [self.names.index(name) for name in known]
        surprise = np.array(list(known.values())) - self.mean[given]
        expected = self.mean + self.covariance[:, given] @ np.linalg.solve(self.covariance[given][:, given], surprise)
        return dict(zip(self.names, expected.tolist(), strict=True)) | dict(known)


@cache
def survey(sex: Sex) -> Survey:
    arrays = load_arrays(DATA / "anthropometry.npz", "anthropometry")
    return Survey(arrays["names"].tolist(), arrays[f"{sex}_mean"], arrays[f"{sex}_covariance"])


def inconsistency(sex: Sex, measurements: Mapping[str, float]) -> str | None:
    """Why no skeleton can be built from a full set of measurements; None if one can."""
    for lower, higher in pairwise(_RISING_HEIGHTS):
        if measurements[lower] >= measurements[higher]:
            return f"{lower} comes out above {higher}"
    for name in ("acromionradialelength", "radialestylionlength", "handlength", "handbreadth", "hipbreadth"):
        if measurements[name] < PLAUSIBLE_RANGE[0] * survey(sex).percentile(name, 50):
            return f"{name} comes out at {measurements[name]:.3f} m"
    return None
