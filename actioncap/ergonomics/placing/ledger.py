"""Tries people at positions, each at most once, and remembers how they did."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from actioncap.ergonomics.placing.goal import Goal
from actioncap.ergonomics.placing.lattice import Move
from actioncap.ergonomics.placing.mover import Mover
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.shares import Share
from actioncap.ergonomics.trial import Design, Outcome

Run = Callable[[Sequence[Design], Sequence[Person]], Iterable[Outcome]]
# Batches have these sizes whatever the number of workers, so that this never changes what is tried.
SMALLEST_BATCH, LARGEST_BATCH = 2, 64
# Replay keeps the grips that it has searched for only a few scenes at a time.
PLACES_AT_ONCE = 6


@dataclass(eq=False)
class Place:
    design: Design
    inside: str | None  # what the object would be sunk in there
    shortfalls: dict[Person, float] = field(default_factory=dict)  # of all who were tried
    unsolved: int = 0  # how many of their solves failed

    @property
    def failed(self) -> int:
        return sum(shortfall > 0 for shortfall in self.shortfalls.values())

    def share(self, people: Sequence[Person]) -> Share | None:
        """None unless all of them were tried."""
        if not all(person in self.shortfalls for person in people):
            return None
        return Share(sum(self.shortfalls[person] == 0 for person in people), len(people))


class Ledger:
    def __init__(self, mover: Mover, goal: Goal, run: Run) -> None:
        self.mover, self.goal, self.places, self._run = mover, goal, dict[Move, Place](), run

    def __getitem__(self, move: Move) -> Place:
        if move not in self.places:
            design = self.mover.moved(move)
            self.places[move] = Place(design, self.mover.inside(design))
        return self.places[move]

    def measure(self, moves: Sequence[Move], people: Sequence[Person]) -> None:
        """Try all of them at each position."""
        by_id, waiting = {person.id: person for person in people}, dict[tuple[Person, ...], dict[str, Place]]()
        for place in map(self.__getitem__, moves):
            if untried := tuple(person for person in people if person not in place.shortfalls):
                waiting.setdefault(untried, {})[place.design.name] = place
        for untried, places in waiting.items():
            designs = [place.design for place in places.values()]
            for first in range(0, len(designs), PLACES_AT_ONCE):
                for outcome in self._run(designs[first : first + PLACES_AT_ONCE], untried):
                    places[outcome.scene].shortfalls[by_id[outcome.person]] = self.goal.shortfall(outcome)
                    places[outcome.scene].unsolved += outcome.error is not None

    def holds(self, move: Move, people: Sequence[Person], may_fail: int) -> bool:
        """Try them in order, until more than `may_fail` of all who were ever tried there have failed."""
        place = self[move]
        waiting, size = [person for person in people if person not in place.shortfalls], SMALLEST_BATCH
        while waiting and not place.inside and place.failed <= may_fail:
            size = max(size, may_fail + 1 - place.failed)
            self.measure([move], waiting[:size])
            waiting, size = waiting[size:], min(2 * size, LARGEST_BATCH)
        return not place.inside and place.failed <= may_fail

    def hardest_first(self, people: Sequence[Person]) -> list[Person]:
        """Those who failed where most others did not; then the shortest and the tallest."""
        blame = dict.fromkeys(people, 0.0)
        for place in self.places.values():
            failed = {person for person, shortfall in place.shortfalls.items() if shortfall > 0}
            for person in failed & blame.keys():
                blame[person] = max(blame[person], 1 - len(failed) / len(place.shortfalls))
        statures = [person.measurements["stature"] for person in people]
        extremity = np.abs(np.argsort(np.argsort(statures, kind="stable")) - len(people) / 2)
        ranks = {person: (-blame[person], -extreme) for person, extreme in zip(people, extremity, strict=True)}
        return sorted(people, key=ranks.__getitem__)
