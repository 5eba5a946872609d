"""Proposes wrist poses (n, 4, 4) on an object, in its frame, each with a cost (n,) for how poor a start it is."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.geometry.shape import Shape, spread_directions
from actioncap.geometry.transforms import (
    X,
    apply,
    frame_from_xy,
    invert,
    make_pose,
    perpendicular,
    rotation_about,
    unit,
)
from actioncap.models.prototypes import Prototype
from actioncap.replay.grip import SLIPPING_COST, Gripper
from actioncap.replay.stage import Obstacle, clearance
from actioncap.scene.annotation import GraspType

_SIDES = np.vstack([np.eye(3), -np.eye(3)])
_DIRECTIONS, ROLLS = np.vstack([_SIDES, spread_directions(40)]), 12
# Turning a recorded grasp by this much costs as much as one standard deviation of discomfort.
FAITHFULNESS = np.radians(9)
# How far to look for the surface from the middle of a grasp, and how far from an edge to aim; metres.
DEEPEST, EDGE_MARGIN = 0.16, 0.06
HANDLE_DEPTH = 0.025


class Placings(NamedTuple):
    wrists: np.ndarray
    costs: np.ndarray

    def best(self, count: int) -> "Placings":
        order = np.argsort(self.costs, kind="stable")[:count]
        return Placings(self.wrists[order], self.costs[order])


def suitable_types(shape: Shape, hand_length: float) -> list[GraspType]:
    """The grasp types that people use for an object of these proportions, likeliest first."""
    thinnest, middling, longest = np.sort(shape.upper - shape.lower) / hand_length
    if longest < 0.2 or middling < 0.1:
        return ["TIP", "PALMAR"]
    if longest > 0.65 and longest > 1.4 * middling and thinnest > 0.12:
        return ["CYLINDRICAL", "PALMAR"]
    return ["PALMAR", "SPHERICAL", "CYLINDRICAL"]


def near_recorded(gripper: Gripper, grasp: np.ndarray) -> Placings:
    """The recorded grasp, and the same turned about its middle by up to a right angle."""
    turns = np.vstack([np.zeros(3), *(np.radians(degrees) * _DIRECTIONS[::2] for degrees in (15, 30, 50, 80))])
    wrists = grasp @ make_pose(rotation=Rotation.from_rotvec(turns).as_matrix()) @ invert(gripper.hand.grip)
    return Placings(wrists, np.sum(turns**2, axis=1) / FAITHFULNESS**2)


def all_round(
    gripper: Gripper, prototype: Prototype, shape: Shape, middle: np.ndarray, obstacles: list[Obstacle]
) -> Placings:
    """From every side and at every roll, with `middle` as deep in the hand as the surface lets it go."""
    pocket, approach = gripper.pocket(prototype)
    steps = np.linspace(0, DEEPEST, 33)
    rays = middle + steps[:, None] * _DIRECTIONS[:, None]
    solid = shape.distance(np.eye(4), rays.reshape(-1, 3), 0.01)[0].reshape(len(_DIRECTIONS), -1) < steps[1] / 2
    room = 0.6 * np.linalg.norm(pocket - 0.4 * gripper.hand.length * X) - 0.01
    # From inside a solid, such as a wheel's rim, the surface is the first one met; from a hollow, the last.
    depths = (steps * (np.cumprod(solid, axis=1) if solid[0, 0] else solid)).max(axis=1)
    places = middle + np.maximum(depths - room, 0)[:, None] * _DIRECTIONS
    wrists = _facing(pocket, approach, places, -_DIRECTIONS)

    centres = apply(wrists[:, None, None], gripper.centres(prototype.at(np.array([-0.1, 0.4, 0.9]))))
    distances, normals = clearance([Obstacle(shape, np.eye(4))], centres, 0.05)
    gaps, bearing = distances - gripper.sensors.radii, prototype.touching(gripper.sensors)
    loose = np.mean(gaps[..., bearing] ** 2, axis=-1) / 0.006**2
    sunk = np.sum(np.minimum(gaps, 0) ** 2, axis=-1) / 0.012**2
    fit = loose + sunk + SLIPPING_COST * gripper.slipping(normals, bearing) ** 2
    return Placings(wrists, fit.min(axis=1) + _crowding(gripper, centres[:, 1], obstacles) / 0.01**2)


def pointing_at(
    gripper: Gripper, angles: np.ndarray, point: np.ndarray, normal: np.ndarray, obstacles: list[Obstacle]
) -> Placings:
    """With the index fingertip on a point, straight on or at a slant. `obstacles` includes the object itself."""
    centres, tip = gripper.centres(angles), gripper.sensors.names.index("index-tip")
    pad = unit(unit(centres[tip] - centres[tip - 1]) + gripper.hand.skeleton.frames(np.eye(4), angles)[7, :3, 2] * -0.3)
    directions = np.vstack([normal, _DIRECTIONS[_DIRECTIONS @ normal > 0.5]])
    place = point + normal * gripper.sensors.radii[tip]
    wrists = _facing(centres[tip], pad, np.tile(place, (len(directions), 1)), -directions)
    slant = np.repeat(np.arccos(np.minimum(directions @ normal, 1)) / np.radians(30), ROLLS)
    return Placings(wrists, slant**2 + _crowding(gripper, apply(wrists[:, None], centres), obstacles) / 0.002**2)


def handy_point(shape: Shape, hand_at: np.ndarray, seen_from: np.ndarray | None = None) -> np.ndarray:
    """The middle of a small object, or a place on a large one near to the hand. `seen_from` picks one of its sides."""
    half = (shape.upper - shape.lower) / 2
    room = np.where(half > 3 * EDGE_MARGIN, half - EDGE_MARGIN, 0.0)
    point = shape.centre + np.clip(hand_at - shape.centre, -room, room)
    if seen_from is None:
        return (
            point
            if shape.distance(np.eye(4), point[None])[0][0] < EDGE_MARGIN
            else shape.nearest_point(np.eye(4), point)[0]
        )
    faces = np.where(_SIDES != 0, shape.centre + _SIDES * half, point)
    areas = np.prod(np.where(_SIDES != 0, 1.0, half + 1e-4), axis=1)
    return faces[np.argmax(np.vecdot(unit(seen_from - faces), _SIDES) * np.sqrt(areas))]


def protrusions(shape: Shape) -> list[np.ndarray]:
    """Places just inside the shape's furthest parts along each axis, where a handle would be."""
    vertices = shape.triangles.reshape(-1, 3)
    ends = [vertices[vertices @ side > (vertices @ side).max() - HANDLE_DEPTH] for side in _SIDES]
    return [(end.min(axis=0) + end.max(axis=0)) / 2 for end in ends]


def _facing(point: np.ndarray, axis: np.ndarray, places: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Wrist poses that put a point of the hand at each place, with its axis along that direction, at every roll."""
    in_hand = invert(make_pose(point, frame_from_xy(axis, perpendicular(axis))))
    rolls = make_pose(rotation=np.array([rotation_about(X, 2 * np.pi * i / ROLLS) for i in range(ROLLS)]))
    frames = make_pose(places, frame_from_xy(directions, np.array([perpendicular(d) for d in directions])))
    return (frames[:, None] @ rolls @ in_hand).reshape(-1, 4, 4)


def _crowding(gripper: Gripper, centres: np.ndarray, obstacles: list[Obstacle]) -> np.ndarray:
    """The sum of the squared depths of sensors (..., n, 3) in obstacles."""
    return np.sum(np.minimum(clearance(obstacles, centres, 0.03)[0] - gripper.sensors.radii, 0) ** 2, axis=-1)
