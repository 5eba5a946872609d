"""All that can be said of the text in the editor without playing it, which is quick."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from actioncap.actions.meaning import allowed_actions
from actioncap.errors import InputError, Problems
from actioncap.scene.model import Scene
from actioncap.scene.reader import scene_from_xml, scene_node
from actioncap.workflows.checking import check_file
from actioncap.workflows.studio.lanes import Block, lanes
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.xmlio import Node, read_xml
from actioncap.xmlio.reader import read_bytes, validated
from actioncap.xmlio.source import Source


@dataclass(frozen=True)
class Target:
    """What an action can say of an object."""

    kind: str
    actions: list[str]
    sites: list[str]
    states: list[str]
    actuators: list[str]


@dataclass
class Review:
    errors: list[InputError] = field(default_factory=list)
    used: list[Path] = field(default_factory=list)  # that the task reads or looks for
    targets: dict[str, Target] | None = None  # None if the scene can't be made out
    blocks: list[Block] | None = None  # None if the task has errors


def review(workspace: Workspace, drafts: Drafts, scene: str | None, opened: list[str]) -> Review:
    """Of the task in that scene or its own, and of the other files that are open."""
    found, stage = Review(), workspace.path(scene, *EDITED) if scene else None
    try:
        with workspace.drafting(drafts) as found.used:
            task, timeline = workspace.readings.task(workspace.task, stage)
        name = workspace.name(workspace.task)
        source = Source(drafts[name] if name in drafts else workspace.open(name).text, workspace.task)
        found.targets, found.blocks = _targets(task.scene), lanes(source, task, timeline)
    except InputError as error:
        found.errors.append(error)
        with suppress(InputError, etree.XMLSyntaxError), workspace.drafting(drafts) as read:
            found.targets = _targets(_salvaged_scene(workspace.task, stage))
            found.used += read
    for name in opened:
        try:
            path = workspace.path(name, *EDITED)
            if path != workspace.task and (found.blocks is None or path not in found.used):
                with workspace.drafting(drafts, confined=path not in found.used):
                    check_file(path)
        except InputError as error:
            found.errors.append(error)
    return found


def _salvaged_scene(task: Path, stage: Path | None) -> Scene:
    """As much of it as is sound, even while the task is half typed."""
    problems = Problems()
    if stage:
        return scene_from_xml(read_xml(stage, "Scene", problems=problems), problems)
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(read_bytes(task), parser)
    if root is None or root.getroottree().docinfo.internalDTD is not None:
        raise InputError("there is no scene to be found")
    if (inside := root.find("Scene")) is None:
        return scene_from_xml(scene_node(Node(root, task), problems), problems)
    alone = etree.fromstring(etree.tostring(inside, with_tail=False), parser)
    return scene_from_xml(validated(Node(alone, task), problems=problems), problems)


def _targets(scene: Scene) -> dict[str, Target]:
    targets = {}
    for name, item in scene.objects.items():
        pieces = [item, *scene.parts(name)]
        actuators = [piece.actuator for piece in pieces if piece.actuator]
        targets[name] = Target(
            item.kind,
            [*allowed_actions(item, scene), "Look"],
            [site for piece in pieces for site in piece.annotation.sites],
            list(dict.fromkeys(state for actuator in actuators for state in actuator.states)),
            [actuator.name for actuator in actuators],
        )
    return targets
