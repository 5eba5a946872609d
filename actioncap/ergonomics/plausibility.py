"""Whether measurements can be those of one adult. The bounds are far outside anyone whom ANSUR II measured."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np

from actioncap.body.anthropometry import SEXES, Sex, inconsistency, survey

STATURES, WEIGHTS, BODY_MASS_INDICES = (1.1, 2.4), (20.0, 300.0), (11.0, 80.0)
# Any other measurement may be this many coefficients of variation from its mean, and at least this much, as logarithms.
WIDEST_DEVIATIONS, NARROWEST_RANGE = 8, 0.5
# Standard deviations from what a person's other measurements predict. The survey's own people reach 7.9.
MOST_SURPRISING = 10


@cache
def possible_range(name: str) -> tuple[float, float]:
    """For either sex; metres, or kilograms for `weight`."""
    if name in ("stature", "weight"):
        return STATURES if name == "stature" else WEIGHTS
    ends = []
    for people in map(survey, SEXES):
        i = people.names.index(name)
        factor = math.exp(max(WIDEST_DEVIATIONS * people.covariance[i, i] ** 0.5 / people.mean[i], NARROWEST_RANGE))
        ends += [float(people.mean[i] / factor), float(people.mean[i] * factor)]
    return min(ends), max(ends)


def is_possible(name: str, value: float) -> bool:
    low, high = possible_range(name)
    return low <= value <= high


def impossibility(sex: Sex, known: Mapping[str, float]) -> str | None:
    """Why no body has these measurements, which may be some or all of the survey's; None if one could."""
    for name, value in known.items():
        if not is_possible(name, value):
            return f"{name} comes out at {amount(name, value)}"
    if "weight" in known and "stature" in known:
        index = known["weight"] / known["stature"] ** 2
        if not BODY_MASS_INDICES[0] <= index <= BODY_MASS_INDICES[1]:
            return f"weight and stature give a body mass index of {index:.0f}"
    names = tuple(known)
    mean, precision = _marginal(sex, names)
    pulls = precision @ (np.array(list(known.values())) - mean)
    # Weight has a long tail, and the body mass index has judged it.
    surprises = np.abs(pulls) / np.sqrt(precision.diagonal()) * [name != "weight" for name in names]
    if surprises[worst := int(surprises.argmax())] > MOST_SURPRISING:
        name, value = names[worst], known[names[worst]]
        expected = value - pulls[worst] / precision[worst, worst]
        return f"{name} is {amount(name, value)}, where the others suggest {amount(name, expected)}"
    return inconsistency(sex, known) if len(known) == len(survey(sex).names) else None


def likelier_sex(known: Mapping[str, float]) -> Sex:
    """The sex among which these measurements are more common."""

    def log_density(sex: Sex) -> float:
        mean, precision = _marginal(sex, tuple(known))
        offset = np.array(list(known.values())) - mean
        return float(np.linalg.slogdet(precision).logabsdet - offset @ precision @ offset)

    return max(SEXES, key=log_density)


def amount(name: str, value: float) -> str:
    """A measurement as text, with its unit."""
    return f"{value:.0f} kg" if name == "weight" else f"{1000 * value:.0f} mm"


@lru_cache(maxsize=64)
def _marginal(sex: Sex, names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the inverse covariance of these measurements alone."""
    people = survey(sex)
    chosen = [people.names.index(name) for name in names]
    return people.mean[chosen], np.linalg.inv(people.covariance[np.ix_(chosen, chosen)])
