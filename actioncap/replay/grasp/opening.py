"""How a hand opens from its grasp, and along which line it comes and goes."""

import numpy as np

from actioncap.body.solver import Prior
from actioncap.geometry.shape import spread_directions
from actioncap.geometry.transforms import X, apply, unit
from actioncap.models.postures import PostureModel
from actioncap.models.prototypes import Prototype
from actioncap.replay.grasp.closing import Firmness, Hands, close
from actioncap.replay.grasp.touch import SPHERE_RANGES, Feeler, probed

# The hand would like to open by this much of its prototype's range, give or take these radians at a joint.
OPENING, GIVE = 0.5, np.radians(12)
# With the wrist still, bearing bones are drawn to a gap from the object.
LETTING_GO = Firmness(6, tips=0.002, bones=0.01, depth=0.0006, shift=0.0, turn=0.0, reach=0.03, gap=0.017)
# It stops at the last of so many steps that sinks no more than these metres deeper into anything.
OPENING_STEPS, GRAZE = 7, 0.0015
# The way in is tested at these metres out. The hand likes this much room, and brushes by a deviation of the last.
STAND_OFFS, BERTH, BRUSH = np.linspace(0.01, 0.08, 6), 0.005, 0.005
# How much it prefers to come in palm first.
PALM_FIRST = 3.0


def opened(feeler: Feeler, hand: Hands, prototype: Prototype, bearing: np.ndarray, model: PostureModel) -> np.ndarray:
    """The posture (22,) that is wider than the object, as far as other things leave room."""
    skeleton, angles = feeler.flesh.hand.skeleton, hand.angles[0]
    wide = skeleton.clip(model.towards(angles, angles + OPENING * (prototype.wide - prototype.narrow), 1.0))
    prior = Prior(wide[None], np.eye(len(wide)) / GIVE**2)
    widest = close(skeleton.linkage, feeler.roughly, hand, prior, bearing, LETTING_GO).angles[0]
    # Fingers that are in a handle, or on the table, can't open far.
    steps = model.path(angles, widest, np.linspace(0, 1, OPENING_STEPS))
    depths = -feeler.finely(np.repeat(hand.wrists, len(steps), axis=0), steps).whole.gaps.min(axis=1)
    return steps[np.argmin(np.append(depths < max(depths[0], 0) + GRAZE, False)) - 1]


def palm_first(feeler: Feeler, angles: np.ndarray, bearing: np.ndarray) -> np.ndarray:
    """In the hand's frame: the direction from the middle of the palm to the middle of the grasp."""
    hand, spheres = feeler.flesh.hand, feeler.spheres
    centres, bears = feeler.flesh.centres(angles), np.isin(spheres.joints, bearing)
    groups = [group for group in (bears & (spheres.digits == 0), bears & (spheres.digits > 0)) if group.any()]
    middle = np.mean([centres[group].mean(axis=0) for group in groups] or [hand.grip[:3, 3]], axis=0)
    return unit(middle - 0.3 * hand.length * X)


def clearest_approach(feeler: Feeler, wrist: np.ndarray, angles: np.ndarray, liked: np.ndarray) -> np.ndarray:
    """The direction in the hand's frame, near to the liked one, along which it brushes least against anything."""
    directions = unit(liked + 1.2 * np.vstack([np.zeros(3), spread_directions(40)]))
    centres = feeler.flesh.centres(angles)
    sweeps = apply(wrist, centres - np.multiply.outer(STAND_OFFS, directions)[:, :, None])
    gaps = probed(feeler.spheres, sweeps, feeler.thing + feeler.others, SPHERE_RANGES[1]).gaps
    brushing = np.sum(np.minimum(gaps - BERTH, 0) ** 2, axis=(0, 2)) / BRUSH**2
    return directions[np.argmin(brushing - PALM_FIRST * directions @ liked)]
