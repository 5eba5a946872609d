"""Idle motion: breathing, and the slow sway of someone who is not a statue."""

import numpy as np

from actioncap.replay.stance import Stance

# Breaths a second, for a calm adult, and the radians of phase by which they come early or late.
BREATHING_RATES, UNEVENNESS = (0.22, 0.29), 0.6
# Degrees either way that a breath turns each angle: the back straightens, the shoulders rise, the head stays level.
BREATH = {"trunk_flexion": -0.4, "r_girdle_elevation": 0.5, "l_girdle_elevation": 0.5, "neck_flexion": 0.3}
# Standard deviations of the sway in degrees, and the range of its frequencies in hertz.
SWAY = {"pelvis_tilt": 0.15, "trunk_bend": 0.3, "trunk_rotation": 0.3, "neck_rotation": 0.4, "neck_bend": 0.5}
SWAY_RATES, WAVES = (0.04, 0.2), 5


def idle_motion(stance: Stance, times: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Radians (frames, angles) to add to postures. The arms are solved afterwards, so working hands stay put."""

    def drift() -> np.ndarray:
        rates, shifts = random.uniform(*SWAY_RATES, WAVES), random.random(WAVES)
        return np.sin(2 * np.pi * (np.outer(times, rates) + shifts)).sum(axis=1) * np.sqrt(2 / WAVES)

    skeleton = stance.skeleton
    breaths = np.sin(2 * np.pi * (random.uniform(*BREATHING_RATES) * times + random.random()) + UNEVENNESS * drift())
    angles = np.outer(breaths, skeleton.posture(**BREATH))
    angles[:, skeleton.indices(SWAY)] += np.column_stack([np.radians(size) * drift() for size in SWAY.values()])
    return angles
