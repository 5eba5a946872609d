"""Gives each step to the hands that do it, in as few grips as they need."""

import math
from collections.abc import Mapping

from actioncap.actions.model import sides_of
from actioncap.actions.timeline import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import angle_between
from actioncap.replay.attempt import Attempt, Stroke
from actioncap.replay.course import Course, whole_course, with_regrips
from actioncap.replay.planner import HandPlanner
from actioncap.replay.stage import Stage, frame_at
from actioncap.scene.support import embedded_in

# No wrist turns a thing further than this in one grip, in radians, so that is not tried.
MOST_IN_ONE_GRIP = math.radians(150)


def direct(step: Step, planners: Mapping[Side, HandPlanner], stage: Stage) -> Attempt:
    """Plan a step into the hands' tracks and the stage."""
    hands, whole = [planners[side] for side in sides_of(step.hands)], whole_course(step, stage)
    ways = [[whole], *with_regrips(step, whole)]
    if len(ways) > 1 and angle_between(whole.poses, whole.poses[0]).max() > MOST_IN_ONE_GRIP:
        del ways[0]
    trials = []
    for courses in ways:
        trials.append(_rehearse(step, courses, hands))
        if trials[-1][-1].is_complete or not trials[-1][0].followed:
            break
    strokes = max(trials, key=_progress)

    for stroke in strokes:
        for hand, plan in zip(hands, stroke.plans, strict=True):
            hand.commit(
                stroke.course, plan, stroke.followed, keep_hold=stroke is strokes[-1] and not step.action.release
            )
        if stroke.course.values is not None and stroke.followed:  # the next grip has to find its way round the part
            stage.operate(step.piece, stroke.course.first, stroke.course.values[: stroke.followed])
    at_goal = stage.poses(whole.last) | {step.piece.id: whole.poses[-1]}
    blocker = embedded_in(stage.scene, at_goal, step.piece.id) if step.action.moves else None
    attempt = Attempt(step, strokes, whole.poses[-1], blocker)
    attempt.enact(stage, {side: planner.track.wrists for side, planner in planners.items()})
    for hand in hands if step.action.release and step.relax else ():
        hand.relax(whole.last, frame_at(step.end + step.relax))
    return attempt


def _rehearse(step: Step, courses: list[Course], hands: list[HandPlanner]) -> list[Stroke]:
    """Up to the first course that the hands can't complete."""
    strokes: list[Stroke] = []
    for course in courses:
        strokes.append(Stroke(course, [hand.rehearse(step, course, regrip=bool(strokes)) for hand in hands]))
        if not strokes[-1].is_complete:
            break
    return strokes


def _progress(strokes: list[Stroke]) -> tuple[bool, float]:
    last = strokes[-1]
    return last.is_complete, sum(stroke.course.turned[max(stroke.followed - 1, 0)] for stroke in strokes)
