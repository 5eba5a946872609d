"""The actions that fit an object, and how one is added to a task."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from actioncap.actions.meaning import allowed_actions
from actioncap.actions.mirroring import OTHER_HAND
from actioncap.actions.model import UNIT_TAGS, Hands
from actioncap.errors import InputError
from actioncap.export.page import Showing
from actioncap.geometry.transforms import Z, apply, invert, make_pose, rotation_about
from actioncap.replay.stage import frame_at
from actioncap.scene.model import Poses, Scene, SceneObject
from actioncap.scene.support import LOOSELY, bounds_of, support_under
from actioncap.workflows.studio.acts import acts
from actioncap.workflows.studio.stage.goals import as_written
from actioncap.workflows.studio.stage.moments import stage_of
from actioncap.workflows.studio.stage.writing import angles_text, lengths_text
from actioncap.xmlio import Node, element, numbers
from actioncap.xmlio.source import Source, Written
from actioncap.xmlio.writer import to_text

# A new goal lies this many metres from where its object is, to be dragged on from there.
ASIDE = 0.15
# For a control without limits, in the units of an offer.
USUAL_VALUE = {"degrees": 90.0, "mm": 50.0}


@dataclass(frozen=True)
class Offer:
    label: str
    tag: str
    target: str
    state: str | None = None
    unit: str | None = None  # degrees or mm, if it takes a value
    value: float | None = None  # to begin with
    limits: tuple[float | None, float | None] = (None, None)


def offers(scene: Scene, name: str) -> list[Offer]:
    item, parts = scene.objects[name], scene.parts(name)
    if item.movable:
        moves = [Offer("Pick and place", "PickAndPlace", name), Offer("Slide", "Translate", name)]
        fitting = [*moves, Offer("Turn by", "Turn", name, unit="degrees", value=USUAL_VALUE["degrees"])]
    else:
        fitting = [offer for part in parts for offer in _operations(part, scene, alone=len(parts) == 1)]
    touch = [] if any(offer.tag == "Touch" for offer in fitting) else [Offer("Touch", "Touch", name)]
    return [*fitting, *touch, Offer("Look", "Look", name)]


def nearer_hand(scene: Scene, name: str) -> Hands:
    assert scene.actor
    item = scene.objects[name]
    return "left" if apply(invert(scene.actor.pose), item.shape.middle(item.pose))[1] > 0.05 else "right"


def add_action(
    source: Source, showing: Showing, offer: Offer, value: float, hand: Hands, after: int | None
) -> tuple[Source, int]:
    """After the step with that index, or at the end. Also gives the new step's index.

    `hand` is the one that is seen to do it, so in a scene that swaps hands the other is written.
    """
    scene, played, root = showing.motion.scene, acts(source), source.elements[0]
    if hand not in UNIT_TAGS or after not in (None, *range(len(played))):
        raise InputError("an action is added for the right, the left or both hands, after one that is in the task")
    stage, unit = stage_of(showing), UNIT_TAGS[OTHER_HAND[hand] if scene.swaps_hands else hand]
    ends = {step.index: step.end + step.relax for step in showing.timeline.steps}
    ends |= {glance.index: glance.end for glance in showing.timeline.glances}
    poses = stage.poses(stage.frames - 1 if after is None else min(frame_at(ends[after]), stage.frames - 1))
    action = element(offer.tag, (), targetObject=offer.target, **_goal(offer, value, scene, poses, root.node))
    if after is None and (waiting := _empty_last_unit(source, unit)):
        edited = source.append(waiting.index, to_text(action))
    elif after is None:
        edited = source.append(root.index, to_text(element(unit, [action])))
    elif _hand_of(played[after].node) == unit:
        edited = source.insert(played[after].index, to_text(action))
    else:
        edited = source.insert(_in_sequence(source, played[after]).index, to_text(element(unit, [action])))
    begins = next(i for i, (old, new) in enumerate(zip(source.text + "\0", edited.text, strict=False)) if old != new)
    added = (i for i, it in enumerate(acts(edited)) if it.content > begins and i > (-1 if after is None else after))
    return edited, next(added)


def _operations(part: SceneObject, scene: Scene, *, alone: bool) -> Iterator[Offer]:
    actuator = part.actuator
    assert actuator
    target, which = (part.owner, "") if alone else (part.id, f" {actuator.name}")
    allowed, (lower, upper) = allowed_actions(part, scene), actuator.limits[:, 0].tolist()
    if actuator.is_button:
        yield Offer(f"Press{which}", "Touch", target)
        return
    if "Switch" in allowed:
        yield from (Offer(f"Switch{which} to {state}", "Switch", target, state) for state in actuator.states)
    for tag, verb, unit, scale in (("Rotate", "Turn", "degrees", 180 / np.pi), ("Shift", "Slide", "mm", 1000)):
        if tag in allowed:
            low, high = (round(scale * it, 1) if np.isfinite(it) else None for it in (lower, upper))
            value = float(np.clip(USUAL_VALUE[unit], scale * lower, scale * upper))
            yield Offer(f"{verb}{which} to", tag, target, None, unit, round(value, 1), (low, high))


def _goal(offer: Offer, value: float, scene: Scene, poses: Poses, root: Node) -> dict[str, str | None]:
    match offer.tag:
        case "Switch":
            return {"targetState": offer.state}
        case "Rotate":
            return {"targetValue": numbers(value, 2)}
        case "Shift":
            return {"targetValue": lengths_text(np.array([value / 1000]), root)}
        case "Turn":
            turned = rotation_about(Z, np.radians(value)) @ poses[offer.target][:3, :3]
            return {"targetRotation": angles_text(as_written(turned, scene), root)}
        case "PickAndPlace" | "Translate":
            support, place = _aside(scene, poses, offer.target)
            position = apply(invert(poses[support]), place) if support else place
            return {"relativeTo": support, "targetPosition": lengths_text(as_written(position, scene), root)}
    return {}


def _aside(scene: Scene, poses: Poses, name: str) -> tuple[str | None, np.ndarray]:
    """What the object stands on, and a free place on that if there is one near: towards the actor's middle first."""
    assert scene.actor
    ahead, left = scene.actor.pose[:3, :2].T
    inwards = -left if (poses[name][:3, 3] - scene.actor.position) @ left > 0 else left
    support, drop = support_under(scene, poses, name, {name})
    others = [bounds_of(item, poses[it]) for it, item in scene.objects.items() if it not in (name, support)]

    def suits(pose: np.ndarray) -> bool:
        lower, upper = bounds_of(scene.objects[name], pose)
        below, height = support_under(scene, {**poses, name: pose}, name, {name})
        crowded = any((lower < high).all() and (low < upper).all() for low, high in others)
        return below == support and bool(np.isclose(height, drop, atol=LOOSELY)) and not crowded

    places = [make_pose(ASIDE * way) @ poses[name] for way in (inwards, -inwards, ahead, -ahead)]
    return support if drop < LOOSELY else None, next(filter(suits, places), places[0])[:3, 3]


def _empty_last_unit(source: Source, unit: str) -> Written | None:
    """As in a new task."""
    last, root = source.elements[-1], source.elements[0]
    return last if last.node.tag == unit and last.node.element.getparent() is root.node.element else None


def _hand_of(action: Node) -> str | None:
    """The unit whose work a next sibling would go on with. In a Parallel, a sibling would run beside it instead."""
    holder = str(next(action.element.iterancestors()).tag)
    return holder if holder in UNIT_TAGS.values() else None if holder == "Parallel" else UNIT_TAGS["right"]


def _in_sequence(source: Source, action: Written) -> Written:
    """The smallest element round an action whose next sibling is played after it, and may be a unit."""
    inner = action.node.element
    for outer in inner.iterancestors():
        if outer.tag not in ("Parallel", *UNIT_TAGS.values()):
            break
        inner = outer
    return next(it for it in source.elements if it.node.element is inner)
