"""Makes sure that an open hand can come to its grasp and leave it. One that cages a rim has to open further. Metres."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from actioncap.body.flesh import Flesh
from actioncap.body.hand import TIPS
from actioncap.geometry.shape import spread_directions
from actioncap.geometry.transforms import apply, unit
from actioncap.models.prototypes import PROTOTYPES
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.obstacles.solids import Solid, touched

# The way is tested so far out, where the hand likes a berth; a want of the last costs one standard deviation.
STAND_OFFS, BERTH, BRUSH = np.arange(0.006, 0.07, 0.012), 0.002, 0.002
# The fingers open by at least this share of the hand's length, give or take the second.
MARGIN, MARGIN_GIVE = 0.12, 0.01
# The hand may open on as it began by these multiples, or go these shares of the way to its widest.
FURTHER, TOWARDS_WIDEST, WIDEST = (0.0, 0.5, 1.0, 2.0), (0.3, 0.55, 0.8, 1.0), PROTOTYPES["CYLINDRICAL"].at(-0.45)
# The costs of a radian of further opening, and of turning the approach by a right angle. Below the last, none is tried.
OPENING_COST, TURNING_COST, GOOD_ENOUGH = 3.0, 6.0, 4.0
_ASIDE = 0.9 * np.vstack([np.zeros(3), spread_directions(16)])


def with_way_out(grip: Grip, flesh: Flesh, wrist: np.ndarray, solids: Sequence[Solid]) -> Grip:
    """With an opening and an approach that brush least against solids, for a wrist (4, 4) among them."""
    hand, opening = flesh.hand, grip.opened - grip.angles

    def aperture(angles: np.ndarray) -> np.ndarray:
        tips = hand.keypoints(np.eye(4), angles)[..., TIPS[:3], :]
        return np.linalg.norm(tips[..., 1:, :] - tips[..., :1, :], axis=-1) / hand.length

    def costs(shapes: np.ndarray, ways: np.ndarray) -> np.ndarray:
        """(shapes, ways)"""
        centres = flesh.centres(shapes)[:, None, None] - (ways[:, None] * STAND_OFFS[:, None])[:, :, None]
        swept, total = apply(wrist, centres).reshape(-1, *centres.shape[-2:]), np.zeros(centres.shape[:2])
        for solid in compress(solids, touched(solids, swept, flesh.spheres.radii, BERTH)):
            wants = np.maximum(BERTH - solid.gaps(swept, flesh.spheres.radii, BERTH)[0], 0) / BRUSH
            total += np.sum(wants.reshape(*total.shape, len(STAND_OFFS), -1).max(axis=-1) ** 2, axis=-1)
        apertures = aperture(np.vstack([grip.angles, shapes]))
        narrow = np.maximum(MARGIN + apertures[0] - apertures[1:], 0).max(axis=1) / MARGIN_GIVE
        total += (narrow**2 + OPENING_COST * np.linalg.norm(shapes - grip.opened, axis=1))[:, None]
        return total + TURNING_COST * (1 - ways @ grip.approach)

    if costs(grip.opened[None], grip.approach[None]) < GOOD_ENOUGH:
        return grip
    changes = np.vstack([np.outer(FURTHER, opening), np.outer(TOWARDS_WIDEST, WIDEST - grip.opened)])
    shapes, ways = hand.skeleton.clip(grip.opened + changes), unit(grip.approach + _ASIDE)
    centres = apply(wrist, flesh.centres(shapes))
    gaps = np.min([solid.gaps(centres, flesh.spheres.radii, 0.0)[0] for solid in solids], axis=0, initial=0.0)
    shapes = shapes[(gaps > gaps[0] - BERTH).all(axis=-1)] if solids else shapes  # it can't open into anything
    shape, way = divmod(int(np.argmin(costs(shapes, ways))), len(ways))
    return replace(grip, opened=shapes[shape], approach=ways[way])
