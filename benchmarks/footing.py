"""How a standing character keeps its feet and its balance, measured from the exported GLB. Metres and seconds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from benchmarks.glb import Glb

# Not replay's table, but de Leva's for men: a segment's ends, how far along its centre is, and its share of the mass.
_LIMBS = [
    ("shoulder", "elbow", 0.577, 0.0271),
    ("elbow", "wrist", 0.457, 0.0162),
    ("elbow", "wrist", 1.25, 0.0061),
    ("hip", "knee", 0.41, 0.1416),
    ("knee", "ankle", 0.446, 0.0433),
    ("knee", "ankle", 1.0, 0.0137),
]
_SEGMENTS = [("vc7", "skullbase", 1.2, 0.0694), ("vc7", "humanoid_root", 0.5, 0.4346)] + [
    (f"{side}_{near}", f"{side}_{far}", along, share) for side in "rl" for near, far, along, share in _LIMBS
]
# An ankle this near to its first height bears weight, and skin this near to the floor is a sole.
GROUNDED, SOLE = 0.0005, 0.02


class Footing(NamedTuple):
    slip: float  # the furthest that a foot goes along the floor in one stay on it
    sinking: float  # the furthest that a heel or a toe is below where it began
    steps: int
    airborne: int  # the frames with neither foot down
    margin: float  # the least by which the centre of mass is inside the outline of both feet
    squat: float  # the furthest that the hips sink
    jolt: float  # the hips' greatest acceleration


def footing(
    glb: Glb, weight: float, loads: Mapping[str, float] | None = None, names: Mapping[str, str] | None = None
) -> Footing:
    """`loads` are objects' kilograms, which count while they move. `names` are a rig's own for the joints."""

    def poses(joint: str) -> np.ndarray:
        return glb.poses((names or {}).get(joint, joint))

    def at(joint: str) -> np.ndarray:
        return poses(joint)[:, :3, 3]

    skin = glb.skin(0)
    low = skin[skin[:, 2] < skin[:, 2].min() + SOLE]
    nearer = np.argmin([np.linalg.norm(low - at(f"{side}_ankle")[0], axis=1) for side in "rl"], axis=0)
    soles, down, slips = [], [], [0.0]
    for foot, side in enumerate("rl"):
        moves = poses(f"{side}_ankle") @ np.linalg.inv(poses(f"{side}_ankle")[0])
        soles.append(low[nearer == foot] @ moves[:, :3, :3].swapaxes(1, 2) + moves[:, None, :3, 3])
        down.append(at(f"{side}_ankle")[:, 2] < at(f"{side}_ankle")[0, 2] + GROUNDED)
        stays = np.cumsum(~down[-1])
        slips += [np.ptp(soles[-1][down[-1] & (stays == stay), :, :2], axis=0).max() for stay in set(stays[down[-1]])]
    outlines, grounded = np.hstack(soles), np.array(down)

    masses = np.full((len(glb.times), 1), weight)
    moments = weight * sum(share * (at(a) + along * (at(b) - at(a))) for a, b, along, share in _SEGMENTS)
    for name, kilograms in (loads or {}).items():
        borne = kilograms * np.gradient(glb.positions(name), axis=0).any(axis=1, keepdims=True)
        masses, moments = masses + borne, moments + borne * glb.positions(name)
    margins = [
        -(ConvexHull(outline[:, :2]).equations @ [*centre[:2], 1]).max()
        for outline, centre in zip(outlines, moments / masses, strict=True)
    ]
    hips = at("humanoid_root")
    return Footing(
        float(max(slips)),
        float((outlines[0, :, 2] - outlines[..., 2]).max()),
        int((grounded[:, :-1] & ~grounded[:, 1:]).sum()),
        int((~grounded.any(axis=0)).sum()),
        float(min(margins)),
        float(hips[0, 2] - hips[:, 2].min()),
        float(np.linalg.norm(np.diff(hips, 2, axis=0), axis=1).max() / glb.times[1] ** 2),
    )
