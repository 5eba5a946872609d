"""Gives each step to the hands that do it, in as few grips as they need."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from actioncap.actions.handling import handling
from actioncap.actions.model import sides_of
from actioncap.actions.step import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import angle_between, minimum_jerk
from actioncap.replay.attempt import Attempt, Stroke
from actioncap.replay.behaviours.pacing import evened
from actioncap.replay.course import Course, kept_down, whole_course, with_regrips
from actioncap.replay.grasp.errand import Request
from actioncap.replay.obstacles.carry import Bearer, detour
from actioncap.replay.planner import HandPlanner
from actioncap.replay.stage import Stage
from actioncap.replay.wielding import laid_down, wield
from actioncap.scene.support import embedded_in

# No wrist turns a thing further than this in one grip, in radians, so that is not tried.
MOST_IN_ONE_GRIP = math.radians(150)
# A turn that is rougher than this has wrenched the arm against its limits, so more grips are tried.
SMOOTH = math.radians(6)
# A regrip is so many times rougher than a plain swing, since the hand also waits for its fingers and backs off.
HURRY = 2.0
# The corners of a default carry are rounded over this share of its length.
ROUNDING = 0.09
# A bend takes the forearm to rise with the hand, but the elbow stays lower. So the bent carry is looked at again.
BENDS = 2


def direct(step: Step, planners: Mapping[Side, HandPlanner], stage: Stage) -> Attempt:
    """Plan a step into the hands' tracks and the stage."""
    hands = [planners[side] for side in sides_of(step.hands)]
    if step.worked:
        return wield(step, hands[0], stage)
    whole, goal, unlifted = _course(step, stage)
    if (tool := hands[0].used_tool(step)) and step.action.kind == "PickAndPlace" and not step.action.vias:
        strokes = [laid_down(step, whole, hands[0], tool)]
    else:
        strokes = _strokes(step, whole, hands)

    at_goal = stage.poses(whole.last) | {step.piece.id: goal}
    blocker = embedded_in(stage.scene, at_goal, step.piece.id) if step.action.moves else None
    attempt = Attempt(step, strokes, goal, blocker, unlifted)
    for stroke in strokes:
        for hand, plan in zip(hands, stroke.plans, strict=True):
            hand.commit(step, stroke.course, plan, stroke.followed, regrip=stroke is not strokes[0])
        attempt.move_piece(stroke, stage, {side: planner.track.wrists for side, planner in planners.items()})
    attempt.let_go(stage)
    for hand in hands:
        hand.finish(step, attempt.last)
    return attempt


def requests(step: Step, hand: HandPlanner, stage: Stage) -> dict[Hashable, Request]:
    """For every grip that the next step may take, in however many strokes it is done."""
    if step.worked:
        return {}
    whole, found = _course(step, stage)[0], dict[Hashable, Request]()
    for courses in [[whole], *with_regrips(step, whole)]:
        for course in courses:
            found |= hand.requests(step, course, regrip=course is not courses[0])
    return found


def _course(step: Step, stage: Stage) -> tuple[Course, np.ndarray, float]:
    """In one grip; with the piece's goal (4, 4), and the metres by which a fingertip would have had to lift it."""
    whole = whole_course(step, stage)
    is_pushed = step.action.moves and handling(step.action, step.piece).press
    course, unlifted = kept_down(step, whole, stage) if is_pushed else (whole, 0.0)
    return course, whole.poses[-1], unlifted


def _strokes(step: Step, whole: Course, hands: list[HandPlanner]) -> list[Stroke]:
    """The fewest that do it smoothly, or else those that get furthest."""
    ways = [[whole], *with_regrips(step, whole)]
    if len(ways) > 1 and angle_between(whole.poses, whole.poses[0]).max() > MOST_IN_ONE_GRIP:
        del ways[0]
    trials = []
    for courses in ways:
        trials.append(_rehearse(step, courses, hands))
        if (trials[-1][-1].is_complete and _roughness(trials[-1]) < SMOOTH) or not trials[-1][0].followed:
            break
    return [_steered(step, stroke, hands) for stroke in max(trials, key=_progress)]


def _rehearse(step: Step, courses: list[Course], hands: list[HandPlanner]) -> list[Stroke]:
    """Up to the first course that the hands can't complete."""
    strokes: list[Stroke] = []
    for course in courses:
        strokes.append(Stroke(course, [hand.rehearse(step, course, regrip=bool(strokes)) for hand in hands]))
        if not strokes[-1].is_complete:
            break
    return strokes


def _steered(step: Step, stroke: Stroke, hands: list[HandPlanner]) -> Stroke:
    """With a carry smoothed and bent round what is in its way, and the elbows clear."""
    action = step.action
    if action.moves and not stroke.course.is_guided and stroke.is_complete:
        is_free = action.kind == "PickAndPlace" and not (action.vias or action.is_recorded)  # to set its own pace
        if is_free:
            stroke = _retraced(stroke, evened(stroke.course.poses, ROUNDING), hands)
        for _ in range(BENDS):
            bearers = [Bearer(hand.steering, p.postures, p.angles) for hand, p in zip(hands, stroke.plans, strict=True)]
            if (poses := detour(stroke.course, step, bearers)) is None:
                break
            before, stroke = stroke, _retraced(stroke, evened(poses) if is_free else poses, hands)
            if stroke is before:
                break
    course, plans = stroke
    return Stroke(course, [hand.smoothed(hand.spared(p, course), course) for hand, p in zip(hands, plans, strict=True)])


def _retraced(stroke: Stroke, poses: np.ndarray, hands: list[HandPlanner]) -> Stroke:
    """In the same grips through other poses, if the hands can follow those."""
    course = replace(stroke.course, poses=poses)
    plans = {hand: hand.traced(plan, course) for hand, plan in zip(hands, stroke.plans, strict=True)}
    retraced = Stroke(course, list(plans.values()))
    followed = all(hand.keeps_to(plan, course).all() for hand, plan in plans.items())
    return retraced if followed and retraced.is_complete else stroke


def _progress(strokes: list[Stroke]) -> tuple[bool, float]:
    if strokes[-1].is_complete:
        return True, -_roughness(strokes)
    return False, sum(stroke.course.turned[max(stroke.followed - 1, 0)] for stroke in strokes)


def _roughness(strokes: list[Stroke]) -> float:
    """The most, in radians, by which any joint's turn in a frame differs from that in the frame before."""
    changes = [np.diff(plan.postures, 2, axis=0) for stroke in strokes for plan in stroke.plans]
    for before, after in pairwise(strokes):
        shares = np.diff(minimum_jerk(np.linspace(-1, 2, 3 * (after.course.first - before.course.last) + 1)), 2)
        for old, new in zip(before.plans, after.plans, strict=True):
            changes.append(HURRY * np.outer(shares, new.postures[0] - old.postures[-1]))
    return max(float(np.abs(change).max(initial=0.0)) for change in changes)
