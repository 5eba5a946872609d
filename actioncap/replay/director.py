"""Gives each step to the hands that do it, in as few grips as they need."""

import math
from collections.abc import Mapping

from actioncap.actions.handling import handling
from actioncap.actions.model import sides_of
from actioncap.actions.timeline import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import angle_between
from actioncap.replay.attempt import Attempt, Stroke
from actioncap.replay.carry import Bearer, cleared
from actioncap.replay.course import Course, kept_down, whole_course, with_regrips
from actioncap.replay.miss import ON_THE_WAY
from actioncap.replay.planner import HandPlanner
from actioncap.replay.stage import Stage
from actioncap.scene.support import embedded_in

# No wrist turns a thing further than this in one grip, in radians, so that is not tried.
MOST_IN_ONE_GRIP = math.radians(150)


def direct(step: Step, planners: Mapping[Side, HandPlanner], stage: Stage) -> Attempt:
    """Plan a step into the hands' tracks and the stage."""
    hands, whole = [planners[side] for side in sides_of(step.hands)], whole_course(step, stage)
    goal, is_pushed = whole.poses[-1], step.action.moves and handling(step.action, step.piece).press
    whole, unlifted = kept_down(step, whole, stage) if is_pushed else (whole, 0.0)
    ways = [[whole], *with_regrips(step, whole)]
    if len(ways) > 1 and angle_between(whole.poses, whole.poses[0]).max() > MOST_IN_ONE_GRIP:
        del ways[0]
    trials = []
    for courses in ways:
        trials.append(_rehearse(step, courses, hands))
        if trials[-1][-1].is_complete or not trials[-1][0].followed:
            break
    strokes = [_steered(step, stroke, hands) for stroke in max(trials, key=_progress)]

    at_goal = stage.poses(whole.last) | {step.piece.id: goal}
    blocker = embedded_in(stage.scene, at_goal, step.piece.id) if step.action.moves else None
    attempt = Attempt(step, strokes, goal, blocker, unlifted)
    for stroke in strokes:
        for hand, plan in zip(hands, stroke.plans, strict=True):
            hand.commit(step, stroke.course, plan, stroke.followed, regrip=stroke is not strokes[0])
        attempt.move_piece(stroke, stage, {side: planner.track.wrists for side, planner in planners.items()})
    attempt.let_go(stage)
    for hand in hands:
        hand.finish(step, whole.last)
    return attempt


def _rehearse(step: Step, courses: list[Course], hands: list[HandPlanner]) -> list[Stroke]:
    """Up to the first course that the hands can't complete."""
    strokes: list[Stroke] = []
    for course in courses:
        strokes.append(Stroke(course, [hand.rehearse(step, course, regrip=bool(strokes)) for hand in hands]))
        if not strokes[-1].is_complete:
            break
    return strokes


def _steered(step: Step, stroke: Stroke, hands: list[HandPlanner]) -> Stroke:
    """With a carry bent round what is in its way, if the hands can follow that, and the elbows clear."""
    course, plans = stroke
    if step.action.moves and not course.is_guided and stroke.is_complete:
        bearers = [Bearer(hand.steering, plan.postures, plan.angles) for hand, plan in zip(hands, plans, strict=True)]
        if (bent := cleared(course, step, bearers)) is not course:
            retraced = [hand.traced(plan, bent) for hand, plan in zip(hands, plans, strict=True)]
            if all(hand.miss(plan, bent).within(ON_THE_WAY).all() for hand, plan in zip(hands, retraced, strict=True)):
                course, plans = bent, retraced
    return Stroke(course, [hand.spared(plan, course, step) for hand, plan in zip(hands, plans, strict=True)])


def _progress(strokes: list[Stroke]) -> tuple[bool, float]:
    last = strokes[-1]
    return last.is_complete, sum(stroke.course.turned[max(stroke.followed - 1, 0)] for stroke in strokes)
