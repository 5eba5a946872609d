"""Validates any of our files, meaning included. It loads no compiled code, so that it answers at once."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from actioncap.actions.reader import task_from_xml
from actioncap.actions.timeline import schedule
from actioncap.body.character import character_from_xml
from actioncap.body.sensors import sensors_from_xml
from actioncap.scene.annotation import annotation_from_xml
from actioncap.scene.file import scene_from_xml
from actioncap.sources.layouts import open_readings
from actioncap.sources.markermap import marker_map_from_xml
from actioncap.xmlio import Node, read_xml

_KINDS: dict[str, tuple[str, Callable[[Node], object]]] = {
    "Actions": ("action file", lambda root: schedule(task_from_xml(root))),
    "AnnotatedObject": ("annotated object", annotation_from_xml),
    "Character": ("character", character_from_xml),
    "MarkerMap": ("marker map", marker_map_from_xml),
    "Scene": ("scene", scene_from_xml),
    "Sensors": ("sensor file", sensors_from_xml),
    "events": ("event file", lambda root: root),  # its schema says it all
}


def check_file(file: str | PathLike[str]) -> str:
    """Return what kind of file this is, or raise an InputError that says what is wrong with it."""
    path = Path(file)
    if path.suffix.lower() in (".csv", ".tsv"):
        open_readings(path, None, None, "z").survey()
        return "recording"
    root = read_xml(path)
    kind, read = _KINDS[root.tag]
    read(root)
    return kind
