"""Turns a CAD assembly into a scene, with a fixed object for each of its parts."""

from pathlib import Path

import numpy as np

from actioncap.cad.assembly import UNNAMED, unique_names
from actioncap.cad.loading import LARGEST_MODEL
from actioncap.cad.source import DOUBTFUL, LARGEST_SOLID, SMALLEST_MODEL, Source
from actioncap.errors import InputError, Location
from actioncap.geometry.transforms import rpy_from_rotation
from actioncap.scene.reader import MAX_OBJECTS
from actioncap.xmlio import Element, element, numbers, portable_path


def assembly_to_xml(source: Source, folder: Path, option: str = "--units {}") -> Element:
    """The scene, for a file in `folder`. `option` spells a unit, for the advice on a wrong size."""
    where, names = Location(str(source.path)), list(source.assembly.parts)
    if len(names) > MAX_OBJECTS:
        advice = "export it without the fasteners, or name the whole file as one object's mesh"
        raise InputError(f"its {len(names)} parts are over a scene's limit of {MAX_OBJECTS}; {advice}", where)
    if complaint := _wrong_size(source, option):
        raise InputError(complaint, where)
    ids = unique_names([source.path.stem]) if names == [UNNAMED] else names
    units = None if source.is_step else source.units or (None if source.has_units else "m")
    objects = []
    for id, name in zip(ids, names, strict=True):
        pose = source.assembly.part(name, source.frame)[1]
        rotation = numbers(np.degrees(rpy_from_rotation(pose)), 3)
        attributes = {
            "mesh": portable_path(source.path, folder),
            "part": name,
            "meshUnits": units,
            "meshUp": source.up,
            "position": numbers(pose[:3, 3], 5),
            "rotation": None if rotation == "0 0 0" else rotation,
        }
        objects.append(element("FixedObject", (), None, id=id, **attributes))
    return element("Scene", objects, version="1")


def _wrong_size(source: Source, option: str) -> str | None:
    if (size := float(source.extents.max())) > LARGEST_MODEL:
        return source.misfit(size, f"over the limit of {LARGEST_MODEL:.0f} m", option)
    if size < SMALLEST_MODEL:
        return source.misfit(size, "too small to handle", option)
    if size > DOUBTFUL and not source.has_units:
        return f"{source.misfit(size, 'which is a lot', option)}, or else {option.format('m')}"
    for name in source.assembly.parts:
        if (size := np.ptp(source.assembly.part(name, source.frame)[0].mesh.vertices, axis=0).max()) > LARGEST_SOLID:
            return source.misfit(size, f"over the limit of {LARGEST_SOLID:.0f} m", option, name)
    return None
