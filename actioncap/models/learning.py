"""Adapts the shipped models to people's examples, and measures both on examples that were held out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.models.classifier import GraspClassifier, grasp_classifier
from actioncap.models.embedding import EmbeddingKind
from actioncap.models.examples import Examples, Grasp, Source
from actioncap.models.five_inputs import FiveInputMapper, curls_of, five_input_mapper
from actioncap.models.folds import MOST_FOLDS, folds
from actioncap.models.postures import PostureModel, posture_model
from actioncap.models.reaches import PHASES, Reach, ReachModel, reach_model
from actioncap.models.repertoire import Model
from actioncap.scene.annotation import GRASP_TYPES

FEWEST = {"postures": 12, "reaches": 3, "grasp_types": 3, "five_inputs": 12}
# More examples than this are thinned evenly: Isomap and LLE take time by the cube of their number.
MOST = 2000
_Model = TypeVar("_Model", bound=Model)
_Example = TypeVar("_Example")


@dataclass(frozen=True)
class LearnedModel:
    """How the learning of one model went."""

    name: str  # postures, reaches, grasp_types or five_inputs
    learned: bool  # if not, the shipped one serves
    examples: int
    held_out: str | None  # people, sessions or stretches (of one session)
    error: float | None  # on the held-out examples
    shipped_error: float | None  # on the same
    unit: str
    notes: tuple[str, ...]


class _Lesson(NamedTuple, Generic[_Model]):
    """Its functions take the indices of examples."""

    name: str
    unit: str
    sources: Sequence[Source]
    shipped: _Model
    fit: Callable[[np.ndarray], _Model]
    errors: Callable[[_Model, np.ndarray], Sequence[float] | np.ndarray]  # one for each example
    notes: list[str]


def learn(
    examples: Examples, embedding: EmbeddingKind, generate: int | None = None
) -> Iterator[tuple[LearnedModel, Model | None]]:
    """With `generate`, the five-input mapper too, from the examples and so many generated ones."""
    yield _examined(_postures(*_thinned(examples.postures), embedding))
    yield _examined(_reaches(*_thinned(examples.reaches)))
    yield _examined(_grasp_types(*_thinned(examples.grasps)))
    if generate is not None:
        yield _examined(_five_inputs(*_thinned(examples.postures), generate))


def _examined(lesson: _Lesson[_Model]) -> tuple[LearnedModel, _Model | None]:
    name, count = lesson.name, len(lesson.sources)
    if count < FEWEST[name]:
        note = f"not learned, so the shipped model serves: it takes {FEWEST[name]} examples, and there are {count}"
        return LearnedModel(name, False, count, None, None, None, lesson.unit, (note,)), None
    (held_out, groups), every, errors = _grouped(lesson.sources), np.arange(count), np.empty(count)
    for held in folds(groups):
        errors[held] = lesson.errors(lesson.fit(every[~held]), every[held])
    error, shipped = (round(float(np.mean(found)), 2) for found in (errors, lesson.errors(lesson.shipped, every)))
    notes = lesson.notes + ["the shipped model does better on the held-out examples"] * (shipped < error)
    return LearnedModel(name, True, count, held_out, error, shipped, lesson.unit, tuple(notes)), lesson.fit(every)


def _postures(sources: list[Source], found: list[np.ndarray], embedding: EmbeddingKind) -> _Lesson[PostureModel]:
    shipped, measured = posture_model(), np.reshape(found, (-1, len(ANGLE_NAMES)))
    postures, groups = shipped.full_mixture.fill(measured, np.random.default_rng(0)), _grouped(sources)[1]

    def fit(chosen: np.ndarray) -> PostureModel:
        return shipped.adapted(postures[chosen], groups[chosen], embedding)

    def errors(model: PostureModel, chosen: np.ndarray) -> np.ndarray:
        misses = model.decode(model.encode(postures[chosen])) - measured[chosen]
        return np.degrees(np.sqrt(np.nanmean(misses**2, axis=1)))

    guessed = np.isnan(measured).any(axis=1).sum()
    unseen = [name for name, gaps in zip(ANGLE_NAMES, np.isnan(measured).T, strict=True) if gaps.any()]
    digits = ", ".join(digit for digit in DIGITS if any(name.startswith(digit) for name in unseen))
    note = f"{guessed} examples lack a digit ({digits}); its angles are drawn from the shipped model, and not scored"
    return _Lesson("postures", "degrees", sources, shipped, fit, errors, [note] if guessed else [])


def _reaches(sources: list[Source], reaches: list[Reach]) -> _Lesson[ReachModel]:
    shipped, groups = reach_model(), _grouped(sources)[1]

    def fit(chosen: np.ndarray) -> ReachModel:
        return shipped.adapted([reaches[i] for i in chosen], groups[chosen])

    def errors(model: ReachModel, chosen: np.ndarray) -> list[float]:
        held = [reaches[i] for i in chosen]
        return [1000 * reach.error(model.path(reach.path[0], reach.path[-1], reach.side, PHASES)) for reach in held]

    return _Lesson("reaches", "mm", sources, shipped, fit, errors, [])


def _grasp_types(sources: list[Source], grasps: list[Grasp]) -> _Lesson[GraspClassifier]:
    angles, touching = np.array([grasp.angles for grasp in grasps]), np.array([grasp.touching for grasp in grasps])
    types = np.array([GRASP_TYPES.index(grasp.type) for grasp in grasps])

    def fit(chosen: np.ndarray) -> GraspClassifier:
        return GraspClassifier.adapted(angles[chosen], touching[chosen], types[chosen])

    def errors(model: GraspClassifier, chosen: np.ndarray) -> list[float]:
        return [100.0 * (model.classify(angles[i], touching[i]) != grasps[i].type) for i in chosen]

    notes = ["the labels are the stored events', which actioncap's own classifier gave unless you corrected them"]
    if unseen := [name for index, name in enumerate(GRASP_TYPES) if index not in types]:
        notes.append(f"there is no example of {', '.join(unseen)}; simulated grasps stand in")
    return _Lesson("grasp_types", "%", sources, grasp_classifier(), fit, errors, notes)


def _five_inputs(sources: list[Source], found: list[np.ndarray], generate: int) -> _Lesson[FiveInputMapper]:
    shipped, measured = five_input_mapper(), np.reshape(found, (-1, len(ANGLE_NAMES)))
    # A digit that was not tracked is curled as the posture model guesses, and teaches nothing new.
    curls = curls_of(posture_model().full_mixture.fill(measured, np.random.default_rng(0)))
    postures = np.where(np.isnan(measured), shipped(curls), measured)

    def fit(chosen: np.ndarray) -> FiveInputMapper:
        return shipped.taught(postures[chosen], generate)

    def errors(model: FiveInputMapper, chosen: np.ndarray) -> np.ndarray:
        return np.degrees(np.sqrt(np.nanmean((model(curls[chosen]) - measured[chosen]) ** 2, axis=1)))

    notes = [f"{generate} generated postures join them, and are not scored"] if generate else []
    return _Lesson("five_inputs", "degrees", sources, shipped, fit, errors, notes)


def _thinned(examples: list[tuple[Source, _Example]]) -> tuple[list[Source], list[_Example]]:
    kept = [examples[i] for i in np.linspace(0, len(examples) - 1, min(len(examples), MOST)).round().astype(int)]
    return [source for source, _ in kept], [example for _, example in kept]


def _grouped(sources: Sequence[Source]) -> tuple[str, np.ndarray]:
    """The largest kind of group of which there are several, and each example's group (n,)."""
    people, sessions = [source.person for source in sources], [source.session for source in sources]
    if all(people) and len(set(people)) > 1:
        return "people", np.array(people)
    if len(set(sessions)) > 1:
        return "sessions", np.array(sessions)
    ranks = np.argsort(np.argsort([source.time for source in sources]))
    return "stretches", ranks * MOST_FOLDS // max(len(sources), 1)
