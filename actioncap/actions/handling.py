"""Which piece of its object an action handles, and how. What the action leaves open comes from the affordances."""

from typing import NamedTuple

import numpy as np

from actioncap.actions.model import Action
from actioncap.scene.annotation import GraspType
from actioncap.scene.model import Scene, SceneObject


class Handling(NamedTuple):
    press: bool  # with a fingertip, as opposed to a grasp
    grasp_type: GraspType | None
    places: list[np.ndarray]  # to choose from, in the piece's frame; none for "wherever suits"


def handled_piece(action: Action, scene: Scene) -> SceneObject:
    """The object itself, or the part of a control that the action is meant for."""
    item, parts = scene.objects[action.target], scene.parts(action.target)
    if action.operates:
        states = {setting.state for setting in action.settings if setting.state}
        suited = [part for part in parts if part.actuator and part.actuator.suits(action.kind)]
        fitting = [
            part
            for part in suited
            if part.actuator and states <= part.actuator.states.keys() and action.site in (None, *part.annotation.sites)
        ]
        return (fitting or suited or [item])[0]
    if action.site:
        return next((part for part in parts if action.site in part.annotation.sites), item)
    place = action.point if action.grasp is None else action.grasp[:3, 3]
    if place is None:
        return (parts or [item])[0]
    return min(
        [*parts, item],
        key=lambda piece: float(np.linalg.norm(np.clip(place, piece.shape.lower, piece.shape.upper) - place)),
    )


def handling(action: Action, piece: SceneObject) -> Handling:
    sites, offered = piece.annotation.sites, piece.annotation.affordances
    if action.site:
        offered = tuple(offer for offer in offered if offer.site == action.site)
    pressed = [offer for offer in offered if offer.grasp_type is None]
    grasped = [offer for offer in offered if offer.grasp_type]
    if action.tool:
        press = bool(pressed) or not grasped or action.point is not None
    elif action.grasp is not None or action.grasp_type not in (None, "TIP"):
        press = False
    elif action.point is not None:
        press = True
    elif action.kind == "Touch":
        press = action.grasp_type == "TIP" or bool(pressed) or not (grasped or (action.hold and piece.movable))
    else:
        press = action.operates and bool(pressed) and not grasped

    if press:
        places = [sites[offer.site] for offer in pressed] if action.point is None else [action.point]
        return Handling(True, "TIP", [sites[action.site]] if action.site else places)
    grasp_type = action.grasp_type or (grasped[0].grasp_type if grasped else None)
    matching = [offer for offer in grasped if offer.grasp_type == grasp_type] or (grasped if piece.actuator else [])
    return Handling(
        False, grasp_type, [sites[action.site]] if action.site else [sites[offer.site] for offer in matching]
    )
