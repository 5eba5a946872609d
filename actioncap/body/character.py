"""A virtual human: named by sex and percentile, described by a character file, or the user's own rig."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import cast

from actioncap.body.anthropometry import PLAUSIBLE_RANGE, Sex, inconsistency, survey
from actioncap.body.hand import SIDES, Hand, Side
from actioncap.body.humanoid import humanoid
from actioncap.body.rig.loading import READERS, check_height, load_rig
from actioncap.body.rig.model import Rig
from actioncap.body.skeleton import Skeleton
from actioncap.errors import InputError, Location, unknown
from actioncap.xmlio import Node, read_xml

MAX_SHOE = 0.15
PERCENTILE_NAME = re.compile(r"(female|male)-p(\d+(?:\.\d+)?)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Character:
    name: str
    sex: Sex
    measurements: Mapping[str, float]  # all of ANSUR II's; metres, and kilograms for `weight`
    rig: Rig | None = None
    shoe: float = 0.0  # metres of sole and heel, which the measurements leave out

    @classmethod
    def of_rig(cls, name: str, rig: Rig) -> "Character":
        return cls(name, rig.sex, rig.measurements, rig)

    @cached_property
    def hands(self) -> dict[Side, Hand]:
        if self.rig:
            return self.rig.hands
        size = self.measurements["handlength"], self.measurements["handbreadth"]
        return {side: Hand.of_size(side, *size) for side in SIDES}

    @cached_property
    def skeleton(self) -> Skeleton:
        return self.rig.skeleton if self.rig else humanoid(self.measurements, self.hands["right"])


def check_shoe(shoe: float, where: Location | None = None) -> None:
    if not 0 <= shoe <= MAX_SHOE:
        raise InputError(f"a shoe adds 0 to {1000 * MAX_SHOE:g} mm, not {1000 * shoe:g} mm", where)


def load_character(name: str | Path, height: float | None = None) -> Character:
    """The character that a name such as `female-p05`, or the path of a character file or a rig, stands for.

    The percentile is that of stature; the other measurements are the mean of people of that sex and stature.
    A `height` in metres scales a rig, whatever its character file says, and no other character.
    """
    if match := PERCENTILE_NAME.fullmatch(str(name)):
        sex, percent = cast(Sex, match[1].lower()), float(match[2])
        if not 0 < percent < 100:
            raise InputError(f"character '{name}': a percentile lies between 0 and 100, such as p05 or p99.5")
        return _of_percentile(str(name).lower(), sex, percent)
    if not Path(name).is_file():
        raise InputError(
            f"unknown character '{name}'; give a name such as female-p05 or male-p95, a character file or a rig"
        )
    if Path(name).suffix.lower() in READERS:
        return Character.of_rig(Path(name).stem, load_rig(Path(name), height))
    return character_from_xml(read_xml(Path(name), "Character"), height)


@lru_cache(maxsize=16)
def _of_percentile(name: str, sex: Sex, percent: float) -> Character:
    """The same object each time, so that its skin is fitted once."""
    return Character(name, sex, survey(sex).complete({"stature": survey(sex).percentile("stature", percent)}))


def character_from_xml(root: Node, height: float | None = None) -> Character:
    name, sex = root.get("name") or root.file.name.partition(".")[0] or "character", cast(Sex | None, root.get("sex"))
    if root.get("rig") is not None:
        if root.get("percentile") or root.get("shoe") or root.child("Measurement"):
            raise root.error("a rig has its own measurements; only its height can be set")
        if (own := root.length("height")) is not None:
            check_height(own, root.where)
        return Character.of_rig(name, load_rig(root.path("rig"), height or own, sex, root.children("Bone")))
    if root.get("height") or root.child("Bone"):
        raise root.error("height and <Bone> belong to a rig; name its file with rig, or give a stature <Measurement>")
    if sex is None:
        raise root.error("<Character> needs the attribute sex, or a rig")
    check_shoe(shoe := root.length("shoe") or 0.0, root.where)
    return Character(name, sex, _measurements(root, sex), shoe=shoe)


def _measurements(root: Node, sex: Sex) -> dict[str, float]:
    people = survey(sex)
    known: dict[str, float] = {}
    for node in root.children("Measurement"):
        name = node["name"].lower()
        if name not in people.names:
            raise node.error(unknown("measurement", node["name"], people.names))
        if name in known:
            raise node.error(f"{name} is given twice")
        unit, scale = ("kg", 1.0) if name == "weight" else ("m", root.metres_per_unit)
        known[name] = float(node["value"]) * scale
        usual = people.percentile(name, 50)
        if not PLAUSIBLE_RANGE[0] <= known[name] / usual <= PLAUSIBLE_RANGE[1]:
            advice = "" if name == "weight" else '; set units on <Character>, such as units="mm"'
            raise node.error(f"{name} of {known[name]:g} {unit} is far from the usual {usual:.3g} {unit}{advice}")
    if percent := root.number("percentile"):
        if "stature" in known:
            raise root.error("percentile sets the stature, so give only one of the two")
        known["stature"] = people.percentile("stature", percent)
    measurements = people.complete(known)
    if why := inconsistency(sex, measurements):
        raise root.error(f"these measurements don't fit one body: {why}")
    return measurements
