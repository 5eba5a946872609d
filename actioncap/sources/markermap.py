"""Reads a marker map (schemas/markers.xsd): what each marker of a recording is stuck on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from actioncap.body.hand import DIGITS, JOINT_NAMES, TIPS, Side
from actioncap.errors import Location, unknown
from actioncap.xmlio import Node, read_xml
from actioncap.xmlio.writer import Element, element

USUAL_HEIGHT = 0.007


class Marker(NamedTuple):
    name: str
    where: Location
    position: np.ndarray | None = None  # on its rigid body, if known


@dataclass(frozen=True)
class HandMarkers:
    back: list[Marker]
    on_joints: list[tuple[Marker, int]]  # with the index of the joint, or of the tip for one on a nail
    height: float  # from the skin to a marker's centre, metres

    @property
    def markers(self) -> list[Marker]:
        return [*self.back, *(marker for marker, _ in self.on_joints)]


@dataclass(frozen=True)
class MarkerMap:
    hands: dict[Side, HandMarkers]
    objects: dict[str, list[Marker]]
    body_points: dict[str, Marker]

    def markers(self) -> Iterator[Marker]:
        for hand in self.hands.values():
            yield from hand.markers
        for markers in self.objects.values():
            yield from markers
        yield from self.body_points.values()


def load_marker_map(path: Path) -> MarkerMap:
    return marker_map_from_xml(read_xml(path, "MarkerMap"))


def marker_map_from_xml(root: Node) -> MarkerMap:
    return MarkerMap(
        {cast(Side, node["side"]): _hand(node) for node in root.children("Hand")},
        {node["id"]: _rigid(node, "Marker") for node in root.children("Object")},
        {node["name"]: _marker(node) for node in root.children("BodyPoint")},
    )


def marker_map_to_xml(hands: Mapping[Side, HandMarkers]) -> Element:
    """For markers of the usual height, whose places on the back of the hand are left to be learned."""

    def on_joint(marker: Marker, joint: int) -> Element:
        if joint in TIPS:
            return element("Fingertip", marker=marker.name, finger=DIGITS[TIPS.tolist().index(joint)])
        return element("Joint", marker=marker.name, name=JOINT_NAMES[joint])

    def children(hand: HandMarkers) -> list[Element]:
        return [*(element("Back", marker=marker.name) for marker in hand.back), *starmap(on_joint, hand.on_joints)]

    return element(
        "MarkerMap", [element("Hand", children(hand), side=side) for side, hand in hands.items()], version="1"
    )


def _marker(node: Node) -> Marker:
    return Marker(node["marker"], node.where, node.lengths("position"))


def _rigid(parent: Node, tag: str) -> list[Marker]:
    markers = [_marker(node) for node in parent.children(tag)]
    if len({marker.position is None for marker in markers}) > 1:
        raise parent.error(f"give a position to every <{tag}> here, or to none")
    return markers


def _hand(node: Node) -> HandMarkers:
    on_joints = [(_marker(tip), int(TIPS[DIGITS.index(tip["finger"])])) for tip in node.children("Fingertip")]
    for joint in node.children("Joint"):
        if joint["name"] not in JOINT_NAMES:
            raise joint.error(unknown("joint", joint["name"], JOINT_NAMES))
        on_joints.append((_marker(joint), JOINT_NAMES.index(joint["name"])))
    back = _rigid(node, "Back")
    if back and back[0].position is None and (len(back) < 3 or len(on_joints) < 2):
        raise node.error("<Back> markers need positions, unless there are three of them and two more on the fingers")
    height = node.length("markerHeight")
    return HandMarkers(back, on_joints, USUAL_HEIGHT if height is None else height)
