"""Lays the H-Anim joints into a rig, as it was bound: each on one of its bones, with the axes that humanoid.py expects.

A bone that follows its joint then turns about its own origin, so rotations alone reproduce the skeleton exactly.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from actioncap.body.hand import DIGITS, SIDES, Hand, Side, lateral_sign
from actioncap.body.humanoid import SPINE, STRAIGHT_WRIST, humanoid
from actioncap.body.rig.armature import Armature
from actioncap.body.rig.bones import ARM, LEG, PREFIXES, UnfitRig, doubles
from actioncap.body.rig.hands import Digit, fit_hand, palm_frame, swung
from actioncap.body.rig.names import Bones
from actioncap.body.skeleton import Joint, Skeleton
from actioncap.geometry.transforms import Z, apply, frame_from_xy, invert, make_pose, unit

# A body that stands within this angle of one of the file's axes is taken to stand along it.
SQUARE_WITHIN = np.radians(15)
# An elbow that is bent by more than this shows where its hinge lies.
TELLING_BEND = np.radians(20)
# A foot shows where the front is if it is longer on one side of the ankle by this share of the shin.
TELLING_TOES = 0.1
# A finger with less than this share of the fingers' skin has none to speak of; likewise a joint within its finger.
LEAST_SKIN = 0.08
# A hand's usual length as a share of the forearm's.
HAND_TO_FOREARM = 0.72


def upright(armature: Armature, bones: Bones) -> np.ndarray:
    """The pose that takes the file's coordinates to X forward and Z up, with the origin between the hips."""
    right, left = (armature.places[[bones[side + joint] for joint in ("hip", "shoulder")]] for side in PREFIXES)
    ankles = armature.places[[bones[f"{side}ankle"] for side in PREFIXES]]
    up, across = unit(right[1] + left[1] - ankles.sum(axis=0)), unit((left - right).sum(axis=0))
    if np.linalg.norm(np.cross(up, across)) < 0.5:
        raise UnfitRig("its hips and shoulders don't lie to the left and right of an upright body")
    up, across = (np.round(axis) if np.abs(axis).max() > np.cos(SQUARE_WITHIN) else axis for axis in (up, across))
    return invert(make_pose((right[0] + left[0]) / 2, frame_from_xy(up, np.cross(across, up))[:, [1, 2, 0]]))


def faces_backwards(armature: Armature, bones: Bones) -> bool:
    """Whether the toes point to the rear, as they do if the bones that are taken for the right are on the left."""
    forward, ankles = upright(armature, bones)[0, :3], [bones[f"{side}ankle"] for side in PREFIXES]
    ahead = np.concatenate([(armature.outline(ankle) - armature.places[ankle]) @ forward for ankle in ankles])
    shin = np.linalg.norm(armature.places[bones["r_knee"]] - armature.places[bones["r_ankle"]])
    return bool(-ahead.min(initial=0.0) > ahead.max(initial=0.0) + TELLING_TOES * shin)


class Binding:
    """For an armature that stands upright and is in metres."""

    def __init__(self, armature: Armature, bones: Bones) -> None:
        self._armature, self.bones = armature, dict(bones)
        self.poses = {joint: make_pose(armature.places[node]) for joint, node in bones.items()}
        self.poses["humanoid_root"] = np.eye(4)
        self._twist_axes: dict[str, np.ndarray] = {}
        self._overrides: dict[int, str] = {}
        for side in PREFIXES:
            self._limbs(side)
            self._twists(side)
        self.hands = {side: self._hand(side) for side in SIDES}

    @property
    def drivers(self) -> dict[int, str]:
        """The joint that each driven node follows. Of the vertebrae that share a node, it is the highest."""
        spine = {self.bones[joint]: joint for joint in (*SPINE, "vc7", "skullbase")}
        return {node: joint for joint, node in self.bones.items()} | spine | self._overrides

    def skeleton(self, measurements: Mapping[str, float]) -> Skeleton:
        """Also fills in the poses of joints that the rig has no bone for."""
        own = {joint.name: joint for hand in self.hands.values() for joint in hand.skeleton.joints[1:]}
        usual = humanoid(measurements, self.hands["right"])
        return Skeleton([own.get(joint.name) or self._moved(joint) for joint in usual.joints])

    def _moved(self, joint: Joint) -> Joint:
        if joint.parent is None:
            return joint
        hinges, parent = joint.hinges, self.poses[joint.parent]
        if joint.name in self._twist_axes:
            hinges = tuple(replace(h, axis=h.axis[2] * self._twist_axes[joint.name]) for h in hinges)
        if joint.name.endswith("sternoclavicular") and joint.name not in self.bones:
            hinges = tuple(replace(hinge, gain=0.0) for hinge in hinges)
        place = apply(invert(parent), self.poses.setdefault(joint.name, parent @ joint.rest)[:3, 3])
        return replace(joint, rest=make_pose(place, joint.rest[:3, :3]), hinges=hinges)

    def _limbs(self, side: str) -> None:
        """Each segment's Z points back up the limb, and its Y along the hinge."""
        for limb in (ARM, LEG):
            places = [self.poses[side + joint][:3, 3] for joint in limb]
            upper, lower = (unit(near - far) for near, far in pairwise(places))
            rotation = swung(np.eye(3), upper, Z)
            if limb is ARM and upper @ lower < np.cos(TELLING_BEND):
                rotation = frame_from_xy(upper, np.cross(np.cross(lower, upper), upper))[:, [1, 2, 0]]
            self.poses[side + limb[0]] = make_pose(places[0], rotation)
            self.poses[side + limb[1]] = make_pose(places[1], swung(rotation, lower, Z))
            for joint in limb[:2]:
                self._overrides |= dict.fromkeys(doubles(self._armature, self.bones[side + joint]), side + joint)

    def _twists(self, side: str) -> None:
        """A twist turns about the line to the next bone that it carries, which therefore stays in place."""
        armature = self._armature
        for name, (near, far) in zip(("upperarm_twist", "forearm_twist"), pairwise(ARM), strict=True):
            joint, start, end = side + name, self.bones[side + near], self.bones[side + far]
            node, row, frame = self.bones.get(joint), armature.between(start, end), self.poses[side + near]
            if node is None and near == "shoulder":
                continue
            if node is None:  # the forearm itself takes a share, so that the wrist isn't wrung
                node = start
            elif node in row and near == "shoulder":  # the twist is undone at the shoulder, above the second half
                node, end = start, row[0]
                self._overrides |= dict.fromkeys(row[:-1], side + near)
            self._overrides[node] = joint
            self.poses[joint] = make_pose(armature.places[node], frame[:3, :3])
            carries = node in armature.line(end)
            self._twist_axes[joint] = (
                unit(armature.places[node] - armature.places[end]) @ frame[:3, :3] if carries else Z
            )

    def _hand(self, side: Side) -> Hand:
        armature, prefix, flip = self._armature, f"{side[0]}_", lateral_sign(side)
        mirror, wrist = np.diag([*flip, 1.0]), self.bones[f"{prefix}wrist"]
        rows = {d: [self.bones.pop(prefix + d + n) for n in "123" if prefix + d + n in self.bones] for d in DIGITS}
        rows = {digit: row for digit, row in rows.items() if row}

        def digit(row: list[int]) -> Digit:
            marker = next((armature.places[child] * flip for child in armature.children[row[-1]]), None)
            return Digit(armature.places[row] * flip, marker, armature.flesh(row[0]) * flip)

        elbow, flesh = mirror @ self.poses[f"{prefix}elbow"] @ mirror, armature.flesh(wrist) * flip
        place = armature.places[wrist] * flip
        palm = palm_frame(
            place, {name: digit(row) for name, row in rows.items()}, flesh, elbow[:3, :3] @ STRAIGHT_WRIST
        )
        if leader := self._mitten(wrist, rows):
            rows = {{leader: "index", "index": leader}.get(name, name): row for name, row in rows.items()}
        else:  # a joint that moves next to no skin would take the fingertip off the finger
            least = {name: LEAST_SKIN * armature.carried[row[0]] for name, row in rows.items()}
            rows = {name: [node for node in row if armature.carried[node] >= least[name]] for name, row in rows.items()}
        digits = {name: digit(row) for name, row in rows.items()}
        usual = HAND_TO_FOREARM * float(np.linalg.norm(place - elbow[:3, 3]))
        hand, frames = fit_hand(side, palm, digits, flesh, usual, mitten=bool(leader))
        self.poses |= {prefix + name: mirror @ pose @ mirror for name, pose in frames.items()}
        self.bones |= {f"{prefix}{name}{i + 1}": node for name, row in rows.items() for i, node in enumerate(row)}
        return hand

    def _mitten(self, wrist: int, rows: dict[str, list[int]]) -> str | None:
        """If the index finger has no skin to speak of, the finger that carries the hand's tip and takes its place."""
        armature, fingers = self._armature, {name: row[0] for name, row in rows.items() if name != "thumb"}
        loads = {name: armature.carried[node] for name, node in fingers.items()}
        if loads.get("index", 0) >= LEAST_SKIN * sum(loads.values()):
            return None
        if not len(armature.vertices):
            return next(iter(fingers))
        shares = np.array([armature.weights[:, armature.below(node)].sum(axis=1) for node in fingers.values()])
        tip = np.argmax(shares.sum(axis=0) * np.linalg.norm(armature.vertices - armature.places[wrist], axis=1))
        return list(fingers)[shares[:, tip].argmax()]
