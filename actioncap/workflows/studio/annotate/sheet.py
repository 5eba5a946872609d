"""An annotated object's text together with what it means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actioncap.cad.loading import FORMATS
from actioncap.errors import InputError, Problems
from actioncap.geometry.mesh import Mesh, joined
from actioncap.geometry.shape import Shape
from actioncap.scene.actuator import Actuator
from actioncap.scene.annotation import Annotation
from actioncap.scene.solids import Solid, solids_from_xml
from actioncap.scene.xso import annotation_from_xml
from actioncap.workflows.studio.workspace import Workspace
from actioncap.xmlio import Node
from actioncap.xmlio.reader import validated
from actioncap.xmlio.source import Source, Written

GROUPS = ("Visual", "Collision")


@dataclass(frozen=True, eq=False)
class Part:
    """One solid that is drawn, in metres in the object's frame."""

    written: Written
    control: str | None  # the name of the actuator that it is in

    @property
    def label(self) -> str:
        node = self.written.node
        return node.get("part") or (node.get("file") or node.tag).rpartition("/")[2]

    @cached_property
    def drawn(self) -> tuple[Solid, ...]:
        return solids_from_xml(self.written.node).drawn

    @cached_property
    def mesh(self) -> Mesh:
        return joined([solid.mesh for solid in self.drawn])

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.mesh.triangles)


class Sheet:
    """There is none of a text that `check` would refuse, or that names a mesh which the studio may not read."""

    def __init__(self, workspace: Workspace, source: Source) -> None:
        self.source, problems = source, Problems()
        self.root = validated(source.elements[0].node, "AnnotatedObject")
        for mesh in tagged(source, "Mesh"):
            workspace.path(str(mesh.node.path("file").resolve()), *FORMATS)
        self.annotation = annotation_from_xml(self.root, problems)
        problems.raise_any()
        self.parts = parts_of(source)

    @cached_property
    def controls(self) -> dict[str, tuple[Actuator, Annotation]]:
        """By name, each before those that are mounted on it."""
        found = list(self.annotation.moving)
        for _, piece in found:
            found += piece.moving
        return {actuator.name: (actuator, piece) for actuator, piece in found}

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lower and upper corners (2, 3) of all of it."""
        corners = [corner for part in self.parts for corner in (part.shape.lower, part.shape.upper)]
        return np.array([np.min(corners, axis=0), np.max(corners, axis=0)])

    def part(self, number: int) -> Part:
        if type(number) is not int or not 0 <= number < len(self.parts):
            raise InputError("there is no such part; pick one again")
        return self.parts[number]

    def element(self, index: int, *tags: str) -> Written:
        if type(index) is not int or index not in (it.index for it in tagged(self.source, *tags)):
            raise InputError("the text has changed meanwhile; try again")
        return self.source.elements[index]


def parts_of(source: Source) -> list[Part]:
    parts = []
    for group in tagged(source, *GROUPS):
        holder = parent(group.node)
        if group.node.tag == "Visual" or not holder.child("Visual"):
            parts += [Part(solid, holder.get("name")) for solid in children(source, group)]
    return parts


def holder_of(source: Source, control: str | None) -> Written:
    """The actuator of that name, or for None the root."""
    if control is None:
        return source.elements[0]
    if found := [it for it in tagged(source, "Actuator") if it.node["name"] == control]:
        return found[0]
    raise InputError(f"there is no control '{control}'")


def tagged(source: Source, *tags: str) -> list[Written]:
    return [it for it in source.elements if it.node.tag in tags]


def children(source: Source, holder: Written, *tags: str) -> list[Written]:
    wanted = {child.element for child in holder.node.children(*tags)}
    return [it for it in source.elements[holder.index :] if it.node.element in wanted]


def parent(node: Node) -> Node:
    return Node(next(node.element.iterancestors()), node.file)
