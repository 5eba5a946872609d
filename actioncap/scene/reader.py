"""Reads a scene (schemas/scene.xsd), with the scenes that it extends."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from actioncap.errors import Problems
from actioncap.scene.declaration import Annotations, Declaration, assembled, declared
from actioncap.scene.mirroring import mirrored, mirrored_actor
from actioncap.scene.model import Actor, Scene
from actioncap.scene.variant import check_removals, varied
from actioncap.scene.xso import load_annotation
from actioncap.xmlio import Node, load_xml, read_xml

MAX_OBJECTS, MAX_EXTENSIONS = 2000, 32
_NOT_OBJECTS = ("Actor", "Change", "Remove")


def load_scene(path: Path) -> Scene:
    return load_xml(path, scene_from_xml, "Scene")


def scene_from_xml(root: Node, problems: Problems) -> Scene:
    """An object with a problem is left out, and its id is excused."""
    annotations, scene, declarations = cache(load_annotation), Scene({}), dict[str, Declaration]()
    for node in reversed(_lineage(root, problems)):
        declarations = _with_objects(varied(declarations, node, annotations, problems), node, annotations, problems)
        check_removals(declarations, node, problems)
        with problems.noting():
            scene = replace(scene, actor=_actor(node) or scene.actor)
        if node.get("floor"):
            scene = replace(scene, floor=node.length("floor"))
        if node.flag("swapHands", default=False):
            scene = replace(scene, swaps_hands=not scene.swaps_hands)
        if node.get("mirror"):
            scene = replace(scene, actor=scene.actor and mirrored_actor(scene.actor), mirrored=not scene.mirrored)
            declarations = {
                name: it.mirror_image().but(pose=mirrored(it.item.pose)) for name, it in declarations.items()
            }
    return replace(scene, objects=assembled(declarations, problems))


def scene_node(root: Node, problems: Problems) -> Node:
    """The scene of an action file."""
    inside = root.child("Scene")
    if (inside is None) == (root.get("scene") is None):
        raise root.error('<Actions> needs either scene="..." or a <Scene> child')
    return inside or read_xml(root.path("scene"), "Scene", problems=problems)


def _lineage(root: Node, problems: Problems) -> list[Node]:
    """The scene, the one that it extends, and so on."""
    nodes = [root]
    while (last := nodes[-1]).get("extends") is not None:
        base = read_xml(last.path("extends"), "Scene", "Actions", problems=problems)
        nodes.append(scene_node(base, problems) if base.tag == "Actions" else base)
        files = [node.file.resolve() for node in nodes]
        if files[-1] in files[:-1]:
            circle = " -> ".join(file.name for file in files[files.index(files[-1]) :])
            raise last.error(f"scenes extend each other in a circle: {circle}")
        if len(nodes) > MAX_EXTENSIONS:
            raise last.error(f"variants of variants go deeper than the limit of {MAX_EXTENSIONS}")
    for stray in last.children("Change", "Remove"):
        raise stray.error(f'<{stray.tag}> belongs in a variant; name the scene to vary with <Scene extends="...">')
    return nodes


def _with_objects(
    earlier: dict[str, Declaration], root: Node, annotations: Annotations, problems: Problems
) -> dict[str, Declaration]:
    nodes = [child for child in root.children() if child.tag not in _NOT_OBJECTS]
    if (count := len(earlier) + len(nodes)) > MAX_OBJECTS:
        raise root.error(f"{count} objects are over the limit of {MAX_OBJECTS}")
    declarations, firsts = dict(earlier), dict[str, Node]()
    for node in nodes:
        with problems.noting():
            if (name := node["id"]) in earlier:
                raise node.error(f"the scene that this extends has a '{name}' already; <Change> or <Remove> that")
            if (first := firsts.setdefault(name, node)) is not node:
                raise node.error(f"the id '{name}' is already used on line {first.where.line}")
            declarations[name] = declared(node, annotations)
        if node["id"] not in declarations:
            problems.excused.add(node["id"])
    return declarations


def _actor(root: Node) -> Actor | None:
    match list(root.children("Actor")):
        case []:
            return None
        case [node]:
            heading = math.radians(node.number("heading") or 0)
            return Actor(node.get("posture") != "standing", np.asarray(node.place("position")), heading)
        case several:
            raise several[1].error("a scene has only one <Actor>")
