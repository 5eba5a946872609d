"""What a depth image asks of a posed hand, as goals for the one solver. Compiled; metres.

Each constraint ties a point of a bone to a plane. A surface constraint draws the nearest capsule to a point of the
cloud, an outline constraint draws a bone out of space that a camera sees through, and a contact parts two capsules.
"""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.objective import Goals
from actioncap.compiling import inner
from actioncap.geometry.distance import in_frame
from actioncap.geometry.vectors import Vector, column, dot, dot_row, length, mixed, row, set_row
from actioncap.sources.depth.camera import Shot
from actioncap.sources.depth.capsules import FOREARM, Capsules

# A point behind a capsule's axis can't be on the side that the camera sees. This share of that depth counts against it.
BEHIND = 0.7
# How far along each capsule the outline is tested, and along the forearm's.
PROBES, FOREARM_PROBES = (0.4, 1.0), (0.05, 0.2)
# The cloud's points lie this far inside the outline, and flesh gives this much.
INSET, GIVE = 0.002, 0.003


class Seen(NamedTuple):
    """A cloud by columns, so that loops over it are vectorised."""

    points: np.ndarray  # (3, n)
    rays: np.ndarray  # (3, n) unit vectors from its camera to each
    cameras: np.ndarray  # (n,)


@inner
def pose_capsules(capsules: Capsules, frames: np.ndarray, posed: np.ndarray) -> None:
    """Fill `posed` (n, 2, 4) with their ends in the scene."""
    for c in range(len(posed)):
        frame = frames[capsules.joints[c]]
        for end in range(2):
            for a in range(3):
                posed[c, end, a] = dot_row(frame, a, row(capsules.ends[c], end)) + frame[a, 3]
            posed[c, end, 3] = capsules.ends[c, end, 3]


@inner
def match(posed: np.ndarray, seen: Seen, nearest: np.ndarray, scores: np.ndarray) -> None:
    """Fill in the nearest capsule (n,) to each point."""
    points, rays = seen.points, seen.rays
    for i in range(len(scores)):
        scores[i] = np.inf
    for c in range(len(posed)):
        start, radius, taper = row(posed[c], 0), posed[c, 0, 3], posed[c, 1, 3] - posed[c, 0, 3]
        axis = mixed(row(posed[c], 1), 1.0, start, -1.0)
        inverse = 1 / dot(axis, axis)
        for i in range(len(scores)):
            offset = mixed(column(points, i), 1.0, start, -1.0)
            along = min(max(dot(offset, axis) * inverse, 0.0), 1.0)
            offset = mixed(offset, 1.0, axis, -along)
            score = length(offset) - radius - along * taper + BEHIND * max(dot(offset, column(rays, i)), 0.0)
            nearest[i] = c if score < scores[i] else nearest[i]
            scores[i] = min(score, scores[i])


@inner
def surface(capsule: np.ndarray, point: Vector, ray: Vector) -> tuple[Vector, Vector, float]:
    """The place on a capsule's visible side that a point belongs to, the normal there, and the point's height."""
    axis = mixed(row(capsule, 1), 1.0, row(capsule, 0), -1.0)
    along = min(max(dot(mixed(point, 1.0, row(capsule, 0), -1.0), axis) / dot(axis, axis), 0.0), 1.0)
    centre, radius = _on_axis(capsule, along)
    offset = mixed(point, 1.0, centre, -1.0)
    depth = dot(offset, ray)
    spare = radius * radius - dot(offset, offset) + depth * depth  # positive if the ray goes through it
    normal = _unit(mixed(offset, 1.0, ray, -depth - math.sqrt(max(spare, 0.0)) if depth > 0 else 0.0))
    place = mixed(centre, 1.0, normal, radius)
    miss = mixed(point, 1.0, place, -1.0)
    if depth > 0 and spare < 0:  # beside the outline and behind it
        return place, _unit(miss), length(miss)
    return place, normal, dot(miss, normal)


@inner
def exposure(posed: np.ndarray, joint: int, probe: int, shot: Shot, camera: int, seen: Seen) -> tuple[Vector, Vector]:
    """A place in a capsule, and the shortest move that hides it behind the cloud if the camera sees through it."""
    centre, radius = _on_axis(posed, (FOREARM_PROBES if joint == FOREARM else PROBES)[probe])
    (x, y, z), lens = in_frame(shot.poses[camera], centre), shot.lenses[camera]
    u, v, move = x / z * lens[0] + lens[2] + 0.5, y / z * lens[1] + lens[3] + 0.5, (0.0, 0.0, 0.0)
    if not (z > 0 and 0 <= v < shot.sizes[camera, 0] and 0 <= u < shot.sizes[camera, 1]):
        return centre, move
    if 0 < shot.images[camera, int(v), int(u)] * lens[4] < z + radius:
        return centre, move
    least = np.inf
    for i in range(len(seen.cameras)):
        ray, offset = column(seen.rays, i), mixed(column(seen.points, i), 1.0, centre, -1.0)
        offset = mixed(offset, 1.0, ray, max(-dot(offset, ray), 0.0))
        if seen.cameras[i] == camera and dot(offset, offset) < least:
            least, move = dot(offset, offset), offset
    return centre, mixed(move, max(1 - INSET / length(move), 0.0) if least < np.inf else 0.0, move, 0.0)


@inner
def contact(first: np.ndarray, second: np.ndarray) -> tuple[Vector, Vector, float]:
    """Where two capsules are nearest, the direction from the second to the first, and how deep they overlap."""
    a, b = mixed(row(first, 1), 1.0, row(first, 0), -1.0), mixed(row(second, 1), 1.0, row(second, 0), -1.0)
    apart = mixed(row(first, 0), 1.0, row(second, 0), -1.0)
    aa, ab, bb = dot(a, a), dot(a, b), dot(b, b)
    s = min(max((ab * dot(b, apart) - bb * dot(a, apart)) / (aa * bb - ab * ab + 1e-16), 0.0), 1.0)
    t = min(max((ab * s + dot(b, apart)) / bb, 0.0), 1.0)
    one, radius = _on_axis(first, min(max((ab * t - dot(a, apart)) / aa, 0.0), 1.0))
    other, other_radius = _on_axis(second, t)
    between = mixed(one, 1.0, other, -1.0)
    return mixed(one, 0.5, other, 0.5), _unit(between), radius + other_radius - GIVE - length(between)


@inner
def set_goal(
    goals: Goals, goal: int, frames: np.ndarray, joint: int, place: Vector, normal: Vector, move: float, weight: float
) -> None:
    """Ask a joint to move a place in the scene so far along a normal. `weight` is in 1/m²."""
    goals.joints[goal] = joint
    set_row(goals.points, goal, in_frame(frames[joint], place))
    set_row(goals.targets, goal, mixed(place, 1.0, normal, move))
    for a in range(3):
        set_row(goals.metrics[goal], a, mixed(normal, weight * normal[a], normal, 0.0))


@inner
def _on_axis(capsule: np.ndarray, along: float) -> tuple[Vector, float]:
    centre = mixed(row(capsule, 0), 1 - along, row(capsule, 1), along)
    return centre, (1 - along) * capsule[0, 3] + along * capsule[1, 3]


@inner
def _unit(vector: Vector) -> Vector:
    return mixed(vector, 1 / (length(vector) + 1e-12), vector, 0.0)
