"""Reads and writes a scene's `Actor`, and checks it against the objects."""

import math

import numpy as np

from actioncap.errors import Problems, unknown
from actioncap.scene.adjust_xml import adjustment_to_xml, adjustments_of
from actioncap.scene.adjustable import Mark, Pedal
from actioncap.scene.adjusting import Mechanism
from actioncap.scene.marks import pieces_of
from actioncap.scene.model import Actor, Scene
from actioncap.xmlio import Element, Node, element, numbers

MAX_MARKS = 16
LONGEST_STROKE = 0.5  # metres


def actor_node(root: Node) -> Node | None:
    nodes = list(root.children("Actor"))
    if len(nodes) > 1:
        raise nodes[1].error("a scene has only one <Actor>")
    return next(iter(nodes), None)


def actor_from_xml(node: Node) -> Actor:
    seated, lean = node.get("posture") != "standing", node.number("maxLean")
    if lean is not None and lean > 90:
        raise node.error(f"maxLean is in degrees from upright, so at most 90, not {lean:g}")
    if len(marks := list(node.children("Pedal", "See"))) > MAX_MARKS:
        raise marks[-1].error(f"{len(marks)} pedals and sights are over the limit of {MAX_MARKS}")
    if not seated and (pedal := node.child("Pedal")):
        raise pedal.error("a <Pedal> needs a seated actor")
    for child in node.children("Adjust"):
        if child.get("about"):
            raise child.error("an actor can be adjusted along a direction, but not about an axis")
    return Actor(
        seated,
        np.asarray(node.place("position")),
        math.radians(node.number("heading") or 0),
        seat=node.get("seat"),
        max_lean=None if lean is None else math.radians(lean),
        adjustments=adjustments_of(node),
        pedals=tuple(map(_pedal, node.children("Pedal"))),
        sights=tuple(map(_mark, node.children("See"))),
    )


def check_actor(node: Node, scene: Scene, problems: Problems) -> None:
    """That the objects and sites which it names are there, and that its seat doesn't tip it."""
    for naming, attribute in [(node, "seat"), *((child, "object") for child in node.children("Pedal", "See"))]:
        if (name := naming.get(attribute)) is None or {name, name.rpartition(".")[0]} & problems.excused:
            continue
        if name not in scene.objects:
            problems.add(unknown(attribute, name, scene.objects), naming.where)
        elif site := naming.get("site"):
            if site not in (sites := [it for piece in pieces_of(scene, name) for it in piece.annotation.sites]):
                problems.add(f"'{name}': {unknown('site', site, sites)}", naming.where)
        elif naming is node and (mechanism := Mechanism(scene)).angular[list(mechanism.actor_chain)].any():
            problems.add(f"the seat '{name}' is adjusted about an axis, but an actor can only slide", node.where)


def actor_to_xml(actor: Actor) -> Element:
    children = [*map(adjustment_to_xml, actor.adjustments)]
    for foot, mark, stroke in actor.pedals:
        children.append(_mark_to_xml("Pedal", mark, foot=foot, stroke=numbers(stroke, 4) if stroke else None))
    return element(
        "Actor",
        children + [_mark_to_xml("See", mark) for mark in actor.sights],
        posture="seated" if actor.seated else "standing",
        position=numbers(actor.position, 3),
        heading=numbers(math.degrees(actor.heading), 1),
        seat=actor.seat,
        maxLean=None if actor.max_lean is None else numbers(math.degrees(actor.max_lean), 1),
    )


def _pedal(node: Node) -> Pedal:
    if (stroke := node.length("stroke") or 0.0) > LONGEST_STROKE:
        advice = 'if it is in millimetres, add units="mm" to the root'
        raise node.error(f"a stroke of {stroke:g} m is over the limit of {LONGEST_STROKE:g} m; {advice}")
    return Pedal("left" if node["foot"] == "left" else "right", _mark(node), stroke)


def _mark(node: Node) -> Mark:
    mark = Mark(node.get("object"), node.get("site"), node.place("position"))
    if mark.object is None and (mark.site or mark.position is None):
        raise node.error(f"<{node.tag}> needs an object {'for its site' if mark.site else 'or a position'}")
    if mark.site and mark.position is not None:
        raise node.error("give either a site or a position")
    return mark


def _mark_to_xml(tag: str, mark: Mark, **more: str | None) -> Element:
    position = None if mark.position is None else numbers(mark.position, 4)
    return element(tag, (), None, **more, object=mark.object, site=mark.site, position=position)
