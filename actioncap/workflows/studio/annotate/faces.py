"""The axes that a mesh's faces suggest. Metres."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from actioncap.export.normals import CREASE
from actioncap.geometry.mesh import Mesh, edge_keys, face_normals
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import frame_from_xy, perpendicular, unit

# Faces whose normals differ by less than this, in radians, are one flat face.
FLAT = np.radians(0.5)
# A flat face with less than this share of the smooth surface round it is only a facet of that.
FACET = 1 / 8
# The normals of a round surface miss its axis by no more than this share of its radius, as a root mean square.
ROUND = 0.12
# The weight of what only breaks a tie between axes.
TIE = 0.02


class Axis(NamedTuple):
    direction: np.ndarray  # (3,) unit
    point: np.ndarray  # (3,)


def face_near(mesh: Mesh, point: np.ndarray) -> tuple[int, np.ndarray]:
    """The triangle that a point on the surface is in, and its unit normal."""
    corners, normals = mesh.triangles - point, unit(face_normals(mesh.triangles))
    edges = corners[:, [1, 2, 0]] - corners
    outside = np.vecdot(np.cross(unit(edges), corners), normals[:, None]).max(axis=1).clip(min=0)
    distances = np.hypot(outside, np.vecdot(corners[:, 0], normals))
    face = int(np.where(normals.any(axis=1), distances, np.inf).argmin())
    return face, normals[face]


def axis_of_face(mesh: Mesh, face: int) -> Axis:
    """Of a flat face, its normal through its middle. Of a round one, such as a shaft or a bore, its own axis."""
    triangles, weighted = mesh.triangles, face_normals(mesh.triangles)
    areas, flat, smooth = np.linalg.norm(weighted, axis=1), _patch(mesh, face, FLAT), _patch(mesh, face, CREASE)
    if areas[flat].sum() < FACET * areas[smooth].sum() and (axis := round_axis(triangles[smooth])):
        return axis
    return Axis(unit(weighted[face]), np.average(triangles[flat].mean(axis=1), axis=0, weights=areas[flat]))


def round_axis(triangles: np.ndarray) -> Axis | None:
    """That of a surface of revolution, which is the line that all its normals meet, through its middle."""
    weighted = face_normals(triangles)
    areas, normals = np.linalg.norm(weighted, axis=1), unit(weighted)
    middle = np.average(triangles.mean(axis=1), axis=0, weights=areas)
    # The middle of the longest edge: that of a facet, where its normal is the true surface's.
    edges = triangles[:, [1, 2, 0]] - triangles
    places = (triangles + edges / 2)[np.arange(len(edges)), np.linalg.norm(edges, axis=2).argmax(axis=1)] - middle
    # Turning about (direction, moment) moves a point by direction x place + moment, which should be along the surface.
    weights = np.sqrt(areas / areas.sum())[:, None]
    moments, normals = weights * np.cross(places, normals), weights * normals
    fit = np.linalg.lstsq(normals, -moments, rcond=1e-3)[0]
    # One ring of facets, as on a shaft or a chamfer, fits any axis as a ball does. Its normals lean alike to its own.
    leaning = TIE * np.linalg.norm(weights * places) * (normals - weights * (weights.T @ normals))
    misses = np.vstack([moments + normals @ fit, leaning])
    direction = np.linalg.eigh(misses.T @ misses)[1][:, 0]
    point = np.cross(direction, fit @ direction)
    corners = triangles - middle - point
    turning = np.cross(direction, (corners + corners.mean(axis=1, keepdims=True)) / 2)
    slips = np.vecdot(turning, normals[:, None])
    spread = np.linalg.norm(weights[..., None] * turning) * np.linalg.norm(np.cross(normals, direction))
    return Axis(direction, middle + point) if np.linalg.norm(slips) < ROUND * spread else None


def square_axes(shape: Shape) -> np.ndarray:
    """Three directions (3, 3) at right angles, as rows, along which the most of its surface faces."""
    weighted = face_normals(shape.triangles)
    areas, normals = np.linalg.norm(weighted, axis=1), unit(weighted)
    tried = np.vstack([np.eye(3), normals[np.argsort(-areas)[:200]]])
    facing = (abs(tried @ normals.T) > np.cos(FLAT)) @ areas
    first = tried[facing.round(9).argmax()]
    across = abs(tried @ first) < np.sin(FLAT)
    second = tried[across][facing[across].round(9).argmax()] if across.any() else perpendicular(first)
    return frame_from_xy(first, second).T


def _patch(mesh: Mesh, face: int, angle: float) -> np.ndarray:
    """Which faces (f,) are joined to this one by edges that bend by less than the angle."""
    keys, normals = edge_keys(mesh.faces), unit(face_normals(mesh.triangles))
    order = np.argsort(keys)
    shared = keys[order[1:]] == keys[order[:-1]]
    first, second = order[1:][shared] // 3, order[:-1][shared] // 3
    gentle = np.vecdot(normals[first], normals[second]) > np.cos(angle)
    links = sparse.coo_array((np.ones(gentle.sum()), (first[gentle], second[gentle])), (len(normals),) * 2)
    labels = connected_components(links, directed=False)[1]
    return np.asarray(labels == labels[face])
