"""The way of a tool that is fast in a hand, from where it is poised over its work until the work is done.

A tool is free to roll about its working direction, so each use picks the roll that suits the arm best.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.actions.durations import SWING
from actioncap.actions.path import goal_pose
from actioncap.actions.step import Step
from actioncap.actions.tooling import worked_spot, working_end
from actioncap.body.flesh import Flesh
from actioncap.geometry.transforms import X, Y, Z, apply, blend_poses, invert, make_pose, minimum_jerk, unit
from actioncap.replay.arms import Arms
from actioncap.replay.course import Course, whole_course, with_regrips
from actioncap.replay.grasp.effort import efforts
from actioncap.replay.grasp.errand import Errand, LaterUse
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.obstacles.bending import bump
from actioncap.replay.stage import SURROUNDINGS, Obstacle, Stage, clearance, frame_at

# So many rolls are tried for a use, and for each grasp tried at the pick-up, which looks so many uses ahead.
ROLLS, ROLLS_FORESEEN, USES_FORESEEN = 36, 8, 4
# Metres: how far off a tool is poised, and how far it comes out of a screw to be turned back.
POISED, DISENGAGED = 0.04, 0.008
# Radians: how far a hammer is swung back, and the turn of a screw that a grasp must allow in one stroke.
BACKSWING, ONE_STROKE = np.radians(22), np.radians(65)
# What each further stroke of a turn costs; and the metres of overlap that cost one standard deviation.
STROKE_COST, CROWDING = 4.0, 0.002
# A blow may come in so many radians aslant, at this cost.
SLANT, SLANT_COST = np.radians(14), 100.0
# No overlap costs more than this, so that a collision is told as one, and not as something out of reach.
MOST_FOR_CROWDING = 500.0
# A site that stays within these metres as its piece turns is on the axis.
ON_AXIS = 0.002


class Work(NamedTuple):
    course: Course  # of the tool, with the values of what it works
    engaged: np.ndarray  # (n,) whether it is on that


def work_of(step: Step, stage: Stage, arms: Arms, flesh: Flesh, grip: Grip, body: Sequence[Obstacle] = ()) -> Work:
    """At the roll, and in as many strokes, as this grip finds easiest."""
    spot, mounts, slant_costs = _spot(step), _mounts(step, ROLLS), np.zeros(ROLLS)
    if step.action.kind == "Touch":
        slants = make_pose(rotation=Rotation.from_rotvec(SLANT * np.array([0 * Y, Y, -Y, Z, -Z])).as_matrix())
        mounts = (slants[:, None] @ mounts).reshape(-1, 4, 4)
        slant_costs = np.where(np.arange(len(mounts)) < ROLLS, 0.0, SLANT_COST)

    def best_roll(strokes: list[Course]) -> tuple[float, np.ndarray, list[Course]]:
        ends = strokes[0].tested_between(0, 1) @ spot
        around = [*stage.obstacles(strokes[0].first, ends[0, :3, 3], SURROUNDINGS, step.piece.id), *body]
        errand = Errand(step.piece, ends, (around, around), shared=False, lifted=False)
        costs = efforts(arms, errand, mounts @ grip.wrist, grip.centre) + STROKE_COST * len(strokes) + slant_costs
        costs += _crowding(ends[0] @ mounts, step.piece.shape.outline, 0.0, around)
        costs += _crowding(ends[0] @ mounts @ grip.wrist, flesh.centres(grip.angles), flesh.spheres.radii, around)
        return float(costs.min()), mounts[costs.argmin()], strokes

    _, mount, strokes = min(map(best_roll, _ways(step, stage)), key=lambda found: found[0])
    ends, values, engaged = _ratcheted(strokes, spot)
    frames = min(frame_at(SWING), (strokes[0].first - strokes[0].reach) // 2)
    course = Course(strokes[0].reach, strokes[0].first, ends @ mount, np.zeros(1), values)
    return Work(course.led_up_to(_swing(step, ends[0], mount, frames)), np.pad(engaged, (frames, 0)))


def uses_after(step: Step, own: Sequence[Step], stage: Stage) -> tuple[LaterUse, ...]:
    """What the grip that a step takes will have to serve for, if its piece is then used as a tool.

    `own` are steps of the same hand, among them this one and all that follow in its grip.
    """
    pairs = takewhile(lambda pair: not pair[0].action.release, pairwise(own[own.index(step) :]))
    later, uses = (
        [following for _, following in pairs if following.worked or following.action.moves],
        dict[tuple[str, str, str | None], LaterUse](),
    )
    for use in later if any(use.worked for use in later) else ():
        if len(uses) < USES_FORESEEN and (key := (use.action.kind, use.action.target, use.action.site)) not in uses:
            ways = _foreseen(use, stage)
            uses[key] = LaterUse(
                ways, stage.obstacles(frame_at(use.contact), ways[0, 0, :3, 3], SURROUNDINGS, use.piece.id)
            )
    return tuple(uses.values())


def _foreseen(step: Step, stage: Stage) -> np.ndarray:
    if step.worked:
        ways = _ways(step, stage)
        stroke = next((way for way in ways if way[0].turned[-1] < ONE_STROKE), ways[-1])[0]
        ends = stroke.poses[[0, -1] if stroke.turned[-1] > ONE_STROKE / 10 else [0]] @ _spot(step)
        return ends @ _mounts(step, ROLLS_FORESEEN)[:, None]
    return goal_pose(step.action, stage.scene, stage.poses(frame_at(step.end)))[None, None]


def _spot(step: Step) -> np.ndarray:
    assert step.worked
    return worked_spot(step.action, step.worked)


def _mounts(step: Step, count: int) -> np.ndarray:
    """The tool's poses (count, 4, 4) on a spot, all the way round."""
    rolls = Rotation.from_rotvec(np.outer(np.arange(count) * 2 * np.pi / count, X)).as_matrix()
    return make_pose(rotation=rolls) @ invert(working_end(step.piece, step.action.tool_site))


def _ways(step: Step, stage: Stage) -> list[list[Course]]:
    """Of the worked piece: in one stroke and, if it spins under the tool, in several."""
    assert step.worked
    whole = whole_course(bare := replace(step, piece=step.worked, worked=None), stage)
    spins = np.ptp((whole.poses @ _spot(step))[:, :3, 3], axis=0).max() < ON_AXIS
    several = with_regrips(bare, whole) if spins else []
    return several if several and whole.turned[-1] > np.pi else [[whole], *several]


def _ratcheted(strokes: list[Course], spot: np.ndarray) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """In each frame: the working end's pose, the piece's values, and whether they are engaged.

    Between strokes the tool comes out, turns back and goes in again.
    """
    start = strokes[0].poses[0] @ spot
    ends, values, engaged = [], [], []
    for stroke, following in zip(strokes, [*strokes[1:], None], strict=True):
        ends.append(stroke.poses @ invert(stroke.poses[0]) @ start)
        phases = np.linspace(0, 1, following.first - stroke.last + 1)[1:-1] if following else np.zeros(0)
        if len(phases):
            back = blend_poses(ends[-1][-1], start, minimum_jerk(phases))
            ends.append(back @ make_pose(np.outer(-DISENGAGED * bump(phases, sharpness=1), X)))
        engaged += [True] * len(stroke.poses) + [False] * len(phases)
        if stroke.values is not None:
            values.append(np.pad(stroke.values, ((0, len(phases)), (0, 0)), "edge"))
    return np.concatenate(ends), np.concatenate(values) if values else None, np.array(engaged)


def _swing(step: Step, end: np.ndarray, mount: np.ndarray, frames: int) -> np.ndarray:
    """The tool's poses (frames, 4, 4) before it meets its work. A blow speeds up, and turns about the handle."""
    tool, phases, is_blow = step.piece, np.arange(frames) / max(frames, 1), step.action.kind == "Touch"
    to_go = 1 - (phases**2 if is_blow else minimum_jerk(phases))
    handles = [tool.annotation.sites[offer.site] for offer in tool.annotation.affordances]
    pivot = apply(mount, (handles or [tool.shape.centre])[0])
    turns = Rotation.from_rotvec(np.outer(is_blow * BACKSWING * to_go, np.cross(unit(pivot), X))).as_matrix()
    return end @ make_pose(pivot - np.outer(POISED * to_go, X), turns) @ make_pose(-pivot) @ mount


def _crowding(poses: np.ndarray, centres: np.ndarray, radii: float | np.ndarray, around: list[Obstacle]) -> np.ndarray:
    """What it costs (n,) that spheres under poses (n, 4, 4) sink into things."""
    distances, _ = clearance(around, apply(poses[:, None], centres), float(np.max(radii)) + CROWDING)
    costs = (np.maximum(radii - distances, 0).max(axis=1) / CROWDING) ** 2
    return np.minimum(costs, MOST_FOR_CROWDING) + np.log1p(costs)
