"""Puts objects into the text of the scene that is played. Each way gives its file, its new text and a new id."""

from pathlib import Path

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.cad.assembly import unique_names
from actioncap.geometry.transforms import apply, invert, rpy_from_rotation
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.cad import assembly_to_xml
from actioncap.scene.mirroring import mirrored
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.workflows.studio.annotate.models import open_model, workspace_path
from actioncap.workflows.studio.annotate.placing import as_workplace, surface_under, within_reach
from actioncap.workflows.studio.annotate.sheet import Sheet, tagged
from actioncap.workflows.studio.annotate.writing import lengths_text
from actioncap.workflows.studio.stage.writing import source_of
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.xmlio import Element, Node, element, numbers, to_text


def add_object(
    workspace: Workspace, name: str, movable: bool, drafts: Drafts, scene: str | None, library: bool = False
) -> dict[str, str]:
    """An annotated object, from the folder or the library. One with controls is never movable."""
    sheet = Sheet(workspace, source_of(workspace, drafts, str(OBJECT_LIBRARY / name) if library else name))
    home, path = _Home(workspace, drafts, scene), sheet.source.path
    triangles, handles = sheet.annotation.rigid.shape.triangles, [handle_of(sheet, it) for it in sheet.controls]
    pose = within_reach(home.played, triangles, np.mean(handles, axis=0) if handles else None)
    (id,), parent = home.ids([path.stem]), surface_under(home.played, apply(pose, triangles))
    by_name = library and not (home.folder / path.name).exists()
    annotation = path.name if by_name else workspace_path(workspace, path, home.folder)
    tag = "ArticulatedObject" if sheet.controls else "MovableObject" if movable else "FixedObject"
    return home.with_objects([home.declared(tag, id, pose, parent, annotation=annotation)])


def add_workplace(
    workspace: Workspace,
    name: str,
    units: str | None,
    up: str | None,
    movable: list[int],
    drafts: Drafts,
    scene: str | None,
) -> dict[str, str]:
    """An object for each part of a model, as `convert` makes. The largest fixed one carries the other fixed ones."""
    model, home = open_model(workspace, name, units, up), _Home(workspace, drafts, scene)
    converted = list(assembly_to_xml(model, home.folder, "the unit {}"))
    shells, poses = zip(*(model.assembly.part(it, model.frame) for it in model.assembly.parts), strict=True)
    triangles = [apply(pose, shell.mesh.triangles) for shell, pose in zip(shells, poses, strict=True)]
    place, ids = as_workplace(home.played, np.vstack(triangles)), home.ids([it.get("id", "") for it in converted])
    support = surface_under(home.played, apply(place, np.vstack(triangles)))
    order = sorted(range(len(ids)), key=lambda it: (it in movable, -np.ptp(triangles[it], axis=(0, 1)).max()))
    objects = []
    for number in order:
        given = {key: converted[number].get(key) for key in ("part", "meshUnits", "meshUp")}
        mesh = {"mesh": workspace_path(workspace, model.path, home.folder), **given}
        carrier = support if number == order[0] else ids[order[0]]
        tag, parent = ("MovableObject", None) if number in movable else ("FixedObject", carrier)
        objects.append(home.declared(tag, ids[number], place @ poses[number], parent, **mesh))
    return home.with_objects(objects)


def handle_of(sheet: Sheet, control: str) -> np.ndarray:
    piece = sheet.controls[control][1]
    return next((piece.sites[offer.site] for offer in piece.affordances), piece.shape.centre)


def pose_attributes(pose: np.ndarray, scene: Node) -> dict[str, str]:
    rotation = numbers(np.degrees(rpy_from_rotation(pose[:3, :3])), 2)
    return {"position": lengths_text(pose[:3, 3].round(4), scene)} | (
        {} if rotation == "0 0 0" else {"rotation": rotation}
    )


class _Home:
    """The scene that is played, and the text that it is written in."""

    def __init__(self, workspace: Workspace, drafts: Drafts, scene: str | None) -> None:
        self._workspace, self._drafts, self._scene = workspace, drafts, scene
        self.played = self._loaded(drafts)
        source = source_of(workspace, drafts, scene or workspace.name(workspace.task))
        if not tagged(source, "Scene"):
            source = source_of(workspace, drafts, workspace.name(source.elements[0].node.path("scene")))
        self._source, self._root, self._poses = source, tagged(source, "Scene")[0], dict(self.played.poses)
        self.folder: Path = source.path.parent

    def ids(self, wanted: list[str]) -> list[str]:
        return unique_names([*self.played.objects, *(it.replace(".", "_") for it in wanted)])[-len(wanted) :]

    def declared(self, tag: str, id: str, pose: np.ndarray, parent: str | None, **model: str | None) -> Element:
        """`pose` is in the scene as it is played. The object may be the parent of a later one."""
        self._poses[id], local = pose, invert(self._poses[parent]) @ pose if parent else pose
        if self._root.node.get("mirror"):  # which is applied to its own objects too
            model, local = model | {"mirrored": "true"}, mirrored(local)
        return element(tag, (), None, id=id, **model, parent=parent, **pose_attributes(local, self._root.node))

    def with_objects(self, objects: list[Element]) -> dict[str, str]:
        name = self._workspace.name(self._source.path)
        self._workspace.output(name, *EDITED)
        text = self._source.append(self._root.index, "".join(map(to_text, objects))).text
        self._loaded({**self._drafts, name: text})
        return {"name": name, "text": text, "id": objects[0].get("id", "")}

    def _loaded(self, drafts: Drafts) -> Scene:
        """With the actor and the floor that replay would give it."""
        workspace, scene = self._workspace, self._scene
        with workspace.drafting(drafts):
            task, timeline = load_task(workspace.task, workspace.path(scene, *EDITED) if scene else None)
        return staffed(task.scene, list(timeline.targets))[0]
