"""When each action happens. The timing is the same for every body, so that replays compare side by side."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from actioncap.actions import durations
from actioncap.actions.handling import handled_piece, handling
from actioncap.actions.model import Action, Composite, Hands, Task, Unit, Wait, sides_of
from actioncap.actions.operation import stops
from actioncap.actions.path import waypoints
from actioncap.body.hand import Side, lateral_sign
from actioncap.errors import InputError, Location, Problems
from actioncap.geometry.transforms import angle_between, apply
from actioncap.scene.model import SceneObject

MAX_SECONDS, MAX_ELEMENTS = 3600.0, 10_000
# Where a right hand rests, in a seated and in a standing actor's frame, and how far that usually is from the work.
SEATED_REST, STANDING_REST, USUAL_REACH = np.array([0.3, -0.2, 0.15]), np.array([0.05, -0.25, 0.8]), 0.35
# A hand that has to wait for this many seconds goes to rest meanwhile.
LONG_WAIT = 1.0


@dataclass(frozen=True, eq=False)
class Step:
    """An action with its times in seconds. The hand reaches until `contact`, and interacts until `end`."""

    index: int  # in the file with its repeats written out, from 0
    action: Action
    hands: Hands
    piece: SceneObject  # that is handled
    start: float
    contact: float
    end: float
    relax: float = 0.0  # the time that the hand then takes to come to rest
    must_rest: bool = True  # or else a hand that is needed again at once may go straight on


@dataclass(frozen=True, eq=False)
class Timeline:
    steps: list[Step]  # in order of contact
    duration: float


def schedule(task: Task, problems: Problems | None = None) -> Timeline:
    """Time a task. Needing a hand or an object in two places at once is noted in `problems`, or else raised."""
    _count_elements(task.script)
    scheduler, found = _Scheduler(task), problems or Problems()
    duration = scheduler.run(task.script, 0.0)
    steps = sorted(scheduler.steps, key=lambda step: (step.contact, step.index))
    _note_conflicts(steps, found)
    if problems is None:
        found.raise_any()
    return Timeline(steps, duration)


def _count_elements(part: Composite | Unit) -> int:
    count = 1 + (
        len(part.items) if isinstance(part, Unit) else part.count * max(sum(map(_count_elements, part.parts)), 1)
    )
    if count > MAX_ELEMENTS:
        raise InputError(f"with its repeats, the task has more elements than the limit of {MAX_ELEMENTS:,}", part.where)
    return count


class _Scheduler:
    def __init__(self, task: Task) -> None:
        self.steps: list[Step] = []
        self._scene, self._poses, self._values = task.scene, task.scene.poses, task.scene.values
        self._held: dict[Side, str | None] = {}

    def run(self, part: Composite | Unit, time: float) -> float:
        """Schedule a part from `time` on, and return when it ends."""
        if isinstance(part, Unit):
            return self._unit(part, _checked(time + part.start_time, part.where))
        if part.parallel:
            return max([self.run(child, time) for child in part.parts], default=time)
        for child in part.parts * part.count:
            time = self.run(child, time)
        return time

    def _unit(self, unit: Unit, time: float) -> float:
        sides, first = sides_of(unit.hands), len(self.steps)
        hand_at = rest = self._rest(sides[0])
        for item in unit.items:
            if isinstance(item, Wait):
                time = _checked(time + item.duration, item.where)
                if len(self.steps) > first and (idle := time - self.steps[-1].end) >= LONG_WAIT:
                    self._relax(min(idle, durations.returning(USUAL_REACH)))
                continue
            piece = handled_piece(item, self._scene)
            holds = all(self._held.get(side) == piece.id for side in sides)
            way = _distance(hand_at, self._place(item, piece))
            again = len(self.steps) > first and self.steps[-1].piece is piece and not handling(item, piece).press
            reaching = max(durations.reaching(way, _width(item, piece)), durations.RETAKE * again)
            reach = _given(item.reach_duration, 0.0 if holds else reaching)
            end = _checked(time + reach + _given(item.interaction_duration, self._perform(item, piece)), item.where)
            self.steps.append(Step(len(self.steps), item, unit.hands, piece, time, time + reach, end))
            time, hand_at = end, self._place(item, piece)
            _checked(end + ((item.fall and item.fall.duration) or 0.0), item.where)
            self._held |= dict.fromkeys(sides, None if item.release else piece.id)
        at_work = len(self.steps) > first and self.steps[-1].action.release and not self.steps[-1].relax
        relax = _given(unit.relax_duration, durations.returning(_distance(rest, hand_at)) if at_work else 0.0)
        if at_work:
            self._relax(time + relax - self.steps[-1].end, unit.relax_duration is not None or time > self.steps[-1].end)
        return _checked(time + relax, unit.where)

    def _relax(self, seconds: float, must_rest: bool = True) -> None:
        self.steps[-1] = replace(self.steps[-1], relax=seconds, must_rest=must_rest)

    def _rest(self, side: Side) -> np.ndarray | None:
        actor = self._scene.actor
        return (
            apply(actor.pose, (SEATED_REST if actor.seated else STANDING_REST) * lateral_sign(side)) if actor else None
        )

    def _place(self, action: Action, piece: SceneObject) -> np.ndarray:
        return apply(self._poses[piece.id], (handling(action, piece).places or [piece.shape.centre])[0])

    def _perform(self, action: Action, piece: SceneObject) -> float:
        """Move the object on, and return how long that would take."""
        if action.moves:
            poses = waypoints(action, self._scene, self._poses).poses
            self._poses[piece.id] = poses[-1]
            way = float(np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1).sum())
            return durations.carrying(way, float(angle_between(poses[1:], poses[:-1]).sum()))
        if not (action.operates and piece.actuator and (found := stops(action, piece, self._values[piece.id]))):
            return durations.PRESS
        grip, angular = (
            (handling(action, piece).places or piece.shape.outline)[0],
            piece.actuator.angular,
        )
        strokes = []
        for before, after in pairwise(found.values):
            arc = apply(piece.actuator.pose(np.linspace(before, after, 33)), grip)
            strokes.append(
                (float(np.linalg.norm(np.diff(arc, axis=0), axis=1).sum()), float(abs(after - before) @ angular))
            )
        self._values[piece.id] = piece.actuator.resting(found.values[-1]) if action.release else found.values[-1]
        self._poses[piece.id] = self._poses[piece.parent or ""] @ piece.actuator.pose(self._values[piece.id])
        return durations.operating(strokes)


def _width(action: Action, piece: SceneObject) -> float:
    """How large a target the piece makes: its middling extent, or a hand's breadth if a place on it is meant."""
    width = float(np.median(piece.shape.upper - piece.shape.lower))
    return min(width, 0.08) if handling(action, piece).places else width


def _distance(first: np.ndarray | None, second: np.ndarray | None) -> float:
    return USUAL_REACH if first is None or second is None else float(np.linalg.norm(first - second))


def _given(duration: float | None, default: float) -> float:
    return default if duration is None else duration


def _checked(time: float, where: Location | None) -> float:
    if time > MAX_SECONDS:
        raise InputError(f"the task lasts longer than the limit of {MAX_SECONDS:.0f} s", where)
    return time


def _note_conflicts(steps: list[Step], problems: Problems) -> None:
    by_hand: dict[Side, Step] = {}
    by_piece: dict[str, Step] = {}

    def clash(step: Step, other: Step, message: str) -> None:
        line = f" on line {other.action.where.line}" if other.action.where else ""
        problems.add(f"{message} the <{other.action.kind}>{line}", step.action.where)

    for step in steps:
        for side in sides_of(step.hands):
            before, by_hand[side] = by_hand.get(side), step
            if before and step.start < before.end - 1e-6:
                clash(step, before, f"the {side} hand can't be in two places at once: it is still busy with")
            elif before and not before.action.release and before.piece is not step.piece:
                clash(step, before, f"the {side} hand still holds '{before.action.target}' from")
        if step.action.kind != "Touch":
            for side, idle in by_hand.items():
                if idle.piece is step.piece and not idle.action.release and idle.end < step.end - 1e-6:
                    message = f"'{step.action.target}' can't move while the {side} hand just keeps hold of it"
                    clash(step, idle, f"{message}; use <Bimanual>, or a <Touch> that lasts as long, in place of")
            mover, by_piece[step.piece.id] = by_piece.get(step.piece.id), step
            if mover and mover.hands != step.hands and step.contact < mover.end - 1e-6:
                clash(step, mover, f"'{step.action.target}' is still being moved by")
