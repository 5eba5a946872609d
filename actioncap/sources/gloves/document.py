"""A calibration as XML (schemas/calibration.xsd). Its angles are in degrees."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np

from actioncap.body.hand import DIGITS, Hand, Side
from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.geometry.transforms import pose_from_rpy, rpy_from_rotation
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.gloves.response import GloveFit, Response
from actioncap.sources.gloves.sensors import QUANTITIES
from actioncap.xmlio import Element, Node, element, load_xml, numbers, parse_xml, to_text
from actioncap.xmlio.reader import validated

# In metres, from a small child's to beyond the largest adult's.
HAND_LENGTHS, HAND_BREADTHS = (0.1, 0.3), (0.04, 0.14)


def load_calibration(path: Path) -> Calibration:
    return load_xml(path, calibration_from_xml, "Calibration")


def calibration_from_text(text: str | None, source: str = "the stored calibration") -> Calibration:
    """No text is no calibration. `source` names it in messages."""
    if not text:
        return Calibration()
    problems = Problems()
    calibration = calibration_from_xml(validated(parse_xml(text.encode(), Path(source)), "Calibration"), problems)
    problems.raise_any()
    return calibration


def calibration_to_text(calibration: Calibration) -> str:
    """Empty if nothing is calibrated."""
    root = calibration_to_xml(calibration)
    return to_text(root) if len(root) else ""


def calibration_from_xml(root: Node, problems: Problems) -> Calibration:
    hands: dict[Side, Hand] = {}
    gloves: dict[tuple[Side, str], GloveFit] = {}
    for node in root.children("Hand"):
        with problems.noting():
            hands[cast(Side, node["side"])] = _hand(node)
    for node in root.children("Glove"):
        with problems.noting():
            gloves[cast(Side, node["side"]), node["model"]] = _glove(node)
    rooms = list(root.children("Room"))
    for extra in rooms[1:]:
        problems.add("there is a <Room> already", extra.where)
    if not rooms:
        return Calibration(hands, None, gloves)
    pose = pose_from_rpy(rooms[0].place("position"), rooms[0].angles("rotation"))
    return Calibration(hands, pose, gloves, tuple((rooms[0].get("devices") or "").split()))


def calibration_to_xml(calibration: Calibration) -> Element:
    return element("Calibration", _elements(calibration), version="1")


def check_hand_size(length: float, breadth: float | None, advice: str, where: Location | None = None) -> None:
    for name, size, (least, most) in (("length", length, HAND_LENGTHS), ("breadth", breadth, HAND_BREADTHS)):
        if size is not None and not least <= size <= most:
            expected = f"from {1000 * least:g} to {1000 * most:g} mm"
            raise InputError(f"a hand's {name} is {expected}, not {1000 * size:g} mm; {advice}", where)


def _hand(node: Node) -> Hand:
    side, advice = cast(Side, node["side"]), 'set units on the root, such as units="mm"'
    length, breadth, digits = node.length("length"), node.length("breadth"), list(node.children("Digit"))
    if length is not None and not digits:
        check_hand_size(length, breadth, advice, node.where)
        return Hand.of_size(side, length, breadth)
    if length or breadth or [digit["name"] for digit in digits] != list(DIGITS):
        raise node.error(f"a <Hand> takes either a length, or a <Digit> for each of {', '.join(DIGITS)} in that order")
    bases, bones = (np.array([digit.lengths(name) for digit in digits]) for name in ("base", "bones"))
    hand = Hand(side, bases, bones)
    check_hand_size(hand.length, None, advice, node.where)
    return hand


def _glove(node: Node) -> GloveFit:
    responses, touches = {}, {}
    for sensor in node.children("Sensor"):
        if (name := sensor["name"]) not in QUANTITIES:
            raise sensor.error(unknown("sensor", name, QUANTITIES))
        response = Response(float(sensor["offset"]), float(np.radians(float(sensor["gain"]))))
        if (cross_talk := sensor.numbers("crossTalk")) is not None:
            if not QUANTITIES[name].between:
                raise sensor.error("only a sensor between two fingers has crossTalk")
            response = response._replace(cross_talk=tuple(cross_talk.tolist()))
        responses[name] = response
    for touch in node.children("Touch"):
        if len(readings := touch["readings"].split()) != len(responses):
            raise touch.error(f"there are {len(readings)} readings for {len(responses)} sensors")
        touches[touch["finger"]] = dict(zip(responses, map(float, readings), strict=True))
    return GloveFit(responses, touches)


def _elements(calibration: Calibration) -> Iterator[Element]:
    for side, hand in calibration.hands.items():
        digits = (
            element("Digit", name=name, base=numbers(base, 5), bones=numbers(bones, 5))
            for name, base, bones in zip(DIGITS, hand.bases, hand.bones, strict=True)
        )
        yield element("Hand", digits, side=side)
    for (side, model), fit in calibration.gloves.items():
        yield element("Glove", _sensors_and_touches(fit), side=side, model=model)
    if (room := calibration.room) is not None:
        position, rotation = numbers(room[:3, 3], 5), numbers(np.degrees(rpy_from_rotation(room[:3, :3])), 4)
        yield element("Room", position=position, rotation=rotation, devices=" ".join(calibration.room_devices) or None)


def _sensors_and_touches(fit: GloveFit) -> Iterator[Element]:
    for name, (offset, gain, cross_talk) in fit.responses.items():
        talk = numbers(cross_talk, 4) if any(cross_talk) else None
        yield element("Sensor", name=name, offset=f"{offset:.6g}", gain=f"{np.degrees(gain):.6g}", crossTalk=talk)
    for finger, readings in fit.touches.items():
        yield element("Touch", finger=finger, readings=" ".join(f"{readings[name]:.6g}" for name in fit.responses))
