"""A study's answer as plain data: who can do the task in each scene, what stops the rest, and what a change does."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from actioncap.body.anthropometry import SEXES, Sex
from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.population import Person, Population
from actioncap.ergonomics.shares import Share, headcount, paired_interval, percent
from actioncap.ergonomics.trial import Outcome
from actioncap.replay.attempt import ActionResult

# Each sex is split by stature into the first of these for which it has enough people.
SIZES = {
    150: ("Shortest fifth", "Second fifth", "Middle fifth", "Fourth fifth", "Tallest fifth"),
    9: ("Shortest third", "Middle third", "Tallest third"),
    2: ("Shorter half", "Taller half"),
}
_AMOUNT = re.compile(r"(?<= )-?\d[\d.,]* (degrees?|mm|cm|m|kg) ")


@dataclass(frozen=True)
class Cause:
    """An action, however often it is repeated, and one kind of reason for failing it."""

    action: str
    target: str
    reason: str
    index: int  # of the first action at which anyone fails so
    misses_mm: dict[str, float]  # the worst of each person that it stops, by their id
    alone: int  # how many of them nothing else stops

    @property
    def label(self) -> str:
        return f"{self.action} {self.target}".rstrip()

    @property
    def people(self) -> int:
        return len(self.misses_mm)

    @property
    def median_miss_mm(self) -> float:
        return median(self.misses_mm.values())


class Group(NamedTuple):
    sex: Sex
    size: str | None  # one of SIZES, or None for the whole sex
    statures_mm: tuple[float, float]  # least and greatest
    share: Share


@dataclass(frozen=True)
class Headline:
    scene: str
    share: Share  # of everyone, so a solve that failed counts against it
    interval: tuple[float, float] | None  # 95%, from 0 to 1; only a sample has one
    groups: list[Group]  # each sex, followed by its sizes
    causes: list[Cause]  # that which stops most comes first
    errors: dict[str, str]  # why each solve that failed did, by the person's id

    @property
    def answer(self) -> str:
        """In a sentence."""
        done, total = self.share
        if self.interval and total > 1:
            low, high = map(percent, self.interval)
            return (
                f"{percent(self.share.value)} can do the task: {done:,} of {total:,} people "
                f"(95% confidence interval {low} to {high})."
            )
        if total == 1:
            verb = "can" if done else "was not shown to" if self.errors else "can't"
            return f"The one person tried {verb} do the task."
        return f"{done:,} of {total:,} people can do the task."

    @property
    def obstacle(self) -> str | None:
        """What stops most, in a sentence."""
        if not self.causes:
            return None
        cause, rank = self.causes[0], "main" if self.causes[1:] else "only"
        label = cause.label if cause.target else cause.label.lower()
        return f"The {rank} obstacle is {label}: {cause.reason} ({headcount(cause.people)})."


@dataclass(frozen=True)
class Comparison:
    """A scene against the first, person by person."""

    base: str
    scene: str
    both: int
    gained: list[str]  # the ids of those who can do the task only in this scene
    lost: list[str]
    neither: int
    unsolved: int  # of the gained and lost, how many are so only because a solve failed
    interval: tuple[float, float] | None  # 95%, of the change

    @property
    def change(self) -> float:
        """In the share, from -1 to 1."""
        return (len(self.gained) - len(self.lost)) / (self.both + len(self.gained) + len(self.lost) + self.neither)


@dataclass(frozen=True)
class Summary:
    headlines: list[Headline]  # in the order of the designs
    comparisons: list[Comparison]  # one for each design but the first


def summarise(findings: Findings) -> Summary:
    population, outcomes = findings.population, findings.outcomes
    names = [design.name for design in findings.designs]
    return Summary(
        [headline(name, population, outcomes[name]) for name in names],
        [_compare(outcomes[names[0]], outcomes[name], population.is_sample) for name in names[1:]],
    )


def headline(scene: str, population: Population, outcomes: Sequence[Outcome]) -> Headline:
    share = _share(outcomes)
    groups = [group for sex in SEXES for group in _groups(sex, population.people, outcomes)]
    errors = {outcome.person: outcome.error for outcome in outcomes if outcome.error is not None}
    return Headline(scene, share, share.interval if population.is_sample else None, groups, causes(outcomes), errors)


def causes(outcomes: Sequence[Outcome]) -> list[Cause]:
    """A person counts under each that stops them."""
    misses, first = defaultdict[tuple[str, str, str], dict[str, float]](dict), dict[tuple[str, str, str], int]()
    for outcome in outcomes:
        for result in outcome.failures:
            key = (result.action, result.target, kind_of(result.reason or "no reason was given"))
            misses[key][outcome.person] = max(result.miss_mm, misses[key].get(outcome.person, 0.0))
            first[key] = min(result.index, first.get(key, result.index))
    counts = Counter(person for people in misses.values() for person in people)
    found = [Cause(*key, first[key], people, sum(counts[it] == 1 for it in people)) for key, people in misses.items()]
    return sorted(found, key=lambda cause: (-cause.people, cause.index, cause.reason))


def first_failure(outcome: Outcome) -> ActionResult | None:
    return min(outcome.failures, key=lambda it: it.start, default=None)


def kind_of(reason: str) -> str:
    """Without the amount that differs from one person to the next."""
    return _AMOUNT.sub("", reason)


def _share(outcomes: Sequence[Outcome]) -> Share:
    return Share(sum(outcome.ok for outcome in outcomes), len(outcomes))


def _groups(sex: Sex, people: list[Person], outcomes: Sequence[Outcome]) -> list[Group]:
    statures = [1000 * person.measurements["stature"] for person in people]
    rising = sorted((i for i, person in enumerate(people) if person.sex == sex), key=statures.__getitem__)

    def group(size: str | None, members: list[int]) -> Group:
        return Group(sex, size, (statures[members[0]], statures[members[-1]]), _share([outcomes[i] for i in members]))

    sizes = next((names for fewest, names in SIZES.items() if len(rising) >= fewest), ())
    parts = np.array_split(rising, len(sizes)) if sizes else []
    return [group(None, rising), *map(group, sizes, (part.tolist() for part in parts))] if rising else []


def _compare(base: Sequence[Outcome], other: Sequence[Outcome], is_sample: bool) -> Comparison:
    changed = [(before, after) for before, after in zip(base, other, strict=True) if before.ok != after.ok]
    gained, lost = ([after.person for _, after in changed if after.ok == ok] for ok in (True, False))
    both = _share(base).done - len(lost)
    neither = len(base) - both - len(changed)
    unsolved = sum(before.error is not None or after.error is not None for before, after in changed)
    interval = paired_interval(both, len(gained), len(lost), neither) if is_sample else None
    return Comparison(base[0].scene, other[0].scene, both, gained, lost, neither, unsolved, interval)
