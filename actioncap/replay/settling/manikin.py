"""A person at rest, reduced to the points and spheres that settling needs. Metres, in the actor's frame."""

import math

import numpy as np

from actioncap.body.character import Character
from actioncap.body.hand import SIDES
from actioncap.geometry.transforms import X, Z, apply, invert
from actioncap.replay.settling.leg import Leg
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor

# The grip lies this share of the hand's length beyond the wrist.
GRIP_ALONG_HAND = 0.45
# The skin of the back or buttocks lies this share of the buttocks' depth behind the hip joints.
BACK_BEHIND_HIPS = 0.45


class Manikin:
    def __init__(self, character: Character, actor: Actor, floor: float) -> None:
        stance, sizes = take_stance(character, actor, floor), character.measurements
        places = apply(invert(actor.pose), stance.skeleton.frames(stance.root, stance.posture)[:, :3, 3])
        at = dict(zip(stance.skeleton.names, places, strict=True))
        hips = (at["r_hip"] + at["l_hip"]) / 2
        self.legs = {side: Leg(character, side) for side in SIDES}
        self.eye = (at["r_eyeball_joint"] + at["l_eyeball_joint"]) / 2
        self.shoulders = np.array([at[f"{side[0]}_shoulder"] for side in SIDES])
        self.hips = {side: at[f"{side[0]}_hip"] for side in SIDES}
        self.knees = {side: at[f"{side[0]}_knee"] for side in SIDES}
        self.arm = math.dist(at["r_shoulder"], at["r_elbow"]) + math.dist(at["r_elbow"], at["r_wrist"])
        self.arm += GRIP_ALONG_HAND * sizes["handlength"]
        self.trunk = float(at["r_shoulder"][2] - hips[2])
        self.knee_radius = sizes["lowerthighcircumference"] / (2 * math.pi)

        head, belly, chest = (
            sizes["headlength"] / 2,
            sizes["abdominalextensiondepthsitting"] / 2,
            sizes["chestdepth"] / 2,
        )
        crown = self.eye[2] + sizes["sittingheight"] - sizes["eyeheightsitting"]
        back = hips - X * BACK_BEHIND_HIPS * sizes["buttockdepth"]
        spheres = [
            (np.array([self.eye[0] - 0.8 * head, 0, crown - head]), head),
            (back + X * chest + Z * 0.7 * self.trunk, chest),
            (back + X * belly + Z * 0.35 * self.trunk, belly),
        ]
        if not actor.seated:
            toes = [at[f"{side}_ankle"] + X * 0.5 * sizes["footlength"] + Z * 0.02 for side in "rl"]
            spheres += [(hips, belly), *((toe, 0.04) for toe in toes)]
        self.centres, self.radii = map(np.array, zip(*spheres, strict=True))  # of all but the knees and thighs
