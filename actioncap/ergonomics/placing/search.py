"""Finds the smallest move, with few trials.

A small panel maps the bounds coarsely. A jury of the hardest people then narrows in on the nearest position that they
allow, and only that is tried on everyone. Whoever fails there is likelier to sit on the next jury.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from actioncap.ergonomics.placing.lattice import STAY, Lattice, Move, length, nearest_first
from actioncap.ergonomics.placing.ledger import Ledger
from actioncap.ergonomics.population import Person, Population
from actioncap.ergonomics.shares import Share

PANEL = 10
# A jury has twice as many people as may fail, and so many more.
JURY = 14
# The most positions that are tried on everyone for one demand, and the most checks on fresh people.
MOST_HEARINGS, MOST_CHECKS = 12, 4
# When no position will do, so many of the most promising compete for the best.
FINALISTS = 3

# People of the same population whom the search has not met, for each round from 1.
Fresh = Callable[[int], Population]


@dataclass(frozen=True)
class Check:
    move: Move
    share: Share
    people: Population


@dataclass(frozen=True, eq=False)
class Answer:
    found: bool
    move: Move | None  # the smallest that will do, else the best; None if the object fits nowhere
    share: Share | None  # there, of the search's people
    before: Share  # of the same, with the object where it was
    checks: list[Check]  # on fresh people, in order


class Search:
    def __init__(self, ledger: Ledger, lattice: Lattice, population: Population, fresh: Fresh | None) -> None:
        self.ledger, self.lattice, self.population, self._fresh = ledger, lattice, population, fresh
        self._people = list(population.people)  # and those of each check that fails
        self._may_fail = 0
        by_size = sorted(self._people, key=lambda person: person.measurements["stature"])
        # The middle person of each equal slice, so that the panel's share estimates everyone's.
        self.panel = list(dict.fromkeys(by_size[int((i + 0.5) * len(by_size) / PANEL)] for i in range(PANEL)))

    def answer(self) -> Answer:
        ledger, first, checks = self.ledger, self.population.people, list[Check]()
        ledger.measure([STAY], first)
        self._map([self.lattice.least, *self.lattice.coarse])
        for move in islice(self._proposals(), MOST_CHECKS):
            if self._fresh is None:
                return self._answer(True, move, checks)
            fresh = self._fresh(len(checks) + 1)
            ledger.measure([move], fresh.people)
            checks.append(Check(move, share := self._share(move, fresh.people), fresh))
            if share.total - share.done <= ledger.goal.may_fail(share.total):
                return self._answer(True, move, checks)
            self._people += fresh.people
        return self._answer(False, self._best(), checks)

    def estimate(self, move: Move) -> Share | None:
        """The share there, of everyone or else of the panel. The hardest people alone give none."""
        return self.ledger[move].share(self.population.people) or self.ledger[move].share(self.panel)

    def is_ruled_out(self, move: Move) -> bool:
        """By what was last asked of a position."""
        return self.ledger[move].failed > self._may_fail

    def _answer(self, found: bool, move: Move | None, checks: list[Check]) -> Answer:
        first = self.population.people
        return Answer(found, move, move and self._share(move, first), self._share(STAY, first), checks)

    def _proposals(self) -> Iterator[Move]:
        """Positions that will do for all the people so far. For a sample, those with a margin come first."""
        goal, proposed = self.ledger.goal, set[Move]()
        for confidently in [True, False] if self._fresh else [False]:
            for hearings in count():
                self._may_fail = may_fail = goal.may_fail(len(self._people), confidently=confidently)
                people = self.ledger.hardest_first(self._people)
                move = self._nearest(people[: 2 * may_fail + JURY], may_fail, proposed)
                if move is None or hearings == MOST_HEARINGS:
                    break
                if self.ledger.holds(move, people, may_fail):
                    proposed.add(move)
                    yield move

    def _nearest(self, jury: list[Person], may_fail: int, but: set[Move]) -> Move | None:
        def allowed(moves: list[Move]) -> Move | None:
            return next((it for it in moves if it not in but and self.ledger.holds(it, jury, may_fail)), None)

        best = allowed(self._known())
        for stride in self.lattice.strides if best is None else ():  # what will do may lie between the coarse places
            for promising in self._ranked()[:1]:
                self._map(around := self.lattice.around(promising, stride))
                best = allowed(around)
            if best:
                break
        if best is None:
            return None
        # The last look is wider, since the edge of what will do may run slantwise through the lattice.
        for stride, rings in [*((stride, 1) for stride in self.lattice.strides), (1, 2)]:
            while nearer := allowed(
                [it for it in self.lattice.around(best, stride, rings) if length(it) < length(best)]
            ):
                best = nearer
        return best

    def _best(self) -> Move | None:
        """Of the most promising, the one where the fewest fail."""
        first = self.population.people
        for move in self._ranked()[:FINALISTS]:
            shares = [share for it in self._known() if (share := self.ledger[it].share(first))]
            fewest = min((share.total - share.done for share in shares), default=len(first) + 1)
            self.ledger.holds(move, self.ledger.hardest_first(first), fewest)
        heard = [move for move in self._known() if self.ledger[move].share(first)]
        return max(heard, key=lambda move: self._share(move, first).done, default=None)

    def _map(self, moves: list[Move]) -> None:
        self.ledger.measure([move for move in moves if not self.ledger[move].inside], self.panel)

    def _known(self) -> list[Move]:
        """The positions so far that count, the nearest first."""
        free = [move for move, place in self.ledger.places.items() if not place.inside]
        return nearest_first([move for move in free if move != STAY or self.lattice.least == STAY])

    def _ranked(self) -> list[Move]:
        """Those that the panel has tried, by how many fail, and then by how badly."""

        def failure(move: Move) -> tuple[int, float]:
            shortfalls = np.array([self.ledger[move].shortfalls[person] for person in self.panel])
            return int(np.count_nonzero(shortfalls)), float(shortfalls.sum())

        return sorted((move for move in self._known() if self.ledger[move].share(self.panel)), key=failure)

    def _share(self, move: Move, people: list[Person]) -> Share:
        share = self.ledger[move].share(people)
        assert share
        return share
