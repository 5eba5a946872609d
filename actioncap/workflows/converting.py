"""Other programs' models into ours: a URDF into an annotated object, and a CAD assembly into a scene."""

import logging
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from actioncap.cad.source import Source
from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.geometry.transforms import Z_UP_FROM
from actioncap.scene.cad import assembly_to_xml
from actioncap.scene.reader import scene_from_xml
from actioncap.scene.urdf import urdf_to_xml
from actioncap.scene.xso import annotation_from_xml
from actioncap.xmlio import LENGTH_UNITS, Element, Node, parse_xml, to_text, write_xml
from actioncap.xmlio.reader import validated

log = logging.getLogger(__name__)


def convert_urdf(file: str | PathLike[str], output: str | PathLike[str]) -> None:
    """Write an `.xso` that names the URDF's meshes where they are. Nothing is written unless it is valid."""
    annotation = urdf_to_xml(Path(file), Path(output).parent)
    _write_valid(annotation, annotation_from_xml, "annotated object", Path(file), Path(output))


def convert_cad(
    file: str | PathLike[str], output: str | PathLike[str], *, units: str | None = None, up: str | None = None
) -> None:
    """Write a scene with a fixed object for each named part of a STEP, glTF, OBJ, STL, PLY or OFF file.

    `units` and `up` describe that file, as `meshUnits` and `meshUp` do. The scene names it where it is.
    """
    source, path = model_source(file, units, up), Path(output)
    if path.suffix.lower() != ".xml":
        raise InputError("a model becomes a scene, whose name ends in .xml", Location(str(path)))
    if source.is_step and source.units:
        log.warning("%s: a STEP file states its own unit, which is used in place of %s", file, source.units)
    scene = assembly_to_xml(source, path.parent)
    _write_valid(scene, scene_from_xml, "scene", source.path, path)
    if not source.has_units:
        log.warning("%s: has no unit, and was read in metres; --units gives another", file)
    log.info(
        "%s: %d object%s, %.3g by %.3g m and %.3g m high", path, len(scene), "s" * (len(scene) > 1), *source.extents
    )


def model_source(file: str | PathLike[str], units: str | None, up: str | None) -> Source:
    source = Source(Path(file), units and units.lower(), up and up.lower())
    for kind, given, choices in (("unit", source.units, LENGTH_UNITS), ("up axis", source.up, Z_UP_FROM)):
        if given is not None and given not in choices:
            raise InputError(unknown(kind, given, choices))
    if not source.path.is_file():
        raise InputError("can't be read: there is no such file", Location(str(file)))
    return source


def _write_valid(root: Element, read: Callable[[Node, Problems], object], kind: str, file: Path, output: Path) -> None:
    problems = Problems()
    with problems.noting():
        read(validated(parse_xml(to_text(root).encode(), output.resolve())), problems)
    try:
        problems.raise_any()
    except InputError as error:
        raise InputError(f"it makes no valid {kind}:\n{error}", Location(str(file))) from error
    write_xml(root, output)
