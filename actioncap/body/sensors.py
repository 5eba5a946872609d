"""Collision sensors: spheres on the hand's bones, as a sensor file defines them."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from actioncap.body.hand import JOINT_NAMES, STANDARD_HAND, STANDARD_LENGTH, Hand, lateral_sign
from actioncap.errors import unknown
from actioncap.resources import DATA
from actioncap.xmlio import Node, element, numbers, parse_xml, read_xml, to_text

PALM = -1
# Bone lengths fitted to a tracker can be odd; the flesh on them is taken to stay within these multiples of the usual.
GIRTH_RANGE = (0.6, 1.5)


@dataclass(frozen=True, eq=False)
class Sensors:
    names: tuple[str, ...]
    joints: np.ndarray  # (n,) indices into the hand's joints
    offsets: np.ndarray  # (n, 3) centres in their joints' frames, metres
    radii: np.ndarray  # (n,)

    @cached_property
    def digits(self) -> np.ndarray:
        """For each sensor, its digit from 0 (thumb) to 4, or PALM. The ball of the thumb is part of the palm."""
        return np.where(self.joints <= 1, PALM, (self.joints - 1) // 4)

    def on(self, hand: Hand) -> "Sensors":
        """These sensors of the standard right hand, moved and scaled to another hand."""

        def lengths(of: Hand) -> np.ndarray:
            return np.append(of.bases[2, 0], np.column_stack([of.bones, np.ones(5)]))[self.joints]

        girth = float(np.clip(hand.girth, *np.multiply(GIRTH_RANGE, hand.length / STANDARD_LENGTH)))
        scales = np.column_stack([lengths(hand) / lengths(STANDARD_HAND), np.full((len(self.joints), 2), girth)])
        return Sensors(self.names, self.joints, self.offsets * scales * lateral_sign(hand.side), self.radii * girth)

    def centres(self, frames: np.ndarray) -> np.ndarray:
        """World positions (..., n, 3) under the hand's joint poses (..., 21, 4, 4)."""
        from actioncap.body.carrying import carried  # so that checking a file loads no compiler

        return carried(frames, self.joints, self.offsets)


@cache
def default_sensors() -> Sensors:
    return load_sensors(DATA / "hand.sensors.xml")


def load_sensors(path: Path) -> Sensors:
    return sensors_from_xml(read_xml(path, "Sensors"))


def sensors_to_text(sensors: Sensors) -> str:
    """XML, or nothing for the standard ones."""
    if sensors is default_sensors():
        return ""
    spheres = (
        element("Sensor", name=name, joint=JOINT_NAMES[joint], position=numbers(offset, 9), radius=numbers(radius, 9))
        for name, joint, offset, radius in zip(
            sensors.names, sensors.joints, sensors.offsets, sensors.radii, strict=True
        )
    )
    return to_text(element("Sensors", spheres))


def sensors_from_text(text: str) -> Sensors:
    return sensors_from_xml(parse_xml(text.encode(), Path("the stored sensors"))) if text else default_sensors()


def sensors_from_xml(root: Node) -> Sensors:
    nodes = list(root.children("Sensor"))
    for node in nodes:
        if node["joint"] not in JOINT_NAMES:
            raise node.error(unknown("joint", node["joint"], JOINT_NAMES))
        if float(node["radius"]) * root.metres_per_unit > STANDARD_LENGTH / 2:
            raise node.error('the sensor is larger than a hand; set units on <Sensors>, such as units="mm"')
    return Sensors(
        tuple(node["name"] for node in nodes),
        np.array([JOINT_NAMES.index(node["joint"]) for node in nodes]),
        np.array([node.lengths("position") for node in nodes]),
        np.array([node.length("radius") for node in nodes]),
    )
