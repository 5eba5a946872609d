"""Sensible places for the actor and the floor, where a scene gives none. Lengths in metres."""

import math
from dataclasses import replace

import numpy as np

from actioncap.geometry.transforms import X, apply
from actioncap.scene.model import Actor, Scene

HIP_BELOW_WORK, SEATED_HIP_HEIGHT = 0.2, 0.53
WORK_AHEAD_OF_HIP, TRUNK_CLEARANCE = 0.42, 0.2
# Work higher than this above a known floor is done standing.
HIGHEST_SEATED_WORK = 0.9


def actor_facing(scene: Scene, work: np.ndarray, heading: float) -> Actor:
    """An actor who faces `work`, a point on the working surface, from as near as the fixed objects allow."""
    ahead = np.array([math.cos(heading), math.sin(heading), 0.0])
    distance = WORK_AHEAD_OF_HIP
    for item in scene.objects.values():
        if not item.movable and item.shape.distance(item.pose, work[None], 0.1)[0][0] < 0.1:
            edge = ((work - apply(item.pose, item.shape.outline)) @ ahead).max()
            distance = max(distance, min(edge, WORK_AHEAD_OF_HIP) + TRUNK_CLEARANCE)
    x, y, height = work - distance * ahead
    if scene.floor is not None and height - scene.floor > HIGHEST_SEATED_WORK:
        return Actor(False, np.array([x, y, scene.floor]), heading)
    return Actor(True, np.array([x, y, height - HIP_BELOW_WORK]), heading)


def staffed(scene: Scene, handled: list[str]) -> tuple[Scene, Actor, float]:
    """The scene with its actor and floor, and those two. A missing actor faces the handled objects along +X."""
    actor = scene.actor
    if actor is None:
        bases = []
        for item in (scene.objects[name] for name in handled):
            heights = apply(item.pose, item.shape.outline)[:, 2]
            bases.append(np.append(item.shape.middle(item.pose)[:2], heights.min() if item.movable else heights.max()))
        actor = actor_facing(scene, np.mean(bases, axis=0) if bases else X * WORK_AHEAD_OF_HIP, 0.0)
    floor = scene.floor
    if floor is None:
        floor = float(actor.position[2]) - (SEATED_HIP_HEIGHT if actor.seated else 0.0)
    return replace(scene, actor=actor, floor=floor), actor, floor
