"""The solids of an annotated object, and mesh files, with their colours."""

import logging
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from actioncap.cad.assembly import NO_COLOR, Shell
from actioncap.cad.repair import solid
from actioncap.cad.source import DOUBTFUL, LARGEST_SOLID
from actioncap.geometry import mesh as solids
from actioncap.geometry.mesh import Mesh
from actioncap.geometry.transforms import pose_from_rpy
from actioncap.scene.meshes import named_shell
from actioncap.xmlio import Node

log = logging.getLogger(__name__)
DEFAULT_COLOR = "#9aa5b1"


class Solid(NamedTuple):
    mesh: Mesh
    color: str  # #rrggbb
    convex: bool = False


class Solids(NamedTuple):
    """What one element comes to."""

    drawn: tuple[Solid, ...]  # one for each colour
    felt: Solid


# By a shell's pose and colour, since the studio reads an assembly's annotation again after every edit.
_PLACED = WeakKeyDictionary[Shell, dict[tuple[bytes, str | None], Solids]]()


def solids_from_shell(shell: Shell, color: str | None) -> Solids:
    """In its own colours, unless one is given."""
    if color:
        return Solids((Solid(shell.mesh, color),), Solid(solid(shell.mesh), color))
    drawn = tuple(
        Solid(
            Mesh(shell.mesh.vertices, shell.mesh.faces[shell.colors == own]).compacted(),
            DEFAULT_COLOR if own == NO_COLOR else f"#{own:06x}",
        )
        for own in np.unique(shell.colors)
    )
    return Solids(drawn, Solid(solid(shell.mesh), drawn[0].color))


def solids_from_xml(node: Node) -> Solids:
    pose = pose_from_rpy(node.place("position"), node.angles("rotation"))
    if node.tag == "Mesh":
        shell, color = named_shell(node, "file"), node.get("color")
        placed, key = _PLACED.setdefault(shell, {}), (pose.tobytes(), color)
        if key not in placed:
            placed[key] = solids_from_shell(shell.moved(pose), color)
        return placed[key]
    mesh = _primitive(node)
    _check_size(mesh, node)
    made = Solid(mesh.moved(pose), node.get("color") or DEFAULT_COLOR, node.tag in ("Box", "Cylinder", "Sphere"))
    return Solids((made,), made)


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
        case _:
            profile = np.asarray(node.lengths("profile"))
            if len(profile) % 2 or len(profile) < 6 or profile[::2].min() < 0:
                raise node.error("profile needs three or more pairs of radius and height, with no negative radius")
            return solids.lathe(profile.reshape(-1, 2))


def _check_size(mesh: Mesh, node: Node) -> None:
    if not len(mesh.faces):
        raise node.error(f"<{node.tag}> has no surface")
    size, advice = np.ptp(mesh.vertices, axis=0).max(), 'set units on <AnnotatedObject>, such as units="mm"'
    if size > LARGEST_SOLID:
        raise node.error(f"<{node.tag}> is {size:.0f} m across, over the limit of {LARGEST_SOLID:.0f} m; {advice}")
    if size > DOUBTFUL and not node.element.getroottree().getroot().get("units"):
        log.warning("%s: <%s> is %.0f m across, which is a lot; %s", node.where, node.tag, size, advice)
