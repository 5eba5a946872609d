"""The few bodies on which slow work is done once, so that anyone of about their size only has to adapt the result."""

import math
from functools import cache, lru_cache

from actioncap.body.anthropometry import Sex, survey
from actioncap.body.character import Character, load_character

NAMES = ("female-p05", "female-p50", "male-p50", "male-p95")
# Bodies are alike while none of these measurements differs by more than this factor.
SIZES, ALIKE = ("handlength", "handbreadth", "stature"), 1.3
# The body mass indices of the patterns.
BUILDS = (19.0, 23.0, 26.5, 30.0, 36.0)


@lru_cache(maxsize=16)
def stand_ins_for(character: Character) -> list[Character]:
    """Those who are like it: of its own sex first, and then the nearest. A rig has none, and nor has a stand-in."""
    if character.rig or any(character.measurements == other.measurements for other in _stand_ins()):
        return []

    def differences(other: Character) -> list[float]:
        return [abs(math.log(character.measurements[name] / other.measurements[name])) for name in SIZES]

    alike = [other for other in _stand_ins() if max(differences(other)) < math.log(ALIKE)]
    return sorted(alike, key=lambda other: (other.sex != character.sex, math.hypot(*differences(other))))


def pattern_for(character: Character) -> Character | None:
    """A body of the same sex and about as stout, whose skin shows where to look on its own. Not for a stand-in."""
    if not stand_ins_for(character):
        return None
    index = character.measurements["weight"] / character.measurements["stature"] ** 2
    return _pattern(character.sex, min(BUILDS, key=lambda build: abs(build - index)))


@cache
def _pattern(sex: Sex, build: float) -> Character:
    stature = survey(sex).percentile("stature", 50)
    return Character("pattern", sex, survey(sex).complete({"stature": stature, "weight": build * stature**2}))


@cache
def _stand_ins() -> list[Character]:
    return [load_character(name) for name in NAMES]
