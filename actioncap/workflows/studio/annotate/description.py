"""An annotated object for the page, in millimetres and degrees. web/src/studio/annotate/data.ts describes the data."""

import base64
import hashlib
from typing import Any

import numpy as np

from actioncap.export.assembly import add_object
from actioncap.gltf.document import Document
from actioncap.scene.actuator import Actuator, Joint
from actioncap.scene.annotation import Annotation
from actioncap.workflows.studio.annotate.sheet import Sheet, children, holder_of, parent

# A hinged part whose middle is off its axis by more than this share of its radius is a lever.
OFF_CENTRE = 0.25


def describe(sheet: Sheet, known: str | None = None) -> dict[str, Any]:
    """The parts' meshes are left out if the page has them already, as it says by giving their digest."""
    digest = hashlib.sha256()
    for solid in (solid for part in sheet.parts for solid in part.drawn):
        digest.update(solid.mesh.vertices.tobytes() + solid.color.encode())
    return {
        "digest": digest.hexdigest(),
        "glb": None if digest.hexdigest() == known else base64.b64encode(_glb(sheet)).decode(),
        "bounds": _listed(1000 * sheet.bounds),
        "mass": sheet.annotation.mass,
        "parts": [{"label": part.label, "control": part.control} for part in sheet.parts],
        "sites": _sites(sheet, None, sheet.annotation),
        "controls": [_control(sheet, *each) for each in sheet.controls.values()],
    }


def kind_of(actuator: Actuator, piece: Annotation) -> str:
    joint, shape = actuator.joints[0], piece.shape
    if not joint.angular:
        return "button" if actuator.is_button else "slider"
    aside = np.linalg.norm(np.cross(shape.centre - joint.position, joint.axis))
    along = abs(shape.upper - shape.lower) @ abs(joint.axis)
    return "lever" if aside > OFF_CENTRE * np.sqrt(max(shape.radius**2 - along**2 / 4, 0)) else "knob"


def page_scale(joint: Joint) -> float:
    """From its values in the code to those on the page."""
    return 180 / np.pi if joint.angular else 1000.0


def _glb(sheet: Sheet) -> bytes:
    file = Document()
    file.roots.extend(file.add("nodes", mesh=add_object(file, Annotation(part.drawn, ()))) for part in sheet.parts)
    return file.to_bytes()


def _control(sheet: Sheet, actuator: Actuator, piece: Annotation) -> dict[str, Any]:
    holder, scales = holder_of(sheet.source, actuator.name), [page_scale(joint) for joint in actuator.joints]
    joints = zip(children(sheet.source, holder, "Hinge", "Slider"), actuator.joints, strict=True)
    states = zip(children(sheet.source, holder, "State"), actuator.states.items(), strict=True)
    return {
        "element": holder.index,
        "name": actuator.name,
        "on": parent(holder.node).get("name"),
        "kind": kind_of(actuator, piece),
        "middle": _listed(1000 * piece.shape.centre),
        "radius": 1000 * piece.shape.radius,
        "joints": [{"element": written.index, **_joint(joint)} for written, joint in joints],
        "states": [{"element": it.index, "name": name, "value": _listed(at * scales)} for it, (name, at) in states],
        "sites": _sites(sheet, actuator.name, piece),
    }


def _joint(joint: Joint) -> dict[str, Any]:
    lower, upper = (_listed(page_scale(joint) * it) if np.isfinite(it) else None for it in (joint.lower, joint.upper))
    place = {"axis": _listed(joint.axis), "position": _listed(1000 * joint.position)}
    forces = {name: getattr(joint, name) or None for name in ("spring", "detent", "friction")}
    return {"angular": joint.angular, "min": lower, "max": upper, **place, **forces}


def _sites(sheet: Sheet, control: str | None, piece: Annotation) -> list[dict[str, Any]]:
    uses = {offer.site: offer.grasp_type or "press" for offer in reversed(piece.affordances)}
    written = children(sheet.source, holder_of(sheet.source, control), "Site")
    return [
        {"element": it.index, "name": name, "position": _listed(1000 * position), "use": uses.get(name, "")}
        for it, (name, position) in zip(written, piece.sites.items(), strict=True)
    ]


def _listed(values: np.ndarray | float) -> Any:
    return (np.round(values, 4) + 0.0).tolist()
