"""Tries a control with a hand: a real replay, in a small scene that is made for it."""

from typing import Any

import numpy as np

from actioncap.actions.reader import task_from_xml
from actioncap.errors import InputError, Problems
from actioncap.export.page import Showing, page_data
from actioncap.replay.motion import perform
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.actuator import Actuator
from actioncap.scene.reader import scene_from_xml
from actioncap.workflows.studio.annotate.adding import handle_of, pose_attributes
from actioncap.workflows.studio.annotate.placing import ON_A_TABLE, within_reach
from actioncap.workflows.studio.annotate.sheet import Sheet, holder_of
from actioncap.workflows.studio.annotate.writing import values_text
from actioncap.workflows.studio.bodies import cast
from actioncap.workflows.studio.stage.writing import source_of
from actioncap.workflows.studio.workspace import Drafts, Workspace
from actioncap.xmlio import Element, Node, element, parse_xml, to_text

MOST_STOPS = 4
# How far a joint without a limit is moved, in metres, and for a hinge in radians.
USUAL_MOVE = {False: 0.05, True: np.pi / 2}


def try_control(workspace: Workspace, name: str, control: str, drafts: Drafts, character: str) -> dict[str, Any]:
    """The data of a page. A button is pressed; anything else goes through its states, or else to its limits."""
    sheet = Sheet(workspace, source_of(workspace, drafts, name))
    holder_of(sheet.source, str(control))
    path, problems = sheet.source.path, Problems()
    stage = Node(_surroundings(sheet), path)
    scene = scene_from_xml(parse_xml(to_text(stage.element).encode(), path), problems)
    pose = within_reach(scene, sheet.annotation.rigid.shape.triangles, handle_of(sheet, control))
    tried = element("ArticulatedObject", (), None, id="Object", annotation=str(path), **pose_attributes(pose, stage))
    stage.element.append(tried)
    actions = _actions(sheet.controls[control][0], f"Object.{control}", stage)
    root = element("Actions", [stage.element, element("RightHand", actions)])
    with workspace.drafting(drafts):
        task, timeline = task_from_xml(parse_xml(to_text(root).encode(), path), problems)
        (body,) = cast(workspace, [character])
    data = page_data([Showing(perform(task, timeline, body), timeline)])
    return data | {"goals": [_in_words(action) for action in actions]}


def _in_words(action: Element) -> str:
    if action.tag == "Touch":
        return "Press"
    if state := action.get("targetState"):
        return f"To {state}"
    value = float(action.attrib["targetValue"])
    return f"To {value:g}°" if action.tag == "Rotate" else f"To {1000 * value:g} mm"


def _surroundings(sheet: Sheet) -> Element:
    if (np.ptp(sheet.bounds, axis=0) > ON_A_TABLE).any():
        return element("Scene", [element("Actor", posture="standing", position="0 0 0")], floor="0")
    table = element("FixedObject", id="Table", annotation=str(OBJECT_LIBRARY / "table.xso"), position="0.6 0 0")
    return element("Scene", [element("Actor", posture="seated", position="0 0 0.55"), table], floor="0")


def _actions(actuator: Actuator, target: str, scene: Node) -> list[Element]:
    if actuator.is_button:
        return [element("Touch", targetObject=target)]
    start, joint = actuator.resting(np.zeros(len(actuator.joints))), actuator.joints[0]
    if states := [name for name, values in actuator.states.items() if not np.allclose(values, start)]:
        return [element("Switch", targetObject=target, targetState=name) for name in states[:MOST_STOPS]]
    limits = np.nan_to_num([joint.lower, joint.upper], neginf=start[0], posinf=start[0] + USUAL_MOVE[joint.angular])
    goals = [values_text([limit], [joint], scene) for limit in limits if not np.isclose(limit, start[0])]
    if len(actuator.joints) > 1 or not goals:
        raise InputError(f"give {actuator.name} a state to be moved to")
    return [element("Rotate" if joint.angular else "Shift", targetObject=target, targetValue=goal) for goal in goals]
