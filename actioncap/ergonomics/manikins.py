"""Boundary manikins: a few bodies on the edge of a population, in size, build and proportions at once."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from actioncap.body.anthropometry import SEXES, Sex
from actioncap.body.character import check_shoe
from actioncap.ergonomics.distribution import Distribution, Means, distribution
from actioncap.ergonomics.plausibility import impossibility
from actioncap.ergonomics.population import (
    SHOE,
    SURVEY,
    Person,
    Population,
    check_share_of_women,
    footwear,
    headcount,
    rounded,
    rounded_length,
    shifts,
)
from actioncap.errors import InputError

# What decides reach, sight and clearance.
KEY_MEASUREMENTS = (
    "stature",
    "sittingheight",
    "eyeheightsitting",
    "thumbtipreach",
    "span",
    "trochanterionheight",
    "kneeheightsitting",
    "buttockkneelength",
    "weight",
    "bideltoidbreadth",
    "hipbreadthsitting",
    "abdominalextensiondepthsitting",
)
# The first principal components in order: a measurement that grows along each, and the words for its two ends.
COMPONENTS = (
    ("stature", "small", "large"),
    ("weight", "slim", "stout"),
    ("sittingheight", "long-limbs", "long-trunk"),
)
PERCENTS = (50, 99.9)


def boundary(
    percent: float = 95,
    *,
    women: float = 0.5,
    stature: Means | None = None,
    weight: Means | None = None,
    shoe: float = SHOE,
) -> Population:
    """For each sex its average, and 14 bodies on the ellipsoid that holds `percent` of it in three components.

    Six lie at the ends of the axes and eight between them. `women` of 0 or 1 leaves a sex out; the other arguments are
    those of `sample`.
    """
    if not PERCENTS[0] <= percent <= PERCENTS[1]:
        raise InputError(f"a boundary holds {PERCENTS[0]} to {PERCENTS[1]} percent of people, not {percent:g}")
    check_share_of_women(women)
    check_shoe(shoe)
    radius = float(chdtri(len(COMPONENTS), 1 - percent / 100)) ** 0.5
    people = [
        person
        for sex, share in zip(SEXES, (women, 1 - women), strict=True)
        if share
        for person in _manikins(sex, distribution(sex, stature, weight), radius, rounded_length(shoe))
    ]
    chosen = (
        f"Boundary manikins, {headcount(people)}: the average, and bodies on the edge of {percent:g}% of their sex in "
        f"size, build and proportions. They come from {SURVEY}. A share of manikins is not a share of people."
    )
    return Population(people, " ".join([chosen, *shifts(stature, weight), footwear(people)]), is_sample=False)


def principal_axes(among: Distribution) -> np.ndarray:
    """The offsets (components, key measurements) of the logarithms at one standard deviation along each component."""
    keys = [among.names.index(name) for name in KEY_MEASUREMENTS]
    covariance = among.covariance[np.ix_(keys, keys)]
    deviations = np.sqrt(covariance.diagonal())
    variances, directions = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    axes = (directions * np.sqrt(variances)).T[::-1][: len(COMPONENTS)] * deviations
    growing = [axis[KEY_MEASUREMENTS.index(name)] for axis, (name, _, _) in zip(axes, COMPONENTS, strict=True)]
    return axes * np.sign(growing)[:, None]


def _manikins(sex: Sex, among: Distribution, radius: float, shoe: float) -> Iterator[Person]:
    axes, places = principal_axes(among), itertools.product((-1, 0, 1), repeat=len(COMPONENTS))
    for signs in sorted((signs for signs in places if np.count_nonzero(signs) != 2), key=np.count_nonzero):
        words = [high if sign > 0 else low for sign, (_, low, high) in zip(signs, COMPONENTS, strict=True) if sign]
        offsets = radius * np.array(signs) / max(len(words), 1) ** 0.5 @ axes
        name = "-".join([sex, *(words or ["average"])])
        measurements = rounded(among.at(among.following(KEY_MEASUREMENTS, offsets)))
        if why := impossibility(sex, measurements):
            raise InputError(f"the manikin {name} is no possible body: {why}; choose a smaller percent or other means")
        yield Person(name, sex, measurements, shoe)
