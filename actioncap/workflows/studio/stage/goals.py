"""An action's goal and via points: where they are shown, and how they are written when moved."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from actioncap.actions.path import goal_pose, waypoints
from actioncap.errors import InputError
from actioncap.geometry.transforms import apply, invert
from actioncap.scene.mirroring import mirrored
from actioncap.scene.model import Scene
from actioncap.workflows.studio.acts import acts
from actioncap.workflows.studio.stage.moments import Moment
from actioncap.workflows.studio.stage.writing import Wanted, angles_text, for_page, lengths_text
from actioncap.xmlio import element, numbers
from actioncap.xmlio.source import Source, Written
from actioncap.xmlio.writer import to_text

PATH_POINTS = 41
# A via point that bends to suit its object's start is put right in at most so many rounds.
MOST_ROUNDS = 40


def handles(moment: Moment) -> Iterator[dict[str, Any]]:
    """web/src/studio/stage/handles.ts describes them."""
    action, part = moment.step.action, moment.step.worked or moment.step.piece
    if action.moves:
        path = waypoints(action, moment.scene, moment.poses)
        yield {"kind": "goal", "object": part.id, **for_page(goal_pose(action, moment.scene, moment.poses))}
        for number, via in enumerate(action.vias):
            if 0 < via.fraction < 1:
                yield {
                    "kind": "via",
                    "via": number,
                    "object": part.id,
                    **for_page(path.at(np.array([via.fraction]))[0]),
                }
    elif action.kind in ("Shift", "Rotate") and part.actuator and (found := moment.stops):
        (joint,), mount = part.actuator.joints, moment.stage.pose(part.parent or "", moment.first)
        pose = mount @ part.actuator.pose(found.values[-1])
        middle, axis, pivot = part.shape.middle(pose), mount[:3, :3] @ joint.axis, apply(mount, joint.position)
        freedom = {
            "angular": joint.angular,
            "axis": axis.tolist(),
            "through": (pivot + axis * ((middle - pivot) @ axis) if joint.angular else middle).tolist(),
            "value": float(found.values[-1, 0]),
            "limits": [limit if np.isfinite(limit) else None for limit in (joint.lower, joint.upper)],
        }
        yield {"kind": "goal", "object": part.id, "joint": freedom, **for_page(pose)}


def path_of(moment: Moment) -> list[list[float]]:
    if not moment.step.action.moves:
        return []
    path = waypoints(moment.step.action, moment.scene, moment.poses)
    points: list[list[float]] = path.at(np.union1d(np.linspace(0, 1, PATH_POINTS), path.fractions))[:, :3, 3].tolist()
    return points


def move_goal(source: Source, moment: Moment, wanted: Wanted) -> Source:
    position, rotation = wanted
    local = Wanted(
        None if position is None else apply(invert(moment.frame), position),
        None if rotation is None else moment.frame[:3, :3].T @ rotation,
    )
    return _write(source, _mover(source, moment), moment.scene, local, "targetPosition", "targetRotation")


def set_value(source: Source, moment: Moment, value: float) -> Source:
    """In metres or radians. It stops at the control's limits."""
    actuator, written = (moment.step.worked or moment.step.piece).actuator, acts(source)[moment.step.index]
    if not (actuator and written.node.tag in ("Shift", "Rotate")):
        raise InputError(f"<{written.node.tag}> has no targetValue")
    within = np.clip([value], *actuator.limits)
    text = numbers(np.degrees(within), 2) if actuator.angular[0] else lengths_text(within, written.node)
    return source.set(written.index, {"targetValue": text})


def move_via(source: Source, moment: Moment, number: int, wanted: Wanted) -> Source:
    written, local = _via(source, moment, number), _to_show(moment, number, wanted)
    return _write(source, written, moment.scene, local, "position", "rotation")


def remove_via(source: Source, moment: Moment, number: int) -> Source:
    return source.remove(_via(source, moment, number).index)


def add_via(source: Source, moment: Moment) -> tuple[Source, int]:
    """On the path, in the middle of its longest stretch of time without one. Also gives its number."""
    action, written = moment.step.action, _mover(source, moment)
    fractions = np.array([0, *(via.fraction for via in action.vias), 1])
    number = int(np.diff(fractions).round(9).argmax())
    fraction = round(float(fractions[number : number + 2].mean()), 4)
    place = waypoints(action, moment.scene, moment.poses).at(np.array([fraction]))[0, :3, 3]
    position = as_written(apply(invert(moment.frame), place), moment.scene)
    markup = to_text(element("Via", fraction=numbers(fraction, 4), position=lengths_text(position, written.node)))
    later = _children(source, written, "Via", "Fall")[number:]
    return source.insert(later[0].index, markup, before=True) if later else source.append(written.index, markup), number


def as_written(values: np.ndarray, scene: Scene) -> np.ndarray:
    """A point or a rotation, as a task has to give it for it to be played so in this scene."""
    return mirrored(values) if scene.mirrored else values


def _mover(source: Source, moment: Moment) -> Written:
    if not moment.step.action.moves:
        raise InputError(f"<{moment.step.action.kind}> takes no object along a path")
    return acts(source)[moment.step.index]


def _children(source: Source, parent: Written, *tags: str) -> list[Written]:
    return [it for it in source.elements if it.node.tag in tags and it.node.element.getparent() is parent.node.element]


def _via(source: Source, moment: Moment, number: int) -> Written:
    vias = _children(source, _mover(source, moment), "Via")
    if type(number) is not int or not 0 <= number < len(vias):
        raise InputError("that via point is no longer in the action")
    return vias[number]


def _to_show(moment: Moment, number: int, wanted: Wanted) -> Wanted:
    """What a via point has to say to be shown there. With a startPosition or startRotation, the two differ."""
    action, back = moment.step.action, moment.frame[:3, :3].T
    via = replace(
        action.vias[number],
        position=action.vias[number].position
        if wanted.position is None
        else apply(invert(moment.frame), wanted.position),
        rotation=action.vias[number].rotation if wanted.rotation is None else back @ wanted.rotation,
    )
    for _ in range(MOST_ROUNDS):
        tried = replace(action, vias=(*action.vias[:number], via, *action.vias[number + 1 :]))
        shown = waypoints(tried, moment.scene, moment.poses).at(np.array([via.fraction]))[0]
        if np.allclose(aim := wanted.instead_of(shown), shown, atol=1e-6):
            break
        via = replace(
            via,
            position=None if via.position is None else via.position + back @ (aim - shown)[:3, 3],
            rotation=None if via.rotation is None else via.rotation @ shown[:3, :3].T @ aim[:3, :3],
        )
    return Wanted(None if wanted.position is None else via.position, None if wanted.rotation is None else via.rotation)


def _write(source: Source, written: Written, scene: Scene, local: Wanted, position: str, rotation: str) -> Source:
    attributes = {}
    if local.position is not None:
        attributes[position] = lengths_text(as_written(local.position, scene), written.node, position)
    if local.rotation is not None:
        attributes[rotation] = angles_text(as_written(local.rotation, scene), written.node, rotation)
    return source.set(written.index, attributes)
