"""Puts an annotated object into the text of the scene that is played."""

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.cad.assembly import unique_names
from actioncap.geometry.transforms import MIRROR_Y, rpy_from_rotation
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.workflows.studio.annotate.models import workspace_path
from actioncap.workflows.studio.annotate.placing import within_reach
from actioncap.workflows.studio.annotate.sheet import Sheet, tagged
from actioncap.workflows.studio.annotate.writing import lengths_text
from actioncap.workflows.studio.stage.writing import source_of
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.xmlio import Node, element, numbers, to_text


def add_object(workspace: Workspace, name: str, movable: bool, drafts: Drafts, scene: str | None) -> dict[str, str]:
    """Gives the scene's file, its new text and the object's id. One with controls is never movable."""
    sheet, played = Sheet(workspace, source_of(workspace, drafts, name)), _played(workspace, drafts, scene)
    source = source_of(workspace, drafts, scene or workspace.name(workspace.task))
    if not tagged(source, "Scene"):
        source = source_of(workspace, drafts, workspace.name(source.elements[0].node.path("scene")))
    root, handles = tagged(source, "Scene")[0], [handle_of(sheet, control) for control in sheet.controls]
    pose = within_reach(played, sheet.annotation.rigid.shape.triangles, np.mean(handles, axis=0) if handles else None)
    id = unique_names([*played.objects, sheet.source.path.stem.replace(".", "_")])[-1]
    attributes = {"id": id, "annotation": workspace_path(workspace, sheet.source.path, source.path.parent)}
    if root.node.get("mirror"):  # which is applied to its own objects too
        attributes, pose = attributes | {"mirrored": "true"}, MIRROR_Y @ pose @ MIRROR_Y
    tag = "ArticulatedObject" if sheet.controls else "MovableObject" if movable else "FixedObject"
    markup = to_text(element(tag, (), None, **attributes, **pose_attributes(pose, root.node)))
    edited = {"name": workspace.name(source.path), "text": source.append(root.index, markup).text, "id": id}
    workspace.output(edited["name"], *EDITED)
    _played(workspace, {**drafts, edited["name"]: edited["text"]}, scene)
    return edited


def handle_of(sheet: Sheet, control: str) -> np.ndarray:
    piece = sheet.controls[control][1]
    return next((piece.sites[offer.site] for offer in piece.affordances), piece.shape.centre)


def pose_attributes(pose: np.ndarray, scene: Node) -> dict[str, str]:
    rotation = numbers(np.degrees(rpy_from_rotation(pose[:3, :3])), 2)
    return {"position": lengths_text(pose[:3, 3].round(4), scene)} | (
        {} if rotation == "0 0 0" else {"rotation": rotation}
    )


def _played(workspace: Workspace, drafts: Drafts, scene: str | None) -> Scene:
    """With the actor and the floor that replay would give it."""
    with workspace.drafting(drafts):
        task, timeline = load_task(workspace.task, workspace.path(scene, *EDITED) if scene else None)
    return staffed(task.scene, list(timeline.targets))[0]
