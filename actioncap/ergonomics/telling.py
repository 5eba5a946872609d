"""Which body measurements tell those who fail from those who don't."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from actioncap.ergonomics.population import Person
from actioncap.ergonomics.summary import Cause

# Those of ANSUR II's that designers work with. Trying all 93 on a few people would find one that tells by chance.
_ALWAYS = {
    "stature": "Stature",
    "thumbtipreach": "Thumb-tip reach",
    "handlength": "Hand length",
    "bideltoidbreadth": "Shoulder breadth",
    "weight": "Weight",
}
_STANDING = {"acromialheight": "Shoulder height", "trochanterionheight": "Hip height", "waistdepth": "Waist depth"}
_SEATED = {
    "overheadfingertipreachsitting": "Seated overhead reach",
    "sittingheight": "Sitting height",
    "eyeheightsitting": "Seated eye height",
    "buttockkneelength": "Buttock-knee length",
    "kneeheightsitting": "Seated knee height",
    "hipbreadthsitting": "Seated hip breadth",
    "abdominalextensiondepthsitting": "Seated belly depth",
}
TITLES = _ALWAYS | _STANDING | _SEATED


class Telling(NamedTuple):
    name: str  # one of TITLES
    cause: Cause
    strength: float  # the area under the ROC curve: 0.5 is chance, and at 1 a threshold parts the people exactly
    medians: tuple[float, float]  # of those whom the cause stops, and of the others


def most_telling(people: Sequence[Person], cause: Cause, *, seated: bool) -> Telling | None:
    """For one cause, since the short may fail at a reach and the tall at a roof. None if it stops everyone."""
    stopped = np.array([person.id in cause.misses_mm for person in people])
    if stopped.all():
        return None
    names = [*_ALWAYS, *(_SEATED if seated else _STANDING)]
    sizes = np.array([[person.measurements[name] for name in names] for person in people])
    areas = (rankdata(sizes, axis=0)[stopped].mean(axis=0) - (stopped.sum() + 1) / 2) / (~stopped).sum()
    strengths = np.maximum(areas, 1 - areas).round(9)
    best = strengths.argmax()
    medians = float(np.median(sizes[stopped, best])), float(np.median(sizes[~stopped, best]))
    return Telling(names[best], cause, float(strengths[best]), medians)
