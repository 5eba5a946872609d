"""Validates any of our files, meaning included. It loads no compiled code, so that it answers at once."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from actioncap.actions.reader import task_from_xml
from actioncap.body.character import character_from_xml
from actioncap.body.rig.loading import READERS, load_rig
from actioncap.body.sensors import sensors_from_xml
from actioncap.ergonomics.roster import holds_people, read_people
from actioncap.errors import Problems
from actioncap.events.reader import events_from_xml
from actioncap.models.repertoire import load_repertoire
from actioncap.models.teaching import taxonomy_of
from actioncap.scene.reader import scene_from_xml
from actioncap.scene.xso import annotation_from_xml
from actioncap.sources.camera.saved import holds_landmarks, load_landmarks
from actioncap.sources.depth.sequence import depth_from_xml
from actioncap.sources.gloves.document import calibration_from_xml
from actioncap.sources.gloves.examples import holds_examples, read_examples
from actioncap.sources.layouts import open_rows
from actioncap.sources.live.setup import setup_from_xml
from actioncap.sources.markermap import marker_map_from_xml
from actioncap.sources.mocap.bvh import load_bvh
from actioncap.sources.saved.reader import SUFFIXES, load_saved
from actioncap.xmlio import Node, read_xml

_KINDS: dict[str, tuple[str, Callable[[Node, Problems], object]]] = {
    "Actions": ("action file", task_from_xml),
    "AnnotatedObject": ("annotated object", annotation_from_xml),
    "Calibration": ("calibration", calibration_from_xml),
    "Character": ("character", lambda root, _: character_from_xml(root)),
    "Depth": ("depth file", depth_from_xml),
    "MarkerMap": ("marker map", lambda root, _: marker_map_from_xml(root)),
    "Scene": ("scene", scene_from_xml),
    "Sensors": ("sensor file", lambda root, _: sensors_from_xml(root)),
    "Setup": ("set-up", setup_from_xml),
    "events": ("event file", events_from_xml),
    "event": ("event file", events_from_xml),
}


def check_file(file: str | PathLike[str]) -> str:
    """Return what kind of file this is, or raise an InputError that lists all that is wrong with it."""
    path, problems = Path(file), Problems()
    if path.suffix.lower() in (".csv", ".tsv") and holds_examples(path):
        taxonomy_of(None, [(example.label, example.type, example.where) for example in read_examples(path)])
        return "table of grasps"
    if path.suffix.lower() in (".csv", ".tsv") and holds_people(path):
        read_people(path)
        return "table of people"
    if holds_landmarks(path):
        load_landmarks(path)
        return "landmark file"
    if path.suffix.lower() in (".csv", ".tsv", ".c3d"):
        open_rows(path, None, None, "z").survey()
        return "recording"
    if path.suffix.lower() == ".bvh":
        load_bvh(path)
        return "animation"
    if path.suffix.lower() in SUFFIXES:
        load_saved(path)
        return "recording"
    if path.suffix.lower() in READERS:
        load_rig(path)
        return "rig"
    if path.suffix.lower() == ".npz":
        load_repertoire(path)
        return "model file"
    root = read_xml(path, problems=problems)
    kind, read = _KINDS[root.tag]
    with problems.noting():
        read(root, problems)
    problems.raise_any()
    return kind
