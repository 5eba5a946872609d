"""Turns the head to where the hands are about to be."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from actioncap.geometry.transforms import apply, invert
from actioncap.replay.attempt import Attempt
from actioncap.replay.stage import FRAME_RATE, frame_at
from actioncap.replay.stance import Stance

# Seconds: how far the look runs ahead of the hand, how long it lingers, and the head's sluggishness.
LEAD, LINGER, SMOOTHING = 0.3, 0.5, 0.15
# The head's share of a look; the eyes do the rest.
HEAD_SHARE = 0.65
# Where an idle person looks, from the hips; metres.
IDLE_LOOK = np.array([1.0, 0.0, 0.3])


def turn_head(stance: Stance, postures: np.ndarray, attempts: list[Attempt]) -> None:
    """Set the neck's angles in postures (frames, angles)."""
    skeleton = stance.character.skeleton
    looks = np.tile(apply(stance.root, IDLE_LOOK), (len(postures), 1))
    for attempt in sorted(attempts, key=lambda attempt: attempt.step.start):
        frames = np.arange(
            max(frame_at(attempt.step.start - LEAD), 0), min(frame_at(attempt.step.end + LINGER), len(looks))
        )
        course, plans = attempt.strokes[0]
        places = np.mean([apply(course.poses @ plan.holds, plan.grips[0].centre) for plan in plans], axis=0)
        looks[frames] = places[np.clip(frames + frame_at(LEAD) - course.first, 0, len(places) - 1)]
    neck = skeleton.chain_to("r_eyeball_joint")
    eyes = neck.frames(stance.root, postures[:, skeleton.indices(neck.angle_names)])[:, neck.index["skullbase"]]
    x, y, z = apply(invert(eyes), looks).T
    angles = HEAD_SHARE * np.column_stack([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))])
    turning = skeleton.indices(["neck_rotation", "neck_flexion"])
    limited = np.clip(angles, *(0.85 * stance.limits[turning].T))
    postures[:, turning] = gaussian_filter1d(limited, SMOOTHING * FRAME_RATE, axis=0, mode="nearest")
