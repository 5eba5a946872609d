"""A URDF into an annotated object."""

from os import PathLike
from pathlib import Path

from actioncap.errors import InputError, Location, Problems
from actioncap.scene.urdf import urdf_to_xml
from actioncap.scene.xso import annotation_from_xml
from actioncap.xmlio import parse_xml, to_text, write_xml
from actioncap.xmlio.reader import validated


def convert_urdf(file: str | PathLike[str], output: str | PathLike[str]) -> None:
    """Write an `.xso` that names the URDF's meshes where they are. Nothing is written unless it is valid."""
    path, problems = Path(output), Problems()
    annotation = urdf_to_xml(Path(file), path.parent)
    with problems.noting():
        annotation_from_xml(validated(parse_xml(to_text(annotation).encode(), path.resolve())), problems)
    try:
        problems.raise_any()
    except InputError as error:
        raise InputError(f"it makes no valid annotated object:\n{error}", Location(str(file))) from error
    write_xml(annotation, path)
