"""The task as it stands in the editor, played on the chosen bodies. web/src/studio/task.ts describes the data."""

from typing import Any

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.export.page import Showing, page_data
from actioncap.replay.motion import perform
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace


def showings(workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> list[Showing]:
    with workspace.drafting(drafts):
        task, timeline = load_task(workspace.task, workspace.path(scene, *EDITED) if scene else None)
    return [Showing(perform(task, timeline, load_character(name)), timeline, scene) for name in characters]


def preview(workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> dict[str, Any]:
    return page_data(showings(workspace, drafts, characters, scene))
