"""A study as the page orders it."""

from pathlib import Path
from threading import Event
from typing import Any

from actioncap.ergonomics.journal import JOURNAL, LOCK
from actioncap.errors import InputError, Location
from actioncap.workflows.studio.bodies import bodies_offered, files_with_root
from actioncap.workflows.studio.study.jobs import Work
from actioncap.workflows.studio.workspace import Workspace
from actioncap.workflows.studying import Progress, run_study
from actioncap.xmlio import read_xml

RESULTS = ("report.html", "people.csv", "actions.csv")
# What the page may say about the people, as `run_study` takes it.
_PEOPLE: dict[str, tuple[type, ...]] = {
    "population": (int,),
    "seed": (int,),
    "women": (int, float),
    "manikins": (int, float),
    "people": (str,),
}


def scenes_offered(workspace: Workspace) -> list[str]:
    """The task's own comes first. If that is written inside the task, or can't be found, the task stands for it."""
    try:
        root = read_xml(workspace.task, "Actions")
        own = workspace.name(root.path("scene") if root.get("scene") else workspace.task)
    except InputError:
        own = workspace.name(workspace.task)
    return list(dict.fromkeys([own, *files_with_root(workspace, "Scene")]))


def study_choices(workspace: Workspace) -> dict[str, list[str]]:
    tables = [Path(name) for name in workspace.listing(".csv")]
    studies = [it.parent for it in tables if it.name == "people.csv" and it.with_name("actions.csv") in tables]
    return {
        "scenes": scenes_offered(workspace),
        "tables": bodies_offered(workspace)["tables"],
        "studies": [folder.as_posix() for folder in studies],
    }


def plan_study(workspace: Workspace, folder: str, scenes: list[str], people: dict[str, Any]) -> tuple[list[Path], Work]:
    """The files that it would write, and the work."""
    if not (isinstance(folder, str) and folder.strip()):
        raise InputError("name a folder for the results")
    if not (isinstance(scenes, list) and scenes and all(isinstance(name, str) for name in scenes)):
        raise InputError("choose at least one scene")
    if not (isinstance(people, dict) and all(type(it) in _PEOPLE.get(name, ()) for name, it in people.items())):
        raise InputError("the number of people and the seed are whole numbers, and shares are numbers")
    output = (workspace.folder / folder.strip().replace("\0", "")).resolve()
    if not output.is_relative_to(workspace.folder):
        raise InputError("is outside the task's folder", Location(folder))
    files = [workspace.output(str(output / name), Path(name).suffix) for name in (*RESULTS, JOURNAL, LOCK)]
    paths = [workspace.path(name, ".xml") for name in scenes]
    if "people" in people:
        people = people | {"people": workspace.path(people["people"], ".csv", ".tsv", ".txt")}

    def work(progress: Progress, stop: Event) -> list[str]:
        run_study(workspace.task, output, scene=paths, progress=progress, stop=stop, **people)
        return [workspace.name(output)]

    return files[: len(RESULTS)], work
