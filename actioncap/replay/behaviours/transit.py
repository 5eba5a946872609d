"""A free hand's movement from one key to the next: it opens, follows a trajectory and closes, all at once."""

import numpy as np

from actioncap.geometry.transforms import minimum_jerk
from actioncap.recording.excerpt import Excerpt
from actioncap.replay.arms import LEVER
from actioncap.replay.behaviours.fingers import grasp_close, grasp_open
from actioncap.replay.behaviours.pacing import FINELY, paced
from actioncap.replay.behaviours.trajectory import PHASES, Trajectory, follow_trajectory
from actioncap.replay.behaviours.ways import modelled_way, recorded_fingers, recorded_way
from actioncap.replay.manner import Manner
from actioncap.replay.obstacles.bending import bump
from actioncap.replay.obstacles.steering import Steering
from actioncap.replay.track import Clip, Key

# Shares of the time: the wrist waits for fingers that have to let go, and arrives before those that have to close.
DEPARTURE, ARRIVAL = 0.06, 0.1
# In mid-flight a hand gives way to the other's work: its tolerance and its lever, in metres.
FREE_TOLERANCE, FREE_LEVER = 0.004, 0.02


def transit(
    start: Key,
    end: Key,
    frames: np.ndarray,
    steering: Steering,
    manner: Manner,
    random: np.random.Generator,
    excerpt: Excerpt | None = None,
    lent: Trajectory | None = None,
) -> tuple[Clip, Trajectory]:
    """Over two frames or more, with a key in the first and in the last. `lent` is as `follow_trajectory` has it."""
    phases, model = np.linspace(0, 1, len(frames)), manner.models.postures

    def fingers(phases: np.ndarray) -> np.ndarray:
        angles = start.angles + grasp_open(model, start, end, phases) + grasp_close(model, end, phases)
        return steering.flesh.hand.skeleton.clip(recorded_fingers(excerpt, angles, phases) if excerpt else angles)

    if excerpt:
        travelling, way = [0.0, 1.0], recorded_way(excerpt, start, end)
    else:
        lets_go, closes = (np.abs(key.angles - key.opened).max() > 1e-5 for key in (start, end))
        travelling = [DEPARTURE * lets_go, 1 - ARRIVAL * closes]
        way = modelled_way(start, end, steering, manner, random)
    sampled = np.interp(PHASES, [0, 1], travelling)
    moments = frames[np.round(sampled * (len(frames) - 1)).astype(int)]
    sampled_shapes, shapes = np.split(fingers(np.append(sampled, np.interp(FINELY, [0, 1], travelling))), [len(PHASES)])
    arm = follow_trajectory(steering, start, end, way.path, sampled_shapes, moments, lent)

    # The fingers keep in step with the arm, as they were when its way was cleared.
    travel = np.interp(phases, travelling, [0, 1])
    paces = paced(arm.wrists(steering), way.progress(travel), shapes)
    postures, phases = arm.postures(steering, paces), phases + (paces - travel) * np.ptp(travelling)
    # An even pace takes the path's corners at full speed, so they are rounded over a frame each way.
    rounding = np.zeros(postures.shape)
    rounding[1:-1] = np.diff(postures, 2, axis=0) / 4
    angles = fingers(phases)
    postures += steering.clear_shares(postures, rounding, angles, frames)[:, None] * rounding

    free = bump(phases)
    bound = start.tolerance * (end.tolerance / start.tolerance) ** minimum_jerk(phases)
    tolerances = bound * (FREE_TOLERANCE / bound) ** np.minimum(3 * free, 1)
    return Clip(steering.wrists(postures), angles, postures, tolerances, LEVER + free * (FREE_LEVER - LEVER)), arm
