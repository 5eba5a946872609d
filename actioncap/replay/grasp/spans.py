"""Finds where a thumb and fingers could oppose each other on any mesh: lines through it between facing surfaces."""

from typing import NamedTuple

import numpy as np

from actioncap.geometry.shape import Shape
from actioncap.replay.stage import Obstacle, clearance

# A line is followed in steps of these metres, and must leave within these radians of square to the surface.
STEP, SKEW = 0.004, np.radians(35)
LINES = 160
# In metres: how far round a given place the surface is searched, and the room that a finger needs at each end.
ROUND_A_PLACE, FINGER_ROOM = 0.012, 0.008


class Spans(NamedTuple):
    middles: np.ndarray  # (n, 3)
    axes: np.ndarray  # (n, 3)
    widths: np.ndarray  # (n,)


class Surface(NamedTuple):
    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 3) outward


def surface_points(shape: Shape, places: np.ndarray, random: np.random.Generator, *, by_detail: bool) -> Surface:
    """Round places (n, 3), or with none round the centre of mass.

    `by_detail` spreads them as the triangles are spread instead, since a handle is small but has many.
    """
    scatter = random.standard_t(4, (LINES, 3))
    if len(places):
        points = np.resize(places, (LINES, 3)) + ROUND_A_PLACE * scatter
    elif by_detail:
        points = random.choice(shape.triangles, LINES).mean(axis=1) + STEP * scatter
    else:
        points = shape.centre_of_mass + (shape.upper - shape.lower) / 4 * scatter
    distances, normals = shape.distance(np.eye(4), points)
    points -= distances[:, None] * normals
    # The nearest point is often on an edge, so look again from a little way inside the face.
    points += STEP / 2 * (random.uniform(-1, 1, points.shape) - normals / 2)
    distances, normals = shape.distance(np.eye(4), points)
    return Surface(points - distances[:, None] * normals, normals)


def spans_from(shape: Shape, surface: Surface, widest: float, obstacles: list[Obstacle]) -> Spans:
    """Follow each normal inwards. Wherever it comes out of the object is the other end of a span."""
    points, normals = surface
    depths = np.arange(0, widest + 2 * STEP, STEP)
    lines = points[:, None] - depths[:, None] * normals[:, None]
    distances, outwards = shape.distance(np.eye(4), lines.reshape(-1, 3), STEP)
    distances, outwards = distances.reshape(lines.shape[:2]), outwards.reshape(lines.shape)
    facing = np.vecdot(outwards, normals[:, None])
    # A wall may be thinner than a step, so what counts is the last sample near it, with the surface behind.
    behind = (facing < -np.cos(SKEW)) & (distances > -1e-6) & (distances < STEP) & (depths > 0)
    line, step = np.nonzero(behind & ~np.roll(behind, 1, axis=1))
    widths = np.maximum(depths[step] - distances[line, step], 0.0)
    middles = points[line] - widths[:, None] / 2 * normals[line]
    ends = middles + np.multiply.outer([-1, 1], normals[line] * (widths[:, None] / 2 + FINGER_ROOM))
    free = (clearance(obstacles, ends, FINGER_ROOM)[0] > 0).all(axis=0)
    return Spans(middles[free], normals[line[free]], widths[free])
