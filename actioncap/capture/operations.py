"""Recognises what a hand did with a control. Seconds, metres and radians."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from actioncap.actions.model import Action, ActionKind, Setting
from actioncap.events.model import Event
from actioncap.scene.actuator import Actuator
from actioncap.scene.model import CONTROL_CLASSES, SceneObject

# A state that is kept for the first time was meant, and a value that is kept for the second is worth writing.
DWELL, PAUSE = 0.5, 1.0


def operating_action(hold: Action, part: SceneObject, events: list[Event], began: float, ended: float) -> Action:
    """The action that a hold or a touch turns out to be."""
    actuator = part.actuator
    strokes = [(event, event.joint_values.values) for event in events if event.joint_values and event.type != "state"]
    if actuator is None or (kind := _kind(part, actuator, pressed=hold.grasp is None)) == "Touch" or not strokes:
        return hold

    def fraction(time: float) -> float:
        return float(np.clip(round((time - began) / (ended - began), 3), 0.001, 0.999))

    if kind == "Switch":
        start, goal = (actuator.nearest_state(values) for values in (strokes[0][1][0], strokes[-1][1][-1]))
        passed = [event for event in events if event.type == "state" and event.state in actuator.states][:-1]
        on_the_way = [
            Setting(event.state, None, fraction(event.start + event.duration / 2))
            for event in _meant(actuator, start, passed, goal)
        ]
        settings = [*on_the_way, Setting(goal)]
        if start == goal and not on_the_way:
            return hold
    else:
        settings, free_since = [], began
        for event, values in strokes:
            if event.start - free_since > PAUSE:
                settings.append(Setting(None, float(values[0, 0]), fraction(event.start)))
            settings.append(Setting(None, float(values[-1, 0]), fraction(event.end)))
            free_since = event.end
        settings[len(settings) - (ended - free_since <= PAUSE) :] = [replace(settings[-1], fraction=1.0)]
    rising = [now for now, following in pairwise(settings) if now.fraction < following.fraction]
    return replace(hold, kind=kind, settings=(*rising, settings[-1]))


def _kind(part: SceneObject, actuator: Actuator, *, pressed: bool) -> ActionKind:
    clicks = any(joint.detent for joint in actuator.joints)
    preferred: tuple[ActionKind, ...] = ("Switch", "Shift", "Rotate") if clicks else ("Shift", "Rotate", "Switch")
    allowed = [kind for kind in preferred if CONTROL_CLASSES.get(part.kind, kind) == kind and actuator.suits(kind)]
    return "Touch" if (actuator.is_button and pressed) or not allowed else allowed[0]


def _meant(actuator: Actuator, start: str, passed: list[Event], goal: str) -> list[Event]:
    """The states that it dwelt in or went out of its way for, as opposed to those that merely lie between others."""

    def length(first: str | None, second: str | None) -> float:
        corners = actuator.route(actuator.states[first or ""], actuator.states[second or ""])
        return float(np.linalg.norm(np.diff(corners, axis=0), axis=1).sum())

    names = [start, *(event.state for event in passed), goal]
    return [
        event
        for event, before, after in zip(passed, names, names[2:], strict=False)
        if event.state not in (before, after)
        and (
            event.duration >= DWELL
            or length(before, event.state) + length(event.state, after) > 1.01 * length(before, after)
        )
    ]
