"""How a study's measures spread over its people. Scores are ranks, so they are ordered and counted, never averaged."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from actioncap.ergonomics.measures import TRACE_RATE, Assessment, Measures
from actioncap.ergonomics.summary import kind_of
from actioncap.ergonomics.trial import Outcome

# The measures of which less is worse.
MARGINS = ("reach_margin_mm", "head_clearance_mm", "knee_clearance_mm", "hand_clearance_mm")
# Nearly everyone does as well as the person at this share of the way from best to worst.
NEARLY_ALL = 0.95


class Spread(NamedTuple):
    values: np.ndarray  # of everyone to whom the measure applies, from best to worst
    person: str  # who has the worst
    measures: Measures  # theirs, over the whole task
    action: int | None  # the index of the action in which they have it, unless that is between actions

    @property
    def median(self) -> float:
        return float(_at(self.values, 0.5))

    @property
    def nearly_all(self) -> float:
        return float(_at(self.values, NEARLY_ALL))

    @property
    def worst(self) -> float:
        return float(self.values[-1])


class Course(NamedTuple):
    """A score over time. The people at each rank differ from one moment to the next."""

    edges: np.ndarray  # (n + 1,) seconds
    median: np.ndarray  # (n,), as are the others
    nearly_all: np.ndarray
    worst: np.ndarray


def assessments(outcomes: Iterable[Outcome]) -> dict[str, Assessment]:
    """By the person's id. A solve that failed has none."""
    return {outcome.person: outcome.assessment for outcome in outcomes if outcome.assessment}


def spread(outcomes: Sequence[Outcome], name: str, action: int | None = None) -> Spread | None:
    """Of one of the numbers in Measures, over an action or else the whole task. None if it applies to nobody."""
    assessed, read = assessments(outcomes), attrgetter(name)
    values = {person: read(it.whole if action is None else it.actions[action]) for person, it in assessed.items()}
    ranked = sorted((it for it in values if values[it] is not None), key=values.__getitem__, reverse=name in MARGINS)
    if not ranked:
        return None
    worst = assessed[ranked[-1]]
    results = next(outcome.results for outcome in outcomes if outcome.person == ranked[-1])
    alike = (i for i, it in enumerate(worst.actions) if read(it) == values[ranked[-1]])
    # A hand that holds on all the while shares the posture, but is not its cause.
    during = min(alike, key=lambda i: results[i].end - results[i].start, default=None)
    return Spread(np.array([values[it] for it in ranked]), ranked[-1], worst.whole, during)


def shifts(base: Sequence[Outcome], other: Sequence[Outcome], name: str) -> tuple[int, int]:
    """For how many people a measure is lower in the other scene, and for how many higher."""
    before, after = ({key: getattr(it.whole, name) for key, it in assessments(each).items()} for each in (base, other))
    pairs = [(before[key], after[key]) for key in before if before[key] is not None and after.get(key) is not None]
    return sum(new < old for old, new in pairs), sum(new > old for old, new in pairs)


def time_shares(outcomes: Sequence[Outcome], name: str) -> list[float]:
    """Of everyone's time together, at each level of `rula`, `reba` or `zone`."""
    shares = [each for it in assessments(outcomes).values() if (each := getattr(it.whole, f"{name}_shares"))]
    return np.mean(shares, axis=0).tolist() if shares else []


def course(outcomes: Sequence[Outcome], name: str, most: int) -> Course | None:
    """Of `rula` or `reba`, in at most so many stretches, each of which has a person's worst."""
    traces = [trace for it in assessments(outcomes).values() if (trace := it.traces.get(name))]
    if not traces:
        return None
    length = min(map(len, traces))
    starts = np.arange(0, length, -(-length // most))
    scores = np.sort([np.maximum.reduceat(np.array(trace, np.uint8), starts) for trace in traces], axis=0)
    return Course(np.append(starts, length) / TRACE_RATE, _at(scores, 0.5), _at(scores, NEARLY_ALL), scores[-1])


def tally(outcomes: Sequence[Outcome], read: Callable[[Measures], Iterable[str | None]]) -> list[tuple[str, int]]:
    """For how many people each kind of remark is made, the most frequent first."""
    remarks = (dict.fromkeys(map(kind_of, filter(None, read(it.whole)))) for it in assessments(outcomes).values())
    return Counter(kind for kinds in remarks for kind in kinds).most_common()


def _at(ranked: np.ndarray, share: float) -> np.ndarray:
    """Somebody's own value, never one between two people's."""
    return ranked[int(np.ceil(share * len(ranked))) - 1]
