"""How measurements vary among the people of one sex: a log-normal with the survey's means and covariances.

Weights and girths have a long upper tail and a short lower one. A Gaussian of the same moments gives one person in a
thousand a body mass index under 15, which nobody in the survey has.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actioncap.body.anthropometry import SEXES, Sex, survey
from actioncap.errors import InputError

Means = tuple[float, float]  # the women's, then the men's
# What the mean of a population of adults can be, and the body mass index that the two give.
MEAN_STATURES, MEAN_WEIGHTS, MEAN_BODY_MASS_INDICES = (1.4, 2.0), (40.0, 130.0), (16.0, 42.0)


@dataclass(frozen=True, eq=False)
class Distribution:
    """A Gaussian over the logarithms of all measurements."""

    names: list[str]
    centre: np.ndarray
    covariance: np.ndarray

    @cached_property
    def factor(self) -> np.ndarray:
        """Takes independent standard normal numbers to offsets from the centre."""
        return np.linalg.cholesky(self.covariance)

    def following(self, names: Sequence[str], offsets: np.ndarray) -> np.ndarray:
        """The offsets of all logarithms that are expected where the named ones have these."""
        given = [self.names.index(name) for name in names]
        return self.covariance[:, given] @ np.linalg.solve(self.covariance[np.ix_(given, given)], offsets)

    def at(self, offsets: np.ndarray) -> dict[str, float]:
        """The measurements whose logarithms are this far from the centre."""
        return dict(zip(self.names, np.exp(self.centre + offsets).tolist(), strict=True))


def distribution(sex: Sex, stature: Means | None = None, weight: Means | None = None) -> Distribution:
    """ANSUR II's, moved to other means in metres and kilograms. Weight follows stature, but stature not weight."""
    _check_means("stature", stature, MEAN_STATURES, "m")
    _check_means("weight", weight, MEAN_WEIGHTS, "kg")
    people, own = survey(sex), SEXES.index(sex)
    covariance = np.log1p(people.covariance / np.outer(people.mean, people.mean))
    surveyed = Distribution(people.names, np.log(people.mean) - covariance.diagonal() / 2, covariance)
    usual = dict(zip(people.names, people.mean, strict=True))
    means = {"stature": stature[own] if stature else usual["stature"]} | ({"weight": weight[own]} if weight else {})
    index = means.get("weight", 0) / means["stature"] ** 2
    if weight and not MEAN_BODY_MASS_INDICES[0] <= index <= MEAN_BODY_MASS_INDICES[1]:
        raise InputError(f"the {sex} mean stature and weight give a body mass index of {index:.0f}; are they m and kg?")
    shift = surveyed.following(list(means), np.log([mean / usual[name] for name, mean in means.items()]))
    return Distribution(people.names, surveyed.centre + shift, covariance)


def _check_means(name: str, means: Means | None, bounds: tuple[float, float], unit: str) -> None:
    if means is None:
        return
    if np.shape(means) != (2,):
        raise InputError(f"the mean {name} takes two numbers: the women's, then the men's")
    for mean in means:
        if not bounds[0] <= mean <= bounds[1]:
            raise InputError(f"a mean {name} must lie between {bounds[0]:g} and {bounds[1]:g} {unit}, not {mean:g}")
