"""The skeleton of someone on their feet: hips that can move, and legs with the freedoms to keep the soles flat.

The hips move by slides, which are measured in hip heights and come after the seated skeleton's angles, so that those
keep their indices. A slide is a hinge whose axis is very far away, so the one kinematics and solver serve as they are.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from actioncap.body.character import Character
from actioncap.body.humanoid import hip_height
from actioncap.body.skeleton import Hinge, Joint, Skeleton
from actioncap.geometry.transforms import X, Y, Z, make_pose

# Forwards over the feet; down; and to either side, apart so that each can wait at zero until it is needed.
SLIDES = {"sway": (-0.04, 0.07), "squat": (0.0, 0.46), "step_left": (0.0, 0.65), "step_right": (0.0, 0.65)}
# The hips go back by so much for a radian of bow, or a hip height of squat, which keeps the weight over the feet.
COUNTERPOISE = {"pelvis_tilt": 0.18, "trunk_flexion": 0.07, "squat": 0.1}
# At ease the knees aren't locked, so the hips are this much lower.
SOFT_KNEES = 0.004
# Degrees. With weight on it, an ankle bends further than its own muscles take it.
LOADED_ANKLE = (-50, 45)
# Metres. From here, a slide of a metre turns the body by a microradian.
_FAR = 1e6
_HIP_ROTATION, _ANKLE_INVERSION = Hinge("r_hip_rotation", Z, (-45, 45)), Hinge("r_ankle_inversion", X, (-30, 40))


@lru_cache(maxsize=16)
def standing_skeleton(character: Character) -> Skeleton:
    seated, height = character.skeleton, hip_height(character.measurements)
    ranges = dict(zip(seated.angle_names, seated.limits, strict=True)) | SLIDES

    def slide(name: str, axis: np.ndarray, share: float = 1.0) -> Hinge:
        low, high = np.degrees(ranges[name])
        return Hinge(name, axis, (low, high), share * height / _FAR)

    level = slide("sway", Y), slide("step_left", -X), slide("step_right", X)
    back = tuple(slide(name, -Y, share) for name, share in COUNTERPOISE.items())
    root, *others = seated.joints
    joints = [
        Joint("level_slides", None, make_pose(-_FAR * Z), level + back),
        Joint("upright_slide", "level_slides", make_pose(_FAR * (Z - X)), (slide("squat", Y),)),
        replace(root, parent="upright_slide", rest=make_pose(_FAR * X - SOFT_KNEES * height * Z)),
    ]
    return Skeleton([*joints, *map(_freed, others)], seated.angle_names)


def _freed(joint: Joint) -> Joint:
    added = {"hip": _HIP_ROTATION, "ankle": _ANKLE_INVERSION}.get(joint.name[2:])
    if added is None:
        return joint
    if joint.name.startswith("l_"):
        (added,) = replace(joint, hinges=(added,)).mirrored().hinges
    own = [replace(h, limits=LOADED_ANKLE) if h.angle.endswith("ankle_flexion") else h for h in joint.hinges]
    return replace(joint, hinges=(*own, added))
