"""Plans a task for one body, step by step and each hand alone."""

from collections.abc import Hashable
from functools import lru_cache, partial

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
from actioncap.replay.planner import HandPlanner
from actioncap.replay.settling.settle import settle
from actioncap.replay.stage import FRAME_RATE, Stage, frame_at
from actioncap.replay.track import Track

# Seconds, for a fall whose duration is left to its height.
LONGEST_DROP = 0.7
# So many rehearsals of stand-ins are kept: enough for all of them in each scene of a study.
REMEMBERED = 48


class Rehearsal:
    def __init__(self, task: Task, timeline: Timeline, character: Character, manner: Manner) -> None:
        self.settled = settle(task.scene, timeline, character)
        self.scene, actor = self.settled.scene, self.settled.actor
        self.stance, self.frames = self.settled.stance(character), frame_at(_length(timeline)) + 1
        self.new_stage = partial(Stage, self.scene, self.frames, None if actor.seated else actor.pose)
        self.stage, self.bulk, self.tracks = self.new_stage(), Bulk(self.stance), dict[Side, Track]()
        self.hands = {
            side: HandPlanner(side, self.bulk, self.stage, timeline.steps, manner, self.tracks) for side in SIDES
        }
        stand_ins = stand_ins_for(character)
        for side, hand in self.hands.items():
            hand.lenders = [partial(_lender, task, timeline, other, manner, side) for other in stand_ins]
        # A hand that only holds on goes where the other takes the thing, so it is planned after that.
        self.steps = sorted(
            timeline.steps, key=lambda step: (step.end if step.action.kind == "Touch" else step.contact, step.index)
        )

    def plan(self, step: Step) -> Attempt:
        """The next of its `steps`."""
        return direct(step, self.hands, self.stage)


def _lender(task: Task, timeline: Timeline, stand_in: Character, manner: Manner, side: Side) -> Lender:
    return _lenders(task, timeline, stand_in, manner)[side]


@lru_cache(maxsize=REMEMBERED)
def _lenders(task: Task, timeline: Timeline, stand_in: Character, manner: Manner) -> dict[Side, Lender]:
    """A stand-in goes through the task by itself, so what it lends never depends on who asked first."""
    rehearsal, asked = Rehearsal(task, timeline, stand_in, manner), {side: dict[Hashable, Request]() for side in SIDES}
    for step in rehearsal.steps:
        for side in sides_of(step.hands):
            asked[side] |= requests(step, rehearsal.hands[side], rehearsal.stage)
        rehearsal.plan(step)
    return {side: Lender(hand.chooser, asked[side]) for side, hand in rehearsal.hands.items()}


def _length(timeline: Timeline) -> float:
    """Seconds, with time for anything that is still falling when the hands are done."""
    falls = [step.end + (step.action.fall.duration or LONGEST_DROP) for step in timeline.steps if step.action.fall]
    return max(timeline.duration, 1 / FRAME_RATE, *falls)
