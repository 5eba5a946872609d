"""The models that capture and replay draw on: the shipped ones, or someone's own from a model file.

In the file each model is a part: arrays under its own name and with its own version, such as `reaches/version`. So a
file may hold any of them, and a new kind of model joins without changing the others.
"""

import logging
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from actioncap.arrayfile import Arrays, check_version, load_arrays, nested, save_arrays, within
from actioncap.errors import InputError, Location
from actioncap.models.classifier import GraspClassifier, grasp_classifier
from actioncap.models.five_inputs import FiveInputMapper, five_input_mapper
from actioncap.models.glove_grasps import GloveClassifier
from actioncap.models.postures import PostureModel, posture_model
from actioncap.models.reaches import ReachModel, reach_model

log = logging.getLogger(__name__)
KIND = "model"
# Each part's readers, one for each of its versions from 1 on. The last version is the one that is written.
_READERS: dict[str, list[Callable[[Arrays], Any]]] = {
    "postures": [PostureModel.from_arrays],
    "reaches": [ReachModel.from_arrays],
    "grasp_types": [GraspClassifier.from_arrays],
    "five_inputs": [FiveInputMapper.from_arrays],
    "glove_grasps": [GloveClassifier.from_arrays],
}


class Model(Protocol):
    def arrays(self) -> Arrays: ...


@dataclass(frozen=True, eq=False)
class Repertoire:
    postures: PostureModel = field(default_factory=posture_model)
    reaches: ReachModel = field(default_factory=reach_model)
    grasp_types: GraspClassifier = field(default_factory=grasp_classifier)
    glove_grasps: GloveClassifier | None = None  # only a user can teach it
    five_inputs: FiveInputMapper = field(default_factory=five_input_mapper)


def save_models(path: Path, models: Mapping[str, Model], keeping: Collection[str] = ("glove_grasps",)) -> None:
    """By the names of their places in a Repertoire. The parts in `keeping` stay, if the file has them already."""
    arrays: dict[str, np.ndarray] = {}
    with suppress(InputError):
        earlier = load_arrays(path, KIND)
        for part in set(keeping) - set(models):
            arrays |= nested(part, within(part, earlier))
    for part, model in models.items():
        arrays |= nested(part, {"version": np.array(len(_READERS[part])), **model.arrays()})
    save_arrays(path, KIND, arrays)


def load_repertoire(path: Path) -> Repertoire:
    """The file's models, and the shipped ones for those that it lacks."""
    arrays, where, models = load_arrays(path, KIND), Location(str(path)), {}
    for part in sorted({name.partition("/")[0] for name in arrays}):
        if part not in _READERS:
            log.warning("%s: this actioncap has no use for its part %r", path, part)
            continue
        own = within(part, arrays)
        version = check_version(own.get("version"), len(_READERS[part]), where)
        try:
            models[part] = _READERS[part][version - 1](own)
        except ValueError as error:
            raise InputError(f"its part '{part}' is damaged: {error}", where) from error
    if not models:
        raise InputError(f"it holds none of the models {', '.join(_READERS)}", where)
    return Repertoire(**models)
