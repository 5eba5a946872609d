"""When each action happens. The timing is the same for every body, so that replays compare side by side."""

from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import numpy as np

from actioncap.actions import durations
from actioncap.actions.conflicts import note_conflicts, with_hand_overs
from actioncap.actions.handling import handled_piece, handling
from actioncap.actions.model import Action, Composite, Hands, Look, Task, Unit, Wait, sides_of
from actioncap.actions.operation import stops
from actioncap.actions.path import waypoints
from actioncap.actions.step import Glance, Pause, Step
from actioncap.body.hand import SIDES, Side, lateral_sign
from actioncap.errors import InputError, Location, Problems
from actioncap.geometry.transforms import angle_between, apply, invert
from actioncap.scene.model import SceneObject

MAX_SECONDS, MAX_ELEMENTS = 4 * 3600.0, 10_000
# Where a right hand rests, in a seated and in a standing actor's frame, and how far that usually is from the work.
SEATED_REST, STANDING_REST, USUAL_REACH = np.array([0.3, -0.2, 0.15]), np.array([0.05, -0.25, 0.8]), 0.35
# A hand that has to wait for this many seconds goes to rest meanwhile.
LONG_WAIT = 1.0


@dataclass(frozen=True, eq=False)
class Timeline:
    steps: list[Step]  # in order of contact
    duration: float
    glances: list[Glance] = field(default_factory=list)
    pauses: list[Pause] = field(default_factory=list)

    @property
    def targets(self) -> list[str]:
        """What the hands act on, or without that what is looked at."""
        return [step.action.target for step in self.steps] or [glance.look.target for glance in self.glances]


def schedule(task: Task, problems: Problems | None = None) -> Timeline:
    """Time a task. Needing a hand or an object in two places at once is noted in `problems`, or else raised."""
    _count_elements(task.script)
    scheduler, found = _Scheduler(task), problems or Problems()
    _note_endless_holds(task.script, found)
    duration = scheduler.run(task.script, 0.0)
    steps = [step for step in scheduler.done if isinstance(step, Step)]
    steps = with_hand_overs(sorted(steps, key=lambda step: (step.contact, step.index)))
    note_conflicts(steps, found)
    if problems is None:
        found.raise_any()
    return Timeline(
        steps, duration, [glance for glance in scheduler.done if isinstance(glance, Glance)], scheduler.pauses
    )


def _count_elements(part: Composite | Unit) -> int:
    count = 1 + (
        len(part.items) if isinstance(part, Unit) else part.count * max(sum(map(_count_elements, part.parts)), 1)
    )
    if count > MAX_ELEMENTS:
        raise InputError(f"with its repeats, the task has more elements than the limit of {MAX_ELEMENTS:,}", part.where)
    return count


def _count_actions(part: Composite | Unit) -> int:
    if isinstance(part, Unit):
        return sum(not isinstance(item, Wait) for item in part.items)
    return part.count * sum(map(_count_actions, part.parts))


def _holds(part: Composite | Unit) -> list[Action]:
    """Those that wait for something outside the part."""
    if isinstance(part, Unit):
        return [action for action in part.actions if action.hold]
    return [] if part.parallel else [action for child in part.parts for action in _holds(child)]


def _note_endless_holds(script: Composite, problems: Problems) -> None:
    def note(holds: list[Action], cause: str) -> None:
        for action in holds:
            problems.add(f"the hold on '{action.target}' never ends: {cause}", action.where)

    def visit(part: Composite) -> None:
        holding = [holds for holds in map(_holds, part.parts) if holds] if part.parallel else []
        if len(holding) == len(part.parts) == 1:
            note(holding[0], "its <Parallel> has nothing else to wait for")
        elif holding and len(holding) == len(part.parts):
            note(holding[-1], "the others of its <Parallel> hold too, so they all wait for each other")
        for child in part.parts:
            if isinstance(child, Composite):
                visit(child)

    note(_holds(script), 'hold="parallel" is outside any <Parallel>, so it has nothing to wait for')
    visit(script)


class _Scheduler:
    def __init__(self, task: Task) -> None:
        self.done: list[Step | Glance] = []
        self.pauses: list[Pause] = []
        self._scene, self._poses, self._values = task.scene, task.scene.poses, task.scene.values
        self._held: dict[Side, str | None] = {}
        self._index = 0
        self._lay: dict[str, np.ndarray] = {}  # how each piece was turned (3, 3) when it was last taken
        self._wielded: dict[str, np.ndarray] = {}  # where each tool that is still in a hand last worked (3,)

    def run(self, part: Composite | Unit, time: float, until: float = 0.0) -> float:
        """Schedule a part from `time` on, with its holds lasting `until` a time, and return when it ends."""
        if isinstance(part, Unit):
            return self._unit(part, _checked(time + part.start_time, part.where), until)
        if part.parallel:
            return self._parallel(part, time)
        for child in part.parts * part.count:
            time = self.run(child, time, until)
        return time

    def _parallel(self, part: Composite, time: float) -> float:
        """The children that hold come last, when it is known how long the others take."""
        *indices, after = accumulate(map(_count_actions, part.parts), initial=self._index)
        end = time
        for holding in (False, True):
            until = end
            for self._index, child in zip(indices, part.parts, strict=True):
                if bool(_holds(child)) == holding:
                    end = max(end, self.run(child, time, until))
        self._index = after
        return end

    def _unit(self, unit: Unit, time: float, until: float) -> float:
        hand_at = rest = self._rest(sides_of(unit.hands)[0])
        steps: list[Step] = []

        def relax(seconds: float, must_rest: bool = True) -> None:
            steps[-1] = replace(steps[-1], relax=seconds, must_rest=must_rest)

        for item in unit.items:
            if isinstance(item, Action):
                steps.append(step := self._step(item, unit.hands, time, hand_at, steps[-1] if steps else None))
                if item.hold and until > step.end:
                    steps[-1] = replace(step, end=until, lingers=0.0 if step.goes_along else until - step.end)
                time, hand_at = steps[-1].end, self._place(item, step.worked or step.piece)
                continue
            start, time = time, _checked(time + _given(item.duration, durations.GLANCE), item.where)
            if isinstance(item, Look):
                self.done.append(Glance(self._next_index(), item, start, time))
            else:
                self.pauses.append(Pause(item, unit.hands, start, time))
            if steps and (idle := time - steps[-1].end) >= LONG_WAIT:
                relax(min(idle, durations.returning(USUAL_REACH) + self._shifting(unit.hands, hand_at, rest)))
        at_work = steps and steps[-1].action.release and not steps[-1].relax
        returning = durations.returning(_distance(rest, hand_at)) + self._shifting(unit.hands, hand_at, rest)
        resting = _given(unit.relax_duration, returning if at_work else 0.0)
        if at_work:
            relax(time + resting - steps[-1].end, unit.relax_duration is not None or time > steps[-1].end)
        self.done += steps
        return _checked(time + resting, unit.where)

    def _step(self, action: Action, hands: Hands, time: float, hand_at: np.ndarray | None, before: Step | None) -> Step:
        sides, target = sides_of(hands), handled_piece(action, self._scene)
        piece, place = self._scene.objects[action.tool] if action.tool else target, self._place(action, target)
        if action.tool:
            way = _distance(self._wielded.get(piece.id, piece.shape.middle(self._poses[piece.id])), place)
            turn = 0.0 if piece.id in self._wielded else np.pi / 2
            reaching, self._wielded[piece.id] = durations.carrying(way, turn) + durations.SWING, place
        elif all(self._held.get(side) == piece.id for side in sides):
            reaching, action = 0.0, self._put_away(action)
        else:
            again = before is not None and before.piece is piece and not handling(action, piece).press
            reaching = durations.reaching(_distance(hand_at, place), _width(action, piece))
            reaching, self._lay[piece.id] = max(reaching, durations.RETAKE * again), self._poses[piece.id][:3, :3]
        contact = time + _given(action.reach_duration, reaching and reaching + self._shifting(hands, hand_at, place))
        working = self._perform(action, target) + self._shifting(hands, place, self._place(action, target))
        end = _checked(contact + _given(action.interaction_duration, working), action.where)
        _checked(end + ((action.fall and action.fall.duration) or 0.0), action.where)
        if action.kind == "PickAndPlace":  # perhaps out of the other hand
            self._held |= {side: None for side in SIDES if self._held.get(side) == piece.id}
        self._held |= dict.fromkeys(sides, None if action.release else piece.id)
        return Step(
            self._next_index(), action, hands, piece, time, contact, end, worked=target if action.tool else None
        )

    def _put_away(self, action: Action) -> Action:
        """A tool that has been used is turned back to how it lay, unless the action says how."""
        if action.moves and action.target in self._wielded and action.rotation is None:
            frame = self._poses[action.relative_to][:3, :3] if action.relative_to else np.eye(3)
            return replace(action, rotation=frame.T @ self._lay.get(action.target, frame))
        return action

    def _next_index(self) -> int:
        self._index += 1
        return self._index - 1

    def _rest(self, side: Side) -> np.ndarray | None:
        actor = self._scene.actor
        return (
            apply(actor.pose, (SEATED_REST if actor.seated else STANDING_REST) * lateral_sign(side)) if actor else None
        )

    def _shifting(self, hands: Hands, start: np.ndarray | None, end: np.ndarray | None) -> float:
        actor = self._scene.actor
        if actor is None or actor.seated or start is None or end is None:
            return 0.0
        here, there = apply(invert(actor.pose), np.array([start, end])).tolist()
        return durations.shifting(here, there, both_hands=hands == "both")

    def _place(self, action: Action, piece: SceneObject) -> np.ndarray:
        return apply(self._poses[piece.id], (handling(action, piece).places or [piece.shape.centre])[0])

    def _perform(self, action: Action, piece: SceneObject) -> float:
        """Move the object on, and return how long that would take."""
        if action.moves:
            poses = waypoints(action, self._scene, self._poses).poses
            self._poses[piece.id] = poses[-1]
            way = float(np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1).sum())
            turn = float(angle_between(poses[1:], poses[:-1]).sum())
            if (place := self._wielded.pop(piece.id, None)) is not None:
                way, turn = way + _distance(place, poses[-1, :3, 3]), np.pi / 2
            return durations.carrying(way, turn)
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
        self._values[piece.id] = (
            piece.actuator.resting(found.values[-1]) if action.release or action.tool else found.values[-1]
        )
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
