"""Reads an annotated object (schemas/object.xsd)."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np

from actioncap.errors import Problems, unknown
from actioncap.scene.actuator import Actuator, Joint
from actioncap.scene.annotation import USUAL_FRICTION, USUAL_MASS, Affordance, Annotation, GraspType
from actioncap.scene.solids import Solids, solids_from_xml
from actioncap.xmlio import Node, load_xml

MAX_JOINTS = 3
# A value this far past a limit is only a rounding of it: in metres, and for a hinge in radians.
ROUNDING = {False: 0.00051, True: math.radians(0.51)}


def load_annotation(path: Path) -> Annotation:
    return load_xml(path, annotation_from_xml, "AnnotatedObject")


def annotation_from_xml(node: Node, problems: Problems) -> Annotation:
    """Of the root, or of an actuator's part."""
    visual, collision = (_solids(node, tag, problems) for tag in ("Visual", "Collision"))
    if not (node.child("Visual") or node.child("Collision") or node.where in problems.excused):
        problems.add(f"<{node.tag}> needs a <Visual> or a <Collision>", node.where)
    sites, directions, affordances, moving = {}, {}, [], []
    for site in node.children("Site"):
        with problems.noting():
            sites[site["name"]] = np.asarray(site.place("position"))
            if site.get("direction") is not None:
                directions[site["name"]] = _direction(site, "direction")
    for affordance in node.children("Affordance"):
        if affordance["site"] not in sites:
            problems.add(unknown("site", affordance["site"], sites), affordance.where)
        affordances.append(Affordance(affordance["site"], cast(GraspType | None, affordance.get("graspType"))))
    for part in node.children("Actuator"):
        piece = annotation_from_xml(part, problems)
        with problems.noting():
            moving.append((_actuator(part, problems), piece))
    mass, friction = node.number("mass") or USUAL_MASS, node.number("friction")
    friction = USUAL_FRICTION if friction is None else friction
    drawn = tuple(solid for solids in visual or collision for solid in solids.drawn)
    felt = tuple(solids.felt for solids in collision or visual)
    return Annotation(drawn, felt, sites, tuple(affordances), mass, friction, tuple(moving), directions)


def joint_values(node: Node, attribute: str, joints: Sequence[Joint], actuator: str) -> np.ndarray:
    """Rows (n, joints) of an attribute's lengths and degrees, in metres and radians. They must be within the limits."""
    written = np.asarray(node.numbers(attribute))
    if len(written) % len(joints) or (attribute != "via" and len(written) != len(joints)):
        raise node.error(f"{attribute} needs a number for each joint, and there are {len(joints)}")
    rows = written.reshape(-1, len(joints)) * [_scale(node, joint.angular) for joint in joints]
    for joint, values in zip(joints, rows.T, strict=True):
        for value in values[abs(values - np.clip(values, joint.lower, joint.upper)) > ROUNDING[joint.angular]]:
            allowed = f"{joint.describe(joint.lower)} to {joint.describe(joint.upper)}"
            raise node.error(f"{attribute} of {joint.describe(value)} is past the limits of '{actuator}', {allowed}")
    return np.clip(rows, [joint.lower for joint in joints], [joint.upper for joint in joints])


def _solids(node: Node, tag: str, problems: Problems) -> tuple[Solids, ...]:
    solids = []
    for solid in (solid for group in node.children(tag) for solid in group.children()):
        with problems.noting():
            solids.append(solids_from_xml(solid))
    return tuple(solids)


def _actuator(node: Node, problems: Problems) -> Actuator:
    joints = tuple(map(_joint, node.children("Hinge", "Slider")))
    if not 0 < len(joints) <= MAX_JOINTS:
        raise node.error(f"an <Actuator> needs 1 to {MAX_JOINTS} of <Hinge> and <Slider>")
    ways: dict[str, np.ndarray] = {}
    for state in node.children("State"):
        with problems.noting():
            if state["name"] in ways:
                raise state.error(f"the state '{state['name']}' is there twice")
            corners = [
                joint_values(state, name, joints, node["name"])
                for name in ("via", "value")
                if state.get(name) is not None
            ]
            ways[state["name"]] = np.vstack([np.zeros(len(joints)), *corners])
    return Actuator(node["name"], joints, ways)


def _joint(node: Node) -> Joint:
    angular, axis, position = node.tag == "Hinge", _direction(node, "axis"), node.place("position")
    scale = _scale(node, angular)
    lower, upper = (float(node.get(name) or unlimited) * scale for name, unlimited in (("min", "-inf"), ("max", "inf")))
    if lower > upper:
        raise node.error("min is above max")
    return Joint(
        angular,
        axis,
        np.zeros(3) if position is None else position,
        lower,
        upper,
        spring=node.number("spring") or 0.0,
        detent=node.number("detent") or 0.0,
        detent_step=(node.number("detentStep") or 0.0) * scale or None,
        friction=node.number("friction") or 0.0,
    )


def _direction(node: Node, attribute: str) -> np.ndarray:
    vector = np.asarray(node.numbers(attribute))
    if not (length := np.linalg.norm(vector)):
        raise node.error(f"{attribute} needs a direction, such as 0 0 1")
    return vector / length


def _scale(node: Node, angular: bool) -> float:
    return math.radians(1) if angular else node.metres_per_unit
