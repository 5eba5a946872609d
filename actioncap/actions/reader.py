"""Reads an action file (schemas/actions.xsd) and checks that it makes sense in its scene."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import cast, get_args

import numpy as np

from actioncap.actions.model import Action, ActionKind, Composite, Task, Unit, Via
from actioncap.errors import InputError, raise_together, unknown
from actioncap.events.model import GraspType
from actioncap.geometry.transforms import pose_from_rpy, rotation_from_rpy
from actioncap.scene.file import load_scene, scene_from_xml
from actioncap.scene.model import Scene
from actioncap.xmlio import Node, read_xml

_ACTIONS = get_args(ActionKind)


def load_task(path: Path, scene: Scene | None = None) -> Task:
    """The task in its own scene, or in the one given."""
    return task_from_xml(read_xml(path, "Actions"), scene)


def task_from_xml(root: Node, scene: Scene | None = None) -> Task:
    task = Task(scene or _own_scene(root), _composite(root))
    problems = [
        (problem, action.where) for action in task.script.actions() for problem in _problems(action, task.scene)
    ]
    raise_together([InputError(*problem) for problem in problems])
    return task


def _own_scene(root: Node) -> Scene:
    inside = root.child("Scene")
    if (inside is None) == (root.get("scene") is None):
        raise root.error('<Actions> needs either scene="..." or a <Scene> child')
    return scene_from_xml(inside) if inside else load_scene(root.path("scene"))


def _composite(node: Node) -> Composite:
    parallel = node.tag == "Parallel"
    parts: list[Composite | Unit] = []
    children = (child for child in node.children() if child.tag != "Scene")
    for bare, run in groupby(children, lambda child: child.tag in _ACTIONS):
        if not bare:
            parts += [_unit(child) if child.tag.endswith("Hand") else _composite(child) for child in run]
        elif parallel:
            parts += [Unit("right", (_action(child),)) for child in run]
        else:
            parts.append(Unit("right", tuple(map(_action, run))))
    return Composite(parallel, tuple(parts))


def _unit(node: Node) -> Unit:
    actions = tuple(map(_action, node.children()))
    start, relax = node.number("startTime") or 0.0, node.number("relaxDuration")
    return Unit("right" if node.tag == "RightHand" else "left", actions, start, relax)


def _action(node: Node) -> Action:
    vias = list(node.children("Via"))
    for earlier, later in pairwise(vias):
        if float(later["fraction"]) <= float(earlier["fraction"]):
            raise later.error(f"fractions must rise, but {later['fraction']} follows {earlier['fraction']}")
    return Action(
        kind=cast(ActionKind, node.tag),
        target=node["targetObject"],
        site=node.get("site"),
        point=node.lengths("point"),
        grasp_type=cast(GraspType | None, node.get("graspType")),
        grasp=_grasp(node),
        relative_to=node.get("relativeTo"),
        position=node.lengths("targetPosition"),
        rotation=_rotation(node, "targetRotation"),
        vias=tuple(Via(float(v["fraction"]), v.lengths("position"), _rotation(v, "rotation"), _grasp(v)) for v in vias),
        reach_duration=node.number("reachDuration"),
        interaction_duration=node.number("interactionDuration"),
        release=node.flag("release", default=True),
        events=tuple(map(int, (node.get("events") or "").split())),
        where=node.where,
    )


def _rotation(node: Node, attribute: str) -> np.ndarray | None:
    angles = node.angles(attribute)
    return None if angles is None else rotation_from_rpy(angles)


def _grasp(node: Node) -> np.ndarray | None:
    grasp = node.child("Grasp")
    return None if grasp is None else pose_from_rpy(grasp.lengths("position"), grasp.angles("rotation"))


def _problems(action: Action, scene: Scene) -> Iterator[str]:
    if action.relative_to is not None and action.relative_to not in scene.objects:
        yield unknown("relativeTo", action.relative_to, scene.objects)
    if (target := scene.objects.get(action.target)) is None:
        yield unknown("targetObject", action.target, scene.objects)
        return
    if action.site is not None and action.site not in target.annotation.sites:
        yield f"'{target.id}': " + unknown("site", action.site, target.annotation.sites)
    if action.site is not None and action.point is not None:
        yield "give either site or point"
    if not action.moves:
        return
    if not target.movable:
        yield f"<{action.kind}> needs a <MovableObject>, but '{target.id}' is fixed"
    if action.kind == "Turn":
        if action.rotation is None:
            yield "<Turn> needs a targetRotation"
    elif action.position is None and action.relative_to is None:
        yield f"<{action.kind}> needs a targetPosition, or relativeTo to be set down on"
    elif action.position is None and action.relative_to == action.target:
        yield f"'{target.id}' can't be set down on itself"
