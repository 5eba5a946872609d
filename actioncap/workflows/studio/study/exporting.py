"""The motion that the studio shows, written as `replay` writes it."""

from pathlib import Path
from threading import Event

from actioncap.actions.reader import load_task
from actioncap.errors import StoppedError
from actioncap.export.page import Showing
from actioncap.replay.motion import perform
from actioncap.workflows.replaying import OUTPUTS, Replay, check_distinct, output_files, scene_name
from actioncap.workflows.studio.bodies import cast
from actioncap.workflows.studio.study.jobs import Work
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.workflows.studying import Progress


def plan_export(
    workspace: Workspace, name: str, drafts: Drafts, characters: list[str], scene: str | None
) -> tuple[list[Path], Work]:
    """The files that it would write, and the work, which writes none if it is cancelled."""
    output, label = workspace.output(name, *OUTPUTS), scene and scene_name(Path(scene))
    with workspace.drafting(drafts):
        task, timeline = load_task(workspace.task, workspace.path(scene, *EDITED) if scene else None)
        bodies = cast(workspace, characters)
    check_distinct("characters", [body.name for body in bodies])
    files = output_files(output, [(label, body.name) for body in bodies])

    def work(progress: Progress, stop: Event) -> list[str]:
        showings: list[Showing] = []
        for body in bodies:
            progress(len(showings), len(bodies))
            showings.append(Showing(perform(task, timeline, body), timeline, label))
            if stop.is_set():
                raise StoppedError("the export was cancelled")
        progress(len(bodies), len(bodies))
        return [workspace.name(file) for file in Replay(workspace.task.name, showings).save(output)]

    return [workspace.output(str(file), *OUTPUTS) for file in files], work
