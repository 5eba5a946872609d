"""Reads and writes the `Adjust` children of an object or an actor."""

import numpy as np

from actioncap.geometry.transforms import unit
from actioncap.scene.actuator import Joint
from actioncap.scene.adjustable import Adjustment
from actioncap.xmlio import Element, Node, element, numbers

LONGEST_TRAVEL, WIDEST_TURN = 10.0, 360.0  # metres and degrees, to either side
MOST_ON_ONE = 6


def adjustments_of(node: Node, earlier: tuple[Adjustment, ...] = ()) -> tuple[Adjustment, ...]:
    """Each takes the place of an earlier one of its name."""
    found: dict[str, Adjustment] = {}
    for child in node.children("Adjust"):
        if child["name"] in found:
            raise child.error(f"there is an <Adjust> named '{child['name']}' here already")
        if len(found) == MOST_ON_ONE:
            raise child.error(f"<{node.tag}> has more adjustments than the limit of {MOST_ON_ONE}")
        found[child["name"]] = Adjustment(child["name"], _joint(child))
    return tuple(({adjustment.name: adjustment for adjustment in earlier} | found).values())


def adjustment_to_xml(adjustment: Adjustment) -> Element:
    joint = adjustment.joint
    lower, upper = (numbers(np.degrees(end) if joint.angular else end, 4) for end in (joint.lower, joint.upper))
    way = {"about" if joint.angular else "along": numbers(joint.axis, 6)}
    pivot = numbers(joint.position, 4) if joint.position.any() else None
    return element("Adjust", (), None, name=adjustment.name, **way, pivot=pivot, min=lower, max=upper)


def _joint(node: Node) -> Joint:
    along, about, pivot = node.numbers("along"), node.numbers("about"), node.place("pivot")
    if (along is None) == (about is None):
        raise node.error("<Adjust> needs either along, for a direction, or about, for an axis")
    angular, axis = along is None, np.asarray(about if along is None else along)
    if np.linalg.norm(axis) < 1e-6:
        raise node.error(f"{'about' if angular else 'along'} has no length, so it gives no direction")
    if pivot is not None and not angular:
        raise node.error("pivot goes with about; a slide has none")
    ends = np.array([node["min"], node["max"]], dtype=float) * (1 if angular else node.metres_per_unit)
    if ends[0] > ends[1]:
        raise node.error(f"min ({node['min']}) is above max ({node['max']})")
    furthest = np.abs(ends).max()
    if angular and furthest > WIDEST_TURN:
        raise node.error(f"a turn of {furthest:g} degrees is over the limit of {WIDEST_TURN:g}")
    if not angular and furthest > LONGEST_TRAVEL:
        advice = 'if it is in millimetres, add units="mm" to the root'
        raise node.error(f"a travel of {furthest:g} m is over the limit of {LONGEST_TRAVEL:g} m; {advice}")
    lower, upper = (np.radians(ends) if angular else ends).tolist()
    return Joint(angular, unit(axis), np.zeros(3) if pivot is None else pivot, lower, upper)
