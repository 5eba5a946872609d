"""A simulated hand with no arm, which floats through key poses. Metres and seconds."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from actioncap.actions.step import Step
from actioncap.body.hand import Hand
from actioncap.body.sensors import default_sensors
from actioncap.geometry.transforms import Z, make_pose, poses_from_rows, rows_from_poses, unit
from actioncap.models.prototypes import RELAXED
from actioncap.replay.course import Course
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.stage import FRAME_RATE, Obstacle, Stage, clearance

# The task is done this much more slowly than it is written, after a still start of so many seconds.
SLOWNESS, LEAD_IN = 1.6, 0.4
# How far out the hand lines up, how far a fingertip goes into what it can't feel, and the berth that it gives things.
STAND_OFF, OVERSHOOT, BERTH = 0.08, 0.002, 0.02
# The ways across that it tries: so much up, and so much back towards where it rests.
RISES, RETREATS = (0.04, 0.12, 0.22), (0.0, 0.1, 0.2)


def clock(task_time: float) -> float:
    """When the demonstrator gets to a time of the task."""
    return LEAD_IN + SLOWNESS * task_time


class _Key(NamedTuple):
    time: float
    wrist: np.ndarray
    angles: np.ndarray


class FloatingHand:
    def __init__(self, hand: Hand, home: np.ndarray) -> None:
        self._hand, self._home, self._sensors = hand, home, default_sensors().on(hand)
        self._keys = [_Key(0.0, home, RELAXED)]
        self._leaving: tuple[np.ndarray, np.ndarray] | None = None  # the wrist backed off, and the open fingers
        self._holds = False

    def perform(self, step: Step, course: Course, grip: Grip, stage: Stage) -> None:
        pressing = np.array_equal(grip.opened, grip.angles)
        wrists = course.poses @ grip.wrist @ make_pose(OVERSHOOT * pressing * grip.approach)
        back = make_pose(-STAND_OFF * grip.approach)
        opened = self._hand.skeleton.clip(grip.angles + 1.2 * (grip.opened - grip.angles))
        start, contact, done = (clock(frame / FRAME_RATE) for frame in (course.reach, course.first, course.last))
        arrival, end = contact - SLOWNESS * step.early, done + SLOWNESS * step.lingers
        if not self._holds:
            closing = (
                [_Key(0.92, wrists[0], opened)]
                if pressing
                else [_Key(0.76, wrists[0], opened), _Key(0.91, wrists[0], grip.angles)]
            )
            around = stage.obstacles(course.reach, wrists[0, :3, 3], 1.0)
            self._travel(
                start, arrival, [_Key(0.6, self._clear(wrists[0] @ back, opened, around), opened), *closing], around
            )
        self._add(
            [
                _Key(time, wrist, grip.angles)
                for time, wrist in zip(np.linspace(contact, done, len(wrists)), wrists, strict=True)
            ]
        )
        self._add([_Key(end, wrists[-1], grip.angles)])
        self._holds, self._leaving = not step.action.release, (wrists[-1] @ back, opened)
        if step.action.release and step.relax:
            around = stage.obstacles(course.last, wrists[-1, :3, 3], 1.0)
            self._travel(end, end + SLOWNESS * step.relax, [_Key(0.9, self._home, RELAXED)], around)

    def keypoints(self, times: np.ndarray) -> np.ndarray:
        """(n, 21, 3)"""
        keys = [*self._keys, self._keys[-1]._replace(time=self._keys[-1].time + 1)]
        return self._frames(keys, np.minimum(times, keys[-1].time))[..., :3, 3]

    def _travel(self, start: float, end: float, arrival: list[_Key], obstacles: list[Obstacle]) -> None:
        """Let go, back off, cross over clear of things, and arrive. The arrival's keys are at shares of the time."""
        here = self._keys[-1]._replace(time=0.0)
        departure = [here]
        if self._leaving:
            departure += [here._replace(time=0.05), _Key(0.17, here.wrist, self._leaving[1]), _Key(0.3, *self._leaving)]
        first, last = departure[-1], arrival[0]
        middle = poses_from_rows(rows_from_poses(np.array([first.wrist, last.wrist])).mean(axis=0))
        homewards = unit((self._home - middle)[:3, 3] * [1, 1, 0])
        crossings = [
            _Key(
                (first.time + last.time) / 2,
                make_pose(rise * Z + retreat * homewards) @ middle,
                (first.angles + last.angles) / 2,
            )
            for rise, retreat in product(RISES, RETREATS)
        ]

        def brushing(crossing: _Key) -> float:
            centres = self._sensors.centres(
                self._frames([first, crossing, last], np.linspace(first.time, last.time, 16))
            )
            gaps = clearance(obstacles, centres, 0.05)[0] - self._sensors.radii
            return round(float(np.maximum(BERTH - gaps, 0).max(axis=1).sum()), 2)

        keys = [*departure, min(crossings, key=brushing), *arrival]
        self._add([key._replace(time=start + key.time * (end - start)) for key in keys])
        self._leaving = None

    def _clear(self, wrist: np.ndarray, angles: np.ndarray, obstacles: list[Obstacle]) -> np.ndarray:
        """The pose, moved away from whatever is nearest if that is within the berth."""
        distances, normals = clearance(
            obstacles, self._sensors.centres(self._hand.skeleton.frames(wrist, angles)), 0.05
        )
        nearest = np.argmin(gaps := distances - self._sensors.radii)
        return make_pose(normals[nearest] * max(BERTH - gaps[nearest], 0)) @ wrist

    def _add(self, keys: list[_Key]) -> None:
        self._keys += [key for key in keys if key.time > self._keys[-1].time + 1e-6]

    def _frames(self, keys: list[_Key], times: np.ndarray) -> np.ndarray:
        """The joints' poses (n, 21, 4, 4) on a smooth way through keys."""
        moments, wrists, angles = map(np.array, zip(*keys, strict=True))
        rows = PchipInterpolator(moments, np.hstack([rows_from_poses(wrists), angles]))(times)
        return poses_from_rows(rows[:, :7])[:, None] @ self._hand.skeleton.frames(np.eye(4), rows[:, 7:])
