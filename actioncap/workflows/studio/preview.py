"""The task as it stands in the editor, played on the chosen bodies. web/src/studio/task.ts describes the data."""

import json
import threading
from dataclasses import asdict, dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from actioncap.ergonomics.agenda import agenda
from actioncap.export.clips import in_clips
from actioncap.export.page import Showing, character_facts
from actioncap.replay.take import Take
from actioncap.workflows.studio.bodies import cast
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace


@dataclass
class _Latest:
    asked: str = ""
    shown: list[Showing] = field(default_factory=list)
    takes: dict[str, Take] = field(default_factory=dict)  # by the name that each character was asked for by
    playing: threading.RLock = field(default_factory=threading.RLock)


_LATEST = WeakKeyDictionary[Workspace, _Latest]()


def showings(workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> list[Showing]:
    """Those of the latest preview, if that was asked for alike. The 3D view's overlays and handles ask after each."""
    latest = _LATEST.setdefault(workspace, _Latest())
    with latest.playing:
        if latest.asked != json.dumps([drafts, characters, scene]):
            _play(latest, workspace, drafts, characters, scene)
        return latest.shown


def preview(
    workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None, known: list[str] | None = None
) -> dict[str, Any]:
    """Models and clips are named after their content, and are sent only if the page hasn't them among those `known`."""
    latest = _LATEST.setdefault(workspace, _Latest())
    with latest.playing:
        _play(latest, workspace, drafts, characters, scene)
        shown, exported = latest.shown, [in_clips(it.motion, it.memo) for it in map(latest.takes.get, characters) if it]
    had = set(known or ())
    return {
        "duration": max(it.motion.times[-1] for it in shown),
        "steps": [asdict(item) for item in agenda(shown[0].timeline)],
        "characters": [
            character_facts(showing) | {"model": model.name, "clips": [clip.name for clip in clips]}
            for showing, (model, clips) in zip(shown, exported, strict=True)
        ],
        "models": {model.name: model.glb for model, _ in exported if model.name not in had},
        "clips": {clip.name: clip._asdict() for _, clips in exported for clip in clips if clip.name not in had},
    }


def _play(latest: _Latest, workspace: Workspace, drafts: Drafts, characters: list[str], scene: str | None) -> None:
    with workspace.drafting(drafts):
        task, timeline = workspace.readings.task(workspace.task, workspace.path(scene, *EDITED) if scene else None)
        bodies = dict(zip(characters, cast(workspace, characters), strict=True))
    latest.takes = {name: Take(task, timeline, body, latest.takes.get(name)) for name, body in bodies.items()}
    latest.shown = [Showing(latest.takes[name].motion, timeline, scene) for name in characters]
    latest.asked = json.dumps([drafts, characters, scene])
