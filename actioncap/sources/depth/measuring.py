"""Measures a person's hand from depth images: its length and its breadth, on which all else is scaled. Metres."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import STANDARD_BREADTH, STANDARD_LENGTH, Hand, Side
from actioncap.errors import InputError, Location
from actioncap.sources.depth.camera import Shot, View
from actioncap.sources.depth.fitting import Evidence, Fit, Fitter, expected
from actioncap.sources.depth.following import FINAL_POINTS, Scope, Sighting
from actioncap.sources.depth.limbs import limbs_in
from actioncap.sources.depth.subject import LENGTHS

# A measured length may differ from a stated one by this share.
TOLERANCE = 0.1
# The standard deviations of the logarithms of a hand's length, and of its breadth for that length.
SPREADS = np.array([0.1, 0.04])
# The steps of the search, as such logarithms.
STEPS = (0.06, 0.03, 0.015)
LIMBS_TRIED, STARTS = 3, 24


class Measurement(NamedTuple):
    length: float
    breadth: float
    area: float  # m² of the hand that was seen

    @property
    def is_usual(self) -> bool:
        return abs(np.log(self.length / STANDARD_LENGTH)) < 0.15


def measurements(views: Sequence[View], sides: Sequence[Side], random: np.random.Generator) -> Iterator[Measurement]:
    """Of the nearest hand in one instant, if there is one."""
    shot = Shot.of(views)
    for limb in limbs_in(views)[:LIMBS_TRIED]:
        found = []
        for side in sides:
            scope = Scope(Fitter(Hand.of_size(side)), views, shot, [], random)
            if (seen := scope.find(limb, STARTS)) and seen.signs.are_promising:
                fitter, fit = _resized(seen, shot, side)
                if (seen := scope._replace(fitter=fitter).settle(fit, STARTS)) and seen.signs.suffice_to_begin:
                    found.append((seen, side))
        if found:
            seen, side = min(found, key=lambda entry: entry[0].misfit)
            hand = _resized(seen, shot, side)[0].hand
            yield Measurement(hand.length, hand.girth * STANDARD_BREADTH, seen.signs.area)
            return


def consensus(found: Sequence[Measurement], stated: float | None = None, where: Location | None = None) -> Hand:
    """The median of the half in which most of the hand is seen: a fist hides its length."""
    length, breadth, _ = np.median(sorted(found, key=lambda each: each.area)[len(found) // 2 :], axis=0)
    seen = f"the hand measures {1000 * length:.0f} mm"
    if stated and abs(length / stated - 1) > TOLERANCE:
        raise InputError(f"{seen}, not {1000 * stated:.0f} mm; check that, the focal length and the depth unit", where)
    if not LENGTHS[0] <= (stated or length) <= LENGTHS[1]:
        raise InputError(f"{seen}, which no adult's does; check the focal length and the depth unit", where)
    return Hand.of_size("right", stated or length, breadth)


def _resized(seen: Sighting, shot: Shot, side: Side) -> tuple[Fitter, Fit]:
    """A compass search, with the pose fitted again at each size."""
    evidence, prior = Evidence.of(shot, seen.cloud, FINAL_POINTS), expected(seen.fit.angles)

    def tried(size: np.ndarray, start: Fit) -> tuple[float, Fitter, Fit]:
        fitter = Fitter(Hand.of_size(side, STANDARD_LENGTH * np.exp(size[0]), STANDARD_BREADTH * np.exp(size.sum())))
        fit = fitter.fit(evidence, start.wrist, start.angles, prior, 6)
        return fit.error + float(np.sum((size / SPREADS) ** 2)), fitter, fit

    size = np.zeros(2)
    best = tried(size, seen.fit)
    for step in STEPS:
        for way in np.array([[1, 0], [-1, 0], [1, -1], [-1, 1]]):
            while (other := tried(size + step * way, best[2]))[0] < best[0]:
                size, best = size + step * way, other
    return best[1:]
