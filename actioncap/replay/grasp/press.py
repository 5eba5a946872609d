"""Lays the index fingertip on a point, straight on or at a slant."""

import numpy as np

from actioncap.body.hand import JOINT_NAMES
from actioncap.geometry.shape import spread_directions
from actioncap.geometry.transforms import apply, frame_from_xy, invert, make_pose, perpendicular, unit
from actioncap.models.prototypes import POINTING
from actioncap.replay.arms import Arms
from actioncap.replay.grasp.effort import efforts
from actioncap.replay.grasp.grip import Grip, distinct
from actioncap.replay.grasp.opening import clearest_approach
from actioncap.replay.grasp.placings import ROLLS, rolled
from actioncap.replay.grasp.touch import SPHERE_RANGES, Feeler, probed

# Standard deviations: of the slant in radians, and of the hand's depth in anything in metres.
SLANT, CROWDING = np.radians(25), 0.002
# The finger presses with its tip and pad: this far from its length towards its underside.
PAD = 0.3
REACHED = 100
_TIP = JOINT_NAMES.index("index_distal_tip")


def press(arms: Arms, feeler: Feeler, point: np.ndarray, normal: np.ndarray, random: np.random.Generator) -> list[Grip]:
    """Some ways to do it, the best first."""
    flesh = feeler.flesh
    frames = flesh.hand.skeleton.frames(np.eye(4), POINTING)
    tip, along = frames[_TIP, :3, 3], unit(frames[_TIP, :3, 0] - PAD * frames[_TIP, :3, 2])
    slants = np.vstack([normal, spread_directions(60)])
    slants = slants[slants @ normal > 0.55]
    in_hand = invert(make_pose(tip, frame_from_xy(along, perpendicular(along))))
    wrists = (rolled(np.tile(point, (len(slants), 1)), -slants, random) @ in_hand).reshape(-1, 4, 4)
    # The tip stays over the point, as far off as it takes for the lowest skin to lie on the surface.
    skin = np.vstack([tip, flesh.posed(frames)[flesh.joints == _TIP - 1]]) - tip
    wrists[:, :3, 3] -= np.outer((normal @ wrists[:, :3, :3] @ skin.T).min(axis=1), normal)

    centres = apply(wrists[:, None], flesh.spheres.centres(frames))
    costs = np.repeat(np.arccos(np.minimum(slants @ normal, 1)) / SLANT, ROLLS) ** 2
    costs += probed(flesh.spheres, centres, feeler.thing + feeler.others, SPHERE_RANGES[1]).sunk / CROWDING**2
    tried = np.argsort(costs, kind="stable")[:REACHED]
    wrists, flaws, strains = wrists[tried], costs[tried], efforts(arms, feeler.errand, wrists[tried], tip)
    order = np.argsort(flaws + strains, kind="stable")

    def grip(i: int) -> Grip:
        approach = clearest_approach(feeler, wrists[i], POINTING, -normal @ wrists[i, :3, :3])
        return Grip(wrists[i], POINTING, POINTING, tip, approach, effort=strains[i], flaws=flaws[i])

    return [grip(i) for i in order[distinct(wrists[order])]]
