"""A simulated person who performs a task in front of a tracker, with the care that people take in VR.

Only the still grips are borrowed from replay. The hands float from key pose to key pose, with no arms to hinder them.
"""

from collections.abc import Collection, Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator

from actioncap.actions.handling import handling
from actioncap.actions.model import Task, sides_of
from actioncap.actions.step import Step
from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.body.flesh import Flesh, flesh_of
from actioncap.body.hand import SIDES, Side, lateral_sign
from actioncap.geometry.transforms import Z, blend_poses, make_pose, minimum_jerk, poses_from_rows, rows_from_poses
from actioncap.recording.table import write_rows
from actioncap.replay.arms import Arms
from actioncap.replay.company import Presence, places_to_pass
from actioncap.replay.course import Course, whole_course
from actioncap.replay.grasp.chooser import Chooser
from actioncap.replay.grasp.errand import errand_of
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.manner import Manner
from actioncap.replay.obstacles.bending import bump
from actioncap.replay.obstacles.leaving import with_way_out
from actioncap.replay.stage import FRAME_RATE, Stage, frame_at
from actioncap.replay.stance import take_stance
from actioncap.replay.toolwork import uses_after, work_of
from actioncap.scene.placement import staffed
from actioncap.simulation.floating_hand import LEAD_IN, SLOWNESS, FloatingHand, clock
from actioncap.simulation.tracker import Tracker

RATE, NOISE = 60, 0.001
# How high a tool is lifted on the way to its work, in metres.
TOOL_ARCH = 0.12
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
        kept: dict[Side, Grip] = {}
        presences: list[Presence] = []
        # A hold goes where the other hand takes the thing, so it comes after that.
        for step in sorted(
            timeline.steps, key=lambda step: step.end if step.goes_along and step.action.hold else step.contact
        ):
            course, sides = whole_course(step, stage), sides_of(step.hands)
            for side in set(sides) - kept.keys():
                own = [other for other in timeline.steps if side in sides_of(other.hands)]
                others = [presence for presence in presences if presence.flesh.hand.side != side]
                kept[side] = self._grip(step, course, stage, Arms(stance, side), side, own, others)
            if step.worked:
                course = _with_tool(
                    step, stage, Arms(stance, *sides), flesh_of(self._character, *sides), kept[sides[0]]
                )
            if step.action.moves or step.worked:
                stage.move(step.piece.id, course.first, course.poses, step.action.relative_to)
            if step.action.moves and step.action.release:
                stage.set_down(step.piece.id, course.last)
            if course.values is not None:
                stage.operate(step.worked or step.piece, course.first, course.values)
            for side in sides:
                grip, flesh = kept.pop(side) if step.action.release else kept[side], flesh_of(self._character, side)
                hands[side].perform(step, course, grip, stage)
                presences.append(Presence(step.piece.id, course.first, frame_at(step.end), grip, flesh))
        return hands, stage

    def _grip(
        self, step: Step, course: Course, stage: Stage, arms: Arms, side: Side, own: list[Step], others: list[Presence]
    ) -> Grip:
        """`own` are the steps of the same hand, and `others` the places where the other one has been."""
        action, piece, uses = step.action, step.piece, uses_after(step, own, stage)
        how, passes = handling(action, piece), step.gives or step.early > 0
        if passes and not action.site:
            how = how._replace(places=places_to_pass(step, others))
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
        if key not in self._grips or action.grasp is not None or uses or passes:
            chooser, solids = Chooser(arms, side, Manner()), stage.solids(np.array([course.first]))
            errand = errand_of(step, course, stage)
            grip = chooser.choose(how, action.grasp, replace(errand, lifted=errand.lifted or bool(uses), uses=uses))
            # A hand that brushed the thing on its way in or out would knock it, and that would be captured too.
            wrist = course.poses[0] @ grip.wrist
            self._grips[key] = grip if how.press else with_way_out(grip, chooser.flesh, wrist, solids)
        return self._grips[key]


def _with_tool(step: Step, stage: Stage, arms: Arms, flesh: Flesh, grip: Grip) -> Course:
    """A tool's way in an arch to its work, and through that."""
    work = work_of(step, stage, arms, flesh, grip).course
    phases, start = np.linspace(0, 1, work.first - work.reach + 1)[:-1], stage.pose(step.piece.id, work.reach)
    lift = min(TOOL_ARCH, float(np.linalg.norm((work.poses[0] - start)[:2, 3])))
    carry = blend_poses(start, work.poses[0], minimum_jerk(phases))
    return work.led_up_to(make_pose(np.outer(lift * bump(phases, sharpness=3), Z)) @ carry)


def _sampled(track: np.ndarray, times: np.ndarray) -> np.ndarray:
    moments = LEAD_IN + SLOWNESS * np.arange(len(track)) / FRAME_RATE
    return poses_from_rows(
        PchipInterpolator(moments, rows_from_poses(np.array(track)))(np.clip(times, *moments[[0, -1]]))
    )
