"""Which of a recorded person's angles were measured, and which only inferred."""

from collections.abc import Sequence

from actioncap.replay.upper_body import Fit

# A part counts as tracked if it was for this share of the time.
MOSTLY = 0.5
_CHEST = ("r_shoulder", "l_shoulder")
# The parts that fix each of the observed angles; `*` stands for the side. The hips are taken to be where they were
# placed. No tracker tells the others.
_NEEDS = {
    **dict.fromkeys(("trunk_flexion", "trunk_bend", "trunk_twist"), _CHEST),
    **dict.fromkeys(("neck_flexion", "neck_bend", "neck_twist"), ("head", *_CHEST)),
    "head_inclination": ("head",),
    **dict.fromkeys(("arm_flexion", "arm_abduction"), ("*_elbow", *_CHEST)),
    "arm_rotation": ("*_elbow", "*_wrist", *_CHEST),
    "arm_elevation": ("*_shoulder", "*_elbow"),
    **dict.fromkeys(("elbow_flexion", "forearm_pronation"), ("*_shoulder", "*_elbow", "*_wrist")),
    **dict.fromkeys(("wrist_flexion", "wrist_deviation"), ("*_elbow", "*_wrist")),
}


def is_measured(angle: str, side: str, fits: Sequence[Fit]) -> bool:
    """For a field of Angles, and `r` or `l` if it has a side."""
    tracked = {fit.part for fit in fits if fit.tracked >= MOSTLY}
    return angle in _NEEDS and all(part.replace("*", side) in tracked for part in _NEEDS[angle])
