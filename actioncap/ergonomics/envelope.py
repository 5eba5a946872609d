"""How far a person's hands reach from where they are, by their joints' limits. Metres, in the scene's frame."""

import math
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.geometry.mesh import Mesh, face_normals
from actioncap.geometry.shape import spread_directions
from actioncap.geometry.transforms import apply, unit
from actioncap.replay.stance import Stance, take_stance
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed

Freedoms = dict[tuple[str, ...], int]

VERTICES = 300
# Each freedom is tried at so many places along its range. The angles of one go through their ranges together.
_TRUNK: Freedoms = {("pelvis_tilt", "trunk_flexion"): 6, ("trunk_bend",): 5, ("trunk_rotation",): 3, ("squat",): 2}
_GIRDLE: Freedoms = {("girdle_protraction",): 2, ("girdle_elevation",): 2}
_ARM: Freedoms = {("shoulder_flexion",): 17, ("shoulder_abduction",): 13}


def reach_envelope(character: Character, scene: Scene, *, leaning: bool = True) -> dict[Side, Mesh]:
    """For each hand, a closed surface round its shoulder through the furthest places that its grip gets to.

    With `leaning`, the trunk bends and the knees give as far as replay lets them; no step is taken.
    Objects are not in the way.
    """
    _, actor, floor = staffed(scene, scene.declared)
    stance = take_stance(character, actor, floor)
    return {side: _envelope(stance, side, floor, leaning) for side in SIDES}


def shoulder_places(stance: Stance, side: Side) -> np.ndarray:
    """Places (n, 3) all over where the trunk can take a shoulder."""
    return _swept(stance, f"{side[0]}_shoulder", _TRUNK | _GIRDLE)[:, :3, 3]


def _envelope(stance: Stance, side: Side, floor: float, leaning: bool) -> Mesh:
    chest, (directions, faces) = "vt6", _globe()
    to_chest = np.linalg.inv(_swept(stance, chest, {})[0])
    straight = {f"{side[0]}_{name}": 0.0 for name in ("elbow_flexion", "wrist_flexion", "wrist_deviation")}
    wrists = _swept(stance, f"{side[0]}_wrist", _GIRDLE | _ARM, straight)
    grips = apply(to_chest @ wrists, stance.character.hands[side].grip[:3, 3])
    centre = _swept(stance, f"{side[0]}_shoulder", {})[0, :3, 3]
    radii = np.zeros(VERTICES)
    for pose in _swept(stance, chest, _TRUNK if leaning else {}):
        offsets = apply(pose, grips) - centre
        np.maximum.at(radii, (unit(offsets) @ directions.T).argmax(axis=1), np.linalg.norm(offsets, axis=1))
    # Where no straight arm points, as behind the back, a bent one gets about as far as the elbow does.
    elbow = _swept(stance, f"{side[0]}_elbow", {})[0, :3, 3]
    radii = np.maximum(radii, np.linalg.norm(elbow - centre))
    radii = np.minimum(radii, (centre[2] - floor) / np.maximum(-directions[:, 2], 1e-9))
    return Mesh(centre + radii[:, None] * directions, faces)


def _swept(stance: Stance, joint: str, freedoms: Freedoms, held: dict[str, float] | None = None) -> np.ndarray:
    """A joint's poses (n, 4, 4) for every combination of those freedoms that the stance has."""
    chain = stance.skeleton.chain_to(joint)
    own = stance.skeleton.indices(chain.angle_names)
    unsided = {name.removeprefix(f"{joint[0]}_"): i for i, name in enumerate(chain.angle_names)}
    present = {names: count for names, count in freedoms.items() if names[0] in unsided}
    counts = list(present.values())
    shares = [steps.ravel() / (count - 1) for steps, count in zip(np.indices(counts), counts, strict=True)]
    postures = np.tile(stance.posture[own], (math.prod(counts), 1))
    postures[:, chain.indices(held or {})] = list((held or {}).values())
    for names, share in zip(present, shares, strict=True):
        for column in map(unsided.__getitem__, names):
            lower, upper = stance.limits[own[column]]
            postures[:, column] = lower + share * (upper - lower)
    return chain.frames(stance.root, postures)[:, chain.index[joint]]


@cache
def _globe() -> tuple[np.ndarray, np.ndarray]:
    directions = spread_directions(VERTICES)
    faces = ConvexHull(directions).simplices
    inside_out = np.vecdot(face_normals(directions[faces]), directions[faces[:, 0]]) < 0
    return directions, np.where(inside_out[:, None], faces[:, ::-1], faces)
