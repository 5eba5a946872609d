"""The way that an action takes a control's joints."""

from typing import NamedTuple

import numpy as np

from actioncap.actions.handling import handling
from actioncap.actions.model import Action
from actioncap.geometry.transforms import minimum_jerk
from actioncap.scene.model import SceneObject

# A pressed button is down between these fractions of the interaction.
HELD_DOWN = (0.35, 0.65)
# The travel of a button that has no upper limit, in metres.
USUAL_TRAVEL = 0.004


class Stops(NamedTuple):
    """The joints come to a halt at each."""

    fractions: np.ndarray  # (n,) rising from 0 to 1
    values: np.ndarray  # (n, joints)

    def at(self, fractions: np.ndarray) -> np.ndarray:
        place = np.interp(fractions, self.fractions, np.arange(len(self.fractions)))
        leg = np.minimum(place.astype(int), len(self.fractions) - 2)
        return self.values[leg] + minimum_jerk(place - leg)[:, None] * (self.values[leg + 1] - self.values[leg])


def stops(action: Action, part: SceneObject, start: np.ndarray) -> Stops | None:
    """Through the action's settings and the gate's corners; None if the action leaves the joints alone."""
    if part.actuator is None:
        return None
    if not action.operates:
        if action.tool and part.actuator.suits("Shift") and (notch := part.actuator.joints[0].detent_step):
            driven = np.clip(start + notch, *part.actuator.limits)  # as a nail is, by each blow
            return Stops(np.array([0, HELD_DOWN[0], 1]), np.array([start, driven, driven]))
        if not (part.actuator.is_button and (action.tool or handling(action, part).press)):
            return None
        down = np.nan_to_num(part.actuator.limits[1], posinf=USUAL_TRAVEL)
        stays_down = action.hold or not (action.release or action.tool)
        return Stops(np.array([0, *HELD_DOWN, 1]), np.array([start, down, down, down if stays_down else start]))
    fractions, values = [0.0], [start]
    for setting in action.settings:
        goal = part.actuator.states[setting.state] if setting.state else np.array([setting.value])
        corners = part.actuator.route(values[-1], goal)
        # A short lane takes more than its share of the time, as short movements do.
        efforts = np.cumsum(np.sqrt(np.linalg.norm(np.diff(corners, axis=0), axis=1)) + 1e-9)
        fractions.extend(fractions[-1] + max(setting.fraction - fractions[-1], 1e-6) * efforts / efforts[-1])
        values.extend(corners[1:])
    return Stops(np.array(fractions) / fractions[-1], np.array(values))
