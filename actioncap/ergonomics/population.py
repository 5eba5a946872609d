"""The people of a study."""

from dataclasses import dataclass

import numpy as np

from actioncap.body.anthropometry import Sex, survey
from actioncap.body.character import Character


@dataclass(frozen=True, eq=False)
class Person:
    id: str
    sex: Sex
    measurements: dict[str, float]  # all of ANSUR II's, barefoot; metres, and kilograms for `weight`
    shoe: float = 0.0  # metres of sole and heel

    def character(self) -> Character:
        """A new one each time, so that a skeleton and a skin are kept only while they play."""
        return Character(self.id, self.sex, self.measurements)


@dataclass(frozen=True, eq=False)
class Population:
    people: list[Person]
    description: str  # a sentence or two for the report: who they are and how they were chosen
    is_sample: bool  # whether they stand for a larger population, so that a share of them has a confidence interval


def sample(count: int, *, seed: int = 0, women: float = 0.5) -> Population:
    """A larger sample of the same seed starts with the smaller one."""
    people = []
    for number in range(count):
        random = np.random.default_rng([seed, number])
        sex: Sex = "female" if random.random() < women else "male"
        values = random.multivariate_normal(survey(sex).mean, survey(sex).covariance, method="cholesky")
        people.append(Person(str(number + 1), sex, dict(zip(survey(sex).names, values.tolist(), strict=True))))
    return Population(people, f"{count:,} people drawn from ANSUR II, which measured US soldiers.", True)
