"""What the handled piece does during a stretch in which a hand keeps hold of it."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from actioncap.actions.operation import stops
from actioncap.actions.path import waypoints
from actioncap.actions.step import Step
from actioncap.geometry.transforms import Z, angle_between, blend_poses, invert, make_pose, minimum_jerk
from actioncap.replay.stage import Stage, frame_at
from actioncap.scene.support import SINKING, settled

# A grip is tried at so many poses of its piece, at most.
POSES_TRIED = 7
# Letting go and gripping again takes so many times as long as a stroke, since the hand also turns back.
REGRIP_SHARE = 1.2
# The turns that are tried for one grip, in radians, when the whole turn is too much for the wrist.
STROKES = np.radians([130, 90, 60, 35])


@dataclass(frozen=True, eq=False)
class Course:
    reach: int  # the frame in which the hand sets out
    first: int  # and that of contact
    poses: np.ndarray  # (n, 4, 4) in the scene, from contact on
    marks: np.ndarray  # fractions of the course at which a grip is put to the test
    values: np.ndarray | None = None  # (n, joints) if a control is operated
    is_guided: bool = False  # whether the piece can only go along it, or stay

    @property
    def last(self) -> int:
        return self.first + len(self.poses) - 1

    @property
    def frames(self) -> np.ndarray:
        return np.arange(self.first, self.last + 1)

    @property
    def turned(self) -> np.ndarray:
        """The radians (n,) that the piece has turned through by each frame."""
        return np.append(0, np.cumsum(angle_between(self.poses[1:], self.poses[:-1])))

    def led_up_to(self, poses: np.ndarray) -> "Course":
        """With poses (n, 4, 4) before its first, in which a control stays as it is."""
        values = None if self.values is None else np.pad(self.values, ((len(poses), 0), (0, 0)), "edge")
        return replace(self, first=self.first - len(poses), poses=np.concatenate([poses, self.poses]), values=values)

    def tested_between(self, begin: float, end: float) -> np.ndarray:
        """A few poses that stand for those between two fractions."""
        marks = sorted({min(max(mark, begin), end) for mark in self.marks.tolist()})
        tried = (marks[round(i * (len(marks) - 1) / (POSES_TRIED - 1))] for i in range(POSES_TRIED))
        return self.poses[sorted({round(mark * (len(self.poses) - 1)) for mark in tried})]


def whole_course(step: Step, stage: Stage) -> Course:
    """The step in one grip."""
    last = max(frame_at(step.done), 1)
    first, piece = min(frame_at(step.contact), last - 1), step.piece
    reach = min(frame_at(step.start), first)
    if step.action.moves:
        # The goal is relative to where things will be by then.
        path = waypoints(step.action, stage.scene, stage.poses(last) | {piece.id: stage.pose(piece.id, first)})
        in_place = step.action.kind == "Turn" and not step.action.vias
        return Course(
            reach,
            first,
            path.at(np.linspace(0, 1, last - first + 1)),
            np.linspace(0, 1, 4) if in_place else path.fractions,
            None,
            in_place,
        )
    if piece.actuator and (found := _operation(step, tuple(stage.values[piece.id]), last - first + 1)):
        values, marks = found
        return Course(reach, first, stage.part_poses(piece, first, values), marks, values, True)
    poses = stage.pose(piece.id, np.arange(first, last + 1))
    return Course(reach, first, poses, np.linspace(0, 1, POSES_TRIED) if np.ptp(poses, axis=0).any() else np.zeros(1))


@lru_cache(maxsize=64)
def _operation(step: Step, start: tuple[float, ...], frames: int) -> tuple[np.ndarray, np.ndarray] | None:
    """A course's values and marks, if a step works its control. They are the same for everyone in a study."""
    if not (found := stops(step.action, step.piece, np.array(start))):
        return None
    between = np.linspace(0, 1, POSES_TRIED)[1:-1] if len(found.fractions) < 4 else np.zeros(0)
    return found.at(np.linspace(0, 1, frames)), np.union1d(found.fractions, between)


def kept_down(step: Step, whole: Course, stage: Stage) -> tuple[Course, float]:
    """The course as far as a push can follow it, and the metres by which it would have had to be lifted, or 0."""
    shape, poses = step.piece.shape, stage.poses(whole.first)
    rises = shape.lowest(whole.poses) - shape.lowest(whole.poses[0])
    top = whole.poses[np.argmax(rises)]
    lift = min(rises.max(), (top - settled(stage.scene, poses, step.piece.id, top))[2, 3])  # a ramp is no lift
    if lift < SINKING:
        return whole, 0.0
    return replace(whole, poses=make_pose(np.outer(-np.maximum(rises, 0), Z)) @ whole.poses), float(lift)


def with_regrips(step: Step, whole: Course) -> list[list[Course]]:
    """Ways to do a turn in several strokes, each in a fresh grip; those with the fewest come first."""
    actuator = step.piece.actuator
    if (
        not (step.action.kind == "Turn" or (whole.values is not None and actuator and actuator.suits("Rotate")))
        or step.action.vias
    ):
        return []
    turned, ways = whole.turned, []
    for count in sorted({math.ceil(turned[-1] / stroke) for stroke in STROKES} - {0, 1}):
        spans = np.cumsum([0, *[1, REGRIP_SHARE] * count])[:-1]
        edges = (whole.first + np.round(spans / spans[-1] * (whole.last - whole.first)).astype(int)).tolist()
        if np.diff(edges).min() < 1:
            break
        frames = zip([whole.reach, *edges[1::2]], edges[::2], edges[1::2], strict=False)
        courses = []
        for (begin, end), (reach, first, last) in zip(
            pairwise(np.linspace(0, turned[-1], count + 1)), frames, strict=True
        ):
            along = begin + (end - begin) * minimum_jerk(np.linspace(0, 1, last - first + 1))
            courses.append(_resampled(whole, step, np.interp(along, turned, np.arange(len(turned))), reach, first))
        ways.append(courses)
    return ways


def _resampled(whole: Course, step: Step, places: np.ndarray, reach: int, first: int) -> Course:
    """A course through places that lie between the frames of another."""
    before = np.minimum(places.astype(int), len(whole.poses) - 2)
    shares, marks = places - before, np.linspace(0, 1, 4)
    if whole.values is None or step.piece.actuator is None:
        return Course(
            reach, first, blend_poses(whole.poses[before], whole.poses[before + 1], shares), marks, None, True
        )
    values = whole.values[before] + shares[:, None] * np.diff(whole.values, axis=0)[before]
    poses = whole.poses[0] @ invert(step.piece.actuator.pose(whole.values[0])) @ step.piece.actuator.pose(values)
    return Course(reach, first, poses, marks, values, True)
