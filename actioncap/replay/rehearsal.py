"""Plans a task for one body, step by step and each hand alone."""

from collections.abc import Hashable
from functools import cached_property, lru_cache, partial
from itertools import takewhile
from typing import NamedTuple, Self

from actioncap.actions.model import Task, sides_of
from actioncap.actions.step import Step
from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.stand_ins import stand_ins_for
from actioncap.replay.attempt import Attempt
from actioncap.replay.director import direct, requests
from actioncap.replay.grasp.errand import Request
from actioncap.replay.grasp.lending import Lender
from actioncap.replay.manner import Manner
from actioncap.replay.obstacles.bulk import Bulk
from actioncap.replay.planner import HandPlanner, HandState
from actioncap.replay.reuse import alike
from actioncap.replay.settling.settle import settle
from actioncap.replay.stage import FRAME_RATE, Stage, StageState, frame_at
from actioncap.replay.track import Track

# Seconds, for a fall whose duration is left to its height.
LONGEST_DROP = 0.7
# So many rehearsals of stand-ins are kept: enough for all of them in each scene of a study.
REMEMBERED = 48
_Asked = dict[Side, dict[Hashable, Request]]


class _Planned(NamedTuple):
    """A step, and how things stood after it."""

    attempt: Attempt
    asked: _Asked
    stage: StageState
    hands: list[HandState]


class Rehearsal:
    """The plan of a step depends only on its cue, the plans before it, and the basis: body, manner, scene and rests.

    So on the same basis, the plans of an `earlier` rehearsal are taken over up to the first cue that differs.
    """

    def __init__(
        self, task: Task, timeline: Timeline, character: Character, manner: Manner, earlier: Self | None = None
    ) -> None:
        self.manner, self.settled = manner, settle(task.scene, timeline, character)
        self.scene, actor = self.settled.scene, self.settled.actor
        self.stance, self.frames = self.settled.stance(character), frame_at(_length(timeline)) + 1
        self.new_stage = partial(Stage, self.scene, self.frames, None if actor.seated else actor.pose)
        self.stage, self.bulk, self.tracks = self.new_stage(), Bulk(self.stance), dict[Side, Track]()
        self.hands = {
            side: HandPlanner(side, self.bulk, self.stage, timeline.steps, manner, self.tracks) for side in SIDES
        }
        self._stand_ins = stand_ins = _StandIns(task, timeline, manner)
        for side, hand in self.hands.items():
            hand.lenders = [partial(stand_ins.lender, other, side) for other in stand_ins_for(character)]
        # A hand that only holds on goes where the other takes the thing, so it is planned after that.
        steps = sorted(
            timeline.steps, key=lambda step: (step.end if step.action.kind == "Touch" else step.contact, step.index)
        )
        self._basis = self.scene, [hand.state for hand in self.hands.values()]
        self._cues = [(step, [hand.outlooks.get(step.index) for hand in self.hands.values()]) for step in steps]
        self.shares_basis = bool(earlier and earlier._is_by(character, manner) and alike(earlier._basis, self._basis))
        self._planned = self._take_over(earlier) if earlier and self.shares_basis else []
        self.taken_over = len(self._planned)
        for step in steps[self.taken_over :]:
            asked, attempt = self._requests(step), direct(step, self.hands, self.stage)
            self._planned.append(_Planned(attempt, asked, self.stage.state, [it.state for it in self.hands.values()]))

    @property
    def attempts(self) -> list[Attempt]:
        """In the order in which they were planned."""
        return [planned.attempt for planned in self._planned]

    def _is_by(self, character: Character, manner: Manner) -> bool:
        return self.stance.character is character and self.manner is manner

    def _take_over(self, earlier: "Rehearsal") -> list[_Planned]:
        count = sum(takewhile(bool, map(alike, earlier._cues, self._cues)))
        planned = earlier._planned[: min([count, *self._stand_ins.follow(earlier._stand_ins)])]
        if planned:
            self.stage.rewind(earlier.stage, planned[-1].stage)
            for side, state in zip(self.hands, planned[-1].hands, strict=True):
                self.hands[side].rewind(earlier.hands[side], state)
        return planned

    def _requests(self, step: Step) -> _Asked:
        """Only a stand-in has to know them."""
        return {}


class _Lending(Rehearsal):
    """A stand-in goes through the task by itself, so what it lends never depends on who asked first."""

    @cached_property
    def lenders(self) -> dict[Side, Lender]:
        return {
            side: Lender(
                hand.chooser,
                dict(item for it in self._planned for item in it.asked.get(side, {}).items()),
                hand.trajectories,
            )
            for side, hand in self.hands.items()
        }

    def _requests(self, step: Step) -> _Asked:
        return {side: requests(step, self.hands[side], self.stage) for side in sides_of(step.hands)}


class _StandIns:
    """The rehearsals of those from whom a body has borrowed so far."""

    def __init__(self, task: Task, timeline: Timeline, manner: Manner) -> None:
        self._task, self._timeline, self._manner = task, timeline, manner
        self._asked: dict[Character, _Lending] = {}

    def lender(self, stand_in: Character, side: Side) -> Lender:
        if stand_in not in self._asked:
            self._asked[stand_in] = _lending(self._task, self._timeline, stand_in, self._manner)
        return self._asked[stand_in].lenders[side]

    def follow(self, earlier: "_StandIns") -> list[int]:
        """For each that was borrowed from before, the number of steps in which it still lends the same."""
        for stand_in, rehearsal in earlier._asked.items():
            self._asked[stand_in] = _Lending(self._task, self._timeline, stand_in, self._manner, rehearsal)
        return [rehearsal.taken_over for rehearsal in self._asked.values()]


@lru_cache(maxsize=REMEMBERED)
def _lending(task: Task, timeline: Timeline, stand_in: Character, manner: Manner) -> _Lending:
    return _Lending(task, timeline, stand_in, manner)


def _length(timeline: Timeline) -> float:
    """Seconds, with time for anything that is still falling when the hands are done."""
    falls = [step.end + (step.action.fall.duration or LONGEST_DROP) for step in timeline.steps if step.action.fall]
    return max(timeline.duration, 1 / FRAME_RATE, *falls)
