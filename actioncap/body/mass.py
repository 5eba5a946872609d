"""Where a body's weight is, from Dempster's segments as Winter tabulates them (Biomechanics and Motor Control)."""

import numpy as np

from actioncap.body.skeleton import Skeleton

# Each segment's joints, how far from the first to the second its centre lies, and its share of the body's mass.
# The head, the hands and the feet count at their joints, and the trunk's three parts are laid along this spine.
_LIMBS = (
    ("shoulder", "elbow", 0.436, 0.028),
    ("elbow", "wrist", 0.43, 0.016),
    ("wrist", "wrist", 0.0, 0.006),
    ("hip", "knee", 0.433, 0.1),
    ("knee", "ankle", 0.433, 0.0465),
    ("ankle", "ankle", 0.0, 0.0145),
)
SEGMENTS = (
    ("skullbase", "skullbase", 0.0, 0.081),
    ("vt11", "vc7", 0.45, 0.216),
    ("vl5", "vt11", 0.6, 0.139),
    ("humanoid_root", "vl5", 0.5, 0.142),
    *((f"{side}_{near}", f"{side}_{far}", along, share) for side in "rl" for near, far, along, share in _LIMBS),
)


def centre_of_mass(skeleton: Skeleton, root: np.ndarray, postures: np.ndarray) -> np.ndarray:
    """(..., 3) for postures (..., angles) under a root pose (4, 4)."""
    chain = skeleton.chain_to(*(far for _, far, _, _ in SEGMENTS))
    shares = np.zeros(len(chain.names))
    for near, far, along, share in SEGMENTS:
        shares[chain.index[near]] += share * (1 - along)
        shares[chain.index[far]] += share * along
    return shares @ chain.frames(root, postures[..., skeleton.indices(chain.angle_names)])[..., :3, 3]
