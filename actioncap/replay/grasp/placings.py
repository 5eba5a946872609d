"""Proposes where a wrist might be, and how far the hand is closed there."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.flesh import Flesh
from actioncap.body.hand import JOINT_NAMES, lateral_sign
from actioncap.geometry.shape import spread_directions
from actioncap.geometry.transforms import X, Y, Z, apply, frame_from_xy, invert, make_pose, perpendicular, unit
from actioncap.models.prototypes import Prototype
from actioncap.replay.grasp.spans import Spans, Surface
from actioncap.replay.grasp.touch import Feeler
from actioncap.replay.stage import clearance

MOST_SPANS, MOST_FLAT_PLACES, ROLLS = 64, 12, 12
# A hand often lies aslant, along a shaft for one. Half of them do, with this deviation in radians.
TILT = np.radians(20)
CLOSURES = np.linspace(-0.5, 1.1, 9)
# A recorded grasp is also tried turned by these radians.
TURNS = np.radians([15, 30, 50, 80])
# In hand lengths: the skin between thumb and palm, and how far a hand may back off to get that out of the object.
WEB, BACKINGS = np.array([0.45, 0.1, -0.11]), np.array([0, 0.05, 0.1, 0.16, 0.24, 0.34, 0.46])


class Placings(NamedTuple):
    wrists: np.ndarray  # (n, 4, 4)
    closures: np.ndarray  # (n,) of the prototype


class Jaws(NamedTuple):
    """Of a hand in one type of grasp, at each of the CLOSURES."""

    frames: (
        np.ndarray
    )  # (n, 4, 4) in the hand's: midway between thumb and fingers, with X towards the fingers and Z the palm
    widths: np.ndarray  # (n,) falling

    @classmethod
    def of(cls, flesh: Flesh, prototype: Prototype) -> "Jaws":
        skeleton, spheres = flesh.hand.skeleton, flesh.spheres
        centres = flesh.centres(skeleton.clip(prototype.at(CLOSURES)))
        ends, thickness = [], 0.0
        for bones, fallback in zip(prototype.jaws, (spheres.joints <= 1, spheres.digits > 0), strict=True):
            own = [np.flatnonzero(spheres.joints == JOINT_NAMES.index(bone))[-1:] for bone in bones]
            chosen = next(
                found for found in (np.concatenate(own), np.flatnonzero(fallback), np.array([-1])) if len(found)
            )
            ends.append(centres[:, chosen].mean(axis=1))
            thickness += spheres.radii[chosen].mean()
        across, middles = ends[1] - ends[0], np.mean(ends, axis=0)
        widths = np.minimum.accumulate(np.linalg.norm(across, axis=1) - thickness)
        return cls(make_pose(middles, frame_from_xy(across, Y)), widths)


def across(feeler: Feeler, jaws: Jaws, spans: Spans, random: np.random.Generator) -> Placings:
    """With the jaws on each span, either way round and at every roll."""
    fitting = random.permutation(np.flatnonzero(spans.widths < jaws.widths[0]))[:MOST_SPANS]
    spans = Spans(*(values[fitting] for values in spans))
    closures = np.interp(-spans.widths, -jaws.widths, CLOSURES)
    in_hand = invert(jaws.frames)[np.abs(closures[:, None] - CLOSURES).argmin(axis=1)]
    poses = np.hstack([rolled(spans.middles, way * spans.axes, random) for way in (1, -1)])
    tilts = random.normal(0, TILT, (*poses.shape[:2], 3)) * random.integers(2, size=(len(poses), 1, 1))
    poses = poses @ make_pose(rotation=Rotation.from_rotvec(tilts.reshape(-1, 3)).as_matrix()).reshape(poses.shape)
    wrists, outwards = (poses @ in_hand[:, None]).reshape(-1, 4, 4), poses[..., :3, 2].reshape(-1, 3)
    # A span may lie deeper than the hand is, as in the middle of a wide box. The hand then backs off until it fits.
    flesh, backings = feeler.flesh, BACKINGS * feeler.flesh.hand.length
    web = apply(wrists, WEB * flesh.hand.length * lateral_sign(flesh.hand.side))
    inside = clearance(feeler.thing, web[:, None] + outwards[:, None] * backings[:, None], 0.001)[0] < 0
    wrists[:, :3, 3] += outwards * backings[inside.argmin(axis=1), None]
    return Placings(wrists, np.repeat(closures, 2 * ROLLS))


def against(flesh: Flesh, surface: Surface, random: np.random.Generator) -> Placings:
    """With the open palm to the surface at each point, at every roll. It is for what the hand can't get round."""
    first = Surface(*(values[:MOST_FLAT_PLACES] for values in surface))
    in_hand = invert(flesh.hand.grip @ make_pose(rotation=frame_from_xy(Z, X)))
    wrists = (rolled(first.points, first.normals, random) @ in_hand).reshape(-1, 4, 4)
    return Placings(wrists, np.zeros(len(wrists)))


def near_recorded(flesh: Flesh, grasp: np.ndarray) -> Placings:
    """The recorded grasp, and then the same turned about its middle."""
    turns = np.vstack([np.zeros(3), *np.multiply.outer(TURNS, spread_directions(24))])
    wrists = grasp @ make_pose(rotation=Rotation.from_rotvec(turns).as_matrix()) @ invert(flesh.hand.grip)
    return Placings(wrists, np.full(len(turns), 0.1))


def rolled(points: np.ndarray, axes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Poses (n, ROLLS, 4, 4) at points (n, 3), with X along the axes."""
    turns = 2 * np.pi / ROLLS * (np.arange(ROLLS) + random.random((len(points), 1)))
    first = perpendicular(unit(axes))[:, None]
    sideways = np.cos(turns)[..., None] * first + np.sin(turns)[..., None] * np.cross(axes[:, None], first)
    rotations = frame_from_xy(np.broadcast_to(axes[:, None], sideways.shape), sideways)
    return make_pose(np.broadcast_to(points[:, None], sideways.shape), rotations)
