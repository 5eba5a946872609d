"""Reads a scene (schemas/scene.xsd), with the scenes that it extends."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from actioncap.errors import Problems
from actioncap.scene.actor_xml import actor_from_xml, actor_node, check_actor
from actioncap.scene.declaration import Annotations, Declaration, assembled, declared
from actioncap.scene.mirroring import mirrored_actor, mirrored_placing
from actioncap.scene.model import Actor, Scene
from actioncap.scene.variant import check_removals, varied
from actioncap.scene.xso import load_annotation
from actioncap.xmlio import Node, load_xml, read_xml

MAX_OBJECTS, MAX_EXTENSIONS, MAX_ADJUSTMENTS = 2000, 32, 32
_NOT_OBJECTS = ("Actor", "Change", "Remove")


def load_scene(path: Path) -> Scene:
    return load_xml(path, scene_from_xml, "Scene")


def scene_from_xml(root: Node, problems: Problems) -> Scene:
    """An object with a problem is left out, and its id is excused."""
    annotations, scene, declarations = cache(load_annotation), Scene({}), dict[str, Declaration]()
    last_actor: Node | None = None
    for node in reversed(_lineage(root, problems)):
        declarations = _with_objects(varied(declarations, node, annotations, problems), node, annotations, problems)
        check_removals(declarations, node, problems)
        with problems.noting():
            if own := actor_node(node):
                scene, last_actor = replace(scene, actor=actor_from_xml(own)), own
        if node.get("floor"):
            scene = replace(scene, floor=node.length("floor"))
        if node.flag("swapHands", default=False):
            scene = replace(scene, swaps_hands=not scene.swaps_hands)
        if node.get("mirror"):
            scene = replace(scene, actor=scene.actor and mirrored_actor(scene.actor), mirrored=not scene.mirrored)
            declarations = {
                name: replace(it, item=mirrored_placing(it.item)).mirror_image() for name, it in declarations.items()
            }
    scene = replace(scene, objects=assembled(declarations, problems))
    _check_adjustments(declarations, scene.actor, problems)
    if last_actor:
        check_actor(last_actor, scene, problems)
    return scene


def scene_node(root: Node, problems: Problems) -> Node:
    """The scene of an action file."""
    inside = root.child("Scene")
    if (inside is None) == (root.get("scene") is None):
        raise root.error('<Actions> needs either scene="..." or a <Scene> child')
    return inside or read_xml(root.path("scene"), "Scene", problems=problems)


def scene_files(path: Path) -> list[Path]:
    """Those that the scene of a valid scene file or action file is read from."""
    root, problems = read_xml(path, "Scene", "Actions"), Problems()
    return [node.file for node in _lineage(scene_node(root, problems) if root.tag == "Actions" else root, problems)]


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


def _check_adjustments(declarations: dict[str, Declaration], actor: Actor | None, problems: Problems) -> None:
    labels = [adjustment.label(actor.title) for adjustment in actor.adjustments] if actor else []
    for name, declaration in declarations.items():
        for label in (adjustment.label(name) for adjustment in declaration.item.adjustments):
            if label in labels:
                problems.add(f"two adjustments would both be reported as {label}; rename one", declaration.node.where)
            if len(labels) == MAX_ADJUSTMENTS:
                problems.add(
                    f"the scene has more adjustments than the limit of {MAX_ADJUSTMENTS}", declaration.node.where
                )
            labels.append(label)
