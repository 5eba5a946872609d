"""What the editor and the timeline ask about the text."""

from dataclasses import asdict
from typing import Any

from starlette.routing import Route

from actioncap.errors import InputError
from actioncap.server.studio.calls import calls, problems_of
from actioncap.workflows.studio.review import review
from actioncap.workflows.studio.workspace import Drafts, Workspace
from actioncap.xmlio.schema import SCHEMA_OF_ROOT
from actioncap.xmlio.source import Source
from actioncap.xmlio.vocabulary import vocabulary


def editor_routes(workspace: Workspace) -> list[Route]:
    def check(drafts: Drafts, scene: str | None, opened: list[str]) -> dict[str, Any]:
        found = review(workspace, drafts, scene, opened)
        problems = {str(problem): problem for error in found.errors for problem in problems_of(error, workspace)}
        used = [workspace.name(path) for path in dict.fromkeys(found.used) if workspace.admits(path)]
        return {
            "problems": list(problems.values()),
            "used": [[name, workspace.version(name)] for name in used],
            "targets": None if found.targets is None else [[name, asdict(it)] for name, it in found.targets.items()],
            "blocks": None if found.blocks is None else [asdict(block) for block in found.blocks],
        }

    def retime(text: str, element: int, attribute: str, seconds: float | None) -> str:
        source = Source(text, workspace.task)
        if element not in range(len(source.elements)):
            raise InputError(f"the task has no element {element}")
        return source.set(element, {attribute: None if seconds is None else f"{seconds:g}"}).text

    return calls(workspace, check=check, retime=retime, schemas=_schemas)


def _schemas() -> dict[str, Any]:
    """For each root element, the elements that its files can hold."""
    return {
        root: {
            name: {"children": tag.children, "attributes": {key: it._asdict() for key, it in tag.attributes.items()}}
            for name, tag in vocabulary(schema).items()
        }
        for root, schema in SCHEMA_OF_ROOT.items()
    }
