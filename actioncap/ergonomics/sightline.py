"""Whether the eyes can see what is worked on or looked at."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.actions.step import Glance, Step
from actioncap.actions.timeline import Timeline
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.stretches import Stretch, between
from actioncap.geometry.transforms import unit
from actioncap.replay.sight import obstruction, sight_of

# The eyes are on their way for up to so many seconds before an action and after it.
LOOKING = 0.7


class Sightline(NamedTuple):
    blocked_by: str | None  # the id of an object
    below_level: float  # degrees


def sight_needed(timeline: Timeline, count: int, settings: Settings) -> np.ndarray:
    """(frames,) Replay looks at whatever a hand goes to, but a practised user finds a lever or a knob blind."""
    needed = np.ones(count, bool)
    by_feel = [it for it in timeline.steps if it.piece.actuator and settings.controls_by_feel == "yes"]
    for step in by_feel:
        needed[between(step.start - LOOKING, step.end + LOOKING, count)] = False
    seen: list[Step | Glance] = [*timeline.glances, *set(timeline.steps).difference(by_feel)]
    for action in seen:
        needed[between(action.start, action.end, count)] = True
    return needed


def sightline(poses: Poses, action: Step | Glance) -> Sightline:
    """In the middle of a glance, or as the hand arrives. The person's own arms don't count."""
    stage = poses.surroundings.stage
    if isinstance(action, Glance):
        frames = np.array([between((action.start + action.end) / 2, action.end, poses.count).start])
        (place,), seen = sight_of(action, stage, frames).places, {action.look.target}
    else:
        work, piece = Stretch.at_work(action, poses.count), action.worked or action.piece
        frames, seen = np.array([work.frames.start]), {piece.owner, action.piece.owner}
        grip = poses.grips[work.sides.start, work.frames.start]
        place = piece.shape.nearest_point(stage.pose(piece.id, work.frames.start), grip)[0]
    eyes = np.mean([poses.place(f"{side}_eyeball_joint")[frames] for side in "rl"], axis=0)
    solids = poses.surroundings.near(np.vstack([eyes, place]), 0.0, frames)
    found = obstruction(eyes, place[None], [solid for solid in solids if solid.name not in seen])
    return Sightline(found and found[0], math.degrees(math.asin(np.clip(-unit(place - eyes[0])[2], -1, 1))))
