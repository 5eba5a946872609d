"""Who takes part in a study: a sample, boundary manikins or the user's own table."""

from os import PathLike

from actioncap.ergonomics.manikins import boundary
from actioncap.ergonomics.population import SHOE, Population, sample
from actioncap.ergonomics.roster import read_people
from actioncap.errors import InputError

USUAL_POPULATION, USUAL_WOMEN = 200, 0.5


def enrol(
    *,
    population: int | None = None,
    people: str | PathLike[str] | None = None,
    manikins: float | None = None,
    women: float | None = None,
    stature: tuple[float, float] | None = None,
    weight: tuple[float, float] | None = None,
    shoes: float | None = None,
    seed: int = 0,
) -> Population:
    """From the arguments of `run_study`. One that would have no effect is refused."""
    if len(ways := _given(population=population, people=people, manikins=manikins)) > 1:
        raise InputError(f"{' and '.join(ways)} each say who takes part; give one of them")
    shoe = SHOE if shoes is None else shoes
    if people is not None:
        if idle := _given(women=women, stature=stature, weight=weight):
            raise InputError(f"a table of people is taken as it is; leave out {' and '.join(idle)}")
        return read_people(people, shoe=shoe)
    women = USUAL_WOMEN if women is None else women
    if manikins is not None:
        return boundary(manikins, women=women, stature=stature, weight=weight, shoe=shoe)
    count = USUAL_POPULATION if population is None else population
    return sample(count, seed=seed, women=women, stature=stature, weight=weight, shoe=shoe)


def _given(**arguments: object) -> list[str]:
    return [name for name, value in arguments.items() if value is not None]
