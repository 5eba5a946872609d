"""What a settled person still can't reach or see. Metres."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import apply, invert, unit
from actioncap.replay.settling.leg import STRAIGHTEST_KNEE, TIGHTEST_KNEE
from actioncap.replay.settling.manikin import Manikin
from actioncap.replay.settling.station import Station
from actioncap.replay.sight import RADIUS, SHORT
from actioncap.scene.marks import located
from actioncap.scene.model import Scene, SceneObject


class Fault(NamedTuple):
    reason: str
    miss: float


def faults(station: Station, body: Manikin, scene: Scene) -> Iterator[Fault]:
    """In the scene as it was adjusted."""
    assert scene.actor
    pose = scene.actor.pose
    for pedal, spot in station.pedals:
        leg, place = body.legs[pedal.foot], apply(invert(pose), located(pedal.mark, scene))
        span = float(np.linalg.norm(leg.to_ankle(place, station.floor - pose[2, 3])))
        if (short := span + pedal.stroke - leg.span(STRAIGHTEST_KNEE)) > 0:
            yield Fault(f"the {pedal.foot} foot can't reach {spot.title}", short)
        elif (cramped := leg.span(TIGHTEST_KNEE) - span) > 0:
            yield Fault(f"{spot.title} is too near for the {pedal.foot} leg", cramped)
    eye = apply(pose, body.eye)
    for mark, spot in zip(station.actor.sights, station.sights, strict=True):
        others = [item for item in scene.objects.values() if mark.object not in (item.id, item.owner)]
        if others and (cut := max(_cuts(eye, located(mark, scene), others), default=(0.0, "")))[0] > 0:
            yield Fault(f"'{cut[1]}' hides {spot.title} from the eyes", cut[0])


def _cuts(eye: np.ndarray, target: np.ndarray, items: list[SceneObject]) -> Iterator[tuple[float, str]]:
    """How deep a line of sight cuts into each object that it passes near."""
    line, length, radii = (
        unit(target - eye),
        math.dist(eye, target) - SHORT,
        np.array([it.shape.radius for it in items]),
    )
    middles = apply(np.array([it.pose for it in items]), np.array([it.shape.centre for it in items])) - eye
    abreast = middles @ line
    for i in np.flatnonzero(np.linalg.norm(middles - np.outer(abreast, line), axis=1) < radii):
        along = np.arange(max(abreast[i] - radii[i], 0), min(abreast[i] + radii[i], length), 2 * RADIUS)
        gaps = items[i].shape.distance(items[i].pose, eye + np.outer(along, line), RADIUS)[0]
        yield RADIUS - float(gaps.min(initial=RADIUS)), items[i].owner
