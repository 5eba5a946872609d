"""Studies and exports, and the pages that they write."""

from functools import partial
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from actioncap.errors import InputError, unknown
from actioncap.server.studio.calls import calls, problems_of
from actioncap.workflows.studio.study.exporting import plan_export
from actioncap.workflows.studio.study.jobs import Job, Work
from actioncap.workflows.studio.study.results import study_results
from actioncap.workflows.studio.study.running import plan_study, study_choices
from actioncap.workflows.studio.workspace import Drafts, Workspace

# Anyone may have written a page in the folder. The sandbox gives it an origin of its own, which the guard refuses.
_POWERLESS = (
    "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval';"
    " style-src 'unsafe-inline'; img-src data: blob:; connect-src blob:; form-action 'none'; frame-ancestors 'none'"
)


def study_routes(workspace: Workspace) -> list[Route]:
    jobs = {"study": Job("a study"), "export": Job("an export")}

    def start(job: Job, files: list[Path], work: Work, overwrite: bool) -> list[str]:
        """Gives the files that are in its way, if it didn't start."""
        existing = [] if overwrite is True else [workspace.name(file) for file in files if file.exists()]
        if not existing:
            job.start(work)
        return existing

    def start_study(folder: str, scenes: list[str], people: dict[str, Any], overwrite: bool = False) -> list[str]:
        return start(jobs["study"], *plan_study(workspace, folder, scenes, people), overwrite)

    def start_export(
        name: str, drafts: Drafts, characters: list[str], scene: str | None, overwrite: bool = False
    ) -> list[str]:
        return start(jobs["export"], *plan_export(workspace, name, drafts, characters, scene), overwrite)

    def job(kind: str, cancel: bool = False) -> dict[str, Any]:
        if not (found := jobs.get(str(kind))):
            raise InputError(unknown("job", str(kind), jobs))
        if cancel:
            found.cancel()
        told = {
            name: getattr(found, name) for name in ("state", "stopping", "done", "total", "seconds_left", "written")
        }
        return told | {"problems": problems_of(found.error, workspace) if found.error else []}

    def page(request: Request) -> Response:
        try:
            path = workspace.path(request.path_params["name"], ".html")
        except (InputError, OSError) as error:
            return PlainTextResponse(str(error), 403)
        if path.suffix.lower() != ".html" or not path.is_file():
            return PlainTextResponse("There is no such page in the task's folder.", 404)
        return FileResponse(path, media_type="text/html", headers={"content-security-policy": _POWERLESS})

    return [
        Route("/pages/{name:path}", page),
        *calls(workspace, start_study=start_study, start_export=start_export, job=job),
        *calls(workspace, study_choices=partial(study_choices, workspace)),
        *calls(workspace, study_results=partial(study_results, workspace)),
    ]
