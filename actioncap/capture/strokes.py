"""Reads the record of a control's joints: its strokes, and the states that it went through."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from actioncap.compiling import compiled
from actioncap.scene.actuator import IN_STATE, Actuator
from actioncap.scene.model import SceneObject

# A movement counts from this many metres at the part's edge and this angle, or from this share of a short range.
PLAY, ANGULAR_PLAY, SHARE_OF_RANGE = 0.005, math.radians(4), 0.4
# Noise is filtered over the first of these seconds. A step longer than the second is a hole in the record.
SMOOTHING, HOLE = 0.08, 0.5


class History(NamedTuple):
    times: np.ndarray  # (n,)
    values: np.ndarray  # (n, joints)

    @classmethod
    def of(cls, log: list[tuple[float, np.ndarray]]) -> "History":
        times, values = (np.array(column, float) for column in zip(*log, strict=True))
        return cls(times, _running_median(times, values))


@compiled
def _running_median(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of values (n, joints), which go on at both ends as they are there."""
    count, seconds, last = 1, 0.0, len(times) - 1
    for i in range(last):
        step = times[i + 1] - times[i]
        if step < HOLE:
            count, seconds = count + 1, seconds + step
    half = int(SMOOTHING / 2 * count / max(seconds, SMOOTHING))
    medians, window = np.empty(values.shape), np.empty(2 * half + 1)
    for i in range(len(values)):
        for joint in range(values.shape[1]):
            for filled in range(len(window)):  # an insertion sort
                value, place = values[min(max(i - half + filled, 0), last), joint], filled
                while place and window[place - 1] > value:
                    window[place], place = window[place - 1], place - 1
                window[place] = value
            medians[i, joint] = window[half]
    return medians


class Stroke(NamedTuple):
    start: float
    end: float
    values: np.ndarray  # (2, joints) before and after


def strokes(part: SceneObject, history: History) -> Iterator[Stroke]:
    """Each movement. One joint's ends where it turns back; a gate's is taken whole."""
    assert part.actuator
    scaled = history.values / play_of(part)
    if scaled.shape[1] > 1:
        turns = [0, len(scaled) - 1] if np.abs(scaled - scaled[0]).max() > 1 else []
    else:
        turns = _turning_points(scaled[:, 0].tolist(), to_the_last=not part.actuator.joints[0].spring)
    for begin, end in pairwise(turns):
        left, coming = (np.abs(scaled[begin : end + 1] - scaled[index]).max(axis=1) > 0.5 for index in (begin, end))
        first, last = begin + max(int(left.argmax()) - 1, 0), end - max(int(coming[::-1].argmax()) - 1, 0)
        yield Stroke(history.times[first], history.times[last], history.values[[begin, end]])


def visits(part: SceneObject, history: History) -> list[tuple[str, int, int]]:
    """Each named state that it came into, with the first and last index in it."""
    assert part.actuator
    states = _states_at(part.actuator, history.values)
    found: list[tuple[str, int, int]] = []
    for state, run in groupby(range(len(states)), states.__getitem__):
        first, *rest = run
        if state and found and found[-1][0] == state:  # it only trembled at the state's edge
            first = found.pop()[1]
        if state:
            found.append((state, first, max([first, *rest])))
    return [visit for visit in found if visit[1] > 0]


def _states_at(actuator: Actuator, values: np.ndarray) -> list[str | None]:
    """`Actuator.state_at` for many values (n, joints) at once."""
    if not actuator.states:
        return [None] * len(values)
    names, settings = list(actuator.states), np.array(list(actuator.states.values()))
    distances, spacings = (np.linalg.norm(points[:, None] - settings, axis=-1) for points in (values, settings))
    reaches = IN_STATE * (np.sort(spacings)[:, 1] if len(names) > 1 else np.array([0.01]))
    nearest = distances.argmin(axis=1)
    within = distances.min(axis=1) <= reaches[nearest]
    return [names[index] if is_in else None for index, is_in in zip(nearest.tolist(), within.tolist(), strict=True)]


@lru_cache(maxsize=64)
def play_of(part: SceneObject) -> np.ndarray:
    """How far each joint (joints,) may move without that being a stroke."""
    assert part.actuator
    plays = []
    for joint in part.actuator.joints:
        radius = np.linalg.norm(np.cross(part.shape.outline - joint.position, joint.axis), axis=1).max()
        play = max(ANGULAR_PLAY, PLAY / 1.5 / radius) if joint.angular else PLAY
        plays.append(max(min(play, SHARE_OF_RANGE * (joint.upper - joint.lower)), 1e-9))
    return np.array(plays)


def _turning_points(values: list[float], *, to_the_last: bool) -> list[int]:
    """The first index, each extreme from which the values go back by more than 1, and the end; none if they stay."""
    points, extreme, direction = [0], 0, 0.0
    for index, value in enumerate(values):
        change = value - values[extreme]
        if direction * change > 0:
            extreme = index
        elif abs(change) > 1:
            points += [extreme] if direction else []
            extreme, direction = index, math.copysign(1, change)
    return [*points, len(values) - 1 if to_the_last else extreme] if direction else []
