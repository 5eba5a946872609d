"""Writes actions for people to edit: to the millimetre, the degree and the hundredth of a second."""

import numpy as np

from actioncap.actions.model import UNIT_TAGS, Action, Composite, Fall, Look, Setting, Unit, Via, Wait
from actioncap.geometry.transforms import rpy_from_rotation
from actioncap.xmlio import Element, element, numbers


def part_to_xml(part: Composite | Unit) -> Element:
    if isinstance(part, Composite):
        tag = "Parallel" if part.parallel else "Sequential" if part.count == 1 else "Repeat"
        return element(tag, map(part_to_xml, part.parts), count=str(part.count) if tag == "Repeat" else None)
    return element(
        UNIT_TAGS[part.hands],
        map(_item, part.items),
        startTime=_seconds(round(part.start_time, 2) or None),
        relaxDuration=_seconds(part.relax_duration),
    )


def _item(item: Action | Wait | Look) -> Element:
    if isinstance(item, Look):
        return element("Look", targetObject=item.target, site=item.site, duration=_seconds(item.duration))
    return element("Wait", duration=_seconds(item.duration)) if isinstance(item, Wait) else _action(item)


def _action(action: Action) -> Element:
    *on_the_way, goal = action.settings or [Setting()]
    states = (
        element("State", name=setting.state, value=_value(setting, action), fraction=numbers(setting.fraction, 3))
        for setting in on_the_way
    )
    return element(
        action.kind,
        [*_grasp(action.grasp), *map(_via, action.vias), *states, *_fall(action.fall)],
        None,
        targetObject=action.target,
        site=action.site,
        **{"with": action.tool, "withSite": action.tool_site},
        point=_metres(action.point),
        relativeTo=action.relative_to,
        targetPosition=_metres(action.position),
        targetRotation=_degrees(action.rotation),
        startPosition=_metres(action.start_position),
        startRotation=_degrees(action.start_rotation),
        targetState=goal.state,
        targetValue=_value(goal, action),
        graspType=action.grasp_type,
        reachDuration=_seconds(action.reach_duration),
        interactionDuration=_seconds(action.interaction_duration),
        release=None if action.release or action.tool else "false",
        hold="parallel" if action.hold else None,
        events=" ".join(map(str, action.events)) or None,
    )


def _value(setting: Setting, action: Action) -> str | None:
    if setting.value is None:
        return None
    return numbers(np.degrees(setting.value), 0) if action.kind == "Rotate" else numbers(setting.value, 3)


def _fall(fall: Fall | None) -> list[Element]:
    if fall is None:
        return []
    rest = {"position": _metres(fall.position), "rotation": _degrees(fall.rotation)}
    return [element("Fall", map(_via, fall.vias), None, duration=_seconds(fall.duration), **rest)]


def _via(via: Via) -> Element:
    fraction = numbers(via.fraction, 3)
    return element(
        "Via", _grasp(via.grasp), fraction=fraction, position=_metres(via.position), rotation=_degrees(via.rotation)
    )


def _grasp(grip: np.ndarray | None) -> list[Element]:
    return [] if grip is None else [element("Grasp", position=_metres(grip[:3, 3]), rotation=_degrees(grip))]


def _seconds(value: float | None) -> str | None:
    return None if value is None else numbers(value, 2)


def _metres(position: np.ndarray | None) -> str | None:
    return None if position is None else numbers(position, 3)


def _degrees(rotation: np.ndarray | None) -> str | None:
    return None if rotation is None else numbers(np.degrees(rpy_from_rotation(rotation)), 0)
