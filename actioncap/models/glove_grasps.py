"""Names a grasp from a glove's raw readings, with no calibration, in a taxonomy that its users have taught it.

It is kernel ridge regression, with distances summed over the sensors so that one odd sensor does little harm. A glove
sits differently on each hand, which shifts its readings. That shift is taken out of the examples, and for a new hand
it is found from the grasps that it makes, without their labels.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from actioncap.arrayfile import Arrays, numbers
from actioncap.recording.readings import Glove
from actioncap.scene.annotation import GRASP_TYPES, GraspType

# The kernel falls by this many factors of e over the mean distance between two examples.
SHARPNESS, RIDGE = 1.5, 0.1
# An example this many times as far from its grasp as is usual is a slip, or a garbled record.
STRAY = 3.0
# No sensor is taken to vary less within a grasp than this share of how it varies over all.
LEAST_SCALE = 0.1
# A hand's shift is judged by its latest grasps. Having no shift counts for so many of them.
REMEMBERED, DOUBT = 200, 4


@dataclass(frozen=True)
class Taxonomy:
    name: str
    labels: tuple[str, ...]
    types: tuple[GraspType | None, ...]  # what each label is in an action, if that was said


@dataclass(frozen=True, eq=False)
class GloveClassifier:
    taxonomy: Taxonomy
    model: str  # of glove; empty if it is not known
    sensors: tuple[str, ...]  # likewise each of these
    centres: np.ndarray  # (labels, sensors) in raw counts
    scales: np.ndarray  # (sensors,) the kernel's width in raw counts
    examples: np.ndarray  # (n, sensors)
    weights: np.ndarray  # (n, labels)

    @classmethod
    def fit(
        cls,
        taxonomy: Taxonomy,
        model: str,
        sensors: Sequence[str],
        readings: np.ndarray,
        labels: np.ndarray,
        hands: np.ndarray,
    ) -> "GloveClassifier":
        """From readings (n, sensors), indices (n,) into the labels, and a name (n,) that those of one hand share."""
        count, (names, hands) = len(taxonomy.labels), np.unique(hands, return_inverse=True)
        aligned = readings
        for _ in range(3):
            shifts = _medians(readings - _medians(aligned, labels, count)[labels], hands, len(names))
            aligned = readings - (shifts - shifts.mean(axis=0))[hands]
        centres = _medians(aligned, labels, count)
        misses = abs(aligned - centres[labels])
        scales = np.maximum(misses.mean(axis=0), LEAST_SCALE * aligned.std(axis=0))
        scales[scales < 1e-6] = 1.0
        strays = (misses / scales).mean(axis=1)
        kept = strays <= STRAY * max(float(np.median(strays)), 0.5)
        distances = _distances(aligned[kept] / scales, aligned[kept] / scales)
        width = max(distances.mean(), 1.0) / SHARPNESS
        weights = np.linalg.solve(
            np.exp(-distances / width) + RIDGE * np.eye(len(distances)), np.eye(count)[labels[kept]]
        )
        return cls(taxonomy, model, tuple(sensors), centres, scales * width, aligned[kept], weights)

    def classify(self, reading: np.ndarray) -> int:
        """The index of the label of a reading (sensors,) from which the hand's shift has been taken."""
        distances = _distances(reading[None] / self.scales, self.examples / self.scales)[0]
        return int(np.argmax(np.exp(distances.min() - distances) @ self.weights))

    def columns(self, glove: Glove) -> list[int] | None:
        """Where this glove has the sensors, by their names or else in order. None if it is another kind."""
        if self.model not in ("", glove.model):
            return None
        if set(self.sensors) <= set(glove.sensors):
            return [glove.sensors.index(name) for name in self.sensors]
        return list(range(len(self.sensors))) if len(self.sensors) == len(glove.sensors) else None

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "GloveClassifier":
        labels, types, sensors = (_texts(arrays, name, 1) for name in ("labels", "types", "sensors"))
        if len(types) != len(labels) or not set(types) <= {"", *GRASP_TYPES}:
            raise ValueError("'types' needs a grasp type, or nothing, for each label")
        examples, scales = numbers(arrays, "examples", None, len(sensors)), numbers(arrays, "scales", len(sensors))
        if not examples.size or not labels or scales.min() < 1e-9:
            raise ValueError("it needs labels, examples and positive 'scales'")
        mapped = tuple(cast(GraspType | None, name or None) for name in types)
        return cls(
            Taxonomy(_texts(arrays, "taxonomy", 0)[0], labels, mapped),
            _texts(arrays, "model", 0)[0],
            sensors,
            numbers(arrays, "centres", len(labels), len(sensors)),
            scales,
            examples,
            numbers(arrays, "weights", len(examples), len(labels)),
        )

    def arrays(self) -> Arrays:
        taxonomy, types = self.taxonomy, [name or "" for name in self.taxonomy.types]
        texts = {"taxonomy": taxonomy.name, "labels": taxonomy.labels, "types": types}
        texts |= {"model": self.model, "sensors": self.sensors}
        fitted = {"centres": self.centres, "scales": self.scales, "examples": self.examples, "weights": self.weights}
        return {name: np.array(text) for name, text in texts.items()} | fitted


class Wearer:
    """One hand in one glove. Each grasp that is named tells more of how the glove sits on it."""

    def __init__(self, classifier: GloveClassifier) -> None:
        self._classifier, self._shift = classifier, np.zeros(len(classifier.sensors))
        self._misses: deque[np.ndarray] = deque(maxlen=REMEMBERED)

    def classify(self, reading: np.ndarray) -> int:
        label = self._classifier.classify(reading - self._shift)
        self._misses.append(reading - self._classifier.centres[label])
        self._shift = np.median(list(self._misses), axis=0) * len(self._misses) / (len(self._misses) + DOUBT)
        return label


def _medians(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Of each group's rows; zeros for a group that has none."""
    own = (values[groups == group] for group in range(count))
    return np.array([np.median(rows, axis=0) if len(rows) else np.zeros(values.shape[1]) for rows in own])


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist  # slow to import, and checking a file does without it

    return cdist(first, second, "cityblock")


def _texts(arrays: Arrays, name: str, dimensions: int) -> tuple[str, ...]:
    array = arrays.get(name)
    if array is None or array.dtype.kind != "U" or array.ndim != dimensions:
        raise ValueError(f"'{name}' is missing, or is not text")
    if not all(map(str.isprintable, texts := tuple(array.ravel().tolist()))):
        raise ValueError(f"'{name}' holds control characters")
    return texts
