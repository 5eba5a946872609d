"""Writes actions for people to edit: to the millimetre, the degree and the hundredth of a second."""

import numpy as np

from actioncap.actions.model import Action, Composite, Unit, Via
from actioncap.geometry.transforms import rpy_from_rotation
from actioncap.xmlio import Element, element, numbers


def part_to_xml(part: Composite | Unit) -> Element:
    if isinstance(part, Composite):
        return element("Parallel" if part.parallel else "Sequential", map(part_to_xml, part.parts))
    return element(
        f"{part.side.capitalize()}Hand",
        map(_action, part.actions),
        startTime=_seconds(round(part.start_time, 2) or None),
        relaxDuration=_seconds(part.relax_duration),
    )


def _action(action: Action) -> Element:
    return element(
        action.kind,
        [*_grasp(action.grasp), *map(_via, action.vias)],
        targetObject=action.target,
        site=action.site,
        point=_metres(action.point),
        relativeTo=action.relative_to,
        targetPosition=_metres(action.position),
        targetRotation=_degrees(action.rotation),
        graspType=action.grasp_type,
        reachDuration=_seconds(action.reach_duration),
        interactionDuration=_seconds(action.interaction_duration),
        release=None if action.release else "false",
        events=" ".join(map(str, action.events)) or None,
    )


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
