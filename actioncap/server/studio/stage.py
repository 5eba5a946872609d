"""The calls of the 3D pane."""

from functools import partial

from starlette.routing import Route

from actioncap.server.studio.calls import calls
from actioncap.workflows.studio.bodies import bodies_offered, people_in
from actioncap.workflows.studio.stage.manipulation import Manipulation
from actioncap.workflows.studio.workspace import Workspace


def stage_routes(workspace: Workspace) -> list[Route]:
    pane = Manipulation(workspace)
    return calls(
        workspace,
        bodies=partial(bodies_offered, workspace),
        people_in=partial(people_in, workspace),
        scene_files=pane.scenes,
        overlays=pane.overlays,
        handles=pane.handles,
        move_object=pane.move_object,
        move_goal=pane.move_goal,
        set_goal_value=pane.set_goal_value,
        move_via=pane.move_via,
        add_via=pane.add_via,
        remove_via=pane.remove_via,
        add_action=pane.add_action,
        save_variant=pane.save_variant,
    )
