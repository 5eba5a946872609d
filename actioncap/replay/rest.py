"""Where an idle hand goes: on the table, on the thigh, or hanging. Lengths in metres."""

import math
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from actioncap.actions.operation import stops
from actioncap.actions.path import waypoints
from actioncap.actions.step import Step
from actioncap.body.flesh import Flesh
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.transforms import Z, apply, invert, make_pose, rotation_from_rpy
from actioncap.models.prototypes import FLAT, RELAXED
from actioncap.replay.arms import Aim
from actioncap.replay.obstacles.bulk import CORE
from actioncap.replay.obstacles.solids import Solid, Spheres, near
from actioncap.replay.obstacles.steering import Steering
from actioncap.replay.track import Key
from actioncap.scene.model import Scene
from actioncap.scene.support import heights_below

# Places for the wrist on a table, best first, as shares of stature: ahead of the hips, and to the side.
AHEAD, ASIDE = (0.17, 0.2, 0.14, 0.24, 0.28), (0.125, 0.16, 0.2, 0.24, 0.09)
# A surface between these heights above the hips is one to rest on.
TABLE_HEIGHTS = (0.08, 0.42)
# A hand keeps this far from things; it gives way this easily when lying, and as good as freely when hanging.
ELBOW_ROOM, LYING, HANGING = 0.02, 0.002, 1.0
# It keeps this far from where the other hand works.
WORKING_ROOM = 0.18
# About where a lying hand's forearm is, and how thick, in the hand's frame and in its lengths.
FOREARM, FOREARM_RADIUS = np.outer([0.25, 0.55, 0.85], [-1.0, 0.0, 0.2]), 0.12
# A lying hand rises by this much as it leaves.
LIFT_OFF = 0.02
# The wrist lies this far along the thigh. It is lowered in so many steps from above, a place in lengths of the thigh.
ALONG_THIGH, LOWERINGS, ABOVE_THIGH = 0.42, 4, np.array([0.0, -0.08, 0.3])
THIGH_ROLLS, THIGH_PITCHES = np.radians([0, -8, -16, 8]), np.radians([6, 0, 12, 18])
# Degrees. The abductions are tried in turn.
ABDUCTIONS = np.arange(8.0, 40.0, 2.0)
_HANGING_ARM = {"shoulder_flexion": 0, "elbow_flexion": 16, "forearm_pronation": 10}
_LYING_SHAPE = 0.6 * RELAXED + 0.4 * FLAT
_LYING_TILTS = {
    side: rotation_from_rpy(np.radians([[turn, pitch, turn] for pitch in range(-30, 10)]))
    for side, turn in (("right", 14), ("left", -14))
}


def resting_key(steering: Steering, steps: list[Step]) -> Key:
    arms, joint = steering.arms, f"{steering.side[0]}_wrist"
    if not arms.stance.seated:
        posture = _hanging(steering)
        return Key(arms.frames(posture, joint), RELAXED, RELAXED, np.zeros(3), posture, HANGING)
    wrist = _on_table(steering, steps)
    aim = Aim(_on_thigh(steering) if wrist is None else wrist, steering.flesh.hand.grip[:3, 3], LYING)
    posture, _ = arms.settle(aim, arms.stance.posture)
    (posture,) = steering.spare(aim._replace(wrist=aim.wrist[None]), posture[None], 0)
    return Key(arms.frames(posture, joint), _LYING_SHAPE, _LYING_SHAPE, -LIFT_OFF * Z, posture, LYING)


def _hanging(steering: Steering) -> np.ndarray:
    """As near to the body as the hips let the arm hang."""
    stance, prefix = steering.arms.stance, steering.side[0]
    postures, index = np.tile(stance.posture, (len(ABDUCTIONS), 1)), stance.skeleton.angle_index
    for name, degrees in (_HANGING_ARM | {"shoulder_abduction": ABDUCTIONS}).items():
        postures[:, index[f"{prefix}_{name}"]] = np.radians(degrees)
    spheres = Spheres.joined([steering.forearm, steering.hand(RELAXED)], len(postures))
    centres, body = spheres.centres(steering.bulk.frames(postures)), steering.bulk.solids(CORE, postures[:1])
    return postures[np.argmax(_least_gaps(body, centres, spheres.radii, ELBOW_ROOM / 2))]


def _least_gaps(solids: list[Solid], centres: np.ndarray, radii: np.ndarray, within: float) -> np.ndarray:
    """(n,) for spheres (n, s, 3), and at most `within`."""
    gaps = [solid.gaps(centres, radii, within)[0].min(axis=1) for solid in solids]
    return np.min([np.full(len(centres), within), *gaps], axis=0).round(4)


def _lying(flesh: Flesh) -> np.ndarray:
    """The wrist's pose above the origin for a hand that lies on the plane z = 0, turned a little inwards."""
    tilts, centres = _LYING_TILTS[flesh.hand.side], flesh.centres(_LYING_SHAPE)
    heights = np.max(flesh.spheres.radii - tilts[:, 2] @ centres.T, axis=1)
    lowest = np.argmin(heights + tilts[:, 2] @ flesh.hand.grip[:3, 3])
    return make_pose(Z * heights[lowest], tilts[lowest])


def _on_table(steering: Steering, steps: list[Step]) -> np.ndarray | None:
    """The first place that is clear of the objects, wherever they will stand, and of the other hand's work."""
    stance, flesh, scene = steering.arms.stance, steering.flesh, steering.stage.scene
    root, stature = stance.root, stance.character.measurements["stature"]
    unsteady = {name for name, item in scene.objects.items() if item.kind != "FixedObject"}
    places = (
        np.array([(ahead, -aside, 0) for ahead, aside in product(AHEAD, ASIDE)]) * stature * lateral_sign(steering.side)
    )
    span = apply(root, places + np.outer(TABLE_HEIGHTS, Z)[:, None])
    tables = {solid.name: solid.poses[0] for solid in near(steering.stage.solids(np.zeros(1, int)), span, ELBOW_ROOM)}
    places[:, 2] = heights_below(scene, tables, span[1], unsteady) - root[2, 3]
    if not len(places := places[places[:, 2] > TABLE_HEIGHTS[0]]):
        return None
    wrists = root @ make_pose(places) @ _lying(flesh)
    solids, busy = _foreseen(scene, steps, steering.side)
    centres = apply(wrists[:, None], np.vstack([flesh.centres(_LYING_SHAPE), FOREARM * flesh.hand.length]))
    radii = np.append(flesh.spheres.radii, np.full(len(FOREARM), FOREARM_RADIUS * flesh.hand.length))
    gaps = _least_gaps(solids, centres + Z * ELBOW_ROOM, radii, ELBOW_ROOM)
    apart = np.minimum(KDTree(busy).query(centres)[0].min(axis=1), WORKING_ROOM)
    best = np.argmin(np.round(5 * (ELBOW_ROOM - gaps) + WORKING_ROOM - apart, 2) + (gaps < 0))
    return wrists[best] if gaps[best] >= 0 else None


def _foreseen(scene: Scene, steps: list[Step], side: Side) -> tuple[list[Solid], np.ndarray]:
    """The objects at every place that they will stand, and the places (n, 3) where the other hand moves them."""
    poses, values, busy = scene.poses, scene.values, list[np.ndarray]()
    solids = {(name, b""): Solid(name, item.shape, item.pose[None]) for name, item in scene.objects.items()}
    for step in steps:
        piece, action = step.piece, step.action
        if step.worked and step.hands != side:
            busy.append(step.worked.shape.middle(poses[step.worked.id]))
        elif action.moves:
            path = waypoints(action, scene, poses).poses
            if step.hands not in (side, "both"):
                busy.extend(apply(path, piece.shape.centre if action.grasp is None else action.grasp[:3, 3]))
            poses[piece.id] = path[-1]
        elif action.operates and piece.actuator and piece.parent and (found := stops(action, piece, values[piece.id])):
            poses[piece.id] = poses[piece.parent] @ piece.actuator.pose(found.values[-1])
        solids[piece.id, poses[piece.id].round(3).tobytes()] = Solid(piece.id, piece.shape, poses[piece.id][None])
    return list(solids.values()), np.reshape(busy, (-1, 3))


def _on_thigh(steering: Steering) -> np.ndarray:
    """Lowered onto the thigh's own skin, at the tilt at which most of the hand lies on it."""
    stance, flesh, bulk, sign = steering.arms.stance, steering.flesh, steering.bulk, lateral_sign(steering.side)
    joints = [bulk.skeleton.index[f"{steering.side[0]}_{joint}"] for joint in ("hip", "knee")]
    hip, knee = (invert(stance.root) @ bulk.frames(stance.posture)[joints])[:, :3, 3]
    length, slope = math.dist(knee, hip), np.arctan2(hip[2] - knee[2], knee[0] - hip[0])
    tilts = rotation_from_rpy(
        [(roll * sign[1], slope + pitch, 0) for roll, pitch in product(THIGH_ROLLS, THIGH_PITCHES)]
    )
    wrists = (
        stance.root @ make_pose(hip + ALONG_THIGH * (knee - hip) + length * ABOVE_THIGH * sign, tilts) @ _lying(flesh)
    )
    centres = flesh.centres(_LYING_SHAPE)
    for thigh in bulk.solids([f"{steering.side} thigh"], stance.posture[None]):
        for _ in range(LOWERINGS):
            gaps = thigh.gaps(apply(wrists[:, None], centres), flesh.spheres.radii, length)[0]
            wrists[:, 2, 3] -= gaps.min(axis=1)
        return wrists[np.argmin(gaps.mean(axis=1) - gaps.min(axis=1))]
    return wrists[0]
