"""The studio's page, and all that it calls."""

from functools import partial

from starlette.routing import BaseRoute

from actioncap.resources import BUILT_ASSETS, DATA
from actioncap.server.hosting import fixed
from actioncap.server.studio.annotate import annotate_routes
from actioncap.server.studio.calls import calls
from actioncap.server.studio.editor import editor_routes
from actioncap.server.studio.files import file_routes
from actioncap.server.studio.sessions import session_routes
from actioncap.server.studio.stage import stage_routes
from actioncap.server.studio.study import study_routes
from actioncap.store.database import Address
from actioncap.workflows.studio.preview import preview
from actioncap.workflows.studio.workspace import Workspace


def studio_routes(workspace: Workspace, db: Address = None) -> list[BaseRoute]:
    return [
        fixed("/", "text/html", (DATA / "studio.html").read_bytes()),
        fixed("/studio.js", "text/javascript", (BUILT_ASSETS / "studio.js").read_bytes()),
        fixed("/studio.css", "text/css", (BUILT_ASSETS / "studio.css").read_bytes()),
        *file_routes(workspace),
        *stage_routes(workspace),
        *editor_routes(workspace),
        *session_routes(workspace, db),
        *annotate_routes(workspace),
        *study_routes(workspace),
        *calls(workspace, preview=partial(preview, workspace)),
    ]
