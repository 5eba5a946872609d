"""An object as a scene file declares it, and the pieces that such declarations come to."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np

from actioncap.errors import Problems, unknown
from actioncap.geometry.transforms import pose_from_rpy
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.actuator import Actuator
from actioncap.scene.adjust_xml import adjustments_of
from actioncap.scene.annotation import Annotation, plain_annotation
from actioncap.scene.meshes import named_shell
from actioncap.scene.mirroring import mirrored_annotation
from actioncap.scene.model import CONTROL_CLASSES, SceneObject
from actioncap.scene.xso import joint_values
from actioncap.xmlio import Node

MESH_OPTIONS = ("part", "meshUnits", "meshUp", "color")
_NEEDS = {"Shift": "one <Slider>", "Rotate": "one <Hinge>", "Switch": "a <State>", None: "a joint"}
Annotations = Callable[[Path], Annotation]


@dataclass(frozen=True, eq=False)
class Declaration:
    item: SceneObject  # whole, with its pose in its parent's frame
    node: Node  # the last to have a say in it
    # The elements that say how its actuators are set, by their names. None stands for the first that suits its class.
    settings: Mapping[str | None, Node] = field(default_factory=dict)

    def but(self, **changes: object) -> "Declaration":
        return replace(self, item=replace(self.item, **changes))  # type: ignore[arg-type]

    def mirror_image(self) -> "Declaration":
        """Of its shape alone."""
        return self.but(annotation=mirrored_annotation(self.item.annotation), mirrored=not self.item.mirrored)


def declared(node: Node, annotations: Annotations) -> Declaration:
    if (node.get("annotation") is None) == (node.get("mesh") is None):
        raise node.error(f"'{node['id']}' needs either an annotation or a mesh")
    pose = pose_from_rpy(node.place("position"), node.angles("rotation"))
    item = SceneObject(node["id"], node.tag, pose, node.get("parent"), *model_of(node, annotations))
    plain = Declaration(item, node, settings_of(node)).but(adjustments=adjustments_of(node))
    return plain.mirror_image() if node.flag("mirrored", default=False) else plain


def model_of(node: Node, annotations: Annotations) -> tuple[Annotation, Path, dict[str, str] | None]:
    """What an element's `annotation` or `mesh` names, that file, and a mesh's options."""
    options = {name: node[name] for name in MESH_OPTIONS if node.get(name)}
    if node.get("mesh") is not None:
        return plain_annotation(named_shell(node, "mesh"), node.get("color")), node.path("mesh").resolve(), options
    if options:
        raise node.error(f"{', '.join(options)} goes with mesh; an annotation sets its own")
    file = node.path("annotation", OBJECT_LIBRARY)
    return annotations(file), file.resolve(), None


def settings_of(node: Node) -> dict[str | None, Node]:
    own: dict[str | None, Node] = {None: node} if node.get("state") or node.get("value") else {}
    return own | {setting["actuator"]: setting for setting in node.children("Setting")}


def owner_among(name: str | None, ids: Mapping[str, object]) -> str | None:
    """The id that a name stands for, as that of an object or of a control's part."""
    return next((owner for owner in (name or "", (name or "").rpartition(".")[0]) if owner in ids), None)


def assembled(declarations: Mapping[str, Declaration], problems: Problems) -> dict[str, SceneObject]:
    """All pieces in the scene's frame, parents first. An object with a problem is left out, and its id is excused."""
    objects: dict[str, SceneObject] = {}
    for declaration in _parents_first(declarations):
        item, node = declaration.item, declaration.node
        with problems.noting():
            if item.parent in objects:
                item = replace(item, pose=objects[item.parent].pose @ item.pose)
            elif item.parent and not {item.parent, item.parent.rpartition(".")[0]} & problems.excused:
                problems.add(unknown("parent", item.parent, [*objects, *declarations]), node.where)
            pieces = {piece.id: piece for piece in _pieces(item, declaration)}
            for name in pieces.keys() & objects.keys():
                raise node.error(f"'{name}' is both an id and the name of a control's part")
            objects |= pieces
        if item.id not in objects:
            problems.excused.add(item.id)
    return objects


def _parents_first(declarations: Mapping[str, Declaration]) -> list[Declaration]:
    order = TopologicalSorter[str](dict.fromkeys(declarations, ()))
    for name, declaration in declarations.items():
        order.add(name, *filter(None, [owner_among(declaration.item.parent, declarations)]))
    try:
        return [declarations[name] for name in order.static_order()]
    except CycleError as error:
        circle = error.args[1]
        nodes = [declarations[name].node for name in circle]
        culprit = next((node for node in nodes if node.tag == "Change"), nodes[0])
        raise culprit.error(f"parents go round in a circle: {' -> '.join(circle)}") from error


def _pieces(item: SceneObject, declaration: Declaration) -> list[SceneObject]:
    """A control's fitting and parts. Any other object is one piece, whatever joints its annotation has."""
    node, settings = declaration.node, dict(declaration.settings)
    if item.kind in ("FixedObject", "MovableObject"):
        for setting in settings.values():
            raise setting.error(f"'{item.id}' is a {item.kind}, so it has no state or value")
        return [replace(item, annotation=item.annotation.rigid)]
    action, actuators = CONTROL_CLASSES.get(item.kind), list(_actuators(item.annotation))
    suited = [actuator for actuator in actuators if action is None or actuator.suits(action)]
    if not suited:
        raise node.error(f"a <{item.kind}> needs an <Actuator> with {_NEEDS[action]}, and {item.file.name} has none")
    if first := settings.pop(None, None):
        settings.setdefault(suited[0].name, first)
    for name in settings.keys() - (names := [actuator.name for actuator in actuators]):
        raise settings[name].error(unknown("actuator", str(name), names))

    def mounted_on(base: SceneObject) -> Iterator[SceneObject]:
        yield base
        for actuator, annotation in base.annotation.moving:
            values = _start(actuator, settings.get(actuator.name))
            name, pose = f"{item.id}.{actuator.name}", base.pose @ actuator.pose(values)
            yield from mounted_on(
                SceneObject(name, item.kind, pose, base.id, annotation, item.file, None, actuator, values)
            )

    return list(mounted_on(item))


def _actuators(annotation: Annotation) -> Iterator[Actuator]:
    for actuator, part in annotation.moving:
        yield actuator
        yield from _actuators(part)


def _start(actuator: Actuator, setting: Node | None) -> np.ndarray:
    if setting and (state := setting.get("state")):
        if setting.get("value"):
            raise setting.error("give either state or value")
        if state not in actuator.states:
            raise setting.error(unknown("state", state, actuator.states))
        return actuator.states[state]
    if setting and setting.get("value"):
        return joint_values(setting, "value", actuator.joints, actuator.name)[0]
    return actuator.resting(np.zeros(len(actuator.joints)))
