"""The changes that the form makes to an `.xso`. Elements go by their index; values are millimetres and degrees."""

from collections.abc import Callable
from typing import Any

import numpy as np

from actioncap.errors import InputError
from actioncap.scene.actuator import Actuator, Joint
from actioncap.workflows.studio.annotate.description import page_scale
from actioncap.workflows.studio.annotate.faces import axis_of_face, face_near
from actioncap.workflows.studio.annotate.grouping import attach, declare, fresh_name, leave_out
from actioncap.workflows.studio.annotate.sheet import Sheet, children, holder_of, parent
from actioncap.workflows.studio.annotate.writing import direction_text, lengths_text, values_text
from actioncap.workflows.studio.stage.writing import checked
from actioncap.xmlio import element as make
from actioncap.xmlio import numbers, to_text
from actioncap.xmlio.source import Source, Written

JOINTS = ("Hinge", "Slider")


def rename(sheet: Sheet, element: int, value: str) -> Source:
    named, source = sheet.element(element, "Actuator", "State", "Site"), sheet.source
    if not (isinstance(value, str) and value.strip() and value.isprintable()):
        raise InputError("give it a name")
    for offer in _offers(sheet, named):
        source = source.set(offer.index, {"site": value.strip()})
    return source.set(element, {"name": value.strip()})


def set_axis(sheet: Sheet, element: int, value: list[float]) -> Source:
    return sheet.source.set(sheet.element(element, *JOINTS).index, {"axis": direction_text(checked(value, 3))})


def set_position(sheet: Sheet, element: int, value: list[float]) -> Source:
    placed = sheet.element(element, "Hinge", "Site")
    return sheet.source.set(placed.index, {"position": lengths_text(checked(value, 3) / 1000, sheet.root)})


def set_force(sheet: Sheet, element: int, which: str, value: float | None) -> Source:
    if which not in ("spring", "detent", "friction"):
        raise InputError("a joint's forces are spring, detent and friction")
    written = None if value is None else numbers(checked([value], 1), 4)
    return sheet.source.set(sheet.element(element, *JOINTS).index, {which: written})


def set_mass(sheet: Sheet, value: float) -> Source:
    return sheet.source.set(0, {"mass": numbers(checked([value], 1), 4)})


def set_limit(sheet: Sheet, element: int, which: str, value: float | None) -> Source:
    """A state that is at the limit goes along with it, and one that would be beyond it is brought in."""
    if which not in ("min", "max"):
        raise InputError("a joint's limits are min and max")
    actuator, number, joint = _joint(sheet, element)
    if value is None:
        return sheet.source.set(element, {which: None})
    limit, (old, sign) = (
        checked([value], 1)[0] / page_scale(joint),
        {"min": (joint.lower, -1), "max": (joint.upper, 1)}[which],
    )
    source = sheet.source.set(element, {which: values_text([limit], [joint], sheet.root)})
    for state in children(source, holder_of(source, actuator.name), "State"):
        values = actuator.states[state.node["name"]].copy()
        if np.isclose(values[number], old) or sign * (values[number] - limit) > 0:
            values[number] = limit
            source = source.set(state.index, {"value": values_text(values, actuator.joints, sheet.root)})
    return source


def set_state(sheet: Sheet, element: int, value: list[float]) -> Source:
    actuator = sheet.controls[parent(sheet.element(element, "State").node)["name"]][0]
    return sheet.source.set(element, {"value": _setting(sheet, actuator, value)})


def add_state(sheet: Sheet, element: int, value: list[float]) -> Source:
    holder = sheet.element(element, "Actuator")
    actuator = sheet.controls[holder.node["name"]][0]
    name = next(it for count in range(1, len(actuator.states) + 2) if (it := f"state-{count}") not in actuator.states)
    state = make("State", name=name, value=_setting(sheet, actuator, value))
    return sheet.source.insert(children(sheet.source, holder, "State", *JOINTS)[-1].index, to_text(state))


def add_site(sheet: Sheet, part: int) -> Source:
    """In the middle of the part, to be moved from there."""
    chosen, source = sheet.part(part), sheet.source
    site = make("Site", name=fresh_name(source, "Site", "site"), position=lengths_text(chosen.shape.centre, sheet.root))
    holder = holder_of(source, chosen.control)
    return source.insert(children(source, holder, "Visual", "Collision", "Site")[-1].index, to_text(site))


def set_use(sheet: Sheet, element: int, value: str) -> Source:
    """How a hand uses a site: with a grasp type, by a `press`, or with an empty value not of its own accord."""
    site = sheet.element(element, "Site")
    offers, grasp = _offers(sheet, site), None if value == "press" else str(value)
    if not value:
        return _without(sheet.source, offers)
    if offers:
        return sheet.source.set(offers[0].index, {"graspType": grasp})
    return sheet.source.insert(element, to_text(make("Affordance", site=site.node["name"], graspType=grasp)))


def remove(sheet: Sheet, element: int) -> Source:
    gone = sheet.element(element, "State", "Site")
    return _without(sheet.source, [gone, *_offers(sheet, gone)])


def put_on_face(sheet: Sheet, element: int, part: int, point: list[float]) -> Source:
    """A site goes to the point. A joint takes the face's axis, and a button then moves into the face."""
    placed, mesh, at = sheet.element(element, "Site", *JOINTS), sheet.part(part).mesh, checked(point, 3) / 1000
    face, normal = face_near(mesh, at)
    if placed.node.tag == "Site":
        facing = placed.node.get("direction") and direction_text(normal)
        return sheet.source.set(element, {"position": lengths_text(at, sheet.root), "direction": facing})
    (actuator, _, joint), (direction, through) = _joint(sheet, element), axis_of_face(mesh, face)
    inwards = actuator.is_button and abs(direction @ normal) > 0.5
    direction = direction * (-1 if direction @ (-normal if inwards else joint.axis) < -1e-3 else 1)
    position = {"position": lengths_text(through, sheet.root)} if joint.angular else {}
    return sheet.source.set(element, {"axis": direction_text(direction), **position})


def _joint(sheet: Sheet, element: int) -> tuple[Actuator, int, Joint]:
    """Its actuator, which of that one's joints it is, and itself."""
    node = sheet.element(element, *JOINTS).node
    actuator, number = sheet.controls[parent(node)["name"]][0], list(parent(node).children(*JOINTS)).index(node)
    return actuator, number, actuator.joints[number]


def _setting(sheet: Sheet, actuator: Actuator, value: list[float]) -> str:
    values = checked(value, len(actuator.joints)) / [page_scale(joint) for joint in actuator.joints]
    return values_text(values, actuator.joints, sheet.root)


def _offers(sheet: Sheet, named: Written) -> list[Written]:
    """The affordances of an element that is a site."""
    offers = (it for it in sheet.source.elements if it.node.tag == "Affordance" and named.node.tag == "Site")
    return [offer for offer in offers if offer.node["site"] == named.node["name"]]


def _without(source: Source, elements: list[Written]) -> Source:
    for index in sorted((it.index for it in elements), reverse=True):
        source = source.remove(index)
    return source


_IN_PLACE = rename, set_axis, set_position, set_force, set_mass, set_limit, set_state, set_use, put_on_face
EDITS: dict[str, Callable[..., Any]] = {
    edit.__name__: edit for edit in (*_IN_PLACE, add_state, add_site, remove, declare, attach, leave_out)
}
