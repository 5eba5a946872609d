"""The solids of an annotated object, and mesh files, with their colours."""

from typing import NamedTuple

import numpy as np

from actioncap.geometry import mesh as solids
from actioncap.geometry.mesh import Mesh, read_mesh
from actioncap.geometry.transforms import Z_UP_FROM, make_pose, pose_from_rpy
from actioncap.xmlio import LENGTH_UNITS, Node

DEFAULT_COLOR = "#9aa5b1"
# A solid beyond this, in metres, is taken for a slip of the unit.
LARGEST_SOLID = 25.0


class Solid(NamedTuple):
    mesh: Mesh
    color: str  # #rrggbb
    convex: bool = False


def solid_from_mesh(node: Node) -> Solid:
    """For a scene's object that has only a `mesh`."""
    return Solid(_mesh_file(node, "mesh"), node.get("color") or DEFAULT_COLOR)


def solid_from_xml(node: Node) -> Solid:
    mesh = _primitive(node)
    _check_size(mesh, node, 'set units on <AnnotatedObject>, such as units="mm"')
    pose = pose_from_rpy(node.place("position"), node.angles("rotation"))
    return Solid(mesh.moved(pose), node.get("color") or DEFAULT_COLOR, node.tag in ("Box", "Cylinder", "Sphere"))


def _primitive(node: Node) -> Mesh:
    def length(attribute: str) -> float:
        return float(node[attribute]) * node.metres_per_unit

    match node.tag:
        case "Box":
            return solids.box(np.asarray(node.lengths("size")))
        case "Cylinder":
            return solids.cylinder(length("radius"), length("length"))
        case "Sphere":
            return solids.sphere(length("radius"))
        case "Torus":
            return solids.torus(length("radius"), length("tubeRadius"))
        case "Lathe":
            profile = np.asarray(node.lengths("profile"))
            if len(profile) % 2 or len(profile) < 6 or profile[::2].min() < 0:
                raise node.error("profile needs three or more pairs of radius and height, with no negative radius")
            return solids.lathe(profile.reshape(-1, 2))
        case _:
            return _mesh_file(node, "file")


def _mesh_file(node: Node, attribute: str) -> Mesh:
    path = node.path(attribute)
    up = node.get("meshUp") or ("y" if path.suffix.lower() in (".glb", ".gltf") else "z")
    mesh = read_mesh(path).moved(make_pose(rotation=Z_UP_FROM[up] * LENGTH_UNITS[node.get("meshUnits") or "m"]))
    if (scale := node.numbers("scale")) is not None:
        mesh = Mesh(mesh.vertices * scale, mesh.faces[:, ::-1] if scale.prod() < 0 else mesh.faces)
    _check_size(mesh, node, 'if the mesh is in millimetres, add meshUnits="mm"')
    return mesh


def _check_size(mesh: Mesh, node: Node, advice: str) -> None:
    if not len(mesh.faces):
        raise node.error(f"<{node.tag}> has no surface")
    if (size := np.ptp(mesh.vertices, axis=0).max()) > LARGEST_SOLID:
        raise node.error(f"<{node.tag}> is {size:.0f} m across, over the limit of {LARGEST_SOLID:.0f} m; {advice}")
