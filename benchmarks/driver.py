"""A simulated driver in the example cockpit, as a hand tracker would report them. Metres and seconds."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.body.hand import SIDES, Side, palm_pose
from actioncap.body.sensors import default_sensors
from actioncap.geometry.transforms import Z, apply, blend_poses, invert, make_pose, minimum_jerk, pose_from_rpy
from actioncap.models.prototypes import FLAT, RELAXED
from actioncap.recording.readings import Reading
from actioncap.resources import DEMO_FILES
from actioncap.simulation.demonstrator import NOISE, Demonstrator
from actioncap.simulation.floating_hand import LEAD_IN, clock
from actioncap.simulation.tracker import Tracker
from actioncap.workflows.demo import DEMONSTRATOR

COCKPIT, RATE = DEMO_FILES / "cockpit.scene.xml", 90
# These follow the example's task and put the controls back, so that one lap can follow another.
TIDYING = """<RightHand>
  <Rotate targetObject="Volume" targetValue="60"/><Switch targetObject="GearLever" targetState="N"/>
</RightHand></Actions>"""
BUTTONS_A_LAP = 2
# Flat hands come down along their own Z axes from these wrists: onto the tunnel, and onto the rim of the wheel.
RESTS = {
    "right": ("Cab", pose_from_rpy(np.array([-0.02, -0.37, 0.35]), None)),
    "left": ("Wheel.wheel", pose_from_rpy(np.array([0.33, 0.0, 0.76]), np.radians([0, -65, 0]))),
}
# While steering, the wheel swings this far each way, in radians, once in so many seconds.
SWING, SWING_PERIOD = np.radians(20), 4.0
Hands = dict[Side, np.ndarray]  # keypoints (21, 3)


class Driver:
    """Each movement begins and ends with the hands in the lap."""

    def __init__(self, folder: Path) -> None:
        file, character = folder / "lap.xml", load_character(DEMONSTRATOR)
        task_text = (DEMO_FILES / "task.xml").read_text(encoding="utf-8")
        file.write_text(task_text.replace("</Actions>", TIDYING), encoding="utf-8")
        task, timeline = load_task(file, COCKPIT)
        hands = Demonstrator(character).perform(task, timeline)[0]
        times = np.arange(0, clock(timeline.duration) + LEAD_IN, 1 / RATE)
        tracks = [hands[side].keypoints(times) for side in SIDES]
        self._lap = [dict(zip(SIDES, pair, strict=True)) for pair in zip(*tracks, strict=True)]
        self._hands, self._objects = character.hands, task.scene.objects
        self._wheel = self._objects["Wheel"].pose
        turn = next(step for step in timeline.steps if step.hands == "both")
        self._at_the_wheel = [round(clock(time) * RATE) for time in (turn.start, turn.contact, turn.end)]

    def lap(self) -> Iterator[Hands]:
        """The example's task: the gear lever, the wheel, two buttons and a knob."""
        return iter(self._lap)

    def steer(self, seconds: float) -> Iterator[Hands]:
        """Both hands take the wheel, and swing it to and fro without letting go."""
        start, contact, _ = self._at_the_wheel
        way = [*self._between(self._lap[0], self._lap[start]), *self._lap[start:contact]]
        yield from way
        for time in np.arange(0, round(seconds / SWING_PERIOD) * SWING_PERIOD, 1 / RATE):
            turn = pose_from_rpy(None, Z * SWING * np.sin(2 * np.pi * time / SWING_PERIOD))
            yield {side: apply(self._wheel @ turn @ invert(self._wheel), way[-1][side]) for side in SIDES}
        yield from reversed(way)

    def rest(self, seconds: float) -> Iterator[Hands]:
        shares, ways = minimum_jerk(np.linspace(0, 1, RATE)), []
        for side in SIDES:
            wrists = blend_poses(palm_pose(self._lap[0][side], side), resting := self._resting_wrist(side), shares)
            wrists = make_pose(np.outer(0.3 * shares * (1 - shares), resting[:3, 2])) @ wrists
            shapes = self._hands[side].keypoints(np.eye(4), RELAXED + shares[:, None] * (FLAT - RELAXED))
            ways.append(apply(wrists[:, None], shapes))
        way = [dict(zip(SIDES, pair, strict=True)) for pair in zip(*ways, strict=True)]
        yield from way
        yield from (way[-1] for _ in range(round(seconds * RATE)))
        yield from reversed(way)

    def _resting_wrist(self, side: Side) -> np.ndarray:
        (name, wrist), hand = RESTS[side], self._hands[side]
        item, sensors = self._objects[name], default_sensors().on(hand)
        for _ in range(20):
            distances = item.shape.distance(item.pose, sensors.centres(hand.skeleton.frames(wrist, FLAT)))[0]
            wrist = wrist @ make_pose(-Z * (distances - sensors.radii).min())
        return wrist

    def _between(self, first: Hands, second: Hands) -> Iterator[Hands]:
        for share in minimum_jerk(np.linspace(0, 1, RATE)):
            yield {side: first[side] + share * (second[side] - first[side]) for side in SIDES}


def tracked(movement: Iterable[Hands]) -> Iterator[Reading]:
    tracker = Tracker(NOISE, seed=0)
    for index, hands in enumerate(movement):
        yield Reading(index / RATE, keypoints=tracker.see(index / RATE, hands, {})[1])
