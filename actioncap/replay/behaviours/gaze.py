"""Turn head: the eyes go to where the hands are about to be, or glance at something, and the head follows them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from actioncap.actions.step import Glance
from actioncap.geometry.transforms import apply, invert
from actioncap.replay.attempt import Attempt
from actioncap.replay.sight import sight_of
from actioncap.replay.stage import FRAME_RATE, Stage, frame_at
from actioncap.replay.stance import Stance

# Seconds: how far the look runs ahead of the hand, and how long it lingers after the work, or on what is only held.
LEAD, LINGER = 0.25, 0.4
# Seconds: the sluggishness of the head and of the eyes, and how far the eyes are ahead of the head.
HEAD_SMOOTHING, EYE_SMOOTHING, EYES_AHEAD = 0.16, 0.03, 0.15
# The head's share of a look, and of the neck's range unless a glance needs it all; the eyes do the rest.
HEAD_SHARE, NECK_RANGE = 0.6, 0.85
# Where an idle person looks, from the hips; metres.
IDLE_LOOK = np.array([1.0, 0.0, 0.35])


def turn_head(
    stance: Stance, postures: np.ndarray, attempts: list[Attempt], glances: Sequence[Glance], stage: Stage
) -> np.ndarray:
    """Radians (frames, angles) to add to postures, before those are held to their limits."""
    skeleton, turns = stance.skeleton, np.zeros_like(postures)
    looks = partial(_looks, stance, attempts, glances, stage, len(postures))
    chain = skeleton.chain_to("r_eyeball_joint", "l_eyeball_joint")

    def bearings(places: np.ndarray) -> np.ndarray:
        """Leftwards and downwards (frames, 2), from between the eyes, as the head is turned so far."""
        frames = chain.frames(stance.root, (postures + turns)[:, skeleton.indices(chain.angle_names)])
        head = frames[:, chain.index["skullbase"]]
        head[:, :3, 3] = frames[:, [chain.index[f"{side}_eyeball_joint"] for side in "rl"]][..., :3, 3].mean(axis=1)
        x, y, z = apply(invert(head), places).T
        return np.column_stack([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))])

    neck = skeleton.indices(["neck_rotation", "neck_flexion"])
    ranges = np.full((len(postures), 1), NECK_RANGE)
    for glance in glances:
        ranges[_span(glance.start - LEAD, glance.end + LINGER, len(postures))] = 1.0
    lower, upper = stance.limits[neck].T
    turns[:, neck] = _smoothed(
        np.clip(HEAD_SHARE * bearings(looks(LEAD)), ranges * lower, ranges * upper), HEAD_SMOOTHING
    )
    leftwards, downwards = _smoothed(bearings(looks(LEAD + EYES_AHEAD)), EYE_SMOOTHING).T
    eyes = {"r_eye_adduction": leftwards, "l_eye_adduction": -leftwards}
    eyes |= {"r_eye_depression": downwards, "l_eye_depression": downwards}
    turns[:, skeleton.indices(eyes)] = np.column_stack(list(eyes.values()))
    return turns


def _looks(
    stance: Stance, attempts: list[Attempt], glances: Sequence[Glance], stage: Stage, count: int, lead: float
) -> np.ndarray:
    """What is looked at (frames, 3), so many seconds ahead. A glance has the eyes, or else the newest action."""
    looks = np.tile(apply(stance.root, IDLE_LOOK), (count, 1))
    for attempt in sorted(attempts, key=lambda attempt: attempt.step.start):
        step, places = attempt.step, attempt.focus
        by_eye = step.action.moves or step.worked  # controls go by feel
        frames = _span(
            step.start - lead, (step.done if by_eye else min(step.done, step.contact + LINGER)) + LINGER, count
        )
        if len(places):
            looks[frames] = places[
                np.clip(frames + frame_at(lead) - attempt.strokes[0].course.first, 0, len(places) - 1)
            ]
    for glance in sorted(glances, key=lambda glance: glance.start):
        frames = _span(glance.start - LEAD, glance.end + HEAD_SMOOTHING, count)
        looks[frames] = sight_of(glance, stage, frames).places
    return looks


def _span(start: float, end: float, count: int) -> np.ndarray:
    return np.arange(max(frame_at(start), 0), min(frame_at(end), count))


def _smoothed(angles: np.ndarray, seconds: float) -> np.ndarray:
    return gaussian_filter1d(angles, seconds * FRAME_RATE, axis=0, mode="nearest")
