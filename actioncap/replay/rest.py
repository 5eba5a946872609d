"""Where an idle hand goes: on the table, on the thigh, or hanging. Lengths in metres."""

from itertools import product

import numpy as np

from actioncap.actions.path import waypoints
from actioncap.actions.timeline import Step
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.transforms import Z, apply, make_pose, rotation_from_rpy
from actioncap.models.prototypes import FLAT, RELAXED
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.grip import Gripper
from actioncap.replay.stage import Obstacle, clearance
from actioncap.replay.track import Key
from actioncap.scene.model import Scene
from actioncap.scene.support import height_below

# Places for the wrist on a table, best first, as shares of stature: ahead of the hips, and to the side.
AHEAD, ASIDE = (0.17, 0.2, 0.14, 0.24, 0.28), (0.125, 0.16, 0.2, 0.24, 0.09)
# A surface between these heights above the hips is one to rest on.
TABLE_HEIGHTS = (0.08, 0.42)
# A hand keeps this far from things; it gives way this easily when lying, and as good as freely when hanging.
ELBOW_ROOM, LYING, HANGING = 0.02, 0.002, 1.0
# It keeps this far from where the other hand works.
WORKING_ROOM = 0.18
_HANGING_ARM = {"shoulder_flexion": 0, "shoulder_abduction": 11, "elbow_flexion": 16, "forearm_pronation": 10}
_LYING_SHAPE = 0.6 * RELAXED + 0.4 * FLAT


def resting_key(arms: Arms, gripper: Gripper, scene: Scene, steps: list[Step]) -> Key:
    stance, prefix = arms.stance, gripper.hand.side[0]
    if not stance.seated:
        posture = stance.posture.copy()
        own = stance.character.skeleton.indices(f"{prefix}_{name}" for name in _HANGING_ARM)
        posture[own] = np.radians(list(_HANGING_ARM.values()))
        return Key(arms.frames(posture, f"{prefix}_wrist"), RELAXED, RELAXED, np.zeros(3), posture, HANGING)
    wrist = _on_table(arms, gripper, scene, steps)
    wrist = _on_thigh(arms, gripper) if wrist is None else wrist
    posture, _ = arms.settle(Aim(wrist, gripper.hand.grip[:3, 3], LYING), stance.posture)
    return Key(arms.frames(posture, f"{prefix}_wrist"), _LYING_SHAPE, _LYING_SHAPE, -0.02 * Z, posture, LYING)


def _lying(gripper: Gripper, slope: float = 0.0) -> np.ndarray:
    """The wrist's pose above the origin for a hand that lies on the plane z = 0, turned a little inwards."""
    sign, centres = lateral_sign(gripper.hand.side)[1], gripper.centres(_LYING_SHAPE)
    tilts = rotation_from_rpy(np.radians([[14 * sign, pitch, 14 * sign] for pitch in range(-30, 10)]))
    heights = np.max(gripper.sensors.radii - tilts[:, 2] @ centres.T, axis=1)
    lowest = np.argmin(heights + tilts[:, 2] @ gripper.hand.grip[:3, 3])
    return make_pose(rotation=rotation_from_rpy([0, slope, 0])) @ make_pose(Z * heights[lowest], tilts[lowest])


def _on_table(arms: Arms, gripper: Gripper, scene: Scene, steps: list[Step]) -> np.ndarray | None:
    """The first place that is clear of the objects, wherever they will stand, and of the other hand's work."""
    root, stature = arms.stance.root, arms.stance.character.measurements["stature"]
    unsteady = {name for name, item in scene.objects.items() if item.kind != "FixedObject"}
    obstacles, busy = _foreseen(scene, steps, gripper.hand.side)
    lying, centres, options = _lying(gripper), gripper.centres(_LYING_SHAPE), []
    for ahead, aside in product(AHEAD, ASIDE):
        place = np.array([ahead, -aside, 0]) * stature * lateral_sign(gripper.hand.side)
        height = height_below(scene, scene.poses, apply(root, place + Z * TABLE_HEIGHTS[1]), unsteady)
        if height is not None and height - root[2, 3] > TABLE_HEIGHTS[0]:
            wrist = root @ make_pose(place + Z * (height - root[2, 3])) @ lying
            points = apply(wrist, centres)
            gaps = clearance(obstacles, points + Z * ELBOW_ROOM, 0.05)[0] - gripper.sensors.radii
            apart = np.linalg.norm(points[:, None] - busy, axis=-1).min(initial=WORKING_ROOM)
            crowding = 5 * max(ELBOW_ROOM - gaps.min(), 0.0) + WORKING_ROOM - apart
            options.append((round(crowding, 2), wrist))
    return min(options, key=lambda option: option[0])[1] if options else None


def _foreseen(scene: Scene, steps: list[Step], side: Side) -> tuple[list[Obstacle], np.ndarray]:
    """The objects at every place that they will stand, and the places (n, 3) where the other hand moves them."""
    poses, busy = scene.poses, list[np.ndarray]()
    obstacles = [Obstacle(item.shape, item.pose) for item in scene.objects.values()]
    for step in (step for step in steps if step.action.moves):
        name = step.action.target
        path, shape = waypoints(step.action, scene, poses).poses, scene.objects[name].shape
        poses[name] = path[-1]
        obstacles.append(Obstacle(shape, path[-1]))
        if step.hands not in (side, "both"):
            busy.extend(apply(path, shape.centre if step.action.grasp is None else step.action.grasp[:3, 3]))
    return obstacles, np.reshape(busy, (-1, 3))


def _on_thigh(arms: Arms, gripper: Gripper) -> np.ndarray:
    stance, prefix = arms.stance, gripper.hand.side[0]
    skeleton = stance.character.skeleton
    frames = skeleton.frames(np.eye(4), stance.posture)
    hip, knee = (frames[skeleton.index[f"{prefix}_{joint}"], :3, 3] for joint in ("hip", "knee"))
    radius = stance.character.measurements["thighcircumference"] / (2 * np.pi)
    slope = np.arctan2(hip[2] - knee[2], knee[0] - hip[0]) + np.radians(6)  # the thigh also tapers
    place = hip + 0.42 * (knee - hip) + radius * np.array([0, -0.35, 0.92]) * lateral_sign(gripper.hand.side)
    return stance.root @ make_pose(place) @ _lying(gripper, slope)
