"""Where on a piece a hand goes, and with which types of grasp, when the task leaves that open."""

import numpy as np

from actioncap.actions.handling import Handling
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import apply, invert, unit
from actioncap.replay.arms import Arms
from actioncap.replay.grasp.errand import Errand
from actioncap.scene.annotation import GraspType

# So many of a piece's afforded places are tried.
PLACES_TRIED = 2
# In metres: how much of a piece a hand covers, how far from an edge it aims, and how deep a handle is.
HAND_ROOM, EDGE_MARGIN, HANDLE_DEPTH = 0.04, 0.06, 0.025
# Where a hand likes to work, from its shoulder in the body's frame; metres.
HANDY = np.array([0.4, 0.0, -0.25])
_SIDES = np.vstack([np.eye(3), -np.eye(3)])


def suitable_types(shape: Shape, hand_length: float) -> list[GraspType]:
    """The grasp types that people use for an object of these proportions, likeliest first."""
    thinnest, middling, longest = shape.extents / hand_length
    if longest < 0.15:
        return ["TIP", "PALMAR"]
    if middling < 0.15 or thinnest < 0.12:
        return ["PALMAR"]
    if longest > 0.5:
        return ["CYLINDRICAL", "PALMAR"]
    return ["SPHERICAL", "PALMAR", "CYLINDRICAL"] if middling > 0.3 else ["PALMAR", "SPHERICAL"]


class Places:
    def __init__(self, arms: Arms, side: Side) -> None:
        self._shoulder = arms.frames(arms.stance.posture, f"{side[0]}_shoulder")[:3, 3]
        self._outwards = arms.stance.root[:3, 1] * -lateral_sign(side)[1]
        self._handy = self._shoulder + arms.stance.root[:3, :3] @ HANDY

    def to_press(self, how: Handling, errand: Errand) -> tuple[np.ndarray, np.ndarray]:
        """A point of the surface, and its normal."""
        shape, back = errand.item.shape, invert(errand.poses[0])
        places = how.places or [_on_the_near_side(shape, apply(back, self._handy), apply(back, self._shoulder))]

        def backwards(found: tuple[np.ndarray, np.ndarray]) -> float:
            """How far the piece comes at the finger there. Of a switch's two ends, this picks the one that goes in."""
            return float((apply(back @ errand.poses[-1], found[0]) - found[0]) @ found[1])

        return min((shape.nearest_point(np.eye(4), place) for place in places), key=backwards)

    def to_grasp(self, how: Handling, errand: Errand) -> np.ndarray:
        """The few places (n, 3) that stay nearest to the hand's liking; none if anywhere will do."""
        shape, places, liked = errand.item.shape, how.places, self._handy
        if errand.shared:  # each hand keeps to its own side
            liked = shape.middle(errand.poses[0]) + self._outwards * shape.radius
            if len(places) < 2:
                aside = self._outwards @ errand.poses[0][:3, :3]
                extent = np.abs((shape.outline - shape.centre) @ aside).max()
                places = [shape.centre + aside * max(extent - HAND_ROOM / 2, 0)]
        elif not places and errand.item.actuator and shape.radius > HAND_ROOM:
            places = _protrusions(shape)
        elif not places and not errand.lifted and shape.radius > 3 * EDGE_MARGIN:
            places = [shape.nearest_point(np.eye(4), _handy_point(shape, apply(invert(errand.poses[0]), liked)))[0]]
        remoteness = [np.linalg.norm(apply(errand.poses, place) - liked, axis=1).max() for place in places]
        nearest = np.argsort(remoteness, kind="stable")[: PLACES_TRIED * (1 if how.places else 2)]
        return np.reshape(places, (-1, 3))[nearest]


def _handy_point(shape: Shape, hand_at: np.ndarray) -> np.ndarray:
    """The middle of a small object, or a place in a large one near to the hand."""
    half = (shape.upper - shape.lower) / 2
    room = np.where(half > 3 * EDGE_MARGIN, half - EDGE_MARGIN, 0.0)
    return shape.centre + np.clip(hand_at - shape.centre, -room, room)


def _on_the_near_side(shape: Shape, hand_at: np.ndarray, seen_from: np.ndarray) -> np.ndarray:
    half = (shape.upper - shape.lower) / 2
    faces = np.where(_SIDES != 0, shape.centre + _SIDES * half, _handy_point(shape, hand_at))
    areas = np.prod(np.where(_SIDES != 0, 1.0, half + 1e-4), axis=1)
    return faces[np.argmax(np.vecdot(unit(seen_from - faces), _SIDES) * np.sqrt(areas))]


def _protrusions(shape: Shape) -> list[np.ndarray]:
    """Places just inside the shape's furthest parts along each axis, where a handle would be."""
    vertices = shape.triangles.reshape(-1, 3)
    ends = [vertices[vertices @ side > (vertices @ side).max() - HANDLE_DEPTH] for side in _SIDES]
    return [(end.min(axis=0) + end.max(axis=0)) / 2 for end in ends]
