"""What a mirrored scene does to the tasks that are played in it."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from actioncap.actions.model import Composite, Hands, Unit
from actioncap.scene.mirroring import mirrored
from actioncap.scene.model import Scene

OTHER_HAND: dict[Hands, Hands] = {"right": "left", "left": "right", "both": "both"}


def reflected(script: Composite, scene: Scene) -> Composite:
    """From a script as it is written to how it is played in the scene, and the other way round."""
    return _reflected(script, scene) if scene.mirrored or scene.swaps_hands else script


def _reflected(value: Any, scene: Scene) -> Any:
    """Every array in a script is a point, a rotation or a pose, in a frame that is mirrored too."""
    if isinstance(value, np.ndarray):
        return mirrored(value) if scene.mirrored else value
    if type(value) is tuple:
        return tuple(_reflected(item, scene) for item in value)
    if isinstance(value, Unit) and scene.swaps_hands:
        value = replace(value, hands=OTHER_HAND[value.hands])
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: _reflected(getattr(value, field.name), scene) for field in fields(value)})
    return value
