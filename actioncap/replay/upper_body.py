"""A recorded person's posture, from whichever of their wrists, elbows, shoulders and head were tracked.

What the trackers leave open is filled in with the habits that replay has. Seated hips stay in one place.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.skeleton import Linkage, Skeleton
from actioncap.body.solver import Goals, Prior, Root, isotropic, solve
from actioncap.body.standing import SLIDES
from actioncap.geometry.transforms import X, Y, apply, invert, make_pose
from actioncap.models.prototypes import RELAXED
from actioncap.recording.frames import Frame
from actioncap.recording.resampling import Resampled, resampled
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.balance import stepping, with_hips_held
from actioncap.replay.stance import Stance, take_stance
from actioncap.scene.model import Actor

# How far a tracked part may be from the body's, in metres, given that the body is not quite the person's.
DEVIATIONS = {"wrist": 0.002, "elbow": 0.006, "shoulder": 0.006, "head": 0.006}
# A pose is asked for through its origin and two more points, this many metres from it.
LEVER = 0.1
_POSE_POINTS = np.array([0 * X, X, Y]) * LEVER
# Standard deviations in degrees. A trunk that is tracked follows its trackers more readily than replay's leans.
SUPPLENESS = {"neck": 25, "trunk": 10, "pelvis": 5, "girdle": 8, "sway": 2, "squat": 8}
# How far the hips may be from the scene's actor, in metres, and how far they may turn or tip, in radians.
HIPS_ASTRAY, HIPS_TIPPED = 0.5, 0.05
FRAMES_FOR_HIPS, ROUNDS_FOR_HIPS, ITERATIONS = 40, 3, 30
# An arm of which nothing is tracked hangs, or lies in the lap; degrees.
HANGING, IN_THE_LAP = {"shoulder_flexion": 0, "elbow_flexion": 15}, {"shoulder_flexion": 5, "elbow_flexion": 55}


class Fit(NamedTuple):
    """How the body meets one tracked part."""

    part: str
    tracked: float  # the share of the time
    miss: float  # metres, the root mean square


class UpperBody(NamedTuple):
    actor: Actor
    root: np.ndarray  # (4, 4)
    postures: np.ndarray  # (times, angles)
    fits: list[Fit]
    standing: Skeleton | None  # as a motion has it


def solve_upper_body(
    frames: Sequence[Frame], times: np.ndarray, character: Character, actor: Actor, floor: float
) -> UpperBody:
    """If the head or a shoulder is tracked, the actor is moved to where the person was."""
    parts = _tracked_parts(frames, times)
    solver = _Solver(take_stance(character, actor, floor), parts)
    if any(name.endswith(("head", "shoulder")) for name in parts):
        actor = _facing_as_tracked(actor, parts)
        for _ in range(ROUNDS_FOR_HIPS):
            hips = _Solver(take_stance(character, actor, floor), parts).hips()
            actor = replace(actor, position=hips if actor.seated else np.append(hips[:2], actor.position[2]))
        solver = _Solver(take_stance(character, actor, floor), parts)
    stance = solver.stance
    postures = solver.follow(np.arange(len(times)), Root(stance.root))[1]
    if stance.legs:
        postures = stepping(stance, stance.legs, solver.over_hips(stepping(stance, stance.legs, postures)))
    for side in SIDES:
        fingers = resampled(((f.time, f.hands[side].angles) for f in frames if side in f.hands), times)
        own = character.skeleton.indices(character.hands[side].skeleton.angle_names)
        postures[:, own] = fingers.values if fingers else RELAXED
    return UpperBody(actor, stance.root, postures, solver.fits(postures), None if stance.seated else stance.skeleton)


def _tracked_parts(frames: Sequence[Frame], times: np.ndarray) -> dict[str, Resampled]:
    found = {"head": resampled(((frame.time, frame.head) for frame in frames), times)}
    for side in SIDES:
        wrists = ((frame.time, frame.hands[side].wrist) for frame in frames if side in frame.hands)
        found[f"{side[0]}_wrist"] = resampled(wrists, times)
        for name in (f"{side[0]}_elbow", f"{side[0]}_shoulder"):
            found[name] = resampled(((frame.time, frame.points.get(name)) for frame in frames), times)
    return {name: track for name, track in found.items() if track}


def _facing_as_tracked(actor: Actor, parts: Mapping[str, Resampled]) -> Actor:
    """Only a pair of shoulders says where the trunk faces. A head looks about too much."""
    if not {"l_shoulder", "r_shoulder"} <= parts.keys():
        return actor
    x, y, _ = np.median(parts["l_shoulder"].values - parts["r_shoulder"].values, axis=0)
    return replace(actor, heading=math.atan2(-x, y))


class _Solver:
    def __init__(self, stance: Stance, parts: Mapping[str, Resampled]) -> None:
        whole = stance.skeleton
        self.stance, self._parts = stance, parts
        self._chain = whole.chain_to("skullbase", "r_wrist", "l_wrist")
        self._angles = whole.indices(self._chain.angle_names)
        self._places = {name: self._place_of(name) for name in parts}
        joints, points, targets, deviations = [], [], [], []
        for name, track in parts.items():
            (joint, place), is_pose = self._places[name], track.values.ndim == 3
            values = track.values if name.endswith("wrist") else track.where_seen()  # a lost hand is carried across
            for point in _POSE_POINTS if is_pose else _POSE_POINTS[:1]:
                joints.append(joint)
                points.append(apply(place, point))
                targets.append(apply(values, point) if is_pose else values)
                deviations.append(DEVIATIONS[name.rpartition("_")[2]])
        self._goals = Goals(np.array(joints), np.array(points), np.empty(0), isotropic(np.array(deviations)))
        self._targets = np.stack(targets, axis=1)

    def hips(self) -> np.ndarray:
        """The place (3,) where they usually are, when they are free to move."""
        sample = np.unique(np.linspace(0, len(self._targets) - 1, FRAMES_FOR_HIPS).astype(int))
        roots = self.follow(sample, Root(self.stance.root, HIPS_ASTRAY**-2, HIPS_TIPPED**-2))[0]
        return np.median(roots[:, :3, 3], axis=0)

    def follow(self, indices: np.ndarray, root: Root) -> tuple[np.ndarray, np.ndarray]:
        """The root's poses (n, 4, 4) and the postures (n, angles) in some of the frames."""
        return self._fitted(indices, root, self._habitual(indices), self._chain.linkage, self._deviations())

    def over_hips(self, postures: np.ndarray) -> np.ndarray:
        """All frames' postures fitted again, with the hips' slides as they are."""
        held, slides = with_hips_held(self.stance), np.isin(self._chain.angle_names, list(SLIDES))
        linkage = self._chain.linkage._replace(
            limits=np.where(slides[:, None], held.limits[self._angles], self._chain.limits)
        )
        deviations = np.where(slides, held.deviations[self._angles], self._deviations())
        return self._fitted(np.arange(len(postures)), Root(held.root), postures.copy(), linkage, deviations)[1]

    def _fitted(
        self, indices: np.ndarray, root: Root, postures: np.ndarray, linkage: Linkage, deviations: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        precision = np.diag(deviations**-2.0)
        roots, angles = np.empty((len(indices), 4, 4)), postures[0, self._angles]
        for row, index in enumerate(indices):
            goals = self._goals._replace(targets=self._targets[index])
            prior = Prior(postures[row, self._angles], precision)
            roots[row], angles, _ = solve(linkage, goals, prior, root, root.anchor, angles, ITERATIONS)
            postures[row, self._angles] = angles
        return roots, postures

    def fits(self, postures: np.ndarray) -> list[Fit]:
        frames, fits = self._chain.frames(self.stance.root, postures[:, self._angles]), []
        for name, (values, seen) in self._parts.items():
            joint, place = self._places[name]
            misses = apply(frames[:, joint], place[:3, 3]) - (values[:, :3, 3] if values.ndim == 3 else values)
            fits.append(Fit(name, float(seen.mean()), math.sqrt((misses[seen] ** 2).sum() / max(seen.sum(), 1))))
        return fits

    def _habitual(self, indices: np.ndarray) -> np.ndarray:
        """What replay would do with the wrists alone."""
        skeleton, start = self.stance.skeleton, self.stance.posture.copy()
        sides: list[Side] = [side for side in SIDES if f"{side[0]}_wrist" in self._parts]
        for side in set(SIDES) - set(sides):
            idle = IN_THE_LAP if self.stance.seated else HANGING
            start[skeleton.indices(f"{side[0]}_{name}" for name in idle)] = np.radians(list(idle.values()))
        if not sides:
            return np.tile(start, (len(indices), 1))
        wrists = {side: self._parts[f"{side[0]}_wrist"].values[indices] for side in sides}
        for side in sides:
            start = Arms(self.stance, side).settle(Aim(wrists[side][0], np.zeros(3)), start)[0]
        return Arms(self.stance, *sides).follow([Aim(wrists[side], np.zeros(3), 0.005) for side in sides], start)[0]

    def _deviations(self) -> np.ndarray:
        deviations = self.stance.deviations[self._angles]
        if any(not name.endswith("wrist") for name in self._parts):
            for i, name in enumerate(self._chain.angle_names):
                if degrees := SUPPLENESS.get(name.removeprefix("r_").removeprefix("l_").partition("_")[0]):
                    deviations[i] = math.radians(degrees)
        return deviations

    def _place_of(self, part: str) -> tuple[int, np.ndarray]:
        """The joint that carries a part, and the part's pose (4, 4) in that joint's frame."""
        if part != "head":
            return self._chain.index[part], np.eye(4)
        whole = self.stance.skeleton
        upright = whole.frames(np.eye(4), np.zeros(len(whole.angle_names)))
        eyes = upright[[whole.index["r_eyeball_joint"], whole.index["l_eyeball_joint"]], :3, 3].mean(axis=0)
        return self._chain.index["skullbase"], invert(upright[whole.index["skullbase"]]) @ make_pose(eyes)
