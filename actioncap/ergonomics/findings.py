"""All that a study found, for its report and tables."""

from dataclasses import dataclass

from actioncap.ergonomics.population import Population
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.trial import Design, Outcome


@dataclass(frozen=True, eq=False)
class Findings:
    title: str  # the action file's name
    designs: list[Design]
    population: Population
    outcomes: dict[str, list[Outcome]]  # by the design's name, in the order of the people
    settings: Settings
    seed: int
