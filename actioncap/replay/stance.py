"""How a character sits or stands, before it does anything."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.legs import Legs
from actioncap.body.skeleton import Skeleton
from actioncap.body.standing import standing_skeleton
from actioncap.geometry.transforms import Z, apply, invert, make_pose
from actioncap.replay.settling.leg import Leg
from actioncap.scene.model import Actor

# The posture that each angle prefers, and how readily it leaves it (a standard deviation), in degrees. A stiff trunk
# joins in only when the arm runs out. The shoulder is slack, since the learned swivel keeps the elbow hanging.
COMFORT = {
    "pelvis_tilt": (0, 2.5),
    "trunk_flexion": (3, 3.5),
    "trunk_bend": (0, 2.5),
    "trunk_rotation": (0, 5),
    "girdle_protraction": (0, 5),
    "girdle_elevation": (0, 3),
    "shoulder_flexion": (15, 50),
    "shoulder_abduction": (14, 45),
    "shoulder_rotation": (10, 60),
    "elbow_flexion": (70, 40),
    "forearm_pronation": (25, 45),
    "wrist_flexion": (-10, 20),
    "wrist_deviation": (-5, 11),
}
# Outside these ranges an angle is a strain, with this standard deviation. So the trunk leans before the elbow locks,
# and the elbow swings out before the wrist bends sharply.
EASE = {
    "elbow_flexion": (38, 180, 8),
    "forearm_pronation": (-60, 60, 7),
    "wrist_flexion": (-45, 35, 12),
    "wrist_deviation": (-22, 10, 7),
}
# How far people lean back and forward with the feet or the seat where they are, in degrees: less than the joints allow.
SEATED_LEAN = {"pelvis_tilt": (-3, 25), "trunk_flexion": (-5, 35)}
STANDING_LEAN = {"pelvis_tilt": (-5, 45), "trunk_flexion": (-10, 55)}
# The line from hips to neck leans by this share of a bend of the spine.
SPINE_LEANS = 0.65
# Someone who stands bows more readily, by these deviations in degrees.
STANDING_BOW = {"pelvis_tilt": 3.8, "trunk_flexion": 5.0}
# Each slide of the hips, in hip heights: its deviation, and its reluctance. It prefers to be that far beyond the end of
# its range, so it stays at zero until the arms and the trunk are under some strain.
SLIDING = {"sway": (0.012, 0.0), "squat": (0.06, 1.1), "step_left": (0.09, 1.4), "step_right": (0.09, 1.4)}
# A seated thigh slopes between these angles below the level, and a shank forward by these from the vertical.
THIGH_SLOPES, SHANK_SLOPES = np.radians([-8, 16]), np.radians([8, 70])


@dataclass(frozen=True, eq=False)
class Stance:
    character: Character
    skeleton: Skeleton  # the character's, and for one who stands with hips that move; postures are this one's
    legs: Legs | None  # of one who stands
    root: np.ndarray  # (4, 4) in the scene
    posture: np.ndarray  # (angles,) the most comfortable one, radians
    deviations: np.ndarray  # (angles,) how readily each leaves it
    limits: np.ndarray  # (angles, 2)
    ease: np.ndarray  # (angles, 3) each one's easy range, and the precision outside it in 1/rad²
    reluctances: np.ndarray  # (angles,) how far below the posture each would rather be

    @property
    def seated(self) -> bool:
        return self.legs is None

    def clipped(self, postures: np.ndarray) -> np.ndarray:
        """Within the joints' limits. The slides are no joints, and balance may have taken them beyond their ranges."""
        slides = np.isin(self.skeleton.angle_names, list(SLIDING))
        return np.where(slides, postures, self.skeleton.clip(postures))

    def footed(self, postures: np.ndarray) -> np.ndarray:
        """Postures (..., angles) with the feet below the hips, if it stands."""
        return self.legs.placed(postures) if self.legs else postures


def take_stance(
    character: Character, actor: Actor, floor: float, pedals: Mapping[Side, np.ndarray] | None = None
) -> Stance:
    """A seated foot goes to its point (3,) among `pedals`, or else on the floor."""
    skeleton = character.skeleton if actor.seated else standing_skeleton(character)
    unsided = [name.removeprefix("r_").removeprefix("l_") for name in skeleton.angle_names]
    posture = np.radians([COMFORT.get(name, (0,))[0] for name in unsided])
    deviations = np.radians([COMFORT[name][1] if name in COMFORT else 1.0 for name in unsided])
    ease, reluctances = np.radians([EASE.get(name, (0, 0, np.inf)) for name in unsided]) ** [1, 1, -2], 0 * deviations
    limits, lean = skeleton.limits.copy(), SEATED_LEAN if actor.seated else STANDING_LEAN
    limits[skeleton.indices(lean)] = np.radians(list(lean.values()))
    if actor.max_lean is not None:
        _belt(skeleton, limits, posture, actor.max_lean)
    if actor.seated:
        for side in SIDES:
            if pedals and side in pedals:
                pedal = apply(invert(actor.pose), pedals[side])
                leg = Leg(character, side).angles(pedal, floor - actor.position[2])
            else:
                leg = _seated_leg(character, side[0], actor.position[2] - floor - character.shoe)
            posture += skeleton.posture(**{f"{side[0]}_{name}": angle for name, angle in leg.items()})
        return Stance(
            character, skeleton, None, actor.pose, skeleton.clip(posture), deviations, limits, ease, reluctances
        )
    legs, slides = Legs(character, skeleton), skeleton.indices(SLIDING)
    deviations[skeleton.indices(STANDING_BOW)] = np.radians(list(STANDING_BOW.values()))
    deviations[slides], reluctances[slides] = np.transpose(list(SLIDING.values()))
    root = make_pose(Z * (legs.height + character.shoe)) @ actor.pose
    return Stance(character, skeleton, legs, root, legs.placed(posture), deviations, limits, ease, reluctances)


def _belt(skeleton: Skeleton, limits: np.ndarray, posture: np.ndarray, lean: float) -> None:
    """Narrow the trunk's limits, and keep its comfortable posture within them."""
    bowing, bend = skeleton.indices(["pelvis_tilt", "trunk_flexion"]), skeleton.angle_index["trunk_bend"]
    limits[bowing, 1] *= min(lean / (limits[bowing, 1] @ [1, SPINE_LEANS]), 1)
    limits[bend] = limits[bend].clip(-lean / SPINE_LEANS, lean / SPINE_LEANS)
    posture[bowing] = np.minimum(posture[bowing], limits[bowing, 1])


def _seated_leg(character: Character, side: str, hip_above_floor: float) -> dict[str, float]:
    """Degrees that put a foot flat on the floor, or as near as a short leg gets."""
    skeleton, drop = character.skeleton, hip_above_floor - character.measurements["lateralmalleolusheight"]
    thigh, shank = (
        math.hypot(*skeleton.linkage.rest[skeleton.index[f"{side}_{end}"], :3, 3]) for end in ("knee", "ankle")
    )
    down = np.clip(math.asin(np.clip((drop - shank * math.cos(SHANK_SLOPES[0])) / thigh, -1, 1)), *THIGH_SLOPES)
    forward = np.clip(math.acos(np.clip((drop - thigh * math.sin(down)) / shank, -1, 1)), *SHANK_SLOPES)
    down, forward = math.degrees(down), math.degrees(forward)
    return {
        "hip_flexion": 90 - down,
        "hip_abduction": 6,
        "knee_flexion": 90 - down - forward,
        "ankle_flexion": -forward,
    }
