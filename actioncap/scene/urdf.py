"""Turns a URDF into an annotated object. Fixed links merge, and each moving joint becomes an actuator."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actioncap.cad.loading import FORMATS
from actioncap.errors import unknown
from actioncap.geometry.transforms import pose_from_rpy, rpy_from_rotation, unit
from actioncap.xmlio import LENGTH_UNITS, Element, Node, element, numbers, parse_xml, portable_path
from actioncap.xmlio.reader import read_bytes

log = logging.getLogger(__name__)
MAX_LINKS, MAX_NESTING = 500, 12
_JOINT_TAGS = {"revolute": "Hinge", "continuous": "Hinge", "prismatic": "Slider"}
# A piece with nothing to show gets a ball this large, in metres, since every piece needs a shape.
STAND_IN_RADIUS = "0.001"


def urdf_to_xml(path: Path, folder: Path) -> Element:
    """The annotation, for a file in `folder`."""
    robot = parse_xml(read_bytes(path), path)
    if robot.tag != "robot":
        raise robot.error(f"expected a URDF, whose root is <robot>, but found <{robot.tag}>")
    for macro in (node for node in robot.element.iter() if "xacro" in str(node.tag)):
        raise Node(macro, path).error("this is a xacro template; expand it to plain URDF first")
    return _Converter(robot, folder).convert()


class _Converter:
    def __init__(self, robot: Node, folder: Path) -> None:
        self._robot, self._folder = robot, folder
        self._links = {_attribute(link, "name"): link for link in robot.children("link")}
        if not 0 < len(self._links) <= MAX_LINKS:
            raise robot.error(f"a URDF needs 1 to {MAX_LINKS} links, but this has {len(self._links)}")
        self._colors = {material.get("name"): _color(material) for material in robot.children("material")}
        self._joints: dict[str, list[Node]] = defaultdict(list)
        self._children: set[str] = set()
        for joint in robot.children("joint"):
            self._joints[self._end(joint, "parent")].append(joint)
            if (child := self._end(joint, "child")) in self._children:
                raise joint.error(f"the link '{child}' has two parents")
            self._children.add(child)

    def convert(self) -> Element:
        roots = [name for name in self._links if name not in self._children]
        if len(roots) != 1:
            raise self._robot.error(f"the links must form one tree, but {len(roots)} of them have no parent")
        contents, mass = self._piece(roots[0], np.eye(4), 0)
        return element("AnnotatedObject", contents, version="1", type=self._robot.get("name") or None, mass=mass)

    def _piece(self, link: str, pose: np.ndarray, depth: int) -> tuple[list[Element], str | None]:
        """The contents and the mass of a link with all that is fixed to it."""
        fixed, actuators = [(link, pose)], []
        for name, placed in fixed:  # which grows on the way
            for joint in self._joints[name]:
                child = self._end(joint, "child"), placed @ _origin(joint)
                if _attribute(joint, "type") == "fixed":
                    fixed.append(child)
                else:
                    actuators.append(self._actuator(joint, *child, depth + 1))
        groups = [
            element(tag.capitalize(), solids)
            for tag in ("visual", "collision")
            if (solids := [solid for name, placed in fixed for solid in self._solids(self._links[name], tag, placed)])
        ]
        masses = (
            mass
            for name, _ in fixed
            for inertial in self._links[name].children("inertial")
            for mass in inertial.children("mass")
        )
        kilograms = sum(float(_numbers(mass, "value", 1)[0]) for mass in masses)
        stand_in = element("Visual", [element("Sphere", radius=STAND_IN_RADIUS, position=numbers(pose[:3, 3], 5))])
        return [*(groups or [stand_in]), *actuators], numbers(kilograms, 4) if kilograms >= 1e-4 else None

    def _actuator(self, joint: Node, link: str, pose: np.ndarray, depth: int) -> Element:
        kind, limit, axis, dynamics = joint["type"], *map(joint.child, ("limit", "axis", "dynamics"))
        if kind not in _JOINT_TAGS:
            raise joint.error(unknown("joint type", kind, ["fixed", *_JOINT_TAGS]))
        if depth > MAX_NESTING:
            raise joint.error(f"moving joints nest deeper than the limit of {MAX_NESTING}")
        if joint.child("mimic"):
            log.warning("%s: <mimic> is left out; the joint moves by itself", joint.where)
        direction = unit(pose[:3, :3] @ (_numbers(axis, "xyz", 3, "1 0 0") if axis else np.array([1.0, 0, 0])))
        ends = {}
        if limit and kind != "continuous":
            scale, decimals = (np.degrees(1), 1) if kind == "revolute" else (1.0, 4)
            ends = {
                end: numbers(scale * _numbers(limit, name, 1, "0"), decimals)
                for end, name in (("min", "lower"), ("max", "upper"))
            }
        friction = numbers(_numbers(dynamics, "friction", 1, "0"), 4) if dynamics else "0"
        made = element(
            _JOINT_TAGS[kind],
            axis=numbers(direction, 6),
            position=None if kind == "prismatic" else numbers(pose[:3, 3], 5),
        )
        for name, text in (ends | ({} if friction == "0" else {"friction": friction})).items():
            made.set(name, text)
        states = [element("State", name=end, value=value) for end, value in ends.items()]
        contents, mass = self._piece(link, pose, depth)
        return element("Actuator", [made, *states, *contents], name=_attribute(joint, "name"), mass=mass)

    def _solids(self, link: Node, tag: str, pose: np.ndarray) -> Iterator[Element]:
        for holder in link.children(tag):
            placed, material = pose @ _origin(holder), holder.child("material")
            rotation = numbers(np.degrees(rpy_from_rotation(placed)), 3)
            color = (_color(material) or self._colors.get(material.get("name"))) if material else None
            placing = {
                "position": numbers(placed[:3, 3], 5),
                "rotation": None if rotation == "0 0 0" else rotation,
                "color": color,
            }
            for shape in (shape for geometry in holder.children("geometry") for shape in geometry.children()):
                yield element(shape.tag.capitalize(), (), None, **self._dimensions(shape), **placing)

    def _dimensions(self, shape: Node) -> dict[str, str | None]:
        sizes = {"box": {"size": 3}, "cylinder": {"radius": 1, "length": 1}, "sphere": {"radius": 1}}
        if shape.tag in sizes:
            return {name: numbers(_numbers(shape, name, count), 6) for name, count in sizes[shape.tag].items()}
        if shape.tag != "mesh":
            raise shape.error(unknown("geometry", shape.tag, [*sizes, "mesh"]))
        file, scale = self._mesh_file(shape), _numbers(shape, "scale", 3, "1 1 1")
        units = next((name for name, metres in LENGTH_UNITS.items() if np.allclose(scale, metres)), None)
        return {
            "file": portable_path(file, self._folder),
            "meshUnits": None if units == "m" else units,
            "meshUp": "z" if file.suffix.lower() in (".glb", ".gltf") else None,
            "scale": None if units else numbers(scale, 9),
        }

    def _mesh_file(self, mesh: Node) -> Path:
        """Beside the URDF or, for a package's, in the nearest folder above it that has the file."""
        written, folder = _attribute(mesh, "filename"), mesh.file.resolve().parent
        within, in_package = re.subn(r"^(package|model)://[^/]+/", "", written.removeprefix("file://"))
        for candidate in (above / within for above in (folder, *(folder.parents if in_package else ()))):
            if candidate.is_file():
                if candidate.suffix.lower() not in FORMATS:
                    raise mesh.error(f"'{written}' must first be converted to one of {', '.join(FORMATS)}")
                return candidate
        raise mesh.error(f"the mesh '{written}' was not found")

    def _end(self, joint: Node, tag: str) -> str:
        if (end := joint.child(tag)) is None:
            raise joint.error(f"<joint> needs a <{tag}>")
        if (name := _attribute(end, "link")) not in self._links:
            raise end.error(unknown("link", name, self._links))
        return name


def _attribute(node: Node, name: str) -> str:
    if not node.get(name):
        raise node.error(f"<{node.tag}> needs the attribute {name}")
    return node[name]


def _numbers(node: Node, name: str, count: int, default: str | None = None) -> np.ndarray:
    text = node.get(name) or default or _attribute(node, name)
    try:
        return np.asarray_chkfinite(text.split(), dtype=float).reshape(count)
    except ValueError:
        raise node.error(f'<{node.tag}>: {name}="{text}" should be {count} number{"s" * (count > 1)}') from None


def _origin(node: Node) -> np.ndarray:
    origin = node.child("origin")
    return (
        pose_from_rpy(_numbers(origin, "xyz", 3, "0 0 0"), _numbers(origin, "rpy", 3, "0 0 0")) if origin else np.eye(4)
    )


def _color(material: Node) -> str | None:
    color = material.child("color")
    return (
        "#" + bytes(np.round(255 * _numbers(color, "rgba", 4)[:3].clip(0, 1)).astype(int).tolist()).hex()
        if color
        else None
    )
