"""Writes a scene (schemas/scene.xsd)."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from actioncap.geometry.transforms import invert, rpy_from_rotation
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.actor_xml import actor_to_xml
from actioncap.scene.adjust_xml import adjustment_to_xml
from actioncap.scene.mirroring import mirrored_actor, mirrored_placing
from actioncap.scene.model import Scene, SceneObject
from actioncap.xmlio import Element, element, numbers, portable_path


def scene_to_xml(scene: Scene) -> Element:
    """The scene, naming its files in a way that holds wherever it is saved. `localise` shortens them."""
    scene = _before_mirroring(scene) if scene.mirrored else scene
    children = [_object_to_xml(item, scene) for item in scene.objects.values() if not item.actuator]
    if scene.actor:
        children.insert(0, actor_to_xml(scene.actor))
    floor, mirror = None if scene.floor is None else numbers(scene.floor, 3), "y" if scene.mirrored else None
    return element("Scene", children, floor=floor, mirror=mirror, swapHands="true" if scene.swaps_hands else None)


def localise(scene: Element, folder: Path) -> None:
    """Make the paths of files inside `folder` relative to it, so that the folder can be moved whole."""
    for item in scene:
        for attribute in ("mesh", "annotation"):
            if (path := Path(item.get(attribute, ""))).is_absolute():
                item.set(attribute, portable_path(path, folder))


def _before_mirroring(scene: Scene) -> Scene:
    """As far as it is written: the shapes stay as they are."""
    objects = {
        name: replace(mirrored_placing(item), mirrored=not item.mirrored) for name, item in scene.objects.items()
    }
    return replace(scene, objects=objects, actor=scene.actor and mirrored_actor(scene.actor))


def _object_to_xml(item: SceneObject, scene: Scene) -> Element:
    file = item.file.name if item.file.parent == OBJECT_LIBRARY else portable_path(item.file, None)
    source = {"annotation": file} if item.mesh_options is None else {"mesh": file, **item.mesh_options}
    pose = invert(scene.objects[item.parent].pose) @ item.pose if item.parent else item.pose
    rotation = numbers(np.degrees(rpy_from_rotation(pose)), 1)
    placing = {"position": numbers(pose[:3, 3], 4), "rotation": None if rotation == "0 0 0" else rotation}
    placing["mirrored"] = "true" if item.mirrored else None
    settings = [part for part in scene.parts(item.id) if part.values.any()]
    made = element(item.kind, [*map(_setting_to_xml, settings), *map(adjustment_to_xml, item.adjustments)], id=item.id)
    made.attrib.update({name: text for name, text in (source | {"parent": item.parent} | placing).items() if text})
    return made


def _setting_to_xml(part: SceneObject) -> Element:
    assert part.actuator
    state = next((name for name, values in part.actuator.states.items() if np.allclose(values, part.values)), None)
    written = np.where(part.actuator.angular, np.degrees(part.values), part.values)
    return element("Setting", actuator=part.actuator.name, state=state, value=None if state else numbers(written, 4))
