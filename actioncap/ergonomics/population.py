"""The people of a study, and seeded samples of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from actioncap.body.anthropometry import SEXES, Sex
from actioncap.body.character import Character, check_shoe
from actioncap.ergonomics.distribution import Distribution, Means, distribution
from actioncap.ergonomics.plausibility import impossibility
from actioncap.errors import InputError

# Metres: the customary allowance for a work shoe.
SHOE = 0.025
MAX_PEOPLE = 100_000
# Someone is drawn again if a measurement is further out than this many standard deviations: about 1 in 2,000.
FURTHEST_DRAW = 4.5
SURVEY = "ANSUR II, which measured US soldiers, who are younger and fitter than civilians"


@dataclass(frozen=True, eq=False)
class Person:
    id: str
    sex: Sex
    measurements: dict[str, float]  # all of ANSUR II's, barefoot; metres, and kilograms for `weight`
    shoe: float = 0.0  # metres of sole and heel

    def character(self) -> Character:
        """A new one each time, so that a skeleton and a skin are kept only while they play."""
        return Character(self.id, self.sex, self.measurements, shoe=self.shoe)


@dataclass(frozen=True, eq=False)
class Population:
    people: list[Person]
    description: str  # a sentence or two for the report: who they are and how they were chosen
    is_sample: bool  # whether they stand for a larger population, so that a share of them has a confidence interval


def sample(
    count: int,
    *,
    seed: int = 0,
    women: float = 0.5,
    stature: Means | None = None,
    weight: Means | None = None,
    shoe: float = SHOE,
) -> Population:
    """People who vary as ANSUR II's do. A larger sample of the same seed starts with the smaller one.

    The share of `women` is met to the nearest person. `stature` and `weight` move the women's and the men's means to
    those of another population, in metres and kilograms, and the other measurements follow.
    """
    if not 0 < count <= MAX_PEOPLE:
        raise InputError(f"a population has 1 to {MAX_PEOPLE:,} people, not {count:,}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    check_share_of_women(women)
    check_shoe(shoe)
    distributions = {sex: distribution(sex, stature, weight) for sex in SEXES}
    people, women_so_far = [], 0
    for number in range(1, count + 1):
        sex: Sex = "female" if math.floor(number * women + 0.5) > women_so_far else "male"
        women_so_far += sex == "female"
        measurements = _draw(sex, distributions[sex], np.random.default_rng([seed, number]))
        people.append(Person(str(number), sex, measurements, rounded_length(shoe)))
    drawn = f"{headcount(people)} drawn with seed {seed} from {SURVEY}."
    return Population(people, " ".join([drawn, *shifts(stature, weight), footwear(people)]), is_sample=True)


def _draw(sex: Sex, among: Distribution, random: np.random.Generator) -> dict[str, float]:
    while True:
        offsets = among.factor @ random.standard_normal(len(among.names))
        measurements = rounded(among.at(offsets))
        if (offsets**2 <= FURTHEST_DRAW**2 * among.covariance.diagonal()).all() and not impossibility(
            sex, measurements
        ):
            return measurements


def check_share_of_women(women: float) -> None:
    if not 0 <= women <= 1:
        raise InputError(f"the share of women must lie between 0 and 1, not {women:g}")


def rounded(measurements: Mapping[str, float]) -> dict[str, float]:
    """To 0.1 mm and 0.01 kg, so that a table holds a person without loss."""
    return {name: round(it, 2) if name == "weight" else rounded_length(it) for name, it in measurements.items()}


def rounded_length(metres: float) -> float:
    return round(float(metres), 4)


def headcount(people: list[Person]) -> str:
    """Such as "3 women and 1 man"."""
    women = sum(person.sex == "female" for person in people)
    counts = ((women, "woman", "women"), (len(people) - women, "man", "men"))
    return " and ".join(f"{count:,} {one if count == 1 else many}" for count, one, many in counts if count)


def shifts(stature: Means | None, weight: Means | None) -> list[str]:
    """A sentence for each mean that is not the survey's."""
    return [
        f"Mean {name} is shifted to {scale * means[0]:g} {unit} for women and {scale * means[1]:g} {unit} for men."
        for name, means, scale, unit in (("stature", stature, 1000, "mm"), ("weight", weight, 1, "kg"))
        if means
    ]


def footwear(people: list[Person]) -> str:
    """A sentence on their shoes."""
    low, high = (1000 * end(person.shoe for person in people) for end in (min, max))
    if not high:
        return "All are barefoot."
    return f"Shoes add {low:g} mm." if low == high else f"Shoes add {low:g} to {high:g} mm."
