"""The reach model against recorded wrists, each person held out in turn; then the elbow, and the posture embeddings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actioncap.geometry.transforms import minimum_jerk
from actioncap.models.reaches import PHASES, ReachModel
from benchmarks import elbow, embeddings
from benchmarks.figure import Figure, at_most, baseline
from scripts.fit_models import recorded_reaches

TARGETS = {"ue-adl": 25.0, "wpi": 46.0}


def run(data: Path) -> Iterator[Figure]:
    yield from wrist_errors(data)
    yield from elbow.run(data)
    yield from embeddings.run(data)


def wrist_errors(data: Path) -> Iterator[Figure]:
    reaches, people = recorded_reaches(data)
    modelled, straight = np.empty((2, len(reaches)))
    for person in np.unique(people):
        others = people != person
        model = ReachModel.fit([reaches[i] for i in np.flatnonzero(others)], people[others])
        for i in np.flatnonzero(~others):
            start, end = reaches[i].path[[0, -1]]
            modelled[i] = reaches[i].error(model.path(start, end, reaches[i].side, PHASES))
            straight[i] = reaches[i].error(start + np.outer(minimum_jerk(PHASES), end - start))
    for name, target in TARGETS.items():
        own = np.strings.startswith(people, name)
        yield at_most(f"Wrist, {name}: RMS error, held-out person (mm)", 1000 * modelled[own].mean(), target)
        yield baseline("  baseline: minimum jerk (mm)", 1000 * straight[own].mean())
