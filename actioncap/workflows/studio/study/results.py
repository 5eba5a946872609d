"""What a study has left in its folder. web/src/studio/study/results.ts describes the data."""

import csv
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from lxml import html

from actioncap.actions.reader import load_task
from actioncap.errors import InputError, Location
from actioncap.resources import OBJECT_LIBRARY
from actioncap.sources.delimited import DELIMITERS, numbered_lines
from actioncap.workflows.replaying import scene_name
from actioncap.workflows.studio.study.running import scenes_offered
from actioncap.workflows.studio.workspace import Workspace
from actioncap.workflows.studying import own_scene_name

_TEXTS = ("person", "scene", "sex", "failed_action", "reason", "error")
_NUMBERS = ("stature_mm", "failed_index", "miss_mm", "reach_margin_mm", "rula", "reba")
# The report's data and script, which are most of it, begin here.
_AFTER_THE_WORDS = b'<script id="data"'


def study_results(workspace: Workspace, folder: str) -> dict[str, Any]:
    """The sentences are the report's own, so the two can't disagree."""
    table, report = workspace.path(f"{folder}/people.csv", ".csv"), workspace.path(f"{folder}/report.html", ".html")
    scenes, offered = _people_by_scene(table), scenes_offered(workspace)
    task, about, answers = _opening(report)
    files = defaultdict(list, {own_scene_name(workspace.task): [offered[0]]})
    for name in offered:
        files[scene_name(Path(name))].append(name)
    if len(answers) != len(scenes):
        counts = [(sum(person["ok"] for person in people), len(people)) for people in scenes.values()]
        answers = [[f"{done:,} of {total:,} can do the task."] for done, total in counts]
    return {
        "table": workspace.name(table),
        "report": workspace.name(report) if report.is_file() else None,
        "task": task,
        "about": about,
        "own": offered[0],
        "scenes": [
            {"name": name, "files": files[name], "answer": answer, "people": people}
            | {"newer": _saved_since(workspace, files[name][:1], report if report.is_file() else table)}
            for (name, people), answer in zip(scenes.items(), answers, strict=True)
        ],
    }


def _saved_since(workspace: Workspace, scenes: list[str], written: Path) -> list[str]:
    """Of the files that the task is played from in these scenes."""
    with workspace.drafting({}) as used, suppress(InputError):
        for scene in (workspace.path(name, ".xml") for name in scenes):
            load_task(workspace.task, None if scene == workspace.task else scene)
    own = (path for path in used if path.is_file() and not path.is_relative_to(OBJECT_LIBRARY))
    return sorted({workspace.name(path) for path in own if path.stat().st_mtime > written.stat().st_mtime})


def _people_by_scene(table: Path) -> dict[str, list[dict[str, Any]]]:
    """The table may have been saved again by a spreadsheet, with semicolons, decimal commas and TRUE."""
    lines, scenes = [f"{line}\n" for _, line in numbered_lines(table)] or [""], defaultdict(list)
    rows = csv.DictReader(lines, delimiter=max(DELIMITERS, key=lines[0].count), restval="")
    try:
        if missing := [name for name in (*_TEXTS, *_NUMBERS) if name not in (rows.fieldnames or ())]:
            raise ValueError(f"it has no column {missing[0]}")
        for row in filter(lambda it: it["person"], rows):
            person: dict[str, Any] = {name: row[name].removeprefix("'") for name in _TEXTS}
            person |= {name: _number(row[name]) for name in _NUMBERS}
            scenes[person.pop("scene")].append(person | {"ok": not (row["failed_action"] or row["error"])})
        if not scenes:
            raise ValueError("it lists nobody")
    except (ValueError, csv.Error) as error:
        raise InputError(f"is not a study's table: {error}", Location(str(table), rows.line_num or 1)) from error
    return scenes


def _number(cell: str) -> float | None:
    value = float(cell.replace(",", ".") or "nan")
    return value if abs(value) < float("inf") else None


def _opening(report: Path) -> tuple[str, str, list[list[str]]]:
    """The task's name, who took part, and each scene's sentences."""
    words = report.read_bytes().partition(_AFTER_THE_WORDS)[0] if report.is_file() else b""
    page = html.document_fromstring(b"<html>" + words, html.HTMLParser(encoding="utf-8"))
    answers = [
        [str(line.xpath("string()")) for line in it.iter("p")] for it in page.iterfind(".//div[@class='answer']")
    ]
    return page.findtext(".//header/h1", ""), page.findtext(".//header/p[@class='quiet']", ""), answers
