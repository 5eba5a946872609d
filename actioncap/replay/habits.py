"""What people do with the freedom that a hand's aim leaves: how the elbow hangs and the shoulder girdle goes along.

Both are read off one posture and become terms of the next solution.
"""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Side
from actioncap.body.objective import Goals
from actioncap.body.skeleton import Linkage, Skeleton
from actioncap.body.solver import State
from actioncap.compiling import inner
from actioncap.geometry.vectors import Vector, cross, dot, dot_row, length, mixed
from actioncap.models.swivel import Swivel, bearings_of, usual_swivel

# People's swivels spread by about this many radians round the usual one.
SWIVEL_DEVIATION = math.radians(11)
# The swivel is asked for through a point this many metres along the elbow's axis, where only its direction tells.
FAR = 100.0
_FAR_PRECISION = (FAR * SWIVEL_DEVIATION) ** -2
# The scapulohumeral rhythm: the girdle stays put while the upper arm rises this far, then takes this share.
SETTING_PHASE, RHYTHM = math.radians(30), 0.22
# The girdle comes forward by the first angle for an arm at full stretch ahead, starting at the share of its length.
# It does by the second for an upper arm that points across the chest, and goes back as far for one that points away.
REACHING, REACHING_FROM, CROSSING = math.radians(20), 0.6, math.radians(14)


class Limb(NamedTuple):
    """Indices of an arm's joints and angles in its chain."""

    chest: int
    shoulder: int
    elbow: int
    wrist: int
    elbow_hinge: int
    protraction: int
    elevation: int
    mirror: int  # 1 for a right arm, -1 for a left

    @classmethod
    def of(cls, skeleton: Skeleton, side: Side) -> "Limb":
        girdle, shoulder, elbow, wrist = (
            skeleton.index[f"{side[0]}_{joint}"] for joint in ("sternoclavicular", "shoulder", "elbow", "wrist")
        )
        protraction, elevation = skeleton.indices([f"{side[0]}_girdle_protraction", f"{side[0]}_girdle_elevation"])
        chest, hinge = skeleton.linkage.parents[girdle], skeleton.linkage.first_hinge[elbow]
        return cls(chest, shoulder, elbow, wrist, hinge, protraction, elevation, 1 if side == "right" else -1)


@inner
def limb_at(limbs: np.ndarray, arm: int) -> Limb:
    row = limbs[arm]
    return Limb(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7])


@inner
def girdle_rhythm(limb: Limb, state: State) -> tuple[float, float]:
    """The protraction and elevation that go with an arm's posture, in radians from rest."""
    upper, fore = _bone(limb, state, limb.shoulder, limb.elbow), _bone(limb, state, limb.elbow, limb.wrist)
    ahead = (upper[0] + fore[0]) / (length(upper) + length(fore))
    across, up = upper[1] / length(upper), upper[2] / length(upper)
    stretch = max(ahead - REACHING_FROM, 0.0) / (1 - REACHING_FROM)
    raised = math.acos(min(max(-up, -1.0), 1.0))
    return REACHING * stretch + CROSSING * across, RHYTHM * max(raised - SETTING_PHASE, 0.0)


@inner
def set_swivel_goal(
    model: Swivel, linkage: Linkage, limb: Limb, state: State, inertia: float, goals: Goals, goal: int
) -> None:
    """Ask for the usual swivel, but for the share `inertia` for the state's."""
    upper, fore = _bone(limb, state, limb.shoulder, limb.elbow), _bone(limb, state, limb.elbow, limb.wrist)
    reach = length(mixed(upper, 1.0, fore, 1.0))
    direction = mixed(upper, 1 / reach, fore, 1 / reach)
    hanging, outwards = bearings_of(direction)
    # The elbow's axis tells the swivel even of a straight arm. At zero it points outwards, and at a quarter turn up.
    axes, hinge, mirror = state.axes, limb.elbow_hinge, limb.mirror
    axis = _in_chest(limb, state, (mirror * axes[hinge, 0], mirror * axes[hinge, 1], mirror * axes[hinge, 2]))
    swivel = math.atan2(-dot(axis, hanging), dot(axis, outwards))
    flexion = math.atan2(length(cross(upper, fore)), dot(upper, fore))
    turn = (1 - inertia) * (usual_swivel(model, direction, flexion) - swivel)
    # The axis should move along this chord of its circle. Other ways it is free, so the arm may point where it must.
    x, y, z = mixed(hanging, math.cos(swivel + turn / 2), outwards, math.sin(swivel + turn / 2))
    chest, pole = state.frames[limb.chest], (x, mirror * y, z)
    chord = dot_row(chest, 0, pole), dot_row(chest, 1, pole), dot_row(chest, 2, pole)
    way, elbow = -2 * math.sin(turn / 2) * mirror, state.frames[limb.elbow]
    goals.joints[goal] = limb.elbow
    for a in range(3):
        goals.points[goal, a] = FAR * linkage.axes[hinge, a]
        goals.targets[goal, a] = elbow[a, 3] + FAR * (axes[hinge, a] + way * chord[a])
        for b in range(3):
            goals.metrics[goal, a, b] = chord[a] * chord[b] * _FAR_PRECISION


@inner
def _bone(limb: Limb, state: State, start: int, end: int) -> Vector:
    a, b = state.frames[start], state.frames[end]
    return _in_chest(limb, state, (b[0, 3] - a[0, 3], b[1, 3] - a[1, 3], b[2, 3] - a[2, 3]))


@inner
def _in_chest(limb: Limb, state: State, v: Vector) -> Vector:
    """A vector of the world in the chest's frame, mirrored for a left arm."""
    chest = state.frames[limb.chest]
    return (
        dot(v, (chest[0, 0], chest[1, 0], chest[2, 0])),
        dot(v, (chest[0, 1], chest[1, 1], chest[2, 1])) * limb.mirror,
        dot(v, (chest[0, 2], chest[1, 2], chest[2, 2])),
    )
