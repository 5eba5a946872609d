"""Bends a free object's course over or round what stands in its way. Its ends and via points stay. Metres."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actioncap.actions.step import Step
from actioncap.geometry.transforms import Z, apply, make_pose, unit
from actioncap.replay.course import Course
from actioncap.replay.obstacles.bending import Bending, Spline, Tethers, bump
from actioncap.replay.obstacles.bulk import CORE
from actioncap.replay.obstacles.room import Room, is_clear, rooms_for
from actioncap.replay.obstacles.solids import Solid, Spheres, filling, near
from actioncap.replay.obstacles.steering import FLESH, Steering
from actioncap.replay.stage import Stage
from actioncap.scene.model import SceneObject

SPHERES_IN_AN_OBJECT = 32
# The room that a carry likes, and how much of it for each metre from where the object is bound to be.
BERTH, FLARE = 0.015, 0.15
# The shift that costs one standard deviation, and the sizes of the detours that the search may start from.
EASE, DETOURS = 0.04, (0.1, 0.2, 0.35)
# The knots of a bend, shared among the legs between via points. A course with more legs than the limit is left alone.
KNOTS, MOST_LEGS, SAMPLES_A_KNOT = 8, 40, 4


class Bearer(NamedTuple):
    """An arm that carries, in each frame of the course."""

    steering: Steering
    postures: np.ndarray
    fingers: np.ndarray


def detour(course: Course, step: Step, bearers: Sequence[Bearer]) -> np.ndarray | None:
    """New poses (n, 4, 4) for a course on which the object, a hand or a forearm lacks room."""
    vias = [via.fraction for via in step.action.vias if via.position is not None]
    pins = np.unique([0.0, *vias, 1.0])
    if len(pins) > min(MOST_LEGS, len(course.poses) / 2):
        return None
    legs = [np.linspace(begin, end, max(round(KNOTS * (end - begin)), 2) + 1)[:-1] for begin, end in pairwise(pins)]
    knots = np.append(np.concatenate(legs), 1.0)
    phases = np.interp(np.arange(0, len(knots) - 0.99, 1 / SAMPLES_A_KNOT), np.arange(len(knots)), knots)
    samples = np.round(phases * (len(course.poses) - 1)).astype(int)

    steering = bearers[0].steering
    poses, spheres, is_forearm = _load(course, step, bearers, samples)
    centres, lifted = spheres.centres(poses), step.action.kind == "PickAndPlace"
    anchors = np.flatnonzero(np.isin(phases, pins))

    def rooms_in(solids: list[Solid]) -> list[Room]:
        return rooms_for(near(solids, centres, max(DETOURS)), centres, spheres.radii, BERTH, FLARE * lifted, anchors)

    frames = course.first + samples
    rooms = rooms_in(steering.stage.solids(frames, step.piece.id) + steering.other_arm(frames) * (len(bearers) == 1))
    for room in rooms_in(steering.bulk.solids(CORE, bearers[0].postures[samples])):
        rooms.append(Room(room.solid, np.where(is_forearm, np.minimum(room.wanted, -FLESH), room.wanted)))
    # A way that the task spells out is changed only for a real overlap.
    if is_clear(rooms, centres, spheres.radii, 0.0 if vias else BERTH):
        return None

    axes = np.eye(3)[: 2 + lifted]  # what slides keeps to its support
    spline, origin = Spline(knots, ~np.isin(knots, pins), phases), Spheres.origin(0)
    tethers = Tethers(origin, origin.centres(poses), EASE)

    def shifted(offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return make_pose(offsets @ axes)[:, None] @ poses, np.tile(np.eye(6, len(axes)), (*poses.shape[:2], 1, 1))

    aside = unit(np.cross(Z, course.poses[-1, :3, 3] - course.poses[0, :3, 3]))
    ways = [Z, aside, -aside, -steering.forwards][not lifted :]
    arches = bump(np.interp(phases, pins, np.arange(len(pins))) % 1, sharpness=3)
    bending = Bending(spline, shifted, np.full(len(axes), EASE), tethers, spheres, rooms)
    weights = bending.solve([size * way * arches[:, None, None] for size in DETOURS for way in ways])
    shifts = spline.basis_at(np.linspace(0, 1, len(course.poses))) @ weights @ axes
    return make_pose(shifts) @ course.poses


def burden(piece: SceneObject, stage: Stage, frame: int) -> dict[str, Spheres]:
    """The spheres that fill a piece and each thing that rides on it, all in the piece's frame."""
    found = {}
    for name, shape, (pose,) in [Solid(piece.id, piece.shape, np.eye(4)[None]), *stage.cargo(piece.id, frame)]:
        centres, radii = filling(shape, SPHERES_IN_AN_OBJECT)
        found[name] = Spheres.on(0, apply(pose, centres), radii)
    return found


def _load(
    course: Course, step: Step, bearers: Sequence[Bearer], samples: np.ndarray
) -> tuple[np.ndarray, Spheres, np.ndarray]:
    """All that goes with the object: poses (n, bones, 4, 4), the spheres on them, and which of those are forearms'."""
    poses, groups = [course.poses[samples]], list(burden(step.piece, bearers[0].steering.stage, course.first).values())
    for steering, postures, fingers in bearers:
        frames = steering.bulk.frames(postures[samples])
        for group, bone in ((steering.forearm, steering.elbow), (steering.hand(fingers[samples]), steering.wrist)):
            groups.append(Spheres.on(len(poses), group.offsets, group.radii))
            poses.append(frames[:, bone])
    spheres = Spheres.joined(groups, len(samples))
    return np.stack(poses, axis=1), spheres, spheres.bones % 2 == 1
