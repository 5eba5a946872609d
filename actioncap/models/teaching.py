"""Fits the glove classifier to a user's labelled readings, and measures it on those that were held out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actioncap.errors import InputError, Location, unknown
from actioncap.events.model import SCHLESINGER, GraspLabel
from actioncap.models.folds import MOST_FOLDS, folds
from actioncap.models.glove_grasps import GloveClassifier, Taxonomy, Wearer
from actioncap.scene.annotation import GRASP_TYPES, GraspType

FEWEST_OF_A_LABEL, MOST_LABELS, MOST_SENSORS, LONGEST_LABEL = 2, 200, 200, 100
# More examples than this are thinned, the commonest labels first: fitting takes time by the cube of their number.
MOST = 3000
OWN_TAXONOMY = "Own"


class Example(NamedTuple):
    label: str
    reading: np.ndarray  # (sensors,) raw
    sensors: tuple[str, ...]  # their names; this and the other texts are empty if not known
    glove: str = ""  # its model
    person: str = ""
    hand: str = ""
    type: GraspType | None = None
    where: Location | None = None


@dataclass(frozen=True)
class TaughtLabel:
    label: str
    type: str | None  # in actions; None leaves that to the hand's posture
    examples: int
    accuracy: float  # percent of its held-out examples that were named rightly
    taken_for: str | None  # the label that they were most often given wrongly


@dataclass(frozen=True)
class Teaching:
    """How the teaching of grasps went."""

    taxonomy: str
    examples: int
    held_out: str  # people, or examples if they are all one person's
    accuracy: float  # percent
    labels: tuple[TaughtLabel, ...]


def grasp_type_named(text: str, where: Location | None = None) -> GraspType | None:
    found = next((name for name in GRASP_TYPES if name == text.strip().upper()), None)
    if text.strip() and found is None:
        raise InputError(unknown("grasp type", text.strip(), map(str.lower, GRASP_TYPES)), where)
    return found


def taxonomy_of(name: str | None, labelled: Sequence[tuple[str, GraspType | None, Location | None]]) -> Taxonomy:
    """Of labels, each with its type if that was given and its place in a file. A type's own name needs none."""
    types: dict[str, GraspType | None] = {}
    for label, given, where in labelled:
        _check_text("a label", label, where)
        if given and types.get(label) not in (None, given):
            raise InputError(f"'{label}' is given two types, {types[label]} and {given}", where)
        types[label] = given or types.get(label)
    if not 2 <= len(types) <= MOST_LABELS:
        raise InputError(f"it takes 2 to {MOST_LABELS} labels, and there are {len(types)}")
    namesakes = {label: grasp_type_named(label) if label.upper() in GRASP_TYPES else None for label in types}
    types = {label: given or namesakes[label] for label, given in types.items()}
    are_types = all(namesakes.values()) and types == namesakes
    name = (SCHLESINGER if are_types else OWN_TAXONOMY) if name is None else name.strip()
    _check_text("a taxonomy's name", name, None)
    if GraspLabel(name, "").is_schlesingers and not are_types:
        raise InputError(
            f"the labels of {SCHLESINGER} are {', '.join(map(str.lower, GRASP_TYPES))}; name yours otherwise"
        )
    return Taxonomy(name, tuple(types), tuple(types.values()))


def fit_classifier(examples: Sequence[Example], taxonomy: Taxonomy) -> GloveClassifier:
    """The examples have the same sensors."""
    return GloveClassifier.fit(
        taxonomy,
        examples[0].glove,
        examples[0].sensors,
        np.array([example.reading for example in examples]),
        np.array([taxonomy.labels.index(example.label) for example in examples]),
        np.array([f"{example.person}/{example.hand}" for example in examples]),
    )


def teach(examples: Sequence[Example], name: str | None) -> tuple[GloveClassifier, Teaching]:
    taxonomy = taxonomy_of(name, [(example.label, example.type, example.where) for example in examples])
    counts = Counter(example.label for example in examples)
    if rare := [label for label, count in counts.items() if count < FEWEST_OF_A_LABEL]:
        where = next(example.where for example in examples if example.label == rare[0])
        raise InputError(f"'{rare[0]}' has only one example; each label takes at least {FEWEST_OF_A_LABEL}", where)
    examples = _thinned(_of_one_glove(examples))
    truth, people = np.array([example.label for example in examples]), [example.person for example in examples]
    by_person = all(people) and len(set(people)) > 1
    named = np.empty_like(truth)
    for held in folds(np.array(people) if by_person else _stretches(truth)):
        classifier = fit_classifier([examples[i] for i in np.flatnonzero(~held)], taxonomy)
        wearers: dict[tuple[str, str], Wearer] = {}
        for i in np.random.default_rng(0).permutation(np.flatnonzero(held)):  # tables tend to be sorted by label
            wearer = wearers.setdefault((examples[i].person, examples[i].hand), Wearer(classifier))
            named[i] = taxonomy.labels[wearer.classify(examples[i].reading)]
    labels = (_result(*pair, named[truth == pair[0]]) for pair in zip(taxonomy.labels, taxonomy.types, strict=True))
    held_out = "people" if by_person else "examples"
    report = Teaching(taxonomy.name, len(examples), held_out, _percent(named == truth), tuple(labels))
    return fit_classifier(examples, taxonomy), report


def _of_one_glove(examples: Sequence[Example]) -> list[Example]:
    """All with the model and the sensors, in one order, that any of them names."""
    glove = next((example.glove for example in examples if example.glove), "")
    sensors = next((example.sensors for example in examples if any(example.sensors)), examples[0].sensors)
    if not 0 < len(sensors) <= MOST_SENSORS:
        raise InputError(f"it takes 1 to {MOST_SENSORS} sensors, and there are {len(sensors)}", examples[0].where)
    alike = []
    for example in examples:
        if example.glove not in ("", glove):
            raise InputError(f"the examples are of two kinds of glove, {glove} and {example.glove}", example.where)
        if len(example.sensors) != len(sensors):
            raise InputError(
                f"some examples have {len(sensors)} sensors and some {len(example.sensors)}", example.where
            )
        reading = example.reading
        if example.sensors != sensors and set(example.sensors) == set(sensors):
            reading = reading[[example.sensors.index(name) for name in sensors]]
        alike.append(example._replace(reading=reading, sensors=sensors, glove=glove))
    return alike


def _thinned(examples: list[Example]) -> list[Example]:
    order = np.random.default_rng(0).permutation(len(examples))
    ranks = _ranks(np.array([examples[i].label for i in order]))
    return [examples[i] for i in np.sort(order[np.argsort(ranks, kind="stable")[:MOST]])]


def _ranks(labels: np.ndarray) -> np.ndarray:
    """For each, how many with its label came before it."""
    ranks = np.empty(len(labels), int)
    for label in np.unique(labels):
        ranks[labels == label] = np.arange(np.count_nonzero(labels == label))
    return ranks


def _stretches(labels: np.ndarray) -> np.ndarray:
    """Groups (n,) that keep a label's neighbouring examples together, since they may be of one and the same hold."""
    _, members, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return _ranks(labels) * MOST_FOLDS // sizes[members]


def _result(label: str, grasp_type: GraspType | None, named: np.ndarray) -> TaughtLabel:
    wrong = Counter(named[named != label].tolist())
    return TaughtLabel(
        label, grasp_type, len(named), _percent(named == label), max(wrong, key=wrong.__getitem__, default=None)
    )


def _percent(right: np.ndarray) -> float:
    return round(100 * float(right.mean()), 1)


def _check_text(what: str, text: str, where: Location | None) -> None:
    if not (0 < len(text) <= LONGEST_LABEL and text.isprintable()):
        raise InputError(f"{what} takes 1 to {LONGEST_LABEL} printable characters, not {text[:40]!r}", where)
