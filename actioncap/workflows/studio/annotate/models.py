"""A model file as an annotated object that has no controls yet."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from actioncap.cad.assembly import UNNAMED
from actioncap.cad.loading import FORMATS, format_of
from actioncap.cad.source import DOUBTFUL
from actioncap.cad.source import Source as Model
from actioncap.errors import InputError, Location
from actioncap.geometry.transforms import apply
from actioncap.scene.cad import assembly_to_xml
from actioncap.workflows.converting import model_source
from actioncap.workflows.studio.annotate.description import describe
from actioncap.workflows.studio.annotate.sheet import Sheet
from actioncap.workflows.studio.workspace import Workspace
from actioncap.xmlio import Node, element, numbers, portable_path
from actioncap.xmlio.source import Source
from actioncap.xmlio.writer import document_text


def open_model(workspace: Workspace, name: str, units: str | None = None, up: str | None = None) -> Model:
    """With no unit from the user or the format, it is in millimetres if it would be huge in metres."""
    model = model_source(workspace.path(name, *FORMATS), units, up)
    if not model.has_units:
        small = Model(model.path, "mm", model.up)
        return small if small.assembly.extents.max() > DOUBTFUL else Model(model.path, "m", model.up)
    return model


def model_shown(workspace: Workspace, name: str, units: str | None, up: str | None) -> dict[str, Any]:
    """Its size is given even if that is too absurd to show it."""
    model = open_model(workspace, name, units, up)
    told: dict[str, Any] = {
        "units": None if model.is_step else model.units or "m",
        "up": model.up or format_of(model.path).up,
        "size": (1000 * model.extents).tolist(),
    }
    try:
        sheet = model_sheet(workspace, model, model.path.with_suffix(".xso"))
    except InputError as error:
        return told | {"complaint": str(error).removeprefix(f"{error.where}: "), "object": None}
    return told | {"complaint": None, "object": describe(sheet)}


def create_object(workspace: Workspace, name: str, units: str | None, up: str | None, output: str) -> str:
    """Writes a new `.xso`, and gives its name."""
    path = workspace.output(output, ".xso")
    sheet = model_sheet(workspace, open_model(workspace, name, units, up), path)
    if not workspace.save(output, sheet.source.text, None):
        raise InputError("is there already; open it to go on with it, or give another name", Location(output))
    return workspace.name(path)


def model_sheet(workspace: Workspace, model: Model, path: Path) -> Sheet:
    """Each part stands as in the scene that `convert` writes, but the origin is the middle of the base of them all."""
    placed, vertices = assembly_to_xml(model, path.parent, "the unit {}"), []
    for name in model.assembly.parts:
        shell, pose = model.assembly.part(name, model.frame)
        vertices.append(apply(pose, shell.mesh.vertices))
    lower, upper = np.vstack(vertices).min(axis=0), np.vstack(vertices).max(axis=0)
    base, meshes = np.append((lower + upper)[:2] / 2, lower[2]), []
    for node in Node(placed, path).children():
        kept = {name: node.get(name) for name in ("part", "meshUnits", "meshUp", "position", "rotation")}
        kept["position"] = numbers(1000 * (np.asarray(node.numbers("position")) - base), 2)
        if list(model.assembly.parts) == [UNNAMED]:
            kept |= {"part": None, "position": numbers(-1000 * base, 2), "rotation": None}
        meshes.append(element("Mesh", (), None, file=workspace_path(workspace, model.path, path.parent), **kept))
    root = element("AnnotatedObject", [element("Visual", meshes)], version="1", type=path.stem, units="mm")
    return Sheet(workspace, Source(document_text(root), path))


def workspace_path(workspace: Workspace, target: Path, folder: Path) -> str:
    """How a file in `folder` names `target`, so that the task's folder can be moved whole."""
    if all(it.is_relative_to(workspace.folder) for it in (target, folder)):
        return Path(os.path.relpath(target, folder)).as_posix()
    return portable_path(target, folder)
