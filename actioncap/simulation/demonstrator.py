"""A simulated person who performs a task in front of a tracker, with the care that people take in VR.

Only the still grips are borrowed from replay. The hands float from key pose to key pose, with no arms to hinder them.
"""

from collections.abc import Collection, Hashable
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator

from actioncap.actions.handling import handling
from actioncap.actions.model import Task, sides_of
from actioncap.actions.step import Step
from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side, lateral_sign
from actioncap.geometry.transforms import make_pose, poses_from_rows, rows_from_poses
from actioncap.recording.table import write_rows
from actioncap.replay.arms import Arms
from actioncap.replay.course import Course, whole_course
from actioncap.replay.grasp.chooser import Chooser
from actioncap.replay.grasp.errand import errand_of
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.manner import Manner
from actioncap.replay.obstacles.leaving import with_way_out
from actioncap.replay.stage import FRAME_RATE, Stage, frame_at
from actioncap.replay.stance import take_stance
from actioncap.scene.placement import staffed
from actioncap.simulation.floating_hand import LEAD_IN, SLOWNESS, FloatingHand, clock
from actioncap.simulation.tracker import Tracker

RATE, NOISE = 60, 0.001
# Where the right hand waits, from the hips, as shares of stature.
HOME = np.array([0.06, -0.16, 0.2])


class Demonstrator:
    """It remembers its grips, so that many tasks in one scene take little time."""

    def __init__(self, character: Character) -> None:
        self._character = character
        self._grips: dict[Hashable, Grip] = {}

    def record(self, task: Task, timeline: Timeline, path: Path, tracked: Collection[str] = (), seed: int = 0) -> None:
        """Write a keypoint table of both hands and of the `tracked` objects."""
        hands, stage = self.perform(task, timeline)
        times, tracker = np.arange(0, clock(timeline.duration) + LEAD_IN, 1 / RATE), Tracker(NOISE, seed)
        keypoints = {side: hand.keypoints(times) for side, hand in hands.items()}
        poses = {name: _sampled(stage.track(name), times) for name in tracked}
        rows = (
            tracker.see(
                time,
                {side: track[i] for side, track in keypoints.items()},
                {name: track[i] for name, track in poses.items()},
            )
            for i, time in enumerate(times.tolist())
        )
        write_rows(path, SIDES, list(poses), rows)

    def perform(self, task: Task, timeline: Timeline) -> tuple[dict[Side, FloatingHand], Stage]:
        """How the hands and the objects truly move."""
        scene, actor, floor = staffed(task.scene, [step.piece.id for step in timeline.steps])
        stance, stage = take_stance(self._character, actor, floor), Stage(scene, frame_at(timeline.duration) + 2)
        stature = self._character.measurements["stature"]
        hands = {
            side: FloatingHand(
                self._character.hands[side], stance.root @ make_pose(HOME * stature * lateral_sign(side))
            )
            for side in SIDES
        }
        for step in timeline.steps:
            course = whole_course(step, stage)
            grips = {side: self._grip(step, course, stage, Arms(stance, side), side) for side in sides_of(step.hands)}
            if step.action.moves:
                stage.move(step.piece.id, course.first, course.poses, step.action.relative_to)
            elif course.values is not None:
                stage.operate(step.piece, course.first, course.values)
            for side, grip in grips.items():
                hands[side].perform(step, course, grip, stage)
        return hands, stage

    def _grip(self, step: Step, course: Course, stage: Stage, arms: Arms, side: Side) -> Grip:
        action, piece = step.action, step.piece
        how = handling(action, piece)
        direction = course.values is not None and how.press and bool(course.values[-1, 0] > course.values[0, 0])
        key = (
            piece.file,
            piece.pose.tobytes(),
            piece.id,
            side,
            step.hands,
            how.grasp_type,
            action.site,
            str(action.point),
            direction,
        )
        if key not in self._grips or action.grasp is not None:
            chooser, solids = Chooser(arms, side, Manner()), stage.solids(np.array([course.first]))
            grip = chooser.choose(how, action.grasp, errand_of(step, course, stage))
            # A hand that brushed the thing on its way in or out would knock it, and that would be captured too.
            wrist = course.poses[0] @ grip.wrist
            self._grips[key] = grip if how.press else with_way_out(grip, chooser.flesh, wrist, solids)
        return self._grips[key]


def _sampled(track: np.ndarray, times: np.ndarray) -> np.ndarray:
    moments = LEAD_IN + SLOWNESS * np.arange(len(track)) / FRAME_RATE
    return poses_from_rows(
        PchipInterpolator(moments, rows_from_poses(np.array(track)))(np.clip(times, *moments[[0, -1]]))
    )
