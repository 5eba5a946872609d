"""The glove classifier on UC2017's static gestures, each person held out in turn, from the glove's columns alone."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from actioncap.capture.naming import GraspNamer
from actioncap.models.glove_grasps import GloveClassifier
from actioncap.models.teaching import Example, fit_classifier, taxonomy_of
from actioncap.recording.readings import Bends, Glove
from benchmarks.figure import Figure, at_least, baseline

TARGET, ORDERS = 92.0, 5
GLOVE = Glove("uc2017", tuple(f"glove{sensor}" for sensor in range(22)), (0.0,) * 22, (255.0,) * 22)
# A person's first grasps, and the kinds of grasp in a narrow task.
FIRST, FEW = 10, 3


def gestures(data: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """People (n,), labels (n,) and readings (n, 22)."""
    table = np.genfromtxt(data / "postures/uc2017-glove/sg24.csv", delimiter=",", names=True, dtype=int)
    return table["user"], table["gesture"].astype(str), np.column_stack([table[name] for name in GLOVE.sensors]) * 1.0


def taught_without(person: int, people: np.ndarray, labels: np.ndarray, readings: np.ndarray) -> GloveClassifier:
    rows = zip(people.tolist(), labels.tolist(), readings, strict=True)
    examples = [Example(label, reading, GLOVE.sensors, "", str(who)) for who, label, reading in rows if who != person]
    return fit_classifier(examples, taxonomy_of("UC2017", [(example.label, None, None) for example in examples]))


def named_in_turn(classifier: GloveClassifier, readings: np.ndarray) -> list[str]:
    """As capture names the grasps of a person who is new to it: each when it is made, and never again."""
    namer = GraspNamer(classifier)
    labels = (namer.name("right", Bends(GLOVE, reading))[0] for reading in readings)
    return [label.category if label else "" for label in labels]


def run(data: Path) -> Iterator[Figure]:
    people, labels, readings = gestures(data)
    own = {person: np.flatnonzero(people == person) for person in np.unique(people)}
    classifiers = {person: taught_without(person, people, labels, readings) for person in own}

    def right(sittings: Iterable[np.ndarray]) -> np.ndarray:
        found = np.zeros(len(labels))
        for rows in sittings:
            found[rows] = named_in_turn(classifiers[people[rows[0]]], readings[rows]) == labels[rows]
        return 100 * found

    # The file is sorted by gesture, which no task is.
    orders = [[np.random.default_rng(seed).permutation(rows) for rows in own.values()] for seed in range(ORDERS)]
    scores = np.array([right(order) for order in orders])
    yield at_least(f"Right, held-out person, mean of {ORDERS} orders (%)", scores.mean(), TARGET)
    yield at_least("  in the worst order (%)", scores.mean(axis=1).min(), TARGET)
    yield baseline("  the worst person (%)", min(scores[:, rows].mean() for rows in own.values()))
    yield baseline("  a person's very first reading (%)", right(np.arange(len(labels))[:, None]).mean())
    short = [part for rows in orders[0] for part in np.array_split(rows, len(rows) // FIRST)]
    yield baseline(f"  a person's first {FIRST} readings (%)", right(short).mean())
    kinds = np.random.default_rng(0).permutation(np.unique(labels)).reshape(-1, FEW)
    narrow = [rows[np.isin(labels[rows], few)] for rows in orders[0] for few in kinds]
    yield baseline(f"  a person who makes only {FEW} of the gestures (%)", right(narrow).mean())
    standardised = readings.copy()
    for rows in own.values():
        standardised[rows] = (readings[rows] - readings[rows].mean(axis=0)) / readings[rows].std(axis=0)
    yield baseline("baseline: random forest (%)", _forest(people, labels.astype(int), readings))
    yield baseline(
        "baseline: forest, standardised on all of a person's readings (%)",
        _forest(people, labels.astype(int), standardised),
    )


def _forest(people: np.ndarray, labels: np.ndarray, readings: np.ndarray) -> float:
    named = np.empty_like(labels)
    for held in (people == person for person in np.unique(people)):
        forest = RandomForestClassifier(100, random_state=0).fit(readings[~held], labels[~held])
        named[held] = forest.predict(readings[held])
    return 100 * float(np.mean(named == labels))
