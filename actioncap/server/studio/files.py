"""Opening, watching and saving the workspace's files."""

from typing import Any

from starlette.routing import Route

from actioncap.cad.loading import FORMATS
from actioncap.resources import OBJECT_LIBRARY
from actioncap.server.studio.calls import calls
from actioncap.workflows.studio.workspace import EDITED, Workspace


def file_routes(workspace: Workspace) -> list[Route]:
    def task() -> dict[str, str]:
        return {"name": workspace.task.name, "folder": workspace.folder.as_posix(), "path": workspace.task.as_posix()}

    def open_file(name: str) -> dict[str, Any]:
        return workspace.open(name)._asdict()

    def versions(names: list[str]) -> list[str | None]:
        return [workspace.version(name) for name in names]

    def save(name: str, text: str, version: str | None) -> dict[str, Any]:
        return {"saved": workspace.save(name, text, version), "disk": open_file(name)}

    def nearby() -> dict[str, list[str]]:
        library = sorted(path.name for path in OBJECT_LIBRARY.glob("*.xso"))
        return {"texts": workspace.listing(*EDITED), "meshes": workspace.listing(*FORMATS), "library": library}

    set_aside = workspace.set_aside
    return calls(workspace, task=task, open=open_file, versions=versions, save=save, set_aside=set_aside, nearby=nearby)
