"""When each action happens. The timing is the same for every body, so that replays compare side by side."""

import math
from dataclasses import dataclass, replace

import numpy as np

from actioncap.actions.model import Action, Composite, Task, Unit
from actioncap.actions.path import waypoints
from actioncap.body.hand import Side
from actioncap.errors import InputError, raise_together
from actioncap.geometry.transforms import angle_between, apply

MAX_SECONDS = 3600.0
# Seconds, and seconds per metre or radian: straight lines through the MTM-1 tables.
REACH, RETURN, MOVE, TURN = (0.21, 0.99), (0.16, 0.88), (0.17, 1.23), (0.05, 0.092)
GRASP_OR_RELEASE, PRESS = 0.07, 0.38
# Those are practised workers' times. The recorded reaches take about twice as long; this pace lies between.
PACE = 1.6
# From a resting hand to the work, in metres.
USUAL_REACH = 0.35


@dataclass(frozen=True, eq=False)
class Step:
    """An action with its times in seconds. The hand reaches until `contact`, and interacts until `end`."""

    index: int  # in the file, from 0
    action: Action
    side: Side
    start: float
    contact: float
    end: float
    relax: float = 0.0  # the time that the hand then takes to come to rest
    continues: bool = False  # the hand already has hold of the object


@dataclass(frozen=True, eq=False)
class Timeline:
    steps: list[Step]  # in order of contact
    duration: float


def schedule(task: Task) -> Timeline:
    """Time the task, and refuse one that needs a hand or an object in two places at once."""
    scheduler = _Scheduler(task)
    duration = scheduler.run(task.script, 0.0)
    steps = sorted(scheduler.steps, key=lambda step: (step.contact, step.index))
    raise_together(_conflicts(steps))
    return Timeline(steps, duration)


class _Scheduler:
    def __init__(self, task: Task) -> None:
        self.steps: list[Step] = []
        self._scene, self._poses = task.scene, task.scene.poses
        self._held: dict[Side, str | None] = {}

    def run(self, part: Composite | Unit, time: float) -> float:
        """Schedule a part from `time` on, and return when it ends."""
        if isinstance(part, Unit):
            return self._unit(part, time + part.start_time)
        if part.parallel:
            return max([self.run(child, time) for child in part.parts], default=time)
        for child in part.parts:
            time = self.run(child, time)
        return time

    def _unit(self, unit: Unit, time: float) -> float:
        hand_at = None
        for action in unit.actions:
            continues = self._held.get(unit.side) == action.target
            way = USUAL_REACH if hand_at is None else float(np.linalg.norm(self._place(action) - hand_at))
            reach = _given(action.reach_duration, 0.0 if continues else _timed(REACH, way) + GRASP_OR_RELEASE)
            end = time + reach + _given(action.interaction_duration, self._perform(action))
            if end > MAX_SECONDS:
                raise InputError(f"the task lasts longer than the limit of {MAX_SECONDS:.0f} s", action.where)
            self.steps.append(Step(len(self.steps), action, unit.side, time, time + reach, end, continues=continues))
            time, hand_at = end, self._place(action)
            self._held[unit.side] = None if action.release else action.target
        relax = _given(
            unit.relax_duration, _timed(RETURN, USUAL_REACH) if unit.actions and unit.actions[-1].release else 0
        )
        if unit.actions:
            self.steps[-1] = replace(self.steps[-1], relax=relax)
        return time + relax

    def _place(self, action: Action) -> np.ndarray:
        item = self._scene.objects[action.target]
        local = item.annotation.sites.get(
            action.site or "", item.shape.centre if action.point is None else action.point
        )
        return apply(self._poses[action.target], local)

    def _perform(self, action: Action) -> float:
        """Move the object on, and return how long that would take."""
        if not action.moves:
            return PRESS
        poses = waypoints(action, self._scene, self._poses).poses
        self._poses[action.target] = poses[-1]
        way = float(np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1).sum())
        turn = float(angle_between(poses[1:], poses[:-1]).sum())
        return _timed(MOVE, min(way, 2.0)) + _timed(TURN, turn) + GRASP_OR_RELEASE


def _timed(line: tuple[float, float], amount: float) -> float:
    return math.ceil(10 * PACE * (line[0] + line[1] * amount)) / 10


def _given(duration: float | None, default: float) -> float:
    return default if duration is None else duration


def _conflicts(steps: list[Step]) -> list[InputError]:
    problems = []
    by_hand: dict[Side, Step] = {}
    by_object: dict[str, Step] = {}

    def clash(step: Step, other: Step, message: str) -> None:
        line = f" on line {other.action.where.line}" if other.action.where else ""
        problems.append(InputError(f"{message} the <{other.action.kind}>{line}", step.action.where))

    for step in steps:
        target = step.action.target
        if before := by_hand.get(step.side):
            if step.start < before.end - 1e-6:
                clash(step, before, f"the {step.side} hand is still busy with")
            elif not before.action.release and before.action.target != target:
                clash(step, before, f"the {step.side} hand still holds '{before.action.target}' from")
        by_hand[step.side] = step
        if step.action.moves:
            if (mover := by_object.get(target)) and mover.side != step.side and step.contact < mover.end - 1e-6:
                clash(step, mover, f"'{target}' is still being moved by")
            by_object[target] = step
    return problems
