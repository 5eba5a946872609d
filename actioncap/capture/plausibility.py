"""Warns of a recording that doesn't fit its scene, which usually means wrong units, axes or origin."""

import logging
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from actioncap.capture.segmenter import Segmenter
from actioncap.errors import InputError
from actioncap.scene.model import Scene
from actioncap.xmlio.node import FURTHEST

log = logging.getLogger(__name__)
# A tracked object that starts this far from where the scene has it, in metres or radians of tilt, is suspicious.
ELSEWHERE, TIPPED = 0.5, math.radians(60)
# Seconds before the end from which a hand that is gone is missed.
MISSED_AFTER = 1.0


class Advice(NamedTuple):
    """What to check, in the terms of the command that was used."""

    placing: str
    scale: str


FOR_FILES = Advice("--units and --up", "its columns must be in the same unit as the hand's")
FOR_DEVICES = Advice(
    "where the room lies in the scene (<Room> in a --setup file, or `actioncap calibrate`)",
    "check its tracker's unit, and its <Body> in the set-up file",
)


def check_against_scene(scene: Scene, segmenter: Segmenter, advice: Advice) -> None:
    handled = {name for name, item in scene.objects.items() if item.kind != "FixedObject"}
    if scene.objects and not segmenter.approached:
        log.warning("no hand ever comes near an object; check the objects' positions, and %s", advice.placing)
    elif segmenter.world.tracked and handled and not segmenter.approached & handled:
        log.warning(
            "no hand ever comes near an object that can be moved; check their positions, and %s", advice.placing
        )
    for name in segmenter.world.tracked:
        _check_start(name, scene.objects[name].pose, segmenter.world.first_seen.get(name), advice)


def check_hands_last(last_seen: Mapping[str, float], end: float) -> None:
    for side, time in last_seen.items():
        if end - time > MISSED_AFTER:
            log.warning(
                "the %s hand is last tracked at %.2f s, so nothing that it did after that is captured", side, time
            )


def _check_start(name: str, declared: np.ndarray, seen: np.ndarray | None, advice: Advice) -> None:
    if seen is None:
        return
    if (distance := np.abs(seen[:3, 3]).max()) > FURTHEST:
        raise InputError(f"'{name}' is tracked {distance:.0f} m out; {advice.scale}")
    # An object that the scene leaves at the origin was not placed at all, and can't be out of place.
    apart, tilt = math.dist(seen[:3, 3], declared[:3, 3]), math.acos(np.clip(seen[2, :3] @ declared[2, :3], -1, 1))
    if not np.allclose(declared, np.eye(4)) and (apart > ELSEWHERE or tilt > TIPPED):
        where = f"{apart:.2f} m from where the scene has it, and tilted by {math.degrees(tilt):.0f} degrees"
        log.warning("'%s' starts %s; the recording is followed, but check %s", name, where, advice.placing)
