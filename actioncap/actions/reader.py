"""Reads an action file (schemas/actions.xsd), and checks that it makes sense in its scene."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import cast

import numpy as np

from actioncap.actions.handling import handled_piece
from actioncap.actions.meaning import goal_problems, look_problems, target_problems, tool_problems
from actioncap.actions.mirroring import reflected
from actioncap.actions.model import UNIT_TAGS, Action, ActionKind, Composite, Fall, Look, Setting, Task, Unit, Via, Wait
from actioncap.actions.timeline import Timeline, schedule
from actioncap.errors import Problems, unknown
from actioncap.geometry.transforms import pose_from_rpy, rotation_from_rpy
from actioncap.scene.actuator import Actuator
from actioncap.scene.annotation import GraspType
from actioncap.scene.model import Scene
from actioncap.scene.reader import scene_from_xml, scene_node
from actioncap.scene.xso import joint_values
from actioncap.xmlio import Node, read_xml
from actioncap.xmlio.node import FURTHEST

MOST_TURNS = 20
_HANDS_OF_TAG = {tag: hands for hands, tag in UNIT_TAGS.items()}
_COMPOSITES = ("Sequential", "Parallel", "Repeat")


def load_task(path: Path, scene: Path | None = None) -> tuple[Task, Timeline]:
    """The task in its own scene or in the one given. An error lists all that is wrong with either."""
    problems = Problems()
    return task_from_xml(read_xml(path, "Actions", problems=problems), problems, scene)


def task_from_xml(
    root: Node,
    problems: Problems,
    scene: Path | None = None,
    read_scene: Callable[[Node, Problems], Scene] = scene_from_xml,
) -> tuple[Task, Timeline]:
    with problems.noting():
        node = read_xml(scene, "Scene", problems=problems) if scene else scene_node(root, problems)
        stage = read_scene(node, problems)
        task = Task(stage, reflected(_Reader(stage, problems, scene).composite(root), stage))
        timeline = schedule(task, problems)
    problems.raise_any()
    return task, timeline


class _Reader:
    """An action with a problem is noted and left out."""

    def __init__(self, scene: Scene, problems: Problems, other_scene: Path | None) -> None:
        self._scene, self._problems = scene, problems
        self._in_scene = f" (in {other_scene.name})" if other_scene else ""  # the task may be sound in its own

    def composite(self, node: Node) -> Composite:
        parallel = node.tag == "Parallel"
        parts: list[Composite | Unit] = []
        children = (child for child in node.children() if child.tag != "Scene")
        for grouped, run in groupby(children, lambda child: child.tag in (*_COMPOSITES, *_HANDS_OF_TAG)):
            if grouped:
                parts += [self.composite(child) if child.tag in _COMPOSITES else self._unit(child) for child in run]
            else:
                for bare in [[child] for child in run] if parallel else [list(run)]:
                    parts.append(Unit("right", tuple(self._items(bare)), where=bare[-1].where))
        return Composite(parallel, tuple(parts), int(node.get("count") or 1), node.where)

    def _unit(self, node: Node) -> Unit:
        items, start = tuple(self._items(list(node.children()))), node.number("startTime") or 0.0
        return Unit(_HANDS_OF_TAG[node.tag], items, start, node.number("relaxDuration"), node.where)

    def _items(self, nodes: list[Node]) -> Iterator[Action | Wait | Look]:
        for node in nodes:
            item: Action | Wait | Look | None = None
            with self._problems.noting():
                if node.tag == "Wait":
                    item = Wait(float(node["duration"]), node.where)
                else:
                    item = self._look(node) if node.tag == "Look" else self._checked(node)
            if item:
                yield item

    def _look(self, node: Node) -> Look | None:
        look = Look(node["targetObject"], node.get("site"), node.number("duration"), node.where)
        if look.target in self._problems.excused:
            return None
        for message in look_problems(look, self._scene):
            raise node.error(message + self._in_scene)
        return look

    def _checked(self, node: Node) -> Action | None:
        action, problems = _action(node), self._problems
        names = {action.target, action.target.rpartition(".")[0], action.relative_to or "", action.tool or ""}
        if names & (problems.excused - {""}):
            return None
        found = [*target_problems(action, self._scene), *tool_problems(action, self._scene)]
        found = [message + self._in_scene for message in found]
        incomplete = list(goal_problems(action))
        for message in found + ([] if node.where in problems.excused else incomplete):
            problems.add(message, node.where)
        sound = not (found or incomplete)
        actuator = handled_piece(action, self._scene).actuator if action.target in self._scene.objects else None
        if not (action.operates and actuator and actuator.suits(action.kind)):
            return action if sound else None
        with problems.noting():
            _check_rising(list(node.children("State")))
        settings, places = [], [(state, "name", "value") for state in node.children("State")]
        for place in [*places, (node, "targetState", "targetValue")]:
            with problems.noting():
                settings.append(_setting(*place, actuator))
        return replace(action, settings=tuple(settings)) if sound and len(settings) > len(places) else None


def _action(node: Node) -> Action:
    """Its settings have only their names, until its actuator is known."""
    fall = node.child("Fall")
    return Action(
        kind=cast(ActionKind, node.tag),
        target=node["targetObject"],
        site=node.get("site"),
        point=node.place("point"),
        grasp_type=cast(GraspType | None, node.get("graspType")),
        grasp=_grasp(node),
        relative_to=node.get("relativeTo"),
        position=node.place("targetPosition"),
        rotation=_rotation(node, "targetRotation"),
        vias=_vias(node),
        start_position=node.place("startPosition"),
        start_rotation=_rotation(node, "startRotation"),
        fall=_fall(fall) if fall else None,
        settings=(Setting(node["targetState"]),) if node.tag == "Switch" else (),
        reach_duration=node.number("reachDuration"),
        interaction_duration=node.number("interactionDuration"),
        release=node.flag("release", default=True) and node.get("with") is None,
        hold=node.get("hold") is not None,
        tool=node.get("with"),
        tool_site=node.get("withSite"),
        events=tuple(map(int, (node.get("events") or "").split())),
        where=node.where,
    )


def _setting(node: Node, state_attribute: str, value_attribute: str, actuator: Actuator) -> Setting:
    state, fraction = node.get(state_attribute), float(node.get("fraction") or 1)
    if (state is None) == (node.get(value_attribute) is None):
        raise node.error("<State> needs either a name or a value")
    if node.tag == "State" and fraction in (0, 1):
        raise node.error("fraction must lie between 0 and 1, where the control is at its start and its goal")
    if state is None:
        value = float(joint_values(node, value_attribute, actuator.joints, actuator.name)[0, 0])
        if abs(value) > (MOST_TURNS * 2 * np.pi if actuator.joints[0].angular else FURTHEST):
            raise node.error(f"{value_attribute} is over the limit of {MOST_TURNS} turns or {FURTHEST:.0f} m")
        return Setting(None, value, fraction)
    if state not in actuator.states:
        raise node.error(unknown("state", state, actuator.states))
    return Setting(state, None, fraction)


def _fall(node: Node) -> Fall:
    return Fall(node.number("duration"), node.place("position"), _rotation(node, "rotation"), _vias(node))


def _vias(parent: Node) -> tuple[Via, ...]:
    _check_rising(nodes := list(parent.children("Via")))
    for via in nodes:
        if float(via["fraction"]) in (0, 1) and (via.get("position") or via.get("rotation")):
            raise via.error("fraction must lie between 0 and 1, where the object is at its start and its goal")
    return tuple(
        Via(float(via["fraction"]), via.place("position"), _rotation(via, "rotation"), _grasp(via)) for via in nodes
    )


def _check_rising(nodes: list[Node]) -> None:
    for earlier, later in pairwise(nodes):
        if float(later["fraction"]) <= float(earlier["fraction"]):
            raise later.error(f"fractions must rise, but {later['fraction']} follows {earlier['fraction']}")


def _rotation(node: Node, attribute: str) -> np.ndarray | None:
    angles = node.angles(attribute)
    return None if angles is None else rotation_from_rpy(angles)


def _grasp(node: Node) -> np.ndarray | None:
    grasp = node.child("Grasp")
    return None if grasp is None else pose_from_rpy(grasp.place("position"), grasp.angles("rotation"))
