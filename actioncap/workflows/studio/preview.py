"""The task as it stands in the editor, played on the chosen bodies. web/src/studio/task.ts describes the data."""

import json
from typing import Any
from weakref import WeakKeyDictionary

from actioncap.actions.reader import load_task
from actioncap.export.page import Showing, page_data
from actioncap.replay.motion import perform
from actioncap.workflows.studio.bodies import cast
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace

_LATEST = WeakKeyDictionary[Workspace, tuple[str, list[Showing]]]()


def showings(workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> list[Showing]:
    """Those of the latest preview, if that was asked for alike. The 3D view's overlays and handles ask after each."""
    asked, shown = _LATEST.get(workspace, ("", []))
    return shown if asked == json.dumps([drafts, characters, scene]) else _played(workspace, drafts, characters, scene)


def preview(workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> dict[str, Any]:
    return page_data(_played(workspace, drafts, characters, scene))


def _played(workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> list[Showing]:
    with workspace.drafting(drafts):
        task, timeline = load_task(workspace.task, workspace.path(scene, *EDITED) if scene else None)
        bodies = cast(workspace, characters)
    shown = [Showing(perform(task, timeline, body), timeline, scene) for body in bodies]
    _LATEST[workspace] = json.dumps([drafts, characters, scene]), shown
    return shown
