"""The room that the head, the knees and the working hands have. Metres, and infinite with nothing near."""

from collections.abc import Sequence

import numpy as np

from actioncap.actions.step import Step
from actioncap.body.hand import SIDES
from actioncap.body.sensors import default_sensors
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.stretches import Stretch, telling
from actioncap.geometry.transforms import X, Y, Z, apply

# Anything further from the head or a knee, or from a hand, is not near.
BODY_RANGE, HAND_RANGE = 0.3, 0.1
# A hand's spheres stand out of its skin by up to this much, so no deeper an overlap is only a touch.
TOUCH = 0.004
# The head and a knee are felt with spheres of these radii under their skin.
HEAD_RADIUS, KNEE_RADIUS = 0.05, 0.025
# The crown lies this share of the head's length behind the eyes.
CROWN_BEHIND_EYES = 0.4


def head_clearances(poses: Poses) -> np.ndarray:
    """(1, frames), of the crown, the forehead, the face and the sides. The back is left out, for a headrest's sake."""
    size, eye = poses.motion.character.measurements, poses.upright("r_eyeball_joint")[:3, 3] * [1, 0, 1]
    above, aside = size["sittingheight"] - size["eyeheightsitting"] - HEAD_RADIUS, size["headbreadth"] / 2 - HEAD_RADIUS
    middle, front = eye - CROWN_BEHIND_EYES * size["headlength"] * X, eye - HEAD_RADIUS / 2 * X
    sides = [middle + above / 2 * Z + sign * aside * Y for sign in (-1, 1)]
    places = np.array([middle + above * Z, front + above / 2 * Z, front - above * Z, *sides])
    centres = apply(poses["skullbase"][:, None], places - poses.upright("skullbase")[:3, 3])
    return _over_the_motion(poses, centres, HEAD_RADIUS)[None]


def knee_clearances(poses: Poses) -> np.ndarray:
    """(1, frames), of the top, the front and the sides of either knee. Its back is left out, for a seat's sake."""
    size = poses.motion.character.measurements
    out = max(size["kneeheightsitting"] - size["lateralfemoralepicondyleheight"] - KNEE_RADIUS, 0.0)
    thighs, shanks = poses.pair("hip")[..., :3, :3], poses.pair("knee")[..., :3, :3]
    ways = np.stack([thighs[..., 0], shanks[..., 0], shanks[..., 1], -shanks[..., 1]], axis=2)
    return _over_the_motion(poses, np.hstack(list(poses.places("knee")[:, :, None] + out * ways)), KNEE_RADIUS)[None]


def hand_clearances(poses: Poses, steps: Sequence[Step]) -> dict[int, float]:
    """By the step's index: the least while it works, from all but the objects that it works on and with."""
    motion, found = poses.motion, dict.fromkeys((step.index for step in steps), np.inf)
    for row, side in enumerate(SIDES):
        hand = motion.character.hands[side]
        sensors, fingers = default_sensors().on(hand), motion.skeleton.indices(hand.skeleton.angle_names)
        wrists = poses[f"{side[0]}_wrist"]
        for step in steps:
            work = Stretch.at_work(step, poses.count)
            if row not in range(2)[work.sides]:
                continue
            frames = work.frames.start + telling(poses.grips[row, work.frames, None])
            own = sensors.centres(hand.skeleton.frames(np.eye(4), motion.postures[frames[:, None], fingers]))
            handled = {step.piece.owner, step.action.target}
            centres = apply(wrists[frames, None], own)
            for part in (np.s_[:1], np.s_[1:]):  # what the first frame finds spares the others most queries
                gaps = _gaps(
                    poses, frames[part], centres[part], sensors.radii, min(found[step.index], HAND_RANGE), handled
                )
                found[step.index] = float(gaps.min(initial=found[step.index]))
    return {index: 0.0 if -TOUCH < gap < 0 else gap for index, gap in found.items()}


def _over_the_motion(poses: Poses, centres: np.ndarray, radius: float) -> np.ndarray:
    """(frames,) for spheres (frames, s, 3). A frame that isn't looked at has the gap of the one before."""
    frames = telling(centres)
    gaps = _gaps(poses, frames, centres[frames], np.full(centres.shape[1], radius), BODY_RANGE, set())
    return np.repeat(gaps, np.diff(frames, append=poses.count))


def _gaps(
    poses: Poses, frames: np.ndarray, centres: np.ndarray, radii: np.ndarray, within: float, ignored: set[str]
) -> np.ndarray:
    """The least (n,) from spheres (n, s, 3) in some frames to the objects, but for those that some owners have."""
    least = np.full(len(frames), within)
    for solid in poses.surroundings.near(centres, within + radii.max(), frames):
        if solid.name not in ignored:
            least = np.minimum(least, solid.gaps(centres, radii, least[:, None])[0].min(axis=1))
    return np.where(least < within - 1e-9, least, np.inf)
