"""What the scores need besides angles: loads, holds, repetition and support. From the task, or else the settings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from actioncap.actions.model import sides_of
from actioncap.actions.step import Step
from actioncap.body.hand import SIDES
from actioncap.ergonomics import support
from actioncap.ergonomics.angles import Angles
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import COUPLINGS, Settings
from actioncap.ergonomics.stretches import Stretch, between
from actioncap.geometry.transforms import apply, cross, invert
from actioncap.replay.stage import FRAME_RATE

GRAVITY = 9.81
# RULA and REBA count a posture that is held for longer, or an action that is done more often in that time.
MINUTE, OFTEN = 60, 4
# Kilograms. Anything lighter is held well with or without a handle.
LIGHT = 2.0
# Metres. Fingers that turn a knob work at about this radius, although the grip's middle is on its axis.
SHORTEST_LEVER = 0.02


class Exertion(NamedTuple):
    """The body's arrays are (frames,), and the arms' (2, frames) with the right first."""

    weights: np.ndarray  # kilograms that each hand bears
    forces: np.ndarray  # those, or what it pushes or turns with, in kilograms of force
    shock: np.ndarray  # by arm
    coupling: np.ndarray  # by arm, as an index into COUPLINGS
    repeated: np.ndarray  # by arm
    arm_static: np.ndarray
    arm_supported: np.ndarray
    body_repeated: np.ndarray
    body_static: np.ndarray
    rapid: np.ndarray
    back_supported: np.ndarray
    feet_supported: bool
    seated: bool

    def during(self, frames: slice) -> "Exertion":
        return self._replace(**{name: it[..., frames] for name, it in self._asdict().items() if np.ndim(it)})


def exertion_of(poses: Poses, angles: Angles, steps: Sequence[Step], settings: Settings) -> Exertion:
    weights, forces = np.zeros((2, 2, poses.count))
    coupling, (busy, repeated) = np.zeros(weights.shape, np.int8), np.zeros((2, *weights.shape), bool)
    for row, side in enumerate(SIDES):
        own = [step for step in steps if side in sides_of(step.hands)]
        often = _often(own, settings)
        for step, following in zip(own, [*own[1:], None], strict=False):
            next_start, next_contact = (following.start, following.contact) if following else (step.end, step.end)
            until = step.end + step.relax if step.relax else max(step.end, next_start)
            busy[row, between(step.start, until, poses.count)] = True
            repeated[row, between(step.start, until, poses.count)] |= step in often
            hands = len(sides_of(step.hands))
            if _bears(step, poses):
                keeps = step.worked or not step.action.release
                until = (next_contact if following else poses.count / FRAME_RATE) if keeps else step.end
                held = between(step.start if step.worked else step.contact, until, poses.count)
                weights[row, held], coupling[row, held] = step.piece.annotation.mass / hands, hold_on(step, settings)
                busy[row, held] = True
            else:
                forces[row, between(step.contact, step.done, poses.count)] = _newtons(step, poses, settings) / hands
    forces = np.maximum(weights, forces / GRAVITY)
    arm_supported, back_supported = (
        support.arms_supported(poses, ~busy, settings),
        support.back_supported(poses, settings),
    )
    if settings.muscle_use == "auto":
        arm_static = _static(settings, angles.arm_flexion, angles.arm_abduction, angles.elbow_flexion)
        arm_static &= ~arm_supported & (busy | (angles.arm_elevation > settings.arm_hanging))  # no rest is static work
        body_static = _static(settings, angles.trunk_flexion, angles.trunk_bend, angles.neck_flexion)[0]
    else:
        repeated[:], arm_static = settings.muscle_use == "yes", np.zeros_like(busy)
        body_static = arm_static[0]
    return Exertion(
        weights=weights,
        forces=forces,
        shock=(forces > 0) & (settings.shock == "yes"),
        coupling=coupling,
        repeated=repeated,
        arm_static=arm_static,
        arm_supported=arm_supported,
        body_repeated=repeated.any(axis=0),
        body_static=body_static,
        rapid=_span(angles.trunk_flexion[0], FRAME_RATE + 1) > settings.rapid,
        back_supported=back_supported,
        feet_supported=support.feet_supported(poses, settings),
        seated=poses.actor.seated,
    )


def hold_on(step: Step, settings: Settings) -> int:
    """As an index into COUPLINGS. Without a handle, two hands clamp a load between their palms."""
    if settings.coupling != "auto":
        return COUPLINGS.index(settings.coupling)
    notes = step.piece.annotation
    if notes.mass < LIGHT or any(offer.grasp_type for offer in notes.affordances):
        return COUPLINGS.index("good")
    return COUPLINGS.index("poor" if step.hands == "both" else "fair")


def _often(steps: Sequence[Step], settings: Settings) -> set[Step]:
    """Those of one hand's steps whose kind it does more than OFTEN times in some minute."""
    by_kind, found = defaultdict(list), set()
    for step in steps:
        by_kind[step.action.kind].append(step)
    for alike in by_kind.values():
        if len(alike) * settings.repeats > OFTEN:
            found.update(alike)
        for first, (earlier, later) in enumerate(zip(alike, alike[OFTEN:], strict=False)):
            if later.contact - earlier.contact < MINUTE:
                found.update(alike[first : first + OFTEN + 1])
    return found


def _bears(step: Step, poses: Poses) -> bool:
    """A thing that never moves was out of reach."""
    lifts = step.worked is not None or step.action.kind == "PickAndPlace"
    return lifts and step.piece.id in poses.motion.objects


def _newtons(step: Step, poses: Poses, settings: Settings) -> float:
    """What it takes to slide a thing or to work a control."""
    piece, work = step.piece, Stretch.at_work(step, poses.count)
    if step.action.moves:
        return piece.annotation.mass * piece.annotation.friction * GRAVITY
    if step.goes_along:
        return 0.0
    grip = apply(
        invert(poses.surroundings.stage.pose(piece.id, work.frames.start)),
        poses.grips[work.sides.start, work.frames.start],
    )
    needs = [settings.least_force]
    for joint in piece.actuator.joints if piece.actuator else ():
        lever = max(math.hypot(*cross(grip - joint.position, joint.axis)), SHORTEST_LEVER) if joint.angular else 1.0
        needs.append((joint.spring + joint.detent + joint.friction) / lever)
    return max(needs)


def _static(settings: Settings, *angles: np.ndarray) -> np.ndarray:
    """Which frames lie in some minute for which all these angles (rows, frames) stay still."""
    window = MINUTE * FRAME_RATE + 1
    still = np.zeros(angles[0].shape, bool)
    if np.size(still, -1) < window:
        return still
    middles = np.s_[:, window // 2 : -(window // 2)]
    still[middles] = np.max([_span(angle, window)[middles] for angle in angles], axis=0) <= settings.still
    return maximum_filter1d(still, window, mode="constant")


def _span(values: np.ndarray, window: int) -> np.ndarray:
    """From the lowest to the highest in the window round each frame."""
    return maximum_filter1d(values, window) - minimum_filter1d(values, window)
